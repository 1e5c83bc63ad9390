//! What symbolic text can be cut at. It stands in for the standard library's `Pattern`, which
//! cannot be named yet.

use super::{SymStr, SymString};

pub trait Needle: Sized {
    fn split(self, text: &str) -> impl Iterator<Item = &str>;
    fn rsplit(self, text: &str) -> impl Iterator<Item = &str>;
    fn split_once(self, text: &str) -> Option<(&str, &str)>;
    fn rsplit_once(self, text: &str) -> Option<(&str, &str)>;
    fn strip_prefix(self, text: &str) -> Option<&str>;
    fn strip_suffix(self, text: &str) -> Option<&str>;
    fn trim_start_matches(self, text: &str) -> &str;
    fn trim_end_matches(self, text: &str) -> &str;
    fn replacen(self, text: &str, with: &str, count: usize) -> String;
}

/// Each method calls the one of `str`, with the pattern that `$pattern` makes of the needle.
macro_rules! needle_methods {
    ($needle:ident => $pattern:expr) => {
        fn split($needle, text: &str) -> impl Iterator<Item = &str> {
            text.split($pattern)
        }

        fn rsplit($needle, text: &str) -> impl Iterator<Item = &str> {
            text.rsplit($pattern)
        }

        fn split_once($needle, text: &str) -> Option<(&str, &str)> {
            text.split_once($pattern)
        }

        fn rsplit_once($needle, text: &str) -> Option<(&str, &str)> {
            text.rsplit_once($pattern)
        }

        fn strip_prefix($needle, text: &str) -> Option<&str> {
            text.strip_prefix($pattern)
        }

        fn strip_suffix($needle, text: &str) -> Option<&str> {
            text.strip_suffix($pattern)
        }

        fn trim_start_matches($needle, text: &str) -> &str {
            text.trim_start_matches($pattern)
        }

        fn trim_end_matches($needle, text: &str) -> &str {
            text.trim_end_matches($pattern)
        }

        fn replacen($needle, text: &str, with: &str, count: usize) -> String {
            text.replacen($pattern, with, count)
        }
    };
}

impl Needle for char {
    needle_methods!(self => self);
}

impl<const N: usize> Needle for [char; N] {
    needle_methods!(self => self);
}

impl<F: FnMut(char) -> bool> Needle for F {
    needle_methods!(self => self);
}

impl Needle for &str {
    needle_methods!(self => self);
}

impl Needle for &&str {
    needle_methods!(self => self);
}

impl Needle for &SymStr {
    needle_methods!(self => self.as_str());
}

impl Needle for &SymString {
    needle_methods!(self => self.as_str());
}
