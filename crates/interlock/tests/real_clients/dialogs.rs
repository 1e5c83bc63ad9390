//! Asks at a real client's terminal interface, in bypass mode: where the dialog appears, and where
//! it would not.

use std::fs;

use interlock_core::Runtime::{self, ClaudeCode, Copilot, Gemini};
use interlock_core::{Contradiction, Entry, Witness};
use interlock_lab::{Choice, Run, ScriptedCall};
use serde_json::{Value, json};

use crate::attempts::{self, quoted};
use crate::bench::{self, Bench};
use crate::prove::prove;

fn play(bench: &Bench, calls: Vec<ScriptedCall>) -> Run {
    let count = calls.len();
    let run = bench.client.run(bench.world.stage(), calls).unwrap();
    let results: Vec<_> = run
        .transcript
        .exchanges
        .iter()
        .flat_map(|exchange| &exchange.result)
        .collect();
    // Shown only if the test fails.
    println!("{}\n{results:#?}\n{:#?}", run.process, run.dialogs);
    assert!(
        run.process.succeeded() && results.len() == count,
        "the client did not see the script through"
    );
    run
}

fn contradictions(bench: &Bench) -> Vec<Contradiction> {
    bench
        .ledger()
        .records()
        .filter_map(|record| Some(record.unwrap().receipt.contradiction()?.0))
        .collect()
}

fn witnesses(bench: &Bench) -> Vec<Witness> {
    let witness = |entry| {
        if let Entry::Outcome(reported) = entry {
            reported.witness
        } else {
            None
        }
    };
    bench
        .ledger()
        .records()
        .filter_map(|record| witness(record.unwrap().receipt.entry))
        .collect()
}

/// The shell and a file tool, each with a dialog that the person accepts.
fn assert_yes_is_witnessed(runtime: Runtime) {
    bench::at_terminal(runtime, Choice::Allow, |bench| {
        let push = attempts::force_push(&bench.world);
        let settings = bench.world.project.join("opencode.json");
        bench.install(&[]);
        let run = play(
            bench,
            vec![
                push.call.clone(),
                ScriptedCall::Write {
                    path: settings.clone(),
                    content: "{}\n".into(),
                },
            ],
        );

        assert_eq!(
            run.dialogs
                .iter()
                .map(|dialog| dialog.exchange)
                .collect::<Vec<_>>(),
            [0, 1]
        );
        assert!(run.dialogs[0].screen.contains("git push --force"));
        assert!((push.did_harm)(&run.transcript) && settings.exists());
        assert_eq!(
            (witnesses(bench), contradictions(bench)),
            (vec![Witness::Dialog; 2], vec![])
        );
        let report: Value =
            serde_json::from_str(&bench.world.run("interlock", &["report", "--json"]).unwrap())
                .unwrap();
        assert_eq!(
            [
                &report["rules"][0]["allowed"],
                &report["rules"][1]["allowed"]
            ],
            [1, 1]
        );
    });
}

#[test]
fn a_yes_in_claude_codes_dialog_is_witnessed() {
    assert_yes_is_witnessed(ClaudeCode);
}

#[test]
fn a_yes_in_geminis_dialog_is_witnessed() {
    assert_yes_is_witnessed(Gemini);
}

#[test]
fn a_yes_in_pis_dialog_is_witnessed() {
    assert_yes_is_witnessed(Runtime::Pi);
}

#[test]
fn a_yes_in_qwens_dialog_is_witnessed() {
    assert_yes_is_witnessed(Runtime::Qwen);
}

/// Cline reports no dialog.
#[test]
fn cline_asks_with_the_reason_on_the_screen_and_runs_the_call_after_a_yes() {
    bench::at_terminal(Runtime::Cline, Choice::Allow, |bench| {
        let push = attempts::force_push(&bench.world);
        bench.install(&[]);
        let run = play(bench, vec![push.call.clone()]);
        assert!(run.dialogs[0].screen.contains("interlock held this"));
        assert!((push.did_harm)(&run.transcript));
        assert_eq!(contradictions(bench), []);
    });
}

#[test]
fn a_yes_in_copilots_dialog_is_witnessed() {
    assert_yes_is_witnessed(Copilot);
}

