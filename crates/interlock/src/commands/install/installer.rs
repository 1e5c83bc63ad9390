//! Carries changes out, and keeps the record in step with them.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use interlock_agents::install::{HookCommand, Lookup, Obstacle, Scope, Site};
use interlock_core::confine::ConfineMode;
use interlock_core::{Mode, RegistrationChange, Tuning};
use interlock_engine::binary_path::{self, Program};
use interlock_os::edits::{self, Edit, Readers, Run};
use interlock_store::{InstallRecord, Locations, moved_folders};

use super::changes::{Changes, Trust};
use super::receipts::{Receipts, is_staged};
use super::{confine, managed, mode, timer};
use crate::person;

pub struct Installer<'a> {
    locations: &'a Locations,
    scope: Scope,
    run: Run,
    record: InstallRecord,
    receipts: Receipts,
    /// Whether this run has changed the binary or the folders that all registrations share.
    has_moved: bool,
    _lock: Option<File>,
}

pub struct Installed {
    pub site: Site,
    pub file: PathBuf,
    /// Empty if it was installed already.
    pub edits: Vec<Edit>,
    pub obstacles: Vec<Obstacle>,
    pub notes: Vec<String>,
}

impl<'a> Installer<'a> {
    pub fn open(locations: &'a Locations, scope: &Scope, run: Run) -> Result<Self> {
        // Any account could hold a lock on `/`, and so stall an administrator for good.
        let lock = if matches!(scope, Scope::Managed(_)) {
            None
        } else {
            edits::take_turn(&locations.home)
        };
        let record = InstallRecord::of(locations, scope)?;
        managed::stays_within(scope, [&record.deleting(locations)?])?;
        Ok(Self {
            locations,
            scope: scope.clone(),
            run,
            record,
            receipts: Receipts::new(locations, scope, run),
            has_moved: false,
            _lock: lock,
        })
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.record.sites()
    }

    pub fn set_mode(&mut self, mode: Mode) -> Result<Vec<Edit>> {
        let edit = mode::setting(self.locations, &self.scope, mode)?;
        self.tune(edit, Tuning::Mode { mode })
    }

    pub fn set_confinement(&mut self, mode: ConfineMode) -> Result<Vec<Edit>> {
        let edit = mode::confining(self.locations, &self.scope, mode)?;
        self.tune(edit, Tuning::Confinement { mode })
    }

    pub fn set_timer(&mut self, edits: Vec<Edit>) -> Result<Vec<Edit>> {
        if edits.is_empty() {
            return Ok(edits);
        }
        self.commit(self.record.clone(), &edits)?;
        if self.run == Run::Real && !is_staged(&self.scope) {
            timer::tell_scheduler(&edits)?;
        }
        Ok(edits)
    }

    fn tune(&mut self, edit: Edit, tuning: Tuning) -> Result<Vec<Edit>> {
        let edits = vec![edit];
        self.commit(self.record.clone(), &edits)?;
        if edits.iter().any(Edit::changes) {
            self.receipts.tuning(tuning);
        }
        Ok(edits)
    }

    /// Brings an installed agent's scripts and settings in line with the policy.
    pub fn confine(
        &mut self,
        installed: &mut Installed,
        program: &Path,
        mode: ConfineMode,
    ) -> Result<()> {
        let site = &installed.site;
        let edits = if mode == ConfineMode::Off {
            confine::removing(self.locations, site, &self.record)?
        } else {
            installed.notes.push(confine::note(site.runtime));
            // `run` writes a user's scripts too, and must name the same program.
            let local = binary_path::local_binary(&self.locations.home);
            let program = if site.scope == Scope::User {
                &local
            } else {
                program
            };
            confine::adding(self.locations, site, program)?
        };
        if !edits.is_empty() {
            self.commit(self.record.clone(), &edits)?;
            installed.edits.extend(edits);
        }
        Ok(())
    }

    /// Before any registration, so that none names a binary that is not there yet.
    pub fn place(&mut self, program: &Program) -> Result<()> {
        if self.run == Run::Dry {
            return Ok(());
        }
        if matches!(self.scope, Scope::Managed(_)) {
            return program.place_for_all();
        }
        let folders = moved_folders::saving(self.locations)?;
        self.has_moved = folders.changes() || program.replaces_another(&self.locations.home);
        // Either could bring a policy or a program that passes every call.
        if self.has_moved {
            person::ensure_not_beneath_agent("point the hook at another binary or other folders")?;
        }
        program.place(&self.locations.home)?;
        edits::apply([&folders])
    }

