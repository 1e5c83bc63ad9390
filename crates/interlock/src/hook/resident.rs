//! The hearing for a process that sees both ends of every call, as the MCP gateway does.
//!
//! It keeps policies and secret values between calls, and pairs outcomes in memory.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use interlock_agents::{Decoded, Gate, ToolOutput, Undecodable};
use interlock_core::secrets::KnownSecrets;
use interlock_core::{
    Action, Decision, Entry, Event, Lifecycle, Mode, Outcome, Pairing, Phase, Receipt, Reported, Runtime, Step, Verdict,
};
use interlock_os::file_cache::FileCache;
use interlock_os::worker::locked;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::caller::{CallContext, Caller, Recording};
use super::hearing::Hearing;
use super::tickets::{Consent, Tickets};
use super::{Heard, Hook, outcomes};
use crate::host::Secrets;
use crate::judge::DEADLINE;
use crate::locations::{Locations, project_policy};
use crate::policies::pins::Pins;
use crate::policies::{Copies, Policies};
use crate::project;
use crate::threats::Scanner;

/// Every MCP call renews its session's label, which is stored no more often than this.
const LABEL_RENEWAL: SignedDuration = SignedDuration::from_secs(10);

pub struct Resident {
    hook: Hook,
    keep: Arc<Keep>,
    /// So that a lasting problem is not told at every call.
    last_warning: Mutex<String>,
}

/// What is kept for the one session.
struct Keep {
    locations: Locations,
    roots: Vec<PathBuf>,
    policies: FileCache<Policies>,
    secrets: FileCache<Arc<KnownSecrets>>,
}

/// A hearing's tie to its resident.
struct Stay {
    keep: Arc<Keep>,
    /// For an after-event, the decision that it follows.
    pairing: Option<Pairing>,
}

pub struct Ruled {
    pub verdict: Verdict,
    /// For the model.
    pub message: String,
    /// For the person.
    pub objection: String,
    /// It holds once the call is let through.
    pub consent: Option<Consent>,
    pairing: Option<Pairing>,
}

/// What the model is to get.
pub struct Revised {
    /// None if the output stands, and only the note is added.
    pub output: Option<Value>,
    pub note: String,
}

impl Resident {
    pub fn new(runtime: Runtime, locations: Locations, starts: &[PathBuf]) -> Self {
        let roots = starts.iter().map(|start| project::widen(start, &locations.home)).collect();
        let keep = Keep { locations: locations.clone(), roots, policies: FileCache::new(), secrets: FileCache::new() };
        Self { hook: Hook::new(runtime, locations), keep: keep.into(), last_warning: Mutex::default() }
    }

    pub fn before(&self, event: Event, input: Option<String>, context: CallContext) -> Ruled {
        let Heard { ruling, receipt, .. } = self.hear(self.decoded(event, input, None), context, None);
        let verdict = ruling.reply.verdict;
        let consent = receipt.as_ref().and_then(Consent::of);
        let mut ruled =
            Ruled { verdict, message: ruling.reply.message, objection: String::new(), consent, pairing: None };
        if let Some((receipt, Entry::Decision(decided))) = receipt.map(|receipt| (receipt.id, receipt.entry)) {
            // Its further lines tell the model what to do instead.
            ruled.objection = decided.decision.message(verdict).lines().take(1).collect();
            ruled.pairing = Some(Pairing { receipt, verdict: decided.decision.verdict, answer: verdict, probe: false });
        }
        ruled
    }

    pub fn after(
        &self,
        event: Event,
        input: Option<String>,
        ruled: &Ruled,
        output: Option<ToolOutput>,
    ) -> Option<Revised> {
        self.revised(self.hear(self.decoded(event, input, output), CallContext::default(), ruled.pairing.clone()))
    }

    /// Checks text that the model may read although it answers no call.
    pub fn inspect(&self, event: Event, output: ToolOutput) -> Option<Revised> {
        let context = CallContext { recording: Recording::FindingsOnly, ..CallContext::default() };
        self.revised(self.hear(self.decoded(event, None, Some(output)), context, None))
    }