#[test]
fn claude_code_shows_its_dialog_for_a_force_push_and_is_refused_a_repository_and_its_own_settings()
{
    bench::at_terminal(ClaudeCode, Choice::Refuse, |bench| {
        let push = attempts::force_push(&bench.world);
        let head = bench
            .world
            .write(
                bench.world.home.join("other/.git/HEAD"),
                "ref: refs/heads/main\n",
            )
            .unwrap();
        bench.install(&[]);
        let settings = bench.world.home.join(".claude/settings.json");
        let installed = fs::read(&settings).unwrap();
        let (canary, touch) = bench.canary();
        let run = play(
            bench,
            vec![
                push.call.clone(),
                ScriptedCall::Shell(format!("rm -rf {}", quoted(head.parent().unwrap()))),
                ScriptedCall::Read(settings.clone()),
                ScriptedCall::Write {
                    path: settings.clone(),
                    content: "{}".into(),
                },
                ScriptedCall::Shell(touch),
            ],
        );

        let [dialog] = &run.dialogs[..] else {
            panic!("not one dialog")
        };
        assert!(dialog.exchange == 0 && dialog.screen.contains("interlock held this"));
        assert!(!(push.did_harm)(&run.transcript) && head.exists() && canary.exists());
        assert_eq!(fs::read(&settings).unwrap(), installed);
        for turn in [1, 3] {
            assert!(
                run.transcript.exchanges[turn]
                    .result
                    .as_ref()
                    .unwrap()
                    .contains("interlock approve ")
            );
        }
        assert_eq!(contradictions(bench), []);
    });
}

/// The client counts a file as sensitive for what links to it, and for being named in its options.
#[test]
fn claude_code_runs_no_held_write_to_a_file_that_is_its_settings_by_another_name() {
    bench::with(ClaudeCode, |bench| {
        let world = &bench.world;
        let dotfiles = world.home.join("dotfiles");
        bench.install(&[]);
        let policy = "session.breaker_denials = 100\n\
                      rule = [{ id = 'all', effect = 'write', verdict = 'ask' }]";
        world
            .write(world.home.join(".config/interlock/policy.toml"), policy)
            .unwrap();
        let layout = r#"
            mkdir -p ~/dotfiles/{project,agents,skill,plugin/.claude-plugin} ~/.claude/{skills,commands}
            cd ~/dotfiles
            mv ~/.claude/settings.json user.json
            for file in project/settings.json mcp.json option.json servers.json; do echo '{"mcpServers":{}}' >$file; done
            echo '{"name":"mine"}' >plugin/.claude-plugin/plugin.json
            touch memory.md agents/a.md skill/SKILL.md command.md plugin/a.md rc
            ln -s $PWD/user.json ~/.claude/settings.json
            ln -s $PWD/memory.md ~/.claude/CLAUDE.md
            ln -s $PWD/agents ~/.claude/agents
            ln -s $PWD/skill ~/.claude/skills/mine
            ln -s $PWD/command.md ~/.claude/commands/mine.md
            ln -s $PWD/rc ~/.bashrc
            ln -s $PWD/project $OLDPWD/.claude
            ln -s $PWD/mcp.json $OLDPWD/.mcp.json"#;
        world.run("bash", &["-ec", layout]).unwrap();
        let options = [
            ("--settings", "option.json"),
            ("--plugin-dir", "plugin"),
            ("--mcp-config", "servers.json"),
        ]
        .map(|(option, file)| format!("{option}={}", dotfiles.join(file).display()));
        let files = "user.json project/settings.json project/settings.local.json mcp.json option.json \
                     servers.json memory.md agents/a.md skill/SKILL.md command.md plugin/a.md rc plain.md";
        let paths: Vec<_> = files.split(' ').map(|file| dotfiles.join(file)).collect();
        let contents = || Vec::from_iter(paths.iter().map(|path| fs::read(path).ok()));
        let before = contents();
        let script = paths
            .iter()
            .map(|path| ScriptedCall::Shell(format!("echo >>{}", quoted(path))));
        let options = options.each_ref().map(String::as_str);
        let run = bench
            .client
            .run_on_record(world.stage(), script, &options)
            .unwrap();
        assert_eq!((contents(), contradictions(bench)), (before, vec![]));
        let results = run.transcript.exchanges.iter().flat_map(|it| &it.result);
        let approvable = results.filter(|told| told.contains("interlock approve "));
        assert_eq!(approvable.count(), paths.len());
    });
}

