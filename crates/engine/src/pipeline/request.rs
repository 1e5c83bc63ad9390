//! One event on its way through the pipeline.
//!
//! A request keeps what has been learnt so far, so that a call can be refused and recorded if the
//! work does not finish.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use interlock_agents::{Decoded, Gate, Undecodable, capabilities};
use interlock_core::policy::Settings;
use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, CallIdentity, Event, Phase, ReceiptId};
use interlock_os::worker::Failure;
use interlock_os::{abort_handler, random};
use interlock_store::{DataFolder, Locations};
use jiff::Timestamp;
use serde_json::Value;

use super::apply_approvals::StoredApproval;
use super::receipt::{self, DecidedCall};
use super::session::OpenSession;
use super::{CallContext, Pipeline, Response, delivery};
use crate::evaluate::{Call, DEADLINE, Evaluation};
use crate::machine::Secrets;
use crate::policies::Policies;
use crate::{project, workspace};

/// The part of the deadline that a scan for threats leaves to the work after it.
const AFTER_SCAN: Duration = Duration::from_secs(3);
/// The same for a snapshot, which the scan follows.
const AFTER_SNAPSHOT: Duration = Duration::from_secs(4);

pub struct Request {
    pub pipeline: Pipeline,
    pub context: CallContext,
    /// The id of the receipt that this event may get.
    pub receipt: ReceiptId,
    pub time: Timestamp,
    started: Instant,
    input: OnceLock<Result<Decoded, Undecodable>>,
    roots: OnceLock<Vec<PathBuf>>,
    added_folders: OnceLock<Vec<PathBuf>>,
    policies: OnceLock<Arc<Policies>>,
}

impl Request {
    pub fn new(pipeline: Pipeline, context: CallContext) -> Self {
        Self {
            pipeline,
            context,
            receipt: random::receipt_id(),
            time: Timestamp::now(),
            started: Instant::now(),
            input: OnceLock::new(),
            roots: OnceLock::new(),
            added_folders: OnceLock::new(),
            policies: OnceLock::new(),
        }
    }

    pub fn locations(&self) -> &Locations {
        &self.pipeline.locations
    }

    pub fn data(&self) -> &DataFolder {
        &self.pipeline.locations.data
    }

    pub fn keep_input(&self, input: Result<Decoded, Undecodable>) -> &Result<Decoded, Undecodable> {
        match &input {
            Ok(Decoded { event, .. }) => {
                let stage = match event.phase {
                    Phase::Before(_) => "before",
                    Phase::After(..) => "after",
                    Phase::Lifecycle(_) => "about",
                };
                let subject = event.tool.as_deref().unwrap_or("the session");
                log::debug!(
                    "event {} from {}: {stage} {subject}",
                    self.receipt,
                    event.runtime
                );
            }
            Err(bad) => log::debug!("event {} cannot be read: {}", self.receipt, bad.cause),
        }
        self.input.get_or_init(|| input)
    }

    /// None if the event has not been read, or could not be.
    pub fn decoded(&self) -> Option<&Decoded> {
        self.input.get()?.as_ref().ok()
    }

    pub fn event(&self) -> Option<&Event> {
        Some(&self.decoded()?.event)
    }

    pub fn tool_input(&self) -> Option<&str> {
        self.decoded()?.input.as_deref()
    }

    /// Whether the agent reports the call as soon as it has started.
    pub fn is_sent_to_background(&self) -> bool {
        let input = self.tool_input().unwrap_or_default();
        let given = |key: &str| {
            let input: Value = serde_json::from_str(input).ok()?;
            Some(input.get(key)?.to_string())
        };
        let mut flags = self.gate().runtime().profile().background_flags.iter();
        flags.any(|(key, value)| input.contains(key) && given(key).is_some_and(|it| it == *value))
    }

    /// Even an event that cannot be read may name one.
    pub fn session_id(&self) -> Option<&str> {
        match self.input.get()? {
            Ok(decoded) => Some(&decoded.event.session),
            Err(bad) => bad.session.as_deref(),
        }
    }

    pub fn gate(&self) -> Gate {
        match self.input.get() {
            Some(Ok(Decoded { gate, .. }) | Err(Undecodable { gate, .. })) => *gate,
            None => Gate::before_tool(self.pipeline.entry),
        }
    }

