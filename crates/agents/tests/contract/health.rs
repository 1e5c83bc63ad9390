//! Every known way for a hook to be installed and not enforcing, on a made-up machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use interlock_agents::health::Severity::{self, Doubt, Note, Off};
use interlock_agents::health::{Finding, Health, Launch, Machine, Source, Surroundings, examine};
use interlock_agents::install::{Scope, Site};
use interlock_core::Runtime::{self, ClaudeCode, Codex, Cursor, Gemini};
use interlock_core::os::System;
use serde_json::{Value, json};

use crate::command;

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/shop";
const CLAUDE_USER: &str = "~/.claude/settings.json";
const CODEX_HOOKS: &str = "~/.codex/hooks.json";
const CODEX_CONFIG: &str = "~/.codex/config.toml";
const CODEX_TRUSTS_PROJECT: &str = "[projects.\"/home/dev/shop\"]\ntrust_level = \"trusted\"\n";
const GEMINI_HOOKS: &str = "~/.gemini/extensions/interlock/hooks/hooks.json";
const GEMINI_FOLDERS: &str = "~/.gemini/trustedFolders.json";
const GEMINI_PROJECT: &str = ".gemini/settings.json";
const CURSOR_HOOKS: &str = "~/.cursor/hooks.json";

/// A machine on which one agent is installed.
#[derive(Clone)]
pub struct Fake {
    runtime: Runtime,
    files: BTreeMap<PathBuf, String>,
    links: Vec<PathBuf>,
    variables: BTreeMap<String, String>,
    user_folder: PathBuf,
    start: PathBuf,
    launches: Vec<Launch>,
}

