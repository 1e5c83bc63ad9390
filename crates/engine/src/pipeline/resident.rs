//! The pipeline in a process that sees both ends of every call of one session, as the MCP gateway
//! does.
//!
//! It keeps policies and secret values between calls, and pairs outcomes in memory.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use interlock_agents::{Client, Decoded, Gate, ToolOutput, Undecodable};
use interlock_core::secrets::KnownSecrets;
use interlock_core::{
    Action, CallIdentity, Consent, Decision, Event, Lifecycle, Mode, Phase, Runtime,
};
use interlock_os::file_cache::FileCache;
use interlock_os::worker::locked;
use interlock_store::{DataFolder, Locations, project_policy};
use jiff::SignedDuration;

use super::caller::{Caller, PairingSource, Recording};
use super::{CallContext, Input, Pipeline, Response, Revised, consent};
use crate::evaluate::DEADLINE;
use crate::machine::Secrets;
use crate::policies::{Copies, Policies};
use crate::project;
use crate::threats::Scanner;

/// Every MCP call renews its session's label, which is stored no more often than this.
const LABEL_RENEWAL: SignedDuration = SignedDuration::from_secs(10);

pub struct Resident {
    pipeline: Pipeline,
    /// So that a lasting problem is not told at every call.
    last_warning: Mutex<String>,
}

/// What is kept for the one session.
struct LongLived {
    roots: Vec<PathBuf>,
    policies: FileCache<Policies>,
    secrets: FileCache<Arc<KnownSecrets>>,
}

impl Resident {
    pub fn new(runtime: Runtime, locations: Locations, starts: &[PathBuf]) -> Self {
        let roots = starts
            .iter()
            .map(|start| project::widen(start, &locations.home))
            .collect();
        let caller = Arc::new(LongLived {
            roots,
            policies: FileCache::new(),
            secrets: FileCache::new(),
        });
        let pipeline = Pipeline {
            caller,
            ..Pipeline::new(runtime, locations)
        };
        Self {
            pipeline,
            last_warning: Mutex::default(),
        }
    }

    /// For a process whose program is interlock, which can then start itself to notify.
    #[must_use]
    pub fn notifying(mut self) -> Self {
        self.pipeline.notifier = Some(std::env::current_exe);
        self
    }

    pub fn before(&self, event: Event, input: Option<String>, context: CallContext) -> Response {
        let context = CallContext {
            pairing: PairingSource::Caller(None),
            ..context
        };
        self.handle(self.decoded(event, input, None), context)
    }

    /// `decision` is what [`Self::before`] gave for this call.
    pub fn after(
        &self,
        event: Event,
        input: Option<String>,
        decision: &Response,
        output: Option<ToolOutput>,
    ) -> Option<Revised> {
        let context = CallContext {
            pairing: PairingSource::Caller(decision.pairing()),
            ..CallContext::default()
        };
        self.revise(self.decoded(event, input, output), context)
    }

    /// Checks text that the model may read although it answers no call.
    pub fn inspect(&self, event: Event, output: ToolOutput) -> Option<Revised> {
        let context = CallContext {
            recording: Recording::FindingsOnly,
            pairing: PairingSource::Caller(None),
            ..CallContext::default()
        };
        self.revise(self.decoded(event, None, Some(output)), context)
    }

    /// Records a message that was refused unread.
    pub fn bad_input(&self, session: &str, cause: &str) {
        let gate = Gate::before_tool(self.pipeline.entry);
        let bad = Undecodable {
            gate,
            cause: cause.to_owned(),
            session: Some(session.to_owned()),
        };
        drop(self.handle(Err(bad), CallContext::default()));
    }

    pub fn end(&self, session: &str) {
        let event = Event {
            runtime: self.pipeline.entry,
            session: session.to_owned(),
            call_id: None,
            fired_at: None,
            tool: None,
            cwd: None,
            roots: Vec::new(),
            phase: Phase::Lifecycle(Lifecycle::SessionEnd),
        };
        drop(self.handle(self.decoded(event, None, None), CallContext::default()));
    }

    pub fn scanner(&self) -> (Scanner, Mode) {
        let locations = &self.pipeline.locations;
        let settings = self
            .pipeline
            .caller
            .policies(locations, &[])
            .policy
            .settings();
        let scanner = Scanner::new(&settings.threats, locations.data.threat_index());
        (scanner.until(Instant::now() + DEADLINE), settings.mode)
    }

    fn decoded(
        &self,
        event: Event,
        input: Option<String>,
        output: Option<ToolOutput>,
    ) -> Result<Decoded, Undecodable> {
        let gate = match event.phase {
            Phase::Before(_) => Gate::before_tool(self.pipeline.entry),
            _ => Gate::notice(self.pipeline.entry),
        };
        Ok(Decoded {
            event,
            gate,
            output,
            input,
            permission_mode: None,
            transcript: None,
            client: Client::default(),
        })
    }

    fn revise(
        &self,
        decoded: Result<Decoded, Undecodable>,
        context: CallContext,
    ) -> Option<Revised> {
        let response = self.handle(decoded, context);
        if response.failure.is_some() {
            self.warn("interlock: a result could not be checked".to_owned());
        }
        response.revised()
    }

    fn handle(&self, decoded: Result<Decoded, Undecodable>, context: CallContext) -> Response {
        let mut response = self
            .pipeline
            .handle(Input::Decoded(decoded.into()), context);
        if let Some(warning) = response.reply.warning.take() {
            self.warn(warning);
        }
        response
    }

    fn warn(&self, warning: String) {
        let previous = std::mem::replace(&mut *locked(&self.last_warning), warning.clone());
        if previous != warning {
            let _ = writeln!(std::io::stderr(), "{warning}");
        }
    }
}

impl Caller for LongLived {
    fn policies(&self, locations: &Locations, _: &[PathBuf]) -> Arc<Policies> {
        self.policies.get(|| {
            let policies = Policies::load(locations, &self.roots, Copies::Refresh);
            let mut files = vec![
                locations.managed_policy(),
                locations.managed_policy_folder(),
                locations.user_policy(),
                locations.data.trust().path,
            ];
            files.extend(self.roots.iter().map(|root| project_policy(root)));
            files.extend(policies.policy.sources().iter().map(|it| it.file.clone()));
            files.extend(policies.problems.iter().map(|it| it.file.clone()));
            (policies, files)
        })
    }

    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets> {
        Arc::clone(&self.secrets.get(|| (secrets.current(), secrets.sources())))
    }

    fn take_consent(
        &self,
        data: &DataFolder,
        action: &Action,
        decision: &Decision,
    ) -> Option<Consent> {
        consent::take(data, action, decision)
    }

    fn leave_consent(&self, _: &DataFolder, _: &CallIdentity<'_>, _: &Response) {}

    fn label_renewal(&self) -> Option<SignedDuration> {
        Some(LABEL_RENEWAL)
    }
}
