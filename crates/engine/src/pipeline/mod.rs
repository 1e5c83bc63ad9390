//! One event in, one receipt and one answer out.
//!
//! ```text
//! decode -> load the session -> identify the call -> evaluate, with a snapshot -> apply approvals
//!        -> fit the verdict to the agent -> remember -> write the receipt -> answer
//! ```
//!
//! [`Pipeline::handle`] is the way in, and `before_call` has the steps for a call that has yet to
//! run. They run on another thread. The first one only waits, so that it can still refuse the call
//! after a panic or at the deadline.

mod after;
mod apply_approvals;
mod audit;
mod caller;
mod client;
mod config_change;
mod confinement;
mod consent;
mod delivery;
mod given_folders;
mod inspector;
mod lifecycle;
mod next_steps;
mod notify;
mod outcomes;
mod read_event;
mod receipt;
mod redact;
mod relayed;
mod request;
mod resident;
mod response;
mod safe_view;
mod session;
mod showing;
mod snapshot;
mod threat_scan;
mod truncate;
mod witness;

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use interlock_agents::{Decoded, Undecodable};
use interlock_core::{Action, Answer, CallIdentity, Event, Fault, Lifecycle, Phase, Runtime};
use interlock_os::abort_handler;
use interlock_os::worker::{Failure, run_with_deadline};
use interlock_store::{Locations, Registrant};

use self::apply_approvals::apply_approvals;
use self::caller::{Caller, ShortLived};
use self::read_event::Unread;
use self::receipt::DecidedCall;
use self::request::Request;
use self::showing::Showing;
use self::snapshot::PendingSnapshot;
use crate::evaluate::{Call, DEADLINE, Surroundings, evaluate};
use crate::machine::Machine;

pub use self::caller::CallContext;
pub use self::delivery::Prompting;
pub use self::read_event::{MAX_EVENT_BYTES, ambient, too_large};
pub use self::resident::Resident;
pub use self::response::{Response, Revised};
pub use self::witness::was_shown;

/// For each step that follows the judging. With the deadline, they stay within the agent's timeout.
const GRACE: Duration = Duration::from_secs(4);

/// Where events come from, and the folders by which they are judged. It holds nothing of any one
/// event.
#[derive(Clone)]
pub struct Pipeline {
    /// The runtime that the registration names.
    pub entry: Runtime,
    pub locations: Locations,
    pub registrant: Registrant,
    /// How the process would give its answer if memory ran out. None where the process is someone
    /// else's.
    pub on_abort: Option<EncodeAnswer>,
    /// The `interlock` program that tells a person of an ask. None where the process is someone else's.
    pub notifier: Option<fn() -> io::Result<PathBuf>>,
    caller: Arc<dyn Caller>,
}

pub type EncodeAnswer = Arc<dyn Fn(Response) -> Answer + Send + Sync>;

pub enum Input {
    /// In the agent's own format.
    Bytes(Box<dyn Read + Send>),
    Decoded(Box<Result<Decoded, Undecodable>>),
}

impl Pipeline {
    pub fn new(entry: Runtime, locations: Locations) -> Self {
        Self {
            entry,
            locations,
            registrant: Registrant::Person,
            on_abort: None,
            notifier: None,
            caller: Arc::new(ShortLived),
        }
    }

    /// Judges and records one event. It cannot fail: a call that cannot be judged is denied.
    pub fn handle(&self, input: Input, context: CallContext) -> Response {
        self.handle_within(DEADLINE, input, context)
    }

    fn handle_within(&self, deadline: Duration, input: Input, context: CallContext) -> Response {
        let request = Arc::new(Request::new(self.clone(), context));
        let shared = Arc::clone(&request);
        let mut response = match run_with_deadline(deadline, move || respond(&shared, input)) {
            Ok(response) => response,
            Err(failure) => refuse_after(failure, request),
        };
        // Here, so that work that has missed the deadline adds no second receipt.
        receipt::store(&self.locations.data, &mut response);
        notify::start(self, &response);
        response
    }

