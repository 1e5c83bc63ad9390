//! Loads the layers of the policy from their files, and settles what happens when one does not
//! load.

use std::path::{Path, PathBuf};

use interlock_core::mask::mask;
use interlock_core::policy::{Layer, Policy, PolicyError};
use interlock_core::text::{escape, sha256_hex, shorten, shown};
use interlock_core::{Decision, Fault};
use interlock_os::read;
use interlock_store::{Locations, MAX_POLICY_BYTES, PolicyCopy, project_policy};
use serde::Serialize;

use crate::project;

/// A cloned repository can fill its policy's folder.
const MAX_NEIGHBOURS: usize = 100;

/// Whether loading may write to the data folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    Refresh,
    Leave,
}

impl Copies {
    fn keep(self, copy: &PolicyCopy, text: Option<&str>) {
        if self == Self::Refresh {
            copy.keep(text);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Policies {
    pub policy: Policy,
    pub problems: Vec<Problem>,
}

/// A file that did not load.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// Names the file, and the line if there is one. Safe to print.
    pub error: String,
    pub remedy: Remedy,
    #[serde(skip)]
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    LastGoodCopy,
    /// Nothing says what the layer forbade, so every pass becomes an ask.
    AskAlways,
    /// A cloned repository cannot lock a person out.
    Skipped,
    /// The record of trust is unreadable, so the project can only tighten.
    Untrusted,
    /// A file that was meant as a policy lies under another name.
    Misnamed,
}

impl std::fmt::Display for Remedy {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::LastGoodCopy => "its last good copy is used instead",
            Self::AskAlways => "every call waits for a person until it is fixed",
            Self::Skipped => "this project's policy is skipped",
            Self::Untrusted => "no project's policy is trusted",
            Self::Misnamed => "it is not read",
        })
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({})", self.error, self.remedy)
    }
}

impl Policies {
    pub fn load(locations: &Locations, roots: &[PathBuf], copies: Copies) -> Self {
        Self::with_user_file(locations, &locations.user_policy(), roots, copies)
    }

    /// Every layer, with `user` as the user's.
    pub fn with_user_file(
        locations: &Locations,
        user: &Path,
        roots: &[PathBuf],
        copies: Copies,
    ) -> Self {
        let mut loaded = Self::managed(locations, copies);
        loaded.add_file(locations, Layer::User, user, copies);
        for root in roots
            .iter()
            .filter(|root| project::is_project(root, &locations.home))
        {
            loaded.add_project(locations, root, copies);
        }
        loaded
    }

    /// The administrator's `policy.toml`, and then the files of `policy.d` by name.
    pub fn managed(locations: &Locations, copies: Copies) -> Self {
        let mut loaded = Self::default();
        let main = locations.managed_policy();
        loaded.add_file(locations, Layer::Managed, &main, copies);
        let folder = locations.managed_policy_folder();
        let files = visible_files(&folder).unwrap_or_else(|error| {
            loaded.problems.push(Problem {
                error: format!("{}: {error}", shown(&folder)),
                remedy: Remedy::AskAlways,
                file: folder.clone(),
            });
            Vec::new()
        });
        for file in files {
            let name = file.to_string_lossy();
            if name.ends_with(".toml") {
                loaded.add_file(locations, Layer::Managed, &file, copies);
            } else if name
                .to_lowercase()
                .trim_end_matches(".txt")
                .ends_with(".toml")
            {
                loaded.problems.push(Problem {
                    error: format!("{}: give it a name that ends in .toml", shown(&file)),
                    remedy: Remedy::Misnamed,
                    file,
                });
            }
        }
        loaded
    }

    /// The built-in rules, and one file as if it were the user's.
    pub fn of_file(file: &Path) -> Self {
        let mut loaded = Self::default();
        let text = read(file)
            .and_then(|text| text.ok_or_else(|| format!("{}: there is no such file", shown(file))));
        if let Err(error) = loaded.add(Layer::User, file, text.map(Some)) {
            loaded.problems.push(Problem {
                error,
                remedy: Remedy::AskAlways,
                file: file.to_owned(),
            });
        }
        loaded
    }

    /// The layers that would apply outside any project if the user's file held this text.
    pub fn with_user_text(locations: &Locations, text: &str) -> Result<Policy, String> {
        let loaded = Self::managed(locations, Copies::Leave);
        if text.len() as u64 > MAX_POLICY_BYTES {
            return Err(format!("a policy can be at most {MAX_POLICY_BYTES} bytes"));
        }
        loaded.with(Layer::User, &locations.user_policy(), text)
    }

    /// These layers and one more.
    pub fn with(&self, layer: Layer, file: &Path, text: &str) -> Result<Policy, String> {
        let mut policy = self.policy.clone();
        policy.add(layer, file, text).map_err(describe)?;
        Ok(policy)
    }

    /// Why no call can pass, if that is so.
    pub fn broken(&self) -> Option<&str> {
        self.problems
            .iter()
            .find(|problem| problem.remedy == Remedy::AskAlways)
            .map(|problem| problem.error.as_str())
    }

    /// Holds the call if a layer that does not load may have forbidden it.
    pub(crate) fn with_faults(&self, decision: Decision) -> Decision {
        match self.broken() {
            Some(error) => decision.with_fault(Fault::BrokenPolicy, error),
            None => decision,
        }
    }

