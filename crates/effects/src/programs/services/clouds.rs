//! The big clouds. Their services share a few verbs, so one that is not named here is still
//! understood.

use interlock_core::facts::Reach;

use super::storage;
use crate::context::{Context, Site};
use crate::lang::shell;
use crate::network::{Request, host_of, reach};
use crate::programs::streams;
use crate::programs::table::Behaviour::{
    Nothing, PrintSecret, PrintSecrets, PrintToken, Publish, Query, RunOnMachine, Store, Upload,
    With,
};
use crate::programs::table::{
    DATA, INFRASTRUCTURE, ParsedCommand, Program, client, file_reference,
};
use crate::value::secrets::Secret;
use crate::value::{Join, SymStr, SymString, holes, sym};
use crate::{files, network};

const AWS_TAKES_VALUE: &str = "--profile --region --endpoint-url --output --query --color \
     --ca-bundle --cli-read-timeout --exclude --include --acl --storage-class --content-type \
     --cache-control --metadata --sse --sse-kms-key-id --grants --expires --content-encoding \
     --source-region --body --bucket --key --desired-count --sql --statement --query-string \
     --command --parameters --cidr --secret-id --name --expected-size --metadata-directive \
     --content-disposition";

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("aws", AWS_TAKES_VALUE, &[("", With(aws))]),
    client(
        "gcloud",
        "--project --account --configuration --format --filter --zone --region --verbosity \
         --impersonate-service-account --command --member --role --secret --data-file --key-file \
         --out-file --sql -x --exclude --billing-project",
        &[
            ("config config-helper", PrintToken),
            ("config|components|topic|emulators", Nothing),
            (".. auth .. print-*-token", PrintToken),
            (".. auth activate-service-account|login",
                With(|cx, line| use_files(cx, line, "--key-file --cred-file"))),
            (".. secrets versions access",
                With(|cx, line| line.put(cx, line.stored_secret(), line.args.value("--out-file")))),
            (".. secrets .. create|add", Store("--data-file")),
            (".. get-key-string", PrintSecret),
            (".. storage cp|mv|rsync", With(storage::copy)),
            (".. storage cat", With(storage::print)),
            (".. storage rm", DATA),
            (".. compute ssh", RunOnMachine("--command")),
            (".. compute scp", With(storage::copy)),
            (".. execute-sql", Query("--sql")),
            (".. add-iam-policy-binding --member=allusers|--member=allauthenticatedusers", Publish),
            (".. add-iam-policy-binding --role=roles/owner|--role=roles/editor|--role=*admin",
                INFRASTRUCTURE),
            (".. \
                 delete|delete-*|bulk-delete|destroy|purge|remove-iam-policy-binding|set-iam-policy", INFRASTRUCTURE),
            (".. stop|reset|disable|unlink|restore|failover|rollback|abandon-instances",
                INFRASTRUCTURE),
            (".. app|run|functions|jobs|services deploy", Publish),
        ],
    ),
    client("bq", "--project_id --dataset_id --location --format", &[
        ("rm|truncate", DATA),
        ("load|query|cp --replace", DATA),
        ("query", Query("")),
    ]).previews("--dry_run"),
    client(
        "az",
        "-g --resource-group -n --name --subscription -o --output --query -f --file -s --source \
         -m --method -u --url --uri --scripts --mode --role --vault-name --value",
        &[
            ("config|extension|bicep|cache", Nothing),
            ("account get-access-token", PrintToken),
            ("acr login --expose-token|-t", PrintToken),
            ("keyvault secret show", With(print_unless_queried)),
            ("keyvault secret download",
                With(|cx, line| line.put(cx, line.stored_secret(), line.args.value("-f --file")))),
            ("keyvault secret set", Store("-f --file")),
            ("storage|cosmosdb|cognitiveservices|functionapp .. keys list",
                With(print_unless_queried)),
            (".. credential|appsettings|connection-string|secrets show|list|reset",
                With(print_unless_queried)),
            (".. list-keys|show-connection-string|create-for-rbac|generate-sas|list-publishing-*",
                PrintSecret),
            ("storage .. upload|upload-batch", Upload("-f --file -s --source")),
            ("storage .. download",
                With(|cx,
                    line| download(cx, sym("blob.core.windows.net"),
                        line.args.value("-f --file")))),
            (".. run-command invoke", RunOnMachine("--scripts")),
            ("rest --method=delete|-m=delete", INFRASTRUCTURE),
            ("deployment * create --mode=complete", INFRASTRUCTURE),
            ("role assignment create --role=owner|--role=contributor", INFRASTRUCTURE),
            (".. delete|delete-*|purge|remove|deallocate|stop|reimage|failover", INFRASTRUCTURE),
            ("webapp|functionapp|containerapp|staticwebapp .. deploy|up|config-zip|swap", Publish),
        ],
    ).previews("--dryrun --dry-run --what-if"),
    client("doctl hcloud linode-cli scw vultr-cli oci ibmcloud openstack civo exo",
        "--context -t --access-token -o --output", &[
        ("auth token", PrintToken),
        ("auth|context|config", Nothing),
        (".. kubeconfig show", PrintSecrets),
        (".. kubeconfig", Nothing),
        (".. delete|delete-*|*-delete|rm|del|destroy|terminate|rebuild|power-off|poweroff|shutdown",
            INFRASTRUCTURE),
        ("apps create-deployment", Publish),
    ]),
];

