//! Edits a list of strings at its start. JSON and TOML write such lists alike.

use std::ops::Range;

use super::tree::{Node, Shape};
use super::{Replacement, Source};

pub(crate) struct Literal {
    pub text: String,
    pub span: Range<usize>,
}

pub(crate) struct StringList {
    pub span: Range<usize>,
    pub words: Vec<Literal>,
}

impl Literal {
    pub fn of(node: &Node) -> Option<Self> {
        Some(Self {
            text: node.text()?.to_owned(),
            span: node.span.clone(),
        })
    }
}

impl StringList {
    pub fn of(node: &Node) -> Option<Self> {
        let Shape::List(elements) = &node.shape else {
            return None;
        };
        Some(Self {
            span: node.span.clone(),
            words: elements.iter().map(Literal::of).collect::<Option<_>>()?,
        })
    }

    pub fn prepending(&self, source: &Source, literals: &[String]) -> Replacement {
        let Some(first) = self.words.first().map(|word| word.span.start) else {
            let inside = self.span.start + 1;
            return (inside..inside, literals.join(", "));
        };
        let separator = format!(",{}", source.gap_before(first));
        (first..first, literals.join(&separator) + &separator)
    }

    /// Each word goes with its comma. A comment after it stays.
    pub fn dropping(&self, text: &str, count: usize) -> Vec<Replacement> {
        let cut = |(position, word): (usize, &Literal)| {
            let next = self.words.get(position + 1).map(|next| next.span.start);
            let end = next.unwrap_or(self.span.end - 1);
            let gap = &text[word.span.end..end];
            let kept = match gap.trim_start().strip_prefix(',') {
                Some(rest) => rest.trim_start(),
                None if next.is_none() => gap,
                None => "",
            };
            (word.span.start..end, kept.to_owned())
        };
        self.words.iter().enumerate().take(count).map(cut).collect()
    }
}
