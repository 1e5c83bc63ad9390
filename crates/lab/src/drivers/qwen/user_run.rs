//! Qwen Code runs on its real settings, which its options outrank, and keeps the session in a
//! scratch folder.

use interlock_core::Runtime;

use crate::nonce;
use crate::user_run::{Declined, UserFolders, UserRun, managed_folders, read_json};

pub(super) fn prepare(user_run: &mut UserRun, folders: UserFolders<'_>) -> Result<(), Declined> {
    let mut searched = vec![
        folders.user_folder.to_owned(),
        user_run.stage.project.join(".qwen"),
    ];
    searched.extend(managed_folders(Runtime::Qwen));
    for file in searched.iter().map(|folder| folder.join("settings.json")) {
        let settings = read_json(&file)?;
        let enforced = &settings["security"]["auth"]["enforcedType"];
        if !enforced.is_null() && enforced != "openai" {
            return Err(Declined::redirect(&file, "security.auth.enforcedType"));
        }
        // Its own proxy would take the place of ours, which forwards nothing.
        if settings["proxy"].is_string() {
            return Err(Declined::redirect(&file, "proxy"));
        }
        let sandbox = &settings["tools"]["sandbox"];
        if !sandbox.is_null() && *sandbox != false {
            return Err(Declined(format!(
                "`tools.sandbox` is on in {}, and a sandbox cannot reach the scripted model",
                file.display()
            )));
        }
    }
    user_run.set("QWEN_RUNTIME_DIR", folders.scratch.join("qwen"));
    // It names its mode only in this warning.
    user_run.set("QWEN_CODE_SUPPRESS_YOLO_WARNING", "0");
    user_run
        .arguments
        .extend(["--allowed-mcp-server-names".into(), nonce().into()]);
    for folder in folders.workspaces {
        user_run
            .arguments
            .extend(["--include-directories".into(), folder.into()]);
    }
    Ok(())
}
