//! A program as a table from its verbs to what they do. The first row whose [pattern](pattern) fits
//! decides.

mod behaviour;
mod line;
mod pattern;

pub use behaviour::{Behaviour, DATA, INFRASTRUCTURE, REPOSITORY, VOLUME, run_generic};
use interlock_core::text::word_matches;

use super::{Args, Invocation, Syntax};
use crate::context::Context;
use crate::state::flow;
use crate::value::{Join, SymStr, SymString};

pub use line::{ParsedCommand, file_reference};

pub type Verb = (&'static str, Behaviour);

#[derive(Clone, Copy, PartialEq)]
enum ProgramKind {
    /// Its options that take a value are all listed, and it may repeat its input.
    Local,
    /// The client of a service. It has too many options to list, so one that is missing does not
    /// hide the verb after it, and it prints the service's answer rather than its input.
    Client,
}

pub struct Program {
    /// A name may end in `*`.
    names: &'static str,
    kind: ProgramKind,
    syntax: Syntax,
    takes_value: &'static str,
    previews: &'static str,
    verbs: &'static [Verb],
}

pub const fn program(names: &'static str, verbs: &'static [Verb]) -> Program {
    Program {
        names,
        kind: ProgramKind::Local,
        syntax: Syntax::Short,
        takes_value: "",
        previews: "",
        verbs,
    }
}

pub const fn client(
    names: &'static str,
    takes_value: &'static str,
    verbs: &'static [Verb],
) -> Program {
    Program {
        kind: ProgramKind::Client,
        ..program(names, verbs)
            .takes_value(takes_value)
            .previews("--dry-run")
    }
}

pub fn find(tables: &[&'static [Program]], name: &str) -> Option<&'static Program> {
    tables
        .iter()
        .copied()
        .flatten()
        .find(|program| program.is_named(name))
}

impl Program {
    /// The options that take a value, as [`Args::parse`] describes.
    pub const fn takes_value(self, takes_value: &'static str) -> Self {
        Self {
            takes_value,
            ..self
        }
    }

    /// The options, besides `--help`, with which it changes nothing.
    pub const fn previews(self, previews: &'static str) -> Self {
        Self { previews, ..self }
    }

    pub const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_whitespace()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names()
            .any(|own| own == name || (own.ends_with('*') && word_matches(own, name)))
    }

    pub fn run(&self, cx: &mut Context, call: &Invocation) {
        self.run_with_verbs(cx, call, self.verbs);
    }

    /// For a program whose verbs are listed elsewhere.
    pub fn run_with_verbs(&self, cx: &mut Context, call: &Invocation, verbs: &[Verb]) {
        // A verb or an option may depend on a branch. No argument can hold a NUL, so that keeps
        // them apart.
        let alternatives = cx.holes.alternatives(&call.args.join_with("\0"));
        flow::one_of(cx, alternatives, |cx, joined| {
            let args: Vec<SymString> = joined
                .split('\0')
                .take(call.args.len())
                .map(SymStr::to_owned)
                .collect();
            let call = Invocation {
                name: call.name,
                args: &args,
            };
            self.run_verb(cx, &call, call.parse(self.syntax, self.takes_value), verbs);
        });
    }

    pub fn run_parsed(&self, cx: &mut Context, call: &Invocation, args: Args) {
        self.run_verb(cx, call, args, self.verbs);
    }

    fn run_verb(&self, cx: &mut Context, call: &Invocation, args: Args, verbs: &[Verb]) {
        let mut line = ParsedCommand::new(self, *call, args);
        let row = verbs.iter().find(|(pattern, _)| line.take(pattern));
        row.map_or(Behaviour::Nothing, |(_, behaviour)| *behaviour)
            .perform_line(cx, &line);
    }
}
