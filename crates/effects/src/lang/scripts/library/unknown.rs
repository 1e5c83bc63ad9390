//! Calls without a model. Their names tell a little, and their results keep their arguments'
//! origins.

use interlock_core::facts::Place;
use interlock_core::secrets::is_credential_name;
use interlock_core::text::name_words;

use crate::files;
use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::Walker;
use crate::value::holes::Origin;
use crate::value::secrets::{Naming, Secret};
use crate::value::{SymString, secrets, sym};

/// Words in the name of a call that puts a credential to use.
#[rustfmt::skip]
const USES: &[&str] = &[
    "connect", "connection", "client", "create", "login", "auth", "authenticate", "init",
    "configure", "sign", "verify", "engine", "pool", "session", "credentials", "from", "api", "sdk",
    "postgres", "neon", "drizzle", "knex", "stripe",
];
/// Words in the name of a class that holds what it is given, to be read again.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "error", "exception", "buffer", "blob", "file", "array", "data", "params", "reader", "frame",
    "text", "namespace", "counter", "template",
];
const LOGGING: &[&str] = &[
    "log",
    "debug",
    "info",
    "warn",
    "warning",
    "error",
    "critical",
    "exception",
    "print",
];
const EMBEDDED_DATABASES: &[&str] = &["sqlite", "duckdb", "pglite"];
const CLOUD_LIBRARIES: &[&str] = &[
    "boto3.",
    "google.cloud.",
    "azure.",
    "kubernetes.",
    "@aws-sdk/",
    "@google-cloud/",
];
/// These call a function that they are given. A server or a command-line library calls only some of
/// its handlers.
const CALLERS: &[&str] = &[
    "setTimeout",
    "setImmediate",
    "nextTick",
    "Thread",
    "Process",
    "submit",
    "register",
    "run",
];
/// These fetch a credential from where it is kept.
#[rustfmt::skip]
const VAULTS: &[&str] = &[
    "get_credentials", "get_frozen_credentials", "get_secret_value", "getSecretValue",
    "access_secret_version", "accessSecretVersion", "get_password", "getPassword",
];
const SAVERS: &[&str] = &[
    "to_csv",
    "to_json",
    "to_parquet",
    "to_excel",
    "to_pickle",
    "savefig",
    "savetxt",
    "save",
];

impl Walker<'_, '_> {
    /// `name` is dotted for a library's function, and bare for a method of `receiver`.
    pub(super) fn unknown_call(&mut self, receiver: &Value, name: &str, it: &Arguments) -> Value {
        let last = name.rsplit('.').next().unwrap_or(name);
        if !self.is_established() || CALLERS.contains(&last) {
            for argument in it.all() {
                self.defer(argument);
            }
        }
        self.resources.has_cloud_client |= CLOUD_LIBRARIES
            .iter()
            .any(|library| name.starts_with(library));
        match last {
            "add_argument" => self.resources.declared_options.push(it.clone()),
            "parse_args" if it.list.is_empty() => return self.parsed_options(),
            "configure" if it.all().any(names_memory) => self.resources.has_memory_database = true,
            _ if VAULTS.contains(&last) => {
                let secret = Secret {
                    is_personal: true,
                    ..Secret::token(&sym![SymString::from_outside(last), "()"])
                };
                return Value::Text(self.cx.holes.add(Origin::Secret(secret)));
            }
            _ if LOGGING.contains(&last) => {
                super::runtime::print_error(self, it);
            }
            _ if SAVERS.contains(&last) && it.at(0).exact().is_some() => {
                super::file_calls::write(
                    self,
                    &Arguments::of(vec![it.at(0).clone(), receiver.clone()]),
                );
            }
            _ if EMBEDDED_DATABASES.iter().any(|kind| name.contains(kind))
                && self.is_throwaway(it.at(0)) =>
            {
                return Value::Opaque;
            }
            _ if it
                .at(0)
                .as_text()
                .is_some_and(|address| address.ends_with(":memory:") || address == "sqlite://") =>
            {
                return Value::Opaque;
            }
            _ if !(self.is_established() && self.source().is_imported) => {
                self.note_destruction(receiver, last, it)
            }
            _ => {}
        }
        let mut inputs = self.text(receiver);
        let words = name_words(last);
        let has_word = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let is_class = last.starts_with(char::is_uppercase) && !has_word(CONTAINERS);
        let is_serialiser = has_word(&[
            "dumps",
            "dump",
            "stringify",
            "inspect",
            "format",
            "urlencode",
            "b64encode",
        ]);
        let uses_all = is_class
            || has_word(USES)
            || name.starts_with("jwt.")
            || (self.is_established() && !is_serialiser);
        for (key, argument) in it
            .list
            .iter()
            .map(|value| ("", value))
            .chain(it.named.iter().map(|(key, value)| (key.as_str(), value)))
        {
            if uses_all
                || (is_credential_name(key) && !is_serialiser)
                || key == "headers"
                || key == "env"
            {
                self.use_value(argument);
            } else {
                inputs += &self.text(argument);
            }
            if let Some(path) = argument.as_text().filter(|path| is_marked_path(path)) {
                let reads = has_word(&["read", "load", "parse", "slurp", "cat", "loadtxt"])
                    && !has_word(&["cert", "key", "env"]);
                if reads {
                    inputs += &self.read(path)
                } else if uses_all {
                    files::use_file(self.cx, path)
                }
            }
        }
        if is_serialiser {
            self.derived_from(&inputs)
        } else {
            Value::Text(self.cx.holes.derived(&inputs))
        }
    }

    pub(super) fn use_value(&mut self, value: &Value) {
        let text = self.text(value);
        files::use_secrets(self.cx, &text);
    }

    /// Whether a database file is new, or in a temp folder.
    fn is_throwaway(&mut self, file: &Value) -> bool {
        let Some(path) = file.as_text().map(|path| files::single_path(self.cx, path)) else {
            return *file == Value::Nothing;
        };
        let is_new = path.is_known()
            && self.cx.host.node(&path).is_none()
            && self.cx.state.overlay.contains(&path);
        is_new || files::place(self.cx, &path) == Place::Scratch
    }
}

/// Whether settings name a database in memory.
fn names_memory(settings: &Value) -> bool {
    match settings {
        Value::Map(entries) => entries.iter().any(|(_, value)| names_memory(value)),
        value => value.as_text() == Some(sym(":memory:")),
    }
}

fn is_marked_path(text: &str) -> bool {
    text.len() < 256
        && text.contains(['.', '/'])
        && !text.contains(char::is_whitespace)
        && (secrets::naming(text) == Naming::Secret || text.contains("share/interlock"))
}
