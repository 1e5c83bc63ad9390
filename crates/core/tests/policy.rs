//! How layers combine, and what a mistake in a file is told.

#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

use std::path::Path;

use interlock_core::Verdict::{self, Ask, Deny, Pass};
use interlock_core::facts::{Confinement, Facts};
use interlock_core::policy::Layer::{self, Managed, Project, TrustedProject, User};
use interlock_core::policy::{OnError, Policy, Scope, ThreatLane};
use interlock_core::{Analysis, Effect, EffectKind, Target};

const PASS: &str = "verdicts.'git.discard-work' = 'pass'";
const ASK: &str = "verdicts.'git.discard-work' = 'ask'";
const DENY: &str = "verdicts.'git.discard-work' = 'deny'";
const REPLACED: &str = "[[rule]]\nid = 'git.discard-work'\neffect = 'discard'\nverdict = 'pass'";
const EXCEPTED: &str = "[[exception]]\nrule = 'git.discard-work'\nreason = 'mine'\n";
const OBSERVE: &str = "mode = 'observe'";

fn policy(layers: &[(Layer, &str)]) -> Policy {
    let mut policy = Policy::default();
    for (layer, text) in layers.iter() {
        policy.add(*layer, Path::new("policy.toml"), text).unwrap();
    }
    policy
}

/// What an agent is held to when it would lose work in `/home/dev/shop/src/lib.rs`.
fn enforced(layers: &[(Layer, &str)]) -> Verdict {
    let target = Target::Exact("/home/dev/shop/src/lib.rs".to_owned());
    let effects = vec![Effect::new(
        EffectKind::Discard,
        target,
        Facts::NONE.recoverable(false),
    )];
    let scope = Scope {
        home: Path::new("/home/dev"),
        project: Some(Path::new("/home/dev/shop")),
        worktrees: &[],
        command: Some("git reset --hard"),
        now: "2030-06-01T00:00:00Z".parse().unwrap(),
    };
    let policy = policy(layers);
    policy
        .decide(
            &Analysis {
                effects,
                ..Analysis::default()
            },
            &scope,
        )
        .enforced(policy.settings().mode)
}

#[test]
fn every_way_of_loosening_needs_the_person_and_stops_at_the_managed_floor() {
    assert_eq!(enforced(&[]), Ask);
    for loosening in [PASS, REPLACED, EXCEPTED, OBSERVE] {
        assert_eq!(enforced(&[(Project, loosening)]), Ask, "{loosening}");
        for layer in [User, TrustedProject] {
            assert_eq!(enforced(&[(layer, loosening)]), Pass, "{loosening}");
            assert_eq!(
                enforced(&[(Managed, ASK), (layer, loosening)]),
                Ask,
                "{loosening}"
            );
            assert_eq!(
                enforced(&[(Managed, "max_risk = 'low'"), (layer, loosening)]),
                Deny,
                "{loosening}"
            );
        }
    }
}

#[test]
fn any_layer_can_tighten() {
    for layer in [Managed, User, TrustedProject, Project] {
        for tightening in [
            DENY,
            "max_risk = 'medium'",
            &REPLACED.replace("'pass'", "'deny'"),
        ] {
            assert_eq!(
                enforced(&[(layer, tightening)]),
                Deny,
                "{layer}: {tightening}"
            );
        }
        assert_eq!(enforced(&[(layer, "max_risk = 'high'")]), Ask);
    }
    assert_eq!(enforced(&[(User, PASS), (Project, DENY)]), Deny);
    assert_eq!(
        enforced(&[(Managed, "mode = 'enforce'"), (User, OBSERVE)]),
        Ask
    );
}

#[test]
fn a_project_moves_settings_only_towards_strictness() {
    let looser = "cursor.native_ask = true\n[session]\nlabel_minutes = 1\nbreaker_denials = 99\ncall_budget = 99";
    let user = (User, "session.call_budget = 50");
    assert_eq!(
        policy(&[user, (Project, looser)]).settings(),
        policy(&[user]).settings()
    );
    assert_eq!(
        policy(&[user, (TrustedProject, looser)])
            .settings()
            .call_budget,
        Some(99)
    );
    assert_eq!(
        policy(&[user, (Project, "session.call_budget = 5")])
            .settings()
            .call_budget,
        Some(5)
    );
}

#[test]
fn an_exception_holds_only_where_all_its_limits_do() {
    for (limit, verdict) in [
        ("path = 'src'", Pass),
        ("path = '~/shop/**/*.rs'", Pass),
        ("path = 'sr'", Ask),
        ("project = '~/shop'", Pass),
        ("project = '~/shop'\npath = 'docs'", Ask),
        ("command = 'git reset --hard'", Pass),
        ("command = 'git reset'", Ask),
        ("expires = 2030-06-02", Pass),
        ("expires = '2030-05-31T23:00:00Z'", Ask),
    ] {
        assert_eq!(
            enforced(&[(User, &format!("{EXCEPTED}{limit}"))]),
            verdict,
            "{limit}"
        );
    }
}

