//! What a session has touched, and what that means for data that it sends.

use std::collections::BTreeMap;

use interlock_core::facts::{Payload, Reach};
use interlock_core::mask::mask;
use interlock_core::policy::Settings;
use interlock_core::text::shorten;
use interlock_core::{Action, Analysis, EffectKind, Label, Session, Target};
use jiff::Timestamp;

use super::is_recent;

/// The labels that a call gives its session, each with what the call did to earn it.
pub fn caused_by(action: &Action, analysis: &Analysis) -> BTreeMap<Label, String> {
    let by_action = match action {
        Action::Mcp { tool, .. } => Some((
            Label::Untrusted,
            format!("took in the result of the MCP tool {tool}"),
        )),
        Action::Fetch { urls } if urls.is_empty() => {
            Some((Label::Untrusted, "searched the web".to_owned()))
        }
        _ => None,
    };
    let by_effects = analysis
        .effects
        .iter()
        .filter_map(|effect| match effect.kind {
            EffectKind::Use => Some((Label::Sensitive, format!("used {}", effect.target))),
            EffectKind::Fetch if effect.facts.reach != Some(Reach::Loopback) => Some((
                Label::Untrusted,
                format!("took in content from {}", effect.target),
            )),
            _ => None,
        });
    let mut labels = BTreeMap::new();
    for (label, what) in by_action.into_iter().chain(by_effects) {
        labels
            .entry(label)
            .or_insert_with(|| shorten(&mask(&what), 200));
    }
    labels
}

/// Gives each send the facts that only the session knows.
pub fn mark_sends(analysis: &mut Analysis, session: &Session, settings: &Settings, now: Timestamp) {
    let step = |label| {
        session
            .labels
            .get(&label)
            .filter(|step| is_recent(step.time, settings.label_minutes, now))
    };
    let sensitive = step(Label::Sensitive);
    let untrusted = step(Label::Untrusted);
    for send in analysis
        .effects
        .iter_mut()
        .filter(|effect| effect.kind == EffectKind::Send)
    {
        let is_known = matches!(&send.target, Target::Exact(host) if session.hosts.contains(host));
        send.facts.new_host = Some(!is_known);
        send.facts.after_sensitive = sensitive.map(|_| true);
        send.facts.after_untrusted = untrusted.map(|_| true);

        let steps = sensitive.into_iter().chain(untrusted);
        let mut cited: Vec<String> = steps
            .map(|step| format!("{} (step {})", step.what, step.receipt))
            .collect();
        cited.dedup();
        // The detail of a secret's send names the secret, which matters more.
        if !cited.is_empty() && send.facts.payload != Some(Payload::Secret) {
            send.detail = Some(cited.join(" and "));
        }
    }
}
