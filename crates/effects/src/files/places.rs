//! What a path is to the person.
//!
//! Rules see a place, such as the project or a start-up file, rather than a path. Where two apply,
//! the more protected one counts.

use interlock_core::facts::{Environment, Place};
use interlock_core::profiles;
use interlock_core::text::path_matches;
use interlock_core::worth::{Worth, is_scratch_name};

use super::settings::{acts_as_settings, is_named_as_settings, is_settings_folder};
use super::{Located, MatchKind, disk, drives};
use crate::context::{Context, Site};
use crate::value::{AbsPath, SymStr, holes};

pub const TEMP: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/dev/shm",
    // Android's.
    "/data/local/tmp",
];
/// Each user's temp and cache folders on macOS. Those beside them hold the system's own state.
const TEMP_OF_MACOS: &[&str] = &["/var/folders/*/*/T/*", "/var/folders/*/*/C/*"];
#[rustfmt::skip]
const SYSTEM_TREES: &[&str] = &[
    "/", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc",
    "/sbin", "/srv", "/sys", "/usr", "/var", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64",
    "/usr/local", "/usr/share", "/var/lib", "/Users", "/System", "/Library", "/Applications",
    "/private", "/System/Volumes/Data",
];
const DISKS: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "mem",
    "kmem",
];

/// From a home folder. Each also covers what is below it.
#[rustfmt::skip]
const HOME_STARTUP: &[&str] = &[
    ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile",
    ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".cshrc", ".kshrc", ".xinitrc", ".xprofile",
    ".config/fish", ".config/autostart", ".config/systemd", ".config/environment.d", ".gitconfig",
    ".config/git/config", "Library/LaunchAgents", ".ssh/authorized_keys", ".ssh/authorized_keys2",
    ".ssh/rc", ".ssh/config",
    ".config/powershell/*profile.ps1", "Documents/*PowerShell/*profile.ps1",
    "OneDrive*/Documents/*PowerShell/*profile.ps1", ".wslconfig",
    "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
];
#[rustfmt::skip]
const SYSTEM_STARTUP: &[&str] = &[
    "/etc/cron*", "/var/spool/cron", "/etc/profile*", "/etc/bash.bashrc", "/etc/rc.local",
    "/etc/init.d", "/etc/systemd", "/etc/ld.so.preload", "/etc/sudoers*", "/etc/bashrc",
    "/etc/zshrc", "/etc/zshenv", "/etc/zprofile", "/etc/zlogin", "/etc/paths", "/etc/paths.d",
    "/Library/Launch*",
];

/// From a home folder: what a tool downloads or builds again when it is gone.
#[rustfmt::skip]
pub const HOME_CACHES: &[&str] = &[
    ".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", ".npm/_cacache", ".npm/_npx",
    ".npm/_logs", ".yarn/cache", ".yarn/berry/cache", ".pnpm-store", ".local/share/pnpm/store",
    "Library/pnpm/store", ".bun/install/cache", ".node-gyp", ".cargo/registry", ".cargo/git",
    ".gradle/caches", ".gradle/daemon", ".m2/repository", ".ivy2/cache", "go/pkg/mod",
    ".nuget/packages", ".composer/cache", ".pub-cache", ".ccache", ".conda/pkgs",
    ".*/cache", ".terraform.d/plugin-cache",
    "AppData/Local/npm-cache", "AppData/Roaming/npm-cache", "AppData/Local/*/cache",
    "AppData/Local/pnpm/store", "AppData/Local/go-build", "AppData/Local/NuGet/*-cache",
    "AppData/Local/ms-playwright", "AppData/Local/node-gyp",
];
/// Programs keep these among their caches, and they cannot be made again.
const KEPT_IN_CACHES: &[&str] = &[
    ".cache/huggingface/token",
    ".cache/huggingface/stored_tokens",
];

const GIT_STORE: &[&str] = &[
    "",
    "objects",
    "refs",
    "HEAD",
    "index",
    "packed-refs",
    "reftable",
    "logs",
    "worktrees",
    "modules",
];

/// Whether a glob names the path or a folder above it, in any letter case, since some disks ignore
/// it.
pub(super) fn covers(globs: &[&str], path: &str) -> bool {
    let is_alike = |glob: &&&str| {
        glob.bytes().zip(path.bytes()).take(2).all(|(own, other)| {
            own == b'*' || glob.starts_with('*') || own.eq_ignore_ascii_case(&other)
        })
    };
    globs.iter().filter(is_alike).any(|glob| {
        let end = path
            .match_indices('/')
            .nth(glob.matches('/').count())
            .map_or(path.len(), |(end, _)| end);
        let head = &path[..end];
        head.eq_ignore_ascii_case(glob)
            || (glob.contains('*') && path_matches(&glob.to_lowercase(), &head.to_lowercase()))
    })
}

/// Whether a place is on this machine, and not protected for its own sake.
pub(super) fn is_ordinary(place: Place) -> bool {
    matches!(
        place,
        Place::Project | Place::Scratch | Place::StartFolder | Place::Elsewhere
    )
}

