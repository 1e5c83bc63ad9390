//! Whole programs: the script, the local files that it imports, and the text that it evaluates.
//!
//! Code that git has not seen must account for what it leaves unknown. The project's own is judged
//! only by what it is known to do.

use interlock_core::facts::Place;

use super::Walker;
use crate::context::Context;
use crate::files;
use crate::lang::scripts::library;
use crate::lang::scripts::lower::lower;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::value::{ScopeId, Value};
use crate::programs::launch;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, SymStr, SymString, holes, sym};

const MAX_MODULES: usize = 200;
/// The project's own modules are read only while that is quick.
const MAX_ESTABLISHED_MODULES: usize = 6;
const MAX_ESTABLISHED_MODULE_BYTES: u64 = 24 * 1024;
const MIN_BUNDLE_BYTES: u64 = 256 * 1024;
const SCRIPT_ENDINGS: &[&str] = &[
    "",
    ".js",
    ".ts",
    ".mjs",
    ".cjs",
    ".tsx",
    "/index.js",
    "/index.ts",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    /// In the command, or in a file that git has not seen: what it leaves unknown is asked about.
    Fresh,
    /// Tracked, built or installed. Only what it is known to do counts.
    Established,
}

#[derive(Debug)]
pub struct Source {
    pub language: Language,
    pub provenance: Provenance,
    /// Absolute. Code in the command has none.
    pub path: Option<AbsPath>,
    pub is_imported: bool,
}

impl Source {
    pub fn inline(language: Language) -> Self {
        Self {
            language,
            provenance: Provenance::Fresh,
            path: None,
            is_imported: false,
        }
    }

    pub fn file(cx: &Context, language: Language, path: &AbsPath) -> Self {
        // Outside the project and temp folders, an agent cannot have written a file without an ask.
        let is_established = path.is_known()
            && !cx.state.overlay.contains(path)
            && match (files::place(cx, path), cx.host.is_tracked(path)) {
                (Place::Scratch, tracked) => tracked == Some(true),
                (Place::Project, Some(false)) => cx.host.is_ignored(path) == Some(true),
                _ => true,
            };
        let provenance = if is_established {
            Provenance::Established
        } else {
            Provenance::Fresh
        };
        Self {
            language: language.for_file(path.as_str()),
            provenance,
            path: Some(path.to_owned()),
            is_imported: false,
        }
    }

    /// A bundle this large is as closed to reading as a compiled program.
    pub fn is_bundle(&self, cx: &Context) -> bool {
        let node = self.path.as_ref().and_then(|path| files::node(cx, path));
        self.provenance == Provenance::Established
            && matches!(node, Some(FileNode::File { size }) if size > MIN_BUNDLE_BYTES)
    }
}

impl Walker<'_, '_> {
    /// Walks code in the present scope, and gives the value of its last statement.
    pub fn run(&mut self, code: &SymStr) -> Value {
        let code = files::inline_files(self.cx, code);
        let mut last = Value::Nothing;
        for code in self.cx.holes.alternatives(&code) {
            // Each parse counts against the whole call's budget.
            if !self.cx.step() {
                break;
            }
            let lowered = lower(&code, self.language());
            if let Some(limit) = lowered.limit.as_ref()
                && !self.is_established()
            {
                self.cx.recorder.limit(limit);
            }
            last = self.eval(&lowered.program);
        }
        last
    }

    /// Walks text that the code evaluates, which may evaluate itself again.
    pub fn evaluate(&mut self, code: &Value) -> Value {
        const MAX_EVALUATIONS: usize = 8;
        let code = self.text(code);
        launch::record_foreign_code(self.cx, &code);
        if self.resources.evaluations >= MAX_EVALUATIONS {
            self.execute(holes::UNKNOWN);
            return Value::unknown();
        }
        self.resources.evaluations += 1;
        let value = self.run(&code);
        self.resources.evaluations -= 1;
        if value == Value::Nothing {
            self.derived(&Value::Text(code))
        } else {
            value
        }
    }

