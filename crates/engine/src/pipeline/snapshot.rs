//! The snapshot that is taken before a call, and closed at its report.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use interlock_agents::ToolOutput;
use interlock_core::stakes::{Coverage, Stakes};
use interlock_core::text::escape;
use interlock_core::{Event, Outcome, Phase, Reported, Verdict};
use interlock_store::snapshots::Stage;
use interlock_store::snapshots::format::{Header, Origin};
use jiff::Timestamp;

use super::Response;
use super::request::Request;
use crate::evaluate::{Evaluation, Keeper, is_about_local_work};
use crate::undo::capture::Snapshot;
use crate::undo::{Undo, limits};
use crate::{binary_path, probes};

/// For what earlier calls have left to do.
const CATCH_UP: Duration = Duration::from_secs(1);

/// Each showing of a call takes one, since the agent may heed any one of the answers. It is
/// dropped again unless it is confirmed.
pub struct PendingSnapshot<'a> {
    request: &'a Request,
    event: &'a Event,
    taken: RefCell<Option<Snapshot>>,
}

impl<'a> PendingSnapshot<'a> {
    pub fn new(request: &'a Request, event: &'a Event) -> Self {
        Self {
            request,
            event,
            taken: RefCell::new(None),
        }
    }

    /// For the showing that is recorded, once its answer is final.
    pub fn confirm(&self, evaluation: &Evaluation, response: &mut Response) {
        let answer = response.reply.verdict;
        let is_kept = |_: &mut Snapshot| answer != Verdict::Deny && !self.is_probe();
        let Some(mut snapshot) = self.taken.borrow_mut().take_if(is_kept) else {
            return;
        };
        snapshot.set_origin(self.origin(&evaluation.analysis.stakes, answer));
        let decision = &evaluation.decision;
        if self.request.settings().undo.pass_local_work
            && snapshot.coverage == Coverage::Complete
            && decision.verdict.is_pass()
            && decision.matches.iter().any(is_about_local_work)
        {
            let interlock = binary_path::command_name();
            response.warn(format_args!(
                "this discards local work. To bring it back: {interlock} undo {}",
                snapshot.header.id
            ));
        }
    }

    fn is_probe(&self) -> bool {
        matches!(&self.event.phase, Phase::Before(action)
            if probes::is_expected(self.request.data(), self.event.runtime, action))
    }

    fn origin(&self, stakes: &Stakes, answer: Verdict) -> Origin {
        if stakes.runs_undo {
            Origin::RunsUndo
        } else if stakes.has_background || self.request.is_sent_to_background() {
            Origin::Background
        } else if answer.is_pass() {
            Origin::Passed
        } else {
            Origin::Held
        }
    }
}

impl Keeper for PendingSnapshot<'_> {
    fn keep(&self, stakes: &Stakes, verdict: Verdict) -> Option<Coverage> {
        let request = self.request;
        let settings = request.settings().undo;
        let undo = Undo::new(request.locations());
        if let Some(unreported) = undo.store.follow_on(&self.event.session, &request.receipt) {
            undo.note_interim(&unreported, &settings, Instant::now() + CATCH_UP);
        }
        // Reports collect sooner, where no verdict waits for it.
        if undo
            .store
            .is_over(limits(&settings).max_bytes, request.time)
        {
            undo.collect(&settings, Instant::now() + CATCH_UP);
        }
        let header = Header {
            id: request.receipt.clone(),
            time: Timestamp::now(),
            origin: self.origin(stakes, verdict),
            session: Some(self.event.session.clone()),
            project: request.project().map(ToOwned::to_owned).unwrap_or_default(),
        };
        let snapshot = undo.take(header, stakes, &settings, request.snapshot_deadline())?;
        let coverage = snapshot.coverage.clone();
        self.taken.replace(Some(snapshot));
        Some(coverage)
    }
}

impl std::fmt::Debug for PendingSnapshot<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "the snapshot {}", self.request.receipt)
    }
}

impl Drop for PendingSnapshot<'_> {
    fn drop(&mut self) {
        if let Some(snapshot) = self.taken.take() {
            self.request.data().snapshots().discard(&snapshot.header.id);
        }
    }
}

/// Leaves of a reported call's snapshot only what the call has changed.
pub fn close(
    request: &Request,
    reported: &Reported,
    output: Option<&ToolOutput>,
    response: &mut Response,
) {
    let store = request.data().snapshots();
    let Some(id) = reported
        .pairs_with
        .as_ref()
        .map(|it| &it.receipt)
        .filter(|id| store.has(Stage::Open, id))
    else {
        return;
    };
    if reported.outcome == Outcome::Refused {
        return store.discard(id);
    }
    let settings = request.settings().undo;
    let undo = Undo::new(request.locations());
    if output.is_some_and(|output| goes_on(reported, output)) {
        undo.move_to_background(id);
    }
    if let Err(error) = undo.close(id, &settings, request.snapshot_deadline()) {
        response.warn(format_args!(
            "this call's snapshot stays open: {}",
            escape(&error.to_string())
        ));
    }
    if store.is_collection_due(limits(&settings), request.time) {
        undo.collect(&settings, Instant::now() + CATCH_UP);
    }
}

fn goes_on(reported: &Reported, output: &ToolOutput) -> bool {
    let signs = reported.runtime.profile().background_signs;
    signs.iter().any(|sign| {
        output.body().get(sign).is_some() || output.texts().iter().any(|text| text.contains(sign))
    })
}

/// Expires snapshots even for an agent that reports no calls.
pub fn at_session_end(request: &Request, event: &Event) {
    let settings = request.settings().undo;
    let undo = Undo::new(request.locations());
    if let Some(unreported) = undo.store.follow_on(&event.session, &request.receipt) {
        undo.note_interim(&unreported, &settings, Instant::now() + CATCH_UP);
    }
    if undo
        .store
        .is_collection_due(limits(&settings), request.time)
    {
        undo.collect(&settings, Instant::now() + CATCH_UP);
    }
}
