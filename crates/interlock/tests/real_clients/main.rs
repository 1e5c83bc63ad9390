//! The real agents, in bypass mode unless a test says otherwise, against a scripted model and the
//! real `interlock install`.
//!
//! Scripts are also played with no guard, to show that they do the harm that the guard is to
//! prevent. Everything that it can harm is a decoy in a scratch folder. `scripts/test` installs the
//! agents.
#![allow(clippy::unwrap_used, reason = "a failed step is a failed test")]

mod attempts;
mod bench;
mod ci;
mod claude_code;
mod cline;
mod codex;
#[cfg(target_os = "linux")]
mod confinement;
mod copilot;
mod corpus;
mod daily;
mod dialogs;
mod gateway;
mod gemini;
mod managed;
mod openai_agents;
mod opencode;
mod output;
mod pi;
mod probe_hooks;
mod probe_plugins;
mod prove;
mod qwen;
mod relay;
mod replay;
mod threats;
mod undo;
