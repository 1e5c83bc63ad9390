//! Questions about the ledger's recent end, whose cost does not grow with its age.

use std::path::PathBuf;

use interlock_core::{Decided, Entry, Runtime};
use jiff::Timestamp;
use jiff::civil::Date;
use memchr::memmem;

use crate::record::Link;
use crate::segment::{Line, Rewind, Segment};
use crate::{Damage, Ledger, Record, StoreError};

/// A decision's runtime follows its version, id, time and kind, all of which are short.
const HEAD_BYTES: usize = 160;
const RUNTIME_KEY: &[u8] = br#""runtime":""#;

/// When each runtime last had a call judged.
#[derive(Debug, Default)]
pub struct LastDecisions {
    pub times: Vec<(Runtime, Timestamp)>,
    /// The project of that call, if it had one.
    pub projects: Vec<(Runtime, PathBuf)>,
    /// The day that the search had got to, if it was stopped early.
    pub stopped_at: Option<Date>,
}

impl Ledger {
    /// Searches backwards until each runtime has a decision that `counts`, or until `go_on` says
    /// no.
    pub fn last_decisions(
        &self,
        runtimes: &[Runtime],
        counts: impl Fn(&Decided) -> bool,
        mut go_on: impl FnMut() -> bool,
    ) -> Result<LastDecisions, StoreError> {
        let mut wanted = runtimes.to_vec();
        let mut last = LastDecisions::default();
        let key = memmem::Finder::new(RUNTIME_KEY);
        self.rewind(|segment, line| {
            // Only a line that names a wanted runtime is worth parsing.
            let head = line.bytes.get(..HEAD_BYTES).unwrap_or(&line.bytes);
            let named = key
                .find(head)
                .and_then(|at| head.get(at + RUNTIME_KEY.len()..))
                .unwrap_or_default();
            if wanted
                .iter()
                .any(|runtime| named.starts_with(<&str>::from(*runtime).as_bytes()))
                && let Ok(Record { receipt, .. }) = Record::parse(&line.bytes)
                && let Entry::Decision(decided) = receipt.entry
                && counts(&decided)
            {
                wanted.retain(|runtime| *runtime != decided.runtime);
                last.times.push((decided.runtime, receipt.time));
                if let Some(project) = decided.project {
                    last.projects.push((decided.runtime, project));
                }
            }
            last.stopped_at = (!wanted.is_empty() && !go_on()).then_some(segment.day);
            Ok(!wanted.is_empty() && last.stopped_at.is_none())
        })?;
        Ok(last)
    }

    /// Checks the hashes and links of the newest `count` records, and gives the number of the last.
    pub fn check_newest(&self, count: u64) -> Result<u64, StoreError> {
        let mut newest = 0;
        let mut later = None::<(u64, String)>;
        self.rewind(|segment, line| {
            let link = Link::parse(&line.bytes).map_err(|flaw| segment.blame(line.offset, flaw))?;
            let damage = match later.replace((link.seq, link.prev.to_owned())) {
                _ if !link.is_intact() => Some(Damage::Altered { seq: link.seq }),
                Some((seq, prev)) if prev != link.hash => Some(Damage::Unchained { seq }),
                _ => None,
            };
            newest = newest.max(link.seq);
            damage.map_or(Ok(newest - link.seq + 1 < count), |damage| {
                Err(segment.blame(line.offset, damage.into()))
            })
        })?;
        Ok(newest)
    }

    /// Shows `visit` the finished lines, newest first, for as long as it says true.
    fn rewind(
        &self,
        mut visit: impl FnMut(&Segment, &Line) -> Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        for day in self.days()?.into_iter().rev() {
            let segment = self.open_to_read(day)?;
            let mut lines = Rewind::from_end(&segment);
            while let Some(line) = lines.previous(&segment)? {
                if line.is_finished() && !visit(&segment, &line)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