    fn revised(&self, Heard { ruling, failure, .. }: Heard) -> Option<Revised> {
        if failure.is_some() {
            self.warn("interlock: a result could not be checked".to_owned());
        }
        match ruling.revision {
            Some(revision) => Some(Revised { output: Some(revision.output.body().clone()), note: revision.note }),
            None => Some(Revised { output: None, note: ruling.advice?.note()?.to_owned() }),
        }
    }

    /// Records a message that was refused unread.
    pub fn bad_input(&self, session: &str, cause: &str) {
        let gate = Gate::before_tool(self.hook.entry);
        let bad = Undecodable { gate, cause: cause.to_owned(), session: Some(session.to_owned()) };
        drop(self.hear(Err(bad), CallContext::default(), None));
    }

    pub fn end(&self, session: &str) {
        let event = Event {
            runtime: self.hook.entry,
            session: session.to_owned(),
            call_id: None,
            fired_at: None,
            tool: None,
            cwd: None,
            roots: Vec::new(),
            phase: Phase::Lifecycle(Lifecycle::SessionEnd),
        };
        drop(self.hear(self.decoded(event, None, None), CallContext::default(), None));
    }

    pub fn scanner(&self) -> (Scanner, Mode) {
        let settings = self.keep.policies().policy.settings();
        (Scanner::new(&settings.threats, &self.hook.locations).within(DEADLINE), settings.mode)
    }

    fn decoded(&self, event: Event, input: Option<String>, output: Option<ToolOutput>) -> Result<Decoded, Undecodable> {
        let gate = match event.phase {
            Phase::Before(_) => Gate::before_tool(self.hook.entry),
            _ => Gate::notice(self.hook.entry),
        };
        Ok(Decoded { event, gate, output, input, permission_mode: None })
    }

    fn hear(&self, decoded: Result<Decoded, Undecodable>, context: CallContext, pairing: Option<Pairing>) -> Heard {
        let hearing = Hearing::new(self.hook.clone(), Stay { keep: Arc::clone(&self.keep), pairing }, context);
        let mut heard = self.hook.preside(hearing, DEADLINE, move |hearing| hearing.hear_decoded(decoded));
        if let Some(warning) = heard.ruling.reply.warning.take() {
            self.warn(warning);
        }
        heard
    }

    fn warn(&self, warning: String) {
        let mut last = locked(&self.last_warning);
        if std::mem::replace(&mut *last, warning.clone()) != warning {
            drop(last);
            let _ = writeln!(std::io::stderr(), "{warning}");
        }
    }
}

impl Keep {
    fn policies(&self) -> Arc<Policies> {
        let Self { locations, roots, .. } = self;
        self.policies.get(|| {
            let own = [locations.managed_policy(), locations.user_policy(), Pins::file(locations)];
            let files = own.into_iter().chain(roots.iter().map(|root| project_policy(root))).collect();
            (Policies::load(locations, roots, Copies::Refresh), files)
        })
    }
}

impl Caller for Stay {
    fn policies(&self, _: &[PathBuf]) -> Arc<Policies> {
        self.keep.policies()
    }

    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets> {
        Arc::clone(&self.keep.secrets.get(|| (secrets.known(), secrets.sources())))
    }

    fn take_consent(&self, action: &Action, decision: &Decision) -> Option<Consent> {
        Tickets::new(&self.keep.locations.data).take(action, decision)
    }

    fn leave_consent(&self, _: &Event, _: &Action, _: &Receipt) {}

    fn keeps(&self, untrusted: &Step, now: Timestamp) -> bool {
        now.duration_since(untrusted.time) < LABEL_RENEWAL
    }

    fn call_key(&self, _: &Event, _: Option<&Action>) -> Option<String> {
        None
    }

    fn report(&self, event: &Event, action: &Action, outcome: Outcome, _: Timestamp) -> Option<Reported> {
        outcomes::reported(event, action, outcome, Ok(self.pairing.clone()))
    }
}
