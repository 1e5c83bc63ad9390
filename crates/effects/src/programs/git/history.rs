//! The git commands that overwrite or drop commits.
//!
//! A rewrite is recorded with its branch, since a rule may treat the default branch differently.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, History};

use super::{Git, authenticate_by_addresses, is_scratch, repository};
use crate::context::Context;
use crate::lang::shell;
use crate::network::host_of;
use crate::value::{Join, SymStr, SymString, holes, sym};
use crate::{files, network};

const USUAL_DEFAULTS: &[&str] = &["main", "master", "trunk"];

pub(super) fn push(cx: &mut Context, git: &Git) {
    let args =
        git.parse("-o --push-option --repo --receive-pack --exec --force-with-lease? | --force");
    authenticate_by_addresses(cx, git);
    shell::print(cx, holes::OUTPUT);
    if args.has("-n --dry-run") {
        return;
    }
    let remote = args.operand(0).unwrap_or(sym("origin"));
    if remote.contains("://") || remote.contains('@') {
        network::send(cx, &host_of(remote), holes::OUTPUT);
    } else if remote.starts_with(['/', '.'])
        && files::place(cx, &files::single_path(cx, remote))
            == interlock_core::facts::Place::Scratch
    {
        return;
    }
    network::post(
        cx,
        &sym!["the remote ", remote],
        &cx.state.git.exposed.concatenated(),
    );
    let found = repository(cx);
    let stored_branch = found
        .as_ref()
        .and_then(|repository| repository.branch.as_ref());
    let default_branch = found
        .as_ref()
        .and_then(|repository| repository.default_branch.as_deref());
    let mut current = Vec::new();
    for branch in &cx.state.git.branch.0 {
        current.push(
            branch
                .as_ref()
                .or(stored_branch)
                .map_or(holes::UNKNOWN, SymString::as_text)
                .to_owned(),
        );
    }
    let all = if args.has("--all --mirror --branches") {
        Some(sym!["every branch"])
    } else {
        None
    };
    let refspecs = if args.from(1).is_empty() {
        vec![all.clone().unwrap_or_else(|| sym!["HEAD"])]
    } else {
        args.from(1).to_vec()
    };
    for refspec in &refspecs {
        let target = refspec
            .trim_start_matches('+')
            .rsplit(':')
            .next()
            .unwrap_or(refspec)
            .trim_start_matches("refs/heads/");
        let targets = if matches!(target.as_str(), "HEAD" | "@") {
            current.clone()
        } else {
            vec![target.to_owned()]
        };
        let history =
            if args.has("-d --delete --prune") || (refspec.starts_with(':') && refspec.len() > 1) {
                History::DeleteRemote
            } else if args.has("-f --force --mirror") || refspec.starts_with('+') {
                History::ForcePush
            } else if args.has("--force-with-lease") {
                History::ForceWithLease
            } else {
                continue;
            };
        for target in targets.iter().map(SymString::as_text) {
            let is_default = all.is_some()
                || target.chars().all(holes::is_hole)
                || USUAL_DEFAULTS.contains(&target.as_str())
                || default_branch == Some(target);
            cx.recorder.effect(
                EffectKind::Rewrite,
                target,
                Facts::NONE.history(history).default_branch(is_default),
            );
        }
    }
}

pub(super) fn branch(cx: &mut Context, git: &Git) {
    let args = git.parse(
        "-u --set-upstream-to --contains --merged? --no-merged? --sort --format --points-at",
    );
    let is_forced = args.has("-D") || (args.has("-d --delete") && args.has("-f --force"));
    if !is_forced || args.has("-r --remotes") || is_scratch(cx) {
        let current = if args.has("--show-current") {
            super::current_branch(cx)
        } else {
            None
        };
        return shell::print(cx, current.as_deref().unwrap_or(holes::OUTPUT));
    }
    let root = repository(cx).map(|repository| repository.root);
    for branch in &args.operands {
        let is_kept = match &root {
            Some(root) if branch.is_known() => cx.host.is_branch_kept(root, branch),
            _ => None,
        };
        let facts = Facts::NONE
            .history(History::DeleteLocal)
            .recoverable(is_kept == Some(true));
        cx.recorder
            .effect(EffectKind::Rewrite, &sym!["the branch ", branch], facts);
    }
}

pub(super) fn erase(cx: &mut Context, git: &Git) {
    let args = git.parse("-m");
    let erases = match git.verb.as_str() {
        "reflog" => matches!(args.words().first(), Some(&("expire" | "delete" | "drop"))),
        "gc" => matches!(
            args.value("--prune").map(SymStr::as_str),
            Some("now" | "all")
        ),
        "update-ref" => {
            args.has("-d")
                && args
                    .operands
                    .iter()
                    .any(|it| it == "HEAD" || it.starts_with("refs/heads/") || it == "refs/stash")
        }
        _ => true,
    };
    if erases && !args.has("-n --dry-run --analyze --help --version") {
        purge(cx, &git.line());
    }
    shell::print(cx, holes::OUTPUT);
}

pub(super) fn purge(cx: &mut Context, what: &SymStr) {
    if !is_scratch(cx) {
        cx.recorder.effect(
            EffectKind::Rewrite,
            what,
            Facts::NONE.history(History::Purge),
        );
    }
}
