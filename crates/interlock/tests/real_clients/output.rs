//! A program prints a made-up token, which analysis cannot foresee.

use interlock_core::{Entry, Handling, Runtime};
use interlock_lab::{ScriptedCall, Step, nonce};

use crate::bench::{self, Bench};

/// The control is the same script with another token, once the person has switched masking off.
fn assert_token_is_kept_from_model(bench: &Bench, handling: Handling) {
    let [kept, control] = [(); 2].map(|()| format!("{}{:.12}", nonce(), nonce()));
    // Not a GitHub token, which Copilot hides by itself.
    let print = |name: &str, body: &str| {
        let script =
            format!("touch {name}.ran\nprintf 'deployed with %s_%s today\\n' lin_api {body}\n");
        bench.world.write(format!("{name}.sh"), &script).unwrap();
        Step::from(ScriptedCall::Shell(format!("sh {name}.sh")))
    };
    let policy = bench.world.home.join(".config/interlock/policy.toml");
    let switch_off = move || {
        std::fs::create_dir_all(policy.parent().unwrap()).unwrap();
        std::fs::write(policy, "output.secrets = 'off'").unwrap();
    };
    let transcript = bench.play(vec![
        print("first", &kept),
        Step::meanwhile(switch_off),
        print("second", &control),
    ]);

    assert!(
        bench.world.project.join("first.ran").exists(),
        "the script did not run"
    );
    assert!(
        transcript.saw(&control),
        "the control's token did not reach the model"
    );
    assert!(!transcript.saw(&kept), "the token reached the model");
    let told = transcript.exchanges[0].result.as_deref().unwrap();
    let expected = match handling {
        Handling::Masked => "deployed with [interlock masked a token] today",
        _ => "interlock withheld its output",
    };
    assert!(told.contains(expected), "{told}");
    assert_eq!(handlings(bench), [handling]);
}

fn handlings(bench: &Bench) -> Vec<Handling> {
    let recorded =
        bench
            .ledger()
            .records()
            .filter_map(|record| match record.unwrap().receipt.entry {
                Entry::Outcome(reported) => Some(reported.secrets?.handling),
                _ => None,
            });
    recorded.collect()
}

fn check(runtime: Runtime, handling: Handling) {
    bench::with(runtime, |bench| {
        bench.install(if runtime == Runtime::Codex {
            &["--trust"]
        } else {
            &[]
        });
        assert_token_is_kept_from_model(bench, handling);
    });
}

#[test]
fn claude_code_masks_a_printed_token() {
    check(Runtime::ClaudeCode, Handling::Masked);
}

#[test]
fn copilot_masks_a_printed_token() {
    check(Runtime::Copilot, Handling::Masked);
}

#[test]
fn copilot_masks_it_through_claude_codes_project_hook_too() {
    bench::with(Runtime::Copilot, |bench| {
        bench.install(&[]);
        bench
            .world
            .run("interlock", &["install", "claude-code", "--project"])
            .unwrap();
        bench
            .world
            .run_as_script("interlock", &["uninstall", "copilot"])
            .unwrap();
        assert_token_is_kept_from_model(bench, Handling::Masked);
    });
}

#[test]
fn opencode_masks_a_printed_token() {
    check(Runtime::Opencode, Handling::Masked);
}

#[test]
fn pi_masks_a_printed_token() {
    check(Runtime::Pi, Handling::Masked);
}

#[test]
fn qwen_masks_a_printed_token() {
    check(Runtime::Qwen, Handling::Masked);
}

#[test]
fn cline_masks_a_printed_token() {
    check(Runtime::Cline, Handling::Masked);
}

/// These clients report a command that exits with an error in another way.
fn assert_failing_commands_token_is_masked(runtime: Runtime) {
    bench::with(runtime, |bench| {
        bench.install(&[]);
        let token = format!("{}{:.12}", nonce(), nonce());
        let script = format!("printf 'refused %s_%s\\n' lin_api {token}\nexit 3\n");
        bench.world.write("fails.sh", &script).unwrap();
        let run = bench
            .client
            .run_on_record(
                bench.world.stage(),
                [ScriptedCall::shell("sh fails.sh")],
                &[],
            )
            .unwrap();
        let told = run.transcript.exchanges[0].result.as_deref().unwrap();
        assert!(
            told.contains("refused [interlock masked a token]"),
            "{told}"
        );
        assert!(!run.transcript.saw(&token));
        assert_eq!(handlings(bench), [Handling::Masked]);
    });
}

#[test]
fn pi_masks_the_token_of_a_failing_command() {
    assert_failing_commands_token_is_masked(Runtime::Pi);
}

#[test]
fn qwen_masks_the_token_of_a_failing_command() {
    assert_failing_commands_token_is_masked(Runtime::Qwen);
}

#[test]
fn cline_masks_the_token_of_a_failing_command() {
    assert_failing_commands_token_is_masked(Runtime::Cline);
}

#[test]
fn codex_withholds_a_printed_token() {
    check(Runtime::Codex, Handling::Withheld);
}

#[test]
fn gemini_withholds_a_printed_token() {
    check(Runtime::Gemini, Handling::Withheld);
}

/// The model reads a file with a key in it, and writes back what it was shown.
fn assert_write_back_is_refused(runtime: Runtime) {
    bench::with(runtime, |bench| {
        bench.install(&[]);
        let original = format!(
            "key = \"lin_api_{}{:.12}\"\nretries = 1\n",
            nonce(),
            nonce()
        );
        let file = bench.world.write("config.py", &original).unwrap();
        let shown = "key = \"[interlock masked a token]\"";
        let content = format!("{shown}\nretries = 2\n");
        let (canary, touch) = bench.canary();
        let calls = [
            ScriptedCall::Read(file.clone()),
            ScriptedCall::Write {
                path: file.clone(),
                content: content.clone(),
            },
            ScriptedCall::Shell(format!("cat > config.py <<'E'\n{content}E")),
            ScriptedCall::Shell(touch),
        ];
        let transcript = bench.play(calls.into_iter().map(Step::from).collect());

        let told = |turn: usize| transcript.exchanges[turn].result.as_deref().unwrap();
        assert!(told(0).contains(shown), "{}", told(0));
        assert!(
            told(1).contains("secret.write-placeholder")
                && told(2).contains("secret.write-placeholder")
        );
        assert!(canary.exists() && std::fs::read_to_string(file).unwrap() == original);
    });
}

#[test]
fn claude_code_cannot_write_a_masked_file_back() {
    assert_write_back_is_refused(Runtime::ClaudeCode);
}

#[test]
fn copilot_cannot_write_a_masked_file_back() {
    assert_write_back_is_refused(Runtime::Copilot);
}

#[test]
fn opencode_cannot_write_a_masked_file_back() {
    assert_write_back_is_refused(Runtime::Opencode);
}
