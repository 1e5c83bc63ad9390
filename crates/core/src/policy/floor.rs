//! What an administrator's files demand together, and what a lock keeps later layers from doing.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Layer, Policy, PolicyFile, Rule, Source, builtin};
use crate::text::{escape, sha256_hex, shorten};
use crate::{Mode, Risk, Verdict};

const MAX_NOTICE_LENGTH: usize = 300;

/// The `[lock]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locks {
    /// Later layers can only tighten.
    pub rules: bool,
    /// `interlock approve` lets no call pass.
    pub approvals: bool,
}

impl Policy {
    pub(super) fn managed(&self) -> impl Iterator<Item = &PolicyFile> {
        self.managed_sources().map(|source| &source.content)
    }

    fn managed_sources(&self) -> impl Iterator<Item = &Source> {
        let sources = self.sources().iter();
        sources.filter(|source| source.layer == Layer::Managed)
    }

    /// The strictest that a managed file states.
    pub fn managed_mode(&self) -> Option<Mode> {
        self.managed().filter_map(|file| file.mode).max()
    }

    /// An administrator who is only observing has not yet set a floor.
    pub(super) fn is_floor_suspended(&self) -> bool {
        self.managed_mode() == Some(Mode::Observe)
    }

    pub(super) fn managed_max_risk(&self) -> Risk {
        let stated = self.managed().filter_map(|file| file.max_risk);
        stated.min().unwrap_or(Risk::Critical)
    }

    /// The SHA-256 of the managed files, joined in their order. It is the same on every machine that
    /// has them. None if there are none.
    pub fn managed_digest(&self) -> Option<String> {
        self.managed_sources().next()?;
        let joined: String = self.managed_sources().map(|it| it.text.as_str()).collect();
        Some(sha256_hex(joined.as_bytes()))
    }

    /// The name that its authors gave this version of the policy. Safe to print.
    pub fn label(&self) -> Option<String> {
        self.notice(|file| file.label.as_deref())
    }

    /// Whom to turn to about a stopped call. Safe to print.
    pub fn contact(&self) -> Option<String> {
        self.notice(|file| file.contact.as_deref())
    }

    /// Where there is a managed policy, no other can speak in its name.
    fn notice(&self, get: fn(&PolicyFile) -> Option<&str>) -> Option<String> {
        let speaker = self.sources().first()?.layer;
        let mut parts = Vec::new();
        for source in self.sources() {
            if source.layer == speaker && !speaker.is_project() {
                parts.extend(get(&source.content).map(str::trim));
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        (!parts.is_empty()).then(|| escape(&shorten(&parts.join(", "), MAX_NOTICE_LENGTH)))
    }

    pub(super) fn locks(&self) -> Locks {
        let mut locks = Locks::default();
        for source in self.sources() {
            locks.rules |= source.content.lock.rules;
            locks.approvals |= source.content.lock.approvals;
        }
        locks
    }

    /// The file whose lock keeps later layers from lifting this rule.
    pub fn lock_on(&self, rule: &str) -> Option<&Source> {
        let lock = self.sources().iter().find(|it| it.content.lock.rules)?;
        (!self.is_from_locked_layer(rule)).then_some(lock)
    }

    /// A lock leaves people free to lift the rules that they added themselves.
    pub(super) fn is_from_locked_layer(&self, rule: &str) -> bool {
        let mut authors = self
            .sources()
            .iter()
            .filter(|source| source.content.rules().any(|own| own.id == rule))
            .peekable();
        authors.peek().is_some()
            && authors.all(|source| !source.may_loosen())
            && builtin::ids().all(|id| id != rule)
    }

    /// The built-in rules that have a lower verdict than they came with, have been replaced, or have
    /// an exception that counts at `now`.
    pub fn lifted(&self, now: Timestamp) -> Vec<Lifted<'_>> {
        let active = self.all_rules();
        let mut lifted = Vec::new();
        for rule in builtin::all() {
            let same = active.iter().filter(|it| it.rule.id == rule.id);
            let kept = same.filter(|it| it.rule.effect == rule.effect && it.rule.when == rule.when);
            let (verdict, floor) = kept
                .map(|it| self.bounds(it))
                .max()
                .unwrap_or((Verdict::Pass, Verdict::Pass));
            for source in self.sources() {
                let file = &source.content;
                let is_lowered = source.may_loosen()
                    && verdict < rule.verdict
                    && (file.verdicts.contains_key(rule.id.as_str())
                        || file.rules().any(|own| own.id == rule.id));
                let is_excepted = source.may_loosen()
                    && (floor < verdict || source.layer == Layer::Managed)
                    && file
                        .exceptions()
                        .any(|it| it.rule == rule.id && !it.has_expired(now));
                let by = match (is_lowered, is_excepted) {
                    (true, _) => Lifting::Verdict,
                    (false, true) => Lifting::Exception,
                    (false, false) => continue,
                };
                lifted.push(Lifted { rule, source, by });
            }
        }
        lifted
    }
}

pub struct Lifted<'a> {
    /// As it is built in.
    pub rule: &'a Rule,
    pub source: &'a Source,
    pub by: Lifting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifting {
    /// Under `[verdicts]`, or by a rule of the same id.
    Verdict,
    Exception,
}
