//! The test cases that rules carry.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantArray;

use crate::index::Pack;
use crate::lookup::list;
use crate::rule::{Detection, Field, Rule};
use crate::scan::{Coverage, Options};
use crate::subject::Subject;
use crate::trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expected {
    Match,
    NoMatch,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Case {
    rule: usize,
    pub expected: Expected,
    /// Its place among the rule's true positives or true negatives, from 1.
    pub number: usize,
    /// What stands in every field that the case does not name.
    pub input: String,
    fields: Vec<(Field, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// The rule cannot be evaluated, or did not finish.
    Skipped,
}

pub(crate) fn of(file: &Value, rule: usize) -> Vec<Case> {
    let kinds = [
        ("/test_cases/true_positives", Expected::Match),
        ("/test_cases/true_negatives", Expected::NoMatch),
    ];
    let listed = |(key, expected)| {
        list(file, key)
            .iter()
            .zip(1..)
            .map(move |(case, number)| (case, expected, number))
    };
    let case = |(case, expected, number)| {
        let fields: Vec<_> = Field::VARIANTS
            .iter()
            .filter_map(|field| Some((*field, named(case, *field)?)))
            .collect();
        let first = || {
            fields
                .iter()
                .min_by_key(|(field, _)| *field == Field::ToolName)
                .map(|(_, text)| text.clone())
        };
        let input = Value::as_str(&case["input"])
            .map(str::to_owned)
            .or_else(first)
            .unwrap_or_default();
        Case {
            rule,
            expected,
            number,
            input,
            fields,
        }
    };
    kinds.into_iter().flat_map(listed).map(case).collect()
}

fn named(case: &Value, field: Field) -> Option<String> {
    let other = match field {
        Field::ToolName => case.pointer("/tool_call/name"),
        Field::ToolArgs => case.pointer("/tool_call/args"),
        Field::ToolResponse => case.pointer("/input/response"),
        _ => None,
    };
    let name = field.to_string();
    let value = case
        .get(&name)
        .or_else(|| case.get("input")?.get(&name))
        .or(other)?;
    Some(
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned),
    )
}

impl Case {
    pub fn rule<'a>(&self, pack: &'a Pack) -> Option<&'a Rule> {
        pack.rules().get(self.rule)
    }

    /// Runs its own rule alone, whatever that rule's status, lane and source.
    pub fn run(&self, pack: &Pack) -> Outcome {
        match self.matches(pack) {
            None => Outcome::Skipped,
            Some(matches) if matches == (self.expected == Expected::Match) => Outcome::Passed,
            Some(_) => Outcome::Failed,
        }
    }

    fn matches(&self, pack: &Pack) -> Option<bool> {
        if let Detection::Trace(rule) = &self.rule(pack)?.detection {
            return trace::matches(
                &serde_json::from_str(rule).ok()?,
                &serde_json::from_str(&self.input).ok()?,
            );
        }
        let scan = pack.run(vec![self.rule], self.subject(), &Options::default());
        (scan.coverage == Coverage::Complete).then_some(!scan.findings.is_empty())
    }

    fn subject(&self) -> Subject {
        Field::VARIANTS
            .iter()
            .fold(Subject::empty(), |subject, field| {
                let named = self.fields.iter().find(|(named, _)| named == field);
                subject.with(&[*field], named.map_or(&self.input, |(_, text)| text))
            })
    }
}
