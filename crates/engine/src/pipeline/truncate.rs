//! Keeps a receipt small, however large its call. What is left out is counted and digested.

use std::collections::BTreeMap;

use interlock_core::facts::Facts;
use interlock_core::mask::{hide_known, mask};
use interlock_core::secrets::KnownSecrets;
use interlock_core::text::sha256_hex;
use interlock_core::{Action, Analysis, Decision, Effect, EffectKind, Target};
use interlock_effects::{redacted, redacted_command};
use serde_json::Value;

const MAX_TEXT_LENGTH: usize = 64 << 10;
/// A here-document is known only once its end is seen. The parser takes no more than this.
const MAX_REDACTED: usize = 8 << 20;
const MAX_ROUTINE: usize = 100;
/// Attestations and lost sessions are rebuilt from the other kinds.
const MAX_OF_A_KIND: usize = 1000;

/// Masked too, and without the values that are known.
pub fn action_without(known: &KnownSecrets, original: &Action) -> Action {
    let mut copy = original.clone();
    copy.rewrite_text(&mut |text| hide_known(text, known));
    action(&copy)
}

fn action(action: &Action) -> Action {
    if let Action::Shell { command, dialect } = action {
        let redact = |text: &str| redacted_command(text, *dialect);
        return Action::Shell {
            command: truncated(command, redact).unwrap_or_else(|| redact(command)),
            dialect: *dialect,
        };
    }
    let mut stored = redacted(action);
    match &mut stored {
        Action::Mcp { arguments, .. } | Action::Unrecognised { arguments, .. } => {
            if let Some(short) = truncated(&arguments.to_string(), mask) {
                *arguments = Value::String(short);
            }
        }
        Action::Patch { text } => {
            if let Some(short) = truncated(text, mask) {
                *text = short;
            }
        }
        _ => {}
    }
    stored
}

/// `None` for a text that is short enough.
fn truncated(text: &str, redact: impl Fn(&str) -> String) -> Option<String> {
    (text.len() > MAX_TEXT_LENGTH).then(|| {
        // Masked well past the cut, since half a credential would not be recognised.
        let masked = redact(&text[..text.floor_char_boundary(MAX_REDACTED)]);
        let start = &masked[..masked.floor_char_boundary(MAX_TEXT_LENGTH / 2)];
        format!(
            "{start}\n[interlock kept the start of {} bytes, sha256 {}]",
            text.len(),
            sha256_hex(text.as_bytes())
        )
    })
}

/// Masked, too. An effect that the decision names is always kept.
pub fn analysis(analysis: &Analysis, decision: &Decision) -> Analysis {
    let mut stored = Analysis::default();
    let mut kinds: BTreeMap<EffectKind, (usize, Vec<Effect>)> = BTreeMap::new();
    for effect in analysis.iter().map(Effect::masked) {
        let limit = match effect.kind {
            EffectKind::Read | EffectKind::Run => MAX_ROUTINE,
            _ => MAX_OF_A_KIND,
        };
        let (seen, left_out) = kinds.entry(effect.kind).or_default();
        *seen += 1;
        if *seen <= limit || is_named_by(decision, &effect) {
            stored.push(effect);
        } else {
            left_out.push(effect);
        }
    }
    for (kind, (_, left_out)) in kinds {
        if !left_out.is_empty() {
            stored.push(summary(kind, &left_out));
        }
    }
    stored
}

fn is_named_by(decision: &Decision, effect: &Effect) -> bool {
    decision
        .matches
        .iter()
        .any(|found| found.target == effect.target)
}

/// One effect that counts and digests those that are left out.
fn summary(kind: EffectKind, left_out: &[Effect]) -> Effect {
    let targets: String = left_out
        .iter()
        .flat_map(|effect| [effect.target.text().unwrap_or(""), "\n"])
        .collect();
    let count = Target::Pattern(format!("{} more", left_out.len()));
    let digest = sha256_hex(targets.as_bytes());
    Effect {
        detail: Some(format!("not stored; sha256 {digest}")),
        ..Effect::new(kind, count, Facts::NONE)
    }
}
