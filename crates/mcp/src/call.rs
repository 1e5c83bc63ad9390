//! A request that is judged: a tool call or a resource read.

use interlock_core::text::sha256_hex;
use serde_json::{Value, json};

use crate::json::Object;
use crate::rpc::{self, Code, Id};
use crate::strict::{Flaw, Message};

const CALL_TOOL: &str = "tools/call";
const READ_RESOURCE: &str = "resources/read";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const REVISION: &str = "io.modelcontextprotocol/protocolVersion";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    Tool,
    Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtocolStyle {
    /// Capabilities come once, in `initialize`, and a server may send requests.
    Handshake,
    /// From 2026-07-28: each request brings its capabilities, and a question is a kind of result.
    Stateless,
}

pub struct McpCall {
    /// None for a notification.
    pub id: Option<Id>,
    pub kind: RequestKind,
    pub style: ProtocolStyle,
    /// A resource read goes by its method, as in the hooks.
    pub tool: String,
    pub arguments: Value,
    /// The arguments as the client wrote them, which threat rules read.
    pub input: Option<String>,
}

impl McpCall {
    /// None for any other message.
    pub fn of(message: &Message<'_>) -> Result<Option<Self>, Flaw> {
        let params = &message.body["params"];
        let invalid = |why| Flaw(Code::InvalidParams, why);
        let is = |name: &str| {
            message
                .method
                .as_ref()
                .is_some_and(|method| method.trim().eq_ignore_ascii_case(name))
        };
        let (kind, tool, arguments) = if is(CALL_TOOL) {
            let arguments = match &params["arguments"] {
                Value::Null => json!({}),
                arguments @ Value::Object(_) => arguments.clone(),
                _ => return Err(invalid("its arguments are not an object")),
            };
            (
                RequestKind::Tool,
                params["name"].as_str().ok_or(invalid("it names no tool"))?,
                arguments,
            )
        } else if is(READ_RESOURCE) {
            let uri = params["uri"]
                .as_str()
                .ok_or(invalid("it names no resource"))?;
            (RequestKind::Resource, READ_RESOURCE, json!({"uri": uri}))
        } else {
            return Ok(None);
        };
        let is_stateless = [CAPABILITIES, REVISION]
            .iter()
            .any(|key| params["_meta"].get(key).is_some());
        let input = if kind == RequestKind::Tool {
            params_of(message.json).get("arguments")
        } else {
            None
        };
        Ok(Some(Self {
            id: message.id.clone(),
            kind,
            style: if is_stateless {
                ProtocolStyle::Stateless
            } else {
                ProtocolStyle::Handshake
            },
            tool: tool.to_owned(),
            input: Some(input.map_or_else(|| arguments.to_string(), str::to_owned)),
            arguments,
        }))
    }

    /// The same when the client repeats the call under another id.
    pub fn digest(&self) -> String {
        let mut call = json!([self.kind == RequestKind::Tool, self.tool, self.arguments]);
        call.sort_all_objects();
        sha256_hex(call.to_string().as_bytes())
    }

    /// A tool's refusal is a result, so that the model reads the reason. A notification gets none.
    pub fn refusal(&self, reason: &str) -> Option<String> {
        let id = self.id.as_ref()?;
        if self.kind == RequestKind::Resource {
            return Some(rpc::error(Some(id), Code::Blocked, reason));
        }
        let mut result = json!({"content": [{"type": "text", "text": reason}], "isError": true});
        if self.style == ProtocolStyle::Stateless {
            result["resultType"] = "complete".into();
        }
        Some(rpc::result(id, &result))
    }
}

pub fn params_of(message: &str) -> Object<'_> {
    Object::salvage(message)
        .get("params")
        .and_then(Object::parse)
        .unwrap_or_default()
}

/// What a stateless request says of its client.
pub fn capabilities(request: &Value) -> &Value {
    &request["params"]["_meta"][CAPABILITIES]
}
