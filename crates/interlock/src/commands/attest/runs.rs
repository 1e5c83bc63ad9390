//! Finds, in the record, the agent runs that had a part in a commit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, hash_map};
use std::path::{Path, PathBuf};

use anyhow::Result;
use interlock_core::text::sha256_hex;
use interlock_core::{Decided, EffectKind, Entry, Receipt, Runtime, Target, Verdict};
use interlock_store::Ledger;
use jiff::{SignedDuration, Timestamp};

use super::git::Commit;
use super::statement::Run;

type RunKey = (Runtime, String);

/// From when a run's calls count, and which of the commit's files it changed.
struct Part {
    since: Timestamp,
    files: BTreeSet<PathBuf>,
}

/// Reads no further than the record `head`, so that a statement rests on the chain that it names.
pub fn of(commit: &Commit, ledger: &Ledger, head: u64) -> Result<Vec<Run>> {
    // Git's times are whole seconds.
    let until = commit
        .committed()?
        .checked_add(SignedDuration::from_secs(1))?;
    let receipts = || {
        let named = ledger
            .records()
            .take_while(|item| !item.as_ref().is_ok_and(|record| record.seq > head));
        named.map(|item| item.map(|record| record.receipt))
    };
    let mut survey = Survey::new(commit)?;
    for receipt in receipts() {
        let Receipt { time, entry, .. } = receipt?;
        if let Entry::Decision(decided) = entry
            && time < until
            && !decided.probe
        {
            survey.add(time, &decided)?;
        }
    }

    let mut runs: BTreeMap<RunKey, Run> = survey
        .parts
        .iter()
        .map(|(key, part)| (key.clone(), begun(key, part)))
        .collect();
    let mut refused = HashSet::new();
    for receipt in receipts() {
        let Receipt {
            id, time, entry, ..
        } = receipt?;
        let key = match &entry {
            Entry::Decision(decided) => (decided.runtime, decided.session.clone()),
            Entry::Outcome(reported) => (reported.runtime, reported.session.clone()),
            _ => continue,
        };
        let (Some(part), Some(run)) = (survey.parts.get(&key), runs.get_mut(&key)) else {
            continue;
        };
        let is_within = (part.since..until).contains(&time);
        match entry {
            Entry::Decision(decided) if is_within && !decided.probe => {
                *run.verdicts.entry(decided.decision.verdict).or_default() += 1;
                *run.answers.entry(decided.answer.verdict).or_default() += 1;
                if decided.answer.verdict == Verdict::Deny {
                    refused.insert(id);
                }
                run.modes.insert(decided.mode);
                run.policies.insert(decided.policy);
            }
            // The call that made the commit is reported after it.
            Entry::Outcome(reported) => {
                let counts = reported
                    .pairs_with
                    .map_or(is_within, |decision| refused.contains(&decision.receipt));
                if let Some(found) = reported.contradiction
                    && counts
                {
                    *run.contradictions.entry(found).or_default() += 1;
                }
            }
            _ => {}
        }
    }
    Ok(runs.into_values().collect())
}

fn begun((runtime, session): &RunKey, part: &Part) -> Run {
    Run {
        runtime: *runtime,
        session: sha256_hex(session.as_bytes()),
        files_changed: part.files.len(),
        verdicts: BTreeMap::new(),
        answers: BTreeMap::new(),
        contradictions: BTreeMap::new(),
        modes: BTreeSet::new(),
        policies: BTreeSet::new(),
    }
}

struct Survey<'a> {
    commit: &'a Commit,
    parent_time: Timestamp,
    /// By absolute path, the name that git knows.
    files: BTreeMap<PathBuf, String>,
    last_committed: HashMap<PathBuf, Timestamp>,
    parts: BTreeMap<RunKey, Part>,
}

impl<'a> Survey<'a> {
    fn new(commit: &'a Commit) -> Result<Self> {
        let files = commit
            .files()?
            .into_iter()
            .map(|name| (commit.root().join(&name), name))
            .collect();
        let parent_time = commit.previous(None)?.unwrap_or(Timestamp::MIN);
        Ok(Self {
            commit,
            parent_time,
            files,
            last_committed: HashMap::new(),
            parts: BTreeMap::new(),
        })
    }

    /// A run that was merely at work in the project counts too, since a program can change files
    /// unseen.
    fn add(&mut self, time: Timestamp, decided: &Decided) -> Result<()> {
        let changed = self.changed_by(time, decided)?;
        let is_here = [&decided.project, &decided.cwd]
            .into_iter()
            .flatten()
            .any(|it| it.starts_with(self.commit.root()));
        if !changed.is_empty() || (is_here && time >= self.parent_time) {
            let begun = Part {
                since: time,
                files: BTreeSet::new(),
            };
            let part = self
                .parts
                .entry((decided.runtime, decided.session.clone()))
                .or_insert(begun);
            part.since = part.since.min(time);
            part.files.extend(changed);
        }
        Ok(())
    }

    /// The commit's files that this call would change, leaving out changes that an earlier commit
    /// took.
    fn changed_by(&mut self, time: Timestamp, decided: &Decided) -> Result<Vec<PathBuf>> {
        let mut changed = Vec::new();
        if decided.answer.verdict != Verdict::Deny {
            for effect in decided.analysis.effects.iter() {
                let (EffectKind::Write | EffectKind::Delete, Target::Exact(target)) =
                    (effect.kind, &effect.target)
                else {
                    continue;
                };
                let target = Path::new(target);
                let is_hit = |file: &Path| {
                    file == target
                        || (effect.kind == EffectKind::Delete && file.starts_with(target))
                };
                for (file, name) in self
                    .files
                    .range(target.to_owned()..)
                    .take_while(|(file, _)| is_hit(file))
                {
                    let taken = match self.last_committed.entry(file.clone()) {
                        hash_map::Entry::Occupied(known) => *known.get(),
                        hash_map::Entry::Vacant(new) => {
                            *new.insert(self.commit.previous(Some(name))?.unwrap_or(Timestamp::MIN))
                        }
                    };
                    if time >= taken {
                        changed.push(file.clone());
                    }
                }
            }
        }
        Ok(changed)
    }
}
