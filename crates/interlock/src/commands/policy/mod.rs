//! `policy show`, `policy test` and `policy init`.

mod examples;
mod init;
pub mod show;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_store::Locations;

use crate::output::{Status, warn};

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Show the layers, settings and rules that apply here
    Show {
        /// Show this file over the built-in rules instead
        file: Option<PathBuf>,
        /// Print them as JSON, with each rule in full
        #[arg(long)]
        json: bool,
    },
    /// Check that the policy loads, and run every rule's examples
    Test {
        /// Test this file over the built-in rules instead
        file: Option<PathBuf>,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a commented policy file to start from
    Init {
        /// Write this project's policy instead of your own
        #[arg(long)]
        project: bool,
    },
}

impl PolicyCommand {
    pub fn run(self) -> Result<Status> {
        let locations = Locations::from_environment()?;
        match self {
            Self::Show { file, json } => {
                let policies = load(&locations, file.as_deref())?;
                if json {
                    show::as_json(&policies)?
                } else {
                    show::as_text(&policies, &locations)?;
                    for problem in &policies.problems {
                        match file {
                            // A draft is not in force, so no call waits for it.
                            Some(_) => warn(format_args!(
                                "{} (only the built-in rules are shown)",
                                problem.error
                            )),
                            None => warn(problem),
                        }
                    }
                }
                Ok(Status::finding_if(!policies.problems.is_empty()))
            }
            Self::Test { file, json } => {
                let outcome = examples::run(load(&locations, file.as_deref())?)?;
                if json {
                    crate::output::say_json(&outcome)?
                } else {
                    outcome.print()?
                }
                Ok(outcome.status())
            }
            Self::Init { project } => {
                init::init(&locations, &super::options::scope(project, &locations)?)
            }
        }
    }
}

fn load(locations: &Locations, file: Option<&Path>) -> Result<Policies> {
    Ok(match file {
        Some(file) => Policies::of_file(file),
        None => Policies::load(
            locations,
            &[project::current(&locations.home)?],
            Copies::Leave,
        ),
    })
}
