//! From one line of an exported file to its entries. No message quotes the line, since the file may
//! be anything.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_store::{
    ArchivedPolicy, Flaw, Place, PublicKey, Purpose, ReceiptLine, SignedCheckpoint, StoreError,
};

use super::{Item, Machine, Signed, VERSION, otlp_json, status};

const UNKNOWN: &str = "this is neither OTLP JSON nor a line that interlock wrote. Each must stand \
     unchanged on one line; a collector must write JSON, without compression of its own";
const NEWER: &str = "a newer interlock wrote this; upgrade interlock";

pub enum Parsed {
    /// Whose the entries after it are.
    Machine(Arc<Machine>),
    Item(Item),
    Unreadable(String),
}

/// What a line is, by how it starts.
enum Shape {
    Receipt,
    Checkpoint,
    Status,
    Policy,
    Machine,
    Newer,
}

pub fn line(bytes: &[u8]) -> Result<Vec<Parsed>, String> {
    let text = str::from_utf8(bytes.trim_ascii()).map_err(|_| UNKNOWN)?;
    // A file that was joined from several may have a mark at the start of each.
    let text = interlock_core::text::without_bom(text);
    if text.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(shape) = shape(text) {
        return match entry(shape, text.to_owned()) {
            Parsed::Item(Item::Damaged(cause)) if !bytes.ends_with(b"\n") => Err(cause),
            parsed => Ok(vec![parsed]),
        };
    }
    let mut entries = Vec::new();
    for bodies in otlp_json::bodies(text).ok_or(UNKNOWN)? {
        entries.push(Parsed::Machine(bodies.machine.into()));
        for text in bodies.texts {
            let text = text.unwrap_or_default();
            entries.push(match shape(&text) {
                Some(Shape::Machine) | None => Parsed::Unreadable(
                    "a log record's body is not as interlock sent it; the collector must not parse \
                     or change it"
                        .to_owned(),
                ),
                Some(shape) => entry(shape, text),
            });
        }
    }
    Ok(entries)
}

pub fn is_ours_or_otlp(line: &str) -> bool {
    let has_link = |line: &str| ReceiptLine::parse(line.trim().to_owned()).is_ok();
    match shape(line) {
        // Some transcripts start with a version and an id too.
        Some(Shape::Receipt | Shape::Newer) => has_link(line),
        Some(_) => true,
        None => otlp_json::bodies(line).is_some(),
    }
}

fn shape(text: &str) -> Option<Shape> {
    if text.starts_with(r#"{"statement":"#) {
        return Some(Shape::Checkpoint);
    }
    let (version, rest) = text.strip_prefix(r#"{"version":"#)?.split_once(',')?;
    if rest.starts_with(r#""id":"#) {
        return Some(Shape::Receipt);
    }
    let (kind, _) = rest.strip_prefix(r#""kind":""#)?.split_once('"')?;
    Some(match kind {
        _ if version.parse::<u32>().ok()? > VERSION => Shape::Newer,
        "status" => Shape::Status,
        "policy" => Shape::Policy,
        "machine" => Shape::Machine,
        _ => Shape::Newer,
    })
}

fn entry(shape: Shape, text: String) -> Parsed {
    let damaged = |problem: &str| Parsed::Item(Item::Damaged(problem.to_owned()));
    match shape {
        Shape::Receipt => match ReceiptLine::parse(text) {
            Ok(line) => Parsed::Item(Item::Receipt(line)),
            Err(Flaw::NewerVersion { .. }) => Parsed::Unreadable(NEWER.to_owned()),
            Err(Flaw::Damaged(damage)) => damaged(&format!("a receipt is damaged: {damage}")),
        },
        Shape::Checkpoint => checkpoint(text),
        Shape::Status => match (status::signer(&text), serde_json::from_str(&text)) {
            (Some(signer), Ok(claim)) => Parsed::Item(Item::Status(Box::new(Signed {
                claim,
                signer,
                line: text,
            }))),
            (Some(_), Err(_)) => Parsed::Unreadable(NEWER.to_owned()),
            (None, _) => damaged("a status does not match its signature"),
        },
        Shape::Policy => match serde_json::from_str::<ArchivedPolicy>(&text) {
            Ok(policy) if policy.is_consistent() => Parsed::Item(Item::Policy(policy)),
            Ok(_) => damaged("a policy does not match its digest"),
            Err(_) => Parsed::Unreadable("this policy cannot be read".to_owned()),
        },
        Shape::Machine => match serde_json::from_str::<Machine>(&text) {
            Ok(machine) => Parsed::Machine(machine.into()),
            Err(_) => Parsed::Unreadable("this does not name a machine".to_owned()),
        },
        Shape::Newer => Parsed::Unreadable(NEWER.to_owned()),
    }
}

fn checkpoint(line: String) -> Parsed {
    let nowhere = Place {
        file: PathBuf::new(),
        line: 0,
    };
    let signed = match SignedCheckpoint::from_line(line.as_bytes(), &nowhere) {
        Err(StoreError::NewerVersion { .. }) => return Parsed::Unreadable(NEWER.to_owned()),
        signed => signed.ok(),
    };
    let opened = signed.and_then(|signed| {
        let message = signed.statement().as_bytes();
        let key = PublicKey::that_signed(Purpose::Checkpoint, message, signed.signature()).ok()?;
        Some(Item::Checkpoint(Signed {
            claim: signed.claim().clone(),
            signer: key.fingerprint(),
            line,
        }))
    });
    let damaged = || Item::Damaged("a checkpoint does not match its signature".to_owned());
    Parsed::Item(opened.unwrap_or_else(damaged))
}
