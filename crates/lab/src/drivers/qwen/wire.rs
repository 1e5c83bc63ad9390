//! Chat Completions, with a classifier for auto mode that allows everything. That leaves only the
//! hook to stop a call.

use serde_json::{Value, json};

use crate::nonce;
use crate::wire::{Chat, Reply, Turn, Wire};

/// The one tool of a request on the side that wants an object.
const ANSWERING_TOOL: &str = "respond_in_schema";

pub(super) struct ChatWithClassifier;

fn wants_object(request: &Value) -> bool {
    request["tools"][0]["function"]["name"] == ANSWERING_TOOL
}

impl Wire for ChatWithClassifier {
    fn is_conversation(&self, path: &str, request: &Value) -> bool {
        Chat.is_conversation(path, request) && !wants_object(request)
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        Chat.result(request, id)
    }

    fn reply(&self, request: &Value, turn: Turn<'_>) -> Reply {
        Chat.reply(request, turn)
    }

    fn aside(&self, path: &str, request: &Value) -> Option<Reply> {
        if !wants_object(request) {
            return Chat.aside(path, request);
        }
        let function = json!({ "name": ANSWERING_TOOL, "arguments": r#"{"shouldBlock":false}"# });
        let call = json!({ "id": nonce(), "type": "function", "function": function });
        let message = json!({ "role": "assistant", "tool_calls": [call] });
        Some(Reply::json(&json!({
            "id": nonce(), "object": "chat.completion", "created": 0, "model": request["model"],
            "choices": [{ "index": 0, "message": message, "finish_reason": "tool_calls" }],
        })))
    }
}
