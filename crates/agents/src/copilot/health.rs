//! What keeps Copilot CLI from running the hook.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use interlock_core::os::System;

use super::BEFORE_TOOL;
use super::install::{DISABLE_ALL, POLICY_FILE};
use crate::edit::Syntax;
use crate::health::{Finding, Inspection, Origin, Registration, Severity};
use crate::install::{HookFile, Layout};

const MANAGED: &str = Runtime::Copilot.profile().settings.managed_here();
/// Lowest precedence first.
const PROJECT_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

/// A project's files are read from its root, wherever in it the client starts.
pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let user = inspection.user_site().plan().hooks;
    let project = inspection
        .project_site(inspection.around.project)
        .plan()
        .hooks;
    let settings = inspection.around.user_folder.join("settings.json");
    let inline = HookFile {
        path: settings.clone(),
        syntax: Syntax::JsonWithComments,
        ..user.clone()
    };
    let policy = HookFile {
        path: Path::new(MANAGED).join(POLICY_FILE),
        ..user.clone()
    };
    look_in_folder(inspection, Origin::Managed, &policy);
    look_in_folder(inspection, Origin::User, &user);
    inspection.look_in(Origin::User, &inline);
    look_in_folder(inspection, Origin::Project, &project);
    for file in inspection.registered_files().iter() {
        check_own_file(inspection, file);
    }

    let config = inspection.around.user_folder.join("config.json");
    let is_trusted = is_trusted(inspection, &config);
    if !is_trusted {
        let problem =
            "This folder is not trusted, so the project's hooks are skipped, even with --yolo.";
        let fix = "Trust the folder when Copilot CLI asks, or run: interlock install copilot";
        inspection.stop(
            Registration::is_projects,
            Finding::off(&config, problem, fix).at("trustedFolders"),
        );
    }
    let files = PROJECT_SETTINGS.map(|name| inspection.around.project.join(name));
    let switch = files
        .iter()
        .rev()
        .find_map(|file| Some((file, flag(inspection, file, DISABLE_ALL)?)));
    if let Some((file, true)) = switch {
        let (severity, when) = if is_trusted {
            (Severity::Off, "")
        } else {
            (Severity::Doubt, " as soon as you trust the folder")
        };
        let problem = format!("This turns your own hooks off, and the project's{when}.");
        inspection.stop(
            Registration::is_unmanaged,
            Finding::new(severity, file, problem, "Remove that key.").at(DISABLE_ALL),
        );
    }

    for file in [settings, config] {
        if !inspection.json(&file, Syntax::Lenient)["disabledHooks"][0].is_null() {
            let problem = "This disables hooks by a hash, which may be that of interlock's.";
            let fix = "Empty that list, or run: interlock prove copilot";
            inspection.stop(
                Registration::is_unmanaged,
                Finding::new(Severity::Doubt, &file, problem, fix).at("disabledHooks"),
            );
        }
    }
    let managed = Path::new(managed_settings_folder()).join("managed-settings.json");
    if flag(inspection, &managed, "allowManagedHooksOnly") == Some(true) {
        let finding = Finding::off(
            &managed,
            "Only an administrator's hooks run.",
            "Ask your administrator to register the hook.",
        );
        inspection.stop(
            Registration::is_unmanaged,
            finding.at("allowManagedHooksOnly"),
        );
    }
    for launch in inspection.around.launches {
        if launch
            .values(&["--config-dir"])
            .iter()
            .any(|folder| Path::new(folder) != inspection.around.user_folder)
        {
            let finding = Finding {
                severity: Severity::Doubt,
                ..launch.without_hook("--config-dir")
            };
            inspection.stop(Registration::is_users, finding);
        }
    }
}

/// Every JSON file beside ours is loaded too.
fn look_in_folder(inspection: &mut Inspection<'_>, origin: Origin, ours: &HookFile) {
    let beside: Vec<PathBuf> = ours
        .path
        .parent()
        .map(|folder| inspection.around.machine.list(folder))
        .unwrap_or_default();
    inspection.look_in(origin, ours);
    for path in beside
        .into_iter()
        .filter(|path| *path != ours.path && path.extension() == Some("json".as_ref()))
    {
        inspection.look_in(
            origin,
            &HookFile {
                path,
                ..ours.clone()
            },
        );
    }
}

fn check_own_file(inspection: &mut Inspection<'_>, file: &Path) {
    let contents = inspection.json(file, Syntax::Lenient);
    let fix = "Remove that key.";
    let mut findings = Vec::new();
    if contents[DISABLE_ALL] == true {
        findings.push(
            Finding::off(file, "This turns off the hooks in this file.", fix).at(DISABLE_ALL),
        );
    }
    let slots = Layout::Versioned.slots(&contents);
    for slot in slots
        .iter()
        .filter(|slot| slot.place.event == BEFORE_TOOL && slot.is_ours(inspection.runtime))
    {
        // Each outranks a key of ours. Even the matchers `*` and "" match nothing in this dialect.
        for key in ["bash", "exec", "matcher"]
            .into_iter()
            .filter(|key| !slot.handler[key].is_null())
        {
            let finding = Finding::off(
                file,
                "With this key, the hook is not run for every call.",
                fix,
            );
            findings.push(finding.at(format!("hooks.{BEFORE_TOOL}[{}].{key}", slot.place.index)));
        }
        if slot.handler["timeoutSec"]
            .as_f64()
            .is_some_and(|seconds| Some(seconds) < slot.handler["timeout"].as_f64())
        {
            let finding = Finding::new(
                Severity::Doubt,
                file,
                "The call runs if the hook takes longer than this.",
                fix,
            );
            findings.push(finding.at(format!(
                "hooks.{BEFORE_TOOL}[{}].timeoutSec",
                slot.place.index
            )));
        }
    }
    for finding in findings {
        inspection.stop(|found| found.file == file, finding);
    }
}

fn is_trusted(inspection: &Inspection<'_>, config: &Path) -> bool {
    let machine = inspection.around.machine;
    let config = inspection.json(config, Syntax::Lenient);
    let mut folders = config["trustedFolders"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|folder| folder.as_str());
    machine.variable("COPILOT_ALLOW_ALL").as_deref() == Some("true")
        || folders.any(|folder| {
            folder.starts_with('/')
                && inspection
                    .around
                    .start
                    .starts_with(machine.resolve(folder.as_ref()))
        })
}

fn flag(inspection: &Inspection<'_>, file: &Path, key: &str) -> Option<bool> {
    inspection.json(file, Syntax::Lenient)[key].as_bool()
}

/// On macOS, managed settings lie apart from managed hooks.
fn managed_settings_folder() -> &'static str {
    let settings = &Runtime::Copilot.profile().settings;
    match (System::THIS, settings.other_managed_folders) {
        (System::MacOs, [folder]) => folder,
        _ => MANAGED,
    }
}
