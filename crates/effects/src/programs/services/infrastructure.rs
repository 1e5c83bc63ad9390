//! Infrastructure as code. Applying asks as destroying does, since a plan that cannot be seen here may do either.

use super::table::Does::{Deploy, Nothing, PrintNamed, PrintSecrets, Publish, Store};
use super::table::{INFRASTRUCTURE, Tool, tool};
use crate::programs::Syntax;

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    tool("terraform tofu terragrunt", "-var -var-file -target -out -state -working-dir -terragrunt-working-dir", &[
        ("plan|init|validate|fmt|import", Nothing),
        ("state rm|push", INFRASTRUCTURE),
        ("state pull", PrintSecrets),
        ("workspace delete", INFRASTRUCTURE),
        ("workspace|state", Nothing),
        ("output -raw|-json", PrintNamed),
        (".. apply|destroy|apply-all|destroy-all|force-unlock|taint", INFRASTRUCTURE),
    ]).syntax(Syntax::Go).previews("-dry-run"),
    tool("pulumi", "-s --stack -C --cwd -m --message -c --config", &[
        ("up|update|destroy|down|dn", INFRASTRUCTURE),
        ("stack|env rm", INFRASTRUCTURE),
        ("state delete", INFRASTRUCTURE),
        ("config set", Store("")),
        ("config get", PrintNamed),
        ("env open", PrintSecrets),
        ("config|stack|env --show-secrets", PrintSecrets),
    ]).previews("--preview-only"),
    tool("cdk aws-cdk cdktf", "-a --app -c --context --profile", &[("destroy|deploy|watch", INFRASTRUCTURE)])
        .previews("--no-execute"),
    tool("serverless sls sam sst amplify azd eb chalice zappa", "-s --stage -r --region --stack-name --profile", &[
        ("plugin|local|invoke|logs", Nothing),
        ("deploy list", Nothing),
        ("secret|secrets list", PrintSecrets),
        ("env get-values", PrintSecrets),
        (".. remove|delete|down|terminate|undeploy|rollback", INFRASTRUCTURE),
        ("deploy|sync|publish|push|up|provision", Publish),
    ]).previews("--no-execute-changeset|--preview|--noDeploy"),
    tool("ansible-playbook", "-i --inventory -l --limit -e --extra-vars -t --tags", &[("*", Deploy)])
        .previews("--check|-C|--syntax-check|--list-tasks|--list-hosts|--list-tags"),
    tool("kamal cap", "-d --destination", &[(".. remove", INFRASTRUCTURE), (".. deploy|redeploy|rollback", Publish)]),
];
