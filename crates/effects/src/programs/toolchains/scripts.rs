//! The scripts in `package.json`, and the workspaces that hold them.
//!
//! A script runs in its package's folder, between its `pre` and `post` scripts.

use serde_json::Value;

use super::task_files::{nearest, read_data, run_task, text_of};
use crate::context::Context;
use crate::files;
use crate::files::{Follow, MatchKind};
use crate::lang::shell;
use crate::programs::table::run_generic;
use crate::programs::{Args, Invocation, with_arguments, without_dashes, words};
use crate::state::flow;
use crate::value::{AbsPath, Glob, SymStr, SymString, holes, sym};

pub struct Package {
    pub folder: AbsPath,
    manifest: Value,
}

pub enum WorkspaceSelection {
    Nearest,
    Root,
    All,
    /// By name, folder or glob.
    Named(Vec<SymString>),
}

/// Whether the `pre` and `post` scripts run too.
#[derive(Clone, Copy, PartialEq)]
pub enum Hooks {
    Run,
    Skip,
}

impl Package {
    fn at(cx: &mut Context, folder: &AbsPath) -> Option<Self> {
        Some(Self {
            folder: folder.to_owned(),
            manifest: read_data(cx, folder.join("package.json").as_text())?,
        })
    }

    fn script(&self, name: &SymStr) -> Option<&SymStr> {
        self.manifest
            .get("scripts")?
            .get(name.as_str())
            .and_then(text_of)
    }

    pub fn has(&self, name: &SymStr) -> bool {
        self.script(name).is_some()
    }

    pub fn run(&self, cx: &mut Context, name: &SymStr, arguments: &[SymString], hooks: Hooks) {
        if hooks == Hooks::Skip || !self.has(name) {
            return self.run_one(cx, name, arguments);
        }
        shell::subshell(cx, |cx| {
            self.run_one(cx, &sym!["pre", name], &[]);
            flow::exit_on_failure(cx);
            self.run_one(cx, name, arguments);
            flow::exit_on_failure(cx);
            self.run_one(cx, &sym!["post", name], &[]);
        });
    }

    fn run_one(&self, cx: &mut Context, name: &SymStr, arguments: &[SymString]) {
        let Some(line) = self.script(name) else {
            return;
        };
        run_task(cx, &self.folder.join("package.json"), name, |cx| {
            self.run_line(cx, line, arguments)
        });
    }

    /// In the package's folder, with the variables that npm sets.
    fn run_line(&self, cx: &mut Context, line: &SymStr, arguments: &[SymString]) {
        cx.state
            .shell
            .export("INIT_CWD", cx.state.shell.cwd.to_text());
        cx.state.shell.export("npm_execpath", sym!["npm"]);
        for field in ["name", "version"] {
            let value = self
                .manifest
                .get(field)
                .and_then(text_of)
                .unwrap_or(sym(""));
            cx.state
                .shell
                .export(&format!("npm_package_{field}"), value.to_owned());
        }
        for (key, value) in self
            .manifest
            .get("config")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            cx.state.shell.export(
                &format!("npm_package_config_{key}"),
                text_of(value).unwrap_or(holes::WORD).to_owned(),
            );
        }
        shell::enter(cx, self.folder.as_text());
        shell::run_text(cx, &with_arguments(line, arguments));
    }

    fn workspace_globs(&self, cx: &mut Context) -> Vec<SymString> {
        let listed = self
            .manifest
            .get("workspaces")
            .map(|listed| listed.get("packages").unwrap_or(listed));
        let mut globs: Vec<SymString> = listed
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(text_of)
            .map(SymStr::to_owned)
            .collect();
        let pnpm = files::source_text(cx, self.folder.join("pnpm-workspace.yaml").as_text())
            .unwrap_or_default();
        let items = pnpm
            .lines()
            .filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
        globs.extend(items.map(|item| item.trim_matches(['"', '\'']).to_owned()));
        globs
    }

    fn is_selected(&self, root: &AbsPath, selector: &SymStr) -> bool {
        // Selectors that depend on the dependency graph or on git may take any package.
        if selector.starts_with(['!', '[']) || selector.contains("...") || !selector.is_known() {
            return true;
        }
        let glob = selector
            .trim_matches(['{', '}'])
            .trim_start_matches("./")
            .trim_end_matches('/')
            .without_globs();
        let package = self
            .manifest
            .get("name")
            .and_then(text_of)
            .unwrap_or(sym(""));
        let folder = self.folder.below(root).unwrap_or(sym(""));
        [package, package.file_name(), folder, folder.parent()]
            .iter()
            .any(|known| Glob::typed(&glob).matches(known))
    }
}

