//! The outline of a JavaScript pattern: enough to tell what a match must contain. It never decides
//! a match, and whatever it does not understand becomes a node that promises nothing.

use std::ops::Range;

use crate::class::{gaps, one_of};
use crate::tree::{Gaps, Node, Term};

const MAX_DEPTH: usize = 64;

enum Member {
    Point(u32),
    Space,
    Set(&'static [(u32, u32)]),
    Other(Gaps),
}

/// The alternatives of a valid pattern, each with the bytes of its source.
pub fn branches(source: &str, unicode: bool) -> Vec<(Range<usize>, Vec<Term>)> {
    let units: Vec<u16> = source.encode_utf16().collect();
    let may_capture = source
        .match_indices('(')
        .any(|(at, _)| !source[at..].starts_with("(?:"));
    let mut parser = Parser {
        units: &units,
        at: 0,
        unicode,
        may_capture,
        has_references: false,
    };
    let whole = |node| {
        let source = 0..source.len();
        vec![(
            source.clone(),
            vec![Term {
                node,
                source,
                is_greedy: false,
                looks_anywhere_ahead: false,
            }],
        )]
    };
    let branches = parser.branches(0);
    let is_whole = parser.at == units.len();
    let (Some(mut branches), true) = (branches, is_whole) else {
        return whole(Node::Unknown);
    };
    if parser.has_references {
        // Splitting would renumber the groups.
        return whole(Node::Choice(
            branches.iter().map(|(_, terms)| Node::of(terms)).collect(),
        ));
    }
    let mut bytes: Vec<usize> = source
        .char_indices()
        .flat_map(|(at, c)| vec![at; c.len_utf16()])
        .collect();
    bytes.push(source.len());
    for (source, terms) in &mut branches {
        for units in terms
            .iter_mut()
            .map(|term| &mut term.source)
            .chain([source])
        {
            *units = bytes[units.start]..bytes[units.end];
        }
    }
    branches
}

struct Parser<'a> {
    units: &'a [u16],
    at: usize,
    unicode: bool,
    may_capture: bool,
    has_references: bool,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.units
            .get(self.at)
            .map(|unit| char::from_u32((*unit).into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = text
            .bytes()
            .zip(self.at..)
            .all(|(byte, at)| self.units.get(at) == Some(&byte.into()));
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn point(&mut self) -> Option<u32> {
        let rest = self.units.get(self.at..)?;
        let decoded = char::decode_utf16(rest.iter().copied()).next()?;
        let pair = if self.unicode { decoded.ok() } else { None };
        self.at += pair.map_or(1, char::len_utf16);
        pair.map(u32::from).or(rest.first().copied().map(u32::from))
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let mut number = None;
        for _ in 0..most_digits {
            let Some(digit) = self.peek().and_then(|next| next.to_digit(radix)) else {
                break;
            };
            number = Some(
                number
                    .unwrap_or(0_u32)
                    .saturating_mul(radix)
                    .saturating_add(digit),
            );
            self.at += 1;
        }
        number
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let start = self.at;
        let number = self.number(16, digits);
        if self.at == start + digits {
            number
        } else {
            None
        }
    }

    fn skip_past(&mut self, end: &str) -> Option<()> {
        while !self.eat(end) {
            self.point()?;
        }
        Some(())
    }

    /// Sources are in units. An alternative that is one plain group gives those inside it.
    fn branches(&mut self, depth: usize) -> Option<Vec<(Range<usize>, Vec<Term>)>> {
        let mut branches = Vec::new();
        loop {
            let start = self.at;
            let terms = self.terms(depth)?;
            let end = std::mem::replace(&mut self.at, start);
            let is_group = terms.len() == 1 && self.units.get(end - 1) == Some(&b')'.into());
            if is_group && (self.eat("(?:") || (self.eat("(") && self.peek() != Some('?'))) {
                branches.extend(self.branches(depth + 1)?);
            } else {
                branches.push((start..end, terms));
            }
            self.at = end;
            if !self.eat("|") {
                return Some(branches);
            }
        }
    }

    fn terms(&mut self, depth: usize) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            let start = self.at;
            let skips_anything = self.eat(r"(?=[\s\S]*");
            self.at = start;
            let (node, is_greedy) = match (self.atom(depth)?, self.bounds()) {
                (node, Some((min, max))) => (
                    Node::Repeat {
                        node: Box::new(node),
                        min,
                        max,
                    },
                    !self.eat("?"),
                ),
                (node, None) => (node, false),
            };
            let is_one_way =
                matches!(&node, Node::Ahead(inner) if matches!(**inner, Node::Sequence(_)));
            terms.push(Term {
                node,
                source: start..self.at,
                is_greedy,
                looks_anywhere_ahead: skips_anything && is_one_way,
            });
        }
        Some(terms)
    }

    fn sequence(&mut self, depth: usize) -> Option<Node> {
        Some(Node::in_turn(
            self.terms(depth)?.into_iter().map(|term| term.node),
        ))
    }

    fn bounds(&mut self) -> Option<(u32, Option<u32>)> {
        for (sign, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(sign) {
                return Some(bounds);
            }
        }
        let start = self.at;
        if self.eat("{")
            && let Some(min) = self.number(10, usize::MAX)
        {
            let max = if self.eat(",") {
                self.number(10, usize::MAX)
            } else {
                Some(min)
            };
            if self.eat("}") {
                return Some((min, max));
            }
        }
        // A bare brace is an ordinary character.
        self.at = start;
        None
    }

