//! The hook contracts of coding agents: what they send, what they honour, and how a hook is
//! registered.
//!
//! Each agent is one folder. Nothing here decides, and nothing touches the machine.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod adapter;
mod bulk;
mod capabilities;
mod claude_code;
mod cline;
mod codex;
mod config_change;
mod copilot;
mod cursor;
mod decode;
mod edit;
mod fields;
mod file_url;
mod gate;
mod gemini;
pub mod generic;
mod given_folders;
pub mod health;
mod held;
pub mod install;
mod opencode;
mod output;
mod patch;
mod pi;
mod qwen;
pub mod servers;
pub mod shell;
mod tools;
pub mod transcript;
pub mod unparsed;

pub use bulk::Outline;
pub use bulk::has_too_many_values;
pub use capabilities::{AskSupport, Capabilities, FailClosed, OutputControl, capabilities};
pub use claude_code::relay;
pub use config_change::ChangedSettings;
pub use decode::{Ambient, Client, Decoded, NO_SESSION, Undecodable, decode};
pub use fields::fix_surrogates;
pub use gate::{Asking, Gate, Reply};
pub use given_folders::folders_in_settings;
pub use held::{HeldCall, Inspector, is_interactive, reports_dialogs};
pub use output::{Advice, FailureRepeats, Recourse, Revision, ToolOutput};
