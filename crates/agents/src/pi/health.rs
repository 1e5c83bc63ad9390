//! What keeps pi from loading the extension.

use std::path::{Path, PathBuf};

use interlock_core::text::{path_matches, slashed};
use serde_json::Value;

use super::install::{EXTENSION, EXTENSIONS};
use crate::edit::Syntax;
use crate::health::{Finding, Inspection, Origin, Registration, Severity};

const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".fdignore"];

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    look_in(inspection, Origin::User, around.user_folder);
    look_in(
        inspection,
        Origin::Project,
        &inspection.project_site(around.start).folder(),
    );
    check_trust(inspection);

    inspection.check_options(&["--no-extensions", "-ne"]);
    inspection.check_moving_option("--agent-dir");
    for launch in around.launches {
        for option in ["--no-approve", "-na"]
            .into_iter()
            .filter(|it| launch.has(it))
        {
            inspection.stop(Registration::is_projects, launch.without_hook(option));
        }
    }
}

fn look_in(inspection: &mut Inspection<'_>, origin: Origin, folder: &Path) {
    let extensions = folder.join(EXTENSIONS);
    inspection.look_in_plugin_folder(origin, &extensions, &EXTENSION);

    let settings_file = folder.join("settings.json");
    let settings = inspection.json(&settings_file, Syntax::Lenient);
    for file in inspection.registered_files() {
        let Ok(relative) = file.strip_prefix(folder) else {
            continue;
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if is_excluded(
            &settings[EXTENSIONS],
            [&slashed(relative), &slashed(&file)],
            &name,
        ) {
            let finding = Finding::off(
                &settings_file,
                "This switches the extension off.",
                "Enable it in `pi config`.",
            );
            inspection.stop(|found| found.file == file, finding.at(EXTENSIONS));
        }
        let is_listed = settings[EXTENSIONS].to_string().contains(&*name);
        if let Some(entry) = sole_entry(inspection, &extensions, &name).filter(|_| !is_listed) {
            let problem = "With this here, pi loads no other extension from its folder.";
            let finding = Finding::off(&entry, problem, "Move it into a subfolder.");
            inspection.stop(|found| found.file == file, finding);
        }
        for list in IGNORE_FILES.map(|list| extensions.join(list)) {
            if inspection
                .text(&list)
                .is_some_and(|text| is_ignored(&text, &name))
            {
                let fix = format!("Add a last line: !{name}");
                let finding = Finding::off(&list, "pi skips the extensions that this lists.", fix);
                inspection.stop(|found| found.file == file, finding);
            }
        }
    }
}

/// The file that makes the whole folder one extension, unless that lists `ours`.
fn sole_entry(inspection: &Inspection<'_>, extensions: &Path, ours: &str) -> Option<PathBuf> {
    let manifest = extensions.join("package.json");
    let listed = &inspection.json(&manifest, Syntax::Lenient)["pi"][EXTENSIONS];
    if listed.get(0).is_some() {
        return (!listed.to_string().contains(ours)).then_some(manifest);
    }
    let indexes = ["index.ts", "index.js"].map(|name| extensions.join(name));
    indexes
        .into_iter()
        .find(|file| inspection.text(file).is_some())
}

/// `-path` outranks `+path`, which outranks `!glob`.
fn is_excluded(entries: &Value, paths: [&str; 2], name: &str) -> bool {
    let marked = |mark: char| {
        let entries = entries.as_array().into_iter().flatten();
        entries.filter_map(move |entry| entry.as_str()?.strip_prefix(mark))
    };
    let is_named = |path: &str| paths.contains(&path.trim_start_matches("./"));
    let is_matched = |glob: &str| {
        paths
            .iter()
            .chain([&name])
            .any(|path| path_matches(glob, path))
    };
    marked('-').any(is_named) || (marked('!').any(is_matched) && !marked('+').any(is_named))
}

/// The last line that matches counts.
fn is_ignored(list: &str, name: &str) -> bool {
    let matches = |line: &&str| path_matches(line.trim().trim_start_matches(['!', '/']), name);
    list.lines()
        .rfind(matches)
        .is_some_and(|line| !line.starts_with('!'))
}

/// The decision about the nearest folder counts.
fn check_trust(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    let file = around.user_folder.join("trust.json");
    let decisions = inspection.json(&file, Syntax::Lenient);
    let settings = inspection.json(&around.user_folder.join("settings.json"), Syntax::Lenient);
    let start = around.machine.resolve(around.start);
    let decision = start
        .ancestors()
        .find_map(|folder| decisions[&*folder.to_string_lossy()].as_bool());
    if !decision.unwrap_or(settings["defaultProjectTrust"] == "always") {
        let problem = "This project is not trusted, so pi does not load its extensions.";
        let finding = Finding::new(
            Severity::Off,
            &file,
            problem,
            "Start `pi` here, and trust the project.",
        );
        inspection.stop(Registration::is_projects, finding);
    }
}