    fn atom(&mut self, depth: usize) -> Option<Node> {
        if self.eat("(") {
            self.group(depth + 1)
        } else if self.eat("[") {
            self.class()
        } else if self.eat(".") {
            Some(Node::Character(Gaps::WithinLine))
        } else if self.eat("^") {
            Some(Node::Start)
        } else if ["$", r"\b", r"\B"].iter().any(|sign| self.eat(sign)) {
            Some(Node::Assertion)
        } else if self.eat(r"\") {
            if self.peek()?.is_ascii_digit() {
                let start = self.at;
                return Some(match self.number(10, usize::MAX)? {
                    // With no group to refer to, it is octal.
                    point @ 0..8 if !self.may_capture && self.at == start + 1 => {
                        one_of(&[(point, point)], false)
                    }
                    _ => {
                        self.has_references = true;
                        Node::Unknown
                    }
                });
            }
            Some(match self.escape()? {
                Member::Point(point) => one_of(&[(point, point)], false),
                Member::Space => one_of(&[], true),
                Member::Set(ranges) => one_of(ranges, false),
                Member::Other(gaps) => Node::Character(gaps),
            })
        } else {
            let point = self.point()?;
            Some(one_of(&[(point, point)], false))
        }
    }

    fn group(&mut self, depth: usize) -> Option<Node> {
        let wrap: fn(Box<Node>) -> Node = if self.eat("?=") {
            Node::Ahead
        } else if self.eat("?!") {
            |_| Node::NotAhead
        } else if self.eat("?<=") || self.eat("?<!") {
            |_| Node::Behind
        } else {
            if self.eat("?<") {
                self.skip_past(">")?;
            } else if !self.eat("?:") && self.eat("?") {
                return None;
            }
            |node| *node
        };
        if depth > MAX_DEPTH {
            return None;
        }
        let mut choices = vec![self.sequence(depth)?];
        while self.eat("|") {
            choices.push(self.sequence(depth)?);
        }
        let node = if choices.len() == 1 {
            choices.pop()?
        } else {
            Node::Choice(choices)
        };
        self.eat(")").then(|| wrap(Box::new(node)))
    }

    fn escape(&mut self) -> Option<Member> {
        let point = self.point()?;
        Some(Member::Point(
            match char::from_u32(point).unwrap_or_default() {
                's' => return Some(Member::Space),
                'd' => return Some(Member::Set(&[(0x30, 0x39)])),
                'w' => {
                    return Some(Member::Set(&[
                        (0x30, 0x39),
                        (0x41, 0x5A),
                        (0x5F, 0x5F),
                        (0x61, 0x7A),
                    ]));
                }
                'S' => return Some(Member::Other(Gaps::None)),
                'D' | 'W' => return Some(Member::Other(Gaps::Any)),
                'p' | 'P' if self.unicode => {
                    return self.skip_past("}").map(|()| Member::Other(Gaps::Any));
                }
                'c' | 'k' | '0'..='9' => return None,
                'b' => 8,
                't' => 9,
                'n' => 10,
                'v' => 11,
                'f' => 12,
                'r' => 13,
                'x' => self.hex(2)?,
                'u' if self.unicode && self.eat("{") => {
                    let code = self.number(16, usize::MAX)?;
                    if !self.eat("}") {
                        return None;
                    }
                    code
                }
                // Under `u`, two escaped surrogates are one character.
                'u' => self
                    .hex(4)
                    .filter(|unit| !self.unicode || char::from_u32(*unit).is_some())?,
                _ => point,
            },
        ))
    }

    fn member(&mut self) -> Option<Member> {
        if self.eat(r"\") {
            self.escape()
        } else {
            self.point().map(Member::Point)
        }
    }

    fn class(&mut self) -> Option<Node> {
        let is_negated = self.eat("^");
        let mut has_space = false;
        let mut open = None;
        let mut ranges = Vec::new();
        while !self.eat("]") {
            let first = self.member()?;
            let is_range = self.units.get(self.at + 1) != Some(&b']'.into()) && self.eat("-");
            let second = if is_range { Some(self.member()?) } else { None };
            if let (Member::Point(low), Some(Member::Point(high))) = (&first, &second) {
                ranges.push((*low, *high));
                continue;
            }
            // Beside a set, a dash is itself.
            for member in [
                Some(first),
                is_range.then_some(Member::Point('-'.into())),
                second,
            ]
            .into_iter()
            .flatten()
            {
                match member {
                    Member::Point(point) => ranges.push((point, point)),
                    Member::Space => has_space = true,
                    Member::Set(set) => ranges.extend(set),
                    Member::Other(gaps) => open = open.max(Some(gaps)),
                }
            }
        }
        Some(match (is_negated, open) {
            (true, _) if has_space => Node::Character(Gaps::None),
            (true, _) if gaps(&ranges, false) == Gaps::Any => Node::Character(Gaps::WithinLine),
            (true, _) => Node::Character(Gaps::Any),
            (false, Some(open)) => Node::Character(open.max(gaps(&ranges, has_space))),
            (false, None) => one_of(&ranges, has_space),
        })
    }
}
