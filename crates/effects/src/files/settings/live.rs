//! The settings that agents load on this machine, and where they really lie.
//!
//! A dotfiles manager links them into a repository, where their names give nothing away. So each
//! name in the table is followed from the home, the moved folders and the projects. A missing
//! folder costs one look.

use super::table;
use crate::FileKind;
use crate::context::Context;
use crate::files::disk::resolve_with_links;
use crate::files::places::covers;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, SymStr, SymString, sym};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    User,
    Project,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A file or a whole folder that can register or disable hooks.
    Hooks,
    /// A list of MCP servers, which matters only while it holds a wrapped one.
    ServerList,
    /// A link on the way to hook settings.
    Link,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LivePath {
    /// With links resolved. It need not exist.
    pub path: AbsPath,
    pub owner: Owner,
    pub role: Role,
}

#[derive(Debug, Default)]
pub struct LiveSettings {
    pub paths: Vec<LivePath>,
    /// Those of the paths that a link leads to or through. Usually there are none.
    linked: Vec<LivePath>,
    /// The resolved folders of the table's globs, each with its glob. They match files that do not
    /// exist yet.
    pub globs: Vec<(AbsPath, &'static str)>,
    /// The table's folders that do not exist, each with the files that would count in it.
    pub missing: Vec<(AbsPath, &'static [&'static str])>,
}

impl LiveSettings {
    pub fn find(cx: &Context) -> Self {
        let layout = cx.host.layout();
        let mut search = SettingsFinder {
            cx,
            owner: Owner::User,
            found: Self::default(),
        };
        search.agent_folders(&layout.home);
        for file in table::files_in_home() {
            search.add(&layout.home, sym(file), Role::Hooks);
        }
        for (folder, list) in table::user_server_lists() {
            search.server_list(&layout.home, &sym(folder).join(list));
        }
        for moved in &layout.agent_folders {
            search.moved_folder(moved);
        }
        search.owner = Owner::Project;
        for project in &layout.projects {
            search.agent_folders(project);
            for file in table::files_in_any_folder() {
                search.add(project, sym(file), Role::Hooks);
            }
            for list in table::project_server_lists() {
                search.server_list(project, sym(list));
            }
        }
        search.found
    }

    /// The roles that a path has because a link leads to it or through it.
    pub fn linked_roles(&self, path: &AbsPath) -> impl Iterator<Item = Role> {
        let is_reached = move |live: &&LivePath| match path.below_as_on_macos(&live.path) {
            Some(rest) => rest.is_empty() || live.role == Role::Hooks,
            None => false,
        };
        self.linked.iter().filter(is_reached).map(|live| live.role)
    }

    pub fn matches_glob(&self, path: &AbsPath) -> bool {
        let folder = path.parent();
        self.globs.iter().any(|(own, glob)| {
            own.as_str().eq_ignore_ascii_case(folder.as_str()) && covers(&[glob], path.file_name())
        })
    }
}

struct SettingsFinder<'a> {
    cx: &'a Context<'a>,
    owner: Owner,
    found: LiveSettings,
}

