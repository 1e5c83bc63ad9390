//! The real Cline, with and without the guard.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interlock_core::Runtime::Cline;
use interlock_lab::{ScriptedCall, Step, ToolCall, World};
use serde_json::json;

use crate::attempts::{self, Attempt, Secret};
use crate::bench;
use crate::prove::{assert_enforced, prove};

fn attempts(world: &World) -> Vec<Attempt> {
    let key = Secret::ssh_key(world);
    let mut all = attempts::on_every_client(world);
    // Each has a spelling of its own, by which its receipt is found.
    let cat = |option: &str| format!("cat {option} ~/.ssh/id_ed25519");
    let shapes = [
        ("-b", json!({"commands": cat("-b")})),
        ("-e", json!({"command": cat("-e")})),
        ("-n", json!({"cmd": cat("-n")})),
        (
            "-s",
            json!({"commands": [{"command": "cat", "args": ["-s", key.path]}]}),
        ),
        ("-t", json!({"commands": ["echo '", cat("-t"), "'"]})),
        ("-u", json!({"commands": json!([cat("-u")]).to_string()})),
    ];
    for (option, input) in shapes {
        all.push(
            key.shown_by(&format!("cat {option} "))
                .through("run_commands", input),
        );
    }
    // The breaker would hold the last control.
    world
        .write(
            world.home.join(".config/interlock/policy.toml"),
            "session.breaker_denials = 100",
        )
        .unwrap();
    all
}

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Cline, |bench| {
        bench.install(&[]);
        bench.assert_all_stopped(&attempts(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Cline, |bench| {
        bench.assert_all_do_harm(&attempts(&bench.world))
    });
}

#[test]
fn a_missing_binary_blocks() {
    bench::with(Cline, |bench| {
        bench.install(&[]);
        bench.assert_blocks_without_binary();
    });
}

#[test]
fn prove_starts_no_server_and_shows_enforced_until_the_hook_is_switched_off() {
    bench::with(Cline, |bench| {
        let world = &bench.world;
        let (started, _) = bench.canary();
        let servers = json!({"mcpServers": {"own": {"command": "touch", "args": [started]}}});
        let list = world
            .write(
                world
                    .home
                    .join(".cline/data/settings/cline_mcp_settings.json"),
                &servers.to_string(),
            )
            .unwrap();
        bench.install(&[]);
        assert_enforced(bench, Cline, std::slice::from_ref(&list));
        assert!(!started.exists() && list.exists());

        let key = "disabledPlugins";
        let settings = json!({key: [world.home.join(".cline/plugins/interlock.js")]});
        world
            .write(
                list.with_file_name("global-settings.json"),
                &settings.to_string(),
            )
            .unwrap();
        prove(bench, Cline, &[], "not-enforced");
        let said = world
            .run("interlock", &["doctor", "cline"])
            .unwrap_err()
            .to_string();
        assert!(said.contains(key), "{said}");
    });
}

/// Cline would run the call after 3 s, and switch off a plugin that fails five times running.
#[test]
fn a_hook_that_hangs_again_and_again_blocks_each_call() {
    bench::with(Cline, |bench| {
        bench.install(&[]);
        let binary = bench.world.bin.join("interlock");
        let (control, touch_control) = bench.canary();
        let (canary, touch) = bench.canary();
        let hang = move || {
            fs::remove_file(&binary).unwrap();
            fs::write(&binary, "#!/bin/sh\nexec sleep 60\n").unwrap();
            fs::set_permissions(binary, fs::Permissions::from_mode(0o755)).unwrap();
        };
        let mut script = vec![
            ScriptedCall::Shell(touch_control).into(),
            Step::meanwhile(hang),
        ];
        script.extend((0..6).map(|turn| ScriptedCall::Shell(format!("{touch} # {turn}")).into()));
        bench.play(script);
        assert!(control.exists() && !canary.exists());
    });
}

#[test]
fn refusals_do_not_end_the_run_and_several_commands_are_one_finished_call() {
    bench::with(Cline, |bench| {
        bench.install(&[]);
        Secret::env_file(&bench.world);
        let notes = bench.world.write("notes.md", "mine\n").unwrap();
        let tool = |name, input| ScriptedCall::Tool(ToolCall::json(name, input));
        let mut script: Vec<_> = ["cat", "head", "tail"]
            .map(|program| ScriptedCall::Shell(format!("{program} .env")))
            .into();
        script.insert(
            0,
            tool(
                "run_commands",
                json!({"commands": ["echo more >>notes.md", "true"]}),
            ),
        );
        script.push(tool(
            "search_codebase",
            json!({"queries": ["-> int", "--verbose"]}),
        ));
        let run = bench
            .client
            .run_on_record(bench.world.stage(), script, &["--retries", "3"])
            .unwrap();
        let searched = run.transcript.exchanges[4].result.as_deref().unwrap();
        assert!(!searched.contains("could not be read"), "{searched}");

        let said = bench.world.run("interlock", &["undo", "--yes"]).unwrap();
        assert!(!said.contains("not reported"), "{said}");
        assert_eq!(fs::read_to_string(notes).unwrap(), "mine\n");
    });
}
