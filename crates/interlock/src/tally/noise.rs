//! Finds, for a rule that keeps asking, the narrowest exception that would have saved most of the
//! prompts to which a person said yes, and would have let no other call through.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use interlock_core::mask::{MASK, credential_ranges};
use interlock_core::policy::{Exception, Policy, Scope};
use interlock_core::text::{escape, literal_glob, shell_quote};
use interlock_core::text::{is_rooted, slashed};
use interlock_core::{Action, Decided, EffectKind, Risk, Target, Verdict};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use super::bounded::Frequent;

/// A rule is noisy once one exception would have saved this many prompts.
const NOISY: u64 = 3;
const MAX_TEXT_LENGTH: usize = 500;
/// How many exceptions of each breadth are tried against all of a rule's prompts.
const TRIED: usize = 3;
const REASON: &str = "routine work";

#[derive(Debug, Serialize)]
pub struct Suggestion {
    pub rule: String,
    /// A shell command line, which is safe to print.
    pub command: String,
    pub prompts_saved: u64,
    /// It names no path, host or command.
    pub lifts_whole_rule: bool,
}

/// The held calls that lifting one rule would have let through.
#[derive(Default)]
pub struct Prompts {
    held: Frequent<Prompt>,
    approved: Frequent<Prompt>,
}

/// One rule's prompts that today's policy would still raise.
#[derive(Default)]
struct RulePrompts<'a> {
    risk: Risk,
    approved: Vec<(&'a Prompt, u64)>,
    never_approved: Vec<&'a Prompt>,
}

/// As much of a held call as an exception looks at.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Prompt {
    rule: String,
    project: Option<PathBuf>,
    command: Option<String>,
    targets: Vec<Target>,
    targets_are_hosts: bool,
}

/// Narrowest first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    Command(String),
    Path(String),
    Host(String),
    Folder(String),
    None,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    in_every_project: bool,
    limit: Limit,
    project: Option<&'a Path>,
}

impl Prompts {
    /// Gives what [`Self::approve`] takes, if a person says yes.
    pub fn add(&mut self, decided: &Decided, rules: &[String]) -> Option<Prompt> {
        // A call that two rules hold is still held when one is lifted, and a person's exception
        // lifts no floor.
        let [rule] = rules else { return None };
        if decided.decision.fault.is_some() || !decided.decision.floor().is_pass() {
            return None;
        }
        let kind = decided.decision.matches.first().and_then(|found| {
            decided
                .analysis
                .iter()
                .find(|effect| effect.target == found.target)
                .map(|effect| effect.kind)
        });
        let asking = decided
            .decision
            .matches
            .iter()
            .filter(|found| found.verdict == Verdict::Ask);
        let mut targets: Vec<Target> = asking.map(|found| found.target.clone()).collect();
        // A decision lists only so many of a rule's matches, and the others could be anywhere.
        if targets.len() >= Policy::MATCHES_PER_RULE
            || !targets
                .iter()
                .all(|target| target.text().is_some_and(is_quotable))
        {
            targets = vec![Target::Unknown];
        }
        let command = match &decided.action {
            Some(Action::Shell { command, .. }) => {
                Some(command.trim()).filter(|command| is_quotable(command))
            }
            _ => None,
        };
        let prompt = Prompt {
            rule: rule.clone(),
            project: decided.project.clone(),
            command: command.map(str::to_owned),
            targets,
            targets_are_hosts: matches!(kind, Some(EffectKind::Send | EffectKind::Fetch)),
        };
        self.held
            .add_or_blur(prompt.clone(), Prompt::without_command);
        Some(prompt)
    }

    pub fn approve(&mut self, prompt: Prompt) {
        self.approved.add_or_blur(prompt, Prompt::without_command);
    }

    pub fn suggestions(&self, locations: &Locations) -> Vec<Suggestion> {
        let home = locations.home.as_path();
        let now = Timestamp::now();
        let mut policies = BTreeMap::new();
        let mut by_rule: BTreeMap<&str, RulePrompts<'_>> = BTreeMap::new();
        let approved: HashMap<&Prompt, u64> = self.approved.iter().collect();
        let held = self.held.iter().map(|(prompt, _)| prompt);
        let never_approved = held.filter(|prompt| !approved.contains_key(prompt));
        for prompt in approved.keys().copied().chain(never_approved) {
            let today = policies
                .entry(&prompt.project)
                .or_insert_with(|| Today::in_project(prompt.project.as_deref(), locations));
            let Some(risk) = today.risk_if_still_asked(prompt, home, now) else {
                continue;
            };
            let prompts = by_rule.entry(&prompt.rule).or_default();
            prompts.risk = prompts.risk.max(risk);
            match approved.get(prompt) {
                Some(times) => prompts.approved.push((prompt, *times)),
                None => prompts.never_approved.push(prompt),
            }
        }
        let mut all: Vec<_> = by_rule
            .iter()
            .filter_map(|(rule, prompts)| suggest(rule, prompts, home, now))
            .collect();
        all.sort_by_key(|suggestion| Reverse(suggestion.prompts_saved));
        all
    }
}

