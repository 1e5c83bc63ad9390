//! Lays a judgement out for a person. All text that an agent or a repository chose is escaped here.

use std::io;
use std::path::Path;

use interlock_core::policy::Scope;
use interlock_core::text::{escape, shorten};
use interlock_core::{
    Action, Analysis, Decided, Decision, Effect, Exposure, Match, Mode, Outcome, Threats, Verdict,
};
use interlock_store::Gap;
use jiff::Timestamp;

use crate::output::{Tone, counted, local, say};

/// `--json` has the rest.
const MAX_LINES: usize = 40;
const MAX_TARGET_WIDTH: usize = 100;

pub fn badge(verdict: Verdict) -> String {
    Tone::of(verdict).paint(format!("{:<4}", verdict.to_string().to_uppercase()))
}

/// Not yet escaped.
pub fn action_of(decided: &Decided) -> String {
    match (&decided.action, &decided.tool) {
        (Some(Action::Bookkeeping), Some(tool)) => tool.clone(),
        (Some(Action::Fetch { urls }), Some(tool)) if urls.is_empty() => tool.clone(),
        (Some(action), _) => action.to_string(),
        (None, _) => "(unreadable input)".to_owned(),
    }
}

/// Only what the agent reported: a call that it said nothing of may or may not have run.
pub fn outcome(reported: Option<Outcome>) -> &'static str {
    match reported {
        Some(Outcome::Ran) => "ran",
        Some(Outcome::Failed) => "failed",
        Some(Outcome::Refused) => "refused",
        Some(Outcome::ReportedComplete) => "reported complete",
        None => "no signal",
    }
}

pub fn gap(gap: &Gap) -> String {
    format!(
        "{} could not be stored, the last at {}",
        counted(gap.receipts, "receipt"),
        local(gap.latest, "%Y-%m-%d %H:%M:%S")
    )
}

/// What the agent was told, which is not what became of the call.
pub fn answer(decided: &Decided) -> &'static str {
    match (
        decided.answer.verdict,
        decided.decision.enforced(decided.mode),
    ) {
        (Verdict::Pass, _)
            if decided.mode == Mode::Observe && !decided.decision.verdict.is_pass() =>
        {
            "no objection, since the policy only observes"
        }
        (Verdict::Pass, _) if decided.approval.is_some() => {
            "no objection, since a person had approved it"
        }
        (Verdict::Pass, _) => "no objection",
        (Verdict::Ask, _) => "ask a person",
        (Verdict::Deny, _) if decided.queued => "deny, since nobody was there; the call was queued",
        (Verdict::Deny, Verdict::Ask) => {
            "deny, since the agent could not be relied on to ask a person"
        }
        (Verdict::Deny, _) => "deny",
    }
}

pub fn headline(verdict: Verdict, action: &str) -> io::Result<()> {
    let mut lines = action.lines().map(escape);
    say!(
        "{}  {}",
        badge(verdict),
        Tone::Strong.paint(lines.next().unwrap_or_default())
    )?;
    capped(lines.collect(), "      ")
}

pub fn judgement(
    analysis: &Analysis,
    decision: &Decision,
    home: &Path,
    project: Option<&Path>,
) -> io::Result<()> {
    let scope = Scope::new(home, project, Timestamp::now());
    let target = |effect: &Effect| {
        shorten(
            &escape(
                &effect
                    .target
                    .text()
                    .map_or_else(|| "(unknown)".to_owned(), |text| scope.short_path(text)),
            ),
            MAX_TARGET_WIDTH,
        )
    };
    let width = analysis
        .iter()
        .take(MAX_LINES)
        .map(|effect| target(effect).chars().count())
        .max()
        .unwrap_or(0)
        .min(40);
    let effect = |effect: &Effect| {
        let line = format!("{:<8} {:<width$}  ", effect.kind, target(effect));
        match details(effect) {
            none if none.is_empty() => line.trim_end().to_owned(),
            details => line + &Tone::Faint.paint(details),
        }
    };
    section("Effects", analysis.iter().map(effect).collect(), "none")?;
    section(
        "Rules",
        decision.matches.iter().flat_map(objection).collect(),
        "none match",
    )
}

pub fn threats(title: &str, threats: Option<&Threats>) -> io::Result<()> {
    let Some(Threats {
        findings,
        incomplete,
        handling,
    }) = threats
    else {
        return Ok(());
    };
    let findings = findings
        .iter()
        .map(|found| format!("{:<8}  {}  {}", found.severity, found.rule, found.title));
    let lines = findings.chain(
        incomplete
            .iter()
            .map(|cause| format!("The scan is incomplete: {cause}.")),
    );
    section(
        &format!("{title} ({handling})"),
        lines.map(|line| escape(&line)).collect(),
        "none",
    )
}

/// What was found in a call or in its output, a few words each. Not yet escaped.
pub fn remarks(
    call: Option<&Threats>,
    secrets: Option<&Exposure>,
    output: Option<&Threats>,
) -> Vec<String> {
    let remarks = [
        call.and_then(Threats::summary)
            .map(|found| format!("threats: {found}")),
        secrets.map(|found| format!("in its output: {found}")),
        secrets.and_then(Exposure::which),
        output
            .and_then(Threats::summary)
            .map(|found| format!("threats in its output: {found}")),
    ];
    remarks.into_iter().flatten().collect()
}

/// A heading and its lines, or `otherwise` if there are none.
pub fn section(title: &str, lines: Vec<String>, otherwise: &str) -> io::Result<()> {
    say!("\n{}", Tone::Strong.paint(title))?;
    capped(
        if lines.is_empty() {
            vec![Tone::Faint.paint(otherwise)]
        } else {
            lines
        },
        "  ",
    )
}

fn capped(lines: Vec<String>, indent: &str) -> io::Result<()> {
    lines
        .iter()
        .take(MAX_LINES)
        .try_for_each(|line| say!("{indent}{line}"))?;
    match lines.len().saturating_sub(MAX_LINES) {
        0 => Ok(()),
        more => say!(
            "{indent}{}",
            Tone::Faint.paint(format!("… and {more} more lines; --json has them all"))
        ),
    }
}

pub fn details(effect: &Effect) -> String {
    let mut words: Vec<String> = effect
        .facts
        .words()
        .iter()
        .map(|(name, word)| format!("{name}={word}"))
        .collect();
    if !effect.via.is_empty() {
        words.push(format!("via {}", escape(&effect.via.join(" > "))));
    }
    words.join(" ")
}

pub fn objection(found: &Match) -> Vec<String> {
    let origin = Tone::Faint.paint(format!("({}, {} risk)", found.layer, found.risk));
    let mut lines = vec![format!(
        "{}  {} {origin}",
        badge(found.verdict),
        escape(&found.rule)
    )];
    lines.push(format!("      {}", escape(&found.reason)));
    let advice = if !found.verdict.is_pass() {
        found.instead.as_ref()
    } else {
        None
    };
    lines.extend(advice.map(|advice| format!("      {}", escape(advice))));
    lines
}
