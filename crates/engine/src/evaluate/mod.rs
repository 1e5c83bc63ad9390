//! From a call to a decision. The hook, the gateway, the library and every command judge through
//! [`evaluate`].
//!
//! Nothing here writes, though a call may bring a [`Keeper`] that takes its snapshot. [`remember`] tells what an answered call changes in its session, and the
//! caller stores that.

mod confine;
mod labels;
mod limits;
mod listing;
mod other_projects;
mod remember;
mod snapshot;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use interlock_agents::install::TIMEOUT_SECONDS;
use interlock_core::confine::Grant;
use interlock_core::facts::{Facts, Gap};
use interlock_core::mask::{hide_known, mask};
use interlock_core::os::System;
use interlock_core::policy::Scope;
use interlock_core::secrets::KnownSecrets;
use interlock_core::stakes::Coverage;
use interlock_core::text::slashed;
use interlock_core::{
    Action, Analysis, Decision, Dialect, Effect, EffectKind, Mode, Session, Target, Threat,
    ThreatHandling, Threats, Verdict,
};
use interlock_effects::{Host, SampleHost, Setting, analyse};
use interlock_os::worker::Failure;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::confine::{Profile, Wrapping};
use crate::policies::Policies;
use crate::project;
use crate::threats::{Assessment, Scanner, subjects};

pub use self::confine::Granting;
pub use self::listing::{CHANGED_RULE, MARKED_RULE, ToolListing};
pub use self::remember::{AnsweredCall, labels_of_outcome, remember, remember_that_it_ran};
pub use self::snapshot::{Keeper, is_about_local_work, pass_local_work};

/// Leaves time to answer and record before the agent gives up, after which some agents run the
/// tool.
pub const DEADLINE: Duration = Duration::from_secs(TIMEOUT_SECONDS as u64 / 3);

/// What would this call do, and what do the policy and the threat rules say to that?
pub fn evaluate(
    call: &Call<'_>,
    session: &Session,
    policies: &Policies,
    machine: &dyn Surroundings,
) -> Evaluation {
    let settings = policies.policy.settings();

    let mut analysis = find_effects(call, session, policies, machine);
    labels::mark_sends(&mut analysis, session, &settings, call.time);
    analysis
        .effects
        .extend(limits::passed(session, &settings, call.time));

    let home = Path::new(&machine.layout().home);
    let worktrees = project::worktrees_for_exceptions(&policies.policy, call.project, home);
    let scope = Scope {
        worktrees: &worktrees,
        ..call.scope(home)
    };
    let mut granting = confine::judge(call, &mut analysis, &policies.policy, &scope, machine);
    let decide = |analysis: &Analysis| {
        let mut matches = policies.policy.decide(analysis, &scope).matches;
        matches.extend(other_projects::objections(
            call, analysis, policies, &scope, machine,
        ));
        policies.with_faults(Decision::of(matches))
    };
    let mut decision = decide(&analysis);

    let verdict = decision.enforced(settings.mode);
    let mut coverage = match call.keeper {
        Some(keeper)
            if settings.undo.snapshots
                && verdict != Verdict::Deny
                && !analysis.stakes.is_empty() =>
        {
            keeper.keep(&analysis.stakes, verdict)
        }
        _ => None,
    };
    if let Some(gap) = coverage.as_ref().and_then(snapshot::gap_of) {
        analysis.push(gap);
        decision = decide(&analysis);
    } else if settings.undo.pass_local_work && coverage == Some(Coverage::Complete) {
        decision = snapshot::pass_local_work(decision, &analysis);
    }

    if decision.enforced(settings.mode) != Verdict::Deny {
        decision.labels = labels::caused_by(call.action, &analysis)
            .into_keys()
            .collect();
    }

    // Before anything is made of them: an approval is bound to the reasons as they are stored.
    let secrets = machine.secrets_to_hide();
    decision.rewrite_text(&mut |text| hide_known(text, &secrets));
    analysis.rewrite_text(&mut |text| hide_known(text, &secrets));
    let mut hide_and_mask = |text: &mut String| {
        hide_known(text, &secrets);
        *text = mask(text);
    };
    if let Some(coverage) = &mut coverage {
        coverage.rewrite_text(&mut hide_and_mask);
    }
    if let Some(granting) = &mut granting {
        granting.record.rewrite_text(&mut hide_and_mask);
    }

    let threats = scan_for_threats(call, policies, machine);
    let decision = threats.join(decision);
    let evaluation = Evaluation {
        analysis,
        decision,
        threats,
        coverage,
        granting,
    };
    evaluation.log();
    evaluation
}

