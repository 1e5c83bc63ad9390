//! An alert, as a webhook's body.

use interlock_core::text::{escape, shorten};
use serde_json::{Value, json};

use super::alerts::{Alert, AlertKind};
use super::row::Row;
use crate::exported::Machine;

const VERSION: u32 = 1;
/// Slack refuses a block of over 3,000 characters, and escaping makes five of one at worst.
const MAX_BLOCK_WIDTH: usize = 580;
/// It refuses a message of over 50 blocks.
const MAX_DETAILS: usize = 20;

pub fn generic(alert: &Alert, machine: &Machine) -> Value {
    json!({
        "version": VERSION,
        "id": alert.id,
        "alert": alert.kind,
        "host": machine.host,
        "user": machine.user,
        "summary": alert.summary,
        "details": alert.details,
        "receipt": alert.receipt,
    })
}

/// Only interlock's own words are in `text`, where Slack finds mentions and links.
pub fn slack(alert: &Alert, machine: &Machine) -> Value {
    let mut blocks = Vec::new();
    for text in std::iter::once(&alert.summary).chain(alert.details.iter().take(MAX_DETAILS)) {
        if !text.is_empty() {
            blocks.push(json!({"type": "section", "text": plain(text)}));
        }
    }
    let mut facts = vec![machine.to_string()];
    if let Some(record) = &alert.receipt {
        let row = Row::of(record);
        let id = row
            .refers_to
            .unwrap_or_else(|| record.receipt.id.to_string());
        facts.extend(row.project);
        let verb = if alert.kind == AlertKind::Ask {
            "approve"
        } else {
            "why"
        };
        facts.push(format!("interlock {verb} {id}"));
    }
    facts.retain(|text| !text.is_empty());
    let facts: Vec<Value> = facts.iter().map(|text| plain(text)).collect();
    blocks.push(json!({"type": "context", "elements": facts}));
    json!({"text": alert.summary, "blocks": blocks, "unfurl_links": false, "unfurl_media": false})
}

fn plain(text: &str) -> Value {
    let text = shorten(&escape(text), MAX_BLOCK_WIDTH)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    json!({"type": "plain_text", "text": text, "emoji": false})
}
