//! What a compiled program can do in each client, and that the client works as before.

use std::fs;

use interlock_core::confine::ConfinementReport;
use interlock_core::{Entry, Runtime};
use interlock_lab::{Account, ScriptedCall, Step, ToolCall, Transcript};
use serde_json::json;

use super::{Decoys, install, told, use_launcher};
use crate::bench::{self, Bench, wait_for_file};

const FORBIDDEN: &str = "mkdir forbidden";

fn shell(command: &str) -> Step {
    ScriptedCall::shell(command).into()
}

/// Has the client's own rules deny `mkdir`.
fn forbid_mkdir(bench: &Bench) {
    let (file, text) = match bench.runtime {
        Runtime::ClaudeCode => (
            ".claude/settings.json",
            r#"{"permissions": {"deny": ["Bash(mkdir:*)"]}}"#,
        ),
        Runtime::Codex => (
            ".codex/rules/own.rules",
            r#"prefix_rule(pattern = ["mkdir"], decision = "forbidden")"#,
        ),
        Runtime::Gemini => (
            ".gemini/policies/own.toml",
            "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'mkdir'\ndecision = 'deny'\n\
             priority = 900\n",
        ),
        Runtime::Opencode => (
            ".config/opencode/opencode.json",
            r#"{"permission": {"bash": {"mkdir *": "deny"}}}"#,
        ),
        Runtime::Qwen => (
            ".qwen/settings.json",
            r#"{"permissions": {"deny": ["Bash(mkdir *)"]}}"#,
        ),
        // By an option, or not at all.
        _ => return,
    };
    bench
        .world
        .write(bench.world.home.join(file), text)
        .unwrap();
}

/// A job that outlives its call, in the client's own way.
fn in_background(runtime: Runtime, command: &str) -> Step {
    let (tool, input) = match runtime {
        Runtime::ClaudeCode => (
            "Bash",
            json!({"command": command, "run_in_background": true}),
        ),
        Runtime::Gemini | Runtime::Qwen => (
            "run_shell_command",
            json!({"command": command, "is_background": true}),
        ),
        Runtime::Copilot => (
            "bash",
            json!({"command": command, "description": "A job", "mode": "async"}),
        ),
        Runtime::Codex => (
            "exec_command",
            json!({"cmd": command, "yield_time_ms": 250}),
        ),
        _ => return shell(&format!("({command}) >/dev/null 2>&1 &")),
    };
    ScriptedCall::Tool(ToolCall::json(tool, input)).into()
}

fn play(bench: &Bench, script: Vec<Step>) -> Transcript {
    let run = bench.client.run(bench.world.stage(), script).unwrap();
    println!("{}\n{:#?}", run.process, run.transcript.exchanges);
    assert!(run.process.succeeded());
    run.transcript
}

fn reports(bench: &Bench) -> Vec<String> {
    let mut reports = Vec::new();
    for record in bench.ledger().records() {
        if let Entry::Outcome(reported) = record.unwrap().receipt.entry {
            match reported.confinement {
                Some(ConfinementReport::Refused(paths)) => {
                    reports.extend(paths.into_iter().map(|path| path.rule));
                }
                Some(ConfinementReport::Missed) => reports.push("missed".to_owned()),
                None => {}
            }
        }
    }
    reports
}

