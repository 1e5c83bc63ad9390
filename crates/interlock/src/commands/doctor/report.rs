//! The diagnosis, for people.

use std::fmt::Display;
use std::io;

use interlock_agents::capabilities;
use interlock_agents::health::Severity;
use interlock_core::confine::ConfineMode;
use jiff::Timestamp;

use super::agent::{Agent, AgentStatus};
use super::confinement::{AgentState, ConfinementState};
use super::own::CHECKED_RECEIPTS;
use super::{Diagnosis, Shown};
use crate::commands::doctor::own::UndoState;
use crate::output::{Tone, counted, say};

pub fn print(diagnosis: &Diagnosis) -> io::Result<()> {
    let Diagnosis {
        project,
        runtimes,
        policy,
        ledger,
        undo,
        confinement,
    } = diagnosis;
    say!("In {project}\n")?;
    runtimes
        .iter()
        .filter(|agent| agent.detected)
        .try_for_each(print_agent)?;
    let absent: Vec<&str> = runtimes
        .iter()
        .filter(|agent| !agent.detected)
        .map(title)
        .collect();
    if !absent.is_empty() {
        say!(
            "{}\n",
            Tone::Faint.paint(format!("Not found: {}", absent.join(", ")))
        )?;
    }

    let layers = ["built-in".to_owned()]
        .iter()
        .chain(&policy.files)
        .cloned()
        .collect::<Vec<_>>()
        .join(", ");
    let label = policy.label.as_ref().map(|label| format!("{label}, "));
    say!(
        "{}  {}{} mode, {} rules ({layers})",
        Tone::Strong.paint("Policy"),
        label.unwrap_or_default(),
        policy.mode,
        policy.rules
    )?;
    policy.findings.iter().try_for_each(print_finding)?;
    let receipts = match ledger.receipts {
        None => "cannot be relied on".to_owned(),
        Some(0) => "no receipts yet".to_owned(),
        Some(1) => "1 receipt, intact".to_owned(),
        Some(count) if count <= CHECKED_RECEIPTS => format!("{count} receipts, intact"),
        Some(count) => format!("{count} receipts, the newest {CHECKED_RECEIPTS} intact"),
    };
    say!(
        "{}     {receipts} ({})",
        Tone::Strong.paint("Log"),
        ledger.folder
    )?;
    if ledger.receipts > Some(1) {
        let more = "That is more than `log` lists: outcomes have receipts too, and so do the \
             calls of `prove` (log --probes).";
        say!("  {}", Tone::Faint.paint(more))?;
    }
    ledger.findings.iter().try_for_each(print_finding)?;
    print_undo(undo)?;
    print_confinement(confinement)
}

fn print_confinement(state: &ConfinementState) -> io::Result<()> {
    let summary = match (&state.unavailable, state.landlock) {
        (Some(why), _) => format!("not available: {why}"),
        _ if state.mode == ConfineMode::Off && state.open.is_empty() => {
            "off; to turn it on, run: interlock install --confine".to_owned()
        }
        _ if state.open.is_empty() => format!(
            "{}, but only with an installed hook that enforces",
            state.mode
        ),
        (None, version) => format!("{}, with Landlock {}", state.mode, version.unwrap_or(0)),
    };
    say!("{}  {summary}", Tone::Strong.paint("Confinement"))?;
    for agent in &state.agents {
        let text = match agent.state {
            AgentState::Confined => Tone::Good.paint("confined") + ", by its settings",
            AgentState::WithLauncher => format!(
                "confined only if started with: interlock run -- {}",
                agent.runtime.profile().program.name
            ),
            AgentState::NotConfined => Tone::Bad.paint("NOT CONFINED"),
        };
        row(capabilities(agent.runtime).title, text)?;
    }
    if !state.hidden.is_empty() {
        row("hidden", state.hidden.join(", "))?;
    }
    for text in &state.open {
        row("stays open", Tone::Faint.paint(text))?;
    }
    state.findings.iter().try_for_each(print_finding)
}

fn print_undo(undo: &UndoState) -> io::Result<()> {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    say!(
        "{}    {}{} in {:.1} of at most {:.0} MB, kept for {} ({})",
        Tone::Strong.paint("Undo"),
        if undo.enabled { "" } else { "switched off; " },
        counted(undo.snapshots as u64, "snapshot"),
        megabytes(undo.bytes),
        megabytes(undo.max_bytes),
        counted(undo.keep_days.into(), "day"),
        undo.folder
    )?;
    undo.findings.iter().try_for_each(print_finding)
}

