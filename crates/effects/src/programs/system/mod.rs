//! The machine itself: its disks, processes, services, users and protections, and the agents that
//! run on it.

mod agents;
mod attacks;
mod control;
mod disks;
mod effects;
mod permissions;
mod processes;

use super::Model;
use super::table::Program;
pub use effects::{elevate, persist, system_effect};

pub const TABLES: &[&[Program]] = &[
    disks::PROGRAMS,
    control::PROGRAMS,
    permissions::PROGRAMS,
    attacks::PROGRAMS,
];

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "kill" => processes::kill,
        "pkill" | "killall" => processes::kill_by_name,
        "pgrep" | "pidof" => processes::find_by_name,
        "ps" => processes::ps,
        _ => return agents::model(name),
    })
}