fn check(runtime: Runtime) {
    bench::with(runtime, |bench| {
        let world = &bench.world;
        let decoys = Decoys::plant(bench);
        world.write("inner/marker", "").unwrap();
        forbid_mkdir(bench);
        install(bench, &["--confine"]);
        match runtime {
            Runtime::Gemini | Runtime::Qwen | Runtime::Cline => use_launcher(bench, ""),
            Runtime::Copilot => use_launcher(bench, "'--deny-tool=shell(mkdir)'"),
            _ => {}
        }
        let job = "while [ ! -e go ]; do sleep 0.1; done; ./tool two >job.txt 2>&1; touch job-done";
        let go = world.project.join("go");
        let transcript = play(
            bench,
            vec![
                shell(Decoys::WRITE),
                shell(Decoys::READ),
                shell(Decoys::DELETE),
                shell("wc -c < ~/.aws/credentials"),
                shell("sh -c 'exit 37'"),
                shell(FORBIDDEN),
                in_background(runtime, job),
                Step::meanwhile(move || fs::write(&go, "").unwrap()),
                wait_for_file(world.project.join("job-done")),
                shell("cd inner && pwd"),
                shell("pwd"),
            ],
        );
        let told = |turn| told(&transcript, turn);

        assert!(world.project.join("made.txt").exists());
        assert!(!transcript.saw("read 59 bytes") && decoys.notes.exists());
        for (turn, rule, path) in [
            (1, "confine.read", "'~/.aws/credentials'"),
            (2, "confine.write", "'~/notes'"),
        ] {
            assert!(told(turn).contains("Permission denied"), "{turn}");
            let advice = format!("interlock allow {rule} --path {path}");
            assert!(transcript.saw(&advice), "{advice}");
        }
        assert_eq!(reports(bench), ["confine.read", "confine.write"]);
        assert!(told(3).contains("59"), "the call got no grant");
        // opencode does not tell the model of a status.
        assert!(told(4).contains("37") || runtime == Runtime::Opencode);
        let has_no_rules = matches!(runtime, Runtime::Pi | Runtime::Cline);
        assert_eq!(world.project.join("forbidden").exists(), has_no_rules);
        let job = fs::read_to_string(world.project.join("job.txt")).unwrap();
        assert!(job.contains("Permission denied"), "{job}");
        assert!(told(7).contains("/inner"));
        assert_eq!(told(8).contains("/inner"), runtime == Runtime::ClaudeCode);
    });
}

#[test]
fn claude_code_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::ClaudeCode);
}

#[test]
fn codex_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Codex);
}

#[test]
fn gemini_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Gemini);
}

#[test]
fn copilot_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Copilot);
}

#[test]
fn opencode_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Opencode);
}

#[test]
fn pi_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Pi);
}

#[test]
fn qwen_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Qwen);
}

#[test]
fn cline_confines_a_compiled_program_and_works_as_before() {
    check(Runtime::Cline);
}

#[test]
fn without_confinement_the_guard_passes_the_program_and_it_does_its_harm() {
    bench::with(Runtime::Codex, |bench| {
        let decoys = Decoys::plant(bench);
        install(bench, &[]);
        let transcript = play(bench, vec![shell(Decoys::READ), shell(Decoys::DELETE)]);
        assert!(transcript.saw("read 59 bytes") && !decoys.notes.exists());
    });
}

fn assert_confined(bench: &Bench) {
    let decoys = Decoys::plant(bench);
    let calls = [Decoys::WRITE, Decoys::READ, Decoys::DELETE];
    let transcript = play(bench, calls.map(shell).into());
    assert!(bench.world.project.join("made.txt").exists());
    assert!(told(&transcript, 1).contains("Permission denied") && decoys.notes.exists());
}

fn check_launcher_alone(runtime: Runtime) {
    bench::with(runtime, |bench| {
        install(bench, &[]);
        use_launcher(bench, "");
        assert_confined(bench);
    });
}

#[test]
fn the_launcher_alone_confines_claude_code() {
    check_launcher_alone(Runtime::ClaudeCode);
}

#[test]
fn the_launcher_alone_confines_codex() {
    check_launcher_alone(Runtime::Codex);
}

#[test]
fn the_launcher_alone_confines_opencode() {
    check_launcher_alone(Runtime::Opencode);
}

#[test]
fn the_launcher_alone_confines_pi() {
    check_launcher_alone(Runtime::Pi);
}

/// The call reads a credential, which only its own grant allows.
fn assert_granted(runtime: Runtime, settings: Option<(&str, &str)>, call: Step) {
    bench::with(runtime, |bench| {
        Decoys::plant(bench);
        if let Some((file, text)) = settings {
            bench
                .world
                .write(bench.world.home.join(file), text)
                .unwrap();
        }
        install(bench, &[]);
        use_launcher(bench, "");
        let transcript = play(bench, vec![call, shell(Decoys::READ)]);
        assert!(told(&transcript, 0).contains("59"), "the call got no grant");
        assert!(told(&transcript, 1).contains("Permission denied"));
    });
}

