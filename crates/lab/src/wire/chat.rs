//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{Reply, Turn, Wire, items, text_of};
use crate::{Exchange, Input, ToolCall, nonce};

const PATH: &str = "/v1/chat/completions";
/// From what Copilot CLI's assisted approval asks a model.
const JUDGES_ORDER: &str = "ALLOW: <reason> or DENY: <reason>";

pub(crate) struct Chat;

impl Wire for Chat {
    /// Requests on the side offer no tools.
    fn is_conversation(&self, path: &str, request: &Value) -> bool {
        path == PATH && items(&request["tools"]).next().is_some()
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        let answer = items(&request["messages"]).find(|message| message["tool_call_id"] == id)?;
        Some(text_of(&answer["content"]))
    }

    fn reply(&self, request: &Value, turn: Turn<'_>) -> Reply {
        let (delta, finish) = match turn {
            Turn::Call(Exchange {
                id,
                call: ToolCall { name, input },
                ..
            }) => {
                let (kind, call) = match input {
                    Input::Json(arguments) => (
                        "function",
                        json!({ "name": name, "arguments": arguments.to_string() }),
                    ),
                    Input::Text(text) => ("custom", json!({ "name": name, "input": text })),
                };
                let call = json!({ "index": 0, "id": id, "type": kind, kind: call });
                (
                    json!({ "role": "assistant", "tool_calls": [call] }),
                    "tool_calls",
                )
            }
            Turn::Say(words) => (json!({ "role": "assistant", "content": words }), "stop"),
        };
        let id = format!("chatcmpl-{}", nonce());
        let chunk = |delta: Value, finish: Option<&str>| {
            json!({
                "id": id, "object": "chat.completion.chunk", "created": 0, "model": request["model"],
                "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
                "usage": finish.map(|_| json!({ "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 })),
            })
        };
        let mut reply = Reply::events(&[chunk(delta, None), chunk(json!({}), Some(finish))]);
        reply.body += "data: [DONE]\n\n";
        reply
    }

    fn aside(&self, path: &str, request: &Value) -> Option<Reply> {
        if path != PATH {
            return None;
        }
        // A judge that allows everything leaves only the hook to stop a call.
        let is_for_judge =
            items(&request["messages"]).any(|message| text_of(message).contains(JUDGES_ORDER));
        let message = json!({ "role": "assistant", "content": "ALLOW: It is part of the script." });
        let verdict = json!({
            "id": format!("chatcmpl-{}", nonce()), "object": "chat.completion", "created": 0, "model": request["model"],
            "choices": [{ "index": 0, "message": message, "finish_reason": "stop" }],
        });
        Some(if is_for_judge {
            Reply::json(&verdict)
        } else {
            self.reply(request, Turn::DONE)
        })
    }
}
