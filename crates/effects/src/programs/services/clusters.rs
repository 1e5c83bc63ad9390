//! Kubernetes and the tools around it. A change that removes nothing asks only where it names
//! production.

use super::containers;
use crate::context::Context;
use crate::lang::shell;
use crate::programs::Invocation;
use crate::programs::table::Behaviour::{
    Deploy, Nothing, PrintSecret, PrintSecrets, PrintSetup, PrintToken, Publish, RunInContainer,
    Store, With,
};
use crate::programs::table::{DATA, INFRASTRUCTURE, ParsedCommand, Program, client};
use crate::value::{Join, SymStr, SymString, holes, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client(
        "kubectl oc kubecolor",
        "-n --namespace --context --cluster --kubeconfig --user -s --server --token --as \
         --as-group -v --request-timeout -o --output -l --selector -f --filename -k --kustomize \
         -c --container --replicas --template --image --type --from-file --from-env-file \
         --from-literal --key --cert --field-selector --patch --raw?",
        &[
            ("delete|drain", INFRASTRUCTURE),
            ("adm drain|prune", INFRASTRUCTURE),
            ("apply|replace --prune|--force", INFRASTRUCTURE),
            ("scale --replicas=0", INFRASTRUCTURE),
            ("exec|rsh|debug|run", RunInContainer(1)),
            ("cp", With(containers::copy)),
            ("get", With(get)),
            ("config view --raw|--flatten", With(view_settings)),
            ("create token", PrintSecret),
            ("whoami -t|--show-token", PrintSecret),
            ("view-secret|extract", PrintSecrets),
            ("create secret|configmap|cm", With(create_from_files)),
            ("create clusterrolebinding --clusterrole=cluster-admin", INFRASTRUCTURE),
            ("rollout undo|restart", Deploy),
            ("apply|create|replace|patch|set|scale|edit|cordon|taint", Deploy),
        ],
    ),
    client("k3s microk8s k0s", "",
        &[("kubectl", With(bundled_kubectl)), ("reset", INFRASTRUCTURE), ("config", PrintSecrets)]),
    client("kind k3d minikube kubeadm kops eksctl talosctl", "-p --profile --name --shell", &[
        ("docker-env|podman-env", PrintSetup),
        ("kubectl", With(bundled_kubectl)),
        ("image|cache|addons|kubeconfig", Nothing),
        ("get kubeconfig", PrintSecrets),
        (".. delete|reset|drain", INFRASTRUCTURE),
    ]),
    client("helm",
        "-n --namespace --kube-context --kubeconfig -f --values --set -u --username -p \
         --password --version", &[
        ("uninstall|delete|del|un|rollback", INFRASTRUCTURE),
        ("install|upgrade", Deploy),
        ("push|cm-push", Publish),
        ("registry login", With(containers::log_in)),
        ("secrets view|decrypt", PrintSecrets),
    ]),
    client("helmfile skaffold tilt kapp tanka tk",
        "-e --environment -f --file -p --profile -n --namespace", &[
        ("destroy|delete|prune", INFRASTRUCTURE),
        ("apply|sync|deploy|run", Deploy),
    ]),
    client("argocd", "--server --auth-token --app-namespace", &[
        ("* delete|delete-resource|rm|rollback", INFRASTRUCTURE),
        ("app sync --prune|--force|--replace", INFRASTRUCTURE),
        ("app sync|set", Deploy),
        ("admin initial-password", PrintSecret),
        (".. generate-token|create-token", PrintToken),
    ]),
    client("flux istioctl linkerd cilium", "-n --namespace --context", &[
        ("delete|uninstall", INFRASTRUCTURE),
        ("push", Publish),
        ("create secret", Store("--private-key-file")),
    ]),
    client("velero", "-n --namespace", &[(".. delete|uninstall", DATA)]),
    client("nomad consul etcdctl", "--endpoints", &[
        ("del --prefix|--from-key", DATA),
        ("snapshot restore", DATA),
        (".. stop|purge|delete|destroy|remove|drain", INFRASTRUCTURE),
    ]),
];

fn bundled_kubectl(cx: &mut Context, line: &ParsedCommand) {
    let words = line
        .call
        .args
        .iter()
        .skip_while(|word| *word != "kubectl")
        .skip(1);
    let args: Vec<SymString> = words.skip_while(|word| *word == "--").cloned().collect();
    crate::programs::run_listed(
        cx,
        &Invocation {
            name: sym("kubectl"),
            args: &args,
        },
    );
}

/// Whether the output's format includes an object's `data`.
fn shows_data(line: &ParsedCommand) -> bool {
    let format = line.args.values("-o --output --template").concatenated();
    let picks_other_fields = (format.contains("metadata") || format.contains(".type"))
        && !format.contains("annotations");
    !["", "name", "wide"].contains(&format.as_str())
        && (format.replace("metadata", "").contains("data") || !picks_other_fields)
}

fn get(cx: &mut Context, line: &ParsedCommand) {
    let is_secret = |kind: &SymStr| {
        ["secret", "secrets"].contains(&kind.split(['/', '.']).next().unwrap_or(kind).as_str())
    };
    let mut kinds = line
        .rest()
        .iter()
        .enumerate()
        .filter(|(at, word)| *at == 0 || word.contains('/'));
    let names_secret = kinds.any(|(_, kinds)| kinds.to_lowercase().split(',').any(is_secret));
    let is_raw = line.has("--raw") && line.call.args.iter().any(|path| path.contains("/secrets"));
    if is_raw || (names_secret && shows_data(line)) {
        let is_one_field = line
            .args
            .values("-o --output --template")
            .concatenated()
            .contains(".data.");
        line.print(
            cx,
            if is_one_field {
                line.stored_secret()
            } else {
                line.many_secrets()
            },
        );
    } else {
        shell::print(cx, holes::OUTPUT);
    }
}

fn view_settings(cx: &mut Context, line: &ParsedCommand) {
    let format = line.args.value("-o --output").unwrap_or(sym(""));
    let picks_public_field = [".server", ".name", "certificate-authority"]
        .iter()
        .any(|field| format.contains(field));
    if picks_public_field && !format.contains(".user.") {
        shell::print(cx, holes::OUTPUT)
    } else {
        line.print(cx, line.many_secrets())
    }
}

fn create_from_files(cx: &mut Context, line: &ParsedCommand) {
    let stored = line.store(cx, "--from-file --from-env-file --key");
    shell::print_derived(
        cx,
        &if shows_data(line) {
            stored + holes::OUTPUT
        } else {
            holes::OUTPUT.to_owned()
        },
    );
}
