//! Matches a command line against a row.
//!
//! A pattern is a list of terms, each with `|` between alternatives and `*` as a wildcard:
//!
//! | Term | Fits |
//! |---|---|
//! | `delete`, `rm\|remove`, `delete-*` | the next operand, as typed or in lower case; more may follow the last one |
//! | `..` | any run of operands that holds no harmless verb |
//! | `...` | any run of operands, as in a list of tasks |
//! | `$` | the end of the operands |
//! | `--force\|-f`, `--acl=public-*` | an option that is on, or has this value |
//! | `!--local` | an option that is not on |

use interlock_core::text::word_matches;

use super::{ParsedCommand, ProgramKind};
use crate::value::holes;

/// What follows one of these is a name, even if it reads like a verb.
const HARMLESS_VERBS: &[&str] = &[
    "list", "ls", "describe", "show", "get", "view", "info", "read", "tail", "create", "help",
];

impl ParsedCommand<'_> {
    /// Whether a row's pattern fits. If so, the operands that it names are taken.
    pub(super) fn take(&mut self, pattern: &str) -> bool {
        let (options, verbs): (Vec<&str>, Vec<&str>) = pattern
            .split_whitespace()
            .partition(|term| term.starts_with(['-', '!']));
        let holds = |term: &&str| match term.strip_prefix('!') {
            Some(unwanted) => !self.has(unwanted),
            None => self.has(term),
        };
        let end = if options.iter().all(holds) {
            self.end_of(&verbs, 0)
        } else {
            None
        };
        self.taken = end.unwrap_or(0);
        end.is_some()
    }

    fn end_of(&self, verbs: &[&str], start: usize) -> Option<usize> {
        let (skip, verb, later) = match verbs {
            [] => return Some(start),
            ["$"] => return (start == self.args.operands.len()).then_some(start),
            [skip @ (".." | "..."), verb, later @ ..] => (Some(*skip), verb, later),
            [verb, later @ ..] => (None, verb, later),
        };
        for (at, operand) in self.args.operands.iter().enumerate().skip(start) {
            let typed = operand.without_globs();
            let lower = typed.to_lowercase();
            let fits = verb
                .split('|')
                .any(|glob| word_matches(glob, &typed) || word_matches(glob, &lower));
            if fits && let Some(end) = self.end_of(later, at + 1) {
                return Some(end);
            }
            let is_skipped = !HARMLESS_VERBS.contains(&operand.as_str())
                && (skip.is_some() || self.may_be_value(at));
            if !is_skipped && skip != Some("...") {
                break;
            }
        }
        None
    }

    /// Whether an operand may really belong to an option that is not known to take a value, or be
    /// an option itself.
    fn may_be_value(&self, operand: usize) -> bool {
        let before = self
            .positions
            .get(operand)
            .and_then(|at| self.call.args.get(at.checked_sub(1)?));
        self.program.kind == ProgramKind::Client
            && (before.is_some_and(|word| word.starts_with('-') && !word.contains('='))
                || self
                    .args
                    .operands
                    .get(operand)
                    .is_some_and(|word| word.starts_with(holes::is_hole)))
    }

    /// Whether any of these options is on, or has the value given:
    /// `has("--push|--output=*push=true*")`.
    pub fn has(&self, term: &str) -> bool {
        term.split('|').any(|option| match option.split_once('=') {
            Some((name, glob)) => self
                .args
                .values(name)
                .iter()
                .any(|value| word_matches(glob, &value.to_lowercase())),
            None => self.args.is_on(option),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Program, client, program};
    use super::*;
    use crate::programs::{Invocation, words};
    use crate::value::{SymString, sym};

    fn fits(program: &Program, line: &str, pattern: &str) -> bool {
        let call = Invocation {
            name: sym("tool"),
            args: &words(&SymString::from_outside(line)),
        };
        ParsedCommand::new(
            program,
            call,
            call.parse(program.syntax, program.takes_value),
        )
        .take(pattern)
    }

    #[test]
    fn a_pattern_fits_operands_in_order_and_options_anywhere() {
        let fits = |pattern| fits(&program("tool", &[]), "-f owner Add me", pattern);
        for pattern in [
            "",
            "owner",
            "owner add|rm",
            "own* --force|-f",
            ".. me $",
            "owner !-n",
        ] {
            assert!(fits(pattern), "{pattern}");
        }
        for pattern in [
            "add",
            "owner $",
            "owner -n",
            ".. you",
            "owner add me too",
            "owner !-f",
        ] {
            assert!(!fits(pattern), "{pattern}");
        }
    }

    #[test]
    fn a_harmless_verb_ends_the_search_except_in_a_list_of_tasks() {
        assert!(!fits(&program("tool", &[]), "show release", ".. release"));
        assert!(fits(&program("tool", &[]), "show release", "... release"));
    }

    #[test]
    fn an_unlisted_option_does_not_hide_a_clients_verb() {
        assert!(fits(
            &client("tool", "", &[]),
            "--zone west delete",
            "delete"
        ));
    }
}
