//! Starts a policy file.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use interlock_agents::install::{Scope, beneath};
use interlock_store::{Locations, project_policy};

use crate::output::{Status, say, warn};

const TEMPLATE: &str = include_str!("template.toml");

pub fn init(locations: &Locations, scope: &Scope) -> Result<Status> {
    let file = match scope {
        Scope::User => locations.user_policy(),
        Scope::Project(root) => project_policy(root),
        Scope::Managed(root) => beneath(root, &locations.managed_policy()),
    };
    let name = locations.short(&file);
    let failed = || format!("{name} could not be written");
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .with_context(failed)?;
    match File::create_new(&file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            warn(format_args!("{name} exists already, and was left as it is"));
            return Ok(Status::Finding);
        }
        created => created
            .and_then(|mut file| file.write_all(TEMPLATE.as_bytes()))
            .with_context(failed)?,
    }
    say!(
        "Wrote {name}. It changes nothing until you edit it; `interlock policy test` then checks \
         it."
    )?;
    Ok(Status::Fine)
}
