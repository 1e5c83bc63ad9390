//! The least that would have let a recorded call pass.

use anyhow::{Result, bail, ensure};
use interlock_core::mask::MASK;
use interlock_core::policy::{Exception, Policy};
use interlock_core::text::is_rooted;
use interlock_core::text::{escape, literal_glob};
use interlock_core::{Action, Decided, Target};
use interlock_engine::advice::Subject;

/// One exception for each objection, with every limit that the receipt can give. The rest comes
/// from `terms`.
pub fn for_call(decided: &Decided, policy: &Policy, terms: &Exception) -> Result<Vec<Exception>> {
    ensure!(
        decided.decision.fault.is_none(),
        "interlock could not judge that call, and no exception lifts that"
    );
    ensure!(
        !decided.decision.verdict.is_pass(),
        "that call passed, so it needs no exception"
    );
    // What the receipt has masked would never match the call itself.
    let command = match &decided.action {
        Some(Action::Shell { command, .. }) if !command.contains(MASK) => {
            Some(command.trim().to_owned())
        }
        _ => None,
    };
    let rules = policy.all_rules();
    let mut exceptions = Vec::new();
    for found in decided.decision.objections() {
        let kind = rules
            .iter()
            .find(|active| active.rule.id == found.rule)
            .map(|active| active.rule.effect);
        let alike = decided
            .decision
            .matches
            .iter()
            .filter(|other| other.rule == found.rule)
            .count();
        let target = match &found.target {
            // The receipt lists only the first targets of a rule, and the command covers the others
            // too.
            _ if command.is_some() && alike >= Policy::MATCHES_PER_RULE => None,
            Target::Exact(text) if !text.contains(MASK) => Some(literal_glob(text)),
            _ => None,
        };
        let named = |subject| {
            if kind.map(Subject::of) == Some(subject) {
                target.clone()
            } else {
                None
            }
        };
        let exception = Exception {
            rule: found.rule.clone(),
            path: named(Subject::Path).filter(|path| is_rooted(path)),
            host: named(Subject::Host),
            command: command.clone(),
            project: decided.project.clone(),
            ..terms.clone()
        };
        if exception.path.is_none() && exception.host.is_none() && exception.command.is_none() {
            let rule = escape(&found.rule);
            bail!(
                "the receipt has no path, host or unmasked command to narrow {rule} to; to lift \
                 it for the whole project, run: interlock allow {rule} --project . --reason TEXT"
            );
        }
        if !exceptions.contains(&exception) {
            exceptions.push(exception);
        }
    }
    Ok(exceptions)
}
