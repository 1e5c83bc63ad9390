//! What one shell process knows. Cheap to copy, since every subshell and branch takes a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use interlock_core::Dialect;
use interlock_core::secrets::is_credential_setting;

use super::array::{Array, Subscript};
use super::variables::Variables;
use crate::context::{Context, Site, size_of_words};
use crate::lang::shell::descriptors::Stream;
use crate::lang::shell::tree::Statement;
use crate::value::holes::Origin;
use crate::value::secrets::Secret;
use crate::value::{holes, secrets};

const REMOTE_HOME: &str = "/home/remote";

#[derive(Clone, Debug)]
pub struct Shell {
    pub cwd: String,
    pub dialect: Dialect,
    pub dotglob: bool,
    pub globs_any_case: bool,
    /// Under `lastpipe`, a pipeline's last stage runs in this shell.
    pub keeps_last_stage: bool,
    pub stops_on_error: bool,
    pub exports_all: bool,
    /// Under `set -x`, each command is printed with its words expanded.
    pub traces: bool,
    /// `$0`, `$1` and so on.
    pub arguments: Rc<Vec<String>>,
    /// How many more of them a `shift` may have taken.
    pub possible_shifts: usize,
    pub variables: Variables,
    pub exported: Rc<BTreeSet<String>>,
    pub functions: Rc<BTreeMap<String, Rc<Statement>>>,
    pub aliases: Rc<BTreeMap<String, String>>,
    pub streams: BTreeMap<u16, Stream>,
    /// What the running function's `local`s hid.
    pub hidden: Vec<(String, Option<Rc<Array>>)>,
    pub folder_stack: Vec<String>,
    pub traps: Vec<String>,
    /// Where the shell still is if the last `cd` failed.
    pub cwd_on_failure: Option<String>,
    pub calls: Vec<CallFrame>,
    pub forks: usize,
}

/// A function that has been called, and how things stood at its start.
#[derive(Clone, Debug)]
pub struct CallFrame {
    pub name: String,
    pub forks: usize,
    pub branches: usize,
    pub size_of_arguments: usize,
}

impl Shell {
    pub fn new(cwd: &str) -> Self {
        Self {
            cwd: cwd.to_owned(),
            dialect: Dialect::Bash,
            dotglob: false,
            globs_any_case: false,
            keeps_last_stage: false,
            stops_on_error: false,
            exports_all: false,
            traces: false,
            arguments: Rc::new(vec!["bash".to_owned()]),
            possible_shifts: 0,
            variables: Variables::default(),
            exported: Rc::default(),
            functions: Rc::default(),
            aliases: Rc::default(),
            streams: BTreeMap::new(),
            hidden: Vec::new(),
            folder_stack: Vec::new(),
            traps: Vec::new(),
            cwd_on_failure: None,
            calls: Vec::new(),
            forks: 0,
        }
    }

    /// A shell on another machine, joined to this one's streams.
    pub fn remote(&self) -> Self {
        Self { streams: self.streams.clone(), ..Self::new(REMOTE_HOME) }
    }

    /// A new process, which inherits only what was exported.
    pub fn spawned(&self) -> Self {
        Self {
            variables: self.variables.only(self.exported.iter()),
            exported: self.exported.clone(),
            functions: self.functions.clone(),
            streams: self.streams.clone(),
            ..Self::new(&self.cwd)
        }
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.set_array(name, Array::scalar(value));
    }

    pub fn set_array(&mut self, name: &str, values: impl Into<Rc<Array>>) {
        self.variables.insert(name, values.into());
        if self.exports_all {
            self.mark_exported(name);
        }
    }

    pub fn export(&mut self, name: &str, value: String) {
        self.set(name, value);
        self.mark_exported(name);
    }

    pub fn mark_exported(&mut self, name: &str) {
        Rc::make_mut(&mut self.exported).insert(name.to_owned());
    }

    pub fn restore(&mut self, name: &str, value: Option<Rc<Array>>) {
        match value {
            Some(values) => self.set_array(name, values),
            None => self.variables.remove(name),
        }
    }

    /// A variable that this call has set.
    pub fn assigned(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.select(&Subscript::FIRST).first().map(|value| value.as_str())
    }

    /// Keeps a variable's value until the running function returns. False if it is local already.
    pub fn hide(&mut self, name: &str) -> bool {
        let is_new = !self.hidden.iter().any(|(hidden, _)| hidden == name);
        self.hidden.extend(is_new.then(|| (name.to_owned(), self.variables.get(name).cloned())));
        is_new
    }

    /// Replaces `$1` and those after it.
    pub fn set_arguments<'a>(&mut self, words: impl IntoIterator<Item = &'a String>) {
        let own = self.arguments[..1].iter().cloned().chain(words.into_iter().cloned()).collect();
        self.arguments = Rc::new(own);
        self.possible_shifts = 0;
    }

    pub fn take_arguments(&mut self, other: &Self) {
        self.arguments = other.arguments.clone();
        self.possible_shifts = other.possible_shifts;
    }

    /// Makes the arguments stand for those of `other` too.
    pub fn merge_arguments(&mut self, other: &Self) {
        let sides = [(&self.arguments, self.possible_shifts), (&other.arguments, other.possible_shifts)];
        let [(long, unsure), (short, short_unsure)] =
            if self.arguments.len() >= other.arguments.len() { sides } else { [sides[1], sides[0]] };
        let is_shifted = Rc::ptr_eq(long, short) || long.ends_with(&short[1..]);
        // Two lists that have nothing to do with each other are joined, as if the first might be shifted away.
        let all = if is_shifted { long.clone() } else { Rc::new([&long[..], &short[1..]].concat()) };
        self.possible_shifts = unsure.max(all.len() - short.len() + short_unsure);
        self.arguments = all;
    }
}

