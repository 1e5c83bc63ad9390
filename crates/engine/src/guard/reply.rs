//! What a caller is told about one event.

use interlock_agents::generic::{CallId, VERSION};
use interlock_core::{Entry, ReceiptId, Verdict};
use serde::Serialize;
use serde_json::Value;

use crate::pipeline::Response;

/// The answer to one event. It serialises to the protocol's JSON.
#[must_use = "only a call whose verdict is a pass may run"]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    pub version: u64,
    /// The event's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<CallId>,
    /// Put an ask to a person, or refuse the call.
    pub verdict: Verdict,
    /// The rules that objected, strictest first. In observe mode a pass can have some.
    pub rules: Vec<String>,
    /// Why the call is held or denied, for the model and the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For `interlock why`. None if nothing was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<ReceiptId>,
    /// For `interlock approve`, if that can lift this ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<ReceiptId>,
    /// What the model must get in place of the tool's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Value>,
    /// What the model should get beside the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// For the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Why the event could not be judged. An output that came with it has not been checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        let verdict = response.answer().verdict;
        let (output, note) = match response.revised() {
            Some(revised) => (revised.output, Some(revised.note)),
            None => (None, None),
        };
        let Response {
            reply,
            receipt,
            is_recorded,
            approvable,
            failure,
            ..
        } = response;
        Self {
            version: VERSION,
            id: None,
            verdict,
            rules: receipt
                .as_ref()
                .map(|receipt| objecting(&receipt.entry))
                .unwrap_or_default(),
            reason: if verdict.is_pass() {
                None
            } else {
                Some(reply.message)
            },
            receipt: if is_recorded {
                receipt.map(|receipt| receipt.id)
            } else {
                None
            },
            approval: approvable,
            output,
            note,
            warning: reply.warning,
            error: failure.map(|failure| failure.cause),
        }
    }
}

fn objecting(entry: &Entry) -> Vec<String> {
    let all: Vec<&String> = match entry {
        Entry::Decision(decided) => decided
            .decision
            .objections()
            .map(|found| &found.rule)
            .collect(),
        Entry::Outcome(reported) => reported
            .threats
            .iter()
            .flat_map(|threats| threats.serious())
            .map(|threat| &threat.rule)
            .collect(),
        _ => Vec::new(),
    };
    let mut seen = std::collections::HashSet::new();
    all.into_iter()
        .filter(|rule| seen.insert(*rule))
        .cloned()
        .collect()
}
