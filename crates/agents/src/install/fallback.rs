//! Shell text after a hook's command, for an agent that has no option for a hook that fails.

use interlock_core::os::System;

/// Such an agent runs the tool after a crash or a signal, but not after text on standard error with status
/// 2.
pub const FAIL_CLOSED: &str = if System::THIS.has_posix_shell() {
    " || { echo 'interlock could not judge this call. Ask the user to run: \
     interlock install' >&2; exit 2; }"
} else {
    " ; if (-not $?) { [Console]::Error.WriteLine('interlock could not judge this call. Ask the \
     user to run: interlock install'); exit 2 }"
};

/// A missing binary would otherwise read as "block", and withhold the output of a tool that has
/// run.
pub const FAIL_OPEN: &str = if System::THIS.has_posix_shell() {
    " || true"
} else {
    " ; exit 0"
};
