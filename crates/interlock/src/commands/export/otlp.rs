//! OTLP logs in binary protobuf, the one encoding that every collector takes.

use interlock_core::Verdict;
use jiff::Timestamp;
use prost::Message;
use serde_json::Value;

use super::http::Reply;
use super::item::LogItem;
use super::row::Row;
use crate::exported::Machine;
use crate::exported::otlp_json::{HOST, KEY, SERVICE_NAME, USER};
use crate::exported::status::MachineStatus;

pub const CONTENT_TYPE: &str = "application/x-protobuf";

/// The fields of `opentelemetry.proto` that are used here, under their numbers.
mod wire {
    use prost::Message;

    #[derive(Message)]
    pub struct Request {
        #[prost(message, required, tag = "1")]
        pub resource_logs: ResourceLogs,
    }

    #[derive(Message)]
    pub struct ResourceLogs {
        #[prost(message, required, tag = "1")]
        pub resource: Resource,
        #[prost(message, required, tag = "2")]
        pub scope_logs: ScopeLogs,
    }

    #[derive(Message)]
    pub struct Resource {
        #[prost(message, repeated, tag = "1")]
        pub attributes: Vec<KeyValue>,
    }

    #[derive(Message)]
    pub struct ScopeLogs {
        #[prost(message, required, tag = "1")]
        pub scope: Scope,
        #[prost(message, repeated, tag = "2")]
        pub log_records: Vec<LogRecord>,
    }

    #[derive(Message)]
    pub struct Scope {
        #[prost(string, tag = "1")]
        pub name: String,
    }

    #[derive(Message)]
    pub struct LogRecord {
        #[prost(fixed64, tag = "1")]
        pub time_unix_nano: u64,
        #[prost(int32, tag = "2")]
        pub severity_number: i32,
        #[prost(string, tag = "3")]
        pub severity_text: String,
        #[prost(message, required, tag = "5")]
        pub body: AnyValue,
        #[prost(message, repeated, tag = "6")]
        pub attributes: Vec<KeyValue>,
        #[prost(fixed64, tag = "11")]
        pub observed_time_unix_nano: u64,
    }

    #[derive(Message)]
    pub struct KeyValue {
        #[prost(string, tag = "1")]
        pub key: String,
        #[prost(message, required, tag = "2")]
        pub value: AnyValue,
    }

    /// Exactly one is set.
    #[derive(Message)]
    pub struct AnyValue {
        #[prost(string, optional, tag = "1")]
        pub string_value: Option<String>,
        #[prost(bool, optional, tag = "2")]
        pub bool_value: Option<bool>,
        #[prost(int64, optional, tag = "3")]
        pub int_value: Option<i64>,
    }

    #[derive(Message)]
    pub struct Response {
        #[prost(message, optional, tag = "1")]
        pub partial_success: Option<PartialSuccess>,
    }

    #[derive(Message)]
    pub struct PartialSuccess {
        #[prost(int64, tag = "1")]
        pub rejected_log_records: i64,
        #[prost(string, tag = "2")]
        pub error_message: String,
    }

