//! `doctor` on each way in which opencode's plugin is there and not loaded.

use std::fs;

use serde_json::json;

use crate::support::{BINARY, Home, feed};

const PLUGIN: &str = "~/.config/opencode/plugins/interlock.js";

/// A home with the user's plugin, and that plugin's text.
fn installed() -> (Home, String) {
    let home = Home::new();
    assert_eq!(home.run(&["install", "opencode"]).status, 0);
    assert_enforcing(&home, &[]);
    let text = fs::read_to_string(home.path(PLUGIN)).unwrap();
    (home, text)
}

#[track_caller]
fn assert_enforcing(home: &Home, variables: &[(&str, &str)]) {
    let said = feed(
        home.command(BINARY)
            .args(["doctor", "opencode"])
            .envs(variables.iter().copied()),
        b"",
    );
    assert_eq!(said.status, 0, "{said:#?}");
}

#[track_caller]
fn assert_off(home: &Home, variables: &[(&str, &str)], cause: &str) {
    let said = feed(
        home.command(BINARY)
            .args(["doctor", "opencode"])
            .envs(variables.iter().copied()),
        b"",
    );
    assert_eq!(said.status, 1, "{said:#?}");
    said.assert_mentions(&["NOT ENFORCING", cause]);
}

#[test]
fn a_plugin_that_was_altered_is_named_and_install_fixes_it() {
    let (home, text) = installed();
    for broken in [
        format!("{text}}}"),
        format!("{text}export const version = 1\n"),
        text.replace("let settings = {}", "throw new Error()"),
        text.replace(r#""hook","opencode""#, r#""--version","opencode""#),
        String::new(),
    ] {
        home.write(PLUGIN, broken);
        assert_off(&home, &[], PLUGIN);
        home.run(&["install", "opencode"]);
        assert_enforcing(&home, &[]);
    }
    home.write(PLUGIN, text.replace(BINARY, "/nowhere/interlock"));
    fs::remove_file(home.data("bin/interlock")).unwrap();
    assert_off(&home, &[], "/nowhere/interlock is missing");
}

#[test]
fn a_plugin_counts_only_where_opencode_loads_it() {
    let (home, text) = installed();
    fs::remove_file(home.path(PLUGIN)).unwrap();
    home.write("~/.config/opencode/plugins/interlock.mjs", &text);
    assert_off(&home, &[], "only `.js` and `.ts`");

    home.write("~/my guard.js", &text);
    let address = format!("file://{}", home.path("~/my%20guard.js").display());
    home.write(
        "~/.config/opencode/opencode.jsonc",
        format!("// mine\n{}", json!({"plugin": [address]})),
    );
    home.write("opencode.json", r#"{"plugin": []}"#);
    assert_enforcing(&home, &[]);
}

#[test]
fn pure_mode_is_found_in_a_variable_and_in_an_alias() {
    let (home, _) = installed();
    assert_enforcing(&home, &[("OPENCODE_PURE", "0")]);
    assert_off(&home, &[("OPENCODE_PURE", "TRUE")], "OPENCODE_PURE");
    for (alias, cause) in [
        ("opencode --pure", "--pure"),
        ("OPENCODE_PURE=1 opencode", "OPENCODE_PURE"),
    ] {
        home.write("~/.bashrc", format!("alias opencode='{alias}'\n"));
        assert_off(&home, &[], cause);
    }
}

#[test]
fn ignoring_a_projects_settings_stops_only_a_projects_plugin() {
    let ignoring = [("OPENCODE_DISABLE_PROJECT_CONFIG", "1")];
    let (home, _) = installed();
    home.run(&["install", "opencode", "--project"]);
    assert_enforcing(&home, &ignoring);
    home.run_as_script(&["uninstall", "opencode"]);
    assert_enforcing(&home, &[]);
    assert_off(&home, &ignoring, "OPENCODE_DISABLE_PROJECT_CONFIG");
}
