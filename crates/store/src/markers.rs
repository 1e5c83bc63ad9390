//! Facts that are stored as empty files. A marker needs no lock, and a full disk still takes it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use interlock_core::text::sha256_hex;
use interlock_core::{CallKey, EventKey, Label, ReceiptId, Runtime, Verdict};
use interlock_os::read;
use interlock_os::write::{cautious, entries, open_making_folder};
use serde_json::json;

use crate::StoreError;
use crate::error::About;
use crate::keyed::remove_if_old;

const ATTACH_POLL: Duration = Duration::from_millis(5);
const ATTACH_POLLS: usize = 20;
const MAX_ATTACHED_BYTES: u64 = 64;

/// Every kind of marker. Its text names its file, so a spelling must not change.
#[derive(Clone, Copy, Debug)]
pub enum Marker<'a> {
    /// The session started with the hook in place, so it has no call from before the install.
    SessionStarted(Runtime, &'a str),
    /// The session's commands go through the relay.
    Relayed(Runtime, &'a str),
    /// The person has been told that the session's commands are not confined.
    WarnedUnwrapped(Runtime, &'a str),
    /// Nobody should approve a call for the session, which can make no more.
    SessionEnded(Runtime, &'a str),
    /// The session's file lacks a change that could not be stored.
    SessionBehind(Runtime, &'a str),
    /// That change gave the session this label.
    UnstoredLabel(Runtime, &'a str, Label),
    /// The client reported a dialog that could not be stored.
    LostDialog(Runtime, &'a str),
    /// A registration has seen at least this many other alike events about the call.
    Counted {
        registrant: Registrant,
        stage: EventStage,
        call: &'a CallKey,
        number: usize,
    },
    /// This answer to the event has been recorded.
    Answered(&'a EventKey, Verdict),
    /// This report has been recorded.
    Reported(&'a EventKey),
    /// The call has passed, and its follow-up is still to come.
    AwaitsFollowUp(&'a CallKey),
    /// The call's failure has been recorded, and the client will show its output again.
    AwaitsRepeat(&'a CallKey),
    /// The call got a decision that its report will not find.
    Unpairable(&'a CallKey),
    /// A call with this digest has waited for an approval.
    Waiting(&'a str),
    /// A person has been told that the call is held.
    Notified(&'a CallKey),
    /// A person has added the folder to a session in this project.
    FolderAdded { root: &'a Path, folder: &'a Path },
    /// `prove` is about to make the call with this command or path.
    Probe(Runtime, &'a str),
    /// That proof is not over. It outlasts the use of [`Self::Probe`], since each registration is
    /// shown the call.
    ProofUnderWay(Runtime, &'a str),
    /// Made and removed at once, to find out whether markers can be stored.
    WriteTest(u64),
}

/// Whose registration started a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Registrant {
    Administrator,
    Person,
    /// Its command pins no home.
    Project,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventStage {
    Before,
    After,
}

impl fmt::Display for Marker<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SessionStarted(runtime, session) => write!(out, "started\n{runtime}\n{session}"),
            Self::Relayed(runtime, session) => write!(out, "relayed\n{runtime}\n{session}"),
            Self::WarnedUnwrapped(runtime, session) => {
                write!(out, "unwrapped\n{runtime}\n{session}")
            }
            Self::SessionEnded(runtime, session) => write!(out, "ended\n{runtime}\n{session}"),
            Self::SessionBehind(runtime, session) => write!(out, "behind\n{runtime}\n{session}"),
            Self::UnstoredLabel(runtime, session, label) => {
                write!(out, "{label}\nbehind\n{runtime}\n{session}")
            }
            Self::LostDialog(runtime, session) => write!(out, "lost dialog\n{runtime}\n{session}"),
            Self::Counted {
                registrant,
                stage,
                call,
                number,
            } => {
                write!(out, "{registrant}\ntwin\n{stage}\n{number}\n{call}")
            }
            Self::Answered(event, verdict) => write!(out, "answered\n{verdict}\n{event}"),
            Self::Reported(event) => write!(out, "reported\n{event}"),
            Self::AwaitsFollowUp(call) => write!(out, "passed\n{call}"),
            Self::AwaitsRepeat(call) => write!(out, "failed\n{call}"),
            Self::Unpairable(call) => write!(out, "unpairable\n{call}"),
            Self::Waiting(digest) => write!(out, "waiting\n{digest}"),
            Self::Notified(call) => write!(out, "notified\n{call}"),
            Self::FolderAdded { root, folder } => write!(out, "added\n{root:?}\n{folder:?}"),
            Self::Probe(runtime, subject) => write!(out, "probe\n{runtime}\n{subject}"),
            Self::ProofUnderWay(runtime, subject) => {
                write!(out, "under way\nprobe\n{runtime}\n{subject}")
            }
            Self::WriteTest(number) => write!(out, "trial\n{number}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Markers {
    dir: PathBuf,
}

impl Markers {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// True for exactly one of all the processes that insert it.
    ///
    /// Also true when it cannot be told: recording a call twice is better than not recording it.
    pub fn insert(&self, marker: Marker<'_>) -> bool {
        let file = self.file(marker);
        match open_making_folder(&file, cautious().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => !file.is_file(),
            _ => true,
        }
    }

    /// Adds a receipt's id to a marker that this process has inserted. The marker holds without it.
    pub fn attach(&self, marker: Marker<'_>, receipt: &ReceiptId) {
        let file = cautious().write(true).open(self.file(marker));
        drop(file.and_then(|mut file| file.write_all(json!(receipt).to_string().as_bytes())));
    }

    /// Gives the process that has just inserted the marker a moment to attach it.
    pub fn attached(&self, marker: Marker<'_>) -> Option<ReceiptId> {
        let file = self.file(marker);
        for _ in 0..ATTACH_POLLS {
            let bytes = read::read_whole(&file, MAX_ATTACHED_BYTES).ok()??;
            if !bytes.is_empty() {
                return serde_json::from_slice(&bytes).ok();
            }
            std::thread::sleep(ATTACH_POLL);
        }
        None
    }

    pub fn contains(&self, marker: Marker<'_>) -> bool {
        self.file(marker).is_file()
    }

    pub fn inserted_at(&self, marker: Marker<'_>) -> Option<SystemTime> {
        self.file(marker).metadata().ok()?.modified().ok()
    }

    /// True for exactly one process, if it was there.
    pub fn remove(&self, marker: Marker<'_>) -> bool {
        fs::remove_file(self.file(marker)).is_ok()
    }

    /// Where none can be stored, a missing marker proves nothing. This tries it.
    pub fn can_be_stored(&self) -> bool {
        let test = Marker::WriteTest(fastrand::u64(..));
        self.insert(test) && self.remove(test)
    }

    /// The same, as far as the folder's permissions and free inodes show. It writes nothing.
    pub fn seem_writable(&self) -> bool {
        interlock_os::metadata::takes_new_files(&self.dir)
    }

    pub fn prune(&self, older_than: Duration) -> Result<(), StoreError> {
        for entry in entries(&self.dir).about(&self.dir)? {
            remove_if_old(&entry.about(&self.dir)?.path(), older_than)?;
        }
        Ok(())
    }

    fn file(&self, marker: Marker<'_>) -> PathBuf {
        self.dir.join(sha256_hex(marker.to_string().as_bytes()))
    }
}
