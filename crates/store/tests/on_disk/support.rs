//! Scratch data folders and made-up receipts.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use interlock_core::{
    Action, Analysis, Answer, Decided, Decision, Dialect, Entry, Mode, Receipt, ReceiptId, Runtime,
};
use interlock_store::{DataFolder, Durability, Ledger, Record, StoreError};
use jiff::Timestamp;
use tempfile::TempDir;

const CHILD_DATA_DIR: &str = "INTERLOCK_TEST_DATA_DIR";

pub struct Scratch {
    pub data: TempDir,
    pub ledger: Ledger,
}

impl Scratch {
    pub fn new() -> Self {
        let data = TempDir::new().unwrap();
        Self {
            ledger: DataFolder::new(data.path()).ledger(),
            data,
        }
    }

    pub fn holding(calls: &[(u8, &str)]) -> Self {
        let scratch = Self::new();
        for (day, command) in calls {
            scratch.append(*day, command);
        }
        scratch
    }

    pub fn append(&self, day: u8, command: &str) {
        self.try_append(day, command).unwrap();
    }

    pub fn try_append(&self, day: u8, command: &str) -> Result<(), StoreError> {
        self.ledger
            .append(&receipt(day, command), Durability::Buffered)
    }

    pub fn segment(&self, day: u8) -> PathBuf {
        self.ledger.dir().join(format!("2026-03-{day:02}.jsonl"))
    }

    pub fn text(&self, day: u8) -> String {
        fs::read_to_string(self.segment(day)).unwrap()
    }

    pub fn add_bytes(&self, day: u8, text: &str) {
        OpenOptions::new()
            .append(true)
            .open(self.segment(day))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }
}

pub fn noon(day: u8) -> Timestamp {
    format!("2026-03-{day:02}T12:00:00Z").parse().unwrap()
}

pub fn receipt(day: u8, command: &str) -> Receipt {
    let decided = Decided {
        folders: Vec::new(),
        queued: false,
        model: None,
        client_version: None,
        approval: None,
        probe: false,
        threats: None,
        snapshot: None,
        confined: None,
        runtime: Runtime::Codex,
        session: "session".into(),
        call_id: None,
        tool: None,
        project: None,
        cwd: None,
        action: Some(Action::Shell {
            command: command.into(),
            dialect: Dialect::Bash,
        }),
        analysis: Analysis::default(),
        decision: Decision::default(),
        mode: Mode::Enforce,
        policy: "digest".into(),
        answer: Answer::default(),
    };
    Receipt::new(
        ReceiptId::from_bits(fastrand::u64(..)),
        noon(day),
        Entry::Decision(Box::new(decided)),
    )
}

/// Each item in a word or two: a command, `repair`, or the place that an error names.
pub fn outline(items: impl Iterator<Item = Result<Record, StoreError>>) -> Vec<String> {
    let name = |path: &Path| path.file_name().unwrap().display().to_string();
    let describe = |item: Result<Record, StoreError>| match item.map(|record| record.receipt.entry)
    {
        Ok(Entry::Decision(decided)) => decided.action.unwrap().to_string(),
        Ok(Entry::Gap { receipts, .. }) => format!("gap of {receipts}"),
        Ok(_) => "repair".into(),
        Err(StoreError::Damaged { place, .. }) => {
            format!("damaged {}:{}", name(&place.file), place.line)
        }
        Err(StoreError::NewerVersion { place, .. }) => {
            format!("newer {}:{}", name(&place.file), place.line)
        }
        Err(StoreError::Io { path, .. }) => format!("unreadable {}", name(&path)),
        Err(other) => other.to_string(),
    };
    items.map(describe).collect()
}

/// A busy test machine can keep a lock's holder off the processor for longer than a hook would
/// wait.
pub fn patiently(mut attempt: impl FnMut() -> Result<(), StoreError>) {
    let mut outcomes = std::iter::repeat_with(&mut attempt).take(60);
    outcomes
        .find(|outcome| !matches!(outcome, Err(StoreError::Busy { .. })))
        .unwrap()
        .unwrap();
}

pub fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

pub fn make_fifo(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

/// Runs the current test again in a process of its own, after the shell commands in `prelude`.
pub fn this_test_as_child(data: &Path, prelude: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude}\nexec \"$@\""), "sh"])
        .arg(std::env::current_exe().unwrap());
    command.args([
        "--exact",
        std::thread::current().name().unwrap(),
        "--nocapture",
    ]);
    command
        .env(CHILD_DATA_DIR, data)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// The parent's data folder, in a process started by [`this_test_as_child`].
pub fn data_of_parent() -> Option<PathBuf> {
    std::env::var_os(CHILD_DATA_DIR).map(PathBuf::from)
}
