//! A policy as it may leave the machine. An exception can hold a whole command, which is masked as in
//! a receipt.

use std::ops::Range;
use std::path::{Path, PathBuf};

use interlock_core::Dialect;
use interlock_core::mask::{hide_known, mask};
use interlock_core::policy::{Exception, Policy, from_home};
use interlock_core::secrets::KnownSecrets;
use interlock_core::text::without_bom;
use interlock_effects::{command_without_credentials, redacted_command};
use interlock_store::Locations;
use toml::de::{DeTable, DeValue};

use crate::machine::Secrets;

pub fn exception(original: &Exception, locations: &Locations) -> Exception {
    let mut roots = projects([original], &locations.home);
    roots.extend(crate::project::current(&locations.home));
    let known = Secrets::new(locations, &roots).indexed();
    let hidden = |key: &str, text: &String| masked_value(key, text, &[&known]);
    Exception {
        path: original.path.as_ref().map(|it| hidden("path", it)),
        host: original.host.as_ref().map(|it| hidden("host", it)),
        command: original.command.as_ref().map(|it| hidden("command", it)),
        reason: hidden("reason", &original.reason),
        ..original.clone()
    }
}

/// Keeps the files behind the digest that a receipt names. `known` has the secrets of that call's project.
pub(crate) fn archive(policy: &Policy, digest: &str, locations: &Locations, known: &KnownSecrets) {
    let archive = locations.data.policy_archive();
    if archive.touch(digest) {
        return;
    }
    let files = policy.sources().iter();
    let roots = projects(
        files.flat_map(|it| it.content.exceptions()),
        &locations.home,
    );
    let elsewhere = Secrets::new(locations, &roots).indexed();
    archive.keep(policy, &locations.home, |text| {
        masked_file(text, &[known, &elsewhere])
    });
}

fn projects<'a>(exceptions: impl IntoIterator<Item = &'a Exception>, home: &Path) -> Vec<PathBuf> {
    let mut projects = Vec::new();
    for project in exceptions.into_iter().filter_map(|it| it.project.as_ref()) {
        projects.push(from_home(project, home));
    }
    projects.sort();
    projects.dedup();
    projects
}

fn masked_value(key: &str, text: &str, known: &[&KnownSecrets]) -> String {
    let mut text = text.to_owned();
    for secrets in known {
        hide_known(&mut text, secrets);
    }
    match key {
        "command" => redacted_command(&text, Dialect::Bash),
        "matches" | "spares" | "examples" => command_without_credentials(&text, Dialect::Bash),
        _ => mask(&text),
    }
}

/// Each string and comment is masked by itself, so that the file still loads.
fn masked_file(text: &str, known: &[&KnownSecrets]) -> String {
    let body = without_bom(text);
    let Ok(table) = DeTable::parse(body) else {
        return masked_value("", text, known);
    };
    let mut strings = Vec::new();
    find_in_table(table.get_ref(), "", &mut strings);
    strings.sort_by_key(|found| found.span.start);

    let mut masked = text[..text.len() - body.len()].to_owned();
    let mut copied = 0;
    for Found { span, key, text } in strings {
        masked += &masked_comments(&body[copied..span.start], known);
        let hidden = masked_value(key, text, known);
        if hidden == text {
            masked += &body[span.clone()];
        } else {
            masked += &serde_json::Value::from(hidden).to_string();
        }
        copied = span.end;
    }
    masked + &masked_comments(&body[copied..], known)
}

/// For text that holds no string.
fn masked_comments(text: &str, known: &[&KnownSecrets]) -> String {
    let mut masked = String::new();
    for line in text.split_inclusive('\n') {
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        masked += code;
        masked += &masked_value("", comment, known);
    }
    masked
}

/// A string in a file, with the key that it stands under.
struct Found<'a> {
    span: Range<usize>,
    key: &'a str,
    text: &'a str,
}

fn find_in_table<'a>(table: &'a DeTable<'_>, name: &'a str, found: &mut Vec<Found<'a>>) {
    for (key, value) in table {
        // A program's examples have their commands as keys.
        if name == "examples" {
            found.push(Found {
                span: key.span(),
                key: name,
                text: key.get_ref(),
            });
        }
        find_in_value(value, key.get_ref(), found);
    }
}

fn find_in_value<'a>(
    value: &'a toml::Spanned<DeValue<'_>>,
    key: &'a str,
    found: &mut Vec<Found<'a>>,
) {
    match value.get_ref() {
        DeValue::String(text) => found.push(Found {
            span: value.span(),
            key,
            text,
        }),
        DeValue::Array(items) => {
            for item in items.iter() {
                find_in_value(item, key, found);
            }
        }
        DeValue::Table(table) => find_in_table(table, key, found),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_without_credentials_is_kept_byte_for_byte() {
        let text = "\u{feff}# Ours\r\n[verdicts]\r\n\"secret.show\" = \"pass\" # see #7\r\n\
                    [[rule]]\r\nwhen.secret = true\r\nmatches = ['echo x > a']\r\n";
        assert_eq!(masked_file(text, &[]), text);
    }

    #[test]
    fn credentials_are_masked_wherever_they_stand_and_the_file_still_parses() {
        for text in [
            "# psql postgres://dev:hunter2@db",
            "[[exception]]\ncommand = 'echo hunter2 | docker login --password-stdin'",
            "[[exception]]\ncommand = \"dotnet user-secrets set \\\"Db:Password\\\" \\\"hunter2\\\"\"",
            "[[exception]]\nreason = '''\nPGPASSWORD=hunter2\n'''",
            "[[program]]\nexamples.'ctl --password hunter2' = 'data.destroy'",
        ] {
            let masked = masked_file(text, &[]);
            assert!(!masked.contains("hunter2"), "{masked}");
            assert!(DeTable::parse(&masked).is_ok(), "{masked}");
        }
    }
}
