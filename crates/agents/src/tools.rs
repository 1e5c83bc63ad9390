//! Tool calls, and the actions that several runtimes build in the same way.

use interlock_core::{
    Action, Dialect, FileChange, Operation, Outcome, Phase, Replacement, Search, Shows,
};

use crate::fields::{Fields, Malformed};

/// Resource requests go by the protocol's method names, since each runtime calls its tool something
/// else.
pub(crate) const READ_RESOURCE: &str = "resources/read";
pub(crate) const LIST_RESOURCES: &str = "resources/list";

pub(crate) struct ToolUse<'a> {
    pub tool: String,
    pub input: Fields<'a>,
    pub payload: &'a Fields<'a>,
}

impl<'a> ToolUse<'a> {
    pub fn of(payload: &'a Fields<'a>) -> Self {
        Self {
            tool: payload.text("tool_name").unwrap_or_default(),
            input: payload.object("tool_input"),
            payload,
        }
    }

    /// A call that has run cannot be refused, so it is kept however little of it could be read.
    pub fn after(&self, action: Result<Action, Malformed>, outcome: Outcome) -> Phase {
        let as_sent = |_| Action::Unrecognised {
            tool: self.tool.clone(),
            arguments: self.payload.arguments().unwrap_or_default(),
        };
        Phase::After(action.unwrap_or_else(as_sent), outcome)
    }

    pub fn unrecognised(&self) -> Result<Action, Malformed> {
        if self.tool.is_empty() {
            return Err(Malformed::Missing("tool_name"));
        }
        Ok(Action::Unrecognised {
            tool: self.tool.clone(),
            arguments: self.payload.arguments()?,
        })
    }

    pub fn shell(&self, dialect: Dialect) -> Result<Action, Malformed> {
        Ok(Action::Shell {
            command: self.input.required("command")?,
            dialect,
        })
    }

    pub fn read(&self, path: &'static str) -> Result<Action, Malformed> {
        Ok(Action::Read {
            paths: vec![self.input.required(path)?],
        })
    }

    pub fn change(
        &self,
        operation: Operation,
        path: &'static str,
        content: &'static str,
    ) -> Result<Action, Malformed> {
        Ok(change(
            operation,
            self.input.required(path)?,
            self.input.optional(content)?,
        ))
    }

    /// An edit that puts one text in the place of another.
    pub fn edit(
        &self,
        path: &'static str,
        old: &'static str,
        new: &'static str,
    ) -> Result<Action, Malformed> {
        let action = self.change(Operation::Edit, path, new)?;
        Ok(with_replacements(
            action,
            replacement(&self.input, old, new).into_iter().collect(),
        ))
    }

    pub fn mcp(&self, server: Option<String>, tool: &str) -> Result<Action, Malformed> {
        Ok(Action::Mcp {
            server,
            tool: tool.to_owned(),
            arguments: self.payload.arguments()?,
        })
    }

    pub fn mcp_resource(&self, method: &str) -> Result<Action, Malformed> {
        self.mcp(self.input.text("server"), method)
    }

    /// A tool named `mcp__SERVER__TOOL`. Either part may hold `__`, so the agent's word on the
    /// server comes first.
    pub fn prefixed_mcp(&self, server: Option<String>) -> Result<Action, Malformed> {
        let name = self.tool.strip_prefix("mcp__").unwrap_or(&self.tool);
        let told = server
            .as_deref()
            .and_then(|server| name.strip_prefix(server)?.strip_prefix("__"));
        match (told, name.split_once("__")) {
            (Some(tool), _) => self.mcp(server, tool),
            (None, Some((prefix, tool))) => {
                self.mcp(server.or_else(|| Some(prefix.to_owned())), tool)
            }
            (None, None) => self.mcp(server, name),
        }
    }

    /// An optional path, as a list. An empty one means the event's directory.
    pub fn paths(&self, key: &'static str) -> Result<Vec<String>, Malformed> {
        Ok(self
            .input
            .optional(key)?
            .into_iter()
            .filter(|path| !path.is_empty())
            .collect())
    }

    /// A search with ripgrep's options, as Claude Code and Cursor spell them.
    pub fn ripgrep(&self, paths: Vec<String>, default_mode: &str) -> Result<Action, Malformed> {
        let input = &self.input;
        let widened = ["-A", "-B", "-C", "context"]
            .iter()
            .any(|key| input.raw(key).is_some_and(|lines| lines != "0"));
        let shows = match input
            .optional("output_mode")?
            .as_deref()
            .unwrap_or(default_mode)
        {
            "files_with_matches" | "count" => Shows::Names,
            _ if widened || input.is_true("multiline") => Shows::LinesAround,
            _ => Shows::MatchingLines,
        };
        let flags = match (input.is_true("-i"), input.is_true("multiline")) {
            (true, true) => "(?is)",
            (true, false) => "(?i)",
            (false, true) => "(?s)",
            (false, false) => "",
        };
        let pattern = format!("{flags}{}", input.required("pattern")?);
        Ok(Action::Search(Search {
            pattern,
            paths,
            glob: single_glob(input.optional("glob")?),
            shows,
        }))
    }
}

pub(crate) fn change(operation: Operation, path: String, content: Option<String>) -> Action {
    Action::Change {
        changes: vec![FileChange::new(operation, path, content)],
    }
}

pub(crate) fn replacement(
    input: &Fields<'_>,
    old: &'static str,
    new: &'static str,
) -> Option<Replacement> {
    Some(Replacement {
        old: input.text(old)?,
        new: input.optional(new).ok()??,
    })
}

pub(crate) fn with_replacements(mut action: Action, replacements: Vec<Replacement>) -> Action {
    if let Action::Change { changes } = &mut action {
        for change in changes {
            change.replacements.clone_from(&replacements);
        }
    }
    action
}

/// One edit of several places in a file.
pub(crate) fn multiple_edits(
    path: String,
    edits: &[Fields<'_>],
    old: &'static str,
    new: &'static str,
) -> Action {
    let texts: Vec<String> = edits.iter().filter_map(|edit| edit.text(new)).collect();
    let replacements: Option<Vec<Replacement>> = edits
        .iter()
        .map(|edit| replacement(edit, old, new))
        .collect();
    with_replacements(
        change(Operation::Edit, path, Some(texts.join("\n"))),
        replacements.unwrap_or_default(),
    )
}

/// A regular expression that matches just this text.
pub(crate) fn literal_pattern(text: &str) -> String {
    let mut pattern = String::new();
    for letter in text.chars() {
        if r"\.+*?()|[]{}^$".contains(letter) {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}

pub(crate) fn listing(paths: Vec<String>, glob: Option<String>) -> Action {
    Action::Search(Search {
        pattern: String::new(),
        paths,
        glob,
        shows: Shows::Names,
    })
}

/// The query goes to the model's provider, so there is no address to judge.
pub(crate) fn web_search() -> Action {
    Action::Fetch { urls: Vec::new() }
}

/// Drops a filter that is a list or a negation: read as one glob, it would hide files that the
/// search does reach.
pub(crate) fn single_glob(glob: Option<String>) -> Option<String> {
    let is_list = |glob: &str| {
        glob.contains(char::is_whitespace) || (glob.contains(',') && !glob.contains('{'))
    };
    glob.filter(|glob| !glob.is_empty() && !glob.starts_with('!') && !is_list(glob))
}
