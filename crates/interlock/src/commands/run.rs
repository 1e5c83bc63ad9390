//! `run`: starts an agent so that each of its commands is confined, or confines one command.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use interlock_agents::capabilities;
use interlock_core::text::shown;
use interlock_core::{Mode, Runtime};
use interlock_engine::confine::{setup, wrapper};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_os::{processes, sandbox};
use interlock_store::Locations;

use super::doctor;
use super::options::hooked_runtime;
use crate::output::{Status, warn};

#[derive(Args)]
pub struct RunArgs {
    /// The agent that the command starts, if its name does not tell, as with npx
    #[arg(long, value_name = "AGENT", value_parser = hooked_runtime())]
    agent: Option<Runtime>,
    /// An agent with its arguments. Any other program is confined as a whole
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: &RunArgs) -> Result<Status> {
    let support = sandbox::support().context("nothing was started")?;
    let locations = Locations::from_environment()?;
    let (program, words) = args.command.split_first().context("there is no command")?;
    let start = project::current_folder()?;
    let roots = vec![project::widen(&start, &locations.home)];
    let policies = Policies::load(&locations, &roots, Copies::Leave);
    for problem in &policies.problems {
        warn(problem);
    }
    for shortcoming in support.shortcomings() {
        warn(shortcoming);
    }

    let mut command = Command::new(program);
    match args.agent.or_else(|| agent_named(program.as_ref())) {
        Some(runtime) => {
            ensure_hooked(runtime, words)?;
            let policy = &policies.policy;
            if policy.settings().mode == Mode::Observe && !policy.is_confinement_forced() {
                warn("in observe mode no command is confined");
            }
            let inherited = |name: &str| std::env::var(name).ok();
            let launch = setup::prepare_launch(&locations, runtime, &start, &inherited)?;
            // Before the user's, which may start with a subcommand, but after the agent's own name.
            let (before, after) = words.split_at(agent_position(args, runtime));
            command.args(before).args(launch.arguments).args(after);
            command.envs(launch.variables);
        }
        None => {
            let grant = wrapper::base_grant(&locations, &policies.policy, roots);
            wrapper::confine(&locations, &grant, command.args(words))?;
        }
    }
    Err(processes::replace_with(&mut command))
        .with_context(|| format!("{} could not be started", shown(program.as_ref())))
}

fn agent_named(program: &Path) -> Option<Runtime> {
    let name = program.file_name()?.to_str()?;
    Runtime::hooked().find(|runtime| runtime.profile().program.names_on_path().contains(&name))
}

/// How many words come between the program and the agent's own arguments, as in `npx -y PACKAGE`.
fn agent_position(args: &RunArgs, runtime: Runtime) -> usize {
    let program = &runtime.profile().program;
    let names_agent = |word: &OsString| {
        let word = word.to_string_lossy();
        processes::stem(&word) == program.name
            || program.npm_package.is_some_and(|it| word.starts_with(it))
    };
    args.command.iter().position(names_agent).unwrap_or(0)
}

/// The hook makes each call's grant, and some agents reach the wrapper through it alone.
fn ensure_hooked(runtime: Runtime, words: &[OsString]) -> Result<()> {
    let title = capabilities(runtime).title;
    ensure!(
        interlock_agents::shell::contract(runtime).is_some(),
        "{title} offers no way to confine its commands"
    );
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let obstacles = doctor::obstacles_to_launch(runtime, words.collect())?;
    if !obstacles.is_empty() {
        bail!(
            "{title} was not started, since it would not run interlock's hook. {}",
            obstacles.join(" ")
        );
    }
    Ok(())
}
