//! What keeps Codex from running the hook.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use toml_edit::{DocumentMut, Item};

use super::trust::{ENABLED, HASH, hash, lookup};
use super::{BEFORE_TOOL, HOOK_FEATURES};
use crate::health::{Finding, Inspection, Launch, Origin, Registration, Severity};
use crate::install::{HookFile, Site, parse_toml};

const SYSTEM: &str = Runtime::Codex.profile().settings.managed_here();
const TERMINAL_FEATURE: &str = "unified_exec_tty";
const MANAGED_ONLY: &str = "allow_managed_hooks_only";

struct Config {
    file: PathBuf,
    document: DocumentMut,
}

impl Config {
    fn load(inspection: &mut Inspection<'_>, file: PathBuf) -> Self {
        let text = inspection
            .around
            .machine
            .read(&file)
            .map(Option::unwrap_or_default);
        let document = text
            .and_then(|text| parse_toml(&text).map_err(|why| why.to_string()))
            .unwrap_or_else(|why| {
                inspection.stop(
                    |_| true,
                    Finding::off(
                        &file,
                        format!("Codex cannot load this: {why}."),
                        "Fix that.",
                    ),
                );
                DocumentMut::new()
            });
        Self { file, document }
    }

    fn flag(&self, keys: &[&str]) -> Option<bool> {
        lookup(&self.document, keys).and_then(Item::as_bool)
    }

    /// The key that sets one of these features, and its value.
    fn feature(&self, names: &[&'static str]) -> Option<(&'static str, bool)> {
        names
            .iter()
            .filter_map(|name| Some((*name, self.flag(&["features", name])?)))
            .min_by_key(|(_, is_on)| *is_on)
    }
}

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let user_site = inspection.user_site();
    let user_hooks = user_site.plan().hooks;
    let folders = inspection.project_folders();
    inspection.look_in(
        Origin::Managed,
        &HookFile {
            path: Path::new(SYSTEM).join("hooks.json"),
            ..user_hooks.clone()
        },
    );
    inspection.look_in(Origin::User, &user_hooks);
    for folder in &folders {
        inspection.look_in(
            Origin::Project,
            &inspection.project_site(folder).plan().hooks,
        );
    }

    let user = Config::load(inspection, user_site.folder().join("config.toml"));
    check_hook_trust(inspection, &user_site, &user);
    let mut project_layers = Vec::new();
    for folder in folders {
        let site = inspection.project_site(folder);
        if site.folder() == user_site.folder() {
            continue;
        }
        check_hook_trust(inspection, &site, &user);
        if is_trusted(inspection, &user, folder) {
            project_layers.push(Config::load(inspection, site.folder().join("config.toml")));
        } else {
            check_untrusted_project(inspection, &site, &user);
        }
    }

    // Lowest precedence first.
    let mut layers = vec![
        Config::load(inspection, Path::new(SYSTEM).join("config.toml")),
        user,
    ];
    layers.extend(project_layers);
    let required = Config::load(inspection, Path::new(SYSTEM).join("requirements.toml"));
    if required.flag(&[MANAGED_ONLY]) == Some(true) {
        let fix = "Ask your administrator to register the hook in /etc/codex/hooks.json, or to \
             remove that key.";
        let finding =
            Finding::off(&required.file, "Your own hooks are not run.", fix).at(MANAGED_ONLY);
        inspection.stop(Registration::is_unmanaged, finding);
    }
    let are_hooks_required = required
        .feature(&HOOK_FEATURES)
        .is_some_and(|(_, is_on)| is_on);
    layers.push(required);
    let in_force = |names| {
        layers
            .iter()
            .rev()
            .find_map(|layer| Some((layer, layer.feature(names)?)))
    };
    if let Some((layer, (name, false))) = in_force(&HOOK_FEATURES[..]) {
        let finding = Finding::off(&layer.file, "This turns hooks off.", "Remove that key.");
        inspection.stop(|_| true, finding.at(format!("features.{name}")));
    }
    if let Some((_, (_, false))) = in_force(&[TERMINAL_FEATURE][..]) {
        inspection.close_blind_spot(TERMINAL_FEATURE);
    }
    for launch in inspection.around.launches {
        if launch.has("--ignore-user-config") {
            inspection.stop(
                Registration::is_unmanaged,
                launch.without_hook("--ignore-user-config"),
            );
        }
        if let Some(option) = disabling_option(launch)
            && !are_hooks_required
        {
            inspection.stop(|_| true, launch.without_hook(option));
        }
    }
}

