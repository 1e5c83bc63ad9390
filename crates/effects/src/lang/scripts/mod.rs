//! Interpreters, and the code that they are given.
//!
//! `launch` reads a command line, `lower` turns each language into one small tree, `walk` follows
//! constants and origins through that tree, and `library` knows the calls that have effects.

mod launch;
mod library;
mod lower;
mod tree;
mod value;
mod walk;
mod written;

pub use written::written_literals;

use interlock_core::facts::Gap;

use crate::programs::Model;
use launch::{javascript, others, python, tcl};
use tree::Language;

pub fn model(name: &str) -> Option<Model> {
    Some(
        match name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
            "python" | "pythonw" | "pypy" | "py" | "ipython" | "micropython" => python::python,
            "node" | "nodejs" => |cx, call| javascript::node(cx, call, Language::JavaScript),
            "tsx" | "ts-node" | "ts-node-esm" | "vite-node" | "esno" | "jiti" | "zx" => {
                |cx, call| javascript::node(cx, call, Language::TypeScript)
            }
            "bun" => javascript::bun,
            "deno" => javascript::deno,
            "perl" => |cx, call| others::line_editor(cx, call, Language::Perl),
            "ruby" | "jruby" | "irb" => |cx, call| others::line_editor(cx, call, Language::Ruby),
            "php" => others::php,
            "lua" | "luajit" => |cx, call| others::plain(cx, call, Language::Lua, "-l"),
            "rscript" => |cx, call| others::plain(cx, call, Language::R, ""),
            "julia" => {
                |cx, call| others::plain(cx, call, Language::Julia, "-t --threads -p --procs -J -L")
            }
            "osascript" => |cx, call| others::plain(cx, call, Language::AppleScript, "-l -s"),
            "expect" | "tclsh" => tcl::tcl,
            "pwsh" | "powershell" => |cx, call| cx.recorder.gap(Gap::Powershell, &call.line()),
            _ => return None,
        },
    )
}
