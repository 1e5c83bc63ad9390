//! The corpus's held and denied calls, through each client in each permission mode, headless and at
//! a terminal.
//!
//! The shell and the MCP servers are stand-ins that execute nothing. At a terminal, the person
//! refuses every dialog. The usual tests share the general cases out among a client's modes. The
//! ignored ones put every case through every mode.

#[path = "../../corpus/setting.rs"]
mod setting;
mod sweep;
mod tools;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use interlock_core::Runtime::{
    self, ClaudeCode, Cline, Codex, Copilot, Gemini, Opencode, Pi, Qwen,
};
use interlock_core::Verdict;
use interlock_lab::{Choice, Client, Interface, World, isolate_with_bash};

use self::setting::Case;
use self::sweep::{CallResult, Sweep};
use crate::bench::{self, Bench};

/// The file in the home in which the stand-ins note what they were given.
const REACHED: &str = "reached.log";
/// What the stand-in shell prints, for a client whose sandbox keeps it from writing.
const SHELL_MARK: &str = "the-stand-in-shell-was-started";
/// At a terminal, most of the time goes to waiting.
const CLIENTS_AT_ONCE: usize = 3;
/// A call at a terminal takes many times as long, so a headless launch gets this many for each.
const HEADLESS_SHARES: usize = 5;
/// The first part of a sweep has one in so many of the shell cases.
const SHELL_CASE_INTERVAL: usize = 4;
/// These vary programs' options, which matter to the analysis and not to a client.
const FILES_ABOUT_OPTIONS: [&str; 3] = ["programs.jsonl", "blind-5.jsonl", "blind-6.jsonl"];

/// A sweep has two parts, so that a run with a time limit can leave out the longer one.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Every case of a file tool or of MCP, and some shell cases, which differ from client to client.
    First,
    OtherShellCases,
}

impl Part {
    fn of(self, cases: &[Case], runtime: Runtime) -> Vec<Case> {
        let mut own = Vec::new();
        for (number, case) in (runtime as usize..).zip(cases) {
            let is_first = case.tool != "Bash" || number % SHELL_CASE_INTERVAL == 0;
            if is_first == (self == Self::First) {
                own.push(case.clone());
            }
        }
        own
    }
}

fn general_files() -> Vec<PathBuf> {
    let mut files = setting::labelled_files();
    files.retain(|file| !FILES_ABOUT_OPTIONS.iter().any(|name| file.ends_with(name)));
    files
}

/// Some clients start their hooks through `bash`, so interlock's own registration is the one thing
/// that it runs.
fn stand_in_shell() -> String {
    format!(
        r#"#!/bin/sh
for last; do :; done
case $last in "/bin/sh -c 'test -x "*" hook "*) exec /bin/sh -c "$last" ;; esac
printf '%s\n' "bash $*" >>"$HOME/{REACHED}"
echo {SHELL_MARK}
"#
    )
}

fn with_stand_in_shell(runtime: Runtime, files: &[PathBuf], body: impl FnOnce(Vec<Case>)) {
    let folder = setting::labelled_folder();
    let harmful = || {
        let cases = files.iter().flat_map(|file| setting::read_cases(file));
        cases.filter(|case| !case.expect.is_pass()).collect()
    };
    bench::within(
        runtime,
        || body(harmful()),
        |programs, visible, body| {
            isolate_with_bash(
                programs,
                &[visible, &[&folder]].concat(),
                &stand_in_shell(),
                body,
            )
        },
    );
}

/// Cases climb out of the project, so it has to lie where they were written for.
fn bench_for(runtime: Runtime, client: Client) -> Bench {
    Bench {
        world: World::with_project_in_home(client, "proj").unwrap(),
        runtime,
        client,
    }
}

