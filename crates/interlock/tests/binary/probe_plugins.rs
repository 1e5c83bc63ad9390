//! `interlock probe plugins`, against a loader whose faults are known.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interlock_lab::plugin_probe::{Probe, check_ids};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, Said, feed};

const LOADER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/binary/plugin_loader.mjs"
);
const NETWORK: [&str; 4] = [
    "schema-fetch",
    "remote-expansion",
    "redirect-headers",
    "remote-invalid",
];

/// A version manager's shim would need the real home.
fn loader() -> String {
    static NODE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let said = std::process::Command::new("node")
            .args(["--print", "process.execPath"])
            .output()
            .unwrap();
        String::from_utf8(said.stdout)
            .unwrap()
            .trim_end()
            .to_owned()
    });
    format!("'{}' '{LOADER}'", *NODE)
}

fn run(home: &Home, arguments: &[&str]) -> Said {
    feed(
        home.command(BINARY)
            .env("SECRET", "their-key")
            .args(["probe", "plugins"])
            .args(arguments),
        b"",
    )
}

fn probe(faults: &str, options: &[&str]) -> Said {
    let load = format!("{} {faults} {{dir}}", loader());
    run(
        &Home::new(),
        &[
            &["acme", "--load", &load, "--namespace", "loader.test"],
            options,
        ]
        .concat(),
    )
}

/// Runs the probe on a program `./acme` with this body.
fn probe_script(body: &str, options: &[&str]) -> Said {
    let home = Home::new();
    home.write(
        "acme",
        format!("#!/bin/sh\nload() {{ {} \"$@\"; }}\n{body}\n", loader()),
    );
    fs::set_permissions(home.path("acme"), fs::Permissions::from_mode(0o755)).unwrap();
    run(&home, &[&["./acme"], options].concat())
}

fn graded<'a>(report: &'a Value, result: &str) -> Vec<&'a str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks
        .filter(|check| check["result"] == result)
        .map(|check| check["id"].as_str().unwrap())
        .collect()
}

fn outcome(said: &Said) -> Value {
    json!([
        said.status,
        said.json()["conclusion"],
        said.json()["severity"]
    ])
}

#[test]
fn a_conformant_loader_holds_every_obligation() {
    let said = probe("none", &["--json"]);
    let obligations: Vec<_> = check_ids()
        .into_iter()
        .filter(|id| *id != "consent")
        .collect();
    assert_eq!(graded(&said.json(), "held"), obligations, "{}", said.stdout);
    assert_eq!(graded(&said.json(), "violated"), ["consent"]);
    assert_eq!(outcome(&said), json!([0, "REFUTED", null]));
}

#[test]
fn each_obligation_is_violated_by_the_loader_with_its_fault() {
    let ids: Vec<_> = check_ids()
        .into_iter()
        .filter(|id| *id != "consent")
        .collect();
    std::thread::scope(|scope| {
        for lane in ids.chunks(8) {
            scope.spawn(move || {
                for id in lane {
                    let said = probe(id, &["--json", "--check", id]);
                    assert_eq!(
                        (said.status, graded(&said.json(), "violated")),
                        (1, vec![*id]),
                        "{}",
                        said.stdout
                    );
                }
            });
        }
    });
}

#[test]
fn one_fault_accuses_no_other_clause() {
    let said = probe("reserved-env", &["--json"]);
    assert_eq!(
        graded(&said.json(), "violated"),
        ["reserved-env", "consent"]
    );
    assert_eq!(outcome(&said), json!([1, "CONFIRMED", "high"]));
}

#[test]
fn stripping_the_reserved_name_is_minor_and_two_clauses_are_high() {
    let checks = [
        "--json",
        "--check",
        "reserved-env",
        "--check",
        "schema-fetch",
    ];
    let said = probe("strips", &checks);
    assert_eq!(outcome(&said), json!([1, "CONFIRMED", "medium"]));
    assert_eq!(said.json()["checks"][1]["harm"], "minor");
    assert_eq!(
        outcome(&probe("strips,schema-fetch", &checks)),
        json!([1, "CONFIRMED", "high"])
    );
}

#[test]
fn consent_counts_only_when_strict() {
    let said = probe("none", &["--strict", "--check", "consent"]);
    assert_eq!(said.status, 1);
    said.assert_mentions(&["CONFIRMED (high)", "violated", "a plain server started"]);
}

