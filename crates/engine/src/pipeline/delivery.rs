//! Fits a decision to what this agent can do with it. Here, and only here, an ask that cannot be
//! shown becomes a deny.

use interlock_agents::{Asking, HeldCall, capabilities, is_interactive};
use interlock_core::{Action, Phase, Reader, Runtime, Verdict};

use super::client;
use super::inspector::ThisMachine;
use super::request::Request;
use crate::evaluate::Evaluation;
use crate::probes;
use crate::registrations::{registered_with, sites};

/// Whether the client behind a gateway has a way to ask. For a hook, its runtime tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prompting {
    #[default]
    Possible,
    Impossible,
}

/// A verdict, in the words for whoever will read it.
pub struct Delivered {
    pub verdict: Verdict,
    pub message: String,
    pub reader: Reader,
}

enum AskRoute {
    Dialog,
    FollowUp,
    Refusal(NoDialog),
}

enum NoDialog {
    Unattended,
    Unsupported,
    /// The client may drop an ask about this call, and run it.
    InDoubt,
    /// This version of the client has done so.
    DroppedBefore,
}

/// None if the agent will show the call again at a hook that can ask. `action` is None where no
/// such hook follows.
pub fn fit(
    request: &Request,
    action: Option<&Action>,
    evaluation: &Evaluation,
) -> Option<Delivered> {
    let decision = &evaluation.decision;
    let mode = request.settings().mode;
    let mut verdict = decision.enforced(mode);
    let mut reader = Reader::Model;
    let mut message = decision.message(verdict, reader);
    if verdict == Verdict::Ask {
        // A follow-up hook shows other arguments, so a threat rule's ask cannot be left to it.
        let deferrable = if evaluation.is_blocked_by_threat_rules(mode) {
            None
        } else {
            action
        };
        let client_mode = request
            .decoded()
            .and_then(|it| it.permission_mode.as_deref());
        match route(request, deferrable) {
            AskRoute::Dialog if client::is_headless(request.gate().runtime(), client_mode) => {}
            AskRoute::Dialog => {
                reader = Reader::Person;
                message = decision.message(verdict, reader);
            }
            AskRoute::FollowUp => return None,
            AskRoute::Refusal(cause) => {
                let explanation = cause.explain(request.gate().runtime());
                log::debug!("the ask becomes a deny: {explanation}");
                verdict = Verdict::Deny;
                message += &format!("\n{explanation}");
                if !decision.floor().is_pass() {
                    message += " A managed rule holds it, which no approval lifts. The user can \
                         do it themselves.";
                } else if request.settings().lock.approvals {
                    message += " The policy allows no approvals. The user can do it themselves.";
                }
            }
        }
    }
    if let Some(contact) = request.policies().policy.contact()
        && !verdict.is_pass()
    {
        message += &format!("\nQuestions about this policy: {contact}");
    }
    Some(Delivered {
        verdict,
        message,
        reader,
    })
}

fn route(request: &Request, deferrable: Option<&Action>) -> AskRoute {
    if request.settings().unattended {
        return AskRoute::Refusal(NoDialog::Unattended);
    }
    let runtime = request.gate().runtime();
    let inspector = ThisMachine {
        home: &request.locations().home,
    };
    // Another runtime's registration has no follow-up, and an ask that is left to nobody is a pass.
    let has_follow_up =
        || request.pipeline.entry == runtime || registered_with(request.locations(), runtime);
    match request
        .gate()
        .asking(deferrable, request.settings().of_agent(runtime).native_ask)
    {
        Asking::Prompts if request.context.prompting == Prompting::Possible => {
            dialog_if_kept(request, &inspector)
        }
        Asking::PromptsIfInteractive if is_interactive(runtime, &inspector) => {
            dialog_if_kept(request, &inspector)
        }
        Asking::Deferred if has_follow_up() => AskRoute::FollowUp,
        _ => AskRoute::Refusal(NoDialog::Unsupported),
    }
}

fn dialog_if_kept(request: &Request, inspector: &ThisMachine<'_>) -> AskRoute {
    let runtime = request.gate().runtime();
    let Some(decoded) = request.decoded() else {
        return AskRoute::Refusal(NoDialog::InDoubt);
    };
    let Phase::Before(action) = &decoded.event.phase else {
        return AskRoute::Refusal(NoDialog::InDoubt);
    };
    let moved_settings = sites::moved(runtime).map(|(_, folder)| folder);
    let call = HeldCall {
        action,
        session: &decoded.event.session,
        permission_mode: decoded.permission_mode.as_deref(),
        cwd: decoded.event.cwd.as_deref(),
        home: inspector.home,
        moved_settings: moved_settings.as_deref(),
        inspector,
    };
    if !call.is_ask_kept_by(runtime) {
        return AskRoute::Refusal(NoDialog::InDoubt);
    }
    // A proof that got refusals would pass without showing that asks work again.
    if request
        .data()
        .dropped_asks(runtime)
        .includes(|| client::version(runtime))
        && !probes::is_under_way(request.data(), runtime, action)
    {
        return AskRoute::Refusal(NoDialog::DroppedBefore);
    }
    AskRoute::Dialog
}

impl NoDialog {
    fn explain(&self, runtime: Runtime) -> String {
        let title = capabilities(runtime).title;
        match self {
            Self::Unattended => "Nobody is here to answer, so it was not run. Do not wait for it, and do \
                 not reach the same end in another way. Go on with other work, and name it in your summary."
                .to_owned(),
            Self::Unsupported => format!("{title} cannot ask a person here, so this was refused."),
            Self::InDoubt => {
                format!("{title} could run this call without asking a person, so it was refused.")
            }
            Self::DroppedBefore => format!(
                "This version of {title} has run a held call without asking, so held calls are \
                 refused until the user passes `interlock prove {runtime}`."
            ),
        }
    }
}
