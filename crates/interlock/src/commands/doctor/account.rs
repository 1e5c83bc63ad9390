//! The diagnosis of each agent for a whole account, as a status reports it.

use std::time::Instant;

use interlock_agents::health::Severity;
use interlock_agents::install::Scope;
use interlock_core::Runtime;
use interlock_engine::registrations::sites;
use interlock_store::Locations;

use super::agent::Agent;
use super::launches::Starts;
use super::{Here, MAX_SEARCH_TIME, failures};
use crate::exported::status::{AgentStatus, Proved};

/// Each agent is examined in the home, which stands for any project. If it is guarded there, it is
/// also examined where it last made a call, since a project can switch the hook off.
pub fn agents(locations: &Locations) -> Vec<AgentStatus> {
    let at = |folder: &std::path::Path| Here {
        locations: locations.clone(),
        start: folder.to_owned(),
        project: folder.to_owned(),
    };
    let home = at(&locations.home);
    let starts = Starts::find(&home);
    let runtimes: Vec<Runtime> = Runtime::hooked().collect();
    let deadline = Instant::now() + MAX_SEARCH_TIME;
    let last = locations
        .data
        .ledger()
        .last_decisions(&runtimes, |call| !call.probe, || Instant::now() < deadline)
        .unwrap_or_default();

    let mut agents = Vec::new();
    for runtime in runtimes {
        let mut projects = last.projects.iter();
        let project = projects.find(|(own, project)| *own == runtime && project.is_dir());
        let mut agent = Agent::examine(&home, runtime, &starts);
        if agent.enforcing
            && let Some((_, project)) = project
        {
            agent = Agent::examine(&at(project), runtime, &starts);
        }
        agent.note_last_fired(Some(&last));
        agents.push(agent);
    }
    failures::note(&home, &mut agents);
    agents.into_iter().map(|it| status(it, locations)).collect()
}

fn status(agent: Agent, locations: &Locations) -> AgentStatus {
    let worst = agent.findings.iter().rev().max_by_key(|it| it.severity);
    let cause = worst.filter(|it| it.severity > Severity::Note);
    AgentStatus {
        runtime: agent.runtime.to_string(),
        // A managed install registers with agents that the account may never use.
        present: agent.last_fired.is_some()
            || sites::is_present(agent.runtime, &Scope::User, &locations.home),
        version: agent.client.and_then(|client| client.version),
        installed: agent.installed,
        enforcing: agent.enforcing,
        cause: cause.map(|it| format!("{} ({})", it.problem.trim_end_matches('.'), it.source)),
        proved: agent.last_proved.map(|proved| Proved {
            verdict: proved.proof.verdict,
            time: proved.proof.time,
            current: proved.client_changed != Some(true),
        }),
        last_call: agent.last_fired,
    }
}
