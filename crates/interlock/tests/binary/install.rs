//! `install` and `uninstall`, run as a provisioning script would run them, in scratch homes with an
//! emptied environment.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

const ALL: &str = "install claude-code codex gemini cursor --trust";
const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const GEMINI: &str = ".gemini/extensions/interlock/hooks/hooks.json";
const CURSOR: &str = ".cursor/hooks.json";
const POLICY: &str = ".config/interlock/policy.toml";
const LEDGER: &str = ".local/share/interlock/ledger";
const RECORD: &str = ".local/share/interlock/install.json";

struct Home {
    root: PathBuf,
    binary: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
    scratch: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        // Beside the binary, so that it can be hard-linked: a fresh copy may still be open for
        // writing in a fork.
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let root = scratch.path().canonicalize().unwrap().join("home");
        fs::create_dir_all(root.join("proj/.git")).unwrap();
        Self {
            root,
            binary: env!("CARGO_BIN_EXE_interlock").into(),
            variables: Vec::new(),
            scratch,
        }
    }

    fn move_binary(&mut self, to: &str) {
        self.binary = self.scratch.path().canonicalize().unwrap().join(to);
        fs::create_dir_all(self.binary.parent().unwrap()).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_interlock"), &self.binary).unwrap();
    }

    fn output(&self, program: &Path, arguments: &[&str]) -> Output {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_clear()
            .env("HOME", &self.root)
            .envs(self.variables.clone());
        interlock_lab::as_script(command.current_dir(self.root.join("proj"))).unwrap()
    }

    /// Everything that a command printed, once it has ended with this status.
    fn ends(&self, status: i32, line: &str) -> String {
        let output = self.output(&self.binary, &line.split(' ').collect::<Vec<_>>());
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {text}");
        text
    }

    fn run(&self, line: &str) -> String {
        self.ends(0, line)
    }

    fn write(&self, file: &str, text: impl ToString) {
        fs::create_dir_all(self.root.join(file).parent().unwrap()).unwrap();
        fs::write(self.root.join(file), text.to_string()).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_str(self.read(file).trim_start_matches('\u{feff}')).unwrap()
    }

    fn mode(&self, file: &str) -> u32 {
        fs::metadata(self.root.join(file))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    }

    /// Every file, folder and link, with its mode and contents, but for the ledger and the folders
    /// that hold it.
    fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        let mut all = BTreeMap::new();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for path in folder
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                let metadata = path.symlink_metadata().unwrap();
                if metadata.is_dir() {
                    folders.push(path.clone());
                }
                let contents = metadata
                    .is_file()
                    .then(|| fs::read_to_string(&path).unwrap());
                let state = format!(
                    "{:o} {:?} {contents:?}",
                    metadata.permissions().mode(),
                    path.read_link().ok()
                );
                let ledger = self.root.join(LEDGER);
                if !path.starts_with(&ledger) && !ledger.starts_with(&path) {
                    all.insert(path, state);
                }
            }
        }
        all
    }

    /// Installs twice, checks the result, and uninstalls, which must leave nothing but receipts.
    fn round_trip(&self, install: &str, check: impl FnOnce(&str)) {
        let before = self.snapshot();
        let said = self.run(install);
        let once = self.snapshot();
        assert!(self.run(install).contains("already installed"));
        assert_eq!(self.snapshot(), once);
        check(&said);
        self.run(if install.contains("--project") {
            "uninstall --project"
        } else {
            "uninstall"
        });
        assert_eq!(self.snapshot(), before);
    }

    fn trust_record(&self, group: usize) -> String {
        format!(
            "[hooks.state.\"{}:pre_tool_use:{group}:0\"]\n",
            self.root.join(CODEX).display()
        )
    }
}

fn their_group() -> Value {
    json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "their-guard"}]})
}

fn strip_scripts(value: &mut Value, program: &str) {
    match value {
        Value::String(text) => *text = text[text.rfind(program).unwrap_or(0)..].to_owned(),
        Value::Array(items) => {
            for item in items {
                strip_scripts(item, program);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                strip_scripts(member, program);
            }
        }
        _ => {}
    }
}

