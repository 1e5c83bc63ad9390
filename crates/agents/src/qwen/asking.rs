//! Where Qwen Code shows a hook's ask to a person. A headless one refuses the call itself.

use crate::HeldCall;

/// Under `--input-format stream-json` the question goes to a program, which may answer it by itself.
pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    let arguments = call.inspector.client_arguments();
    let is_driven =
        |word: &String| word.starts_with("--input-format") || word.starts_with("--inputFormat");
    !arguments.is_empty() && !arguments.iter().any(is_driven)
}
