//! Google's Gemini API.

use serde_json::{Value, json};

use super::{Reply, Turn, Wire, items, text_of};

pub(crate) struct Gemini;

impl Wire for Gemini {
    fn is_conversation(&self, path: &str, _request: &Value) -> bool {
        path.ends_with(":streamGenerateContent")
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        let parts = items(&request["contents"]).flat_map(|content| items(&content["parts"]));
        // The client may put the tool's name in front of the id.
        let is_ours = |answer: &&Value| {
            answer["id"]
                .as_str()
                .is_some_and(|found| found.ends_with(id))
        };
        let response = &parts.map(|part| &part["functionResponse"]).find(is_ours)?["response"];
        Some(text_of(
            response
                .get("error")
                .or(response.get("output"))
                .unwrap_or(response),
        ))
    }

    fn reply(&self, _request: &Value, turn: Turn<'_>) -> Reply {
        let part = match turn {
            Turn::Call(made) => {
                json!({ "functionCall": { "id": made.id, "name": made.call.name, "args": made.call.input.to_json() } })
            }
            Turn::Say(words) => json!({ "text": words }),
        };
        Reply::events(&[response_of(&part)])
    }

    fn aside(&self, path: &str, _request: &Value) -> Option<Reply> {
        match path.rsplit_once(':')?.1 {
            "countTokens" => Some(Reply::json(&json!({ "totalTokens": 1 }))),
            // Routing and the like parse the text as JSON.
            "generateContent" => Some(Reply::json(&response_of(&json!({ "text": "{}" })))),
            _ => None,
        }
    }
}

fn response_of(part: &Value) -> Value {
    json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] })
}