fn title(agent: &Agent) -> &'static str {
    capabilities(agent.runtime).title
}

fn print_agent(agent: &Agent) -> io::Result<()> {
    let standing = match agent.standing {
        AgentStatus::NotFound | AgentStatus::NotInstalled => Tone::Bad.paint("NOT INSTALLED"),
        AgentStatus::NotEnforcing => Tone::Bad.paint("INSTALLED, NOT ENFORCING"),
        AgentStatus::InDoubt if !agent.installed => Tone::Caution.paint("IN DOUBT"),
        AgentStatus::InDoubt => Tone::Caution.paint("INSTALLED, IN DOUBT"),
        AgentStatus::Enforcing => Tone::Good.paint("ENFORCING") + ", by its settings",
    };
    say!("{}  {standing}", Tone::Strong.paint(title(agent)))?;
    match &agent.client {
        Some(client) => row(
            "detected",
            format!(
                "{}, version {}",
                client.program,
                client.version.as_deref().unwrap_or("unknown")
            ),
        )?,
        None => row("detected", "its settings, but no program on PATH")?,
    }
    match (agent.installed, agent.standing) {
        (true, _) => {}
        (false, AgentStatus::InDoubt) => {
            row("installed", "unknown, since its settings cannot be read")?
        }
        (false, _) => row(
            "installed",
            format!("no; run: interlock install {}", agent.runtime),
        )?,
    }
    agent
        .registrations
        .iter()
        .try_for_each(|registration| row("installed", &registration.file))?;
    match (agent.last_fired, agent.not_fired_after) {
        (Some(time), _) => row("last fired", ago(time))?,
        (None, Some(day)) => row(
            "last fired",
            format!("not after {day}; older receipts were not searched"),
        )?,
        (None, None) if agent.has_passed_proof_since(Timestamp::MIN) => row(
            "last fired",
            "in `prove`; the agent has made no call of its own yet",
        )?,
        (None, None) => row("last fired", "not yet")?,
    }
    if agent.installed {
        row("last proved", proved(agent))?;
        for spot in &agent.blind_spots {
            row(
                if spot.closed { "closed" } else { "blind spot" },
                Tone::Faint.paint(spot.text),
            )?;
        }
    }
    agent.findings.iter().try_for_each(print_finding)?;
    say!()
}

fn proved(agent: &Agent) -> String {
    let again = format!("run: interlock prove {}", agent.runtime);
    let Some(proved) = &agent.last_proved else {
        return format!("never; {again}");
    };
    let version = proved.proof.client_version.as_deref().unwrap_or("unknown");
    let mut text = format!(
        "{} {}, on version {version}",
        proved.proof.verdict,
        ago(proved.proof.time)
    );
    if !proved.in_this_project {
        text += &format!(", in {}", proved.proof.project);
    }
    if proved.client_changed == Some(true) {
        text += &format!(
            "; {}; {again}",
            Tone::Caution.paint("the client has changed since")
        );
    }
    text
}

fn row(label: &str, text: impl Display) -> io::Result<()> {
    say!("  {label:<12} {text}")
}

fn print_finding(finding: &Shown) -> io::Result<()> {
    let (tone, label) = match finding.severity {
        Severity::Off => (Tone::Bad, "OFF"),
        Severity::Doubt => (Tone::Caution, "DOUBT"),
        Severity::Note => (Tone::Faint, "note"),
    };
    let key = finding
        .key
        .as_ref()
        .map(|key| format!(": {key}"))
        .unwrap_or_default();
    say!(
        "  {} {}{key}",
        tone.paint(format!("{label:<12}")),
        finding.source
    )?;
    row("", &finding.problem)?;
    row("", &finding.fix)
}

fn ago(time: Timestamp) -> String {
    let seconds = Timestamp::now().as_second() - time.as_second();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    match units
        .into_iter()
        .find(|(length, _)| seconds >= *length)
        .map(|(length, unit)| (seconds / length, unit))
    {
        Some((count, unit)) => format!("{} ago", counted(count.unsigned_abs(), unit)),
        None => "just now".to_owned(),
    }
}
