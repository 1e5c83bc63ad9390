//! Matches rules against a call's effects, and applies the exceptions and the floor.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spelling::path_matches_by_letter;
use super::{Active, AnyOf, Exception, Layer, Policy, from_home};
use crate::facts::When;
use crate::mask::mask;
use crate::os::System;
use crate::text::{escape, is_rooted, literal_glob, shorten, slashed, word_matches};
use crate::{Analysis, Decision, Effect, EffectKind, Match, Target, Verdict};

const MAX_TARGET_LENGTH: usize = 200;

/// What a rule's paths and an exception's limits are measured against.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub home: &'a Path,
    pub project: Option<&'a Path>,
    /// The other worktrees of the project's repository, whose exceptions hold here too.
    pub worktrees: &'a [PathBuf],
    /// For exceptions only: rules never see a command.
    pub command: Option<&'a str>,
    pub now: Timestamp,
}

impl Policy {
    /// A loop over a thousand files objects a thousand times in the same words.
    pub const MATCHES_PER_RULE: usize = 8;

    /// The strictest match wins, and all are listed.
    pub fn decide(&self, analysis: &Analysis, scope: &Scope<'_>) -> Decision {
        let mut by_kind = HashMap::new();
        let mut matches: Vec<Match> = Vec::new();
        for effect in analysis.iter() {
            let rules = by_kind
                .entry(effect.kind)
                .or_insert_with(|| self.rules(effect.kind));
            for active in rules
                .iter()
                .filter(|active| scope.satisfies(&active.rule.when, effect))
            {
                let found = self.weigh(active, effect, scope);
                let alike = matches
                    .iter()
                    .filter(|other| other.rule == found.rule && other.verdict == found.verdict);
                if alike.count() < Self::MATCHES_PER_RULE && !matches.contains(&found) {
                    matches.push(found);
                }
            }
        }
        Decision::of(matches)
    }

    /// A rule's verdict and floor once the ceilings on risk are applied. An exception lowers the
    /// first to the second.
    pub fn bounds(&self, active: &Active<'_>) -> (Verdict, Verdict) {
        let rule = active.rule;
        let above_managed_ceiling = rule.risk > self.managed_max_risk();
        let managed_verdicts = self
            .managed()
            .filter_map(|file| file.verdicts.get(rule.id.as_str()));
        let waived_by_managed = managed_verdicts.max() == Some(&Verdict::Pass);
        if above_managed_ceiling && !rule.verdict.is_pass() && !waived_by_managed {
            (Verdict::Deny, Verdict::Deny)
        } else if self.is_above_ceiling(active) {
            (Verdict::Deny, active.floor)
        } else {
            (active.verdict, active.floor)
        }
    }

    fn is_above_ceiling(&self, active: &Active<'_>) -> bool {
        active.verdict == Verdict::Ask && active.rule.risk > self.max_risk()
    }

    fn weigh(&self, active: &Active<'_>, effect: &Effect, scope: &Scope<'_>) -> Match {
        let rule = active.rule;
        let (mut verdict, mut floor) = self.bounds(active);
        let mut reason = scope.fill(
            rule.reason
                .as_deref()
                .unwrap_or("The policy objects to {target}."),
            effect,
        );
        if self.is_above_ceiling(active) {
            let ceiling = self.max_risk();
            reason.push_str(&format!(
                " Its risk, {}, is above max_risk = \"{ceiling}\".",
                rule.risk
            ));
        }
        for (layer, exception) in self.exceptions() {
            if exception.rule == rule.id && scope.excepts(exception, effect) {
                floor = if layer == Layer::Managed {
                    Verdict::Pass
                } else {
                    floor
                };
                verdict = floor;
            }
        }
        if self.is_floor_suspended() {
            floor = Verdict::Pass;
        }
        Match {
            rule: rule.id.clone(),
            layer: active.layer,
            verdict,
            risk: rule.risk,
            target: effect.masked().target,
            reason,
            instead: rule
                .instead
                .as_deref()
                .map(|advice| scope.fill(advice, effect)),
            floor,
        }
    }
}

impl<'a> Scope<'a> {
    /// Of no command, and with no other worktree.
    pub fn new(home: &'a Path, project: Option<&'a Path>, now: Timestamp) -> Self {
        Self {
            home,
            project,
            worktrees: &[],
            command: None,
            now,
        }
    }

    fn satisfies(&self, when: &When, effect: &Effect) -> bool {
        let target = effect.target.text();
        let any = |globs: &Option<AnyOf<String>>, test: &dyn Fn(&str, &str) -> bool| {
            globs.as_ref().is_none_or(|globs| {
                target.is_some_and(|text| globs.0.iter().any(|glob| test(glob, text)))
            })
        };
        let mut args = effect.args.iter();
        when.facts_hold(&effect.facts)
            && any(&when.path, &|glob, path| self.covers(glob, path))
            && any(&when.host, &host_matches)
            && any(&when.program, &word_matches)
            && any(&when.target, &word_matches)
            && any(&when.branch, &word_matches)
            && !when
                .not
                .as_ref()
                .is_some_and(|not| self.certainly_satisfies(not, effect))
            && when
                .args
                .iter()
                .flatten()
                .all(|glob| args.any(|arg| word_matches(glob, arg)))
    }

