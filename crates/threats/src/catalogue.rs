//! What all patterns of a pack share, in flat form, so that a cold process uses it without decoding
//! it.

use std::collections::BTreeMap;
use std::ops::Range;

use fst::raw::{Fst, Node, Output};

use crate::index::IndexError;

/// A `u32`, as the index stores it.
pub type Word = [u8; 4];

pub fn value(word: Word) -> usize {
    u32::from_le_bytes(word) as usize
}

/// Saturates, so that what is unbounded stays so.
pub fn word(value: usize) -> Word {
    u32::try_from(value).unwrap_or(u32::MAX).to_le_bytes()
}

/// A catalogue that is still being filled.
#[derive(Default)]
pub struct Draft {
    literals: BTreeMap<Vec<u8>, usize>,
    pub branches: Vec<Word>,
    pub sources: String,
}

impl Draft {
    pub fn number(&mut self, literal: Vec<u8>) -> usize {
        let next = self.literals.len();
        *self.literals.entry(literal).or_insert(next)
    }

    pub fn finish(self) -> Result<Catalogue, IndexError> {
        let literals = Fst::from_iter_map(
            self.literals
                .into_iter()
                .map(|(literal, number)| (literal, number as u64)),
        )
        .map_err(|error| IndexError::Build(error.to_string()))?;
        Ok(Catalogue {
            literals,
            branches: self.branches.into_flattened(),
            sources: self.sources.into_bytes(),
        })
    }
}

pub struct Catalogue {
    /// From each literal to its number.
    literals: Fst<Vec<u8>>,
    branches: Vec<u8>,
    sources: Vec<u8>,
}

impl Catalogue {
    pub fn sections(&self) -> [&[u8]; 3] {
        [self.literals.as_bytes(), &self.branches, &self.sources]
    }

    pub fn from_sections([literals, branches, sources]: [Vec<u8>; 3]) -> Result<Self, IndexError> {
        Ok(Self {
            literals: Fst::new(literals).map_err(|_| IndexError::Damaged)?,
            branches,
            sources,
        })
    }

    pub fn branches(&self) -> &[Word] {
        self.branches.as_chunks().0
    }

    pub fn source(&self, bytes: Range<usize>) -> Option<&str> {
        str::from_utf8(self.sources.get(bytes)?).ok()
    }

    pub fn literal_count(&self) -> usize {
        self.literals.len()
    }

    /// Reports the number and the end of every occurrence of a literal.
    pub fn search(&self, outline: &[u8], mut found: impl FnMut(usize, usize)) {
        let follow = |(node, number): (Node, Output), symbol| {
            let step = node.transition(node.find_input(symbol)?);
            Some((self.literals.node(step.addr), number.cat(step.out)))
        };
        let first_steps: Vec<_> = (0..=u8::MAX)
            .map(|symbol| follow((self.literals.root(), Output::zero()), symbol))
            .collect();
        for (start, first) in outline.iter().enumerate() {
            let mut state = first_steps[usize::from(*first)];
            let mut end = start + 1;
            while let Some((node, number)) = state {
                if node.is_final() {
                    found(number.cat(node.final_output()).value() as usize, end);
                }
                state = outline
                    .get(end)
                    .and_then(|symbol| follow((node, number), *symbol));
                end += 1;
            }
        }
    }
}
