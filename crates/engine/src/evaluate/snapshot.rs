//! What a snapshot changes in a decision. One that lacks a known target adds an ask, and a complete
//! one may lift the asks about local work.

use interlock_core::facts::{Facts, Gap, Place};
use interlock_core::policy::Layer;
use interlock_core::stakes::{Coverage, Stakes};
use interlock_core::{Analysis, Decision, Effect, EffectKind, Match, Target, Verdict};

/// What `undo.pass_local_work` lifts.
const LOCAL_WORK: [&str; 4] = [
    "git.discard-work",
    "git.drop-commits",
    "files.lose-work",
    "files.delete-source",
];

/// Takes the snapshot before a call.
pub trait Keeper: std::fmt::Debug {
    /// `verdict` is the one so far. None if no snapshot was called for.
    fn keep(&self, stakes: &Stakes, verdict: Verdict) -> Option<Coverage>;
}

/// For a call from a receipt, whose snapshot was taken then.
impl Keeper for Coverage {
    fn keep(&self, _: &Stakes, _: Verdict) -> Option<Coverage> {
        Some(self.clone())
    }
}

pub(super) fn gap_of(coverage: &Coverage) -> Option<Effect> {
    let Coverage::Failed { path, cause } = coverage else {
        return None;
    };
    Some(Effect {
        detail: Some(cause.clone()),
        ..Effect::new(
            EffectKind::Gap,
            Target::Exact(path.clone()),
            Facts::NONE.gap(Gap::Snapshot),
        )
    })
}

/// For a call whose snapshot is complete.
pub fn pass_local_work(decision: Decision, analysis: &Analysis) -> Decision {
    let is_elsewhere = |effect: &Effect| {
        effect.kind == EffectKind::Discard
            && effect.facts.recoverable == Some(false)
            && effect.facts.place != Some(Place::Project)
    };
    if analysis.stakes.has_unreachable || analysis.iter().any(is_elsewhere) {
        return decision;
    }
    let mut matches = decision.matches;
    for found in matches
        .iter_mut()
        .filter(|found| is_about_local_work(found) && found.verdict == Verdict::Ask)
    {
        found.verdict = found.floor;
    }
    Decision {
        fault: decision.fault,
        ..Decision::of(matches)
    }
}

pub fn is_about_local_work(found: &Match) -> bool {
    found.layer == Layer::BuiltIn && LOCAL_WORK.contains(&found.rule.as_str())
}
