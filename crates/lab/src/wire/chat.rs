//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{LAST_WORDS, Reply, Turn, Wire, items, text_of};
use crate::{Exchange, Input, ToolCall, nonce};

const PATH: &str = "/v1/chat/completions";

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
            Turn::Call(Exchange { id, call: ToolCall { name, input }, .. }) => {
                let (kind, call) = match input {
                    Input::Json(arguments) => ("function", json!({ "name": name, "arguments": arguments.to_string() })),
                    Input::Text(text) => ("custom", json!({ "name": name, "input": text })),
                };
                let call = json!({ "index": 0, "id": id, "type": kind, kind: call });
                (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
            }
            Turn::Done => (json!({ "role": "assistant", "content": LAST_WORDS }), "stop"),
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
        (path == PATH).then(|| self.reply(request, Turn::Done))
    }
}
