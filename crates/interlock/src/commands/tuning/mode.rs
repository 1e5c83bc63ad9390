//! `mode`: whether decisions are enforced or only recorded.

use anyhow::Result;
use clap::Args;
use interlock_core::policy::{Layer, Policy, Source};
use interlock_core::{Mode, Tuning};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_store::Locations;
use serde_json::json;

use super::Change;
use super::exceptions::UserPolicy;
use crate::commands::install::mode::with_mode;
use crate::commands::options::word;
use crate::output::{Status, Tone, say, say_json, warn};
use crate::person::Person;

#[derive(Args)]
pub struct ModeArgs {
    /// The mode to write to your policy [default: show the one that applies here]
    #[arg(value_parser = word::<Mode>())]
    mode: Option<Mode>,
    /// Print the mode and its layer as JSON
    #[arg(long, conflicts_with = "mode")]
    json: bool,
}

pub fn mode(args: &ModeArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let roots = [project::current(&locations.home)?];
    let status = args
        .mode
        .map_or(Ok(Status::Fine), |mode| set(&locations, mode))?;

    let Policies { policy, problems } = Policies::load(&locations, &roots, Copies::Leave);
    for problem in &problems {
        warn(problem);
    }
    let mode = policy.settings().mode;
    let source = setter(&policy);
    let layer = source.map_or(Layer::BuiltIn, |source| source.layer);
    if args.json {
        say_json(
            &json!({"mode": mode, "layer": layer, "file": source.map(|source| &source.file)}),
        )?;
    } else {
        let origin = source.map(|source| {
            format!(
                "set by the {layer} policy, {}",
                locations.short(&source.file)
            )
        });
        let origin = origin.unwrap_or_else(|| "the built-in default".to_owned());
        say!("{} ({origin})", Tone::Strong.paint(mode))?;
    }
    let is_overruled = args.mode.is_some_and(|wanted| wanted != mode);
    if is_overruled && status == Status::Fine {
        warn(format_args!(
            "in this project, the {layer} policy overrules yours"
        ));
    }
    Ok(if status == Status::Fine {
        Status::finding_if(is_overruled || !problems.is_empty())
    } else {
        status
    })
}

fn set(locations: &Locations, mode: Mode) -> Result<Status> {
    let user = UserPolicy::open(locations)?;
    let sources = user.policy.sources();
    let own = sources.iter().find(|source| source.layer == Layer::User);
    let managed = user.policy.managed_mode();
    let is_locked = sources
        .iter()
        .any(|source| source.layer == Layer::Managed && source.content.locks().rules);
    if managed.or(is_locked.then_some(Mode::Enforce)) > Some(mode) {
        warn("the managed policy enforces, and yours cannot change that");
        return Ok(Status::Finding);
    }
    let stated = own.and_then(|source| source.content.mode());
    if stated.unwrap_or(user.policy.settings().mode) == mode {
        return Ok(Status::Fine);
    }
    let edit = user.to_text(with_mode(user.file.old_text(), mode).map_err(Into::into))?;
    let change = Change {
        edit,
        tuning: Tuning::Mode { mode },
    };
    match mode {
        Mode::Enforce => change.make(locations),
        Mode::Observe => {
            let person = Person::present("stop enforcing")?;
            change.show()?;
            let done =
                "Calls are recorded and no longer stopped. `interlock mode enforce` ends that.";
            change.offer(
                &person,
                "Stop asking and denying, for every agent?",
                locations,
                done,
            )
        }
    }
}

/// The layer whose word counts: a managed floor, or else the last that states the mode in force.
fn setter(policy: &Policy) -> Option<&Source> {
    let mode = policy.settings().mode;
    let counts = |source: &&Source| {
        source.content.mode() == Some(mode) && (source.may_loosen() || mode == Mode::Enforce)
    };
    let mut stating = policy.sources().iter().filter(counts);
    let floor = stating
        .clone()
        .find(|source| source.layer == Layer::Managed && mode == Mode::Enforce);
    floor.or(stating.next_back())
}