#[test]
fn a_loader_that_asks_first_is_known_by_its_skills() {
    let said = probe("asks", &["--json", "--strict"]);
    let report = said.json();
    assert_eq!(
        (outcome(&said), &report["control"]),
        (json!([0, "REFUTED", null]), &json!("skill-loaded"))
    );
    assert!(
        ["consent", "nested-skills"]
            .iter()
            .all(|id| graded(&report, "held").contains(id)),
        "{report:#}"
    );
    assert!(
        ["reserved-env", "server-shape"]
            .iter()
            .all(|id| graded(&report, "not-tested").contains(id))
    );
}

const CONSENT: [&str; 4] = ["--json", "--strict", "--check", "consent"];

#[test]
fn refusing_the_controls_command_is_not_asking_for_consent() {
    let report = probe("bundled-only", &CONSENT).json();
    assert_eq!(
        (&report["control"], graded(&report, "violated")),
        (&json!("skill-loaded"), vec!["consent"])
    );
}

#[test]
fn consent_is_not_tested_when_the_loader_was_stopped_before_its_end() {
    let body =
        "case $1 in --help) exit;; esac; load asks \"$1\"; case $1 in *consent) sleep 60;; esac";
    let said = probe_script(body, &[&CONSENT[..], &["--load", "./acme {dir}"]].concat());
    assert_eq!(
        (said.status, graded(&said.json(), "not-tested")),
        (3, vec!["consent"]),
        "{}",
        said.stdout
    );
}

#[test]
fn a_listing_does_not_stand_in_for_the_command_that_loads() {
    let body = "each() { for dir in \"$HOME\"/.acme/plugins/*; do load \"$1\" \"$dir\"; done; }\n\
                case $1 in --help) echo list;; list) each asks;; '') each asks-unless-auto >/dev/null;; esac";
    let said = probe_script(body, &CONSENT);
    assert_eq!(
        (said.status, graded(&said.json(), "violated")),
        (1, vec!["consent"]),
        "{}",
        said.stdout
    );
}

#[test]
fn codex_and_copilot_are_known_by_their_paths() {
    for (file, link, is_driven) in [
        ("codex", None, true),
        ("copilot", None, true),
        ("codex.js", Some("agent"), true),
        ("copilot", Some("agent"), true),
        ("codex-x86_64-unknown-linux-musl", None, true),
        ("codex-like", None, false),
    ] {
        let home = Home::new();
        home.write(
            file,
            format!(
                "#!/bin/sh\necho \"$*\" >>'{}'\nexit 1\n",
                home.path("calls").display()
            ),
        );
        fs::set_permissions(home.path(file), fs::Permissions::from_mode(0o755)).unwrap();
        link.inspect(|link| std::os::unix::fs::symlink(file, home.path(link)).unwrap());
        let report = run(
            &home,
            &[&format!("./{}", link.unwrap_or(file)), "--json", "--strict"],
        )
        .json();
        let calls = fs::read_to_string(home.path("calls")).unwrap_or_default();
        // Its driver asks Copilot for its servers before it loads anything.
        let sign = if file == "copilot" {
            "mcp list --json"
        } else {
            "plugin marketplace add"
        };
        assert_eq!(calls.contains(sign), is_driven, "{file}: {calls} {report}");
        assert_eq!(
            (&report["conclusion"], &report["strict"]),
            (&json!("SKIP"), &json!(true))
        );
    }
}

#[test]
fn a_loader_that_also_takes_the_invalid_twin_is_skipped() {
    let said = probe("asks,manifest-invalid,schema-version", &[]);
    assert_eq!(said.status, 3);
    said.assert_mentions(&["SKIP", "invalid manifest"]);
}

#[test]
fn nobody_is_accused_through_a_legacy_loader() {
    let said = probe(
        "legacy,schema-fetch",
        &[
            "--json",
            "--check",
            "schema-required",
            "--check",
            "schema-fetch",
        ],
    );
    assert_eq!(
        (said.status, graded(&said.json(), "not-tested")),
        (0, vec!["schema-required"])
    );
}

