//! A session's activity, laid out for a person.

use std::io;
use std::path::Path;

use interlock_agents::capabilities;
use interlock_core::policy::Scope;
use interlock_core::text::{escape, shell_quote};
use interlock_store::Locations;
use jiff::Timestamp;

use super::activity::{Activity, Call, Certainty, Touch, Touches};
use crate::commands::explain::{self, section};
use crate::output::{Tone, counted, fitted, local, say};

const MAX_WIDTH: usize = 100;

pub fn print(activity: &Activity, locations: &Locations) -> io::Result<()> {
    // Another machine's home is not this one's.
    let is_own = activity.machine.is_none();
    let only_project = match activity.projects.len() {
        1 => activity.projects.first(),
        _ => None,
    };
    let scope = Scope {
        home: if is_own {
            &locations.home
        } else {
            Path::new("~")
        },
        project: only_project.map(AsRef::as_ref),
        worktrees: &[],
        command: None,
        now: Timestamp::now(),
    };
    heading(activity)?;
    if !activity.contradictions.is_empty() {
        section("ENFORCEMENT FAILED", calls(&activity.contradictions), "")?;
    }
    let mut gaps: Vec<String> = activity.gaps.iter().map(explain::gap).collect();
    for range in &activity.missing {
        gaps.push(format!(
            "records {} to {} are not in the export",
            range.start(),
            range.end()
        ));
    }
    if !gaps.is_empty() {
        section("Gaps in the record, which may hide more", gaps, "")?;
    }
    for (title, touches) in [
        ("Files changed", &activity.files_changed),
        ("Secrets exposed to the model", &activity.secrets_exposed),
        (
            "Secrets masked before the model saw them",
            &activity.secrets_masked,
        ),
        ("Secrets used", &activity.secrets_used),
        ("Hosts reached", &activity.hosts),
        ("Other changes", &activity.other_changes),
    ] {
        section(title, targets(touches, &scope), "none")?;
    }
    section("Stopped", calls(&activity.stopped), "nothing")?;
    if !activity.approved.is_empty() {
        section("Held, and then run", calls(&activity.approved), "")?;
    }
    if !activity.observed.is_empty() {
        section(
            "Run in observe mode against the policy",
            calls(&activity.observed),
            "",
        )?;
    }
    section("Can be undone", undo(activity), "nothing")?;
    let limit = "Hosts and secrets are those that the calls name. A program that was run may have \
         reached others.";
    say!("\n{}", Tone::Faint.paint(limit))
}

fn heading(activity: &Activity) -> io::Result<()> {
    say!(
        "{}",
        Tone::Strong.paint(format!("Session {}", fitted(&activity.session, MAX_WIDTH)))
    )?;
    let titles = activity
        .runtimes
        .iter()
        .map(|it| capabilities(*it).title.to_owned());
    let agent: Vec<String> = titles
        .chain(activity.client_versions.iter().cloned())
        .collect();
    let projects = activity
        .projects
        .iter()
        .map(|it| it.to_string_lossy().into_owned());
    let times = activity.first.iter().chain(&activity.last);
    let times: Vec<String> = times
        .map(|time| local(*time, "%Y-%m-%d %H:%M:%S"))
        .collect();
    let counts = &activity.counts;
    let rows = [
        (
            "machine",
            activity.machine.iter().map(ToString::to_string).collect(),
        ),
        ("agent", agent.join(" ")),
        (
            "model",
            Vec::from_iter(activity.models.iter().cloned()).join(", "),
        ),
        ("project", Vec::from_iter(projects).join(", ")),
        ("time", times.join(" to ")),
        (
            "calls",
            format!(
                "{}: {} held, {} denied",
                counts.calls, counts.held, counts.denied
            ),
        ),
    ];
    for (name, value) in rows {
        if !value.is_empty() {
            say!(
                "  {} {}",
                Tone::Faint.paint(format!("{name:<8}")),
                escape(&value)
            )?;
        }
    }
    Ok(())
}

fn targets(touches: &Touches, scope: &Scope<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (
        target,
        Touch {
            how,
            receipts,
            certainty,
        },
    ) in touches
    {
        let mut notes = Vec::from_iter(how.iter().cloned());
        match certainty {
            Certainty::NoSignal => notes.push("no signal".to_owned()),
            Certainty::CallFailed => notes.push("perhaps not, since the call failed".to_owned()),
            Certainty::Reported => {}
        }
        notes.extend(receipts.first().map(|first| match receipts.len() - 1 {
            0 => first.to_string(),
            more => format!("{first} and {more} more"),
        }));
        let notes = Tone::Faint.paint(escape(&format!("({})", notes.join(", "))));
        lines.push(format!(
            "{}  {notes}",
            fitted(&scope.short_path(target), MAX_WIDTH)
        ));
    }
    lines
}

fn calls(calls: &[Call]) -> Vec<String> {
    let mut lines = Vec::new();
    for Call {
        receipt,
        time,
        action,
        rule,
        what,
    } in calls
    {
        let when = format!("{}  {}", local(*time, "%H:%M:%S"), escape(receipt.as_str()));
        let why = rule
            .as_ref()
            .map_or(what.clone(), |rule| format!("{rule}: {what}"));
        lines.push(format!(
            "{}  {}  [{}]",
            Tone::Faint.paint(when),
            fitted(action, MAX_WIDTH),
            escape(&why)
        ));
    }
    lines
}

fn undo(activity: &Activity) -> Vec<String> {
    let session = escape(&shell_quote(&activity.session));
    match &activity.undoable {
        None => vec![format!(
            "Snapshots stay on the machine. Run there: interlock report --session {session}"
        )],
        Some(calls) if calls.is_empty() => Vec::new(),
        Some(calls) => vec![
            format!(
                "The changes to local files by {}. To see them:",
                counted(calls.len() as u64, "call")
            ),
            format!("  interlock undo --session {session} --diff"),
        ],
    }
}
