//! Copies pipes to where the client reads them, with credentials masked on the way.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use interlock_core::secrets::mask_output;
use interlock_core::{ExposedSecret, ReceiptId};
use interlock_engine::exposures;
use interlock_engine::machine::Secrets;
use interlock_os::{pipe, random, worker};
use interlock_store::{Locations, RelayNotes};

use super::buffer::{StreamState, ready_length};

const CHUNK: usize = 64 << 10;
const IDLE: Duration = Duration::from_millis(100);
/// A long command may print a secret that did not exist when it started.
const MAX_AGE_OF_SECRETS: Duration = Duration::from_secs(5);

pub struct Stream {
    /// None once every writer has closed it.
    input: Option<PipeReader>,
    output: File,
    buffer: Vec<u8>,
}

/// A stream that a background job still writes to.
pub struct OpenStream {
    pub input: PipeReader,
    pub output: File,
    /// What may be the first part of a credential.
    pub held: Vec<u8>,
}

impl Stream {
    pub fn new(input: PipeReader, output: File) -> Self {
        Self::resume(OpenStream {
            input,
            output,
            held: Vec::new(),
        })
    }

    pub fn resume(
        OpenStream {
            input,
            output,
            held,
        }: OpenStream,
    ) -> Self {
        Self {
            input: Some(input),
            output,
            buffer: held,
        }
    }

    pub fn into_open(self) -> Option<OpenStream> {
        Some(OpenStream {
            input: self.input?,
            output: self.output,
            held: self.buffer,
        })
    }

    /// If the client no longer reads, the pipe is closed, so that the command finds out as it would
    /// have.
    pub fn write(&mut self, bytes: &[u8]) {
        if self.output.write_all(bytes).is_err() {
            self.input = None;
        }
    }

    /// Gives how many bytes came.
    fn read(&mut self, limit: usize) -> io::Result<usize> {
        let Some(input) = &mut self.input else {
            return Ok(0);
        };
        let mut chunk = vec![0; limit.min(CHUNK)];
        let count = input.read(&mut chunk)?;
        self.buffer.extend(&chunk[..count]);
        if count == 0 {
            self.input = None;
        }
        Ok(count)
    }

    fn send_on(&mut self, moment: StreamState, masker: &mut Masker<'_>) {
        let moment = if self.input.is_none() {
            StreamState::End
        } else {
            moment
        };
        let length = ready_length(&self.buffer, moment, |word| masker.unfinished_start(word));
        let ready: Vec<u8> = self.buffer.drain(..length).collect();
        if !ready.is_empty() {
            self.write(&masker.mask(ready));
        }
    }

    /// Sends on what has been written so far, and no more, since a background job may write without
    /// end.
    fn drain(&mut self, masker: &mut Masker<'_>) -> io::Result<()> {
        let mut left = self.input.as_ref().map_or(Ok(0), pipe::unread_bytes)?;
        while left > 0 && self.input.is_some() {
            left -= self.read(left)?;
        }
        if self.input.as_ref().map_or(Ok(false), pipe::is_finished)? {
            self.input = None;
        }
        self.send_on(StreamState::Idle, masker);
        Ok(())
    }
}

/// Copies until `stop` is closed, or with none until every stream is.
pub fn copy(
    streams: &mut [Stream],
    masker: &mut Masker<'_>,
    stop: Option<&PipeReader>,
) -> io::Result<()> {
    let mut is_idle = true;
    loop {
        let open: Vec<usize> = (0..streams.len())
            .filter(|at| streams[*at].input.is_some())
            .collect();
        let pipes: Vec<&PipeReader> = streams
            .iter()
            .filter_map(|stream| stream.input.as_ref())
            .chain(stop)
            .collect();
        if pipes.is_empty() {
            return Ok(());
        }
        let timeout = if is_idle { None } else { Some(IDLE) };
        let is_ready = pipe::wait_for_any(&pipes, timeout)?;
        is_idle = !is_ready.contains(&true);
        if stop.is_some() && is_ready.last() == Some(&true) {
            return streams
                .iter_mut()
                .try_for_each(|stream| stream.drain(masker));
        }
        for (at, is_ready) in open.into_iter().zip(is_ready) {
            if is_ready {
                streams[at].read(CHUNK)?;
            }
            streams[at].send_on(
                if is_idle {
                    StreamState::Idle
                } else {
                    StreamState::MoreMayFollow
                },
                masker,
            );
        }
    }
}

pub struct Masker<'a> {
    locations: &'a Locations,
    roots: Vec<PathBuf>,
    notes: RelayNotes,
    /// By which the hook knows this relay's notes.
    id: ReceiptId,
    secrets: Option<(Secrets, Instant)>,
    found: BTreeSet<ExposedSecret>,
    has_unstored_note: bool,
}

impl<'a> Masker<'a> {
    pub fn new(locations: &'a Locations, roots: Vec<PathBuf>, session: String) -> Self {
        Self {
            locations,
            roots,
            notes: locations.data.relay_notes(&session),
            id: random::receipt_id(),
            secrets: None,
            found: BTreeSet::new(),
            has_unstored_note: false,
        }
    }

    /// None if nothing was masked.
    pub fn note_for_model(&self) -> Option<String> {
        (!self.found.is_empty()).then(|| {
            interlock_engine::relay::trailer(
                &self.found,
                (!self.has_unstored_note).then_some(&self.id),
            )
        })
    }

    fn secrets(&mut self) -> &Secrets {
        self.secrets
            .take_if(|(_, loaded)| loaded.elapsed() > MAX_AGE_OF_SECRETS);
        &self
            .secrets
            .get_or_insert_with(|| (Secrets::new(self.locations, &self.roots), Instant::now()))
            .0
    }

    fn unfinished_start(&mut self, word: &str) -> Option<usize> {
        if word.is_empty() {
            return None;
        }
        worker::caught(|| self.secrets().current().unfinished_start(word))
            .ok()
            .flatten()
    }

    /// The client reads the output as UTF-8. Other bytes are kept all the same, unless they are
    /// beside a credential.
    fn mask(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        worker::caught(|| self.masked(&bytes))
            .ok()
            .flatten()
            .map_or(bytes, String::into_bytes)
    }

    /// None if there is no credential.
    fn masked(&mut self, bytes: &[u8]) -> Option<String> {
        let mut text = String::from_utf8_lossy(bytes).into_owned();
        let secrets = self.secrets();
        let found = mask_output(&mut text, &secrets.current(), &|secret| {
            secrets.is_committed(secret)
        });
        if found.is_empty() {
            return None;
        }
        let mut new = exposures::identify(&found, self.locations, &self.roots);
        new.retain(|secret| !self.found.contains(secret));
        if !new.is_empty() && self.found.len() < exposures::MAX_LISTED {
            self.has_unstored_note |= self.notes.add(&self.id, &new).is_err();
            self.found.extend(new);
        }
        Some(text)
    }
}
