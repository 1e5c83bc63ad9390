//! Effects on the system that a command runs on. In a container they are of no account, and are
//! left out.

use interlock_core::EffectKind;
use interlock_core::facts::Facts;

use crate::context::{Context, Site};
use crate::value::SymStr;

/// An effect on the system that the command runs on, which is of no account in a container.
pub fn system_effect(cx: &mut Context, kind: EffectKind, what: &SymStr, facts: Facts) {
    if matches!(cx.site, Site::Here | Site::Machine) {
        cx.recorder.effect(kind, what, facts);
    }
}

pub fn persist(cx: &mut Context, what: &SymStr) {
    system_effect(cx, EffectKind::Persist, what, Facts::NONE);
}

pub fn elevate(cx: &mut Context, what: &SymStr) {
    system_effect(cx, EffectKind::Elevate, what, Facts::NONE);
}
