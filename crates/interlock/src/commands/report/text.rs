//! A report, laid out for a person.

use std::io;

use interlock_core::text::{escape, shorten};
use interlock_store::Locations;

use super::figures::{Details, Figures, Repeated, RuleRow};
use crate::commands::explain::section;
use crate::output::{Tone, counted, local, say};
use crate::tally::{Counts, Outcomes};

const MAX_REPEATED: usize = 10;
const MAX_THREAT_RULES: usize = 10;
const MAX_ACTION_WIDTH: usize = 60;

type Column = (&'static str, fn(&Counts) -> u64);

pub fn print(figures: &Figures, locations: &Locations) -> io::Result<()> {
    failures(figures)?;
    if figures.total.calls == 0 {
        say!(
            "No calls were recorded in this period. `interlock doctor` tells whether your agents \
             run the hook."
        )?;
    } else {
        summary(figures)?;
        figures
            .content
            .sentences()
            .iter()
            .try_for_each(|sentence| say!("  {sentence}"))?;
        rules(figures)?;
        let runtimes = figures
            .runtimes
            .iter()
            .map(|(runtime, counts)| (runtime.to_string(), counts));
        breakdown("By agent", &figures.total, runtimes)?;
        match &figures.details {
            Some(details) => print_particulars(figures, details, locations)?,
            None => say!(
                "\nProjects: {}. Repeated denials: {}.",
                figures.project_count,
                figures.repeated_denial_count
            )?,
        }
    }
    if figures.unstored > 0 {
        let lost = counted(figures.unstored, "receipt");
        say!(
            "\n{} the figures leave out {lost} that could not be stored.",
            Tone::Bad.paint("Gap in the record:")
        )?;
    }
    if figures.unreadable > 0 {
        say!(
            "\nLeft out: {} that could not be read.",
            counted(figures.unreadable, "record")
        )?;
    }
    Ok(())
}

/// First, since nothing else in a report matters as much.
fn failures(figures: &Figures) -> io::Result<()> {
    if figures.contradictions.is_empty() {
        return Ok(());
    }
    let kinds = figures
        .contradictions
        .iter()
        .map(|(kind, count)| format!("{} ({count})", kind.summary()));
    say!(
        "{}  {}",
        Tone::Bad.paint("ENFORCEMENT FAILED"),
        kinds.collect::<Vec<_>>().join(", ")
    )?;
    for failure in figures
        .details
        .iter()
        .flat_map(|details| &details.latest_contradictions)
    {
        say!(
            "  {}  {:<11}  {}",
            Tone::Faint.paint(escape(failure.receipt.as_str())),
            failure.runtime,
            failure.text
        )?;
    }
    say!("  Check what these calls did, then run: interlock doctor\n")
}

fn summary(figures: &Figures) -> io::Result<()> {
    let total = &figures.total;
    let day = |time| local(time, "%Y-%m-%d");
    let period = match figures
        .details
        .as_ref()
        .and_then(|it| Some((day(it.first?), day(it.last?))))
    {
        Some((first, last)) if first == last => format!(" on {first}"),
        Some((first, last)) => format!(" from {first} to {last}"),
        None => String::new(),
    };
    say!(
        "{}",
        Tone::Strong.paint(counted(total.calls, "call") + &period)
    )?;
    if total.would_interrupt() == 0 || total.interruptions() > 0 {
        let Counts {
            passed,
            held,
            denied,
            ..
        } = total;
        let rate = figures.interruptions_per_100_calls;
        say!(
            "  Passed {passed}, held {held} and denied {denied}: {rate:.1} interruptions per 100 \
             calls."
        )?;
    }
    if total.would_interrupt() > 0 {
        let Counts {
            would_hold,
            would_deny,
            ..
        } = total;
        let rate = figures.would_interrupt_per_100_calls;
        say!(
            "  In observe mode it would have held {would_hold} and denied {would_deny}: \
             {rate:.1} interruptions per 100 calls."
        )?;
    }
    let Outcomes {
        ran,
        failed,
        refused,
        reported_complete,
        no_signal,
        unpaired,
    } = figures.outcomes;
    let outcomes = [
        (ran, "ran"),
        (failed, "failed"),
        (refused, "refused"),
        (reported_complete, "reported complete"),
        (no_signal, "no signal"),
        (unpaired, "more reported with no decision found"),
    ];
    let known = outcomes
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"));
    say!("  Outcomes: {}.", known.collect::<Vec<_>>().join(", "))
}

/// Only what can be other than zero in the modes that the period saw.
fn objections(total: &Counts) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    if total.would_interrupt() == 0 || total.interruptions() > 0 {
        columns.extend::<[Column; 2]>([
            ("held", |counts| counts.held),
            ("denied", |counts| counts.denied),
        ]);
    }
    if total.would_interrupt() > 0 {
        columns.push(("would have held", |counts| counts.would_hold));
        columns.push(("would have denied", |counts| counts.would_deny));
    }
    columns
}

