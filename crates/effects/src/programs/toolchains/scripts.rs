//! The scripts in `package.json`, and the workspaces that hold them.

use interlock_core::text::word_matches;
use serde_json::Value;

use super::task_files::{nearest, read_data, run_task};
use crate::context::Context;
use crate::files::{Follow, MatchKind};
use crate::programs::table::run_generic;
use crate::programs::{Args, Invocation, with_arguments, without_dashes, words};
use crate::state::flow;
use crate::value::holes;
use crate::value::path::{ancestors, below, join, name, parent};

pub struct Package {
    pub folder: String,
    manifest: Value,
}

pub enum WorkspaceSelection {
    Nearest,
    Root,
    All,
    /// By name, folder or glob.
    Named(Vec<String>),
}

/// Whether the `pre` and `post` scripts run too.
#[derive(Clone, Copy, PartialEq)]
pub enum Hooks {
    Run,
    Skip,
}

impl Package {
    fn at(cx: &mut Context, folder: &str) -> Option<Self> {
        Some(Self { folder: folder.to_owned(), manifest: read_data(cx, &join(folder, "package.json"))? })
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.manifest.get("scripts")?.get(name)?.as_str()
    }

    pub fn has(&self, name: &str) -> bool {
        self.script(name).is_some()
    }

    pub fn run(&self, cx: &mut Context, name: &str, arguments: &[String], hooks: Hooks) {
        if hooks == Hooks::Skip || !self.has(name) {
            return self.run_one(cx, name, arguments);
        }
        cx.subshell(|cx| {
            self.run_one(cx, &format!("pre{name}"), &[]);
            flow::exit_on_failure(cx);
            self.run_one(cx, name, arguments);
            flow::exit_on_failure(cx);
            self.run_one(cx, &format!("post{name}"), &[]);
        });
    }

    fn run_one(&self, cx: &mut Context, name: &str, arguments: &[String]) {
        let Some(line) = self.script(name) else { return };
        run_task(cx, &join(&self.folder, "package.json"), name, |cx| {
            cx.state.shell.export("INIT_CWD", cx.state.shell.cwd.clone());
            cx.state.shell.export("npm_execpath", "npm".to_owned());
            for field in ["name", "version"] {
                let value = self.manifest.get(field).and_then(Value::as_str).unwrap_or("");
                cx.state.shell.export(&format!("npm_package_{field}"), value.to_owned());
            }
            for (key, value) in self.manifest.get("config").and_then(Value::as_object).into_iter().flatten() {
                cx.state
                    .shell
                    .export(&format!("npm_package_config_{key}"), value.as_str().unwrap_or(holes::WORD).to_owned());
            }
            cx.enter(&self.folder);
            cx.run_text(&with_arguments(line, arguments));
        });
    }

    fn workspace_globs(&self, cx: &mut Context) -> Vec<String> {
        let listed = self.manifest.get("workspaces").map(|listed| listed.get("packages").unwrap_or(listed));
        let mut globs: Vec<String> = listed
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect();
        let pnpm = cx.source_text(&join(&self.folder, "pnpm-workspace.yaml")).unwrap_or_default();
        let items = pnpm.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
        globs.extend(items.map(|item| item.trim_matches(['"', '\'']).to_owned()));
        globs
    }

    fn is_selected(&self, root: &str, selector: &str) -> bool {
        // Selectors that depend on the dependency graph or on git may take any package.
        if selector.starts_with(['!', '[']) || selector.contains("...") || !holes::is_known(selector) {
            return true;
        }
        let glob = holes::plain(selector.trim_matches(['{', '}']).trim_start_matches("./").trim_end_matches('/'));
        let package = self.manifest.get("name").and_then(Value::as_str).unwrap_or("");
        let folder = below(&self.folder, root).unwrap_or("");
        [package, name(package), folder, parent(folder)].iter().any(|known| word_matches(&glob, known))
    }
}

pub fn select(cx: &mut Context, selection: &WorkspaceSelection) -> Vec<Package> {
    let mut selected = Vec::new();
    for manifest in nearest(cx, &["package.json"]) {
        let folder = parent(&manifest);
        if matches!(selection, WorkspaceSelection::Nearest) {
            selected.extend(Package::at(cx, folder));
            continue;
        }
        let workspace = ancestors(folder).find_map(|folder| {
            let root = Package::at(cx, folder)?;
            Some((root.workspace_globs(cx), root)).filter(|(globs, _)| !globs.is_empty())
        });
        match (workspace, selection) {
            (None, _) => selected.extend(Package::at(cx, folder)),
            (Some((_, root)), WorkspaceSelection::Root) => selected.push(root),
            (Some((globs, root)), _) => {
                let is_wanted = |member: &Package| match selection {
                    WorkspaceSelection::Named(selectors) => {
                        selectors.iter().any(|it| member.is_selected(&root.folder, it))
                    }
                    _ => true,
                };
                selected.extend(members(cx, &root.folder, &globs).into_iter().filter(is_wanted));
            }
        }
    }
    selected
}

fn members(cx: &mut Context, root: &str, globs: &[String]) -> Vec<Package> {
    let manifests = globs
        .iter()
        .filter(|glob| !glob.starts_with('!'))
        .flat_map(|glob| cx.locate(&format!("{root}/{}/package.json", holes::globbing(glob)), Follow::Target));
    let found: Vec<_> =
        manifests.filter(|file| matches!(file.match_kind, MatchKind::Named | MatchKind::Pattern)).collect();
    found.iter().filter_map(|file| Package::at(cx, parent(&file.named))).collect()
}

/// Runs the scripts that a glob names, each with the arguments that follow it.
pub fn run_matching(cx: &mut Context, task: &str) {
    let task = words(&holes::plain(task));
    let Some((glob, arguments)) = task.split_first() else { return };
    let arguments = without_dashes(arguments);
    // `*` stops at a colon, as it stops at a slash in a path.
    let fits = |name: &&String| interlock_core::text::path_matches(&glob.replace(':', "/"), &name.replace(':', "/"));
    for package in select(cx, &WorkspaceSelection::Nearest) {
        let scripts = package.manifest.get("scripts").and_then(Value::as_object);
        for name in scripts.into_iter().flat_map(|scripts| scripts.keys()).filter(fits) {
            package.run(cx, name, arguments, Hooks::Run);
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
    let (tasks, arguments) = args.operands.split_at(args.before_dashes.unwrap_or(args.operands.len()));
    let filters = args.owned_values("-F --filter --scope");
    let selection = if filters.is_empty() { WorkspaceSelection::All } else { WorkspaceSelection::Named(filters) };
    for package in select(cx, &selection) {
        for task in tasks {
            package.run(cx, task.rsplit('#').next().unwrap_or(task), arguments, Hooks::Run);
        }
    }
    run_generic(cx, call);
}
