//! All that is known about one agent.

use std::path::PathBuf;

use interlock_agents::health::{
    self, BlindSpot, Finding, Health, Machine, Origin, Severity, Source, Surroundings,
};
use interlock_agents::install::Scope;
use interlock_core::Runtime;
use interlock_engine::registrations::{recorded_user_folders, sites};
use interlock_store::{LastDecisions, Proof, ProofVerdict};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::client::Client;
use super::launches::Starts;
use super::machine::Disk;
use super::{Here, Shown, binary, safe};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentStatus {
    NotFound,
    NotInstalled,
    NotEnforcing,
    InDoubt,
    /// As far as settings can tell. Only a proof witnesses it.
    Enforcing,
}

#[derive(Serialize)]
pub struct Agent {
    pub runtime: Runtime,
    pub standing: AgentStatus,
    pub detected: bool,
    pub installed: bool,
    pub enforcing: bool,
    pub client: Option<Client>,
    pub registrations: Vec<Registered>,
    pub last_fired: Option<Timestamp>,
    /// Set if the ledger was too long to search to its start.
    pub not_fired_after: Option<Date>,
    pub last_proved: Option<Proved>,
    pub findings: Vec<Shown>,
    pub blind_spots: Vec<BlindSpot>,
}

#[derive(Serialize)]
pub struct Registered {
    pub origin: Origin,
    pub file: String,
}

#[derive(Serialize)]
pub struct Proved {
    #[serde(flatten)]
    pub proof: Proof,
    /// None if there is no client to compare with.
    pub client_changed: Option<bool>,
    pub in_this_project: bool,
}

impl Agent {
    pub fn examine(here: &Here, runtime: Runtime, starts: &Starts) -> Self {
        let mut health = health_of(here, runtime, starts);
        let installed = !health.registrations.is_empty();
        for registration in &mut health.registrations {
            health
                .findings
                .extend(binary::check(here, runtime, registration));
        }
        let client = Client::find(here, runtime);
        let last_proved = proved(here, runtime, client.as_ref(), &mut health.findings);
        health
            .findings
            .extend(dropped_asks(here, runtime, client.as_ref()));
        let findings = health.verdicts();
        let detected = installed || sites::is_present(runtime, &Scope::User, &here.locations.home);
        let standing = match findings.iter().map(|finding| finding.severity).max() {
            _ if !detected => AgentStatus::NotFound,
            _ if !installed && findings.iter().any(is_about_unreadable_file) => {
                AgentStatus::InDoubt
            }
            _ if !installed => AgentStatus::NotInstalled,
            Some(Severity::Off) => AgentStatus::NotEnforcing,
            Some(Severity::Doubt) => AgentStatus::InDoubt,
            Some(Severity::Note) | None => AgentStatus::Enforcing,
        };
        let registered = health.registrations.iter();
        Self {
            runtime,
            standing,
            detected,
            installed,
            enforcing: standing == AgentStatus::Enforcing,
            client,
            registrations: registered
                .map(|found| Registered {
                    origin: found.origin,
                    file: here.locations.short(&found.file),
                })
                .collect(),
            last_fired: None,
            not_fired_after: None,
            last_proved,
            findings: findings
                .into_iter()
                .map(|finding| here.show(finding))
                .collect(),
            blind_spots: health.blind_spots,
        }
    }

    pub fn has_passed_proof_since(&self, time: Timestamp) -> bool {
        self.last_proved
            .as_ref()
            .is_some_and(|it| it.proof.verdict == ProofVerdict::Enforced && it.proof.time > time)
    }

    /// None: the ledger cannot be read, which its own check reports.
    pub fn note_last_fired(&mut self, last: Option<&LastDecisions>) {
        let Some(last) = last else { return };
        self.last_fired = last
            .times
            .iter()
            .find(|(runtime, _)| *runtime == self.runtime)
            .map(|(_, time)| *time);
        if self.last_fired.is_none() {
            self.not_fired_after = last.stopped_at;
        }
    }
}

/// Such a file may hold the hook, and installing again would not fix it.
fn is_about_unreadable_file(finding: &Finding) -> bool {
    finding.severity > Severity::Note
        && matches!(&finding.source, Source::File(file) if file.is_file() && Disk.read(file).is_err())
}

fn health_of(here: &Here, runtime: Runtime, starts: &Starts) -> Health {
    let home = &here.locations.home;
    let moved = sites::moved(runtime);
    let site = sites::site(runtime, &Scope::User, home);
    let usual = home.join(runtime.profile().settings.user_folder);
    let user_folder = match (&site, &moved) {
        (Ok(site), _) => site.user_folder.clone(),
        (Err(_), Some((_, folder))) => here.start.join(folder),
        (Err(_), None) => usual.clone(),
    };
    let mut others: Vec<PathBuf> = recorded_user_folders(&here.locations, runtime);
    others.push(usual);
    let around = Surroundings {
        machine: &Disk,
        home,
        user_folder: &user_folder,
        other_user_folders: &others,
        start: &here.start,
        project: &here.project,
        launches: &starts.of(runtime),
    };
    let mut health = health::examine(runtime, around);
    if let (Err(error), Some((variable, _))) = (site, moved) {
        let finding = Finding::new(
            Severity::Doubt,
            Source::Environment,
            format!("{error:#}."),
            "Set it to an absolute path.",
        );
        health.findings.push(finding.at(variable));
    }
    health
}

/// Calls are still stopped, but with more steps for the user than a dialog takes.
fn dropped_asks(here: &Here, runtime: Runtime, client: Option<&Client>) -> Option<Finding> {
    let dropped = here.locations.data.dropped_asks(runtime);
    if !dropped.includes(|| client?.version.clone()) {
        return None;
    }
    let versions = dropped.versions().join(", ");
    let problem = format!(
        "A held call ran without a dialog (version {versions}), so held calls are refused instead."
    );
    Some(Finding::new(
        Severity::Note,
        &dropped.folder,
        problem,
        format!("Run: interlock prove {runtime}"),
    ))
}

fn proved(
    here: &Here,
    runtime: Runtime,
    client: Option<&Client>,
    findings: &mut Vec<Finding>,
) -> Option<Proved> {
    let folder = here.locations.data.proofs().dir().to_owned();
    let again = format!("Run: interlock prove {runtime}");
    let proof = here
        .locations
        .data
        .proofs()
        .load(runtime)
        .unwrap_or_else(|error| {
            findings.push(Finding::new(
                Severity::Note,
                &folder,
                format!("{error}."),
                &again,
            ));
            None
        })?;
    let in_this_project = here.project.to_string_lossy() == proof.project;
    if proof.verdict == ProofVerdict::NotEnforced && in_this_project {
        findings.push(Finding::new(
            Severity::Doubt,
            &folder,
            "The last proof in this project failed.",
            &again,
        ));
    }
    let client_changed = client.map(|client| client.has_changed_since(&proof));
    let proof = Proof {
        client_version: proof.client_version.as_deref().map(safe),
        project: safe(&proof.project),
        ..proof
    };
    Some(Proved {
        proof,
        client_changed,
        in_this_project,
    })
}
