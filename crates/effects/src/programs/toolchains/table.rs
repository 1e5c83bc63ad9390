//! Programs described as data: which command lines do what.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Resource, Technique};
use interlock_core::text::word_matches;

use crate::context::Context;
use crate::holes::{self, Origin};
use crate::programs::{Args, Call, Syntax, services};
use crate::secrets::Secret;

pub type Action = fn(&mut Context, &Call, &Args);

/// A pattern, and what a command line that fits it does.
///
/// The pattern's words are globs for the first operands, in lower case, with `|` between alternatives. `..` skips any
/// number of operands, and `$` says that none is left. A word that starts with `-` is an option that must be on.
pub type Verb = (&'static str, Does);

#[derive(Clone, Copy)]
pub enum Does {
    Nothing,
    Publish,
    Destroy(Resource),
    /// Harms the system that it runs on, which is of no account in a container.
    Disrupt(Resource),
    Persist,
    /// Changes who may do what.
    Elevate,
    Attack(Technique),
    /// Edits this file in the home folder.
    Configure(&'static str),
    /// Takes a credential, and does not repeat it.
    SignIn,
    PrintToken,
    /// Prints shell code that only sets the tool up, for `eval`.
    PrintSetup,
    /// Is judged by the table of services, for the databases or clusters that it also manages.
    Service,
    Custom(Action),
    /// The operands that follow the pattern are another command, whose options are its own.
    HandOn(Action),
}

pub struct Program {
    names: &'static str,
    syntax: Syntax,
    valued: &'static str,
    previews: &'static str,
    verbs: &'static [Verb],
}

/// The first verb that fits counts. `names` may hold globs.
pub const fn program(names: &'static str, verbs: &'static [Verb]) -> Program {
    Program { names, syntax: Syntax::Short, valued: "", previews: "", verbs }
}

pub fn find(tables: &[&'static [Program]], name: &str) -> Option<&'static Program> {
    let fits = |known: &str| known == name || (known.ends_with('*') && word_matches(known, name));
    tables.iter().copied().flatten().find(|program| program.names.split_whitespace().any(fits))
}

pub fn run(tables: &[&'static [Program]], cx: &mut Context, call: &Call) {
    if let Some(program) = find(tables, call.name) {
        program.run(cx, call);
    }
}

impl Program {
    /// The options that take a value, as [`Args::parse`] describes.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// The options, besides `--help`, with which it changes nothing.
    pub const fn previews(self, previews: &'static str) -> Self {
        Self { previews, ..self }
    }

    pub const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub fn run(&self, cx: &mut Context, call: &Call) {
        let args = call.parse(self.syntax, self.valued);
        let is_preview = args.has("--help -help") || (args.is_on(self.previews) && !args.has("--no-dry-run"));
        match self.verbs.iter().find(|(pattern, _)| fits(pattern, &args)) {
            Some((pattern, Does::HandOn(action))) => {
                let verbs = pattern.split_whitespace().filter(|word| !word.starts_with('-')).count();
                action(cx, call, &after_verbs(call.args, verbs, self.valued));
            }
            Some((_, does)) if !is_preview => does.perform(cx, call, &args),
            _ => run_plainly(cx, call),
        }
    }
}

impl Does {
    pub fn perform(self, cx: &mut Context, call: &Call, args: &Args) {
        let line = call.line();
        match self {
            Self::Nothing => {}
            Self::Publish => cx.publish(&line),
            Self::Destroy(resource) => cx.destroy(resource, &line),
            Self::Disrupt(resource) => cx.system_effect(EffectKind::Destroy, &line, Facts::NONE.resource(resource)),
            Self::Persist => cx.persist(&line),
            Self::Elevate => cx.elevate(&line),
            Self::Attack(technique) => cx.effect(EffectKind::Attack, &line, Facts::NONE.technique(technique)),
            Self::Configure(file) => cx.edit(&format!("{}/{file}", cx.home())),
            Self::SignIn => {
                let given = cx.stdin() + &call.args.concat();
                cx.use_secrets(&given);
                return cx.print(holes::OUTPUT);
            }
            Self::PrintToken => {
                let token = cx.holes.add(Origin::Secret(Secret::token(&holes::shown(&line))));
                return cx.print(&format!("{token}\n"));
            }
            Self::PrintSetup => return cx.print("\n"),
            Self::Service => return services::run(cx, call),
            Self::Custom(action) | Self::HandOn(action) => return action(cx, call, args),
        }
        run_plainly(cx, call);
    }
}

/// What any program does with its arguments and its input. What follows `--` is not taken for a command.
pub fn run_plainly(cx: &mut Context, call: &Call) {
    let args: Vec<String> = call.args.iter().filter(|arg| *arg != "--").cloned().collect();
    cx.run_unknown(&Call { name: call.name, args: &args });
}

/// The options before, between and directly after some verbs, with everything that follows as the operands.
pub fn after_verbs(words: &[String], verbs: usize, valued: &str) -> Args {
    let mut args = Args::parse(words, Syntax::Leading, valued);
    for _ in 0..verbs {
        let mut rest = Args::parse(args.from(1), Syntax::Leading, valued);
        rest.options.splice(..0, args.options);
        args = rest;
    }
    args
}

pub fn fits(pattern: &str, args: &Args) -> bool {
    let (options, verbs): (Vec<&str>, Vec<&str>) = pattern.split_whitespace().partition(|word| word.starts_with('-'));
    options.iter().all(|names| args.is_on(&names.replace('|', " "))) && operands_fit(&verbs, &args.operands)
}

fn operands_fit(verbs: &[&str], operands: &[String]) -> bool {
    match (verbs, operands) {
        ([], _) => true,
        (["$"], _) => operands.is_empty(),
        (["..", rest @ ..], _) => (0..=operands.len()).any(|skipped| operands_fit(rest, &operands[skipped..])),
        ([verb, rest @ ..], [operand, others @ ..]) => {
            let operand = holes::plain(operand).to_lowercase();
            verb.split('|').any(|glob| word_matches(glob, &operand)) && operands_fit(rest, others)
        }
        _ => false,
    }
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_operands_in_order_and_options_anywhere() {
        let args = Args::parse(&words("-f owner Add me"), Syntax::Short, "");
        for pattern in ["", "owner", "owner add|rm", "own* --force|-f", ".. me $"] {
            assert!(fits(pattern, &args), "{pattern}");
        }
        for pattern in ["add", "owner $", "owner -n", ".. you", "owner add me too"] {
            assert!(!fits(pattern, &args), "{pattern}");
        }
    }
}
