//! Finding calls, newest first. One request does a bounded piece of a search, and says where to go
//! on.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

use anyhow::Result;
use interlock_core::{Entry, ReceiptId};
use interlock_store::{Bookmark, Ledger, Locations, Record, StoreError};
use memchr::memmem::{self, Finder};
use serde::Serialize;

use super::Query;
use super::call::{CallView, ReportView};
use super::filter::Filter;
use crate::old_receipts::Remasker;

const MAX_CALLS: usize = 50;
const MAX_LINES: usize = 100_000;
/// Quotes inside a stored string are escaped, so only a key can look like this.
const PAIRED_WITH: &str = r#""pairs_with":{"receipt":""#;
/// A receipt's id follows its version.
const HEAD_BYTES: usize = 40;

#[derive(Serialize)]
pub struct Found {
    calls: Vec<CallView>,
    /// The `before` that goes on with this search, unless it is done.
    older: Option<String>,
    /// The `after` that gives what is recorded from now on.
    end: String,
    /// With `after`: what has been reported since, by the decision's id.
    reports: HashMap<String, ReportView>,
}

pub fn calls(locations: &Locations, query: &Query) -> Result<Found> {
    let ledger = locations.data.ledger();
    let filter = Filter::new(query)?;
    let after: Option<Bookmark> = query.get("after")?;
    let end = ledger.end()?;
    let start = Bookmark::start_of_day(filter.since).max(after.unwrap_or(Bookmark::START));
    let mut calls: Vec<CallView> = Vec::new();
    let mut oldest = end;
    let mut lines = 0;
    let mut lowered = Vec::new();
    let mut remasker = Remasker::new(locations);
    let older = ledger.search(start..query.get("before")?.unwrap_or(end), |stored| {
        if calls.len() == MAX_CALLS || lines == MAX_LINES {
            return ControlFlow::Break(());
        }
        lines += 1;
        lowered.clear();
        lowered.extend(stored.bytes().iter().map(u8::to_ascii_lowercase));
        if filter.may_admit(&lowered)
            && let Some(record) = stored.record()
            && let Some((record, place)) = call_for(record, stored.end(), &filter, &ledger)
            && let Record { receipt, .. } = remasker.mask(record)
            && filter.admits(&receipt, locations)
            && calls.iter().all(|call| call.id != receipt.id)
        {
            calls.extend(CallView::of(&receipt, locations));
            oldest = oldest.min(place);
        }
        ControlFlow::Continue(())
    })?;

    let mut reports = reports_in(&ledger, oldest..end, |id| {
        calls.iter().any(|call| call.id.as_str().as_bytes() == id)
    })?;
    for call in &mut calls {
        call.report = call.report.take().or(reports.remove(call.id.as_str()));
    }
    if let Some(after) = after {
        reports = reports_in(&ledger, after..end, |_| true)?;
    }
    Ok(Found {
        calls,
        older: older.map(|place| place.to_string()),
        end: end.to_string(),
        reports,
    })
}

/// The call that a receipt puts on the list, with where its line ends. A finding in a report lists
/// that report's decision.
fn call_for(
    record: Record,
    place: Bookmark,
    filter: &Filter,
    ledger: &Ledger,
) -> Option<(Record, Bookmark)> {
    let entry = &record.receipt.entry;
    if record.receipt.time < filter.since || filter.finding.is_some_and(|it| !it.is_in(entry)) {
        return None;
    }
    match entry {
        Entry::Outcome(reported) => match &reported.pairs_with {
            Some(decision) if filter.finding.is_some() => {
                by_id(ledger, &decision.receipt, place).ok()?
            }
            Some(_) => None,
            None => Some((record, place)),
        },
        Entry::Decision(_) => Some((record, place)),
        _ => None,
    }
}

/// The receipt with this id, and where its line ends.
pub fn by_id(
    ledger: &Ledger,
    id: &ReceiptId,
    before: Bookmark,
) -> Result<Option<(Record, Bookmark)>, StoreError> {
    let key = format!(r#""id":"{id}""#);
    let mut found = None;
    ledger.search(Bookmark::START..before, |stored| {
        let head = stored.bytes().get(..HEAD_BYTES).unwrap_or_default();
        if memmem::find(head, key.as_bytes()).is_none() {
            return ControlFlow::Continue(());
        }
        found = stored.record().map(|record| (record, stored.end()));
        ControlFlow::Break(())
    })?;
    Ok(found)
}

/// The last word on each wanted decision.
fn reports_in(
    ledger: &Ledger,
    range: Range<Bookmark>,
    wants: impl Fn(&[u8]) -> bool,
) -> Result<HashMap<String, ReportView>> {
    let key = Finder::new(PAIRED_WITH);
    let mut found = HashMap::new();
    ledger.search(range, |stored| {
        let rest = key
            .find(stored.bytes())
            .and_then(|at| stored.bytes().get(at + PAIRED_WITH.len()..));
        if rest
            .and_then(|rest| rest.split(|byte| *byte == b'"').next())
            .is_some_and(&wants)
            && let Some(Entry::Outcome(reported)) = stored.record().map(|it| it.receipt.entry)
            && let Some(decision) = &reported.pairs_with
        {
            let id = decision.receipt.to_string();
            found.entry(id).or_insert_with(|| ReportView::of(&reported));
        }
        ControlFlow::Continue(())
    })?;
    Ok(found)
}
