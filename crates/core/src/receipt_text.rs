//! Reaches every text in a receipt that an agent or a file could have put a credential in.

use serde_json::Value;

use crate::confine::{Confined, ConfinementReport};
use crate::stakes::Coverage;
use crate::{Action, Analysis, Decided, Decision, Effect, Entry, Target};

type Rewrite<'a> = &'a mut dyn FnMut(&mut String);

impl Entry {
    /// Ids, names of rules and the digest of the policy are left alone.
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        match self {
            Self::Decision(decided) => decided.rewrite_text(rewrite),
            Self::Outcome(reported) => {
                if let Some(action) = &mut reported.action {
                    action.rewrite_text(rewrite);
                }
                if let Some(ConfinementReport::Refused(paths)) = &mut reported.confinement {
                    for refused in paths {
                        rewrite(&mut refused.path);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Decided {
    fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            action,
            analysis,
            decision,
            answer,
            runtime: _,
            session: _,
            call_id: _,
            tool: _,
            project: _,
            cwd: _,
            folders: _,
            queued: _,
            mode: _,
            policy: _,
            model: _,
            client_version: _,
            approval: _,
            probe: _,
            threats: _,
            snapshot,
            confined,
        } = self;
        if let Some(confined) = confined {
            confined.rewrite_text(rewrite);
        }
        if let Some(snapshot) = snapshot {
            snapshot.rewrite_text(rewrite);
        }
        if let Some(action) = action {
            action.rewrite_text(rewrite);
        }
        analysis.rewrite_text(rewrite);
        decision.rewrite_text(rewrite);
        rewrite(&mut answer.stdout);
        rewrite(&mut answer.stderr);
    }
}

impl Confined {
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        let paths = self.reads.iter_mut().chain(&mut self.writes);
        for text in paths.chain(&mut self.unconfined) {
            rewrite(text);
        }
    }
}

impl Coverage {
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        if let Self::Incomplete { path, cause } | Self::Failed { path, cause } = self {
            rewrite(path);
            rewrite(cause);
        }
    }
}

impl Decision {
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        for found in &mut self.matches {
            found.target.rewrite_text(rewrite);
            rewrite(&mut found.reason);
            if let Some(instead) = &mut found.instead {
                rewrite(instead);
            }
        }
    }
}

impl Analysis {
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        for effect in self.effects.iter_mut().chain(&mut self.gaps) {
            effect.rewrite_text(rewrite);
        }
    }
}

impl Effect {
    fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        self.target.rewrite_text(rewrite);
        for text in self.detail.iter_mut().chain(&mut self.via) {
            rewrite(text);
        }
    }
}

impl Target {
    fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        if let Self::Exact(text) | Self::Pattern(text) = self {
            rewrite(text);
        }
    }
}

impl Action {
    pub fn rewrite_text(&mut self, rewrite: Rewrite<'_>) {
        let texts: Vec<&mut String> = match self {
            Self::Shell { command: text, .. } | Self::Patch { text } => vec![text],
            Self::Read { paths: texts } | Self::Fetch { urls: texts } => texts.iter_mut().collect(),
            Self::Change { changes } => changes
                .iter_mut()
                .flat_map(|change| change.content.iter_mut().chain([&mut change.path]))
                .collect(),
            Self::Search(search) => search
                .paths
                .iter_mut()
                .chain(&mut search.glob)
                .chain([&mut search.pattern])
                .collect(),
            Self::Mcp { arguments, .. } | Self::Unrecognised { arguments, .. } => {
                strings_mut(arguments)
            }
            Self::Bookkeeping => Vec::new(),
        };
        for text in texts {
            rewrite(text);
        }
    }
}

/// Every string in a JSON value that is not empty.
pub fn strings_mut(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_mut).collect(),
        Value::Object(members) => members.values_mut().flat_map(strings_mut).collect(),
        _ => Vec::new(),
    }
}
