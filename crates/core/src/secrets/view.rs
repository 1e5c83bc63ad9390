//! What an agent may see of a secret file: its names, and the values that are no credentials.

use super::{KnownSecret, KnownSecrets, SecretFile, mask_output};
use crate::CredentialKind;
use crate::text::{escape, shorten};

const MAX_LINES: usize = 150;
const MAX_LINE_LENGTH: usize = 200;

/// One line for each setting. Comments are left out, since a password in prose cannot be
/// recognised.
pub fn safe_view(
    file: &SecretFile,
    known: &KnownSecrets,
    is_committed: &dyn Fn(&KnownSecret) -> bool,
) -> String {
    let placeholder = CredentialKind::SecretFileValue.placeholder();
    let text = file.text();
    let is_in_force = |start: usize| !text[start..].trim_start().starts_with(['#', ';']);
    let settings: Vec<_> = file
        .assignments()
        .iter()
        .filter(|assignment| is_in_force(assignment.start))
        .collect();
    let mut lines = Vec::new();
    for setting in settings.iter().take(MAX_LINES) {
        let mut line = format!("{}=", setting.name);
        let mut copied = setting.value.start;
        for credential in file.credentials() {
            if credential.range.start < setting.value.end && credential.range.end > copied {
                line += &text[copied..credential.range.start.max(copied)];
                line += &placeholder;
                copied = credential.range.end.min(setting.value.end);
            }
        }
        line += &text[copied..setting.value.end];
        // One setting can repeat another's credential.
        mask_output(&mut line, known, is_committed);
        lines.push(escape(&shorten(&line, MAX_LINE_LENGTH)));
    }
    if settings.len() > MAX_LINES {
        lines.push(format!("and {} more", settings.len() - MAX_LINES));
    }
    lines.join("\n")
}
