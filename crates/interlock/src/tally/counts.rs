//! The figures of a tally.

use interlock_core::{Decided, Mode, Outcome, Verdict};
use serde::Serialize;

/// What the guard did with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Passed,
    /// By a prompt, or by a refusal that a person can approve.
    Held,
    Denied,
    WouldHold,
    WouldDeny,
}

impl Treatment {
    pub fn of(decided: &Decided) -> Self {
        match (
            decided.decision.verdict,
            decided.answer.verdict,
            decided.mode,
        ) {
            (Verdict::Ask, Verdict::Pass, Mode::Observe) => Self::WouldHold,
            (Verdict::Deny, Verdict::Pass, Mode::Observe) => Self::WouldDeny,
            (_, Verdict::Pass, _) => Self::Passed,
            (Verdict::Deny, ..) => Self::Denied,
            _ => Self::Held,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub calls: u64,
    pub passed: u64,
    pub held: u64,
    pub denied: u64,
    pub would_hold: u64,
    pub would_deny: u64,
}

impl Counts {
    pub fn add(&mut self, treatment: Treatment) {
        self.calls += 1;
        *match treatment {
            Treatment::Passed => &mut self.passed,
            Treatment::Held => &mut self.held,
            Treatment::Denied => &mut self.denied,
            Treatment::WouldHold => &mut self.would_hold,
            Treatment::WouldDeny => &mut self.would_deny,
        } += 1;
    }

    pub fn interruptions(&self) -> u64 {
        self.held + self.denied
    }

    /// The interruptions that observe mode spared.
    pub fn would_interrupt(&self) -> u64 {
        self.would_hold + self.would_deny
    }

    /// To one decimal place.
    pub fn per_100_calls(&self, count: u64) -> f64 {
        (count as f64 * 1000.0 / self.calls.max(1) as f64).round() / 10.0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RuleCounts {
    #[serde(flatten)]
    pub counts: Counts,
    /// The held calls that then ran after a witnessed prompt, or whose approval was used.
    pub allowed: u64,
    /// Those that ran after an ask, with nothing to show that a person saw it.
    pub unwitnessed: u64,
}

impl RuleCounts {
    pub fn add(&mut self, treatment: Treatment) {
        self.counts.add(treatment);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Outcomes {
    pub ran: u64,
    pub failed: u64,
    pub refused: u64,
    pub reported_complete: u64,
    pub no_signal: u64,
    /// Reports that name no decision, and so belong to none of the counted calls.
    pub unpaired: u64,
}

impl Outcomes {
    pub(super) fn add(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Ran => &mut self.ran,
            Outcome::Failed => &mut self.failed,
            Outcome::Refused => &mut self.refused,
            Outcome::ReportedComplete => &mut self.reported_complete,
        } += 1;
    }
}
