//! Drives an agent that is built on one of OpenAI's libraries.

use crate::error::Doing;
use crate::model::Model;
use crate::wire::Chat;
use crate::{Finished, LabError, Stage, Step, ToolCall, Transcript, process};

/// Plays the script to a program that streams chat completions from `OPENAI_BASE_URL`.
pub fn run_own_agent(
    stage: &Stage,
    program: &str,
    arguments: &[&str],
    script: impl IntoIterator<Item = Step<ToolCall>>,
) -> Result<(Finished, Transcript), LabError> {
    let model =
        Model::start(&Chat, script.into_iter().collect()).doing("start the scripted model")?;
    let mut command = stage.command(program);
    command.args(arguments).envs(model.openai_variables());
    let finished = process::run(&mut command, stage.timeout);
    let transcript = model.finish();
    Ok((finished?, transcript))
}
