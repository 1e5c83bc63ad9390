//! What `install` and `uninstall` tell the person. It is printed last, so that a closed pipe cannot
//! cut the work short.

use std::path::Path;

use anyhow::Result;
use interlock_agents::capabilities;
use interlock_agents::install::{Obstacle, Scope, Site};
use interlock_core::os::System;
use interlock_core::{Mode, Runtime};
use interlock_engine::binary_path::Program;
use interlock_os::edits::{Edit, Run};
use interlock_store::Locations;

use super::installer::Installed;
use crate::diff::diff;
use crate::output::{Status, Tone, say, warn};

pub struct Report<'a> {
    locations: &'a Locations,
    run: Run,
    lines: Vec<String>,
    /// How many registrations were added, confirmed or removed.
    done: usize,
    status: Status,
}

impl<'a> Report<'a> {
    pub fn new(locations: &'a Locations, run: Run) -> Self {
        Self {
            locations,
            run,
            lines: Vec::new(),
            done: 0,
            status: Status::Fine,
        }
    }

    pub fn no_agents(self) -> Result<Status> {
        let names: Vec<&str> = Runtime::hooked().map(<&str>::from).collect();
        warn(format_args!(
            "no agent was found. Name the one to install for: {}",
            names.join(", ")
        ));
        Ok(Status::Finding)
    }

    pub fn failed(&mut self, runtime: Runtime, error: &anyhow::Error) {
        warn(format_args!("{}: {error:#}", capabilities(runtime).title));
        self.status = Status::Finding;
    }

    pub fn left_out(&mut self, runtime: Runtime, why: &str) {
        let state = Tone::Caution.paint("not installed");
        let title = capabilities(runtime).title;
        self.lines.push(format!("{title}: {state}: {why}"));
    }

    pub fn installed(&mut self, installed: &Installed) {
        let Installed {
            site,
            file,
            edits,
            obstacles,
            notes,
        } = installed;
        let state = match (edits.is_empty(), self.run) {
            (true, _) => "already installed",
            (false, Run::Real) => "installed",
            (false, Run::Dry) => "would be installed",
        };
        let state = if obstacles.is_empty() {
            Tone::Good.paint(state)
        } else {
            Tone::Caution.paint(format!("{state}, not yet enforcing"))
        };
        self.heading(site, &state, file);
        for obstacle in obstacles {
            self.lines
                .push(format!("  {}", self.remedy(site, obstacle)));
        }
        self.lines
            .extend(notes.iter().map(|note| format!("  {note}")));
        self.edits(edits);
    }

    pub fn removed(&mut self, site: &Site, edits: &[Edit]) {
        let Some(first) = edits.first() else { return };
        self.heading(
            site,
            if self.run == Run::Dry {
                "would be removed"
            } else {
                "removed"
            },
            &first.path,
        );
        self.edits(edits);
    }

    pub fn timer(&mut self, made: Result<Vec<Edit>>) {
        let edits = made.unwrap_or_else(|error| {
            warn(format_args!("the timer: {error:#}"));
            self.status = Status::Finding;
            Vec::new()
        });
        let Some(first) = edits.first() else { return };
        let state = match (&first.after, self.run) {
            (Some(_), Run::Real) => "runs `export --send` for each account, from its next login",
            (Some(_), Run::Dry) => "would run `export --send` for each account",
            (None, Run::Real) => "removed",
            (None, Run::Dry) => "would be removed",
        };
        let file = self.locations.short(&first.path);
        self.lines.push(format!("Timer: {state} ({file})"));
        self.edits(&edits);
    }

    /// Shows the edits of a dry run as a unified diff.
    pub fn edits(&mut self, edits: &[Edit]) {
        for edit in edits
            .iter()
            .filter(|edit| self.run == Run::Dry && edit.changes())
        {
            self.lines.extend(diff(edit));
        }
    }

    pub fn copied(&mut self, program: &Program) {
        let Program::Copy { to, .. } = program else {
            return;
        };
        let copy = self.locations.short(to);
        let verb = if self.run == Run::Dry {
            "would run"
        } else {
            "runs"
        };
        self.lines.push(format!(
            "This binary lies in a cache or a temp folder, so the hook {verb} a copy: {copy}"
        ));
        self.lines.push(
            "Use that path wherever a message says `interlock`. Run `install` again to upgrade it."
                .to_owned(),
        );
    }