#[test]
fn opencode_gets_one_plugin_where_it_looks_for_them() {
    let mut home = Home::new();
    let is_plugin = |home: &Home, file| assert!(home.read(file).contains(r#""hook","opencode""#));
    home.round_trip("install opencode", |_| {
        is_plugin(&home, ".config/opencode/plugins/interlock.js")
    });
    home.round_trip("install opencode --project", |_| {
        is_plugin(&home, "proj/.opencode/plugins/interlock.js")
    });

    home.variables
        .push(("XDG_CONFIG_HOME", home.root.join("moved")));
    assert!(home.ends(1, "install").contains("no agent was found"));
    home.write("moved/opencode/opencode.json", "{}");
    home.round_trip("install", |_| {
        is_plugin(&home, "moved/opencode/plugins/interlock.js")
    });
}

#[test]
fn each_host_gets_only_its_own_keys_in_its_own_units() {
    let mut home = Home::new();
    home.move_binary("bin/interlock");
    home.round_trip(ALL, |_| {
        let quoted = |path: &Path| interlock_core::text::shell_quote(path.to_str().unwrap());
        let command = |runtime| format!("{} hook {runtime} --home {}", quoted(&home.binary), quoted(&home.root));
        // What stands before the hook's own words is tested by running it.
        let words_only = |file| {
            let mut settings = home.json(file);
            strip_scripts(&mut settings, &quoted(&home.binary));
            settings
        };
        let group = |handler: Value| json!([{"hooks": [handler]}]);
        let report =
            |runtime, seconds| group(json!({"type": "command", "command": command(runtime), "timeout": seconds}));
        let gate = |runtime| {
            group(json!({"type": "command", "command": command(runtime), "timeout": 30, "onFailure": "block"}))
        };

        let after = report("claude-code", 30);
        let hooks = json!({"PreToolUse": gate("claude-code"), "PostToolUse": after, "PostToolUseFailure": after,
            "SessionStart": after, "SessionEnd": after, "ConfigChange": after, "PermissionRequest": after,
            "DirectoryAdded": after});
        assert_eq!(words_only(CLAUDE), json!({"hooks": hooks}));

        let hooks = json!({"PreToolUse": gate("codex"), "PostToolUse": report("codex", 30),
            "SessionStart": report("codex", 30), "SessionEnd": report("codex", 3)});
        assert_eq!(words_only(CODEX), json!({"hooks": hooks}));

        let gate = json!([{"command": command("cursor"), "timeout": 30, "failClosed": true}]);
        let after = json!([{"command": command("cursor"), "timeout": 30}]);
        let hooks = json!({"preToolUse": gate, "beforeShellExecution": gate, "beforeMCPExecution": gate,
            "postToolUse": after, "postToolUseFailure": after, "sessionStart": after, "sessionEnd": after});
        assert_eq!(words_only(CURSOR), json!({"version": 1, "hooks": hooks}));

        assert_eq!(home.json(".gemini/extensions/interlock/gemini-extension.json")["name"], "interlock");
        for event in ["BeforeTool", "AfterTool", "Notification", "SessionStart", "SessionEnd"] {
            assert_eq!(home.json(GEMINI)["hooks"][event][0]["hooks"][0]["timeout"], 30_000);
        }
        assert_eq!((home.mode(".local/share/interlock"), home.mode(RECORD)), (0o700, 0o600));
    });
}

#[test]
fn layout_other_hooks_and_modes_survive() {
    let one_line = json!({"zeta": 1, "hooks": {"PreToolUse": [their_group()]}}).to_string();
    let tabs = "\u{feff}{\r\n\t\"zeta\": 1,\r\n\t\"alpha\": [1,   2]\r\n}";
    for original in [one_line.as_str(), tabs, "", "{}"] {
        let home = Home::new();
        home.write(CLAUDE, original);
        home.write(CODEX_CONFIG, "# mine\r\nmodel  =  'a'");
        fs::set_permissions(home.root.join(CLAUDE), fs::Permissions::from_mode(0o640)).unwrap();
        home.round_trip(ALL, |_| {
            let text = home.read(CLAUDE);
            let config = home.read(CODEX_CONFIG);
            assert_eq!(home.mode(CLAUDE), 0o640);
            assert!(
                config.starts_with("# mine\r\nmodel  =  'a'\r\n")
                    && !config.replace("\r\n", "").contains('\n')
            );
            if original == one_line {
                assert!(!text.contains('\n'));
                assert_eq!(home.json(CLAUDE)["hooks"]["PreToolUse"][0], their_group());
            } else if original == tabs {
                assert!(
                    text.starts_with(
                        &tabs.replace("]\r\n}", "],\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\"")
                    ),
                    "{text}"
                );
                assert!(!text.replace("\r\n", "").contains('\n') && text.ends_with('}'));
            }
        });
    }
}

#[test]
fn a_moved_binary_updates_our_entries_in_place_and_later_edits_outlive_uninstall() {
    let mut home = Home::new();
    home.move_binary("old/interlock");
    home.run(ALL);
    let mut settings = home.json(CLAUDE);
    settings["model"] = json!("opus");
    settings["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .push(their_group());
    home.write(CLAUDE, &settings);

    home.move_binary("new/guard");
    assert!(
        home.run("install")
            .contains("Codex: installed, not yet enforcing")
    );
    assert_eq!(
        home.read(CLAUDE),
        settings.to_string().replace("old/interlock", "new/guard")
    );
    home.run("uninstall");
    assert_eq!(
        home.json(CLAUDE),
        json!({"model": "opus", "hooks": {"PreToolUse": [their_group()]}})
    );
    assert!(!home.root.join(".codex").exists());
}

#[test]
fn an_awkward_path_reaches_the_shell_whole_and_gemini_fails_closed_only_before_a_tool() {
    let mut home = Home::new();
    home.move_binary("it's my $HOME ${X}/interlock");
    home.run(ALL);
    let shell = |file, event: &str| {
        let command = home.json(file)["hooks"][event][0]["hooks"][0]["command"]
            .as_str()
            .unwrap()
            .to_owned();
        assert!(
            !command.contains("$HOME") && !command.contains("${"),
            "Gemini would expand this: {command}"
        );
        home.output(Path::new("/bin/sh"), &["-c", &command])
    };
    fs::remove_file(&home.binary).unwrap();
    assert_eq!(shell(GEMINI, "BeforeTool").status.code(), Some(2));
    assert_eq!(shell(GEMINI, "AfterTool").status.code(), Some(0));

    symlink("/bin/echo", &home.binary).unwrap();
    let heard = String::from_utf8(shell(CLAUDE, "PreToolUse").stdout).unwrap();
    assert_eq!(
        heard,
        format!("hook claude-code --home {}\n", home.root.display())
    );
}

#[test]
fn folders_moved_by_variables_are_found_pinned_and_remembered() {
    let mut home = Home::new();
    let before = home.snapshot();
    let variables = [
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
    ];
    home.variables = variables.map(|name| (name, home.root.join(name))).into();
    home.run("install");
    for file in [
        "CLAUDE_CONFIG_DIR/settings.json",
        "CODEX_HOME/hooks.json",
        &format!("GEMINI_CLI_HOME/{GEMINI}"),
    ] {
        assert!(
            home.read(file).contains("--config-dir")
                && home.read(file).contains("XDG_CONFIG_HOME/interlock")
        );
    }
    assert!(!home.root.join(".claude").exists());
    home.variables.clear();
    home.run("uninstall");
    assert_eq!(home.snapshot(), before);

    home.variables = vec![("CODEX_HOME", "relative".into())];
    assert!(
        home.ends(1, "install codex")
            .contains("CODEX_HOME is relative")
    );
}

#[test]
fn links_are_written_through_even_when_they_dangle() {
    let home = Home::new();
    home.write("dotfiles/claude.json", "{\"model\": \"opus\"}\n");
    fs::create_dir(home.root.join(".claude")).unwrap();
    fs::create_dir(home.root.join(".codex")).unwrap();
    symlink("../dotfiles/claude.json", home.root.join(CLAUDE)).unwrap();
    symlink("../dotfiles/new/codex.json", home.root.join(CODEX)).unwrap();
    symlink("dotfiles/cursor", home.root.join(".cursor")).unwrap();
    home.round_trip(ALL, |said| {
        for file in [
            "dotfiles/claude.json",
            "dotfiles/new/codex.json",
            "dotfiles/cursor/hooks.json",
        ] {
            assert!(home.read(file).contains(" hook "));
        }
        assert!(
            home.root.join(CLAUDE).is_symlink()
                && home.read(CODEX_CONFIG).contains(&home.trust_record(0))
        );
        assert!(said.contains("symbolic link"), "{said}");
    });
}

#[test]
fn a_file_that_its_host_would_drop_is_refused_and_left_alone() {
    for (runtime, file, text, cause) in [
        ("claude-code", CLAUDE, "{\"a\": 1,}", "line 1"),
        ("claude-code", CLAUDE, "// note\n{}", "not valid JSON"),
        ("claude-code", CLAUDE, "[]", "not a JSON object"),
        (
            "claude-code",
            CLAUDE,
            r#"{"hooks": []}"#,
            "`hooks` must be an object",
        ),
        (
            "claude-code",
            CLAUDE,
            r#"{"hooks": {"PreToolUse": [{"command": "x"}]}}"#,
            "`hooks.PreToolUse[0].hooks`",
        ),
        (
            "claude-code",
            CLAUDE,
            r#"{"permissions": {"allow": "Bash"}}"#,
            "`permissions.allow` must be a list",
        ),
        (
            "codex",
            CODEX,
            r#"{"\u001b[2J": 1}"#,
            "`\\u{1b}[2J` makes Codex discard",
        ),
        ("codex", CODEX, "\u{feff}{}", "byte-order mark"),
        ("codex", CODEX_CONFIG, "a = 1\nb =", "line 2"),
        (
            "cursor",
            CURSOR,
            r#"{"hooks": {"stop": [{"command": "x", "matcher": {}}]}}"#,
            "matcher` must be a string",
        ),
    ] {
        let home = Home::new();
        home.write(file, text);
        let before = home.snapshot();
        let said = home.ends(1, &format!("install {runtime} --trust"));
        assert!(said.contains(file) && said.contains(cause), "{said}");
        assert!(home.run("uninstall").contains("nothing to remove"));
        assert_eq!(home.snapshot(), before);
        assert!(home.ends(1, ALL).contains("Gemini CLI: installed"));
    }
}

#[test]
fn a_dry_run_shows_the_diff_without_secrets_and_writes_nothing() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    home.write(
        CLAUDE,
        format!("{{\n  \"env\": {{\"GITHUB_TOKEN\": \"{token}\"}}\n}}\n"),
    );
    let before = home.snapshot();
    let said = home.run(&format!("{ALL} --observe --dry-run"));
    assert!(
        said.contains("+    \"PreToolUse\": [")
            && said.contains("+mode = \"observe\"")
            && !said.contains(&token),
        "{said}"
    );
    assert_eq!(home.snapshot(), before);

    home.run(ALL);
    let installed = home.snapshot();
    assert!(
        home.run("uninstall --dry-run")
            .contains("-    \"PreToolUse\": [")
    );
    assert_eq!(home.snapshot(), installed);
}

#[test]
fn only_agents_that_are_present_are_installed_for() {
    let mut home = Home::new();
    assert!(home.ends(1, "install").contains("no agent was found"));
    assert!(home.ends(2, "install vim").contains("claude-code"));
    home.write("bin/gemini", "");
    home.write(".cursor/mcp.json", "{}");
    home.variables = vec![("PATH", home.root.join("bin"))];
    home.round_trip("install", |_| {
        assert_eq!(
            [CLAUDE, CODEX, GEMINI, CURSOR].map(|file| home.root.join(file).exists()),
            [false, false, true, true]
        );
    });
}

#[test]
fn codex_is_not_called_enforcing_until_the_person_trusts_the_hook() {
    let home = Home::new();
    let said = home.run("install codex");
    assert!(
        said.contains("installed, not yet enforcing")
            && said.contains("interlock install codex --trust"),
        "{said}"
    );
    assert!(!home.root.join(CODEX_CONFIG).exists());
    assert!(!home.run("install codex --trust").contains("not yet"));
    assert!(!home.run("install codex").contains("not yet"));
}

#[test]
fn other_codex_hooks_keep_their_trust_when_ours_comes_and_goes() {
    let home = Home::new();
    let record =
        |group, hash: &str| format!("{}trusted_hash = \"{hash}\"\n", home.trust_record(group));
    home.write(CODEX, json!({"hooks": {"PreToolUse": [their_group()]}}));
    home.write(CODEX_CONFIG, record(0, "first"));
    home.run("install codex --trust");
    let mut hooks = home.json(CODEX);
    assert_eq!(hooks["hooks"]["PreToolUse"][0], their_group());

    hooks["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .push(their_group());
    home.write(CODEX, hooks);
    home.write(CODEX_CONFIG, home.read(CODEX_CONFIG) + &record(2, "later"));
    home.run("uninstall");
    assert_eq!(
        home.read(CODEX_CONFIG),
        record(0, "first") + &record(1, "later")
    );
}

#[test]
fn a_switch_that_is_already_off_is_named() {
    let home = Home::new();
    home.write(CLAUDE, r#"{"disableAllHooks": true}"#);
    home.write(CODEX_CONFIG, "[features]\nhooks = false\n");
    home.write(
        ".gemini/settings.json",
        "{\"hooksConfig\": {\"disabled\": [\"interlock\"]}} // off",
    );
    let said = home.run(ALL);
    assert_eq!(said.matches("not yet enforcing").count(), 3, "{said}");
    assert!(
        ["disableAllHooks", "features.hooks", "hooksConfig.disabled"]
            .iter()
            .all(|key| said.contains(key))
    );
}

#[test]
fn project_and_user_installs_are_independent() {
    let home = Home::new();
    let before = home.snapshot();
    home.round_trip(&format!("{ALL} --project"), |said| {
        for file in [CLAUDE, CODEX, ".gemini/settings.json", CURSOR] {
            assert!(
                home.read(&format!("proj/{file}")).contains(" hook ")
                    && !home.root.join(file).exists()
            );
        }
        assert!(said.contains("trust the project"), "{said}");
    });
    home.run(ALL);
    home.run(&format!("{ALL} --project"));
    assert!(
        home.run("uninstall")
            .contains("still installed (~/proj/.claude/settings.json)")
    );
    assert!(
        home.read(CODEX_CONFIG)
            .contains("proj/.codex/hooks.json:pre_tool_use:0:0")
    );
    home.run("uninstall --project");
    assert_eq!(home.snapshot(), before);
}

#[test]
fn observe_sets_the_mode_and_keeps_the_rest_of_the_policy() {
    let home = Home::new();
    home.round_trip("install cursor --observe", |_| {
        assert_eq!(home.read(POLICY), "mode = \"observe\"\n")
    });
    for (before, after) in [
        (
            "# mine\r\nmode = 'enforce' # why\r\n",
            "# mine\r\nmode = \"observe\" # why\r\n",
        ),
        (
            "[cursor]\nnative_ask = true\n",
            "mode = \"observe\"\n[cursor]\nnative_ask = true\n",
        ),
    ] {
        home.write(POLICY, before);
        home.run("install cursor --observe");
        home.run("uninstall");
        assert_eq!(home.read(POLICY), after);
        assert!(home.run("install cursor").contains("Observe mode"));
    }
}

#[test]
fn a_newer_record_is_refused_by_name_and_a_lost_one_does_not_prevent_uninstalling() {
    let home = Home::new();
    home.write(CLAUDE, "{\n  \"model\": \"opus\"\n}\n");
    home.run(ALL);
    home.write(RECORD, r#"{"version": 99}"#);
    let before = home.snapshot();
    for line in ["install", "uninstall"] {
        assert!(home.ends(2, line).contains("install.json has version 99"));
    }
    assert_eq!(home.snapshot(), before);

    fs::remove_file(home.root.join(RECORD)).unwrap();
    home.run("uninstall");
    assert_eq!(home.read(CLAUDE), "{\n  \"model\": \"opus\"\n}\n");
    assert!(!home.root.join(".gemini/extensions/interlock").exists());
    assert!(
        home.snapshot()
            .values()
            .all(|state| !state.contains(" hook ") && !state.contains("trusted_hash"))
    );
}

#[test]
fn copilot_gets_a_file_of_its_own_wherever_its_folder_is() {
    let mut home = Home::new();
    home.write(".copilot/hooks/theirs.json", "not even JSON");
    home.round_trip("install copilot", |_| {
        let file = home.json(".copilot/hooks/interlock.json");
        assert_eq!(
            (
                &file["version"],
                file["hooks"]["preToolUse"][0].get("matcher")
            ),
            (&json!(1), None)
        );
    });
    home.variables = vec![("COPILOT_HOME", home.root.join("moved"))];
    home.round_trip("install copilot", |_| {
        assert!(home.root.join("moved/hooks/interlock.json").exists())
    });
}