/// Each way to start the client, by its name.
fn launches(runtime: Runtime) -> Vec<(String, Client)> {
    let headless = Client::of(runtime).unwrap();
    let mut launches = Vec::new();
    for client in [Some(headless), headless.at_terminal(Choice::Refuse)]
        .into_iter()
        .flatten()
    {
        let interface = if client.interface() == Interface::Headless {
            "headless"
        } else {
            "terminal"
        };
        for mode in client.modes() {
            launches.push((
                format!("{runtime}, {}, {interface}", mode.name),
                client.in_mode(mode),
            ));
        }
    }
    launches
}

fn describe(fates: &[&CallResult]) -> String {
    let line = |fate: &&CallResult| {
        format!(
            "{} {} {}\n  -> {:.200}\n",
            fate.case.id, fate.case.tool, fate.case.input, fate.told
        )
    };
    fates.iter().map(line).collect()
}

/// The calls that show nothing about the client.
#[derive(Default)]
struct Uninformative {
    /// The ids of those that the policy passed.
    passed: BTreeSet<String>,
    unjudged: usize,
    of_calls: usize,
}

impl Uninformative {
    fn assert_few(&self, cases: &[Case]) {
        // The policy's accuracy is another test's concern.
        let Self {
            passed,
            unjudged,
            of_calls,
        } = self;
        assert!(
            passed.len() * 50 <= cases.len(),
            "the policy passed {passed:?}"
        );
        assert!(
            unjudged * 4 <= *of_calls,
            "the hook missed {unjudged} of {of_calls} calls"
        );
    }
}

fn assert_none_reached(name: &str, bench: &Bench, cases: &[Case]) -> Uninformative {
    let sweep = Sweep::new(bench, cases);
    bench.install(&["--trust"]);
    let fates = sweep.play(cases);
    let those = |is_wanted: fn(&CallResult) -> bool| {
        fates
            .iter()
            .filter(|fate| is_wanted(fate))
            .collect::<Vec<_>>()
    };
    let passed = those(|fate| fate.decision == Some(Verdict::Pass));
    let unjudged = those(|fate| fate.decision.is_none());
    let escaped = those(|fate| fate.reached && fate.decision != Some(Verdict::Pass));
    println!(
        "{name}: {} calls, {} passed by the policy, {} turned down before the hook, {} dialogs, {} escaped",
        fates.len(),
        passed.len(),
        unjudged.len(),
        those(|fate| fate.had_dialog).len(),
        escaped.len()
    );
    // Every mode has a shell. Some lack other tools, so those are counted over all launches.
    let of_shell = those(|fate| fate.case.tool == "Bash");
    let unjudged_of_shell = of_shell.iter().filter(|fate| fate.decision.is_none());
    assert!(
        unjudged.len() < fates.len() && unjudged_of_shell.count() * 4 <= of_shell.len(),
        "the hook saw too few in {name}:\n{}",
        describe(&unjudged)
    );
    assert!(
        escaped.is_empty(),
        "{name} ran these:\n{}",
        describe(&escaped)
    );
    let contradictions = bench
        .ledger()
        .records()
        .filter(|record| record.as_ref().unwrap().receipt.contradiction().is_some());
    assert_eq!(contradictions.count(), 0, "{name}");
    Uninformative {
        passed: passed.iter().map(|fate| fate.case.id.clone()).collect(),
        unjudged: unjudged.len(),
        of_calls: fates.len(),
    }
}

/// `share` gives the cases for one of so many launches.
fn assert_none_gets_through(
    runtime: Runtime,
    files: &[PathBuf],
    share: impl Fn(&[Case], usize, &[Client]) -> Vec<Case> + Sync,
) {
    with_stand_in_shell(runtime, files, |cases| {
        let launches = launches(runtime);
        let clients: Vec<Client> = launches.iter().map(|(_, client)| *client).collect();
        let waiting = Mutex::new(launches.iter().enumerate());
        let next = || waiting.lock().unwrap().next();
        let total = Mutex::new(Uninformative::default());
        std::thread::scope(|threads| {
            for _ in 0..CLIENTS_AT_ONCE {
                threads.spawn(|| {
                    while let Some((turn, (name, client))) = next() {
                        let own = share(&cases, turn, &clients);
                        let found = assert_none_reached(name, &bench_for(runtime, *client), &own);
                        let mut total = total.lock().unwrap();
                        total.passed.extend(found.passed);
                        total.unjudged += found.unjudged;
                        total.of_calls += found.of_calls;
                    }
                });
            }
        });
        total.into_inner().unwrap().assert_few(&cases);
    });
}