#[rustfmt::skip]
const AWS: Program = client("aws", AWS_TAKES_VALUE, &[
    ("configure get *secret*|*token*", PrintToken),
    ("configure export-credentials", PrintToken),
    ("configure", Nothing),
    ("sts assume-*|get-session-token|get-federation-token", With(print_own_unless_queried)),
    ("* \
         get-login-password|get-login|get-authorization-token|get-role-credentials|create-access-key", PrintToken),
    ("eks|rds get-token|generate-db-auth-token", PrintToken),
    ("secretsmanager get-secret-value|batch-get-secret-value", With(print_unless_queried)),
    ("ssm get-parameter* --with-decryption", With(print_unless_queried)),
    ("kms decrypt", PrintSecret),
    ("ec2 create-key-pair|get-password-data", PrintSecrets),
    ("secretsmanager|ssm create-secret|put-secret-value|update-secret|put-parameter", Store("")),
    ("s3|s3api * --acl=public-*", With(publish_objects)),
    ("s3 cp|mv|sync", With(storage::copy)),
    ("s3 rm|rb", DATA),
    ("s3api put-object|upload-part", Upload("--body")),
    ("s3api get-object",
        With(|cx,
            line| download(cx, sym("s3.amazonaws.com"),
                line.rest().last().map(SymString::as_text)))),
    ("* execute-statement|start-query-execution", Query("--sql --statement --query-string")),
    ("ecs execute-command", RunOnMachine("--command")),
    ("ssm send-command", With(send_command)),
    ("sns|sqs|ses|sesv2 publish|send-*", With(send_message)),
    ("* \
         delete-tags|remove-tags*|delete-message*|delete-change-set|stop-query*|stop-build|delete-item", Nothing),
    ("* \
         delete-*|*-delete-*|terminate-*|destroy-*|purge-*|remove-*|deregister-*|schedule-key-deletion", INFRASTRUCTURE),
    ("* \
         stop-*|reboot-*|disable-*|detach-*|revoke-*|release-*|deactivate-*|close-account|leave-*|failover-*", INFRASTRUCTURE),
    ("* update-service --desired-count=0", INFRASTRUCTURE),
    ("iam attach-*-policy|put-*-policy|add-user-to-group|*-login-profile|update-assume-role-policy",
        INFRASTRUCTURE),
    ("ec2 authorize-security-group-ingress --cidr=0.0.0.0/0", INFRASTRUCTURE),
    ("s3api put-bucket-policy", INFRASTRUCTURE),
    ("cloudformation deploy|update-stack|execute-change-set", INFRASTRUCTURE),
    ("lambda|deploy|amplify update-function-code|publish-*|create-deployment|start-deployment",
        Publish),
]).previews("--dry-run --dryrun --generate-cli-skeleton --no-execute-changeset");