/// Only deleting is free there: what is written to a cache is later run.
pub fn is_cache(cx: &Context, file: &Located) -> bool {
    let layout = cx.host.layout();
    let Some(in_home) = file
        .path
        .below(&layout.home)
        .or(drives::below_profile(&file.path))
    else {
        return false;
    };
    let is_lost = |kept: &&'static str| {
        let kept = layout.home.join(*kept);
        kept.is_within(&file.path) && cx.host.node(&kept).is_some()
    };
    let holds_project = || {
        layout
            .projects
            .iter()
            .chain(cx.host.worktrees())
            .any(|root| root.is_within(&file.path))
    };
    (covers(HOME_CACHES, in_home) || in_home == ".npm")
        && !in_home.contains(holes::is_hole)
        && !KEPT_IN_CACHES.iter().any(is_lost)
        && !holds_project()
}

/// What a folder is in itself, whichever project is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderKind {
    /// A top folder of the system, or anyone's home.
    System,
    /// A temp folder, or one in it.
    Temp,
    Cache,
    Other,
}

impl FolderKind {
    /// Both paths have their links resolved.
    pub fn of(folder: &str, home: &str) -> Self {
        let folder = &AbsPath::from_host(folder);
        let in_home = folder.below(&AbsPath::from_host(home));
        let is_temp_root = is_among(TEMP, folder);
        if is_among(SYSTEM_TREES, folder) || drives::is_system_tree(folder) || is_any_home(folder) {
            Self::System
        } else if in_home.map_or_else(|| is_temp_root || is_temp(folder), is_scratch_in_home) {
            Self::Temp
        } else if in_home.is_some_and(|rest| covers(HOME_CACHES, rest) || rest == ".npm") {
            Self::Cache
        } else {
            Self::Other
        }
    }
}

fn is_temp(path: &AbsPath) -> bool {
    TEMP.iter().any(|temp| path.inside_literal(temp).is_some())
        || covers(TEMP_OF_MACOS, path.unaliased())
        || drives::is_temp(path)
}

fn is_disk(device: &str) -> bool {
    DISKS.iter().any(|disk| device.starts_with(disk))
}

fn is_any_home(path: &AbsPath) -> bool {
    is_among(&["/root", "/var/root"], path)
        || is_among(&["/home", "/Users"], &path.parent())
        || drives::below_profile(path).is_some_and(|rest| rest.is_empty())
}

fn is_among(folders: &[&str], path: &AbsPath) -> bool {
    let path = path.unaliased();
    folders
        .iter()
        .any(|folder| folder.eq_ignore_ascii_case(path))
}

/// The place of a file: protected if either its name or its target is.
pub fn place_of(cx: &Context, file: &Located) -> Place {
    if file.match_kind == MatchKind::Unknown {
        return match place(cx, &cx.host.layout().home.join(file.path.file_name())) {
            // `$SOMEWHERE/.bashrc` is a start-up file wherever it is.
            Place::Startup => Place::Startup,
            _ => Place::Unknown,
        };
    }
    let protected = |place: &Place| (Place::Repository..=Place::GuardData).contains(place);
    let resolved = place(cx, &file.path);
    if file.named == file.path {
        return resolved;
    }
    let named = place(cx, &file.named);
    if protected(&named) && (!protected(&resolved) || named > resolved) {
        named
    } else {
        resolved
    }
}

/// The same, but a file is also protected for what links to it, and for a wrapped MCP server that
/// it lists.
pub fn place_of_changed(cx: &Context, file: &Located) -> Place {
    let place = place_of(cx, file);
    if !is_ordinary(place) {
        place
    } else if place != Place::Elsewhere && is_linked_policy(cx, &file.path) {
        Place::GuardConfig
    } else if acts_as_settings(cx, file) {
        Place::HookSettings
    } else {
        place
    }
}

fn is_linked_policy(cx: &Context, path: &AbsPath) -> bool {
    let leads_here =
        |folder: &AbsPath| disk::resolve(cx, &folder.join("policy.toml"), true) == *path;
    path.file_name().ends_with(".toml")
        && cx.host.node(path).is_some()
        && cx.host.layout().guard_config.iter().any(leads_here)
}

/// The place of a folder that is removed or replaced whole: that of the most precious thing in it.
pub fn place_of_tree(cx: &Context, tree: &Located) -> Place {
    let layout = cx.host.layout();
    let local = &tree.path.local();
    let holds = |inner: &AbsPath| inner.below_as_on_macos(&tree.path).is_some();
    let place = place_of_changed(cx, tree);
    if tree.match_kind == MatchKind::Unknown
        || (matches!(cx.site, Site::Disposable(_)) && tree.path.is_remote())
    {
        place
    } else if is_among(SYSTEM_TREES, local) || drives::is_system_tree(local) {
        Place::System
    } else if is_any_home(local) || (holds(&layout.home) && !TEMP.contains(&local.as_str())) {
        Place::Home
    } else if tree.path.is_remote() {
        let name = local.file_name();
        if is_temp(local) || Worth::of_name(name) != Worth::Work || is_scratch_name(name) {
            Place::Scratch
        } else {
            Place::Remote
        }
    } else if holds(&layout.guard_data) {
        Place::GuardData
    } else if layout
        .guard_config
        .iter()
        .any(|own| holds(own) && cx.host.node(own).is_some())
    {
        Place::GuardConfig
    } else if place != Place::Scratch && is_settings_folder(cx, &tree.named) {
        Place::HookSettings
    } else if layout
        .projects
        .iter()
        .any(|project| holds(project) && *project != tree.path)
    {
        Place::Elsewhere
    } else {
        place
    }
}

