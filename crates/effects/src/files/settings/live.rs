//! The settings that agents load on this machine, and where they really lie.
//!
//! A dotfiles manager links them into a repository, where their names give nothing away. So each name in the table is
//! followed from the home, the moved folders and the projects. A missing folder costs one look.

use super::table::{
    AGENT_SETTINGS, ANYWHERE_SETTINGS, EXTENSION_FILES, HOME_SETTINGS, PROJECT_SERVER_LISTS, USER_SERVER_LISTS,
};
use crate::context::Context;
use crate::files::places::covers;
use crate::value::path::{below_as_on_macos, is_within, join, name, parent};
use crate::{Kind, Node};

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
    pub path: String,
    pub owner: Owner,
    pub role: Role,
}

#[derive(Debug, Default)]
pub struct LiveSettings {
    pub paths: Vec<LivePath>,
    /// Those of the paths that a link leads to or through. Usually there are none.
    linked: Vec<LivePath>,
    /// The resolved folders of the table's globs, each with its glob. They match files that do not exist yet.
    pub globs: Vec<(String, &'static str)>,
    /// The table's folders that do not exist, each with the files that would count in it.
    pub missing: Vec<(String, &'static [&'static str])>,
}

impl LiveSettings {
    pub fn find(cx: &Context) -> Self {
        let layout = cx.host.layout();
        let mut search = SettingsFinder { cx, owner: Owner::User, found: Self::default() };
        search.agent_folders(&layout.home);
        for file in HOME_SETTINGS {
            search.add(&layout.home, file, Role::Hooks);
        }
        for (folder, list) in USER_SERVER_LISTS {
            search.server_list(&layout.home, &join(folder, list));
        }
        for moved in &layout.agent_folders {
            search.moved_folder(moved);
        }
        search.owner = Owner::Project;
        for project in &layout.projects {
            search.agent_folders(project);
            for file in ANYWHERE_SETTINGS {
                search.add(project, file, Role::Hooks);
            }
            for list in PROJECT_SERVER_LISTS {
                search.server_list(project, list);
            }
        }
        search.found
    }

    /// The roles that a path has because a link leads to it or through it.
    pub fn linked_roles(&self, path: &str) -> impl Iterator<Item = Role> {
        let is_reached = move |live: &&LivePath| match below_as_on_macos(path, &live.path) {
            Some(rest) => rest.is_empty() || live.role == Role::Hooks,
            None => false,
        };
        self.linked.iter().filter(is_reached).map(|live| live.role)
    }

    pub fn matches_glob(&self, path: &str) -> bool {
        let folder = parent(path);
        self.globs.iter().any(|(own, glob)| own.eq_ignore_ascii_case(folder) && covers(&[glob], name(path)))
    }
}

struct SettingsFinder<'a> {
    cx: &'a Context<'a>,
    owner: Owner,
    found: LiveSettings,
}

impl SettingsFinder<'_> {
    fn agent_folders(&mut self, root: &str) {
        for (folder, files) in AGENT_SETTINGS {
            let named = join(root, folder);
            // `~/.config` can be a link to a folder in which the agent's own has yet to be made.
            let may_be_linked = folder.contains('/') && self.has_link(root, folder);
            if self.cx.real_node(&named).is_none() && !may_be_linked {
                self.found.missing.push((named, files));
                continue;
            }
            let resolved = self.resolve(root, folder, Role::Hooks);
            let first = self.found.paths.len();
            for file in *files {
                self.table_entry(&resolved, file);
            }
            if resolved != named {
                self.found.linked.extend_from_slice(&self.found.paths[first..]);
            }
        }
    }

    /// The layout does not say whose folder it is, so every agent's files count.
    fn moved_folder(&mut self, folder: &str) {
        for file in AGENT_SETTINGS.iter().flat_map(|(_, files)| *files) {
            self.table_entry(folder, file);
        }
        for (_, list) in USER_SERVER_LISTS {
            self.server_list(folder, list);
        }
    }

    /// A list that does not exist holds no wrapped server.
    fn server_list(&mut self, root: &str, relative: &str) {
        if self.cx.real_node(&join(root, relative)).is_some() {
            self.add(root, relative, Role::ServerList);
        }
    }

    /// Only the last part of `relative` may be a glob.
    fn table_entry(&mut self, root: &str, relative: &'static str) {
        if !relative.contains('*') {
            let path = self.add(root, relative, Role::Hooks);
            return self.links_inside(&path);
        }
        let last = name(relative);
        let folder = self.resolve(root, parent(relative), Role::Hooks);
        for (entry, _) in self.entries(&folder) {
            if covers(&[last], &entry) {
                self.add(&folder, &entry, Role::Hooks);
            }
        }
        self.found.globs.push((folder, last));
    }

    /// Looks at a folder of hooks, plugins or extensions, and at what an agent starts from in each of its folders.
    fn links_inside(&mut self, folder: &str) {
        for (entry, kind) in self.entries(folder) {
            if kind != Kind::Link && kind != Kind::Folder {
                continue;
            }
            let target = self.resolve(folder, &entry, Role::Hooks);
            // Someone who develops an extension links its whole project here, and edits that all day.
            let is_project = self.cx.host.layout().projects.iter().any(|project| is_within(project, &target));
            if kind == Kind::Link && !is_project {
                self.add(folder, &entry, Role::Hooks);
            }
            if self.cx.real_node(&target) != Some(Node::Folder) {
                continue;
            }
            for file in EXTENSION_FILES {
                let relative = join(&entry, file);
                if self.resolve(folder, &relative, Role::Hooks) != join(folder, &relative) {
                    self.add(folder, &relative, Role::Hooks);
                }
            }
        }
    }

    fn entries(&self, folder: &str) -> Vec<(String, Kind)> {
        match self.cx.real_node(folder) {
            Some(Node::Folder) => self.cx.host.settings_entries(folder),
            _ => Vec::new(),
        }
    }

    /// Gives the resolved path.
    fn add(&mut self, root: &str, relative: &str, role: Role) -> String {
        let path = self.resolve(root, relative, role);
        let live = LivePath { path: path.clone(), owner: self.owner, role };
        if path != join(root, relative) {
            self.found.linked.push(live.clone());
        }
        self.found.paths.push(live);
        path
    }

    /// `root` is resolved already. The links on the way to hook settings are noted.
    fn resolve(&mut self, root: &str, relative: &str, role: Role) -> String {
        if relative == "." {
            return root.to_owned();
        }
        if !self.has_link(root, relative) {
            return join(root, relative);
        }
        let (resolved, links) = self.cx.resolve_with_links(&join(root, relative), true);
        for path in links {
            let link = LivePath { path, owner: self.owner, role: Role::Link };
            if role == Role::Hooks && !self.found.linked.contains(&link) {
                self.found.linked.push(link.clone());
                self.found.paths.push(link);
            }
        }
        resolved
    }

    fn has_link(&self, root: &str, relative: &str) -> bool {
        let mut path = root.to_owned();
        for part in relative.split('/') {
            path = join(&path, part);
            match self.cx.real_node(&path) {
                Some(Node::Link(_)) => return true,
                Some(Node::Folder) => {}
                _ => return false,
            }
        }
        false
    }
}
