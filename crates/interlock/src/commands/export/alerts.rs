//! What a webhook is told of.
//!
//! Most alerts come from a receipt. An edit by hand leaves none, so the loosenings in the machine's
//! status are also compared with those that the webhook knows of.

use std::collections::BTreeSet;

use interlock_core::policy::{Exception, Layer};
use interlock_core::text::sha256_hex;
use interlock_core::{Entry, Handling, Mode, RegistrationChange, Tuning};
use interlock_store::{Locations, Record};
use serde::{Deserialize, Serialize};

use super::row::Row;
use crate::commands::policy::show;
use crate::exported::status::MachineStatus;
use crate::tally::Treatment;

const OBSERVING: &str = "observe";
const NOT_MASKING: &str = "not masking";
const NEW_EXCEPTION: &str = "interlock's policy has a new exception";
const NEW_TRUST: &str = "a project's policy was trusted to loosen interlock's";
const NOW_OBSERVING: &str = "interlock was set to observe mode, and stops no call";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AlertKind {
    /// A call waits for a person.
    Ask,
    Denial,
    Contradiction,
    /// A secret reached a model.
    Exposure,
    /// An exception, a lowered verdict or a newly trusted project.
    Exception,
    Observe,
    /// The hook was removed, or an agent no longer runs it.
    Uninstall,
}

pub struct Alert {
    pub id: String,
    pub kind: AlertKind,
    /// Only interlock's own words.
    pub summary: String,
    /// What a person or an agent wrote. Not escaped.
    pub details: Vec<String>,
    pub receipt: Option<Record>,
}

impl Alert {
    pub fn is_about_queued_call(&self) -> bool {
        let entry = self.receipt.as_ref().map(|record| &record.receipt.entry);
        matches!(entry, Some(Entry::Decision(decided)) if decided.queued)
    }
}

/// The alerts that a receipt raises. What they tell of is added to `known`.
pub fn of_receipt(
    record: &Record,
    known: &mut BTreeSet<String>,
    locations: &Locations,
) -> Vec<Alert> {
    let alert = |kind, summary: String, details| Alert {
        id: record.hash.clone(),
        kind,
        summary,
        details,
        receipt: Some(record.clone()),
    };
    match &record.receipt.entry {
        Entry::Decision(_) | Entry::Outcome(_) => {
            let mut alerts = Vec::new();
            for (kind, summary, details) in of_call(record) {
                alerts.push(alert(kind, summary, details));
            }
            // One report can tell of two things, and a receiver drops an id that it has seen.
            if let Some(second) = alerts.get_mut(1) {
                second.id += "-2";
            }
            alerts
        }
        Entry::Tuning(Tuning::Exceptions { added, .. }) if !added.is_empty() => {
            known.extend(added.iter().map(exception_key));
            let details = added.iter().map(|it| show::exception(it, locations));
            vec![alert(
                AlertKind::Exception,
                NEW_EXCEPTION.to_owned(),
                details.collect(),
            )]
        }
        Entry::Tuning(Tuning::Trust { project, sha256 }) => {
            let project = project.to_string_lossy().into_owned();
            known.insert(trust_key(&project, sha256));
            vec![alert(
                AlertKind::Exception,
                NEW_TRUST.to_owned(),
                vec![project],
            )]
        }
        Entry::Tuning(Tuning::Mode {
            mode: Mode::Observe,
        }) => {
            known.insert(OBSERVING.to_owned());
            vec![alert(
                AlertKind::Observe,
                NOW_OBSERVING.to_owned(),
                Vec::new(),
            )]
        }
        Entry::Registration(it) if it.change == RegistrationChange::Uninstall => {
            known.insert(unguarded_key(it.runtime.into()));
            let summary = format!(
                "interlock was uninstalled from {} ({})",
                it.runtime, it.scope
            );
            let file = it.file.to_string_lossy().into_owned();
            vec![alert(AlertKind::Uninstall, summary, vec![file])]
        }
        _ => Vec::new(),
    }
}

