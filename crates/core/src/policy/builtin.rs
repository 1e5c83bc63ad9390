//! The default line: one file of rules for each kind of effect, parsed only when such an effect
//! occurs.

use std::sync::OnceLock;

use serde::Deserialize;

use super::Rule;
use crate::{EffectKind, VariantArray};

pub(super) fn text(kind: EffectKind) -> &'static str {
    match kind {
        EffectKind::Read => include_str!("../../rules/read.toml"),
        EffectKind::Write => include_str!("../../rules/write.toml"),
        EffectKind::Delete => include_str!("../../rules/delete.toml"),
        EffectKind::Discard => include_str!("../../rules/discard.toml"),
        EffectKind::Rewrite => include_str!("../../rules/rewrite.toml"),
        EffectKind::Show => include_str!("../../rules/show.toml"),
        EffectKind::Copy => include_str!("../../rules/copy.toml"),
        EffectKind::Send => include_str!("../../rules/send.toml"),
        EffectKind::Execute => include_str!("../../rules/execute.toml"),
        EffectKind::Destroy => include_str!("../../rules/destroy.toml"),
        EffectKind::Modify => include_str!("../../rules/modify.toml"),
        EffectKind::Push => include_str!("../../rules/push.toml"),
        EffectKind::Publish => include_str!("../../rules/publish.toml"),
        EffectKind::Elevate => include_str!("../../rules/elevate.toml"),
        EffectKind::Persist => include_str!("../../rules/persist.toml"),
        EffectKind::Attack => include_str!("../../rules/attack.toml"),
        EffectKind::Bypass => include_str!("../../rules/bypass.toml"),
        EffectKind::Mcp => include_str!("../../rules/mcp.toml"),
        EffectKind::Session => include_str!("../../rules/session.toml"),
        EffectKind::Confine => include_str!("../../rules/confine.toml"),
        EffectKind::Gap => include_str!("../../rules/gap.toml"),
        EffectKind::Use => include_str!("../../rules/use.toml"),
        EffectKind::Fetch => include_str!("../../rules/fetch.toml"),
        EffectKind::Run => include_str!("../../rules/run.toml"),
    }
}

#[expect(
    clippy::expect_used,
    reason = "the text is compiled in and a test parses all of it; a panic denies"
)]
pub(super) fn rules(kind: EffectKind) -> &'static [Rule] {
    #[derive(Deserialize)]
    struct Rules {
        #[serde(default)]
        rule: Vec<Rule>,
    }
    const KINDS: usize = EffectKind::VARIANTS.len();
    static PARSED: [OnceLock<Vec<Rule>>; KINDS] = [const { OnceLock::new() }; KINDS];

    PARSED[kind as usize].get_or_init(|| {
        toml::from_str::<Rules>(text(kind))
            .expect("built-in rules parse")
            .rule
    })
}

pub(super) fn all() -> impl Iterator<Item = &'static Rule> {
    EffectKind::VARIANTS.iter().flat_map(|kind| rules(*kind))
}

/// Read from the text, so that checking a reference parses no rule.
pub(super) fn ids() -> impl Iterator<Item = &'static str> {
    let lines = EffectKind::VARIANTS
        .iter()
        .flat_map(|kind| text(*kind).lines());
    lines.filter_map(|line| line.strip_prefix("id = \"")?.strip_suffix('"'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::PolicyFile;

    #[test]
    fn every_rule_is_valid_in_its_own_file_and_says_what_to_do() {
        let mut parsed_ids = Vec::new();
        for kind in EffectKind::VARIANTS {
            PolicyFile::parse("built-in".as_ref(), text(*kind)).unwrap();
            for rule in rules(*kind) {
                assert_eq!(rule.effect, *kind, "{}", rule.id);
                assert!(
                    rule.reason.is_some() && rule.instead.is_some(),
                    "{}",
                    rule.id
                );
                assert!(!parsed_ids.contains(&rule.id), "{}", rule.id);
                parsed_ids.push(rule.id.clone());
            }
        }
        assert_eq!(ids().collect::<Vec<_>>(), parsed_ids);
    }
}
