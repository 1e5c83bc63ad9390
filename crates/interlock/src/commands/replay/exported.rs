//! Replays other machines' calls. Their files are not here, so each call is judged by the effects
//! that its receipt holds, under the policy files that its machine had.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use interlock_agents::transcript::PastCall;
use interlock_core::mask::MASK;
use interlock_core::policy::{Definitions, Layer, Policy, Scope};
use interlock_core::stakes::Coverage;
use interlock_core::text::{shown, slashed};
use interlock_core::{Action, Analysis, Decided, Decision, Effect, EffectKind, Match};
use interlock_effects::{SampleHost, Setting, analyse};
use interlock_engine::evaluate::pass_local_work;
use interlock_engine::policies::{self, Policies};
use interlock_os::worker;
use interlock_store::ArchivedPolicy;

use super::replayer::Replayed;
use super::tracking::Unknown;
use crate::commands::options::ensure_exists;
use crate::exported::Machine;

pub struct ExportReplayer {
    /// The file that is tried as the managed policy, over the built-in rules.
    candidate: Option<Policy>,
    /// By the machine's id and the digest that its receipts name. No machine speaks for another.
    known: HashMap<(String, String), Pair>,
    host: SampleHost,
}

struct Pair {
    home: PathBuf,
    then: Policy,
    /// With the candidate in the place of the managed files.
    tried: Option<Policy>,
}

impl ExportReplayer {
    pub fn new(candidate: Option<&Path>) -> Result<Self> {
        let mut replayer = Self {
            candidate: None,
            known: HashMap::new(),
            host: SampleHost::default(),
        };
        if let Some(file) = candidate {
            ensure_exists(file)?;
            let text = policies::read(file).map_err(Error::msg)?;
            let text = text.with_context(|| format!("{}: there is no such file", shown(file)))?;
            let loaded = Policies::default().with(Layer::Managed, file, &text);
            replayer.candidate = Some(loaded.map_err(Error::msg)?);
        }
        Ok(replayer)
    }

    pub fn learn(&mut self, machine: &Machine, archived: &ArchivedPolicy) {
        let key = (machine.id().to_owned(), archived.digest.clone());
        if !self.known.contains_key(&key)
            && let Some(pair) = self.pair(archived)
        {
            self.known.insert(key, pair);
        }
    }

    /// None if a file does not load here, or does not over the candidate.
    fn pair(&self, archived: &ArchivedPolicy) -> Option<Pair> {
        let mut then = Policy::default();
        let mut tried = self.candidate.clone();
        for file in &archived.files {
            file.add_to(&mut then).ok()?;
            if let Some(tried) = &mut tried
                && file.layer != Layer::Managed
            {
                file.add_to(tried).ok()?;
            }
        }
        let home = PathBuf::from(&archived.home);
        Some(Pair { home, then, tried })
    }

    pub fn replay(&self, machine: &Machine, call: &PastCall, decided: &Decided) -> Replayed {
        let mut unknown = BTreeSet::new();
        if call.action.to_string().contains(MASK) {
            unknown.insert(Unknown::Withheld);
        }
        let recorded = decided.decision.clone();
        let known = self
            .known
            .get(&(machine.id().to_owned(), decided.policy.clone()));
        let home = match known {
            Some(pair) => pair.home.clone(),
            None => home_of(call.start.as_deref().unwrap_or(Path::new(""))),
        };
        let judge = |then, policy| self.judge(call, decided, &home, then, policy);
        let built_in = Policy::default();
        let (decision, before) = match known.map(|pair| (&pair.then, &pair.tried)) {
            // Both are judged here, so that only the candidate makes a difference.
            Some((then, Some(tried))) => (judge(then, tried), judge(then, then)),
            Some((then, None)) => (judge(then, then), recorded),
            None => {
                unknown.insert(Unknown::Policy);
                let tried = self.candidate.as_ref().unwrap_or(&built_in);
                (judge(&built_in, tried), recorded)
            }
        };
        Replayed {
            decision,
            before: Some(before),
            unknown,
            project: decided.project.clone(),
        }
    }

