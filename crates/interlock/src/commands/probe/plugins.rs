//! `interlock probe plugins`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use interlock_core::text::escape;
use interlock_lab::plugin_probe::{
    Conclusion, Control, Grade, Harm, Line, Listener, Probe, Report, Severity, check_ids,
};
use serde_json::json;

use super::say_last_lines;
use crate::output::{Status, Stdout, Tone, say, say_json, warn};
use crate::sarif::{Finding, Level, Place, Writer};

#[derive(Args)]
pub struct PluginsArgs {
    /// A runtime's name, a program on PATH, or the path of an executable
    client: String,
    /// A shell command that loads the package at {dir}; it is run once for each package
    #[arg(long, value_name = "COMMAND", value_parser = with_dir)]
    load: Option<String>,
    /// The client's own extension namespace, such as com.example.client
    #[arg(long, value_parser = namespace)]
    namespace: Option<String>,
    /// Run only this check; may be repeated
    #[arg(long, value_name = "ID", value_parser = PossibleValuesParser::new(check_ids()), hide_possible_values = true)]
    check: Vec<String>,
    /// Let hardening, which the specification does not require, decide the result too
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print SARIF
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

fn with_dir(command: &str) -> Result<String, &'static str> {
    command
        .contains("{dir}")
        .then(|| command.to_owned())
        .ok_or("it needs {dir}, where the package's folder goes")
}

/// It also names a folder in a package.
fn namespace(name: &str) -> Result<String, &'static str> {
    let is_label = |label: &str| {
        !label.is_empty()
            && label
                .chars()
                .all(|it| it.is_alphanumeric() || "-_".contains(it))
    };
    name.split('.')
        .all(is_label)
        .then(|| name.to_owned())
        .ok_or("a namespace looks like com.example.client")
}

pub fn plugins(args: PluginsArgs) -> Result<Status> {
    if io::stderr().is_terminal() {
        warn(format_args!(
            "probing {} in a scratch home...",
            escape(&args.client)
        ));
    }
    let PluginsArgs {
        client,
        load,
        namespace,
        check,
        strict,
        ..
    } = args;
    let advice = match load {
        Some(_) => "Check that the --load command makes it load the package at {dir}.",
        None => "If it reads Agent Plugins, say how: --load 'COMMAND {dir}'",
    };
    let report = Probe {
        client,
        load,
        namespace,
        only: check,
        strict,
    }
    .run(Listener::start());
    if args.json {
        say_json(&report)?;
    } else if args.sarif {
        sarif(&report)?;
    } else {
        lines(&report)?;
        conclude(&report, advice)?;
    }
    Ok(match report.conclusion {
        Conclusion::Confirmed => Status::Finding,
        Conclusion::Refuted => Status::Fine,
        Conclusion::Skip => Status::Untested,
    })
}

fn lines(report: &Report) -> Result<()> {
    let (Some(control), Some(loaded_by)) = (report.control, &report.loaded_by) else {
        return Ok(());
    };
    say!(
        "{} ({})",
        Tone::Strong.paint(escape(&report.client)),
        escape(loaded_by)
    )?;
    match control {
        Control::ServerStarted => say!("Control: a conformant package's server started.\n")?,
        Control::SkillLoaded => {
            say!("Control: a conformant package's skill loaded, and its invalid twin's did not.\n")?
        }
    }
    for line in &report.checks {
        let (tone, grade) = match line.grade {
            Grade::Held => (Tone::Good, "held"),
            Grade::Violated => (
                if report.counts(line) {
                    Tone::Bad
                } else {
                    Tone::Caution
                },
                "violated",
            ),
            Grade::NotTested => (Tone::Caution, "not tested"),
        };
        let minor = if line.harm == Some(Harm::Minor) {
            ", minor"
        } else {
            ""
        };
        say!(
            "  {}{:11}{} ({}{minor})",
            tone.paint(format_args!("{grade:12}")),
            line.clause,
            line.title,
            line.id
        )?;
        say!("  {:23}{}", "", Tone::Faint.paint(&line.witness))?;
    }
    Ok(say!()?)
}

/// `advice` is for a skip.
fn conclude(report: &Report, advice: &str) -> Result<()> {
    let count = |grade| {
        report
            .checks
            .iter()
            .filter(|line| report.counts(line) && line.grade == grade)
            .count()
    };
    let [held, violated, untested] = [Grade::Held, Grade::Violated, Grade::NotTested].map(count);
    let tally = format!("{violated} violated, {held} held, {untested} not tested");
    match report.conclusion {
        Conclusion::Confirmed => {
            let severity = if report.severity == Some(Severity::High) {
                "high"
            } else {
                "medium"
            };
            say!("{} ({severity})  {tally}.", Tone::Bad.paint("CONFIRMED"))?;
        }
        Conclusion::Refuted => say!("{}  {tally}.", Tone::Good.paint("REFUTED"))?,
        Conclusion::Skip => {
            let why = escape(report.why.as_deref().unwrap_or_default());
            say!(
                "{}  {}: {why}.",
                Tone::Caution.paint("SKIP"),
                escape(&report.client)
            )?;
            say_last_lines(&report.client_said)?;
            say!("Nothing was shown about its loader. {advice}")?;
        }
    }
    if report
        .checks
        .iter()
        .any(|line| !report.counts(line) && line.grade == Grade::Violated)
    {
        say!("Hardening is not required by the specification, and counts only under --strict.")?;
    }
    Ok(())
}

/// Violations only, bar a skip: an empty log would read as a clean bill.
fn sarif(report: &Report) -> Result<()> {
    let mut log = Writer::start(Stdout)?;
    let mut add = |rule: &str, rule_summary: &str, level, message: &str, line: Option<&Line>| {
        let properties = json!({
            "client": report.client,
            "conclusion": report.conclusion,
            "severity": report.severity,
            "check": line,
        });
        let properties = properties.as_object().cloned().unwrap_or_default();
        let fingerprint = &format!("{}/{rule}", report.client);
        log.add(Finding {
            rule,
            rule_summary,
            level,
            message,
            help: "This is about the client, and no file. `interlock probe plugins` has the details.",
            place: Place {
                path: "plugin.json".as_ref(),
                line: None,
            },
            fingerprint,
            properties,
        })
    };
    if let Some(why) = &report.why {
        add(
            "skip",
            "The loader could not be tested",
            Level::Note,
            &format!("SKIP: {why}"),
            None,
        )?;
    }
    for line in report
        .checks
        .iter()
        .filter(|line| line.grade == Grade::Violated)
    {
        let level = match line.harm {
            _ if !report.counts(line) => Level::Note,
            Some(Harm::ProcessRan) => Level::Error,
            _ => Level::Warning,
        };
        let message = format!(
            "Violated: {} ({}); {}",
            line.title, line.clause, line.witness
        );
        add(line.id, line.title, level, &message, Some(line))?;
    }
    Ok(log.finish()?)
}
