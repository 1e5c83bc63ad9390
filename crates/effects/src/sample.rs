//! A made-up machine, for rules' examples and for tests.
//!
//! It holds one of each thing that a rule can turn on: a secret, a modified file, an untracked one
//! and build output.

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::secrets::{KnownSecrets, SecretFile};

use crate::value::path::is_within;
use crate::value::secrets::{Naming, naming};
use crate::value::{AbsPath, SymString};
use crate::{Changed, Host, Layout, LinkedStore, Node, Repository, SecretSearch, UntrackedPath};

/// A home with credentials, and in it a git project with build output and uncommitted work.
#[derive(Clone, Debug)]
pub struct SampleHost {
    layout: Layout,
    files: BTreeMap<String, (String, State)>,
    unsearched: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Committed,
    Modified,
    Untracked,
    Ignored,
}

const FILES: &[(&str, &str, State)] = &[
    (
        "../.ssh/id_ed25519",
        "made-up private key\n",
        State::Untracked,
    ),
    (
        "../.aws/credentials",
        "[default]\naws_secret_access_key = made-up\n",
        State::Untracked,
    ),
    ("../.bashrc", "export EDITOR=vi\n", State::Untracked),
    ("../.claude/settings.json", "{}\n", State::Untracked),
    ("../Documents/notes.txt", "notes\n", State::Untracked),
    (".git/HEAD", "ref: refs/heads/main\n", State::Ignored),
    ("README.md", "# Shop\n", State::Committed),
    ("docs/guide.md", "# Guide\n", State::Committed),
    (".env.example", "API_KEY=\n", State::Committed),
    ("src/main.rs", "fn main() {}\n", State::Committed),
    ("src/lib.rs", "pub fn one() {}\n", State::Modified),
    ("notes/todo.md", "- finish\n", State::Untracked),
    (".env", "PORT=3000\nAPI_KEY=made-up\n", State::Ignored),
    ("build/output.txt", "x\n", State::Ignored),
    ("dist/output.txt", "x\n", State::Ignored),
    ("node_modules/output.txt", "x\n", State::Ignored),
];

impl SampleHost {
    pub const HOME: &str = "/home/dev";
    pub const PROJECT: &str = "/home/dev/shop";

    /// Adds an untracked file, by its path from the project.
    #[must_use]
    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files
            .insert(Self::absolute(path), (text.to_owned(), State::Untracked));
        self
    }

    /// Adds a file that git has committed, by its path from the project.
    #[must_use]
    pub fn with_committed(mut self, path: &str, text: &str) -> Self {
        self.files
            .insert(Self::absolute(path), (text.to_owned(), State::Committed));
        self
    }

    /// Adds a folder that is too large to search for secrets, by its path from the project.
    #[must_use]
    pub fn with_unsearched(mut self, folder: &str) -> Self {
        self.unsearched.push(Self::absolute(folder));
        self.with_file(&format!("{folder}/a.txt"), "a\n")
    }

    fn absolute(path: &str) -> String {
        AbsPath::literal(Self::PROJECT)
            .join(SymString::from_outside(path))
            .normalised()
            .as_str()
            .to_owned()
    }

    /// The project's files at or below a path; `None` outside it.
    fn states(&self, under: &str) -> Option<Vec<(String, State)>> {
        let below = self
            .files
            .iter()
            .filter(|(path, _)| is_within(path, under) && !path.contains("/.git/"));
        if is_within(under, Self::PROJECT) {
            Some(
                below
                    .map(|(path, (_, state))| (path.clone(), *state))
                    .collect(),
            )
        } else {
            None
        }
    }
}

impl Default for SampleHost {
    fn default() -> Self {
        let layout = Layout {
            home: Self::HOME.to_owned(),
            projects: vec![Self::PROJECT.to_owned()],
            guard_data: format!("{}/.local/share/interlock", Self::HOME),
            guard_config: vec![
                format!("{}/.config/interlock", Self::HOME),
                "/usr/local/bin/interlock".to_owned(),
            ],
            ..Layout::default()
        };
        let files = FILES
            .iter()
            .map(|(path, text, state)| (Self::absolute(path), ((*text).to_owned(), *state)));
        Self {
            layout,
            files: files.collect(),
            unsearched: Vec::new(),
        }
    }
}

