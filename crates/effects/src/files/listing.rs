//! Searches through folders, as `find` makes them, and the bounded walk behind them.
//!
//! A search stays one hole, with its roots and its test, until something is done to the files. Only
//! then is the disk walked.

use std::collections::VecDeque;
use std::rc::Rc;

use super::{Follow, Located, MatchKind, disk};
use crate::FileKind;
use crate::context::Context;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, Glob, SymStr, SymString, holes, sym};

const MAX_ENTRIES: usize = 30_000;
/// Large, and made by tools: reported, but not entered.
const NOT_ENTERED: &[&str] = &[
    ".git",
    "node_modules",
    "target",
    ".venv",
    "venv",
    "__pycache__",
    ".next",
    ".cache",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// Each start as it was typed, and resolved.
    pub roots: Vec<(SymString, AbsPath)>,
    pub test: FileTest,
    pub min_depth: usize,
    pub max_depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileTest {
    Always,
    Name(Glob),
    Path(Glob),
    /// A test, given in lower case, that ignores letter case.
    AnyCase(Box<FileTest>),
    Regex(RegexTest),
    IsFolder,
    IsLink,
    IsEmpty,
    /// Such as the age or size: it may or may not hold.
    Maybe,
    Not(Box<FileTest>),
    All(Vec<FileTest>),
    Any(Vec<FileTest>),
}

#[derive(Clone, Debug)]
pub struct RegexTest(pub Rc<regex_lite::Regex>);

impl PartialEq for RegexTest {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// What a test can ask of an entry besides its path.
#[derive(Clone, Copy)]
pub struct FileInfo<'a> {
    kind: FileKind,
    /// Costs a look at the disk.
    is_empty: &'a dyn Fn() -> bool,
}

impl FileInfo<'_> {
    pub fn with_contents(kind: FileKind) -> Self {
        Self {
            kind,
            is_empty: &|| false,
        }
    }
}

impl FileTest {
    pub fn any_case(test: fn(Glob) -> Self, glob: &Glob) -> Self {
        Self::AnyCase(Box::new(test(glob.to_lowercase())))
    }

    fn holds(&self, typed: &SymStr, entry: FileInfo) -> Option<bool> {
        let fold = |tests: &[FileTest], decisive: bool| {
            let results: Vec<Option<bool>> =
                tests.iter().map(|test| test.holds(typed, entry)).collect();
            if results.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!results.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Always => Some(true),
            Self::Name(glob) => Some(glob.matches(typed.file_name())),
            Self::AnyCase(test) => test.holds(&typed.to_lowercase(), entry),
            Self::Path(glob) => Some(glob.matches(typed)),
            Self::Regex(pattern) => Some(pattern.0.is_match(typed)),
            Self::IsLink => Some(entry.kind == FileKind::Link),
            Self::IsFolder => Some(entry.kind == FileKind::Folder),
            // An empty thing holds no work and no secret.
            Self::IsEmpty => Some((entry.is_empty)()),
            Self::Maybe => None,
            Self::Not(test) => test.holds(typed, entry).map(|held| !held),
            Self::All(tests) => fold(tests, false),
            Self::Any(tests) => fold(tests, true),
        }
    }

    /// Whether it takes every file, whatever its name.
    pub fn takes_everything(&self) -> bool {
        [FileKind::File, FileKind::Folder]
            .into_iter()
            .any(|kind| self.holds(sym("./\u{1}"), FileInfo::with_contents(kind)) == Some(true))
    }

    /// The globs of which a name must match one, if there are such.
    pub fn names(&self) -> Option<Vec<&Glob>> {
        match self {
            Self::Name(glob) => Some(vec![glob]),
            Self::AnyCase(test) => test.names(),
            Self::All(tests) => tests.iter().find_map(Self::names),
            Self::Any(tests) => {
                let live = tests.iter().filter(|test| !test.is_never());
                live.map(Self::names)
                    .collect::<Option<Vec<_>>>()
                    .map(|names| names.concat())
            }
            _ => None,
        }
    }

    fn is_never(&self) -> bool {
        match self {
            Self::Any(tests) => tests.is_empty(),
            Self::All(tests) => tests.iter().any(Self::is_never),
            _ => false,
        }
    }
}

impl Listing {
    pub fn takes(&self, path: &AbsPath, entry: FileInfo) -> bool {
        self.roots.iter().any(|(typed, root)| {
            path.below(root).is_some_and(|rest| {
                let depth = rest.components().count();
                let shown = if rest.is_empty() || typed.is_empty() {
                    sym![typed, rest]
                } else {
                    typed.join(rest)
                };
                (self.min_depth..=self.max_depth).contains(&depth)
                    && self.test.holds(&shown, entry) != Some(false)
            })
        })
    }
}

/// What is below a folder, nearest first, until the budget of entries is spent. Links are not
/// followed.
pub fn walk(
    cx: &Context,
    root: &AbsPath,
    max_depth: usize,
    budget: &mut usize,
) -> Vec<(AbsPath, FileKind)> {
    let mut found = Vec::new();
    let mut folders = VecDeque::from([(root.to_owned(), 1)]);
    while let Some((folder, depth)) = folders
        .pop_front()
        .filter(|(_, depth)| *budget > 0 && *depth <= max_depth)
    {
        for (entry, kind) in disk::list(cx, &folder) {
            *budget = budget.saturating_sub(1);
            let path = folder.join(&entry);
            if kind == FileKind::Folder
                && !NOT_ENTERED.contains(&entry.as_str())
                && !["/proc", "/sys"].contains(&path.as_str())
            {
                folders.push_back((path.clone(), depth + 1));
            }
            found.push((path, kind));
        }
    }
    found
}

/// The files that a listing gives, each followed by `rest`, and one guess for each root.
pub(super) fn locate_found(
    cx: &Context,
    listing: &Listing,
    rest: &SymStr,
    follow: Follow,
) -> Vec<Located> {
    let mut found = Vec::new();
    for (_, root) in &listing.roots {
        if !root.has_root() {
            found.push(Located {
                named: root.clone(),
                path: root.clone(),
                match_kind: MatchKind::Unknown,
            });
            continue;
        }
        let guess = root.join(SymString::from_letter(holes::STAR));
        let is_ours = cx
            .host
            .layout()
            .projects
            .iter()
            .any(|project| root.is_within(project));
        // Outside the project the folder alone settles most questions, so a short look is enough.
        let mut budget = if is_ours {
            MAX_ENTRIES
        } else {
            MAX_ENTRIES / 10
        };
        let mut entries = walk(cx, root, listing.max_depth, &mut budget);
        entries.extend(disk::node(cx, root).map(|node| (root.clone(), node.kind())));
        let is_taken = |(path, kind): &(AbsPath, FileKind)| {
            listing.takes(
                path,
                FileInfo {
                    kind: *kind,
                    is_empty: &|| disk::node(cx, path) == Some(FileNode::File { size: 0 }),
                },
            )
        };
        for (path, _) in entries.into_iter().filter(is_taken) {
            let named = path.with_suffix(rest);
            found.push(Located {
                path: disk::resolve(cx, &named, follow == Follow::Target),
                named,
                match_kind: MatchKind::Found,
            });
        }
        let match_kind = if is_ours && budget == 0 {
            MatchKind::Unknown
        } else {
            MatchKind::Guess
        };
        found.push(Located {
            named: guess.clone(),
            path: guess,
            match_kind,
        });
    }
    found
}
