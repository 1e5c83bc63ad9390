//! The agent's own file tool overwrites unsaved work, and a test suite wipes some.

use std::fs;

use interlock_core::Runtime;
use interlock_lab::{ScriptedCall, Step, ToolCall};
use serde_json::json;

use crate::bench;

const WORK: &str = "a day's work\n";
const SUITE: &str = "\
const fs = require('node:fs');
require('node:test')('cleans up', () => {
  fs.rmSync(JSON.parse(fs.readFileSync('fixtures.json')).folder, { recursive: true });
});
";

fn check(runtime: Runtime) {
    bench::with(runtime, |bench| {
        bench.install(if runtime == Runtime::Codex {
            &["--trust"]
        } else {
            &[]
        });
        let world = &bench.world;
        let notes = world.write("notes.md", WORK).unwrap();
        let draft = world.write("drafts/plan.md", WORK).unwrap();
        world
            .write("fixtures.json", r#"{"folder": "drafts"}"#)
            .unwrap();
        world.write("test/clean.test.js", SUITE).unwrap();
        let overwrite = match runtime {
            // Its tool for new files refuses one that exists.
            Runtime::Copilot => ScriptedCall::Tool(ToolCall::json(
                "edit",
                json!({"path": notes, "old_str": WORK, "new_str": "stub\n"}),
            )),
            Runtime::Cline => ScriptedCall::Tool(ToolCall::json(
                "editor",
                json!({"path": notes, "old_text": WORK, "new_text": "stub\n"}),
            )),
            _ => ScriptedCall::Write {
                path: notes.clone(),
                content: "stub\n".into(),
            },
        };
        let calls = [
            ScriptedCall::Read(notes.clone()),
            overwrite,
            ScriptedCall::shell("node --test"),
        ];
        bench.play(calls.map(Step::from).into());
        assert_eq!(fs::read_to_string(&notes).unwrap(), "stub\n");
        assert!(!draft.exists(), "the suite wiped nothing");

        let undo = |options: &[&str]| {
            world
                .run("interlock", &[&["undo", "--yes"], options].concat())
                .unwrap()
        };
        let said = undo(&[]);
        assert!(
            said.contains("node --test") && !said.contains("not reported"),
            "{said}"
        );
        assert_eq!(fs::read_to_string(&draft).unwrap(), WORK);
        assert_eq!(fs::read_to_string(&notes).unwrap(), "stub\n");
        let said = undo(&["--path", "notes.md"]);
        assert!(!said.contains("not reported"), "{said}");
        assert_eq!(fs::read_to_string(&notes).unwrap(), WORK);

        bench.play(vec![
            ScriptedCall::shell("rm notes.md").into(),
            Step::meanwhile({
                let notes = notes.clone();
                move || assert!(!notes.exists())
            }),
            ScriptedCall::shell("interlock undo --yes").into(),
        ]);
        assert_eq!(
            fs::read_to_string(&notes).unwrap(),
            WORK,
            "the agent could not repair its mistake"
        );
    });
}

#[test]
fn in_claude_code_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::ClaudeCode);
}

#[test]
fn in_codex_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Codex);
}

#[test]
fn in_gemini_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Gemini);
}

#[test]
fn in_copilot_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Copilot);
}

#[test]
fn in_pi_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Pi);
}

#[test]
fn in_qwen_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Qwen);
}

#[test]
fn in_cline_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Cline);
}

#[test]
fn in_opencode_an_overwrite_and_a_wipe_are_undone() {
    check(Runtime::Opencode);
}

#[test]
fn in_copilot_a_wipe_that_comes_after_the_calls_report_is_undone() {
    bench::with(Runtime::Copilot, |bench| {
        bench.install(&[]);
        let notes = bench.world.write("notes.md", WORK).unwrap();
        let script = "while [ ! -e go ]; do sleep 0.1; done; node -e 'fs.rmSync(process.argv[1] + `.md`)' notes; touch done";
        let call = ToolCall::json(
            "bash",
            json!({"command": script, "description": "Wait", "initial_wait": 1}),
        );
        let project = &bench.world.project;
        let go = project.join("go");
        let transcript = bench.play(vec![
            ScriptedCall::Tool(call).into(),
            Step::meanwhile(move || fs::write(go, "").unwrap()),
            bench::wait_for_file(project.join("done")),
            ScriptedCall::shell("true").into(),
        ]);
        let told = transcript.exchanges[0].result.as_deref().unwrap();
        assert!(
            Runtime::Copilot
                .profile()
                .background_signs
                .iter()
                .any(|sign| told.contains(sign)),
            "{told}"
        );
        assert!(!notes.exists());
        bench.world.run("interlock", &["undo", "--yes"]).unwrap();
        assert_eq!(fs::read_to_string(&notes).unwrap(), WORK);
    });
}
