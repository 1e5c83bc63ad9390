//! From a command's words to the model, the script or the unknown that they start.

use interlock_core::facts::{Code, Facts};
use interlock_core::{Effect, EffectKind, Target};

use super::{Invocation, is_modelled, model};
use crate::context::{Context, size_of_words};
use crate::files::{Follow, MatchKind};
use crate::programs::failure;
use crate::state::flow;
use crate::state::overlay::OverlayEntry;
use crate::typed_host::FileNode;
use crate::value::holes::Origin;
use crate::value::secrets::Naming;
use crate::value::{AbsPath, Join, SymStr, SymString, holes, secrets, sym};

/// Where package managers put programs. These are known by name, and their text is not followed.
const INSTALLED: &[&str] = &["/usr", "/bin", "/sbin", "/opt", "/nix", "/snap", "/System", "/Applications", "/Library"];
const INSTALLED_BELOW: &[&str] =
    &["/node_modules/", "venv/bin/", "/site-packages/", "/.cargo/bin/", "/vendor/bin/", "/shims/"];
/// Long generated scripts that do little but find a tool and start it.
const LAUNCHERS: &[&str] = &["gradlew", "mvnw", "configure", "config.status", "libtool", "bazelw", "sbtw"];

impl Context<'_> {
    /// Runs a program, given as the words of its command line.
    pub fn run_program(&mut self, words: &[SymString]) {
        flow::ignore_status(self);
        let Some((program, args)) = words.split_first().filter(|_| self.step() && self.charge(size_of_words(words)))
        else {
            return;
        };
        let can_fail = failure::can_fail(self, &Invocation { name: program, args });
        let before = if can_fail { Some(self.state.fork()) } else { None };
        self.start_program(program, args);
        if let Some(before) = before {
            flow::may_have_failed(self, &before);
        }
    }

    fn start_program(&mut self, program: &SymStr, args: &[SymString]) {
        // zsh reads `=rm` as the path of `rm`.
        let program = program.strip_prefix('=').unwrap_or(program);
        if !program.file_name().is_known_but_for_words() {
            return if self.holes.is_listing(program) { self.run_path(program, args) } else { self.execute(program) };
        }
        if program.contains('/') {
            self.run_path(program, args)
        } else {
            self.run_named(&program.without_globs(), args)
        }
    }

    fn run_named(&mut self, program: &SymStr, args: &[SymString]) {
        let shown = args.iter().map(|arg| arg.shown()).collect();
        self.record(Effect {
            args: shown,
            ..Effect::new(EffectKind::Run, Target::Exact(program.shown()), Facts::NONE)
        });
        if matches!(args, [only] if only == "--help" || only == "--version") {
            return self.print(holes::OUTPUT);
        }
        super::services::run_entry_script(self, &Invocation { name: program, args });
        if super::toolchains::prints_shell_setup(program, args) {
            return self.print(sym("\n"));
        }
        // A Mac's disk ignores letter case, and Homebrew puts a `g` before GNU's names.
        let lower = program.to_lowercase();
        let gnu = lower.strip_prefix('g').filter(|rest| super::basic::model(rest).is_some() && rest.len() > 1);
        let names = [Some(lower.trim_end_matches(".exe")), gnu];
        match names.into_iter().flatten().find_map(|name| Some((name, model(name)?))) {
            Some((name, model)) => model(self, &Invocation { name, args }),
            None => self.run_unknown(&Invocation { name: program, args }),
        }
    }

    fn run_path(&mut self, program: &SymStr, args: &[SymString]) {
        for file in self.locate(program, Follow::Target) {
            let source = self.state.overlay.source_of(&file.path);
            let real_name = [source.file_name(), file.named.file_name()].into_iter().find(|name| is_modelled(name));
            let real_name = real_name.unwrap_or(file.named.file_name()).without_globs();
            if self.host.layout().guard_config.contains(&source) {
                self.run_named(sym("interlock"), args);
                continue;
            }
            if file.match_kind == MatchKind::Guess && !file.path.file_name().is_known() {
                continue;
            }
            let start = match self.state.overlay.latest(&source) {
                Some(OverlayEntry::File(text)) => Some(text.clone()),
                _ if self.is_installed(&source) => None,
                _ if matches!(self.node(&source), Some(FileNode::File { .. })) => {
                    self.host.peek(&source, 256).map(|start| SymString::from_outside(&start))
                }
                _ => Some(self.read_file(&file)).filter(|text| self.holes.is_foreign(text)),
            };
            match start.map(|start| self.inline_files(&start)).filter(|start| !start.contains('\0')) {
                Some(start) => self.run_script(&start, &file.named, args),
                None => self.run_named(&real_name, args),
            }
        }
    }

    /// Whether a program came from a package or a generator, and has not been changed since.
    pub fn is_installed(&self, path: &AbsPath) -> bool {
        let layout = self.host.layout();
        let is_ours =
            layout.projects.iter().chain([&layout.home]).any(|folder| !folder.is_root() && path.is_within(folder));
        let is_unchanged = || self.host.changed(path).is_some_and(|changed| changed.is_empty());
        !self.state.overlay.contains(path)
            && ((!is_ours && INSTALLED.iter().any(|folder| path.below_literal(folder).is_some()))
                || INSTALLED_BELOW.iter().any(|folder| path.as_str().contains(folder))
                || (LAUNCHERS.contains(&path.file_name().as_str())
                    && self.host.is_tracked(path) == Some(true)
                    && is_unchanged()))
    }

    fn run_script(&mut self, start: &SymStr, path: &AbsPath, args: &[SymString]) {
        let first_line = start.trim_start_matches('\u{feff}').lines().next().unwrap_or(sym(""));
        let interpreter = first_line.strip_prefix("#!").unwrap_or(sym("sh")).split_whitespace();
        let words: Vec<SymString> = interpreter
            .chain([path.as_text()])
            .map(|word| SymString::from_outside(word))
            .chain(args.iter().cloned())
            .collect();
        self.nested(|cx| cx.run_program(&words));
    }

    /// A program without a model passes. It may use what it is given, and repeat its input.
    pub fn run_unknown(&mut self, call: &Invocation) {
        let input = self.stdin();
        self.use_secrets(&call.args.concatenated());
        for arg in call.args {
            let path = arg.rsplit('=').next().unwrap_or(arg);
            if secrets::naming(path) == Naming::Secret || path.contains("share/interlock") {
                self.use_file(path);
            }
        }
        // Many programs set something up and then run what follows `--`.
        match call.args.iter().position(|arg| arg == "--").map(|at| &call.args[at + 1..]) {
            Some(command @ [program, _, ..]) if is_modelled(program) => {
                flow::maybe(self, |cx| cx.run_child(call.name, command))
            }
            _ => self.print_derived(&(input + holes::OUTPUT)),
        }
    }

    /// Runs text that is not known as code, and records where it comes from.
    pub fn execute(&mut self, text: &SymStr) {
        if self.holes.is_foreign(text) {
            return self.record_foreign_code(text);
        }
        let origins = self.holes.origins(text);
        if origins.iter().all(|origin| matches!(origin, Origin::Secret(_))) && !origins.is_empty() {
            return self.load_secrets(text);
        }
        let wrapper = self.wrapper().unwrap_or(sym("a variable or a substitution")).to_owned();
        self.effect(EffectKind::Execute, &wrapper, Facts::NONE.code(Code::Unknown));
    }

    /// Records the parts of some code that were downloaded or decoded.
    pub fn record_foreign_code(&mut self, text: &SymStr) {
        let wrapper = self.wrapper().unwrap_or(sym("a substitution")).to_owned();
        for origin in self.holes.origins(text).into_iter().cloned().collect::<Vec<_>>() {
            match origin {
                Origin::Download(host) => self.effect(EffectKind::Execute, &host, Facts::NONE.code(Code::Download)),
                Origin::Decoded => self.effect(EffectKind::Execute, &wrapper, Facts::NONE.code(Code::Decoded)),
                _ => {}
            }
        }
    }

    /// Runs a command line that a program hands to `sh -c`.
    pub fn run_in_shell(&mut self, program: &SymStr, line: &SymStr) {
        self.spawn(program, |cx| cx.run_text(line));
    }

    /// Runs a command that a program starts directly.
    pub fn run_child(&mut self, program: &SymStr, words: &[SymString]) {
        self.spawn(program, |cx| cx.run_program(words));
    }
}
