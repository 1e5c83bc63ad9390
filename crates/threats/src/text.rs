//! Text as the rules see it, and as the prefilter does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use unicode_normalization::UnicodeNormalization;

use crate::catalogue::Catalogue;
use crate::span::Span;
use crate::tree::Symbols;

const LOOK_ALIKES: &str = "ıǀɡΑΒΕΖΗΙΚΜΝΟΡΤΥΧαεκνορЅІЈАВЕКМНОРСТУХавекмнорстухѕіјһԁԛո";
const LOOK_LIKE: &str = "ilgABEZHIKMNOPTYXaekvopSIJABEKMHOPCTYXabekmhopctyxsijhdqn";

pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_invisible = |c: &char| matches!(u32::from(*c), 0x200B..=0x200F | 0x202A..=0x202E | 0x2060 | 0x2066..=0x2069 | 0x180E | 0xFEFF);
    let visible: String = text.nfkc().filter(|c| !is_invisible(c)).collect();
    if !visible
        .chars()
        .any(|c| matches!(u32::from(c), 0x370..=0x4FF | 0x131 | 0x1C0 | 0x578))
    {
        return visible.into();
    }
    let latin: HashMap<char, char> = LOOK_ALIKES.chars().zip(LOOK_LIKE.chars()).collect();
    visible
        .chars()
        .map(|c| latin.get(&c).copied().unwrap_or(c))
        .collect()
}

/// JavaScript's `\s`.
pub const fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// Units that a pattern could take for each other, by case, give the same; so may others.
pub fn fold(unit: u16) -> u16 {
    let upper = |c: char| c.to_uppercase().next().unwrap_or(c);
    let folded = |c: char| upper(upper(c).to_lowercase().next().unwrap_or(c));
    char::from_u32(unit.into())
        .and_then(|c| u16::try_from(folded(c)).ok())
        .unwrap_or(unit)
}

/// One byte for a UTF-16 unit, shared as in [`fold`].
pub fn symbol(unit: u16) -> u8 {
    match unit {
        _ if is_space(unit) => b' ',
        0..0x80 => (unit as u8).to_ascii_lowercase(),
        0xD800..0xE000 => 0xFF,
        _ => match fold(unit) {
            ascii @ 0..0x80 => (ascii as u8).to_ascii_lowercase(),
            other => 0x80 + (other % 127) as u8,
        },
    }
}

const ASCII_SYMBOLS: [u8; 128] = {
    let mut symbols = [0; 128];
    let mut unit = 0_u8;
    while unit < 128 {
        symbols[unit as usize] = if is_space(unit as u16) {
            b' '
        } else {
            unit.to_ascii_lowercase()
        };
        unit += 1;
    }
    symbols
};

/// A text, and where each literal occurs in its outline: its symbols, with each run of spaces as
/// one.
pub struct Text<'a> {
    pub catalogue: &'a Catalogue,
    pub units: Vec<u16>,
    outline: Vec<u8>,
    /// The place and the first unit of each symbol that follows several spaces. Between them,
    /// places and units keep step.
    jumps: Vec<(u32, u32)>,
    /// The places of the outline's spaces, and of those that hold a line feed.
    spaces: Vec<u32>,
    breaks: Vec<u32>,
    /// Each unit beyond ASCII, folded, with the end of its symbol. Sorted.
    foreign: Vec<(u16, u32)>,
    /// Each literal's list in `ends`. The first list is empty.
    lists: Vec<u32>,
    /// The end of each occurrence, in order.
    ends: Vec<Vec<u32>>,
}

impl<'a> Text<'a> {
    pub fn new(text: &str, catalogue: &'a Catalogue) -> Self {
        let mut units: Vec<u16> = if text.is_ascii() {
            text.bytes().map(u16::from).collect()
        } else {
            text.encode_utf16().collect()
        };
        units.shrink_to_fit();
        let mut outline = Vec::with_capacity(units.len());
        let mut jumps = Vec::new();
        let mut spaces = Vec::new();
        let mut breaks = Vec::new();
        let mut foreign = Vec::new();
        let mut spaces_in_a_row = 0_u32;
        for (unit, offset) in units.iter().copied().zip(0..) {
            let symbol = ASCII_SYMBOLS
                .get(usize::from(unit))
                .copied()
                .unwrap_or_else(|| symbol(unit));
            if symbol == b' ' {
                if spaces_in_a_row == 0 {
                    spaces.push(outline.len() as u32);
                    outline.push(symbol);
                }
                spaces_in_a_row += 1;
            } else {
                if spaces_in_a_row > 1 {
                    jumps.push((outline.len() as u32, offset));
                }
                outline.push(symbol);
                spaces_in_a_row = 0;
            }
            let end = outline.len() as u32;
            if unit == u16::from(b'\n') && breaks.last() != Some(&(end - 1)) {
                breaks.push(end - 1);
            } else if unit >= 0x80 {
                foreign.push((fold(unit), end));
            }
        }
        spaces.shrink_to_fit();
        foreign.shrink_to_fit();
        foreign.sort_unstable();
        let mut lists = vec![0_u32; catalogue.literal_count()];
        let mut ends = vec![Vec::new()];
        catalogue.search(&outline, |literal, end| {
            let Some(list) = lists.get_mut(literal) else {
                return;
            };
            if *list == 0 {
                *list = ends.len() as u32;
                ends.push(Vec::new());
            }
            ends[*list as usize].push(u32::try_from(end).unwrap_or(u32::MAX));
        });
        Self {
            catalogue,
            units,
            outline,
            jumps,
            spaces,
            breaks,
            foreign,
            lists,
            ends,
        }
    }