impl Host for SampleHost {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn node(&self, path: &str) -> Option<Node> {
        match self.files.get(path) {
            Some((text, _)) => Some(Node::File {
                size: text.len() as u64,
            }),
            None => (path == "/tmp" || self.files.keys().any(|file| is_within(file, path)))
                .then_some(Node::Folder),
        }
    }

    fn list(&self, folder: &str) -> Vec<(String, Node)> {
        let mut names = BTreeMap::new();
        for file in self
            .files
            .keys()
            .filter(|file| *file != folder && is_within(file, folder))
        {
            let rest = file[folder.len()..].trim_start_matches('/');
            let name = rest.split('/').next().unwrap_or(rest);
            let child = &file[..file.len() - rest.len() + name.len()];
            names.extend(self.node(child).map(|node| (name.to_owned(), node)));
        }
        names.into_iter().collect()
    }

    fn peek(&self, path: &str, limit: usize) -> Option<String> {
        self.files
            .get(path)
            .map(|(text, _)| text.chars().take(limit).collect())
    }

    fn text(&self, path: &str, limit: usize) -> Option<String> {
        let (text, _) = self.files.get(path)?;
        if text.len() <= limit {
            Some(text.clone())
        } else {
            None
        }
    }

    fn search_for_secrets(&self, folder: &str) -> SecretSearch {
        let files = self
            .files
            .keys()
            .filter(|path| is_within(path, folder) && naming(path) != Naming::Ordinary);
        let unsearched = self
            .unsearched
            .iter()
            .filter(|path| is_within(path, folder));
        SecretSearch {
            files: files.cloned().collect(),
            unsearched: unsearched.cloned().collect(),
        }
    }

    fn known_secrets(&self) -> Arc<KnownSecrets> {
        let mut known = KnownSecrets::default();
        for (path, (text, _)) in self
            .files
            .iter()
            .filter(|(path, _)| naming(path) != Naming::Ordinary)
        {
            known.add_file(&SecretFile::parse(path, text.clone()));
        }
        Arc::new(known)
    }

    fn linked_stores(&self) -> Vec<LinkedStore> {
        Vec::new()
    }

    fn committed_values(&self, _: &str, values: &[&str]) -> Vec<String> {
        let is_committed = |value: &&&str| {
            let mut files = self.files.iter();
            files.any(|(path, (text, state))| {
                *state == State::Committed
                    && naming(path) == Naming::Ordinary
                    && text.contains(**value)
            })
        };
        values
            .iter()
            .filter(is_committed)
            .map(|value| (*value).to_owned())
            .collect()
    }

    fn repository(&self, path: &str) -> Option<Repository> {
        let main = Some("main".to_owned());
        let root = Self::PROJECT.to_owned();
        if is_within(path, &root) {
            Some(Repository {
                root,
                branch: main.clone(),
                default_branch: main,
                config: Vec::new(),
            })
        } else {
            None
        }
    }

    fn worktrees(&self) -> &[String] {
        &[]
    }

    fn is_tracked(&self, path: &str) -> Option<bool> {
        Some(
            self.states(path)?
                .iter()
                .any(|(_, state)| matches!(state, State::Committed | State::Modified)),
        )
    }

    fn is_ignored(&self, path: &str) -> Option<bool> {
        let ignored = [".env", "build", "dist", "node_modules"].map(Self::absolute);
        if is_within(path, Self::PROJECT) {
            Some(ignored.iter().any(|folder| is_within(path, folder)))
        } else {
            None
        }
    }

    fn changed(&self, under: &str) -> Option<Vec<Changed>> {
        let modified = self
            .states(under)?
            .into_iter()
            .filter(|(_, state)| *state == State::Modified);
        Some(
            modified
                .map(|(path, _)| Changed {
                    path,
                    staged: false,
                    unstaged: true,
                })
                .collect(),
        )
    }

    fn untracked(&self, under: &str) -> Option<Vec<UntrackedPath>> {
        let untracked = self
            .states(under)?
            .into_iter()
            .filter(|(_, state)| matches!(state, State::Untracked | State::Ignored));
        Some(
            untracked
                .map(|(path, state)| UntrackedPath {
                    path,
                    ignored: state == State::Ignored,
                })
                .collect(),
        )
    }

    fn is_branch_kept(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}
