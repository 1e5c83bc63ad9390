//! What agents call: one event in, one answer out, one receipt.
//!
//! The work is done on another thread. This one only waits, so that it can still refuse when the work cannot.

mod audit;
mod caller;
mod client;
mod config_change;
mod delivery;
mod hearing;
mod inspector;
mod memory;
mod outcomes;
mod read_event;
mod redact;
mod repeats;
mod resident;
mod ruling;
mod safe_view;
mod threat_scan;
mod tickets;
mod truncate;
mod twins;
mod witness;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use interlock_agents::generic::CallId;
use interlock_agents::install::HookCommand;
use interlock_agents::{Decoded, Undecodable};
use interlock_core::text::escape;
use interlock_core::{Answer, Receipt, Runtime};
use interlock_os::abort_handler;
use interlock_os::worker::{self, Failure};
use interlock_store::{Durability, Ledger};

use self::caller::Transient;
use self::hearing::Hearing;
use self::twins::Registrant;
use crate::judge::DEADLINE;
use crate::locations::Locations;
use crate::registrations::moved_folders;

pub use self::caller::CallContext;
pub use self::delivery::Prompting;
pub use self::hearing::ambient;
pub use self::read_event::{MAX_EVENT_BYTES, too_large};
pub use self::resident::{Resident, Revised, Ruled};
pub use self::ruling::Ruling;
pub use self::tickets::Consent;

/// For each step that follows the judging. With the deadline, they stay within the host's timeout.
const GRACE: Duration = Duration::from_secs(4);
/// The status that hosts read as "block".
const BLOCK: u8 = 2;

#[derive(Clone, Debug)]
pub struct Hook {
    /// The runtime that the registration names.
    pub entry: Runtime,
    pub locations: Locations,
    registrant: Registrant,
    pub on_abort: OnAbort,
}

/// Who is told if memory runs out.
#[derive(Clone, Debug)]
pub enum OnAbort {
    /// The process is not the hook's own, or has more than answers on its output.
    Nobody,
    Host,
    /// The caller of `hook generic`, about the event with this id.
    Caller(Option<CallId>),
}

impl OnAbort {
    /// What is to be answered then, from now on.
    pub fn prepare(&self, ruling: impl FnOnce() -> Ruling) {
        match self {
            Self::Nobody => {}
            Self::Host => abort_handler::prepare(ruling().answer_with_output()),
            Self::Caller(id) => abort_handler::prepare(crate::embed::stdio::last_reply(id.clone(), ruling())),
        }
    }
}

/// What became of one event.
pub struct Heard {
    pub ruling: Ruling,
    pub receipt: Option<Receipt>,
    pub is_recorded: bool,
    /// The panic or the deadline that cut the hearing short.
    pub failure: Option<Failure>,
}

impl Hook {
    pub fn new(entry: Runtime, locations: Locations) -> Self {
        Self { entry, locations, registrant: Registrant::Person, on_abort: OnAbort::Nobody }
    }

    /// Reads a well-formed `hook` command line. Any other is left to the full parser, whose usage errors block.
    pub fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        arguments.next().filter(|command| command == "hook")?;
        let entry = arguments.next()?.to_str()?.parse().ok().filter(|entry| *entry != Runtime::Mcp)?;
        let mut home = None;
        let mut config = None;
        let mut data = None;
        while let Some(option) = arguments.next() {
            let slot = match option.to_str()? {
                "--home" => &mut home,
                "--config-dir" => &mut config,
                "--data-dir" => &mut data,
                HookCommand::MANAGED if [&home, &config, &data] == [&None; 3] && arguments.next().is_none() => {
                    return Some(Self {
                        entry,
                        locations: Locations::of_account().ok()?,
                        registrant: Registrant::Administrator,
                        on_abort: OnAbort::Nobody,
                    });
                }
                _ => return None,
            };
            *slot = Some(PathBuf::from(arguments.next()?));
        }
        let registrant = if home.is_some() { Registrant::Person } else { Registrant::Project };
        let pinned = Locations::pinned(home, config, data).ok()?;
        let locations = if entry.is_hooked() { moved_folders::applied(pinned) } else { pinned };
        Some(Self { registrant, ..Self::new(entry, locations) })
    }

    pub fn run(self) -> ExitCode {
        // Hosts read both streams, so nothing but the answer may reach them.
        worker::silence_panics();
        if self.entry == Runtime::Generic {
            return crate::embed::stdio::serve(self);
        }
        let (answer, pause) = Self { on_abort: OnAbort::Host, ..self }.answer(std::io::stdin(), DEADLINE);
        // A host that has closed a stream still gets the other, and the status.
        let sent = std::io::stdout().write_all(answer.stdout.as_bytes()).and_then(|()| std::io::stdout().flush());
        let _ = std::io::stderr().write_all(answer.stderr.as_bytes());
        // An ask travels in the text alone, so one that is lost would read as a pass.
        let exit = if sent.is_err() && !answer.verdict.is_pass() { BLOCK } else { answer.exit };
        // Work that was left behind may still abort, and must add no second answer.
        abort_handler::prepare(Answer { exit, ..Answer::default() });
        std::thread::sleep(pause);
        exit.into()
    }

    /// The answer, and how long to stay alive once it is sent.
    fn answer(self, input: impl Read + Send + 'static, deadline: Duration) -> (Answer, Duration) {
        let Heard { ruling, .. } = self.conduct(deadline, move |hearing| hearing.hear(input));
        (ruling.answer_with_output(), ruling.pause)
    }

    /// Judges and records an event that its caller has decoded. The deadline starts now.
    pub fn hear(self, decoded: Result<Decoded, Undecodable>) -> Heard {
        self.conduct(DEADLINE, move |hearing| hearing.hear_decoded(decoded))
    }

    fn conduct(self, deadline: Duration, hear: impl FnOnce(&Hearing) -> Ruling + Send + 'static) -> Heard {
        self.preside(
            Hearing::new(self.clone(), Transient(self.locations.clone()), CallContext::default()),
            deadline,
            hear,
        )
    }

    fn preside(
        &self,
        hearing: Hearing,
        deadline: Duration,
        hear: impl FnOnce(&Hearing) -> Ruling + Send + 'static,
    ) -> Heard {
        let data = self.locations.data.clone();
        let hearing = Arc::new(hearing);
        let heard = Arc::clone(&hearing);
        let finished = worker::within(deadline, move || hear(&heard));
        let failure = finished.as_ref().err().cloned();
        let mut ruling = finished.unwrap_or_else(|failure| {
            let heard = Arc::clone(&hearing);
            let cause = failure.clone();
            worker::within(GRACE, move || heard.refuse(&cause)).unwrap_or_else(|_| hearing.refuse_blindly(&failure))
        });
        let receipt = ruling.receipt.clone();
        let recorded = record(data, &mut ruling).inspect_err(|cause| ruling.warn(escape(cause)));
        Heard { ruling, receipt, is_recorded: recorded.is_ok(), failure }
    }
}

