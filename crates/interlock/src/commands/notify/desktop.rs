//! A notification, through each system's own program. An agent's text is passed to it as data, and
//! is never part of a script.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use interlock_agents::capabilities;
use interlock_core::os::System;
use interlock_core::text::{escape, shorten};
use interlock_core::{Decided, ReceiptId, Verdict};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::workspace;
use interlock_os::path::{Canonical, program_in};
use interlock_store::Locations;

const MAX_REASON_LENGTH: usize = 200;
const APPLE_SCRIPT: &str = "on run words
display notification (item 2 of words) with title (item 1 of words)
end run";
const POWERSHELL_SCRIPT: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
    $icon = New-Object System.Windows.Forms.NotifyIcon; \
    $icon.Icon = [System.Drawing.SystemIcons]::Warning; $icon.Visible = $true; \
    $icon.ShowBalloonTip(10000, $env:INTERLOCK_TITLE, $env:INTERLOCK_BODY, 'Warning'); \
    Start-Sleep 10; $icon.Dispose()";

pub fn show(id: &ReceiptId, decided: &Decided, locations: &Locations) -> Result<()> {
    let mut title = format!("{} needs you", capabilities(decided.runtime).title);
    if let Some(project) = &decided.project {
        title += &format!(" in {}", locations.short(project));
    }
    let reason = decided.decision.objections().next();
    let reason = escape(&shorten(
        reason.map_or("", |it| &it.reason),
        MAX_REASON_LENGTH,
    ));
    let body = match decided.answer.verdict {
        Verdict::Ask => format!("interlock: {reason}"),
        _ => format!("interlock: {reason}\nRun: interlock approve {id}"),
    };
    let home = &locations.home;
    let policy = Policies::load(locations, &[], Copies::Leave).policy;
    let writable = workspace::folders(decided.project.as_slice(), &decided.folders, &policy, home);
    let mut command = Command::new(program(&writable, home)?);
    match System::THIS {
        System::Linux => {
            command.args(["--app-name=interlock", "--", &title, &without_markup(&body)])
        }
        System::MacOs => command.args(["-e", APPLE_SCRIPT, &title, &body]),
        System::Windows => command
            .args([
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                POWERSHELL_SCRIPT,
            ])
            .env("INTERLOCK_TITLE", title)
            .env("INTERLOCK_BODY", body),
    };
    let status = command.status().context("the notification was not shown")?;
    ensure!(status.success(), "the notification was not shown: {status}");
    Ok(())
}

/// From `PATH`, but from none of the folders in which the agent could have put one.
pub fn program(writable: &[PathBuf], home: &Path) -> Result<PathBuf> {
    let name = match System::THIS {
        System::Linux => "notify-send",
        System::MacOs => "osascript",
        System::Windows => "powershell",
    };
    let search = std::env::var_os("PATH").unwrap_or_default();
    let is_safe = |folder: &PathBuf| {
        let is_writable = |real: &Path| {
            workspace::is_temp(real, home) || writable.iter().any(|it| real.starts_with(it))
        };
        folder.is_absolute() && folder.canonical().is_ok_and(|real| !is_writable(&real))
    };
    let mut folders = std::env::split_paths(&search).filter(is_safe);
    let found = folders.find_map(|folder| program_in(&folder, name));
    found.with_context(|| {
        format!("{name} is not on PATH, outside the folders that agents may change")
    })
}

/// `notify-send` reads backslashes in a body, and desktops read tags.
fn without_markup(text: &str) -> String {
    text.replace('\\', r"\\")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
