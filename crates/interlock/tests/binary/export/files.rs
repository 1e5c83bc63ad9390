//! `export` to files.

use std::fs;

use interlock_core::Runtime;
use serde_json::json;

use super::{contradict, segments, stored_lines, tool};
use crate::support::{DENIED, HARMLESS, HELD, Home, feed, with};

#[test]
fn jsonl_is_the_stored_bytes_and_damage_hides_nothing_else() {
    let home = Home::new();
    home.shell(HARMLESS);
    home.shell(DENIED);
    let whole = stored_lines(&home).join("\n") + "\n";
    let said = home.run(&["export"]);
    assert_eq!((said.status, &said.stdout), (0, &whole));
    assert_eq!(home.run(&["export", "--since", "2999-01-01"]).stdout, "");

    let first = &segments(&home)[0];
    fs::write(
        first,
        format!("junk\n{}", fs::read_to_string(first).unwrap()),
    )
    .unwrap();
    let said = home.run(&["export"]);
    assert_eq!((said.status, &said.stdout), (1, &whole));
    said.assert_mentions(&[".jsonl:1"]);
}

#[test]
fn csv_keeps_formulas_as_text_in_every_column() {
    let home = Home::new();
    let event = home.shell_event(Runtime::ClaudeCode, "=SUM(1,\"2\")\n+3");
    home.hook(
        Runtime::ClaudeCode,
        &with(event, json!({"session_id": "@one"})),
    );
    let said = home.run(&["export", "--format", "csv"]);
    let mut table = csv::Reader::from_reader(said.stdout.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        table.deserialize().map(Result::unwrap).collect();
    let [row] = &rows[..] else { panic!("{said:?}") };
    assert_eq!(
        [&row["action"], &row["session"], &row["seq"]],
        [r#"'=SUM(1,"2")\n+3"#, "'@one", "1"]
    );
}

#[test]
fn sarif_lists_what_was_stopped_and_conforms_to_its_schema() {
    let home = Home::new();
    let empty = home.run(&["export", "--format", "sarif"]).stdout;
    home.shell(HARMLESS);
    home.shell(&format!(
        "{HELD} # [click](https://elsewhere.example) {{0}}"
    ));
    contradict(&home);
    let said = home.run(&["export", "--format", "sarif"]);
    let log = said.json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|it| &it["level"]).collect::<Vec<_>>(),
        ["warning", "error", "error"]
    );
    assert_eq!(results[2]["ruleId"], "interlock.denied-but-ran");
    let message = results[0]["message"]["text"].as_str().unwrap();
    assert!(
        message.ends_with(r"\[click\](https://elsewhere.example) {{0}}"),
        "{message}"
    );

    // What GitHub requires beyond the schema.
    for result in results {
        let place = &result["locations"][0]["physicalLocation"];
        assert!(
            !place["artifactLocation"]["uri"]
                .as_str()
                .unwrap()
                .starts_with("file:")
        );
        assert_eq!(place["region"]["startLine"], 1);
        assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    }
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        ".env"
    );
    for rule in log["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap()
    {
        assert!(rule["help"]["text"].is_string() && rule["fullDescription"]["text"].is_string());
    }

    let Some(modules) = tool("scripts/sarif/node_modules") else {
        return;
    };
    let validate = |log: &str| {
        let mut node = home.command("node");
        node.env("PATH", std::env::var_os("PATH").unwrap())
            .arg(modules.with_file_name("validate.js"));
        feed(&mut node, log.as_bytes())
    };
    for log in [&empty, &said.stdout] {
        let checked = validate(log);
        assert_eq!(checked.status, 0, "{checked:?}");
    }
    validate(&said.stdout.replace("\"warning\"", "\"grave\""))
        .assert_mentions(&["level must be equal"]);
}
