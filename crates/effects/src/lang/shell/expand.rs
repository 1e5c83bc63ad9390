//! From a word to its text: variables, substitutions and quoting.
//!
//! A word is first made one marked string, in which quoting has decided what is live.
//! [`super::fields`] then expands braces and splits it.

use interlock_core::Dialect;

use super::descriptors::{Stream, name_stream, write_descriptor};
use super::fields::{KEEP, MAX_FIELDS, SPLIT, TILDE};
use super::run::run_block;
use super::tree::{Block, Command, Part, Word};
use super::{descriptors, environment, fields, parameters};
use crate::context::{Context, WORD_SIZE, size_of_words};
use crate::files;
use crate::state::flow;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// A value that doubles in a loop must not fill the memory.
const MAX_WORD_LENGTH: usize = 16 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Splitting {
    Split,
    Whole,
}

/// The arguments that a word becomes. Globs in them stay unexpanded.
pub(super) fn expand_fields(cx: &mut Context, word: &Word) -> Vec<SymString> {
    let marked = marked(cx, word, Splitting::Split);
    let words = fields::expand_braces(marked.clone()).unwrap_or_else(|| {
        cx.recorder
            .limit(&format!("braces make more than {MAX_FIELDS} words"));
        vec![marked]
    });
    if words.len() > 1 && !cx.charge(size_of_words(&words)) {
        return vec![holes::UNKNOWN.to_owned()];
    }
    let fields = || {
        words
            .iter()
            .flat_map(|word| word.split(SPLIT))
            .filter(|field| !field.is_empty())
    };
    if !cx.charge(fields().count() * WORD_SIZE) {
        return vec![holes::UNKNOWN.to_owned()];
    }
    let field = |field: &SymStr| match unmark(cx, field) {
        address if address.contains("://") => address.without_globs(),
        text => text,
    };
    fields().map(field).collect()
}

pub(super) fn expand_all(cx: &mut Context, words: &[Word]) -> Vec<SymString> {
    words
        .iter()
        .flat_map(|word| expand_fields(cx, word))
        .collect()
}

/// The right side of an assignment, where `~` is also expanded after a colon.
pub(super) fn expand_value(cx: &mut Context, word: &Word) -> SymString {
    let marked = marked(cx, word, Splitting::Whole);
    if !marked.contains(TILDE) {
        return unmark(cx, &marked);
    }
    marked
        .split(':')
        .map(|piece| unmark(cx, piece))
        .collect::<Vec<_>>()
        .join_with(":")
}

/// The word in `${x:-word}`, in which a list stays a list. It is expanded only for some values of
/// the variable.
pub(super) fn expand_operand(cx: &mut Context, word: &Word) -> Vec<SymString> {
    let mut text = SymString::new();
    flow::maybe(cx, |cx| text = marked(cx, word, Splitting::Whole));
    text.split(SPLIT).map(|field| unmark(cx, field)).collect()
}

/// A word as one text.
pub(super) fn expand_text(cx: &mut Context, word: &Word) -> SymString {
    let marked = marked(cx, word, Splitting::Whole);
    unmark(cx, &marked)
}

/// A word as a glob for `word_matches`.
pub(super) fn expand_pattern(cx: &mut Context, word: &Word) -> SymString {
    let marked = marked(cx, word, Splitting::Split);
    unmark(cx, &marked)
}

fn marked(cx: &mut Context, word: &Word, splitting: Splitting) -> SymString {
    let mut text = SymString::new();
    for part in word {
        match part {
            Part::Bare(typed) | Part::Literal(typed) if !cx.charge(typed.len()) => {
                text += holes::UNKNOWN
            }
            Part::Bare(bare) if splitting == Splitting::Split => {
                text +=
                    &fields::mark(&fields::without_groups(SymStr::from_encoded(bare)).with_globs())
            }
            Part::Bare(bare) => text += &fields::mark(SymStr::from_encoded(bare)),
            Part::Literal(literal) if splitting == Splitting::Split => {
                text.push(KEEP);
                text += SymStr::from_encoded(literal);
            }
            Part::Literal(literal) => text += SymStr::from_encoded(literal),
            Part::DoubleQuoted(inner) => {
                let mut quoted = marked(cx, inner, Splitting::Whole);
                if word.len() == 1 && splitting == Splitting::Split {
                    quoted = cx.holes.replace_unset(&quoted, sym(""));
                }
                // `"$@"` with no arguments is no field at all.
                let is_list = matches!(&inner[..], [Part::Parameter { name, index, .. }]
                        if name == "@" || is_selector(index.as_ref(), "@"));
                if !is_list || !quoted.is_empty() {
                    text.push(KEEP);
                }
                text += &quoted;
            }
            Part::Parameter {
                name,
                index,
                operation,
            } => {
                let values = parameters::parameter(cx, name, index.as_ref(), operation);
                let each: Vec<SymString> = values
                    .iter()
                    .map(|value| split(cx, value, splitting))
                    .collect();
                let is_joined = splitting == Splitting::Whole
                    && (name == "*" || is_selector(index.as_ref(), "*"));
                let separator = if is_joined {
                    cx.state
                        .shell
                        .assigned("IFS")
                        .unwrap_or(sym(" "))
                        .chars()
                        .next()
                } else {
                    Some(SPLIT)
                };
                text += &each.join_with(SymString::from_letters(separator));
            }
            Part::Substitution(body) => {
                let output = substitute(cx, body);
                text += &split(cx, output.trim_end_matches('\n'), splitting);
            }
            Part::ProcessInput(body) => {
                let mut output = SymString::new();
                flow::maybe(cx, |cx| output = substitute(cx, body));
                text += &name_stream(cx, Stream::Text(output.into()));
            }
            Part::ProcessOutput(body) => {
                let path = name_stream(
                    cx,
                    Stream::Process(body.clone(), Box::new(descriptors::stream(cx, 1))),
                );
                write_descriptor(cx, &path, sym(""));
                text += &path;
            }
            Part::Number(inner) => {
                expand_text(cx, inner);
                text += holes::NUMBER;
            }
            Part::Opaque(inner) => {
                let inputs = expand_text(cx, inner);
                text += &cx.holes.derived(&inputs);
            }
        }
        if is_too_long(cx, text.len()) {
            return holes::UNKNOWN.to_owned();
        }
    }
    text
}

