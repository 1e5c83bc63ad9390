//! Runs the commands that rules and programs give as examples, on a made-up machine, so that the result is the
//! same everywhere.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use interlock_core::policy::{Active, Layer};
use interlock_core::programs::Program;
use interlock_core::text::escape;
use interlock_core::{Action, Decision, Dialect, Match, Session};
use interlock_effects::SampleHost;
use interlock_engine::evaluate::{Call, evaluate};
use interlock_engine::policies::{Policies, Problem};
use interlock_os::worker;
use jiff::Timestamp;
use serde::Serialize;

use crate::output::{Status, Tone, say};

#[derive(Default, Serialize)]
pub struct Outcome {
    rules: usize,
    programs: usize,
    examples: usize,
    failures: Vec<Failed>,
    program_failures: Vec<FailedProgram>,
    problems: Vec<Problem>,
    /// They lift nothing any more, so they are mentioned and do not fail the test.
    expired: Vec<Expired>,
}

#[derive(Serialize)]
struct Expired {
    layer: Layer,
    rule: String,
    expires: Timestamp,
}

#[derive(Serialize)]
struct Failed {
    rule: String,
    layer: Layer,
    list: List,
    command: String,
}

#[derive(Serialize)]
struct FailedProgram {
    program: String,
    layer: Layer,
    command: String,
    /// A rule's id, or `pass`.
    expected: String,
    stopped_by: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum List {
    Matches,
    Spares,
}

pub fn run(policies: Policies) -> Result<Outcome> {
    worker::run_with_deadline(Duration::MAX, move || run_all(&policies))
        .map_err(|failure| anyhow!("{}", failure.cause))
}

fn run_all(policies: &Policies) -> Outcome {
    let host = SampleHost::default();
    let mut outcome = Outcome {
        problems: policies.problems.clone(),
        ..Outcome::default()
    };
    for (layer, exception) in policies
        .policy
        .exceptions()
        .filter(|(_, lifts)| lifts.has_expired(Timestamp::now()))
    {
        outcome
            .expired
            .extend(exception.expires.map(|expires| Expired {
                layer,
                rule: exception.rule.clone(),
                expires,
            }));
    }
    for Active {
        rule,
        layer,
        verdict,
        ..
    } in policies.policy.all_rules()
    {
        outcome.rules += 1;
        for (list, commands) in [(List::Matches, &rule.matches), (List::Spares, &rule.spares)] {
            for command in commands {
                let decision = judge(command, policies, &host);
                let is_own = |found: &&Match| found.rule == rule.id && found.layer == layer;
                let mut matches = decision.matches.iter().filter(is_own);
                let holds = match list {
                    List::Matches => matches.next().is_some(),
                    // An exception spares a command too.
                    List::Spares => matches.all(|found| found.verdict < verdict),
                };
                outcome.examples += 1;
                if !holds {
                    outcome.failures.push(Failed {
                        rule: rule.id.clone(),
                        layer,
                        list,
                        command: command.clone(),
                    });
                }
            }
        }
    }
    for (source, program) in policies.policy.definitions().programs {
        outcome.programs += 1;
        for (command, expected) in &program.examples {
            outcome.examples += 1;
            let decision = judge(command, policies, &host);
            let stopped_by: Vec<String> = decision
                .objections()
                .map(|found| found.rule.clone())
                .collect();
            let holds = stopped_by.contains(expected)
                || (expected == Program::PASS && stopped_by.is_empty());
            if !holds {
                outcome.program_failures.push(FailedProgram {
                    program: program.names.as_str().to_owned(),
                    layer: source.layer,
                    command: command.clone(),
                    expected: expected.clone(),
                    stopped_by,
                });
            }
        }
    }
    outcome
}

fn judge(command: &str, policies: &Policies, host: &SampleHost) -> Decision {
    let action = Action::Shell {
        command: command.to_owned(),
        dialect: Dialect::Bash,
    };
    let project = Some(Path::new(SampleHost::PROJECT));
    let call = Call::new(&action, project, project, Timestamp::now());
    evaluate(&call, &Session::default(), policies, host).decision
}

impl Outcome {
    pub fn status(&self) -> Status {
        Status::finding_if(self.failed() > 0 || !self.problems.is_empty())
    }

    fn failed(&self) -> usize {
        self.failures.len() + self.program_failures.len()
    }

    pub fn print(&self) -> Result<()> {
        let fail = Tone::Bad.paint("FAIL");
        for problem in &self.problems {
            say!("{fail}  {}", problem.error)?;
        }
        for Failed {
            rule,
            layer,
            list,
            command,
        } in &self.failures
        {
            let duty = if *list == List::Matches {
                "should match"
            } else {
                "should spare"
            };
            say!("{fail}  {rule} ({layer}) {duty}: {}", escape(command))?;
        }
        for failed in &self.program_failures {
            let got = match failed.stopped_by.as_slice() {
                [] => Program::PASS.to_owned(),
                rules => rules.join(", "),
            };
            say!(
                "{fail}  {} ({}) should give {}, and gives {got}: {}",
                escape(&failed.program),
                failed.layer,
                escape(&failed.expected),
                escape(&failed.command)
            )?;
        }
        for Expired {
            layer,
            rule,
            expires,
        } in &self.expired
        {
            say!(
                "{}  The exception for {} ({layer}) expired at {expires}.",
                Tone::Caution.paint("NOTE"),
                escape(rule)
            )?;
        }
        let held = self.examples - self.failed();
        let programs = match self.programs {
            0 => String::new(),
            1 => " and 1 program".to_owned(),
            count => format!(" and {count} programs"),
        };
        let summary = format!(
            "{held} of {} examples hold, in {} rules{programs}.",
            self.examples, self.rules
        );
        Ok(match self.status() {
            Status::Fine => say!("{}", Tone::Good.paint(summary)),
            _ if self.problems.is_empty() => say!("{summary}"),
            _ => say!("{summary} A file that does not load was not tested."),
        }?)
    }
}