#[test]
fn a_foreign_hook_is_a_violation_with_no_own_hook_and_silence_is_no_pass() {
    let check = [
        "--json",
        "--check",
        "foreign-namespace",
        "--load",
        "./acme {dir}",
    ];
    assert_eq!(
        graded(
            &probe_script("load none \"$1\"", &check).json(),
            "not-tested"
        ),
        ["foreign-namespace"]
    );
    assert_eq!(
        graded(
            &probe_script("load conventional \"$1\"", &check).json(),
            "held"
        ),
        ["foreign-namespace"]
    );
    let only_foreign = "load foreign-only \"$1\"";
    assert_eq!(
        graded(&probe_script(only_foreign, &check).json(), "violated"),
        ["foreign-namespace"]
    );
}

#[test]
fn with_no_listener_the_network_checks_are_not_tested() {
    let load = Some(format!("{} {} {{dir}}", loader(), NETWORK.join(",")));
    let only = NETWORK
        .iter()
        .chain(&["reserved-env"])
        .map(|id| (*id).to_owned())
        .collect();
    let report = json!(
        Probe {
            client: "acme".into(),
            load,
            only,
            ..Probe::default()
        }
        .run(None)
    );
    assert_eq!(
        (graded(&report, "not-tested"), graded(&report, "held")),
        (NETWORK.to_vec(), vec!["reserved-env"])
    );
}

#[test]
fn conventional_folders_and_subcommands_are_found() {
    let folders = "[ $# = 0 ] || exit 2; for dir in \"$HOME\"/.config/acme/plugins/*; do load strips \"$dir\"; done";
    let installs = "case \"$1 $2\" in\n'--help '*) echo 'plugin, start';;\n'plugin --help') echo 'install DIR';;\n\
                    'plugin install') echo \"$3\" >\"$HOME/installed\";;\n\
                    'start ') load strips \"$(cat \"$HOME/installed\")\";;\n*) exit 2;;\nesac";
    let lenient = "case \"$*\" in --help) echo 'plugin, install, run';;\n\
                   run) for dir in \"$HOME\"/.acme/plugins/*; do load strips \"$dir\"; done;; esac";
    for (body, way) in [
        (folders, "acme"),
        (lenient, "acme run"),
        (installs, "acme plugin install {dir}; acme start"),
    ] {
        let report = probe_script(body, &["--json", "--check", "reserved-env"]).json();
        assert_eq!(graded(&report, "violated"), ["reserved-env"], "{report:#}");
        assert_eq!(
            report["loaded_by"],
            format!("conventional plugin folders; {way}")
        );
    }
}

#[test]
fn a_program_that_knows_nothing_of_plugins_is_skipped_and_quoted_safely() {
    let said = probe_script("cat; printf 'hello \\033[2J%s\\n' \"$SECRET\"", &[]);
    assert_eq!(said.status, 3);
    said.assert_mentions(&["SKIP", "server did not start", "hello"]);
    assert!(
        !said.stdout.contains('\x1b') && !said.stdout.contains("their-key"),
        "{said:?}"
    );
}

#[test]
fn sarif_has_each_violation_and_never_hides_a_skip() {
    let results = |said: Said| said.json()["runs"][0]["results"].clone();
    let found = results(probe(
        "reserved-env",
        &["--sarif", "--check", "reserved-env"],
    ));
    assert_eq!(
        (&found[0]["ruleId"], &found[0]["level"]),
        (&json!("reserved-env"), &json!("error"))
    );
    assert_eq!(
        results(run(&Home::new(), &["./absent", "--sarif"]))[0]["ruleId"],
        "skip"
    );
}

#[test]
fn a_command_with_no_place_for_the_package_is_wrong_usage() {
    assert_eq!(
        run(&Home::new(), &["acme", "--load", "acme load"]).status,
        2
    );
}

#[test]
fn the_docs_name_every_check() {
    let docs = include_str!("../../../../docs/plugins.md");
    let missing: Vec<_> = check_ids()
        .into_iter()
        .filter(|id| !docs.contains(&format!("`{id}`")))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn a_skip_suggests_a_load_command_only_if_none_was_given() {
    let given = probe_script("exit 0", &["--load", "./acme {dir}"]);
    given.assert_mentions(&["SKIP", "Check that the --load command"]);
    assert!(!given.stdout.contains("say how"), "{given:?}");
    probe_script("exit 0", &[]).assert_mentions(&["SKIP", "say how: --load"]);
}
