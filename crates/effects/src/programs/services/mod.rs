//! Clients of things that outlive a working copy: forges, containers, clusters, clouds, databases and secret stores.

mod calls;
mod clouds;
mod clusters;
mod containers;
mod crypto;
mod databases;
mod forge_api;
mod forges;
mod infrastructure;
mod line;
mod migrations;
mod platforms;
mod storage;
mod table;
mod vaults;

pub use migrations::run_entry_script;
use table::Tool;

use crate::context::Context;
use crate::programs::{Call, Model};

const TABLES: &[&[Tool]] = &[
    forges::TOOLS,
    containers::TOOLS,
    clusters::TOOLS,
    infrastructure::TOOLS,
    clouds::TOOLS,
    storage::TOOLS,
    platforms::TOOLS,
    databases::TOOLS,
    migrations::TOOLS,
    vaults::TOOLS,
    crypto::TOOLS,
];

pub fn model(name: &str) -> Option<Model> {
    containers::model(name).or_else(|| tool_named(name).map(|_| run as Model))
}

fn tool_named(name: &str) -> Option<&'static Tool> {
    TABLES.iter().copied().flatten().find(|tool| tool.is_named(name))
}

/// Judges a call by its program's table, if it has one. This is also for the models of programs that do other work
/// besides, such as `mix` and `dotnet`.
pub fn run(cx: &mut Context, call: &Call) {
    if let Some(tool) = tool_named(call.name) {
        tool.run(cx, call);
    }
}
