//! The files behind each policy digest that receipts name, so that an audit can show what was in
//! force.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use interlock_core::policy::{Layer, Policy, PolicyError, digest_of};
use interlock_core::text::{sha256_hex, shorten};
use interlock_os::write::entries;
use serde::{Deserialize, Serialize};

use crate::keyed::{is_old, remove_if_old};
use crate::{Durability, document};

const VERSION: u32 = 1;
/// Collectors limit the size of a record.
const MAX_TEXT_LENGTH: usize = 100_000;
/// How closely a file's time follows the last use of its policy.
const TOUCH_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchivedPolicy {
    version: u32,
    kind: PolicyKind,
    pub digest: String,
    /// The version of interlock, which stands for the built-in rules.
    pub release: String,
    /// What `~/` stands for in its files.
    pub home: String,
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

    /// Notes that the policy with this digest is still in use. False if it has not been kept.
    pub fn touch(&self, digest: &str) -> bool {
        let path = self.path(digest);
        if is_old(&path, TOUCH_INTERVAL).unwrap_or(false) {
            let file = File::options().append(true).open(&path);
            drop(file.and_then(|file| file.set_modified(SystemTime::now())));
        }
        path.exists()
    }

    /// A failure is not reported: the next call tries again, and an audit names what it lacks.
    pub fn keep(&self, policy: &Policy, home: &Path, masked: impl Fn(&str) -> String) {
        let digest = policy.digest();
        let path = self.path(&digest);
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
            home: home.to_string_lossy().into_owned(),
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

    /// Removes the policies that no call has used for this long. What it fails to remove is only clutter.
    pub(crate) fn prune(&self, unused_for: Duration) {
        for entry in entries(&self.dir).into_iter().flatten().flatten() {
            drop(remove_if_old(&entry.path(), unused_for + TOUCH_INTERVAL));
        }
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.dir.join(format!("{digest}.json"))
    }
}
