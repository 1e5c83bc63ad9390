//! A JSON object whose members are parsed only when asked for, so that a tool's output is never
//! copied.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Why a payload does not say what its call would do.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{0}` is not {1}")]
    WrongType(&'static str, &'static str),
    #[error("`tool_input` cannot be read: {0}")]
    Arguments(#[from] serde_json::Error),
}

#[derive(Default)]
pub(crate) struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    /// The member's JSON text. A null counts as absent.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0
            .get(key)
            .map(|raw| raw.get())
            .filter(|raw| *raw != "null")
    }

    /// The member, if it has the wanted type.
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    /// The member, if it is a string with something in it.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).filter(|text: &String| !text.is_empty())
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// The member's own members; none if it is not an object.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).map(Self).unwrap_or_default()
    }

    /// The objects in a member that is a list.
    pub fn objects(&self, key: &str) -> Vec<Self> {
        let items: Vec<&'a RawValue> = self.get(key).unwrap_or_default();
        items
            .into_iter()
            .filter_map(|item| Self::parse(item.get()).ok())
            .collect()
    }

    /// A string that may be left out, but would change the call's meaning if it were misread.
    pub fn optional(&self, key: &'static str) -> Result<Option<String>, Malformed> {
        self.raw(key)
            .map(|raw| serde_json::from_str(raw).map_err(|_| Malformed::WrongType(key, "a string")))
            .transpose()
    }

    pub fn required(&self, key: &'static str) -> Result<String, Malformed> {
        self.optional(key)?.ok_or(Malformed::Missing(key))
    }

    /// Makes a member, if it is there, the value of another key too.
    pub fn copy(&mut self, from: &str, to: &str) {
        if let Some(raw) = self
            .0
            .get(from)
            .copied()
            .filter(|raw| !matches!(raw.get(), "null" | r#""""#))
        {
            self.0.insert(to.to_owned(), raw);
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The same members, with one replaced if there is a replacement.
    pub fn with(&self, key: &str, replacement: Option<&'a RawValue>) -> Self {
        let mut members = self.0.clone();
        members.extend(replacement.map(|raw| (key.to_owned(), raw)));
        Self(members)
    }

    /// A tool's input, whole, if it is within the limits.
    pub fn arguments(&self) -> serde_json::Result<Value> {
        let input = self.raw("tool_input").unwrap_or("{}");
        match crate::bulk::excess(input) {
            Some(limit) => Err(serde::de::Error::custom(limit)),
            None => serde_json::from_str(input),
        }
    }
}

/// Turns each escape of half a surrogate pair into U+FFFD, as JavaScript does when such text leaves
/// it. Every other byte keeps its position.
pub fn fix_surrogates(json: &str) -> Cow<'_, str> {
    const ESCAPE: usize = r"\u0000".len();
    let unit =
        |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let mut fixed = Cow::Borrowed(json);
    let mut read_to = 0;
    for (at, _) in json.match_indices('\\') {
        if at < read_to {
            continue;
        }
        read_to = at + 2;
        match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + ESCAPE), Some(0xDC00..=0xDFFF)) => {
                read_to = at + 2 * ESCAPE
            }
            Some(0xD800..=0xDFFF) => fixed.to_mut().replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
    }
    fixed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_fixed() {
        assert_eq!(
            fix_surrogates(r"\ud83d\ude00 \\ud800 \u00e9 \é"),
            r"\ud83d\ude00 \\ud800 \u00e9 \é"
        );
        assert_eq!(
            fix_surrogates(r"\ud83d\ud83d\ude00\uDE00\\\ud800"),
            r"\ufffd\ud83d\ude00\ufffd\\\ufffd"
        );
    }
}
