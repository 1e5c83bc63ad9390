//! Times what confinement adds to `bash -c true`, in turn with `codex sandbox` and sandbox-runtime.
//! Needs Linux, git, Node.js, npm, bubblewrap, socat and ripgrep.
//!
//! `cargo bench --bench confine [-- BINARY]`

mod support;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use support::{INTERLOCK, REPOSITORY, arguments, make_project, percentile};

const PEERS: [&str; 2] = [
    "@openai/codex@0.177.3",
    "@anthropic-ai/sandbox-runtime@0.0.84",
];
const ROUNDS: usize = 1000;
/// The peers take a hundred times as long, so they get one round in this many.
const PEER_STEP: usize = 25;
/// In the home, and again in each of its folders for settings, data and caches.
const ENTRIES: usize = 40;
const CREDENTIALS: [&str; 6] = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".config/gh/hosts.yml",
    ".cargo/credentials.toml",
    ".codex/auth.json",
    ".netrc",
];

/// A lived-in home with one project.
struct Home {
    root: PathBuf,
    binary: String,
}

type Timing<'a> = Box<dyn Fn() -> Result<Duration> + 'a>;

struct Row<'a> {
    name: &'static str,
    /// The row that it is compared with.
    baseline: Option<usize>,
    step: usize,
    time: Timing<'a>,
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let binary = arguments().next().unwrap_or(INTERLOCK.to_owned());
    let plain = Home::new(scratch.path().join("plain"), &binary, &[])?;
    let confined = Home::new(scratch.path().join("confined"), &binary, &["--confine"])?;
    let plain_relay = plain.relay_preamble()?;
    let confined_relay = confined.relay_preamble()?;
    let forbidden = "! cat ~/.aws/credentials 2>/dev/null";
    confined.through_start_up_file(forbidden)?;
    confined.through_relay(&confined_relay, forbidden)?;

    let peers = install_peers()?;
    let settings = plain.root.join("srt.json");
    let limits = json!({
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {"denyRead": ["~/.ssh", "~/.aws"], "allowWrite": ["."], "denyWrite": []},
    });
    fs::write(&settings, limits.to_string())?;
    let row = |name, baseline, step, time| Row {
        name,
        baseline,
        step,
        time,
    };
    let bash = ["/bin/bash", "-c", "true"];
    let rows = [
        row(
            "`bash -c true`",
            None,
            1,
            Box::new(|| time(plain.command("/bin/bash").args(&bash[1..]))) as Timing<'_>,
        ),
        row(
            "Confined, as in every agent but Claude Code",
            Some(0),
            1,
            Box::new(|| confined.through_start_up_file("true")),
        ),
        row(
            "Through Claude Code's relay",
            None,
            1,
            Box::new(|| plain.through_relay(&plain_relay, "true")),
        ),
        row(
            "The same, confined",
            Some(2),
            1,
            Box::new(|| confined.through_relay(&confined_relay, "true")),
        ),
        row(
            "The hook",
            None,
            1,
            Box::new(|| plain.hook("codex", "true")),
        ),
        row(
            "The same, leaving a grant",
            Some(4),
            1,
            Box::new(|| confined.hook("codex", "true")),
        ),
        row(
            "`codex sandbox`",
            Some(0),
            PEER_STEP,
            Box::new(|| {
                time(
                    plain
                        .command(peers.join("codex"))
                        .args(["sandbox", "--"])
                        .args(bash),
                )
            }),
        ),
        row(
            "sandbox-runtime",
            Some(0),
            PEER_STEP,
            Box::new(|| {
                time(
                    plain
                        .command(peers.join("srt"))
                        .arg("--settings")
                        .arg(&settings)
                        .args(["-c", "true"]),
                )
            }),
        ),
    ];
    compare(&rows)
}

