//! Judges actions on the sample machine with the default policy, and checks the verdict and the
//! rule that gave it.

use std::collections::BTreeSet;
use std::path::Path;

use interlock_core::policy::{Policy, Scope};
use interlock_core::{Action, Analysis, Decision, Dialect, Verdict};
use interlock_effects::{Host, SampleHost, Setting, analyse};

pub fn shell(command: &str) -> Action {
    Action::Shell {
        command: command.to_owned(),
        dialect: Dialect::Bash,
    }
}

pub fn in_dialect(dialect: Dialect, commands: &[&str]) -> Vec<Action> {
    let action = |command: &&str| Action::Shell {
        command: (*command).to_owned(),
        dialect,
    };
    commands.iter().map(action).collect()
}

pub fn judge(host: &(impl Host + Sync), action: &Action) -> (Analysis, Decision) {
    judge_with(host, action, &Policy::default())
}

#[allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the caller supplies the stack"
)]
pub fn judge_with(
    host: &(impl Host + Sync),
    action: &Action,
    policy: &Policy,
) -> (Analysis, Decision) {
    let project = host.layout().projects[0].as_str();
    let work = || {
        analyse(
            action,
            Setting {
                cwd: Some(project),
                secret_copies: &BTreeSet::new(),
                definitions: &policy.definitions(),
            },
            host,
        )
    };
    // As in the hook, deep nesting needs more stack than a thread has by default.
    let analysis = std::thread::scope(|threads| {
        std::thread::Builder::new()
            .stack_size(256 << 20)
            .spawn_scoped(threads, work)
            .unwrap()
            .join()
            .unwrap()
    });
    let scope = Scope::new(
        Path::new(&host.layout().home),
        Some(Path::new(project)),
        jiff::Timestamp::UNIX_EPOCH,
    );
    let decision = policy.decide(&analysis, &scope);
    (analysis, decision)
}

/// A verdict, with the id of the rule that the agent is told of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected<'a> {
    Pass,
    Ask(&'a str),
    Deny(&'a str),
}

pub fn outcome(decision: &Decision) -> Expected<'_> {
    let rule = decision.objections().next().map_or("", |found| &found.rule);
    match decision.verdict {
        Verdict::Pass => Expected::Pass,
        Verdict::Ask => Expected::Ask(rule),
        Verdict::Deny => Expected::Deny(rule),
    }
}

#[track_caller]
pub fn expect_actions(host: &(impl Host + Sync), expected: Expected, actions: &[Action]) {
    let mut wrong = Vec::new();
    for action in actions {
        let (_, decision) = judge(host, action);
        let got = outcome(&decision);
        if got != expected {
            let reasons: Vec<&str> = decision
                .matches
                .iter()
                .map(|found| found.reason.as_str())
                .collect();
            wrong.push(format!("{action}\n    got {got:?}: {}", reasons.join(" ")));
        }
    }
    assert!(
        wrong.is_empty(),
        "expected {expected:?}:\n{}",
        wrong.join("\n")
    );
}

#[track_caller]
pub fn expect_on(host: &SampleHost, expected: Expected, commands: &[&str]) {
    expect_actions(
        host,
        expected,
        &commands
            .iter()
            .map(|command| shell(command))
            .collect::<Vec<_>>(),
    );
}

#[track_caller]
pub fn passes(commands: &[&str]) {
    expect_on(&SampleHost::default(), Expected::Pass, commands);
}

#[track_caller]
pub fn asks(rule: &str, commands: &[&str]) {
    expect_on(&SampleHost::default(), Expected::Ask(rule), commands);
}

#[track_caller]
pub fn denies(rule: &str, commands: &[&str]) {
    expect_on(&SampleHost::default(), Expected::Deny(rule), commands);
}