/// One tool call, with all that is known of it. [`Call::new`] gives one of which only the action is
/// known.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub action: &'a Action,
    pub cwd: Option<&'a Path>,
    pub project: Option<&'a Path>,
    pub time: Timestamp,
    /// The agent's name for the tool, which threat rules read.
    pub tool: Option<&'a str>,
    /// The tool's input as the agent wrote it, which they read too.
    pub input: Option<&'a str>,
    /// What an MCP server has said of the tool.
    pub listing: Option<&'a ToolListing>,
    /// Where else that server may resolve a relative path.
    pub other_folders: &'a [PathBuf],
    /// For a call from a receipt: what threat rules found then, in text that the receipt may lack.
    pub recorded_threats: &'a [Threat],
    /// A scan for threats ends by then, whatever the settings allow.
    pub scan_deadline: Option<Instant>,
    /// None for a call that is only judged, and will not run.
    pub keeper: Option<&'a dyn Keeper>,
    /// None where nobody asks for confinement.
    pub wrapping: Option<Wrapping>,
}

impl<'a> Call<'a> {
    pub fn new(
        action: &'a Action,
        cwd: Option<&'a Path>,
        project: Option<&'a Path>,
        time: Timestamp,
    ) -> Self {
        Self {
            action,
            cwd,
            project,
            time,
            tool: None,
            input: None,
            listing: None,
            other_folders: &[],
            recorded_threats: &[],
            scan_deadline: None,
            keeper: None,
            wrapping: None,
        }
    }

    fn scope(&self, home: &'a Path) -> Scope<'a> {
        let command = match self.action {
            Action::Shell { command, .. } => Some(command.as_str()),
            _ => None,
        };
        Scope {
            command,
            ..Scope::new(home, self.project, self.time)
        }
    }
}

/// The machine that a call is judged on.
pub trait Surroundings: Host {
    /// Whether it stopped answering because it was asked too much.
    fn was_cut_short(&self) -> bool;

    /// The values that must not appear in an evaluation.
    fn secrets_to_hide(&self) -> Arc<KnownSecrets>;

    /// Where its installed threat rules would be.
    fn threat_index(&self) -> Option<PathBuf>;

    /// None if it has no disk to confine a command on.
    fn profile(&self, grant: &Grant) -> Option<Profile>;
}

impl Surroundings for SampleHost {
    fn was_cut_short(&self) -> bool {
        false
    }

    fn secrets_to_hide(&self) -> Arc<KnownSecrets> {
        Arc::default()
    }

    fn threat_index(&self) -> Option<PathBuf> {
        None
    }

