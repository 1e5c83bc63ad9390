//! Looks up what an agent's folder needs to know about a held call.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use interlock_agents::Inspector;
use interlock_core::{Dialect, ShellOutline};
use interlock_os::path::Canonical;
use interlock_os::read::open_regular;

use super::client;

const MAX_LOG_BYTES: u64 = 256 << 20;
/// Well within the deadline.
const MAX_WAIT_FOR_LOG: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

pub struct ThisMachine<'a> {
    pub home: &'a Path,
}

impl Inspector for ThisMachine<'_> {
    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn resolved(&self, path: &Path) -> Option<PathBuf> {
        path.canonical().ok()
    }

    fn outline(&self, command: &str, dialect: Dialect) -> Option<ShellOutline> {
        interlock_effects::outline(command, dialect, &interlock_core::text::slashed(self.home))
    }

    fn client_arguments(&self) -> Vec<String> {
        client::arguments()
    }

    fn is_client_terminal(&self, descriptor: u8) -> bool {
        client::is_terminal(descriptor)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
        Some(value.to_string_lossy().into_owned())
    }

    fn wait_for_line(&self, log: &Path, text: &str) {
        if !log.parent().is_some_and(Path::is_dir) {
            return;
        }
        let is_written = || {
            let Ok(file) = open_regular(log) else {
                return false;
            };
            let mut lines = BufReader::new(file)
                .take(MAX_LOG_BYTES)
                .lines()
                .map_while(Result::ok);
            lines.any(|line| line.contains(text))
        };
        let deadline = Instant::now() + MAX_WAIT_FOR_LOG;
        while !is_written() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
    }

    fn lines_with(&self, log: &Path, text: &str) -> Option<Vec<String>> {
        let mut reader = BufReader::new(open_regular(log).ok()?).take(MAX_LOG_BYTES);
        let mut found = Vec::new();
        for line in reader.by_ref().lines() {
            let line = line.ok()?;
            if line.contains(text) {
                found.push(line);
            }
        }
        (reader.limit() > 0).then_some(found)
    }
}
