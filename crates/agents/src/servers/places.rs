//! The files in which each client lists its servers.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;

use crate::install::{Scope, Site, footprint};

/// They need not exist.
pub fn list_files(site: &Site, home: &Path) -> Vec<PathBuf> {
    let within = |folder: &Path, names: &[&str]| names.iter().map(|name| folder.join(name)).collect::<Vec<_>>();
    let folder = site.folder();
    match (site.runtime, &site.scope) {
        (_, Scope::Managed(_)) | (Runtime::Generic | Runtime::Mcp, _) => Vec::new(),
        (Runtime::ClaudeCode, Scope::Project(project)) => within(project, &[".mcp.json"]),
        // The file lies beside the settings folder, unless a variable names that folder.
        (Runtime::ClaudeCode, Scope::User) if folder == home.join(footprint(site.runtime).folder) => {
            vec![home.join(".claude.json"), folder.join(".claude.json")]
        }
        (Runtime::ClaudeCode, Scope::User) => within(&folder, &[".claude.json"]),
        (Runtime::Codex, _) => within(&folder, &["config.toml"]),
        (Runtime::Gemini, _) => within(&folder, &["settings.json"]),
        (Runtime::Cursor, _) => within(&folder, &["mcp.json"]),
        (Runtime::Copilot, Scope::User) => within(&folder, &["mcp-config.json"]),
        (Runtime::Copilot, Scope::Project(project)) => within(project, &[".mcp.json", ".github/mcp.json"]),
        (Runtime::Opencode, Scope::User) => within(&folder, &["config.json", "opencode.json", "opencode.jsonc"]),
        (Runtime::Opencode, Scope::Project(project)) => {
            [project, &folder].map(|folder| within(folder, &["opencode.json", "opencode.jsonc"])).concat()
        }
    }
}
