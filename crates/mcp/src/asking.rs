//! Puts a held call to the person by elicitation, in both generations of the protocol.

use anyhow::Result;
use interlock_core::mask::mask_json_within;
use interlock_core::text::{escape, sha256_hex, shorten};
use interlock_os::random;
use serde_json::{Value, json};

use crate::call::{McpCall, params_of};
use crate::json::Object;
use crate::rpc::{self, Id};

/// Our one entry in `inputRequests`.
const QUESTION: &str = "interlock";
const STATE: &str = "requestState";
const RESPONSES: &str = "inputResponses";
const MAX_CALL_LENGTH: usize = 4000;

/// Makes our request ids and states. The server never sees one, so it cannot make the like.
pub struct Tokens {
    prefix: String,
}

impl Tokens {
    pub fn new() -> Result<Self> {
        Ok(Self {
            prefix: format!("interlock-{}-", &random::token()?[..16]),
        })
    }

    pub fn fresh(&self) -> Result<String> {
        Ok(format!("{}{}", self.prefix, random::token()?))
    }

    pub fn owns(&self, token: &str) -> bool {
        token.starts_with(&self.prefix)
    }
}

/// The part of a request that answers the server's own question, as it is spelt.
#[derive(Default)]
pub struct Round {
    state: Option<String>,
    responses: Option<String>,
}

impl Round {
    pub fn of(request: &str) -> Self {
        let params = params_of(request);
        Self {
            state: params.get(STATE).map(str::to_owned),
            responses: params.get(RESPONSES).map(str::to_owned),
        }
    }

    /// The request with this round in place of ours.
    pub fn restore(&self, request: &str) -> String {
        let params = params_of(request).with(STATE, self.state.as_deref());
        let params = Object::salvage(&params).with(RESPONSES, self.responses.as_deref());
        Object::salvage(request).with("params", Some(&params))
    }
}

/// An empty `elicitation` means forms; one that names only `url` does not.
pub fn shows_forms(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

/// A form with no fields, which any client can show. The answer is in its action.
pub fn form(server: &str, call: &McpCall, objection: &str) -> Value {
    let arguments = mask_json_within(&call.arguments, usize::MAX);
    let whole = escape(&format!("{server}/{} {arguments}", call.tool));
    let shown = shorten(&whole, MAX_CALL_LENGTH);
    let cut = if shown == whole {
        ""
    } else {
        "\nOnly its start is shown."
    };
    let message = format!("{objection}\n\n{shown}{cut}\n\nAccept to let this call run once.");
    json!({"message": message, "requestedSchema": {"type": "object", "properties": {}}})
}

pub fn request(token: &str, form: &Value) -> String {
    json!({"jsonrpc": "2.0", "id": token, "method": "elicitation/create", "params": form})
        .to_string()
}

pub fn withdrawal(token: &str) -> String {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": token}})
        .to_string()
}

pub fn input_required(id: &Id, token: &str, mut form: Value) -> String {
    form["mode"] = "form".into();
    let requests = json!({QUESTION: {"method": "elicitation/create", "params": form}});
    rpc::result(
        id,
        &json!({"resultType": "input_required", "inputRequests": requests, STATE: token}),
    )
}

/// What the person said. Anything but an accept is a no.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PersonAnswer {
    Yes,
    No,
}

impl PersonAnswer {
    pub fn in_response(response: &Value) -> Self {
        if response.get("error").is_some() {
            Self::No
        } else {
            Self::of(&response["result"])
        }
    }

    pub fn in_repeat(request: &Value) -> Self {
        Self::of(&request["params"][RESPONSES][QUESTION])
    }

    fn of(answer: &Value) -> Self {
        if answer["action"] == "accept" {
            Self::Yes
        } else {
            Self::No
        }
    }
}

pub fn state_of(request: &Value) -> Option<&str> {
    request["params"][STATE].as_str()
}

/// What the next round of a call is known by, if this result of the server's asks for one.
pub fn next_round(call: &McpCall, result: &Value) -> Option<String> {
    (result["resultType"] == "input_required").then(|| round_key(call, &result[STATE]))
}

/// What this request is known by, if it is a further round.
pub fn this_round(call: &McpCall, request: &Value) -> Option<String> {
    let params = &request["params"];
    params
        .get(STATE)
        .or(params.get(RESPONSES))
        .map(|_| round_key(call, &params[STATE]))
}

fn round_key(call: &McpCall, state: &Value) -> String {
    sha256_hex(format!("{} {state}", call.digest()).as_bytes())
}