    pub fn install(&mut self, site: &Site, program: &Path, trust: Trust) -> Result<Installed> {
        let plan = site.plan();
        let now = Changes::none(site, &plan)?;
        let is_linked = plan.hooks.path.ancestors().take(2).any(Path::is_symlink);
        let registered = plan.hooks.command(now.hooks.old_text());
        let shared = registered.filter(|command| self.is_from_another_machine(command, is_linked));
        let own = match site.scope {
            Scope::Managed(_) => HookCommand::managed(program, site.runtime)?,
            Scope::User => {
                HookCommand::user(program, site.runtime, &self.locations.hook_options())?
            }
            Scope::Project(_) => HookCommand::project(site.runtime),
        };
        let done = now.installing(&plan, &shared.unwrap_or(own), trust)?;
        let obstacles = done.obstacles(&plan)?;

        // The original is whatever uninstalling would give now, so a second install keeps edits
        // made since the first.
        let mut record = self.record.clone();
        let is_new = !record.sites().any(|recorded| recorded == site);
        record.add(
            site,
            done.touched(&now.uninstalling(site, &plan, &self.record)?),
        );
        let edits = done.edits();
        self.commit(record, &edits)?;
        // A project's file may be as a teammate committed it, and is new to this machine all the
        // same.
        if is_new || self.has_moved || !edits.is_empty() {
            self.receipts
                .registration(RegistrationChange::Install, site);
        }

        let mut notes = Vec::from_iter(plan.note);
        if is_linked {
            notes.extend(plan.note_if_linked);
        }
        Ok(Installed {
            site: site.clone(),
            file: plan.hooks.path,
            edits,
            obstacles,
            notes: notes.into_iter().map(str::to_owned).collect(),
        })
    }

    /// Such a command finds this machine's binary as it is. A rewrite would travel back, and end
    /// Codex's trust there.
    fn is_from_another_machine(&self, command: &HookCommand, is_linked: bool) -> bool {
        let has_other_home = command.option("--home") != Some(&self.locations.home);
        let looks_elsewhere =
            command.lookup() == Lookup::FixedHere && !binary_path::runs_as_written(command);
        self.scope == Scope::User && looks_elsewhere && (has_other_home || is_linked)
    }

    pub fn uninstall(&mut self, site: &Site) -> Result<Vec<Edit>> {
        // First, since it was added last: the files are then as the registration left them.
        let unconfined = confine::removing(self.locations, site, &self.record)?;
        managed::stays_within(&self.scope, &unconfined)?;
        if self.run == Run::Real {
            edits::apply(&unconfined)?;
        }
        Ok([self.unregister(site)?, unconfined].concat())
    }

    fn unregister(&mut self, site: &Site) -> Result<Vec<Edit>> {
        let plan = site.plan();
        // Settings that never held the hook are none of our business, whatever state they are in.
        let may_hold_ours = |file: Edit| plan.hooks.may_hold_ours(file.old_text());
        let is_recorded = self.record.sites().any(|recorded| recorded == site);
        if !is_recorded && !Edit::open(&plan.hooks.path, Readers::Owner).is_ok_and(may_hold_ours) {
            return Ok(Vec::new());
        }
        let edits = Changes::none(site, &plan)?
            .uninstalling(site, &plan, &self.record)?
            .edits();
        managed::stays_within(&self.scope, &edits)?;
        if self.run == Run::Real {
            edits::apply(&edits)?;
        }
        if !edits.is_empty() {
            self.receipts
                .registration(RegistrationChange::Uninstall, site);
        }
        self.record.remove(site);
        if let Some(package) = &plan.package {
            let inside = plan
                .hooks
                .path
                .ancestors()
                .take_while(|path| path.starts_with(&package.folder));
            self.record.created.extend(inside.map(Path::to_owned));
        }
        Ok(edits)
    }

    /// Ends an uninstall: removes the folders that we made and nobody uses, and stores or deletes
    /// the record.
    pub fn tidy(&mut self) -> Result<Vec<Edit>> {
        let is_last = self.record.sites().next().is_none();
        // Left behind, the policy that `--observe` made would keep a later install from enforcing.
        let policy = mode::removing_bare_policy(self.locations, &self.scope);
        let edits: Vec<Edit> = policy
            .into_iter()
            .filter(|edit| is_last && self.record.created.contains(&edit.target))
            .collect();
        if self.run == Run::Dry {
            return Ok(edits);
        }
        if is_last {
            edits::apply(edits.iter().chain([&self.record.deleting(self.locations)?]))?;
            self.remove_binary()?;
        }
        edits::remove_if_empty(&self.record.created);
        if !is_last {
            self.record.created.retain(|path| path.exists());
            edits::apply([&self.record.saving(self.locations)?])?;
        }
        Ok(edits)
    }

    fn remove_binary(&self) -> Result<()> {
        if is_staged(&self.scope) {
            return Ok(());
        }
        if matches!(self.scope, Scope::Managed(_)) {
            return binary_path::remove(&binary_path::managed_binary(self.locations));
        }
        edits::apply([&moved_folders::removing(self.locations)?])?;
        binary_path::remove(&binary_path::local_binary(&self.locations.home))
    }

    /// The record goes first: after a crash, one that knows too much does no harm.
    fn commit(&mut self, mut record: InstallRecord, edits: &[Edit]) -> Result<()> {
        managed::stays_within(&self.scope, edits)?;
        record.created.extend(edits.iter().flat_map(Edit::creates));
        if self.run == Run::Real {
            edits::apply(std::iter::once(&record.saving(self.locations)?).chain(edits))?;
        }
        self.record = record;
        Ok(())
    }
}
