//! A scratch home, and the binary run in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use interlock_core::{Decided, Entry, Runtime, Verdict};
use interlock_store::{DataFolder, Ledger};
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_interlock");
pub const SECRET: &str = "made-up-4f9c1e7a";
pub const USER_POLICY: &str = "~/.config/interlock/policy.toml";
pub const PROJECT_POLICY: &str = ".interlock/policy.toml";
/// Copilot CLI is sent asks only in a session that has one.
pub const COPILOT_LOG: &str = "~/.copilot/session-state/one/events.jsonl";
pub const COPILOT_PROMPT: &str = "{\"type\":\"user.message\"}\n";

/// Calls that the built-in rules pass, ask about and deny.
pub const HARMLESS: &str = "echo hello";
pub const HELD: &str = "echo hello >> ~/.bashrc";
pub const HELD_AS_STORED: &str = "echo [masked] >> ~/.bashrc";
pub const DENIED: &str = "cat .env";

/// A home that holds a project, which holds a secret.
pub struct Home {
    pub root: PathBuf,
    pub project: PathBuf,
    _scratch: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Said {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Said {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// What an agent would make of the answer.
    pub fn verdict(&self) -> Verdict {
        let body = if self.stdout.is_empty() {
            Value::Null
        } else {
            self.json()
        };
        let enveloped = &body["hookSpecificOutput"]["permissionDecision"];
        let words = [
            enveloped,
            &body["permissionDecision"],
            &body["decision"],
            &body["permission"],
        ];
        match (self.status, words.into_iter().find_map(Value::as_str)) {
            (2, Some("deny" | "block")) => Verdict::Deny,
            (0, Some("deny")) => Verdict::Deny,
            (0, Some("ask")) => Verdict::Ask,
            (0, None) => Verdict::Pass,
            (0, Some("allow")) if body == json!({"permission": "allow"}) => Verdict::Pass,
            _ => panic!("no host would understand {self:?}"),
        }
    }

    #[track_caller]
    pub fn assert_mentions(&self, parts: &[&str]) {
        for part in parts {
            assert!(
                self.stdout.contains(part) || self.stderr.contains(part),
                "{part:?} is not in {self:#?}"
            );
        }
    }
}

impl Home {
    pub fn new() -> Self {
        Self::in_folder(env!("CARGO_TARGET_TMPDIR"))
    }

    pub fn in_folder(parent: &str) -> Self {
        let scratch = tempfile::tempdir_in(parent).unwrap();
        let root = scratch.path().canonicalize().unwrap().join("home");
        let home = Self {
            project: root.join("shop"),
            root,
            _scratch: scratch,
        };
        home.write(".env", format!("API_TOKEN={SECRET}\n"));
        home.write(".gitignore", ".env\n");
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .args(["init", "-q"])
            .arg(&home.project);
        assert!(git.output().unwrap().status.success());
        home
    }

    pub fn with_policy(text: &str) -> Self {
        let home = Self::new();
        home.write(USER_POLICY, text);
        home
    }

    /// From the project, or from the home after `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/")
            .map_or_else(|| self.project.join(name), |rest| self.root.join(rest))
    }

    pub fn data(&self, name: &str) -> PathBuf {
        self.path("~/.local/share/interlock").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", &self.root)
            .env("TZ", "UTC")
            .current_dir(&self.project);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a script for real, with git and the binary on `PATH`.
    pub fn sh(&self, script: &str) -> String {
        let said = feed(&mut self.script(script), b"");
        assert_eq!(said.status, 0, "{said:?}");
        said.stdout
    }

    pub fn script(&self, script: &str) -> Command {
        let own_folder = Path::new(BINARY).parent().unwrap().display();
        let mut shell = self.command("/bin/sh");
        shell.env(
            "PATH",
            format!("{own_folder}:{}", std::env::var("PATH").unwrap()),
        );
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        shell.args(["-ec", script]);
        shell
    }

    /// Claude Code makes a harmless call, which really runs between the hooks.
    pub fn really_run(&self, command: &str) {
        let call = self.shell_event(Runtime::ClaudeCode, command);
        assert_eq!(
            self.hook(Runtime::ClaudeCode, &call).verdict(),
            Verdict::Pass
        );
        self.sh(command);
        let report = json!({"hook_event_name": "PostToolUse", "tool_response": {}});
        self.hook(Runtime::ClaudeCode, &with(call, report));
    }

    pub fn run(&self, arguments: &[&str]) -> Said {
        feed(self.command(BINARY).args(arguments), b"")
    }

    /// As a provisioning script runs it, whoever started the test.
    pub fn run_as_script(&self, arguments: &[&str]) -> Said {
        said(interlock_lab::as_script(self.command(BINARY).args(arguments)).unwrap())
    }

    /// As a person runs it, whoever started the test, typing `answer` at each y/N. All that shows
    /// is in `stdout`.
    pub fn run_at_terminal(&self, arguments: &[&str], answer: &str) -> Said {
        at_terminal(self.command(BINARY).args(arguments), answer)
    }

    /// The same, in a terminal that a stand-in for the program `parent` has opened.
    pub fn run_beneath(&self, parent: &str, arguments: &[&str], answer: &str) -> Said {
        let stand_in = self.path("~/stand-ins").join(parent);
        if !stand_in.exists() {
            fs::create_dir_all(stand_in.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink("/bin/sh", &stand_in).unwrap();
        }
        // Each `exit` keeps a shell from giving its place to its command.
        let through_a_shell = [
            "-c",
            r#"/bin/sh -c '"$@"; exit' sh "$@"; exit"#,
            "sh",
            BINARY,
        ];
        at_terminal(
            self.command(stand_in).args(through_a_shell).args(arguments),
            answer,
        )
    }

    pub fn hook(&self, entry: Runtime, event: &Value) -> Said {
        self.hook_bytes(entry, event.to_string().as_bytes())
    }

    pub fn hook_bytes(&self, entry: Runtime, input: &[u8]) -> Said {
        feed(self.command(BINARY).args(["hook", entry.into()]), input)
    }

    /// A shell call in Claude Code's one session.
    pub fn shell(&self, command: &str) -> Said {
        self.hook(
            Runtime::ClaudeCode,
            &self.shell_event(Runtime::ClaudeCode, command),
        )
    }

    /// Claude Code reports its dialog about a call.
    pub fn show_dialog(&self, call: &Value) {
        let dialog = with(
            call.clone(),
            json!({"hook_event_name": "PermissionRequest", "tool_use_id": null}),
        );
        assert_eq!(self.hook(Runtime::ClaudeCode, &dialog).stdout, "");
    }

    /// A shell call that Claude Code runs. If the answer is an ask, a person allows it in the
    /// dialog first.
    pub fn run_call(&self, command: &str) -> Said {
        let call = self.shell_event(Runtime::ClaudeCode, command);
        if self.hook(Runtime::ClaudeCode, &call).verdict() == Verdict::Ask {
            self.show_dialog(&call);
        }
        self.hook(
            Runtime::ClaudeCode,
            &with(
                call,
                json!({"hook_event_name": "PostToolUse", "tool_response": {}}),
            ),
        )
    }

    pub fn shell_event(&self, runtime: Runtime, command: &str) -> Value {
        let (name, tool) = match runtime {
            Runtime::ClaudeCode | Runtime::Codex | Runtime::Copilot => ("PreToolUse", "Bash"),
            Runtime::Gemini => ("BeforeTool", "run_shell_command"),
            Runtime::Cursor => ("preToolUse", "Shell"),
            Runtime::Opencode => ("tool.execute.before", "bash"),
            Runtime::Pi => ("tool_call", "bash"),
            Runtime::Qwen => ("PreToolUse", "run_shell_command"),
            Runtime::Cline => ("beforeTool", "run_commands"),
            Runtime::Generic | Runtime::Mcp => panic!("{runtime} has no hook events"),
        };
        let event = json!({
            "session_id": "one", "cwd": self.project, "hook_event_name": name, "tool_name": tool,
            "tool_input": {"command": command}, "tool_use_id": format!("call-{}", fastrand::u64(..)),
        });
        match runtime {
            Runtime::Cursor => with(
                event,
                json!({"cursor_version": "3.21", "cwd": "", "workspace_roots": [self.project]}),
            ),
            Runtime::ClaudeCode => with(event, json!({"permission_mode": "default"})),
            _ => event,
        }
    }

    pub fn ledger(&self) -> Ledger {
        DataFolder::new(self.data("")).ledger()
    }

    pub fn decisions(&self) -> Vec<Decided> {
        let decided = |entry| {
            if let Entry::Decision(decided) = entry {
                Some(*decided)
            } else {
                None
            }
        };
        self.ledger()
            .records()
            .filter_map(|record| decided(record.unwrap().receipt.entry))
            .collect()
    }

    pub fn last_id(&self) -> String {
        self.ledger()
            .newest_first()
            .next()
            .unwrap()
            .unwrap()
            .receipt
            .id
            .to_string()
    }
}

pub fn at_terminal(command: &Command, answer: &str) -> Said {
    let screen = interlock_lab::at_terminal(command, answer).unwrap();
    Said {
        status: screen.status,
        stdout: screen.text,
        stderr: String::new(),
    }
}

pub fn feed(command: &mut Command, input: &[u8]) -> Said {
    let mut child = command.spawn().unwrap();
    // A command that has no use for its input may have closed it.
    let _ = child.stdin.take().unwrap().write_all(input);
    said(child.wait_with_output().unwrap())
}

fn said(output: Output) -> Said {
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Said {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

/// The event with these members added or replaced.
pub fn with(mut event: Value, changes: Value) -> Value {
    event
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    event
}

pub fn make_fifo(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}
