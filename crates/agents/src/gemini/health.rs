//! What keeps Gemini CLI from running the hook.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::BEFORE_TOOL;
use super::install::NAME;
use crate::edit::{JsonText, Syntax};
use crate::health::{Finding, Inspection, Origin, Registration, Severity, Source};
use crate::install::{HookFile, Layout, Package};

const SYSTEM: &str = Runtime::Gemini.profile().settings.managed_here();

struct Layer {
    file: PathBuf,
    settings: Value,
}

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let extension = inspection.user_site().plan();
    let project = inspection
        .project_site(inspection.around.start)
        .plan()
        .hooks;
    let moved = |variable, name| {
        inspection
            .around
            .machine
            .variable(variable)
            .map_or(Path::new(SYSTEM).join(name), PathBuf::from)
    };
    let defaults = moved("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "system-defaults.json");
    let system = moved("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "settings.json");
    let user = inspection.around.user_folder.join("settings.json");

    inspection.look_in(Origin::User, &extension.hooks);
    for (origin, path) in [
        (Origin::Managed, &system),
        (Origin::Managed, &defaults),
        (Origin::User, &user),
    ] {
        inspection.look_in(
            origin,
            &HookFile {
                path: path.clone(),
                ..project.clone()
            },
        );
    }
    inspection.look_in_start_folder(|site| vec![site.plan().hooks]);

    // Lowest precedence first.
    let mut layers = Vec::from([defaults, user, system].map(|file| load(inspection, file)));
    let distrust = distrust(inspection, &layers);
    let project = load(inspection, project.path);
    let is_extension = |found: &Registration| found.file == extension.hooks.path;
    match distrust {
        None => layers.insert(2, project),
        Some(finding) => {
            let problem = "This folder is not trusted. The hook runs here, but a headless Gemini \
                 CLI, which `prove` needs, does not.";
            let note = Finding::new(
                Severity::Note,
                finding.source.clone(),
                problem,
                "Start `gemini` here, and trust the folder.",
            );
            inspection.stop(
                is_extension,
                Finding {
                    key: finding.key.clone(),
                    ..note
                },
            );
            inspection.stop(|found| !is_extension(found), finding);
            check_switches(
                inspection,
                &[project],
                Severity::Doubt,
                " as soon as you trust the folder",
            );
        }
    }
    check_switches(inspection, &layers, Severity::Off, "");

    for finding in extension
        .package
        .iter()
        .flat_map(|package| extension_faults(inspection, package))
        .collect::<Vec<_>>()
    {
        inspection.stop(is_extension, finding);
    }
    for launch in inspection.around.launches {
        let chosen = launch.values(&["-e", "--extensions"]);
        if !chosen.is_empty()
            && !chosen
                .iter()
                .flat_map(|names| names.split(','))
                .any(|name| name.eq_ignore_ascii_case(NAME))
        {
            inspection.stop(is_extension, launch.without_hook("--extensions"));
        }
        for option in ["--acp", "--experimental-acp"]
            .into_iter()
            .filter(|option| launch.has(option))
        {
            inspection.stop(|_| true, launch.without_hook(option));
        }
        if launch.has("--skip-trust") {
            inspection.stop(
                Registration::is_projects,
                launch.without_hook("--skip-trust"),
            );
        }
    }
}

fn load(inspection: &mut Inspection<'_>, file: PathBuf) -> Layer {
    let settings = match JsonText::parse(
        &inspection.text(&file).unwrap_or_default(),
        Syntax::JsonWithComments,
    ) {
        Ok(document) => document.into_value(),
        Err(why) => {
            inspection.stop(
                |_| true,
                Finding::off(
                    &file,
                    format!("Gemini CLI cannot load this: {why}."),
                    "Fix that.",
                ),
            );
            Value::Null
        }
    };
    Layer { file, settings }
}

/// The last `enabled` wins, and the `disabled` lists add up.
fn check_switches(
    inspection: &mut Inspection<'_>,
    layers: &[Layer],
    severity: Severity,
    when: &str,
) {
    let enabled = layers
        .iter()
        .rev()
        .find_map(|layer| Some((layer, layer.settings["hooksConfig"]["enabled"].as_bool()?)));
    if let Some((layer, false)) = enabled {
        let finding = Finding::new(
            severity,
            &layer.file,
            format!("This turns hooks off{when}."),
            "Remove that key.",
        );
        inspection.stop(|_| true, finding.at("hooksConfig.enabled"));
    }
    for file in inspection.registered_files() {
        let hooks = inspection.json(&file, Syntax::Lenient);
        let mut ours = Layout::Grouped.slots(&hooks);
        ours.retain(|slot| slot.place.event == BEFORE_TOOL && slot.is_ours(inspection.runtime));
        // A hook without a name goes by its command.
        let names: Vec<&Value> = ours
            .iter()
            .map(|slot| slot.handler.get("name").unwrap_or(&slot.handler["command"]))
            .collect();
        for layer in layers {
            let disabled = layer.settings["hooksConfig"]["disabled"].as_array();
            if disabled.is_some_and(|disabled| names.iter().any(|name| disabled.contains(name))) {
                let problem = format!("This lists the hook, which turns it off{when}.");
                let finding =
                    Finding::new(severity, &layer.file, problem, "Take it off that list.");
                inspection.stop(
                    |found| found.file == file,
                    finding.at("hooksConfig.disabled"),
                );
            }
        }
    }
}

/// Why the start folder is not trusted, unless it is.
fn distrust(inspection: &Inspection<'_>, layers: &[Layer]) -> Option<Finding> {
    const PROBLEM: &str = "This folder is not trusted, so only an extension's hooks run in it.";
    const FIX: &str =
        "Run `interlock install gemini`, which installs an extension, or trust the folder.";
    let machine = inspection.around.machine;
    let is = |variable, value| machine.variable(variable).as_deref() == Some(value);
    let distrusting = [
        ("GEMINI_RESTRICTED_MODE", "true"),
        ("GEMINI_CLI_TRUST_WORKSPACE", "false"),
    ];
    if let Some((variable, _)) = distrusting
        .into_iter()
        .find(|(variable, value)| is(variable, value))
    {
        return Some(Finding::off(Source::Environment, PROBLEM, FIX).at(variable));
    }
    let is_asked = layers
        .iter()
        .rev()
        .find_map(|layer| layer.settings["security"]["folderTrust"]["enabled"].as_bool());
    if is("GEMINI_CLI_TRUST_WORKSPACE", "true") || is_asked == Some(false) {
        return None;
    }
    let moved = machine
        .variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .map(PathBuf::from);
    let file = moved.unwrap_or_else(|| inspection.around.user_folder.join("trustedFolders.json"));
    let rules = inspection.json(&file, Syntax::Lenient);
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        let folder = if *level == "TRUST_PARENT" {
            path.parent().unwrap_or(path)
        } else {
            path
        };
        inspection.around.start.starts_with(machine.resolve(folder))
    };
    match rules
        .as_object()
        .into_iter()
        .flatten()
        .filter(covers)
        .max_by_key(|(path, _)| path.len())
    {
        Some((_, level)) if level == "TRUST_FOLDER" || level == "TRUST_PARENT" => None,
        Some((path, _)) => Some(Finding::off(&file, PROBLEM, FIX).at(path)),
        None => {
            Some(Finding::off(&file, PROBLEM, FIX).at(inspection.around.start.to_string_lossy()))
        }
    }
}

