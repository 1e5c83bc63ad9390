//! What keeps Claude Code from running the hook.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::DIALOG;
use super::settings::{self, ENVIRONMENT_SWITCHES};
use crate::edit::{JsonText, Syntax};
use crate::health::{Finding, Inspection, Launch, Origin, Registration, Severity, Source};
use crate::install::{HookCommand, HookFile, Site};

const MANAGED: &str = Runtime::ClaudeCode.profile().settings.managed_here();
const SKILL_SHELL: &str = "disableSkillShellExecution";

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let user = inspection.user_site().plan().hooks;
    let managed = managed_files(inspection);
    for path in &managed {
        inspection.look_in(
            Origin::Managed,
            &HookFile {
                path: path.clone(),
                ..in_full(&user)
            },
        );
    }
    inspection.look_in(Origin::User, &in_full(&user));
    inspection.look_in_start_folder(project_files);

    // Lowest precedence first. The root's files count too, since that is where the agent is usually
    // started.
    let mut files = vec![(Origin::User, user.path)];
    for folder in [inspection.around.project, inspection.around.start] {
        files.extend(
            project_files(&inspection.project_site(folder))
                .into_iter()
                .map(|file| (Origin::Project, file.path)),
        );
    }
    files.extend(managed.into_iter().map(|path| (Origin::Managed, path)));
    let mut stops_skill_shell = false;
    for (origin, file) in files {
        let settings = inspection.json(&file, Syntax::Json);
        stops_skill_shell = settings[SKILL_SHELL].as_bool().unwrap_or(stops_skill_shell);
        check_switches(inspection, origin, &file, &settings);
        check_dialog_hooks(inspection, &file, &settings);
    }
    if stops_skill_shell {
        inspection.close_blind_spot(SKILL_SHELL);
    }

    for variable in ENVIRONMENT_SWITCHES {
        if inspection
            .around
            .machine
            .variable(variable)
            .is_some_and(|value| settings::is_on(&value.into()))
        {
            let finding = Finding::off(
                Source::Environment,
                "This variable turns hooks off.",
                "Unset it.",
            );
            inspection.stop(Registration::is_unmanaged, finding.at(variable));
        }
    }
    for launch in inspection.around.launches {
        check_launch(inspection, launch);
    }
    check_trust(inspection);
}

/// With the checks that `install` leaves out, too.
fn in_full(hooks: &HookFile) -> HookFile {
    HookFile {
        check: |file| settings::check(file).and_then(|()| settings::check_handler_types(file)),
        ..hooks.clone()
    }
}

fn project_files(site: &Site) -> Vec<HookFile> {
    let shared = in_full(&site.plan().hooks);
    let local = HookFile {
        path: site.folder().join("settings.local.json"),
        ..shared.clone()
    };
    vec![shared, local]
}

fn managed_files(inspection: &Inspection<'_>) -> Vec<PathBuf> {
    let mut files = inspection
        .around
        .machine
        .list(&Path::new(MANAGED).join("managed-settings.d"));
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "json")
    });
    files.insert(0, Path::new(MANAGED).join("managed-settings.json"));
    files
}

fn check_switches(inspection: &mut Inspection<'_>, origin: Origin, file: &Path, settings: &Value) {
    let is_managed = origin == Origin::Managed;
    let fix = if is_managed {
        "Ask your administrator to remove that key."
    } else {
        "Remove that key."
    };
    if settings["disableAllHooks"] == true {
        let finding = Finding::off(file, "This turns hooks off.", fix).at("disableAllHooks");
        inspection.stop(|found| is_managed || found.is_unmanaged(), finding);
    }
    for variable in ENVIRONMENT_SWITCHES
        .into_iter()
        .filter(|variable| settings::is_on(&settings["env"][variable]))
    {
        let finding =
            Finding::off(file, "This variable turns hooks off.", fix).at(format!("env.{variable}"));
        inspection.stop(Registration::is_unmanaged, finding);
    }
    if is_managed {
        for key in settings::managed_switches(settings) {
            let fix = "Ask your administrator to register the hook in the managed settings, or to \
                 remove that key.";
            inspection.stop(
                Registration::is_unmanaged,
                Finding::off(file, "Your own hooks are not run.", fix).at(key),
            );
        }
    }
}

fn check_dialog_hooks(inspection: &mut Inspection<'_>, file: &Path, settings: &Value) {
    let groups = settings["hooks"][DIALOG].as_array().into_iter().flatten();
    let mut handlers = groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten();

    if handlers.any(|handler| HookCommand::within_handler(handler, Runtime::ClaudeCode).is_none()) {
        let problem = "Another hook can answer the dialog. If it allows a held call, that counts \
             as your approval.";
        let finding = Finding::new(
            Severity::Note,
            file,
            problem,
            "See that it allows nothing unasked.",
        );
        inspection.stop(|_| true, finding.at(format!("hooks.{DIALOG}")));
    }
}

fn check_launch(inspection: &mut Inspection<'_>, launch: &Launch) {
    let options = ["--bare", "--safe-mode"]
        .into_iter()
        .filter(|option| launch.has(option));
    let is_set = |variable: &&str| {
        launch
            .variable(variable)
            .is_some_and(|value| settings::is_on(&value.into()))
    };
    for switch in options.chain(ENVIRONMENT_SWITCHES.into_iter().filter(is_set)) {
        inspection.stop(Registration::is_unmanaged, launch.without_hook(switch));
    }
    for sources in launch.values(&["--setting-sources"]) {
        let is_left_out = |found: &Registration| {
            let source = match found.origin {
                Origin::Managed => return false,
                Origin::User => "user",
                Origin::Project if found.file.ends_with("settings.local.json") => "local",
                Origin::Project => "project",
            };
            !sources.split(',').any(|listed| listed.trim() == source)
        };
        inspection.stop(is_left_out, launch.without_hook("--setting-sources"));
    }
    for given in launch.values(&["--settings"]) {
        let file = given.strip_prefix("~/").map_or_else(
            || inspection.around.start.join(given),
            |rest| inspection.around.home.join(rest),
        );
        let inline = JsonText::parse(given, Syntax::Json).map(JsonText::into_value);
        if settings::switch(&inline.unwrap_or_else(|_| inspection.json(&file, Syntax::Json)))
            .is_some()
        {
            inspection.stop(
                Registration::is_unmanaged,
                launch.without_hook("--settings"),
            );
        }
    }
}

fn check_trust(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    let is_moved = around.machine.variable("CLAUDE_CONFIG_DIR").is_some();
    let file = if is_moved {
        around.user_folder
    } else {
        around.home
    }
    .join(".claude.json");
    let state: Value = inspection
        .text(&file)
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default();
    let is_trusted = |folder: &Path| {
        state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true
    };
    if !around.start.ancestors().any(is_trusted) {
        let problem =
            "This folder is not trusted yet, and an interactive session runs no hook until it is.";
        let finding = Finding::new(
            Severity::Note,
            &file,
            problem,
            "Accept the dialog when Claude Code starts here.",
        );
        inspection.stop(
            |_| true,
            finding.at(format!(
                "projects.{:?}.hasTrustDialogAccepted",
                around.start
            )),
        );
    }
}
