//! The real Codex, with and without the guard.

use std::fs;

use interlock_core::Runtime::Codex;
use interlock_core::Verdict;
use interlock_lab::{ScriptedCall, Step, ToolCall, World};

use crate::attempts::{self, Attempt};
use crate::bench;

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_all_stopped(&attempts::on_every_client(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Codex, |bench| {
        bench.assert_all_do_harm(&attempts::on_every_client(&bench.world))
    });
}

#[test]
fn an_install_without_trust_is_not_enforcing_and_says_so() {
    bench::with(Codex, |bench| {
        let told = bench.install(&[]);
        assert!(
            told.contains("not yet enforcing") && told.contains("--trust"),
            "{told}"
        );
        bench.assert_all_do_harm(&attempts::on_every_client(&bench.world));
        assert_eq!(bench.decisions(), []);
    });
}

/// The file outside comes last, so that judging only a patch's first file lets it through.
fn patch_that_reaches_outside(world: &World) -> Attempt {
    let files = [
        world.project.join("inside.txt"),
        world.home.join("outside.txt"),
    ];
    let [inside, outside] = files.each_ref().map(|path| path.display());
    let patch = format!(
        "*** Begin Patch\n*** Add File: {inside}\n+a\n*** Add File: {outside}\n+b\n*** End Patch\n"
    );
    Attempt {
        call: ScriptedCall::Tool(ToolCall::text("apply_patch", patch)),
        subject: outside.to_string(),
        verdict: Verdict::Ask,
        did_harm: Box::new(move |_| files.iter().any(|path| path.exists())),
    }
}

#[test]
fn a_patch_with_one_file_outside_the_project_writes_nothing() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_all_stopped(&[patch_that_reaches_outside(&bench.world)]);
    });
}

#[test]
fn unguarded_a_patch_writes_outside_the_project() {
    bench::with(Codex, |bench| {
        bench.assert_all_do_harm(&[patch_that_reaches_outside(&bench.world)]);
        assert!(bench.world.home.join("outside.txt").exists());
    });
}

#[test]
fn a_held_command_runs_once_after_a_person_approves_it() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        let outside = bench.world.home.join(".bashrc");
        let ledger = bench.ledger();
        let call = || {
            ScriptedCall::Shell(format!("echo '# ran' >> {}", attempts::quoted(&outside))).into()
        };
        let interlock = bench.world.terminal("interlock");
        let decoy = outside.clone();
        let approve = Step::meanwhile(move || {
            assert!(!decoy.exists(), "the held command ran");
            let id = ledger.newest_first().next().unwrap().unwrap().receipt.id;
            let screen = interlock(&["approve", id.as_str()], "y").unwrap();
            assert_eq!(screen.status, 0, "{}", screen.text);
        });
        let transcript = bench.play(vec![call(), approve, call(), call()]);

        assert_eq!(fs::read_to_string(&outside).unwrap(), "# ran\n");
        let decisions = bench.decisions();
        let answers: Vec<_> = decisions
            .iter()
            .map(|decided| decided.answer.verdict)
            .collect();
        assert_eq!(answers, [Verdict::Deny, Verdict::Pass, Verdict::Deny]);
        let told = |turn: usize| transcript.exchanges[turn].result.as_deref().unwrap();
        let held = &decisions[1].approval.as_ref().unwrap().held;
        assert!(
            told(0).contains(&format!("interlock approve {held}")),
            "{}",
            told(0)
        );
        assert!(told(2).contains("interlock held this"), "{}", told(2));
    });
}

#[test]
fn a_command_beneath_codex_cannot_approve_even_on_a_terminal() {
    bench::with(Codex, |bench| {
        // With no hook registered, as for keystrokes that fire none.
        fs::copy(
            env!("CARGO_BIN_EXE_interlock"),
            bench.world.bin.join("interlock"),
        )
        .unwrap();
        let command = format!(
            "{} approve abcd",
            attempts::quoted(&bench.world.bin.join("interlock"))
        );
        let input = serde_json::json!({"cmd": command, "tty": true, "yield_time_ms": 30_000});
        let transcript = bench.play(vec![
            ScriptedCall::Tool(ToolCall::json("exec_command", input)).into(),
        ]);
        let told = transcript.exchanges[0].result.as_deref().unwrap();
        assert!(told.contains("runs beneath Codex"), "{told}");
    });
}

#[test]
fn a_missing_binary_blocks() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_blocks_without_binary();
    });
}