fn of_call(record: &Record) -> Vec<(AlertKind, String, Vec<String>)> {
    let row = Row::of(record);
    let runtime: &str = row.runtime.map_or("an agent", Into::into);
    let rule = row.rule.as_ref().map(|rule| format!(" ({rule})"));
    let reason = row.reason.clone().map(|it| it + &rule.unwrap_or_default());
    let details: Vec<String> = row.action.clone().into_iter().chain(reason).collect();
    let mut found = Vec::new();
    if let Some(contradiction) = row.contradiction {
        let what = contradiction.summary();
        let summary = format!("interlock was not enforced in {runtime}: {what}");
        found.push((AlertKind::Contradiction, summary, details));
    } else if row.is_denial() {
        let summary = format!("interlock denied a call in {runtime}");
        found.push((AlertKind::Denial, summary, details));
    } else if let Entry::Decision(decided) = &record.receipt.entry
        && Treatment::of(decided) == Treatment::Held
        && !decided.probe
    {
        let summary = format!("interlock holds a call in {runtime} for a person");
        found.push((AlertKind::Ask, summary, details));
    }
    if let Entry::Outcome(reported) = &record.receipt.entry
        && let Some(exposure) = &reported.secrets
        && exposure.handling == Handling::Exposed
        && !row.probe
    {
        let summary = format!("{} reached the model in {runtime}", exposure.titles());
        found.push((
            AlertKind::Exposure,
            summary,
            Vec::from_iter(exposure.which()),
        ));
    }
    found
}

/// An alert for each loosening in force, under the key by which it is known.
pub fn of_status(status: &MachineStatus, locations: &Locations) -> Vec<(String, Alert)> {
    let mut found = Vec::new();
    let mut add = |key: String, kind, summary: String, details: Vec<String>| {
        // The same at every attempt, as long as nothing new is recorded.
        let head = status.head.as_ref().map_or("", |head| &head.hash);
        let MachineStatus {
            host, user, time, ..
        } = status;
        let day = time.strftime("%F");
        let id = sha256_hex(format!("{host}\n{user}\n{head}\n{day}\n{key}").as_bytes());
        found.push((
            key,
            Alert {
                id,
                kind,
                summary,
                details,
                receipt: None,
            },
        ));
    };
    let policy = &status.policy;
    if policy.mode == Mode::Observe {
        add(
            OBSERVING.to_owned(),
            AlertKind::Observe,
            NOW_OBSERVING.to_owned(),
            Vec::new(),
        );
    }
    if !policy.masks_secrets {
        let summary = "interlock no longer masks secrets in tools' output".to_owned();
        add(
            NOT_MASKING.to_owned(),
            AlertKind::Exception,
            summary,
            Vec::new(),
        );
    }
    // An administrator's own would raise one alert on every machine.
    for own in policy
        .exceptions
        .iter()
        .filter(|it| it.layer != Layer::Managed)
    {
        let details = vec![show::exception(&own.exception, locations)];
        add(
            exception_key(&own.exception),
            AlertKind::Exception,
            NEW_EXCEPTION.to_owned(),
            details,
        );
    }
    for rule in &policy.lowered {
        let summary = format!("interlock's rule {rule} was given a lower verdict");
        add(
            format!("lowered {rule}"),
            AlertKind::Exception,
            summary,
            Vec::new(),
        );
    }
    for trusted in &policy.trusted_projects {
        let key = trust_key(&trusted.project, &trusted.sha256);
        add(
            key,
            AlertKind::Exception,
            NEW_TRUST.to_owned(),
            vec![trusted.project.clone()],
        );
    }
    for agent in status.unguarded_agents() {
        let summary = format!("interlock does not guard {}", agent.runtime);
        add(
            unguarded_key(&agent.runtime),
            AlertKind::Uninstall,
            summary,
            vec![agent.weakness()],
        );
    }
    found
}

fn exception_key(exception: &Exception) -> String {
    let json = serde_json::to_vec(exception).unwrap_or_default();
    format!("exception {}", sha256_hex(&json))
}

fn trust_key(project: &str, sha256: &str) -> String {
    format!("trust {sha256} {project}")
}

fn unguarded_key(runtime: &str) -> String {
    format!("unguarded {runtime}")
}
