//! Edits other programs' settings so that every byte that is not changed stays as it was.
//!
//! [`tree`] tells where each value lies in the text, and an edit replaces those ranges alone. A
//! syntax tree that is printed again would reflow a file that is kept on one line.

mod json;
mod json_syntax;
mod string_list;
mod toml;
pub(crate) mod tree;

use std::ops::Range;

use interlock_core::text::without_bom;

pub(crate) use self::json::{JsonText, Step};
pub(crate) use self::json_syntax::{Syntax, TrailingCommas, json_tree};
pub(crate) use self::string_list::{Literal, StringList};
pub use self::toml::{edit_toml, parse_toml};

pub(crate) type Replacement = (Range<usize>, String);

/// A file's text. Positions do not count its byte-order mark.
#[derive(Clone)]
pub(crate) struct Source {
    bom: String,
    text: String,
}

impl Source {
    pub fn new(whole: &str) -> Self {
        let (bom, text) = whole.split_at(whole.len() - without_bom(whole).len());
        Self {
            bom: bom.to_owned(),
            text: text.to_owned(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_whole(self) -> String {
        self.bom + &self.text
    }

    /// Of two replacements that start at one place, the first stays first.
    pub fn spliced(&self, mut replacements: Vec<Replacement>) -> Self {
        replacements.sort_by_key(|(range, _)| range.start);
        let mut edited = self.clone();
        for (range, new) in replacements.into_iter().rev() {
            edited.text.replace_range(range, &new);
        }
        edited
    }

    pub fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    pub fn line_up_to(&self, position: usize) -> &str {
        let start = self.text[..position]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        &self.text[start..position]
    }

    /// What separates an item from the one at this position: a line of its own if that has one, or
    /// else a space.
    pub fn gap_before(&self, position: usize) -> String {
        let before = self.line_up_to(position);
        if before.trim().is_empty() {
            [self.newline(), before].concat()
        } else {
            " ".to_owned()
        }
    }
}
