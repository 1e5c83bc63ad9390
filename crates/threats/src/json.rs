//! JSON as JavaScript reads and writes it, since that is the text that rules were written against.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter, Write};

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// Each level costs a pass over what it holds, and a frame of stack.
const MAX_DEPTH: usize = 32;
/// A parsed value can take fifty times the bytes that spell it.
pub const MAX_VALUES: usize = 100_000;

/// `Display` gives what `JSON.stringify` would. Unlike `serde_json::Value` it takes half a
/// surrogate pair, a number of any size and any nesting, so that none of these keeps a text from
/// being scanned.
#[derive(Clone, Debug)]
pub struct Json(pub(crate) Node);

#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// `null`, a boolean or a number, as JavaScript spells it.
    Scalar(String),
    Text(Wtf8),
    List(Vec<Json>),
    Object(Vec<(Wtf8, Json)>),
    /// What lies too deep, as it was written.
    Unread(String),
    /// A list or an object whose members would be too many, as it was written.
    Crowded(String),
}

/// UTF-8, but for halves of surrogate pairs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wtf8(Vec<u8>);

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let mut room = MAX_VALUES;
        Self::read(serde_json::from_str(text)?, 0, &mut room)
    }

    /// Whether it held more than [`MAX_VALUES`]. Those past the limit are scanned as written, with
    /// their escapes.
    pub fn has_too_many_values(&self) -> bool {
        match &self.0 {
            Node::List(items) => items.iter().any(Self::has_too_many_values),
            Node::Object(entries) => entries.iter().any(|(_, value)| value.has_too_many_values()),
            node => matches!(node, Node::Crowded(_)),
        }
    }

    /// `None` for `null` too.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Node::Object(entries) = &self.0 else {
            return None;
        };
        entries
            .iter()
            .find(|(name, _)| name.0 == key.as_bytes())
            .map(|(_, value)| value)
            .filter(|v| !v.is("null"))
    }

    /// If it is a string.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        if let Node::Text(text) = &self.0 {
            Some(text.lossy())
        } else {
            None
        }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.0, Node::Object(_))
    }

    pub(crate) fn is(&self, scalar: &str) -> bool {
        matches!(&self.0, Node::Scalar(word) if word == scalar)
    }

    /// `room` is how many more values may be read.
    fn read(raw: &RawValue, depth: usize, room: &mut usize) -> serde_json::Result<Self> {
        let text = raw.get();
        let mut reader = serde_json::Deserializer::from_str(text);
        let crowded = || Ok(Self(Node::Crowded(text.into())));
        Ok(Self(match text.bytes().next() {
            Some(b'"') => Node::Text(serde_json::from_str(text)?),
            Some(b'[' | b'{') if depth == MAX_DEPTH => Node::Unread(text.to_owned()),
            Some(b'[') => {
                let Ok(items) = reader.deserialize_seq(Items(*room)) else {
                    return crowded();
                };
                *room -= items.len();
                Node::List(
                    items
                        .into_iter()
                        .map(|raw| Self::read(raw, depth + 1, room))
                        .collect::<Result<_, _>>()?,
                )
            }
            Some(b'{') => {
                let Ok(entries) = reader.deserialize_map(Entries(*room)) else {
                    return crowded();
                };
                *room -= entries.len();
                let entries = entries
                    .into_iter()
                    .map(|(key, raw)| Ok((key, Self::read(raw, depth + 1, room)?)));
                Node::Object(entries.collect::<serde_json::Result<_>>()?)
            }
            _ => Node::scalar(text),
        }))
    }

    fn convert(value: &Value, depth: usize) -> Self {
        let text = |text: &str| Wtf8(text.into());
        let inner = |value| Self::convert(value, depth + 1);
        Self(match value {
            Value::String(string) => Node::Text(text(string)),
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => {
                Node::Unread(value.to_string())
            }
            Value::Array(items) => Node::List(items.iter().map(inner).collect()),
            Value::Object(members) => {
                let mut entries: Vec<_> = members
                    .iter()
                    .map(|(key, value)| (text(key), inner(value)))
                    .collect();
                entries.sort_by_cached_key(|(key, _)| key.array_index().unwrap_or(u32::MAX));
                Node::Object(entries)
            }
            _ => Node::scalar(&value.to_string()),
        })
    }
}

