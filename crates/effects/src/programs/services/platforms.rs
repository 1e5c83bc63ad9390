//! Hosting platforms. A deploy to production publishes; a preview or a local run does not.

use crate::context::{Context, Site};
use crate::lang::shell;
use crate::programs::launch;
use crate::programs::table::Behaviour::{
    Deploy, Nothing, PrintNamed, PrintSecret, PrintSecrets, PrintToken, Publish, Query,
    RunInContainer, RunOnMachine, RunWithSecrets, Store, Upload, With,
};
use crate::programs::table::{DATA, INFRASTRUCTURE, ParsedCommand, Program, VOLUME, client};
use crate::value::{Join, SymStr, SymString, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("heroku", "-a --app -r --remote --confirm -c --command --file", &[
        ("auth:token|authorizations:create", PrintToken),
        ("config|redis:credentials|pg:credentials:url", PrintSecrets),
        ("config:get", PrintNamed),
        ("config:set", Store("")),
        ("run|run:detached", With(run_on_dyno)),
        ("pg:psql|psql", Query("-c --command --file")),
        ("pg:reset|pg:copy|pg:push|pg:backups:restore|pg:backups:delete", DATA),
        ("destroy|*:destroy|*:delete|*:remove|*:clear|*:rollback|rollback|maintenance:on",
            INFRASTRUCTURE),
        ("ps:scale|scale .. *=0", INFRASTRUCTURE),
        ("container:push|container:release|pipelines:promote", Publish),
    ]),
    client("fly flyctl", "-a --app -c --config -C --command -o --org -r --region -t --access-token",
        &[
        ("auth token", PrintToken),
        ("tokens create", PrintToken),
        ("secrets set|import", Store("")),
        ("ssh console", RunOnMachine("-C --command")),
        ("deploy|launch !--no-deploy", Publish),
        ("scale count 0", INFRASTRUCTURE),
        (".. destroy|delete|remove|rm|unset", INFRASTRUCTURE),
    ]).previews("--build-only"),
    client("vercel vc",
        "-t --token -S --scope --cwd --target -e --env -b --build-env -A --local-config", &[
        ("build|dev|pull|list|ls|logs|inspect", Nothing),
        ("env pull", With(|cx, line| pull_secrets(cx, line, sym(".env.local")))),
        ("env add", Store("")),
        ("env run", RunWithSecrets(0)),
        (".. remove|rm", INFRASTRUCTURE),
        ("promote|rollback|redeploy", Publish),
        ("--prod|--production|--target=production", Publish),
    ]),
    client("netlify ntl netlify-cli", "-d --dir -s --site -a --auth -m --message --context", &[
        ("deploy --prod|-p|--prod-if-unlocked", Publish),
        ("env:get", PrintNamed),
        ("env:list --plain|--json", PrintSecrets),
        ("env:set|env:import", Store("")),
        ("*:delete|env:unset", INFRASTRUCTURE),
        ("api delete*", INFRASTRUCTURE),
    ]),
    client("wrangler",
        "-c --config -e --env --name --command --file --branch --project-name --binding --path", &[
        ("--local", Nothing),
        ("auth token", PrintToken),
        ("d1 execute --remote", Query("--command --file")),
        ("d1 time-travel restore", DATA),
        ("r2 object put", Upload("--file")),
        (".. secret put|bulk", Store("")),
        ("pages deploy|publish --branch=main|--branch=master|--branch=prod*", Publish),
        ("pages deploy|publish --branch", Nothing),
        (".. deploy|publish|rollback", Publish),
        (".. delete|purge", INFRASTRUCTURE),
    ]),
    client("firebase firebase-tools", "-P --project --only --except --token -m --message", &[
        ("deploy|hosting:clone", Publish),
        ("login:ci", PrintToken),
        ("*:secrets:access", PrintSecret),
        ("emulators:exec",
            With(|cx,
                line| launch::run_in_shell(cx, sym("firebase"), &line.rest().join_with(" ")))),
        ("firestore:*delete|database:remove|database:set", DATA),
        ("*:delete|*:destroy|*:disable|*:uninstall", INFRASTRUCTURE),
    ]),
    client("supabase", "--workdir --project-ref --db-url -p --password --env-file --file", &[
        ("db reset", DATA),
        ("db query", Query("--file")),
        ("migration down", DATA),
        ("storage rm", DATA),
        ("stop --no-backup", VOLUME),
        ("db|config push !--local", Publish),
        ("functions deploy", Publish),
        ("projects api-keys", PrintSecrets),
        ("secrets set", Store("--env-file")),
        ("* delete|unset", INFRASTRUCTURE),
    ]),
    client("railway", "-s --service -e --environment --set", &[
        ("run|local", RunWithSecrets(0)),
        ("ssh", RunInContainer(0)),
        ("variables|variable|vars --set", Store("")),
        ("variables|variable|vars set", Store("")),
        (".. down|delete|rm|remove", INFRASTRUCTURE),
        ("variables|variable|vars", PrintSecrets),
        ("up|deploy|redeploy", Publish),
    ]),
    client("convex", "",
        &[("deploy", Publish), ("import --replace|--replace-all", DATA), ("env get", PrintNamed),
            ("env list", PrintSecrets)]),
    client("neon neonctl pscale turso atlas upstash render koyeb northflank modal",
        "--org --project-id --api-key", &[
        ("auth token", PrintToken),
        (".. tokens create", PrintToken),
        ("connection-string|cs", PrintSecret),
        ("db shell *", Query("")),
        ("schema clean", DATA),
        (".. delete|destroy|reset|rm", INFRASTRUCTURE),
        ("deploy-request deploy", Publish),
        ("deploy", Deploy),
    ]),
    client("surge deployctl", "",
        &[("list|whoami|login|logout|logs", Nothing), ("teardown", INFRASTRUCTURE), ("", Publish)]),
    client("stripe", "--api-key", &[
        ("config --list", PrintSecrets),
        (".. delete|cancel --live", DATA),
        (".. create|post|confirm|capture --live", Publish),
    ]),
];

fn pull_secrets(cx: &mut Context, line: &ParsedCommand, default: &SymStr) {
    line.put(
        cx,
        line.many_secrets(),
        Some(line.rest().first().map_or(default, SymString::as_text)),
    );
}

/// A one-off dyno is thrown away, but its database is the real one.
fn run_on_dyno(cx: &mut Context, line: &ParsedCommand) {
    let site = Site::Disposable(Vec::new());
    shell::run_remotely(cx, sym("heroku run"), site, |cx| match line.command(0) {
        [text, ..] if text.contains(' ') => shell::run_text(cx, text),
        words => launch::run_program(cx, words),
    });
}
