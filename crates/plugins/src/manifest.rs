//! `plugin.json`: §5 and §8.1.

use serde_json::Value;

use crate::finding::{Breach, breach, quoted, unknown_field};
use crate::json::{Object, is_string_list, schema_problem, string};
use crate::{Concern, Outcome, Package};

pub const FILE: &str = "plugin.json";
const TEXTS: [&str; 5] = [
    "version",
    "description",
    "homepage",
    "repository",
    "license",
];
const OTHERS: [&str; 5] = ["$schema", "name", "author", "keywords", "extensions"];
const AUTHOR: [&str; 3] = ["name", "email", "url"];

/// Gives the manifest if it is an object, valid or not.
pub fn check(package: &mut Package) -> Option<Object> {
    let read = match package.json(FILE.as_ref(), "5.2") {
        Ok(Value::Object(manifest)) => Ok(manifest),
        Ok(_) => Err(breach(
            "5.2",
            "the manifest is not a JSON object; write one with `$schema` and `name`",
        )),
        Err(problem) => Err(problem.breach(
            if package.root.has(FILE) { "5.2" } else { "5.1" },
            "the manifest",
        )),
    };
    let manifest = read
        .map_err(|breach| package.find(Outcome::RejectPlugin, FILE, breach))
        .ok()?;
    package.name = string(&manifest, "name").map(str::to_owned);

    let schema = schema_problem(&manifest, "plugin").map(|problem| breach("5.2", problem));
    let metadata = metadata_problems(&manifest)
        .into_iter()
        .map(|problem| breach("5.4", problem));
    for breach in schema
        .into_iter()
        .chain(name_breach(&manifest))
        .chain(metadata)
    {
        package.find(Outcome::RejectPlugin, FILE, breach);
    }
    let known = [TEXTS, OTHERS].concat();
    for field in manifest
        .keys()
        .filter(|field| !known.contains(&field.as_str()))
    {
        let message = match field.as_str() {
            "mcpServers" => {
                "the field `mcpServers` is unknown; declare servers in mcp.json".to_owned()
            }
            "skills" => "the field `skills` is unknown; put skills in skills/".to_owned(),
            "hooks" => {
                "the field `hooks` is unknown; move it under a client's namespace in `extensions`"
                    .to_owned()
            }
            _ => unknown_field(field, &known),
        };
        package.find(Outcome::ReportAndIgnore, FILE, breach("5.2", message));
    }
    check_extensions(package, &manifest);
    Some(manifest)
}

fn name_breach(manifest: &Object) -> Option<Breach> {
    let Some(name) = string(manifest, "name").filter(|name| !name.is_empty()) else {
        return Some(breach(
            "5.3",
            "`name` is missing, empty or not a string; give one such as `my-plugin`",
        ));
    };
    let rule = if !name
        .chars()
        .all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '.'))
    {
        "hold only a-z, 0-9, hyphens and periods"
    } else if name.len() > 64 {
        "have at most 64 characters"
    } else if name.starts_with(['-', '.']) || name.ends_with(['-', '.']) {
        "start and end with a letter or a digit"
    } else if name.contains("--") || name.contains("..") {
        "hold neither `--` nor `..`"
    } else {
        return None;
    };
    Some(breach(
        "5.5",
        format!("the name {} must {rule}", quoted(name)),
    ))
}

fn metadata_problems(manifest: &Object) -> Vec<String> {
    let mistyped =
        |object: &Object, field: &str| object.get(field).is_some_and(|value| !value.is_string());
    let texts = TEXTS.iter().filter(|field| mistyped(manifest, field));
    let mut problems: Vec<String> = texts
        .map(|field| format!("`{field}` must be a string"))
        .collect();
    if manifest
        .get("keywords")
        .is_some_and(|keywords| !is_string_list(keywords))
    {
        problems.push("`keywords` must be a list of strings".to_owned());
    }
    match manifest.get("author") {
        None => {}
        Some(Value::Object(author)) => {
            for field in author.keys() {
                if !AUTHOR.contains(&field.as_str()) {
                    problems.push(format!("in `author`, {}", unknown_field(field, &AUTHOR)));
                } else if mistyped(author, field) {
                    problems.push(format!("`author.{field}` must be a string"));
                }
            }
        }
        Some(_) => problems.push(r#"`author` must be an object, such as {"name": "…"}"#.to_owned()),
    }
    problems
}

fn check_extensions(package: &mut Package, manifest: &Object) {
    match manifest.get("extensions") {
        None => {}
        // A client must not validate another's value, so one that is no object cannot be fatal
        // everywhere.
        Some(Value::Object(extensions)) => {
            for (namespace, value) in extensions {
                let rule = match (namespace.contains('.'), value.is_object()) {
                    (true, true) => continue,
                    (false, _) => "be named by a reverse domain, such as `com.example.client`",
                    (true, false) => "be an object, or a client may reject the plugin",
                };
                let message = format!("the extension {} must {rule}", quoted(namespace));
                package.warn(Concern::Portability, FILE, breach("8.1", message));
            }
        }
        Some(_) => {
            let message = "`extensions` is not an object; key it by namespace, or remove it";
            package.find(Outcome::ReportAndIgnore, FILE, breach("8.1", message));
        }
    }
}
