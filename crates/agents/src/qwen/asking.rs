//! Where Qwen Code shows a hook's ask to a person. A headless one refuses the call itself.

use interlock_core::Runtime;

use super::install::SETTINGS;
use crate::{HeldCall, Inspector};

/// With these a program gets the question, and may answer it by itself.
const DRIVING_OPTIONS: [&str; 4] = [
    "--input-format",
    "--inputFormat",
    "--input-file",
    "--inputFile",
];
const DRIVING_SETTING: &str = "\"inputFile\"";

pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    let folder = Runtime::Qwen.profile().settings.folder;
    let own = call
        .moved_settings
        .map_or(call.home.join(folder), Into::into);
    let above = call.cwd.into_iter().flat_map(|cwd| cwd.ancestors());
    let mut folders = above.map(|project| project.join(folder)).chain([own]);
    let is_set = folders.any(|folder| {
        let lines = call
            .inspector
            .lines_with(&folder.join(SETTINGS), DRIVING_SETTING);
        lines.is_some_and(|lines| !lines.is_empty())
    });
    !is_set && lacks_options(call.inspector, &DRIVING_OPTIONS)
}

/// False if the client's arguments cannot be read.
pub(super) fn lacks_options(inspector: &dyn Inspector, options: &[&str]) -> bool {
    let arguments = inspector.client_arguments();
    let is_one = |word: &String| options.iter().any(|option| word.starts_with(option));
    !arguments.is_empty() && !arguments.iter().any(is_one)
}