fn disabling_option(launch: &Launch) -> Option<&'static str> {
    if launch
        .values(&["--disable"])
        .iter()
        .any(|feature| HOOK_FEATURES.contains(feature))
    {
        return Some("--disable hooks");
    }
    let disables = |setting: &str| {
        let config = parse_toml(setting).map(|document| Config {
            file: PathBuf::new(),
            document,
        });
        config.is_ok_and(|config| {
            config
                .feature(&HOOK_FEATURES)
                .is_some_and(|(_, is_on)| !is_on)
        })
    };
    launch
        .values(&["-c", "--config"])
        .into_iter()
        .any(disables)
        .then_some("--config features.hooks=false")
}

fn check_hook_trust(inspection: &mut Inspection<'_>, site: &Site, user: &Config) {
    let plan = site.plan();
    let Some(trust) = &plan.trust else { return };
    let file = inspection.json(&plan.hooks.path, plan.hooks.syntax);
    let scope = if site.folder() == site.user_folder {
        ""
    } else {
        " --project"
    };
    let grant = format!(
        "Accept the review when Codex starts, or run: interlock install codex{scope} --trust"
    );
    for slot in plan
        .hooks
        .ours(&file)
        .iter()
        .filter(|slot| slot.place.event == BEFORE_TOOL)
    {
        let key = trust.key(&slot.place);
        let mut stop = |problem, fix: &str, member| {
            let finding =
                Finding::off(&user.file, problem, fix).at(format!("hooks.state.{key:?}.{member}"));
            inspection.stop(|found| found.file == plan.hooks.path, finding);
        };
        match lookup(&user.document, &["hooks", "state", &key, HASH]).and_then(Item::as_str) {
            Some(trusted) if trusted == hash(slot) => {}
            Some(_) => stop(
                "The hook was edited or moved since it was trusted, so Codex skips it.",
                &grant,
                HASH,
            ),
            None => stop(
                "The hook is not trusted at this position, so Codex skips it.",
                &grant,
                HASH,
            ),
        }
        if user.flag(&["hooks", "state", &key, ENABLED]) == Some(false) {
            stop("The hook is disabled.", "Remove that key.", ENABLED);
        }
    }
}

/// A folder goes by its own entry, then its project's, then that of the repository of which it is a
/// worktree.
fn is_trusted(inspection: &Inspection<'_>, user: &Config, folder: &Path) -> bool {
    let project = inspection.around.project;
    let link = inspection.text(&project.join(".git")).unwrap_or_default();
    let repository = link
        .trim()
        .strip_prefix("gitdir: ")
        .and_then(|git| git.rsplit_once("/.git/worktrees/"));
    let repository =
        repository.map(|(root, _)| inspection.around.machine.resolve(&project.join(root)));
    let level = |folder: &Path| {
        lookup(
            &user.document,
            &["projects", &folder.to_string_lossy(), "trust_level"],
        )?
        .as_str()
    };
    [folder, project]
        .into_iter()
        .chain(repository.as_deref())
        .find_map(level)
        == Some("trusted")
}

fn check_untrusted_project(inspection: &mut Inspection<'_>, site: &Site, user: &Config) {
    let problem = "The project is not trusted, so Codex does not load its hooks.";
    let finding = Finding::off(
        &user.file,
        problem,
        "Trust the project when Codex starts in it.",
    );
    let hooks = site.plan().hooks.path;
    inspection.stop(
        |found| found.file == hooks,
        finding.at(format!(
            "projects.{:?}.trust_level",
            inspection.around.project
        )),
    );

    let file = site.folder().join("config.toml");
    let Some(document) = inspection
        .text(&file)
        .and_then(|text| parse_toml(&text).ok())
    else {
        return;
    };
    let config = Config { file, document };
    if let Some((name, false)) = config.feature(&HOOK_FEATURES) {
        let problem = "This will turn hooks off as soon as you trust the project.";
        let finding = Finding::new(Severity::Doubt, &config.file, problem, "Remove that key.");
        inspection.stop(|_| true, finding.at(format!("features.{name}")));
    }
}