    /// Sets what is answered from now on if memory runs out.
    pub fn prepare_for_abort(&self, response: impl FnOnce() -> Response) {
        if let Some(encode) = &self.on_abort {
            abort_handler::prepare(encode(response()));
        }
    }
}

fn respond(request: &Request, input: Input) -> Response {
    let decoded = match input {
        Input::Decoded(decoded) => *decoded,
        Input::Bytes(bytes) => match read_event::read(&request.pipeline, bytes) {
            Err(Unread::Oversized(event)) if !event.gate.can_block() => {
                return Response::unchecked(event.gate, &event.cause);
            }
            read => read.map_err(Undecodable::from),
        },
    };
    let Decoded { event, output, .. } = match request.keep_input(decoded) {
        Ok(decoded) => decoded,
        Err(bad) => {
            return request.refuse(&Failure {
                fault: Fault::BadInput,
                cause: bad.cause.clone(),
            });
        }
    };
    match &event.phase {
        Phase::Before(action) => before_call(request, event, action),
        Phase::After(action, outcome) => {
            after::after_call(request, event, action, *outcome, output.as_ref())
        }
        Phase::Lifecycle(Lifecycle::SessionStart) => lifecycle::session_start(request, event),
        Phase::Lifecycle(Lifecycle::SessionEnd) => lifecycle::session_end(request, event),
        Phase::Lifecycle(Lifecycle::ConfigChange { file }) => {
            config_change::respond(request, event, file)
        }
        Phase::Lifecycle(Lifecycle::FolderAdded(folder)) => {
            lifecycle::folder_added(request, event, folder)
        }
        Phase::Lifecycle(Lifecycle::Dialog(dialog)) => lifecycle::dialog(request, event, dialog),
        Phase::Lifecycle(Lifecycle::Other) => Response::silent(request.gate()),
    }
}

/// What happens to a call that has yet to run.
fn before_call(request: &Request, event: &Event, action: &Action) -> Response {
    // Load the session, and the policy of its folders.
    let mut session = request.open_session(event);
    let policies = request.policies();
    request.prepare_to_refuse_on_abort();

    // Identify the call, which an agent may show to interlock more than once. Another showing may
    // have counted it in the session that was just loaded, so this comes second.
    let identity = CallIdentity::of(event, action);
    let showing = Showing::before_call(request, event, identity);
    session.repair_if_doubtful(request);
    let state = showing.session_before_this_call(&session.state);

    // Evaluate: the effects, the rules, a snapshot of what is at stake, and the threat rules.
    let machine = Machine::new(request.locations(), &request.workspace());
    let snapshot = PendingSnapshot::new(request, event);
    let call = Call {
        keeper: Some(&snapshot),
        wrapping: confinement::wrapping(request, event, action),
        ..request.call(event, action)
    };
    let evaluation = evaluate(&call, &state, policies, &machine);
    let mut response = request.empty_response();

    // Apply approvals: a person's yes turns an ask into a pass.
    let approval = apply_approvals(request, call, &evaluation, &showing, &mut response);

    // Fit the verdict to the agent, which may be unable to ask, or ask only at a later hook.
    if !approval.is_given() {
        let Some(delivered) = delivery::fit(request, Some(action), &evaluation) else {
            showing.leave_to_follow_up();
            return response;
        };
        response.set_verdict(delivered);
    }
    if let Some(warning) = evaluation.threats.warning_for_person() {
        response.warn(warning);
    }
    confinement::leave_grant(request, event, action, &evaluation, &mut response);

    // Every showing is answered, but only the first with this answer is remembered and recorded.
    let view = safe_view::for_denial(&evaluation, response.reply.verdict, &machine);
    if !showing.mark_answered(response.reply.verdict, &request.receipt) {
        // The agent may pass on this showing's message alone.
        if let Some(id) = showing.recorded_in(response.reply.verdict) {
            response.approvable = approval.is_missing().then(|| id.clone());
            let stored = truncate::action_without(&machine.secrets_to_hide(), action);
            next_steps::add(request, &id, Some(&stored), &evaluation, &mut response);
        }
        response.reply.message += &view;
        return response;
    }
    snapshot.confirm(&evaluation, &mut response);
    session.remember(request, &identity, &evaluation, &mut response);

    // Make the receipt, which holds the answer. The safe view of a denied file goes into none.
    let decided = DecidedCall {
        action: Some(action),
        evaluation,
        secrets: machine.secrets_to_hide(),
    };
    let approval = approval.store(request, session.key(), &decided.secrets, &mut response);
    receipt::add_decision(request, decided, approval, &mut response);
    response.reply.message += &view;
    receipt::archive_policy(request, &response, &machine.secrets_to_hide());

    // Leave word for what may follow: a dialog, the gateway, and the next search for secrets.
    witness::note_ask(request, event, action, &response);
    request.leave_consent(&identity, &response);
    notify::choose_channels(request, &identity, &mut response);
    machine.secrets().save_index();
    response
}

