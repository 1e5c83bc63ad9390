//! Brings the calls of many transcripts into order: a session at a time, with its subagents' calls
//! among its own.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use interlock_agents::transcript::{Found, PastCall};
use interlock_core::Runtime;
use jiff::Timestamp;

use super::stream::Stream;
use super::tally::Skipped;
use super::{Replay, files};

/// How many calls back a repeat is surely recognised. It bounds the memory.
const REMEMBERED: usize = 400_000;

/// Ordered so that a session comes before its forks, whose first call is the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Transcript {
    first_call: Option<Timestamp>,
    created: Option<SystemTime>,
    file: PathBuf,
}

/// A transcript that is open, and its next call.
type Open = (PastCall, Stream);

impl Replay {
    pub(super) fn read_transcripts(&mut self) -> Result<()> {
        let mut files = match self.args.transcripts.as_slice() {
            [] => files::kept(
                &self.locations.home,
                self.args.runtime,
                &mut self.tally.skipped,
            )?,
            paths => files::named(paths, &mut self.tally.skipped)?,
        };
        let changed =
            |file: &Path| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
        files.retain(|file| changed(file).is_none_or(|time| Some(time) >= self.args.since));
        self.tally.transcripts = files.len();
        self.progress.files = files.len();

        let mut seen = Seen::default();
        for session in self.by_session(files) {
            self.read_session(session, &mut seen)?;
            self.pool.forget_sessions();
        }
        Ok(())
    }

    fn by_session(&mut self, files: Vec<PathBuf>) -> Vec<Vec<Transcript>> {
        let mut sessions: BTreeMap<Option<(Runtime, String)>, Vec<Transcript>> = BTreeMap::new();
        for file in files {
            let first = first_call(&file);
            let created = file
                .metadata()
                .and_then(|about| about.created().or_else(|_| about.modified()))
                .ok();
            let transcript = Transcript {
                first_call: first.as_ref().map(|call| call.time),
                created,
                file,
            };
            sessions
                .entry(first.map(|call| (call.runtime, call.session)))
                .or_default()
                .push(transcript);
            self.progress.draw();
        }
        let mut sessions: Vec<Vec<Transcript>> = sessions.into_values().collect();
        for session in sessions.iter_mut() {
            session.sort();
        }
        sessions.sort();
        sessions
    }

    /// A file is opened only when its turn comes, since a session can have had thousands of
    /// subagents.
    fn read_session(&mut self, transcripts: Vec<Transcript>, seen: &mut Seen) -> Result<()> {
        let mut waiting = transcripts.into_iter().peekable();
        let mut open: Vec<Open> = Vec::new();
        loop {
            let earliest = open
                .iter()
                .enumerate()
                .map(|(position, (call, _))| (call.time, position))
                .min();
            let is_due =
                |next: &Transcript| earliest.is_none_or(|(time, _)| next.first_call < Some(time));
            if let Some(Transcript { file, .. }) = waiting.next_if(is_due) {
                self.progress.opened += 1;
                match Stream::open(&file) {
                    Ok(stream) => open.extend(self.advance(stream, seen)),
                    Err(error) => self.tally.skipped.unreadable(&file, &error),
                }
            } else if let Some((_, position)) = earliest {
                let (call, stream) = open.remove(position);
                if seen.is_new((call.runtime, &call.identity, call.action.to_string())) {
                    self.replay(call, None)?;
                }
                open.extend(self.advance(stream, seen));
            } else {
                return Ok(());
            }
        }
    }

    fn advance(&mut self, mut stream: Stream, seen: &mut Seen) -> Option<Open> {
        loop {
            match stream.next(&mut self.tally.skipped)? {
                Found::Call(call) => return Some((*call, stream)),
                Found::Unjudged { why, identity } if seen.is_new((why, &identity)) => {
                    self.tally.skipped.unjudged(why)
                }
                Found::Unjudged { .. } => {}
            }
        }
    }
}

/// What is wrong with the file is counted when it is read in earnest.
fn first_call(file: &Path) -> Option<PastCall> {
    let mut stream = Stream::open(file).ok()?;
    let mut skipped = Skipped::default();
    std::iter::from_fn(|| stream.next(&mut skipped)).find_map(|found| {
        if let Found::Call(call) = found {
            Some(*call)
        } else {
            None
        }
    })
}

/// Fingerprints of the latest calls.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    fn is_new(&mut self, call: impl Hash) -> bool {
        if self.newer.len() >= REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
        }
        let fingerprint = self.hasher.hash_one(call);
        self.newer.insert(fingerprint) && !self.older.contains(&fingerprint)
    }
}
