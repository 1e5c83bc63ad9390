//! The files that a session changed, each from before the session to now.

use std::collections::BTreeMap;
use std::path::Path;

use interlock_core::policy::Scope;
use interlock_core::text::{shell_quote, shorten, slashed};
use interlock_effects::OnConflict;
use interlock_engine::undo::plan::Plan;
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use super::call::tame;
use super::session::Session;
use crate::commands::report::session::activity;
use crate::commands::undo::diff::{has_text, known_secrets, texts};
use crate::diff::plain_hunks;

const MAX_FILES: usize = 200;
const MAX_LINES: usize = 400;
const MAX_LINE_LENGTH: usize = 400;

#[derive(Serialize)]
pub struct Changes {
    files: Vec<ChangedFile>,
    files_left_out: usize,
    /// None if there is nothing to put back.
    undo: Option<String>,
}

#[derive(Serialize)]
struct ChangedFile {
    path: String,
    /// The lines of a unified diff, masked.
    diff: Vec<String>,
    /// Why there is no diff, or only a part.
    note: Option<String>,
}

pub fn of(session: &Session, locations: &Locations) -> Changes {
    let foreseen = session.activity();
    let project = foreseen.projects.first().map(AsRef::as_ref);
    let plan = Plan::new(
        activity::snapshots(&session.id, locations),
        OnConflict::Skip,
    );
    let known = known_secrets(&plan, project.unwrap_or(Path::new("")), locations);

    // A file that no snapshot holds is listed too, since a call was to change it.
    let mut steps: BTreeMap<String, _> = foreseen
        .files_changed
        .keys()
        .map(|path| (path.clone(), None))
        .collect();
    for step in plan.steps.iter().filter(|step| has_text(step)) {
        steps.insert(slashed(&step.path).into_owned(), Some(step));
    }
    let scope = Scope::new(&locations.home, project, Timestamp::now());
    let mut files = Vec::new();
    for (path, step) in steps.iter().take(MAX_FILES) {
        let texts = step.map_or(Err("no difference is on record"), |step| {
            texts(step, &known)
        });
        let (diff, note) = match texts {
            Ok([now, before]) => bounded(plain_hunks(&before, &now)),
            Err(why) => (Vec::new(), Some(why.to_owned())),
        };
        let path = tame(&scope.short_path(path));
        files.push(ChangedFile { path, diff, note });
    }
    let undo = format!("interlock undo --session {}", shell_quote(&session.id));
    Changes {
        files_left_out: steps.len() - files.len(),
        files,
        undo: plan.possible_steps().next().map(|_| tame(&undo)),
    }
}

fn bounded(lines: Vec<String>) -> (Vec<String>, Option<String>) {
    let left_out = lines.len().saturating_sub(MAX_LINES);
    let kept = lines.iter().take(MAX_LINES);
    let kept = kept.map(|line| shorten(line, MAX_LINE_LENGTH)).collect();
    (
        kept,
        (left_out > 0).then(|| format!("{left_out} more lines are not shown")),
    )
}
