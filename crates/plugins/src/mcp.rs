//! `mcp.json`: §7.2 and §9.

use std::path::{Component, Path};

use serde_json::Value;

use crate::finding::{Breach, breach, quoted, unknown_field};
use crate::json::{Object, is_string_list, is_string_map, schema_problem, string};
use crate::root::{PathProblem, Root};
use crate::variables::{DATA, ROOT};
use crate::{Concern, Outcome, Package, Standing, remote};

const FILE: &str = "mcp.json";
const TOP: [&str; 2] = ["$schema", "mcpServers"];
const STDIO: &[&str] = &["type", "command", "args", "env", "cwd"];
const REMOTE: &[&str] = &["type", "url", "headers"];

pub fn check(package: &mut Package) {
    let disable =
        |package: &mut Package, breach| package.find(Outcome::DisableComponent, FILE, breach);
    let top = match package.json(FILE.as_ref(), "7.2.2") {
        Ok(Value::Object(top)) => top,
        Ok(_) => {
            return disable(
                package,
                invalid("it must be an object with `$schema` and `mcpServers`"),
            );
        }
        Err(PathProblem::Absent) => return,
        Err(problem @ (PathProblem::NotFile | PathProblem::Dangling | PathProblem::Loop)) => {
            return disable(package, problem.breach("6.2", "it"));
        }
        Err(problem) => return disable(package, problem.breach("7.2.2", "it")),
    };
    let servers = top.get("mcpServers").and_then(Value::as_object);
    let mut breaches = unknown_fields(&top, &TOP);
    breaches.extend(schema_problem(&top, "mcp").map(invalid));
    if servers.is_none() {
        breaches.push(invalid(
            "`mcpServers` must be an object, keyed by server name",
        ));
    }
    let is_enabled = breaches.is_empty() && package.outcome() != Outcome::RejectPlugin;
    for breach in breaches {
        disable(package, breach);
    }

    for (name, entry) in servers.into_iter().flatten() {
        let breaches = entry_breaches(&package.root, entry);
        let standing = if is_enabled && breaches.is_empty() {
            Standing::Portable
        } else {
            Standing::Invalid
        };
        if breaches.is_empty() {
            warn_of_missing_program(package, name, entry);
        }
        for Breach { clause, message } in breaches {
            package.find(
                Outcome::SkipEntry,
                FILE,
                breach(clause, format!("server {}: {message}", quoted(name))),
            );
        }
        package.add_server(FILE.as_ref(), name, entry, standing);
    }
    if servers.is_none() {
        // Older formats put servers at the top.
        for (name, entry) in top.iter() {
            package.add_server(FILE.as_ref(), name, entry, Standing::Invalid);
        }
    }
}

pub fn invalid(message: impl std::fmt::Display) -> Breach {
    breach("7.2.1", message)
}

fn unknown_fields(object: &Object, known: &[&str]) -> Vec<Breach> {
    let unknown = object
        .keys()
        .filter(|field| !known.contains(&field.as_str()));
    unknown
        .map(|field| invalid(unknown_field(field, known)))
        .collect()
}

fn entry_breaches(root: &Root, entry: &Value) -> Vec<Breach> {
    const TYPES: &str = "set it to `stdio`, `streamable-http` or `sse`";
    let Some(entry) = entry.as_object() else {
        return vec![invalid("it must be an object")];
    };
    let (known, breaches) = match string(entry, "type") {
        Some("stdio") => (STDIO, stdio_breaches(root, entry)),
        Some("streamable-http" | "sse") => (REMOTE, remote::breaches(entry)),
        Some(other) => return vec![invalid(format!("`type` is {}; {TYPES}", quoted(other)))],
        None => {
            return vec![invalid(format!(
                "`type` is missing or not a string; {TYPES}"
            ))];
        }
    };
    unknown_fields(entry, known)
        .into_iter()
        .chain(breaches)
        .collect()
}

fn stdio_breaches(root: &Root, entry: &Object) -> Vec<Breach> {
    let mut breaches = Vec::from_iter(command_breach(
        root,
        string(entry, "command").unwrap_or_default(),
    ));
    if entry.get("args").is_some_and(|args| !is_string_list(args)) {
        breaches.push(invalid("`args` must be a list of strings"));
    }
    if let Some(env) = entry.get("env") {
        if !is_string_map(env) {
            breaches.push(invalid("`env` must be an object of strings"));
        }
        for name in [ROOT, DATA]
            .into_iter()
            .filter(|name| env.get(name).is_some())
        {
            breaches.push(breach(
                "9.2",
                format!("`env` sets {name}, which only the client may; remove it"),
            ));
        }
    }
    breaches.extend(entry.get("cwd").and_then(|cwd| cwd_breach(root, cwd)));
    breaches
}

fn command_breach(root: &Root, command: &str) -> Option<Breach> {
    let subject = format!("the command {}", quoted(command));
    if command.is_empty() {
        Some(invalid(
            "`command` is missing, empty or not a string; name the executable",
        ))
    } else if command.contains(char::is_control) || root.is_command_line(command) {
        Some(invalid(format!(
            "{subject} is not one executable token; move its arguments to `args`"
        )))
    } else if command.starts_with("./") {
        root.resolve(command.as_ref())
            .err()
            .map(|problem| problem.breach("7.2.1", &subject))
    } else if command.contains(['/', '\\']) {
        Some(invalid(format!(
            "{subject} must be a bare name or start with `./`; it takes no placeholder"
        )))
    } else {
        None
    }
}

fn cwd_breach(root: &Root, cwd: &Value) -> Option<Breach> {
    let Some(cwd) = cwd.as_str() else {
        return Some(invalid("`cwd` must be a string"));
    };
    let subject = format!("the cwd {}", quoted(cwd));
    let under = |name| {
        cwd.strip_prefix(&format!("${{{name}}}"))
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    if cwd.starts_with("./") || under(ROOT).is_some() {
        root.resolve(&root.expand_path(cwd, Standing::Portable))
            .err()
            .map(|problem| problem.breach("7.2.1", &subject))
    } else if let Some(rest) = under(DATA) {
        let depth = Path::new(rest)
            .components()
            .try_fold(0_usize, |depth, step| match step {
                Component::ParentDir => depth.checked_sub(1),
                Component::Normal(_) => Some(depth + 1),
                _ => Some(depth),
            });
        depth.is_none().then(|| {
            invalid(format!(
                "{subject} leads outside the data folder; keep it inside"
            ))
        })
    } else {
        Some(invalid(format!(
            "{subject} must start with `./`, `${{{ROOT}}}` or `${{{DATA}}}`"
        )))
    }
}

fn warn_of_missing_program(package: &mut Package, name: &str, entry: &Value) {
    let Some(command) = entry["command"]
        .as_str()
        .filter(|command| command.starts_with("./"))
    else {
        return;
    };
    let problem = match package.root.locate(command.as_ref()) {
        Ok((_, metadata)) if metadata.is_file() => return,
        Ok(_) => PathProblem::NotFile,
        Err(problem) => problem,
    };
    let subject = format!("server {} cannot start: {}", quoted(name), quoted(command));
    package.warn(Concern::Missing, FILE, problem.breach("7.2.2", &subject));
}
