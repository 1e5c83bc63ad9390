//! Paths in a package, where a link, a FIFO or a device may be waiting.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use interlock_core::text::without_bom;

use crate::finding::{Breach, breach};
use crate::{Concern, Package};

const MAX_FILE_MIB: u64 = 8;
/// Linux's own limits.
const MAX_LINKS: usize = 40;
const MAX_PATH_LENGTH: usize = 4096;

#[derive(Debug)]
pub struct Root {
    pub path: PathBuf,
    pub data: PathBuf,
}

/// Each reads on from the name of the path.
#[derive(Debug, thiserror::Error)]
pub enum PathProblem {
    #[error("does not exist; add it")]
    Absent,
    #[error("is a link to something that does not exist; put the real thing in its place")]
    Dangling,
    #[error("leads outside the package; keep it, and the target of any link in it, inside")]
    Escapes,
    #[error("is a loop of symbolic links; put the real thing in its place")]
    Loop,
    #[error("is not a regular file; replace it with one")]
    NotFile,
    #[error("is not a folder; replace it with one")]
    NotFolder,
    #[error("is too large to check, at over {MAX_FILE_MIB} MiB; make it smaller")]
    TooLarge,
    #[error("is not UTF-8 text; save it as UTF-8")]
    NotText,
    #[error("is not valid JSON ({0}); fix it there")]
    NotJson(serde_json::Error),
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

impl PathProblem {
    /// Containment has a clause of its own.
    pub fn breach(&self, clause: &'static str, subject: &str) -> Breach {
        breach(
            if matches!(self, Self::Escapes) {
                "4.1"
            } else {
                clause
            },
            format!("{subject} {self}"),
        )
    }
}

impl Root {
    pub fn open(folder: &Path, data: &Path) -> io::Result<Self> {
        let path = folder.canonicalize()?;
        if path.is_dir() {
            Ok(Self {
                path,
                data: data.to_owned(),
            })
        } else {
            Err(ErrorKind::NotADirectory.into())
        }
    }

    /// Where a path leads, even if its end does not exist.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, PathProblem> {
        if path.as_os_str().len() > MAX_PATH_LENGTH {
            return Err(io::Error::other("its path is too long").into());
        }
        let steps = |path: &Path| path.iter().rev().map(ToOwned::to_owned).collect::<Vec<_>>();
        let mut at = self.path.clone();
        let mut ahead = steps(path);
        let mut links = 0;
        while let Some(step) = ahead.pop() {
            if step == ".." {
                at.pop();
            } else if step != "." {
                at.push(step);
                let Ok(target) = fs::read_link(&at) else {
                    continue;
                };
                links += 1;
                if links > MAX_LINKS {
                    return Err(PathProblem::Loop);
                }
                at.pop();
                ahead.extend(steps(&target));
            }
        }
        if at.starts_with(&self.path) {
            Ok(at)
        } else {
            Err(PathProblem::Escapes)
        }
    }

    pub fn locate(&self, path: &Path) -> Result<(PathBuf, Metadata), PathProblem> {
        let resolved = self.resolve(path)?;
        match fs::metadata(&resolved) {
            Ok(metadata) => Ok((resolved, metadata)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Err(if self.path.join(path).is_symlink() {
                    PathProblem::Dangling
                } else {
                    PathProblem::Absent
                })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Whether there is anything of this name, be it a broken link.
    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
    }

    /// A space is part of a name only in a file that the package has.
    pub fn is_command_line(&self, command: &str) -> bool {
        command.contains(char::is_whitespace) && !(command.starts_with("./") && self.has(command))
    }

    /// The children of a folder, in order, each under the path that was given.
    pub fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, PathProblem> {
        let (resolved, metadata) = self.locate(folder)?;
        if !metadata.is_dir() {
            return Err(PathProblem::NotFolder);
        }
        let children = fs::read_dir(resolved)?.map(|entry| Ok(folder.join(entry?.file_name())));
        let mut children = children.collect::<io::Result<Vec<_>>>()?;
        children.sort();
        Ok(children)
    }
}

impl Package {
    pub(crate) fn text(
        &mut self,
        file: &Path,
        clause: &'static str,
    ) -> Result<String, PathProblem> {
        let (resolved, metadata) = self.root.locate(file)?;
        if !metadata.is_file() {
            return Err(PathProblem::NotFile);
        }
        let mut bytes = Vec::new();
        let limit = MAX_FILE_MIB << 20;
        if File::open(resolved)?
            .take(limit + 1)
            .read_to_end(&mut bytes)? as u64
            > limit
        {
            return Err(PathProblem::TooLarge);
        }
        let text = String::from_utf8(bytes).map_err(|_| PathProblem::NotText)?;
        if without_bom(&text).len() < text.len() {
            let message =
                "it starts with a byte-order mark, which a client may refuse; save it without one";
            self.warn(Concern::Portability, file, breach(clause, message));
        }
        Ok(without_bom(&text).to_owned())
    }
}
