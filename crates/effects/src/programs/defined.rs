//! The programs that a policy describes.
//!
//! Their effects are added to those of a built-in spec or of a script's text, on a path that
//! excuses nothing.

use interlock_core::programs::Program;

use super::{Invocation, table};
use crate::context::Context;
use crate::lang::shell;
use crate::state::flow;
use crate::value::{SymStr, SymString};

fn with_spec<'a>(call: &Invocation<'a>, spec: &'a Program) -> Invocation<'a> {
    Invocation {
        spec,
        ..Invocation::new(call.name, call.args)
    }
}

/// Whether a verb from a layer that may loosen fits the call, so that nothing need be guessed.
pub fn explains(cx: &Context, call: &Invocation) -> bool {
    cx.definitions.programs.iter().any(|(source, spec)| {
        source.may_loosen()
            && spec.is_named(call.name)
            && table::has_verb_for(&with_spec(call, spec))
    })
}

pub fn describes(cx: &Context, name: &SymStr) -> bool {
    let mut specs = cx.definitions.programs.iter();
    specs.any(|(_, spec)| spec.is_named(name))
}

pub fn run(cx: &mut Context, name: &SymStr, args: &[SymString]) {
    let definitions = cx.definitions;
    for (_, spec) in &definitions.programs {
        if spec.is_named(name) {
            let call = with_spec(&Invocation::new(name, args), spec);
            flow::maybe(cx, |cx| run_spec(cx, &call));
        }
    }
}

/// Of what it prints, only secrets and foreign code are kept. Any other text would run together
/// with the program's known output, and hide that.
fn run_spec(cx: &mut Context, call: &Invocation) {
    let output = shell::capture(cx, |cx| {
        table::note_tests(cx, call);
        table::run(cx, call);
    });
    if !cx.holes.secrets(&output).is_empty() || cx.holes.is_foreign(&output) {
        shell::print_derived(cx, &output);
    }
}
