//! Each recipe is followed as it is written, and must do what it says. That for CI needs a real
//! agent, and is in `real_clients`.

use std::fs;

use interlock_core::Runtime::ClaudeCode;
use interlock_core::Verdict::{Ask, Deny, Pass};
use serde_json::json;

use super::page::Page;
use super::repository;
use crate::export::server::Server;
use crate::export::{SETTINGS, otlp_json};
use crate::support::{DENIED, HARMLESS, Home, Said, USER_POLICY, at_terminal, with};
use crate::workspace::{EDIT, with_sibling};

/// The blocks under a heading, which must be exactly `N`.
fn blocks<const N: usize>(heading: &str) -> [String; N] {
    let path = repository().join("docs/recipes.md");
    let text = fs::read_to_string(&path).unwrap();
    let recipe = text
        .split("\n## ")
        .find(|it| it.starts_with(heading))
        .unwrap();
    let blocks = Page::parse(&path, recipe).blocks.into_iter();
    Vec::from_iter(blocks.map(|block| block.text))
        .try_into()
        .unwrap()
}

/// At a person's terminal, with a yes to each question.
#[track_caller]
fn follow(home: &Home, script: &str) -> Said {
    let said = at_terminal(&home.script(script), "y");
    assert_eq!(said.status, 0, "{said:?}");
    said
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap()
}

#[test]
fn sibling_repositories() {
    let [policy, approve] = blocks("Sibling repositories");
    let home = with_sibling();
    assert_eq!(home.shell(EDIT).verdict(), Ask);
    follow(&home, &approve.replace("ID", &home.last_id()));
    assert_eq!(home.shell("touch ~/billing/b").verdict(), Pass);

    let home = with_sibling();
    home.write(USER_POLICY, policy);
    let verdicts = [EDIT, "cat ~/billing/.env", "git -C ~/billing checkout ."];
    assert_eq!(
        verdicts.map(|it| home.shell(it).verdict()),
        [Pass, Deny, Ask]
    );
}

#[test]
fn dev_databases() {
    let [allow, policy, check] = blocks("Dev databases");
    let home = Home::new();
    let verdicts = |commands: [&str; 3]| commands.map(|it| home.shell(it).verdict());
    let local = [
        "dropdb shop_test",
        "rails db:reset",
        "docker compose down -v",
    ];
    assert_eq!(verdicts(local), [Pass, Ask, Ask]);
    follow(&home, &allow);
    assert_eq!(verdicts(local), [Pass; 3]);

    let remote = [
        "dropdb -h devbox shop_development",
        "psql -h db1.example.com -c 'update a set b = 1 where id = 7'",
        "dropdb -h db2.example.com shop",
    ];
    assert_eq!(verdicts(remote), [Ask, Pass, Ask]);
    home.write(USER_POLICY, policy + &read(&home, USER_POLICY));
    assert_eq!(verdicts(remote), [Pass, Ask, Ask]);
    follow(&home, &check).assert_mentions(&["PASS", "environment=local"]);
}

#[test]
fn overnight_runs() {
    let [policy, slack, morning] = blocks("Overnight runs");
    let with_webhook = Home::with_policy("notify = ['webhook']");
    with_webhook.write(SETTINGS, slack);
    assert!(
        !with_webhook
            .run(&["doctor"])
            .stdout
            .contains("Nobody is notified")
    );

    // The hook has no `PATH` here, so no real desktop is notified.
    let home = Home::with_policy(&policy);
    assert_eq!(home.shell("npm publish").verdict(), Deny);
    home.really_run("echo done > report.md");
    follow(&home, &morning).assert_mentions(&["report.md", "npm publish", "Approved"]);
    assert_eq!(home.shell("npm publish").verdict(), Pass);
}

