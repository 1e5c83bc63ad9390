//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Reply, Turn, Wire, items, text_of};
use crate::{Exchange, Input, ToolCall, nonce};

pub(crate) struct Responses;

impl Wire for Responses {
    fn is_conversation(&self, path: &str, _request: &Value) -> bool {
        path == "/v1/responses"
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        items(&request["input"])
            .filter(|item| item["call_id"] == id)
            .find_map(|item| item.get("output"))
            .map(text_of)
    }

    fn reply(&self, _request: &Value, turn: Turn<'_>) -> Reply {
        let item = match turn {
            Turn::Call(Exchange {
                id,
                call: ToolCall { name, input },
                ..
            }) => match input {
                Input::Json(arguments) => function_call(id, name, arguments),
                Input::Text(text) => {
                    json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": text })
                }
            },
            Turn::Say(words) => {
                let part = json!({ "type": "output_text", "text": words });
                json!({ "type": "message", "role": "assistant", "content": [part] })
            }
        };
        Reply::events(&[
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": { "id": format!("resp_{}", nonce()) } }),
        ])
    }
}

/// A tool of a namespace, such as an MCP server's, is named `namespace.tool`.
fn function_call(id: &str, name: &str, arguments: &Value) -> Value {
    let mut call = json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() });
    if let Some((namespace, tool)) = name.split_once('.') {
        call["namespace"] = namespace.into();
        call["name"] = tool.into();
    }
    call
}
