//! The policy as its layers leave it.

use anyhow::Result;
use interlock_core::policy::{Active, Definitions, Exception, Layer, Policy, Settings, Source};
use interlock_core::text::escape;
use interlock_engine::policies::Policies;
use interlock_store::Locations;
use jiff::Timestamp;
use serde_json::json;

use crate::commands::explain::badge;
use crate::output::{Tone, say, say_json};

pub fn as_json(Policies { policy, problems }: &Policies) -> Result<()> {
    let rule = |active| {
        let Active {
            rule,
            layer,
            verdict,
            floor,
        } = active;
        json!({"layer": layer, "verdict": verdict, "floor": floor, "rule": rule})
    };
    let exception = |(layer, exception)| json!({"layer": layer, "exception": exception});
    let defined = policy.definitions();
    let program =
        |(source, program): &(&Source, _)| json!({"layer": source.layer, "program": program});
    say_json(&json!({
        "digest": policy.digest(),
        "label": policy.label(),
        "contact": policy.contact(),
        "managed_digest": policy.managed_digest(),
        "layers": policy.sources(),
        "problems": problems,
        "settings": policy.settings(),
        "environments": {"production": defined.production_globs(), "local": defined.local},
        "programs": defined.programs.iter().map(program).collect::<Vec<_>>(),
        "rules": policy.all_rules().into_iter().map(rule).collect::<Vec<_>>(),
        "exceptions": policy.exceptions().map(exception).collect::<Vec<_>>(),
    }))
}

pub fn as_text(Policies { policy, .. }: &Policies, locations: &Locations) -> Result<()> {
    let rules = policy.all_rules();
    let width = rules
        .iter()
        .map(|active| active.rule.id.chars().count())
        .max()
        .unwrap_or(0);
    let built_in = format!(
        "{:<16} interlock {}",
        Layer::BuiltIn,
        env!("CARGO_PKG_VERSION")
    );
    let sections: [(&str, Vec<String>); 5] = [
        (
            "Layers",
            [built_in]
                .into_iter()
                .chain(
                    policy
                        .sources()
                        .iter()
                        .map(|source| layer(source, locations)),
                )
                .collect(),
        ),
        ("Settings", settings(policy)),
        ("Definitions", definitions(&policy.definitions())),
        (
            "Rules",
            rules.iter().map(|active| rule(active, width)).collect(),
        ),
        (
            "Exceptions",
            policy
                .exceptions()
                .map(|(_, lifts)| exception(lifts, locations))
                .collect(),
        ),
    ];
    let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
    let texts: Vec<String> = filled
        .map(|(title, lines)| format!("{}\n  {}", Tone::Strong.paint(title), lines.join("\n  ")))
        .collect();
    say!("{}", texts.join("\n\n"))?;
    Ok(())
}

fn layer(source: &Source, locations: &Locations) -> String {
    let note = if source.may_loosen() {
        ""
    } else if source.layer.is_trusted() {
        " (locked, so it can only tighten)"
    } else {
        " (not trusted, so it can only tighten)"
    };
    format!(
        "{:<16} {}{note}",
        source.layer,
        locations.short(&source.file)
    )
}

fn definitions(defined: &Definitions) -> Vec<String> {
    let mut rows = Vec::new();
    for (key, globs) in [
        ("production", &defined.production_globs()),
        ("local", &defined.local),
    ] {
        if !globs.is_empty() {
            let key = format!("environments.{key}");
            rows.push(format!("{key:<31} {}", escape(&globs.join(", "))));
        }
    }
    for (source, program) in &defined.programs {
        rows.push(format!(
            "{:<31} {} ({})",
            "program",
            escape(program.names.as_str()),
            source.layer
        ));
    }
    rows
}

fn settings(policy: &Policy) -> Vec<String> {
    let mut rows = Vec::new();
    rows.extend(policy.label().map(|label| ("label", label)));
    rows.extend(policy.contact().map(|contact| ("contact", contact)));
    rows.extend(policy.managed_digest().map(|it| ("managed digest", it)));
    rows.extend(setting_rows(&policy.settings()));
    rows.iter()
        .map(|(key, value)| format!("{key:<31} {value}"))
        .collect()
}

