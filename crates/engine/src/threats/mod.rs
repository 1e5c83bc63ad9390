//! Threat rules as the policy's `[threats]` table applies them. Nothing here writes, or knows of a
//! runtime.

mod assessment;
pub mod builtin;
pub mod installed;
pub mod subjects;

use std::fmt::Display;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use interlock_core::Threat;
use interlock_core::policy::{ThreatLane, ThreatSettings};
use interlock_os::worker;
use interlock_threats::{Coverage, Field, Lane, Options, Pack, Subject, ToolCall};

pub use self::assessment::Assessment;

/// For a scan that ran out of time to hand in what it had found.
const HANDOVER: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Scanner {
    settings: ThreatSettings,
    index: PathBuf,
    time_limit: Duration,
}

/// One use of a scanner.
struct Run {
    scanner: Scanner,
    options: Options,
    started: Instant,
    assessment: Assessment,
}

impl Scanner {
    pub fn new(settings: &ThreatSettings, index: PathBuf) -> Self {
        let time_limit = Duration::from_millis(settings.timeout_ms.into());
        Self {
            settings: settings.clone(),
            index,
            time_limit,
        }
    }

    /// A scan that starts now returns by then, whatever the settings allow.
    pub fn until(self, deadline: Instant) -> Self {
        let available = deadline.saturating_duration_since(Instant::now());
        Self {
            time_limit: self.time_limit.min(available.saturating_sub(HANDOVER)),
            ..self
        }
    }

    /// A call that is about to be made, with the installed pack. Without one, the subject is never
    /// made.
    pub fn call(&self, subject: impl FnOnce() -> Subject) -> Assessment {
        if self.settings.scan == ThreatLane::Off || installed::is_absent(&self.index) {
            return Assessment::default();
        }
        match worker::caught(subject) {
            Ok(subject) => self.run(move |run| {
                if let Some(pack) = run.installed() {
                    run.scan(&pack, subject, None);
                }
            }),
            Err(_) => self.failed("the engine failed"),
        }
    }

    /// What today's rules and settings make of earlier findings, whose text is not at hand.
    pub fn reassess(&self, earlier: Vec<Threat>) -> Assessment {
        if earlier.is_empty() {
            return Assessment::default();
        }
        self.run(move |run| {
            let built_in = run.usable("the built-in rules", builtin::pack(), "");
            for pack in [built_in, run.installed()].into_iter().flatten() {
                run.reassess(&pack, &earlier);
            }
        })
    }

    /// Text that a tool gives the model, with the built-in pack and the installed one.
    ///
    /// The call's arguments are left out: they are the model's own words, and were scanned before
    /// it ran.
    pub fn output(&self, tool: &str, text: impl FnOnce() -> String) -> Assessment {
        if self.settings.scan == ThreatLane::Off {
            return Assessment::default();
        }
        let call = ToolCall {
            tool,
            args: "",
            content: None,
        };
        let (subject, bare) = match worker::caught(text) {
            Ok(text) if text.is_empty() => return Assessment::default(),
            Ok(text) => (Subject::output(call, &text), Subject::output(call, "")),
            Err(_) => return self.failed("the engine failed"),
        };
        self.with_both_packs(subject, Some(bare))
    }

    /// What an MCP server says of a tool.
    pub fn description(&self, text: &str) -> Assessment {
        self.with_both_packs(Subject::file(text), None)
    }

    fn with_both_packs(&self, subject: Subject, bare: Option<Subject>) -> Assessment {
        self.run(move |run| {
            if let Some(pack) = run.usable("the built-in rules", builtin::pack(), "") {
                run.scan(&pack, subject.clone(), bare.as_ref());
            }
            if let Some(pack) = run.installed() {
                run.scan(&pack, subject, bare.as_ref());
            }
        })
    }

    /// On a thread of its own, so that neither a panic nor a disk that hangs reaches the caller.
    fn run(&self, work: impl FnOnce(&mut Run) + Send + 'static) -> Assessment {
        let Some(lane) = lane(self.settings.scan) else {
            return Assessment::default();
        };
        let options = Options {
            lane,
            muted: self.settings.mute.clone(),
            ..Options::default()
        };
        let mut run = Run {
            scanner: self.clone(),
            options,
            started: Instant::now(),
            assessment: Assessment::default(),
        };
        let finished = worker::run_shallow_with_deadline(self.time_limit + HANDOVER, move || {
            work(&mut run);
            run.assessment
        });
        // Not a panic's own text, which may quote the subject.
        finished.unwrap_or_else(|_| self.failed("the engine failed or ran out of time"))
    }

    fn failed(&self, cause: &str) -> Assessment {
        let mut assessment = Assessment::default();
        assessment.fail(cause, &self.settings);
        assessment
    }
}

impl Run {
    fn installed(&mut self) -> Option<Pack> {
        let opened = installed::kept_pack(&self.scanner.index);
        self.usable(
            "the installed rules",
            opened,
            "; run `interlock rules install` again",
        )?
    }

    fn usable<T>(
        &mut self,
        what: &str,
        opened: Result<T, impl Display>,
        remedy: &str,
    ) -> Option<T> {
        let cause = |error| format!("the index of {what} cannot be used: {error}{remedy}");
        opened
            .map_err(|error| self.assessment.fail(&cause(error), &self.scanner.settings))
            .ok()
    }

    fn reassess(&mut self, pack: &Pack, earlier: &[Threat]) {
        for rule in pack.rules() {
            let is_on = rule.runs_in(self.options.lane) && !self.options.muted.contains(&rule.id);
            if is_on && let Some(threat) = earlier.iter().find(|threat| threat.rule == rule.id) {
                self.assessment
                    .add(rule, threat.verdict, &self.scanner.settings);
            }
        }
    }

    /// A rule that matches `bare` too, by the tool's name alone, says nothing about the subject.
    fn scan(&mut self, pack: &Pack, subject: Subject, bare: Option<&Subject>) {
        let options = || Options {
            time_limit: self
                .scanner
                .time_limit
                .saturating_sub(self.started.elapsed()),
            ..self.options.clone()
        };
        let mut scan = pack.scan(subject, &options());
        if let Some(bare) = bare
            && scan
                .findings
                .iter()
                .any(|found| found.field == Field::ToolName)
        {
            let by_name = pack.scan(bare.clone(), &options()).findings;
            scan.findings
                .retain(|found| by_name.iter().all(|other| other.rule.id != found.rule.id));
        }
        for found in &scan.findings {
            self.assessment
                .add(found.rule, found.verdict(), &self.scanner.settings);
        }
        if scan.coverage == Coverage::Incomplete {
            let cause = format!(
                "it did not finish in {} ms",
                self.scanner.time_limit.as_millis()
            );
            self.assessment.fail(&cause, &self.scanner.settings);
        }
    }
}

fn lane(lane: ThreatLane) -> Option<Lane> {
    match lane {
        ThreatLane::Off => None,
        ThreatLane::Enforce => Some(Lane::Enforce),
        ThreatLane::Alert => Some(Lane::Alert),
        ThreatLane::Hunt => Some(Lane::Hunt),
    }
}
