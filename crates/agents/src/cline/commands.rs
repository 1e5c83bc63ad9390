//! One call of Cline's shell tool holds any number of commands. Each gets a shell of its own, and
//! all run at once.

use interlock_core::os::System;
use interlock_core::text::shell_quote;
use interlock_core::{Action, Dialect};
use serde_json::Value;

use crate::fields::Malformed;
use crate::install::powershell;

const KEYS: [&str; 3] = ["commands", "command", "cmd"];

/// Whatever the person's own shell is.
const DIALECT: Dialect = if System::THIS.has_posix_shell() {
    Dialect::Bash
} else {
    Dialect::Powershell
};

pub(super) fn action(input: &Value) -> Result<Action, Malformed> {
    let command = match &commands_in("commands", input)?[..] {
        [] => return Err(Malformed::Missing("commands")),
        [only] => only.clone(),
        several => joined(several),
    };
    Ok(Action::Shell {
        command,
        dialect: DIALECT,
    })
}

/// Cline takes the first of nine shapes that fits. This takes every command that any of them could.
fn commands_in(name: &'static str, input: &Value) -> Result<Vec<String>, Malformed> {
    let mut commands = Vec::new();
    match input {
        Value::Null => {}
        Value::String(command) => commands.push(command.clone()),
        Value::Array(entries) => {
            for entry in entries {
                commands.extend(commands_in(name, entry)?);
            }
        }
        Value::Object(_) => {
            for key in KEYS {
                match (&input[key], &input["args"]) {
                    (Value::String(program), Value::Array(arguments)) if key == "command" => {
                        commands.push(without_shell(program, arguments)?);
                    }
                    (value, _) => commands.extend(commands_in(key, value)?),
                }
            }
        }
        Value::Bool(_) | Value::Number(_) => return Err(Malformed::WrongType(name, "a string")),
    }
    Ok(commands)
}

fn without_shell(program: &str, arguments: &[Value]) -> Result<String, Malformed> {
    let mut words = vec![program.to_owned()];
    for argument in arguments {
        words.push(
            argument
                .as_str()
                .ok_or(Malformed::WrongType("args", "a list of strings"))?
                .to_owned(),
        );
    }
    Ok(line(&words))
}

/// Quoted, so that no command's text can change how another is read.
fn joined(commands: &[String]) -> String {
    let (shell, option, separator, last) = match DIALECT {
        Dialect::Bash => ("bash", "-c", " & ", Some("wait")),
        _ => ("powershell", "-Command", "; ", None),
    };
    let start = |command: &String| line(&[shell, option, command].map(str::to_owned));
    let mut steps: Vec<String> = commands.iter().map(start).collect();
    steps.extend(last.map(str::to_owned));
    steps.join(separator)
}

/// The commands that were joined, if any were.
pub(super) fn split(command: &str) -> Vec<String> {
    let words: Vec<String> = shlex::Shlex::new(command).collect();
    let parts: Vec<String> = words.into_iter().skip(2).step_by(4).collect();
    if parts.len() > 1 && joined(&parts) == command {
        // The model may have written just this as one command.
        return [parts, vec![command.to_owned()]].concat();
    }
    vec![command.to_owned()]
}

fn line(words: &[String]) -> String {
    if DIALECT != Dialect::Bash {
        return powershell::line(words);
    }
    let quoted: Vec<String> = words.iter().map(|word| shell_quote(word)).collect();
    quoted.join(" ")
}