    fn judge(
        &self,
        call: &PastCall,
        decided: &Decided,
        home: &Path,
        then: &Policy,
        policy: &Policy,
    ) -> Decision {
        let analysis = self.effects(call, &decided.analysis, then, policy);
        let scope = Scope {
            home,
            project: decided.project.as_deref(),
            worktrees: &[],
            command: match &call.action {
                Action::Shell { command, .. } => Some(command),
                _ => None,
            },
            now: call.time,
        };
        let mut decision = policy.decide(&analysis, &scope);
        if policy.settings().undo.pass_local_work && decided.snapshot == Some(Coverage::Complete) {
            decision = pass_local_work(decision, &analysis);
        }
        // What threat rules and interlock's own faults said stands.
        let threats = decided.threats.iter().flat_map(|threats| &threats.findings);
        let is_kept = |found: &&Match| {
            found.rule.starts_with("interlock.") || threats.clone().any(|it| it.rule == found.rule)
        };
        let mut matches = decision.matches;
        matches.extend(decided.decision.matches.iter().filter(is_kept).cloned());
        Decision::of(matches)
    }

    /// The recorded effects, and two things that only the command tells: the arguments of programs,
    /// and what the policy's own programs and environments change.
    fn effects(
        &self,
        call: &PastCall,
        recorded: &Analysis,
        then: &Policy,
        policy: &Policy,
    ) -> Analysis {
        let mut analysis = recorded.clone();
        let definitions = policy.definitions();
        let now = self.analyse(call, &definitions);
        if !is_same(&definitions, &then.definitions()) {
            let before = self.analyse(call, &then.definitions());
            let holds = |analysis: &Analysis, effect: &Effect| {
                let key = (effect.kind, &effect.target, effect.facts);
                analysis
                    .iter()
                    .any(|it| (it.kind, &it.target, it.facts) == key)
            };
            analysis
                .effects
                .retain(|it| holds(&now, it) || !holds(&before, it));
            for effect in now.iter().filter(|it| !holds(&before, it)) {
                analysis.push(effect.clone());
            }
        }
        let runs = now
            .effects
            .into_iter()
            .filter(|it| it.kind == EffectKind::Run);
        let runs: Vec<Effect> = runs.collect();
        analysis.effects.retain(|it| {
            it.kind != EffectKind::Run || runs.iter().all(|run| run.target != it.target)
        });
        analysis.effects.extend(runs);
        analysis
    }

    /// On a made-up machine.
    fn analyse(&self, call: &PastCall, definitions: &Definitions<'_>) -> Analysis {
        let setting = Setting {
            cwd: Some(SampleHost::PROJECT),
            secret_copies: &BTreeSet::new(),
            definitions,
        };
        worker::caught(|| analyse(&call.action, setting, &self.host)).unwrap_or_default()
    }
}

fn is_same(one: &Definitions<'_>, other: &Definitions<'_>) -> bool {
    let sources = |it: &Definitions<'_>| {
        let programs = it.programs.iter().map(|(source, _)| source);
        let all = programs.chain(it.production.iter().map(|(source, _)| source));
        Vec::from_iter(all.map(|source| (source.sha256.clone(), source.may_loosen())))
    };
    one.local == other.local && sources(one) == sources(other)
}

/// Only a policy record names the home. Without one, a rule's `~/` is taken from where the call was made.
fn home_of(folder: &Path) -> PathBuf {
    let folder = slashed(folder).replace('\\', "/");
    let names: Vec<&str> = folder.split('/').collect();
    let end = match names
        .iter()
        .position(|name| matches!(*name, "home" | "Users"))
    {
        Some(index) => index + 2,
        None => 2,
    };
    names[..end.min(names.len())].join("/").into()
}
