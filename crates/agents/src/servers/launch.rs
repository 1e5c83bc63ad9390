//! Adds words before a command line, and takes them away again, so that the second undoes the first
//! byte for byte.

use serde_json::Value;

use crate::edit::tree::{Layout, Node, Shape};
use crate::edit::{Literal, Source, StringList};

/// Only a list that we added starts with a space. That tells it from one that was there and empty.
const ADDED_LIST: &str = "[ \"";

/// A member `args` that follows `command`: where it goes, and its text up to the list.
struct Opening {
    at: usize,
    text: String,
}

/// Where one server's command line lies in the text.
pub(super) struct Launch(Form);

enum Form {
    /// opencode keeps the program in the list.
    Joined(StringList),
    Apart {
        command: Literal,
        args: Option<StringList>,
        opening: Opening,
    },
}

impl Launch {
    pub fn of(server: &Node, source: &Source) -> Option<Self> {
        let text = source.text();
        let member = server.member("command")?;
        let Shape::Table(_, layout) = &server.shape else {
            return None;
        };
        let Some(command) = Literal::of(&member.value) else {
            return StringList::of(&member.value)
                .filter(|list| !list.words.is_empty())
                .map(Form::Joined)
                .map(Self);
        };
        let args = match server.get("args") {
            Some(args) => Some(StringList::of(args)?),
            None => None,
        };
        let end = command.span.end;
        let key = member.key_start;
        let opening = match layout {
            Layout::Json => Opening {
                at: end,
                text: format!(",{}\"args\": ", source.gap_before(key)),
            },
            Layout::TomlBraces => Opening {
                at: end,
                text: ", args = ".to_owned(),
            },
            Layout::TomlLines => Opening {
                at: text[end..]
                    .find(['\r', '\n'])
                    .map_or(text.len(), |length| end + length),
                // The start of the line holds the indent, and the first parts of a dotted key.
                text: format!("{}{}args = ", source.newline(), source.line_up_to(key)),
            },
        };
        (!command.text.is_empty()).then_some(Self(Form::Apart {
            command,
            args,
            opening,
        }))
    }

    pub fn words(&self) -> Vec<String> {
        let (command, list) = match &self.0 {
            Form::Joined(list) => (None, Some(list)),
            Form::Apart { command, args, .. } => (Some(command), args.as_ref()),
        };
        command
            .into_iter()
            .chain(list.iter().flat_map(|list| &list.words))
            .map(|word| word.text.clone())
            .collect()
    }

    /// The text with these words first. The server's own program moves as it is spelt.
    pub fn prefixed(&self, source: &Source, prefix: &[String]) -> Source {
        let mut literals: Vec<String> = prefix
            .iter()
            .map(|word| Value::from(word.as_str()).to_string())
            .collect();
        match &self.0 {
            Form::Joined(list) => source.spliced(vec![list.prepending(source, &literals)]),
            Form::Apart {
                command,
                args,
                opening,
            } => {
                literals.push(source.text()[command.span.clone()].to_owned());
                let program = literals.remove(0);
                let added = || {
                    (
                        opening.at..opening.at,
                        format!("{}[ {} ]", opening.text, literals.join(", ")),
                    )
                };
                let args = args
                    .as_ref()
                    .map_or_else(added, |list| list.prepending(source, &literals));
                source.spliced(vec![(command.span.clone(), program), args])
            }
        }
    }

    /// The text without the first `count` words, which must leave one.
    pub fn stripped(&self, source: &Source, count: usize) -> Source {
        let text = source.text();
        match &self.0 {
            Form::Joined(list) => source.spliced(list.dropping(text, count)),
            Form::Apart { args: None, .. } => source.clone(),
            Form::Apart {
                command,
                args: Some(list),
                opening,
            } => {
                let was_added = list.words.len() == count
                    && text[list.span.clone()].starts_with(ADDED_LIST)
                    && text.get(opening.at..list.span.start) == Some(&opening.text);
                let mut replacements = if was_added {
                    vec![(opening.at..list.span.end, String::new())]
                } else {
                    list.dropping(text, count)
                };
                replacements.push((
                    command.span.clone(),
                    text[list.words[count - 1].span.clone()].to_owned(),
                ));
                source.spliced(replacements)
            }
        }
    }
}
