//! Which commands can fail.
//!
//! Any program can, and then what it would have saved is not saved: a hook refuses a commit, a
//! clone loses the network. The exceptions are here. They fail only on a broken machine, or for a
//! reason that can be seen beforehand, such as a missing folder. Without them, `mkdir -p x; cd x`
//! would be taken to leave the shell where it was.

use super::{Args, Invocation, Syntax};
use crate::context::Context;
use crate::files::{self, Follow, Located};
use crate::state::Tested;
use crate::value::{SymStr, SymString};

/// `cd` and `test` report their own failure.
#[rustfmt::skip]
const ALWAYS_SUCCEED: &[&str] = &[
    ":", "true", "echo", "print", "printf", "pwd", "cd", "chdir", "pushd", "popd", "export",
    "declare", "typeset", "local", "readonly", "set", "shopt", "setopt", "unset", "alias", "trap",
    "umask", "exit", "return", "break", "continue", "sleep", "date", "whoami", "basename",
    "dirname", "mktemp", "test", "[",
];

/// Asked before the command runs.
pub fn can_fail(cx: &Context, call: &Invocation) -> bool {
    let succeeds = match call.name.as_str() {
        "mkdir" => {
            let args = call.parse(Syntax::Gnu, "-m --mode");
            args.has("-p --parents")
                || args
                    .operands
                    .iter()
                    .all(|path| can_create(cx, path) && is_free(cx, path))
        }
        "touch" | "tee" => call
            .parse(Syntax::Gnu, "")
            .operands
            .iter()
            .all(|path| can_create(cx, path)),
        "cat" => call
            .parse(Syntax::Gnu, "")
            .operands
            .iter()
            .all(|path| exists(cx, path)),
        "rm" => call.parse(Syntax::Gnu, "").has("-f --force"),
        "cp" | "mv" | "ln" => transfer_succeeds(cx, call),
        "git" => git_succeeds(cx, call),
        name => ALWAYS_SUCCEED.contains(&name),
    };
    !succeeds
}

/// Whether the folder for a file is certainly there.
pub fn can_create(cx: &Context, argument: &SymStr) -> bool {
    files::locate(cx, argument, Follow::Link)
        .iter()
        .all(|file| files::certainly_exists(cx, &file.path.parent()))
}

/// Whether nothing is there, or what was there has been removed.
fn is_free(cx: &Context, argument: &SymStr) -> bool {
    let is_removed = |file: &Located| {
        cx.state.tested.contains(&file.path, Tested::Removal)
            && !cx.state.overlay.contains(&file.path)
    };
    files::node_at(cx, argument).is_none()
        || files::locate(cx, argument, Follow::Link)
            .iter()
            .all(is_removed)
}

fn exists(cx: &Context, argument: &SymStr) -> bool {
    files::locate(cx, argument, Follow::Target)
        .iter()
        .all(|file| files::certainly_exists(cx, &file.path))
}

fn transfer_succeeds(cx: &Context, call: &Invocation) -> bool {
    let args = call.parse(Syntax::Gnu, "-t --target-directory -S --suffix");
    let Some((destination, sources)) = args.operands.split_last() else {
        return false;
    };
    if args.has("-t --target-directory -i --interactive") {
        return false;
    }
    let takes_folders = call.name != "cp" || args.has("-r -R -a --recursive --archive");
    let is_symbolic = args.has("-s --symbolic");
    let can_take = |source: &SymString| {
        is_symbolic || (exists(cx, source) && (takes_folders || !files::is_folder_at(cx, source)))
    };
    let is_into_folder = sources.len() > 1 || destination.ends_with('/');
    let has_place = if is_into_folder {
        exists(cx, destination)
    } else {
        can_create(cx, destination)
    };
    has_place && sources.iter().all(can_take)
}

fn git_succeeds(cx: &Context, call: &Invocation) -> bool {
    let Some((verb, words)) = call.args.split_first() else {
        return false;
    };
    let args = Args::parse(words, Syntax::Gnu, "");
    match verb.as_str() {
        "init" | "status" => true,
        "diff" => args.options.is_empty(),
        "config" => args.operands.len() > 1,
        "add" => args.operands.iter().all(|path| exists(cx, path)),
        // These only take files out of the index.
        "reset" => {
            args.options.is_empty()
                && args
                    .operands
                    .iter()
                    .all(|path| path == "HEAD" || exists(cx, path))
        }
        "restore" | "rm" => {
            args.has("--staged --cached") && args.operands.iter().all(|path| exists(cx, path))
        }
        _ => false,
    }
}
