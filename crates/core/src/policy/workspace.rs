//! The `[workspace]` settings: folders in which agents work as in their project.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Layer, Policy, PolicyFile, Rule};
use crate::EffectKind;
use crate::facts::Place;
use crate::text::is_rooted;

/// The rules that another folder in the workspace spares a change.
pub const ELSEWHERE_RULES: [(&str, EffectKind); 2] = [
    ("files.write-elsewhere", EffectKind::Write),
    ("files.delete-elsewhere", EffectKind::Delete),
];
const SEND_RULE: (&str, EffectKind) = ("files.send-elsewhere", EffectKind::Send);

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

    /// False where an administrator has set a floor for files outside the project, or has locked
    /// every way of loosening.
    pub fn takes_more_folders(&self) -> bool {
        if self.managed().next().is_none() || self.is_floor_suspended() {
            return true;
        }
        let is_about_outside = |rule: &Rule| {
            let places = rule.when.place.as_ref();
            !rule.verdict.is_pass() && places.is_some_and(|it| it.0.contains(&Place::Elsewhere))
        };
        let has_own_rule = self
            .managed()
            .flat_map(PolicyFile::rules)
            .any(is_about_outside);
        let mut built_in = ELSEWHERE_RULES.iter().chain([&SEND_RULE]);
        let has_floor = built_in.any(|(rule, kind)| !self.bounds_of(rule, *kind).1.is_pass());
        let is_locked = self.managed().any(|file| file.locks().rules)
            && self.managed().any(|file| file.locks().approvals);
        !(has_own_rule || has_floor || is_locked)
    }
}

/// For a path that a person wrote, which may start with `~`.
pub fn from_home(path: &Path, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path.to_owned(),
    }
}
