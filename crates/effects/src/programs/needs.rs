//! What a program needs from confinement, by its specs, and whether it is a foreign one.

use interlock_core::confine::{Sharing, Usage};
use interlock_core::programs::ProgramNeed;

use super::specs::{self, Family};
use super::{Invocation, predictable, table};
use crate::context::{Context, Party, Site};
use crate::files::needs;
use crate::value::{AbsPath, SymStr, SymString};

/// With any of these set, a known name may run other code.
const LOADING_VARIABLES: [&str; 6] = [
    "PATH",
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
    "BASH_ENV",
    "PYTHONPATH",
    "NODE_OPTIONS",
];

/// Where a program's file lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Provenance {
    Installed,
    /// A confined command could have put it there.
    Local,
}

/// The party that it gives lasts as long as the program, and must then be ended.
pub(super) fn note(cx: &mut Context, call: &Invocation, provenance: Provenance) -> Option<Party> {
    if cx.site != Site::Here {
        return None;
    }
    let family = specs::family_of(call.name);
    let is_known = predictable::is_predictable(call.name, call.args)
        || family.is_some_and(|family| !family.runs_project_code());
    let own_needs = needs_of(cx, call);
    // What `sudo` runs is the reason for the `sudo`.
    let elevates = family == Some(Family::Wrapper) && own_needs.iter().any(|it| it.unconfined);

    let mut variables = LOADING_VARIABLES.iter();
    let may_be_other = variables.any(|name| cx.state.shell.assigned(name).is_some());
    if may_be_other || (is_known && provenance == Provenance::Local) {
        needs::foreign_program(cx, &call.name.shown());
    }
    let mut party = None;
    if !is_known || elevates {
        party = cx.recorder.needs.begin();
    }
    if !is_known {
        needs::foreign_program(cx, &call.name.shown());
    }
    for need in own_needs {
        add(cx, call.name, need, party);
    }
    party
}

/// Those of its built-in spec, and of the specs of the layers that may loosen.
fn needs_of<'a>(cx: &Context<'a>, call: &Invocation) -> Vec<&'a ProgramNeed> {
    let defined = cx.definitions.programs.iter();
    let trusted = defined.filter(|(source, spec)| source.may_loosen() && spec.is_named(call.name));
    let specs = specs::find(call.name)
        .into_iter()
        .chain(trusted.map(|(_, spec)| *spec));
    specs
        .filter_map(|spec| table::need_of(spec, call))
        .collect()
}

fn add(cx: &mut Context, program: &SymStr, need: &ProgramNeed, owner: Option<Party>) {
    if need.unconfined {
        cx.recorder.needs.unconfined(&program.shown(), owner);
    }
    let reads = need.reads.iter().map(|path| (path, Usage::Read));
    let writes = need.writes.iter().map(|path| (path, Usage::Write));
    let creates = need
        .creates
        .iter()
        .map(|path| match path.strip_suffix('/') {
            Some(folder) => (folder, Usage::NewFolder),
            None => (path, Usage::NewFile),
        });
    for (path, usage) in reads.chain(writes).chain(creates) {
        let path = absolute(cx, path);
        needs::add_own(cx, &path, usage, need.shared, owner);
    }
}

/// `path` is absolute, or starts at `~/`.
pub(super) fn add_path(cx: &mut Context, path: &str, usage: Usage, sharing: Sharing) {
    needs::add(cx, &absolute(cx, path), usage, sharing);
}

fn absolute(cx: &Context, path: &str) -> AbsPath {
    match path.strip_prefix("~/") {
        Some(rest) => cx.host.layout().home.join(SymString::from_outside(rest)),
        None => AbsPath::from_host(path),
    }
}
