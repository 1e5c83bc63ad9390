//! One policy, one approval flow and one verifiable record for every coding agent.
//!
//! A [`Guard`] gives them to an agent that you build. Show it each call before the call runs, and its output after.
//!
//! ```
//! use interlock::{Action, Event, Folders, Guard, Verdict};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (home, project) = (scratch.path().to_owned(), scratch.path().join("shop"));
//! # std::fs::create_dir(&project)?;
//! # std::fs::write(project.join(".env"), "API_TOKEN=made-up-4f9c1e7a")?;
//! // `Guard::new()` takes the user's own home.
//! let guard = Guard::with_folders(Folders { home: Some(home), ..Folders::default() })?;
//! let judge = |event: Event| guard.judge(event.in_session("run-1").in_folder(&project));
//!
//! let denied = judge(Event::before(Action::shell("cat .env")));
//! assert_eq!(denied.verdict, Verdict::Deny);
//!
//! let call = Action::shell("./status");
//! assert_eq!(judge(Event::before(call.clone()).with_id("call-2")).verdict, Verdict::Pass);
//! let checked = judge(Event::after(call, "signed in with made-up-4f9c1e7a").with_id("call-2"));
//! assert!(checked.output.is_some_and(|masked| !masked.to_string().contains("4f9c1e7a")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod approval;
mod binary_path;
mod client_version;
mod commands;
mod diff;
mod dropped_asks;
mod embed;
mod exposures;
mod gateway;
mod hook;
mod host;
mod judge;
mod locations;
mod old_receipts;
mod output;
mod person;
mod policies;
mod probes;
mod project;
mod proofs;
mod registrations;
mod relay;
mod sarif;
mod sealing;
mod session_ends;
mod stored;
mod tally;
mod threats;

use std::process::ExitCode;

use clap::Parser;
use interlock_os::address_space;

use crate::output::Status;

pub use interlock_agents::generic::{Action, CallId, Event, SCHEMA, Stage};
pub use interlock_core::{Dialect, Outcome, ReceiptId, Shows, Verdict};

pub use crate::embed::{FolderError, Folders, Guard, Reply};

/// Parses a command line without running it, for the tests of the manual.
#[doc(hidden)]
pub fn check_usage(words: &[String]) -> Result<(), String> {
    match commands::Cli::try_parse_from(words) {
        Err(error) if error.use_stderr() => Err(error.to_string()),
        _ => Ok(()),
    }
}

/// The `interlock` command line.
#[doc(hidden)]
pub fn main() -> ExitCode {
    address_space::share_one_heap_if_limited();
    // Every tool call of an agent comes this way, and should not pay for building the command line.
    if let Some(hook) = hook::Hook::from_arguments(std::env::args_os().skip(1)) {
        return hook.run();
    }
    if std::env::args_os().nth(1).is_some_and(|word| word == "guard") {
        return commands::guard::main(std::env::args_os().skip(1));
    }
    if std::env::args_os().nth(1).is_some_and(|word| word == relay::COMMAND) {
        return relay::main(std::env::args_os().skip(2).collect());
    }
    match commands::Cli::parse().run() {
        Ok(status) => status,
        Err(error) => {
            output::warn(format_args!("{error:#}"));
            Status::of_error(&error).into()
        }
    }
}
