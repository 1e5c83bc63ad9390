//! Arguments that name a file, or with `-` a standard stream.

use crate::context::Context;
use crate::files::{Exclusions, WriteMode};
use crate::value::{SymStr, SymString};

impl Context<'_> {
    pub fn input(&mut self, file: &SymStr) -> SymString {
        if file == "-" { self.stdin() } else { self.read(file) }
    }

    /// The contents of the files named, or else the standard input.
    pub fn inputs(&mut self, files: &[SymString]) -> SymString {
        if files.is_empty() { self.stdin() } else { files.iter().map(|file| self.input(file)).collect() }
    }

    /// For a program that takes a whole folder too.
    pub fn input_tree(&mut self, path: &SymStr, exclusions: &Exclusions) -> SymString {
        if path == "-" { self.stdin() } else { self.read_tree(path, exclusions) }
    }

    /// Writes to a file, or prints if none is named.
    pub fn output(&mut self, file: Option<&SymStr>, contents: &SymStr) {
        match file {
            Some(file) if file != "-" => self.write(file, WriteMode::Replace, contents),
            _ => self.print(contents),
        }
    }
}
