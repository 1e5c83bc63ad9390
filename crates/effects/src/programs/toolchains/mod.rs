//! Package managers, release tools and task runners.

mod builders;
mod cargo;
mod commands;
mod guard_package;
mod managers;
mod node;
mod releases;
mod runners;
mod scripts;
mod setup;
pub mod task_files;
mod tasks;

pub use setup::prints_shell_setup;

use super::Model;
use super::table::Program;

pub const TABLES: &[&[Program]] = &[
    managers::PROGRAMS,
    releases::PROGRAMS,
    runners::PROGRAMS,
    builders::PROGRAMS,
    setup::PROGRAMS,
];

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "npm" | "pnpm" | "yarn" | "yarnpkg" | "cnpm" => node::manager,
        "npx" | "pnpx" | "bunx" => node::npx,
        "cargo" | "cross" => cargo::cargo,
        "make" | "gmake" | "gnumake" => crate::lang::make::make,
        "just" => crate::lang::just::just,
        _ => return None,
    })
}