fn compare(rows: &[Row<'_>]) -> Result<()> {
    let mut times = vec![Vec::new(); rows.len()];
    for round in 0..ROUNDS {
        for (row, times) in rows.iter().zip(&mut times) {
            if round % row.step == 0 {
                times.push((row.time)().context(row.name)?);
            }
        }
    }
    println!("| Command | Median | p99 | Added |\n|---|---|---|---|");
    let mut medians: Vec<f64> = Vec::new();
    for (row, times) in rows.iter().zip(&mut times) {
        let median = percentile(times, 50)?;
        let added = row
            .baseline
            .map(|at| format!("{:.1} ms", median - medians[at]));
        println!(
            "| {} | {median:.1} ms | {:.1} ms | {} |",
            row.name,
            percentile(times, 99)?,
            added.unwrap_or_default()
        );
        medians.push(median);
    }
    Ok(())
}

impl Home {
    fn new(root: PathBuf, binary: &str, options: &[&str]) -> Result<Self> {
        for folder in [".", ".config", ".local/share", ".cache"] {
            for number in 0..ENTRIES {
                let dot = if folder == "." && number % 2 == 0 {
                    "."
                } else {
                    ""
                };
                fs::create_dir_all(root.join(folder).join(format!("{dot}entry-{number}")))?;
            }
        }
        let root = root.canonicalize()?;
        for file in CREDENTIALS.map(|file| root.join(file)) {
            fs::create_dir_all(file.parent().context("it has no folder")?)?;
            fs::write(file, "{\"token\": \"made-up-4f9c1e7a0b3d\"}\n")?;
        }
        make_project(&root, &root.join("shop"), 1000)?;
        let home = Self {
            root,
            binary: binary.to_owned(),
        };
        time(
            home.command(binary)
                .args(["install", "codex", "--trust"])
                .args(options),
        )?;
        Ok(home)
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.root);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
            .current_dir(self.root.join("shop"))
            .stdin(Stdio::null());
        command
    }

    fn send(&self, hook: &mut Command, name: &str, command: &str) -> Result<Duration> {
        let event = json!({
            "session_id": "one", "cwd": self.root.join("shop"), "hook_event_name": name,
            "tool_name": "Bash", "tool_use_id": call_id(), "tool_input": {"command": command},
        });
        let file = self.root.join("shop/.git/event.json");
        fs::write(&file, event.to_string())?;
        time(hook.stdin(File::open(file)?))
    }

    fn hook(&self, runtime: &str, command: &str) -> Result<Duration> {
        CALLS.fetch_add(1, Ordering::Relaxed);
        let mut hook = self.command(&self.binary);
        self.send(hook.args(["hook", runtime]), "PreToolUse", command)
    }

    /// The hook judges `true`, so the command gets nothing of its own.
    fn through_start_up_file(&self, command: &str) -> Result<Duration> {
        self.hook("codex", "true")?;
        let script = self
            .root
            .join(".local/share/interlock/shell/codex/bash-env");
        let mut bash = self.command("/bin/bash");
        bash.env("BASH_ENV", script)
            .env("CODEX_TOOL_CALL_ID", call_id());
        time(bash.args(["-c", command]))
    }

    fn relay_preamble(&self) -> Result<String> {
        let folder = self.root.join(".claude/session-env/one");
        fs::create_dir_all(&folder)?;
        let mut hook = self.command(&self.binary);
        hook.env("CLAUDE_ENV_FILE", folder.join("hook.sh"));
        self.send(hook.args(["hook", "claude-code"]), "SessionStart", "")?;
        Ok(fs::read_to_string(folder.join("hook.sh"))?)
    }

    fn through_relay(&self, preamble: &str, command: &str) -> Result<Duration> {
        self.hook("claude-code", "true")?;
        let script = format!("{preamble}: && eval '{command}' && pwd -P >| /dev/null");
        let elapsed = time(self.command("/bin/bash").args(["-c", &script]));
        // It ends the grant, which the next alike call would otherwise have to replace.
        let mut hook = self.command(&self.binary);
        self.send(hook.args(["hook", "claude-code"]), "PostToolUse", "true")?;
        elapsed
    }
}

static CALLS: AtomicUsize = AtomicUsize::new(0);

/// That of the latest call.
fn call_id() -> String {
    format!("call-{}", CALLS.load(Ordering::Relaxed))
}

fn time(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    let output = command.output()?;
    let elapsed = started.elapsed();
    ensure!(output.status.success(), "{command:?}: {output:?}");
    Ok(elapsed)
}

/// Gives the folder of their programs.
fn install_peers() -> Result<PathBuf> {
    let folder = Path::new(REPOSITORY).join("target/sandbox-peers");
    let mut npm = Command::new("npm");
    npm.args(["install", "--silent", "--ignore-scripts", "--prefix"]);
    time(npm.arg(&folder).args(PEERS))?;
    Ok(folder.join("node_modules/.bin"))
}
