//! What is waiting for a person, and what they have approved.

use std::path::Path;

use anyhow::Result;
use interlock_core::mask::mask;
use interlock_core::text::escape;
use interlock_engine::binary_path;
use interlock_store::{Grant, Locations, Waiting};
use jiff::Timestamp;
use serde_json::json;

use super::{MAX_ACTION_WIDTH, clock, extent, in_force, waiting_calls};
use crate::output::{Form, Tone, fitted, say, say_json};

pub fn list(locations: &Locations, form: Form) -> Result<()> {
    let approvals = locations.data.approvals();
    let waiting = waiting_calls(&approvals)?;
    let mut grants = in_force(&approvals, Timestamp::now())?;
    grants.sort_by_key(|grant| grant.approved.expires);

    if form == Form::Json {
        let call = |call: &Waiting| json!({"id": call.held, "time": call.time, "folder": call.folder, "action": mask(&call.text)});
        let grant = |grant: &Grant| {
            let Grant {
                approved, summary, ..
            } = grant;
            let id = &approved.held;
            let reach = approved.reach;
            let expires = approved.expires;
            json!({"id": id, "reach": reach, "expires": expires, "project": approved.project, "folder": approved.folder, "action": summary})
        };
        let waiting: Vec<_> = waiting.iter().map(call).collect();
        let approved: Vec<_> = grants.iter().map(grant).collect();
        say_json(&json!({"waiting": waiting, "approved": approved}))?;
        return Ok(());
    }

    let line = |text: &str| fitted(text, MAX_ACTION_WIDTH);
    let within = |folder: Option<&Path>| {
        folder.map_or(String::new(), |it| format!(" in {}", locations.short(it)))
    };
    say!(
        "{}",
        if waiting.is_empty() {
            "No call is waiting.".to_owned()
        } else {
            Tone::Strong.paint("Waiting")
        }
    )?;
    for call in &waiting {
        let when_and_where = Tone::Faint.paint(clock(call.time) + &within(call.folder.as_deref()));
        say!(
            "  {}  {when_and_where}  {}",
            escape(call.held.as_str()),
            line(&mask(&call.text))
        )?;
    }
    if let Some(latest) = waiting.last() {
        say!(
            "To review the latest: {} approve {}",
            binary_path::command_name(),
            escape(latest.held.as_str())
        )?;
    }
    if !grants.is_empty() {
        say!("\n{}", Tone::Strong.paint("Approved"))?;
        for Grant {
            approved, summary, ..
        } in &grants
        {
            let place = within(approved.project.as_deref());
            let terms = format!(
                "{}{place}, until {}",
                extent(approved.reach),
                clock(approved.expires)
            );
            say!(
                "  {}  {}  {}",
                escape(approved.held.as_str()),
                Tone::Faint.paint(terms),
                line(summary)
            )?;
        }
        say!("To take one back: interlock approve --revoke ID")?;
    }
    Ok(())
}
