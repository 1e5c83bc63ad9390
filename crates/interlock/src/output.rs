//! What commands print, and how they end.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use interlock_core::Verdict;
use interlock_core::text::{escape, shorten};
use interlock_store::StoreError;
use jiff::Timestamp;
use jiff::tz::TimeZone;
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
    /// A command that the machine kept from its work was not misused.
    pub fn of_error(error: &anyhow::Error) -> Self {
        let is_failure = error
            .chain()
            .any(|cause| cause.is::<std::io::Error>() || cause.is::<StoreError>());
        if is_failure {
            Self::Untested
        } else {
            Self::Usage
        }
    }

    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Fine }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Json,
}

impl Form {
    pub fn json_if(is_wanted: bool) -> Self {
        if is_wanted { Self::Json } else { Self::Text }
    }
}

static READER_HAS_LEFT: AtomicBool = AtomicBool::new(false);

/// Standard output. Once its reader has left, as `head` does, the rest is discarded: a command goes
/// on to its status.
pub struct Stdout;

impl Stdout {
    /// For a command that would otherwise never end.
    pub fn is_unread() -> bool {
        READER_HAS_LEFT.load(Ordering::Relaxed)
    }

    fn attempt<T>(discarded: T, work: impl FnOnce(io::Stdout) -> io::Result<T>) -> io::Result<T> {
        if Self::is_unread() {
            return Ok(discarded);
        }
        match work(io::stdout()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                READER_HAS_LEFT.store(true, Ordering::Relaxed);
                Ok(discarded)
            }
            outcome => outcome,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::attempt(bytes.len(), |mut out| out.write(bytes))
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        Self::attempt((), |mut out| out.write_all(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::attempt((), |mut out| out.flush())
    }
}

/// Like `println!`, but gives an error where that would panic, as on a full disk.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write as _;
        writeln!($crate::output::Stdout, $($text)*)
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

/// An agent's text as one inert line. It is cut first too, since it may be megabytes long.
pub fn fitted(text: &str, width: usize) -> String {
    shorten(&escape(&shorten(text, width)), width)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime(format)
        .to_string()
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
