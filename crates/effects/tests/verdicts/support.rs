//! Judges actions on the sample machine with the default policy, and checks the verdict and the rule that gave it.

use std::collections::BTreeSet;
use std::path::Path;

use interlock_core::policy::{Policy, Scope};
use interlock_core::{Action, Analysis, Decision, Dialect, Verdict};
use interlock_effects::{Host, SampleHost, Setting, analyse};

pub fn shell(command: &str) -> Action {
    Action::Shell { command: command.to_owned(), dialect: Dialect::Bash }
}

#[allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "the caller supplies the stack")]
pub fn judge(host: &(impl Host + Sync), action: &Action) -> (Analysis, Decision) {
    let project = host.layout().projects[0].as_str();
    let work = || analyse(action, Setting { cwd: Some(project), secret_copies: &BTreeSet::new() }, host);
    // As in the hook, deep nesting needs more stack than a thread has by default.
    let analysis = std::thread::scope(|threads| {
        std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(threads, work).unwrap().join().unwrap()
    });
    let scope = Scope {
        home: Path::new(&host.layout().home),
        project: Some(Path::new(project)),
        command: None,
        now: jiff::Timestamp::UNIX_EPOCH,
    };
    let decision = Policy::default().decide(&analysis, &scope);
    (analysis, decision)
}

#[track_caller]
pub fn expect_actions(host: &SampleHost, verdict: Verdict, actions: &[Action]) {
    let mut wrong = Vec::new();
    for action in actions {
        let (_, decision) = judge(host, action);
        if decision.verdict != verdict {
            let reasons: Vec<&str> = decision.matches.iter().map(|found| found.reason.as_str()).collect();
            wrong.push(format!("{action}\n    got {}: {}", decision.verdict, reasons.join(" ")));
        }
    }
    assert!(wrong.is_empty(), "expected {verdict}:\n{}", wrong.join("\n"));
}

#[track_caller]
pub fn expect_on(host: &SampleHost, verdict: Verdict, commands: &[&str]) {
    expect_actions(host, verdict, &commands.iter().map(|command| shell(command)).collect::<Vec<_>>());
}

#[track_caller]
pub fn passes(commands: &[&str]) {
    expect_on(&SampleHost::default(), Verdict::Pass, commands);
}

#[track_caller]
pub fn asks(commands: &[&str]) {
    expect_on(&SampleHost::default(), Verdict::Ask, commands);
}

#[track_caller]
pub fn denies(commands: &[&str]) {
    expect_on(&SampleHost::default(), Verdict::Deny, commands);
}
