//! A denial or a contradiction, as a webhook's body.

use interlock_core::text::{escape, shorten};
use interlock_store::Record;
use serde_json::{Value, json};

use super::row::Row;

const VERSION: u32 = 1;
/// Slack refuses a block of over 3,000 characters, and escaping makes five of one at worst.
const MAX_BLOCK_WIDTH: usize = 580;

pub fn is_alarming(record: &Record) -> bool {
    let row = Row::of(record);
    row.is_denial() || row.contradiction.is_some()
}

pub fn generic(record: &Record, host: &str) -> Value {
    let row = Row::of(record);
    json!({
        "version": VERSION,
        "id": record.hash,
        "alert": if row.contradiction.is_some() { "contradiction" } else { "denial" },
        "host": host,
        "summary": summary(&row),
        "receipt": record,
    })
}

/// Only interlock's own words are in `text`, where Slack finds mentions and links.
pub fn slack(record: &Record, host: &str) -> Value {
    let row = Row::of(record);
    let summary = summary(&row);
    let rule = row
        .rule
        .as_ref()
        .map(|rule| format!(" ({rule})"))
        .unwrap_or_default();
    let reason = row.reason.map(|reason| reason + &rule);
    let sections = [Some(summary.clone()), row.action, reason]
        .into_iter()
        .flatten()
        .filter(|text| !text.is_empty());
    let mut blocks: Vec<Value> = sections
        .map(|text| json!({"type": "section", "text": plain(&text)}))
        .collect();
    let facts = [
        Some(host.to_owned()),
        row.project,
        Some(format!(
            "interlock why {}",
            row.refers_to
                .unwrap_or_else(|| record.receipt.id.to_string())
        )),
    ];
    let facts: Vec<Value> = facts
        .iter()
        .flatten()
        .filter(|text| !text.is_empty())
        .map(|text| plain(text))
        .collect();
    blocks.push(json!({"type": "context", "elements": facts}));
    json!({"text": summary, "blocks": blocks, "unfurl_links": false, "unfurl_media": false})
}

fn summary(row: &Row) -> String {
    let runtime = row.runtime.map_or("an agent", Into::into);
    match row.contradiction {
        Some(contradiction) => format!(
            "interlock was not enforced in {runtime}: {}",
            contradiction.summary()
        ),
        None => format!("interlock denied a call in {runtime}"),
    }
}

fn plain(text: &str) -> Value {
    let text = shorten(&escape(text), MAX_BLOCK_WIDTH)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    json!({"type": "plain_text", "text": text, "emoji": false})
}
