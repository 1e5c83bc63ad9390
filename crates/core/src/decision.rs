//! What the policy says to a call: the strictest verdict of the rules that match, and their
//! reasons.

use serde::{Deserialize, Serialize};

use crate::policy::Layer;
use crate::{Label, Target};

words! {
    /// There is no `Allow`: agents read an approval as leave to skip their own prompt.
    #[must_use]
    #[derive(Default)]
    Verdict { #[default] Pass, Ask, Deny }
}

words! {
    #[derive(Default)]
    Risk { Low, #[default] Medium, High, Critical }
}

words! {
    #[derive(Default)]
    Mode { Observe, #[default] Enforce }
}

words! {
    /// A reason to restrain a call that comes from interlock's own state, not from a rule.
    Fault { BadInput, Panic, Deadline, BrokenPolicy }
}

/// One rule that matched one effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub rule: String,
    pub layer: Layer,
    pub verdict: Verdict,
    pub risk: Risk,
    pub target: Target,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
    /// The least that the managed layer demands. No mode, exception or approval goes below it.
    #[serde(default, skip_serializing_if = "Verdict::is_pass")]
    pub floor: Verdict,
}

#[must_use]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// What the policy says, whatever the mode.
    pub verdict: Verdict,
    /// Strictest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
    /// What the session takes on from this call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

impl Verdict {
    pub fn is_pass(&self) -> bool {
        *self == Self::Pass
    }
}

/// Whom a message is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reader {
    #[default]
    Model,
    /// At the agent's dialog.
    Person,
}

/// More objections than this in one message bury the first.
const MESSAGE_RULES: usize = 3;

impl Decision {
    pub fn of(mut matches: Vec<Match>) -> Self {
        matches.sort_by_key(|found| std::cmp::Reverse((found.verdict, found.risk)));
        let verdict = matches.first().map_or(Verdict::Pass, |found| found.verdict);
        Self {
            verdict,
            matches,
            labels: Vec::new(),
            fault: None,
        }
    }

    /// Adds interlock's own objection to whatever the rules found.
    pub fn with_fault(mut self, fault: Fault, cause: &str) -> Self {
        let (verdict, reason, instead) = match fault {
            Fault::BadInput => (
                Verdict::Deny,
                "The hook's input could not be read",
                "Try the call again.",
            ),
            Fault::Panic => (
                Verdict::Deny,
                "interlock failed while judging the call",
                "Try it in a simpler form.",
            ),
            Fault::Deadline => (
                Verdict::Deny,
                "The call could not be judged in time",
                "Split it into smaller calls.",
            ),
            Fault::BrokenPolicy => (
                Verdict::Ask,
                "The policy does not load",
                "Ask the user to fix the file.",
            ),
        };
        self.matches.push(Match {
            rule: format!("interlock.{fault}"),
            layer: Layer::BuiltIn,
            verdict,
            risk: Risk::High,
            target: Target::Unknown,
            reason: format!(
                "{reason}: {cause}{}",
                if cause.ends_with(['.', '?']) { "" } else { "." }
            ),
            instead: Some(instead.to_owned()),
            floor: Verdict::Pass,
        });
        Self {
            labels: self.labels,
            fault: Some(fault),
            ..Self::of(self.matches)
        }
    }

    /// The matches that ask or deny.
    pub fn objections(&self) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(|found| !found.verdict.is_pass())
    }

    pub fn floor(&self) -> Verdict {
        self.matches
            .iter()
            .map(|found| found.floor)
            .max()
            .unwrap_or_default()
    }

    /// The verdict that the agent is held to.
    pub fn enforced(&self, mode: Mode) -> Verdict {
        match mode {
            Mode::Enforce => self.verdict,
            Mode::Observe => self.floor(),
        }
    }

    /// What would happen, and which rules object. A model is also told what to do instead. Empty
    /// for a pass.
    pub fn message(&self, verdict: Verdict, reader: Reader) -> String {
        let mut message = String::from(match (verdict, reader) {
            (Verdict::Pass, _) => return String::new(),
            (Verdict::Ask, Reader::Model) => "interlock held this for a person.",
            (Verdict::Ask, Reader::Person) => "interlock held this for you to decide.",
            (Verdict::Deny, _) => "interlock denied this.",
        });
        let mut told: Vec<&Match> = Vec::new();
        for found in self.matches.iter().filter(|found| found.verdict >= verdict) {
            if told.len() < MESSAGE_RULES && told.iter().all(|earlier| earlier.rule != found.rule) {
                message.push_str(&format!(" {} ({})", found.reason, found.rule));
                told.push(found);
            }
        }
        if reader == Reader::Model
            && let Some(instead) = told.iter().find_map(|found| found.instead.as_ref())
        {
            message.push('\n');
            message.push_str(instead);
        }
        message
    }
}
