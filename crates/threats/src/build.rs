//! From rule files to a pack.

use serde::Serialize;
use serde_json::Value;

use crate::cases::{self, Case};
use crate::catalogue::Draft;
use crate::forms;
use crate::index::{IndexError, Pack};
use crate::lookup::{list, text, word};
use crate::pattern::{Letters, Pattern};
use crate::rule::{Condition, Detection, Maturity, NotEvaluated, Rule, Severity, Source};

pub(crate) const MAX_FILE: u64 = 1 << 20;

#[derive(Default)]
pub struct Builder {
    rules: Vec<Rule>,
    cases: Vec<Case>,
    refused: Vec<Refused>,
    draft: Draft,
}

pub struct Built {
    pub pack: Pack,
    pub cases: Vec<Case>,
    pub refused: Vec<Refused>,
}

/// A file that gave no rule.
#[derive(Debug, Serialize)]
pub struct Refused {
    pub file: String,
    pub reason: String,
}

impl Builder {
    /// A bad file is listed in [`Built::refused`].
    pub fn add(&mut self, file: &str, yaml: &[u8]) {
        if let Err(reason) = self.try_add(yaml) {
            self.refuse(file, reason);
        }
    }

    pub(crate) fn refuse(&mut self, file: &str, reason: String) {
        self.refused.push(Refused {
            file: file.to_owned(),
            reason,
        });
    }

    pub fn finish(self) -> Result<Built, IndexError> {
        Ok(Built {
            pack: Pack::new(self.rules, self.draft.finish()?),
            cases: self.cases,
            refused: self.refused,
        })
    }

    fn try_add(&mut self, yaml: &[u8]) -> Result<(), String> {
        if yaml.len() as u64 > MAX_FILE {
            return Err("it is larger than 1 MiB".into());
        }
        let yaml = str::from_utf8(yaml).map_err(|_| "it is not UTF-8")?;
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        let file: Value = serde_saphyr::from_str_with_options(yaml, options)
            .map_err(|error| error.to_string())?;
        let required = |key| {
            text(&file, &format!("/{key}"))
                .map(str::to_owned)
                .ok_or(format!("it has no `{key}`"))
        };
        let id = required("id")?;
        let title = required("title")?;
        if self.rules.iter().any(|rule| rule.id == id) {
            return Err(format!("an earlier file has the id {id}"));
        }
        let severity = text(&file, "/severity").map_or(Ok(Severity::Informational), |word| {
            word.parse()
                .map_err(|_| format!("`{word}` is not a severity"))
        })?;
        let maturity = word(&file, "/maturity").unwrap_or(Maturity::Experimental);
        let rule = Rule {
            id,
            title,
            severity,
            maturity,
            actions: list(&file, "/response/actions")
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
            wants_confirmation: text(&file, "/confirm") == Some("embedding"),
            withdrawn: match (text(&file, "/status"), maturity) {
                (Some("draft"), _) => Some(NotEvaluated::Draft),
                (Some("deprecated"), _) | (_, Maturity::Deprecated) => {
                    Some(NotEvaluated::Deprecated)
                }
                _ => None,
            },
            source: word(&file, "/agent_source/type").unwrap_or(Source::Other),
            base_confidence: match text(&file, "/tags/confidence") {
                _ if text(&file, "/detection/method") == Some("signature") => 0.9,
                Some("high") => 0.9,
                Some("medium") => 0.7,
                _ => 0.5,
            },
            spares_code: file.pointer("/tags/suppress_in_code_blocks") == Some(&Value::Bool(true)),
            detection: self.detection(&file)?,
        };
        self.cases.extend(cases::of(&file, self.rules.len()));
        self.rules.push(rule);
        Ok(())
    }

    fn detection(&mut self, file: &Value) -> Result<Detection, String> {
        let detection = file.get("detection").ok_or("it has no `detection`")?;
        let unavailable = |reason| Ok(Detection::Unavailable(reason));
        let listed = list(detection, "/conditions");
        let is_plain = |condition: &Value| {
            condition["operator"] == "regex"
                && condition["value"].is_string()
                && condition.get("language").is_none()
        };
        let has_fallback = detection["semantic"]["fallback_method"] == "pattern";
        match (text(detection, "/method"), detection.get("trace")) {
            (Some("trace"), Some(trace)) => return Ok(Detection::Trace(trace.to_string())),
            (Some("trace"), None) => return unavailable(NotEvaluated::NeedsTrace),
            (Some("behavioral"), _) => return unavailable(NotEvaluated::NeedsMetrics),
            (Some("semantic"), _) if !has_fallback => return unavailable(NotEvaluated::NeedsModel),
            (method, _)
                if method == Some("signature")
                    || listed.is_empty()
                    || !listed.iter().all(is_plain) =>
            {
                return forms::detection(file, &mut self.draft);
            }
            _ => {}
        }
        let mut conditions = Vec::new();
        for (condition, number) in listed.iter().zip(1..) {
            let pattern = Pattern::new(
                text(condition, "/value").unwrap_or_default(),
                Letters::AnyCase,
                &mut self.draft,
            )
            .map_err(|error| format!("the pattern of condition {number} is not valid: {error}"))?;
            conditions.push(Condition {
                field: word(condition, "/field"),
                pattern,
            });
        }
        Ok(match text(detection, "/condition") {
            Some("any" | "or") => Detection::Any(conditions),
            _ => Detection::All(conditions),
        })
    }
}
