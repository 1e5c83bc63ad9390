//! The command by which a person can lift a denial.

use std::collections::BTreeSet;

use interlock_core::mask::MASK;
use interlock_core::policy::Policy;
use interlock_core::text::{is_rooted, shell_quote};
use interlock_core::{Action, Analysis, Decision, EffectKind, Match, ReceiptId, Target};

/// What the target of a kind of effect names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Path,
    Host,
    Other,
}

impl Subject {
    pub fn of(kind: EffectKind) -> Self {
        use EffectKind::{Confine, Copy, Delete, Discard, Fetch, Read, Send, Show, Use, Write};
        match kind {
            Read | Write | Delete | Discard | Use | Show | Copy | Confine => Self::Path,
            Fetch | Send => Self::Host,
            _ => Self::Other,
        }
    }
}

/// The arguments of the `interlock allow` that would let a recorded call pass. None if no exception
/// would. `action` is as its receipt has it.
pub fn allow_arguments(
    id: &ReceiptId,
    action: Option<&Action>,
    analysis: &Analysis,
    decision: &Decision,
    policy: &Policy,
) -> Option<String> {
    // Only the rules of these kinds have been loaded.
    let kinds: BTreeSet<EffectKind> = analysis.iter().map(|effect| effect.kind).collect();
    let rules: Vec<_> = kinds
        .into_iter()
        .flat_map(|kind| policy.rules(kind))
        .collect();
    let has_command =
        matches!(action, Some(Action::Shell { command, .. }) if !command.contains(MASK));
    let mut can_be_narrowed = true;
    for found in decision.objections() {
        // Faults and threat rules are no rules of the policy.
        let active = rules.iter().find(|active| active.rule.id == found.rule)?;
        if !found.floor.is_pass() || policy.lock_on(&found.rule).is_some() {
            return None;
        }
        can_be_narrowed &= has_command || names_target(found, Subject::of(active.rule.effect));
    }
    let stopping: BTreeSet<&str> = decision.objections().map(|it| it.rule.as_str()).collect();
    match Vec::from_iter(stopping)[..] {
        [_, ..] if can_be_narrowed => Some(format!("allow {id} --reason TEXT")),
        // All of a rule is lifted, so only for long enough to try again.
        [only] => Some(format!(
            "allow {} --project . --expires 10m --reason TEXT",
            shell_quote(only)
        )),
        _ => None,
    }
}

fn names_target(found: &Match, subject: Subject) -> bool {
    match (&found.target, subject) {
        (Target::Exact(text), _) if text.contains(MASK) => false,
        (Target::Exact(path), Subject::Path) => is_rooted(path),
        (Target::Exact(_), Subject::Host) => true,
        _ => false,
    }
}
