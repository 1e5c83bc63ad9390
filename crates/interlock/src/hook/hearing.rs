//! Takes one event from its bytes to a ruling, and keeps what it learns on the way in case it does not get there.

mod after;
mod before;
mod lifecycle;
mod recording;
mod relayed;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use interlock_agents::{Ambient, Decoded, Gate, Undecodable};
use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, Event, Fault, Lifecycle, Phase, ReceiptId, Runtime};
use interlock_os::random;
use interlock_os::worker::Failure;
use interlock_store::Approvals;
use jiff::Timestamp;

use super::caller::{CallContext, Caller};
use super::memory::Memory;
use super::read_event::{self, Unread};
use super::ruling::Ruling;
use super::{Hook, witness};
use crate::host::Secrets;
use crate::judge::{Call, DEADLINE, Judgement, usual_dialect};
use crate::locations::absolute_variable;
use crate::policies::Policies;
use crate::project;
use crate::threats::Scanner;

/// The part of the deadline that a scan for threats leaves to the work after it.
const AFTER_SCAN: Duration = Duration::from_secs(3);

pub struct Hearing {
    hook: Hook,
    caller: Box<dyn Caller>,
    context: CallContext,
    receipt: ReceiptId,
    time: Timestamp,
    started: Instant,
    input: OnceLock<Result<Decoded, Undecodable>>,
    roots: OnceLock<Vec<PathBuf>>,
    policies: OnceLock<Arc<Policies>>,
}

impl Hearing {
    pub fn new(hook: Hook, caller: impl Caller + 'static, context: CallContext) -> Self {
        let receipt = random::receipt_id();
        let time = Timestamp::now();
        Self {
            hook,
            caller: Box::new(caller),
            context,
            receipt,
            time,
            started: Instant::now(),
            input: OnceLock::new(),
            roots: OnceLock::new(),
            policies: OnceLock::new(),
        }
    }

    pub fn hear(&self, input: impl Read) -> Ruling {
        match read_event::read(&self.hook, input, &ambient()) {
            Err(Unread::Oversized(Undecodable { gate, cause, .. })) if !gate.can_block() => {
                let mut ruling = Ruling::silent(gate);
                ruling.warn_unchecked(&cause);
                ruling
            }
            read => self.hear_decoded(read.map_err(Undecodable::from)),
        }
    }

    pub fn hear_decoded(&self, read: Result<Decoded, Undecodable>) -> Ruling {
        let Decoded { event, gate, output, .. } = match self.input.get_or_init(|| read) {
            Ok(decoded) => decoded,
            Err(bad) => return self.refuse(&Failure { fault: Fault::BadInput, cause: bad.cause.clone() }),
        };
        match &event.phase {
            Phase::Before(action) => self.before_call(*gate, event, action),
            Phase::After(action, outcome) => self.after_call(*gate, event, action, *outcome, output.as_ref()),
            Phase::Lifecycle(Lifecycle::SessionStart) => self.session_start(*gate, event),
            Phase::Lifecycle(Lifecycle::SessionEnd) => self.session_end(*gate, event),
            Phase::Lifecycle(Lifecycle::ConfigChange { file }) => self.config_change(event, file),
            Phase::Lifecycle(Lifecycle::Dialog(dialog)) => {
                witness::note_dialog(&self.hook.locations.data, event, dialog);
                Ruling::silent(*gate)
            }
            Phase::Lifecycle(Lifecycle::Other) => Ruling::silent(*gate),
        }
    }

    /// The ruling for a call that could not be judged.
    pub fn refuse(&self, failure: &Failure) -> Ruling {
        if !self.gate().can_block() {
            return Ruling::silent(self.gate());
        }
        let judgement = Judgement::from(failure);
        let action =
            self.event().and_then(|event| if let Phase::Before(action) = &event.phase { Some(action) } else { None });
        // The search for secret files may be what took too long.
        let known = Secrets::new(&self.hook.locations, self.roots()).indexed();
        self.recorded(self.rule(self.policies(), action, &judgement.decision), action, judgement, &known)
    }

    /// The last resort, which touches neither the disk nor the call's text.
    pub fn refuse_blindly(&self, failure: &Failure) -> Ruling {
        let judgement = Judgement::from(failure);
        let built_in = Policies::default();
        self.recorded(
            self.rule(self.policies.get().map_or(&built_in, Arc::as_ref), None, &judgement.decision),
            None,
            judgement,
            &KnownSecrets::default(),
        )
    }

    fn scanner(&self) -> Scanner {
        let available = DEADLINE.saturating_sub(self.started.elapsed() + AFTER_SCAN);
        Scanner::new(&self.policies().policy.settings().threats, &self.hook.locations).within(available)
    }

    fn tool_input(&self) -> Option<&str> {
        self.decoded()?.input.as_deref()
    }

    /// Loaded outside the cell, so that a load that hangs blocks nobody else.
    fn policies(&self) -> &Policies {
        self.policies.get().unwrap_or_else(|| {
            let loaded = self.caller.policies(self.roots());
            self.policies.get_or_init(|| loaded)
        })
    }

    /// The policies depend on the session's folders, so this comes first.
    fn open_session<'a>(&self, event: &'a Event) -> Memory<'a> {
        let memory = Memory::open(&self.hook.locations, event);
        self.roots.get_or_init(|| memory.session.roots.clone());
        memory
    }

    /// None before the session is open.
    fn roots(&self) -> &[PathBuf] {
        self.roots.get().map_or(&[], Vec::as_slice)
    }

    fn call<'a>(&'a self, event: &'a Event, action: &'a Action) -> Call<'a> {
        Call { action, cwd: event.cwd.as_deref(), project: self.project(), time: self.time }
    }

    fn approvals(&self) -> Approvals {
        Approvals::new(&self.hook.locations.data)
    }

    fn gate(&self) -> Gate {
        match self.input.get() {
            Some(Ok(Decoded { gate, .. }) | Err(Undecodable { gate, .. })) => *gate,
            None => Gate::before_tool(self.hook.entry),
        }
    }

    fn decoded(&self) -> Option<&Decoded> {
        self.input.get()?.as_ref().ok()
    }

    fn event(&self) -> Option<&Event> {
        Some(&self.decoded()?.event)
    }

    fn project(&self) -> Option<&Path> {
        project::of_call(self.roots(), self.event()?.cwd.as_deref(), &self.hook.locations.home)
    }
}

pub fn ambient() -> Ambient {
    let project_dir = |runtime: Runtime| Some((runtime, absolute_variable(runtime.profile().project_variable?)?));
    Ambient {
        project_dirs: Runtime::hooked().filter_map(project_dir).collect(),
        process_dir: std::env::current_dir().ok(),
        dialect: usual_dialect(),
    }
}
