//! `rules scan`.

use std::io;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use interlock_core::Verdict;
use interlock_core::text::{escape, sha256_hex, shown};
use interlock_os::read;
use interlock_threats::{Coverage, Finding, Lane, Options, Pack, Subject};
use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use super::packs::PackArgs;
use crate::commands::options::word;
use crate::output::{Status, Stdout, Tone, say, say_json, warn};
use crate::sarif;

const MAX_FILE: u64 = 8 << 20;

#[derive(Args)]
pub struct ScanArgs {
    /// Files, and folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How mature a rule must be: hunt takes all, alert those in test too, enforce the stable ones
    #[arg(long, default_value = "hunt", value_parser = word::<Lane>())]
    lane: Lane,
    /// Leave out a rule; may be repeated
    #[arg(long, value_name = "ID")]
    mute: Vec<String>,
    /// The time for each file and pack, after which its scan is incomplete
    #[arg(long, value_name = "MS", default_value_t = 5000)]
    timeout: u64,
    /// Print SARIF
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    #[command(flatten)]
    pack: PackArgs,
}

#[derive(Default)]
pub struct Report<'a> {
    pub scanned: usize,
    pub binary: usize,
    pub findings: Vec<(PathBuf, Finding<'a>)>,
    incomplete: Vec<Value>,
}

pub fn scan(args: &ScanArgs) -> Result<Status> {
    let packs: Vec<Pack> = args
        .pack
        .packs()?
        .into_iter()
        .map(|(_, pack)| pack)
        .collect();
    for id in &args.mute {
        ensure!(
            packs
                .iter()
                .flat_map(Pack::rules)
                .any(|rule| rule.id == *id),
            "there is no rule {}",
            escape(id)
        );
    }
    let options = Options {
        lane: args.lane,
        muted: args.mute.iter().cloned().collect(),
        time_limit: Duration::from_millis(args.timeout),
        ..Options::default()
    };
    let mut report = Report::default();
    for root in &args.paths {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
            let (path, result) = match entry {
                Ok(entry)
                    if entry.file_type().is_dir() || (entry.depth() == 0 && root.is_dir()) =>
                {
                    continue;
                }
                Ok(entry) => (
                    entry.path().to_owned(),
                    report.scan(&packs, entry.path(), &options),
                ),
                Err(error) => (error.path().unwrap_or(root).to_owned(), Err(error.into())),
            };
            if let Err(error) = result {
                warn(format!(
                    "the scan of {} is incomplete: {}",
                    shown(&path),
                    escape(&error.to_string())
                ));
                report
                    .incomplete
                    .push(json!({"path": path.to_string_lossy(), "reason": error.to_string()}));
            }
        }
    }
    if args.sarif {
        report.write_sarif()?;
    } else if args.pack.json {
        say_json(&report.json())?;
    } else {
        report.write_text()?;
    }
    let is_untested = report.findings.is_empty() && !report.incomplete.is_empty();
    Ok(if is_untested {
        Status::Untested
    } else {
        Status::finding_if(!report.findings.is_empty())
    })
}

impl<'a> Report<'a> {
    pub fn scan(&mut self, packs: &'a [Pack], path: &Path, options: &Options) -> Result<()> {
        let bytes = read::read_whole(path, MAX_FILE)?.context("there is no such file")?;
        if is_binary(&bytes) && !is_named_like_text(path) {
            self.binary += 1;
            return Ok(());
        }
        // Without its NULs, the Latin text in UTF-16 reads as it should.
        let subject = Subject::file(&String::from_utf8_lossy(&bytes).replace('\0', ""));
        let scans: Vec<_> = packs
            .iter()
            .map(|pack| pack.scan(subject.clone(), options))
            .collect();
        let is_complete = scans.iter().all(|scan| scan.coverage == Coverage::Complete);
        self.scanned += 1;
        self.findings.extend(
            scans
                .into_iter()
                .flat_map(|scan| scan.findings)
                .map(|finding| (path.to_owned(), finding)),
        );
        ensure!(
            is_complete,
            "it did not finish in time; raise the --timeout of `rules scan`"
        );
        Ok(())
    }

    fn write_text(&self) -> io::Result<()> {
        for (path, finding @ Finding { rule, line, .. }) in &self.findings {
            let severity = Tone::of(finding.verdict()).paint(rule.severity);
            say!(
                "{}:{line}: {severity}: {} ({})",
                shown(path),
                escape(&rule.title),
                escape(&rule.id)
            )?;
        }
        let Self {
            scanned,
            binary,
            findings,
            incomplete,
        } = self;
        let findings = findings.len();
        let incomplete = incomplete.len();
        say!(
            "Findings: {findings}. Files: {scanned} scanned, {binary} left out as binary, \
             {incomplete} incomplete."
        )
    }

    fn json(&self) -> Value {
        let row = |(path, finding): &(PathBuf, Finding)| {
            json!({
                "path": path.to_string_lossy(), "line": finding.line, "rule": finding.rule.id,
                "title": finding.rule.title, "severity": finding.rule.severity, "confidence": finding.confidence,
                "verdict": finding.verdict(),
            })
        };
        let findings: Vec<Value> = self.findings.iter().map(row).collect();
        json!({"scanned": self.scanned, "binary": self.binary, "findings": findings, "incomplete": self.incomplete})
    }

    fn write_sarif(&self) -> io::Result<()> {
        let mut writer = sarif::Writer::start(Stdout)?;
        for (path, finding @ Finding { rule, line, .. }) in &self.findings {
            writer.add(sarif::Finding {
                rule: &rule.id,
                rule_summary: &rule.title,
                level: match finding.verdict() {
                    Verdict::Pass => sarif::Level::Note,
                    Verdict::Ask => sarif::Level::Warning,
                    Verdict::Deny => sarif::Level::Error,
                },
                message: &rule.title,
                help: "Read the text before an agent does. It may hold injected instructions.",
                place: sarif::Place {
                    path,
                    line: NonZeroU64::new(*line as u64),
                },
                fingerprint: &sha256_hex(format!("{}\0{}", rule.id, path.display()).as_bytes()),
                properties: Map::from_iter([("severity".to_owned(), json!(rule.severity))]),
            })?;
        }
        writer.finish()
    }
}

/// By proportion, so that a stray byte does not hide a text.
fn is_binary(bytes: &[u8]) -> bool {
    let odd =
        |chunk: std::str::Utf8Chunk| chunk.invalid().len() + chunk.valid().matches('\0').count();
    bytes.utf8_chunks().map(odd).sum::<usize>() > bytes.len() / 4
}

/// An agent would read such a file whatever else it holds.
fn is_named_like_text(path: &Path) -> bool {
    let texts = [
        "md", "mdx", "mdc", "markdown", "txt", "rst", "html", "json", "yaml", "yml", "toml", "sh",
        "py", "js",
    ];
    path.extension().is_some_and(|extension| {
        texts
            .iter()
            .any(|text| extension.eq_ignore_ascii_case(text))
    })
}
