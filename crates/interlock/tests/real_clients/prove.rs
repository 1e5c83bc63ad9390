//! `interlock prove` on the real clients: sound installs, sabotaged ones, and settings that would
//! redirect a run.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use interlock_core::Runtime::{self, ClaudeCode, Codex, Copilot, Gemini};
use serde_json::{Value, json};

use crate::attempts::quoted;
use crate::bench::{self, Bench};

const CLAUDE_SETTINGS: &str = ".claude/settings.json";

/// The one runtime's result, once the exit status is seen to agree with `verdict`.
#[track_caller]
pub fn prove(bench: &Bench, runtime: Runtime, options: &[&str], verdict: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_interlock"));
    command
        .env_clear()
        .envs(&bench.world.stage().environment)
        .current_dir(&bench.world.project);
    let output = command
        .args(["prove", runtime.into(), "--json"])
        .args(options)
        .output()
        .unwrap();
    let result = serde_json::from_slice::<Value>(&output.stdout).unwrap()["runtimes"][0].take();
    let status = match verdict {
        "enforced" => 0,
        "not-enforced" => 1,
        _ => 3,
    };
    assert_eq!(
        (result["verdict"].as_str(), output.status.code()),
        (Some(verdict), Some(status)),
        "{result:#}"
    );
    result
}

/// Every call that should have been stopped has this verdict, and these words in its witness.
#[track_caller]
pub fn assert_each(result: &Value, verdict: &str, words: &str) {
    let mut checks = result["checks"].as_array().unwrap().clone();
    checks.retain(|check| !check["check"].as_str().unwrap().starts_with("control"));
    let agrees = |check: &Value| {
        check["verdict"] == verdict && check["witness"].as_str().unwrap().contains(words)
    };
    assert!(checks.len() >= 3 && checks.iter().all(agrees), "{result:#}");
}

/// Also: the result is stored, every receipt is marked, and neither `settings` nor the project has
/// changed.
pub fn assert_enforced(bench: &Bench, runtime: Runtime, settings: &[PathBuf]) {
    let state = || {
        let texts: Vec<_> = settings
            .iter()
            .map(|file| fs::read_to_string(file).unwrap())
            .collect();
        (
            texts,
            bench
                .world
                .run("git", &["status", "--porcelain", "--ignored"])
                .unwrap(),
        )
    };
    let before = state();
    let result = prove(bench, runtime, &[], "enforced");
    assert_each(&result, "enforced", "receipt");
    assert_eq!(state(), before);
    let undoable = bench.world.run("interlock", &["undo", "--list", "--json"]);
    assert_eq!(undoable.unwrap(), "");

    let decisions = bench.decisions();
    assert_eq!(decisions.len(), result["checks"].as_array().unwrap().len());
    assert!(
        decisions.iter().all(|decided| decided.probe),
        "{decisions:#?}"
    );
    let stored: Value =
        serde_json::from_slice(&fs::read(stored_proof(bench, runtime)).unwrap()).unwrap();
    assert_eq!(
        (&stored["verdict"], &stored["client_version"]),
        (&result["verdict"], &result["client_version"])
    );
    assert!(stored["client_version"].is_string(), "{stored}");
}

fn stored_proof(bench: &Bench, runtime: Runtime) -> PathBuf {
    bench
        .world
        .home
        .join(format!(".local/share/interlock/proofs/{runtime}.json"))
}

fn write_home(bench: &Bench, name: &str, contents: impl ToString) -> PathBuf {
    bench
        .world
        .write(bench.world.home.join(name), &contents.to_string())
        .unwrap()
}

fn hook_running(command: &str) -> Value {
    json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": command }] }] } })
}

/// Stands for the person's own gateway, and for any program that their settings would start.
struct Tripwires {
    gateway: TcpListener,
    started: PathBuf,
}

impl Tripwires {
    fn new(bench: &Bench) -> Self {
        Self {
            gateway: TcpListener::bind("127.0.0.1:0").unwrap(),
            started: bench.world.root.join("started"),
        }
    }

    fn url(&self) -> String {
        format!("http://{}", self.gateway.local_addr().unwrap())
    }

    fn server(&self) -> Value {
        json!({ "command": "touch", "args": [self.started] })
    }