pub fn select(cx: &mut Context, selection: &WorkspaceSelection) -> Vec<Package> {
    let mut selected = Vec::new();
    for manifest in nearest(cx, &[sym("package.json")]) {
        let folder = manifest.parent();
        if matches!(selection, WorkspaceSelection::Nearest) {
            selected.extend(Package::at(cx, &folder));
            continue;
        }
        let workspace = folder.ancestors().find_map(|folder| {
            let root = Package::at(cx, &folder)?;
            Some((root.workspace_globs(cx), root)).filter(|(globs, _)| !globs.is_empty())
        });
        match (workspace, selection) {
            (None, _) => selected.extend(Package::at(cx, &folder)),
            (Some((_, root)), WorkspaceSelection::Root) => selected.push(root),
            (Some((globs, root)), _) => {
                let is_wanted = |member: &Package| match selection {
                    WorkspaceSelection::Named(selectors) => selectors
                        .iter()
                        .any(|it| member.is_selected(&root.folder, it)),
                    _ => true,
                };
                selected.extend(
                    members(cx, &root.folder, &globs)
                        .into_iter()
                        .filter(is_wanted),
                );
            }
        }
    }
    selected
}

fn members(cx: &mut Context, root: &AbsPath, globs: &[SymString]) -> Vec<Package> {
    let manifests = globs
        .iter()
        .filter(|glob| !glob.starts_with('!'))
        .flat_map(|glob| {
            files::locate(
                cx,
                &sym![root, "/", glob.with_globs(), "/package.json"],
                Follow::Target,
            )
        });
    let found: Vec<_> = manifests
        .filter(|file| matches!(file.match_kind, MatchKind::Named | MatchKind::Pattern))
        .collect();
    found
        .iter()
        .filter_map(|file| Package::at(cx, &file.named.parent()))
        .collect()
}

/// Runs the scripts that a glob names, each with the arguments that follow it.
pub fn run_matching(cx: &mut Context, task: &SymStr) {
    let task = words(&task.without_globs());
    let Some((glob, arguments)) = task.split_first() else {
        return;
    };
    let arguments = without_dashes(arguments);
    // `*` stops at a colon, as it stops at a slash in a path.
    let fits = |name: &&String| {
        interlock_core::text::path_matches(&glob.replace(':', "/"), &name.replace(':', "/"))
    };
    for package in select(cx, &WorkspaceSelection::Nearest) {
        let scripts = package.manifest.get("scripts").and_then(Value::as_object);
        for name in scripts
            .into_iter()
            .flat_map(|scripts| scripts.keys())
            .filter(fits)
        {
            package.run(cx, SymStr::from_encoded(name), arguments, Hooks::Run);
        }
    }
}

pub fn run_all(cx: &mut Context, call: &Invocation, args: &Args) {
    for task in &args.operands {
        run_matching(cx, task);
    }
    run_generic(cx, call);
}

/// `turbo run` and `lerna run`: the scripts of these names in every workspace.
pub fn run_everywhere(cx: &mut Context, call: &Invocation, args: &Args) {
    let (tasks, arguments) = args
        .operands
        .split_at(args.before_dashes.unwrap_or(args.operands.len()));
    let filters = args.owned_values("-F --filter --scope");
    let selection = if filters.is_empty() {
        WorkspaceSelection::All
    } else {
        WorkspaceSelection::Named(filters)
    };
    for package in select(cx, &selection) {
        for task in tasks {
            package.run(
                cx,
                task.rsplit('#').next().unwrap_or(task),
                arguments,
                Hooks::Run,
            );
        }
    }
    run_generic(cx, call);
}
