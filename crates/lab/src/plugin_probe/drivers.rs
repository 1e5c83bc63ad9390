//! The clients whose way of installing and loading is known. All packages share one start of the
//! client.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::Runtime;

use super::kit::Kit;
use super::seen::Seen;
use super::target::Target;
use super::{Loader, Skip};
use crate::{Client, Ending, LabError, ScriptedCall, Stage, UserFolders, UserRun, World};

const TIMEOUT: Duration = Duration::from_secs(120);

/// How a client is made to load a package.
#[derive(Clone, Copy)]
pub(crate) enum PluginLoading {
    /// A command line that loads the package at `{dir}`.
    Command(&'static str),
    /// No way is known, so the usual folders are tried with a command line that starts servers.
    UsualFolders(&'static str),
    InSession(&'static SessionLoading),
}

pub(crate) struct SessionLoading {
    pub description: &'static str,
    /// The client's own extension namespace.
    pub namespace: &'static str,
    /// Takes the home and the client's folder in it, before the client first runs.
    pub prepare: fn(&Path, &Path) -> Result<(), LabError>,
    /// Takes the client's folder, and gives the arguments for a session that loads the kit.
    pub install: fn(&Stage, &Path, &Kit) -> Result<Vec<OsString>, LabError>,
}

#[derive(Clone, Copy)]
pub(super) struct Driver {
    loading: &'static SessionLoading,
    runtime: Runtime,
    client: Client,
}

pub(super) struct Driven {
    driver: Driver,
    stage: Stage,
    user_folder: PathBuf,
}

impl Driver {
    pub fn of(target: &Target) -> Option<Self> {
        let runtime = target.runtime?;
        let PluginLoading::InSession(loading) = target.loading()? else {
            return None;
        };
        Some(Self {
            loading,
            runtime,
            client: Client::of(runtime)?,
        })
    }

    pub fn prepare(self, world: &World, stage: Stage) -> Result<Driven, Skip> {
        let stage = Stage {
            timeout: TIMEOUT,
            ..stage
        };
        let user_folder = world.home.join(self.runtime.profile().settings.user_folder);
        (self.loading.prepare)(&world.home, &user_folder)?;
        // A scratch home does not escape the machine's managed settings, which could take the run
        // to a real service.
        let folders = UserFolders {
            home: &world.home,
            user_folder: &user_folder,
            scratch: &world.root,
            workspaces: &[],
        };
        UserRun::prepare(self.runtime, stage.clone(), folders)?;
        Ok(Driven {
            driver: self,
            stage,
            user_folder,
        })
    }
}

impl Loader for Driven {
    fn first(&mut self, kit: &Kit, seen: &mut Seen) -> Result<(), LabError> {
        self.rest(kit, seen)
    }

    fn rest(&mut self, kit: &Kit, seen: &mut Seen) -> Result<(), LabError> {
        let arguments = (self.driver.loading.install)(&self.stage, &self.user_folder, kit)?;
        // Servers start in the background, so the client is kept alive until no more of them
        // appear.
        let records = kit.records();
        let script = [
            crate::Step::meanwhile(move || Seen::new(records).settle()),
            ScriptedCall::Shell("true".into()).into(),
        ];
        let run = self
            .driver
            .client
            .run_with(&self.stage, script, &arguments, |_, _| {})?;
        seen.told_model.push_str(&run.transcript.requests.concat());
        seen.cut_short = run.process.ending == Ending::TimedOut;
        seen.last_output = run.process.to_string();
        Ok(())
    }

    fn describe(&self) -> String {
        self.driver.loading.description.to_owned()
    }

    fn namespaces(&self) -> Vec<String> {
        vec![self.driver.loading.namespace.to_owned()]
    }
}
