//! What switches off the hook in pi, Qwen Code and Cline.

use interlock_agents::health::Severity::{Doubt, Off};
use interlock_core::Runtime::{Cline, Pi, Qwen};
use serde_json::json;

use crate::health::Fake;

const PI_SETTINGS: &str = "~/.pi/agent/settings.json";
const QWEN_PROJECT: &str = ".qwen/settings.json";

#[test]
fn a_fresh_install_is_sound() {
    for runtime in [Pi, Qwen, Cline] {
        Fake::installed(runtime).assert_sound();
    }
}

#[test]
fn pi_leaves_out_an_extension_that_its_settings_or_an_ignore_file_exclude() {
    let listing =
        |entries: &[&str]| Fake::installed(Pi).with(PI_SETTINGS, json!({"extensions": entries}));
    for entry in ["-./extensions/interlock.js", "!*.js", "!extensions/**"] {
        listing(&[entry]).assert_finds(Off, PI_SETTINGS, "extensions");
    }
    listing(&["!*.js", "+extensions/interlock.js", "-builtin:mcp"]).assert_sound();

    let index = "~/.pi/agent/extensions/index.ts";
    Fake::installed(Pi)
        .with(index, "")
        .assert_finds(Off, index, "no other");

    let list = "~/.pi/agent/extensions/.gitignore";
    Fake::installed(Pi)
        .with(list, "*\r\n")
        .assert_finds(Off, list, "skips");
    Fake::installed(Pi)
        .with(list, "*\n!interlock.js\n")
        .assert_sound();
    Fake::installed(Pi)
        .running("pi -ne")
        .assert_finds(Off, "process", "-ne");
}

#[test]
fn pi_loads_a_projects_extension_by_the_nearest_decision_on_trust() {
    let file = "~/.pi/agent/trust.json";
    let project = Fake::installed_in_project(Pi);
    project.assert_finds(Off, file, "not trusted");
    project
        .clone()
        .with(file, json!({"/home/dev": true}))
        .assert_sound();
    project
        .with(file, json!({"/home/dev": true, "/home/dev/shop": false}))
        .assert_finds(Off, file, "not trusted");
}

#[test]
fn a_project_switches_qwens_hooks_off_by_a_setting_or_a_variable() {
    let installed = || Fake::installed(Qwen);
    let all_off = installed().with(QWEN_PROJECT, json!({"disableAllHooks": true}));
    all_off.assert_finds(Off, QWEN_PROJECT, "disableAllHooks");
    let folder = Qwen.profile().settings.managed_here();
    all_off
        .with(
            &format!("{folder}/settings.json"),
            json!({"disableAllHooks": false}),
        )
        .assert_sound();

    installed()
        .with(QWEN_PROJECT, json!({"env": {"QWEN_CODE_SIMPLE": "1"}}))
        .assert_finds(Off, QWEN_PROJECT, "env.QWEN_CODE_SIMPLE");
    installed()
        .with(
            ".env",
            "A=b\r\nexport QWEN_CODE_SAFE_MODE=\"true\" # why\r\n",
        )
        .assert_finds(Off, ".env", "QWEN_CODE_SAFE_MODE");
    installed()
        .with(".env", "QWEN_CODE_SAFE_MODE=0\n# QWEN_CODE_SIMPLE=1\n")
        .assert_sound();
    installed()
        .running("qwen --bare")
        .assert_finds(Off, "process", "--bare");
}

#[test]
fn a_changed_plugin_is_not_trusted_to_work() {
    for (runtime, file) in [
        (Pi, "~/.pi/agent/extensions/interlock.js"),
        (Cline, "~/.cline/plugins/interlock.js"),
    ] {
        Fake::installed(runtime)
            .rewriting(file, |text| format!("{text}}}"))
            .assert_finds(Off, file, "not the plugin");
    }
}

#[test]
fn qwens_speculation_is_a_doubt() {
    Fake::installed(Qwen)
        .with(QWEN_PROJECT, json!({"ui": {"enableSpeculation": true}}))
        .assert_finds(Doubt, QWEN_PROJECT, "ui.enableSpeculation");
}
