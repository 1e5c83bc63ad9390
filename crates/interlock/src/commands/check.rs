//! `check`: what the hook would say to a command, in a new session that starts here.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use interlock_core::text::shorten;
use interlock_core::{Action, Answer, Dialect, Mode, Session, Threats, Verdict};
use interlock_effects::redacted;
use interlock_engine::confine::{self, Wrapping};
use interlock_engine::evaluate::{Call, DEADLINE, Evaluation, evaluate, usual_dialect};
use interlock_engine::machine::Machine;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::{project, workspace};
use interlock_os::{abort_handler, worker};
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use super::explain;
use super::options::word;
use crate::output::{Form, Status, Tone, say, say_json, warn};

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

/// Masked: an agent may ask for it, and effects can hold what the analysis read from files and
/// variables.
#[derive(Serialize)]
pub struct Checked {
    pub verdict: Verdict,
    mode: Mode,
    action: Action,
    #[serde(flatten)]
    pub evaluation: Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threats: Option<Threats>,
}

/// A new session, pinned to `roots`, in which nothing is run or recorded.
#[derive(Clone)]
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
        let mode = self.policies.policy.settings().mode;
        let shown_action = redacted(&action);
        let dry_run = self.clone();
        let evaluated =
            worker::run_with_deadline(DEADLINE, move || dry_run.evaluate(&action, &cwd));
        let mut evaluation = evaluated.unwrap_or_else(|failure| Evaluation::from(&failure));
        evaluation.analysis = evaluation.analysis.masked();
        let verdict = evaluation.decision.verdict;
        Checked {
            verdict,
            mode,
            action: shown_action,
            threats: evaluation.threat_record(mode, verdict),
            evaluation,
        }
    }

    fn evaluate(&self, action: &Action, cwd: &Path) -> Evaluation {
        let call = Call {
            wrapping: confine::is_in_force(&self.policies.policy).then_some(Wrapping::Wrapped),
            ..Call::new(action, Some(cwd), self.project(), Timestamp::now())
        };
        let folders = workspace::folders(
            &self.roots,
            &[],
            &self.policies.policy,
            &self.locations.home,
        );
        evaluate(
            &call,
            &Session::default(),
            &self.policies,
            &Machine::new(&self.locations, &folders),
        )
    }
}

pub fn check(args: CheckArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let cwd = project::current_folder()?;
    let roots = vec![project::widen(&cwd, &locations.home)];
    let policies = Policies::load(&locations, &roots, Copies::Leave);
    for problem in &policies.problems {
        warn(problem);
    }
    let dry_run = DryRun {
        locations,
        roots,
        policies,
    };
    let action = Action::Shell {
        command: args.command,
        dialect: args.shell.unwrap_or_else(usual_dialect),
    };
    abort_handler::prepare(out_of_memory(
        &action,
        dry_run.policies.policy.settings().mode,
        Form::json_if(args.json),
    )?);
    let checked = dry_run.check(action, cwd);
    let Checked {
        verdict,
        mode,
        action,
        evaluation: Evaluation {
            analysis, decision, ..
        },
        threats,
    } = &checked;

    if args.json {
        say_json(&checked)?;
    } else {
        let lines: Vec<String> = action
            .to_string()
            .lines()
            .map(|line| shorten(line, MAX_ECHO_LENGTH))
            .collect();
        explain::headline(*verdict, &lines.join("\n"))?;
        explain::judgement(
            analysis,
            decision,
            &dry_run.locations.home,
            dry_run.project(),
        )?;
        explain::threats("Threats", threats.as_ref())?;
        if decision.enforced(*mode) != *verdict {
            say!(
                "\n{}",
                Tone::Caution.paint("In observe mode, this is recorded and not enforced.")
            )?;
        }
    }
    Ok(Status::finding_if(!verdict.is_pass()))
}

/// The hook would deny.
fn out_of_memory(action: &Action, mode: Mode, form: Form) -> Result<Answer> {
    let verdict = Verdict::Deny;
    let evaluation = Evaluation::from(&abort_handler::failure());
    let text = match form {
        Form::Text => format!(
            "{}  This could not be judged: {}.",
            explain::badge(verdict),
            abort_handler::CAUSE
        ),
        Form::Json => serde_json::to_string_pretty(&Checked {
            verdict,
            mode,
            action: redacted(action),
            evaluation,
            threats: None,
        })?,
    };
    Ok(Answer {
        verdict,
        stdout: text + "\n",
        exit: Status::Finding as u8,
        ..Answer::default()
    })
}
