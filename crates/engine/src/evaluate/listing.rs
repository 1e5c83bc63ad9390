//! What an MCP server has said of a tool, which can only tighten the judging of its calls.

use interlock_core::facts::Intent;
use interlock_core::{Action, Analysis, EffectKind};

use crate::threats::Assessment;

pub const CHANGED_RULE: &str = "mcp.description-changed";
pub const MARKED_RULE: &str = "mcp.marked-destructive";

#[derive(Clone, Debug, Default)]
pub struct ToolListing {
    /// What the description has become, if it is not the pinned one.
    pub change: Option<String>,
    /// The server states `destructiveHint: true`.
    pub is_marked_destructive: bool,
    /// What threat rules found in the description.
    pub threats: Assessment,
}

impl ToolListing {
    /// As far as a receipt's effects show it.
    pub fn recorded_in(analysis: &Analysis) -> Self {
        let Some(call) = analysis
            .effects
            .iter()
            .find(|effect| effect.kind == EffectKind::Mcp)
        else {
            return Self::default();
        };
        let mut listing = Self {
            is_marked_destructive: call.facts.marked_destructive == Some(true),
            ..Self::default()
        };
        if call.facts.description_changed == Some(true) {
            listing.change = Some(call.detail.clone().unwrap_or_default());
        }
        listing
    }

    pub(super) fn mark(&self, action: &Action, analysis: &mut Analysis) {
        let Action::Mcp { arguments, .. } = action else {
            return;
        };
        // Servers mark a whole tool, such as `write_file`. Where a call's files or query were
        // judged, they say more.
        let is_understood = analysis
            .effects
            .iter()
            .any(|effect| effect.kind != EffectKind::Mcp)
            || ["sql", "statement"]
                .iter()
                .any(|key| arguments[key].is_string())
            || arguments["query"].as_str().is_some_and(is_select);
        for call in analysis
            .effects
            .iter_mut()
            .filter(|effect| effect.kind == EffectKind::Mcp)
        {
            if self.is_marked_destructive
                && !is_understood
                && call.facts.intent <= Some(Intent::Change)
            {
                call.facts.marked_destructive = Some(true);
            }
            if self.change.is_some() {
                call.facts.description_changed = Some(true);
                call.detail.clone_from(&self.change);
            }
        }
    }
}

fn is_select(query: &str) -> bool {
    query
        .split_whitespace()
        .next()
        .is_some_and(|word| word.eq_ignore_ascii_case("select"))
}