    /// The policies depend on the session's folders, so this comes first.
    pub fn open_session<'a>(&self, event: &'a Event) -> OpenSession<'a> {
        let session = OpenSession::open(self.locations(), event);
        self.roots.get_or_init(|| session.state.roots.clone());
        self.added_folders
            .get_or_init(|| session.state.added_folders(self.time));
        session
    }

    /// Empty until the session is open.
    pub fn roots(&self) -> &[PathBuf] {
        self.roots.get().map_or(&[], Vec::as_slice)
    }

    /// The folders that the session was given or approved.
    pub fn added_folders(&self) -> &[PathBuf] {
        self.added_folders.get().map_or(&[], Vec::as_slice)
    }

    /// The roots, and every other folder in which the session works as in its project.
    pub fn workspace(&self) -> Vec<PathBuf> {
        let policy = &self.policies().policy;
        workspace::folders(
            self.roots(),
            self.added_folders(),
            policy,
            &self.locations().home,
        )
    }

    pub fn project(&self) -> Option<&Path> {
        project::of_call(
            self.roots(),
            self.event()?.cwd.as_deref(),
            &self.locations().home,
        )
    }

    /// They are loaded once, for the folders known then. So a session must be opened first.
    pub fn policies(&self) -> &Policies {
        if let Some(policies) = self.policies.get() {
            return policies;
        }
        // Outside the cell, so that a load that hangs blocks nobody else.
        let loaded = self
            .pipeline
            .caller
            .policies(self.locations(), self.roots());
        self.policies.get_or_init(|| loaded)
    }

    pub fn settings(&self) -> Settings {
        self.policies().policy.settings()
    }

    pub fn scan_deadline(&self) -> Instant {
        self.started + DEADLINE - AFTER_SCAN
    }

    pub fn snapshot_deadline(&self) -> Instant {
        self.started + DEADLINE - AFTER_SNAPSHOT
    }

    pub fn call<'a>(&'a self, event: &'a Event, action: &'a Action) -> Call<'a> {
        Call {
            tool: event.tool.as_deref(),
            input: self.tool_input(),
            listing: Some(&self.context.listing),
            other_folders: &self.context.folders,
            scan_deadline: Some(self.scan_deadline()),
            ..Call::new(action, event.cwd.as_deref(), self.project(), self.time)
        }
    }

    /// For an event that the agent waits for a verdict on: a pass so far, with any warnings about
    /// the policy.
    pub fn empty_response(&self) -> Response {
        let mut response = Response::silent(self.gate());
        self.pause_after(&mut response);
        for problem in &self.policies().problems {
            response.warn(problem);
        }
        response
    }

    /// Keeps the process alive after its answer, for an agent that would otherwise lose it.
    pub fn pause_after(&self, response: &mut Response) {
        if capabilities(self.gate().runtime()).loses_fast_answers {
            let settings = self.settings().of_agent(self.gate().runtime());
            response.pause = Duration::from_millis(settings.pause_ms.into());
        }
    }

    /// The response to an evaluation that no approval and no later hook has a say in.
    pub fn final_response(&self, evaluation: &Evaluation) -> Response {
        let mut response = self.empty_response();
        if let Some(delivered) = delivery::fit(self, None, evaluation) {
            response.set_verdict(delivered);
        }
        response
    }

    pub fn leave_consent(&self, call: &CallIdentity<'_>, response: &Response) {
        self.pipeline
            .caller
            .leave_consent(self.data(), call, response);
    }

    pub fn prepare_to_refuse_on_abort(&self) {
        self.pipeline.prepare_for_abort(|| {
            self.final_response(&Evaluation::from(&abort_handler::failure()))
        });
    }

    /// The response to a call that could not be judged.
    pub fn refuse(&self, failure: &Failure) -> Response {
        if !self.gate().can_block() {
            return Response::silent(self.gate());
        }
        let action = match self.event().map(|event| &event.phase) {
            Some(Phase::Before(action)) => Some(action),
            _ => None,
        };
        // Not the current ones: the search for secret files may be what took too long.
        let secrets = Secrets::new(self.locations(), &self.workspace()).indexed();
        self.refuse_with(failure, action, secrets.into())
    }

    /// The last resort, which touches neither the disk nor the call's text.
    pub fn refuse_without_reading(&self, failure: &Failure) -> Response {
        self.policies.get_or_init(Arc::default);
        self.refuse_with(failure, None, Arc::default())
    }

    fn refuse_with(
        &self,
        failure: &Failure,
        action: Option<&Action>,
        secrets: Arc<KnownSecrets>,
    ) -> Response {
        let evaluation = Evaluation::from(failure);
        let mut response = self.final_response(&evaluation);
        let decided = DecidedCall {
            action,
            evaluation,
            secrets,
        };
        receipt::add_decision(self, decided, StoredApproval::None, &mut response);
        response
    }
}
