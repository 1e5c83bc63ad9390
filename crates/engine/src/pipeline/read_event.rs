//! Reads one event, in bounded memory.

use std::io::{self, Cursor, ErrorKind, Read};

use interlock_agents::{Ambient, Decoded, Gate, Outline, Undecodable, decode};
use interlock_core::os::System;
use interlock_core::{Dialect, Runtime};
use interlock_os::abort_handler;
use interlock_store::absolute_variable;

use super::{Pipeline, Response};
use crate::evaluate::usual_dialect;

pub const MAX_EVENT_BYTES: u64 = 32 << 20;
/// Decoding more than this may take all the memory that is left.
const MAX_SMALL_EVENT_BYTES: usize = 64 << 10;
const ROOM_TO_ANSWER: usize = 4 << 20;

pub fn too_large() -> String {
    format!(
        "it is larger than the limit of {} MiB",
        MAX_EVENT_BYTES >> 20
    )
}

/// Why there is no event to judge.
pub enum Unread {
    /// For the limit, or for the memory that there is.
    Oversized(Undecodable),
    Malformed(Undecodable),
}

impl From<Unread> for Undecodable {
    fn from((Unread::Oversized(event) | Unread::Malformed(event)): Unread) -> Self {
        event
    }
}

pub fn read(pipeline: &Pipeline, mut input: impl Read) -> Result<Decoded, Unread> {
    let entry = pipeline.entry;
    let ambient = &ambient();
    let unreadable = |error: io::Error| {
        Unread::Malformed(Undecodable {
            gate: Gate::before_tool(entry),
            cause: error.to_string(),
            session: None,
        })
    };
    let mut bytes = Vec::with_capacity(8 << 10);
    let cause = match fill(&mut bytes, input.by_ref().take(MAX_EVENT_BYTES + 1)) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => abort_handler::CAUSE.to_owned(),
        Err(error) => return Err(unreadable(error)),
        Ok(()) if bytes.len() as u64 > MAX_EVENT_BYTES => too_large(),
        Ok(()) => {
            if bytes.len() > MAX_SMALL_EVENT_BYTES {
                let (gate, _) = identify(entry, bytes.as_slice(), ambient).map_err(unreadable)?;
                pipeline.prepare_for_abort(|| Response::out_of_memory(gate));
            }
            return decode(entry, &bytes, ambient).map_err(Unread::Malformed);
        }
    };
    // To the end: an agent whose write fails may run the call, and the event's name may come last.
    let (gate, session) =
        identify(entry, Cursor::new(bytes).chain(input), ambient).map_err(unreadable)?;
    Err(Unread::Oversized(Undecodable {
        gate,
        cause,
        session,
    }))
}

/// Reads to the end, and leaves room for what must follow if memory runs out.
fn fill(bytes: &mut Vec<u8>, mut input: impl Read) -> io::Result<()> {
    while input
        .by_ref()
        .take((bytes.capacity() - bytes.len()) as u64)
        .read_to_end(bytes)?
        > 0
    {
        if bytes.len() < bytes.capacity() {
            break;
        }
        let more = (bytes.len() / 4).max(MAX_SMALL_EVENT_BYTES);
        bytes.try_reserve_exact(more + ROOM_TO_ANSWER)?;
        bytes.shrink_to(bytes.len() + more);
    }
    Ok(())
}

/// The gate and the session of an event of any size, in little memory.
fn identify(
    entry: Runtime,
    mut event: impl Read,
    ambient: &Ambient,
) -> io::Result<(Gate, Option<String>)> {
    let mut outline = Outline::default();
    io::copy(&mut event, &mut outline)?;
    Ok(match decode(entry, outline.json(), ambient) {
        Ok(Decoded { gate, event, .. }) => (gate, Some(event.session)),
        Err(Undecodable { gate, session, .. }) => (gate, session),
    })
}

/// What this process knows of an event besides its input.
pub fn ambient() -> Ambient {
    let project_dir = |runtime: Runtime| {
        Some((
            runtime,
            absolute_variable(runtime.profile().project_variable?)?,
        ))
    };
    Ambient {
        project_dirs: Runtime::hooked().filter_map(project_dir).collect(),
        process_dir: std::env::current_dir().ok(),
        dialect: usual_dialect(),
        windows_dialect: windows_dialect(),
    }
}

fn windows_dialect() -> Dialect {
    let variable = |name| std::env::var(name).unwrap_or_default().to_lowercase();
    let has = |name, words: [&str; 2]| words.iter().any(|word| variable(name).contains(word));
    if System::THIS.has_posix_shell()
        || has("MSYSTEM", ["mingw", "msys"])
        || has("TERM", ["msys", "cygwin"])
    {
        Dialect::Bash
    } else if has("ComSpec", ["powershell.exe", "pwsh.exe"]) {
        Dialect::Powershell
    } else {
        Dialect::Cmd
    }
}
