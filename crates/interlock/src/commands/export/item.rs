//! What is sent to a destination.

use interlock_core::text::sha256_hex;
use interlock_store::Record;
use jiff::Timestamp;

use super::alerts::Alert;
use crate::exported::status::MachineStatus;

/// All of it must be acknowledged before the cursor moves.
pub enum Batch {
    /// For a collector, in one request.
    Items(Vec<LogItem>),
    /// For a webhook, in a request each.
    Alerts(Vec<Alert>),
}

pub enum LogItem {
    Receipt {
        record: Record,
        line: String,
    },
    Checkpoint {
        id: String,
        time: Timestamp,
        seq: u64,
        line: String,
    },
    /// It goes before the first receipt that names it, and has that one's time.
    Policy {
        time: Timestamp,
        line: String,
    },
    Status {
        status: Box<MachineStatus>,
        line: String,
    },
}

impl LogItem {
    /// The same at every attempt.
    pub fn id(&self) -> String {
        match self {
            Self::Receipt { record, .. } => record.hash.clone(),
            Self::Checkpoint { id, .. } => id.clone(),
            Self::Policy { time, line } => sha256_hex(format!("{time}{line}").as_bytes()),
            Self::Status { line, .. } => sha256_hex(line.as_bytes()),
        }
    }

    pub fn line(&self) -> &str {
        match self {
            Self::Receipt { line, .. }
            | Self::Checkpoint { line, .. }
            | Self::Policy { line, .. }
            | Self::Status { line, .. } => line,
        }
    }

    /// How many of them are part of the record. The others only describe it.
    pub fn count_records(items: &[Self]) -> u64 {
        let is_record =
            |item: &&Self| matches!(item, Self::Receipt { .. } | Self::Checkpoint { .. });
        items.iter().filter(is_record).count() as u64
    }

    pub fn describe(items: &[Self]) -> String {
        let mut numbers = items.iter().filter_map(|item| match item {
            Self::Receipt { record, .. } => Some(record.seq),
            _ => None,
        });
        match (numbers.next(), numbers.next_back(), items) {
            (Some(first), Some(last), _) => format!("receipts {first} to {last}"),
            (Some(only), None, _) => format!("receipt {only}"),
            (None, _, [Self::Status { .. }]) => "the status".to_owned(),
            (None, _, [Self::Policy { .. }]) => "a policy".to_owned(),
            (None, _, [_]) => "a checkpoint".to_owned(),
            (None, ..) => format!("{} checkpoints", items.len()),
        }
    }
}