    pub fn import(&mut self, name: &SymStr) -> Value {
        if name == "dotenv/config" || name == "dotenv/load" {
            self.load_env_file(sym(".env"));
        }
        let is_python = self.language() == Language::Python;
        let is_local = if is_python {
            !library::is_module(name)
        } else {
            name.starts_with(['.', '/'])
        };
        if is_local && name.ends_with(".json") {
            let path = self.beside_source(name);
            let contents = Value::Text(self.read(&path));
            return self.parsed(&contents);
        }
        let candidates = match (is_local && name.is_known(), is_python) {
            (false, _) => Vec::new(),
            (true, true) => self.python_files(name),
            (true, false) => {
                let path = self.beside_source(name);
                let typed = path.strip_suffix(".js").map(|stem| sym![stem, ".ts"]);
                SCRIPT_ENDINGS
                    .iter()
                    .map(|ending| sym![path, ending])
                    .chain(typed)
                    .collect()
            }
        };
        candidates
            .iter()
            .find_map(|path| self.load(path))
            .unwrap_or_else(|| self.named(name))
    }

    fn beside_source(&self, name: &SymStr) -> SymString {
        match &self.source().path {
            Some(path) if !name.starts_with('/') => path.parent().join(name).to_text(),
            _ => name.to_owned(),
        }
    }

    fn python_files(&self, module: &SymStr) -> Vec<SymString> {
        let rest = module.trim_start_matches('.');
        let path =
            SymString::from_outside(&"../".repeat((module.len() - rest.len()).saturating_sub(1)))
                + &rest.replace('.', "/");
        let mut stems = vec![self.beside_source(&path), path];
        stems.dedup();
        stems
            .iter()
            .flat_map(|stem| [sym![stem, ".py"], sym![stem, "/__init__.py"]])
            .collect()
    }

    /// Walks a local file as a module, once. The project's own modules are followed one level only.
    pub fn load(&mut self, argument: &SymStr) -> Option<Value> {
        let path = files::single_path(self.cx, argument);
        if let Some((_, module)) = self.modules.iter().find(|(loaded, _)| *loaded == path) {
            return Some(module.clone());
        }
        let FileNode::File { size } = files::node(self.cx, &path)? else {
            return None;
        };
        if launch::is_installed(self.cx, &path) {
            return None;
        }
        let source = Source {
            is_imported: true,
            ..Source::file(self.cx, self.language(), &path)
        };
        let is_worth_it = match source.provenance {
            Provenance::Fresh if self.modules.len() >= MAX_MODULES => {
                self.cx
                    .recorder
                    .limit(&format!("code imports more than {MAX_MODULES} files"));
                false
            }
            Provenance::Fresh => true,
            Provenance::Established => {
                !self.source().is_imported
                    && self.modules.len() < MAX_ESTABLISHED_MODULES
                    && size <= MAX_ESTABLISHED_MODULE_BYTES
            }
        };
        if !is_worth_it {
            return None;
        }
        let code = files::source_text(self.cx, argument)?;
        let scope = self.scopes.open(None, source.into());
        self.modules.push((path, Value::Module(scope)));
        self.within(scope, |walker| walker.run(&code));
        Some(Value::Module(scope))
    }

    pub(super) fn import_all(&mut self, name: &str) -> Value {
        match self.import(SymStr::from_encoded(name)) {
            Value::Module(module) => self.copy_variables(module, self.scope),
            Value::Named(library) => self.opened.push(library),
            _ => {}
        }
        Value::Nothing
    }

    pub(super) fn module_member(&mut self, module: ScopeId, name: &str) -> Value {
        let variables = self.scopes.variables(module);
        let exported = variables
            .get("default")
            .and_then(|exports| exports.entry(name));
        match exported.or(variables.get(name)) {
            Some(value) => value.clone(),
            None if name == "default" => Value::Module(module),
            None => Value::unknown(),
        }
    }

    /// `module.exports = ..` and `exports.name = ..`.
    pub(super) fn export_from_module(&mut self, name: &str, value: Value) {
        let value = self.bounded(value);
        self.define(if name == "exports" { "default" } else { name }, value);
    }
}
