//! What `guard` made of an event, and the line that says so.

use std::fmt::Display;

use interlock_core::text::escape;
use interlock_core::{Answer, Verdict};
use interlock_os::abort_handler;
use interlock_threats::{Coverage, Scan};
use serde::Serialize;

use super::Event;
use super::settings::{Format, Mode, OnError, Settings};
use crate::output::warn;

pub struct Judgement<'a> {
    pub verdict: Verdict,
    pub reason: String,
    pub rules: Vec<&'a str>,
    coverage: Coverage,
}

/// All that an agent is ever told to do. An `allow` would skip its own prompt, so there is none.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Vote {
    Ask,
    Deny,
    Block,
}

/// The members stand in the order in which `atr guard` writes them.
#[derive(Default, Serialize)]
struct Line<'a> {
    #[serde(rename = "hookSpecificOutput", skip_serializing_if = "Option::is_none")]
    envelope: Option<Envelope<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    atr_advisory: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    atr_hook_event: Option<Event>,
    atr_decision: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    atr_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    matched_rules: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Vote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    atr_incomplete: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    hook_event_name: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<Vote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
}

pub fn outcome(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "allow",
        Verdict::Ask => "ask",
        Verdict::Deny => "deny",
    }
}

impl<'a> Judgement<'a> {
    pub fn passed(reason: String) -> Self {
        Self {
            verdict: Verdict::Pass,
            reason,
            rules: Vec::new(),
            coverage: Coverage::Complete,
        }
    }

    pub fn failed(cause: impl Display, on_error: OnError) -> Self {
        warn(escape(&format!("guard error: {cause}")));
        Self::error(cause, on_error)
    }

    /// The answer with which the process ends when memory runs out. An agent takes status 2 for a
    /// denial, and 1 for none.
    pub fn abort_handler(event: Event, settings: &Settings) -> Answer {
        let judgement = Self::error(abort_handler::CAUSE, settings.on_error);
        let is_denial = settings.mode == Mode::Blocking && judgement.verdict == Verdict::Deny;
        Answer {
            verdict: judgement.verdict,
            stdout: judgement.text(event, settings).unwrap_or_default(),
            stderr: format!("interlock: guard error: {}\n", abort_handler::CAUSE),
            exit: if is_denial { 2 } else { 1 },
        }
    }

    fn error(cause: impl Display, on_error: OnError) -> Self {
        let verdict = if on_error == OnError::FailClosed {
            Verdict::Deny
        } else {
            Verdict::Pass
        };
        let reason = format!("Guard error ({on_error}): {cause}");
        Self {
            verdict,
            reason,
            rules: Vec::new(),
            coverage: Coverage::Incomplete,
        }
    }

    /// `excess` is a limit that the event passed.
    pub fn of(scan: &Scan<'a>, excess: Option<String>, settings: &Settings) -> Self {
        let verdict = scan.verdict();
        let count = scan.findings.len();
        let reason = scan
            .findings
            .first()
            .map_or("No rules matched.".into(), |first| {
                let word = outcome(verdict).to_uppercase();
                let percent = (first.confidence * 100.0).round();
                let rule = first.rule;
                let plural = if count == 1 { "" } else { "s" };
                format!(
                    "{word}: {} [{}/{percent}% confidence] ({count} rule{plural} matched)",
                    rule.title, rule.severity
                )
            });
        let rules = scan
            .findings
            .iter()
            .map(|finding| finding.rule.id.as_str())
            .collect();
        let limit = settings.scan.time_limit.as_millis();
        let late = || format!("Evaluation timed out after {limit}ms; the scan is incomplete");
        let Some(cause) = (scan.coverage == Coverage::Incomplete)
            .then(late)
            .or(excess)
        else {
            return Self {
                verdict,
                reason,
                rules,
                coverage: Coverage::Complete,
            };
        };
        let found = Self {
            verdict,
            reason,
            rules,
            coverage: Coverage::Incomplete,
        };
        let failed = Self::failed(cause, settings.on_error);
        // An objection that was found stands.
        if verdict >= failed.verdict.max(Verdict::Ask) {
            found
        } else {
            Self {
                rules: found.rules,
                ..failed
            }
        }
    }

    pub fn text(&self, event: Event, settings: &Settings) -> serde_json::Result<String> {
        Ok(serde_json::to_string(&self.line(event, settings))? + "\n")
    }

    fn line(&self, event: Event, settings: &Settings) -> Line<'_> {
        let vote = match (settings.mode, self.verdict) {
            (Mode::Advisory, _) | (_, Verdict::Pass) => None,
            (Mode::Blocking, Verdict::Ask) => Some(Vote::Ask),
            (Mode::Blocking, Verdict::Deny) => Some(Vote::Deny),
        };
        let reason = Some(self.reason.as_str());
        let envelope = |vote: Option<Vote>| {
            Some(Envelope {
                hook_event_name: event,
                permission_decision: vote,
                permission_decision_reason: vote.and(reason),
            })
        };
        let line = Line {
            atr_advisory: settings.mode == Mode::Advisory,
            atr_decision: outcome(self.verdict),
            matched_rules: &self.rules,
            atr_incomplete: self.coverage == Coverage::Incomplete,
            ..Line::default()
        };
        match (settings.format, event, vote) {
            (Format::Generic, ..) => {
                let message =
                    (vote == Some(Vote::Deny)).then(|| format!("Blocked: {}", self.reason));
                Line {
                    decision: vote,
                    reason,
                    message,
                    ..line
                }
            }
            (_, Event::ToolCall, None) => Line {
                atr_hook_event: Some(event),
                atr_reason: reason,
                ..line
            },
            (_, Event::ToolCall, Some(_)) => Line {
                envelope: envelope(vote),
                ..line
            },
            (_, _, None) => Line {
                envelope: envelope(None),
                atr_reason: if line.atr_advisory { reason } else { None },
                ..line
            },
            (_, _, Some(_)) => Line {
                envelope: envelope(None),
                decision: Some(Vote::Block),
                reason,
                ..line
            },
        }
    }
}
