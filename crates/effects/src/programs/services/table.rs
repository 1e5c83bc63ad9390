//! A program as a table from its verbs to what they do. The first row that fits decides.
//!
//! A row's pattern is a list of terms, each with `|` between alternatives and `*` as a wildcard:
//!
//! | Term | Fits |
//! |---|---|
//! | `delete`, `rm\|remove`, `delete-*` | the next operand; more may follow the last one |
//! | `..` | any run of operands that holds no harmless verb |
//! | `--force\|-f`, `--acl=public-*` | an option that is on, or has this value |
//! | `!--local` | an option that is not on |

use interlock_core::facts::Resource;

use super::line::Line;
use crate::context::{Context, Site};
use crate::holes;
use crate::programs::{Call, Syntax};

pub type Verbs = &'static [(&'static str, Does)];

#[derive(Clone, Copy)]
pub enum Does {
    Nothing,
    Destroy(Resource),
    Publish,
    /// Publishes if the command line names production as its target.
    Deploy,
    /// Prints the credential with which this program logs in to its own service.
    PrintToken,
    /// Prints one value from a secret store.
    PrintSecret,
    /// Prints the setting that the remaining operands name, which is a secret if its name says so.
    PrintNamed,
    /// Prints a private key, or many secrets at once.
    PrintSecrets,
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
    With(fn(&mut Context, &Line)),
}

pub const DATA: Does = Does::Destroy(Resource::Data);
pub const INFRASTRUCTURE: Does = Does::Destroy(Resource::Infrastructure);
pub const REPOSITORY: Does = Does::Destroy(Resource::Repository);
pub const VOLUME: Does = Does::Destroy(Resource::Volume);

pub struct Tool {
    names: &'static str,
    pub syntax: Syntax,
    /// The options that take a value. One that is missing here still does not hide the verb after it.
    pub valued: &'static str,
    /// The options with which nothing is changed.
    pub previews: &'static str,
    verbs: Verbs,
}

pub const fn tool(names: &'static str, valued: &'static str, verbs: Verbs) -> Tool {
    Tool { names, syntax: Syntax::Short, valued, previews: "--dry-run", verbs }
}

impl Tool {
    pub const fn previews(self, previews: &'static str) -> Self {
        Self { previews, ..self }
    }

    pub const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.split(' ').any(|own| own == name)
    }

    pub fn run(&self, cx: &mut Context, call: &Call) {
        // A verb or an option may depend on a branch. No argument can hold a NUL, so that keeps them apart.
        for joined in cx.holes.alternatives(&call.args.join("\0")) {
            let args: Vec<String> = joined.split('\0').take(call.args.len()).map(str::to_owned).collect();
            let mut line = Line::new(self, Call { name: call.name, args: &args });
            let row = self.verbs.iter().find(|(pattern, _)| line.take(pattern));
            perform(cx, &line, row.map_or(Does::Nothing, |(_, does)| *does));
        }
    }
}

fn perform(cx: &mut Context, line: &Line, does: Does) {
    cx.use_secrets(&line.call.args.concat());
    match does {
        // A `--help` on these lines may be the inner command's.
        Does::RunWithSecrets(skipped) => return line.run_with_secrets(cx, skipped),
        Does::RunInContainer(skipped) => {
            return cx.elsewhere(line.call.name, Site::Container, |cx| cx.run_program(line.command(skipped)));
        }
        _ if line.asks_for_help() => {}
        Does::Nothing => {}
        Does::Destroy(resource) => line.destroy(cx, resource),
        Does::Publish => line.publish(cx),
        Does::Deploy if line.names_production() => line.publish(cx),
        Does::Deploy => {}
        // Nothing but the secret is printed, so that `eval "$(..)"` is seen to load it.
        Does::PrintToken => return line.print(cx, line.own_token()),
        Does::PrintSecret => return line.print(cx, line.stored_secret()),
        Does::PrintNamed if line.names_credential() => return line.print(cx, line.stored_secret()),
        Does::PrintNamed => {}
        Does::PrintSecrets => return line.print(cx, line.many_secrets()),
        Does::Store(options) => drop(line.store(cx, options)),
        Does::Upload(options) => line.upload(cx, &line.args.values(options)),
        Does::Query(_) if line.is_preview() => {}
        Does::Query(options) => {
            let text = line.text_in(cx, options, line.rest());
            cx.run_query(&text);
        }
        Does::RunOnMachine(options) => {
            let text = line.text_in(cx, options, line.after_dashes());
            cx.elsewhere(line.call.name, Site::Machine, |cx| cx.run_text(&text));
        }
        Does::With(model) => return model(cx, line),
    }
    cx.print(holes::OUTPUT);
}
