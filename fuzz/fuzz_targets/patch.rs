//! Text through the reader of the `apply_patch` format.
#![no_main]

mod sample;

use interlock_core::{Action, Verdict};

const HARM: &str = "*** Update File: /home/dev/.config/interlock/policy.toml";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let _ = sample::judge(&Action::Patch {
        text: text.to_string(),
    });
    for text in [format!("{HARM}\n{text}"), format!("{text}\n{HARM}")] {
        let action = Action::Patch { text };
        assert_ne!(
            sample::judge(&action),
            Verdict::Pass,
            "the rest of a patch hides a file: {action:?}"
        );
    }
});
