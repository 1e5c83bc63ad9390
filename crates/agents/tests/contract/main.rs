//! Each runtime's contract: what its events mean, which answers it gets, and how its settings are
//! edited.

#![allow(clippy::disallowed_methods, reason = "fixtures are files")]
#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod answers;
mod config_change;
mod copilot;
mod fixtures;
mod health;
mod input;
mod opencode;
mod registration;
mod servers;
mod switches;

use std::path::Path;

use interlock_agents::install::{HookCommand, HookFile, Scope, Site};
use interlock_agents::{Ambient, Decoded, decode};
use interlock_core::{Dialect, Runtime};

fn ambient() -> Ambient {
    Ambient {
        project_dirs: Runtime::hooked()
            .map(|runtime| (runtime, "/lab/proj".into()))
            .collect(),
        process_dir: Some("/started/here".into()),
        dialect: Dialect::Zsh,
        windows_dialect: Dialect::Cmd,
    }
}

/// Every fixture of a runtime, by its name.
fn recorded(runtime: Runtime) -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(runtime.to_string().replace('-', "_"));
    let files = folder
        .join("fixtures")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let all: Vec<_> = files
        .map(|file| {
            (
                file.file_stem().unwrap().to_str().unwrap().to_owned(),
                std::fs::read(&file).unwrap(),
            )
        })
        .collect();
    assert!(all.len() > 30, "{runtime} has lost its fixtures");
    all
}

fn fixture(runtime: Runtime, name: &str) -> Decoded {
    let (_, bytes) = recorded(runtime)
        .into_iter()
        .find(|(found, _)| found == name)
        .unwrap();
    decode(runtime, &bytes, &ambient()).unwrap()
}

fn site(runtime: Runtime) -> Site {
    Site {
        runtime,
        scope: Scope::User,
        user_folder: "/home/dev/.agent".into(),
    }
}

fn hook_file(runtime: Runtime) -> HookFile {
    site(runtime).plan().hooks
}

fn command(runtime: Runtime, program: &str) -> HookCommand {
    HookCommand::user(
        Path::new(program),
        runtime,
        &[("--home", Path::new("/home/dev"))],
    )
    .unwrap()
}

/// What is registered for `event`, in a file whose events are its `hooks`.
fn registered_line(runtime: Runtime, program: &str, event: &str) -> String {
    let text = hook_file(runtime)
        .register("", &command(runtime, program))
        .unwrap();
    let settings: serde_json::Value = serde_json::from_str(&text).unwrap();
    let entry = &settings["hooks"][event][0];
    entry
        .get("command")
        .unwrap_or(&entry["hooks"][0]["command"])
        .as_str()
        .unwrap()
        .to_owned()
}
