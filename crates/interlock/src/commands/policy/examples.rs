//! Runs the commands that rules give as examples, on a made-up machine, so that the result is the
//! same everywhere.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use interlock_core::policy::{Active, Layer};
use interlock_core::text::escape;
use interlock_core::{Action, Dialect, Session};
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
    examples: usize,
    failures: Vec<Failed>,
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
    let project = Some(Path::new(SampleHost::PROJECT));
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
    for Active { rule, layer, .. } in policies.policy.all_rules() {
        outcome.rules += 1;
        for (list, commands) in [(List::Matches, &rule.matches), (List::Spares, &rule.spares)] {
            for command in commands {
                let action = Action::Shell {
                    command: command.clone(),
                    dialect: Dialect::Bash,
                };
                let call = Call::new(&action, project, project, Timestamp::now());
                let decision = evaluate(&call, &Session::default(), policies, &host).decision;
                let matched = decision
                    .matches
                    .iter()
                    .any(|found| found.rule == rule.id && found.layer == layer);
                outcome.examples += 1;
                if matched != (list == List::Matches) {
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
    outcome
}

impl Outcome {
    pub fn status(&self) -> Status {
        Status::finding_if(!self.failures.is_empty() || !self.problems.is_empty())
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
        let held = self.examples - self.failures.len();
        let summary = format!(
            "{held} of {} examples hold, in {} rules.",
            self.examples, self.rules
        );
        Ok(match self.status() {
            Status::Fine => say!("{}", Tone::Good.paint(summary)),
            _ if self.problems.is_empty() => say!("{summary}"),
            _ => say!("{summary} A file that does not load was not tested."),
        }?)
    }
}
