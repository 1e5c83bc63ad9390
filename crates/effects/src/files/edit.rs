//! Changing a file in place. In a secret file, what matters is whether the credentials survive.

use interlock_core::facts::Change;
use interlock_core::secrets::SecretFile;

use super::{Follow, Located};
use crate::context::Context;
use crate::value::SymStr;

/// An edit, as far as it is known.
pub struct Edit<'a> {
    /// The text that it puts in.
    pub inserted: &'a SymStr,
    /// Gives the file as the edit would leave it. `None` if that cannot be told.
    pub apply: &'a dyn Fn(&str) -> Option<String>,
    /// What it counts as where it cannot be tried. An agent's edit tool can take anything out of a file.
    pub untried: Change,
}

impl<'a> Edit<'a> {
    /// One of which nothing is known but some text that it puts in.
    pub fn inserting(inserted: &'a SymStr) -> Self {
        Self { inserted, apply: &|_| None, untried: Change::Edit }
    }
}

impl Context<'_> {
    pub fn edit_with(&mut self, argument: &SymStr, edit: &Edit<'_>) {
        for file in self.locate(argument, Follow::Target) {
            let change = match self.keeps_credentials(&file, edit) {
                Some(true) => Change::Edit,
                Some(false) => Change::Replace,
                None => edit.untried,
            };
            self.record_change(&file, change);
            self.check_written(&file, edit.inserted);
        }
    }

    /// `None` for a file that is no secret, or an edit that cannot be tried.
    fn keeps_credentials(&self, file: &Located, edit: &Edit<'_>) -> Option<bool> {
        if self.state.overlay.contains(&file.path) {
            return None;
        }
        let secret = self.secret_in(file)?;
        let before = self.confirmed_file(secret.file.as_ref()?).filter(|before| !before.credentials().is_empty())?;
        let after = SecretFile::parse(before.path(), (edit.apply)(before.text())?);
        Some(after.keeps_credentials_of(&before))
    }
}
