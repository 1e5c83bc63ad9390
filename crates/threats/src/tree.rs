//! The outline of a pattern, as [`crate::syntax`] reads it.

use std::ops::{Range, RangeInclusive};

#[derive(Clone)]
pub enum Node {
    /// One unit, which has one of these symbols.
    Symbols(Vec<u8>),
    /// One character beyond ASCII, whose first unit, folded, is in one of these ranges.
    Foreign(Vec<RangeInclusive<u16>>),
    /// One unit that has one of these symbols: too many to spell out.
    Class(Symbols),
    Character(Gaps),
    /// The start of the text.
    Start,
    Assertion,
    Ahead(Box<Node>),
    NotAhead,
    Behind,
    Unknown,
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        node: Box<Node>,
        min: u32,
        max: Option<u32>,
    },
}

/// One bit for each symbol in ASCII.
pub type Symbols = u128;

/// The white space that a character can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gaps {
    None,
    WithinLine,
    Any,
}

/// One step of an alternative.
pub struct Term {
    pub node: Node,
    /// In bytes.
    pub source: Range<usize>,
    pub is_greedy: bool,
    /// It only asks that something comes later in the text, however far.
    pub looks_anywhere_ahead: bool,
}

impl Node {
    pub fn of(terms: &[Term]) -> Self {
        Self::in_turn(terms.iter().map(|term| term.node.clone()))
    }

    pub fn in_turn(nodes: impl Iterator<Item = Self>) -> Self {
        Self::Sequence(
            nodes
                .flat_map(|node| {
                    if let Self::Sequence(inner) = node {
                        inner
                    } else {
                        vec![node]
                    }
                })
                .collect(),
        )
    }

    /// Whether it is like `.*`.
    pub fn is_gap(&self) -> bool {
        let crosses_words =
            |node: &Self| matches!(node, Self::Character(Gaps::WithinLine | Gaps::Any));
        matches!(self, Self::Repeat { node, max: None, .. } if crosses_words(node))
    }

    pub fn is_space(&self) -> bool {
        matches!(self, Self::Symbols(symbols) if symbols == b" ")
    }

    pub fn can_be_empty(&self) -> bool {
        match self {
            Self::Symbols(_) | Self::Foreign(_) | Self::Class(_) | Self::Character(_) => false,
            Self::Sequence(nodes) => nodes.iter().all(Self::can_be_empty),
            Self::Choice(nodes) => nodes.iter().any(Self::can_be_empty),
            Self::Repeat { node, min, .. } => *min == 0 || node.can_be_empty(),
            Self::Start
            | Self::Assertion
            | Self::Ahead(_)
            | Self::NotAhead
            | Self::Behind
            | Self::Unknown => true,
        }
    }
}
