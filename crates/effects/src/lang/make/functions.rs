//! Make's functions on text and file names.
//!
//! Each works on known words. One that is given unknown text keeps only where that came from.

use crate::context::Context;
use crate::files;
use crate::files::{Follow, MatchKind};
use crate::value::{AbsPath, Join, SymStr, SymString, holes, sym};

/// Replacing is the one function whose result can be far larger than its arguments.
const MAX_PRODUCT_LENGTH: usize = 64 * 1024 * 1024;

pub fn argument_count(function: &str) -> usize {
    match function {
        "subst" | "patsubst" | "wordlist" => 3,
        "filter" | "filter-out" | "findstring" | "addprefix" | "addsuffix" | "word" | "join"
        | "file" => 2,
        "and" => usize::MAX,
        _ => 1,
    }
}

/// What the `%` of a pattern stands for in a word.
pub fn stem<'a>(pattern: &SymStr, word: &'a SymStr) -> Option<&'a SymStr> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(sym("")),
    }
}

pub fn relative(cx: &Context, path: &AbsPath) -> SymString {
    match path.below(&cx.state.shell.cwd) {
        Some(rest) if rest.is_empty() => sym!["."],
        Some(rest) => rest.to_owned(),
        None => path.to_text(),
    }
}

pub fn wildcard(cx: &Context, pattern: &SymStr) -> Vec<SymString> {
    let files = files::locate(
        cx,
        &files::with_home(cx, pattern).with_globs(),
        Follow::Link,
    );
    let existing = files.iter().filter(|file| {
        file.match_kind != MatchKind::Guess && files::node(cx, &file.path).is_some()
    });
    existing
        .map(|file| {
            if pattern.starts_with('/') {
                file.named.to_text()
            } else {
                relative(cx, &file.named)
            }
        })
        .collect()
}

fn each(list: &SymStr, change: impl Fn(&SymStr) -> SymString) -> SymString {
    list.split_whitespace()
        .map(change)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join_with(" ")
}

/// A name without its suffix, and the suffix.
fn split_suffix(word: &SymStr) -> (&SymStr, &SymStr) {
    word.split_at(
        word.rfind('.')
            .filter(|dot| !word[*dot..].contains('/'))
            .unwrap_or(word.len()),
    )
}

pub fn apply(cx: &Context, function: &SymStr, arguments: &[&SymStr]) -> SymString {
    let is_known = arguments.iter().all(|argument| argument.is_known());
    let nth = |list: &SymStr, place: usize| {
        list.split_whitespace()
            .nth(place.wrapping_sub(1))
            .unwrap_or(sym(""))
            .to_owned()
    };
    match (function.as_str(), arguments) {
        (_, [.., part, list]) if part.len().saturating_mul(list.len()) > MAX_PRODUCT_LENGTH => {
            holes::UNKNOWN.to_owned()
        }
        ("subst", [from, to, text]) if !from.is_empty() => text.replace(*from, to),
        ("patsubst", [from, to, list]) => each(list, |word| {
            stem(from.trim(), word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1))
        }),
        ("strip" | "sort", [list]) => each(list, SymStr::to_owned),
        ("findstring", [part, text]) if text.contains(part.as_str()) => (*part).to_owned(),
        ("findstring", _) if is_known => SymString::new(),
        ("filter" | "filter-out", [patterns, list]) => each(list, |word| {
            let fits = patterns
                .split_whitespace()
                .any(|pattern| stem(pattern, word).is_some());
            match (
                fits == (function == "filter"),
                word.is_known() && patterns.is_known(),
            ) {
                (true, _) => word.to_owned(),
                (false, true) => SymString::new(),
                (false, false) => holes::WORD.to_owned(),
            }
        }),
        ("firstword", [list]) => nth(list, 1),
        ("lastword", [list]) => nth(list, list.split_whitespace().count()),
        ("word", [place, list]) if is_known => nth(list, place.trim().parse().unwrap_or(0)),
        ("words", [list]) if is_known => {
            SymString::from_outside(&list.split_whitespace().count().to_string())
        }
        ("wordlist", [first, last, list]) if is_known => {
            let [first, last] = [first, last].map(|place| place.trim().parse().unwrap_or(0_usize));
            list.split_whitespace()
                .take(last)
                .skip(first.saturating_sub(1))
                .collect::<Vec<_>>()
                .join_with(" ")
        }
        ("dir", [list]) => each(list, |word| {
            word.rfind('/')
                .map_or(sym("./"), |slash| &word[..=slash])
                .to_owned()
        }),
        ("notdir", [list]) => each(list, |word| {
            word.rsplit('/').next().unwrap_or(word).to_owned()
        }),
        ("basename", [list]) => each(list, |word| split_suffix(word).0.to_owned()),
        ("suffix", [list]) => each(list, |word| split_suffix(word).1.to_owned()),
        ("addprefix", [prefix, list]) => each(list, |word| sym![prefix, word]),
        ("addsuffix", [suffix, list]) => each(list, |word| sym![word, suffix]),
        ("join", [start, end]) => sym![start, end],
        ("abspath" | "realpath", [list]) => {
            each(list, |word| files::single_path(cx, word).to_text())
        }
        ("wildcard", [list]) if is_known => {
            each(list, |pattern| wildcard(cx, pattern).join_with(" "))
        }
        ("and", _) if arguments.iter().any(|argument| argument.trim().is_empty()) => {
            SymString::new()
        }
        ("and", [.., last]) => (*last).to_owned(),
        // Whatever it gives is made of its arguments, so where those came from is kept.
        _ => {
            let joined = arguments.concatenated();
            let origins: SymString = joined.replace(|letter| !holes::is_hole(letter), "");
            if origins.is_empty() {
                holes::WORD.to_owned()
            } else {
                origins
            }
        }
    }
}
