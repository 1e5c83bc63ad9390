//! A JavaScript pattern, run only where its literals allow a match.

use std::ops::Range;
use std::sync::OnceLock;

use regress::{Flags, Regex};
use serde::{Deserialize, Serialize};

use crate::needs::{self, Need, Numbers};
use crate::scan::{Prefilter, Stopped};
use crate::syntax;
use crate::text::Text;

/// In units. Windows bound what a quadratic pattern costs on a long text.
const WINDOW: usize = 100_000;
const OVERLAP: usize = 10_000;
/// Room for an assertion to see the character after the farthest one consumed.
const MARGIN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Letters {
    AnyCase,
    Exact,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pattern {
    dialect: Dialect,
    branches: Vec<Branch>,
    #[serde(skip)]
    whole: OnceLock<Option<Box<Regex>>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Dialect {
    letters: Letters,
    unicode: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Branch {
    source: String,
    need: Need,
    reach: u32,
    #[serde(skip)]
    regex: OnceLock<Option<Box<Regex>>>,
}

impl Pattern {
    pub fn new(source: &str, letters: Letters, numbers: &mut Numbers) -> Result<Self, regress::Error> {
        let source = without_flags(source);
        let dialect = Dialect { letters, unicode: source.contains(r"\u{") || source.contains(r"\p{") };
        dialect.compile(source)?;
        let branch = |(source, node)| Branch {
            source,
            need: Need::of(&node, 0, numbers),
            reach: needs::reach(&node),
            regex: OnceLock::new(),
        };
        let branches = syntax::branches(source, dialect.unicode).into_iter().map(branch).collect();
        Ok(Self { dialect, branches, whole: OnceLock::new() })
    }

    /// Where the first match starts.
    pub fn find(&self, text: &Text, prefilter: Prefilter) -> Result<Option<usize>, Stopped> {
        if prefilter == Prefilter::Off {
            let source = || self.branches.iter().map(|branch| branch.source.as_str()).collect::<Vec<_>>().join("|");
            let regex = self.whole.get_or_init(|| self.dialect.compile(&source()).ok().map(Box::new));
            return Ok(self.dialect.find(regex.as_ref().ok_or(Stopped)?, &text.units, 0));
        }
        let mut first = None;
        for branch in self.branches.iter().filter(|branch| branch.need.is_met(text)) {
            first = first.into_iter().chain(branch.find(text, self.dialect)?).min();
        }
        Ok(first)
    }
}

impl Branch {
    fn find(&self, text: &Text, dialect: Dialect) -> Result<Option<usize>, Stopped> {
        let stretch = |starts: Range<usize>| {
            text.offset(starts.start)
                ..text.offset(starts.end.saturating_add(self.reach as usize).saturating_add(MARGIN))
        };
        for window in
            needs::merge(self.need.starts(text).into_iter().map(stretch).collect()).into_iter().flat_map(windows)
        {
            let regex = self.regex.get_or_init(|| dialect.compile(&self.source).ok().map(Box::new));
            let regex = regex.as_ref().ok_or(Stopped)?;
            let is_second_half = text.units.get(window.start).is_some_and(|unit| (0xDC00..0xE000).contains(unit));
            let start = window.start.saturating_sub(is_second_half.into());
            if let Some(found) = dialect.find(regex, text.units.get(..window.end).ok_or(Stopped)?, start) {
                // The cut can pass for the end of a word or of the text, so the whole text has the last word.
                let is_cut = window.end < text.units.len();
                return Ok(if is_cut { dialect.find(regex, &text.units, found) } else { Some(found) });
            }
        }
        Ok(None)
    }
}

impl Dialect {
    fn compile(self, source: &str) -> Result<Regex, regress::Error> {
        let flags = Flags { icase: self.letters == Letters::AnyCase, unicode: self.unicode, ..Flags::default() };
        let points: Vec<u32> = if self.unicode {
            source.chars().map(u32::from).collect()
        } else {
            source.encode_utf16().map(u32::from).collect()
        };
        Regex::from_unicode(points.into_iter(), flags)
    }

    fn find(self, regex: &Regex, units: &[u16], start: usize) -> Option<usize> {
        let found = if self.unicode {
            regex.find_from_utf16(units, start).next()
        } else {
            regex.find_from_ucs2(units, start).next()
        };
        found.map(|found| found.start())
    }
}

fn windows(stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| start..stretch.end.min(start + WINDOW);
    std::iter::successors(Some(from(stretch.start)), move |last| {
        (last.end < stretch.end).then(|| from(last.end - OVERLAP))
    })
}

/// The format drops one leading group of flags without applying it.
fn without_flags(source: &str) -> &str {
    let split = source.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let is_flags = |flags: &str| !flags.is_empty() && flags.chars().all(|flag| "imsx".contains(flag));
    split.filter(|(flags, _)| is_flags(flags)).map_or(source, |(_, rest)| rest)
}
