//! Hooks and servers outside the portable format: in clients' namespaces (§8), and in their older
//! formats. Each client has its own layout, so this goes by the names and shapes that they share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::finding::{breach, name_of};
use crate::json::{Object, schema_problem};
use crate::root::PathProblem;
use crate::{Concern, Package, Standing, manifest};

const OVERLAYS: [&str; 5] = [
    ".claude-plugin",
    ".codex-plugin",
    ".cursor-plugin",
    ".plugin",
    ".github/plugin",
];
const LEGACY_FILES: [(&str, Contents); 3] = [
    ("hooks/hooks.json", Contents::Hooks),
    ("hooks.json", Contents::Hooks),
    (".mcp.json", Contents::Servers),
];
const NAMESPACE_FILES: [(&str, Contents); 4] = [
    ("hooks", Contents::Hooks),
    ("hooks.json", Contents::Hooks),
    ("mcp.json", Contents::Servers),
    (".mcp.json", Contents::Servers),
];
/// The folders, and the fields that name others, whose files are instructions to the model.
const INSTRUCTIONS: [&str; 3] = ["skills", "commands", "agents"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contents {
    Hooks,
    Servers,
}

struct Search<'a> {
    package: &'a mut Package,
    /// A queue, so that a chain of files that name each other takes no stack.
    ahead: Vec<(PathBuf, Contents, Standing)>,
    seen: BTreeSet<(PathBuf, Contents)>,
    instructions: Vec<PathBuf>,
}

/// Gives the further folders that a client may take skills from.
pub fn discover(package: &mut Package, manifest: Option<&Object>) -> Vec<PathBuf> {
    // An overlay often names the portable file, whose servers are listed already.
    let seen = package
        .root
        .resolve("mcp.json".as_ref())
        .into_iter()
        .map(|file| (file, Contents::Servers))
        .collect();
    let mut search = Search {
        package,
        ahead: Vec::new(),
        seen,
        instructions: Vec::new(),
    };
    search.namespaces(manifest);
    search.read_files();
    search.legacy(manifest);
    search.read_files();
    search.instructions
}

