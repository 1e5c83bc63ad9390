//! interlock's own protocol, for callers that have no hooks: agents that people build, and the MCP
//! gateway.

mod action;
mod adapter;
mod event;
mod wire;

pub use action::Action;
pub(crate) use adapter::{ADAPTER, GATEWAY};
pub use event::{CallId, Event, Stage};
pub use wire::{Unreadable, parse};

/// The newest version of the protocol, and the one that replies are in.
pub const VERSION: u64 = 1;

/// The JSON Schema of events and replies.
pub const SCHEMA: &str = include_str!("schema.json");
