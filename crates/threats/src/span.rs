//! How much of a text's outline a part of a pattern can take up.

use crate::catalogue::Word;
use crate::tree::{Gaps, Node};

const UNBOUNDED: u32 = u32::MAX;

/// Upper bounds. Most repeats have none in symbols, but stay within a word or a line.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub symbols: u32,
    pub spaces: u32,
    /// The spaces that hold a line feed.
    pub breaks: u32,
}

impl Span {
    /// What a node can consume. Looking ahead or behind consumes nothing.
    pub fn of(node: &Node) -> Self {
        match node {
            Node::Start | Node::Assertion | Node::Ahead(_) | Node::NotAhead | Node::Behind => {
                Self::default()
            }
            Node::Symbols(symbols) => Self::one(
                1,
                if symbols.contains(&b' ') {
                    Gaps::Any
                } else {
                    Gaps::None
                },
            ),
            Node::Class(set) => Self::one(
                1,
                if set >> b' ' & 1 == 1 {
                    Gaps::Any
                } else {
                    Gaps::None
                },
            ),
            // A character can be two units.
            Node::Foreign(_) => Self::one(2, Gaps::WithinLine),
            Node::Character(gaps) => Self::one(2, *gaps),
            Node::Unknown => Self {
                symbols: UNBOUNDED,
                spaces: UNBOUNDED,
                breaks: UNBOUNDED,
            },
            Node::Sequence(nodes) => nodes.iter().map(Self::of).fold(Self::default(), Self::then),
            Node::Choice(nodes) => nodes
                .iter()
                .map(Self::of)
                .fold(Self::default(), |a, b| a.zip(b, u32::max)),
            Node::Repeat { node, .. } if node.is_space() => Self::of(node),
            Node::Repeat { node, max, .. } => {
                let once = Self::of(node);
                once.zip(once, |bound, _| {
                    bound.saturating_mul(max.unwrap_or(UNBOUNDED))
                })
            }
        }
    }

    pub fn then(self, next: Self) -> Self {
        self.zip(next, u32::saturating_add)
    }

    /// To the end of the symbol that follows.
    pub fn and_one(self) -> Self {
        self.then(Self::one(1, Gaps::None))
    }

    pub fn words(self) -> [Word; 3] {
        [self.symbols, self.spaces, self.breaks].map(u32::to_le_bytes)
    }

    pub fn read(words: &[Word]) -> Self {
        let [symbols, spaces, breaks] = words
            .first_chunk()
            .map_or([UNBOUNDED; 3], |words| words.map(u32::from_le_bytes));
        Self {
            symbols,
            spaces,
            breaks,
        }
    }

    fn one(symbols: u32, gaps: Gaps) -> Self {
        Self {
            symbols,
            spaces: (gaps != Gaps::None).into(),
            breaks: (gaps == Gaps::Any).into(),
        }
    }

    fn zip(self, other: Self, join: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            symbols: join(self.symbols, other.symbols),
            spaces: join(self.spaces, other.spaces),
            breaks: join(self.breaks, other.breaks),
        }
    }
}