    #[derive(Message)]
    pub struct Status {
        #[prost(string, tag = "2")]
        pub message: String,
    }
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
enum Severity {
    Info = 9,
    Warn = 13,
    Error = 17,
    Fatal = 21,
}

pub fn request(items: &[LogItem], machine: &Machine) -> Vec<u8> {
    let mut names = vec![
        SERVICE_NAME,
        ("service.version", env!("CARGO_PKG_VERSION")),
        (HOST, &machine.host),
    ];
    names.extend(machine.user.as_deref().map(|user| (USER, user)));
    names.extend(machine.key.as_deref().map(|key| (KEY, key)));
    let attributes = names
        .into_iter()
        .map(|(key, text)| attribute(key, text.into()));
    let resource = wire::Resource {
        attributes: attributes.collect(),
    };
    let scope = wire::Scope {
        name: "interlock".to_owned(),
    };
    let scope_logs = wire::ScopeLogs {
        scope,
        log_records: items.iter().map(log_record).collect(),
    };
    wire::Request {
        resource_logs: wire::ResourceLogs {
            resource,
            scope_logs,
        },
    }
    .encode_to_vec()
}

fn log_record(item: &LogItem) -> wire::LogRecord {
    let mut attributes = vec![attribute("log.record.uid", item.id().into())];
    let (time, seq, severity) = match item {
        LogItem::Receipt { record, .. } => {
            let row = Row::of(record);
            // An agent's long text is in the body, since stores index attributes and limit their
            // size.
            let fields = row
                .fields()
                .into_iter()
                .filter(|(name, _)| !matches!(name.as_str(), "action" | "reason"));
            attributes.push(attribute("interlock.id", record.receipt.id.as_str().into()));
            attributes
                .extend(fields.map(|(name, value)| attribute(&format!("interlock.{name}"), value)));
            (record.receipt.time, Some(record.seq), severity(&row))
        }
        LogItem::Checkpoint { time, seq, .. } => {
            attributes.push(attribute("interlock.kind", "checkpoint".into()));
            (*time, Some(*seq), Severity::Info)
        }
        LogItem::Policy { time, .. } => {
            attributes.push(attribute("interlock.kind", "policy".into()));
            (*time, None, Severity::Info)
        }
        LogItem::Status { status, .. } => {
            let is_enforcing = status.weaknesses().is_empty();
            attributes.extend(status_attributes(status));
            attributes.push(attribute("interlock.enforcing", is_enforcing.into()));
            let severity = if is_enforcing {
                Severity::Info
            } else {
                Severity::Warn
            };
            (status.time, None, severity)
        }
    };
    attributes.extend(seq.map(|seq| attribute("interlock.seq", seq.into())));
    let nanoseconds = |time: Timestamp| u64::try_from(time.as_nanosecond()).unwrap_or_default();
    wire::LogRecord {
        time_unix_nano: nanoseconds(time),
        severity_number: severity as i32,
        severity_text: severity.to_string(),
        body: any_value(item.line().into()),
        attributes,
        observed_time_unix_nano: nanoseconds(Timestamp::now()),
    }
}

fn status_attributes(status: &MachineStatus) -> Vec<wire::KeyValue> {
    let policy = &status.policy;
    let mut attributes = vec![
        attribute("interlock.kind", "status".into()),
        attribute("interlock.mode", policy.mode.to_string().into()),
    ];
    for (key, value) in [
        ("interlock.label", &policy.label),
        ("interlock.managed_digest", &policy.managed_digest),
    ] {
        attributes.extend(value.as_deref().map(|text| attribute(key, text.into())));
    }
    attributes
}

fn severity(row: &Row) -> Severity {
    match row.verdict {
        _ if row.contradiction.is_some() => Severity::Fatal,
        _ if row.outcome.is_some() || row.probe => Severity::Info,
        Some(Verdict::Deny) => Severity::Error,
        Some(Verdict::Ask) => Severity::Warn,
        Some(Verdict::Pass) | None => Severity::Info,
    }
}

fn attribute(key: &str, value: Value) -> wire::KeyValue {
    wire::KeyValue {
        key: key.to_owned(),
        value: any_value(value),
    }
}

fn any_value(value: Value) -> wire::AnyValue {
    let bool_value = value.as_bool();
    let int_value = value.as_i64();
    let string_value = if let Value::String(text) = value {
        Some(text)
    } else {
        None
    };
    wire::AnyValue {
        string_value,
        bool_value,
        int_value,
    }
}

/// How many records a successful reply rejects, and its message. None if it is no collector's, like
/// a login page.
pub fn partial_success(reply: &Reply) -> Option<(u64, String)> {
    if reply.content_type.starts_with("application/json") && !reply.body.is_empty() {
        let body: Value = serde_json::from_slice(&reply.body).ok()?;
        let text = |pointer| {
            body.pointer(pointer)
                .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
        };
        let rejected = text("/partialSuccess/rejectedLogRecords")
            .map_or(Some(0), |count| count.parse().ok())?;
        return Some((
            rejected,
            text("/partialSuccess/errorMessage").unwrap_or_default(),
        ));
    }
    if reply.content_type.starts_with("text/html") {
        return None;
    }
    let partial = wire::Response::decode(reply.body.as_slice())
        .ok()?
        .partial_success
        .unwrap_or_default();
    Some((
        u64::try_from(partial.rejected_log_records).ok()?,
        partial.error_message,
    ))
}

/// What a failed reply says.
pub fn complaint(reply: &Reply) -> String {
    let status = if reply.content_type == CONTENT_TYPE {
        wire::Status::decode(reply.body.as_slice()).ok()
    } else {
        None
    };
    status.map_or_else(
        || String::from_utf8_lossy(&reply.body).into_owned(),
        |status| status.message,
    )
}