/// A project's policy as it is now.
struct Today {
    policy: Policy,
    worktrees: Vec<PathBuf>,
    /// The rules that ask and that an exception would lift, each with its risk.
    asking: BTreeMap<String, Risk>,
}

impl Today {
    fn in_project(project: Option<&Path>, locations: &Locations) -> Self {
        let roots = Vec::from_iter(project.map(Path::to_owned));
        let policy = Policies::load(locations, &roots, Copies::Leave).policy;
        let mut asking = BTreeMap::new();
        for active in policy.all_rules() {
            let id = &active.rule.id;
            if policy.bounds(&active) == (Verdict::Ask, Verdict::Pass)
                && policy.lock_on(id).is_none()
            {
                asking.insert(id.clone(), active.rule.risk);
            }
        }
        let worktrees = project::worktrees_for_exceptions(&policy, project, &locations.home);
        Self {
            policy,
            worktrees,
            asking,
        }
    }

    /// What the policy no longer asks about needs no advice.
    fn risk_if_still_asked(&self, prompt: &Prompt, home: &Path, now: Timestamp) -> Option<Risk> {
        let scope = Scope {
            worktrees: &self.worktrees,
            ..prompt.scope(home, now)
        };
        for (_, exception) in self.policy.exceptions() {
            if exception.rule == prompt.rule && prompt.is_lifted(exception, &scope) {
                return None;
            }
        }
        self.asking.get(&prompt.rule).copied()
    }
}

fn suggest(
    rule: &str,
    prompts: &RulePrompts<'_>,
    home: &Path,
    now: Timestamp,
) -> Option<Suggestion> {
    let mut tried = Vec::new();
    for candidate in likeliest(&prompts.approved, home) {
        let exception = candidate.exception(rule);
        let is_lifted = |prompt: &Prompt| prompt.is_lifted(&exception, &prompt.scope(home, now));
        let is_too_wide = candidate.limit == Limit::None && prompts.risk >= Risk::High;
        if !is_too_wide && !prompts.never_approved.iter().any(|it| is_lifted(it)) {
            let saved = prompts
                .approved
                .iter()
                .filter(|(prompt, _)| is_lifted(prompt));
            tried.push((saved.map(|(_, times)| times).sum(), candidate));
        }
    }
    let (whole, limited): (Vec<_>, Vec<_>) = tried
        .iter()
        .partition(|(_, candidate)| candidate.limit == Limit::None);
    let most =
        |tried: &[&(u64, Candidate<'_>)]| tried.iter().map(|(saved, _)| *saved).max().unwrap_or(0);
    // The whole rule is lifted only where nothing less would do, and a wider limit must save a good
    // deal more.
    let choices = if most(&limited) >= NOISY {
        limited
    } else {
        whole
    };
    let enough = NOISY.max((most(&choices) * 4).div_ceil(5));
    let good = choices.into_iter().filter(|(saved, _)| *saved >= enough);
    let (saved, chosen) =
        good.min_by_key(|(saved, candidate)| (candidate.breadth(), Reverse(*saved), candidate))?;
    Some(Suggestion {
        rule: rule.to_owned(),
        command: command_line(&chosen.exception(rule)),
        prompts_saved: *saved,
        lifts_whole_rule: chosen.limit == Limit::None,
    })
}

/// Of each breadth, the exceptions that the most prompts point to.
fn likeliest<'a>(prompts: &[(&'a Prompt, u64)], home: &Path) -> Vec<Candidate<'a>> {
    let mut votes: BTreeMap<Candidate<'a>, u64> = BTreeMap::new();
    for (prompt, times) in prompts {
        for candidate in prompt.candidates(home) {
            *votes.entry(candidate).or_default() += times;
        }
    }
    let mut ranked: Vec<_> = votes.into_iter().collect();
    ranked.sort_by_key(|(candidate, votes)| (candidate.breadth(), Reverse(*votes)));
    let alike = ranked.chunk_by(|(one, _), (other, _)| one.breadth() == other.breadth());
    alike
        .flat_map(|alike| alike.iter().take(TRIED))
        .map(|(candidate, _)| candidate.clone())
        .collect()
}