    pub fn notes(&mut self, notes: Vec<String>) {
        self.lines.extend(notes);
    }

    pub fn after_install(mut self, scope: &Scope, mode: Mode) -> Result<Status> {
        if mode == Mode::Observe {
            self.lines.push(
                "Observe mode: calls are recorded, never stopped. `interlock mode enforce` ends \
                 that."
                    .to_owned(),
            );
        }
        if self.done > 0 && *scope != Scope::User {
            let note = if System::THIS.has_posix_shell() {
                "These settings can be committed. They use each machine's own interlock, and \
                 block calls where there is none."
            } else {
                "These settings can be committed for others on Windows. They need interlock.exe on the agent's PATH."
            };
            self.lines.push(note.to_owned());
        }
        if self.done > 0 && self.run == Run::Real {
            self.lines.push(
                "Restart any agent that is running. `interlock prove` then shows whether it obeys."
                    .to_owned(),
            );
        }
        self.print()
    }

    pub fn after_managed_install(
        mut self,
        root: &Path,
        mode: Mode,
        cautions: &[String],
    ) -> Result<Status> {
        if mode == Mode::Observe {
            self.lines.push(
                "Observe mode: calls are recorded, never stopped, until the managed policy \
                     enforces."
                    .to_owned(),
            );
        }
        self.lines
            .extend(cautions.iter().map(|caution| Tone::Caution.paint(caution)));
        if self.done > 0 && self.run == Run::Real {
            let next = if root == Path::new("/") {
                "Agents must be restarted. `interlock doctor`, run by a user, then shows what \
                 holds."
            } else {
                "Staged. The package must install these files as root's, with their modes kept."
            };
            self.lines.push(next.to_owned());
        }
        self.print()
    }

    pub fn after_uninstall(mut self, elsewhere: &[&Site]) -> Result<Status> {
        if self.done == 0 && self.status == Status::Fine {
            self.lines
                .push("The hook is not installed here; there is nothing to remove.".to_owned());
        }
        for site in elsewhere {
            let title = capabilities(site.runtime).title;
            let file = self.locations.short(&site.plan().hooks.path);
            self.lines
                .push(format!("{title}: still installed ({file})"));
        }
        if !elsewhere.is_empty() {
            self.lines.push(
                "`uninstall --project` takes the hook out of this project, and `uninstall` out \
                 of your own settings."
                    .to_owned(),
            );
        }
        if self.done > 0 && self.run == Run::Real && self.locations.data.path().exists() {
            self.lines.push(format!(
                "Receipts stay in {}.",
                self.locations.short(self.locations.data.path())
            ));
        }
        self.print()
    }

    fn print(mut self) -> Result<Status> {
        if self.run == Run::Dry {
            self.lines
                .push("This was a dry run; nothing was changed.".to_owned());
        }
        self.lines.iter().try_for_each(|line| say!("{line}"))?;
        Ok(self.status)
    }

    fn heading(&mut self, site: &Site, state: &str, file: &Path) {
        self.done += 1;
        self.lines.push(format!(
            "{}: {state} ({})",
            capabilities(site.runtime).title,
            self.locations.short(file)
        ));
    }

    fn remedy(&self, site: &Site, obstacle: &Obstacle) -> String {
        let title = capabilities(site.runtime).title;
        match obstacle {
            Obstacle::UntrustedHook => format!(
                "{title} skips a hook until you trust it. Accept the review when it next starts, \
                 or run: interlock install {}{} --trust",
                site.runtime,
                if site.scope == Scope::User {
                    ""
                } else {
                    " --project"
                },
            ),
            Obstacle::UntrustedProject => {
                format!(
                    "{title} loads a project's hooks only once you trust the project. Start it \
                     here, and accept."
                )
            }
            Obstacle::SwitchedOff { file, setting } => {
                format!(
                    "In {}, {setting}. Remove that setting.",
                    self.locations.short(file)
                )
            }
        }
    }
}
