//! One alternative of a pattern: how a catalogue holds it, and where it matches.
//!
//! On a long line, backtracking takes cubic time to find that `A.*B.*C` does not match. So the
//! pieces between such gaps are matched on their own, from the last to the first, and the whole is
//! tried only where they line up.

use std::ops::Range;

use crate::catalogue::{Draft, Word, value, word};
use crate::needs::Need;
use crate::pattern::Engine;
use crate::prefilter::{self, Stored, intersect, merge};
use crate::scan::Stopped;
use crate::span::Span;
use crate::text::Text;
use crate::tree::{Node, Term};

/// In units. Starts are tried a window at a time, and see to the end of the next one, which bounds
/// what a quadratic pattern costs on a long text.
const WINDOW: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Search {
    /// Only where a match can start. The engine has no such mode, so the pattern gets an empty
    /// alternative: that matches wherever the rest does not, and so hands control back at each
    /// place.
    AtStarts,
    /// For one whose own match can be empty, or that could start almost anywhere.
    Onward,
    /// For one that matches at the start of the text if it matches at all.
    Once,
}

/// Stored as these words, then its need, the ends of its greedy gaps, and its pieces.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    /// Its source's start and end, its search, its regex's slot, and the lengths of its two lists.
    head: &'a [Word; 6],
    need: Stored<'a>,
    greedy_gaps: &'a [Word],
    pieces: &'a [Word],
}

struct Piece<'a> {
    /// To its start, from that of the match, and from that of the piece before.
    lead: Span,
    step: Span,
    branch: Branch<'a>,
}

/// Stores the branches of one pattern, whose source the draft holds from `origin` on.
pub struct Writer<'a> {
    pub draft: &'a mut Draft,
    pub origin: usize,
    pub slots: usize,
}

impl Writer<'_> {
    pub fn branch(&mut self, source: Range<usize>, terms: &[Term]) -> Vec<Word> {
        let node = Node::of(terms);
        let need = Need::of(&node, Span::default());
        let search = if !terms.is_empty() && terms.iter().all(|term| term.looks_anywhere_ahead) {
            Search::Once
        } else if node.can_be_empty() || need.is_everywhere() {
            Search::Onward
        } else {
            Search::AtStarts
        };
        let greedy_gaps = terms
            .iter()
            .filter(|term| term.node.is_gap() && term.is_greedy);
        let greedy_gaps: Vec<Word> = greedy_gaps
            .map(|term| word(self.origin + term.source.end))
            .collect();
        let pieces = if terms.iter().any(|term| term.node.is_gap()) {
            self.pieces(terms)
        } else {
            Vec::new()
        };
        let start = self.origin + source.start;
        let end = self.origin + source.end;
        let head = [
            start,
            end,
            search as usize,
            self.slots,
            greedy_gaps.len(),
            pieces.len(),
        ]
        .map(word);
        self.slots += 1;
        [
            head.to_vec(),
            prefilter::store(need, self.draft),
            greedy_gaps,
            pieces,
        ]
        .concat()
    }

    fn pieces(&mut self, terms: &[Term]) -> Vec<Word> {
        let mut words = Vec::new();
        let mut lead = Span::default();
        let mut step = Span::default();
        for run in terms.chunk_by(|one, next| one.node.is_gap() == next.node.is_gap()) {
            let (Some(first), Some(last)) = (run.first(), run.last()) else {
                continue;
            };
            let node = Node::of(run);
            if !first.node.is_gap()
                && !node.can_be_empty()
                && !Need::of(&node, Span::default()).is_everywhere()
            {
                words.extend([lead.words(), std::mem::take(&mut step).words()].concat());
                words.extend(self.branch(first.source.start..last.source.end, run));
            }
            lead = lead.then(Span::of(&node));
            step = step.then(Span::of(&node));
        }
        words
    }
}

impl<'a> Piece<'a> {
    fn take(words: &mut &'a [Word]) -> Option<Self> {
        let lead = Span::read(words.split_off(..3)?);
        let step = Span::read(words.split_off(..3)?);
        Some(Self {
            lead,
            step,
            branch: Branch::take(words)?,
        })
    }
}

impl<'a> Branch<'a> {
    /// Takes one from the front.
    pub fn take(words: &mut &'a [Word]) -> Option<Self> {
        let head: &[Word; 6] = words.split_off(..6)?.try_into().ok()?;
        let need = Stored::take(words)?;
        let greedy_gaps = words.split_off(..value(head[4]))?;
        let pieces = words.split_off(..value(head[5]))?;
        Some(Self {
            head,
            need,
            greedy_gaps,
            pieces,
        })
    }

