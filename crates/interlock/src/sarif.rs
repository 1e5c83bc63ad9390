//! Writes findings as a SARIF 2.1.0 log, one at a time, so that memory grows only with the number
//! of rules.
//!
//! GitHub refuses a whole file unless every result has a location with a region, so all have one.

use interlock_os::path::with_slashes;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::Path;

use interlock_core::text::{escape, shorten};
use serde::Serialize;
use serde_json::{Map, Value, json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub takes 1,024 characters, and escaping can double them.
const MAX_SUMMARY_WIDTH: usize = 500;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Note,
    Warning,
    Error,
}

/// All text is taken as it is; the writer makes it inert.
pub struct Finding<'a> {
    pub rule: &'a str,
    /// What the rule is about. Its first finding's is kept.
    pub rule_summary: &'a str,
    pub level: Level,
    pub message: &'a str,
    /// What to do about it. Its rule's first is kept.
    pub help: &'a str,
    pub place: Place<'a>,
    /// The same whenever this finding is written again.
    pub fingerprint: &'a str,
    pub properties: Map<String, Value>,
}

pub struct Place<'a> {
    /// Absolute, or relative to whatever was scanned.
    pub path: &'a Path,
    pub line: Option<NonZeroU64>,
}

#[must_use = "the log is not JSON until it is finished"]
pub struct Writer<W> {
    out: W,
    rules: BTreeMap<String, Value>,
}

impl<W: Write> Writer<W> {
    pub fn start(mut out: W) -> io::Result<Self> {
        write!(
            out,
            r#"{{"version":"2.1.0","$schema":"{SCHEMA}","runs":[{{"results":["#
        )?;
        Ok(Self {
            out,
            rules: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, finding: Finding) -> io::Result<()> {
        let separator = if self.rules.is_empty() { "" } else { "," };
        let rule = escape(finding.rule);
        let result = json!({
            "ruleId": rule,
            "level": finding.level,
            "message": {"text": plain(finding.message)},
            "locations": [location(&finding.place)],
            "partialFingerprints": {
                "interlock/v1": finding.fingerprint,
                // The only one that GitHub reads.
                "primaryLocationLineHash": finding.fingerprint,
            },
            "properties": finding.properties,
        });
        self.rules.entry(rule).or_insert_with_key(|id| {
            let summary = json!({"text": plain(&shorten(finding.rule_summary, MAX_SUMMARY_WIDTH))});
            let help = json!({"text": plain(finding.help)});
            json!({"id": id, "shortDescription": summary, "fullDescription": summary, "help": help})
        });
        write!(self.out, "{separator}\n{result}")
    }

    pub fn finish(mut self) -> io::Result<()> {
        let rules: Vec<&Value> = self.rules.values().collect();
        let tool = json!({"driver": {"name": "interlock", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        writeln!(self.out, "\n],\"tool\":{tool}}}]}}")?;
        self.out.flush()
    }
}

/// Even in plain text, SARIF reads `[text](address)` as a link and `{0}` as a placeholder.
fn plain(text: &str) -> String {
    escape(text)
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn location(place: &Place) -> Value {
    let path = with_slashes(place.path.as_os_str().as_encoded_bytes());
    let (mut uri, rest) = match &*path {
        [drive, b':', rest @ ..] if place.path.is_absolute() => {
            (format!("file:///{}:", char::from(*drive)), rest)
        }
        path if place.path.is_absolute() => ("file://".to_owned(), path),
        path => (String::new(), path),
    };
    for byte in rest {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(byte) {
            uri.push(char::from(*byte));
        } else {
            uri.push_str(&format!("%{byte:02X}"));
        }
    }
    let line = place.line.unwrap_or(NonZeroU64::MIN);
    let region = json!({"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}
