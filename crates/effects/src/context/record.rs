//! How effects get into the analysis.

use interlock_core::facts::{Facts, Gap, Resource};
use interlock_core::text::shorten;
use interlock_core::{Analysis, Effect, EffectKind, Target};

use super::{Context, Site};
use crate::value::{SymStr, SymString, holes};

/// What an effect costs beside its text, in bytes.
const EFFECT_SIZE: usize = 512;
const MAX_TARGET_LENGTH: usize = 1024;
/// As long as Linux takes one.
pub const MAX_PATH_LENGTH: usize = 4096;

impl Context<'_> {
    pub fn finish(mut self) -> Analysis {
        if self.holes.is_full() {
            self.limit(&format!("more than {} unknown values", holes::CAPACITY));
        }
        if self.holes.has_lost_paths() {
            self.limit(&format!("a path can be more than {} different ones", holes::MAX_PATHS));
        }
        self.analysis
    }

    pub fn record(&mut self, mut effect: Effect) {
        let mut wrappers = self.wrappers.len();
        if let Some((file, outside)) = &self.secret_script {
            redact_script_text(&mut effect, file);
            wrappers = *outside;
        }
        if self.seen.insert((effect.kind, effect.target.clone(), effect.facts, effect.args.clone())) {
            effect.span = self.span.clone();
            effect.via = self.wrappers.iter().take(wrappers).map(|wrapper| wrapper.shown()).collect();
            let size = EFFECT_SIZE + effect.target.text().map_or(0, str::len);
            self.text += if effect.kind == EffectKind::Gap { 0 } else { size };
            self.analysis.push(effect);
        }
    }

    pub fn effect(&mut self, kind: EffectKind, target: &SymStr, facts: Facts) {
        self.record(Effect::new(kind, target_of(target), facts));
    }

    pub fn effect_with(&mut self, kind: EffectKind, target: &SymStr, facts: Facts, detail: SymString) {
        self.record(Effect { detail: Some(detail.shown()), ..Effect::new(kind, target_of(target), facts) });
    }

    pub fn gap(&mut self, gap: Gap, what: &SymStr) {
        self.effect(EffectKind::Gap, what, Facts::NONE.gap(gap));
    }

    pub fn limit(&mut self, what: &str) {
        self.gap(Gap::Limit, &SymString::from_outside(what));
    }

    pub fn destroy(&mut self, resource: Resource, what: &SymStr) {
        self.effect(EffectKind::Destroy, what, Facts::NONE.resource(resource));
    }

    pub fn publish(&mut self, what: &SymStr) {
        self.effect(EffectKind::Publish, what, Facts::NONE);
    }

    /// An effect on the system that the command runs on, which is of no account in a container.
    pub fn system_effect(&mut self, kind: EffectKind, what: &SymStr, facts: Facts) {
        if matches!(self.site, Site::Here | Site::Machine) {
            self.effect(kind, what, facts);
        }
    }

    pub fn persist(&mut self, what: &SymStr) {
        self.system_effect(EffectKind::Persist, what, Facts::NONE);
    }

    pub fn elevate(&mut self, what: &SymStr) {
        self.system_effect(EffectKind::Elevate, what, Facts::NONE);
    }
}

/// Keeps only what names a file, a host or a known program.
fn redact_script_text(effect: &mut Effect, file: &str) {
    use EffectKind::{Copy, Delete, Discard, Fetch, Read, Run, Send, Show, Use, Write};
    effect.args.clear();
    match (effect.kind, &effect.target) {
        (Read | Write | Delete | Discard | Use | Show | Copy | Fetch | Send, _) => {}
        (Run, Target::Exact(program)) if crate::programs::is_modelled(program) => {}
        _ => (effect.target, effect.detail) = (Target::Pattern(format!("a command in {file}")), None),
    }
}

fn target_of(text: &SymStr) -> Target {
    let shown = shorten(&text.shown(), if text.is_absolute() { MAX_PATH_LENGTH } else { MAX_TARGET_LENGTH });
    if text.chars().all(holes::is_hole) {
        Target::Unknown
    } else if text.chars().any(|letter| holes::is_hole(letter) || holes::is_glob(letter)) {
        Target::Pattern(shown)
    } else {
        Target::Exact(shown)
    }
}
