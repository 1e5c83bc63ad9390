//! Tests that tell which path the shell is on: `[ $? -eq 0 ]` and `[ -n "$dir" ]`.
//!
//! Only a test of one variable is followed. After any other, both branches get the same state.

use super::expand::is_blank;
use super::tree::{Command, Operation, Part, Statement, Value};
use crate::context::Context;
use crate::state::flow;
use crate::state::flow::StatusPaths;
use crate::value::holes;

#[derive(Clone, Debug)]
pub struct Condition {
    variable: String,
    succeeds_if: Finding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Finding {
    Zero,
    Nonzero,
    Set,
    Empty,
}

/// The paths of a command whose status was just put in a variable, as by `rc=$?`.
pub(super) struct StoredStatus {
    variable: String,
    paths: StatusPaths,
}

impl Condition {
    pub(super) fn of_double_brackets(text: &str) -> Option<Self> {
        let inner = text.strip_prefix("[[")?.strip_suffix("]]")?;
        Self::parse(&inner.split_whitespace().collect::<Vec<_>>())
    }

    pub(super) fn of_arithmetic(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let [operand, operator, "0"] = words[..] else {
            return None;
        };
        let operand = format!("${}", operand.trim_start_matches('$'));
        Self::parse(&[&operand, operator, "0"])
    }

    fn of_statement(statement: &Statement) -> Option<Self> {
        if statement.in_background || !statement.redirects.is_empty() {
            return None;
        }
        let words = match &statement.command {
            Command::Test { condition, .. } => return condition.clone(),
            Command::Simple { words, .. } if words.len() <= 5 => words,
            _ => return None,
        };
        let typed: Vec<String> = words
            .iter()
            .map(|word| typed(word))
            .collect::<Option<_>>()?;
        let typed: Vec<&str> = typed.iter().map(String::as_str).collect();
        match &typed[..] {
            // Without quotes an empty operand is no word at all, and `[ -n ]` succeeds.
            ["[" | "test", .., operator, operand] | ["[", .., operator, operand, "]"]
                if operator.starts_with('-') && *operator != "-z" && operand.starts_with('$') =>
            {
                None
            }
            ["[", operands @ .., "]"] | ["test", operands @ ..] => Self::parse(operands),
            _ => None,
        }
    }

    fn parse(words: &[&str]) -> Option<Self> {
        let (operand, succeeds_if) = match *words {
            [operand, "-eq" | "=" | "==", "0" | "\"0\""] => (operand, Finding::Zero),
            [operand, "-ne" | "!=" | "-gt" | ">", "0" | "\"0\""] => (operand, Finding::Nonzero),
            [operand] | ["-n" | "-d" | "-e" | "-f", operand] | ["!", "-z", operand] => {
                (operand, Finding::Set)
            }
            ["-z", operand] | ["!", "-n" | "-d" | "-e" | "-f", operand] => {
                (operand, Finding::Empty)
            }
            _ => return None,
        };
        let name = operand.trim_matches('"').strip_prefix('$')?;
        let name = match name.strip_prefix('{') {
            Some(braced) => braced.strip_suffix('}')?.trim_end_matches(":-"),
            None => name,
        };
        let is_name = name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_name && name != "?" {
            return None;
        }
        Some(Self {
            variable: name.to_owned(),
            succeeds_if,
        })
    }
}

/// A word as it was typed, if it is plain text or one variable.
fn typed(word: &[Part]) -> Option<String> {
    let parts: Vec<&Part> = word.iter().filter(|part| !is_empty(part)).collect();
    match parts[..] {
        [Part::Bare(text) | Part::Literal(text)] if !text.contains(['$', '"']) => {
            Some(text.clone())
        }
        [Part::DoubleQuoted(inner)] => Some(format!("\"{}\"", typed(inner)?)),
        [
            Part::Parameter {
                name,
                index: None,
                operation,
            },
        ] => match operation {
            Operation::Value => Some(format!("${name}")),
            Operation::Default(_, default) if default.iter().all(is_empty) => {
                Some(format!("${name}"))
            }
            _ => None,
        },
        _ => None,
    }
}

fn is_empty(part: &Part) -> bool {
    matches!(part, Part::Bare(text) | Part::Literal(text) if text.is_empty())
}

/// The variable whose number a statement tests before it runs anything else.
fn first_tested(statement: &Statement) -> Option<String> {
    if statement.in_background || !statement.redirects.is_empty() {
        return None;
    }
    match &statement.command {
        Command::Chain { first, .. } => first_tested(first),
        Command::If(arms) => first_tested(arms.first()?.0.first()?),
        _ => {
            let condition = Condition::of_statement(statement)?;
            matches!(condition.succeeds_if, Finding::Zero | Finding::Nonzero)
                .then_some(condition.variable)
        }
    }
}

/// The variable in which a statement such as `rc=$?` stores the status.
fn status_variable(statement: &Statement) -> Option<&str> {
    let Command::Simple { assignments, words } = &statement.command else {
        return None;
    };
    let [assignment] = &assignments[..] else {
        return None;
    };
    let Value::Scalar(value) = &assignment.value else {
        return None;
    };
    let is_plain = words.iter().flatten().all(is_blank)
        && statement.redirects.is_empty()
        && !statement.in_background
        && !assignment.appends
        && assignment.index.is_none();
    (is_plain && typed(value)?.trim_matches('"') == "$?").then_some(&assignment.name)
}

/// Keeps the last command's paths apart if the statement that is about to run reads its status.
/// `stored` is what this gave for the statement before.
pub(super) fn keep_status(
    cx: &mut Context,
    statement: &Statement,
    stored: Option<StoredStatus>,
) -> Option<StoredStatus> {
    if let Some(variable) = status_variable(statement) {
        let mut paths = flow::status_paths(cx)?;
        paths.zero.shell.set(variable, holes::WORD.to_owned());
        paths.nonzero.shell.set(variable, holes::WORD.to_owned());
        return Some(StoredStatus {
            variable: variable.to_owned(),
            paths,
        });
    }
    let variable = first_tested(statement)?;
    let paths = match stored {
        Some(stored) if stored.variable == variable => stored.paths,
        _ if variable == "?" => flow::status_paths(cx)?,
        _ => return None,
    };
    cx.flow.tested_status = Some(paths);
    None
}

/// Gives each outcome of a test that has just run the state that it implies.
pub(super) fn follow(cx: &mut Context, statement: &Statement) {
    let Some(condition) = Condition::of_statement(statement) else {
        return;
    };
    match condition.succeeds_if {
        Finding::Set => cx.state.shell.note_set(&condition.variable),
        Finding::Empty => {
            let mut failed = flow::take_failure(cx);
            if let Some(state) = &mut failed {
                state.shell.note_set(&condition.variable);
            }
            flow::add_failure(cx, failed);
        }
        Finding::Zero | Finding::Nonzero => {
            let Some(paths) = cx.flow.tested_status.take() else {
                return;
            };
            flow::take_failure(cx);
            if condition.succeeds_if == Finding::Zero {
                cx.state = paths.zero;
                flow::add_failure(cx, Some(paths.nonzero));
            } else {
                cx.state = paths.nonzero;
                flow::add_failure(cx, Some(paths.zero));
            }
        }
    }
}