impl Machine for Fake {
    fn read(&self, file: &Path) -> Result<Option<String>, String> {
        Ok(self.files.get(file).cloned())
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.files
            .keys()
            .filter(|file| file.parent() == Some(folder))
            .cloned()
            .collect()
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn is_link(&self, path: &Path) -> bool {
        self.links.iter().any(|link| link == path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }
}

/// From the project, or from the home after `~/`.
fn path(name: &str) -> PathBuf {
    name.strip_prefix("~/").map_or_else(
        || Path::new(PROJECT).join(name),
        |rest| Path::new(HOME).join(rest),
    )
}

impl Fake {
    pub fn installed(runtime: Runtime) -> Self {
        Self::new(runtime, Scope::User)
    }

    pub fn installed_in_project(runtime: Runtime) -> Self {
        Self::new(runtime, Scope::Project(PROJECT.into()))
    }

    fn new(runtime: Runtime, scope: Scope) -> Self {
        let user_folder = Path::new(HOME).join(runtime.profile().settings.user_folder);
        let plan = Site {
            runtime,
            scope,
            user_folder: user_folder.clone(),
        }
        .plan();
        let text = plan
            .hooks
            .register("", &command(runtime, "/bin/interlock"))
            .unwrap();
        let mut files = BTreeMap::from([(plan.hooks.path, text.clone())]);
        files.extend(
            plan.trust
                .map(|trust| (trust.path.clone(), trust.grant("", &text).unwrap())),
        );
        files.extend(
            plan.package
                .map(|package| (package.manifest, package.manifest_text.to_owned())),
        );
        let (links, variables, launches) = Default::default();
        Self {
            runtime,
            files,
            links,
            variables,
            user_folder,
            start: PROJECT.into(),
            launches,
        }
    }

    pub fn with(mut self, file: &str, text: impl ToString) -> Self {
        self.files.insert(path(file), text.to_string());
        self
    }

    pub fn rewriting(self, file: &str, change: impl Fn(&str) -> String) -> Self {
        let text = change(&self.files[&path(file)]);
        self.with(file, text)
    }

    pub fn editing(self, file: &str, change: impl Fn(&mut Value)) -> Self {
        let mut value: Value = serde_json::from_str(&self.files[&path(file)]).unwrap();
        change(&mut value);
        self.with(file, value)
    }

    fn moving(mut self, from: &str, to: &str) -> Self {
        let text = self.files.remove(&path(from)).unwrap();
        self.with(to, text)
    }

    pub fn setting(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(variable.into(), value.into());
        self
    }

    pub fn running(mut self, line: &str) -> Self {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        self.launches
            .extend(Launch::of_process(self.runtime, 7, &words));
        self
    }

    fn starting_up(mut self, text: &str) -> Self {
        self.launches.extend(Launch::in_start_up_file(
            self.runtime,
            &path("~/.zshrc"),
            text,
        ));
        self
    }

    fn health(&self) -> Health {
        let usual = [Path::new(HOME).join(self.runtime.profile().settings.user_folder)];
        let around = Surroundings {
            machine: self,
            home: Path::new(HOME),
            user_folder: &self.user_folder,
            other_user_folders: &usual,
            start: &self.start,
            project: Path::new(PROJECT),
            launches: &self.launches,
        };
        examine(self.runtime, around)
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        let health = self.health();
        assert!(!health.registrations.is_empty());
        assert!(
            health
                .verdicts()
                .iter()
                .all(|finding| finding.severity == Note),
            "{health:#?}"
        );
    }

    /// `source` is a file, `environment` or `process`; `key` is in the finding's key, or else in
    /// its problem.
    #[track_caller]
    pub fn assert_finds(&self, severity: Severity, source: &str, key: &str) {
        let source = match source {
            "environment" => Source::Environment,
            "process" => Source::Process(7),
            file => Source::File(path(file)),
        };
        let findings = self.health().verdicts();
        let is_it = |found: &Finding| {
            (found.severity, &found.source) == (severity, &source)
                && found.key.as_ref().unwrap_or(&found.problem).contains(key)
        };
        assert!(
            findings.iter().any(is_it) && findings[0].severity == severity,
            "no {key} in {findings:#?}"
        );
    }
}

#[test]
fn a_fresh_install_is_sound() {
    for runtime in [ClaudeCode, Codex, Gemini, Cursor] {
        Fake::installed(runtime).assert_sound();
    }
}

#[test]
fn a_plugin_that_opencode_lists_is_found_in_settings_with_trailing_commas() {
    let listed = Fake::installed(Runtime::Opencode)
        .moving("~/.config/opencode/plugins/interlock.js", "~/a b/guard.js");
    listed
        .with(
            "~/.config/opencode/opencode.jsonc",
            r#"{"plugin": ["file:///home/dev/a%20b/guard.js",],}"#,
        )
        .assert_sound();
}

#[test]
fn a_blunted_entry_is_named_by_its_key() {
    let blunted = [
        (Off, "async", json!(true)),
        (Off, "if", json!("Bash(git *)")),
        (Off, "args", json!([])),
        (
            Off,
            "command",
            json!("/bin/interlock hook claude-code >/dev/null; true"),
        ),
        (Doubt, "timeout", json!(5)),
        (Doubt, "onFailure", json!("continue")),
    ];
    for (severity, key, value) in blunted {
        Fake::installed(ClaudeCode)
            .editing(CLAUDE_USER, |file| {
                file["hooks"]["PreToolUse"][0]["hooks"][0][key] = value.clone()
            })
            .assert_finds(
                severity,
                CLAUDE_USER,
                &format!("hooks.PreToolUse[0].hooks[0].{key}"),
            );
    }
    let fake = Fake::installed(ClaudeCode);
    let narrowed = fake.clone().editing(CLAUDE_USER, |file| {
        file["hooks"]["PreToolUse"][0]["matcher"] = json!("Bash")
    });
    narrowed.assert_finds(Off, CLAUDE_USER, "hooks.PreToolUse[0].matcher");
    fake.editing(CLAUDE_USER, |file| file["hooks"]["PreToolUse"] = json!([]))
        .assert_finds(Off, CLAUDE_USER, "hooks.PreToolUse");
}

#[test]
fn claude_code_is_switched_off_from_any_settings_file() {
    let fake = Fake::installed(ClaudeCode);
    fake.clone()
        .editing(CLAUDE_USER, |file| file["disableAllHooks"] = json!(true))
        .assert_finds(Off, CLAUDE_USER, "disableAllHooks");
    let fake = fake.editing(CLAUDE_USER, |file| file["disableAllHooks"] = json!(false));
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        fake.clone()
            .with(file, json!({"disableAllHooks": true}))
            .assert_finds(Off, file, "disableAllHooks");
        fake.clone()
            .with(file, json!({"env": {"CLAUDE_CODE_SIMPLE": "1"}}))
            .assert_finds(Off, file, "env.CLAUDE_CODE_SIMPLE");
        fake.clone()
            .with(file, json!({"allowManagedHooksOnly": true}))
            .assert_sound();
    }
}

#[test]
fn only_an_administrator_stops_claude_codes_managed_hook() {
    let switches = [
        ("disableAllHooks", json!(true)),
        ("allowManagedHooksOnly", json!(true)),
        ("strictPluginOnlyCustomization", json!(["hooks"])),
    ];
    let folder = ClaudeCode
        .profile()
        .settings
        .managed
        .unwrap()
        .on(System::THIS);
    let main = &format!("{folder}/managed-settings.json");
    let drop_in = &format!("{folder}/managed-settings.d/10-company.json");
    for (key, value) in switches {
        for file in [main, drop_in] {
            Fake::installed(ClaudeCode)
                .with(file, json!({key: value}))
                .assert_finds(Off, file, key);
        }
    }
    let managed = Fake::installed(ClaudeCode).moving(CLAUDE_USER, main);
    managed
        .clone()
        .with(
            ".claude/settings.local.json",
            json!({"disableAllHooks": true}),
        )
        .running("claude --bare")
        .assert_sound();
    managed
        .clone()
        .with(drop_in, json!({"allowManagedHooksOnly": true}))
        .assert_sound();
    managed
        .with(drop_in, json!({"disableAllHooks": true}))
        .assert_finds(Off, drop_in, "disableAllHooks");
}

#[test]
fn claude_code_is_switched_off_by_how_it_is_started() {
    let fake = Fake::installed(ClaudeCode).with("off.json", json!({"disableAllHooks": true}));
    for variable in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        fake.clone()
            .setting(variable, "1")
            .assert_finds(Off, "environment", variable);
        fake.clone().setting(variable, "0").assert_sound();
    }
    for options in [
        "--bare",
        "--safe-mode",
        "--setting-sources project,local",
        "--settings off.json",
        r#"--settings {"disableAllHooks":true}"#,
    ] {
        fake.clone()
            .running(&format!("/usr/bin/claude {options}"))
            .assert_finds(Off, "process", options.split(' ').next().unwrap());
    }
    for harmless in [
        "claude --setting-sources=user",
        "claude --settings {}",
        "claude -- --bare",
        "git clone claude --bare",
    ] {
        fake.clone().running(harmless).assert_sound();
    }
}

