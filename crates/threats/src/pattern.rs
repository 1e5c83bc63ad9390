//! A JavaScript pattern, run only where its literals allow a match.

use std::ops::Range;
use std::sync::OnceLock;

use regress::{Flags, Regex};
use serde::{Deserialize, Serialize};

use crate::branch::{Branch, Writer};
use crate::catalogue::Draft;
use crate::scan::{Prefilter, Stopped};
use crate::syntax;
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Letters {
    AnyCase,
    Exact,
}

type Compiled = OnceLock<Option<Box<Regex>>>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pattern {
    dialect: Dialect,
    /// Where the catalogue holds its text, and its alternatives.
    source: Range<usize>,
    branches: Range<usize>,
    /// How many regexes its alternatives have. The whole has one more.
    slots: usize,
    #[serde(skip)]
    compiled: OnceLock<Box<[Compiled]>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Dialect {
    letters: Letters,
    unicode: bool,
}

/// Compiles and runs the parts of one pattern.
#[derive(Clone, Copy)]
pub struct Engine<'a>(&'a Pattern);

impl Pattern {
    pub fn new(source: &str, letters: Letters, draft: &mut Draft) -> Result<Self, regress::Error> {
        let source = without_flags(source);
        let dialect = Dialect {
            letters,
            unicode: source.contains(r"\u{") || source.contains(r"\p{"),
        };
        dialect.compile(source)?;
        let origin = draft.sources.len();
        let first = draft.branches.len();
        draft.sources += source;
        let mut writer = Writer {
            draft,
            origin,
            slots: 0,
        };
        for (source, terms) in syntax::branches(source, dialect.unicode) {
            let words = writer.branch(source, &terms);
            writer.draft.branches.extend(words);
        }
        let source = origin..origin + source.len();
        let branches = first..writer.draft.branches.len();
        Ok(Self {
            dialect,
            source,
            branches,
            slots: writer.slots,
            compiled: OnceLock::new(),
        })
    }

    /// Where the first match starts.
    pub fn find(&self, text: &Text, prefilter: Prefilter) -> Result<Option<usize>, Stopped> {
        let engine = Engine(self);
        if prefilter == Prefilter::Off {
            let regex = engine.regex(self.slots, || {
                text.catalogue
                    .source(self.source.clone())
                    .map(str::to_owned)
            })?;
            return Ok(engine.find(regex, &text.units, 0, |found| Some(found.start)));
        }
        let mut words = text
            .catalogue
            .branches()
            .get(self.branches.clone())
            .ok_or(Stopped)?;
        let mut first = None;
        while let Some(branch) = Branch::take(&mut words) {
            first = first.into_iter().chain(branch.find(text, engine)?).min();
        }
        Ok(first)
    }
}

impl<'a> Engine<'a> {
    pub fn regex(
        self,
        slot: usize,
        source: impl FnOnce() -> Option<String>,
    ) -> Result<&'a Regex, Stopped> {
        let slots = self
            .0
            .compiled
            .get_or_init(|| (0..=self.0.slots).map(|_| OnceLock::new()).collect());
        let compile = || self.0.dialect.compile(&source()?).ok().map(Box::new);
        slots
            .get(slot)
            .and_then(|slot| slot.get_or_init(compile).as_deref())
            .ok_or(Stopped)
    }

    /// What `pick` first makes of the matches from `start` on.
    pub fn find<T>(
        self,
        regex: &Regex,
        units: &[u16],
        start: usize,
        pick: impl Fn(Range<usize>) -> Option<T>,
    ) -> Option<T> {
        if self.0.dialect.unicode {
            regex
                .find_from_utf16(units, start)
                .find_map(|found| pick(found.range))
        } else {
            regex
                .find_from_ucs2(units, start)
                .find_map(|found| pick(found.range))
        }
    }

    /// Without the `u` flag, each half of a surrogate pair is a character.
    pub fn splits_character(self, units: &[u16], offset: usize) -> bool {
        self.0.dialect.unicode
            && units
                .get(offset)
                .is_some_and(|unit| (0xDC00..0xE000).contains(unit))
    }
}

impl Dialect {
    fn compile(self, source: &str) -> Result<Regex, regress::Error> {
        let flags = Flags {
            icase: self.letters == Letters::AnyCase,
            unicode: self.unicode,
            ..Flags::default()
        };
        let points: Vec<u32> = if self.unicode {
            source.chars().map(u32::from).collect()
        } else {
            source.encode_utf16().map(u32::from).collect()
        };
        Regex::from_unicode(points.into_iter(), flags)
    }
}

/// The format drops one leading group of flags without applying it.
fn without_flags(source: &str) -> &str {
    let split = source
        .strip_prefix("(?")
        .and_then(|rest| rest.split_once(')'));
    let is_flags =
        |flags: &str| !flags.is_empty() && flags.chars().all(|flag| "imsx".contains(flag));
    split
        .filter(|(flags, _)| is_flags(flags))
        .map_or(source, |(_, rest)| rest)
}
