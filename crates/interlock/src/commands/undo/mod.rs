//! `undo`: puts back what a call changed.
//!
//! An agent may run it. The hook then judges the writes that it would make, and reads these options
//! to know them: see `programs/undo.rs` in `interlock-effects`.

pub mod diff;
mod list;
mod summary;

use std::io::{self, BufRead, Read, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use interlock_effects::{OnConflict, UndoCalls, UndoRequest};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_engine::undo::Undo;
use interlock_engine::undo::history::NotFound;
use interlock_engine::undo::plan::Plan;
use interlock_store::Locations;

use self::summary::Names;
use super::history::id_start;
use super::options::resolved;
use crate::output::{Form, Status, Stdout, say, warn};

const MAX_ANSWER_LENGTH: u64 = 100;

#[derive(Args)]
pub struct UndoArgs {
    /// A call's id, or its start [default: the latest call that changed something in this project]
    id: Option<String>,
    /// Undo every call of a session [default: the latest one in this project]
    #[arg(long, value_name = "ID", num_args = 0..=1, conflicts_with = "id")]
    session: Option<Option<String>>,
    /// Only this file or folder; can be given more than once
    #[arg(long, value_name = "PATH")]
    path: Vec<PathBuf>,
    /// List the calls that can be undone
    #[arg(long, conflicts_with_all = ["id", "diff", "dry_run", "force"])]
    list: bool,
    /// How many to list
    #[arg(
        short = 'n',
        long,
        value_name = "COUNT",
        default_value = "20",
        requires = "list"
    )]
    limit: NonZeroUsize,
    /// Print each listed call as one line of JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// Show how the files would change, and change nothing
    #[arg(long)]
    diff: bool,
    /// Show the summary, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also replace what has changed again since; this too can be undone
    #[arg(long)]
    force: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn undo(args: &UndoArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let request = args.request()?;
    let project = project::widen(&request.folder, &locations.home);
    let undo = Undo::new(&locations);
    let history = undo.history(None);
    for problem in &history.problems {
        warn(problem);
    }
    let names = Names {
        project: &project,
        locations: &locations,
    };
    if args.list {
        return list::print(
            &history,
            &request,
            args.limit.get(),
            Form::json_if(args.json),
            &names,
        );
    }
    let calls = match history.select(&request) {
        Err(error) if error.is::<NotFound>() => {
            warn(error);
            return Ok(Status::Finding);
        }
        calls => calls?,
    };
    let mut plan = Plan::new(calls, request.on_conflict);
    summary::print_plan(&plan, &names)?;
    if args.diff {
        diff::print(&plan, &names)?;
    }
    let has_obstacles = |plan: &Plan| plan.steps.iter().any(|step| step.obstacle.is_some());
    if plan.possible_steps().next().is_none() {
        say!("`interlock undo --list` has the earlier calls.")?;
    }
    if args.diff || args.dry_run || plan.possible_steps().next().is_none() {
        return Ok(Status::finding_if(has_obstacles(&plan)));
    }
    if !args.yes && !confirms()? {
        say!("Nothing was changed. With --yes it does not ask.")?;
        return Ok(Status::Finding);
    }

    let policies = Policies::load(&locations, std::slice::from_ref(&project), Copies::Leave);
    let was_possible: Vec<bool> = plan
        .steps
        .iter()
        .map(|step| step.obstacle.is_none())
        .collect();
    let id = undo.restore(
        &mut plan,
        &project,
        request.on_conflict,
        &policies.policy.settings().undo,
    )?;
    let attempted = plan
        .steps
        .iter()
        .zip(was_possible)
        .filter(|(_, was_possible)| *was_possible);
    summary::print_result(attempted.map(|(step, _)| step), id.as_ref(), &names)?;
    Ok(Status::finding_if(has_obstacles(&plan)))
}

impl UndoArgs {
    fn request(&self) -> Result<UndoRequest> {
        Ok(UndoRequest {
            calls: match (&self.id, &self.session) {
                (Some(id), _) => UndoCalls::One(id_start(id)?),
                (None, Some(Some(session))) => UndoCalls::Session(session.clone()),
                (None, Some(None)) => UndoCalls::LatestSession,
                (None, None) => UndoCalls::Latest,
            },
            folder: project::current_folder()?,
            paths: self
                .path
                .iter()
                .map(|path| resolved(path))
                .collect::<io::Result<_>>()
                .context("--path names no file")?,
            on_conflict: if self.force {
                OnConflict::Overwrite
            } else {
                OnConflict::Skip
            },
        })
    }
}

fn confirms() -> io::Result<bool> {
    write!(Stdout, "Go ahead? [y/N] ")?;
    Stdout.flush()?;
    let mut answer = Vec::new();
    io::stdin()
        .lock()
        .take(MAX_ANSWER_LENGTH)
        .read_until(b'\n', &mut answer)?;
    if !answer.ends_with(b"\n") {
        say!("")?;
    }
    Ok(crate::person::is_yes(&answer))
}
