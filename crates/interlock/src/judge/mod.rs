//! From an action to a decision. Everything that judges a call does it here, and nothing here writes.

mod labels;
mod limits;
mod listing;
mod remember;

use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_agents::install::TIMEOUT_SECONDS;
use interlock_core::facts::{Facts, Gap};
use interlock_core::mask::hide_known;
use interlock_core::policy::Scope;
use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, Analysis, Decision, Dialect, Effect, EffectKind, Fault, Session, Target, Verdict};
use interlock_effects::{Host, SampleHost, Setting, analyse};
use interlock_os::worker::Failure;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::policies::Policies;

pub use self::listing::{CHANGED_RULE, MARKED_RULE, ToolListing};
pub use self::remember::{Answered, approved, remember};

/// Leaves time to answer and record before the host gives up, after which some hosts run the tool.
pub const DEADLINE: Duration = Duration::from_secs(TIMEOUT_SECONDS as u64 / 3);

/// The machine that a call is judged on.
pub trait Surroundings: Host {
    /// Whether it stopped answering because it was asked too much.
    fn was_cut_short(&self) -> bool {
        false
    }
}

impl Surroundings for SampleHost {}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub action: &'a Action,
    pub cwd: Option<&'a Path>,
    pub project: Option<&'a Path>,
    pub time: Timestamp,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Judgement {
    pub analysis: Analysis,
    pub decision: Decision,
}

impl Judgement {
    pub fn hide_known(&mut self, known: &KnownSecrets) {
        let hide = &mut |text: &mut String| hide_known(text, known);
        self.decision.rewrite_text(hide);
        self.analysis.rewrite_text(hide);
    }
}

impl From<&Failure> for Judgement {
    fn from(Failure { fault, cause }: &Failure) -> Self {
        Self { analysis: Analysis::default(), decision: Decision::default().with_fault(*fault, cause) }
    }
}

pub fn judge(call: Call<'_>, session: &Session, policies: &Policies, host: &dyn Surroundings) -> Judgement {
    judge_listed(call, &ToolListing::default(), &[], session, policies, host)
}

/// The same, for a tool whose server has described it, and may resolve relative paths in other `folders` too.
pub fn judge_listed(
    call: Call<'_>,
    listing: &ToolListing,
    folders: &[PathBuf],
    session: &Session,
    policies: &Policies,
    host: &dyn Surroundings,
) -> Judgement {
    let from = |cwd: Option<&Path>| {
        analyse(call.action, Setting { cwd: cwd.and_then(Path::to_str), secret_copies: &session.secret_copies }, host)
    };
    let mut analysis = from(call.cwd);
    for effect in folders.iter().flat_map(|folder| from(Some(folder)).effects) {
        if !analysis.effects.contains(&effect) {
            analysis.push(effect);
        }
    }
    listing.mark(call.action, &mut analysis);
    if host.was_cut_short() {
        let target = Target::Exact("it reaches too many files".to_owned());
        analysis.push(Effect::new(EffectKind::Gap, target, Facts::NONE.gap(Gap::Limit)));
    }
    let settings = policies.policy.settings();
    labels::mark_sends(&mut analysis, session, &settings, call.time);
    analysis.effects.extend(limits::passed(session, &settings, call.time));

    let command = if let Action::Shell { command, .. } = call.action { Some(command.as_str()) } else { None };
    let scope = Scope { home: Path::new(&host.layout().home), project: call.project, command, now: call.time };
    let mut decision = policies.policy.decide(&analysis, &scope);
    if let Some(error) = policies.broken() {
        decision = decision.with_fault(Fault::BrokenPolicy, error);
    }
    if decision.enforced(settings.mode) != Verdict::Deny {
        decision.labels = labels::caused_by(call.action, &analysis).into_keys().collect();
    }
    Judgement { analysis, decision }
}

/// The dialect of the person's shell, which is the one that agents use.
pub fn usual_dialect() -> Dialect {
    let is_zsh = std::env::var_os("SHELL").is_some_and(|shell| Path::new(&shell).ends_with("zsh"));
    if is_zsh { Dialect::Zsh } else { Dialect::Bash }
}

/// A time in the future counts, so that setting the clock back lifts nothing.
fn is_recent(time: Timestamp, minutes: u32, now: Timestamp) -> bool {
    now.duration_since(time) < SignedDuration::from_mins(minutes.into())
}
