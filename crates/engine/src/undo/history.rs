//! The calls that can be undone, and which of them a request means.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use interlock_core::ReceiptId;
use interlock_core::text::{escape, shown};
use interlock_effects::{UndoCalls, UndoRequest};
use interlock_store::StoreError;
use interlock_store::snapshots::Stage;
use interlock_store::snapshots::format::{
    Author, ChangedPath, Changes, FileState, Header, Origin, Role,
};
use jiff::SignedDuration;

use super::clock::Clock;
use super::content::Contents;
use super::{Undo, authors};
use crate::project;

/// How long before another a call may have started, and still run beside it.
const OVERLAP: SignedDuration = SignedDuration::from_mins(5);
const MAX_OVERLAPPING: usize = 500;

/// A call, or an undo, with what it changed.
pub struct PastCall {
    pub header: Header,
    pub changes: Changes,
    pub ending: Ending,
    pub(super) contents: Contents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Reported,
    /// Its changes are found by comparing with the files as they are now.
    Unreported,
}

#[derive(Debug, thiserror::Error)]
pub enum NotFound {
    #[error("no call has changed anything here that can be undone")]
    Nothing,
    #[error("no call has changed {} in a way that can be undone", shown(.0))]
    Path(PathBuf),
    #[error("{} has nothing to undo: it is no call's id, the call changed no file, or its snapshot has expired", escape(.0))]
    Call(String),
    #[error("no session that starts with {} has anything to undo", escape(.0))]
    Session(String),
    #[error("{} is the start of more than one id", escape(.0))]
    Ambiguous(String),
}

pub struct History<'a> {
    undo: &'a Undo,
    deadline: Option<Instant>,
    /// Newest first.
    headers: Vec<Header>,
    /// Snapshots that cannot be read.
    pub problems: Vec<StoreError>,
}

impl Undo {
    /// After the deadline, calls that were not reported are left out.
    pub fn history(&self, deadline: Option<Instant>) -> History<'_> {
        let mut history = History {
            undo: self,
            deadline,
            headers: Vec::new(),
            problems: Vec::new(),
        };
        // Open ones first, so that one that is closed meanwhile is not missed.
        for header in [Stage::Open, Stage::Closed]
            .into_iter()
            .flat_map(|stage| self.store.headers(stage))
        {
            match header {
                Ok(header) => history.headers.push(header),
                Err(error) => history.problems.push(error),
            }
        }
        history
            .headers
            .sort_by_key(|header| Reverse((header.time, header.id.clone())));
        history.headers.dedup_by(|one, other| one.id == other.id);
        history
    }

    /// Whether `interlock undo` would find anything that this call has changed.
    pub fn can_undo(&self, id: &ReceiptId) -> bool {
        if !self.store.has(Stage::Open, id) {
            return self.store.has(Stage::Closed, id);
        }
        let history = self.history(None);
        let header = history
            .headers
            .iter()
            .find(|header| header.id == *id && history.is_worth_loading(header, &header.project));
        header
            .and_then(|header| history.load(header, &[]).ok()?)
            .is_some_and(|call| call.has_own_changes())
    }

    fn past_call(&self, id: &ReceiptId) -> Result<Option<PastCall>, StoreError> {
        let open = self.store.listing(id);
        let (header, changes, ending) = match self.store.changes(Stage::Closed, id)? {
            Some((header, changes)) => (header, changes, Ending::Reported),
            None => {
                let Some((header, listing)) = open? else {
                    return Ok(None);
                };
                let changes = self.unreported_changes(&header, &listing, Clock::unhurried());
                (header, changes, Ending::Unreported)
            }
        };
        let contents = Contents::new(
            self,
            id,
            changes.repositories.iter().map(|it| it.folder.clone()),
        );
        Ok(Some(PastCall {
            header,
            changes,
            ending,
            contents,
        }))
    }
}

impl PastCall {
    /// A held call that was never reported was most likely refused.
    fn has_own_changes(&self) -> bool {
        (self.ending == Ending::Reported || self.header.origin != Origin::Held)
            && self.changes.paths.iter().any(is_own)
    }

    /// From a home, only the calls of sessions that were started there.
    fn is_about(&self, project: &Path, home: &Path) -> bool {
        let may_reach_it = project::is_project(project, home) || !self.header.project.is_absolute();
        self.header.project == project
            || (may_reach_it
                && self
                    .changes
                    .paths
                    .iter()
                    .any(|change| change.path.starts_with(project)))
    }

    /// An undo that was cut short is finished by running it again, and the call that runs this undo
    /// is not what it is meant for.
    fn is_unfinished_undo(&self) -> bool {
        matches!(self.header.origin, Origin::Undo | Origin::RunsUndo)
            && self.ending == Ending::Unreported
    }
}

fn is_own(change: &ChangedPath) -> bool {
    change.author != Author::Unknown
        || (change.after == FileState::Absent && !matches!(change.role, Role::Git(_)))
}

