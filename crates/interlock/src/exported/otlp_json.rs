//! Logs in OTLP's JSON encoding, as a collector's file exporter writes them. Other programs' logs
//! and signals may be among them.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Machine;

pub const SERVICE_NAME: (&str, &str) = ("service.name", "interlock");
pub const HOST: &str = "host.name";
pub const USER: &str = "user.name";
pub const KEY: &str = "service.instance.id";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    #[serde(alias = "resource_logs")]
    resource_logs: Option<Vec<ResourceLogs>>,
    resource_spans: Option<IgnoredAny>,
    resource_metrics: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceLogs {
    resource: Resource,
    #[serde(alias = "scope_logs")]
    scope_logs: Vec<ScopeLogs>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    attributes: Vec<KeyValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct KeyValue {
    key: String,
    value: AnyValue,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScopeLogs {
    #[serde(alias = "log_records")]
    log_records: Vec<LogRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogRecord {
    body: Option<AnyValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AnyValue {
    #[serde(alias = "string_value")]
    string_value: Option<String>,
}

/// One machine's log records, by their bodies. A body that is no longer text is None.
pub struct Bodies {
    pub machine: Machine,
    pub texts: Vec<Option<String>>,
}

/// None if the line is no OTLP request.
pub fn bodies(line: &str) -> Option<Vec<Bodies>> {
    let request: Request = serde_json::from_str(line).ok()?;
    let Some(all) = request.resource_logs else {
        return request
            .resource_spans
            .or(request.resource_metrics)
            .map(|_| Vec::new());
    };
    let mut found = Vec::new();
    for ResourceLogs {
        resource,
        scope_logs,
    } in all
    {
        let text = |key: &str| {
            let attribute = resource.attributes.iter().find(|it| it.key == key)?;
            attribute.value.string_value.clone()
        };
        let (key, service) = SERVICE_NAME;
        if text(key).as_deref() != Some(service) {
            continue;
        }
        let records = scope_logs.into_iter().flat_map(|scope| scope.log_records);
        found.push(Bodies {
            machine: Machine {
                host: text(HOST).unwrap_or_default(),
                user: text(USER),
                key: text(KEY),
            },
            texts: records.map(|record| record.body?.string_value).collect(),
        });
    }
    Some(found)
}
