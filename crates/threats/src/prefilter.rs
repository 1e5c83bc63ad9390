//! Holds a stored need against a text: whether a match is possible, and where it can start.

use std::ops::{Range, RangeInclusive};

use crate::catalogue::{Draft, Word, value, word};
use crate::needs::{Mark, Need};
use crate::span::Span;
use crate::text::Text;
use crate::tree::Symbols;

const NOTHING: u8 = 0;
const FOREIGN: u8 = 1;
const LITERAL: u8 = 2;
const ALL: u8 = 3;
const ANY: u8 = 4;
const RUN: u8 = 5;
const START: u8 = 6;

/// A [`Need`] as a catalogue holds it: one word with its kind and the length of its body, then the
/// body. That of a mark starts with its lead.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    kind: u8,
    body: &'a [Word],
}

pub fn store(need: Need, draft: &mut Draft) -> Vec<Word> {
    let mut each = |needs: Vec<Need>| {
        needs
            .into_iter()
            .flat_map(|need| store(need, draft))
            .collect::<Vec<_>>()
    };
    let (kind, body) = match need {
        Need::Nothing => (NOTHING, Vec::new()),
        Need::Start => (START, Vec::new()),
        Need::All(mut needs) => {
            // The rarest first, since the first that is not met ends the check.
            needs.sort_by_key(|need| std::cmp::Reverse(need.rarity()));
            (ALL, each(needs))
        }
        Need::Any(needs) => (ANY, each(needs)),
        Need::Mark { mark, lead } => {
            let (kind, values): (_, Vec<usize>) = match mark {
                Mark::OneOf(spellings) => (
                    LITERAL,
                    spellings.into_iter().map(|one| draft.number(one)).collect(),
                ),
                Mark::Foreign(units) => (
                    FOREIGN,
                    units
                        .iter()
                        .flat_map(|run| [*run.start(), *run.end()].map(usize::from))
                        .collect(),
                ),
                Mark::Run(length, symbols) => {
                    let set = symbols.to_le_bytes();
                    (
                        RUN,
                        [length.to_le_bytes()]
                            .iter()
                            .chain(set.as_chunks().0)
                            .copied()
                            .map(value)
                            .collect(),
                    )
                }
            };
            (
                kind,
                lead.words()
                    .into_iter()
                    .chain(values.into_iter().map(word))
                    .collect(),
            )
        }
    };
    if body.len() >= 1 << 24 {
        return vec![word(NOTHING.into())];
    }
    std::iter::once(word(body.len() << 8 | usize::from(kind)))
        .chain(body)
        .collect()
}

impl<'a> Stored<'a> {
    /// Takes one from the front.
    pub fn take(words: &mut &'a [Word]) -> Option<Self> {
        let head = *words.split_off_first()?;
        Some(Self {
            kind: head[0],
            body: words.split_off(..value(head) >> 8)?,
        })
    }

    fn parts(self) -> impl Iterator<Item = Self> {
        let mut rest = self.body;
        std::iter::from_fn(move || Self::take(&mut rest))
    }

    fn lead(self) -> Span {
        Span::read(self.body)
    }

    fn values(self) -> &'a [Word] {
        self.body.get(3..).unwrap_or_default()
    }

    fn foreign_ends(self, text: &Text) -> impl Iterator<Item = usize> {
        self.values()
            .as_chunks()
            .0
            .iter()
            .flat_map(|[low, high]| text.foreign_ends(value(*low)..=value(*high)))
    }

    /// A first look, which takes no account of places or of runs.
    pub fn is_met(self, text: &Text) -> bool {
        match self.kind {
            FOREIGN => self.foreign_ends(text).next().is_some(),
            LITERAL => self.values().iter().any(|number| text.has(value(*number))),
            ALL => self.parts().all(|need| need.is_met(text)),
            ANY => self.parts().any(|need| need.is_met(text)),
            _ => true,
        }
    }

    fn run_ends(
        self,
        text: &Text,
        places: Range<usize>,
    ) -> impl Iterator<Item = RangeInclusive<usize>> {
        let (length, set) = self.values().split_first().unwrap_or((&[0; 4], &[]));
        let symbols = set
            .as_flattened()
            .try_into()
            .map_or(Symbols::MAX, Symbols::from_le_bytes);
        text.run_ends(places, value(*length), symbols)
    }

    /// Which of these places in the outline a match can start at. Both are in order.
    pub fn starts(self, text: &Text, among: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let before = |end| text.earliest(end, self.lead())..end;
        let stretches = || {
            merge(
                among
                    .iter()
                    .map(|starts| starts.start..text.latest(starts.end, self.lead()))
                    .collect(),
            )
        };
        let starts = match self.kind {
            _ if among.is_empty() => return among,
            START => std::iter::once(0..1).collect(),
            LITERAL => {
                let stretches = stretches();
                let numbers = self
                    .values()
                    .iter()
                    .copied()
                    .map(value)
                    .filter(|number| text.has(*number));
                let ends = numbers.flat_map(|number| {
                    stretches
                        .iter()
                        .flat_map(move |part| text.ends(number, part))
                });
                ends.map(before).collect()
            }
            FOREIGN => self.foreign_ends(text).map(before).collect(),
            RUN => {
                let runs = stretches()
                    .into_iter()
                    .flat_map(|stretch| self.run_ends(text, stretch));
                runs.map(|ends| before(*ends.start()).start..*ends.end())
                    .collect()
            }
            ALL => {
                return self
                    .parts()
                    .fold(among, |among, need| need.starts(text, among));
            }
            ANY => {
                let possible = self.parts().filter(|need| need.is_met(text));
                possible
                    .flat_map(|need| need.starts(text, among.clone()))
                    .collect()
            }
            _ => return among,
        };
        intersect(&among, &merge(starts))
    }
}

pub fn merge(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

pub fn intersect(left: &[Range<usize>], right: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut both = Vec::new();
    for one in left {
        let first = right.partition_point(|other| other.end <= one.start);
        let overlapping = right
            .iter()
            .skip(first)
            .take_while(|other| other.start < one.end);
        both.extend(overlapping.map(|other| one.start.max(other.start)..one.end.min(other.end)));
    }
    both
}
