//! Lists the programs that interlock has a spec for, and shows one.

use anyhow::Result;
use clap::Args;
use interlock_core::policy::Layer;
use interlock_core::profiles;
use interlock_core::programs::Program;
use interlock_core::text::{escape, nearest};
use interlock_effects::{built_in_program, built_in_programs};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::project;
use interlock_store::Locations;
use serde::Serialize;

use crate::output::{Status, Tone, say, say_json, warn};

const WIDTH: usize = 100;

#[derive(Args)]
pub struct ProgramsArgs {
    /// Show this program's specs, in the form that a policy takes
    name: Option<String>,
    /// Print the specs as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listed<'a> {
    layer: Layer,
    topic: &'a str,
    program: &'a Program,
}

pub fn programs(args: &ProgramsArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let policies = Policies::load(
        &locations,
        &[project::current(&locations.home)?],
        Copies::Leave,
    );
    for problem in &policies.problems {
        warn(problem);
    }
    let agents = Program {
        names: agent_names().as_str().into(),
        ..Program::default()
    };
    let mut all: Vec<Listed> = built_in_programs()
        .map(|it| Listed {
            layer: Layer::BuiltIn,
            topic: it.topic,
            program: it.spec,
        })
        .collect();
    all.push(Listed {
        layer: Layer::BuiltIn,
        topic: "system/agents",
        program: &agents,
    });
    all.sort_by_key(|it| it.topic);
    for (source, program) in policies.policy.definitions().programs {
        let layer = source.layer;
        let topic = layer.into();
        all.push(Listed {
            layer,
            topic,
            program,
        });
    }

    if let Some(path) = &args.name {
        let name = path.rsplit('/').next().unwrap_or(path);
        let meant = nearest(name, all.iter().flat_map(|it| it.program.names.iter())).map(escape);
        let built_in = built_in_program(&name.to_lowercase());
        all.retain(|it| it.program.is_named(name) || Some(it.program) == built_in);
        if all.is_empty() {
            let hint =
                meant.map_or_else(String::new, |meant| format!("; the nearest is `{meant}`"));
            warn(format_args!("`{}` has no spec{hint}", escape(name)));
            return Ok(Status::Finding);
        }
    }
    match (args.json, &args.name) {
        (true, _) => say_json(&all)?,
        (false, Some(_)) => print_specs(&all)?,
        (false, None) => print_names(&all)?,
    }
    Ok(Status::Fine)
}

/// Their profiles describe them.
fn agent_names() -> String {
    let names: Vec<&str> = profiles::all().map(|agent| agent.program.name).collect();
    names.join(" ")
}

fn print_names(all: &[Listed]) -> Result<()> {
    let mut count = 0;
    for topic in all.chunk_by(|one, other| one.topic == other.topic) {
        say!("{}", Tone::Strong.paint(topic[0].topic))?;
        let mut line = String::from(" ");
        // A name with a colon is that of a subcommand's options.
        for name in topic
            .iter()
            .flat_map(|it| it.program.names.iter())
            .filter(|name| !name.contains(':'))
        {
            if line.len() + name.len() >= WIDTH {
                say!("{}", std::mem::replace(&mut line, String::from(" ")))?;
            }
            line += &format!(" {}", escape(name));
            count += 1;
        }
        say!("{line}")?;
    }
    say!("\n{count} programs. `interlock programs NAME` shows what one does.")?;
    Ok(())
}

fn print_specs(all: &[Listed]) -> Result<()> {
    #[derive(Serialize)]
    struct File<'a> {
        program: [&'a Program; 1],
    }
    for Listed { layer, program, .. } in all {
        say!("# {layer}")?;
        for line in toml::to_string(&File { program: [program] })?.lines() {
            say!("{}", escape(line))?;
        }
    }
    Ok(())
}
