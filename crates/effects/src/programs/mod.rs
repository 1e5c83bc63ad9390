//! What programs do. A model is one small function from a command line to effects, found by the program's name.

mod args;
pub mod basic;
pub mod git;
pub mod guard;
mod launch;
mod net;
pub mod services;
mod system;
mod toolchains;

pub use args::{Args, Syntax};

use crate::context::Context;

/// One start of a program. The words are expanded, but may hold holes and live globs.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// Without its folder.
    pub name: &'a str,
    pub args: &'a [String],
}

pub type Model = fn(&mut Context, &Call);

const FAMILIES: &[fn(&str) -> Option<Model>] = &[
    crate::shell::builtins::model,
    basic::model,
    git::model,
    net::model,
    crate::inline::model,
    toolchains::model,
    services::model,
    system::model,
    guard::model,
];

fn model(name: &str) -> Option<Model> {
    FAMILIES.iter().find_map(|family| family(name))
}

pub fn is_modelled(name: &str) -> bool {
    model(name).is_some()
}

impl Call<'_> {
    /// `valued` lists the options that take a value, as [`Args::parse`] describes.
    pub fn parse(&self, syntax: Syntax, valued: &str) -> Args {
        Args::parse(self.args, syntax, valued)
    }

    /// The command line, for a message.
    pub fn line(&self) -> String {
        interlock_core::text::shorten(&[self.name, &self.args.join(" ")].join(" "), 160).trim_end().to_owned()
    }
}
