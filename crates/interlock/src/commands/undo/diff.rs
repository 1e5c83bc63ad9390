//! `undo --diff`: from each file as it is now to the file that would be restored.
//!
//! An agent may run it, so a secret file is never shown, and credentials in any other are masked.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use interlock_core::Runtime;
use interlock_core::secrets::{KnownSecrets, mask_output};
use interlock_engine::machine::Secrets;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::undo::is_secret;
use interlock_engine::undo::plan::{Action, Plan, Step};
use interlock_engine::{project, workspace};
use interlock_os::read;
use interlock_store::Locations;
use interlock_store::snapshots::format::{FileState, Privacy};

use super::summary::Names;
use crate::diff::hunks;
use crate::output::{Tone, say};

const MAX_BYTES: u64 = 2 << 20;

pub fn print(plan: &Plan, names: &Names<'_>) -> io::Result<()> {
    let known = known_secrets(plan, names.project, names.locations);
    for step in plan.steps.iter().filter(|step| has_text(step)) {
        let name = |state: &FileState| match state {
            FileState::Absent => "/dev/null".to_owned(),
            _ => names.of_path(&step.path),
        };
        say!(
            "\n{}",
            Tone::Strong.paint(format!(
                "--- {}\n+++ {}",
                name(&step.now),
                name(&step.wanted)
            ))
        )?;
        match texts(step, &known) {
            Ok([now, wanted]) => hunks(&now, &wanted)
                .iter()
                .try_for_each(|line| say!("{line}"))?,
            Err(why) => say!("({why})")?,
        }
    }
    Ok(())
}

/// Those of every folder from which the calls could have copied one.
pub fn known_secrets(plan: &Plan, project: &Path, locations: &Locations) -> Arc<KnownSecrets> {
    let policy = Policies::load(locations, &[], Copies::Leave).policy;
    let mut projects = workspace::folders(&[project.to_owned()], &[], &policy, &locations.home);
    let headers = plan.calls.iter().map(|call| &call.header);
    let sessions: BTreeSet<_> = headers.map(|it| (&it.project, &it.session)).collect();
    for (root, session) in sessions {
        let session = session.as_deref().unwrap_or_default();
        // A snapshot does not name its agent.
        for runtime in Runtime::hooked() {
            projects.extend(workspace::of_session(
                locations, runtime, session, root, &policy,
            ));
        }
    }
    let changed = plan.steps.iter().filter_map(|step| step.path.parent());
    let around = changed.map(|folder| project::widen(folder, &locations.home));
    projects.extend(around.filter(|root| root.join(".git").exists()));
    projects.retain(|project| project.is_absolute());
    projects.sort();
    projects.dedup();
    Secrets::new(locations, &projects).current()
}

pub fn has_text(step: &Step) -> bool {
    let is_file =
        |state: &FileState| matches!(state, FileState::File { .. } | FileState::Link { .. });
    matches!(step.action, Action::Restore | Action::Remove)
        && step.git_folder().is_none()
        && (is_file(&step.now) || is_file(&step.wanted))
}

/// The file as it is now and as it would be restored, or why neither is shown.
pub fn texts(step: &Step, known: &KnownSecrets) -> Result<[String; 2], &'static str> {
    const SECRET: &str = "a secret file, which is not shown";
    if step
        .wanted
        .stored()
        .is_some_and(|stored| stored.privacy == Privacy::Secret)
    {
        return Err(SECRET);
    }
    let now = bytes_of(&step.now, || read::read_start(&step.path, MAX_BYTES))?;
    let wanted = bytes_of(&step.wanted, || {
        let mut bytes = Vec::new();
        step.copy_wanted(&mut bytes).map(|()| bytes)
    })?;
    if now.contains(&0) || wanted.contains(&0) {
        return Err("a binary file");
    }
    let mut texts = [now, wanted].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for text in &mut texts {
        if is_secret(&step.path, || Some(text.clone())) {
            return Err(SECRET);
        }
        mask_output(text, known, &|_| false);
    }
    Ok(texts)
}

fn bytes_of(
    state: &FileState,
    read: impl FnOnce() -> io::Result<Vec<u8>>,
) -> Result<Vec<u8>, &'static str> {
    match state {
        FileState::File { stamp, .. } if stamp.size > MAX_BYTES => Err("too large to show"),
        FileState::File { .. } => read().map_err(|_| "it cannot be read"),
        FileState::Link { target } => Ok(format!("a link to {}\n", target.display()).into_bytes()),
        FileState::Absent | FileState::Folder { .. } | FileState::Excluded => Ok(Vec::new()),
    }
}
