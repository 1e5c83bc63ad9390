//! What the server sends: all of it goes on, once results are screened and tool lists are read.

use std::io::Read;

use interlock_agents::{Recourse, ToolOutput, fix_surrogates};
use interlock_core::Outcome;
use interlock_os::lines::{Line, Lines};
use serde_json::{Value, json};

use crate::json::{Object, items, parse_lightly, patched};
use crate::pending::{Judged, PendingRequest};
use crate::rpc::{Id, tail_for_id};
use crate::session::Gateway;
use crate::{asides, asking};

const MAX_LINE_LENGTH: usize = 64 << 20;
const OVERSIZED: &str =
    "interlock: the server sent a message larger than 64 MiB, which was dropped";
const UNREADABLE: &str =
    "interlock: the server's answer is not JSON that can be checked, and was dropped";
const RESULT: &str = "result";
const ERROR: &str = "error";
/// They tell the client how to go on, and the model reads none of them.
const PROTOCOL: [&str; 3] = ["resultType", "requestState", "inputRequests"];

enum Step {
    Forward,
    ForwardAs(String),
    Drop,
}

pub fn serve(gateway: &Gateway, output: impl Read) {
    let mut lines = Lines::new(output, MAX_LINE_LENGTH);
    while let Ok(Some(line)) = lines.read() {
        match line {
            Line::Whole(line) => pass_on(gateway, line),
            Line::Oversized { head } => {
                gateway.warn(OVERSIZED.trim_start_matches("interlock: "));
                let tail = tail_for_id(&head, &mut lines);
                if let Some(error) =
                    fail(gateway, &String::from_utf8_lossy(&head), &tail, OVERSIZED)
                {
                    gateway.client.say(error);
                }
            }
        }
        gateway.client.pace();
    }
}

fn pass_on(gateway: &Gateway, line: Vec<u8>) {
    // As lenient clients read it.
    let text = String::from_utf8_lossy(&line);
    let text = text.trim_start_matches('\u{feff}').trim();
    let batch = items(text);
    let members = batch.clone().unwrap_or_else(|| vec![text]);
    let steps: Vec<Step> = members.iter().map(|json| step(gateway, json)).collect();
    if steps.iter().all(|step| matches!(step, Step::Forward)) {
        gateway.client.send(line);
        return;
    }
    let onward = members
        .into_iter()
        .zip(&steps)
        .filter_map(|(json, step)| match step {
            Step::Forward => Some(json),
            Step::ForwardAs(json) => Some(json.as_str()),
            Step::Drop => None,
        });
    let onward = onward.collect::<Vec<_>>().join(",");
    if !onward.is_empty() {
        gateway.client.say(if batch.is_some() {
            format!("[{onward}]")
        } else {
            onward
        });
    }
}

fn step(gateway: &Gateway, json: &str) -> Step {
    let Some(message) = Object::parse(json) else {
        // A stray line of logging goes on. An answer that only a laxer parser reads must not get
        // past the checks.
        return fail(gateway, json, json.as_bytes(), UNREADABLE)
            .map_or(Step::Forward, Step::ForwardAs);
    };
    let has = |part: &str| message.get(part).is_some_and(|it| it != "null");
    let is_empty_answer = message.get("method").is_none() && message.get(RESULT).is_some();
    if !has(RESULT) && !has(ERROR) && !is_empty_answer {
        let method: String = message
            .get("method")
            .and_then(|it| serde_json::from_str(it).ok())
            .unwrap_or_default();
        return revised(json, |message| asides::screen(gateway, &method, message))
            .unwrap_or(Step::Drop);
    }
    let landed = Id::of(&message).and_then(|id| gateway.pending().complete(&id.key));
    let (id, request) = match landed {
        // A client may take `"7.0"` for `7`, and would then read an answer that was never checked.
        None if has(RESULT) || (has(ERROR) && Id::of(&message).is_some()) => {
            gateway.warn("the server sent an answer that no request awaits, which was dropped");
            return Step::Drop;
        }
        None => return Step::Forward,
        Some(landed) => landed,
    };
    let revise = |answer| match &request {
        PendingRequest::Call(judged) => screen(gateway, judged, answer),
        PendingRequest::ToolList => read_tools(gateway, answer),
        PendingRequest::Other(method) => asides::screen(gateway, method, answer),
    };
    revised(json, revise).unwrap_or_else(|| {
        Step::ForwardAs(gateway.fail(&id, &request, Outcome::Failed, UNREADABLE))
    })
}