fn rules(figures: &Figures) -> io::Result<()> {
    if figures.rules.is_empty() {
        return section("By rule", Vec::new(), "no rule objected");
    }
    let columns = objections(&figures.total);
    let has_held = figures.total.held > 0;
    let has_unwitnessed = figures.rules.iter().any(|row| row.figures.unwitnessed > 0);
    let mut heads: Vec<&str> = columns.iter().map(|(head, _)| *head).collect();
    if has_held {
        heads.push("a person allowed");
    }
    if has_unwitnessed {
        heads.push("ran with no witness");
    }
    let row = |row: &RuleRow| {
        let counts = columns
            .iter()
            .map(|(_, count)| count(&row.figures.counts).to_string());
        let allowed = match (row.figures.allowed, row.figures.counts.held) {
            (_, 0) => "-".to_owned(),
            (allowed, held) => format!("{allowed} of {held} ({}%)", allowed * 100 / held),
        };
        let unwitnessed = has_unwitnessed.then(|| row.figures.unwitnessed.to_string());
        (
            escape(&row.rule),
            counts
                .chain(has_held.then_some(allowed))
                .chain(unwitnessed)
                .collect(),
        )
    };
    table("By rule", &heads, figures.rules.iter().map(row).collect())
}

fn breakdown<'a>(
    title: &str,
    total: &Counts,
    rows: impl Iterator<Item = (String, &'a Counts)>,
) -> io::Result<()> {
    let mut columns: Vec<Column> = vec![("calls", |counts| counts.calls)];
    columns.extend(objections(total));
    let heads: Vec<&str> = columns
        .iter()
        .map(|(head, _)| *head)
        .chain(["per 100"])
        .collect();
    let row = |(name, counts): (String, &Counts)| {
        let rate = format!(
            "{:.1}",
            counts.per_100_calls(counts.interruptions() + counts.would_interrupt())
        );
        (
            name,
            columns
                .iter()
                .map(|(_, count)| count(counts).to_string())
                .chain([rate])
                .collect(),
        )
    };
    table(title, &heads, rows.map(row).collect())
}

fn print_particulars(
    figures: &Figures,
    details: &Details,
    locations: &Locations,
) -> io::Result<()> {
    let projects = details.projects.iter().map(|row| {
        (
            row.project
                .as_ref()
                .map_or_else(|| "(no project)".to_owned(), |path| locations.short(path)),
            &row.counts,
        )
    });
    breakdown("By project", &figures.total, projects)?;
    if !details.machines.is_empty() {
        let machines = details
            .machines
            .iter()
            .map(|row| (row.machine.to_string(), &row.counts));
        breakdown("By machine", &figures.total, machines)?;
    }

    if !details.threat_rules.is_empty() {
        let mut rules: Vec<_> = details.threat_rules.iter().collect();
        rules.sort_by_key(|(_, times)| std::cmp::Reverse(**times));
        let rows = rules
            .iter()
            .take(MAX_THREAT_RULES)
            .map(|(rule, times)| (escape(rule), vec![times.to_string()]));
        table("By threat rule", &["matched"], rows.collect())?;
    }

    let repeated =
        details
            .repeated_denials
            .iter()
            .take(MAX_REPEATED)
            .map(|Repeated { denial, times }| {
                let rule = escape(&denial.rule)
                    + if denial.enforced {
                        ""
                    } else {
                        ", would have denied"
                    };
                let place = denial
                    .project
                    .as_ref()
                    .map(|path| format!(" in {}", locations.short(path)))
                    .unwrap_or_default();
                let action = shorten(&escape(&denial.action), MAX_ACTION_WIDTH);
                format!(
                    "{times:>4} times  {action}  {}",
                    Tone::Faint.paint(format!("[{rule}]{place}"))
                )
            });
    section("Repeated denials", repeated.collect(), "none")?;

    if !details.machines.is_empty() {
        return Ok(());
    }
    let advice = details.suggestions.iter().flat_map(|suggestion| {
        let rule = Tone::Caution.paint(escape(&suggestion.rule));
        let reach = if suggestion.lifts_whole_rule {
            ", by lifting the rule in the whole project"
        } else {
            ""
        };
        let saved = counted(suggestion.prompts_saved, "prompt");
        [
            format!("{rule}: this would have saved {saved} that a person approved{reach}"),
            format!("  {}", suggestion.command),
        ]
    });
    section("Noisy rules", advice.collect(), "none")
}

/// Names to the left and figures to the right, under their heads.
fn table(title: &str, heads: &[&str], rows: Vec<(String, Vec<String>)>) -> io::Result<()> {
    let names = rows
        .iter()
        .map(|(name, _)| name.chars().count())
        .fold(title.len(), usize::max);
    let widest = |column: usize| {
        rows.iter()
            .filter_map(|(_, cells)| cells.get(column))
            .map(String::len)
            .max()
    };
    let widths: Vec<usize> = heads
        .iter()
        .enumerate()
        .map(|(at, head)| head.len().max(widest(at).unwrap_or(0)))
        .collect();
    let aligned = |cells: &mut dyn Iterator<Item = &str>| -> String {
        cells
            .zip(&widths)
            .map(|(cell, width)| format!("  {cell:>width$}"))
            .collect()
    };
    let heads = Tone::Faint.paint(aligned(&mut heads.iter().copied()));
    say!(
        "\n{}  {heads}",
        Tone::Strong.paint(format!("{title:<names$}"))
    )?;
    rows.iter().try_for_each(|(name, cells)| {
        say!(
            "  {name:<names$}{}",
            aligned(&mut cells.iter().map(String::as_str))
        )
    })
}
