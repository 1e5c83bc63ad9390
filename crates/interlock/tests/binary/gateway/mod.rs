//! The MCP gateway. The test plays both the client and, through two FIFOs, the server.

mod asking;
mod descriptions;
mod judging;
mod output;
mod processes;
mod refusals;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{BINARY, Home, make_fifo};

const TIMEOUT: Duration = Duration::from_secs(30);
const DROP: &str = "DROP TABLE orders";

struct Peer<W> {
    output: Option<W>,
    input: Receiver<String>,
}

impl<W: Write> Peer<W> {
    fn new(output: W, input: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut lines = BufReader::new(input)
            .split(b'\n')
            .map(|line| String::from_utf8(line.unwrap()).unwrap());
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Self {
            output: Some(output),
            input: receiver,
        }
    }

    fn write(&mut self, line: impl AsRef<[u8]>) {
        self.output
            .as_mut()
            .unwrap()
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    fn send(&mut self, message: &Value) {
        self.write(message.to_string());
    }

    #[track_caller]
    fn line(&self) -> String {
        self.input.recv_timeout(TIMEOUT).unwrap()
    }

    #[track_caller]
    fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }
}

struct Wire {
    client: Peer<ChildStdin>,
    server: Peer<File>,
    gateway: Child,
}

fn launch(home: &Home, server: &[&str]) -> (Child, Peer<ChildStdin>) {
    let mut gateway = home
        .command(BINARY)
        .args(["mcp", "--name", "my.db", "--"])
        .args(server)
        .spawn()
        .unwrap();
    let client = Peer::new(
        gateway.stdin.take().unwrap(),
        gateway.stdout.take().unwrap(),
    );
    (gateway, client)
}

impl Wire {
    fn new(home: &Home) -> Self {
        Self::serving(home, &[])
    }

    /// With these words among the server's arguments.
    fn serving(home: &Home, words: &[&str]) -> Self {
        let [said, heard] = [(); 2].map(|()| home.path(&format!("~/fifos/{}", fastrand::u64(..))));
        for fifo in [&said, &heard] {
            make_fifo(fifo);
        }
        let script = [
            "/bin/sh",
            "-c",
            r#"cat <"$0" & cat >"$1""#,
            said.to_str().unwrap(),
            heard.to_str().unwrap(),
        ];
        let (gateway, client) = launch(home, &[&script, words].concat());
        let server = Peer::new(
            File::options().write(true).open(said).unwrap(),
            File::open(heard).unwrap(),
        );
        Self {
            client,
            server,
            gateway,
        }
    }

    fn eliciting(home: &Home) -> Self {
        let mut wire = Self::new(home);
        wire.through(
            &request(
                0,
                "initialize",
                json!({"capabilities": {"elicitation": {}}}),
            ),
            json!({}),
        );
        wire
    }

    /// The request must reach the server as it is. Gives the result as the client gets it.
    #[track_caller]
    fn through(&mut self, request: &Value, result: Value) -> Value {
        self.client.send(request);
        self.answer(request, result)
    }

    #[track_caller]
    fn answer(&mut self, request: &Value, result: Value) -> Value {
        assert_eq!(self.server.next(), *request);
        self.server.send(&response(&request["id"], result));
        let answer = self.client.next();
        assert_eq!(answer["id"], request["id"]);
        answer["result"].clone()
    }

    /// Gives the reason.
    #[track_caller]
    fn blocked(&mut self, request: &Value) -> String {
        self.client.send(request);
        self.refusal(&request["id"])
    }

    #[track_caller]
    fn refusal(&mut self, id: &Value) -> String {
        let answer = self.client.next();
        assert_eq!(
            (&answer["id"], &answer["result"]["isError"]),
            (id, &json!(true)),
            "{answer}"
        );
        self.assert_server_heard_nothing();
        answer["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Messages keep their order, so anything forwarded would come before this ping.
    #[track_caller]
    fn assert_server_heard_nothing(&mut self) {
        self.through(&request("ping", "ping", json!({})), json!({}));
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let _ = self.gateway.kill().and_then(|()| self.gateway.wait());
    }
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn response(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn call(id: u32, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
}

fn query(id: u32, sql: &str) -> Value {
    call(id, "query", json!({"sql": sql}))
}

fn read(id: u32, path: &str) -> Value {
    call(id, "read_file", json!({"path": path}))
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

/// Of each call, as `log` has it.
fn outcomes(home: &Home) -> Vec<Value> {
    let outcome = |line: &str| line.parse::<Value>().unwrap()["outcome"].clone();
    home.run(&["log", "--json"])
        .stdout
        .lines()
        .map(outcome)
        .collect()
}

fn approve(home: &Home, reason: &str) {
    let id = reason.rsplit_once("interlock approve ").unwrap().1;
    home.run_at_terminal(&["approve", id], "y")
        .assert_mentions(&["Approved"]);
}
