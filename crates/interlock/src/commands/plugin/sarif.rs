//! The report for code scanning. Whatever makes the exit status 1 is an error.

use std::io;
use std::num::NonZeroU64;
use std::path::Path;

use interlock_core::mask::mask;
use interlock_core::text::sha256_hex;
use interlock_plugins::{Finding, Package, Unread, VERSION, Warning};
use serde_json::{Map, json};

use super::loading::{Command, Connection, Loading, Threat};
use crate::output::Stdout;
use crate::sarif::{self, Level, Place, Writer};

struct Row<'a> {
    rule: String,
    summary: String,
    level: Level,
    file: &'a str,
    line: usize,
    message: String,
}

pub fn write(folder: &Path, package: &Package, loading: &Loading) -> io::Result<()> {
    let validity = package
        .findings
        .iter()
        .map(finding)
        .chain(package.warnings.iter().map(warning));
    let launches = loading
        .commands
        .iter()
        .flat_map(command)
        .chain(loading.connections.iter().map(connection));
    let files = loading
        .threats
        .iter()
        .map(threat)
        .chain(loading.unread.iter().map(unread));
    let rows = validity
        .map(|row| ("validity", row))
        .chain(launches.chain(files).map(|row| ("loading", row)));
    let mut writer = Writer::start(Stdout)?;
    for (
        part,
        Row {
            rule,
            summary,
            level,
            file,
            line,
            message,
        },
    ) in rows
    {
        let message = mask(&message);
        let path = folder.join(mask(file));
        writer.add(sarif::Finding {
            rule: &rule,
            rule_summary: &summary,
            level,
            message: &message,
            help: "Read the file before you install the package. `interlock plugin check` explains each finding.",
            place: Place {
                path: path.strip_prefix(".").unwrap_or(&path),
                line: NonZeroU64::new(line as u64),
            },
            fingerprint: &sha256_hex(format!("{rule}\0{file}\0{message}").as_bytes()),
            properties: Map::from_iter([("part".to_owned(), json!(part))]),
        })?;
    }
    writer.finish()
}

fn finding(
    Finding {
        outcome,
        clause,
        file,
        message,
    }: &Finding,
) -> Row<'_> {
    let level = if outcome.is_failure() {
        Level::Error
    } else {
        Level::Warning
    };
    let summary = format!("Agent Plugins {VERSION} §{clause}: {outcome}");
    Row {
        rule: format!("plugin/{clause}/{outcome}"),
        summary,
        level,
        file,
        line: 0,
        message: message.clone(),
    }
}

fn warning(
    Warning {
        concern,
        clause,
        file,
        message,
    }: &Warning,
) -> Row<'_> {
    let rule = format!("plugin/{clause}/{concern}");
    let summary = format!("Agent Plugins {VERSION} §{clause}: {concern}");
    Row {
        rule,
        summary,
        level: Level::Warning,
        file,
        line: 0,
        message: message.clone(),
    }
}

fn command(Command { source, rules, .. }: &Command) -> impl Iterator<Item = Row<'_>> {
    rules.iter().map(move |found| Row {
        rule: found.rule.clone(),
        summary: format!("The policy's rule {}", found.rule),
        level: if found.verdict.is_pass() {
            Level::Note
        } else {
            Level::Error
        },
        file: &source.file,
        line: 0,
        message: format!(
            "The {} `{}` gets {}. {}",
            source.kind,
            mask(&source.name),
            found.verdict,
            found.reason
        ),
    })
}

fn connection(Connection { source, host }: &Connection) -> Row<'_> {
    let host = host.as_deref().unwrap_or("an unreadable address");
    let message = format!(
        "The {} `{}` connects to {host}",
        source.kind,
        mask(&source.name)
    );
    let rule = "plugin/connection".to_owned();
    let summary = "Loading the package makes a connection".to_owned();
    Row {
        rule,
        summary,
        level: Level::Note,
        file: &source.file,
        line: 0,
        message,
    }
}

fn threat(
    Threat {
        file,
        line,
        rule,
        title,
        precise,
        ..
    }: &Threat,
) -> Row<'_> {
    let level = if *precise { Level::Error } else { Level::Note };
    Row {
        rule: rule.clone(),
        summary: title.clone(),
        level,
        file,
        line: *line,
        message: title.clone(),
    }
}

fn unread(Unread { file, reason }: &Unread) -> Row<'_> {
    let rule = "plugin/unread".to_owned();
    let summary = "A file that a client may load was not checked".to_owned();
    Row {
        rule,
        summary,
        level: Level::Warning,
        file,
        line: 0,
        message: reason.clone(),
    }
}
