//! What a set of characters in a pattern promises about the text that it matches.

use std::ops::RangeInclusive;

use crate::text::{fold, is_space, symbol};
use crate::tree::{Gaps, Node};

const MAX_CLASS: u32 = 6;

/// Any one character of these ranges, or any space.
pub fn one_of(ranges: &[(u32, u32)], has_space: bool) -> Node {
    let gaps = gaps(ranges, has_space);
    let size = ranges.iter().fold(0_u32, |size, (low, high)| {
        size.saturating_add(high.saturating_sub(*low) + 1)
    });
    // The long s and the Kelvin sign can match ASCII letters.
    let is_foreign = |&(low, high): &(u32, u32)| {
        low >= 0x80
            && ![0x130, 0x131, 0x17F, 0x212A]
                .iter()
                .any(|point| (low..=high).contains(point))
    };
    let is_foreign = !has_space && ranges.iter().all(is_foreign);
    // A rare space says more as itself than as a space.
    if size <= MAX_CLASS && !(is_foreign && gaps != Gaps::None) {
        let units = ranges
            .iter()
            .flat_map(|(low, high)| *low..=*high)
            .map(u16::try_from);
        if let Ok(units) = units.collect::<Result<Vec<_>, _>>() {
            let mut symbols: Vec<u8> = units
                .into_iter()
                .map(symbol)
                .chain(has_space.then_some(b' '))
                .collect();
            symbols.sort_unstable();
            symbols.dedup();
            return Node::Symbols(symbols);
        }
    }
    if is_foreign {
        Node::Foreign(first_units(ranges))
    } else if !has_space && ranges.iter().all(|(_, high)| *high < 0x80) {
        let symbols = ranges
            .iter()
            .flat_map(|(low, high)| *low..=*high)
            .map(|point| symbol(point as u16));
        Node::Class(symbols.fold(0, |set, symbol| set | 1 << symbol))
    } else {
        Node::Character(gaps)
    }
}

pub fn gaps(ranges: &[(u32, u32)], has_space: bool) -> Gaps {
    let units =
        |&(low, high): &(u32, u32)| (low..=high).map_while(|point| u16::try_from(point).ok());
    if has_space
        || ranges
            .iter()
            .any(|(low, high)| (*low..=*high).contains(&'\n'.into()))
    {
        Gaps::Any
    } else if ranges.iter().flat_map(units).any(is_space) {
        Gaps::WithinLine
    } else {
        Gaps::None
    }
}

/// The two cases of a letter beyond the basic plane share their first unit.
fn first_units(ranges: &[(u32, u32)]) -> Vec<RangeInclusive<u16>> {
    let first = |point: u32| {
        u16::try_from(point).map_or(0xD7C0_u16.saturating_add((point >> 10) as u16), fold)
    };
    let mut units: Vec<u16> = ranges
        .iter()
        .flat_map(|(low, high)| *low..=*high)
        .map(first)
        .collect();
    units.sort_unstable();
    let runs = units.chunk_by(|one, next| next - one <= 1);
    runs.filter_map(|run| Some(*run.first()?..=*run.last()?))
        .collect()
}
