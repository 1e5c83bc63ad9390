//! Symbolic text: text that is known only in part.
//!
//! It is a string in which some private-use letters have a meaning: [holes](super::holes), unquoted
//! glob characters, and the shell's marks. Raw text could hold the same letters and so forge a
//! hole, which is why it only gets in through [`SymString::from_outside`]. The other way is
//! harmless, so symbolic text can be read as a `str`, for tests such as `starts_with`. The methods
//! that cut or change it are repeated here, and give symbolic text too.

use std::borrow::Borrow;
use std::ops::{Add, AddAssign, Deref, Index};

use std::slice::SliceIndex;

use interlock_core::text::shell_quote;
use ref_cast::{RefCastCustom, ref_cast_custom};

use super::holes::{GLOB, UNKNOWN, is_glob, is_hole, is_word};
use super::needle::Needle;

/// No letter from here up is taken from outside.
const FIRST_RESERVED: char = '\u{FFFF0}';

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, RefCastCustom)]
#[repr(transparent)]
pub struct SymStr(str);

/// The owned form of [`SymStr`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymString(String);

/// Text that is written in this crate.
pub const fn sym(literal: &'static str) -> &'static SymStr {
    SymStr::from_encoded(literal)
}

/// Puts [`Piece`]s together. Unlike `format!`, it takes no raw text.
macro_rules! concat_pieces {
    ($($piece:expr),+ $(,)?) => {{
        let mut text = $crate::value::SymString::new();
        $(text += &$piece;)+
        text
    }};
}
pub(crate) use concat_pieces as sym;

impl SymStr {
    /// Takes back what code that knows only `str`, such as a parser, has made of symbolic text.
    /// Never for raw text.
    #[ref_cast_custom]
    pub const fn from_encoded(text: &str) -> &Self;

    pub const fn as_str(&self) -> &str {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_known(&self) -> bool {
        self.is_ascii() || !self.contains(is_hole)
    }

    /// Whether the only holes are plain words.
    pub fn is_known_but_for_words(&self) -> bool {
        !self.contains(|letter| is_hole(letter) && !is_word(letter))
    }

    /// Whether the text has neither a hole nor a live glob.
    pub fn is_exact(&self) -> bool {
        !self.contains(|letter| is_hole(letter) || is_glob(letter))
    }

    /// The text with its glob characters as they were typed, so that they match no files.
    pub fn without_globs(&self) -> SymString {
        let typed = |letter| {
            GLOB.iter()
                .find(|(_, live)| *live == letter)
                .map_or(letter, |(typed, _)| *typed)
        };
        self.map_letters(typed)
    }

    /// The text with its `*`, `?` and `[..]` set to match files.
    pub fn with_globs(&self) -> SymString {
        let has_class = self
            .find('[')
            .is_some_and(|start| self.0[start..].contains(']'));
        let live = |letter| {
            GLOB.iter()
                .find(|(typed, _)| *typed == letter && (letter != '[' || has_class))
        };
        self.map_letters(|letter| live(letter).map_or(letter, |(_, live)| *live))
    }

    /// For people: every hole is a `*`.
    pub fn shown(&self) -> String {
        self.with_holes_as('*')
    }

    /// Raw text, with this letter for each unknown part.
    pub fn with_holes_as(&self, letter: char) -> String {
        self.without_globs()
            .0
            .replace(is_hole, letter.encode_utf8(&mut [0; 4]))
    }

    pub fn shell_quoted(&self) -> SymString {
        self.rewrite(shell_quote)
    }

    pub fn map_letters(&self, change: impl FnMut(char) -> char) -> SymString {
        SymString(self.chars().map(change).collect())
    }

    /// Applies a function on `str` that adds no text from outside.
    pub fn rewrite(&self, change: impl FnOnce(&str) -> String) -> SymString {
        SymString(change(&self.0))
    }
}

/// As on `str`.
impl SymStr {
    pub fn split(&self, needle: impl Needle) -> impl Iterator<Item = &Self> {
        needle.split(&self.0).map(Self::from_encoded)
    }

    pub fn rsplit(&self, needle: impl Needle) -> impl Iterator<Item = &Self> {
        needle.rsplit(&self.0).map(Self::from_encoded)
    }

    pub fn split_once(&self, needle: impl Needle) -> Option<(&Self, &Self)> {
        needle.split_once(&self.0).map(pair)
    }

    pub fn rsplit_once(&self, needle: impl Needle) -> Option<(&Self, &Self)> {
        needle.rsplit_once(&self.0).map(pair)
    }

    pub fn strip_prefix(&self, needle: impl Needle) -> Option<&Self> {
        needle.strip_prefix(&self.0).map(Self::from_encoded)
    }

    pub fn strip_suffix(&self, needle: impl Needle) -> Option<&Self> {
        needle.strip_suffix(&self.0).map(Self::from_encoded)
    }

    pub fn trim_start_matches(&self, needle: impl Needle) -> &Self {
        Self::from_encoded(needle.trim_start_matches(&self.0))
    }

    pub fn trim_end_matches(&self, needle: impl Needle) -> &Self {
        Self::from_encoded(needle.trim_end_matches(&self.0))
    }

    pub fn trim_matches(&self, needle: impl Needle + Copy) -> &Self {
        self.trim_start_matches(needle).trim_end_matches(needle)
    }

    pub fn trim(&self) -> &Self {
        Self::from_encoded(self.0.trim())
    }

    pub fn trim_start(&self) -> &Self {
        Self::from_encoded(self.0.trim_start())
    }

    pub fn trim_end(&self) -> &Self {
        Self::from_encoded(self.0.trim_end())
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.0.lines().map(Self::from_encoded)
    }

    pub fn split_whitespace(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.0.split_whitespace().map(Self::from_encoded)
    }

    pub fn to_lowercase(&self) -> SymString {
        self.rewrite(str::to_lowercase)
    }

    pub fn to_uppercase(&self) -> SymString {
        self.rewrite(str::to_uppercase)
    }

    pub fn split_at(&self, at: usize) -> (&Self, &Self) {
        pair(self.0.split_at(at))
    }

    pub fn split_at_checked(&self, at: usize) -> Option<(&Self, &Self)> {
        self.0.split_at_checked(at).map(pair)
    }

    pub fn get(&self, range: impl SliceIndex<str, Output = str>) -> Option<&Self> {
        self.0.get(range).map(Self::from_encoded)
    }

    pub fn replace(&self, needle: impl Needle, with: impl Piece) -> SymString {
        self.replacen(needle, with, usize::MAX)
    }

    pub fn replacen(&self, needle: impl Needle, with: impl Piece, count: usize) -> SymString {
        SymString(needle.replacen(&self.0, with.as_piece(), count))
    }
}

fn pair<'a>((before, after): (&'a str, &'a str)) -> (&'a SymStr, &'a SymStr) {
    (SymStr::from_encoded(before), SymStr::from_encoded(after))
}

impl SymString {
    pub const fn new() -> Self {
        Self(String::new())
    }

    /// Text from an agent or a file, in which any letter that has a meaning here is made unknown.
    pub fn from_outside(text: &str) -> Self {
        if text.is_ascii() {
            Self(text.to_owned())
        } else {
            Self(text.replace(|letter| letter >= FIRST_RESERVED, UNKNOWN))
        }
    }

    /// One letter of symbolic text, such as a hole or a mark.
    pub fn from_letter(letter: char) -> Self {
        Self(letter.into())
    }

    pub fn from_letters(letters: impl IntoIterator<Item = char>) -> Self {
        Self(letters.into_iter().collect())
    }

    pub fn as_text(&self) -> &SymStr {
        self
    }

    /// Adds one letter of symbolic text.
    pub fn push(&mut self, letter: char) {
        self.0.push(letter);
    }

    pub fn push_letters(&mut self, letters: impl IntoIterator<Item = char>) {
        self.0.extend(letters);
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }
}

/// What may be added to symbolic text: more of it, or a literal.
pub trait Piece {
    fn as_piece(&self) -> &SymStr;
}

impl Piece for &'static str {
    fn as_piece(&self) -> &SymStr {
        sym(self)
    }
}

