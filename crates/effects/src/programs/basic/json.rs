//! `jq` and `yq`.
//!
//! A filter is not run. It shows no secret only if it gives a shape, or a plain path to a harmless
//! value.

use interlock_core::secrets::{is_credential_name, is_random};
use serde_json::Value;

use crate::context::Context;
use crate::files;
use crate::files::Edit;
use crate::lang::shell;
use crate::programs::{Invocation, streams};
use crate::value::secrets::Secret;
use crate::value::{SymString, holes, sym};

/// Filters that tell a value's shape, and nothing of the value.
const SHAPES: &[&str] = &[
    "keys",
    "keys[]",
    "keys_unsorted",
    "keys_unsorted[]",
    "length",
    "type",
    "empty",
    "paths",
];

pub fn jq(cx: &mut Context, call: &Invocation) {
    let mut words = call.args.iter();
    let mut operands = Vec::new();
    let mut extra = SymString::new();
    let mut edits = false;
    while let Some(word) = words.next() {
        match word.as_str() {
            "--arg" | "--argjson" => extra.extend(words.nth(1).cloned()),
            "--slurpfile" | "--rawfile" => {
                extra.extend(words.nth(1).map(|file| files::read(cx, file)))
            }
            "--indent" | "-o" | "-p" => {
                words.next();
            }
            "-i" | "--inplace" | "--in-place" => edits = true,
            "e" | "eval" if operands.is_empty() => {}
            _ if word.starts_with('-') && word.len() > 1 => {}
            _ => operands.push(word.clone()),
        }
    }
    let (filter, files) = operands
        .split_first()
        .map_or((SymString::new(), &[][..]), |(it, files)| {
            (it.without_globs(), files)
        });
    // What an assignment puts into the document is known, although the rest is not.
    let assigned = if assigns(&filter) {
        sym!["\n", filter, "\n", extra]
    } else {
        SymString::new()
    };
    if edits {
        let edit = Edit::inserting(&assigned);
        for file in files {
            files::edit_with(cx, file, &edit);
        }
        return;
    }
    let input = streams::inputs(cx, files);
    for rest in ["$ENV", "env"]
        .iter()
        .filter_map(|word| filter.strip_prefix(word))
    {
        extra += &match rest.strip_prefix('.') {
            Some(name) => shell::variable(cx, name).unwrap_or_default(),
            None => shell::environment(cx),
        };
    }
    let last = filter.rsplit('|').next().unwrap_or(sym("")).trim();
    let is_shape =
        !filter.contains(',') && (SHAPES.contains(&last.as_str()) || last.starts_with("has("));
    let found = cx.holes.secrets(&input);
    if is_shape
        || (!found.is_empty()
            && found
                .iter()
                .all(|secret| picks_open_value(cx, secret, &filter)))
    {
        return shell::print(cx, holes::OUTPUT);
    }
    shell::print_derived(cx, &(input + &extra + &filter));
    shell::print(cx, &assigned);
}

fn assigns(filter: &str) -> bool {
    let is_comparison = |at: usize| {
        filter[..at].ends_with(['=', '!', '<', '>']) || filter[at + 1..].starts_with('=')
    };
    filter.match_indices('=').any(|(at, _)| !is_comparison(at))
}

/// Whether the filter is a plain path to a short value that is no credential.
fn picks_open_value(cx: &Context, secret: &Secret, filter: &str) -> bool {
    let Some(file) = files::secret_file(cx, secret) else {
        return false;
    };
    let document: Option<Value> = serde_json::from_str(file.text()).ok();
    let key = filter.rsplit('.').next().unwrap_or("");
    let is_open = |value: &Value| match value.as_str() {
        Some(text) => {
            !is_random(text)
                && file
                    .credentials()
                    .iter()
                    .all(|credential| !text.contains(file.value(credential)))
        }
        None => !value.is_object() && !value.is_array(),
    };
    !is_credential_name(key)
        && document
            .as_ref()
            .and_then(|document| document.pointer(&filter.replace('.', "/")))
            .is_some_and(is_open)
}
