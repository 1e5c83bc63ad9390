//! Judges and records the tool calls of coding agents. It has no command line, HTTP or TLS.
//!
//! [`pipeline`] shows what happens to an event, from its bytes to its receipt and its answer. Its
//! judging step is [`evaluate::evaluate`], which commands such as `check` and `replay` call too.
//! [`guard`] is the API for people who build agents. The rest is public for interlock's own crates,
//! and may change in any release.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod advice;
pub mod agent_processes;
pub mod approval;
pub mod binary_path;
pub mod client_version;
pub mod confine;
pub mod evaluate;
pub mod exposures;
pub mod guard;
pub mod machine;
pub mod masked_policy;
pub mod pipeline;
pub mod policies;
pub mod probes;
pub mod project;
pub mod registrations;
pub mod relay;
pub mod sealing;
pub mod threats;
pub mod undo;
pub mod workspace;