    /// Where the first match starts.
    pub fn find(self, text: &Text, engine: Engine) -> Result<Option<usize>, Stopped> {
        if !self.need.is_met(text) {
            return Ok(None);
        }
        let starts = self
            .need
            .starts(text, std::iter::once(0..text.units.len() + 1).collect());
        let mut first = None;
        self.each_match(
            text,
            engine,
            self.lined_up(starts, text, engine)?,
            |start| {
                first = Some(start);
                Flow::Stop
            },
        )?;
        Ok(first)
    }

    fn search(self) -> Search {
        let searches = [Search::AtStarts, Search::Once];
        searches
            .into_iter()
            .find(|search| *search as usize == value(self.head[2]))
            .unwrap_or(Search::Onward)
    }

    /// Lazy gaps match at the same starts, and find a match without first running to the end of the
    /// line.
    fn expression(self, text: &Text) -> Option<String> {
        let cuts = self.greedy_gaps.iter().copied().map(value);
        let starts = [value(self.head[0])].into_iter().chain(cuts.clone());
        let ends = cuts.chain([value(self.head[1])]);
        let parts = starts
            .zip(ends)
            .map(|(start, end)| text.catalogue.source(start..end));
        let source = parts.collect::<Option<Vec<_>>>()?.join("?");
        Some(match self.search() {
            Search::AtStarts => source + "|",
            Search::Once => format!("^{source}"),
            Search::Onward => source,
        })
    }

    /// Those of these starts after which every piece matches in turn.
    fn lined_up(
        self,
        starts: Vec<Range<usize>>,
        text: &Text,
        engine: Engine,
    ) -> Result<Vec<Range<usize>>, Stopped> {
        let mut words = self.pieces;
        let pieces: Vec<Piece> = std::iter::from_fn(|| Piece::take(&mut words)).collect();
        let mut before_next: Option<Vec<Range<usize>>> = None;
        for Piece { lead, step, branch } in pieces.into_iter().rev() {
            let reached = merge(
                starts
                    .iter()
                    .map(|from| from.start..text.latest(from.end, lead.and_one()))
                    .collect(),
            );
            let among =
                before_next.map_or_else(|| reached.clone(), |places| intersect(&reached, &places));
            let mut before = Vec::new();
            branch.each_match(text, engine, branch.need.starts(text, among), |start| {
                let end = text.place(start) + 1;
                before.push(text.earliest(end, step.and_one())..end);
                Flow::Continue
            })?;
            before_next = Some(merge(before));
        }
        Ok(before_next.map_or_else(|| starts.clone(), |places| intersect(&starts, &places)))
    }

    /// Reports the unit at which each match starts. Only a search at starts finds those that
    /// overlap.
    fn each_match(
        self,
        text: &Text,
        engine: Engine,
        mut places: Vec<Range<usize>>,
        mut report: impl FnMut(usize) -> Flow,
    ) -> Result<(), Stopped> {
        let search = self.search();
        if let (Some(first), Search::Onward | Search::Once) = (places.first(), search) {
            places = std::iter::once(if search == Search::Once {
                0..1
            } else {
                first.start..usize::MAX
            })
            .collect();
        }
        let in_units =
            |places: Range<usize>| text.offset(places.start)..text.offset(places.end) + 1;
        for starts in places.into_iter().map(in_units).flat_map(windows) {
            let regex = engine.regex(value(self.head[3]), || self.expression(text))?;
            let is_whole = search == Search::Once;
            let seen = match text.units.get(..starts.end + WINDOW) {
                Some(window) if !is_whole => window,
                _ => &text.units,
            };
            let first_in = |units, from| {
                let settled = |found: Range<usize>| match search {
                    _ if found.start >= starts.end => Some(None),
                    Search::AtStarts if found.is_empty() => None,
                    _ => Some(Some(found.start)),
                };
                engine.find(regex, units, from, settled).flatten()
            };
            let mut from = starts
                .start
                .saturating_sub(engine.splits_character(&text.units, starts.start).into());
            while let Some(start) = first_in(seen, from) {
                // The cut can pass for the end of a word or of the text, so the whole text has the
                // last word.
                let is_cut = seen.len() < text.units.len();
                let Some(start) = (if is_cut {
                    first_in(&text.units, start)
                } else {
                    Some(start)
                }) else {
                    break;
                };
                if report(start) == Flow::Stop {
                    return Ok(());
                }
                from = start + 1 + usize::from(engine.splits_character(&text.units, start + 1));
            }
        }
        Ok(())
    }
}

#[derive(PartialEq)]
enum Flow {
    Continue,
    Stop,
}

fn windows(starts: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    starts
        .clone()
        .step_by(WINDOW)
        .map(move |start| start..starts.end.min(start + WINDOW))
}