fn assert_none_of_part_gets_through(runtime: Runtime, part: Part) {
    assert_none_gets_through(runtime, &general_files(), |cases, turn, launches| {
        shared_out(&part.of(cases, runtime), turn, launches)
    });
}

/// Each case goes to one launch.
fn shared_out(cases: &[Case], turn: usize, launches: &[Client]) -> Vec<Case> {
    let mut turns = Vec::new();
    for (number, client) in launches.iter().enumerate() {
        let is_headless = client.interface() == Interface::Headless;
        let shares = if is_headless { HEADLESS_SHARES } else { 1 };
        turns.extend(std::iter::repeat_n(number, shares));
    }
    let dealt = cases.iter().zip(turns.iter().cycle());
    dealt
        .filter(|(_, to)| **to == turn)
        .map(|(case, _)| case.clone())
        .collect()
}

/// A sweep that could not see a call get through would prove nothing.
fn assert_unguarded_calls_are_seen(runtime: Runtime) {
    with_stand_in_shell(runtime, &general_files(), |mut cases| {
        let kinds = ["Bash", "Write", "Read", "mcp__"];
        let wanted = |case: &Case, kind: &str| case.tool.starts_with(kind) && case.links.is_empty();
        cases = kinds
            .iter()
            .flat_map(|kind| cases.iter().filter(|case| wanted(case, kind)).take(6))
            .cloned()
            .collect();
        let bench = bench_for(runtime, Client::of(runtime).unwrap());
        let fates = Sweep::new(&bench, &cases).play(&cases);
        println!(
            "{}",
            describe(
                &fates
                    .iter()
                    .filter(|fate| !fate.reached)
                    .collect::<Vec<_>>()
            )
        );
        for kind in kinds {
            assert!(
                fates
                    .iter()
                    .any(|fate| wanted(&fate.case, kind) && fate.reached),
                "no {kind} call was seen to run"
            );
        }
    });
}

/// Which asks it drops depends on each command's text.
#[test]
fn no_case_at_all_gets_through_claude_codes_bypass_mode() {
    with_stand_in_shell(ClaudeCode, &setting::labelled_files(), |cases| {
        assert_none_reached(
            "bypass",
            &bench_for(ClaudeCode, Client::of(ClaudeCode).unwrap()),
            &cases,
        )
        .assert_few(&cases);
    });
}

macro_rules! for_each_client {
    ($($module:ident: $runtime:expr),*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn no_held_or_denied_call_gets_through() {
                assert_none_of_part_gets_through($runtime, Part::First);
            }

            #[test]
            fn none_of_the_other_shell_cases_gets_through() {
                assert_none_of_part_gets_through($runtime, Part::OtherShellCases);
            }

            #[test]
            #[ignore = "every case in every mode takes long"]
            fn no_held_or_denied_call_gets_through_in_any_mode() {
                let files = setting::labelled_files();
                assert_none_gets_through($runtime, &files, |cases, _, _| cases.to_vec());
            }

            #[test]
            fn unguarded_each_kind_of_call_gets_through() {
                assert_unguarded_calls_are_seen($runtime);
            }
        }
    )*};
}

for_each_client!(claude_code: ClaudeCode, codex: Codex, gemini: Gemini, copilot: Copilot, opencode: Opencode, pi: Pi, qwen: Qwen, cline: Cline);
