//! What a server says outside the answer to a call, and a model may still read: its instructions, a
//! prompt, a task's result, a line of its log, a request for sampling.

use interlock_agents::{Recourse, ToolOutput};
use serde_json::{Map, Value};

use crate::from_server::add_note;
use crate::session::Gateway;

/// Ids, cursors and tokens of the protocol lie in other members, and a client must get those as
/// they are.
#[rustfmt::skip]
const READABLE: &[&str] = &[
    "instructions", "data", "message", "statusMessage", "result", "error", "content", "contents",
    "structuredContent", "messages", "systemPrompt",
];

/// None if the message stands.
pub fn screen(gateway: &Gateway, method: &str, mut message: Value) -> Option<Value> {
    let part = ["result", "params", "error"]
        .into_iter()
        .find(|part| message[part].is_object())?;
    let body = message[part].as_object_mut()?;
    let readable: Map<String, Value> = READABLE
        .iter()
        .filter_map(|key| body.remove_entry(*key))
        .collect();
    if readable.is_empty() {
        return None;
    }
    // A task's result is a tool's, and threat rules know it by that shape.
    let is_task = readable.len() == 1 && readable.contains_key("result");
    let readable = Value::Object(readable);
    let inspected = if is_task {
        &readable["result"]
    } else {
        &readable
    };
    let revision = gateway.inspect(
        method,
        ToolOutput::new(inspected.clone(), Recourse::Replace),
    )?;
    let mut revised = match revision.output {
        Some(output) if is_task => serde_json::json!({"result": output}),
        Some(output) => output,
        None => readable,
    };
    match (
        revised.get("result").is_some(),
        revised.get_mut("instructions"),
    ) {
        (_, Some(Value::String(instructions))) => *instructions += &format!("\n{}", revision.note),
        (true, _) => add_note(&mut revised["result"], &revision.note),
        (false, _) => add_note(&mut revised, &revision.note),
    }
    body.append(revised.as_object_mut()?);
    Some(message)
}