    /// A target that is known only in part could be anything, so no glob rules it out.
    fn certainly_satisfies(&self, when: &When, effect: &Effect) -> bool {
        let globs = [
            &when.path,
            &when.host,
            &when.program,
            &when.target,
            &when.branch,
        ];
        let is_decidable =
            matches!(effect.target, Target::Exact(_)) || globs.iter().all(|key| key.is_none());
        is_decidable && self.satisfies(when, effect)
    }

    /// Whether an exception's limits hold for an effect.
    fn excepts(&self, exception: &Exception, effect: &Effect) -> bool {
        let is_push = matches!(effect.kind, EffectKind::Push | EffectKind::Rewrite);
        self.excepts_target(exception, &effect.target)
            && (exception.branch.is_none() || is_push)
            && exception
                .environment
                .is_none_or(|wanted| effect.facts.environment == Some(wanted))
    }

    /// Whether those of its limits hold that need no more of an effect than its target.
    pub fn excepts_target(&self, exception: &Exception, target: &Target) -> bool {
        // What is known only in part could be anywhere.
        let exact = if let Target::Exact(text) = target {
            Some(text.as_str())
        } else {
            None
        };
        let is_here = |project: &PathBuf| {
            let project = from_home(project, self.home);
            self.project == Some(&project) || self.worktrees.contains(&project)
        };
        !exception.has_expired(self.now)
            && exception.project.as_ref().is_none_or(is_here)
            && exception
                .command
                .as_deref()
                .is_none_or(|command| self.command.map(str::trim) == Some(command.trim()))
            && exception
                .path
                .as_ref()
                .is_none_or(|glob| exact.is_some_and(|path| self.covers(glob, path)))
            && exception
                .host
                .as_ref()
                .is_none_or(|glob| exact.is_some_and(|host| host_matches(glob, host)))
            && exception
                .branch
                .as_ref()
                .is_none_or(|glob| exact.is_some_and(|branch| word_matches(glob, branch)))
    }

    /// None for a relative one outside any project.
    pub(super) fn absolute_glob(&self, glob: &str) -> Option<String> {
        let under =
            |folder: &Path, rest: &str| format!("{}/{rest}", literal_glob(&slashed(folder)));
        match glob.strip_prefix("~/") {
            Some(rest) => Some(under(self.home, rest)),
            None if is_rooted(glob) || glob.starts_with("**") => Some(glob.to_owned()),
            None => Some(under(self.project?, glob.trim_start_matches("./"))),
        }
    }

    /// Whether a policy's glob names this path, or a folder above it.
    fn covers(&self, glob: &str, path: &str) -> bool {
        let Some(glob) = self.absolute_glob(glob) else {
            return false;
        };
        let (glob, path) = (as_disks_compare(&glob), &*as_disks_compare(path));
        let glob = glob.trim_end_matches('/');
        path_matches_by_letter(glob, path)
            || path_matches_by_letter(&format!("{glob}/**"), path)
            || path_matches_by_letter(glob, &format!("{path}/"))
    }

    fn fill(&self, template: &str, effect: &Effect) -> String {
        let tidy = |text: &str| shorten(&escape(&mask(text)), MAX_TARGET_LENGTH);
        let target = tidy(&self.short_path(&effect.target.to_string()));
        let detail = effect
            .detail
            .as_deref()
            .map_or_else(|| target.clone(), |detail| escape(&mask(detail)));
        let verb = match effect.facts.moved {
            Some(true) => "move",
            _ => effect.kind.into(),
        };
        // In one pass, so that a file named "{detail}" stays a name.
        template
            .replace("{verb}", verb)
            .split("{target}")
            .map(|part| part.replace("{detail}", &detail))
            .collect::<Vec<_>>()
            .join(&target)
    }

    /// A path as a person would say it: from the project, or else from the home.
    pub fn short_path(&self, text: &str) -> String {
        let below = |folder: &Path| {
            Path::new(text)
                .strip_prefix(folder)
                .ok()
                .map(|rest| slashed(rest).into_owned())
        };
        match (self.project.and_then(below), below(self.home)) {
            (Some(rest), _) if !rest.is_empty() => rest,
            (_, Some(rest)) if !rest.is_empty() => format!("~/{rest}"),
            _ => text.to_owned(),
        }
    }
}

fn host_matches(glob: &str, host: &str) -> bool {
    word_matches(&glob.to_lowercase(), host)
}

fn as_disks_compare(path: &str) -> std::borrow::Cow<'_, str> {
    if System::THIS.ignores_letter_case() {
        path.to_lowercase().into()
    } else {
        path.into()
    }
}
