//! Docker and the engines that share its command line. Containers and images can be made again;
//! volumes cannot.

mod compose;
mod run;

use interlock_core::facts::Reach;

use crate::context::{Context, Site};
use crate::files::{Exclusions, WriteMode};
use crate::lang::shell;
use crate::network::{host_of, reach};
use crate::programs::table::Behaviour::{Nothing, PrintSecret, Publish, Store, With};
use crate::programs::table::{INFRASTRUCTURE, ParsedCommand, Program, VOLUME, client};
use crate::programs::{Invocation, Model, Syntax, streams};
use crate::value::{SymStr, SymString, holes, sym};
use crate::{files, network};

const GLOBAL: &str = "-H --host -c --context --config -l --log-level --tlscacert --tlscert \
     --tlskey -n --namespace --connection --url --root --runroot --address";

#[rustfmt::skip]
const ENGINE: Program = client(
    "docker",
    "-t --tag --file -o --output -u --username -p --password --filter --format --build-arg \
     --secret --platform --target",
    &[
        ("volume rm|remove|prune", VOLUME),
        ("system prune --volumes|--all|-a", VOLUME),
        ("system|machine reset", VOLUME),
        ("machine rm", VOLUME),
        ("stack|service|node|secret|config rm|remove|down", INFRASTRUCTURE),
        ("swarm leave", INFRASTRUCTURE),
        ("swarm join-token|unlock-key", PrintSecret),
        ("secret create", Store("")),
        ("stack deploy|up", Publish),
        ("push", With(push)),
        ("image|manifest|plugin push", With(push)),
        ("buildx imagetools create", Publish),
        (".. build|b|bake \
             --push|--output=*type=registry*|--output=*push=true*|-o=*type=registry*|-o=*push=true*", With(push)),
        ("login", With(log_in)),
        ("cp", With(copy)),
        ("save|export", With(save)),
        ("image save", With(save)),
    ],
);

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("buildah skopeo crane oras regctl ko", "-u --username -p --password", &[
        ("login", With(log_in)),
        (".. push|publish", Publish),
        ("copy|sync * docker://*", Publish),
        ("delete", INFRASTRUCTURE),
        ("auth get|token", PrintSecret),
    ]),
    client(
        "docker-credential-desktop docker-credential-osxkeychain docker-credential-pass \
         docker-credential-secretservice docker-credential-ecr-login docker-credential-gcloud",
        "",
        &[("get", PrintSecret)],
    ),
    client("colima limactl multipass vagrant", "",
        &[("box|plugin", Nothing), ("delete|destroy|purge|factory-reset", VOLUME)]),
];

pub fn model(name: &str) -> Option<Model> {
    match name {
        "docker" | "podman" | "nerdctl" | "finch" => Some(engine),
        "docker-compose" | "podman-compose" => {
            Some(|cx, call| compose::compose(cx, call, call.args))
        }
        _ => None,
    }
}

fn engine(cx: &mut Context, call: &Invocation) {
    let global = call.parse(Syntax::Leading, GLOBAL);
    let words = global.from(usize::from(
        global
            .operands
            .first()
            .is_some_and(|group| group == "container"),
    ));
    match words
        .split_first()
        .map(|(verb, rest)| (verb.as_str(), rest))
    {
        _ if global.has("--help") => shell::print(cx, holes::OUTPUT),
        Some(("run" | "create", rest)) => run::run(cx, call, rest, run::RunKind::Image),
        Some(("exec", rest)) => run::run(cx, call, rest, run::RunKind::CallFrame),
        Some(("compose", rest)) => compose::compose(cx, call, rest),
        _ => ENGINE.run(
            cx,
            &Invocation {
                name: call.name,
                args: words,
            },
        ),
    }
}

/// A registry on this machine publishes nothing.
fn push(cx: &mut Context, line: &ParsedCommand) {
    let tags = line.args.values("-t --tag");
    let images = if tags.is_empty() {
        line.rest()
            .last()
            .map(SymString::as_text)
            .into_iter()
            .collect()
    } else {
        tags
    };
    let is_local =
        |image: &&SymStr| image.contains('/') && reach(&host_of(image)) == Reach::Loopback;
    if images.is_empty() || !images.iter().all(is_local) {
        line.publish(cx);
    }
    shell::print(cx, holes::OUTPUT);
}

pub fn log_in(cx: &mut Context, line: &ParsedCommand) {
    let password = shell::stdin(cx) + line.args.value("-p --password").unwrap_or(sym(""));
    let registry = line
        .rest()
        .first()
        .map_or_else(|| sym!["docker.io"], |address| host_of(address));
    // Google's registries take a whole key file as the password.
    let takes_key = line.has("-u=_json_key*|--username=_json_key*")
        && (registry == "gcr.io"
            || registry.ends_with(".gcr.io")
            || registry.ends_with(".pkg.dev"));
    if takes_key {
        files::use_secrets(cx, &password);
    } else {
        network::authenticate(cx, &registry, &password);
    }
    shell::print(cx, holes::OUTPUT);
}

fn save(cx: &mut Context, line: &ParsedCommand) {
    streams::output(cx, line.args.value("-o --output"), holes::OUTPUT);
}

/// `cp SOURCE DESTINATION`, where either may be `container:path`.
pub fn copy(cx: &mut Context, line: &ParsedCommand) {
    fn inside(path: &SymStr) -> Option<&SymStr> {
        if path.starts_with(['/', '.']) {
            return None;
        }
        path.split_once(':').map(|(_, inside)| inside)
    }
    let [source, destination, ..] = line.rest() else {
        return shell::print(cx, holes::OUTPUT);
    };
    let mut contents = SymString::new();
    match inside(source) {
        Some(path) => shell::run_remotely(cx, line.call.name, Site::Container, |cx| {
            contents = files::read(cx, path)
        }),
        None => contents = streams::input_tree(cx, source, &Exclusions::default()),
    }
    match inside(destination) {
        Some(path) => shell::run_remotely(cx, line.call.name, Site::Container, |cx| {
            files::write(cx, path, WriteMode::Replace, &contents)
        }),
        None => super::storage::save(
            cx,
            inside(source).unwrap_or(source).file_name(),
            destination,
            &contents,
        ),
    }
}
