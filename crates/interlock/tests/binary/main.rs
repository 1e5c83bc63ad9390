//! The binary as agents and people run it, in scratch homes with an emptied environment. No judged
//! command is run.

#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod account_tools;
mod approve;
mod asks;
mod attest;
mod audit;
mod away;
mod binary_path;
mod commands;
#[cfg(target_os = "linux")]
mod confinement;
mod copilot;
mod cursor;
mod debug_log;
mod doctor;
mod evidence;
mod export;
mod fleet;
mod floor;
mod gateway;
mod gemini;
mod generic;
mod guard;
mod guard_reference;
mod hook;
mod hook_settings;
mod incident;
mod injections;
mod input;
mod install;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod instructions;
mod macos_paths;
mod managed;
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod messages;
mod newcomer;
mod opencode;
mod outages;
mod outcomes;
mod output;
mod plugin_check;
mod policies;
mod probe;
mod probe_plugins;
mod programs;
mod prove;
mod release;
mod released;
mod replay;
mod report;
mod rules;
mod saved_files;
mod secrets;
mod sessions;
mod streams;
mod structure;
mod support;
mod threats;
mod tuning;
mod ui;
mod undo;
mod upgrade;
mod workspace;
mod wrap;
