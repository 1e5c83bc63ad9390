//! What keeps opencode from loading the plugin.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::plugin;
use crate::edit::Syntax;
use crate::file_url::path_of_file_url;
use crate::health::{Finding, Inspection, Origin, Registration, Source};

const MANAGED: &str = Runtime::Opencode.profile().settings.managed.here();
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

    check_variable(inspection, PURE, |_| true, "This turns every plugin off.");
    check_variable(
        inspection,
        NO_PROJECT,
        Registration::is_projects,
        "This turns a project's plugins off.",
    );
    for launch in around.launches {
        if launch.has("--pure") || launch.has("--pure=true") {
            inspection.stop(|_| true, launch.without_hook("--pure"));
        }
    }
}

fn look_in_folder(inspection: &mut Inspection<'_>, origin: Origin, folder: &Path) {
    let machine = inspection.around.machine;
    for file in ["plugins", "plugin"]
        .iter()
        .flat_map(|name| machine.list(&folder.join(name)))
    {
        // Whatever has become of its text, a file of this name is taken for ours.
        if !file.ends_with(plugin::FILE)
            && !inspection
                .text(&file)
                .is_some_and(|text| plugin::is_ours(&text))
        {
            continue;
        }
        look_at(inspection, origin, file.clone());
        if !file
            .extension()
            .is_some_and(|extension| extension == "js" || extension == "ts")
        {
            let problem = "opencode loads only `.js` and `.ts` files from this folder.";
            inspection.stop(
                |found| found.file == file,
                Finding::off(&file, problem, "Rename it to interlock.js."),
            );
        }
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
            if inspection
                .text(&file)
                .is_some_and(|text| plugin::is_ours(&text))
            {
                look_at(inspection, origin, file);
            }
        }
    }
}

fn look_at(inspection: &mut Inspection<'_>, origin: Origin, file: PathBuf) {
    const ALTERED: &str = "This is not the plugin that this interlock writes, and opencode skips \
         a broken one without a word.";
    if inspection.registered_files().contains(&file) {
        return;
    }
    let text = inspection.text(&file).unwrap_or_default();
    let mut found = Registration {
        origin,
        file,
        command: None,
        findings: Vec::new(),
    };
    match plugin::command_if_intact(&text) {
        Some(command) => found.command = Some(command),
        None => {
            let first = if plugin::is_ours(&text) {
                ""
            } else {
                "Move it away. "
            };
            found.findings.push(Finding::off(
                &found.file,
                ALTERED,
                format!("{first}{}", found.reinstall(inspection.runtime)),
            ));
        }
    }
    inspection.add(found);
}

fn check_variable(
    inspection: &mut Inspection<'_>,
    name: &str,
    reaches: fn(&Registration) -> bool,
    problem: &str,
) {
    let is_on = |value: &str| value == "1" || value.eq_ignore_ascii_case("true");
    if inspection
        .around
        .machine
        .variable(name)
        .is_some_and(|value| is_on(&value))
    {
        inspection.stop(
            reaches,
            Finding::off(Source::Environment, problem, "Unset that variable.").at(name),
        );
    }
    for launch in inspection
        .around
        .launches
        .iter()
        .filter(|launch| launch.variable(name).is_some_and(is_on))
    {
        inspection.stop(reaches, launch.without_hook(name));
    }
}
