//! The flags and variables of `guard`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use interlock_core::text::escape;
use interlock_threats::{Lane, Options};

use crate::output::warn;

const TIMEOUT_MS: u64 = 5000;

/// Judge JSON lines of hook events with threat rules, in place of `atr guard`
#[derive(Parser)]
#[command(bin_name = "interlock guard", args_override_self = true)]
#[command(after_help = "Exit status: 0 at the end of input, whatever was found; 1 wrong usage.")]
pub struct GuardArgs {
    /// How mature a rule must be: hunt, alert or enforce [default: $ATR_LANE, or hunt]
    #[arg(long)]
    lane: Option<String>,
    /// Deny or ask, instead of only reporting [default: $ATR_BLOCKING, or off]
    #[arg(long, conflicts_with = "no_blocking")]
    blocking: bool,
    /// Only report, whatever $ATR_BLOCKING says
    #[arg(long)]
    no_blocking: bool,
    /// A folder, file or tarball of rules [default: the installed pack, or the built-in one]
    #[arg(long, value_name = "DIR")]
    rules: Option<String>,
    /// Leave out a rule; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    mute: Vec<String>,
    /// Skip the rules' response actions; decisions stay as they are
    #[arg(long)]
    dry_run: bool,
    /// The time for each event, after which its scan is incomplete [default: 5000]
    #[arg(long, value_name = "MS", allow_negative_numbers = true)]
    timeout: Option<String>,
    /// Do not object to an event that could not be judged [default]
    #[arg(long, conflicts_with = "fail_closed")]
    fail_open: bool,
    /// Deny an event that could not be judged; only with blocking does that stop it
    #[arg(long)]
    fail_closed: bool,
    /// The shape of the answers
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    ClaudeCode,
    Generic,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Advisory,
    Blocking,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum OnError {
    FailOpen,
    FailClosed,
}

pub struct Settings {
    pub rules: Option<PathBuf>,
    pub scan: Options,
    pub mode: Mode,
    pub on_error: OnError,
    pub format: Format,
    pub dry_run: bool,
}

impl GuardArgs {
    /// A bad variable only warns: it is inherited, and should not stop every call.
    pub fn settings(self) -> Result<Settings, String> {
        let mut mode = self.mode();
        let lane = match (self.lane.as_deref().and_then(word), variable("ATR_LANE")) {
            (Some(flag), _) => flag.parse().map_err(|_| no_lane("--lane", &flag))?,
            (None, Some(value)) => value.parse().unwrap_or_else(|_| {
                // Blocking on the widest lane would enforce more than was asked for.
                mode = Mode::Advisory;
                warn(format_args!(
                    "{}; using hunt, with blocking off",
                    no_lane("ATR_LANE", &value)
                ));
                Lane::Hunt
            }),
            (None, None) => Lane::Hunt,
        };
        let time_limit =
            Duration::from_millis(self.timeout.as_deref().map_or(TIMEOUT_MS, milliseconds));
        Ok(Settings {
            rules: self
                .rules
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
            scan: Options {
                lane,
                muted: self.mute.into_iter().collect(),
                time_limit,
                ..Options::default()
            },
            mode,
            on_error: if self.fail_closed {
                OnError::FailClosed
            } else {
                OnError::FailOpen
            },
            format: self.format,
            dry_run: self.dry_run,
        })
    }

    fn mode(&self) -> Mode {
        match (
            self.blocking,
            self.no_blocking,
            variable("ATR_BLOCKING").as_deref(),
        ) {
            (true, _, _) | (_, false, Some("1" | "true" | "yes" | "on")) => Mode::Blocking,
            (_, true, _) | (_, _, None | Some("0" | "false" | "no" | "off")) => Mode::Advisory,
            (_, _, Some(other)) => {
                let expected = "1, true, yes, on, 0, false, no or off";
                warn(format_args!(
                    "invalid ATR_BLOCKING `{}`: expected {expected}; blocking is off",
                    escape(other)
                ));
                Mode::Advisory
            }
        }
    }
}

fn word(text: &str) -> Option<String> {
    Some(text.trim().to_lowercase()).filter(|word| !word.is_empty())
}

fn variable(name: &str) -> Option<String> {
    word(&std::env::var_os(name)?.to_string_lossy())
}

fn no_lane(source: &str, value: &str) -> String {
    format!(
        "invalid {source} `{}`: expected enforce, alert or hunt",
        escape(value)
    )
}

/// Like `atr guard`, carries on without a number. Unlike it, does not take `5s` for 5 ms.
fn milliseconds(text: &str) -> u64 {
    text.trim()
        .trim_end_matches("ms")
        .parse()
        .ok()
        .filter(|limit| *limit > 0)
        .unwrap_or_else(|| {
            warn(format_args!(
                "invalid --timeout `{}`: using {TIMEOUT_MS} ms",
                escape(text)
            ));
            TIMEOUT_MS
        })
}
