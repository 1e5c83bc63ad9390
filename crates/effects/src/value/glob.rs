//! A pattern that is matched against names, as `find -name`, `--exclude` and `case` do.
//!
//! A word whose wildcards the shell expands to files is not one of these: it stays symbolic text
//! until it is located.

use interlock_core::text::{literal_glob, word_matches};

use super::{Piece, SymStr, SymString};

#[derive(Clone, Debug, PartialEq)]
pub struct Glob(SymString);

impl Glob {
    /// A pattern that a program is given, in which every `*`, `?` and `[..]` is a wildcard, however
    /// it was quoted.
    pub fn typed(pattern: &SymStr) -> Self {
        Self(pattern.without_globs())
    }

    pub fn typed_each(patterns: &[impl Piece]) -> Vec<Self> {
        patterns
            .iter()
            .map(|pattern| Self::typed(pattern.as_piece()))
            .collect()
    }

    /// A pattern of the shell's, in which only what was not quoted is a wildcard. A hole matches
    /// anything.
    pub fn unquoted(word: &SymStr) -> Self {
        Self(SymString::from_outside(&word.rewrite(literal_glob).shown()))
    }

    /// `*` also matches a slash.
    pub fn matches(&self, text: &str) -> bool {
        word_matches(&self.0, text)
    }

    pub fn to_lowercase(&self) -> Self {
        Self(self.0.to_lowercase())
    }

    /// The pattern as it is written, to build another from.
    pub fn as_text(&self) -> &SymStr {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{holes, sym};

    #[test]
    fn a_quoted_star_is_a_wildcard_to_a_program_and_not_to_the_shell() {
        assert!(Glob::typed(sym("*.rs")).matches("lib.rs"));
        assert!(!Glob::unquoted(sym("*.rs")).matches("lib.rs"));
        assert!(Glob::unquoted(&sym("*.rs").with_globs()).matches("lib.rs"));
        assert!(Glob::unquoted(&sym![holes::UNKNOWN, ".rs"]).matches("lib.rs"));
    }
}
