//! The texts that rules read in a hook's event.

use interlock_threats::mapping::{Input, Json, failure_text};

fn output(tool: &str, input: &str, response: &str) -> String {
    Input::new(tool, Some(&Json::parse(input).unwrap()))
        .output_text(&Json::parse(response).unwrap())
}

#[test]
fn args_are_spelled_as_javascript_spells_them() {
    for (given, args) in [
        (
            r#"{ "b": 1, "10": 2, "a": 3, "2": 4, "02": 5, "b": 6 }"#,
            r#"{"2":4,"10":2,"b":6,"a":3,"02":5}"#,
        ),
        (
            "[1.0, -0, 1E3, 1e21, 1.5e-7, 0.000001, 1e999]",
            "[1,0,1000,1e+21,1.5e-7,0.000001,null]",
        ),
        (
            "[12345678901234567890, true, null, {}, []]",
            "[12345678901234567000,true,null,{},[]]",
        ),
        (r#""\u0041\/\u000a\u001B\ud83d\ude00""#, r#""A/\n\u001b😀""#),
        (
            r#"{"\uDC00":"a\uD800b\ud800"}"#,
            r#"{"\udc00":"a\ud800b\ud800"}"#,
        ),
    ] {
        assert_eq!(
            Input::new("Bash", Some(&Json::parse(given).unwrap()))
                .call()
                .args,
            args
        );
    }
    assert_eq!(Input::new("Bash", None).call().args, "{}");
}

#[test]
fn output_is_its_strings_in_order_without_labels_echoes_or_binary_data() {
    let read = r#"{"type":"text","file":{"filePath":"/a","content":"one\ntwo","numLines":2}}"#;
    assert_eq!(output("Read", r#"{"file_path":"/a"}"#, read), "one\ntwo");
    assert_eq!(output("Write", "{}", read), "");
    assert_eq!(
        output(
            "Bash",
            "{}",
            r#"{"stdout":"z","stderr":"a","x":"","gitOperation":{"k":"v"}}"#
        ),
        "z\na"
    );
    assert_eq!(
        output(
            "Bash",
            "{}",
            r#"{"stdout":"data:image/png;base64,AA==","isImage":true}"#
        ),
        ""
    );
    let blocks =
        r#"[{"type":"image","data":"AAAA"},{"type":"obey me","data":"kept","_meta":{"k":"v"}}]"#;
    assert_eq!(output("mcp__a__b", "{}", blocks), "obey me\nkept");
}

#[test]
fn neither_nesting_nor_half_a_pair_hides_output() {
    assert_eq!(output("Read", "{}", r#""a\ud800b""#), "a\u{fffd}b");
    assert!(
        output(
            "Read",
            "{}",
            &format!(r#"{}"hidden"{}"#, "[".repeat(50_000), "]".repeat(50_000))
        )
        .contains("hidden")
    );
}

#[test]
fn failure_is_read_without_the_hosts_heading() {
    assert_eq!(
        failure_text("Exit code 137\n[Request interrupted by user for tool use]\nsaid"),
        "said"
    );
    assert_eq!(failure_text("Exit code 1"), "");
    assert_eq!(
        failure_text("Exit code 1 is fine\nsaid"),
        "Exit code 1 is fine\nsaid"
    );
}