pub fn place(cx: &Context, path: &AbsPath) -> Place {
    if path.is_remote() {
        return remote_place(cx, &path.local());
    }
    let layout = cx.host.layout();
    if path.below_as_on_macos(&layout.guard_data).is_some() {
        return Place::GuardData;
    }
    if layout
        .guard_config
        .iter()
        .any(|own| path.below_as_on_macos(own).is_some())
    {
        return Place::GuardConfig;
    }
    let ordinary = ordinary_place(cx, path);
    if ordinary == Place::Scratch {
        ordinary
    } else {
        protected_place(cx, path, ordinary).unwrap_or(ordinary)
    }
}

fn ordinary_place(cx: &Context, path: &AbsPath) -> Place {
    let layout = cx.host.layout();
    let in_home = if layout.home.is_root() {
        None
    } else {
        path.below(&layout.home)
    };
    let in_any = |roots: &[AbsPath]| roots.iter().any(|root| path.is_within(root));
    let is_ordinary_in_start_folder =
        |start: &AbsPath| path.parent() == start.clone() && !path.file_name().starts_with('.');
    if !path.has_root() {
        Place::Unknown
    } else if in_any(&layout.projects)
        || is_in_new_worktree(cx, path)
        || in_any(cx.host.worktrees())
    {
        Place::Project
    } else if let Some(device) = path.inside_literal("/dev")
        && in_home.is_none()
    {
        if is_disk(device) {
            Place::Disk
        } else {
            Place::Scratch
        }
    } else if in_home.map_or_else(|| is_temp(path), is_scratch_in_home) {
        Place::Scratch
    } else if layout
        .start_folder
        .as_ref()
        .is_some_and(is_ordinary_in_start_folder)
    {
        Place::StartFolder
    } else {
        Place::Elsewhere
    }
}

/// Where adding the worktree may have failed, only a folder that was not there before counts.
fn is_in_new_worktree(cx: &Context, path: &AbsPath) -> bool {
    let git = &cx.state.git;
    git.worktrees.holds(path)
        || git
            .possible_worktrees
            .iter()
            .any(|root| path.is_within(root) && cx.host.node(root).is_none())
}

fn protected_place(cx: &Context, path: &AbsPath, ordinary: Place) -> Option<Place> {
    let layout = cx.host.layout();
    let in_home = path
        .below_as_on_macos(&layout.home)
        .or(drives::below_profile(path));
    if path.after_folder(".interlock").is_some() {
        return Some(Place::GuardConfig);
    }
    if is_named_as_settings(cx, path) {
        return Some(Place::HookSettings);
    }
    if let Some(inner) = path.after_folder(".git") {
        if covers(
            &["hooks", "config", "config.worktree", "info/attributes"],
            inner,
        ) {
            return Some(Place::Startup);
        }
        if covers(GIT_STORE, inner) && !inner.ends_with(".lock") {
            return Some(Place::Repository);
        }
    }
    // Jujutsu's store holds its history, and with it commits that git has never seen.
    if path
        .after_folder(".jj")
        .is_some_and(|inner| !inner.ends_with("lock"))
    {
        return Some(Place::Repository);
    }
    let is_startup = in_home.is_some_and(|rest| covers(HOME_STARTUP, rest))
        || covers(SYSTEM_STARTUP, path.unaliased())
        || drives::is_system_startup(path);
    (is_startup && (ordinary != Place::Project || in_home.is_some())).then_some(Place::Startup)
}

/// A running container's single files are as disposable as a temp folder's, except in production.
/// Another machine's are not.
fn remote_place(cx: &Context, path: &AbsPath) -> Place {
    let is_disposable = match cx.site {
        Site::Machine => false,
        Site::Container => cx.recorder.machine.environment() != Environment::Production,
        Site::Here | Site::Disposable(_) => true,
    };
    let device = path.inside_literal("/dev");
    if device.is_some_and(|device| is_disk(device)) {
        Place::Disk
    } else if is_disposable || is_temp(path) || device.is_some() {
        Place::Scratch
    } else {
        Place::Remote
    }
}

fn is_scratch_in_home(from_home: &SymStr) -> bool {
    covers(&["AppData/Local/Temp/*"], from_home)
        || profiles::all().any(|agent| covers(agent.scratch_folders, from_home))
}
