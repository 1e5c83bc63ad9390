//! Loops. One whose rounds cannot be counted is followed until a round brings nothing new.

use interlock_core::facts::Gap;

use super::tree::{Block, Word};
use crate::context::Context;
use crate::files::FRESH_NAME;
use crate::state::Shell;
use crate::state::array::Array;
use crate::state::variables::Variables;
use crate::value::holes;

/// Rounds in which variables take new values. Those that only shift the arguments are not counted.
const MAX_ROUNDS: usize = 32;
/// From this round on, a value that holds an earlier one anywhere is taken to be only growing.
const ROUNDS_TO_SHOW_GROWTH: usize = 4;
/// Within this many branches, a `while` always gets a second round, which sees the files that the first one made.
const MAX_BRANCHES_FOR_SECOND_ROUND: usize = 4;

/// A way to leave code early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlFlow {
    Break,
    Return,
}

/// The variables at each place where a function or a loop may have been left.
#[derive(Default)]
pub struct Jumps(Vec<(ControlFlow, Variables)>);

impl Context<'_> {
    /// Runs a loop or a function. Afterwards its variables may also be as they were wherever it could be left.
    pub(super) fn catching_jumps(&mut self, jump: ControlFlow, work: impl FnOnce(&mut Self)) {
        let start = self.jumps.0.len();
        work(self);
        for (kind, variables) in self.jumps.0.split_off(start) {
            if kind == jump {
                self.merge_variables(&variables);
            } else if jump == ControlFlow::Break {
                self.jumps.0.push((kind, variables));
            }
        }
    }

    pub(super) fn jump(&mut self, jump: ControlFlow) {
        self.jumps.0.push((jump, self.shell.variables.clone()));
    }

    pub(super) fn run_for(&mut self, variable: &str, words: Option<&[Word]>, body: &Block) {
        let items = match words {
            Some(words) => self.expand_all(words),
            None => self.shell.arguments[1..].to_vec(),
        };
        self.branches += 1;
        // Such an item stands for any number of them.
        let is_open = items.iter().any(|item| !holes::is_exact(item));
        let if_none = (!items.iter().any(|item| holes::is_exact(item))).then(|| self.shell.variables.clone());
        for item in items {
            if self.is_out_of_steps() {
                break;
            }
            self.shell.set(variable, item);
            if is_open {
                self.repeat(1, |cx| cx.run_block(body));
            } else {
                self.run_block(body);
            }
        }
        for before in if_none.iter() {
            self.merge_variables(before);
        }
        self.branches -= 1;
    }

    pub(super) fn run_while(&mut self, condition: &Block, body: &Block) {
        let start = self.shell.clone();
        self.repeat(if self.branches < MAX_BRANCHES_FOR_SECOND_ROUND { 2 } else { 1 }, |cx| {
            cx.run_block(condition);
            let after = cx.branch(|cx| cx.run_block(body));
            // The next round has the arguments that this one left.
            cx.shell.take_arguments(&after);
            cx.merge(after);
        });
        self.shell.merge_arguments(&start);
    }

    fn repeat(&mut self, fewest: usize, mut round: impl FnMut(&mut Self)) {
        let mut rounds = 0;
        while !self.is_out_of_steps() {
            let before = self.shell.clone();
            round(self);
            let left = |shell: &Shell| (shell.arguments.len(), shell.possible_shifts);
            let (count, unsure) = left(&self.shell);
            let (earlier, earlier_unsure) = left(&before);
            if count > 1 && (count < earlier || (count == earlier && unsure > earlier_unsure)) {
                continue;
            }
            rounds += 1;
            // With its last argument gone, such a loop ends.
            if (count == 1 && earlier > 1) || (rounds >= fewest && !self.has_new_values(&before, rounds)) {
                return;
            }
            if rounds == MAX_ROUNDS {
                return self.gap(Gap::Limit, &format!("a loop's variables still change after {MAX_ROUNDS} rounds"));
            }
        }
    }

    /// Whether a variable may now have a value that is neither an earlier one nor such a one with more added.
    fn has_new_values(&self, before: &Shell, rounds: usize) -> bool {
        let texts = |array: &Array| -> Vec<String> {
            array.values().flat_map(|value| self.holes.alternatives(value)).map(|text| round_signature(&text)).collect()
        };
        self.shell.variables.differing_from(&before.variables).into_iter().any(|(name, array)| {
            let mut earlier = before.variables.get(name).map(|array| texts(array)).unwrap_or_default();
            earlier.sort_unstable();
            let extends = |text: &str, old: &String| {
                let wraps = || rounds >= ROUNDS_TO_SHOW_GROWTH && text.contains(old);
                !old.is_empty() && (text.starts_with(old) || text.ends_with(old) || wraps())
            };
            let is_new = |text: &String| {
                text != "*" && earlier.binary_search(text).is_err() && !earlier.iter().any(|old| extends(text, old))
            };
            name != "OLDPWD" && texts(array).iter().any(is_new)
        })
    }
}

/// A value without what differs between rounds that do the same: which holes it has, and which fresh names.
fn round_signature(value: &str) -> String {
    let shown = holes::shown(value);
    let mut parts = shown.split(FRESH_NAME);
    let first = parts.next().into_iter();
    first
        .chain(parts.map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit())))
        .collect::<Vec<_>>()
        .join(FRESH_NAME)
}
