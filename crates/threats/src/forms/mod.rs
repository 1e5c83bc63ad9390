//! Detections that are more than a list of patterns: languages, named conditions, steps and
//! signatures.

mod expression;
mod language;
mod read;

use serde::{Deserialize, Serialize};

use self::expression::Expression;
use self::language::Language;
pub(crate) use self::read::detection;
use crate::pattern::Letters;
use crate::rule::{Condition, Field, NotEvaluated};
use crate::scan::{Hit, Stopped};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Compound {
    tests: Vec<Test>,
    logic: Logic,
}

#[derive(Debug, Serialize, Deserialize)]
enum Logic {
    /// The first test that holds ends the search, so it alone adds to the confidence.
    First,
    Counted(Expression),
    /// A match is certain, however many of the tests hold.
    Certain(Expression),
}

#[derive(Debug, Serialize, Deserialize)]
enum Test {
    AnyOf {
        conditions: Vec<Condition>,
        spares_code: bool,
        language: Option<Language>,
    },
    /// Within one event, any two steps make a sequence, in any order.
    Steps(Vec<Test>),
    /// An indicator, which the raw text must equal.
    Equals {
        field: Field,
        value: String,
        letters: Letters,
    },
    /// One event cannot meet it.
    Never(NotEvaluated),
}

/// What a scan knows of its subject.
pub(crate) trait Evidence {
    fn find(&self, condition: &Condition, spares_code: bool) -> Result<Option<Hit>, Stopped>;
    fn raw_text(&self, field: Field) -> Option<&str>;
}

impl Compound {
    pub fn hit(&self, evidence: &impl Evidence) -> Result<Option<Hit>, Stopped> {
        let hits = self.tests.iter().map(|test| test.hit(evidence));
        let share = |held: usize| held as f64 / self.tests.len() as f64;
        let (Logic::Counted(expression) | Logic::Certain(expression)) = &self.logic else {
            return Ok(hits
                .filter_map(Result::transpose)
                .next()
                .transpose()?
                .map(|hit| Hit {
                    share: share(1),
                    ..hit
                }));
        };
        let hits = hits.collect::<Result<Vec<_>, _>>()?;
        if expression.value(
            &hits
                .iter()
                .map(|hit| Some(hit.is_some()))
                .collect::<Vec<_>>(),
        ) != Some(true)
        {
            return Ok(None);
        }
        let share = if matches!(self.logic, Logic::Certain(_)) {
            1.0
        } else {
            share(hits.iter().flatten().count())
        };
        // A rule can match for what is absent, which has no place.
        let (field, line) = hits
            .iter()
            .flatten()
            .next()
            .map_or((Field::Content, 1), |hit| (hit.field, hit.line));
        Ok(Some(Hit { share, field, line }))
    }

    /// Why it can match nothing, if so.
    fn obstacle(&self) -> Option<NotEvaluated> {
        let known: Vec<_> = self
            .tests
            .iter()
            .map(|test| test.obstacle().map(|_| false))
            .collect();
        let is_hopeless = match &self.logic {
            Logic::First => !known.contains(&None),
            Logic::Counted(expression) | Logic::Certain(expression) => {
                known.is_empty() || expression.value(&known) == Some(false)
            }
        };
        is_hopeless.then(|| {
            self.tests
                .iter()
                .find_map(Test::obstacle)
                .unwrap_or(NotEvaluated::UnsupportedForm)
        })
    }
}

impl Test {
    fn hit(&self, evidence: &impl Evidence) -> Result<Option<Hit>, Stopped> {
        match self {
            Self::AnyOf {
                conditions,
                spares_code,
                language,
            } => {
                let spoken =
                    |condition: &Condition| evidence.raw_text(condition.field?).map(Language::of);
                let mut admitted = conditions
                    .iter()
                    .filter(|it| language.is_none() || spoken(it) == *language);
                admitted
                    .find_map(|condition| evidence.find(condition, *spares_code).transpose())
                    .transpose()
            }
            Self::Steps(steps) => {
                let hits = steps
                    .iter()
                    .filter_map(|step| step.hit(evidence).transpose())
                    .take(2);
                Ok(hits.collect::<Result<Vec<_>, _>>()?.into_iter().nth(1))
            }
            Self::Equals {
                field,
                value,
                letters,
            } => {
                let is_equal = |text: &&str| {
                    text == value
                        || (*letters == Letters::AnyCase && text.eq_ignore_ascii_case(value))
                };
                Ok(evidence.raw_text(*field).filter(is_equal).map(|_| Hit {
                    share: 1.0,
                    field: *field,
                    line: 1,
                }))
            }
            Self::Never(_) => Ok(None),
        }
    }

    fn obstacle(&self) -> Option<NotEvaluated> {
        if let Self::Never(reason) = self {
            Some(*reason)
        } else {
            None
        }
    }
}
