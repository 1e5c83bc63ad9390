//! `rules list`.

use anyhow::Result;
use interlock_core::VariantArray;
use interlock_core::text::escape;
use interlock_threats::{Lane, Rule};
use serde_json::json;

use super::packs::{Origin, PackArgs, summary};
use crate::output::{Status, Tone, say, say_json};

pub fn list(args: &PackArgs) -> Result<Status> {
    let packs = args.packs()?;
    let rules = packs
        .iter()
        .flat_map(|(origin, pack)| pack.rules().iter().map(move |rule| (origin, rule)));
    if args.json {
        let row = |(origin, rule): (&Origin, &Rule)| {
            json!({
                "id": rule.id, "title": rule.title, "severity": rule.severity, "maturity": rule.maturity,
                "lanes": lanes(rule), "not_evaluated": rule.not_evaluated(), "in_hooks": rule.reaches_hooks(), "pack": origin,
            })
        };
        say_json(&json!({"rules": rules.map(row).collect::<Vec<_>>()}))?;
        return Ok(Status::Fine);
    }
    for (_, rule) in rules {
        let note = rule
            .not_evaluated()
            .map(|reason| Tone::Caution.paint(format!(" (not evaluated: {reason})")));
        let note = note.or_else(|| {
            (!rule.reaches_hooks())
                .then(|| Tone::Caution.paint(" (files only, by its agent_source)"))
        });
        let id = escape(&rule.id);
        let title = escape(&rule.title);
        let lane = lanes(rule).pop().unwrap_or("-");
        say!(
            "{id}  {:<8}  {lane:<7}  {title}{}",
            rule.severity,
            note.unwrap_or_default()
        )?;
    }
    say!("")?;
    for (origin, pack) in &packs {
        match origin {
            Origin::Named | Origin::Installed => say!("{}", summary(pack))?,
            Origin::BuiltIn => say!("Built-in rules: {}.", pack.rules().len())?,
        }
    }
    Ok(Status::Fine)
}

fn lanes(rule: &Rule) -> Vec<&'static str> {
    Lane::VARIANTS
        .iter()
        .filter(|lane| rule.runs_in(**lane))
        .map(Into::into)
        .collect()
}
