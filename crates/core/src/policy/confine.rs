//! The `[confine]` settings, and how rules and exceptions shape every confined command's profile.

use serde::Deserialize;

use super::{Active, Exception, Layer, Policy, PolicyFile, Scope};
use crate::confine::{ConfineMode, Granted, READ_RULE, WRITE_RULE};
use crate::facts::When;
use crate::{EffectKind, Target, Verdict};

/// A rule of confinement, whose exceptions widen every command's profile.
struct Widening {
    rule: &'static str,
    grants: Granted,
    /// The rule that says the same of a call that the analysis can read, with its kind.
    twin: (&'static str, EffectKind),
    twin_grants: Granted,
}

const WIDENINGS: [Widening; 2] = [
    Widening {
        rule: READ_RULE,
        grants: Granted::Read,
        twin: ("secret.show", EffectKind::Show),
        twin_grants: Granted::Read,
    },
    Widening {
        rule: WRITE_RULE,
        grants: Granted::NewFolder,
        twin: ("files.write-elsewhere", EffectKind::Write),
        twin_grants: Granted::Workspace,
    },
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ConfineTable {
    mode: Option<ConfineMode>,
}

impl Policy {
    /// A project has no say: it takes an install, and a confined command can change a project's file.
    pub(super) fn confine_mode(&self) -> ConfineMode {
        let given = self.sources().iter().filter(|it| !it.layer.is_project());
        given
            .filter_map(|source| source.content.confine.mode)
            .max()
            .unwrap_or(ConfineMode::Off)
    }

    /// Whether an administrator requires it, which holds in a user's observe mode too.
    pub fn is_confinement_forced(&self) -> bool {
        let is_required = |file: &PolicyFile| file.confine.mode == Some(ConfineMode::Required);
        self.managed().any(is_required) && !self.is_floor_suspended()
    }

    /// Absolute globs, each with what the policy makes of the paths that it names.
    pub fn confinement_globs(&self, scope: &Scope<'_>) -> Vec<(String, Granted)> {
        let mut globs = Vec::new();
        if self.sources().iter().any(|it| it.content.has_rules()) {
            self.add_hidden(scope, &mut globs);
            for widening in &WIDENINGS {
                globs.extend(self.lifted_paths(widening, scope));
            }
        }
        globs
    }

    /// The paths that a rule forbids to read, whatever else holds.
    fn add_hidden(&self, scope: &Scope<'_>, globs: &mut Vec<(String, Granted)>) {
        for active in self.rules(EffectKind::Read) {
            let when = &active.rule.when;
            let by_path_alone = When {
                path: when.path.clone(),
                ..When::default()
            };
            if active.verdict == Verdict::Deny && *when == by_path_alone {
                let paths = when.path.iter().flat_map(|paths| &paths.0);
                let paths = paths.filter_map(|glob| scope.absolute_glob(glob));
                globs.extend(paths.map(|glob| (glob, Granted::Hidden)));
            }
        }
    }

    fn lifted_paths(&self, widening: &Widening, scope: &Scope<'_>) -> Vec<(String, Granted)> {
        let (verdict, floor) = self.bounds_of(widening.rule, EffectKind::Confine);
        if verdict.is_pass() {
            return vec![("/".to_owned(), widening.grants)];
        }
        let (twin, twin_kind) = widening.twin;
        let mut globs = Vec::new();
        for (layer, exception) in self.exceptions() {
            let (grants, floor) = if exception.rule == widening.rule {
                (widening.grants, floor)
            } else if exception.rule == twin && exception.path.is_some() {
                (
                    widening.twin_grants,
                    floor.max(self.bounds_of(twin, twin_kind).1),
                )
            } else {
                continue;
            };
            let anywhere = Exception {
                path: None,
                ..exception.clone()
            };
            if (layer == Layer::Managed || floor.is_pass())
                && scope.excepts_target(&anywhere, &Target::Unknown)
                && let Some(glob) = scope.absolute_glob(exception.path.as_deref().unwrap_or("/"))
            {
                globs.push((glob, grants));
            }
        }
        globs
    }

    /// The verdict and the floor of the rules with this id.
    pub(super) fn bounds_of(&self, id: &str, kind: EffectKind) -> (Verdict, Verdict) {
        let rules = self.rules(kind);
        let named = rules.iter().filter(|active| active.rule.id == id);
        let bounds = named.map(|active: &Active<'_>| self.bounds(active));
        bounds.fold((Verdict::Pass, Verdict::Pass), |most, next| {
            (most.0.max(next.0), most.1.max(next.1))
        })
    }
}
