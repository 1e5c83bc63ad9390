//! The report for a person.

use std::io;

use interlock_core::mask::mask;
use interlock_core::text::{escape, shorten};
use interlock_plugins::{Finding, Outcome, Package, Standing, Unread, VERSION, Warning};

use super::loading::{Command, Connection, Loading, Source, Threat};
use crate::commands::explain::{badge, objection};
use crate::output::{Tone, say};

/// `--json` has the rest.
const MAX_LINE_LENGTH: usize = 2000;

pub fn write(package: &Package, loading: &Loading) -> io::Result<()> {
    let name = package
        .name
        .as_deref()
        .map_or_else(|| "(no name)".to_owned(), inert);
    say!(
        "{} in {}",
        Tone::Strong.paint(name),
        inert(&package.root().to_string_lossy())
    )?;
    section("Validity", package.findings.iter().map(finding))?;
    section("Warnings", package.warnings.iter().map(warning))?;
    let commands = loading.commands.iter().flat_map(|it| command(it, package));
    section("Loading it would start", commands)?;
    section(
        "Loading it would connect to",
        loading.connections.iter().map(connection),
    )?;
    let names = package.skills.iter().map(|name| inert(name));
    section("Skills", names.chain(loading.threats.iter().map(threat)))?;
    let unread = |Unread { file, reason }: &Unread| format!("{}: {}", inert(file), inert(reason));
    section("Not checked", loading.unread.iter().map(unread))?;

    let (tone, validity) = match package.outcome() {
        Outcome::Valid => (Tone::Good, "valid"),
        Outcome::ReportAndIgnore => (
            Tone::Good,
            "valid, with fields that a client reports and ignores",
        ),
        Outcome::SkipEntry => (Tone::Bad, "invalid in part; a client must skip an entry"),
        Outcome::DisableComponent => (
            Tone::Bad,
            "invalid in part; a client must disable a component type",
        ),
        Outcome::RejectPlugin => (Tone::Bad, "invalid; a client must reject the plugin"),
    };
    say!("\nAgent Plugins {VERSION}: {}.", tone.paint(validity))?;
    let Loading {
        objections,
        commands,
        scanned,
        binary,
        unread,
        ..
    } = loading;
    say!(
        "Objections to loading it: {objections}. Commands judged: {}. \
         Files: {scanned} scanned, {binary} left out as binary, {} not checked.",
        commands.len(),
        unread.len()
    )
}

fn inert(text: &str) -> String {
    shorten(&escape(&mask(text)), MAX_LINE_LENGTH)
}

/// Nothing at all if there are no lines.
fn section(title: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.peekable();
    if lines.peek().is_some() {
        say!("\n{}", Tone::Strong.paint(title))?;
    }
    lines.try_for_each(|line| say!("  {line}"))
}

fn finding(
    Finding {
        outcome,
        clause,
        file,
        message,
    }: &Finding,
) -> String {
    let tone = if outcome.is_failure() {
        Tone::Bad
    } else {
        Tone::Caution
    };
    format!(
        "{}  {} (§{clause}): {}",
        tone.paint(outcome),
        inert(file),
        inert(message)
    )
}

fn warning(
    Warning {
        concern,
        clause,
        file,
        message,
    }: &Warning,
) -> String {
    format!(
        "{}  {} (§{clause}): {}",
        Tone::Caution.paint(concern),
        inert(file),
        inert(message)
    )
}

fn source(
    Source {
        kind,
        name,
        file,
        standing,
    }: &Source,
) -> String {
    let note = match standing {
        Standing::Portable => "",
        Standing::Invalid => ", if a client loads it though it must not",
        Standing::ClientSpecific => ", in the client that owns the namespace",
        Standing::Legacy => ", under a legacy loader",
    };
    format!("{kind} {} in {}{note}", inert(name), inert(file))
}

fn command(it: &Command, package: &Package) -> Vec<String> {
    let mut details = vec![format!("$ {}", inert(&it.command))];
    if it.cwd != package.root().to_string_lossy() {
        details.push(format!("in {}", inert(&it.cwd)));
    }
    details.extend(it.rules.iter().flat_map(objection).map(|line| mask(&line)));
    let headline = format!("{}  {}", badge(it.verdict), source(&it.source));
    [headline]
        .into_iter()
        .chain(details.iter().map(|line| format!("      {line}")))
        .collect()
}

fn connection(it: &Connection) -> String {
    format!(
        "{}  {}",
        inert(it.host.as_deref().unwrap_or("(an unreadable address)")),
        source(&it.source)
    )
}

fn threat(
    Threat {
        file,
        line,
        rule,
        title,
        severity,
        precise,
    }: &Threat,
) -> String {
    let weight = if *precise {
        Tone::Bad.paint("precise")
    } else {
        Tone::Faint.paint("heuristic")
    };
    format!(
        "{weight}  {}:{line}: {severity}: {} ({})",
        inert(file),
        escape(title),
        escape(rule)
    )
}