fn record(data: PathBuf, ruling: &mut Ruling) -> Result<(), String> {
    let Some(receipt) = ruling.receipt.take() else { return Ok(()) };
    let call_key = ruling.call_key.take();
    let is_routine = ruling.reply.verdict.is_pass() && receipt.contradiction().is_none();
    let unrecorded = |cause: String| format!("this call was not recorded: {cause}");
    let store = move |durability| {
        let appended = Ledger::new(&data).append(&receipt, durability);
        // Even with no receipt there was a decision, and the call's report must not say otherwise.
        let expected = call_key.map_or(Ok(()), |key| {
            outcomes::expect(&data, &key, &receipt).inspect_err(|_| audit::note_unpairable(&data, &key))
        });
        appended.map_err(|error| unrecorded(error.to_string()))?;
        expected.map_err(|error| format!("this call's outcome will not be paired with it: {error}"))
    };
    if is_routine {
        return store(Durability::Buffered);
    }
    // A disk that hangs must not hold a refusal back until the host gives up and runs the tool.
    worker::within(GRACE, move || store(Durability::Synced)).map_err(|failure| unrecorded(failure.cause))?
}

#[cfg(test)]
mod tests {
    use interlock_core::{Entry, Fault, Verdict};

    use super::*;

    struct Panics;

    impl Read for Panics {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("out of cheese")
        }
    }

    /// The answer that Codex gets, and the fault in the one receipt.
    fn fail(policy: &str, input: impl Read + Send + 'static, deadline: Duration) -> (Answer, Option<Fault>) {
        let home = tempfile::tempdir().unwrap();
        let locations = Locations { managed: home.path().join("managed"), ..Locations::under(home.path().to_owned()) };
        std::fs::create_dir_all(&locations.config).unwrap();
        std::fs::write(locations.user_policy(), policy).unwrap();
        let ledger = Ledger::new(&locations.data);
        let (answer, _) = Hook::new(Runtime::Codex, locations).answer(input, deadline);

        let entries: Vec<Entry> = ledger.records().map(|record| record.unwrap().receipt.entry).collect();
        let [Entry::Decision(decided)] = &entries[..] else { panic!("{entries:?}") };
        assert_eq!(decided.answer, answer);
        (answer, decided.decision.fault)
    }

    #[test]
    fn a_panic_denies_with_its_cause() {
        let (answer, fault) = fail("", Panics, Duration::MAX);
        assert_eq!((answer.verdict, answer.exit, fault), (Verdict::Deny, 2, Some(Fault::Panic)));
        assert!(answer.stderr.contains("out of cheese"), "{answer:?}");
    }

    #[test]
    fn input_that_never_ends_is_denied_at_the_deadline() {
        let (input, kept_open) = std::io::pipe().unwrap();
        let (answer, fault) = fail("", input, Duration::ZERO);
        assert_eq!((answer.verdict, answer.exit, fault), (Verdict::Deny, 2, Some(Fault::Deadline)));
        std::mem::forget(kept_open);
    }

    #[test]
    fn observe_mode_passes_even_a_panic() {
        assert_eq!(fail("mode = 'observe'", Panics, Duration::MAX), (Answer::default(), Some(Fault::Panic)));
    }
}
