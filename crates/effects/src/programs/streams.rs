//! Arguments that name a file, or with `-` a standard stream.

use crate::context::Context;
use crate::files::{Exclusions, WriteMode};

impl Context<'_> {
    pub fn input(&mut self, file: &str) -> String {
        if file == "-" { self.stdin() } else { self.read(file) }
    }

    /// The contents of the files named, or else the standard input.
    pub fn inputs(&mut self, files: &[String]) -> String {
        if files.is_empty() { self.stdin() } else { files.iter().map(|file| self.input(file)).collect() }
    }

    /// For a program that takes a whole folder too.
    pub fn input_tree(&mut self, path: &str, exclusions: &Exclusions) -> String {
        if path == "-" { self.stdin() } else { self.read_tree(path, exclusions) }
    }

    /// Writes to a file, or prints if none is named.
    pub fn output(&mut self, file: Option<&str>, contents: &str) {
        match file {
            None | Some("-") => self.print(contents),
            Some(file) => self.write(file, WriteMode::Replace, contents),
        }
    }
}
