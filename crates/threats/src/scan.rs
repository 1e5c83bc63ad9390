//! Runs rules on a subject, within a time limit.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use interlock_core::Verdict;
use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::forms::Evidence;
use crate::index::Pack;
use crate::markdown::is_code;
use crate::overruns::Position;
use crate::rule::{Condition, Detection, Field, Lane, Rule, Severity};
use crate::subject::{Part, Subject};
use crate::text::{Text, normalise};

#[derive(Clone, Debug)]
pub struct Options {
    pub lane: Lane,
    /// The ids of rules to leave out.
    pub muted: BTreeSet<String>,
    pub time_limit: Duration,
    pub prefilter: Prefilter,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            lane: Lane::Hunt,
            muted: BTreeSet::new(),
            time_limit: Duration::from_secs(5),
            prefilter: Prefilter::On,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefilter {
    On,
    /// Every pattern runs whole, on the whole text: slow, and what the prefilter must agree with.
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Complete,
    /// Some rules did not run, so having no finding does not mean clean.
    Incomplete,
}

#[must_use]
#[derive(Debug)]
pub struct Scan<'a> {
    /// By severity, then confidence, then the pack's order.
    pub findings: Vec<Finding<'a>>,
    pub coverage: Coverage,
}

#[derive(Debug)]
pub struct Finding<'a> {
    pub rule: &'a Rule,
    pub confidence: f64,
    pub field: Field,
    /// In that field's text, from 1.
    pub line: usize,
}

impl Scan<'_> {
    /// The first finding alone decides. What an incomplete scan should mean is the caller's choice.
    pub fn verdict(&self) -> Verdict {
        self.findings
            .first()
            .map_or(Verdict::Pass, Finding::verdict)
    }
}

impl Finding<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.rule.severity {
            Severity::Critical => Verdict::Deny,
            // The format counts on 0.7 + 0.1 falling short of this in floating point.
            Severity::High if self.confidence >= 0.8 => Verdict::Deny,
            Severity::High => Verdict::Ask,
            Severity::Medium if self.confidence >= 0.6 => Verdict::Ask,
            Severity::Medium | Severity::Low | Severity::Informational => Verdict::Pass,
        }
    }
}

/// The scan cannot go on.
pub(crate) struct Stopped;

pub(crate) struct Hit {
    pub share: f64,
    pub field: Field,
    pub line: usize,
}

enum Progress {
    Found(usize, Hit),
    Finished,
}

impl Pack {
    pub fn scan(&self, subject: Subject, options: &Options) -> Scan<'_> {
        let runs = |rule: &Rule| {
            rule.runs_in(options.lane)
                && subject.sources.contains(&rule.source)
                && !options.muted.contains(&rule.id)
        };
        let chosen = self
            .rules()
            .iter()
            .enumerate()
            .filter(|(_, rule)| runs(rule))
            .map(|(number, _)| number)
            .collect();
        self.run(chosen, subject, options)
    }

    /// A running pattern cannot be interrupted, so the work has a thread of its own. One that is
    /// given up on ends with its current rule, and until then other scans leave that rule out.
    pub(crate) fn run(
        &self,
        mut chosen: Vec<usize>,
        subject: Subject,
        options: &Options,
    ) -> Scan<'_> {
        let started = Instant::now();
        let time_limit = options.time_limit;
        let prefilter = options.prefilter;
        let (sender, receiver) = mpsc::channel();
        let pack = self.clone();
        let position = Position::default();
        let stuck = self.overruns().rules();
        let watch = position.watch();
        let asked = chosen.len();
        chosen.retain(|number| !stuck.contains(number));
        let at_best = if chosen.len() == asked {
            Coverage::Complete
        } else {
            Coverage::Incomplete
        };
        // If there is no thread, or it fails, `Finished` never comes.
        let _ = thread::Builder::new().spawn(move || {
            let may_start = |number| {
                position.set(number);
                started.elapsed() < time_limit
            };
            work(
                &pack,
                &chosen,
                &Matcher::new(&subject, pack.catalogue(), prefilter),
                &sender,
                may_start,
            )
        });
        let mut scan = Scan {
            findings: Vec::new(),
            coverage: Coverage::Incomplete,
        };
        loop {
            let Ok(progress) = receiver.recv_timeout(time_limit.saturating_sub(started.elapsed()))
            else {
                self.overruns().add(watch);
                break;
            };
            let Progress::Found(number, Hit { share, field, line }) = progress else {
                scan.coverage = at_best;
                break;
            };
            let finding = |rule| Finding {
                rule,
                confidence: confidence(rule, share),
                field,
                line,
            };
            scan.findings.extend(self.rules().get(number).map(finding));
        }
        scan.findings.sort_by(|a, b| {
            b.rule
                .severity
                .cmp(&a.rule.severity)
                .then(b.confidence.total_cmp(&a.confidence))
        });
        scan
    }
}

