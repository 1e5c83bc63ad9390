//! Make's variables and the functions that control expansion.
//!
//! Expansion can run commands and can double at every level, so it is followed as make does it,
//! within limits.

use super::{Make, Variable, VariableFlavor, functions};
use crate::context::{Context, Site};
use crate::files;
use crate::files::{Follow, MatchKind, WriteMode};
use crate::lang::shell;
use crate::programs::toolchains::task_files::output_of;
use crate::value::holes::Origin;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// Definitions that double at every level must not fill the memory or the time.
const MAX_EXPANSIONS: usize = 200_000;
const MAX_EXPANSION_LENGTH: usize = 1024 * 1024;
const MAX_DEPTH: usize = 100;
/// Joins a function's arguments, so that their alternatives are picked together.
const SEPARATOR: &str = "\0";

#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = &[
    ("MAKE", "make"), ("RM", "rm -f"), ("CC", "cc"), ("CXX", "c++"), ("CPP", "cc -E"), ("AR", "ar"),
    ("ARFLAGS", "rv"),
    ("AS", "as"), ("LD", "ld"), ("FC", "gfortran"), ("LEX", "lex"), ("YACC", "yacc"),
    ("SHELL", "/bin/sh"),
    ("COMPILE.c", "cc -c"), ("COMPILE.cc", "c++ -c"), ("COMPILE.cpp", "c++ -c"), ("LINK.c", "cc"),
    ("LINK.o", "cc"),
    ("LINK.cc", "c++"), ("LINK.cpp", "c++"), ("MAKE_VERSION", holes::WORD.as_str()), ];

/// The first of some characters that is not inside brackets.
pub fn find_outside(text: &SymStr, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    text.char_indices().find_map(|(at, letter)| {
        match letter {
            _ if depth == 0 && wanted.contains(&letter) => return Some(at),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        None
    })
}

/// At most `most` arguments; the last one keeps its commas.
pub fn split_arguments(mut text: &SymStr, most: usize) -> Vec<&SymStr> {
    let mut arguments = Vec::new();
    while let Some(comma) = find_outside(text, &[','])
        && arguments.len() + 1 < most
    {
        arguments.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    arguments.push(text);
    arguments
}

/// Splits what follows a `$` into the reference and the rest. Only the kind of bracket that opens
/// it is counted.
fn split_reference(text: &SymStr) -> (&SymStr, &SymStr) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        other => return text.split_at(other.map_or(0, char::len_utf8)),
    };
    let mut depth = 0_isize;
    let end = text.char_indices().find(|(_, letter)| {
        depth += isize::from(*letter == open) - isize::from(*letter == close);
        depth == 0
    });
    end.map_or((&text[1..], sym("")), |(end, _)| {
        (&text[1..end], &text[end + 1..])
    })
}

impl Make {
    pub(super) fn set(&mut self, name: &SymStr, value: SymString) {
        self.variables.insert(
            name.to_owned(),
            Variable {
                values: vec![value],
                flavor: VariableFlavor::Simple,
            },
        );
    }

    pub(super) fn is_defined(&self, cx: &Context, name: &SymStr) -> bool {
        self.variables.contains_key(name)
            || cx.state.shell.assigned(name).is_some()
            || (cx.site == Site::Here && cx.host.variable(name).is_some())
    }