/// Whether a text of this many bytes is past following, which is recorded as a gap.
pub fn is_too_long(cx: &mut Context, length: usize) -> bool {
    if length > MAX_WORD_LENGTH {
        cx.recorder.limit(&format!(
            "a word of more than {} MiB",
            MAX_WORD_LENGTH >> 20
        ));
    }
    length > MAX_WORD_LENGTH
}

fn substitute(cx: &mut Context, body: &Block) -> SymString {
    descriptors::capture(cx, |cx| run_substitution(cx, body))
}

fn run_substitution(cx: &mut Context, body: &Block) {
    // bash does not hand `set -e` down to a substitution.
    if cx.state.shell.dialect == Dialect::Bash {
        cx.state.shell.stops_on_error = false;
    }
    match body.as_slice() {
        // `$(< file)` is the file's contents.
        [only] if matches!(&only.command, Command::Simple { words, .. } if words.iter().flatten().all(is_blank)) =>
        {
            for redirect in &only.redirects {
                descriptors::redirect(cx, redirect);
            }
            let contents = if only.redirects.is_empty() {
                SymString::new()
            } else {
                descriptors::stdin(cx)
            };
            cx.nested(|cx| run_block(cx, body));
            descriptors::print(cx, &contents);
        }
        _ => cx.nested(|cx| run_block(cx, body)),
    }
}

/// An unquoted value breaks at white space, and its globs come alive.
fn split(cx: &mut Context, value: &SymStr, splitting: Splitting) -> SymString {
    if splitting == Splitting::Whole {
        return value.to_owned();
    }
    let value = files::inline_files(cx, value);
    let custom = cx.state.shell.assigned("IFS").unwrap_or(sym(""));
    let is_separator = |letter: char| " \t\n".contains(letter) || custom.contains(letter);
    let broken = |text: &SymString| {
        text.with_globs()
            .replace(is_separator, SymString::from_letter(SPLIT))
    };
    let whole = cx.holes.every_alternative(&value);
    let choices: Vec<SymString> = whole.iter().map(broken).collect();
    if choices == whole {
        value
    } else if choices.len() > 1 && !cx.charge(size_of_words(&choices)) {
        holes::UNKNOWN.to_owned()
    } else {
        cx.holes.one_of(choices)
    }
}

/// Takes the marks out of a field.
fn unmark(cx: &Context, marked: &SymStr) -> SymString {
    let folder = |sign| match sign {
        '+' => Some(cx.state.shell.cwd.as_text()),
        '-' => Some(cx.state.shell.assigned("OLDPWD").unwrap_or(holes::UNKNOWN)),
        _ => None,
    };
    // `~+` is the working folder, and `~-` the one before it.
    let named = marked.strip_prefix(TILDE).and_then(|rest| {
        let (sign, path) = rest
            .split_at_checked(1)
            .filter(|(_, path)| path.is_empty() || path.starts_with('/'))?;
        Some(folder(sign.chars().next()?)?.to_owned() + path)
    });
    fields::unmark(named.as_deref().unwrap_or(marked), &environment::home(cx))
}

pub(super) fn is_blank(part: &Part) -> bool {
    matches!(part, Part::Bare(text) if text.is_empty())
}

fn is_selector(index: Option<&Word>, sign: &str) -> bool {
    matches!(index.map(Vec::as_slice), Some([Part::Literal(text)]) if text == sign)
}
