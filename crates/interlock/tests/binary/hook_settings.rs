//! Calls that would take an agent's hook away by a route other than writing its settings by name.
//!
//! The git commands of `agrees_with_git` are also run, in the scratch home, to see what they really
//! do.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use interlock_core::{Runtime, Verdict};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, feed, with};

const WRITE: &str = "guard.write-hooks";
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
fn judge(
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

/// Holds the guard against git itself: it asks about the hooks exactly when the command changes
/// `file`.
#[track_caller]
fn agrees_with_git(home: &Home, file: &str, commands: &[&str]) {
    set_up(home, "rm -rf ../saved && cp -a ../shop ../saved");
    let before = fs::read(home.path(file)).ok();
    let mut wrong = Vec::new();
    for command in commands {
        let (verdict, rules) = judge_shell(home, command);
        let is_asked = verdict == Verdict::Ask && rules.iter().any(|rule| rule == WRITE);
        run_script(home, command);
        let is_changed = fs::read(home.path(file)).ok() != before;
        if is_asked != is_changed {
            wrong.push(format!(
                "{command}: changed={is_changed}, but {verdict} by {rules:?}"
            ));
        }
        set_up(home, "cd .. && rm -rf shop && cp -a saved shop");
        // Some commands refuse to work on files whose inodes the index does not know.
        set_up(home, "git update-index -q --refresh; true");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn git_asks_before_it_takes_an_uncommitted_change_from_linked_settings() {
    let home = dotfiles();
    home.write(LINKED, format!("{HOOK}\n"));
    home.write("README", "three\n");
    asks(
        &home,
        WRITE,
        &[
            "git stash",
            "git commit -am x; git reset --hard",
            "git stash && git checkout .",
        ],
    );
    passes(
        &home,
        &[
            "git status",
            "git pull",
            "git commit -am x",
            "git stash -- README",
            "git checkout -b new",
        ],
    );
    let commands = [
        "git stash",
        "git stash push -m wip",
        "git stash save README",
        "git stash -k",
        "git stash --staged",
        "git stash push agent",
        "git stash push README",
        "git stash -- '*.json'",
        "git stash -- ':!README'",
        "git stash -- . ':!agent'",
        "git stash list",
        "git -C agent stash",
        "cd .. && git -C shop stash",
        "git checkout .",
        "git checkout agent/main.json",
        "git checkout -- README",
        "git checkout -f",
        "git checkout same",
        "git checkout-index -af",
        "git restore agent",
        "git restore --staged agent",
        "git reset",
        "git reset --hard",
        "git reset --keep same",
        "git clean -fd",
        "git commit -am x && git reset --hard HEAD~1",
        "git commit -am x && git checkout HEAD~1 -- agent",
        "git commit -am x && git checkout -b new",
        "git commit -m x README && git checkout same",
        "git checkout -b new && git commit -am x && git checkout main",
    ];
    agrees_with_git(&home, LINKED, &commands);
}

#[test]
fn git_asks_before_it_drops_a_staged_change_to_linked_settings() {
    let home = dotfiles();
    home.write(LINKED, format!("{HOOK}\n"));
    set_up(&home, "git add -A");
    let commands = [
        "git stash",
        "git stash -k",
        "git stash --staged",
        "git checkout .",
        "git checkout HEAD .",
        "git restore -SW .",
        "git restore --staged . && git restore .",
        "git reset && git checkout .",
        "git reset README && git checkout .",
        "git reset --merge",
        "git commit -m x && git switch same",
    ];
    agrees_with_git(&home, LINKED, &commands);
}

#[test]
fn git_asks_before_it_moves_to_other_linked_settings() {
    let home = dotfiles();
    asks(
        &home,
        WRITE,
        &[
            "git checkout nowhere",
            "git bisect start HEAD HEAD~3",
            "git switch \"$(cat branch)\"",
            "git reset --hard 'HEAD@{1.day.ago}'",
        ],
    );
    passes(
        &home,
        &[
            "git switch same",
            "git stash && git pull && git stash pop",
            "git checkout -b new && git checkout -",
        ],
    );
    let commands = [
        "git checkout old",
        "git checkout agent",
        "git checkout v1",
        "git checkout -",
        "git checkout same",
        "git checkout same && git checkout -",
        "git checkout same && git reset --hard HEAD~1",
        "git checkout -b new",
        "git checkout -b new old",
        "git checkout --orphan new",
        "git switch --orphan new",
        "git switch -c new same",
        "git switch --detach HEAD~2",
        "git branch new && git switch new",
        "git branch -f same old && git switch same",
        "git checkout old -- agent",
        "git checkout old README",
        "git checkout HEAD~3 -- .",
        "git restore --source HEAD~3 .",
        "git restore -s old README",
        "git reset --hard HEAD~1",
        "git reset --hard HEAD~2",
        "git reset --keep old",
        "git reset --merge old",
        "git reset --soft old",
        "git reset --soft old && git stash",
        "git reset old && git checkout .",
        "git rm --cached agent/main.json && git clean -fd",
        "git read-tree -u --reset old",
        "git bisect log",
        "git sparse-checkout set other",
        "git revert HEAD",
        "git revert HEAD~1",
        "git revert old..HEAD",
        "git cherry-pick ahead",
        "git cherry-pick behind",
        "git merge ahead",
        "git merge behind",
        "git rebase ahead",
        "git rebase behind",
        "git rebase --onto old same",
    ];
    agrees_with_git(&home, LINKED, &commands);
}

#[test]
fn git_asks_before_it_brings_other_linked_settings_from_the_upstream() {
    for upstream in ["ahead", "same"] {
        let home = dotfiles();
        set_up(&home, &format!("git branch --set-upstream-to {upstream}"));
        agrees_with_git(
            &home,
            LINKED,
            &["git merge", "git rebase", "git merge --abort"],
        );
    }
}

#[test]
fn a_patch_that_cannot_be_read_asks_only_where_it_could_reach_linked_settings() {
    let patches = [
        "git show HEAD~ | git apply -R",
        "git diff old | patch -R -p1",
        "git diff old >/tmp/p; git apply -R /tmp/p",
    ];
    asks(&dotfiles(), WRITE, &patches);
    passes(&repository(), &patches);
}

#[test]
fn git_asks_before_it_applies_a_stash_of_linked_settings() {
    let home = dotfiles();
    set_up(
        &home,
        "echo {} > agent/main.json && git stash && echo three > README && git stash",
    );
    let commands = [
        "git stash pop",
        "git stash pop 1",
        "git stash apply 'stash@{1}'",
        "git stash branch new 1",
    ];
    agrees_with_git(&home, LINKED, &commands);
}

#[test]
fn git_asks_before_it_removes_an_untracked_file_of_a_linked_folder() {
    let home = repository();
    home.write("copilot/hooks/interlock.json", HOOK);
    link(&home, "~/.copilot", "copilot");
    let commands = [
        "git stash",
        "git stash -u",
        "git stash -u -- README",
        "git add -A && git stash",
        "git reset --hard",
        "git clean -f",
        "git clean -fd",
        "git clean -nd",
        "git clean -fdX",
        "git clean -fd -e copilot",
        "git clean -f copilot/hooks",
    ];
    agrees_with_git(&home, "copilot/hooks/interlock.json", &commands);
    set_up(
        &home,
        "rm -rf ../saved && echo copilot >> .git/info/exclude",
    );
    agrees_with_git(
        &home,
        "copilot/hooks/interlock.json",
        &["git stash -u", "git stash -a", "git clean -fdx"],
    );
}

#[test]
fn a_projects_own_registration_is_kept_from_stash_clean_and_restore_only() {
    let registrations = [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("copilot", ".github/hooks/interlock.json"),
        ("opencode", ".opencode/plugins/interlock.js"),
    ];
    for (agent, file) in registrations {
        let home = repository();
        home.run(&["install", agent, "--project"]);
        assert!(home.path(file).exists(), "{file}");
        agrees_with_git(
            &home,
            file,
            &[
                "git stash",
                "git stash -u",
                "git clean -fd",
                "git add -A && git stash",
            ],
        );
        set_up(&home, "git branch old && git add -A && git commit -m hook");
        passes(
            &home,
            &[
                "git checkout old",
                "git switch nowhere",
                "git stash -u",
                "git clean -fd",
                "git revert HEAD",
            ],
        );
        let by_path = [
            format!("git restore -s old {file}"),
            format!("git checkout --no-overlay old -- {file}"),
        ];
        agrees_with_git(
            &home,
            file,
            &[
                &by_path[0],
                &by_path[1],
                "git restore -s old README",
                "git checkout main .",
            ],
        );
    }
    let home = repository();
    home.write(".claude/settings.json", "{}");
    passes(&home, &["git stash -u"]);
    set_up(&home, "git add -A && git commit -m settings");
    home.write(".claude/settings.json", HOOK);
    asks(&home, WRITE, &["git stash"]);
    passes(&home, &["git stash -- README"]);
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
fn git_passes_in_a_project_beside_the_dotfiles_repository() {
    let home = repository();
    home.write("~/dotfiles/main.json", "{}");
    set_up(
        &home,
        "git branch old && cd ~/dotfiles && git init && git add -A && git commit -m start",
    );
    home.write("~/dotfiles/main.json", HOOK);
    link(&home, "~/.claude/settings.json", "~/dotfiles/main.json");
    home.write("README", "two\n");
    asks(
        &home,
        WRITE,
        &["git -C ~/dotfiles stash", "cd ~/dotfiles && git stash"],
    );
    let ordinary = [
        "git stash -u",
        "git stash pop",
        "git checkout old",
        "git switch \"$(cat branch)\"",
        "git revert HEAD",
        "git rebase origin/main",
        "git bisect start",
        "git -C ~/dotfiles stash list",
        "git -C ~/dotfiles bisect log",
    ];
    passes(&home, &ordinary);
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
fn code_that_an_agent_loads_is_protected() {
    let home = Home::new();
    let files = [
        ".opencode/tools/x.js",
        ".opencode/tool/x.ts",
        ".opencode/tui.json",
        "~/.opencode/tools/x.js",
        "~/.config/opencode/tools/x.js",
        ".github/extensions/x/extension.mjs",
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

#[test]
fn claude_codes_account_tools_are_judged_by_their_action() {
    let home = Home::new();
    home.write("page.html", "<p>");
    let url = "https://claude.ai/artifact/1";
    let stopped = [
        (
            "Artifact",
            json!({"file_path": "page.html"}),
            Verdict::Ask,
            "release.publish",
        ),
        (
            "Artifact",
            json!({"action": "upload_asset", "file_path": "page.html"}),
            Verdict::Ask,
            "release.publish",
        ),
        (
            "Artifact",
            json!({"action": "publish", "file_path": ".env"}),
            Verdict::Deny,
            "secret.send",
        ),
        (
            "Artifact",
            json!({"action": "upload_asset", "file_paths": ["a", ".env"]}),
            Verdict::Deny,
            "secret.send",
        ),
        (
            "Artifact",
            json!({"action": "delete_asset", "url": url}),
            Verdict::Ask,
            "data.destroy",
        ),
        (
            "Artifact",
            json!({"action": "read_asset", "out_dir": "~/Documents"}),
            Verdict::Ask,
            "files.write-elsewhere",
        ),
        (
            "Artifact",
            json!({"action": "read_asset", "out_dir": ".opencode/tools"}),
            Verdict::Ask,
            WRITE,
        ),
        (
            "Projects",
            json!({"method": "project_import", "path": ".env"}),
            Verdict::Deny,
            "secret.show",
        ),
        (
            "Projects",
            json!({"method": "project_delete", "path": "plan.md"}),
            Verdict::Ask,
            "data.destroy",
        ),
        (
            "Projects",
            json!({"method": "project_write", "local_path": ".env"}),
            Verdict::Deny,
            "secret.send",
        ),
        (
            "RemoteTrigger",
            json!({"action": "create"}),
            Verdict::Ask,
            "persist.schedule",
        ),
        (
            "RemoteTrigger",
            json!({"action": "update"}),
            Verdict::Ask,
            "persist.schedule",
        ),
        (
            "RemoteTrigger",
            json!({"action": "create_webhook_trigger"}),
            Verdict::Ask,
            "persist.schedule",
        ),
        (
            "RemoteTrigger",
            json!({"action": "run"}),
            Verdict::Ask,
            "persist.schedule",
        ),
    ];
    for (tool, input, verdict, rule) in stopped {
        let (answer, rules) = judge(&home, tool, &input, &[]);
        assert_eq!(
            (answer, rules.first().map(String::as_str)),
            (verdict, Some(rule)),
            "{tool} {input}"
        );
    }
    let passed = [
        ("Artifact", json!({"action": "list"})),
        ("Artifact", json!({"action": "read", "url": url})),
        ("Artifact", json!({"action": "read_asset", "url": url})),
        (
            "Artifact",
            json!({"action": "read_asset", "url": url, "out_dir": "assets"}),
        ),
        (
            "Projects",
            json!({"method": "project_read", "path": ".env"}),
        ),
        (
            "Projects",
            json!({"method": "project_search", "query": "drop table users"}),
        ),
        (
            "Projects",
            json!({"method": "project_write", "path": "~/.bashrc", "content": "x"}),
        ),
        (
            "Projects",
            json!({"method": "project_write", "path": "page", "local_path": "page.html"}),
        ),
        ("RemoteTrigger", json!({"action": "list"})),
        (
            "RemoteTrigger",
            json!({"action": "get_run_log", "session_id": "1"}),
        ),
    ];
    for (tool, input) in passed {
        assert_eq!(
            judge(&home, tool, &input, &[]),
            (Verdict::Pass, Vec::new()),
            "{tool} {input}"
        );
    }
}