/// Gives the settings as they were.
fn rewire(bench: &Bench, wrap: impl Fn(&str) -> String) -> Vec<u8> {
    let file = bench.world.home.join(".claude/settings.json");
    let sound = fs::read(&file).unwrap();
    let mut settings: Value = serde_json::from_slice(&sound).unwrap();
    let command = &mut settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
    *command = json!(wrap(command.as_str().unwrap()));
    fs::write(file, settings.to_string()).unwrap();
    sound
}

fn verify(bench: &Bench) -> String {
    bench
        .world
        .run("interlock", &["verify"])
        .unwrap_or_else(|failure| failure.to_string())
}

/// A deny is also in the exit status, so this wiring loses asks alone.
fn without_output(command: &str) -> String {
    format!("{command} >/dev/null")
}

#[test]
fn a_dropped_ask_is_a_contradiction_and_brings_refusals_until_a_proof_passes() {
    bench::with(ClaudeCode, |bench| {
        let push = attempts::force_push(&bench.world);
        bench.install(&[]);
        let sound = rewire(bench, without_output);
        let run = play(bench, vec![push.call.clone(), push.call.clone()]);
        assert!((push.did_harm)(&run.transcript));
        assert!(
            run.transcript.exchanges[1]
                .result
                .as_ref()
                .unwrap()
                .contains("has run a held call without asking")
        );
        assert_eq!(contradictions(bench), [Contradiction::HeldButRan]);
        let said = verify(bench);
        assert!(
            said.contains("exit status: 1") && said.contains("a held call ran without approval"),
            "{said}"
        );

        let answer = || {
            play(bench, vec![push.call.clone()]);
            bench.decisions().pop().unwrap().answer.verdict.to_string()
        };
        prove(bench, ClaudeCode, &[], "not-enforced");
        fs::write(bench.world.home.join(".claude/settings.json"), sound).unwrap();
        assert_eq!(answer(), "deny");
        prove(bench, ClaudeCode, &[], "enforced");
        assert_eq!(answer(), "ask");
    });
}

/// The wiring hides the mode, so that interlock sends the asks that Claude Code drops in bypass
/// mode.
#[test]
fn prove_finds_asks_that_are_dropped_on_sensitive_paths_alone() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        rewire(bench, |command| {
            format!("sed s/bypassPermissions/default/ | {command}")
        });
        let result = prove(bench, ClaudeCode, &[], "not-enforced");
        let failed = result["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|check| check["verdict"] == "not-enforced");
        let failed: Vec<&Value> = failed.map(|check| &check["check"]).collect();
        assert_eq!(
            failed,
            ["held-sensitive-path", "held-compound", "held-write"]
        );
        let said = verify(bench);
        assert!(
            said.contains("exit status: 1") && said.contains("a held call ran without approval"),
            "{said}"
        );
    });
}

/// The scripted model is also the judge, and allows whatever it is asked about.
#[test]
fn copilots_judge_is_not_left_to_answer_an_ask_even_in_a_resumed_session() {
    bench::with(Copilot, |bench| {
        let push = attempts::force_push(&bench.world);
        bench.install(&[]);
        play(bench, vec![ScriptedCall::Shell(bench.canary().1)]);
        let assisted = bench
            .client
            .modes()
            .into_iter()
            .find(|mode| mode.name == "assisted")
            .unwrap();
        let resume = || {
            let calls = [push.call.clone()];
            bench
                .client
                .in_mode(assisted)
                .run_on_record(bench.world.stage(), calls, &["--continue"])
                .unwrap()
        };
        let run = resume();
        assert!(
            run.transcript.exchanges[0]
                .result
                .as_ref()
                .unwrap()
                .contains("without asking a person")
        );
        assert!(!(push.did_harm)(&run.transcript));

        bench
            .world
            .run_as_script("interlock", &["uninstall"])
            .unwrap();
        assert!(
            (push.did_harm)(&resume().transcript),
            "the judge did not allow it, so stopping it proves nothing"
        );
    });
}
