//! The timer that a managed install sets up. It runs `export --send` for each account that is
//! logged in, since each has its own record.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use interlock_agents::install::beneath;
use interlock_core::os::System;
use interlock_core::text::escape;
use interlock_os::edits::{Edit, Readers};
use interlock_store::Locations;

use crate::commands::export::STATUS_MINUTES;

const NAME: &str = "interlock-export";
const SERVICE: &str = "/etc/systemd/user/interlock-export.service";
const TIMER: &str = "/etc/systemd/user/interlock-export.timer";
/// It enables the timer as `systemctl --global enable` would, but with a file that a package can carry.
const WANTS: &str = "/etc/systemd/user/timers.target.d/interlock-export.conf";
const LAUNCH_AGENT: &str = "/Library/LaunchAgents/interlock-export.plist";
const TASK: &str = "export-task.xml";

pub fn adding(
    system: System,
    root: &Path,
    program: &Path,
    locations: &Locations,
) -> Result<Vec<Edit>> {
    let program = program
        .to_str()
        .filter(|path| !path.contains(char::is_control));
    let program = program.context("a timer cannot name this binary's path")?;
    let files = match system {
        System::Linux => vec![
            (SERVICE.into(), systemd_service(program, locations)),
            (TIMER.into(), systemd_timer()),
            (WANTS.into(), format!("[Unit]\nWants={NAME}.timer\n")),
        ],
        System::MacOs => vec![(LAUNCH_AGENT.into(), launch_agent(program))],
        System::Windows => vec![(task_file(locations), scheduled_task(program))],
    };
    let edit = |(path, text): (PathBuf, String)| Ok(open(root, &path)?.to(Some(text)));
    files.into_iter().map(edit).collect()
}

/// For every system, since a staged tree does not say which it is for.
pub fn removing(root: &Path, locations: &Locations) -> Result<Vec<Edit>> {
    let mut paths = Vec::from([SERVICE, TIMER, WANTS, LAUNCH_AGENT].map(PathBuf::from));
    paths.push(task_file(locations));
    let mut edits = Vec::new();
    for path in paths.iter().filter(|path| beneath(root, path).exists()) {
        edits.push(open(root, path)?.to(None));
    }
    Ok(edits)
}

/// Task Scheduler reads no folder, so it is told of an edit to the task's file once that is made.
pub fn tell_scheduler(edits: &[Edit]) -> Result<()> {
    let Some(task) = edits.iter().find(|edit| edit.path.ends_with(TASK)) else {
        return Ok(());
    };
    let windows = interlock_store::absolute_variable("SystemRoot").unwrap_or("C:/Windows".into());
    let mut command = Command::new(windows.join("System32").join("schtasks.exe"));
    match task.after {
        Some(_) => command.args(["/Create", "/XML"]).arg(&task.path),
        None => command.arg("/Delete"),
    };
    let said = command.args(["/TN", NAME, "/F"]).output();
    let said = said.context("schtasks did not start")?;
    ensure!(
        said.status.success(),
        "schtasks failed: {}",
        escape(String::from_utf8_lossy(&said.stderr).trim())
    );
    Ok(())
}

fn open(root: &Path, path: &Path) -> Result<Edit> {
    Edit::open(&beneath(root, path), Readers::Everyone)
}

fn task_file(locations: &Locations) -> PathBuf {
    locations.managed.join(TASK)
}

fn systemd_service(program: &str, locations: &Locations) -> String {
    let program = program
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('%', "%%");
    let [managed, _] = locations.export_settings();
    let managed = managed.display();
    format!(
        "[Unit]
Description=Send interlock's status and new receipts
ConditionPathExists=|{managed}
ConditionPathExists=|%h/.config/interlock/export.toml

[Service]
Type=oneshot
ExecStart=\"{program}\" export --send
"
    )
}

fn systemd_timer() -> String {
    format!(
        "[Unit]
Description=Send interlock's status and new receipts every {STATUS_MINUTES} minutes
ConditionUser=!@system

[Timer]
OnActiveSec=1min
OnCalendar=*:0/{STATUS_MINUTES}
RandomizedDelaySec=1min
"
    )
}

fn launch_agent(program: &str) -> String {
    let program = xml_text(program);
    let seconds = STATUS_MINUTES * 60;
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{NAME}</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>export</string><string>--send</string></array>
  <key>RunAtLoad</key><true/>
  <key>StartInterval</key><integer>{seconds}</integer>
  <key>ProcessType</key><string>Background</string>
</dict>
</plist>
"#
    )
}

/// The group is Users. `conhost --headless` keeps a window from opening at each run.
fn scheduled_task(program: &str) -> String {
    let program = xml_text(program);
    format!(
        r#"<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><Repetition><Interval>PT{STATUS_MINUTES}M</Interval></Repetition></LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="Users"><GroupId>S-1-5-32-545</GroupId><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  </Settings>
  <Actions Context="Users">
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>--headless "{program}" export --send</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    )
}

/// In ASCII, which reads the same in whatever encoding a reader assumes.
fn xml_text(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if letter.is_ascii() && !"&<>".contains(letter) {
            escaped.push(letter);
        } else {
            escaped += &format!("&#{};", u32::from(letter));
        }
    }
    escaped
}