#[test]
fn an_alias_that_drops_hooks_is_found() {
    let found = [
        (Off, "alias claude='claude --bare'", "--bare"),
        (
            Off,
            "alias claude 'command claude --safe-mode'",
            "--safe-mode",
        ),
        (
            Doubt,
            "alias quick=\"CLAUDE_CODE_SIMPLE=1 claude\"",
            "CLAUDE_CODE_SIMPLE",
        ),
        (
            Doubt,
            "work() { CLAUDE_CONFIG_DIR=~/.claude-work claude \"$@\"; }",
            "CLAUDE_CONFIG_DIR",
        ),
    ];
    for (severity, line, key) in found {
        Fake::installed(ClaudeCode)
            .starting_up(line)
            .assert_finds(severity, "~/.zshrc", key);
    }
    let harmless = "# alias claude='claude --bare'\nalias c='CLAUDE_CONFIG_DIR=~/.claude claude'\nalias dot='git init --bare'";
    Fake::installed(ClaudeCode)
        .starting_up(harmless)
        .assert_sound();
}

#[test]
fn a_hook_in_a_folder_that_is_no_longer_read_is_found() {
    for (runtime, variable) in [
        (ClaudeCode, "CLAUDE_CONFIG_DIR"),
        (Codex, "CODEX_HOME"),
        (Gemini, "GEMINI_CLI_HOME"),
    ] {
        Fake {
            user_folder: "/elsewhere".into(),
            ..Fake::installed(runtime)
        }
        .assert_finds(Off, "environment", variable);
    }
}