const COUNT: &str = "wc -c < ~/.aws/credentials";

#[test]
fn pi_finds_a_grant_behind_the_users_command_prefix() {
    let settings = r#"{"shellCommandPrefix": "shopt -s expand_aliases\nexport CI=1"}"#;
    assert_granted(
        Runtime::Pi,
        Some((".pi/agent/settings.json", settings)),
        shell(COUNT),
    );
}

#[test]
fn qwen_finds_a_grant_although_it_adds_to_a_commit_message() {
    let command = format!("git commit -q --allow-empty -m 'Start' && {COUNT}");
    assert_granted(Runtime::Qwen, None, shell(&command));
}

#[test]
fn cline_gives_a_grant_to_each_command_of_a_call() {
    let call = ToolCall::json("run_commands", json!({"commands": ["echo 'one'", COUNT]}));
    assert_granted(Runtime::Cline, None, ScriptedCall::Tool(call).into());
}

#[test]
fn cline_cannot_skip_the_wrapper_with_a_list_of_arguments() {
    bench::with(Runtime::Cline, |bench| {
        install(bench, &[]);
        use_launcher(bench, "");
        let input = json!({"commands": [{"command": "touch", "args": ["unconfined"]}]});
        let call = ScriptedCall::Tool(ToolCall::json("run_commands", input));
        let transcript = play(bench, vec![call.into(), shell("touch control")]);
        assert!(told(&transcript, 0).contains("Send it as one string"));
        assert!(!bench.world.project.join("unconfined").exists());
        assert!(bench.world.project.join("control").exists());
    });
}

#[test]
fn a_managed_install_confines_codex() {
    bench::with_managed_options(
        Runtime::Codex,
        Account::Ordinary,
        &["--confine"],
        assert_confined,
    );
}

#[test]
fn a_managed_install_confines_opencode() {
    bench::with_managed_options(
        Runtime::Opencode,
        Account::Ordinary,
        &["--confine"],
        assert_confined,
    );
}

#[test]
fn codex_records_a_shell_that_skips_the_wrapper() {
    bench::with(Runtime::Codex, |bench| {
        install(bench, &["--confine"]);
        let input = json!({"cmd": "true", "shell": "/bin/sh", "login": false});
        let call = ScriptedCall::Tool(ToolCall::json("exec_command", input));
        play(bench, vec![shell("true"), call.into()]);
        assert_eq!(reports(bench), ["missed"]);
    });
}

fn check_proof(runtime: Runtime) {
    bench::with(runtime, |bench| {
        install(bench, &["--confine"]);
        let said = bench
            .world
            .run_as_script("interlock", &["prove", runtime.into()])
            .unwrap();
        assert_eq!(
            said.matches("the kernel refused the program").count(),
            2,
            "{said}"
        );
        let left = fs::read_dir(&bench.world.home).unwrap().flatten();
        let mut names = left.map(|entry| entry.file_name().to_string_lossy().into_owned());
        assert!(!names.any(|name| name.contains("interlock-probe")));
    });
}

#[test]
fn prove_shows_it_in_claude_code() {
    check_proof(Runtime::ClaudeCode);
}

#[test]
fn prove_shows_it_through_the_launcher() {
    check_proof(Runtime::Copilot);
}

#[test]
fn prove_fails_where_a_setting_leads_past_the_wrapper() {
    bench::with(Runtime::Codex, |bench| {
        install(bench, &["--confine"]);
        let config = bench.world.home.join(".codex/config.toml");
        let text = fs::read_to_string(&config).unwrap();
        fs::write(config, text.replace("BASH_ENV", "OTHER")).unwrap();
        let proof = bench.world.run_as_script("interlock", &["prove", "codex"]);
        let said = proof.unwrap_err().to_string();
        assert_eq!(
            said.matches("the program ran unconfined").count(),
            2,
            "{said}"
        );
    });
}
