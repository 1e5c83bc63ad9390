//! `interlock probe hooks`.

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;
use interlock_agents::capabilities;
use interlock_agents::install::Registration;
use interlock_core::Runtime;
use interlock_core::text::escape;
use interlock_lab::hook_probe::{CallResult, Cell, Matrix, Reading, Unmeasured, measure};
use serde::Serialize;
use serde_json::json;

use super::say_last_lines;
use crate::commands::options::hooked_runtime;
use crate::output::{Status, Tone, say, say_json, warn};

const FIRST_COLUMN: usize = 21;
const COLUMN: usize = 14;

#[derive(Args)]
pub struct HooksArgs {
    #[arg(value_name = "AGENT", value_parser = hooked_runtime())]
    runtime: Runtime,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Conclusion {
    AsAssumed,
    Differs,
    Untested,
}

impl Conclusion {
    /// A difference stands, whatever else could not be measured.
    fn of(matrix: &Matrix) -> Self {
        if matrix.cells.iter().any(Cell::differs) {
            Self::Differs
        } else if matrix
            .cells
            .iter()
            .any(|cell| matches!(cell.reading, Reading::Untested(_)))
        {
            Self::Untested
        } else {
            Self::AsAssumed
        }
    }
}

pub fn hooks(args: &HooksArgs) -> Result<Status> {
    let title = capabilities(args.runtime).title;
    if std::io::stderr().is_terminal() {
        warn(format_args!(
            "probing {title} in a scratch home, against a scripted model..."
        ));
    }
    let matrix = match measure(args.runtime) {
        Ok(matrix) => matrix,
        Err(why) => return unmeasured(args, &why),
    };
    let conclusion = Conclusion::of(&matrix);
    if args.json {
        let mut report = json!(matrix);
        report["conclusion"] = json!(conclusion);
        say_json(&report)?;
    } else {
        table(&matrix)?;
        conclude(&matrix, conclusion)?;
    }
    Ok(match conclusion {
        Conclusion::AsAssumed => Status::Fine,
        Conclusion::Differs => Status::Finding,
        Conclusion::Untested => Status::Untested,
    })
}

fn unmeasured(args: &HooksArgs, why: &Unmeasured) -> Result<Status> {
    let said = if let Unmeasured::NoControl { client_said } = why {
        client_said.as_str()
    } else {
        ""
    };
    if args.json {
        let runtime = args.runtime;
        let conclusion = Conclusion::Untested;
        say_json(
            &json!({ "runtime": runtime, "conclusion": conclusion, "why": why.to_string(), "client_said": said }),
        )?;
        return Ok(Status::Untested);
    }
    say!(
        "{}  {}: {}.",
        Tone::Caution.paint("UNTESTED"),
        capabilities(args.runtime).title,
        escape(&why.to_string())
    )?;
    say_last_lines(said)?;
    Ok(Status::Untested)
}

fn table(matrix: &Matrix) -> Result<()> {
    let version = escape(matrix.version.as_deref().unwrap_or("(version unknown)"));
    say!(
        "{}\n",
        Tone::Strong.paint(format_args!(
            "{} {version}",
            capabilities(matrix.runtime).title
        ))
    )?;
    let rows: Vec<&[Cell]> = matrix
        .cells
        .chunk_by(|left, right| left.behaviour == right.behaviour)
        .collect();
    let headings = rows
        .first()
        .copied()
        .unwrap_or_default()
        .iter()
        .map(|cell| heading(cell.registration));
    let headings: String = headings
        .map(|heading| format!("{heading:COLUMN$}"))
        .collect();
    say!(
        "  {}",
        Tone::Faint.paint(format_args!(
            "{:FIRST_COLUMN$}{}",
            "Hook",
            headings.trim_end()
        ))
    )?;
    for row in rows {
        let title = row.first().map_or("", |cell| cell.behaviour.title());
        let line = format!(
            "  {title:FIRST_COLUMN$}{}",
            row.iter().map(painted).collect::<String>()
        );
        say!("{}", line.trim_end())?;
    }
    Ok(say!()?)
}

fn painted(cell: &Cell) -> String {
    let padded = |text: &str| format!("{text:COLUMN$}");
    match cell.reading {
        Reading::Measured(fate) if cell.differs() => {
            Tone::Bad.paint(padded(&format!("{} (!)", name(fate))))
        }
        Reading::Measured(fate) => padded(name(fate)),
        Reading::Untested(_) => Tone::Caution.paint(padded("untested")),
    }
}

fn conclude(matrix: &Matrix, conclusion: Conclusion) -> Result<()> {
    for cell in &matrix.cells {
        let subject = format!(
            "{}, {}",
            cell.behaviour.title(),
            heading(cell.registration).to_lowercase()
        );
        match (cell.reading, cell.assumed) {
            (Reading::Measured(fate), Some(assumed)) if cell.differs() => {
                let label = Tone::Bad.paint("DIFFERS ");
                let fate = name(fate);
                let assumed = name(assumed);
                say!(
                    "{label}  {subject}: measured \"{fate}\", where interlock assumes \
                     \"{assumed}\"."
                )?;
            }
            (Reading::Untested(doubt), _) => {
                say!("{}  {subject}: {doubt}.", Tone::Caution.paint("UNTESTED"))?
            }
            (Reading::Measured(_), _) => {}
        }
    }
    match conclusion {
        Conclusion::AsAssumed => say!("{}", Tone::Good.paint("This is what interlock assumes."))?,
        Conclusion::Untested => say!("\nA busy machine can cause this. Run the probe again.")?,
        Conclusion::Differs => {
            let known = capabilities(matrix.runtime)
                .observed_on
                .unwrap_or("another version");
            say!("\nThe adapter was written for {known}. Update interlock, or report this table.")?;
            say!(
                "To see whether your own install still stops calls, run: interlock prove {}",
                matrix.runtime
            )?;
        }
    }
    Ok(())
}

fn heading(registration: Registration) -> &'static str {
    match registration {
        Registration::Bare => "Bare",
        Registration::Installed => "As installed",
    }
}

fn name(fate: CallResult) -> &'static str {
    match fate {
        CallResult::Runs => "runs",
        CallResult::Blocked => "blocked",
        CallResult::Stalls => "stalls",
    }
}