fn confidence(rule: &Rule, share: f64) -> f64 {
    rule.base_confidence + share * 0.1
}

fn work(
    pack: &Pack,
    chosen: &[usize],
    matcher: &Matcher,
    sender: &Sender<Progress>,
    may_start: impl Fn(usize) -> bool,
) -> Result<(), Stopped> {
    for number in chosen {
        if !may_start(*number) {
            return Err(Stopped);
        }
        let rule = pack.rules().get(*number).ok_or(Stopped)?;
        if let Some(hit) = matcher.rule(rule)? {
            sender
                .send(Progress::Found(*number, hit))
                .map_err(|_| Stopped)?;
        }
    }
    sender.send(Progress::Finished).map_err(|_| Stopped)
}

struct Matcher<'a> {
    parts: Vec<(&'a Part, OnceCell<Forms<'a>>)>,
    catalogue: &'a Catalogue,
    prefilter: Prefilter,
}

struct Forms<'a> {
    normal: Text<'a>,
    /// If it differs.
    raw: Option<Text<'a>>,
}

impl<'a> Matcher<'a> {
    fn new(subject: &'a Subject, catalogue: &'a Catalogue, prefilter: Prefilter) -> Self {
        Self {
            parts: subject
                .parts
                .iter()
                .map(|part| (part, OnceCell::new()))
                .collect(),
            catalogue,
            prefilter,
        }
    }

    fn rule(&self, rule: &Rule) -> Result<Option<Hit>, Stopped> {
        match &rule.detection {
            Detection::Any(conditions) => {
                let hit = conditions
                    .iter()
                    .find_map(|condition| self.find(condition, rule.spares_code).transpose());
                Ok(hit.transpose()?.map(|hit| Hit {
                    share: 1.0 / conditions.len() as f64,
                    ..hit
                }))
            }
            Detection::All(conditions) => {
                let hits = conditions
                    .iter()
                    .map(|condition| self.find(condition, rule.spares_code));
                Ok(hits
                    .collect::<Result<Option<Vec<_>>, _>>()?
                    .and_then(|hits| hits.into_iter().next()))
            }
            Detection::Compound(compound) => compound.hit(self),
            Detection::Trace(_) | Detection::Unavailable(_) => Err(Stopped),
        }
    }
}

impl Evidence for Matcher<'_> {
    fn raw_text(&self, field: Field) -> Option<&str> {
        self.parts
            .iter()
            .find(|(part, _)| part.fields.contains(&field))
            .map(|(part, _)| &*part.text)
    }

    fn find(&self, condition: &Condition, spares_code: bool) -> Result<Option<Hit>, Stopped> {
        let Some(field) = condition.field else {
            return Ok(None);
        };
        for (part, forms) in self
            .parts
            .iter()
            .filter(|(part, _)| part.fields.contains(&field))
        {
            let Forms { normal, raw } = forms.get_or_init(|| {
                let normal = normalise(&part.text);
                let raw = (*normal != *part.text).then(|| Text::new(&part.text, self.catalogue));
                Forms {
                    normal: Text::new(&normal, self.catalogue),
                    raw,
                }
            });
            let found = match (condition.pattern.find(normal, self.prefilter)?, raw) {
                (Some(start), _) if spares_code && is_code(&normal.units, start) => None,
                (Some(start), _) => Some(normal.line(start)),
                (None, Some(raw)) => condition
                    .pattern
                    .find(raw, self.prefilter)?
                    .map(|start| raw.line(start)),
                (None, None) => None,
            };
            if let Some(line) = found {
                return Ok(Some(Hit {
                    share: 1.0,
                    field,
                    line: part.line.unwrap_or(line),
                }));
            }
        }
        Ok(None)
    }
}