    fn add_file(&mut self, locations: &Locations, layer: Layer, file: &Path, copies: Copies) {
        let copy = locations.data.policy_copy(file);
        match self.add(layer, file, read(file)) {
            Ok(Some(text)) => copies.keep(&copy, Some(&text)),
            Ok(None) => {
                copies.keep(&copy, None);
                self.problems.extend(misnamed(file));
            }
            Err(error) => self.fall_back(layer, file, copy.text(), error),
        }
    }

    fn add_project(&mut self, locations: &Locations, root: &Path, copies: Copies) {
        let file = project_policy(root);
        let Some(text) = read(&file).transpose() else {
            return self.problems.extend(misnamed(&file));
        };
        let pin = self.trusted_digest(locations, root);
        let is_pinned = |text: &String| {
            pin.as_ref()
                .is_some_and(|pin| *pin == sha256_hex(text.as_bytes()))
        };
        let layer = if text.as_ref().is_ok_and(is_pinned) {
            Layer::TrustedProject
        } else {
            Layer::Project
        };
        let copy = locations.data.policy_copy(&file);
        match self.add(layer, &file, text.map(Some)) {
            Ok(text) if layer == Layer::TrustedProject => copies.keep(&copy, text.as_deref()),
            Ok(_) => {}
            Err(error) if pin.is_some() => self.fall_back(
                Layer::TrustedProject,
                &file,
                copy.text().filter(is_pinned),
                error,
            ),
            Err(error) => self.problems.push(Problem {
                error,
                remedy: Remedy::Skipped,
                file,
            }),
        }
    }

    /// The digest of the project's policy, as a person trusted it.
    fn trusted_digest(&mut self, locations: &Locations, root: &Path) -> Option<String> {
        let trust = locations.data.trust();
        match trust.load() {
            Ok(mut trusted) => trusted.projects.remove(root),
            Err(error) => {
                let error = escape(&format!("{error:#}"));
                self.problems.push(Problem {
                    error,
                    remedy: Remedy::Untrusted,
                    file: trust.path,
                });
                None
            }
        }
    }

    /// Gives the text back once it has loaded.
    fn add(
        &mut self,
        layer: Layer,
        file: &Path,
        text: Result<Option<String>, String>,
    ) -> Result<Option<String>, String> {
        let Some(text) = text? else { return Ok(None) };
        self.policy.add(layer, file, &text).map_err(describe)?;
        log::debug!("policy: {} is the {layer} layer", file.display());
        Ok(Some(text))
    }

    fn fall_back(&mut self, layer: Layer, file: &Path, copy: Option<String>, error: String) {
        let is_replaced = copy.is_some_and(|text| self.policy.add(layer, file, &text).is_ok());
        let remedy = if is_replaced {
            Remedy::LastGoodCopy
        } else {
            Remedy::AskAlways
        };
        self.problems.push(Problem {
            error,
            remedy,
            file: file.to_owned(),
        });
    }
}

pub fn read(file: &Path) -> Result<Option<String>, String> {
    let bytes = read::read_whole(file, MAX_POLICY_BYTES)
        .map_err(|error| format!("{}: {error}", shown(file)))?;
    // A link whose target has gone is a policy that was lost, not one that was never there.
    if bytes.is_none() && file.is_symlink() {
        return Err(format!(
            "{}: it is a link to a file that does not exist",
            shown(file)
        ));
    }
    bytes.map(String::from_utf8).transpose().map_err(|error| {
        let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        describe(PolicyError {
            file: file.to_owned(),
            line,
            problem: "this is not UTF-8; save the file as UTF-8".to_owned(),
        })
    })
}

/// In the order of their names. Editors keep their drafts under hidden ones.
fn visible_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in interlock_os::write::entries(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// What was meant as this missing file.
fn misnamed(file: &Path) -> Option<Problem> {
    let (found, wanted) = misnamed_file(file).or_else(|| misnamed_folder(file))?;
    Some(Problem {
        error: format!("{}: rename it to {wanted}", shown(&found)),
        remedy: Remedy::Misnamed,
        file: found,
    })
}

/// A neighbour whose name differs only in letter case, or in the `.txt` that some editors add.
fn misnamed_file(file: &Path) -> Option<(PathBuf, &str)> {
    let wanted = file.file_name()?.to_str()?;
    let mut neighbours = file
        .parent()?
        .read_dir()
        .ok()?
        .flatten()
        .take(MAX_NEIGHBOURS);
    let found = neighbours.find(|it| {
        it.file_name()
            .to_string_lossy()
            .to_lowercase()
            .trim_end_matches(".txt")
            == wanted
    });
    Some((found?.path(), wanted))
}

/// Its folder, with capitals. The likely spellings are tried, since listing a project would slow
/// every call.
fn misnamed_folder(file: &Path) -> Option<(PathBuf, &str)> {
    let folder = file.parent()?;
    let wanted = folder.file_name()?.to_str()?;
    let start = wanted.strip_suffix("interlock")?;
    let mut spellings = ["Interlock", "INTERLOCK"]
        .into_iter()
        .map(|name| folder.with_file_name([start, name].concat()));
    Some((
        spellings.find(|other| {
            misnamed_file(&other.join(file.file_name().unwrap_or_default())).is_some()
        })?,
        wanted,
    ))
}

/// The problem quotes the file, which in a cloned repository can hold anything.
fn describe(error: PolicyError) -> String {
    escape(
        &PolicyError {
            problem: shorten(&mask(&error.problem), 400),
            ..error
        }
        .to_string(),
    )
}
