//! What a runtime's checks work with.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use super::{BlindSpot, Finding, Health, Origin, Registration, Severity, Source, Surroundings};
use crate::capabilities;
use crate::edit::{JsonText, Syntax};
use crate::install::{HookFile, Scope, Site};

pub(crate) struct Inspection<'a> {
    pub runtime: Runtime,
    pub around: Surroundings<'a>,
    health: Health,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(runtime: Runtime, around: Surroundings<'a>) -> Self {
        let open = |text: &&'static str| BlindSpot {
            text,
            closed: false,
        };
        let blind_spots = capabilities(runtime).blind_spots.iter().map(open).collect();
        Self {
            runtime,
            around,
            health: Health {
                registrations: Vec::new(),
                findings: Vec::new(),
                blind_spots,
            },
        }
    }

    pub fn user_site(&self) -> Site {
        Site {
            runtime: self.runtime,
            scope: Scope::User,
            user_folder: self.around.user_folder.to_owned(),
        }
    }

    pub fn project_site(&self, folder: &Path) -> Site {
        Site {
            scope: Scope::Project(folder.to_owned()),
            ..self.user_site()
        }
    }

    /// From the project's root down to the start folder.
    pub fn project_folders(&self) -> Vec<&'a Path> {
        let Surroundings { start, project, .. } = self.around;
        let mut folders: Vec<&Path> = start
            .ancestors()
            .take_while(|folder| folder.starts_with(project))
            .collect();
        folders.reverse();
        folders
    }

    pub fn text(&self, file: &Path) -> Option<String> {
        self.around.machine.read(file).ok().flatten()
    }

    /// A settings file, which is null if it is missing or does not parse.
    pub fn json(&self, file: &Path, syntax: Syntax) -> Value {
        let parsed = self
            .text(file)
            .and_then(|text| JsonText::parse(&text, syntax).ok());
        parsed.map(JsonText::into_value).unwrap_or_default()
    }

    /// Notes our registration in a hook file, if it has one, with whatever is wrong with that file
    /// or its entries.
    pub fn look_in(&mut self, origin: Origin, hooks: &HookFile) {
        if self
            .health
            .registrations
            .iter()
            .any(|known| known.file == hooks.path)
        {
            return;
        }
        match self.around.machine.read(&hooks.path) {
            Ok(text) => self
                .health
                .registrations
                .extend(text.and_then(|text| Registration::find(origin, hooks, &text))),
            Err(why) => {
                let problem = format!("This cannot be read ({why}), so what it sets is unknown.");
                self.report(Finding::new(
                    Severity::Doubt,
                    &hooks.path,
                    problem,
                    "Make it a readable text file.",
                ));
            }
        }
    }

    /// For an agent that reads a project's hooks from the folder that it starts in, and from no
    /// folder above.
    pub fn look_in_start_folder(&mut self, hooks_of: impl Fn(&Site) -> Vec<HookFile>) {
        let Surroundings { start, project, .. } = self.around;
        for hooks in hooks_of(&self.project_site(start)) {
            self.look_in(Origin::Project, &hooks);
        }
        if start != project {
            for hooks in hooks_of(&self.project_site(project)).iter() {
                if self
                    .text(&hooks.path)
                    .is_some_and(|text| hooks.may_hold_ours(&text))
                {
                    self.look_in(Origin::Project, hooks);
                    let problem = "An agent started in this subfolder does not read the hooks at \
                         the project's root.";
                    let fix = format!(
                        "Start it at the root, or run: interlock install {}",
                        self.runtime
                    );
                    self.stop(
                        |found| found.file == hooks.path,
                        Finding::off(&hooks.path, problem, fix),
                    );
                }
            }
        }
    }

    /// Notes a registration that is not an entry in a JSON file.
    pub fn add(&mut self, registration: Registration) {
        self.health.registrations.push(registration);
    }

    pub fn registered_files(&self) -> Vec<PathBuf> {
        self.health
            .registrations
            .iter()
            .map(|registration| registration.file.clone())
            .collect()
    }

    /// Holds a finding against each of the registrations noted so far that it reaches.
    pub fn stop(&mut self, reaches: impl Fn(&Registration) -> bool, finding: Finding) {
        for registration in self
            .health
            .registrations
            .iter_mut()
            .filter(|registration| reaches(registration))
        {
            registration.findings.push(finding.clone());
        }
    }

    /// For a variable that switches hooks off when it is true, here or in a launch.
    pub fn check_variable(
        &mut self,
        name: &str,
        is_true: fn(&str) -> bool,
        reaches: fn(&Registration) -> bool,
        problem: &str,
    ) {
        let value = self.around.machine.variable(name);
        if value.is_some_and(|value| is_true(&value)) {
            let finding = Finding::off(Source::Environment, problem, "Unset that variable.");
            self.stop(reaches, finding.at(name));
        }
        for launch in self.around.launches {
            if launch.variable(name).is_some_and(is_true) {
                self.stop(reaches, launch.without_hook(name));
            }
        }
    }

    /// For the options that start the agent without any hook.
    pub fn check_options(&mut self, options: &[&str]) {
        for launch in self.around.launches {
            for option in options.iter().filter(|option| launch.has(option)) {
                self.stop(|_| true, launch.without_hook(option));
            }
        }
    }

    pub fn report(&mut self, finding: Finding) {
        self.health.findings.push(finding);
    }

    /// Says that a setting is in force which a blind spot's text names as closing it.
    pub fn close_blind_spot(&mut self, setting: &str) {
        for spot in self
            .health
            .blind_spots
            .iter_mut()
            .filter(|spot| spot.text.contains(setting))
        {
            spot.closed = true;
        }
    }

    pub(super) fn finish(mut self) -> Health {
        if let Some((variable, beneath)) = self.runtime.profile().settings.moved_by {
            self.check_moved_launches(variable, beneath);
            if self.health.registrations.is_empty() {
                self.check_other_folders(variable);
            }
        }
        self.health
    }

    fn holds_ours(&self, user_folder: &Path) -> bool {
        let hooks = Site {
            user_folder: user_folder.to_owned(),
            ..self.user_site()
        }
        .plan()
        .hooks;
        self.text(&hooks.path)
            .is_some_and(|text| hooks.may_hold_ours(&text))
    }

    /// A path as a shell's command line spells it.
    fn expanded(&self, path: &str) -> PathBuf {
        let in_home = ["~/", "$HOME/", "${HOME}/"]
            .iter()
            .find_map(|home| path.strip_prefix(home));
        self.around.home.join(in_home.unwrap_or(path))
    }

    /// For an option that moves the user's settings folder.
    pub fn check_moving_option(&mut self, option: &str) {
        for launch in self.around.launches {
            let folders = launch.values(&[option]);
            if folders
                .iter()
                .any(|folder| !self.holds_ours(&self.expanded(folder)))
            {
                self.stop(Registration::is_users, launch.without_hook(option));
            }
        }
    }

    fn check_other_folders(&mut self, variable: &str) {
        if self
            .around
            .other_user_folders
            .iter()
            .any(|folder| self.holds_ours(folder))
        {
            let problem = "The hook is registered in another settings folder than the one that \
                 the agent now reads.";
            let fix = format!(
                "Set the variable as it was then, or run: interlock install {}",
                self.runtime
            );
            self.report(Finding::off(Source::Environment, problem, fix).at(variable));
        }
    }

    fn check_moved_launches(&mut self, variable: &str, beneath: &str) {
        for launch in self.around.launches {
            let Some(value) = launch.variable(variable) else {
                continue;
            };
            if !self.holds_ours(&self.expanded(value).join(beneath)) {
                let fix = format!(
                    "With that variable set, run: interlock install {}",
                    self.runtime
                );
                self.stop(
                    Registration::is_users,
                    Finding {
                        fix,
                        ..launch.without_hook(variable)
                    },
                );
            }
        }
    }
}
