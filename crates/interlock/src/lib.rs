//! One policy, one approval flow and one verifiable record for every coding agent.
//!
//! A [`Guard`] gives them to an agent that you build. Show it each call before the call runs, and
//! its output after. Depend on this package with `default-features = false`, which leaves out the
//! command line, HTTP and TLS.
//!
//! ```
//! use interlock::{Action, Event, Folders, Guard, Verdict};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = scratch.path().to_owned();
//! # let project = home.join("shop");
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

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod debug_log;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod exported;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod old_receipts;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod person;
#[cfg(feature = "cli")]
mod relay;
#[cfg(feature = "cli")]
mod sarif;
#[cfg(feature = "cli")]
mod start;
#[cfg(feature = "cli")]
mod tally;
#[cfg(feature = "cli")]
mod wrapper;

pub use interlock_agents::generic::{Action, CallId, Event, SCHEMA, Stage};
pub use interlock_core::{Dialect, Outcome, ReceiptId, Shows, Verdict};
pub use interlock_engine::guard::{FolderError, Folders, Guard, Reply};

// The binary uses it.
#[cfg(all(feature = "cli", target_env = "musl"))]
use dlmalloc as _;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use crate::start::{check_usage, main};