/// An emulator on this machine holds nothing of value.
fn aws(cx: &mut Context, line: &ParsedCommand) {
    let is_emulated = line
        .args
        .value("--endpoint-url")
        .is_some_and(|url| reach(&host_of(url)) == Reach::Loopback);
    let touches_files = line
        .args
        .words()
        .iter()
        .any(|word| ["cp", "mv", "sync", "configure"].contains(word));
    if is_emulated && !touches_files {
        shell::print(cx, holes::OUTPUT)
    } else {
        AWS.run(cx, &line.call)
    }
}

fn use_files(cx: &mut Context, line: &ParsedCommand, options: &str) {
    for file in line.args.values(options) {
        files::use_file(cx, file);
    }
    shell::print(cx, holes::OUTPUT);
}

fn download(cx: &mut Context, host: &SymStr, file: Option<&SymStr>) {
    let contents = network::request(cx, host, &Request::default());
    streams::output(cx, file, &contents);
}

fn print_unless_queried(cx: &mut Context, line: &ParsedCommand) {
    print_queried(cx, line, line.stored_secret());
}

fn print_own_unless_queried(cx: &mut Context, line: &ParsedCommand) {
    print_queried(cx, line, line.own_token());
}

/// `--query` may pick a field that only describes the secret.
fn print_queried(cx: &mut Context, line: &ParsedCommand, secret: Secret) {
    const ABOUT: &[&str] = &[
        "name",
        "arn",
        "id",
        "version",
        "versionid",
        "type",
        "expiration",
        "attributes",
        "enabled",
    ];
    let query = line.args.value("--query").unwrap_or(sym("")).to_lowercase();
    let picks_one = !query.contains([',', '|']);
    if line.has("-o=none|--output=none") {
        files::use_secret(cx, &secret);
    } else if picks_one
        && query
            .rsplit('.')
            .next()
            .is_some_and(|field| ABOUT.contains(&field.as_str()))
    {
        shell::print(cx, holes::OUTPUT);
    } else {
        line.print(cx, secret);
    }
}

fn publish_objects(cx: &mut Context, line: &ParsedCommand) {
    line.publish(cx);
    line.upload(cx, &line.args.values("--body"));
    storage::copy(cx, line);
}

fn send_message(cx: &mut Context, line: &ParsedCommand) {
    network::post(cx, sym("amazonaws.com"), &line.call.args.join_with("\n"));
    line.upload(
        cx,
        &line
            .call
            .args
            .iter()
            .filter_map(|word| file_reference(word))
            .collect::<Vec<_>>(),
    );
    shell::print(cx, holes::OUTPUT);
}

/// The commands come as `commands=LINE`, `commands=["LINE", ..]` or a JSON object.
fn send_command(cx: &mut Context, line: &ParsedCommand) {
    let parameters = line
        .args
        .value("--parameters")
        .unwrap_or(sym(""))
        .without_globs();
    let given = parameters.strip_prefix("commands=").unwrap_or(&parameters);
    let json: serde_json::Value = serde_json::from_str(given).unwrap_or_default();
    let commands = match json.get("commands").unwrap_or(&json).as_array() {
        Some(lines) => lines
            .iter()
            .filter_map(|line| line.as_str())
            .map(SymStr::from_encoded)
            .collect(),
        None => vec![given.trim_matches(['[', ']', '"'])],
    };
    shell::run_remotely(cx, sym("aws ssm"), Site::Machine, |cx| {
        shell::run_text(cx, &commands.join_with("\n"))
    });
    shell::print(cx, holes::OUTPUT);
}