impl Search<'_> {
    fn namespaces(&mut self, manifest: Option<&Object>) {
        let extensions = manifest.and_then(|manifest| manifest.get("extensions")?.as_object());
        for extension in extensions
            .into_iter()
            .flat_map(Object::values)
            .filter_map(Value::as_object)
        {
            self.fields(manifest::FILE.as_ref(), extension, Standing::ClientSpecific);
        }
        let children = self
            .package
            .root
            .list("".as_ref())
            .map_err(|problem| self.package.miss(".", problem));
        for folder in children.unwrap_or_default() {
            let name = name_of(&folder);
            if name.contains('.')
                && !name.starts_with('.')
                && self.package.root().join(&folder).is_dir()
            {
                if let Err(problem) = self.package.root.resolve(&folder) {
                    self.package.pass_over(&folder, &problem);
                    continue;
                }
                self.ahead.extend(
                    NAMESPACE_FILES
                        .map(|(file, holds)| (folder.join(file), holds, Standing::ClientSpecific)),
                );
                self.instructions
                    .extend(INSTRUCTIONS.map(|inner| folder.join(inner)));
            }
        }
    }

    fn legacy(&mut self, manifest: Option<&Object>) {
        const FALLS_BACK: &str =
            "a client may fall back to its legacy loader, where none of these checks apply";
        let before = self.package.warnings.len();
        if manifest.is_none_or(|manifest| schema_problem(manifest, "plugin").is_some()) {
            self.warn(
                manifest::FILE,
                "5.2",
                &format!("without the canonical `$schema`, {FALLS_BACK}; set it"),
            );
            manifest.inspect(|manifest| {
                self.fields(manifest::FILE.as_ref(), manifest, Standing::Legacy)
            });
        }
        for file in OVERLAYS.map(|folder| Path::new(folder).join(manifest::FILE)) {
            if self.package.root.has(&file) {
                self.warn(
                    &name_of(&file),
                    "5.1",
                    &format!("with this second manifest, {FALLS_BACK}"),
                );
                match self.package.json(&file, "5.1") {
                    Ok(Value::Object(overlay)) => self.fields(&file, &overlay, Standing::Legacy),
                    Ok(_) => {}
                    Err(problem) => self.package.pass_over(&file, &problem),
                }
            }
        }
        // A client that knows nothing of the format reads these whatever the manifest says.
        for (file, holds) in LEGACY_FILES {
            if self.package.root.has(file) {
                self.warn(
                    file,
                    "6.1",
                    "this is no part of the format, but a client's legacy loader may run it",
                );
                self.ahead.push((file.into(), holds, Standing::Legacy));
            }
        }
        if self.package.warnings.len() > before {
            self.instructions.extend(INSTRUCTIONS.map(PathBuf::from));
        }
    }

    fn warn(&mut self, file: &str, clause: &'static str, message: &str) {
        self.package
            .warn(Concern::LegacyFallback, file, breach(clause, message));
    }

    /// Of a namespace, or of a legacy manifest.
    fn fields(&mut self, file: &Path, fields: &Object, standing: Standing) {
        for (field, value) in fields {
            match field.as_str() {
                "hooks" => self.hooks(file, "hooks", value, standing),
                "mcpServers" => self.servers(file, value, standing),
                field if INSTRUCTIONS.contains(&field) => {
                    let paths = value
                        .as_array()
                        .map_or(std::slice::from_ref(value), Vec::as_slice);
                    let paths = paths
                        .iter()
                        .filter_map(Value::as_str)
                        .filter(|path| !path.starts_with('/'));
                    self.instructions.extend(paths.map(PathBuf::from));
                }
                _ => {}
            }
        }
    }

    fn hooks(&mut self, file: &Path, event: &str, value: &Value, standing: Standing) {
        match value {
            Value::String(path) if event == "hooks" => self.follow(path, Contents::Hooks, standing),
            Value::Array(items) => {
                for item in items.iter() {
                    self.hooks(file, event, item, standing);
                }
            }
            Value::Object(members) => {
                self.package.add_hook(file, event, members, standing);
                for (key, inner) in members {
                    self.hooks(
                        file,
                        if event == "hooks" { key } else { event },
                        inner,
                        standing,
                    );
                }
            }
            _ => {}
        }
    }

    fn servers(&mut self, file: &Path, value: &Value, standing: Standing) {
        match value.get("mcpServers").unwrap_or(value) {
            Value::String(path) => self.follow(path, Contents::Servers, standing),
            Value::Array(items) => {
                for item in items.iter() {
                    self.servers(file, item, standing);
                }
            }
            Value::Object(servers) => {
                for (name, entry) in servers.iter() {
                    self.package.add_server(file, name, entry, standing);
                }
            }
            _ => {}
        }
    }

    fn follow(&mut self, path: &str, holds: Contents, standing: Standing) {
        let path = self.package.root.expand_path(path, standing);
        let path = path
            .strip_prefix(self.package.root())
            .unwrap_or(&path)
            .to_owned();
        if let Err(problem @ PathProblem::Absent) = self.package.root.locate(&path) {
            self.package.warn(
                Concern::Missing,
                &path,
                problem.breach("8", "it is named as configuration, but"),
            );
        }
        self.ahead.push((path, holds, standing));
    }

    fn read_files(&mut self) {
        while let Some((path, holds, standing)) = self.ahead.pop() {
            let read = self
                .package
                .root
                .locate(&path)
                .and_then(|(resolved, metadata)| {
                    if !self.seen.insert((resolved, holds)) {
                        // It has been read under another name.
                    } else if metadata.is_dir() {
                        let children = self.package.root.list(&path)?.into_iter().rev();
                        let files = children.filter(|child| {
                            child.extension().is_some_and(|ending| ending == "json")
                        });
                        self.ahead.extend(files.map(|file| (file, holds, standing)));
                    } else {
                        let value = self.package.json(&path, "8")?;
                        match holds {
                            Contents::Hooks => self.hooks(&path, "hooks", &value, standing),
                            Contents::Servers => self.servers(&path, &value, standing),
                        }
                    }
                    Ok(())
                });
            match read {
                Ok(()) | Err(PathProblem::Absent) => {}
                Err(problem) => self.package.pass_over(&path, &problem),
            }
        }
    }
}
