//! Writes an OTLP request as a collector's file exporter does. The types are OpenTelemetry's own.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use prost::Message;

#[allow(
    clippy::unwrap_used,
    reason = "a benchmark shares this file with the tests"
)]
pub fn of_protobuf(body: &[u8]) -> String {
    serde_json::to_string(&ExportLogsServiceRequest::decode(body).unwrap()).unwrap()
}