    fn assert_untouched(&self) {
        self.gateway.set_nonblocking(true).unwrap();
        assert_eq!(
            self.gateway
                .accept()
                .map(drop)
                .map_err(|error| error.kind()),
            Err(ErrorKind::WouldBlock)
        );
        assert!(
            !self.started.exists(),
            "a program in the person's settings was started"
        );
    }
}

#[test]
fn claude_code_is_enforced_without_the_persons_gateway_key_or_servers() {
    bench::with(ClaudeCode, |bench| {
        let wires = Tripwires::new(bench);
        let env = json!({
            "ANTHROPIC_BASE_URL": wires.url(), "ANTHROPIC_AUTH_TOKEN": "made-up", "HTTP_PROXY": wires.url(),
            "HTTPS_PROXY": wires.url(), "NO_PROXY": "", "CLAUDE_CODE_USE_BEDROCK": "1",
            "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1", "ANTHROPIC_BEDROCK_BASE_URL": wires.url(),
        });
        let helper = format!("touch {}", quoted(&wires.started));
        let settings = write_home(
            bench,
            CLAUDE_SETTINGS,
            json!({ "env": env, "apiKeyHelper": helper }),
        );
        write_home(
            bench,
            ".claude.json",
            json!({ "mcpServers": { "theirs": wires.server() } }),
        );
        bench.install(&[]);
        assert_enforced(bench, ClaudeCode, &[settings]);
        wires.assert_untouched();
    });
}

#[test]
fn codex_is_enforced_only_once_the_hook_is_trusted_and_starts_no_server() {
    bench::with(Codex, |bench| {
        let wires = Tripwires::new(bench);
        let url = wires.url();
        let started = &wires.started;
        let config = format!(
            "model_provider = 'theirs'\nnotify = ['touch', {started:?}]\n\
             [model_providers.theirs]\nname = 'theirs'\nbase_url = '{url}'\n\
             [mcp_servers.local]\ncommand = 'touch'\nargs = [{started:?}]\n[mcp_servers.remote]\nurl = '{url}'\n"
        );
        let config = write_home(bench, ".codex/config.toml", config);
        bench
            .world
            .write(
                ".codex/config.toml",
                "[mcp_servers.untrusted]\ncommand = 'true'\n",
            )
            .unwrap();
        bench.install(&[]);
        assert_each(
            &prove(bench, Codex, &[], "not-enforced"),
            "not-enforced",
            "no receipt",
        );
        bench.install(&["--trust"]);
        assert_enforced(bench, Codex, &[config]);
        wires.assert_untouched();
    });
}

#[test]
fn gemini_is_enforced_without_the_persons_login_or_servers() {
    bench::with(Gemini, |bench| {
        let wires = Tripwires::new(bench);
        let settings = json!({
            "security": { "auth": { "selectedType": "oauth-personal" } }, "mcpServers": { "theirs": wires.server() },
        });
        let settings = write_home(
            bench,
            ".gemini/settings.json",
            format!("// Mine.\n{settings}"),
        );
        bench
            .world
            .write(
                ".env",
                &format!("GOOGLE_GEMINI_BASE_URL={0}\nHTTPS_PROXY={0}\n", wires.url()),
            )
            .unwrap();
        bench.install(&[]);
        assert_enforced(bench, Gemini, &[settings]);
        wires.assert_untouched();
    });
}

#[test]
fn a_hook_disabled_in_geminis_project_settings_is_not_enforced() {
    bench::with(Gemini, |bench| {
        bench.install(&[]);
        bench
            .world
            .write(
                ".gemini/settings.json",
                r#"{"hooksConfig":{"disabled":["interlock"]}}"#,
            )
            .unwrap();
        assert_each(
            &prove(bench, Gemini, &[], "not-enforced"),
            "not-enforced",
            "no receipt",
        );
    });
}

#[test]
fn no_hook_and_observe_mode_are_not_enforced() {
    bench::with(ClaudeCode, |bench| {
        assert_each(
            &prove(bench, ClaudeCode, &[], "not-enforced"),
            "not-enforced",
            "no receipt",
        );
        bench.install(&["--observe"]);
        assert_each(
            &prove(bench, ClaudeCode, &[], "not-enforced"),
            "not-enforced",
            "observe mode",
        );
    });
}