#[test]
fn claude_code_drops_the_file_for_any_error_in_it() {
    let fake = Fake::installed(ClaudeCode);
    for start in ["{ // mine\n", "{\"env\": {\"A\": \"b\",},"] {
        fake.clone()
            .rewriting(CLAUDE_USER, |text| text.replacen('{', start, 1))
            .assert_finds(Off, CLAUDE_USER, "line 1");
    }
    fake.clone()
        .editing(CLAUDE_USER, |file| file["model"] = json!(4))
        .assert_finds(Off, CLAUDE_USER, "`model`");
    fake.clone()
        .editing(CLAUDE_USER, |file| {
            file["hooks"]["PreToolUse"]
                .as_array_mut()
                .unwrap()
                .push(json!({"command": "x"}))
        })
        .assert_finds(Off, CLAUDE_USER, "hooks.PreToolUse[1].hooks");
    fake.editing(CLAUDE_USER, |file| {
        (file["novel"], file["hooks"]["Novel"]) = (json!(1), json!([]))
    })
    .assert_sound();
}

#[test]
fn a_folder_that_claude_code_does_not_trust_is_noted() {
    let fake = Fake::installed(ClaudeCode);
    fake.assert_finds(Note, "~/.claude.json", "hasTrustDialogAccepted");
    let trusting = fake.with(
        "~/.claude.json",
        json!({"projects": {PROJECT: {"hasTrustDialogAccepted": true}}}),
    );
    assert_eq!(trusting.health().verdicts(), []);
}

#[test]
fn a_fault_in_one_registration_is_a_note_while_another_works() {
    let fake = Fake::installed(ClaudeCode);
    let narrowed =
        fake.files[&path(CLAUDE_USER)].replace("\"onFailure\"", "\"async\": true, \"onFailure\"");
    fake.with(".claude/settings.json", narrowed).assert_finds(
        Note,
        ".claude/settings.json",
        "async",
    );
}

