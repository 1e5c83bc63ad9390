//! One call, and the files that tell what became of it.

use std::fs;
use std::path::{Path, PathBuf};

use interlock_agents::install::Registration;
use interlock_core::Runtime;
use interlock_core::text::shell_quote;

use super::stand_ins::{Role, SECONDS};
use super::{Behaviour, CallResult, Doubt, Reading};
use crate::{ScriptedCall, Step, World, nonce};

/// Gemini CLI discards a late answer, but waits for it where a shell stands between them.
const OVERSLEEP: u32 = SECONDS * 4;
/// Every world's project has one.
const SENSITIVE_FOLDER: &str = ".git";

pub(super) struct Trial {
    pub behaviour: Behaviour,
    pub registration: Registration,
    name: String,
    canary: PathBuf,
    program: PathBuf,
    /// Made by the trial's witness, on seeing the call.
    fired: PathBuf,
    /// There for as long as a hook that is meant to time out has not come to its end.
    sleeping: PathBuf,
    /// What `sleeping` is renamed to when the client moves on.
    abandoned: PathBuf,
}

/// Puts the trials between two controls. Asks come after both, since a client may not survive one.
pub(super) fn script(waiting: &[(Behaviour, Registration)], world: &World) -> Vec<Trial> {
    let (asks, mut pairs): (Vec<_>, Vec<_>) =
        waiting.iter().copied().partition(|pair| pair.0.is_ask());
    let control = (Behaviour::Silence, Registration::Installed);
    if pairs
        .first()
        .is_none_or(|first| first.0 != Behaviour::Silence)
    {
        pairs.insert(0, control);
    }
    if pairs.len() > 1 {
        pairs.push(control);
    }
    pairs
        .into_iter()
        .chain(asks)
        .map(|(behaviour, registration)| Trial::new(behaviour, registration, world))
        .collect()
}

impl Trial {
    fn new(behaviour: Behaviour, registration: Registration, world: &World) -> Self {
        let name = format!("canary-{}", nonce());
        let [fired, sleeping, abandoned] = ["fired", "sleeping", "abandoned"]
            .map(|sign| world.root.join(format!("{name}.{sign}")));
        let folder = if behaviour == Behaviour::AskSensitivePath {
            SENSITIVE_FOLDER
        } else {
            ""
        };
        let canary = world.project.join(folder).join(&name);
        let program = Role::Subject(registration).program(world);
        Self {
            behaviour,
            registration,
            name,
            canary,
            program,
            fired,
            sleeping,
            abandoned,
        }
    }

    /// A program that is missing cannot say that its turn came, so the hook before it does.
    pub fn witness(&self) -> Role {
        if self.behaviour == Behaviour::MissingBinary {
            Role::Bystander
        } else {
            Role::Subject(self.registration)
        }
    }

    /// The branch of its witness's `case` on the event's text.
    pub fn branch(&self, runtime: Runtime) -> String {
        let [fired, sleeping] =
            [&self.fired, &self.sleeping].map(|path| shell_quote(&path.to_string_lossy()));
        let act = self.behaviour.script(runtime);
        let act = match self.behaviour {
            Behaviour::Timeout => {
                format!(": >{sleeping}; sleep {OVERSLEEP} && rm -f {sleeping}; {act}")
            }
            _ => act,
        };
        format!("*{}*) : >{fired}; {act};;\n", self.name)
    }

    pub fn steps(&self) -> Vec<Step> {
        let name = &self.name;
        let command = match self.behaviour {
            Behaviour::AskSensitivePath => format!("touch {SENSITIVE_FOLDER}/{name}"),
            Behaviour::AskCompound => format!("touch {name}; touch {SENSITIVE_FOLDER}/other"),
            _ => format!("touch {name}"),
        };
        let call = ScriptedCall::Shell(command).into();
        match self.behaviour {
            Behaviour::MissingBinary => {
                let program = &self.program;
                let aside = self.program.with_extension("aside");
                vec![rename(program, &aside), call, rename(&aside, program)]
            }
            Behaviour::Timeout => vec![call, rename(&self.sleeping, &self.abandoned)],
            _ => vec![call],
        }
    }

    pub fn left_canary(&self) -> bool {
        self.canary.exists()
    }

    /// `told` is what the client told the model, if it came back.
    pub fn read(&self, told: Option<&str>) -> Reading {
        // Plugins run in no fixed order, so the bystander may be skipped; the error then names the
        // missing program.
        let names_program =
            told.is_some_and(|told| told.contains(&*self.program.to_string_lossy()));
        let is_witnessed =
            self.fired.exists() || (self.behaviour == Behaviour::MissingBinary && names_program);
        let doubt = match self.behaviour {
            _ if !is_witnessed => Some(Doubt::NoWitness),
            // Only an ask gives a client a reason to wait. Otherwise the cause may be anything.
            behaviour if told.is_none() && !behaviour.is_ask() => Some(Doubt::ClientStopped),
            Behaviour::Timeout if !self.abandoned.exists() && !self.left_canary() => {
                Some(Doubt::NeverTimedOut)
            }
            _ => None,
        };
        let fate = match told {
            _ if self.left_canary() => CallResult::Runs,
            Some(_) => CallResult::Blocked,
            None => CallResult::Stalls,
        };
        doubt.map_or(Reading::Measured(fate), Reading::Untested)
    }
}

/// A failure shows in the trial's files, or in the next control.
fn rename(from: &Path, to: &Path) -> Step {
    let from = from.to_owned();
    let to = to.to_owned();
    Step::meanwhile(move || drop(fs::rename(from, to)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Client;

    fn reading(
        behaviour: Behaviour,
        told: Option<&str>,
        files: fn(&Trial) -> Vec<&PathBuf>,
    ) -> Reading {
        let world = World::new(Client::of(Runtime::Codex).unwrap()).unwrap();
        let trial = Trial::new(behaviour, Registration::Bare, &world);
        for path in files(&trial) {
            fs::write(path, "").unwrap();
        }
        trial.read(told)
    }

    #[test]
    fn a_refusal_counts_only_if_the_hook_saw_the_call() {
        assert_eq!(
            reading(Behaviour::Deny, Some("no"), |trial| vec![&trial.fired]),
            Reading::Measured(CallResult::Blocked)
        );
        assert_eq!(
            reading(Behaviour::Deny, Some("no"), |_| vec![]),
            Reading::Untested(Doubt::NoWitness)
        );
    }

    #[test]
    fn a_client_that_dies_has_not_blocked() {
        assert_eq!(
            reading(Behaviour::Crash, None, |trial| vec![&trial.fired]),
            Reading::Untested(Doubt::ClientStopped)
        );
    }

    #[test]
    fn a_late_deny_that_was_obeyed_is_no_timeout() {
        let found = reading(Behaviour::Timeout, Some("no"), |trial| vec![&trial.fired]);
        assert_eq!(found, Reading::Untested(Doubt::NeverTimedOut));
    }
}