impl SettingsFinder<'_> {
    fn agent_folders(&mut self, root: &AbsPath) {
        for (folder, files) in table::hook_files() {
            let named = root.join(folder);
            // `~/.config` can be a link to a folder in which the agent's own has yet to be made.
            let may_be_linked = folder.contains('/') && self.has_link(root, sym(folder));
            if self.cx.host.node(&named).is_none() && !may_be_linked {
                self.found.missing.push((named, files));
                continue;
            }
            let resolved = self.resolve(root, sym(folder), Role::Hooks);
            let first = self.found.paths.len();
            for file in files {
                self.table_entry(&resolved, file);
            }
            if resolved != named {
                self.found
                    .linked
                    .extend_from_slice(&self.found.paths[first..]);
            }
        }
    }

    /// The layout does not say whose folder it is, so every agent's files count.
    fn moved_folder(&mut self, folder: &AbsPath) {
        for file in table::hook_files().flat_map(|(_, files)| files) {
            self.table_entry(folder, file);
        }
        for (_, list) in table::user_server_lists() {
            self.server_list(folder, sym(list));
        }
    }

    /// A list that does not exist holds no wrapped server.
    fn server_list(&mut self, root: &AbsPath, relative: &SymStr) {
        if self.cx.host.node(&root.join(relative)).is_some() {
            self.add(root, relative, Role::ServerList);
        }
    }

    /// Only the last part of `relative` may be a glob.
    fn table_entry(&mut self, root: &AbsPath, relative: &'static str) {
        if !relative.contains('*') {
            let path = self.add(root, sym(relative), Role::Hooks);
            return self.links_inside(&path);
        }
        let last = sym(relative).file_name().as_str();
        let folder = self.resolve(root, sym(relative).parent(), Role::Hooks);
        for (entry, _) in self.entries(&folder) {
            if covers(&[last], &entry) {
                self.add(&folder, &entry, Role::Hooks);
            }
        }
        self.found.globs.push((folder, last));
    }

    /// Looks at a folder of hooks, plugins or extensions, and at what an agent starts from in each
    /// of its folders.
    fn links_inside(&mut self, folder: &AbsPath) {
        for (entry, kind) in self.entries(folder) {
            if kind != FileKind::Link && kind != FileKind::Folder {
                continue;
            }
            let target = self.resolve(folder, &entry, Role::Hooks);
            // Someone who develops an extension links its whole project here, and edits that all
            // day.
            let is_project = self
                .cx
                .host
                .layout()
                .projects
                .iter()
                .any(|project| project.is_within(&target));
            if kind == FileKind::Link && !is_project {
                self.add(folder, &entry, Role::Hooks);
            }
            if self.cx.host.node(&target) != Some(FileNode::Folder) {
                continue;
            }
            for file in table::extension_files() {
                let relative = entry.join(file);
                if self.resolve(folder, &relative, Role::Hooks) != folder.join(&relative) {
                    self.add(folder, &relative, Role::Hooks);
                }
            }
        }
    }

    fn entries(&self, folder: &AbsPath) -> Vec<(SymString, FileKind)> {
        match self.cx.host.node(folder) {
            Some(FileNode::Folder) => self.cx.host.settings_entries(folder),
            _ => Vec::new(),
        }
    }

    /// Gives the resolved path.
    fn add(&mut self, root: &AbsPath, relative: &SymStr, role: Role) -> AbsPath {
        let path = self.resolve(root, relative, role);
        let live = LivePath {
            path: path.clone(),
            owner: self.owner,
            role,
        };
        if path != root.join(relative) {
            self.found.linked.push(live.clone());
        }
        self.found.paths.push(live);
        path
    }

    /// `root` is resolved already. The links on the way to hook settings are noted.
    fn resolve(&mut self, root: &AbsPath, relative: &SymStr, role: Role) -> AbsPath {
        if relative == "." {
            return root.to_owned();
        }
        if !self.has_link(root, relative) {
            return root.join(relative);
        }
        let (resolved, links) = resolve_with_links(self.cx, &root.join(relative), true);
        for path in links {
            let link = LivePath {
                path,
                owner: self.owner,
                role: Role::Link,
            };
            if role == Role::Hooks && !self.found.linked.contains(&link) {
                self.found.linked.push(link.clone());
                self.found.paths.push(link);
            }
        }
        resolved
    }

    fn has_link(&self, root: &AbsPath, relative: &SymStr) -> bool {
        let mut path = root.to_owned();
        for part in relative.components() {
            path = path.join(part);
            match self.cx.host.node(&path) {
                Some(FileNode::Link(_)) => return true,
                Some(FileNode::Folder) => {}
                _ => return false,
            }
        }
        false
    }
}
