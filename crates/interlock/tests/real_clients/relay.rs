//! Claude Code's failing commands and `Monitor`, whose output no hook of the user's can change.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interlock_core::Runtime::ClaudeCode;
use interlock_core::{Entry, Handling, Outcome, Reported};
use interlock_lab::{Account, ScriptedCall, Step, ToolCall, Transcript, nonce};
use serde_json::{Value, json};

use crate::bench::{self, Bench, wait_for_file};

const FAILING: &str = "cat app.log missing.log";
const MASKED: &str = "deployed with [interlock masked a token] today";

/// Gives the token's random part.
fn write_log(bench: &Bench) -> String {
    let body = format!("{}{:.12}", nonce(), nonce());
    bench
        .world
        .write("app.log", &format!("deployed with lin_api_{body} today\n"))
        .unwrap();
    body
}

fn shell(command: &str) -> Step {
    ScriptedCall::shell(command).into()
}

fn result(transcript: &Transcript, turn: usize) -> &str {
    transcript.exchanges[turn].result.as_deref().unwrap()
}

fn reports(bench: &Bench) -> Vec<Reported> {
    let reported = |entry| {
        if let Entry::Outcome(reported) = entry {
            Some(*reported)
        } else {
            None
        }
    };
    bench
        .ledger()
        .records()
        .filter_map(|record| reported(record.unwrap().receipt.entry))
        .collect()
}

fn assert_masked_and_recorded_once(bench: &Bench, command: &str) {
    let token = write_log(bench);
    let transcript = bench.play(vec![shell(command)]);
    let told = result(&transcript, 0);
    assert!(
        !transcript.saw(&token) && told.contains(MASKED) && told.contains("Exit code 1"),
        "{told}"
    );
    let [reported] = &reports(bench)[..] else {
        panic!("{:#?}", reports(bench))
    };
    let exposure = reported.secrets.as_ref().unwrap();
    assert_eq!(
        (reported.outcome, exposure.handling),
        (Outcome::Failed, Handling::Masked)
    );
    assert!(
        reported.pairs_with.is_some() && exposure.which().unwrap().starts_with("a token of Linear")
    );
}

#[test]
fn unguarded_a_failing_command_shows_the_token() {
    bench::with(ClaudeCode, |bench| {
        let token = write_log(bench);
        assert!(bench.play(vec![shell(FAILING)]).saw(&token));
    });
}

#[test]
fn a_failing_command_is_masked() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        assert_masked_and_recorded_once(bench, FAILING);
    });
}

#[test]
fn it_is_masked_and_recorded_once_under_a_managed_install_beside_the_users() {
    bench::with_managed(ClaudeCode, Account::Ordinary, |bench| {
        bench.install(&[]);
        assert_masked_and_recorded_once(bench, FAILING);
    });
}

/// A prefix that evaluates the script keeps the relay out.
#[test]
fn a_managed_hook_masks_a_failure_that_was_not_relayed() {
    bench::with_managed(ClaudeCode, Account::Ordinary, |bench| {
        use_prefix(bench, "eval \"$1\"");
        assert_masked_and_recorded_once(bench, FAILING);
    });
}

fn use_prefix(bench: &Bench, line: &str) {
    let prefix = bench
        .world
        .write(
            bench.world.home.join("prefix"),
            &format!("#!/bin/bash\n{line}\n"),
        )
        .unwrap();
    fs::set_permissions(&prefix, fs::Permissions::from_mode(0o755)).unwrap();
    let file = bench.world.home.join(".claude/settings.json");
    let mut settings: Value =
        fs::read(&file).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
    settings["env"]["CLAUDE_CODE_SHELL_PREFIX"] = json!(prefix);
    bench.world.write(file, &settings.to_string()).unwrap();
}

#[test]
fn exit_codes_cd_background_jobs_and_the_users_prefix_still_work() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        use_prefix(bench, "export PREFIXED=yes; exec bash -c \"$1\"");
        let token = write_log(bench);
        let project = &bench.world.project;
        let transcript = bench.play(vec![
            shell(FAILING),
            shell("exit 42"),
            shell("mkdir inner && cd inner"),
            shell("echo \"$PWD $PREFIXED\""),
            shell("(until test -e go; do sleep 0.1; done; echo late && touch done) & echo started"),
            shell("touch go"),
            wait_for_file(project.join("inner/done")),
            // The relay is not among the processes that hold the command's words.
            shell("pgrep -af 'one[-]of-a-kind'; : one-of-a-kind"),
        ]);
        assert!(!transcript.saw(&token) && result(&transcript, 0).contains(MASKED));
        assert!(result(&transcript, 1).contains("Exit code 42"));
        assert_eq!(
            result(&transcript, 3).lines().next().unwrap(),
            format!("{}/inner yes", project.display())
        );
        assert!(result(&transcript, 4).contains("started"));
        let listed = result(&transcript, 6);
        let programs: Vec<&str> = listed
            .lines()
            .filter_map(|line| line.split(' ').nth(1))
            .collect();
        assert!(
            programs.iter().any(|program| program.ends_with("bash")),
            "{listed}"
        );
        assert!(
            !programs
                .iter()
                .any(|program| program.ends_with("interlock")),
            "{listed}"
        );
    });
}

#[test]
fn what_monitor_prints_is_masked_and_recorded() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        let token = write_log(bench);
        let watch = json!({"command": "cat app.log; sleep 2; touch done", "description": "watch", "timeout_ms": 60_000});
        let transcript = bench.play(vec![
            ScriptedCall::Tool(ToolCall::json("Monitor", watch)).into(),
            wait_for_file(bench.world.project.join("done")),
            shell("true"),
            shell("true"),
        ]);
        assert!(transcript.saw(MASKED) && !transcript.saw(&token));
        let exposures: Vec<_> = reports(bench)
            .into_iter()
            .filter_map(|reported| reported.secrets)
            .collect();
        assert!(
            matches!(&exposures[..], [only] if only.handling == Handling::Masked),
            "{exposures:?}"
        );
    });
}

#[test]
fn a_key_that_the_clients_notice_of_a_change_shows_is_recorded_as_exposed_and_one_that_it_hides_is_not()
 {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        let key = concat!("uT8xNc3WqB", "6zHy1eRa5k");
        bench
            .world
            .write("prod.tfvars", &format!("size = 1\npassword = \"{key}\"\n"))
            .unwrap();
        let edit = || {
            vec![
                shell("grep size prod.tfvars"),
                shell("sed -i s/size.=.1/size=2/ prod.tfvars"),
                shell("true"),
            ]
        };
        let handlings = || -> Vec<Handling> {
            reports(bench)
                .into_iter()
                .filter_map(|it| Some(it.secrets?.handling))
                .collect()
        };

        assert!(
            !bench
                .play(vec![
                    shell("sed -i s/size/size/ prod.tfvars; echo >> prod.tfvars"),
                    shell("true")
                ])
                .saw(key)
        );
        assert_eq!(handlings(), []);
        assert!(
            bench.play(edit()).saw(key),
            "the client has closed this blind spot"
        );
        assert_eq!(handlings(), [Handling::Exposed]);
    });
}
