//! Reads and replaces other programs' files: atomically, through links, and with their modes kept.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use interlock_core::text::shown;

use crate::read::resolve;
use crate::write::{create_private_dir, write_atomically};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Real,
    Dry,
}

impl Run {
    pub fn dry_if(is_dry: bool) -> Self {
        if is_dry { Self::Dry } else { Self::Real }
    }
}

/// Who may read a file that does not exist yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    Owner,
    /// The owner, in a folder that everyone needs.
    OwnerAmongOthers,
    Everyone,
}

/// One file's text now, and what it should be. None: there is no such file.
#[derive(Clone, Debug)]
pub struct Edit {
    pub path: PathBuf,
    /// Where the path's links lead.
    pub target: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    mode: u32,
    readers: Readers,
}

impl Edit {
    /// The file as it is, with nothing to change yet.
    pub fn open(path: &Path, readers: Readers) -> Result<Self> {
        let read = || -> Result<Self> {
            let target = resolve(path)?;
            let (before, mode) = match fs::metadata(&target) {
                Ok(metadata) if metadata.is_file() => {
                    let text = String::from_utf8(fs::read(&target)?)
                        .ok()
                        .context("it is not UTF-8; save it as UTF-8")?;
                    (Some(text), crate::metadata::mode(&metadata))
                }
                Ok(_) => bail!("it is not a regular file"),
                Err(error) if error.kind() == ErrorKind::NotFound => (
                    None,
                    if readers == Readers::Everyone {
                        0o644
                    } else {
                        0o600
                    },
                ),
                Err(error) => return Err(error.into()),
            };
            Ok(Self {
                path: path.to_owned(),
                target,
                after: before.clone(),
                before,
                mode,
                readers,
            })
        };
        read().with_context(|| left_alone(path))
    }

    pub fn old_text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    pub fn new_text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    pub fn to(&self, after: Option<String>) -> Self {
        Self {
            after,
            ..self.clone()
        }
    }

    /// The edit that gives this text, or an error that names the file. No file is made only to stay
    /// empty.
    pub fn to_text(&self, text: Result<String, impl Into<anyhow::Error>>) -> Result<Self> {
        let text = text
            .map_err(Into::into)
            .with_context(|| left_alone(&self.path))?;
        Ok(self.to(Some(text).filter(|text| self.before.is_some() || !text.is_empty())))
    }

    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    /// The file and the folders that applying this would bring into being.
    pub fn creates(&self) -> impl Iterator<Item = PathBuf> {
        self.target
            .ancestors()
            .take_while(|path| self.after.is_some() && !path.exists())
            .map(Path::to_owned)
    }

    fn apply(&self) -> Result<()> {
        // An agent that is running writes these files too.
        ensure!(
            Self::open(&self.target, self.readers)?.before == self.before,
            "it changed meanwhile; try again"
        );
        Ok(self.write(self.after.as_deref())?)
    }

    fn write(&self, text: Option<&str>) -> io::Result<()> {
        let Some(text) = text else {
            return fs::remove_file(&self.target);
        };
        match (self.target.parent(), self.readers) {
            (Some(folder), Readers::Owner) => create_private_dir(folder)?,
            (Some(folder), Readers::Everyone | Readers::OwnerAmongOthers) => {
                fs::create_dir_all(folder)?
            }
            (None, _) => {}
        }
        write_atomically(&self.target, text.as_bytes(), self.mode)
    }
}

/// Two runs take turns by locking the home folder, which leaves no file behind. Where the file
/// system cannot do that, each edit still refuses a file that changed under it.
pub fn take_turn(home: &Path) -> Option<fs::File> {
    fs::File::open(home).ok().filter(|home| home.lock().is_ok())
}

/// Makes every change, in order, or takes back those that were made.
pub fn apply<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Result<()> {
    let edits: Vec<&Edit> = edits.into_iter().filter(|edit| edit.changes()).collect();
    let new_paths: Vec<PathBuf> = edits.iter().flat_map(|edit| edit.creates()).collect();
    for (done, edit) in edits.iter().enumerate() {
        let Err(error) = edit.apply() else { continue };
        let mut what = format!("{} could not be written", shown(&edit.path));
        for edit in edits[..done].iter().rev() {
            if edit.write(edit.before.as_deref()).is_err() {
                what = format!("{} could not be put back after {what}", shown(&edit.path));
            }
        }
        remove_if_empty(&new_paths);
        return Err(error.context(what));
    }
    Ok(())
}

/// Removes those of the paths that are folders with nothing in them, the deepest first.
pub fn remove_if_empty<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) {
    let mut paths: Vec<&PathBuf> = paths.into_iter().collect();
    paths.sort();
    for path in paths.into_iter().rev() {
        // It fails for a file and for a folder in use, and both are to stay.
        let _ = fs::remove_dir(path);
    }
}

pub fn left_alone(path: &Path) -> String {
    format!("{} was left as it is", shown(path))
}
