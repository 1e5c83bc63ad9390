//! Times `fleet` over what a collector would have stored for many machines. Needs git and GNU time,
//! and about 2 KB of disk for each receipt.
//!
//! `cargo bench --bench fleet [-- MACHINES RECEIPTS]`
//!
//! Each machine has its own key and chain, written by the real ledger, and sent by the real
//! `export --send` in ten rounds. One has a receipt changed, which `fleet` must find.

#[path = "../tests/binary/export/otlp_json.rs"]
mod otlp_json;
#[path = "../tests/binary/export/server.rs"]
#[allow(dead_code, clippy::unwrap_used, reason = "it is written for tests")]
mod server;
mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use interlock_core::{Entry, Receipt, ReceiptId};
use interlock_store::{DataFolder, Durability};
use jiff::Timestamp;
use serde_json::{Value, json};
use server::Server;
use support::{INTERLOCK, NO_INPUT, Program, Usage, arguments, commands, ledger, make_project};

const ROUNDS: usize = 10;
const SAMPLE_CALLS: usize = 100;
/// A session's end seals the record.
const RECEIPTS_PER_SESSION: usize = 200;

fn main() -> Result<()> {
    let numbers: Vec<usize> = arguments().map(|it| it.parse()).collect::<Result<_, _>>()?;
    let (machines, receipts) = match numbers[..] {
        [machines, receipts] => (machines, receipts),
        _ => (200, 2_000_000),
    };
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let root = scratch.path().canonicalize()?;
    let sample = sample(&root.join("sample"))?;
    let stored = root.join("collector");
    fs::create_dir(&stored)?;

    let collector = Server::start(Vec::new());
    let per_round = receipts / machines / ROUNDS;
    let mut bytes = 0;
    for round in 0..ROUNDS {
        let mut file = BufWriter::new(File::create(stored.join(format!("logs-{round}.json")))?);
        for machine in 0..machines {
            let home = root.join(format!("machine-{machine}"));
            work(&home, &sample, per_round)?;
            send(&home, &collector)?;
            for request in collector.taken() {
                let mut line = otlp_json::of_protobuf(&request.body);
                if (round, machine) == (ROUNDS / 2, machines / 2) {
                    line = line.replacen(r#"\"mode\":\"enforce"#, r#"\"mode\":\"observe"#, 1);
                }
                bytes += line.len();
                writeln!(file, "{line}")?;
            }
        }
        file.flush()?;
    }

    let words = [INTERLOCK, "fleet", "--json", &stored.to_string_lossy()];
    for _ in 0..3 {
        let (usage, output) = Program::new(&root, &words).measure(NO_INPUT.as_ref())?;
        let fleet: Value = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        let rows = fleet["machines"]
            .as_array()
            .context("there are no machines")?;
        let tampered = rows
            .iter()
            .filter(|row| row["problems"][0]["kind"] == "tampered");
        ensure!(
            (rows.len(), &fleet["receipts"], tampered.count())
                == (machines, &json!(per_round * ROUNDS * machines), 1),
            "it read {} machines and {} receipts, or missed the change",
            rows.len(),
            fleet["receipts"]
        );
        let Usage {
            elapsed,
            user,
            system,
            megabytes,
        } = usage;
        println!(
            "fleet: {machines} machines, {} receipts, {:.1} GB: {elapsed:.2} s elapsed, {user:.2} s user, \
             {system:.2} s system, {megabytes:.0} MB at most",
            fleet["receipts"],
            bytes as f64 / 1e9
        );
    }
    Ok(())
}

/// The real hook's decisions and outcomes for everyday commands, none of which is run.
fn sample(home: &Path) -> Result<Vec<Entry>> {
    let project = home.join("shop");
    fs::create_dir_all(home)?;
    make_project(home, &project, 10)?;
    let file = home.join("event.json");
    for (number, command) in commands(None)?.iter().take(SAMPLE_CALLS).enumerate() {
        for name in ["PreToolUse", "PostToolUse"] {
            let event = json!({
                "hook_event_name": name, "session_id": "0".repeat(36), "cwd": project, "model": "a-model",
                "tool_name": "Bash", "tool_use_id": format!("toolu_{number:024}"), "tool_input": {"command": command},
            });
            fs::write(&file, event.to_string())?;
            let (_, said) = Program::new(home, &[INTERLOCK, "hook", "claude-code"]).run(&file)?;
            if !said.stdout.is_empty() {
                break;
            }
        }
    }
    let records = ledger(home).records();
    records.map(|record| Ok(record?.receipt.entry)).collect()
}

fn work(home: &Path, sample: &[Entry], count: usize) -> Result<()> {
    let data = DataFolder::new(home.join(".local/share/interlock"));
    for (number, entry) in (1..=count).zip(sample.iter().cycle()) {
        let id = ReceiptId::from_bits(fastrand::u64(..));
        let receipt = Receipt::new(id, Timestamp::now(), entry.clone());
        data.ledger().append(&receipt, Durability::Buffered)?;
        if number % RECEIPTS_PER_SESSION == 0 {
            interlock_store::seal(&data, Timestamp::now(), None)?;
        }
    }
    Ok(())
}

fn send(home: &Path, collector: &Server) -> Result<()> {
    let folder = home.join(".config/interlock");
    fs::create_dir_all(&folder)?;
    let settings = format!(
        "[[destination]]\nkind = 'otlp'\nurl = '{}'\n",
        collector.url()
    );
    fs::write(folder.join("export.toml"), settings)?;
    let (_, said) = Program::new(home, &[INTERLOCK, "export", "--send"]).run(NO_INPUT.as_ref())?;
    ensure!(
        said.status.success(),
        "{}",
        String::from_utf8_lossy(&said.stderr)
    );
    Ok(())
}
