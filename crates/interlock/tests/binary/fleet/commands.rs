//! `verify`, `log`, `report` and `replay` on an export.

use serde_json::{Value, json};

use super::{busy, collected, guarded, printed};
use crate::export::server::Server;
use crate::support::{DENIED, HARMLESS, Home, USER_POLICY};

#[test]
fn verify_checks_an_export_against_a_key_and_a_checkpoint() {
    let home = busy();
    home.run(&["seal", "--out", "kept"]);
    let bare = home.run(&["export"]).stdout;
    let stranger = busy();
    stranger.run(&["seal", "--out", "kept"]);
    home.write(
        "other.pub",
        std::fs::read(stranger.path("kept.pub")).unwrap(),
    );
    let against_kept = ["--checkpoint", "kept", "--key", "kept.pub"];
    let cut = super::without_line(&bare, DENIED);
    for (file, options, status, text) in [
        (&bare, &[][..], 0, "records 1 to 4, unsigned from 1 on"),
        (&bare, &against_kept, 0, "records 1 to 4, all signed"),
        (&cut, &against_kept, 1, "record 4 is missing"),
        (
            &bare.replace(DENIED, HARMLESS),
            &[],
            1,
            "record 4 does not match its hash",
        ),
        (&printed(&home), &["--key", "kept.pub"], 0, "all signed"),
        (
            &printed(&home),
            &["--key", "other.pub"],
            1,
            "it is signed by the key",
        ),
        (&String::new(), &[], 3, "no receipts"),
    ] {
        home.write("a.jsonl", file);
        let said = home.run(&[&["verify", "a.jsonl"], options].concat());
        said.assert_mentions(&[text]);
        assert_eq!(said.status, status, "{said:?}");
    }
}

#[test]
fn log_and_report_say_of_an_export_what_they_say_on_the_machine() {
    let home = busy();
    home.run_call("echo done");
    let stored = collected(&home, &Server::start(vec![]));
    let lead = Home::new();
    lead.write("logs.json", stored.repeat(2));

    let lines = |text: String| -> Vec<Value> {
        text.lines()
            .map(|it| serde_json::from_str(it).unwrap())
            .collect()
    };
    let mut listed = lines(lead.run(&["log", "logs.json", "--json"]).stdout);
    for call in &mut listed {
        assert!(call.as_object_mut().unwrap().remove("machine").is_some());
    }
    assert_eq!(listed, lines(home.run(&["log", "--json"]).stdout));
    assert_eq!(listed[3]["outcome"], "ran");
    let shared = ["report", "--share", "--json"];
    assert_eq!(
        lead.run(&[&shared[..], &["logs.json"]].concat()).json(),
        home.run(&shared).json()
    );
    lead.run(&["report", "logs.json"])
        .assert_mentions(&["4 calls", "By machine"]);
    lead.run(&["log", "logs.json", "--machine", "nobody"])
        .assert_mentions(&["no machine is named nobody"]);
}

#[test]
fn a_new_policy_is_tried_on_calls_whose_machine_is_gone() {
    let home = guarded();
    home.write(USER_POLICY, "[verdicts]\n'secret.show' = 'pass'");
    for command in [
        DENIED,
        HARMLESS,
        "npm install left-pad",
        "cat ~/notes/a",
        "shopctl db wash",
        "cat .gitignore",
    ] {
        home.shell(command);
    }
    let lead = Home::new();
    lead.write("logs.json", collected(&home, &Server::start(vec![])));
    drop(home);
    let changes = |policy: &str| {
        lead.write("new.toml", policy);
        let said = lead.run(&["replay", "--policy", "new.toml", "logs.json", "--json"]);
        assert_eq!(said.json()["calls"], 6, "{said:?}");
        let change = |it: &Value| json!([it["rule"], it["was"], it["verdict"], it["calls"]]);
        Vec::from_iter(
            said.json()["changes"]
                .as_array()
                .unwrap()
                .iter()
                .map(change),
        )
    };
    assert_eq!(changes(""), Vec::<Value>::new());
    assert_eq!(
        changes("lock.rules = true"),
        [json!(["secret.show", "pass", "deny", 1])]
    );
    let rule = |effect, when| {
        format!("[[rule]]\nid = 'new'\neffect = '{effect}'\nwhen = {when}\nverdict = 'ask'")
    };
    for policy in [
        rule("run", "{ program = 'npm', args = ['install'] }"),
        rule("read", "{ path = '.gitignore' }"),
        rule("read", "{ path = '~/notes' }"),
    ] {
        assert_eq!(
            changes(&policy),
            [json!(["new", "pass", "ask", 1])],
            "{policy}"
        );
    }
    let program = "[[program]]\nnames = ['shopctl']\nverbs = [{ when = 'db wash', does = { destroy = 'data' } }]";
    assert_eq!(
        changes(program),
        [json!(["data.destroy", "pass", "ask", 1])]
    );
}
