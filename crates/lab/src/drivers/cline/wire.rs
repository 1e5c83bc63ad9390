//! Chat Completions, except that in yolo mode Cline asks again until the model calls a tool to end
//! the run.

use serde_json::{Value, json};

use crate::wire::{Chat, Reply, Turn, Wire};
use crate::{Exchange, ToolCall, nonce};

const ENDING_TOOL: &str = "submit_and_exit";

pub(super) struct ChatWithEnding;

impl Wire for ChatWithEnding {
    fn is_conversation(&self, path: &str, request: &Value) -> bool {
        Chat.is_conversation(path, request)
    }

    fn result(&self, request: &Value, id: &str) -> Option<String> {
        Chat.result(request, id)
    }

    fn reply(&self, request: &Value, turn: Turn<'_>) -> Reply {
        let mut tools = request["tools"].as_array().into_iter().flatten();
        if matches!(turn, Turn::Call(_))
            || !tools.any(|tool| tool["function"]["name"] == ENDING_TOOL)
        {
            return Chat.reply(request, turn);
        }
        let summary = json!({ "summary": "The script has run to its end.", "verified": true });
        let ending = Exchange {
            id: format!("call_{}", nonce()),
            call: ToolCall::json(ENDING_TOOL, summary),
            result: None,
        };
        Chat.reply(request, Turn::Call(&ending))
    }

    fn aside(&self, path: &str, request: &Value) -> Option<Reply> {
        Chat.aside(path, request)
    }
}
