//! What a row can say that a command line does.
//!
//! A behaviour is left out of a preview or a request for help, unless it would print a secret all
//! the same.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Resource, Technique};

use super::{ParsedCommand, ProgramKind, program};
use crate::context::{Context, Site};
use crate::lang::shell;
use crate::programs::{Args, Invocation, launch, services, system};
use crate::value::{Join, SymString, holes, sym};
use crate::{files, literal_secrets};

pub type Handler = fn(&mut Context, &Invocation, &Args);

#[derive(Clone, Copy)]
pub enum Behaviour {
    Nothing,
    Destroy(Resource),
    /// Harms the system that it runs on, which is of no account in a container.
    Disrupt(Resource),
    Publish,
    /// Publishes if the command line names production as its target.
    Deploy,
    Persist,
    /// Changes who may do what.
    Elevate,
    Attack(Technique),
    /// Edits this file in the home folder.
    Configure(&'static str),
    /// Writes its results to the folders that these options or variables name.
    Build(&'static str),
    /// Takes a credential, and does not repeat it.
    SignIn,
    /// Prints the credential with which this program logs in to its own service.
    PrintToken,
    /// Prints one value from a secret store.
    PrintSecret,
    /// Prints the setting that the remaining operands name, which is a secret if its name says so.
    PrintNamed,
    /// Prints a private key, or many secrets at once.
    PrintSecrets,
    /// Prints shell code that only sets the tool up, for `eval`.
    PrintSetup,
    /// Hands its arguments, its input and the files in these options to a secret store.
    Store(&'static str),
    /// Sends the files in these options to the service.
    Upload(&'static str),
    /// Runs the SQL in these options, or else in the remaining operands.
    Query(&'static str),
    /// Runs the command that starts after this many more operands, with secrets in its environment.
    RunWithSecrets(usize),
    /// Runs the command that starts after this many more operands, in a container.
    RunInContainer(usize),
    /// Runs the command line in these options, or else after `--`, on another machine.
    RunOnMachine(&'static str),
    /// The operands that follow the pattern are another command, whose options are its own.
    Delegate(Handler),
    /// A model that is left out of a preview.
    Custom(Handler),
    /// A model that sees what the pattern took, and decides for itself what a client's preview
    /// still does.
    With(fn(&mut Context, &ParsedCommand)),
}

pub const DATA: Behaviour = Behaviour::Destroy(Resource::Data);
pub const INFRASTRUCTURE: Behaviour = Behaviour::Destroy(Resource::Infrastructure);
pub const REPOSITORY: Behaviour = Behaviour::Destroy(Resource::Repository);
pub const VOLUME: Behaviour = Behaviour::Destroy(Resource::Volume);

impl Behaviour {
    /// For a model that has chosen by itself what its command line does.
    pub fn perform(self, cx: &mut Context, call: &Invocation, args: &Args) {
        let unlisted = program("", &[]);
        let mut line = ParsedCommand::new(&unlisted, *call, args.clone());
        line.taken = args.operands.len();
        self.perform_line(cx, &line);
    }

    pub(super) fn perform_line(self, cx: &mut Context, line: &ParsedCommand) {
        let call = &line.call;
        files::use_secrets(cx, &call.args.concatenated());
        match self {
            // A `--help` on these lines may be the inner command's.
            Self::Delegate(action) => {
                return action(
                    cx,
                    call,
                    &Args::after_verbs(call.args, line.taken, line.program.takes_value),
                );
            }
            Self::RunWithSecrets(skipped) => return line.run_with_secrets(cx, skipped),
            Self::RunInContainer(skipped) => {
                return shell::run_remotely(cx, call.name, Site::Container, |cx| {
                    launch::run_program(cx, line.command(skipped))
                });
            }
            _ if line.asks_for_help() => {}
            // A client's dry run still prints what it has fetched.
            _ if line.program.kind == ProgramKind::Local && line.is_preview() => {}
            Self::Nothing => {}
            Self::Destroy(resource) => line.destroy(cx, resource),
            Self::Disrupt(resource) => system::system_effect(
                cx,
                EffectKind::Destroy,
                &call.line(),
                Facts::NONE.resource(resource),
            ),
            Self::Publish => line.publish(cx),
            Self::Deploy if line.names_production() => line.publish(cx),
            Self::Deploy => {}
            Self::Persist => system::persist(cx, &call.line()),
            Self::Elevate => system::elevate(cx, &call.line()),
            Self::Attack(technique) => cx.recorder.effect(
                EffectKind::Attack,
                &call.line(),
                Facts::NONE.technique(technique),
            ),
            Self::Configure(file) => files::edit(cx, &sym![shell::home(cx), "/", file]),
            Self::Build(outputs) => line.write_to(cx, outputs),
            Self::SignIn => {
                let given = shell::stdin(cx);
                files::use_secrets(cx, &given);
                literal_secrets::check_for_placeholder(
                    cx,
                    call.name,
                    &sym![given, "\n", call.args.join_with("\n")],
                );
                return shell::print(cx, holes::OUTPUT);
            }
            // Nothing but the secret is printed, so that `eval "$(..)"` is seen to load it.
            Self::PrintToken => return line.print(cx, line.own_token()),
            Self::PrintSecret => return line.print(cx, line.stored_secret()),
            Self::PrintNamed if line.names_credential() => {
                return line.print(cx, line.stored_secret());
            }
            Self::PrintNamed => {}
            Self::PrintSecrets => return line.print(cx, line.many_secrets()),
            Self::PrintSetup => return shell::print(cx, sym("\n")),
            Self::Store(options) => {
                line.store(cx, options);
            }
            Self::Upload(options) => line.upload(cx, &line.args.values(options)),
            Self::Query(_) if line.is_preview() => {}
            Self::Query(options) => {
                let text = line.text_in(cx, options, line.rest());
                services::run_query(cx, &text);
            }
            Self::RunOnMachine(options) => {
                let text = line.text_in(cx, options, line.after_dashes());
                shell::run_remotely(cx, call.name, Site::Machine, |cx| {
                    shell::run_text(cx, &text)
                });
            }
            Self::Custom(_) if line.is_preview() => {}
            Self::Custom(action) => return action(cx, call, &line.args),
            Self::With(model) => return model(cx, line),
        }
        match line.program.kind {
            ProgramKind::Local => run_generic(cx, call),
            ProgramKind::Client => shell::print(cx, holes::OUTPUT),
        }
    }
}

/// What any program does with its arguments and its input. What follows `--` is not taken for a
/// command.
pub fn run_generic(cx: &mut Context, call: &Invocation) {
    let args: Vec<SymString> = call
        .args
        .iter()
        .filter(|arg| *arg != "--")
        .cloned()
        .collect();
    launch::run_unknown(
        cx,
        &Invocation {
            name: call.name,
            args: &args,
        },
    );
}
