//! `detection.condition` over named conditions.

use serde::{Deserialize, Serialize};

const MAX_DEPTH: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Expression {
    /// A condition, by its place.
    Holds(usize),
    Not(Box<Expression>),
    Or(Vec<Expression>),
    And(Vec<Expression>),
}

impl Expression {
    /// In this format a leading `NOT` takes all that follows it, and an unknown name is false.
    /// `None` if too deep.
    pub fn parse(text: &str, names: &[&str], depth: usize) -> Option<Self> {
        let text = (depth < MAX_DEPTH).then(|| text.trim())?;
        let inner = |text| Self::parse(text, names, depth + 1);
        if let Some(place) = names.iter().position(|name| *name == text) {
            return Some(Self::Holds(place));
        }
        if let Some(rest) = text.strip_prefix("NOT ").or(text.strip_prefix("not ")) {
            return Some(Self::Not(Box::new(inner(rest)?)));
        }
        for (words, join) in [
            ([" OR ", " or "], Self::Or as fn(_) -> _),
            ([" AND ", " and "], Self::And),
        ] {
            let operands = operands(text, words);
            if operands.len() > 1 {
                return operands
                    .into_iter()
                    .map(inner)
                    .collect::<Option<_>>()
                    .map(join);
            }
        }
        text.strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .map_or(Some(Self::Or(Vec::new())), inner)
    }

    /// `None` stands for a value that is not known, among the conditions and in the result.
    pub fn value(&self, conditions: &[Option<bool>]) -> Option<bool> {
        let settled_by = |decisive: bool, operands: &[Self]| {
            let values: Vec<_> = operands
                .iter()
                .map(|operand| operand.value(conditions))
                .collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Holds(place) => *conditions.get(*place)?,
            Self::Not(inner) => inner.value(conditions).map(|value| !value),
            Self::Or(operands) => settled_by(true, operands),
            Self::And(operands) => settled_by(false, operands),
        }
    }
}

/// Splits at the words that stand outside brackets.
fn operands<'a>(text: &'a str, words: [&str; 2]) -> Vec<&'a str> {
    let mut operands = Vec::new();
    let mut start = 0;
    let mut open = 0;
    for (at, letter) in text.char_indices() {
        open += i32::from(letter == '(') - i32::from(letter == ')');
        if let Some(word) = words
            .iter()
            .find(|word| open == 0 && at >= start && text[at..].starts_with(**word))
        {
            operands.push(&text[start..at]);
            start = at + word.len();
        }
    }
    operands.push(&text[start..]);
    operands
}
