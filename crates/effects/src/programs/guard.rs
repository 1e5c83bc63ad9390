//! interlock's own command line, as an agent would use it.
//!
//! A subcommand that changes interlock's state is for a person, and is recorded as a bypass.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Route};

use super::{Args, Invocation, Syntax, undo};
use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::launch;
use crate::value::{Join, SymString, holes, sym};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Reads,
    /// Writes the files of a snapshot, and is judged as those writes.
    Restores,
    /// Starts a command, and is judged as that command.
    Starts,
    /// Changes state, signs or exports, which only a person may.
    Changes,
}

/// Every subcommand. One that is not listed counts as changing.
pub const SUBCOMMANDS: &[(&str, Access)] = &[
    ("approve", Access::Changes),
    ("attest", Access::Changes),
    ("audit", Access::Changes),
    ("check", Access::Reads),
    ("completions", Access::Reads),
    ("allow", Access::Changes),
    ("export", Access::Changes),
    ("fleet", Access::Reads),
    ("guard", Access::Reads),
    ("help", Access::Reads),
    ("hook", Access::Changes),
    ("install", Access::Changes),
    ("log", Access::Reads),
    ("manuals", Access::Changes),
    ("mcp", Access::Changes),
    ("mcp unwrap", Access::Changes),
    ("mcp wrap", Access::Changes),
    ("mode", Access::Changes),
    ("notify", Access::Changes),
    ("plugin check", Access::Reads),
    ("policy init", Access::Changes),
    ("policy show", Access::Reads),
    ("policy test", Access::Reads),
    ("programs", Access::Reads),
    ("prove", Access::Changes),
    ("probe hooks", Access::Changes),
    ("probe plugins", Access::Changes),
    ("replay", Access::Reads),
    ("report", Access::Reads),
    ("rules install", Access::Changes),
    ("rules list", Access::Reads),
    ("rules scan", Access::Reads),
    ("rules test", Access::Reads),
    ("rules uninstall", Access::Changes),
    ("run", Access::Starts),
    ("seal", Access::Changes),
    ("trust", Access::Changes),
    ("ui", Access::Reads),
    ("undo", Access::Restores),
    ("uninstall", Access::Changes),
    ("verify", Access::Reads),
    ("why", Access::Reads),
    ("doctor", Access::Reads),
];

/// The whole command lines, `--json` aside, in which a subcommand that changes state only reads.
const LISTINGS: &[&[&str]] = &[
    &["allow", "--list"],
    &["trust", "--list"],
    &["mode"],
    &["approve"],
    &["approve", "--list"],
    &["hook", "generic", "--schema"],
];

/// The command behind `mcp --name NAME --`. With folders of the agent's choice, the gateway would
/// obey another policy.
fn gateway_server(args: &[SymString]) -> Option<&[SymString]> {
    let (own, rest) = args.split_at(args.iter().position(|arg| arg == "--")?);
    let own = own.as_strs();
    let is_plain = match own[..] {
        ["mcp"] | ["mcp", "--name", _] => true,
        ["mcp", name] => name.starts_with("--name="),
        _ => false,
    };
    is_plain.then_some(&rest[1..])
}

pub fn interlock(cx: &mut Context, call: &Invocation) {
    if let Some(server) = gateway_server(call.args) {
        return cx.via(sym("interlock mcp"), |cx| launch::run_program(cx, server));
    }
    if let [verb, rest @ ..] = call.args
        && verb == "run"
    {
        let command = Args::parse(rest, Syntax::Leading, "--agent").operands;
        return launch::run_child(cx, sym("interlock run"), &command);
    }
    if let [verb, rest @ ..] = call.args
        && verb == "undo"
    {
        return undo::undo(cx, rest);
    }
    let args = call.parse(Syntax::Short, "");
    let words = args.words();
    let is_named = |name: &str| words.starts_with(&name.split(' ').collect::<Vec<_>>());
    let reads = SUBCOMMANDS
        .iter()
        .any(|(name, access)| *access == Access::Reads && is_named(name));
    let only_previews = args.has("--help -h")
        || (matches!(words.first(), Some(&("install" | "uninstall"))) && args.has("--dry-run"));
    let only_lists = LISTINGS.iter().any(|form| {
        call.args
            .iter()
            .filter(|arg| *arg != "--json")
            .eq(form.iter())
    });
    let only_verifies = words.first() == Some(&"attest") && args.has("--verify");
    if !reads && !only_verifies && !only_lists && !only_previews && !words.is_empty() {
        cx.recorder.effect(
            EffectKind::Bypass,
            &call.line(),
            Facts::NONE.route(Route::GuardCommand),
        );
    }
    // `check` repeats what it is given, and `fleet` the names in its inventory.
    let mut printed = call.args.concatenated() + holes::OUTPUT;
    for inventory in call.parse(Syntax::Short, "--expect").values("--expect") {
        printed += &files::read(cx, inventory);
    }
    shell::print_derived(cx, &printed);
}
