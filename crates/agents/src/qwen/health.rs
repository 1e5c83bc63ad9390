//! What keeps Qwen Code from running the hook.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::install::{ALL_OFF, SETTINGS};
use crate::edit::Syntax;
use crate::health::{Finding, Inspection, Origin, Registration, Severity};
use crate::install::HookFile;

const SYSTEM: &str = Runtime::Qwen.profile().settings.managed_here();
const SWITCHES: &[&str] = Runtime::Qwen.profile().settings.switches_in_env_file;
const EVERY_HOOK_OFF: &str = "This switches every hook off.";

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    let moved = |variable| around.machine.variable(variable).map(PathBuf::from);
    let system =
        moved("QWEN_CODE_SYSTEM_SETTINGS_PATH").unwrap_or(Path::new(SYSTEM).join(SETTINGS));
    let defaults = moved("QWEN_CODE_SYSTEM_DEFAULTS_PATH")
        .unwrap_or(system.with_file_name("system-defaults.json"));
    let user = inspection.user_site().plan().hooks;
    for path in [system.clone(), defaults.clone()] {
        inspection.look_in(
            Origin::Managed,
            &HookFile {
                path,
                ..user.clone()
            },
        );
    }
    inspection.look_in(Origin::User, &user);
    inspection.look_in_start_folder(|site| vec![site.plan().hooks]);

    let load = |file: PathBuf| (inspection.json(&file, Syntax::Lenient), file);
    // Highest precedence first.
    let mut layers = Vec::from([system, user.path, defaults].map(load));
    let project = load(
        inspection
            .project_site(around.start)
            .folder()
            .join(SETTINGS),
    );
    if layers[0].0[ALL_OFF] == false {
        inspection.close_blind_spot(ALL_OFF);
    }
    let is_trusted = check_trust(inspection, &layers);
    if is_trusted {
        layers.insert(1, project);
    }
    check_settings(inspection, &layers);
    check_speculation(inspection, &layers);
    check_variable_files(inspection, is_trusted);
    for name in SWITCHES {
        inspection.check_variable(name, is_true, |_| true, EVERY_HOOK_OFF);
    }
    inspection.check_options(&["--safe-mode", "--bare"]);
}

/// Every folder is trusted until a setting says otherwise. Then the nearest rule counts.
fn check_trust(inspection: &mut Inspection<'_>, layers: &[(Value, PathBuf)]) -> bool {
    let is_enabled =
        |(settings, _): &(Value, _)| settings["security"]["folderTrust"]["enabled"].as_bool();
    if layers.iter().find_map(is_enabled) != Some(true) {
        return true;
    }
    let file = inspection.around.user_folder.join("trustedFolders.json");
    let rules = inspection.json(&file, Syntax::Lenient);
    let mut covering = Vec::new();
    for (folder, level) in rules.as_object().into_iter().flatten() {
        let folder = Path::new(folder);
        let folder = match folder.parent() {
            Some(parent) if level == "TRUST_PARENT" => parent,
            _ => folder,
        };
        if inspection.around.start.starts_with(folder) {
            covering.push((folder.components().count(), level == "DO_NOT_TRUST"));
        }
    }
    let is_refused = covering
        .into_iter()
        .max()
        .is_some_and(|(_, is_refused)| is_refused);
    if is_refused {
        let problem = "This folder is not trusted, so its hooks do not run.";
        let finding = Finding::off(&file, problem, "Trust it, or run: interlock install qwen");
        inspection.stop(Registration::is_projects, finding);
    }
    !is_refused
}

fn check_settings(inspection: &mut Inspection<'_>, layers: &[(Value, PathBuf)]) {
    let mut keys = vec![format!("/{ALL_OFF}")];
    keys.extend(SWITCHES.iter().map(|name| format!("/env/{name}")));
    for key in keys {
        let in_force = layers
            .iter()
            .find_map(|(settings, file)| Some((settings.pointer(&key)?, file)));
        if let Some((value, file)) = in_force
            && (*value == true || value.as_str().is_some_and(is_true))
        {
            let finding = Finding::off(file, EVERY_HOOK_OFF, "Remove that key.");
            inspection.stop(|_| true, finding.at(key[1..].replace('/', ".")));
        }
    }
}

fn check_speculation(inspection: &mut Inspection<'_>, layers: &[(Value, PathBuf)]) {
    let key = "ui.enableSpeculation";
    let in_force = layers
        .iter()
        .find_map(|(settings, file)| Some((settings["ui"]["enableSpeculation"].as_bool()?, file)));
    match in_force {
        Some((true, file)) => {
            let problem = "With this it runs some tools ahead of time, and shows them to no hook.";
            inspection
                .report(Finding::new(Severity::Doubt, file, problem, "Set it to false.").at(key));
        }
        _ => inspection.close_blind_spot(key),
    }
}

/// It reads the nearest `.env`, and the user's.
fn check_variable_files(inspection: &mut Inspection<'_>, is_trusted: bool) {
    let around = inspection.around;
    let mut files = vec![around.user_folder.join(".env"), around.home.join(".env")];
    if is_trusted {
        let mut above = around
            .start
            .ancestors()
            .flat_map(|folder| [folder.join(".qwen/.env"), folder.join(".env")]);
        files.extend(above.find(|file| inspection.text(file).is_some()));
    }
    for file in files {
        let text = inspection.text(&file).unwrap_or_default();
        for name in SWITCHES
            .iter()
            .filter(|name| text.lines().any(|line| sets(line, name)))
        {
            let finding = Finding::off(&file, EVERY_HOOK_OFF, "Remove that line.");
            inspection.stop(|_| true, finding.at(*name));
        }
    }
}

fn sets(line: &str, name: &str) -> bool {
    let Some((left, right)) = line.split_once(['=', ':']) else {
        return false;
    };
    let value = right.split('#').next().unwrap_or(right);
    let left = left
        .trim_start_matches('\u{feff}')
        .trim()
        .trim_start_matches("export ");
    left.trim() == name && is_true(value.trim().trim_matches(['"', '\'', '`']))
}

fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "on"]
        .iter()
        .any(|word| value.trim().eq_ignore_ascii_case(word))
}
