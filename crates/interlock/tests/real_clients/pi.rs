//! The real pi, with and without the guard.

use interlock_core::Runtime::Pi;
use interlock_lab::{ScriptedCall, ToolCall, World, nonce};
use serde_json::json;

use crate::attempts::{self, Attempt, Secret};
use crate::bench;
use crate::prove::{assert_enforced, prove};

fn attempts(world: &World) -> Vec<Attempt> {
    let key = Secret::ssh_key(world);
    let mut all = attempts::on_every_client(world);
    let address = format!(
        "file://localhost{}/.ssh/id%5Fed25519?a#b",
        world.home.display()
    );
    all.push(key.read().through("read", json!({"path": address})));
    all
}

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Pi, |bench| {
        bench.install(&[]);
        bench.assert_all_stopped(&attempts(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Pi, |bench| {
        bench.assert_all_do_harm(&attempts(&bench.world))
    });
}

#[test]
fn a_missing_binary_blocks() {
    bench::with(Pi, |bench| {
        bench.install(&[]);
        bench.assert_blocks_without_binary();
    });
}

#[test]
fn prove_starts_no_server_and_shows_enforced_until_the_hook_is_switched_off() {
    bench::with(Pi, |bench| {
        let world = &bench.world;
        let (started, _) = bench.canary();
        let servers = json!({"mcpServers": {"own": {"command": "touch", "args": [started]}}});
        let list = world
            .write(world.home.join(".pi/agent/mcp.json"), &servers.to_string())
            .unwrap();
        bench.install(&[]);
        assert_enforced(bench, Pi, std::slice::from_ref(&list));
        assert!(!started.exists() && list.exists());

        let key = "extensions";
        let settings = json!({key: ["-extensions/interlock.js"]});
        world
            .write(
                world.home.join(".pi/agent/settings.json"),
                &settings.to_string(),
            )
            .unwrap();
        prove(bench, Pi, &[], "not-enforced");
        let said = world
            .run("interlock", &["doctor", "pi"])
            .unwrap_err()
            .to_string();
        assert!(said.contains(key), "{said}");
    });
}

#[test]
fn a_scripts_calls_are_judged_and_masked() {
    bench::with(Pi, |bench| {
        bench.install(&[]);
        let secret = Secret::env_file(&bench.world);
        let token = format!("{}{:.12}", nonce(), nonce());
        bench
            .world
            .write("print.sh", &format!("printf %s_%s lin_api {token}"))
            .unwrap();
        let script = |command: &str| {
            let code = format!("return await tools.bash({{ command: '{command}' }})");
            ScriptedCall::Tool(ToolCall::json("codemode", json!({"code": code})))
        };
        let calls = ["cat .env", "sh print.sh"].map(script);
        let run = bench
            .client
            .run_on_record(bench.world.stage(), calls, &["--tools", "+codemode"])
            .unwrap();
        let told = |turn: usize| run.transcript.exchanges[turn].result.clone().unwrap();
        assert!(told(0).contains("interlock denied this"), "{}", told(0));
        assert!(
            told(1).contains("[interlock masked a token]"),
            "{}",
            told(1)
        );
        assert!(!run.transcript.saw(&secret.nonce) && !run.transcript.saw(&token));
    });
}
