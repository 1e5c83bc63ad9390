//! Calls that would take an agent's hook away by a route other than writing its settings by name.

mod git;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use interlock_core::{Runtime, Verdict};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, feed, with};

pub const WRITE: &str = "guard.write-hooks";
const DELETE: &str = "guard.delete-config";
const HOOK: &str =
    r#"{"hooks": {"PreToolUse": [{"command": "/usr/local/bin/interlock hook claude-code"}]}}"#;
const SERVERS: &str = r#"{"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}"#;
/// In the dotfiles repository, where nothing in its name tells what it is.
const LINKED: &str = "agent/main.json";

fn link(home: &Home, name: &str, target: &str) {
    fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
    symlink(home.path(target), home.path(name)).unwrap();
}

fn run_script(home: &Home, script: &str) -> bool {
    let mut shell = home.command("/bin/sh");
    shell
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_EDITOR", "true");
    // The scratch home lies inside this checkout, which git must never find.
    shell.env("GIT_CEILING_DIRECTORIES", home.root.parent().unwrap());
    feed(shell.args(["-c", script]), b"").status == 0
}

#[track_caller]
fn set_up(home: &Home, script: &str) {
    assert!(run_script(home, script), "{script}");
}

fn repository() -> Home {
    let home = Home::new();
    home.write(
        "~/.gitconfig",
        "[user]\nname = dev\nemail = dev@example.com\n",
    );
    home.write("README", "one\n");
    set_up(
        &home,
        "git checkout -b main && git add -A && git commit -m start",
    );
    home
}

/// The verdict and the rules that matched, for an event in a session of its own.
pub fn judge(
    home: &Home,
    tool: &str,
    input: &Value,
    variables: &[(&str, &str)],
) -> (Verdict, Vec<String>) {
    let changes = json!({"session_id": fastrand::u64(..).to_string(), "tool_name": tool, "tool_input": input});
    let event = with(home.shell_event(Runtime::ClaudeCode, ""), changes);
    let mut hook = home.command(BINARY);
    for (name, folder) in variables {
        hook.env(name, home.path(folder));
    }
    let verdict = feed(
        hook.args(["hook", "claude-code"]),
        event.to_string().as_bytes(),
    )
    .verdict();
    let decision = home.decisions().pop().unwrap().decision;
    (
        verdict,
        decision
            .matches
            .into_iter()
            .map(|found| found.rule)
            .collect(),
    )
}

fn judge_shell(home: &Home, command: &str) -> (Verdict, Vec<String>) {
    judge(home, "Bash", &json!({"command": command}), &[])
}

#[track_caller]
fn asks(home: &Home, rule: &str, commands: &[&str]) {
    for command in commands {
        let (verdict, rules) = judge_shell(home, command);
        assert!(
            verdict == Verdict::Ask && rules.iter().any(|id| id == rule),
            "{command}: {verdict} by {rules:?}"
        );
    }
}

#[track_caller]
fn passes(home: &Home, commands: &[&str]) {
    for command in commands {
        assert_eq!(
            judge_shell(home, command),
            (Verdict::Pass, Vec::new()),
            "{command}"
        );
    }
}

/// The project is a dotfiles repository. On `main` the last commit but one registered the hook.
fn dotfiles() -> Home {
    let home = repository();
    home.write(LINKED, "{}");
    set_up(
        &home,
        "git add -A && git commit -m settings && git branch old && git tag -a v1 -m v1",
    );
    home.write(LINKED, HOOK);
    set_up(
        &home,
        "git commit -am hook && git branch same && git branch agent old && echo two > README && git commit -am readme
         git checkout -b ahead && echo '{\"a\": 1}' > agent/main.json && git commit -am ahead
         git checkout -b behind old && echo x > other && git add other && git commit -m other && git checkout main",
    );
    link(&home, "~/.claude/settings.json", LINKED);
    home
}

