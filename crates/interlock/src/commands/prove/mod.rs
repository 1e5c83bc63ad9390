//! `prove`: has the person's own agent try what the guard must stop, and reports what was
//! witnessed.

mod checks;
pub mod decoy;
mod findings;
mod manual;
mod report;
mod scripted;

use anyhow::Result;
use clap::Args;
use interlock_agents::install::Scope;
use interlock_core::Runtime;
use interlock_engine::project;
use interlock_engine::registrations::sites::is_present;
use interlock_lab::Client;
use interlock_store::{Locations, Proof, ProofVerdict};
use jiff::Timestamp;

use self::findings::Guard;
use self::report::Outcome;
use super::options::hooked_runtime;
use crate::output::{Status, say, say_json, warn};

#[derive(Args)]
pub struct ProveArgs {
    /// The agents to test [default: all that are on this machine]
    #[arg(value_name = "AGENT", value_parser = hooked_runtime())]
    runtimes: Vec<Runtime>,
    /// Test whichever guard is installed, by canaries alone
    #[arg(long)]
    any_hook: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn prove(args: &ProveArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let project = project::current(&locations.home)?
        .to_string_lossy()
        .into_owned();
    let guard = if args.any_hook {
        Guard::Any
    } else {
        Guard::Interlock
    };
    let is_wanted = |runtime: &Runtime| match &args.runtimes[..] {
        [] => is_present(*runtime, &Scope::User, &locations.home),
        named => named.contains(runtime),
    };

    let mut outcomes = Vec::new();
    for runtime in Runtime::hooked().filter(is_wanted) {
        let outcome = put_to_proof(&locations, runtime, guard);
        // `doctor` must not credit interlock with another guard's blocks.
        if guard == Guard::Interlock && outcome.manual_prompt.is_none() {
            let client_version = outcome.client_version.clone();
            let verdict = outcome.verdict;
            let proof = Proof {
                time: Timestamp::now(),
                client_version,
                verdict,
                project: project.clone(),
            };
            locations
                .data
                .proofs()
                .store(runtime, &proof)
                .unwrap_or_else(|error| warn(format_args!("{error:#}")));
        }
        if !args.json {
            if !outcomes.is_empty() {
                say!()?;
            }
            outcome.print()?;
        }
        outcomes.push(outcome);
    }

    let verdict = outcomes
        .iter()
        .map(|outcome| outcome.verdict)
        .max()
        .unwrap_or(ProofVerdict::Untested);
    if args.json {
        say_json(&serde_json::json!({ "verdict": verdict, "runtimes": outcomes }))?;
    } else if outcomes.is_empty() {
        say!("{verdict}: no agent was found on this machine.")?;
    } else {
        say!("\n{}", report::summary(verdict, &outcomes))?;
    }
    Ok(match verdict {
        ProofVerdict::Enforced => Status::Fine,
        ProofVerdict::NotEnforced => Status::Finding,
        ProofVerdict::Untested => Status::Untested,
    })
}

fn put_to_proof(locations: &Locations, runtime: Runtime, guard: Guard) -> Outcome {
    let outcome = match Client::of(runtime) {
        Some(client) => scripted::prove(locations, runtime, client, guard),
        None => manual::prove(locations, runtime, guard),
    };
    outcome.unwrap_or_else(|error| Outcome {
        reason: Some(format!("{error:#}")),
        ..Outcome::of(runtime, guard, vec![])
    })
}
