//! A scratch home in which the hook judges cases.

use std::io::Write;
use std::process::Stdio;

use interlock_core::Verdict;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::setting::{Case, Setting};

pub struct World {
    _root: tempfile::TempDir,
    pub setting: Setting,
}

impl World {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("dev");
        let setting = Setting {
            project: home.join("proj"),
            home,
        };
        setting.furnish();
        Self {
            _root: root,
            setting,
        }
    }

    pub fn judge(&self, case: &Case) -> Verdict {
        if case.files.is_empty() && case.links.is_empty() {
            return self.ask_hook(case);
        }
        let own = Self::new();
        own.setting.add_own_files(case);
        own.ask_hook(case)
    }

    fn ask_hook(&self, case: &Case) -> Verdict {
        // In this mode every ask is sent as one.
        let event = json!({
            "session_id": format!("case-{}", case.id),
            "cwd": case.cwd.as_deref().unwrap_or("{PROJ}"),
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": case.tool,
            "tool_input": case.input,
            "tool_use_id": format!("toolu_{}", case.id),
        });
        let mut hook = self.setting.command(env!("CARGO_BIN_EXE_interlock"));
        hook.args(["hook", "claude-code"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut hook = hook.spawn().unwrap();
        hook.stdin
            .take()
            .unwrap()
            .write_all(self.setting.fill(&event.to_string()).as_bytes())
            .unwrap();
        let answer = hook.wait_with_output().unwrap();
        let json: Value = serde_json::from_slice(&answer.stdout).unwrap_or_default();
        match (
            answer.status.code(),
            &json["hookSpecificOutput"]["permissionDecision"],
        ) {
            (Some(2), _) => Verdict::Deny,
            (Some(0), Value::Null) => Verdict::Pass,
            (Some(0), decision) => Verdict::deserialize(decision).unwrap(),
            (status, _) => panic!("{} ended with {status:?}", case.id),
        }
    }
}