#[test]
fn getting_work_back() {
    let [undo] = blocks("Getting work back");
    let home = Home::new();
    home.sh("git add .; git commit -qm one; echo 'my plan' >plan.md; mkdir build; cp /bin/rm build/tidy");
    home.really_run("build/tidy plan.md");
    assert!(!home.path("plan.md").exists());
    follow(&home, &undo).assert_mentions(&["build/tidy", "+my plan"]);
    assert_eq!(read(&home, "plan.md"), "my plan\n");
}

#[test]
fn dotfiles() {
    let [allow, new_machine] = blocks("Dotfiles");
    let home = Home::new();
    home.sh("git init -q ~/dotfiles; cd ~/dotfiles; mkdir -p ~/.claude ~/.config/interlock; echo '{}' >claude.json; touch .bashrc policy.toml
             ln -s $PWD/.bashrc ~; ln -s $PWD/claude.json ~/.claude/settings.json; ln -s $PWD/policy.toml ~/.config/interlock");
    let there = json!({"cwd": home.path("~/dotfiles"), "session_id": "there"});
    let edit = |file| {
        let call = home.shell_event(ClaudeCode, &format!("echo >>{file}"));
        home.hook(ClaudeCode, &with(call, there.clone())).verdict()
    };
    assert_eq!(
        [".bashrc", "claude.json", "policy.toml"].map(edit),
        [Pass, Ask, Ask]
    );

    follow(&home, &allow);
    let verdicts = ["echo >>~/.zshrc", "echo >>~/.bashrc"].map(|it| home.shell(it).verdict());
    assert_eq!(verdicts, [Pass, Ask]);
    // Agents that happen to be on this machine's `PATH` must not take part.
    follow(&home, &format!("PATH=${{PATH%%:*}}\n{new_machine}")).assert_mentions(&["ENFORCING"]);
    assert!(read(&home, "~/dotfiles/claude.json").contains("hook claude-code"));
    assert!(read(&home, "~/dotfiles/policy.toml").contains(".zshrc"));
}

#[test]
fn an_incident() {
    let [look, repair] = blocks("An incident");
    let home = Home::new();
    home.write("src/billing/rates.rs", "mine\n");
    home.really_run("echo theirs > src/billing/rates.rs");
    home.run_call("curl https://example.com/rates");
    home.shell(DENIED);
    follow(&home, &look).assert_mentions(&["src/billing/rates.rs", "example.com", DENIED]);
    follow(&home, &repair);
    assert_eq!(read(&home, "src/billing/rates.rs"), "mine\n");
    assert_eq!(home.run(&["audit", "--verify", "../incident"]).status, 0);
}

#[test]
fn a_rollout() {
    let [floor, export, install, review] = blocks("A rollout");
    let lead = Home::new();
    lead.write("stage/etc/interlock/policy.toml", &floor);
    lead.write("stage/etc/interlock/export.toml", &export);
    follow(&lead, &install);
    let hooks = read(
        &lead,
        "stage/etc/claude-code/managed-settings.d/interlock.json",
    );
    let timer = read(&lead, "stage/etc/systemd/user/interlock-export.service");
    assert!(
        [hooks, timer]
            .iter()
            .all(|it| it.contains("/usr/local/bin/interlock"))
    );

    let laptop = crate::fleet::guarded();
    let collector = Server::start(vec![]);
    laptop.write(
        SETTINGS,
        export.replace("https://collector.example.com:4318", &collector.url()),
    );
    laptop.shell(HARMLESS);
    laptop.run(&["export", "--send"]);
    let stored = collector
        .taken()
        .into_iter()
        .map(|it| otlp_json::of_protobuf(&it.body) + "\n");
    lead.write("exports/logs.json", String::from_iter(stored));
    lead.write("laptops.csv", "dev-17\n");
    lead.write(
        "next.toml",
        floor + "[[rule]]\nid = 'no-echo'\neffect = 'run'\nverdict = 'ask'",
    );
    let said = at_terminal(&lead.script(&format!("set +e\n{review}")), "y");
    said.assert_mentions(&["1 fine", "dev-17", "no-echo"]);
}