/// Under the keys that set them.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let texts: Vec<String> = items
        .into_iter()
        .map(|it| escape(&it.to_string()))
        .collect();
    if texts.is_empty() {
        "none".to_owned()
    } else {
        texts.join(", ")
    }
}

pub fn setting_rows(settings: &Settings) -> Vec<(&'static str, String)> {
    let threats = &settings.threats;
    let undo = &settings.undo;
    vec![
        ("mode", settings.mode.to_string()),
        ("max_risk", settings.max_risk.to_string()),
        ("unattended", settings.unattended.to_string()),
        ("notify", listed(&settings.notify)),
        ("workspace.folders", listed(&settings.workspace_folders)),
        ("cursor.native_ask", settings.cursor.native_ask.to_string()),
        ("cursor.pause_ms", settings.cursor.pause_ms.to_string()),
        ("session.label_minutes", settings.label_minutes.to_string()),
        (
            "session.breaker_denials",
            settings.breaker_denials.to_string(),
        ),
        (
            "session.breaker_window_minutes",
            settings.breaker_window_minutes.to_string(),
        ),
        (
            "session.breaker_hold_minutes",
            settings.breaker_hold_minutes.to_string(),
        ),
        (
            "session.call_budget",
            settings
                .call_budget
                .map_or_else(|| "none".to_owned(), |calls| calls.to_string()),
        ),
        ("output.secrets", settings.output_secrets.to_string()),
        ("threats.scan", threats.scan.to_string()),
        ("threats.warn", threats.warn.to_string()),
        ("threats.block", threats.block.to_string()),
        ("threats.mute", listed(&threats.mute)),
        ("threats.on_error", threats.on_error.to_string()),
        ("threats.timeout_ms", threats.timeout_ms.to_string()),
        ("undo.snapshots", undo.snapshots.to_string()),
        ("undo.pass_local_work", undo.pass_local_work.to_string()),
        ("undo.budget_ms", undo.budget_ms.to_string()),
        ("undo.max_call_mb", undo.max_call_mb.to_string()),
        ("undo.max_store_mb", undo.max_store_mb.to_string()),
        ("undo.keep_days", undo.keep_days.to_string()),
        ("confine.mode", settings.confine.to_string()),
        ("lock.rules", settings.lock.rules.to_string()),
        ("lock.approvals", settings.lock.approvals.to_string()),
    ]
}

fn rule(
    &Active {
        rule,
        layer,
        verdict,
        floor,
    }: &Active<'_>,
    width: usize,
) -> String {
    let mut notes = format!("{:<8} {:<8} {layer}", rule.effect, rule.risk);
    if verdict != rule.verdict {
        notes += &format!(", changed from {}", rule.verdict);
    }
    if !floor.is_pass() {
        notes += &format!(", never below {floor}");
    }
    format!(
        "{}  {:<width$}  {}",
        badge(verdict),
        rule.id,
        Tone::Faint.paint(notes)
    )
}

/// One line, safe to print.
pub fn exception(exception: &Exception, locations: &Locations) -> String {
    let ends = |end| {
        format!(
            "{} {end}",
            if end > Timestamp::now() {
                "until"
            } else {
                "expired at"
            }
        )
    };
    let limits = [
        exception.path.as_ref().map(|path| format!("for {path}")),
        exception.host.as_ref().map(|host| format!("for {host}")),
        exception
            .environment
            .map(|it| format!("where the target is {it}")),
        exception
            .branch
            .as_ref()
            .map(|branch| format!("for the branch {branch}")),
        exception
            .command
            .as_ref()
            .map(|command| format!("for `{command}`")),
        exception
            .project
            .as_ref()
            .map(|project| format!("in {}", locations.short(project))),
        exception.expires.map(ends),
    ];
    let words: Vec<String> = [exception.rule.clone()]
        .into_iter()
        .chain(limits.into_iter().flatten())
        .collect();
    escape(&format!("{}: {}", words.join(" "), exception.reason))
}
