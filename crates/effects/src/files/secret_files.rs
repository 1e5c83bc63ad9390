//! Which files are secrets, and what is in them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use interlock_core::facts::{Gap, Place};
use interlock_core::secrets::SecretFile;
use interlock_core::secrets::paths::is_plain_source;

use super::{Located, MatchKind};
use crate::context::Context;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::typed_host::FileNode;
use crate::value::holes::Origin;
use crate::value::secrets::{Certainty, Naming, Secret};
use crate::value::{AbsPath, SymStr, SymString, secrets};

/// The files that have been read for credentials, by their real paths. None for one that cannot be read whole.
#[derive(Default)]
pub struct SecretFiles {
    parsed: RefCell<HashMap<AbsPath, Option<Rc<SecretFile>>>>,
    /// Without the values that git's tracked files hold too.
    confirmed: RefCell<HashMap<AbsPath, Rc<SecretFile>>>,
}

impl Context<'_> {
    /// The secret that a file held before this call, by its name, its target or its contents.
    ///
    /// It may yet turn out to hold only values that are committed. Finding that out is slow, so it is left to
    /// [`Self::is_confirmed`], where it decides something.
    pub fn secret_in(&self, file: &Located) -> Option<Secret> {
        let latest = self.state.overlay.source_of(&file.path);
        if let Some(secret) = self.secret_from(file, &latest) {
            return Some(secret);
        }
        self.sources_of(&file.path).into_iter().find_map(|source| match source {
            FileSource::Disk(source) if source != latest => self.secret_from(file, &source),
            _ => None,
        })
    }

    /// The same, where the file's bytes come from `source`.
    pub(super) fn secret_from(&self, file: &Located, source: &AbsPath) -> Option<Secret> {
        if file.match_kind == MatchKind::Unsearched {
            return Some(Secret {
                is_token: false,
                certainty: Certainty::Unsearched,
                ..Secret::token(file.path.parent().as_text())
            });
        }
        let source = source.to_owned();
        let in_store = self.name_in_store(&source);
        let names = [&source, &file.path, &file.named].into_iter().chain(&in_store);
        // A guess has `*` for what is unknown, and is a secret only if its known part says so.
        let (naming, by) =
            names.map(|path| (secrets::naming(path.as_str()), path)).min_by_key(|(naming, _)| *naming)?;
        let is_copy = self.secret_copies.contains(source.as_str());
        if naming == Naming::Ordinary && !is_copy {
            return None;
        }
        let node = self.host.node(&source);
        let is_new = node.is_none() && matches!(self.state.overlay.latest(&source), Some(OverlayEntry::File(_)));
        let is_empty = node == Some(FileNode::File { size: 0 }) && source.inside_literal("/proc").is_none();
        if is_new || is_empty || node == Some(FileNode::Folder) {
            return None;
        }
        let contents = node.and_then(|_| self.parse_secret_file(&source, by));
        let holds_credential = contents.map(|contents| !contents.credentials().is_empty());
        let is_secret = match naming {
            _ if is_copy => true,
            Naming::Secret if !secrets::is_env_file(by.as_str()) => true,
            Naming::Secret | Naming::Likely => holds_credential != Some(false),
            Naming::Possible | Naming::Ordinary => holds_credential == Some(true),
        };
        let is_personal = !secrets::is_env_file(by.as_str())
            && !source.is_remote()
            && !is_copy
            && (in_store.is_some() || !self.host.layout().projects.iter().any(|project| source.is_within(project)))
            && self.place(&source) != Place::Scratch;
        let file_name = by.file_name().to_lowercase().replace('-', "_");
        is_secret.then(|| Secret {
            source: source.local().to_text(),
            is_token: file_name.contains("token") || file_name.contains("api_key"),
            file: Some(source.clone()),
            is_personal,
            certainty: Certainty::Found,
        })
    }

    /// The name that a file has through a link such as `~/.ssh`.
    fn name_in_store(&self, path: &AbsPath) -> Option<AbsPath> {
        if is_plain_source(path.as_str()) {
            return None;
        }
        let stores = self.host.linked_stores();
        stores.iter().find_map(|store| path.rebased(&store.real, &store.usual))
    }

    /// `usual_name` tells the format.
    fn parse_secret_file(&self, path: &AbsPath, usual_name: &AbsPath) -> Option<Rc<SecretFile>> {
        let parse = || {
            let text = path.is_known().then(|| self.host.text(path, SecretFile::MAX_BYTES))??;
            Some(Rc::new(SecretFile::parse(usual_name.as_str(), text)))
        };
        self.secret_files.parsed.borrow_mut().entry(path.to_owned()).or_insert_with(parse).clone()
    }

    /// A secret's file, for trying a filter on. Its text must never become part of an effect.
    pub fn secret_file(&self, secret: &Secret) -> Option<Rc<SecretFile>> {
        let path = secret.file.as_ref()?;
        self.parse_secret_file(path, path)
    }

    pub fn secret_text(&self, secret: &Secret) -> Option<String> {
        Some(self.secret_file(secret)?.text().to_owned())
    }

    /// The same, where a value that also stands in a tracked file is no credential.
    pub fn confirmed_file(&self, path: &AbsPath) -> Option<Rc<SecretFile>> {
        let parsed = self.secret_files.parsed.borrow().get(path).cloned()??;
        let confirm = || {
            let mut confirmed = SecretFile::clone(&parsed);
            confirmed.remove_public(|values| self.host.committed_values(path, values));
            Rc::new(confirmed)
        };
        Some(self.secret_files.confirmed.borrow_mut().entry(path.to_owned()).or_insert_with(confirm).clone())
    }

    /// False for a folder that was not searched, and for a file whose credentials all stand in tracked files too.
    pub fn is_confirmed(&self, secret: &Secret) -> bool {
        if secret.certainty == Certainty::Unsearched {
            return false;
        }
        let is_secret_by_name =
            secrets::naming(&secret.source) == Naming::Secret && !secrets::is_env_file(&secret.source);
        is_secret_by_name
            || secret.is_personal
            || self.secret_copies.contains(secret.source.as_str())
            || self.confirmed_file(&secret.source_path()).is_none_or(|file| !file.credentials().is_empty())
    }

    pub fn confirmed_secrets(&self, text: &SymStr) -> Vec<Secret> {
        let mut secrets = self.holes.secrets(text);
        secrets.retain(|secret| self.is_confirmed(secret));
        secrets
    }

    /// The secrets in a text that leaves for the model or for a host. A part that was not searched is a gap.
    pub fn escaping_secrets(&mut self, text: &SymStr) -> Vec<Secret> {
        for secret in self.holes.secrets(text) {
            if secret.certainty == Certainty::Unsearched {
                self.gap(Gap::Secrets, &secret.source);
            }
        }
        self.confirmed_secrets(text)
    }

    /// A shell's start-up file as a script, with a secret in the place of each credential.
    pub(super) fn startup_script(&mut self, contents: &SymStr) -> Option<SymString> {
        let [Origin::Secret(secret)] = self.holes.origins(contents)[..] else { return None };
        let file = self.secret_file(secret).filter(|file| secrets::is_shell_startup(file.path()))?;
        let mut script = SymString::new();
        let mut copied = 0;
        for credential in file.credentials() {
            script += &SymString::from_outside(&file.text()[copied..credential.range.start]);
            let source = credential.name.as_ref().map_or_else(|| file.path().to_owned(), |name| format!("${name}"));
            script += &self.holes.add(Origin::Secret(Secret::token(&SymString::from_outside(&source))));
            copied = credential.range.end;
        }
        Some(script + &SymString::from_outside(&file.text()[copied..]))
    }
}