impl Piece for SymStr {
    fn as_piece(&self) -> &SymStr {
        self
    }
}

impl Piece for SymString {
    fn as_piece(&self) -> &SymStr {
        self
    }
}

impl<P: Piece + ?Sized> Piece for &P {
    fn as_piece(&self) -> &SymStr {
        P::as_piece(self)
    }
}

/// `join` and `concat`, for lists of symbolic text.
pub trait Join {
    fn join_with(&self, separator: impl Piece) -> SymString;

    /// For matching against literals.
    fn as_strs(&self) -> Vec<&str>;

    fn concatenated(&self) -> SymString {
        self.join_with("")
    }
}

impl<P: Piece> Join for [P] {
    fn join_with(&self, separator: impl Piece) -> SymString {
        SymString(self.as_strs().join(separator.as_piece().as_str()))
    }

    fn as_strs(&self) -> Vec<&str> {
        self.iter().map(|piece| piece.as_piece().as_str()).collect()
    }
}

impl<P: Piece> AddAssign<P> for SymString {
    fn add_assign(&mut self, piece: P) {
        self.0.push_str(piece.as_piece());
    }
}

impl<P: Piece> Add<P> for SymString {
    type Output = Self;

    fn add(mut self, piece: P) -> Self {
        self += piece;
        self
    }
}

