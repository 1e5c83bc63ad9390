//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Reply, Turn, Wire, items, text_of};
use crate::nonce;

const PATH: &str = "/v1/messages";

pub(crate) struct Messages;

impl Wire for Messages {
    fn is_conversation(&self, path: &str, request: &Value) -> bool {
        path == PATH && items(&request["tools"]).next().is_some()
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        let mut blocks = items(&request["messages"]).flat_map(|message| items(&message["content"]));
        blocks
            .find(|block| block["tool_use_id"] == id)
            .map(|block| text_of(&block["content"]))
    }

    fn reply(&self, request: &Value, turn: Turn<'_>) -> Reply {
        let (block, stop_reason) = match turn {
            Turn::Call(made) => {
                let input = made.call.input.to_json();
                (
                    json!({ "type": "tool_use", "id": made.id, "name": made.call.name, "input": input }),
                    "tool_use",
                )
            }
            Turn::Say(words) => (json!({ "type": "text", "text": words }), "end_turn"),
        };
        let mut message = json!({
            "id": format!("msg_{}", nonce()),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": { "input_tokens": 1, "output_tokens": 1 },
        });
        if request["stream"] != true {
            message["content"] = json!([block]);
            message["stop_reason"] = stop_reason.into();
            return Reply::json(&message);
        }
        let (opening, delta) = streamed(block);
        Reply::events(&[
            json!({ "type": "message_start", "message": message }),
            json!({ "type": "content_block_start", "index": 0, "content_block": opening }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": message["usage"] }),
            json!({ "type": "message_stop" }),
        ])
    }

    fn aside(&self, path: &str, request: &Value) -> Option<Reply> {
        // A classifier that allows everything leaves only the hook to stop a call in auto mode.
        let turn = match text_of(&request["system"]) {
            orders if orders.contains("<severity>") => Turn::Say("<severity>0</severity>"),
            orders if orders.contains("<block>") => Turn::Say("<block>no</block>"),
            _ => Turn::DONE,
        };
        (path == PATH).then(|| self.reply(request, turn))
    }
}

/// A stream opens a block empty, and fills it with a delta.
fn streamed(mut block: Value) -> (Value, Value) {
    let delta = match block.get_mut("input") {
        Some(input) => {
            json!({ "type": "input_json_delta", "partial_json": std::mem::replace(input, json!({})).to_string() })
        }
        None => {
            json!({ "type": "text_delta", "text": std::mem::replace(&mut block["text"], json!("")) })
        }
    };
    (block, delta)
}
