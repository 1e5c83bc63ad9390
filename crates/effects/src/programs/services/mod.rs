//! Clients of things that outlive a working copy: forges, containers, clusters, clouds, databases
//! and secret stores.

mod calls;
mod clouds;
mod clusters;
mod containers;
mod crypto;
mod databases;
mod forge_api;
mod forges;
mod infrastructure;
mod migrations;
mod platforms;
mod storage;
mod vaults;

pub use containers::model;
pub use databases::run_query;
pub use migrations::{DATA_UNLESS_TESTING, run_entry_script};

use super::table;
use super::table::Program;

pub const TABLES: &[&[Program]] = &[
    forges::PROGRAMS,
    containers::PROGRAMS,
    clusters::PROGRAMS,
    infrastructure::PROGRAMS,
    clouds::PROGRAMS,
    storage::PROGRAMS,
    platforms::PROGRAMS,
    databases::PROGRAMS,
    migrations::PROGRAMS,
    vaults::PROGRAMS,
    crypto::PROGRAMS,
];

/// Whether a program is the client of a service.
pub fn is_client(name: &str) -> bool {
    model(name).is_some() || table::find(TABLES, name).is_some()
}