impl History<'_> {
    /// Those that changed something in the request's project, or at its paths. Newest first.
    pub fn calls_here<'r>(
        &'r self,
        request: &'r UndoRequest,
    ) -> impl Iterator<Item = PastCall> + 'r {
        let project = project::widen(&request.folder, &self.undo.home);
        let may_be_here = {
            let project = project.clone();
            move |header: &&Header| self.is_worth_loading(header, &project)
        };
        self.headers
            .iter()
            .filter(may_be_here)
            .filter_map(|header| self.load(header, &request.paths).ok()?)
            .filter(move |call| {
                call.has_own_changes()
                    && (!request.paths.is_empty() || call.is_about(&project, &self.undo.home))
            })
    }

    /// An open snapshot costs a walk of its project.
    fn is_worth_loading(&self, header: &Header, project: &Path) -> bool {
        let is_elsewhere = header.project.is_absolute() && !project.starts_with(&header.project);
        let is_late = self
            .deadline
            .is_some_and(|deadline| Instant::now() > deadline);
        !(is_elsewhere || is_late || header.origin == Origin::Held)
            || self.undo.store.has(Stage::Closed, &header.id)
    }

    /// Oldest first.
    pub fn select(&self, request: &UndoRequest) -> anyhow::Result<Vec<Rc<PastCall>>> {
        let calls = match &request.calls {
            UndoCalls::Latest => vec![self.latest(request, |_| true)?],
            UndoCalls::One(start) => vec![self.by_id(start, request)?],
            UndoCalls::Session(start) => self.of_session(self.session_named(start)?, request)?,
            UndoCalls::LatestSession => {
                let latest = self.latest(request, |call| call.header.session.is_some())?;
                self.of_session(
                    latest.header.session.as_deref().unwrap_or_default(),
                    request,
                )?
            }
        };
        Ok(calls.into_iter().map(Rc::new).collect())
    }

    /// A call that changed only temp files is taken if there is no other.
    fn latest(
        &self,
        request: &UndoRequest,
        fits: fn(&PastCall) -> bool,
    ) -> Result<PastCall, NotFound> {
        let mut in_temp = None;
        for call in self
            .calls_here(request)
            .filter(|call| fits(call) && !call.is_unfinished_undo())
        {
            if call
                .changes
                .paths
                .iter()
                .any(|change| change.role != Role::Temp)
            {
                return Ok(call);
            }
            in_temp.get_or_insert(call);
        }
        in_temp.ok_or_else(|| match &request.paths[..] {
            [only] => NotFound::Path(only.clone()),
            _ => NotFound::Nothing,
        })
    }

    fn by_id(&self, start: &str, request: &UndoRequest) -> anyhow::Result<PastCall> {
        let start = start.trim().to_lowercase();
        let mut fitting = self
            .headers
            .iter()
            .filter(|header| header.id.as_str().starts_with(&start));
        let header = fitting
            .next()
            .ok_or_else(|| NotFound::Call(start.clone()))?;
        if fitting.next().is_some() {
            return Err(NotFound::Ambiguous(start.clone()).into());
        }
        let call = self
            .load(header, &request.paths)?
            .filter(|call| !call.changes.paths.is_empty());
        Ok(call.ok_or(NotFound::Call(start.clone()))?)
    }

    fn session_named<'s>(&'s self, start: &'s str) -> Result<&'s str, NotFound> {
        let sessions = self
            .headers
            .iter()
            .filter_map(|header| header.session.as_deref());
        let mut fitting: Vec<&str> = sessions
            .filter(|session| session.starts_with(start))
            .collect();
        fitting.sort_unstable();
        fitting.dedup();
        match fitting[..] {
            [] => Err(NotFound::Session(start.to_owned())),
            [only] => Ok(only),
            [first, ..] if first == start => Ok(first),
            _ => Err(NotFound::Ambiguous(start.to_owned())),
        }
    }

    fn of_session(&self, session: &str, request: &UndoRequest) -> anyhow::Result<Vec<PastCall>> {
        let mut calls = Vec::new();
        for header in self
            .headers
            .iter()
            .rev()
            .filter(|header| header.session.as_deref() == Some(session))
            .filter(|header| self.is_worth_loading(header, &header.project))
        {
            calls.extend(
                self.load(header, &request.paths)?
                    .filter(PastCall::has_own_changes),
            );
        }
        if calls.is_empty() {
            return Err(NotFound::Session(session.to_owned()).into());
        }
        Ok(calls)
    }

    fn load(&self, header: &Header, paths: &[PathBuf]) -> Result<Option<PastCall>, StoreError> {
        let Some(mut call) = self.undo.past_call(&header.id)? else {
            return Ok(None);
        };
        if !paths.is_empty() {
            // A path stands for files of the worktree, and not for the repository beside them.
            let is_wanted = |change: &ChangedPath| {
                let is_git = matches!(change.role, Role::Git(_));
                paths.iter().any(|path| {
                    change.path.starts_with(path)
                        && (!is_git || path.iter().any(|name| name == ".git"))
                })
            };
            call.changes.paths.retain(is_wanted);
        }
        let may_be_others = |change: &ChangedPath| {
            call.ending == Ending::Unreported || change.author != Author::Call
        };
        if call.changes.paths.iter().any(may_be_others) {
            self.leave_out_others(&mut call);
        }
        Ok(Some(call))
    }

    /// Takes out what another call is known to have done while this one ran.
    fn leave_out_others(&self, call: &mut PastCall) {
        let start = call.header.time;
        let end = call.changes.ended;
        let id = call.header.id.clone();
        let beside = self
            .headers
            .iter()
            .rev()
            .filter(|other| other.id != id && other.time > start - OVERLAP && other.time < end);
        let closed = beside
            .take(MAX_OVERLAPPING)
            .filter_map(|other| self.undo.store.changes(Stage::Closed, &other.id).ok()?);
        authors::leave_out_others(call, closed);
    }
}