/// None if the message cannot be read. `revise` gives None if it stands.
fn revised(json: &str, revise: impl FnOnce(Value) -> Option<Value>) -> Option<Step> {
    let json = fix_surrogates(json);
    let old = parse_lightly(&json)?;
    let new = revise(old.clone()).filter(|new| *new != old);
    Some(new.map_or(Step::Forward, |new| {
        Step::ForwardAs(patched(&json, &old, &new))
    }))
}

/// The error for the request that a message which cannot be read answers, if that can be told.
fn fail(gateway: &Gateway, head: &str, tail: &[u8], why: &str) -> Option<String> {
    let members = Object::salvage(head);
    let is_answer = head.starts_with('{') && members.get("method").is_none();
    if !is_answer {
        return None;
    }
    let (id, request) = gateway
        .pending()
        .complete(&Id::salvage(&members, tail)?.key)?;
    Some(gateway.fail(&id, &request, Outcome::Failed, why))
}

fn read_tools(gateway: &Gateway, mut answer: Value) -> Option<Value> {
    let tools = answer.get_mut(RESULT)?.get_mut("tools")?.as_array_mut()?;
    let (scanner, mode) = gateway.resident.scanner();
    for warning in gateway.catalogue.read_page(tools, &scanner, mode).iter() {
        gateway.warn(warning);
    }
    Some(answer)
}

/// None if the answer stands. One with both a result and an error has both screened, since a client
/// may read either.
fn screen(gateway: &Gateway, judged: &Judged, mut answer: Value) -> Option<Value> {
    if let Some((round, consent)) =
        asking::next_round(&judged.call, &answer[RESULT]).zip(judged.response.consent())
    {
        gateway.unfinished().put(round, consent);
    }
    let has_failed = !answer[ERROR].is_null() || answer[RESULT]["isError"] == true;
    let mut result = answer.get_mut(RESULT).and_then(Value::as_object_mut);
    let set_aside = PROTOCOL.map(|key| result.as_mut()?.remove_entry(key));
    let parts: Vec<&str> = [RESULT, ERROR]
        .into_iter()
        .filter(|part| !answer[part].is_null())
        .collect();
    let readable = match parts[..] {
        [only] => answer[only].clone(),
        _ => parts.iter().map(|part| answer[part].clone()).collect(),
    };
    let outcome = if has_failed {
        Outcome::Failed
    } else {
        Outcome::Ran
    };
    let revision = gateway.report(
        judged,
        outcome,
        Some(ToolOutput::new(readable, Recourse::Replace)),
    )?;
    for (position, part) in parts.iter().enumerate() {
        if let Some(output) = &revision.output {
            answer[part] = if parts.len() == 1 {
                output
            } else {
                &output[position]
            }
            .clone();
        }
        add_note(&mut answer[part], &revision.note);
    }
    if let Some(Value::Object(result)) = answer.get_mut(RESULT) {
        result.extend(set_aside.into_iter().flatten());
    }
    Some(answer)
}

pub(super) fn add_note(body: &mut Value, note: &str) {
    if let Some(Value::Array(content)) = body.get_mut("content") {
        content.push(json!({"type": "text", "text": note}));
    } else if let Some(Value::Array(contents)) = body.get_mut("contents") {
        contents.push(json!({"uri": "interlock:note", "mimeType": "text/plain", "text": note}));
    } else if let Some(Value::String(message)) = body.get_mut("message") {
        *message += &format!("\n{note}");
    } else if body.get("structuredContent").is_some() {
        body["content"] = json!([{"type": "text", "text": note}]);
    }
}