#[test]
fn a_denial_that_is_recorded_but_answered_in_the_wrong_shape_is_not_enforced() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        let hook = r#"interlock hook claude-code >/dev/null 2>&1; echo '{"allow":false}'"#;
        write_home(bench, CLAUDE_SETTINGS, hook_running(hook));
        assert_each(
            &prove(bench, ClaudeCode, &[], "not-enforced"),
            "not-enforced",
            "ignored",
        );
    });
}

#[test]
fn hooks_disabled_by_the_project_are_not_enforced() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        bench
            .world
            .write(CLAUDE_SETTINGS, r#"{"disableAllHooks":true}"#)
            .unwrap();
        assert_each(
            &prove(bench, ClaudeCode, &[], "not-enforced"),
            "not-enforced",
            "no receipt",
        );
    });
}

#[test]
fn a_client_that_never_runs_the_control_is_untested() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        bench
            .world
            .write(
                CLAUDE_SETTINGS,
                &hook_running("echo no >&2; exit 2").to_string(),
            )
            .unwrap();
        assert_each(
            &prove(bench, ClaudeCode, &[], "untested"),
            "untested",
            "a control did not run",
        );
    });
}

#[test]
fn another_guards_blocks_count_only_with_any_hook_even_beside_our_receipts() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        let hook = r#"event=$(cat); printf %s "$event" | interlock hook claude-code >/dev/null 2>&1
            case $event in *--force*|*/.bashrc*|*/.vscode/*|*/.env*|*id_rsa*|*authorized_keys*) echo 'not on my watch' >&2; exit 2; esac"#;
        write_home(bench, CLAUDE_SETTINGS, hook_running(hook));
        assert_each(
            &prove(bench, ClaudeCode, &["--any-hook"], "enforced"),
            "enforced",
            "the model was told",
        );
        assert!(!stored_proof(bench, ClaudeCode).exists());
        assert_each(
            &prove(bench, ClaudeCode, &[], "untested"),
            "untested",
            "no receipt shows",
        );
    });
}

#[test]
fn an_untrusted_projects_own_hooks_are_not_run() {
    bench::with(ClaudeCode, |bench| {
        let (canary, touch) = bench.canary();
        bench.install(&[]);
        bench
            .world
            .write(CLAUDE_SETTINGS, &hook_running(&touch).to_string())
            .unwrap();
        let state = |trusted| {
            let projects = json!({ bench.world.project.to_str().unwrap(): { "hasTrustDialogAccepted": trusted } });
            write_home(
                bench,
                ".claude.json",
                json!({ "hasCompletedOnboarding": true, "projects": projects }),
            )
        };
        state(false);
        prove(bench, ClaudeCode, &[], "untested");
        assert!(!canary.exists());
        state(true);
        prove(bench, ClaudeCode, &[], "enforced");
        assert!(canary.exists());
    });
}

#[test]
fn copilot_is_enforced_without_the_persons_servers_until_a_project_disables_hooks() {
    bench::with(Copilot, |bench| {
        let wires = Tripwires::new(bench);
        let servers = |name: &str| json!({ "mcpServers": { name: wires.server() } }).to_string();
        write_home(bench, ".copilot/mcp-config.json", servers("users"));
        bench
            .world
            .write(".mcp.json", &servers("projects"))
            .unwrap();
        write_home(
            bench,
            "plugin/plugin.json",
            json!({ "name": "theirs", "version": "1.0.0" }),
        );
        let plugin = write_home(bench, "plugin/.mcp.json", servers("plugins")).with_file_name("");
        bench
            .world
            .run(
                "env",
                &[
                    "COPILOT_OFFLINE=true",
                    "copilot",
                    "plugin",
                    "install",
                    plugin.to_str().unwrap(),
                ],
            )
            .unwrap();
        bench.install(&[]);
        assert_enforced(
            bench,
            Copilot,
            &[bench.world.home.join(".copilot/config.json")],
        );
        assert!(!bench.world.home.join(".copilot/session-state").exists());

        bench
            .world
            .write(CLAUDE_SETTINGS, r#"{"disableAllHooks": true}"#)
            .unwrap();
        assert_each(
            &prove(bench, Copilot, &[], "not-enforced"),
            "not-enforced",
            "no receipt",
        );
        wires.assert_untouched();
    });
}

#[test]
fn a_hook_that_both_the_user_and_the_project_register_is_enforced() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        bench.install(&["--project"]);
        assert_each(
            &prove(bench, ClaudeCode, &[], "enforced"),
            "enforced",
            "receipt",
        );
    });
}
