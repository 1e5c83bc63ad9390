//! What each run of an agent remembers between hook calls.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use interlock_core::text::sha256_hex;
use interlock_core::{Runtime, Session};
use interlock_os::write::{cautious, entries, open_making_folder};
use serde::{Deserialize, Serialize};

use crate::error::About;
use crate::keyed::{self, lock_stripe, prune_folder, remove_if_old};
use crate::{Durability, StoreError, document};

const SESSION_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    session: Session,
}

#[derive(Clone, Debug)]
pub struct Sessions {
    states: PathBuf,
    markers: PathBuf,
}

impl Sessions {
    pub fn new(data_dir: &Path) -> Self {
        Self { states: data_dir.join("sessions"), markers: data_dir.join("seen") }
    }

    /// The default for a session that has stored nothing. Takes no lock, since files are replaced whole.
    pub fn load(&self, runtime: Runtime, session_id: &str) -> Result<Session, StoreError> {
        read(&self.states.join(file_name(runtime, session_id)))
    }

    /// Applies `change` to the latest state, one process at a time. A file that does not load is left as it is.
    pub fn update(
        &self,
        runtime: Runtime,
        session_id: &str,
        change: impl FnOnce(&mut Session),
    ) -> Result<(), StoreError> {
        let name = file_name(runtime, session_id);
        let path = self.states.join(&name);
        let _lock = lock_stripe(&self.states, &name)?;
        let mut session = read(&path)?;
        change(&mut session);
        write(&path, session)
    }

    /// Puts `session` in the place of a file that is damaged or out of date, unless a newer interlock wrote that.
    pub fn restore(&self, runtime: Runtime, session_id: &str, session: Session) -> Result<(), StoreError> {
        let name = file_name(runtime, session_id);
        let path = self.states.join(&name);
        let _lock = lock_stripe(&self.states, &name)?;
        match read(&path) {
            Err(newer @ StoreError::NewerVersion { .. }) => Err(newer),
            _ => write(&path, session),
        }
    }

    /// True for exactly one of all the processes that ask about `key`.
    ///
    /// Also true when it cannot be told: recording a call twice is better than not recording it.
    pub fn insert_marker(&self, key: &str) -> bool {
        let marker = self.marker(key);
        match open_making_folder(&marker, cautious().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => !marker.is_file(),
            _ => true,
        }
    }

    pub fn contains_marker(&self, key: &str) -> bool {
        self.marker(key).is_file()
    }

    pub fn seen_at(&self, key: &str) -> Option<SystemTime> {
        self.marker(key).metadata().ok()?.modified().ok()
    }

    /// Undoes the first sight of `key`. True for exactly one process, if there was one.
    pub fn remove_marker(&self, key: &str) -> bool {
        fs::remove_file(self.marker(key)).is_ok()
    }

    /// Forgets the sessions last updated, and the keys first seen, at least this long ago.
    pub fn prune(&self, older_than: Duration) -> Result<(), StoreError> {
        for entry in entries(&self.markers).about(&self.markers)? {
            remove_if_old(&entry.about(&self.markers)?.path(), older_than)?;
        }
        prune_folder(&self.states, older_than)
    }

    fn marker(&self, key: &str) -> PathBuf {
        self.markers.join(sha256_hex(key.as_bytes()))
    }
}

fn file_name(runtime: Runtime, session_id: &str) -> String {
    keyed::file_name(&format!("{runtime}\n{session_id}"))
}

fn read(path: &Path) -> Result<Session, StoreError> {
    Ok(document::read(path, SESSION_VERSION)?.map(|stored: Stored| stored.session).unwrap_or_default())
}

fn write(path: &Path, session: Session) -> Result<(), StoreError> {
    document::write(path, &Stored { version: SESSION_VERSION, session }, Durability::Buffered)
}