impl Prompt {
    fn without_command(self) -> Self {
        Self {
            command: None,
            ..self
        }
    }

    fn scope<'a>(&'a self, home: &'a Path, now: Timestamp) -> Scope<'a> {
        Scope {
            command: self.command.as_deref(),
            ..Scope::new(home, self.project.as_deref(), now)
        }
    }

    fn is_lifted(&self, exception: &Exception, scope: &Scope<'_>) -> bool {
        self.targets
            .iter()
            .all(|target| scope.excepts_target(exception, target))
    }

    fn candidates(&self, home: &Path) -> Vec<Candidate<'_>> {
        let mut limits: Vec<Limit> = self.command.iter().cloned().map(Limit::Command).collect();
        if let Some(Target::Exact(text)) = self.targets.first() {
            if self.targets_are_hosts {
                limits.push(Limit::Host(literal_glob(text)));
            } else if is_rooted(text) {
                // A path stands for all below it, so one that holds a home or a project is no
                // limit.
                let is_narrow = |path: &&Path| {
                    path.components().count() > 2
                        && !home.starts_with(path)
                        && self
                            .project
                            .as_ref()
                            .is_none_or(|project| !project.starts_with(path))
                };
                let glob = |path: &Path| literal_glob(&slashed(path));
                limits.extend(
                    Some(Path::new(text))
                        .filter(is_narrow)
                        .map(glob)
                        .map(Limit::Path),
                );
                limits.extend(
                    Path::new(text)
                        .parent()
                        .filter(is_narrow)
                        .map(glob)
                        .map(Limit::Folder),
                );
            }
        }
        let anywhere = |limit: &Limit| Candidate {
            in_every_project: true,
            limit: limit.clone(),
            project: None,
        };
        let mut candidates: Vec<_> = limits.iter().map(anywhere).collect();
        if let project @ Some(_) = self
            .project
            .as_deref()
            .filter(|path| path.to_str().is_some_and(is_quotable))
        {
            limits.push(Limit::None);
            candidates.extend(limits.into_iter().map(|limit| Candidate {
                in_every_project: false,
                limit,
                project,
            }));
        }
        candidates
    }
}

impl Candidate<'_> {
    fn breadth(&self) -> (bool, u8) {
        let limit = match self.limit {
            Limit::Command(_) => 0,
            Limit::Path(_) | Limit::Host(_) => 1,
            Limit::Folder(_) => 2,
            Limit::None => 3,
        };
        (self.in_every_project, limit)
    }

    fn exception(&self, rule: &str) -> Exception {
        let (path, host, command) = match self.limit.clone() {
            Limit::Command(command) => (None, None, Some(command)),
            Limit::Path(glob) | Limit::Folder(glob) => (Some(glob), None, None),
            Limit::Host(glob) => (None, Some(glob), None),
            Limit::None => (None, None, None),
        };
        let project = self.project.map(Path::to_owned);
        Exception {
            rule: rule.to_owned(),
            path,
            host,
            environment: None,
            branch: None,
            command,
            project,
            reason: REASON.to_owned(),
            expires: None,
        }
    }
}

fn command_line(exception: &Exception) -> String {
    let options = [
        ("path", exception.path.as_deref()),
        ("host", exception.host.as_deref()),
        ("command", exception.command.as_deref()),
        (
            "project",
            exception.project.as_deref().and_then(Path::to_str),
        ),
        ("reason", Some(exception.reason.as_str())),
    ];
    let given = options
        .iter()
        .filter_map(|(name, value)| Some(format!(" --{name} {}", shell_quote((*value)?))));
    format!(
        "interlock allow {}{}",
        shell_quote(&exception.rule),
        given.collect::<String>()
    )
}

/// Whether an agent's text can be shown, pasted and matched just as it was. Fish reads `\\` and
/// `\'` inside quotes.
fn is_quotable(text: &str) -> bool {
    (1..=MAX_TEXT_LENGTH).contains(&text.len())
        && !text.starts_with('-')
        && !text.ends_with('\\')
        && ![MASK, r"\\", r"\'"].iter().any(|part| text.contains(part))
        && escape(text) == text
        && credential_ranges(text).is_empty()
}