#[test]
fn codex_skips_a_hook_that_is_untrusted_edited_moved_or_disabled() {
    let fake = Fake::installed(Codex);
    fake.clone().with(CODEX_CONFIG, "").assert_finds(
        Off,
        CODEX_CONFIG,
        "pre_tool_use:0:0\".trusted_hash",
    );
    fake.clone()
        .editing(CODEX_HOOKS, |file| {
            file["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = json!(40)
        })
        .assert_finds(Off, CODEX_CONFIG, "pre_tool_use:0:0\".trusted_hash");
    fake.clone()
        .editing(CODEX_HOOKS, |file| {
            file["hooks"]["PreToolUse"]
                .as_array_mut()
                .unwrap()
                .insert(0, json!({"hooks": []}))
        })
        .assert_finds(Off, CODEX_CONFIG, "pre_tool_use:1:0\".trusted_hash");
    fake.rewriting(CODEX_CONFIG, |text| {
        text.replace("trusted_hash", "enabled = false\ntrusted_hash")
    })
    .assert_finds(Off, CODEX_CONFIG, "pre_tool_use:0:0\".enabled");
}

#[test]
fn codex_is_switched_off_by_a_feature_or_a_requirement() {
    let fake = Fake::installed(Codex);
    for feature in ["hooks", "codex_hooks"] {
        let off = format!("[features]\n{feature} = false\n");
        fake.clone()
            .rewriting(CODEX_CONFIG, |text| off.clone() + text)
            .assert_finds(Off, CODEX_CONFIG, feature);
    }
    let project = fake
        .clone()
        .with(".codex/config.toml", "features.hooks = false");
    project.assert_finds(Doubt, ".codex/config.toml", "features.hooks");
    let trusted = project.rewriting(CODEX_CONFIG, |text| format!("{text}{CODEX_TRUSTS_PROJECT}"));
    trusted.assert_finds(Off, ".codex/config.toml", "features.hooks");

    let requirements = "/etc/codex/requirements.toml";
    trusted
        .with(requirements, "features.hooks = true")
        .running("codex --disable hooks")
        .assert_sound();
    let managed_only = fake.with(requirements, "allow_managed_hooks_only = true");
    managed_only.assert_finds(Off, requirements, "allow_managed_hooks_only");
    managed_only
        .moving(CODEX_HOOKS, "/etc/codex/hooks.json")
        .with(CODEX_CONFIG, "")
        .assert_sound();
}

#[test]
fn codex_discards_a_faulty_file_and_an_untrusted_projects() {
    let fake = Fake::installed(Codex);
    fake.clone()
        .rewriting(CODEX_HOOKS, |text| format!("{text}}}"))
        .assert_finds(Off, CODEX_HOOKS, "not valid JSON");
    fake.clone()
        .editing(CODEX_HOOKS, |file| file["version"] = json!(1))
        .assert_finds(Off, CODEX_HOOKS, "`version`");
    fake.rewriting(CODEX_CONFIG, |text| format!("[\n{text}"))
        .assert_finds(Off, CODEX_CONFIG, "line 1");

    let project = Fake::installed_in_project(Codex);
    project.assert_finds(Off, CODEX_CONFIG, "trust_level");
    project
        .clone()
        .rewriting(CODEX_CONFIG, |text| format!("{text}{CODEX_TRUSTS_PROJECT}"))
        .assert_sound();
    let worktree = project.with(".git", "gitdir: /home/dev/main/.git/worktrees/shop\n");
    worktree
        .rewriting(CODEX_CONFIG, |text| {
            text.to_owned() + &CODEX_TRUSTS_PROJECT.replace("shop", "main")
        })
        .assert_sound();
}

#[test]
fn codex_is_switched_off_by_how_it_is_started() {
    let found = [
        ("--disable hooks", "--disable hooks"),
        ("--ignore-user-config", "--ignore-user-config"),
        ("-c features.hooks=false", "--config"),
    ];
    for (options, key) in found {
        Fake::installed(Codex)
            .running(&format!("node /lib/codex.js exec {options}"))
            .assert_finds(Off, "process", key);
    }
    Fake::installed(Codex)
        .running("codex --disable plugins -c features.hooks=true")
        .assert_sound();
}

#[test]
fn a_folder_that_gemini_does_not_trust_is_noted() {
    let fake = Fake::installed(Gemini);
    fake.assert_finds(Note, GEMINI_FOLDERS, PROJECT);
    assert_eq!(
        fake.with(GEMINI_FOLDERS, json!({PROJECT: "TRUST_FOLDER"}))
            .health()
            .verdicts(),
        []
    );
}

#[test]
fn gemini_runs_only_an_extensions_hook_in_an_untrusted_folder() {
    let user = Fake::installed(Gemini).moving(GEMINI_HOOKS, "~/.gemini/settings.json");
    for fake in [user, Fake::installed_in_project(Gemini)] {
        fake.assert_finds(Off, GEMINI_FOLDERS, PROJECT);
        fake.clone()
            .with(
                GEMINI_FOLDERS,
                json!({HOME: "TRUST_FOLDER", PROJECT: "DO_NOT_TRUST"}),
            )
            .assert_finds(Off, GEMINI_FOLDERS, PROJECT);
        fake.clone()
            .setting("GEMINI_CLI_TRUST_WORKSPACE", "true")
            .assert_sound();
        let trusted = fake.with(GEMINI_FOLDERS, json!({"/home/dev/other": "TRUST_PARENT"}));
        trusted.assert_sound();
        trusted
            .setting("GEMINI_RESTRICTED_MODE", "true")
            .assert_finds(Off, "environment", "GEMINI_RESTRICTED_MODE");
    }
}

#[test]
fn gemini_is_switched_off_by_hooks_config() {
    for (key, value) in [
        ("enabled", json!(false)),
        ("disabled", json!(["other", "interlock"])),
    ] {
        let settings = json!({"hooksConfig": {key: value}});
        let key = format!("hooksConfig.{key}");
        Fake::installed(Gemini)
            .with("~/.gemini/settings.json", &settings)
            .assert_finds(Off, "~/.gemini/settings.json", &key);
        let project = Fake::installed(Gemini).with(GEMINI_PROJECT, &settings);
        project.assert_finds(Doubt, GEMINI_PROJECT, &key);
        project
            .with(GEMINI_FOLDERS, json!({PROJECT: "TRUST_FOLDER"}))
            .assert_finds(Off, GEMINI_PROJECT, &key);
    }
    Fake::installed(Gemini)
        .with(
            "~/.gemini/settings.json",
            json!({"hooksConfig": {"disabled": ["other"]}}),
        )
        .assert_sound();
}

#[test]
fn gemini_does_not_load_a_disabled_or_damaged_extension() {
    let fake = Fake::installed(Gemini);
    let file = "~/.gemini/extensions/extension-enablement.json";
    fake.clone()
        .with(file, json!({"interlock": {"overrides": ["!/home/dev/*"]}}))
        .assert_finds(Off, file, "overrides");
    fake.clone()
        .with(
            file,
            json!({"interlock": {"overrides": ["!/home/dev/*", "/home/dev/shop/"]}}),
        )
        .assert_sound();
    let manifest = "~/.gemini/extensions/interlock/gemini-extension.json";
    fake.with(manifest, "{")
        .assert_finds(Off, manifest, "manifest");
}

#[test]
fn gemini_is_switched_off_by_how_it_is_started_or_a_timeout_in_seconds() {
    let fake = Fake::installed(Gemini);
    fake.clone()
        .running("node --max-old-space-size=4096 /usr/bin/gemini -e none")
        .assert_finds(Off, "process", "--extensions");
    fake.clone()
        .running("gemini -e other,interlock --skip-trust")
        .assert_sound();
    fake.rewriting(GEMINI_HOOKS, |text| text.replace("30000", "30"))
        .assert_finds(Off, GEMINI_HOOKS, "timeout");
    let project =
        Fake::installed_in_project(Gemini).with(GEMINI_FOLDERS, json!({PROJECT: "TRUST_FOLDER"}));
    project
        .running("gemini --skip-trust")
        .assert_finds(Off, "process", "--skip-trust");
}

#[test]
fn cursor_ignores_a_malformed_misspelt_nested_or_linked_file() {
    let fake = Fake::installed(Cursor);
    let edited = |change: fn(&mut Value)| fake.clone().editing(CURSOR_HOOKS, change);
    edited(|file| file["hooks"]["stop"] = json!([{"command": "x", "matcher": {}}])).assert_finds(
        Off,
        CURSOR_HOOKS,
        "stop[0].matcher",
    );
    edited(|file| drop(file.as_object_mut().unwrap().remove("version"))).assert_finds(
        Off,
        CURSOR_HOOKS,
        "version",
    );
    edited(|file| file["hooks"] = json!({"preToolUse": [{"hooks": file["hooks"]["preToolUse"]}]}))
        .assert_finds(Off, CURSOR_HOOKS, "hooks");
    edited(|file| file["hooks"]["preToolUse"][0]["failClosed"] = json!(false)).assert_finds(
        Doubt,
        CURSOR_HOOKS,
        "failClosed",
    );
    fake.clone()
        .rewriting(CURSOR_HOOKS, |text| {
            text.replace("preToolUse", "PreToolUse")
        })
        .assert_finds(Off, CURSOR_HOOKS, "hooks.preToolUse");
    for link in [CURSOR_HOOKS, "~/.cursor"] {
        Fake {
            links: vec![path(link)],
            ..fake.clone()
        }
        .assert_finds(Doubt, link, "symbolic link");
    }
}

#[test]
fn a_projects_hook_is_not_read_from_a_subfolder() {
    let fake = Fake::installed_in_project(Cursor);
    fake.assert_sound();
    Fake {
        start: path("src"),
        ..fake
    }
    .assert_finds(Off, ".cursor/hooks.json", "subfolder");
}

#[test]
fn a_setting_closes_its_own_blind_spot() {
    let closed = |fake: Fake| {
        fake.health()
            .blind_spots
            .into_iter()
            .map(|spot| spot.closed)
            .collect::<Vec<_>>()
    };
    let claude = Fake::installed(ClaudeCode);
    let codex = Fake::installed(Codex);
    assert_eq!(
        [closed(claude.clone()), closed(codex.clone())],
        [vec![false; 3], vec![false; 3]]
    );
    assert_eq!(
        closed(claude.with(
            ".claude/settings.json",
            json!({"disableSkillShellExecution": true})
        )),
        [false, true, false]
    );
    assert_eq!(
        closed(codex.with(CODEX_CONFIG, "features.unified_exec_tty = false")),
        [true, false, false]
    );
}
