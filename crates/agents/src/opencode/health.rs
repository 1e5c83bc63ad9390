//! What keeps opencode from loading the plugin.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::install::PLUGIN;
use crate::edit::Syntax;
use crate::file_url::path_of_file_url;
use crate::health::{Inspection, Origin, Registration};

const MANAGED: &str = Runtime::Opencode.profile().settings.managed_here();
const PURE: &str = "OPENCODE_PURE";
const NO_PROJECT: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    let own_folder = inspection.runtime.profile().settings.folder;
    let added = around
        .machine
        .variable("OPENCODE_CONFIG_DIR")
        .map(|folder| around.start.join(folder));
    for folder in [around.user_folder.to_owned(), around.home.join(own_folder)]
        .into_iter()
        .chain(added)
    {
        look_in_folder(inspection, Origin::User, &folder);
    }
    for folder in inspection.project_folders() {
        look_in_folder(inspection, Origin::Project, &folder.join(own_folder));
        look_in_settings(inspection, Origin::Project, folder);
    }
    look_in_settings(inspection, Origin::Managed, Path::new(MANAGED));

    inspection.check_variable(PURE, is_true, |_| true, "This turns every plugin off.");
    inspection.check_variable(
        NO_PROJECT,
        is_true,
        Registration::is_projects,
        "This turns a project's plugins off.",
    );
    inspection.check_options(&["--pure", "--pure=true"]);
}

fn look_in_folder(inspection: &mut Inspection<'_>, origin: Origin, folder: &Path) {
    for name in ["plugins", "plugin"] {
        inspection.look_in_plugin_folder(origin, &folder.join(name), &PLUGIN);
    }
    look_in_settings(inspection, origin, folder);
}

/// The local files that the `plugin` list names, alone or with options.
fn look_in_settings(inspection: &mut Inspection<'_>, origin: Origin, folder: &Path) {
    for name in ["opencode.json", "opencode.jsonc"] {
        let settings = inspection.json(&folder.join(name), Syntax::Lenient);
        let entries = settings["plugin"].as_array().into_iter().flatten();
        for entry in entries
            .map(|entry| entry.get(0).unwrap_or(entry))
            .filter_map(Value::as_str)
        {
            let file = match path_of_file_url(entry) {
                Some(path) => PathBuf::from(path),
                None if entry.starts_with(['.', '/']) => folder.join(entry),
                None => continue,
            };
            inspection.look_at_listed_plugin(origin, file, &PLUGIN);
        }
    }
}

fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}
