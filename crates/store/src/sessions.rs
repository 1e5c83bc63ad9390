//! What each run of an agent remembers between hook calls.

use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::{Runtime, Session};
use serde::{Deserialize, Serialize};

use crate::keyed::{self, lock_stripe, prune_folder};
use crate::{Durability, StoreError, document};

const SESSION_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    session: Session,
}

#[derive(Clone, Debug)]
pub struct Sessions {
    dir: PathBuf,
}

impl Sessions {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// The default for a session that has stored nothing. Takes no lock, since files are replaced
    /// whole.
    pub fn load(&self, runtime: Runtime, session_id: &str) -> Result<Session, StoreError> {
        read(&self.dir.join(file_name(runtime, session_id)))
    }

    /// Applies `change` to the latest state, one process at a time. A file that does not load is
    /// left as it is.
    pub fn update(
        &self,
        runtime: Runtime,
        session_id: &str,
        change: impl FnOnce(&mut Session),
    ) -> Result<(), StoreError> {
        let name = file_name(runtime, session_id);
        let path = self.dir.join(&name);
        let _lock = lock_stripe(&self.dir, &name)?;
        let mut session = read(&path)?;
        change(&mut session);
        write(&path, session)
    }

    /// Puts `session` in the place of a file that is damaged or out of date, unless a newer
    /// interlock wrote that.
    pub fn restore(
        &self,
        runtime: Runtime,
        session_id: &str,
        session: Session,
    ) -> Result<(), StoreError> {
        let name = file_name(runtime, session_id);
        let path = self.dir.join(&name);
        let _lock = lock_stripe(&self.dir, &name)?;
        match read(&path) {
            Err(newer @ StoreError::NewerVersion { .. }) => Err(newer),
            _ => write(&path, session),
        }
    }

    /// Forgets the sessions that were last updated at least this long ago.
    pub fn prune(&self, older_than: Duration) -> Result<(), StoreError> {
        prune_folder(&self.dir, older_than)
    }
}

fn file_name(runtime: Runtime, session_id: &str) -> String {
    keyed::file_name(&format!("{runtime}\n{session_id}"))
}

fn read(path: &Path) -> Result<Session, StoreError> {
    Ok(document::read(path, SESSION_VERSION)
        .map_err(|error| error.in_file(path))?
        .map(|stored: Stored| stored.session)
        .unwrap_or_default())
}

fn write(path: &Path, session: Session) -> Result<(), StoreError> {
    document::write(
        path,
        &Stored {
            version: SESSION_VERSION,
            session,
        },
        Durability::Buffered,
    )
}
