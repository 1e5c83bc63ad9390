//! What is wrong with a machine.

use std::collections::BTreeMap;

use interlock_core::Verdict;
use interlock_core::policy::{Layer, Policy};
use interlock_core::text::{escape, shorten};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::exported::history::History;
use crate::exported::status::PolicyStatus;

/// A status that is dated further ahead would keep its machine from ever falling silent.
const MAX_CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(24);
const MIN_DIGEST_LENGTH: usize = 8;
const MAX_DETAIL_WIDTH: usize = 300;

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Tampered,
    Contradictions,
    NotEnforcing,
    Loosened,
    Silent,
    NoStatus,
    OldPolicy,
    MissingRecords,
}

#[derive(Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// Safe to print.
    pub detail: String,
}

pub struct Expectations {
    pub heard_since: Timestamp,
    /// A new record that was started before then is no longer news.
    pub since: Option<Timestamp>,
    pub policy: CurrentPolicy,
}

#[derive(Serialize)]
#[serde(tag = "chosen", rename_all = "kebab-case")]
pub enum CurrentPolicy {
    /// Labels, or starts of digests.
    Named { names: Vec<String> },
    MostCommon {
        label: Option<String>,
        digest: String,
    },
    /// No machine has a managed policy.
    None,
}

impl ProblemKind {
    pub fn because(self, detail: impl AsRef<str>) -> Problem {
        Problem {
            kind: self,
            detail: shorten(detail.as_ref(), MAX_DETAIL_WIDTH),
        }
    }
}

impl CurrentPolicy {
    /// Of two that are equally common, the one that appeared later.
    pub fn choose(names: &[String], histories: &[History]) -> Self {
        if !names.is_empty() {
            return Self::Named {
                names: names.to_vec(),
            };
        }
        let mut counts: BTreeMap<&String, (usize, Option<&String>)> = BTreeMap::new();
        for policy in histories
            .iter()
            .filter_map(|it| Some(&it.status.as_ref()?.policy))
        {
            if let Some(digest) = &policy.managed_digest {
                counts.entry(digest).or_insert((0, policy.label.as_ref())).0 += 1;
            }
        }
        let appeared = |digest: &str| {
            let times = histories
                .iter()
                .filter_map(|it| it.policies_first_seen.get(digest));
            times.min().copied()
        };
        let ranked = counts.into_iter();
        match ranked.max_by_key(|(digest, (count, _))| (*count, appeared(digest))) {
            Some((digest, (_, label))) => Self::MostCommon {
                label: label.cloned(),
                digest: digest.clone(),
            },
            None => Self::None,
        }
    }

    fn includes(&self, policy: &PolicyStatus) -> bool {
        let own = policy.managed_digest.as_deref();
        match self {
            Self::Named { names } => names.iter().any(|name| {
                let is_digest = name.len() >= MIN_DIGEST_LENGTH
                    && own.is_some_and(|own| own.starts_with(&name.to_lowercase()));
                // A user can give their own policy any label.
                is_digest || (own.is_some() && policy.label.as_ref() == Some(name))
            }),
            Self::MostCommon { digest, .. } => own == Some(digest),
            Self::None => true,
        }
    }
}

/// A label, and the start of the digest. Safe to print.
pub fn policy_name(label: Option<&str>, digest: Option<&str>) -> String {
    escape(&match (label, digest) {
        (Some(label), Some(digest)) => format!("{label} ({digest:.12})"),
        (None, Some(digest)) => format!("{digest:.12}"),
        (Some(label), None) => format!("{label} (not managed)"),
        (None, None) => "no managed policy".to_owned(),
    })
}

impl Expectations {
    /// The gravest first.
    pub fn unmet_by(&self, history: &History, all: &[History]) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut add = |kind: ProblemKind, details: Vec<String>| {
            found.extend(details.iter().map(|detail| kind.because(detail)));
        };
        add(ProblemKind::Tampered, history.tampering());
        add(
            ProblemKind::Contradictions,
            Vec::from_iter(history.contradiction()),
        );
        let lost = history.missing().into_iter().chain(history.unstored());
        add(ProblemKind::MissingRecords, lost.collect());

        let successor = all.iter().find(|other| follows(other, history));
        match (successor, &history.machine.key) {
            (Some(successor), Some(_)) => {
                add(
                    ProblemKind::Tampered,
                    Vec::from_iter(self.restart(successor)),
                );
                found.sort_by_key(|problem| problem.kind);
                return found;
            }
            // It was upgraded from a release that sent no key, and is judged under its new name.
            (Some(_), None) if history.tampering().is_empty() => {
                found.sort_by_key(|problem| problem.kind);
                return found;
            }
            _ => add(ProblemKind::Silent, Vec::from_iter(self.silence(history))),
        }
        match &history.status {
            Some(status) => {
                add(ProblemKind::NotEnforcing, status.weaknesses());
                add(ProblemKind::Loosened, loosenings(&status.policy));
                add(ProblemKind::OldPolicy, self.policy_faults(&status.policy));
            }
            None => {
                let detail = "nothing shows that its agents are guarded. Upgrade it, or print its \
                     file with `export --status`";
                add(ProblemKind::NoStatus, vec![detail.to_owned()]);
            }
        }
        found.sort_by_key(|problem| problem.kind);
        found
    }

    fn restart(&self, successor: &History) -> Option<String> {
        let start = successor
            .first_status
            .filter(|it| Some(*it) >= self.since)?;
        Some(format!(
            "by {start:.0} its record and key were replaced, and whatever it had not sent is gone. \
             The data folder was deleted, or the machine was set up again"
        ))
    }

    fn silence(&self, history: &History) -> Option<String> {
        // Receipts can be dated by a clock that has since been put right.
        let status = history.status.as_ref().map(|status| status.time);
        let last = status.or(history.last_heard)?;
        if Timestamp::now().duration_until(last) > MAX_CLOCK_ERROR {
            return Some(format!(
                "its clock is wrong: it was last heard at {last:.0}"
            ));
        }
        (last < self.heard_since).then(|| format!("last heard at {last:.0}"))
    }

    fn policy_faults(&self, policy: &PolicyStatus) -> Vec<String> {
        let mut faults: Vec<String> = policy.problems.iter().map(|it| escape(it)).collect();
        if !self.policy.includes(policy) {
            let name = policy_name(policy.label.as_deref(), policy.managed_digest.as_deref());
            faults.insert(0, format!("it has {name}"));
        }
        faults
    }
}

/// Everyday tuning is left to `--all`.
fn loosenings(policy: &PolicyStatus) -> Vec<String> {
    let mut found = Vec::new();
    if !policy.masks_secrets {
        found.push("secrets in tools' output are not masked".to_owned());
    }
    let built_in = Policy::default();
    for active in built_in.all_rules() {
        let rule = &active.rule.id;
        let mut exceptions = policy
            .exceptions
            .iter()
            .filter(|it| it.layer != Layer::Managed);
        let is_lifted = policy.lowered.contains(rule)
            || exceptions.any(|it| it.exception.rule == *rule && it.exception.lifts_whole_rule());
        if active.verdict == Verdict::Deny && is_lifted {
            found.push(format!("the user has lifted {rule}"));
        }
    }
    found
}

/// Whether `later` is the same account, with a record that started after the other had ended.
fn follows(later: &History, earlier: &History) -> bool {
    later.machine.key.is_some()
        && later.machine.host == earlier.machine.host
        && (earlier.machine.user.is_none() || earlier.machine.user == later.machine.user)
        && later.first_status > earlier.last_heard
}