impl Context<'_> {
    pub fn home(&self) -> String {
        let own = if self.site == Site::Here { &self.host.layout().home } else { REMOTE_HOME };
        self.shell.assigned("HOME").unwrap_or(own).to_owned()
    }

    /// The elements of a variable that this call has not set; `None` when nothing is known of it.
    pub fn inherited(&mut self, name: &str) -> Option<Vec<String>> {
        let value = match name {
            "@" | "*" if !self.charge(size_of_words(&self.shell.arguments)) => holes::UNKNOWN.to_owned(),
            "@" | "*" => return Some(self.shell.arguments[1..].to_vec()),
            "BASH_SOURCE" => self.shell.arguments[0].clone(),
            "HOME" => self.home(),
            "PWD" => self.shell.cwd.clone(),
            "$" | "!" | "?" | "#" | "RANDOM" | "PPID" | "UID" | "SECONDS" | "BASHPID" | "HOSTNAME" => {
                holes::WORD.to_owned()
            }
            _ if name.starts_with(|letter: char| letter.is_ascii_digit()) => {
                let index = name.parse().unwrap_or(usize::MAX);
                let places = if index == 0 { 1 } else { self.shell.possible_shifts + 1 };
                let choices: Vec<String> = self.shell.arguments.iter().skip(index).take(places).cloned().collect();
                return Some(if choices.len() > 1 { vec![self.holes.one_of(choices)] } else { choices });
            }
            _ if secrets::is_secret_variable(name) => {
                self.holes.add(Origin::Secret(Secret::token(&format!("${name}"))))
            }
            _ => match (name, self.host.variable(name).filter(|_| self.site == Site::Here)) {
                (_, Some(value)) if !is_credential_setting(name, &value) => holes::from_outside(&value),
                (_, Some(_)) => self.holes.add(Origin::Secret(Secret::token(&format!("${name}")))),
                ("TMPDIR", _) => "/tmp".to_owned(),
                ("SHELL", _) => "/bin/sh".to_owned(),
                ("USER" | "LOGNAME", _) => crate::value::path::name(&self.home()).to_owned(),
                ("CLAUDE_PROJECT_DIR", _) => self.host.layout().projects.first()?.clone(),
                _ => return None,
            },
        };
        Some(vec![value])
    }

    /// What `env` would print, as far as it matters: one line for each variable that holds a secret.
    pub fn environment(&mut self) -> String {
        let inherited = if self.site == Site::Here { self.host.variable_names() } else { Vec::new() };
        let names: BTreeSet<String> =
            inherited.into_iter().chain(self.shell.variables.names().map(str::to_owned)).collect();
        let mut lines = String::new();
        for name in names {
            let value = self.variable(&name).unwrap_or_default();
            if !self.holes.secrets(&value).is_empty() {
                lines += &format!("{name}={value}\n");
            }
        }
        lines + holes::ENVIRONMENT + "\n"
    }

    /// Runs `work` in a copy of the shell, so that it changes nothing here.
    pub fn subshell(&mut self, work: impl FnOnce(&mut Self)) {
        let saved = self.shell.clone();
        self.shell.traps.clear();
        work(self);
        self.run_traps();
        self.shell = saved;
    }

    /// Runs `work` as a process of its own that a program starts.
    pub fn spawn(&mut self, program: &str, work: impl FnOnce(&mut Self)) {
        self.subshell(|cx| {
            cx.shell = cx.shell.spawned();
            cx.via(program, work);
        });
    }

    /// Runs code that may or may not run, and gives the shell as it would leave it.
    pub fn branch(&mut self, work: impl FnOnce(&mut Self)) -> Shell {
        let before = self.shell.clone();
        self.branches += 1;
        work(self);
        self.branches -= 1;
        std::mem::replace(&mut self.shell, before)
    }

    pub fn merge_variables(&mut self, other: &Variables) {
        for (name, theirs) in other.differing_from(&self.shell.variables) {
            let merged = match self.shell.variables.get(name) {
                Some(ours) => Rc::new(ours.merged(theirs, &mut self.holes)),
                None => theirs.clone(),
            };
            self.shell.set_array(name, merged);
        }
    }

    /// Afterwards whatever differs in `other` may have either value.
    pub fn merge(&mut self, other: Shell) {
        self.shell.merge_arguments(&other);
        self.shell.cwd = self.holes.one_of(vec![self.shell.cwd.clone(), other.cwd]);
        self.merge_variables(&other.variables);
        let shell = &mut self.shell;
        // What either side defined stays defined.
        if !Rc::ptr_eq(&shell.exported, &other.exported) {
            Rc::make_mut(&mut shell.exported).extend(other.exported.iter().cloned());
        }
        unite(&mut shell.functions, &other.functions);
        unite(&mut shell.aliases, &other.aliases);
        let new_traps: Vec<String> = other.traps.into_iter().filter(|trap| !shell.traps.contains(trap)).collect();
        shell.traps.extend(new_traps);
        if other.hidden.len() > shell.hidden.len() {
            shell.hidden = other.hidden;
        }
        shell.dotglob |= other.dotglob;
        shell.globs_any_case |= other.globs_any_case;
    }
}

fn unite<T: Clone>(ours: &mut Rc<BTreeMap<String, T>>, theirs: &Rc<BTreeMap<String, T>>) {
    if !Rc::ptr_eq(ours, theirs) {
        let ours = Rc::make_mut(ours);
        for (name, value) in theirs.iter() {
            ours.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }
}