    pub(super) fn value(&mut self, cx: &mut Context, name: &SymStr) -> SymString {
        if let Some(Variable { values, flavor }) = self.variables.get(name).cloned() {
            let expand = |value: SymString| {
                if flavor == VariableFlavor::Simple {
                    value
                } else {
                    self.expand(cx, &value)
                }
            };
            let mut values: Vec<SymString> = values.into_iter().map(expand).collect();
            return if values.len() == 1 {
                values.remove(0)
            } else {
                cx.holes.one_of(values)
            };
        }
        match (
            name.as_str(),
            BUILT_IN.iter().find(|(known, _)| *known == name),
        ) {
            (_, Some((_, value))) => cx
                .state
                .shell
                .assigned(name)
                .unwrap_or(sym(value))
                .to_owned(),
            ("CURDIR", _) => cx.state.shell.cwd.to_text(),
            ("@D" | "<D" | "*D", _) => self.value(cx, &name[..1]).parent().to_owned(),
            ("@F" | "<F" | "*F", _) => self.value(cx, &name[..1]).file_name().to_owned(),
            _ if !name.is_known() => holes::WORD.to_owned(),
            _ if !name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') => {
                SymString::new()
            }
            _ => match shell::variable(cx, name) {
                Some(value) => {
                    if !self.is_defined(cx, name) {
                        self.assumed_secrets
                            .push_letters(value.chars().filter(|letter| holes::is_hole(*letter)));
                    }
                    value
                }
                None if self.is_partial => holes::WORD.to_owned(),
                None => SymString::new(),
            },
        }
    }

    pub(super) fn expand(&mut self, cx: &mut Context, mut text: &SymStr) -> SymString {
        let mut expanded = SymString::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded += before;
            let reference;
            (reference, text) = split_reference(after);
            self.expansions += 1;
            if self.expansions > MAX_EXPANSIONS || expanded.len() > MAX_EXPANSION_LENGTH {
                self.expansions = MAX_EXPANSIONS;
                cx.recorder.limit("a Makefile expands to too much text");
                return SymString::new();
            }
            if reference == "$" {
                expanded.push('$');
            } else if self.expanding.len() < MAX_DEPTH
                && self.expanding.iter().filter(|it| *it == reference).count() < 4
            {
                self.expanding.push(reference.to_owned());
                expanded += &self.reference(cx, reference);
                self.expanding.pop();
            } else {
                expanded += holes::UNKNOWN;
            }
        }
        expanded + text
    }

    fn reference(&mut self, cx: &mut Context, reference: &SymStr) -> SymString {
        let is_function = |name: &SymStr| {
            name.chars()
                .all(|letter| letter.is_ascii_lowercase() || letter == '-')
        };
        if let Some((name, arguments)) = reference
            .split_once([' ', '\t'])
            .filter(|(name, _)| is_function(name))
        {
            return self.function(cx, name, arguments.trim_start());
        }
        let reference = self.expand(cx, reference);
        let Some((name, (from, to))) = reference
            .split_once(':')
            .and_then(|(name, it)| Some((name, it.split_once('=')?)))
        else {
            return self.value(cx, &reference);
        };
        let any = if from.contains('%') { "" } else { "%" };
        let arguments = [sym![any, from], sym![any, to], self.value(cx, name)];
        apply(cx, sym("patsubst"), &arguments)
    }

    fn function(&mut self, cx: &mut Context, name: &SymStr, text: &SymStr) -> SymString {
        match (name.as_str(), &split_arguments(text, 3)[..]) {
            ("if", [condition, then, otherwise @ ..]) => {
                let condition = self.expand(cx, condition);
                let mut outcomes = Vec::new();
                if !condition.trim().is_empty() {
                    outcomes.push(self.expand(cx, then));
                }
                if condition.replace(holes::is_hole, "").trim().is_empty() {
                    outcomes.push(self.expand(cx, &otherwise.concatenated()));
                }
                cx.holes.one_of(outcomes)
            }
            ("or", _) => {
                let mut values = split_arguments(text, usize::MAX)
                    .into_iter()
                    .map(|it| self.expand(cx, it.trim()));
                values.find(|value| !value.is_empty()).unwrap_or_default()
            }
            ("foreach", [variable, list, body]) => {
                let list = self.expand(cx, list);
                let each = |item: &SymStr| {
                    self.with(&[(variable.trim().to_owned(), item.to_owned())], |make| {
                        make.expand(cx, body)
                    })
                };
                list.split_whitespace()
                    .map(each)
                    .collect::<Vec<_>>()
                    .join_with(" ")
            }
            ("call", _) => {
                let values = split_arguments(text, usize::MAX)
                    .into_iter()
                    .map(|it| self.expand(cx, it));
                let numbered: Vec<(SymString, SymString)> = values
                    .enumerate()
                    .map(|(at, it)| (SymString::from_outside(&at.to_string()), it))
                    .collect();
                let callee = numbered.first().map_or(sym(""), |(_, name)| name.trim());
                self.with(&numbered, |make| make.value(cx, callee))
            }
            _ => {
                let count = functions::argument_count(name);
                let arguments: Vec<SymString> = split_arguments(text, count)
                    .iter()
                    .map(|it| self.expand(cx, it))
                    .collect();
                self.eager_function(cx, name, &arguments)
            }
        }
    }

    fn eager_function(
        &mut self,
        cx: &mut Context,
        name: &SymStr,
        arguments: &[SymString],
    ) -> SymString {
        match (name.as_str(), arguments) {
            ("shell", [line]) => return self.shell(cx, line),
            ("eval", [text]) => self.read(cx, text),
            ("info" | "warning" | "error", [text]) => {
                shell::print(
                    cx,
                    &text.replace(|letter| self.assumed_secrets.contains(letter), ""),
                );
            }
            ("file", [operation, text @ ..]) => {
                let path = operation.trim_start_matches(['<', '>']).trim();
                match operation.matches('>').count() {
                    0 => return files::read(cx, path),
                    1 => files::write(cx, path, WriteMode::Replace, &text.concatenated()),
                    _ => files::write(cx, path, WriteMode::Append, &text.concatenated()),
                }
            }
            ("value", [name]) => {
                return self
                    .variables
                    .get(name)
                    .map(|it| it.values.concatenated())
                    .unwrap_or_default();
            }
            ("origin", [name]) if !self.is_defined(cx, name) => return sym!["undefined"],
            _ => return apply(cx, name, arguments),
        }
        SymString::new()
    }

    fn with(
        &mut self,
        bindings: &[(SymString, SymString)],
        work: impl FnOnce(&mut Self) -> SymString,
    ) -> SymString {
        let outer: Vec<_> = bindings
            .iter()
            .map(|(name, _)| (name, self.variables.remove(name)))
            .collect();
        for (name, value) in bindings.iter() {
            self.set(name, value.clone());
        }
        let result = work(self);
        for (name, variable) in outer {
            self.variables.remove(name);
            self.variables
                .extend(variable.map(|variable| (name.clone(), variable)));
        }
        result
    }

    pub(super) fn shell(&mut self, cx: &mut Context, line: &SymStr) -> SymString {
        let mut text = SymString::new();
        for letter in output_of(cx, line).chars() {
            match cx.holes.origin(letter) {
                // Make's functions work on the names, so a search is listed here.
                Some(Origin::Found(_)) => {
                    let files = files::locate(cx, &SymString::from_letter(letter), Follow::Link);
                    let listed = files
                        .iter()
                        .filter(|file| file.match_kind != MatchKind::Guess);
                    text += &listed
                        .map(|file| functions::relative(cx, &file.named))
                        .collect::<Vec<_>>()
                        .join_with(" ");
                }
                // A committed Makefile is trusted to get versions and names from its tools, not
                // paths elsewhere.
                Some(Origin::Output | Origin::Unknown) if self.is_committed => text += holes::WORD,
                _ => text.push(if letter == '\n' { ' ' } else { letter }),
            }
        }
        text
    }
}

fn apply(cx: &mut Context, name: &SymStr, arguments: &[SymString]) -> SymString {
    let choices = cx.holes.alternatives(&arguments.join_with(SEPARATOR));
    let results = choices
        .iter()
        .map(|choice| functions::apply(cx, name, &choice.split(SEPARATOR).collect::<Vec<_>>()));
    let results: Vec<SymString> = results.collect();
    if results
        .iter()
        .any(|result| result.len() > MAX_EXPANSION_LENGTH)
    {
        cx.recorder.limit("a Makefile expands to too much text");
        return SymString::new();
    }
    cx.holes.one_of(results)
}
