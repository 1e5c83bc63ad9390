//! Changing a file in place. In a secret file, what matters is whether the credentials survive.

use interlock_core::facts::Change;
use interlock_core::secrets::SecretFile;

use super::delete::lose_backups;
use super::secret_files::{confirmed_file, secret_in};
use super::write::record_change;
use super::{Follow, Located, locate, stakes};
use crate::context::Context;
use crate::value::SymStr;

/// An edit, as far as it is known.
pub struct Edit<'a> {
    /// The text that it puts in.
    pub inserted: &'a SymStr,
    /// Gives the file as the edit would leave it. `None` if that cannot be told.
    pub apply: &'a dyn Fn(&str) -> Option<String>,
    /// What it counts as where it cannot be tried. An agent's edit tool can take anything out of a
    /// file.
    pub untried: Change,
}

impl<'a> Edit<'a> {
    /// One of which nothing is known but some text that it puts in.
    pub fn inserting(inserted: &'a SymStr) -> Self {
        Self {
            inserted,
            apply: &|_| None,
            untried: Change::Edit,
        }
    }
}

pub fn edit_with(cx: &mut Context, argument: &SymStr, edit: &Edit<'_>) {
    for file in locate::locate(cx, argument, Follow::Target) {
        let change = match keeps_credentials(cx, &file, edit) {
            Some(true) => Change::Edit,
            Some(false) => Change::Replace,
            None => edit.untried,
        };
        stakes::overwritten(cx, &file);
        record_change(cx, &file, change);
        lose_backups(cx, &file.path);
        super::check_written(cx, &file, edit.inserted);
        super::settings::check_variables(cx, &file, |_, before| {
            (edit.apply)(before).unwrap_or_default()
        });
    }
}

/// `None` for a file that is no secret, or an edit that cannot be tried.
fn keeps_credentials(cx: &Context, file: &Located, edit: &Edit<'_>) -> Option<bool> {
    if cx.state.overlay.contains(&file.path) {
        return None;
    }
    let secret = secret_in(cx, file)?;
    let before = confirmed_file(cx, secret.file.as_ref()?)
        .filter(|before| !before.credentials().is_empty())?;
    let after = SecretFile::parse(before.path(), (edit.apply)(before.text())?);
    Some(after.keeps_credentials_of(&before))
}
