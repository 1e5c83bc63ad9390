//! One event through every runtime's decoder, then its answer and its masked form.
#![no_main]

use interlock_agents::{Ambient, Decoded, Gate, Reply, Revision, decode, generic};
use interlock_core::mask::mask_json;
use interlock_core::{Action, Dialect, Phase, Runtime, Verdict};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let project = std::path::PathBuf::from("/home/dev/shop");
    let ambient = Ambient {
        project_dirs: [(Runtime::ClaudeCode, project.clone())].into(),
        process_dir: Some(project),
        dialect: Dialect::Bash,
        windows_dialect: Dialect::Bash,
    };
    let json: Option<Value> = serde_json::from_slice(input).ok();
    let names_a_gate = json.is_some_and(|json| json["hook_event_name"] == "PreToolUse");
    for entry in Runtime::hooked() {
        match decode(entry, input, &ambient) {
            Ok(decoded) => check(&decoded),
            Err(refused) => {
                assert!(
                    !refused.cause.contains(char::is_control),
                    "a cause is safe to print: {refused:?}"
                );
                if str::from_utf8(input).is_err()
                    || (names_a_gate && refused.gate.runtime() != Runtime::Cursor)
                {
                    assert!(
                        refused.gate.can_block(),
                        "an unreadable call can be refused: {refused:?}"
                    );
                }
                check_answers(refused.gate, &refused.cause);
            }
        }
    }
    if let Ok(event) = generic::parse(input) {
        check(&event.decoded(Runtime::Generic, &ambient));
    }
});

fn check(
    Decoded {
        event,
        gate,
        output,
        ..
    }: &Decoded,
) {
    assert!(
        event
            .cwd
            .iter()
            .chain(&event.roots)
            .all(|folder| folder.has_root()),
        "{event:?}"
    );
    if let Phase::Before(_) = event.phase {
        assert!(
            gate.can_block(),
            "a call that has yet to run can be refused: {event:?}"
        );
    }
    if let Phase::Before(action) | Phase::After(action, _) = &event.phase {
        let stored = serde_json::to_string(&interlock_effects::redacted(action))
            .expect("an action can be stored");
        serde_json::from_str::<Action>(&stored).expect("a stored action can be read");
        check_answers(*gate, &action.to_string());
    }
    if let Some(output) = output {
        mask_json(&gate.readable(output));
        let revision = Revision {
            output: output.emptied("withheld"),
            note: "A note.".to_owned(),
        };
        assert_is_an_object(&gate.encode_revised(&Reply::default(), &revision).stdout);
    }
}

fn check_answers(gate: Gate, message: &str) {
    let silence = gate.encode(&Reply::default());
    for verdict in [Verdict::Ask, Verdict::Deny] {
        let answer = gate.encode(&Reply {
            verdict,
            message: message.to_owned(),
            warning: None,
        });
        // The generic protocol's replies are written by the binary.
        if gate.can_block() && gate.runtime().is_hooked() {
            assert!(answer.verdict >= verdict, "{answer:?}");
            assert_ne!(
                (&answer.stdout, answer.exit),
                (&silence.stdout, silence.exit),
                "a refusal looks like a pass"
            );
        }
        if !answer.stdout.is_empty() {
            assert_is_an_object(&answer.stdout);
        }
    }
}

fn assert_is_an_object(answer: &str) {
    assert!(
        serde_json::from_str(answer).is_ok_and(|json: Value| json.is_object()),
        "{answer:?}"
    );
}
