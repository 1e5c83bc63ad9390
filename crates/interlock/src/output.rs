//! What commands print, and how they end.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use interlock_core::Verdict;
use interlock_core::text::escape;
use serde::Serialize;

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    Finding = 1,
    Usage = 2,
    Untested = 3,
}

impl Status {
    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Fine }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Like `println!`, but gives an error where that would panic, as on a closed pipe.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($text)*)
    }};
}
pub(crate) use say;

pub fn warn(text: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "interlock: {text}");
}

pub fn say_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(say!("{}", serde_json::to_string_pretty(value)?)?)
}

pub fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy())
}

#[derive(Clone, Copy, Debug)]
pub enum Tone {
    Strong = 1,
    Faint = 2,
    Bad = 31,
    Good = 32,
    Caution = 33,
}

impl Tone {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Good,
            Verdict::Ask => Self::Caution,
            Verdict::Deny => Self::Bad,
        }
    }

    /// Colours only on a terminal, and not under `NO_COLOR`.
    pub fn paint(self, text: impl Display) -> String {
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        if plain || !std::io::stdout().is_terminal() {
            text.to_string()
        } else {
            format!("\x1b[{}m{text}\x1b[0m", self as u8)
        }
    }
}
