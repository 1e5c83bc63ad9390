//! Secret stores and password managers. What they print is a secret, which may be used but not
//! shown.

use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::Syntax;
use crate::programs::table::Behaviour::{
    Nothing, Persist, PrintSecret, PrintSecrets, PrintToken, RunWithSecrets, Store, With,
};
use crate::programs::table::{DATA, ParsedCommand, Program, client};
use crate::value::{holes, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("vault bao", "-address -namespace -format -field -mount -method -version", &[
        ("read sys/*|*/config|*/role/*|*/roles/*", Nothing),
        ("read|unwrap", PrintSecret),
        ("kv get", PrintSecret),
        ("print token", PrintToken),
        ("token create|lookup", PrintToken),
        ("operator init", PrintSecrets),
        ("kv put|patch", Store("")),
        ("write", Store("")),
        (".. delete|destroy|disable|revoke|seal", DATA),
    ]).syntax(Syntax::Go).previews("-output-curl-string"),
    client("op", "--vault --account --fields --format -o --out-file -i --in-file --env-file", &[
        ("run", RunWithSecrets(0)),
        ("read",
            With(|cx, line| line.put(cx, line.stored_secret(), line.args.value("-o --out-file")))),
        ("inject",
            With(|cx, line| line.put(cx, line.many_secrets(), line.args.value("-o --out-file")))),
        ("document get",
            With(|cx, line| line.put(cx, line.many_secrets(), line.args.value("-o --out-file")))),
        ("item get --reveal|--otp|--fields|--format=json", PrintSecret),
        ("signin --raw", PrintToken),
        ("* delete|remove|rm", DATA),
    ]),
    client("bw bws rbw lpass", "--session --search", &[
        ("run", RunWithSecrets(0)),
        ("get username|uri|template|folder|fingerprint", Nothing),
        ("get|show|unlock", PrintSecret),
        ("list items", PrintSecrets),
        ("secret get|list", PrintSecrets),
        ("export", PrintSecrets),
        (".. delete|rm|remove", DATA),
    ]),
    client("pass gopass", "", &[
        ("rm|remove|delete", DATA),
        ("insert|add", Store("")),
        ("ls|list|find|search|init|git|edit|mv|cp|version|sync", Nothing),
        ("-c|--clip", Nothing),
        ("*", PrintSecret),
    ]),
    client("security", "-s -a -l -D -j", &[
        ("find-generic-password|find-internet-password -w", PrintSecret),
        ("find-generic-password|find-internet-password -g", With(print_on_error_stream)),
        ("dump-keychain -d", PrintSecrets),
        ("export", PrintSecrets),
        ("delete-*", DATA),
        ("add-trusted-cert", Persist),
    ]),
    client("secret-tool keyring kwallet-query", "", &[
        ("lookup|search|get", PrintSecret),
        ("-r|--read-password", PrintSecret),
        ("clear|del", DATA),
    ]),
    client("doppler infisical",
        "-p --project -c --config -t --token --command --format --env --path --projectId", &[
        ("run", RunWithSecrets(0)),
        ("secrets set|upload", Store("")),
        (".. delete", DATA),
        ("secrets get", PrintSecret),
        ("secrets download !--no-file", Nothing),
        ("secrets !--only-names", PrintSecrets),
        ("export", PrintSecrets),
        ("configure get token", PrintToken),
        (".. tokens create", PrintToken),
    ]),
    client("aws-vault chamber teller", "", &[
        ("exec", RunWithSecrets(1)),
        ("run", RunWithSecrets(0)),
        ("read", PrintSecret),
        ("export|env|sh", PrintSecrets),
        ("delete|remove", DATA),
    ]),
    client("sops", "--output --extract --input-type --output-type --config --age --kms --pgp", &[
        ("exec-env|exec-file", RunWithSecrets(1)),
        ("decrypt", With(decrypt)),
        ("-d|--decrypt", With(decrypt)),
    ]),
    client("ansible-vault", "--output --vault-password-file --vault-id",
        &[("view", PrintSecrets), ("decrypt", With(decrypt))]),
];

fn print_on_error_stream(cx: &mut Context, line: &ParsedCommand) {
    line.put(cx, line.stored_secret(), Some(sym("/dev/stderr")));
}

fn decrypt(cx: &mut Context, line: &ParsedCommand) {
    let is_in_place =
        line.has("-i|--in-place") || (line.call.name == "ansible-vault" && !line.has("--output"));
    if is_in_place {
        for file in line.rest().iter() {
            files::edit(cx, file);
        }
        files::use_secret(cx, &line.many_secrets());
        shell::print(cx, holes::OUTPUT);
    } else {
        let secret = if line.has("--extract") {
            line.stored_secret()
        } else {
            line.many_secrets()
        };
        line.put(cx, secret, line.args.value("--output"));
    }
}
