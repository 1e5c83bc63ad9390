//! Lays a replay out for a person.

use anyhow::Result;
use interlock_agents::capabilities;
use interlock_agents::transcript::{self, Unjudged};
use interlock_core::text::{escape, shorten, shown};

use super::tally::{Basis, Counts, Example, Group, Skipped, Tally, VerdictChange};
use super::tracking::Unknown;
use super::{ReplayArgs, Source};
use crate::commands::explain::{badge, section};
use crate::output::{Form, Tone, counted, local, say, warn};

const MAX_ACTION_WIDTH: usize = 80;

pub fn summary(tally: &Tally, args: &ReplayArgs, source: Source) -> Result<()> {
    let Some((first, last)) = tally.first.zip(tally.last) else {
        say!("{}", nothing_found(tally, args, source))?;
        return skipped(&tally.skipped);
    };
    let origin = match source {
        Source::Transcripts => counted(tally.transcripts as u64, "transcript"),
        Source::Ledger => "the ledger".to_owned(),
        Source::Export => "the export".to_owned(),
    };
    let policy = args
        .policy
        .as_deref()
        .map_or_else(|| "the current policy".to_owned(), shown);
    let calls = counted(tally.all.calls, "call");
    let [first, last] = [first, last].map(|time| local(time, "%Y-%m-%d"));
    let period = if first == last {
        format!("on {first}")
    } else {
        format!("{first} to {last}")
    };
    say!(
        "{}\n",
        Tone::Strong.paint(format!("{calls} from {origin}, {period}, under {policy}"))
    )?;
    say!(
        "  {:<12}{:>9}{:>9}{:>7}{:>7}  interruptions per 100",
        "",
        "calls",
        "pass",
        "ask",
        "deny"
    )?;
    tally
        .runtimes
        .iter()
        .try_for_each(|(runtime, counts)| row(runtime.into(), counts))?;
    if tally.runtimes.len() > 1 {
        row("all", &tally.all)?;
    }
    match tally.compared_with {
        None => groups("It would have stopped", &tally.rules, "nothing")?,
        Some(Basis::CurrentPolicy) => {
            groups("Changes from the current policy", &tally.changes, "none")?
        }
        Some(Basis::Recorded) => groups("Changes from what was decided", &tally.changes, "none")?,
    }
    let mut facts: Vec<String> = tally
        .unknown
        .iter()
        .map(|(fact, counts)| unknown(*fact, counts))
        .collect();
    facts.push(String::from(match source {
        Source::Export => {
            "Effects are as each machine found them. Settings for sessions, threats and confinement \
             are not tried."
        }
        Source::Transcripts | Source::Ledger => {
            "Paths, variables and projects' policies are today's. Each ask is taken as approved."
        }
    }));
    section(
        "What it could not know (such calls are marked ?)",
        facts,
        "",
    )?;
    skipped(&tally.skipped)?;
    let next = "Nothing was run or written. --list shows every call, and --policy FILE tries \
         another policy.";
    Ok(say!("\n{}", Tone::Faint.paint(next))?)
}

pub fn listed(call: &Example, form: Form) -> Result<()> {
    if form == Form::Json {
        return Ok(say!("{}", serde_json::to_string(call)?)?);
    }
    let when = Tone::Faint.paint(local(call.time, "%b %d %H:%M:%S"));
    let rule = call
        .outcome
        .rule
        .as_ref()
        .map(|rule| format!("  [{}]", escape(rule)))
        .unwrap_or_default();
    Ok(say!(
        "{when}  {:<11}  {} {}{rule}",
        call.runtime,
        verdicts(&call.outcome),
        action(call)
    )?)
}

/// What a list of calls cannot show.
pub fn warn_of_omissions(tally: &Tally, args: &ReplayArgs, source: Source) {
    if tally.all.calls == 0 {
        warn(nothing_found(tally, args, source));
    }
    let lines = omissions(&tally.skipped);
    if !lines.is_empty() {
        warn(format_args!("skipped\n  {}", lines.join("\n  ")));
    }
}

