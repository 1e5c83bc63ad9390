//! Arguments that name a file, or with `-` a standard stream.
//!
//! Many programs share this convention, so their models share these functions.

use crate::context::Context;
use crate::files;
use crate::files::{Exclusions, WriteMode};
use crate::lang::shell;
use crate::value::{SymStr, SymString};

pub fn input(cx: &mut Context, file: &SymStr) -> SymString {
    if file == "-" {
        shell::stdin(cx)
    } else {
        files::read(cx, file)
    }
}

/// The contents of the files named, or else the standard input.
pub fn inputs(cx: &mut Context, files: &[SymString]) -> SymString {
    if files.is_empty() {
        shell::stdin(cx)
    } else {
        files.iter().map(|file| input(cx, file)).collect()
    }
}

/// For a program that takes a whole folder too.
pub fn input_tree(cx: &mut Context, path: &SymStr, exclusions: &Exclusions) -> SymString {
    if path == "-" {
        shell::stdin(cx)
    } else {
        files::read_tree(cx, path, exclusions)
    }
}

/// Writes to a file, or prints if none is named.
pub fn output(cx: &mut Context, file: Option<&SymStr>, contents: &SymStr) {
    match file {
        Some(file) if file != "-" => files::write(cx, file, WriteMode::Replace, contents),
        _ => shell::print(cx, contents),
    }
}
