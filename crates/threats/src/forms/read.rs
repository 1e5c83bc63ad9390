//! From a rule's `detection` to what a scan runs.

use serde_json::Value;

use super::{Compound, Expression, Logic, Test};
use crate::catalogue::Draft;
use crate::lookup::{list, text};
use crate::pattern::{Letters, Pattern};
use crate::rule::{Condition, Detection, NotEvaluated};

const UNSUPPORTED: Test = Test::Never(NotEvaluated::UnsupportedForm);

/// Named conditions in these categories spare code unasked, but for these subcategories.
const SPARING: [&str; 3] = [
    "privilege-escalation",
    "context-exfiltration",
    "skill-compromise",
];
const UNSPARING: [&str; 5] = [
    "skill-instruction-injection",
    "dangerous-script",
    "weaponized-skill",
    "skill-overreach",
    "skill-squatting",
];

/// For a rule file whose method is `signature`, or whose conditions are not all plain regular
/// expressions.
pub(crate) fn detection(file: &Value, draft: &mut Draft) -> Result<Detection, String> {
    let detection = &file["detection"];
    let mut reader = Reader(draft);
    let spares_code = file["tags"]["suppress_in_code_blocks"] == true;
    let every = |tests: &[Test]| (0..tests.len()).map(Expression::Holds).collect();
    let compound = if detection["method"] == "signature" {
        let tests: Vec<_> = list(detection, "/signature/indicators")
            .iter()
            .map(indicator)
            .collect();
        let join = if detection["signature"]["match_logic"] == "all" {
            Expression::And
        } else {
            Expression::Or
        };
        Compound {
            logic: Logic::Certain(join(every(&tests))),
            tests,
        }
    } else if let Some(named) = detection["conditions"].as_object() {
        let is_among =
            |tag, words: &[&str]| text(file, tag).is_some_and(|word| words.contains(&word));
        let spares_code = spares_code
            || (is_among("/tags/category", &SPARING) && !is_among("/tags/subcategory", &UNSPARING));
        let names: Vec<_> = named.keys().map(String::as_str).collect();
        let expression =
            Expression::parse(text(detection, "/condition").unwrap_or_default(), &names, 0);
        Compound {
            tests: named
                .values()
                .map(|it| reader.named(it, spares_code))
                .collect::<Result<_, _>>()?,
            logic: Logic::Counted(expression.ok_or("its `condition` is nested too deeply")?),
        }
    } else {
        let listed = list(detection, "/conditions").iter();
        let tests = listed
            .map(|it| reader.listed(it, spares_code))
            .collect::<Result<Vec<_>, _>>()?;
        let is_any = matches!(text(detection, "/condition"), Some("any" | "or"));
        Compound {
            logic: if is_any {
                Logic::First
            } else {
                Logic::Counted(Expression::And(every(&tests)))
            },
            tests,
        }
    };
    Ok(compound
        .obstacle()
        .map_or(Detection::Compound(compound), Detection::Unavailable))
}

fn indicator(indicator: &Value) -> Test {
    let is_hash = matches!(
        text(indicator, "/type"),
        Some("sha256" | "sha512" | "blake2b-256")
    );
    let letters = if is_hash {
        Letters::AnyCase
    } else {
        Letters::Exact
    };
    match (
        text(indicator, "/target_field").map(str::parse),
        text(indicator, "/value"),
    ) {
        (Some(Ok(field)), Some(value)) => Test::Equals {
            field,
            value: value.to_owned(),
            letters,
        },
        _ => UNSUPPORTED,
    }
}

struct Reader<'a>(&'a mut Draft);

impl Reader<'_> {
    fn listed(&mut self, condition: &Value, spares_code: bool) -> Result<Test, String> {
        let (Some(field), Some(operator), Some(value)) = (
            text(condition, "/field"),
            text(condition, "/operator"),
            text(condition, "/value"),
        ) else {
            return self.over_time(condition);
        };
        let language = match condition
            .get("language")
            .map(|word| word.as_str()?.parse().ok())
        {
            Some(None) => return Ok(UNSUPPORTED),
            language => language.flatten(),
        };
        let letters = if operator == "exact" {
            Letters::Exact
        } else {
            Letters::AnyCase
        };
        let Some(condition) = self.condition(field, operator, value, letters)? else {
            return Ok(UNSUPPORTED);
        };
        Ok(Test::AnyOf {
            conditions: vec![condition],
            spares_code: spares_code && operator == "regex",
            language,
        })
    }

    fn named(&mut self, condition: &Value, spares_code: bool) -> Result<Test, String> {
        let (Some(field), patterns @ [_, ..]) =
            (text(condition, "/field"), list(condition, "/patterns"))
        else {
            return self.over_time(condition);
        };
        let letters = if condition["case_sensitive"] == true {
            Letters::Exact
        } else {
            Letters::AnyCase
        };
        self.any_of(
            field,
            text(condition, "/match_type").unwrap_or("regex"),
            patterns,
            letters,
            spares_code,
        )
    }

    fn over_time(&mut self, condition: &Value) -> Result<Test, String> {
        if condition.get("metric").is_some() {
            return Ok(Test::Never(NotEvaluated::NeedsMetrics));
        }
        let step = |step| {
            self.any_of(
                "content",
                "regex",
                list(step, "/patterns"),
                Letters::AnyCase,
                false,
            )
        };
        let mut steps = list(condition, "/steps")
            .iter()
            .map(step)
            .collect::<Result<Vec<_>, _>>()?;
        steps.retain(|step| step.obstacle().is_none());
        Ok(if steps.len() < 2 {
            UNSUPPORTED
        } else {
            Test::Steps(steps)
        })
    }

    fn any_of(
        &mut self,
        field: &str,
        operator: &str,
        values: &[Value],
        letters: Letters,
        spares_code: bool,
    ) -> Result<Test, String> {
        let mut conditions = Vec::new();
        for value in values.iter().filter_map(Value::as_str) {
            conditions.extend(self.condition(field, operator, value, letters)?);
        }
        Ok(if conditions.is_empty() {
            UNSUPPORTED
        } else {
            Test::AnyOf {
                conditions,
                spares_code,
                language: None,
            }
        })
    }

    /// `None` for a field that no subject has, or an operator that the format lacks.
    fn condition(
        &mut self,
        field: &str,
        operator: &str,
        value: &str,
        letters: Letters,
    ) -> Result<Option<Condition>, String> {
        let Ok(field) = field.parse() else {
            return Ok(None);
        };
        let source = match operator {
            "regex" => value.to_owned(),
            "contains" => regress::escape(value),
            "starts_with" => format!("^{}", regress::escape(value)),
            "exact" => format!("^{}$", regress::escape(value)),
            _ => return Ok(None),
        };
        let pattern = Pattern::new(&source, letters, self.0)
            .map_err(|error| format!("the pattern `{value}` is not valid: {error}"))?;
        Ok(Some(Condition {
            field: Some(field),
            pattern,
        }))
    }
}
