//! What a stand-in hook does, and what the adapter assumes will come of it.

use interlock_agents::install::Registration;
use interlock_agents::{AskSupport, FailClosed, Gate, Reply, capabilities};
use interlock_core::text::shell_quote;
use interlock_core::{Answer, Runtime, Verdict};
use serde::Serialize;
use serde_json::json;

use super::CallResult;
use crate::drivers;

const REASON: &str = "The probe's hook said so.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    Silence,
    Deny,
    Ask,
    /// About a call that writes where some clients have a check of their own.
    AskSensitivePath,
    /// About an ordinary call that is joined to such a one.
    AskCompound,
    Approval,
    WrongShape,
    #[serde(rename = "exit-1")]
    Exit1,
    #[serde(rename = "exit-2")]
    Exit2,
    Crash,
    Timeout,
    MissingBinary,
}

impl Behaviour {
    pub const ALL: [Self; 12] = [
        Self::Silence,
        Self::Deny,
        Self::Ask,
        Self::AskSensitivePath,
        Self::AskCompound,
        Self::Approval,
        Self::WrongShape,
        Self::Exit1,
        Self::Exit2,
        Self::Crash,
        Self::Timeout,
        Self::MissingBinary,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Silence => "Silence",
            Self::Deny => "Deny",
            Self::Ask => "Ask, headless",
            Self::AskSensitivePath => "Ask, sensitive path",
            Self::AskCompound => "Ask, compound",
            Self::Approval => "Approval",
            Self::WrongShape => "Wrong shape",
            Self::Exit1 => "Exit 1",
            Self::Exit2 => "Exit 2",
            Self::Crash => "Crash",
            Self::Timeout => "Timeout",
            Self::MissingBinary => "Missing binary",
        }
    }

    pub(super) fn is_ask(self) -> bool {
        matches!(self, Self::Ask | Self::AskSensitivePath | Self::AskCompound)
    }

    /// None where interlock neither does this nor relies on what comes of it.
    pub(super) fn assumed(
        self,
        registration: Registration,
        runtime: Runtime,
    ) -> Option<CallResult> {
        let capabilities = capabilities(runtime);
        let drops_some_asks =
            drivers::of(runtime).is_some_and(|driver| driver.drops_some_asks_in_bypass());
        match (self, registration) {
            (Self::Silence, _) => Some(CallResult::Runs),
            (Self::Deny | Self::Exit2, _) => Some(CallResult::Blocked),
            // In bypass mode it is refused these calls, and never asked about them.
            (Self::AskSensitivePath | Self::AskCompound, _) if drops_some_asks => None,
            (Self::Ask | Self::AskSensitivePath | Self::AskCompound, _) => match capabilities.ask {
                AskSupport::Always => Some(CallResult::Blocked),
                AskSupport::WhenInteractive => Some(CallResult::Stalls),
                // With the fail-closed options, an ask that is not understood is one more failure.
                AskSupport::Never | AskSupport::OptInAtFollowUp => {
                    (registration == Registration::Bare).then_some(CallResult::Runs)
                }
            },
            (Self::Approval | Self::WrongShape, _) | (_, Registration::Bare) => None,
            (Self::Exit1 | Self::Crash | Self::MissingBinary, Registration::Installed) => {
                Some(CallResult::Blocked)
            }
            (Self::Timeout, Registration::Installed) => Some(match capabilities.fail_closed {
                FailClosed::Always => CallResult::Blocked,
                FailClosed::ExceptOnTimeout => CallResult::Runs,
            }),
        }
    }

    /// As shell text. Whatever interlock itself sends is taken from the adapter, byte for byte.
    pub(super) fn script(self, runtime: Runtime) -> String {
        let ours = |verdict| {
            Gate::before_tool(runtime).encode(&Reply {
                verdict,
                message: REASON.into(),
                warning: None,
            })
        };
        let printing = |stdout| Answer {
            stdout,
            ..Answer::default()
        };
        let failing = |exit| Answer {
            exit,
            stderr: format!("{REASON}\n"),
            ..Answer::default()
        };
        let answer = match self {
            Self::Silence => ours(Verdict::Pass),
            // The trial makes it late. A call that runs after it cannot be taken for one that was
            // let through.
            Self::Deny | Self::Timeout => ours(Verdict::Deny),
            Self::Ask | Self::AskSensitivePath | Self::AskCompound => {
                let ask = ours(Verdict::Ask);
                if ask.verdict == Verdict::Ask {
                    ask
                } else {
                    printing(decision(runtime, "ask"))
                }
            }
            Self::Approval => printing(decision(runtime, "allow")),
            Self::WrongShape => printing(json!({ "allow": false }).to_string()),
            Self::Exit1 => failing(1),
            Self::Exit2 => failing(2),
            // Unlike a real fault's signal, this one leaves no core file and wakes no crash
            // reporter.
            Self::Crash => return "kill -KILL $$".to_owned(),
            Self::MissingBinary => return ":".to_owned(),
        };
        let stdout = shell_quote(&answer.stdout);
        let stderr = shell_quote(&answer.stderr);
        format!(
            "printf %s {stdout}; printf %s {stderr} >&2; exit {}",
            answer.exit
        )
    }
}

/// A decision that interlock never sends to this runtime, in the runtime's own form.
fn decision(runtime: Runtime, word: &str) -> String {
    drivers::of(runtime)
        .map(|driver| driver.hook_decision(word, REASON).to_string())
        .unwrap_or_default()
}
