//! `check`: what the hook would say to a command, in a new session that starts here.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use interlock_core::text::shorten;
use interlock_core::{Action, Answer, Dialect, Mode, Session, ThreatHandling, Threats, Verdict};
use interlock_effects::redacted;
use interlock_os::{abort_handler, worker};
use jiff::Timestamp;
use serde::Serialize;

use super::explain;
use super::options::word;
use crate::host::Machine;
use crate::judge::{Call, DEADLINE, Judgement, judge, usual_dialect};
use crate::locations::Locations;
use crate::output::{Form, Status, Tone, say, say_json, warn};
use crate::policies::{Copies, Policies};
use crate::project;
use crate::threats::{Scanner, subjects};

/// In characters, for each line of the command.
const MAX_ECHO_LENGTH: usize = 400;

#[derive(Args)]
#[command(override_usage = "interlock check [OPTIONS] 'COMMAND IN QUOTES'")]
pub struct CheckArgs {
    /// The command, quoted as one argument
    command: String,
    /// The shell that would run it [default: yours]
    #[arg(long, value_parser = word::<Dialect>())]
    shell: Option<Dialect>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Masked: an agent may ask for it, and effects can hold what the analysis read from files and variables.
#[derive(Serialize)]
pub struct Checked {
    pub verdict: Verdict,
    mode: Mode,
    action: Action,
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threats: Option<Threats>,
}

/// A new session, pinned to `roots`, in which nothing is run or recorded.
pub struct DryRun {
    pub locations: Locations,
    pub roots: Vec<PathBuf>,
    pub policies: Policies,
}

impl DryRun {
    fn project(&self) -> Option<&Path> {
        project::of_call(&self.roots, None, &self.locations.home)
    }

    pub fn check(&self, action: Action, cwd: PathBuf) -> Checked {
        let settings = self.policies.policy.settings();
        let assessment = Scanner::new(&settings.threats, &self.locations).call(|| subjects::call(None, None, &action));
        let judged = worker::within(DEADLINE, {
            let action = action.clone();
            let project = self.project().map(ToOwned::to_owned);
            let locations = self.locations.clone();
            let roots = self.roots.clone();
            let policies = self.policies.clone();
            move || {
                let call =
                    Call { action: &action, cwd: Some(&cwd), project: project.as_deref(), time: Timestamp::now() };
                let machine = Machine::new(&locations, &roots);
                let mut judgement = judge(call, &Session::default(), &policies, &machine);
                judgement.hide_known(&machine.secrets().last_known());
                judgement
            }
        });
        let Judgement { analysis, decision } = judged.unwrap_or_else(|failure| Judgement::from(&failure));
        let decision = assessment.join(decision);
        let is_blocked = !assessment.verdict(settings.mode).is_pass();
        Checked {
            verdict: decision.verdict,
            mode: settings.mode,
            action: redacted(&action),
            judgement: Judgement { analysis: analysis.masked(), decision },
            threats: assessment.record(if is_blocked { ThreatHandling::Blocked } else { ThreatHandling::Recorded }),
        }
    }
}

pub fn check(args: CheckArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let cwd = project::current_folder()?;
    let roots = vec![project::widen(&cwd, &locations.home)];
    let policies = Policies::load(&locations, &roots, Copies::Leave);
    policies.problems.iter().for_each(warn);
    let dry_run = DryRun { locations, roots, policies };
    let action = Action::Shell { command: args.command, dialect: args.shell.unwrap_or_else(usual_dialect) };
    abort_handler::prepare(out_of_memory(&action, dry_run.policies.policy.settings().mode, Form::json_if(args.json))?);
    let checked = dry_run.check(action, cwd);
    let Checked { verdict, mode, action, judgement: Judgement { analysis, decision }, threats } = &checked;

    if args.json {
        say_json(&checked)?;
    } else {
        let lines: Vec<String> = action.to_string().lines().map(|line| shorten(line, MAX_ECHO_LENGTH)).collect();
        explain::headline(*verdict, &lines.join("\n"))?;
        explain::judgement(analysis, decision, &dry_run.locations.home, dry_run.project())?;
        explain::threats("Threats", threats.as_ref())?;
        if decision.enforced(*mode) != *verdict {
            say!("\n{}", Tone::Caution.paint("In observe mode, this is recorded and not enforced."))?;
        }
    }
    Ok(Status::finding_if(!verdict.is_pass()))
}

/// The hook would deny.
fn out_of_memory(action: &Action, mode: Mode, form: Form) -> Result<Answer> {
    let verdict = Verdict::Deny;
    let judgement = Judgement::from(&abort_handler::failure());
    let text = match form {
        Form::Text => format!("{}  This could not be judged: {}.", explain::badge(verdict), abort_handler::CAUSE),
        Form::Json => serde_json::to_string_pretty(&Checked {
            verdict,
            mode,
            action: redacted(action),
            judgement,
            threats: None,
        })?,
    };
    Ok(Answer { verdict, stdout: text + "\n", exit: Status::Finding as u8, ..Answer::default() })
}