impl Node {
    fn scalar(text: &str) -> Self {
        Self::Scalar(text.parse().map_or_else(|_| text.to_owned(), number))
    }
}

impl From<&Value> for Json {
    /// Its keys keep only the order that the value kept; [`Json::parse`] knows the original one.
    fn from(value: &Value) -> Self {
        Self::convert(value, 0)
    }
}

fn number(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        f64::INFINITY => "null".into(),
        1e-6..1e21 => number.to_string(),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        _ => format!("{number:e}"),
    }
}

impl Display for Json {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let comma = |place| if place == 0 { "" } else { "," };
        match &self.0 {
            Node::Scalar(text) | Node::Unread(text) | Node::Crowded(text) => out.write_str(text),
            Node::Text(text) => text.fmt(out),
            Node::List(items) => {
                out.write_char('[')?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(place, item)| write!(out, "{}{item}", comma(place)))?;
                out.write_char(']')
            }
            Node::Object(entries) => {
                out.write_char('{')?;
                for (place, (key, value)) in entries.iter().enumerate() {
                    write!(out, "{}{key}:{value}", comma(place))?;
                }
                out.write_char('}')
            }
        }
    }
}

impl Wtf8 {
    pub fn lossy(&self) -> Cow<'_, str> {
        let piece =
            |(text, half): (&str, Option<u16>)| [text, half.map_or("", |_| "\u{fffd}")].concat();
        str::from_utf8(&self.0).map_or_else(|_| self.pieces().map(piece).collect(), Cow::Borrowed)
    }

    /// Each run of UTF-8, and the half of a pair that ends it.
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<u16>)> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let text = rest.utf8_chunks().next()?.valid();
            let half;
            (half, rest) = match rest.get(text.len()..)? {
                [_, high, low, after @ ..] => (
                    Some(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F)),
                    after,
                ),
                _ => (None, [].as_slice()),
            };
            Some((text, half))
        })
    }

    fn array_index(&self) -> Option<u32> {
        let key = str::from_utf8(&self.0).ok()?;
        key.parse()
            .ok()
            .filter(|index: &u32| *index < u32::MAX && index.to_string() == key)
    }
}

impl Display for Wtf8 {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_char('"')?;
        for (text, half) in self.pieces() {
            let quoted = serde_json::to_string(text).map_err(|_| fmt::Error)?;
            out.write_str(quoted.get(1..quoted.len() - 1).ok_or(fmt::Error)?)?;
            half.map_or(Ok(()), |half| write!(out, "\\u{half:04x}"))?;
        }
        out.write_char('"')
    }
}

impl<'de> Deserialize<'de> for Wtf8 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Bytes)
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Wtf8;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Wtf8, E> {
        Ok(Wtf8(bytes.to_vec()))
    }
}

/// Fails at more than this many.
struct Items(usize);

impl<'de> Visitor<'de> for Items {
    type Value = Vec<&'de RawValue>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == self.0 {
                return Err(A::Error::custom("too many items"));
            }
            items.push(item);
        }
        Ok(items)
    }
}

/// Fails at more than this many.
struct Entries(usize);

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(Wtf8, &'de RawValue)>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    /// Whole numbers come first, in rising order. A repeated key has its first place and its last
    /// value.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut placed = HashMap::<Wtf8, (usize, &RawValue)>::new();
        while let Some((key, value)) = map.next_entry()? {
            let place = placed.len();
            placed.entry(key).or_insert((place, value)).1 = value;
            if placed.len() > self.0 {
                return Err(A::Error::custom("too many members"));
            }
        }
        let mut entries: Vec<_> = placed.into_iter().collect();
        entries.sort_by_cached_key(|(key, (place, _))| {
            (key.array_index().unwrap_or(u32::MAX), *place)
        });
        Ok(entries
            .into_iter()
            .map(|(key, (_, value))| (key, value))
            .collect())
    }
}
