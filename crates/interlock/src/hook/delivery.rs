//! Fits a decision to what this host can do with it. Here, and only here, an ask that cannot be shown becomes a deny.

use interlock_agents::{Asking, Decoded, Gate, HeldCall, Reply, capabilities};
use interlock_core::policy::Settings;
use interlock_core::{Action, Decision, Phase, Runtime, Verdict};

use super::inspector::ThisMachine;
use super::{Hook, client};
use crate::dropped_asks::DroppedAsks;
use crate::probes;
use crate::registrations::{registered_with, sites};

pub enum Delivery {
    Now(Reply),
    /// The host will show the call again at a hook that can prompt.
    Deferred,
}

/// Whether the client behind a gateway has a way to ask. For a hook, its runtime tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prompting {
    #[default]
    Possible,
    Impossible,
}

/// Who is being answered.
pub struct Recipient<'a> {
    pub hook: &'a Hook,
    pub gate: Gate,
    pub prompting: Prompting,
    /// None if the event could not be read.
    pub decoded: Option<&'a Decoded>,
}

enum AskRoute {
    Dialog,
    FollowUp,
    Refusal(NoDialog),
}

enum NoDialog {
    Unsupported,
    /// The client may drop an ask about this call, and run it.
    InDoubt,
    /// This version of the client has done so.
    DroppedBefore,
}

impl Recipient<'_> {
    /// `deferrable` is the call, if a follow-up hook would judge it in the same way.
    pub fn deliver(&self, deferrable: Option<&Action>, decision: &Decision, settings: &Settings) -> Delivery {
        let mut verdict = decision.enforced(settings.mode);
        if verdict.is_pass() {
            return Delivery::Now(Reply::default());
        }
        let mut message = decision.message(verdict);
        if verdict == Verdict::Ask {
            match self.route(deferrable, settings) {
                AskRoute::Dialog => {}
                AskRoute::FollowUp => return Delivery::Deferred,
                AskRoute::Refusal(cause) => {
                    verdict = Verdict::Deny;
                    message += &format!("\n{}", cause.explain(self.gate.runtime()));
                    if !decision.floor().is_pass() {
                        message += " A managed rule holds it, which no approval lifts. The user can do it themselves.";
                    }
                }
            }
        }
        Delivery::Now(Reply { verdict, message, warning: None })
    }

    fn route(&self, deferrable: Option<&Action>, settings: &Settings) -> AskRoute {
        let hook = self.hook;
        let runtime = self.gate.runtime();
        match self.gate.asking(deferrable, settings.cursor_native_ask) {
            Asking::Prompts if self.prompting == Prompting::Possible => self.dialog_if_kept(),
            Asking::PromptsIfInteractive
                if interlock_agents::is_interactive(runtime, &ThisMachine { home: &hook.locations.home }) =>
            {
                self.dialog_if_kept()
            }
            // Another runtime's registration has no follow-up, and an ask deferred to nobody is a pass.
            Asking::Deferred if hook.entry == runtime || registered_with(&hook.locations, runtime) => {
                AskRoute::FollowUp
            }
            _ => AskRoute::Refusal(NoDialog::Unsupported),
        }
    }

    fn dialog_if_kept(&self) -> AskRoute {
        let runtime = self.gate.runtime();
        let locations = &self.hook.locations;
        let Some(decoded) = self.decoded else { return AskRoute::Refusal(NoDialog::InDoubt) };
        let Phase::Before(action) = &decoded.event.phase else { return AskRoute::Refusal(NoDialog::InDoubt) };
        let moved_settings = sites::moved(runtime).map(|(_, folder)| folder);
        let call = HeldCall {
            action,
            session: &decoded.event.session,
            permission_mode: decoded.permission_mode.as_deref(),
            cwd: decoded.event.cwd.as_deref(),
            home: &locations.home,
            moved_settings: moved_settings.as_deref(),
            inspector: &ThisMachine { home: &locations.home },
        };
        if !call.is_ask_kept_by(runtime) {
            return AskRoute::Refusal(NoDialog::InDoubt);
        }
        // A proof that got refusals would pass without showing that asks work again.
        if DroppedAsks::of(locations, runtime).includes(|| client::version(runtime))
            && !probes::is_under_way(locations, runtime, action)
        {
            return AskRoute::Refusal(NoDialog::DroppedBefore);
        }
        AskRoute::Dialog
    }
}

impl NoDialog {
    fn explain(&self, runtime: Runtime) -> String {
        let title = capabilities(runtime).title;
        match self {
            Self::Unsupported => format!("{title} cannot ask a person here, so this was refused."),
            Self::InDoubt => format!("{title} could run this call without asking a person, so it was refused."),
            Self::DroppedBefore => format!(
                "This version of {title} has run a held call without asking, so held calls are refused until the \
                 user passes `interlock prove {runtime}`."
            ),
        }
    }
}