    fn all_ends(&self, literal: usize) -> &[u32] {
        self.lists
            .get(literal)
            .and_then(|list| self.ends.get(*list as usize))
            .map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, literal: usize) -> bool {
        self.lists.get(literal).is_some_and(|list| *list != 0)
    }

    /// Where a literal ends, for the occurrences whose last symbol is at one of these places.
    pub fn ends(&self, literal: usize, places: &Range<usize>) -> impl Iterator<Item = usize> {
        let ends = self.all_ends(literal);
        let first = ends.partition_point(|end| *end as usize <= places.start);
        ends.iter()
            .skip(first)
            .map(|end| *end as usize)
            .take_while(|end| *end <= places.end)
    }

    pub fn foreign_ends(&self, units: RangeInclusive<usize>) -> impl Iterator<Item = usize> {
        let first = self
            .foreign
            .partition_point(|(unit, _)| usize::from(*unit) < *units.start());
        let found = self
            .foreign
            .iter()
            .skip(first)
            .take_while(move |(unit, _)| units.contains(&usize::from(*unit)));
        found.map(|(_, end)| *end as usize)
    }

    /// Where `length` of these symbols in a row can end, within some places.
    pub fn run_ends(
        &self,
        places: Range<usize>,
        length: usize,
        symbols: Symbols,
    ) -> impl Iterator<Item = RangeInclusive<usize>> {
        let is_other = move |symbol: &u8| {
            symbols
                .checked_shr((*symbol).into())
                .is_none_or(|bit| bit & 1 == 0)
        };
        let outline = self.outline.get(..places.end).unwrap_or(&self.outline);
        let mut start = places.start;
        std::iter::from_fn(move || {
            // Looking from the far end skips most of the text.
            while let Some(other) = outline
                .get(start..start + length)?
                .iter()
                .rposition(is_other)
            {
                start += other + 1;
            }
            let first = start + length;
            let last = first
                + outline
                    .get(first..)?
                    .iter()
                    .take_while(|symbol| !is_other(symbol))
                    .count();
            start = last + 1;
            Some(first..=last)
        })
    }

    /// The first place from which a span can get to `end`. It may begin and end inside a run of
    /// spaces.
    pub fn earliest(&self, end: usize, span: Span) -> usize {
        let back = |places: &[u32], crossed: u32| {
            // Counting is wasted where the bound in symbols is as tight.
            if crossed >= span.symbols {
                return 0;
            }
            let passed = places.partition_point(|place| (*place as usize) + 1 < end);
            passed
                .checked_sub(crossed as usize + 1)
                .and_then(|at| places.get(at))
                .map_or(0, |place| *place as usize)
        };
        let by_symbols = end.saturating_sub(span.symbols as usize);
        by_symbols
            .max(back(&self.spaces, span.spaces))
            .max(back(&self.breaks, span.breaks))
    }

    /// The farthest end that a span can get to from before `limit`.
    pub fn latest(&self, limit: usize, span: Span) -> usize {
        let on = |places: &[u32], crossed: u32| {
            let passed = places.partition_point(|place| (*place as usize) < limit);
            places
                .get(passed.saturating_add(crossed as usize))
                .map_or(usize::MAX, |place| *place as usize + 1)
        };
        let by_symbols = limit.saturating_add(span.symbols as usize);
        by_symbols
            .min(on(&self.spaces, span.spaces))
            .min(on(&self.breaks, span.breaks))
    }

    /// From a place in the outline to one in the units.
    pub fn offset(&self, place: usize) -> usize {
        if place >= self.outline.len() {
            return self.units.len();
        }
        let (from, first) = self.jump(
            self.jumps
                .partition_point(|(from, _)| *from as usize <= place),
        );
        first + (place - from)
    }

    /// The place in the outline of the symbol that a unit belongs to.
    pub fn place(&self, offset: usize) -> usize {
        let passed = self
            .jumps
            .partition_point(|(_, first)| *first as usize <= offset);
        let (from, first) = self.jump(passed);
        let next = self
            .jumps
            .get(passed)
            .map_or(self.outline.len(), |(next, _)| *next as usize);
        (from + (offset - first)).min(next.saturating_sub(1))
    }

    /// The last of so many jumps.
    fn jump(&self, passed: usize) -> (usize, usize) {
        let last = passed.checked_sub(1).and_then(|last| self.jumps.get(last));
        last.map_or((0, 0), |(place, offset)| {
            (*place as usize, *offset as usize)
        })
    }

    pub fn line(&self, offset: usize) -> usize {
        1 + self
            .units
            .iter()
            .take(offset)
            .filter(|unit| **unit == u16::from(b'\n'))
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::Draft;

    #[test]
    fn places_and_units_correspond_across_runs_of_spaces() {
        let catalogue = Draft::default().finish().unwrap();
        for (written, firsts) in [
            ("", &[][..]),
            ("a b", &[0, 1, 2]),
            ("  a \n\té\u{a0} b  ", &[0, 2, 3, 6, 7, 9, 10]),
            ("   ", &[0]),
        ] {
            let text = Text::new(written, &catalogue);
            for at in 0..text.units.len() + 2 {
                assert_eq!(
                    text.offset(at),
                    firsts.get(at).copied().unwrap_or(text.units.len()),
                    "{written:?}"
                );
                assert_eq!(
                    text.place(at),
                    firsts
                        .partition_point(|first| *first <= at)
                        .saturating_sub(1)
                );
            }
        }
    }
}