/// The response when the work has panicked or missed its deadline.
fn refuse_after(failure: Failure, request: Arc<Request>) -> Response {
    // Not its cause, which may quote a secret.
    log::debug!("the work failed: {}", failure.fault);
    let shared = Arc::clone(&request);
    let cause = failure.clone();
    let refusal = run_with_deadline(GRACE, move || shared.refuse(&cause));
    let response = refusal.unwrap_or_else(|_| request.refuse_without_reading(&failure));
    Response {
        failure: Some(failure),
        ..response
    }
}

#[cfg(test)]
mod tests {
    use interlock_core::{Entry, Verdict};

    use super::*;

    struct Panics;

    impl Read for Panics {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("out of cheese")
        }
    }

    /// The answer that Codex gets, and the fault in the one receipt.
    fn fail(
        policy: &str,
        input: impl Read + Send + 'static,
        deadline: Duration,
    ) -> (Answer, Option<Fault>) {
        let home = tempfile::tempdir().unwrap();
        let locations = Locations {
            managed: home.path().join("managed"),
            ..Locations::under(home.path().to_owned())
        };
        std::fs::create_dir_all(&locations.config).unwrap();
        std::fs::write(locations.user_policy(), policy).unwrap();
        let ledger = locations.data.ledger();
        let input = Input::Bytes(Box::new(input));
        let response = Pipeline::new(Runtime::Codex, locations).handle_within(
            deadline,
            input,
            CallContext::default(),
        );
        let answer = response.answer_with_output();
        let entries: Vec<Entry> = ledger
            .records()
            .map(|record| record.unwrap().receipt.entry)
            .collect();
        let [Entry::Decision(decided)] = &entries[..] else {
            panic!("{entries:?}")
        };
        assert_eq!(decided.answer, answer);
        (answer, decided.decision.fault)
    }

    #[test]
    fn a_panic_denies_with_its_cause() {
        let (answer, fault) = fail("", Panics, Duration::MAX);
        assert_eq!(
            (answer.verdict, answer.exit, fault),
            (Verdict::Deny, 2, Some(Fault::Panic))
        );
        assert!(answer.stderr.contains("out of cheese"), "{answer:?}");
    }

    #[test]
    fn input_that_never_ends_is_denied_at_the_deadline() {
        let (input, kept_open) = std::io::pipe().unwrap();
        let (answer, fault) = fail("", input, Duration::ZERO);
        assert_eq!(
            (answer.verdict, answer.exit, fault),
            (Verdict::Deny, 2, Some(Fault::Deadline))
        );
        std::mem::forget(kept_open);
    }

    #[test]
    fn observe_mode_passes_even_a_panic() {
        assert_eq!(
            fail("mode = 'observe'", Panics, Duration::MAX),
            (Answer::default(), Some(Fault::Panic))
        );
    }
}
