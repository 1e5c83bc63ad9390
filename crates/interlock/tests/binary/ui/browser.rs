//! The page in Chromium. Each test fills the log, and the scenario of the same name in
//! `scripts/page/scenarios.js` plays the person.

use std::io::Write;
use std::path::Path;

use interlock_core::Runtime::{ClaudeCode, Codex};
use interlock_core::{Action, Decided, Dialect};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Viewer, decision_on, store, store_at};
use crate::export::tool;
use crate::outages::has_bubblewrap;
use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, SECRET, feed, with};

/// Asked of Node.js itself, since what is on `PATH` may be a shim that needs the real home.
fn node() -> String {
    let mut asked = std::process::Command::new("node");
    let path = asked
        .args(["--print", "process.execPath"])
        .output()
        .unwrap();
    String::from_utf8(path.stdout)
        .unwrap()
        .trim_end()
        .to_owned()
}

#[track_caller]
fn play(home: &Home, scenario: &str) {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/page");
    let path = std::env::var_os("PATH").unwrap();
    let find = |name: &str| {
        std::env::split_paths(&path)
            .map(|folder| folder.join(name))
            .find(|file| file.is_file())
    };
    let browser = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find_map(find);
    let has_driver = tools.join("node_modules/playwright-core").exists();
    let (Some(browser), true) = (browser, has_driver) else {
        // Written to the stream itself, since the harness hides what a passing test prints.
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED the page's test: it needs Chromium on PATH, and scripts/test"
        );
        return;
    };
    let viewer = Viewer::start(home);
    let mut command = home.command(node());
    command.env("PATH", &path).arg(tools.join("browse.js"));
    let event = home.shell_event(ClaudeCode, "echo live");
    let setting = json!({"scenario": scenario, "url": viewer.url, "browser": browser, "binary": BINARY, "event": event});
    let said = feed(&mut command, setting.to_string().as_bytes());
    assert_eq!(
        (said.status, said.stdout.as_str()),
        (0, "done\n"),
        "{}",
        said.stderr
    );
}

/// Calls of Claude Code's one session, named `echo 1` and so on.
fn store_steps(home: &Home, numbers: std::ops::RangeInclusive<u32>) {
    let harmless = decision_on(HARMLESS);
    for number in numbers {
        let command = format!("echo {number}");
        let action = Some(Action::Shell {
            command,
            dialect: Dialect::Bash,
        });
        store(
            home,
            0,
            Decided {
                action,
                project: Some(home.project.clone()),
                ..harmless.clone()
            },
        );
    }
}

#[test]
fn in_chromium_the_page_works_and_agent_text_stays_text() {
    let home = Home::new();
    home.write("~/.claude/settings.json", "{}");
    assert_eq!(home.run(&["install", "claude-code"]).status, 0);
    home.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    let hostile =
        "echo '<script>document.title=1</script><img src=x onerror=document.title=1>\u{202e}'";
    let other_session = json!({"session_id": "<img src=x>"});
    home.hook(
        Codex,
        &with(home.shell_event(Codex, hostile), other_session),
    );
    home.run_call(HELD);
    home.shell(HELD);
    home.shell(DENIED);
    play(&home, "basics");
}

#[test]
fn in_chromium_a_long_session_opens_around_the_call_and_stays_in_the_address() {
    let home = Home::new();
    home.write("cart.rs", "old <b>\n");
    home.really_run("echo new > cart.rs");
    home.really_run("echo PORT=1 >> .env");
    store_steps(&home, 3..=699);
    home.shell(DENIED);
    store_steps(&home, 701..=2000);
    play(&home, "longSession");
}

#[test]
fn in_chromium_every_rule_is_listed_with_its_advice_and_commands() {
    let rule = |number| {
        format!(
            "[[rule]]\nid = 'team.a-rule-with-a-rather-long-name-{number}'\neffect = 'run'\nwhen.program = 'tool{number}'\nverdict = 'ask'\n"
        )
    };
    let home = Home::with_policy(&String::from_iter((1..=13).map(rule)));
    for number in [1, 1].into_iter().chain(1..=13) {
        home.run_call(&format!("tool{number}"));
    }
    for _ in 0..5 {
        home.hook(Codex, &home.shell_event(Codex, "git push --force"));
    }
    for _ in 0..4 {
        home.shell(DENIED);
    }
    play(&home, "rules");
}

#[test]
fn in_chromium_every_call_can_be_found_and_banners_lead_to_theirs() {
    let home = Home::new();
    let event = |changes| with(home.shell_event(ClaudeCode, "./unjudged"), changes);
    home.hook(
        ClaudeCode,
        &event(json!({"hook_event_name": "SessionStart"})),
    );
    crate::threats::returns(&home, ClaudeCode, SECRET);
    home.hook(
        ClaudeCode,
        &event(json!({"hook_event_name": "PostToolUse", "tool_response": {}})),
    );
    let write = json!({"file_path": home.path("~/notes/todo.md"), "content": ""});
    home.hook(
        ClaudeCode,
        &event(json!({"tool_name": "Write", "tool_input": write})),
    );
    home.shell("echo red green");
    home.shell("echo green red");
    play(&home, "search");
}

#[test]
fn in_chromium_health_tells_where_a_real_proof_was_made_and_how_much_was_checked() {
    let Some(clients) = tool(".clients/node_modules/.bin").filter(|_| has_bubblewrap()) else {
        return;
    };
    let mut home = Home::new();
    assert_eq!(
        home.run_as_script(&["install", "codex", "--trust"]).status,
        0
    );
    let mut prove = home.command("bwrap");
    prove.env("PATH", format!("{}:/usr/bin:/bin", clients.display()));
    prove.args("--dev-bind / / --unshare-net --unshare-pid --proc /proc".split(' '));
    feed(prove.args([BINARY, "prove", "codex"]), b"").assert_mentions(&["  ENFORCED\n"]);
    play(&home, "provedHere");

    store_steps(&home, 1..=1000);
    home.sh("git init -q ../other");
    home.project = home.path("~/other");
    play(&home, "provedElsewhere");
}

#[test]
fn in_chromium_periods_are_those_of_report_and_dates_those_of_the_browser() {
    let home = Home::new();
    let harmless = decision_on(HARMLESS);
    store_at(
        &home,
        "2020-03-01T20:00:00Z".parse().unwrap(),
        harmless.clone(),
    );
    let day = 24 * 60;
    for minutes_ago in [7 * day + 20, 7 * day - 20, day + 20, day - 20, 0] {
        store_at(
            &home,
            Timestamp::now() - SignedDuration::from_mins(minutes_ago),
            harmless.clone(),
        );
    }
    play(&home, "times");
}

#[test]
fn in_chromium_loaded_rows_outlast_a_hidden_tab() {
    let home = Home::new();
    store_steps(&home, 1..=120);
    play(&home, "hiddenTab");
}

#[test]
fn in_chromium_an_empty_log_shows_no_calls() {
    play(&Home::new(), "empty");
}
