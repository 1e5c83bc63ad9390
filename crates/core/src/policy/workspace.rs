//! The `[workspace]` settings: folders in which agents work as in their project.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Layer, Policy};
use crate::EffectKind;
use crate::text::is_rooted;

/// The rules that another folder in the workspace spares a call.
pub const ELSEWHERE_RULES: [(&str, EffectKind); 2] = [
    ("files.write-elsewhere", EffectKind::Write),
    ("files.delete-elsewhere", EffectKind::Delete),
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WorkspaceTable {
    folders: Vec<Folder>,
}

/// As written: absolute, or from `~/`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Folder(String);

impl TryFrom<String> for Folder {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text
            .trim_start_matches('~')
            .trim_matches(['/', '\\'])
            .is_empty()
        {
            Err("the home and `/` cannot be workspace folders; name the folders in them")
        } else if !text.starts_with("~/") && !is_rooted(&text.replace('\\', "/")) {
            Err("a workspace folder starts with `~/` or `/`; variables are not expanded")
        } else if text.contains('*') {
            Err("a workspace folder is no glob; it covers all that is in it")
        } else {
            Ok(Self(text))
        }
    }
}

impl Policy {
    /// As written. A project has no say, since a cloned one could name any folder.
    pub fn workspace_folders(&self) -> Vec<String> {
        let mut folders = Vec::new();
        for source in self.sources() {
            let given = &source.content.workspace.folders;
            let counts = || match source.layer {
                Layer::Managed => true,
                Layer::User => source.may_loosen() && self.takes_more_folders(),
                _ => false,
            };
            if !given.is_empty() && counts() {
                folders.extend(given.iter().map(|folder| folder.0.clone()));
            }
        }
        folders
    }

    /// False where an administrator has set a floor for changes outside the project.
    pub fn takes_more_folders(&self) -> bool {
        self.managed().next().is_none()
            || self.is_floor_suspended()
            || ELSEWHERE_RULES
                .iter()
                .all(|(rule, kind)| self.bounds_of(rule, *kind).1.is_pass())
    }
}

/// For a path that a person wrote, which may start with `~`.
pub fn from_home(path: &Path, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path.to_owned(),
    }
}
