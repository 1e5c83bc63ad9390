//! Adds words before a command line, and takes them away again, so that the second undoes the first byte for byte.
//!
//! JSON and TOML write lists of strings alike, so one set of edits serves both.

use std::ops::Range;

use serde_json::Value;

use super::tree::{Layout, Node, Shape};
use crate::text::{Replacement, newline, spliced};

/// Only a list that we added starts with a space. That tells it from one that was there and empty.
const ADDED_LIST: &str = "[ \"";

struct Word {
    text: String,
    span: Range<usize>,
}

struct List {
    span: Range<usize>,
    words: Vec<Word>,
}

/// A member `args` that follows `command`: where it goes, and its text up to the list.
struct Opening {
    at: usize,
    text: String,
}

/// Where one server's command line lies in the text.
pub(super) struct Launch(Form);

enum Form {
    /// opencode keeps the program in the list.
    Joined(List),
    Apart {
        command: Word,
        args: Option<List>,
        opening: Opening,
    },
}

impl Launch {
    pub fn of(server: &Node, text: &str) -> Option<Self> {
        let (member, Shape::Table(_, layout)) = (server.member("command")?, &server.shape) else { return None };
        let Some(command) = Word::of(&member.value) else {
            return List::of(&member.value).filter(|list| !list.words.is_empty()).map(Form::Joined).map(Self);
        };
        let args = match server.get("args") {
            Some(args) => Some(List::of(args)?),
            None => None,
        };
        let end = command.span.end;
        let key = member.key_start;
        let opening = match layout {
            Layout::Json => Opening { at: end, text: format!(",{}\"args\": ", gap_before(text, key)) },
            Layout::TomlBraces => Opening { at: end, text: ", args = ".to_owned() },
            Layout::TomlLines => Opening {
                at: text[end..].find(['\r', '\n']).map_or(text.len(), |length| end + length),
                // The start of the line holds the indent, and the first parts of a dotted key.
                text: format!("{}{}args = ", newline(text), line_up_to(text, key)),
            },
        };
        (!command.text.is_empty()).then_some(Self(Form::Apart { command, args, opening }))
    }

    pub fn words(&self) -> Vec<String> {
        let (command, list) = match &self.0 {
            Form::Joined(list) => (None, Some(list)),
            Form::Apart { command, args, .. } => (Some(command), args.as_ref()),
        };
        command.into_iter().chain(list.iter().flat_map(|list| &list.words)).map(|word| word.text.clone()).collect()
    }

    /// The text with these words first. The server's own program moves as it is spelt.
    pub fn prefixed(&self, text: &str, prefix: &[String]) -> String {
        let mut literals: Vec<String> = prefix.iter().map(|word| Value::from(word.as_str()).to_string()).collect();
        match &self.0 {
            Form::Joined(list) => spliced(text, vec![list.prepending(text, &literals)]),
            Form::Apart { command, args, opening } => {
                literals.push(text[command.span.clone()].to_owned());
                let program = literals.remove(0);
                let added = || (opening.at..opening.at, format!("{}[ {} ]", opening.text, literals.join(", ")));
                let args = args.as_ref().map_or_else(added, |list| list.prepending(text, &literals));
                spliced(text, vec![(command.span.clone(), program), args])
            }
        }
    }

    /// The text without the first `count` words, which must leave one.
    pub fn stripped(&self, text: &str, count: usize) -> String {
        match &self.0 {
            Form::Joined(list) => spliced(text, list.dropping(text, count)),
            Form::Apart { args: None, .. } => text.to_owned(),
            Form::Apart { command, args: Some(list), opening } => {
                let was_added = list.words.len() == count
                    && text[list.span.clone()].starts_with(ADDED_LIST)
                    && text.get(opening.at..list.span.start) == Some(&opening.text);
                let mut replacements = if was_added {
                    vec![(opening.at..list.span.end, String::new())]
                } else {
                    list.dropping(text, count)
                };
                replacements.push((command.span.clone(), text[list.words[count - 1].span.clone()].to_owned()));
                spliced(text, replacements)
            }
        }
    }
}

impl Word {
    fn of(node: &Node) -> Option<Self> {
        Some(Self { text: node.text()?.to_owned(), span: node.span.clone() })
    }
}

impl List {
    fn of(node: &Node) -> Option<Self> {
        let Shape::List(elements) = &node.shape else { return None };
        Some(Self { span: node.span.clone(), words: elements.iter().map(Word::of).collect::<Option<_>>()? })
    }

    fn prepending(&self, text: &str, literals: &[String]) -> Replacement {
        let Some(first) = self.words.first().map(|word| word.span.start) else {
            let inside = self.span.start + 1;
            return (inside..inside, literals.join(", "));
        };
        let separator = format!(",{}", gap_before(text, first));
        (first..first, literals.join(&separator) + &separator)
    }

    /// Each word goes with its comma. A comment after it stays.
    fn dropping(&self, text: &str, count: usize) -> Vec<Replacement> {
        let cut = |(position, word): (usize, &Word)| {
            let next = self.words.get(position + 1).map(|next| next.span.start);
            let end = next.unwrap_or(self.span.end - 1);
            let gap = &text[word.span.end..end];
            let kept = match gap.trim_start().strip_prefix(',') {
                Some(rest) => rest.trim_start(),
                None if next.is_none() => gap,
                None => "",
            };
            (word.span.start..end, kept.to_owned())
        };
        self.words.iter().enumerate().take(count).map(cut).collect()
    }
}

/// What sets a neighbour off from the item at this position: a line of its own if that has one, or else a space.
fn gap_before(text: &str, position: usize) -> String {
    let before = line_up_to(text, position);
    if before.trim().is_empty() { [newline(text), before].concat() } else { " ".to_owned() }
}

fn line_up_to(text: &str, position: usize) -> &str {
    &text[text[..position].rfind('\n').map_or(0, |newline| newline + 1)..position]
}
