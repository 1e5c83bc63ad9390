//! `mcp wrap` and `mcp unwrap`: the gateway's place in each client's list of servers.

mod lists;
mod outcome;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use interlock_agents::install::{Refusal, Scope};
use interlock_agents::servers::{Gateway, Server, ServerList, Start};
use interlock_core::Runtime;
use interlock_core::text::escape;
use interlock_engine::binary_path::Program;
use interlock_os::edits::{self, Edit, Run, left_alone};
use interlock_store::Locations;

use self::lists::{ListFile, Source};
use self::outcome::Outcome;
use crate::commands::options::scope;
use crate::diff::diff;
use crate::output::{Status, say, warn};

#[derive(Args)]
pub struct WrapArgs {
    /// An agent, as for `install`, or the path of a JSON or TOML list of servers [default: every
    /// agent]
    #[arg(value_name = "CLIENT", value_parser = Source::parse)]
    clients: Vec<Source>,
    /// Use this project's lists instead of your own
    #[arg(long)]
    project: bool,
    /// A JSON or TOML list of servers, such as Claude Desktop's or VS Code's
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Only these servers [default: all]
    #[arg(long, value_name = "NAME", num_args = 1..)]
    server: Vec<String>,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

enum Change {
    Wrap(Gateway),
    Unwrap,
}

pub fn wrap(args: &WrapArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let program = Program::find(&locations)?;
    if !args.dry_run {
        program.place_for_gateway(&locations.home)?;
    }
    run(
        args,
        &Change::Wrap(Gateway::new(program.path(), &locations.hook_options())?),
        &locations,
    )
}

pub fn unwrap(args: &WrapArgs) -> Result<Status> {
    run(args, &Change::Unwrap, &Locations::from_environment()?)
}

/// A line for each of these agents' lists that still starts the gateway.
pub fn still_wrapped(runtimes: &[Runtime], scope: &Scope, locations: &Locations) -> Vec<String> {
    let sources: Vec<Source> = runtimes.iter().copied().map(Source::Agent).collect();
    let option = if *scope == Scope::User {
        ""
    } else {
        " --project"
    };
    let line = |file: ListFile| {
        let servers = file.open().ok()?.1.servers();
        let wrapped = servers
            .iter()
            .filter(|server| server.start == Start::Wrapped);
        let names = wrapped
            .map(|server| escape(&server.name))
            .collect::<Vec<_>>()
            .join(", ");
        let heading = file.heading(locations);
        (!names.is_empty()).then(|| {
            format!("{heading}: still wrapped: {names}. Run: interlock mcp unwrap{option}")
        })
    };
    lists::find(&sources, scope, &locations.home)
        .into_iter()
        .flatten()
        .filter_map(line)
        .collect()
}

fn run(args: &WrapArgs, change: &Change, locations: &Locations) -> Result<Status> {
    let scope = scope(args.project, locations)?;
    let sources: Vec<Source> = args
        .clients
        .iter()
        .cloned()
        .chain(args.file.iter().cloned().map(Source::File))
        .collect();
    let _turn = edits::take_turn(&locations.home);

    // Printed last, so that a closed pipe cannot cut the work short.
    let mut lines = Vec::new();
    let mut problems = Vec::new();
    let mut all = Vec::new();
    for file in lists::find(&sources, &scope, &locations.home) {
        match file.and_then(|file| Ok((edit(&file, args, change)?, file))) {
            Ok(((_, outcomes), _)) if outcomes.is_empty() => {}
            Ok(((edit, outcomes), file)) => {
                lines.push(file.heading(locations));
                lines.extend(outcomes.iter().map(|(server, outcome)| {
                    outcome.line(server, Run::dry_if(args.dry_run), locations)
                }));
                lines.extend(
                    Some(&edit)
                        .filter(|edit| args.dry_run && edit.changes())
                        .into_iter()
                        .flat_map(diff),
                );
                all.extend(outcomes);
            }
            Err(error) => problems.push(format!("{error:#}")),
        }
    }

    let missing = args
        .server
        .iter()
        .filter(|name| all.iter().all(|(server, _)| server.name != **name));
    problems.extend(missing.map(|name| format!("no server named {} was found", escape(name))));
    let is_wrapping = matches!(change, Change::Wrap(_));
    if all.is_empty() && problems.is_empty() {
        let hint = "--project looks in this project's lists, and --file in any other";
        if is_wrapping {
            &mut problems
        } else {
            &mut lines
        }
        .push(format!("no MCP server was found; {hint}"));
    }
    let has_changed = all.iter().any(|(_, outcome)| outcome.is_change());
    if has_changed && is_wrapping && args.project {
        lines.push(
            "These lists name paths on this machine; where those are missing, no server starts."
                .to_owned(),
        );
    }
    if args.dry_run {
        lines.push("This was a dry run; nothing was changed.".to_owned());
    } else if has_changed {
        lines.push("Restart any client that is running.".to_owned());
    }
    for problem in &problems {
        warn(problem);
    }
    lines.iter().try_for_each(|line| say!("{line}"))?;
    // A remote server is a finding only where it was asked for by name.
    let falls_short = |outcome: &Outcome| {
        outcome.needs_fixing() || (*outcome == Outcome::Remote && !args.server.is_empty())
    };
    Ok(Status::finding_if(
        !problems.is_empty() || all.iter().any(|(_, outcome)| falls_short(outcome)),
    ))
}

/// Changes every chosen server of one file, or none.
fn edit(
    file: &ListFile,
    args: &WrapArgs,
    change: &Change,
) -> Result<(Edit, Vec<(Server, Outcome)>)> {
    let (now, mut list) = file.open()?;
    let mut outcomes = Vec::new();
    for (position, server) in list.servers().into_iter().enumerate() {
        if args.server.is_empty() || args.server.contains(&server.name) {
            let outcome = change
                .make(&mut list, position, &server.start)
                .with_context(|| left_alone(&now.path))?;
            outcomes.push((server, outcome));
        }
    }
    let edit = now.to(Some(list.into_text()));
    if !args.dry_run {
        edits::apply([&edit])?;
    }
    Ok((edit, outcomes))
}

impl Change {
    fn make(
        &self,
        list: &mut ServerList,
        position: usize,
        start: &Start,
    ) -> Result<Outcome, Refusal> {
        let Self::Wrap(gateway) = self else {
            return Ok(if list.unwrap(position)? {
                Outcome::Unwrapped
            } else {
                Outcome::WasNotWrapped
            });
        };
        Ok(match start {
            Start::Remote => Outcome::Remote,
            Start::Malformed => Outcome::Malformed,
            // Some clients split such a command, and the gateway does not.
            Start::Direct(program) if program.contains(' ') && !Path::new(program).is_file() => {
                Outcome::Unsplit
            }
            Start::Direct(_) => list.wrap(position, gateway).map(|_| Outcome::Wrapped)?,
            Start::Wrapped if list.wrap(position, gateway)? => Outcome::Repointed,
            Start::Wrapped => Outcome::AlreadyWrapped,
        })
    }
}
