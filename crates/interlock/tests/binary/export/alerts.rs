//! The alerts besides denials and contradictions.

use interlock_core::Runtime::ClaudeCode;
use serde_json::json;

use super::server::Server;
use super::{SETTINGS, destination, send};
use crate::fleet::guarded;
use crate::support::{DENIED, Home, SECRET, USER_POLICY, with};

fn watched(more: &str) -> (Home, Server) {
    let server = Server::start(vec![]);
    let home = guarded();
    home.write(SETTINGS, destination("webhook", &server.url()) + more);
    assert_eq!(alerts(&home, &server), [""; 0]);
    (home, server)
}

/// The kinds of those that a run sends. A second run must send none.
fn alerts(home: &Home, server: &Server) -> Vec<String> {
    assert_eq!(send(home, &[]).status, 0);
    let bodies: Vec<_> = server.taken().iter().map(|it| it.json()).collect();
    assert!(!format!("{bodies:?}").contains(SECRET));
    assert_eq!((send(home, &[]).status, server.taken().len()), (0, 0));
    bodies
        .iter()
        .map(|it| it["alert"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_command_that_loosens_raises_one_alert() {
    let (home, server) = watched("");
    let allow = [
        "allow",
        "git.force-push",
        "--reason",
        "Mine",
        "--expires",
        "2d",
    ];
    for (command, expected) in [
        (&allow[..], &["exception"][..]),
        (&["mode", "observe"], &["observe"]),
        (&["mode", "enforce"], &[]),
        (&["allow", "--remove", "1"], &[]),
        (&["uninstall"], &["uninstall"]),
    ] {
        assert_eq!(home.run_at_terminal(command, "y").status, 0);
        assert_eq!(alerts(&home, &server), expected, "{command:?}");
    }
}

#[test]
fn each_edit_by_hand_that_loosens_raises_one_alert_each_time_that_it_is_made() {
    let (home, server) = watched("");
    for (policy, expected) in [
        (
            "[[exception]]\nrule = 'secret.show'\nreason = 'Mine'",
            "exception",
        ),
        ("[verdicts]\n'secret.show' = 'pass'", "exception"),
        (
            "[[rule]]\nid = 'secret.show'\neffect = 'publish'\nverdict = 'deny'",
            "exception",
        ),
        ("mode = 'observe'", "observe"),
    ] {
        for _ in 0..2 {
            home.write(USER_POLICY, policy);
            assert_eq!(alerts(&home, &server), [expected], "{policy}");
            home.write(USER_POLICY, "");
            assert_eq!(alerts(&home, &server), [""; 0]);
        }
    }
    home.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    home.shell("true");
    assert_eq!(alerts(&home, &server), ["uninstall"]);
}

#[test]
fn a_secret_raises_an_alert_only_if_it_reached_the_model() {
    let (home, server) = watched("alerts = ['exposure']");
    home.shell(DENIED);
    for (policy, expected) in [("", &[][..]), ("mode = 'observe'", &["exposure"])] {
        home.write(USER_POLICY, policy);
        let call = home.shell_event(ClaudeCode, "./status");
        home.hook(ClaudeCode, &call);
        let output = json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": SECRET}});
        home.hook(ClaudeCode, &with(call, output));
        assert_eq!(alerts(&home, &server), expected);
    }
}
