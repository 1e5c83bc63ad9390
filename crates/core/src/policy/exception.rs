//! An exception lifts one rule, for the calls that it describes.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::facts::Environment;

/// Lifts one rule where every key that is given holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    pub rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
    /// A glob for the branch that a push goes to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The whole command, letter for letter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    pub reason: String,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "moment"
    )]
    pub expires: Option<Timestamp>,
}

impl Exception {
    /// Those of its limits that only some kinds of effect have, and that a rule's `when` also takes.
    pub fn fact_keys(&self) -> impl Iterator<Item = &'static str> {
        let environment = self.environment.map(|_| "environment");
        environment
            .into_iter()
            .chain(self.branch.as_ref().map(|_| "branch"))
    }

    /// Whether nothing but a project limits it.
    pub fn lifts_whole_rule(&self) -> bool {
        let limits = [&self.path, &self.host, &self.branch, &self.command];
        self.environment.is_none() && limits.iter().all(|limit| limit.is_none())
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|end| end <= now)
    }
}

/// A TOML date or time, quoted or not. A bare date means its first moment in UTC.
fn moment<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    };
    let parsed = text
        .parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse());
    let advice = || format!("`{text}` is not a time; write 2027-01-31 or 2027-01-31T18:00:00Z");
    parsed
        .map(Some)
        .map_err(|_| serde::de::Error::custom(advice()))
}