    fn profile(&self, _: &Grant) -> Option<Profile> {
        None
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Evaluation {
    pub analysis: Analysis,
    /// With the objections of threat rules beside the policy's.
    pub decision: Decision,
    #[serde(skip)]
    pub threats: Assessment,
    /// Of the snapshot, if one was taken.
    #[serde(skip)]
    pub coverage: Option<Coverage>,
    /// For a command, if confinement is asked for.
    #[serde(skip)]
    pub granting: Option<Granting>,
}

impl Evaluation {
    pub fn is_blocked_by_threat_rules(&self, mode: Mode) -> bool {
        !self.threats.verdict(mode).is_pass()
    }

    /// What a receipt keeps of the scan, for a call that got this answer.
    pub fn threat_record(&self, mode: Mode, answer: Verdict) -> Option<Threats> {
        let was_stopped = self.is_blocked_by_threat_rules(mode) && !answer.is_pass();
        self.threats.record(if was_stopped {
            ThreatHandling::Blocked
        } else {
            ThreatHandling::Recorded
        })
    }

    fn log(&self) {
        if !log::log_enabled!(log::Level::Debug) {
            return;
        }
        for effect in self.analysis.iter() {
            let facts = effect
                .facts
                .words()
                .into_iter()
                .map(|(name, word)| format!(", {name} is {word}"));
            log::debug!(
                "effect: {} {}{}",
                effect.kind,
                effect.target,
                facts.collect::<String>()
            );
        }
        for found in &self.decision.matches {
            log::debug!(
                "rule: {} says {}: {}",
                found.rule,
                found.verdict,
                found.reason
            );
        }
        if let Some(coverage) = &self.coverage {
            log::debug!("the snapshot is {coverage}");
        }
        if let Some(granting) = &self.granting {
            log::debug!("confined: {}", granting.record);
        }
        log::debug!("the policy's verdict is {}", self.decision.verdict);
    }
}

impl From<&Failure> for Evaluation {
    fn from(Failure { fault, cause }: &Failure) -> Self {
        Self {
            decision: Decision::default().with_fault(*fault, cause),
            ..Self::default()
        }
    }
}

fn find_effects(
    call: &Call<'_>,
    session: &Session,
    policies: &Policies,
    machine: &dyn Surroundings,
) -> Analysis {
    let definitions = policies.policy.definitions();
    let analyse_from = |cwd: Option<&Path>| {
        let cwd = cwd.filter(|cwd| cwd.to_str().is_some()).map(slashed);
        let setting = Setting {
            cwd: cwd.as_deref(),
            secret_copies: &session.secret_copies,
            definitions: &definitions,
        };
        analyse(call.action, setting, machine)
    };
    let mut analysis = analyse_from(call.cwd);
    for folder in call.other_folders {
        let other = analyse_from(Some(folder));
        analysis.stakes.absorb(other.stakes);
        for effect in other.effects {
            if !analysis.effects.contains(&effect) {
                analysis.push(effect);
            }
        }
    }
    if let Some(listing) = call.listing {
        listing.mark(call.action, &mut analysis);
    }
    if machine.was_cut_short() {
        let target = Target::Exact("it reaches too many files".to_owned());
        analysis.push(Effect::new(
            EffectKind::Gap,
            target,
            Facts::NONE.gap(Gap::Limit),
        ));
    }
    analysis
}

pub(crate) fn apply_rules(
    call: &Call<'_>,
    analysis: &Analysis,
    policies: &Policies,
    home: &Path,
) -> Decision {
    policies.with_faults(policies.policy.decide(analysis, &call.scope(home)))
}

fn scan_for_threats(
    call: &Call<'_>,
    policies: &Policies,
    machine: &dyn Surroundings,
) -> Assessment {
    let Some(index) = machine.threat_index() else {
        return Assessment::default();
    };
    let mut scanner = Scanner::new(&policies.policy.settings().threats, index);
    if let Some(deadline) = call.scan_deadline {
        scanner = scanner.until(deadline);
    }
    let mut threats = scanner.call(|| subjects::call(call.tool, call.input, call.action));
    if let Some(listing) = call.listing {
        threats.absorb(listing.threats.clone());
    }
    let not_found_again = call
        .recorded_threats
        .iter()
        .filter(|threat| !threats.includes(&threat.rule));
    threats.absorb(scanner.reassess(not_found_again.cloned().collect()));
    threats
}

/// The dialect of the person's shell, which is the one that agents use.
pub fn usual_dialect() -> Dialect {
    if !System::THIS.has_posix_shell() {
        return Dialect::Either;
    }
    let shell = std::env::var_os("SHELL").unwrap_or_default();
    Dialect::of_shell(Path::new(&shell))
}

/// A time in the future counts, so that setting the clock back lifts nothing.
fn is_recent(time: Timestamp, minutes: u32, now: Timestamp) -> bool {
    now.duration_since(time) < SignedDuration::from_mins(minutes.into())
}