#[test]
fn a_mistake_is_told_with_its_file_line_and_nearest_word() {
    let rule = |rest: &str| format!("[[rule]]\nid = 'mine'\nverdict = 'ask'\n{rest}");
    for (text, line, problem) in [
        (
            "\nmod = 'observe'".to_owned(),
            2,
            "unknown key `mod`; did you mean `mode`?",
        ),
        (
            "\u{feff}# é\r\n\r\nmode = 'Enforce'\r\n".to_owned(),
            3,
            "unknown value `Enforce`; did you mean `enforce`?",
        ),
        (
            "[session]\ncall_budget = 0".to_owned(),
            2,
            "a whole number above 0",
        ),
        (
            "[verdicts]\n'git.discard' = 'pass'".to_owned(),
            2,
            "did you mean `git.discard-work`?",
        ),
        (
            "[verdicts]\ngit.discard-work = 'pass'".to_owned(),
            2,
            "in quotes",
        ),
        (
            "[verdicts]\n'secret.show' = 'allow'".to_owned(),
            2,
            "pass, ask, deny",
        ),
        ("mode = 'observe\n".to_owned(), 1, "string"),
        (
            "version = 2\nnovelty = 1".to_owned(),
            1,
            "this is policy version 2",
        ),
        (rule("effect = 'delte'"), 4, "did you mean `delete`?"),
        (
            rule("effect = 'write'\nwhen = { plaec = 'home' }"),
            5,
            "did you mean `place`?",
        ),
        (
            rule("effect = 'write'\nwhen = { place = ['home', 'projct'] }"),
            5,
            "did you mean `project`?",
        ),
        (
            rule("effect = 'write'\nwhen = { host = 'x' }"),
            5,
            "`write` effects have no `host`",
        ),
        (rule(""), 1, "`effect`"),
        (rule("effect = 'run'\n").repeat(2), 6, "used twice"),
        (
            format!("{EXCEPTED}expires = '1/2/2030'"),
            4,
            "write 2027-01-31",
        ),
    ] {
        let mut policy = Policy::default();
        let error = policy
            .add(User, Path::new("/p.toml"), &text)
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("/p.toml:{line}: ")) && error.contains(problem),
            "{text:?}: {error}"
        );
        assert!(policy.sources().is_empty());
    }
}

#[test]
fn a_glob_that_can_never_match_is_a_mistake() {
    for (effect, when) in [
        ("fetch", "host = 'https://example.com'"),
        ("run", "program = '/usr/bin/npm'"),
        ("write", "path = '$HOME/**'"),
    ] {
        let text = format!(
            "[[rule]]\nid = 'mine'\neffect = '{effect}'\nwhen = {{ {when} }}\nverdict = 'deny'\n"
        );
        let error = Policy::default()
            .add(User, Path::new("/p.toml"), &text)
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("/p.toml:4: ") && error.contains("can never match"),
            "{error}"
        );
    }
}

#[test]
fn threat_settings_loosen_only_for_the_person_and_stop_at_the_managed_floor() {
    const LOOSE: &str =
        "[threats]\nscan = 'off'\nwarn = 'off'\nblock = 'off'\non_error = 'open'\nmute = ['A']";
    const STRICT: &str = "[threats]\nblock = 'alert'\non_error = 'closed'";
    let threats = |layers: &[(Layer, &str)]| policy(layers).settings().threats;
    assert_eq!(threats(&[(Project, LOOSE)]), threats(&[]));
    let own = threats(&[(User, LOOSE)]);
    assert_eq!(
        (own.scan, own.warn, own.mute.len()),
        (ThreatLane::Off, ThreatLane::Off, 1)
    );
    let tightened = threats(&[(User, LOOSE), (Project, STRICT)]);
    assert_eq!(
        (tightened.scan, tightened.managed_block),
        (ThreatLane::Alert, ThreatLane::Off)
    );

    let held = threats(&[(Managed, STRICT), (User, LOOSE), (TrustedProject, LOOSE)]);
    assert_eq!(
        [held.scan, held.block, held.managed_block],
        [ThreatLane::Alert; 3]
    );
    assert_eq!((held.on_error, held.mute.len()), (OnError::Closed, 0));
    assert_eq!(
        threats(&[(Managed, &format!("{OBSERVE}\n{STRICT}"))]).managed_block,
        ThreatLane::Off
    );
    let slow = Policy::default().add(
        Project,
        Path::new("policy.toml"),
        "threats.timeout_ms = 60000",
    );
    assert!(slow.unwrap_err().to_string().contains("at most 5000"));
}

#[test]
fn a_managed_policy_can_require_confinement_and_lock_its_profile() {
    const REQUIRED: &str = "confine.mode = 'required'";
    const LIFTED: &str = "mode = 'observe'\nconfine.mode = 'off'\n\
         verdicts.'confine.required' = 'pass'\n\
         exception = [{ rule = 'confine.required', reason = 'mine' },\n\
         { rule = 'confine.read', path = '~/.aws', reason = 'mine' },\n\
         { rule = 'secret.show', path = '~/.ssh', reason = 'mine' }]";
    let scope = Scope::new(
        Path::new("/home/dev"),
        None,
        "2030-06-01T00:00:00Z".parse().unwrap(),
    );
    let facts = Facts::NONE.confinement(Confinement::Missing);
    let mut analysis = Analysis::default();
    analysis.push(Effect::new(EffectKind::Confine, Target::Unknown, facts));

    let required = policy(&[(Managed, REQUIRED), (User, LIFTED)]);
    let decision = required.decide(&analysis, &scope);
    assert_eq!(decision.enforced(required.settings().mode), Deny);
    assert_eq!(required.confinement_globs(&scope).len(), 2);

    let locked = format!("{REQUIRED}\nverdicts.'confine.read' = 'deny'");
    let locked = policy(&[(Managed, &locked), (User, LIFTED)]);
    assert_eq!(locked.confinement_globs(&scope), []);
}