fn nothing_found(tally: &Tally, args: &ReplayArgs, source: Source) -> String {
    let is_filtered = args.since.is_some() || args.runtime.is_some();
    match tally.transcripts {
        _ if is_filtered => "No call matches.".to_owned(),
        _ if source == Source::Export => "The export holds no calls.".to_owned(),
        _ if source == Source::Ledger => {
            "The ledger holds no calls yet. Without --ledger, your agents' transcripts are read."
                .into()
        }
        0 => format!(
            "No transcripts of {} were found. If they are elsewhere, name a file or a folder.\n\
             To see a verdict without them, try: interlock check 'git push --force'",
            readable_agents()
        ),
        files => format!(
            "No tool call of {} is in {}.",
            readable_agents(),
            counted(files as u64, "file")
        ),
    }
}

fn row(
    name: &str,
    &Counts {
        calls,
        pass,
        ask,
        deny,
    }: &Counts,
) -> std::io::Result<()> {
    say!(
        "  {name:<12}{calls:>9}{pass:>9}{ask:>7}{deny:>7}  {:.1}",
        100.0 * (ask + deny) as f64 / calls as f64
    )
}

fn groups(title: &str, groups: &[Group], otherwise: &str) -> Result<()> {
    say!("\n{}", Tone::Strong.paint(title))?;
    if groups.is_empty() {
        say!("  {}", Tone::Faint.paint(otherwise))?;
    }
    for Group {
        outcome,
        calls,
        examples,
    } in groups
    {
        let rule = escape(outcome.rule.as_deref().unwrap_or_default());
        say!(
            "  {}  {rule}, {}",
            verdicts(outcome),
            counted(*calls, "call")
        )?;
        for example in examples {
            say!(
                "        {} {}",
                Tone::Faint.paint(local(example.time, "%b %d")),
                action(example)
            )?;
        }
    }
    Ok(())
}

fn verdicts(outcome: &VerdictChange) -> String {
    outcome
        .was
        .map(|was| format!("{} -> ", badge(was)))
        .unwrap_or_default()
        + &badge(outcome.verdict)
}

fn action(call: &Example) -> String {
    let doubt = if call.unknown.is_empty() {
        " ".to_owned()
    } else {
        Tone::Caution.paint("?")
    };
    format!(
        "{doubt} {}",
        shorten(&escape(&call.action), MAX_ACTION_WIDTH)
    )
}

fn unknown(fact: Unknown, counts: &Counts) -> String {
    let what = match fact {
        Unknown::GitState => "what was uncommitted or checked out then; today's git state stood in",
        Unknown::Contents => "what files and folders held then; today's stood in",
        Unknown::Folder => "anything of the project, whose folder is gone or not named",
        Unknown::Withheld => "the secrets and file contents that receipts leave out",
        Unknown::Policy => "the user's and the project's policy, which the export lacks",
    };
    format!(
        "{} ({} passed): {what}",
        counted(counts.calls, "call"),
        counts.pass
    )
}

fn skipped(skipped: &Skipped) -> Result<()> {
    let lines = omissions(skipped);
    if !lines.is_empty() {
        section("Skipped", lines, "")?;
    }
    Ok(())
}

fn omissions(skipped: &Skipped) -> Vec<String> {
    let kinds = [
        (skipped.damaged_lines, "damaged line"),
        (skipped.unreadable_files, "unreadable file"),
    ];
    let mut lines: Vec<String> = kinds
        .into_iter()
        .filter(|(times, _)| *times > 0)
        .map(|(times, what)| counted(times, what))
        .collect();
    lines.extend(
        skipped
            .places
            .iter()
            .map(|place| format!("  {}", escape(place))),
    );
    lines.extend(skipped.unjudged.iter().map(|(why, &times)| match why {
        Unjudged::Malformed => format!("{} that could not be read", counted(times, "call")),
        Unjudged::Keystrokes => format!(
            "{} typed into a running program, which no hook sees",
            counted(times, "input")
        ),
        Unjudged::Script => format!(
            "{} of Codex, apart from the calls that completed",
            counted(times, "script")
        ),
    }));
    lines
}

/// The agents whose transcripts can be read, as "A, B or C".
fn readable_agents() -> String {
    let mut titles: Vec<&str> = transcript::formats()
        .map(|format| capabilities(format.runtime).title)
        .collect();
    let last = titles.pop().unwrap_or_default();
    format!("{} or {last}", titles.join(", "))
}
