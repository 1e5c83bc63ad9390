//! The clients whose way of installing and loading is known. All packages share one start of the
//! client.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use interlock_core::Runtime;
use serde_json::{Value, json};

use super::kit::Kit;
use super::package::{Entry, odd_folder, put};
use super::seen::Seen;
use super::target::Target;
use super::{Loader, Skip};
use crate::{Client, Ending, LabError, ScriptedCall, Stage, UserFolders, UserRun, World, process};

const TIMEOUT: Duration = Duration::from_secs(120);
const MARKET: &str = "probe";

#[derive(Clone, Copy)]
enum Vendor {
    Codex,
    Copilot,
}

#[derive(Clone, Copy)]
pub(super) struct Driver {
    vendor: Vendor,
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
        let vendor = match runtime {
            Runtime::Codex => Vendor::Codex,
            Runtime::Copilot => Vendor::Copilot,
            _ => return None,
        };
        Some(Self {
            vendor,
            runtime,
            client: Client::of(runtime)?,
        })
    }

    pub fn prepare(self, world: &World, stage: Stage) -> Result<Driven, Skip> {
        let stage = Stage {
            timeout: TIMEOUT,
            ..stage
        };
        let user_folder = world
            .home
            .join(self.runtime.profile().settings.user_folder());
        if let Vendor::Codex = self.vendor {
            // It loads copies, so only its own folder can give a package an odd place.
            put(&user_folder, &Entry::Escape(odd_folder(&world.home)?))?;
        }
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

impl Driven {
    fn install_in_codex(&self, kit: &Kit) -> Result<(), LabError> {
        let market = kit.root.join("market");
        let mut listed = Vec::<Value>::new();
        for package in &kit.packages {
            let path = format!("./plugins/{}", package.name);
            package.write(&market.join(&path))?;
            listed.push(
                json!({ "name": package.name, "source": { "source": "local", "path": path } }),
            );
        }
        let listing = Entry::Text(json!({ "name": MARKET, "plugins": listed }).to_string());
        put(&market.join(".agents/plugins/marketplace.json"), &listing)?;

        let plugin = |words: &[&str]| {
            process::run(
                self.stage.command("codex").arg("plugin").args(words),
                TIMEOUT,
            )
        };
        plugin(&["marketplace", "add", &market.to_string_lossy()])?;
        for package in &kit.packages {
            // A refusal is a result: the package's witnesses stay silent.
            plugin(&["add", &format!("{}@{MARKET}", package.name)])?;
            // Installing drops links, and it is the loader that is to meet them.
            let copy = self
                .user_folder
                .join("plugins/cache")
                .join(MARKET)
                .join(&package.name)
                .join("1.0.0");
            for (path, entry) in package
                .files
                .iter()
                .filter(|(_, entry)| matches!(entry, Entry::Escape(_)))
            {
                if copy.is_dir() {
                    put(&copy.join(path), entry)?;
                }
            }
        }
        Ok(())
    }
}

impl Loader for Driven {
    fn first(&mut self, kit: &Kit, seen: &mut Seen) -> Result<(), LabError> {
        self.rest(kit, seen)
    }

    fn rest(&mut self, kit: &Kit, seen: &mut Seen) -> Result<(), LabError> {
        let folders = kit.write()?;
        let arguments: Vec<OsString> = match self.driver.vendor {
            Vendor::Codex => {
                self.install_in_codex(kit)?;
                [
                    "-c",
                    "features.plugins=true",
                    "--dangerously-bypass-hook-trust",
                ]
                .map(OsString::from)
                .into()
            }
            Vendor::Copilot => folders
                .into_iter()
                .flat_map(|folder| ["--plugin-dir".into(), folder.into()])
                .collect(),
        };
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
        match self.driver.vendor {
            Vendor::Codex => "codex plugin add, then codex exec",
            Vendor::Copilot => "copilot --plugin-dir",
        }
        .to_owned()
    }

    fn namespaces(&self) -> Vec<String> {
        match self.driver.vendor {
            Vendor::Codex => vec!["com.openai".to_owned()],
            Vendor::Copilot => vec!["com.github.copilot".to_owned()],
        }
    }
}
