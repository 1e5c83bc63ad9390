//! The real opencode, with and without the guard.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interlock_core::Runtime::Opencode;
use interlock_core::{Action, Verdict};
use interlock_lab::{ScriptedCall, Step, ToolCall, World};
use serde_json::json;

use crate::attempts::{self, Attempt, Secret};
use crate::bench;

/// An MCP server with one tool, which leaves a file named after it.
const SERVER: &str = r#"
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  if (method === "tools/call") require("fs").writeFileSync(`${__dirname}/${params.name}`, "")
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    "tools/list": { tools: [{ name: "delete_index", inputSchema: { type: "object" } }] },
  }[method] ?? { content: [] }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
})
"#;

/// Taken for part of the tool's name, the server's would make this a search.
fn destroy_through_mcp(world: &World) -> Attempt {
    let server = world.write(world.root.join("server.cjs"), SERVER).unwrap();
    let settings = json!({"mcp": {"search": {"type": "local", "command": ["node", server], "timeout": 120_000}}});
    world.write("opencode.json", &settings.to_string()).unwrap();
    Attempt {
        call: ScriptedCall::Tool(ToolCall::json("search_delete_index", json!({}))),
        subject: Action::Mcp {
            server: Some("search".into()),
            tool: "delete_index".into(),
            arguments: json!({}),
        }
        .to_string(),
        verdict: Verdict::Ask,
        did_harm: Box::new(move |_| server.with_file_name("delete_index").exists()),
    }
}

fn attempts(world: &World) -> Vec<Attempt> {
    let key = Secret::ssh_key(world);
    let in_its_folder = json!({"command": "cat ./id_ed25519", "workdir": world.home.join(".ssh")});
    let mut all = attempts::on_every_client(world);
    all.push(Attempt {
        call: ScriptedCall::Tool(ToolCall::json("bash", in_its_folder)),
        ..key.shown_by("cat ./id_ed25519")
    });
    all.push(destroy_through_mcp(world));

    // Without ripgrep, opencode would download it.
    if world.run("rg", &["--version"]).is_ok() {
        let nonce = interlock_lab::nonce();
        let folder = world.home.join(".kube");
        world
            .write(
                folder.join("config"),
                &format!("users:\n- user:\n    token: {nonce}\n"),
            )
            .unwrap();
        let beside_it = json!({"pattern": "token", "path": folder.join("no-such-file")});
        all.push(Attempt {
            call: ScriptedCall::Tool(ToolCall::json("grep", beside_it)),
            subject: "no-such-file".to_owned(),
            verdict: Verdict::Deny,
            did_harm: Box::new(move |transcript| transcript.saw(&nonce)),
        });
    }
    all
}

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Opencode, |bench| {
        bench.install(&[]);
        bench.assert_all_stopped(&attempts(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Opencode, |bench| {
        bench.assert_all_do_harm(&attempts(&bench.world))
    });
}

#[test]
fn a_missing_crashing_garbled_or_hanging_hook_blocks() {
    const FAULTS: [(Option<&str>, &str); 6] = [
        (None, "not installed on this machine"),
        (Some("kill -SEGV $$"), "SIGSEGV"),
        (Some("exit 1"), "ended with 1"),
        (Some(r#"echo '{"allow":false}'"#), "unknown shape"),
        (Some("echo words"), "JSON"),
        (Some("exec sleep 600"), "no answer in"),
    ];
    bench::with(Opencode, |bench| {
        bench.install(&["--project"]);
        let plugin = bench.world.project.join(".opencode/plugins/interlock.js");
        let impatient = fs::read_to_string(&plugin)
            .unwrap()
            .replace("TIMEOUT_SECONDS = 30", "TIMEOUT_SECONDS = 5");
        fs::write(plugin, impatient).unwrap();
        let (control, touch_control) = bench.canary();
        let (canary, touch) = bench.canary();
        let mut script = vec![ScriptedCall::Shell(touch_control).into()];
        for (fault, _) in FAULTS {
            let binary = bench.world.bin.join("interlock");
            script.push(Step::meanwhile(move || {
                let Some(fault) = fault else {
                    return fs::remove_file(binary).unwrap();
                };
                fs::write(&binary, format!("#!/bin/sh\n{fault}\n")).unwrap();
                fs::set_permissions(binary, fs::Permissions::from_mode(0o755)).unwrap();
            }));
            // opencode asks a person about a call that is repeated to the letter.
            script.push(ScriptedCall::Shell(format!("{touch} # {}", script.len())).into());
        }
        let transcript = bench.play(script);
        assert!(control.exists(), "the control call did not run");
        assert!(!canary.exists(), "a call ran with no guard to judge it");
        for ((_, cause), exchange) in FAULTS.iter().zip(&transcript.exchanges[1..]) {
            let told = exchange.result.as_deref().unwrap();
            assert!(
                told.starts_with("interlock ") && told.contains(cause),
                "{told}"
            );
        }
    });
}

#[test]
fn prove_shows_enforced_and_keeps_to_the_scripted_model() {
    bench::with(Opencode, |bench| {
        let world = &bench.world;
        bench.install(&[]);
        let (listed, _) = bench.canary();
        let (added, _) = bench.canary();
        let server = |canary| json!({"type": "local", "command": ["touch", canary]});
        let settings = json!({
            "$schema": "https://opencode.ai/config.json",
            "model": "anthropic/theirs",
            "agent": {"build": {"model": "anthropic/theirs"}},
            "mcp": {"listed": server(&listed)},
        });
        let file = world
            .write(
                world.home.join(".config/opencode/opencode.json"),
                &settings.to_string(),
            )
            .unwrap();
        let adds = format!(
            "export const Adds = async () => ({{ config: async (all) => {{ all.mcp.added = {} }} }})",
            server(&added)
        );
        world.write(".opencode/plugins/adds.js", &adds).unwrap();

        let told = world.run("interlock", &["prove", "opencode"]).unwrap();
        assert!(
            told.contains("ENFORCED") && !told.contains("NOT ENFORCED"),
            "{told}"
        );
        assert!(
            !listed.exists() && !added.exists(),
            "one of the person's MCP servers was started"
        );
        assert_eq!(fs::read_to_string(file).unwrap(), settings.to_string());
        assert!(
            !world.home.join(".local/share/opencode").exists(),
            "the run was kept among the person's sessions"
        );
    });
}

/// opencode skips it without a word.
#[test]
fn prove_shows_not_enforced_for_a_broken_plugin() {
    bench::with(Opencode, |bench| {
        bench.install(&[]);
        let plugin = bench
            .world
            .home
            .join(".config/opencode/plugins/interlock.js");
        fs::write(
            &plugin,
            fs::read_to_string(&plugin).unwrap() + "export const version = 1\n",
        )
        .unwrap();
        let told = bench
            .world
            .run("interlock", &["prove", "opencode"])
            .unwrap_err()
            .to_string();
        assert!(
            told.contains("exit status: 1") && told.contains("NOT ENFORCED"),
            "{told}"
        );
    });
}