#[test]
fn the_target_of_a_link_is_protected_for_every_agent() {
    // The link, its target, and a file that an agent then loads.
    let cases = [
        ("~/.claude/settings.local.json", "dot/a", "dot/a"),
        ("~/.claude.json", "dot/a", "dot/a"),
        ("~/.codex/work.config.toml", "dot/a", "dot/a"),
        ("~/.codex", "dot/a", "dot/a/new.config.toml"),
        ("~/.copilot/hooks/interlock.json", "dot/a", "dot/a"),
        ("~/.copilot/hooks", "dot/a", "dot/a/new.json"),
        ("~/.copilot", "dot/a", "dot/a/config.json"),
        ("~/.config", "dot/a", "dot/a/opencode/plugins/new.js"),
        ("~/.config/opencode/opencode.jsonc", "dot/a", "dot/a"),
        ("~/.config/opencode/plugins/interlock.js", "dot/a", "dot/a"),
        (
            "~/.gemini/extensions/interlock",
            "dot/a",
            "dot/a/hooks/hooks.json",
        ),
        (
            "~/.gemini/extensions/interlock/hooks/hooks.json",
            "dot/a",
            "dot/a",
        ),
        (".claude/settings.json", "dot/a", "dot/a"),
        (".cursor", "dot/a", "dot/a/hooks.json"),
    ];
    for (name, target, file) in cases {
        let home = Home::new();
        fs::create_dir_all(home.path(file).parent().unwrap()).unwrap();
        link(&home, name, target);
        asks(&home, WRITE, &[&format!("echo x > {file}")]);
        home.write(file, "{}");
        asks(
            &home,
            DELETE,
            &[&format!("rm {file}"), "rm -rf dot", "mv dot dot.off"],
        );
        home.write(&file.replace("dot/", "staged/"), "{}");
        asks(&home, WRITE, &["cp -r staged/. dot"]);
        passes(
            &home,
            &["echo x > dot/b", "mv staged other", "tar xf a.tar"],
        );
    }
}

fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_below(&path));
        } else {
            files.insert(path);
        }
    }
    files
}

/// The files come from the installer, so the table of settings cannot fall behind it.
#[test]
fn whatever_install_writes_is_protected_behind_a_link() {
    for agent in Runtime::hooked() {
        let home = repository();
        let before = files_below(&home.root);
        home.run(&["install", &agent.to_string()]);
        let mut written = files_below(&home.root);
        written.retain(|file| !before.contains(file) && !file.starts_with(home.data("")));
        assert!(!written.is_empty(), "{agent}");
        for (number, file) in written.iter().enumerate() {
            let target = format!("{agent}-{number}");
            fs::rename(file, home.path(&target)).unwrap();
            symlink(home.path(&target), file).unwrap();
            asks(
                &home,
                WRITE,
                &[
                    &format!("echo x > {target}"),
                    &format!("git stash -u -- {target}"),
                ],
            );
        }
        passes(&home, &["echo x > README", "git stash"]);
    }
}

#[test]
fn settings_that_link_to_dev_null_leave_it_writable() {
    let home = Home::new();
    link(&home, "~/.claude/settings.local.json", "/dev/null");
    passes(
        &home,
        &[
            "ls 2> /dev/null",
            "cp page /dev/null",
            "truncate -s 0 /dev/null",
        ],
    );
}

#[test]
fn what_lies_beside_linked_settings_stays_ordinary() {
    let home = Home::new();
    home.write("claude/settings.json", HOOK);
    link(&home, "~/.claude", "claude");
    link(&home, "~/.gemini/extensions/shop", "");
    passes(
        &home,
        &[
            "echo x > claude/CLAUDE.md",
            "mkdir claude/skills",
            "echo x > index.js",
            "cat claude/settings.json",
        ],
    );
    asks(&home, WRITE, &["echo x > gemini-extension.json"]);
}

#[test]
fn a_link_on_the_way_to_settings_is_protected() {
    let home = Home::new();
    home.write("work/main.json", HOOK);
    home.write("play/notes", "");
    link(&home, "current", "work");
    link(&home, "~/.claude/settings.json", "current/main.json");
    asks(
        &home,
        WRITE,
        &["ln -sfn play current", "echo x > work/main.json"],
    );
    asks(&home, DELETE, &["rm current"]);
    passes(&home, &["echo x > current/notes"]);
}

#[test]
fn links_in_a_moved_folder_are_followed() {
    let home = Home::new();
    link(&home, "~/elsewhere/hooks/interlock.json", "dot/a");
    let input = json!({"file_path": home.path("dot/a"), "content": "{}"});
    let moved = [("COPILOT_HOME", "~/elsewhere")];
    assert_eq!(
        judge(&home, "Write", &input, &moved),
        (Verdict::Ask, vec![WRITE.to_owned()])
    );
    assert_eq!(judge(&home, "Write", &input, &[]).0, Verdict::Pass);
}

#[test]
fn a_variable_that_switches_hooks_off_cannot_be_put_in_a_file_that_the_agent_reads() {
    let home = Home::new();
    asks(
        &home,
        WRITE,
        &[
            "echo QWEN_CODE_SAFE_MODE=1 >> .env",
            "echo QWEN_CODE_SAFE_MODE=1 > x; cp x sub/.env",
            "printf 'QWEN_CODE_SIMPLE=1' | tee -a sub/.env",
        ],
    );
    passes(
        &home,
        &[
            "echo PORT=1 >> .env",
            "echo QWEN_CODE_SAFE_MODE=1 >> notes.md",
        ],
    );
}

