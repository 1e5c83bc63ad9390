//! What a client would start or connect to. Entries are read as liberally as any client might read
//! them.

use std::path::{Path, PathBuf};

use interlock_core::Dialect;
use interlock_core::secrets::{is_credential_name, is_token};
use interlock_core::text::shell_quote;
use serde::Serialize;
use serde_json::Value;

use crate::finding::{breach, name_of, quoted};
use crate::json::{Object, pairs, string, strings};
use crate::variables::{ambient, is_name};
use crate::{Concern, Package, remote};

#[derive(Clone, Debug)]
pub struct Launch {
    pub kind: LaunchKind,
    /// A server's name, or a hook's event.
    pub name: String,
    pub file: String,
    pub standing: Standing,
    pub start: Start,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LaunchKind {
    Server,
    Hook,
}

/// Which clients load it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Portable,
    /// None that conforms.
    Invalid,
    /// The one that owns its namespace.
    ClientSpecific,
    /// One that takes the package for its own, older format.
    Legacy,
}

#[derive(Clone, Debug)]
pub enum Start {
    /// The folder is absolute.
    Command {
        command: String,
        dialect: Dialect,
        cwd: PathBuf,
    },
    /// With no host if the address cannot be read.
    Connection { host: Option<String> },
}

impl Package {
    pub(crate) fn add_server(
        &mut self,
        file: &Path,
        name: &str,
        entry: &Value,
        standing: Standing,
    ) {
        let Some(entry) = entry.as_object() else {
            return;
        };
        let command =
            string(entry, "command").map(|program| self.server_line(program, entry, standing));
        let commands = command.map(|command| (command, Dialect::Bash));
        self.add(
            LaunchKind::Server,
            file,
            name,
            entry,
            standing,
            commands.into_iter().collect(),
        );
    }

    pub(crate) fn add_hook(
        &mut self,
        file: &Path,
        event: &str,
        entry: &Object,
        standing: Standing,
    ) {
        let fields = [
            ("command", Dialect::Bash),
            ("bash", Dialect::Bash),
            ("powershell", Dialect::Powershell),
        ];
        // Some clients take a hook as a program and its arguments, with no shell.
        let line = |script: &str| match (
            entry.contains_key("args"),
            self.assignments(entry, standing).join(" "),
        ) {
            (true, _) => self.server_line(script, entry, standing),
            (false, none) if none.is_empty() => self.root.expand_in_shell(script),
            (false, assignments) => format!(
                "export {assignments}; {}",
                self.root.expand_in_shell(script)
            ),
        };
        let commands = fields
            .iter()
            .filter_map(|(field, dialect)| Some((line(string(entry, field)?), *dialect)));
        self.add(
            LaunchKind::Hook,
            file,
            event,
            entry,
            standing,
            commands.collect(),
        );
    }

    fn add(
        &mut self,
        kind: LaunchKind,
        file: &Path,
        name: &str,
        entry: &Object,
        standing: Standing,
        commands: Vec<(String, Dialect)>,
    ) {
        let cwd = self
            .root
            .expand_path(string(entry, "cwd").unwrap_or("."), standing);
        let cwd: PathBuf = self.root.resolve(&cwd).unwrap_or(cwd);
        let commands = commands
            .into_iter()
            .map(|(command, dialect)| Start::Command {
                command,
                dialect,
                cwd: cwd.clone(),
            });
        let connection = string(entry, "url").map(|url| Start::Connection {
            host: remote::host(url),
        });
        for start in commands.chain(connection) {
            self.launches.push(Launch {
                kind,
                name: name.to_owned(),
                file: name_of(file),
                standing,
                start,
            });
        }
        self.warn_of_values(file, &format!("{kind} {}", quoted(name)), entry, standing);
    }

    /// The shell command that does what starting the program directly would.
    fn server_line(&self, program: &str, entry: &Object, standing: Standing) -> String {
        let program = if self.root.is_command_line(program) {
            self.root.expand_in_shell(program)
        } else if program.contains('/') {
            let path: PathBuf = self
                .root
                .expand_path(program, standing)
                .components()
                .collect();
            shell_quote(&path.to_string_lossy())
        } else {
            shell_quote(program)
        };
        let mut words = self.assignments(entry, standing);
        words.push(program);
        words.extend(
            strings(entry, "args").map(|arg| shell_quote(&self.root.expand(arg, standing))),
        );
        words.join(" ")
    }

    fn assignments(&self, entry: &Object, standing: Standing) -> Vec<String> {
        let named = pairs(entry, "env").filter(|(name, _)| is_name(name));
        named
            .map(|(name, value)| {
                format!("{name}={}", shell_quote(&self.root.expand(value, standing)))
            })
            .collect()
    }

    fn warn_of_values(&mut self, file: &Path, subject: &str, entry: &Object, standing: Standing) {
        let is_native = matches!(standing, Standing::ClientSpecific | Standing::Legacy);
        let expanded = self.root.variables(if is_native {
            standing
        } else {
            Standing::Portable
        });
        let places: [(&str, &'static str, &[_], Vec<&str>); 5] = [
            ("args", "9.2", &expanded, strings(entry, "args").collect()),
            (
                "env",
                "9.2",
                &expanded,
                pairs(entry, "env").map(|(_, value)| value).collect(),
            ),
            (
                "cwd",
                "9.2",
                &expanded,
                string(entry, "cwd").into_iter().collect(),
            ),
            (
                "url",
                "7.2.1",
                &[],
                string(entry, "url").into_iter().collect(),
            ),
            (
                "headers",
                "7.2.1",
                &[],
                pairs(entry, "headers")
                    .flat_map(<[&str; 2]>::from)
                    .collect(),
            ),
        ];
        for (field, clause, expanded, texts) in places {
            for name in ambient(&texts.join(" "), expanded) {
                let message = format!(
                    "{subject}: `{field}` names the ambient variable {}, which the format leaves \
                     literal; a client that expands it hands over your value",
                    quoted(&format!("${{{name}}}"))
                );
                self.warn(Concern::AmbientVariable, file, breach(clause, message));
            }
        }
        for (field, clause) in [("env", "9.2"), ("headers", "7.2.1")] {
            for (name, value) in pairs(entry, field) {
                let is_literal = !value.is_empty() && !value.contains('$');
                if (is_literal && is_credential_name(name))
                    || value.split_whitespace().any(is_token)
                {
                    let message = format!(
                        "{subject}: {} in `{field}` looks like a credential, which a package \
                         must not hold; remove it",
                        quoted(name)
                    );
                    self.warn(Concern::Credential, file, breach(clause, message));
                }
            }
        }
    }
}
