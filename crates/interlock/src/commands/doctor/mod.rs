//! `doctor`: whether each agent would run the hook here. It only reads, and starts no program.

pub mod account;
mod agent;
mod binary;
mod client;
mod confinement;
mod failures;
mod launches;
mod machine;
mod own;
mod report;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use interlock_agents::health::{Finding, Severity, Source};
use interlock_core::Runtime;
use interlock_core::mask::mask;
use interlock_core::text::{escape, shorten};
use interlock_engine::project;
use interlock_store::Locations;
use serde::Serialize;

use self::agent::{Agent, AgentStatus};
use super::options::hooked_runtime;
use crate::output::{Status, say_json};

/// How long the ledger is searched for an agent that has not fired lately.
const MAX_SEARCH_TIME: Duration = Duration::from_millis(800);
const MAX_TEXT_LENGTH: usize = 600;

#[derive(Args)]
pub struct DoctorArgs {
    /// The agents to examine [default: all that are found]
    #[arg(value_name = "AGENT", value_parser = hooked_runtime())]
    runtimes: Vec<Runtime>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Where the question is asked.
struct Here {
    locations: Locations,
    start: PathBuf,
    project: PathBuf,
}

#[derive(Serialize)]
pub struct Diagnosis {
    project: String,
    runtimes: Vec<Agent>,
    policy: own::PolicyState,
    ledger: own::LedgerState,
    undo: own::UndoState,
    confinement: confinement::ConfinementState,
}

/// A finding whose texts are safe to show to a terminal and to an agent.
#[derive(Serialize)]
struct Shown {
    severity: Severity,
    /// A file, `environment` or `process N`.
    source: String,
    key: Option<String>,
    problem: String,
    fix: String,
}

impl Here {
    fn now() -> Result<Self> {
        let locations = Locations::from_environment()?;
        let start = project::current_folder()?;
        Ok(Self {
            project: project::widen(&start, &locations.home),
            start,
            locations,
        })
    }

    fn show(&self, finding: Finding) -> Shown {
        let source = match finding.source {
            Source::File(file) => self.locations.short(&file),
            Source::Environment => "environment".to_owned(),
            Source::Process(id) => format!("process {id}"),
        };
        let key = finding.key.as_deref().map(safe);
        Shown {
            severity: finding.severity,
            source,
            key,
            problem: safe(&finding.problem),
            fix: finding.fix,
        }
    }
}

fn safe(text: &str) -> String {
    escape(&shorten(&mask(text), MAX_TEXT_LENGTH))
}

pub fn doctor(args: &DoctorArgs) -> Result<Status> {
    let diagnosis = diagnose(&args.runtimes)?;
    if args.json {
        say_json(&diagnosis)?;
    } else {
        report::print(&diagnosis)?;
    }
    Ok(Status::finding_if(!diagnosis.is_fine(&args.runtimes)))
}

/// Why the agent does not run the hook here and what to do, as far as its settings tell.
pub fn causes(runtime: Runtime) -> Vec<String> {
    let Some(agent) = diagnose(&[runtime])
        .ok()
        .and_then(|mut found| found.runtimes.pop())
    else {
        return Vec::new();
    };
    if !agent.installed && agent.standing != AgentStatus::InDoubt {
        return vec![format!(
            "The hook is not installed. Run: interlock install {runtime}"
        )];
    }
    let stopping = agent
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Off || !agent.installed);
    let told = |shown: &Shown| {
        let Shown {
            source,
            key,
            problem,
            fix,
            ..
        } = shown;
        let key = key
            .as_ref()
            .map(|key| format!(": {key}"))
            .unwrap_or_default();
        [
            format!("{source}{key}"),
            format!("  {problem}"),
            format!("  {fix}"),
        ]
    };
    stopping.flat_map(told).collect()
}

/// What would keep the agent from running the hook if it were started here with these arguments.
pub fn obstacles_to_launch(runtime: Runtime, arguments: Vec<String>) -> Result<Vec<String>> {
    let here = Here::now()?;
    let agent = Agent::examine(&here, runtime, &launches::Starts::only(runtime, arguments));
    if !agent.installed {
        return Ok(vec![format!("Run: interlock install {runtime}")]);
    }
    let stopping = agent
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Off);
    let told = |it: &Shown| match &it.key {
        Some(key) => format!("{key}: {} {}", it.problem, it.fix),
        None => format!("{}: {} {}", it.source, it.problem, it.fix),
    };
    Ok(stopping.map(told).collect())
}

/// Examines the `named` agents, or all if none is.
pub fn diagnose(named: &[Runtime]) -> Result<Diagnosis> {
    let here = Here::now()?;
    let is_chosen = |runtime: &Runtime| named.is_empty() || named.contains(runtime);
    let starts = launches::Starts::find(&here);
    let chosen = Runtime::hooked().filter(is_chosen);
    let mut runtimes: Vec<Agent> = chosen
        .map(|runtime| Agent::examine(&here, runtime, &starts))
        .collect();

    let present: Vec<Runtime> = runtimes
        .iter()
        .filter(|agent| agent.detected)
        .map(|agent| agent.runtime)
        .collect();
    let deadline = Instant::now() + MAX_SEARCH_TIME;
    let last = here.locations.data.ledger().last_decisions(
        &present,
        |call| !call.probe,
        || Instant::now() < deadline,
    );
    for agent in runtimes.iter_mut().filter(|agent| agent.detected) {
        agent.note_last_fired(last.as_ref().ok());
    }

    failures::note(&here, &mut runtimes);

    let project = here.locations.short(&here.project);
    Ok(Diagnosis {
        project,
        confinement: confinement::examine(&here, &runtimes),
        runtimes,
        policy: own::policy(&here),
        ledger: own::ledger(&here),
        undo: own::undo(&here),
    })
}

impl Diagnosis {
    /// An agent that is not on the machine is no fault, unless it was asked for or there is no
    /// other.
    fn is_fine(&self, named: &[Runtime]) -> bool {
        let mut agents = self
            .runtimes
            .iter()
            .filter(|agent| agent.detected || named.contains(&agent.runtime))
            .peekable();
        let mut own = self
            .policy
            .findings
            .iter()
            .chain(&self.ledger.findings)
            .chain(&self.undo.findings)
            .chain(&self.confinement.findings);
        agents.peek().is_some()
            && agents.all(|agent| agent.standing == AgentStatus::Enforcing)
            && own.all(|finding| finding.severity == Severity::Note)
    }
}
