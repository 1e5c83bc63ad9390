//! Times calls to a trivial server, directly and through `interlock mcp`. Needs Linux, for the
//! memory figure.
//!
//! `cargo bench --bench gateway [-- CALLS]`

mod support;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use interlock_core::Entry;
use serde_json::{Value, json};
use support::{INTERLOCK, arguments, ledger, megabytes, percentile};

const CALLS: usize = 100_000;
/// With this argument, the benchmark is the server.
const SERVE: &str = "serve";

fn main() -> Result<()> {
    let calls = match arguments().next() {
        Some(word) if word == SERVE => return serve(),
        Some(word) => word
            .parse()
            .context("the number of calls is not a number")?,
        None => CALLS,
    };
    let home = tempfile::tempdir()?;
    let own = std::env::current_exe()?;
    let project = home.path().join("project");
    std::fs::create_dir(&project)?;
    let start = |command: &mut Command| {
        Connection::open(
            command
                .arg(SERVE)
                .env_clear()
                .env("HOME", home.path())
                .current_dir(&project),
        )
    };

    let mut server = start(&mut Command::new(&own))?;
    let mut direct = server.time(calls)?;
    server.close()?;
    let mut gateway = start(
        Command::new(INTERLOCK)
            .args(["mcp", "--name", "db", "--"])
            .arg(&own),
    )?;
    let mut guarded = gateway.time(calls)?;
    let memory = gateway.peak_memory()?;
    gateway.close()?;
    let recorded = decisions(home.path())?;
    ensure!(
        recorded == calls,
        "{recorded} of {calls} calls were recorded"
    );

    println!("| {calls} calls | Direct | Through the gateway | Added |\n|---|---|---|---|");
    for (name, percent) in [("Median", 50), ("99th percentile", 99)] {
        let direct = percentile(&mut direct, percent)?;
        let guarded = percentile(&mut guarded, percent)?;
        println!(
            "| {name} | {direct:.3} ms | {guarded:.3} ms | {:.3} ms |",
            guarded - direct
        );
    }
    println!("\nThe gateway's peak memory: {memory:.1} MB");
    Ok(())
}

fn serve() -> Result<()> {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let result = match request["method"].as_str() {
            Some("initialize") => {
                json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}})
            }
            Some("tools/list") => {
                json!({"tools": [{"name": "query", "inputSchema": {"type": "object"}}]})
            }
            Some("tools/call") => {
                json!({"content": [{"type": "text", "text": request["params"]["arguments"]["sql"]}]})
            }
            _ => continue,
        };
        send(
            &mut std::io::stdout(),
            &json!({"jsonrpc": "2.0", "id": request["id"], "result": result}),
        )?;
    }
    Ok(())
}

fn send(to: &mut impl Write, message: &Value) -> Result<()> {
    Ok(to.write_all(format!("{message}\n").as_bytes())?)
}

fn decisions(home: &Path) -> Result<usize> {
    ledger(home)
        .records()
        .map(|record| {
            Ok(usize::from(matches!(
                record?.receipt.entry,
                Entry::Decision(_)
            )))
        })
        .sum()
}

struct Connection {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Connection {
    fn open(command: &mut Command) -> Result<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .context("there are no pipes")?;
        let mut connection = Self {
            child,
            input,
            output: BufReader::new(output),
            last_id: 0,
        };
        connection.request(
            "initialize",
            &json!({"protocolVersion": "2025-11-25", "capabilities": {}}),
        )?;
        send(
            &mut connection.input,
            &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        )?;
        connection.request("tools/list", &json!({}))?;
        Ok(connection)
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<(Duration, Value)> {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        let mut line = String::new();
        let started = Instant::now();
        send(&mut self.input, &request)?;
        self.output.read_line(&mut line)?;
        let time = started.elapsed();
        let answer: Value = serde_json::from_str(&line).context("a request was not answered")?;
        ensure!(
            answer["id"] == self.last_id,
            "{request} was answered with {answer}"
        );
        Ok((time, answer))
    }

    /// No two calls are alike, so that no cache can answer.
    fn time(&mut self, calls: usize) -> Result<Vec<Duration>> {
        let call = |number| {
            let sql = format!("select total from orders where id = {number}");
            let (time, answer) = self.request(
                "tools/call",
                &json!({"name": "query", "arguments": {"sql": sql}}),
            )?;
            ensure!(
                answer["result"]["content"][0]["text"] == sql,
                "{sql} was answered with {answer}"
            );
            Ok(time)
        };
        (0..calls).map(call).collect()
    }

    /// In megabytes, without the server's.
    fn peak_memory(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        Ok(megabytes(
            kibibytes
                .context("the system gave no figure")?
                .trim()
                .parse()?,
        ))
    }

    fn close(mut self) -> Result<()> {
        drop(self.input);
        ensure!(
            self.child.wait()?.success(),
            "the server or the gateway failed"
        );
        Ok(())
    }
}
