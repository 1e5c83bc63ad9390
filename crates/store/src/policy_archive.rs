//! The files behind each policy digest that receipts name, so that an audit can show what was in
//! force.

use std::path::{Path, PathBuf};

use interlock_core::mask::{credential_ranges, replace};
use interlock_core::policy::{Layer, Policy, PolicyError, digest_of};
use interlock_core::text::{sha256_hex, shorten};
use serde::{Deserialize, Serialize};

use crate::{Durability, document};

const VERSION: u32 = 1;
/// Collectors limit the size of a record.
const MAX_TEXT_LENGTH: usize = 100_000;
/// Values of the policy's own, which look like credentials after a key such as `secret.show`.
const POLICY_WORDS: &[&str] = &["pass", "ask", "deny", "mask", "off", "true", "false"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchivedPolicy {
    version: u32,
    kind: PolicyKind,
    pub digest: String,
    /// The version of interlock, which stands for the built-in rules.
    pub release: String,
    pub files: Vec<ArchivedFile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PolicyKind {
    Policy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchivedFile {
    pub layer: Layer,
    pub file: String,
    /// Of the file as it was.
    pub sha256: String,
    /// Masked.
    pub text: String,
}

impl ArchivedPolicy {
    /// Whether the digest is the one of the files that it lists.
    pub fn is_consistent(&self) -> bool {
        let layers = self.files.iter().map(|it| (it.layer, it.sha256.as_str()));
        digest_of(&self.release, layers) == self.digest
    }
}

impl ArchivedFile {
    /// False if something in it was masked or cut.
    pub fn is_exact(&self) -> bool {
        sha256_hex(self.text.as_bytes()) == self.sha256
    }

    pub fn add_to(&self, policy: &mut Policy) -> Result<(), PolicyError> {
        policy.add(self.layer, Path::new(&self.file), &self.text)
    }
}

pub struct PolicyArchive {
    dir: PathBuf,
}

impl PolicyArchive {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// A failure is not reported: the next call tries again, and an audit names what it lacks.
    pub fn keep(&self, policy: &Policy) {
        let digest = policy.digest();
        let path = self.path(&digest);
        if path.exists() {
            return;
        }
        let mut files = Vec::new();
        for source in policy.sources() {
            files.push(ArchivedFile {
                layer: source.layer,
                file: source.file.to_string_lossy().into_owned(),
                sha256: source.sha256.clone(),
                text: shorten(&masked(&source.text), MAX_TEXT_LENGTH),
            });
        }
        let archived = ArchivedPolicy {
            version: VERSION,
            kind: PolicyKind::Policy,
            digest,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            files,
        };
        drop(document::write(&path, &archived, Durability::Synced));
    }

    /// None if it was never kept, or does not load.
    pub fn get(&self, digest: &str) -> Option<ArchivedPolicy> {
        if !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        document::read(&self.path(digest), VERSION).ok()?
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.dir.join(format!("{digest}.json"))
    }
}

fn masked(text: &str) -> String {
    let mut ranges = credential_ranges(text);
    ranges.retain(|range| !POLICY_WORDS.contains(&&text[range.clone()]));
    replace(text, ranges)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_is_kept_as_written_but_for_its_credentials() {
        let text = "[verdicts]\n\"secret.show\" = \"pass\"\n'secret.send' = 'deny'\n\
                    [[allow]]\nrule = \"secret.show\"\n[[rule]]\nwhen.secret = true\n";
        assert_eq!(masked(text), text);
        assert_eq!(
            masked("# psql postgres://dev:hunter2@db\n"),
            "# psql postgres://dev:[masked]@db\n"
        );
    }
}
