//! `allow`, `trust` and `mode`: a person's changes to what the policy lets through.

mod allow;
mod exceptions;
mod mode;
mod narrowest;
mod policy_text;
mod trust;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use interlock_core::text::shown;
use interlock_core::{Entry, Receipt, Tuning};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_os::edits::{self, Edit};
use interlock_os::random;
use interlock_store::{Durability, Locations};
use jiff::Timestamp;

use crate::diff::diff;
use crate::output::{Status, say, warn};
use crate::person::Person;

pub use self::allow::{AllowArgs, allow};
pub use self::mode::{ModeArgs, mode};
pub use self::trust::{TrustArgs, trust};

/// One edit, and what its receipt will say.
struct Change {
    edit: Edit,
    tuning: Tuning,
}

impl Change {
    fn show(&self) -> io::Result<()> {
        say!("{}\n", diff(&self.edit).join("\n"))
    }

    /// For a change that loosens.
    fn offer(
        &self,
        person: &Person,
        question: &str,
        locations: &Locations,
        done: &str,
    ) -> Result<Status> {
        if !person.confirms(question)? {
            say!("Nothing was changed.")?;
            return Ok(Status::Finding);
        }
        let status = self.make(locations)?;
        say!("{done}")?;
        Ok(status)
    }

    fn make(&self, locations: &Locations) -> Result<Status> {
        edits::apply([&self.edit])?;
        // Otherwise a last good copy could bring back what has just been taken out.
        let trusted = if let Tuning::Trust { project, .. } = &self.tuning {
            std::slice::from_ref(project)
        } else {
            &[]
        };
        Policies::load(locations, trusted, Copies::Refresh);

        let id = random::receipt_id();
        let receipt = Receipt::new(id, Timestamp::now(), Entry::Tuning(self.tuning.clone()));
        let recorded = locations.data.ledger().append(&receipt, Durability::Synced);
        if let Err(error) = &recorded {
            warn(format_args!(
                "the change was made, but its receipt could not be written: {error}"
            ));
        }
        Ok(Status::finding_if(recorded.is_err()))
    }
}

/// The project that holds a folder, named as the hook names it.
fn project_at(folder: &Path, locations: &Locations) -> Result<PathBuf> {
    let folder = folder
        .strip_prefix("~")
        .map_or(folder.to_owned(), |rest| locations.home.join(rest));
    let folder = std::path::absolute(&folder)
        .with_context(|| format!("{} names no folder", shown(&folder)))?;
    let root = project::widen(&folder, &locations.home);
    ensure!(
        project::is_project(&root, &locations.home),
        "{} is not a project: a home or `/` never is",
        shown(&root)
    );
    Ok(root)
}