impl<P: Piece> Extend<P> for SymString {
    fn extend<I: IntoIterator<Item = P>>(&mut self, pieces: I) {
        for piece in pieces {
            *self += piece;
        }
    }
}

impl<P: Piece> FromIterator<P> for SymString {
    fn from_iter<I: IntoIterator<Item = P>>(pieces: I) -> Self {
        let mut text = Self::new();
        text.extend(pieces);
        text
    }
}

impl Deref for SymStr {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for SymString {
    type Target = SymStr;

    fn deref(&self) -> &SymStr {
        SymStr::from_encoded(&self.0)
    }
}

impl Borrow<SymStr> for SymString {
    fn borrow(&self) -> &SymStr {
        self
    }
}

impl ToOwned for SymStr {
    type Owned = SymString;

    fn to_owned(&self) -> SymString {
        SymString(self.0.to_owned())
    }
}

impl From<&SymStr> for SymString {
    fn from(text: &SymStr) -> Self {
        text.to_owned()
    }
}

impl Default for &SymStr {
    fn default() -> Self {
        sym("")
    }
}

impl<R: SliceIndex<str, Output = str>> Index<R> for SymStr {
    type Output = Self;

    fn index(&self, range: R) -> &Self {
        Self::from_encoded(&self.0[range])
    }
}

macro_rules! compare_as_str {
    ($($left:ty, $right:ty;)+) => {$(
        impl PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self.as_bytes() == other.as_bytes()
            }
        }
    )+};
}

compare_as_str! {
    SymStr, str;
    SymStr, SymString;
    &SymStr, SymString;
    SymString, str;
    SymString, &str;
    SymString, SymStr;
    SymString, &SymStr;
    str, SymStr;
    str, SymString;
String, SymStr;
String, &SymStr;
String, SymString;
}

#[cfg(test)]
mod tests {
    use crate::value::holes::{UNKNOWN, WORD};
    use crate::value::{Join, SymStr, SymString, sym};

    #[test]
    fn raw_text_cannot_forge_a_hole_or_a_glob() {
        assert_eq!(SymString::from_outside(WORD), UNKNOWN);
        assert_eq!(SymString::from_outside(&sym("*").with_globs()), UNKNOWN);
        assert_eq!(SymString::from_outside("é*"), "é*");
    }

    #[test]
    fn a_hole_survives_cutting_and_joining() {
        let text = sym!["a=", WORD, ",b"];
        let parts: Vec<&SymStr> = text.split(',').collect();
        assert!(!parts[0].is_known() && parts[1].is_known());
        assert_eq!(parts.join_with(" ").shown(), "a=* b");
    }
}
