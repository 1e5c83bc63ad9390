//! Reads a receipt in one pass, given that its keys are in the order in which they are written.
//!
//! The derived reader takes any order, and for that copies the whole receipt twice before it looks
//! at it.

use std::fmt;

use interlock_core::{Entry, Receipt};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// None for anything unusual, which is left to the derived reader and its messages.
pub(crate) fn parse(line: &[u8]) -> Option<Receipt> {
    let mut json = serde_json::Deserializer::from_str(str::from_utf8(line).ok()?);
    let receipt = json.deserialize_map(InOrder).ok()?;
    json.end().ok().map(|()| receipt)
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Receipt;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a receipt")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Receipt, A::Error> {
        let version = next(&mut map, "version")?;
        let id = next(&mut map, "id")?;
        let time = next(&mut map, "time")?;
        let entry = match next(&mut map, "kind")? {
            "decision" => {
                Entry::Decision(Deserialize::deserialize(MapAccessDeserializer::new(map))?)
            }
            "outcome" => Entry::Outcome(Deserialize::deserialize(MapAccessDeserializer::new(map))?),
            _ => return Err(Error::custom("a rare kind")),
        };
        Ok(Receipt {
            version,
            id,
            time,
            entry,
        })
    }
}

fn next<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    map: &mut A,
    name: &'static str,
) -> Result<T, A::Error> {
    if map.next_key::<&str>()? == Some(name) {
        map.next_value()
    } else {
        Err(Error::missing_field(name))
    }
}
