//! Infrastructure as code. Applying asks as destroying does, since a plan that cannot be seen here
//! may do either.

use crate::programs::Syntax;
use crate::programs::table::Behaviour::{
    Deploy, Nothing, PrintNamed, PrintSecrets, Publish, Store,
};
use crate::programs::table::{INFRASTRUCTURE, Program, client};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("terraform tofu terragrunt",
        "-var -var-file -target -out -state -working-dir -terragrunt-working-dir", &[
        ("plan|init|validate|fmt|import", Nothing),
        ("state rm|push", INFRASTRUCTURE),
        ("state pull", PrintSecrets),
        ("workspace delete", INFRASTRUCTURE),
        ("workspace|state", Nothing),
        ("output -raw|-json", PrintNamed),
        (".. apply|destroy|apply-all|destroy-all|force-unlock|taint", INFRASTRUCTURE),
    ]).syntax(Syntax::Go).previews("-dry-run"),
    client("pulumi", "-s --stack -C --cwd -m --message -c --config", &[
        ("up|update|destroy|down|dn", INFRASTRUCTURE),
        ("stack|env rm", INFRASTRUCTURE),
        ("state delete", INFRASTRUCTURE),
        ("config set", Store("")),
        ("config get", PrintNamed),
        ("env open", PrintSecrets),
        ("config|stack|env --show-secrets", PrintSecrets),
    ]).previews("--preview-only"),
    client("cdk aws-cdk cdktf", "-a --app -c --context --profile",
        &[("destroy|deploy|watch", INFRASTRUCTURE)])
        .previews("--no-execute"),
    client("serverless sls sam sst amplify azd eb chalice zappa",
        "-s --stage -r --region --stack-name --profile", &[
        ("plugin|local|invoke|logs", Nothing),
        ("deploy list", Nothing),
        ("secret|secrets list", PrintSecrets),
        ("env get-values", PrintSecrets),
        (".. remove|delete|down|terminate|undeploy|rollback", INFRASTRUCTURE),
        ("deploy|sync|publish|push|up|provision", Publish),
    ]).previews("--no-execute-changeset --preview --noDeploy"),
    client("ansible-playbook", "-i --inventory -l --limit -e --extra-vars -t --tags",
        &[("*", Deploy)])
        .previews("--check -C --syntax-check --list-tasks --list-hosts --list-tags"),
    client("kamal cap", "-d --destination",
        &[(".. remove", INFRASTRUCTURE), (".. deploy|redeploy|rollback", Publish)]),
];