fn extension_faults(inspection: &Inspection<'_>, package: &Package) -> Vec<Finding> {
    let mut faults = Vec::new();
    let manifest = inspection.json(&package.manifest, Syntax::JsonWithoutBom);
    if manifest["name"] != NAME || !manifest["version"].is_string() {
        let problem = "The extension's manifest is missing or damaged, so it is not loaded.";
        faults.push(Finding::off(
            &package.manifest,
            problem,
            "Run: interlock install gemini",
        ));
    }
    let file = package.folder.with_file_name("extension-enablement.json");
    let enablement = inspection.json(&file, Syntax::JsonWithoutBom);
    let here = format!(
        "{}/",
        inspection
            .around
            .start
            .to_string_lossy()
            .trim_end_matches('/')
    );
    let applies = |rule: &&str| {
        let folder = rule.trim_start_matches('!');
        folder
            .strip_suffix('*')
            .map_or(folder == here, |above| here.starts_with(above))
    };
    let rules = enablement[NAME]["overrides"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    if rules
        .rev()
        .find(applies)
        .is_some_and(|rule| rule.starts_with('!'))
    {
        let finding = Finding::off(
            &file,
            "The extension is disabled in this folder.",
            "Remove the rule that starts with `!`.",
        );
        faults.push(finding.at(format!("{NAME}.overrides")));
    }
    faults
}