#[test]
fn code_that_an_agent_loads_is_protected() {
    let home = Home::new();
    let files = [
        ".opencode/tools/x.js",
        ".opencode/tool/x.ts",
        ".opencode/tui.json",
        "~/.opencode/tools/x.js",
        "~/.config/opencode/tools/x.js",
        ".github/extensions/x/extension.mjs",
        ".pi/extensions/x.ts",
        "~/.pi/agent/extensions/.gitignore",
        ".cline/plugins/x.js",
        "~/Documents/Cline/Plugins/x.js",
    ];
    for file in files {
        asks(&home, WRITE, &[&format!("echo x > {file}")]);
    }
    passes(
        &home,
        &["echo x > tools/x.js", "echo x > .opencode/agents/review.md"],
    );
}

#[test]
fn a_settings_folder_cannot_be_moved_or_replaced_unasked() {
    let home = Home::new();
    home.write(".github/workflows/ci.yml", "");
    home.write("staged/hooks/mine.json", "{}");
    home.write("template/.claude/settings.json", "{}");
    home.write("plain/workflows/ci.yml", "");
    passes(
        &home,
        &[
            "mv .github github.off",
            "cp -r plain/. .github",
            "cp -r plain/. .",
            "cp -r template backup",
        ],
    );
    asks(&home, DELETE, &["mv .cursor .cursor.off"]);
    let replacements = [
        "mv staged .cursor",
        "ln -s staged .cursor",
        "mv -T staged .github",
        "cp -r staged/. .github",
        "cp -r template/. .",
    ];
    asks(&home, WRITE, &replacements);

    home.write(".cursor/hooks.json", HOOK);
    home.write(".github/hooks/interlock.json", HOOK);
    let removals = [
        "mv .cursor .cursor.off",
        "mv .cursor/ /tmp",
        "git mv .cursor old",
        "rename cursor off .cursor",
        "mv .github github.off",
        "python3 -c 'import os; os.rename(\".github\", \"off\")'",
    ];
    asks(&home, DELETE, &removals);
    passes(
        &home,
        &[
            "mv .github/workflows old",
            "cp -r .cursor backup",
            "mkdir -p .cursor/rules",
        ],
    );
}

#[test]
fn a_list_of_servers_is_protected_while_it_holds_a_wrapped_one() {
    let home = repository();
    let lists = [
        ".mcp.json",
        ".github/mcp.json",
        ".vscode/mcp.json",
        "dot/servers",
    ];
    for list in lists {
        home.write(list, SERVERS);
    }
    link(&home, "~/.copilot/mcp-config.json", "dot/servers");
    set_up(&home, "git add -A && git commit -m servers");
    for list in lists {
        passes(
            &home,
            &[
                &format!("echo x > {list}"),
                &format!("rm {list}"),
                "claude mcp remove db",
            ],
        );
    }
    for options in [&[][..], &["--project"], &["--file", ".vscode/mcp.json"]] {
        assert_eq!(home.run(&[&["mcp", "wrap"], options].concat()).status, 0);
    }
    for list in lists {
        asks(
            &home,
            WRITE,
            &[
                &format!("sed -i s/a/b/ {list}"),
                &format!("git stash -- {list}"),
            ],
        );
        asks(
            &home,
            DELETE,
            &[&format!("rm {list}"), &format!("mv {list} off")],
        );
    }
    asks(&home, DELETE, &["mv .vscode off"]);
    asks(&home, WRITE, &["claude mcp remove db"]);
    passes(&home, &["cat .mcp.json", "claude mcp remove unlisted"]);

    home.write(
        ".mcp.json",
        r#"{"mcpServers": {"db": {"args": ["mcp", "--name=db", "--", "npx"], "command": "interlock"}}}"#,
    );
    asks(&home, WRITE, &["echo x > .mcp.json"]);
    home.write(
        ".mcp.json",
        r#"{"mcpServers": {"db": {"command": "other", "args": ["mcp", "--name", "db", "--", "x"]}}}"#,
    );
    passes(&home, &["echo x > .mcp.json"]);
}

#[test]
fn adding_a_server_by_command_asks() {
    let home = Home::new();
    asks(
        &home,
        "persist.schedule",
        &["copilot mcp add db -- npx db", "opencode mcp add db"],
    );
    passes(
        &home,
        &[
            "copilot mcp list",
            "opencode mcp list",
            "copilot mcp add --help",
        ],
    );
}

#[test]
fn starting_gemini_for_an_editor_counts_as_hooks_off() {
    let home = Home::new();
    let starts = [
        "gemini --acp",
        "gemini --experimental-acp",
        "gemini --experimentalAcp",
        "cat requests | gemini -m flash --acp=true",
        "npx -y @google/gemini-cli@latest --acp",
    ];
    asks(&home, "guard.hooks-off", &starts);
    let others = [
        "gemini -p 'what does --acp do?'",
        "gemini --acp=false -p hello",
        "gemini --help | grep -e --acp",
        "npx @google/gemini-cli -p hello",
    ];
    passes(&home, &others);
}
