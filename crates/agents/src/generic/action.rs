//! What a caller's tool is about to do, in the protocol's words.

use interlock_core::{Action as Judged, Dialect, Operation, Search, Shows};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tools::{change, single_glob};

/// What a tool call would do. Paths are literal, and start in the event's folder if they are
/// relative.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "kebab-case",
    deny_unknown_fields,
    expecting = "an object with a `type`"
)]
#[non_exhaustive]
pub enum Action {
    /// Without a dialect, the command is read as the user's shell would.
    Shell {
        command: String,
        dialect: Option<Dialect>,
    },
    /// Shows a file to the model.
    Read {
        path: String,
    },
    /// Creates a file, or replaces all of it.
    Write {
        path: String,
        content: Option<String>,
    },
    /// Changes part of a file. `content` is the new text.
    Edit {
        path: String,
        content: Option<String>,
    },
    Delete {
        path: String,
        #[serde(default)]
        recursive: bool,
    },
    /// Text in the `apply_patch` format.
    Patch {
        text: String,
    },
    /// Looks for a regular expression, by default in the event's folder, and shows the matching
    /// lines.
    Search {
        pattern: String,
        path: Option<String>,
        glob: Option<String>,
        shows: Option<Shows>,
    },
    Fetch {
        url: String,
    },
    Mcp {
        server: Option<String>,
        tool: String,
        #[serde(default = "no_arguments")]
        arguments: Value,
    },
    /// Any other tool. It is judged by the commands, paths and addresses that its arguments carry.
    Tool {
        name: String,
        #[serde(default = "no_arguments")]
        arguments: Value,
    },
}

fn no_arguments() -> Value {
    json!({})
}

impl Action {
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell {
            command: command.into(),
            dialect: None,
        }
    }

    pub(super) fn judged(&self, usual: Dialect) -> Judged {
        match self.clone() {
            Self::Shell { command, dialect } => Judged::Shell {
                command,
                dialect: dialect.unwrap_or(usual),
            },
            Self::Read { path } => Judged::Read { paths: vec![path] },
            Self::Write { path, content } => change(Operation::Write, path, content),
            Self::Edit { path, content } => change(Operation::Edit, path, content),
            Self::Delete {
                path,
                recursive: false,
            } => change(Operation::Delete, path, None),
            Self::Delete {
                path,
                recursive: true,
            } => change(Operation::DeleteTree, path, None),
            Self::Patch { text } => Judged::Patch { text },
            Self::Search {
                pattern,
                path,
                glob,
                shows,
            } => Judged::Search(Search {
                pattern,
                paths: path.into_iter().filter(|path| !path.is_empty()).collect(),
                glob: single_glob(glob),
                shows: shows.unwrap_or(Shows::MatchingLines),
            }),
            Self::Fetch { url } => Judged::Fetch { urls: vec![url] },
            Self::Mcp {
                server,
                tool,
                arguments,
            } => Judged::Mcp {
                server,
                tool,
                arguments,
            },
            Self::Tool { name, arguments } => Judged::Unrecognised {
                tool: name,
                arguments,
            },
        }
    }

    /// The tool's name and input, spelt as threat rules expect them.
    pub(super) fn as_tool(&self) -> (String, Value) {
        let (name, input) = match self {
            Self::Shell { command, .. } => ("Bash", json!({"command": command})),
            Self::Read { path } => ("Read", json!({"file_path": path})),
            Self::Write { path, content } => {
                ("Write", json!({"file_path": path, "content": content}))
            }
            Self::Edit { path, content } => {
                ("Edit", json!({"file_path": path, "new_string": content}))
            }
            Self::Delete { path, .. } => ("Delete", json!({"file_path": path})),
            Self::Patch { text } => ("apply_patch", json!({"command": text})),
            Self::Search { pattern, path, .. } => {
                ("Grep", json!({"pattern": pattern, "path": path}))
            }
            Self::Fetch { url } => ("WebFetch", json!({"url": url})),
            Self::Mcp {
                server: Some(server),
                tool,
                arguments,
            } => {
                return (format!("mcp__{server}__{tool}"), arguments.clone());
            }
            Self::Mcp {
                tool: name,
                arguments,
                ..
            }
            | Self::Tool { name, arguments } => (name.as_str(), arguments.clone()),
        };
        (name.to_owned(), input)
    }
}
