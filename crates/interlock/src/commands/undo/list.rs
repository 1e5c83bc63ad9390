//! `undo --list`, and the line by which a person knows a call.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use interlock_core::{Entry, ReceiptId};
use interlock_effects::{OnConflict, UndoCalls, UndoRequest};
use interlock_engine::undo::history::{Ending, History, PastCall};
use interlock_engine::undo::plan::Plan;
use interlock_store::Locations;
use interlock_store::snapshots::format::{Origin, Role};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::summary::Names;
use crate::commands::explain;
use crate::old_receipts::Remasker;
use crate::output::{Form, Status, Tone, fitted, local, say};

const MAX_ACTION_WIDTH: usize = 70;
/// Receipts are not strictly in the order of their times.
const SLACK: SignedDuration = SignedDuration::from_mins(5);

/// What each call was. A snapshot holds none of that text, so it comes from the ledger, masked.
pub struct Titles(HashMap<ReceiptId, String>);

impl Titles {
    pub fn of<'a>(calls: impl Iterator<Item = &'a PastCall>, locations: &Locations) -> Self {
        let mut wanted: HashMap<_, _> = calls
            .filter(|call| call.header.origin != Origin::Undo)
            .map(|call| (call.header.id.clone(), call.header.time))
            .collect();
        let horizon = wanted
            .values()
            .min()
            .map_or(Timestamp::MAX, |time| *time - SLACK);
        let mut titles = HashMap::new();
        let mut remasker = Remasker::new(locations);
        for record in locations.data.ledger().back_to(horizon).flatten() {
            if wanted.is_empty() {
                break;
            }
            if let Some((id, _)) = wanted.remove_entry(&record.receipt.id)
                && let Entry::Decision(decided) = remasker.mask(record).receipt.entry
            {
                titles.insert(id, explain::action_of(&decided));
            }
        }
        Self(titles)
    }

    fn get(&self, call: &PastCall) -> &str {
        match self.0.get(&call.header.id) {
            Some(title) => title,
            None if call.header.origin == Origin::Undo => "interlock undo",
            None => "(a call with no receipt)",
        }
    }

    pub fn line(&self, call: &PastCall) -> String {
        let when = format!(
            "{}  {}",
            local(call.header.time, "%b %d %H:%M:%S"),
            fitted(call.header.id.as_str(), 20)
        );
        format!(
            "{}  {}",
            Tone::Faint.paint(when),
            fitted(self.get(call), MAX_ACTION_WIDTH)
        )
    }
}

pub fn print(
    history: &History<'_>,
    request: &UndoRequest,
    limit: usize,
    form: Form,
    names: &Names<'_>,
) -> Result<Status> {
    let mut session = match &request.calls {
        UndoCalls::Session(start) => Some(start.clone()),
        _ => None,
    };
    let mut calls = Vec::new();
    for call in history.calls_here(request) {
        if calls.len() == limit {
            break;
        }
        if request.calls == UndoCalls::LatestSession && session.is_none() {
            session.clone_from(&call.header.session);
        }
        let is_in_session = |start: &String| {
            call.header
                .session
                .as_ref()
                .is_some_and(|own| own.starts_with(start))
        };
        if request.calls == UndoCalls::Latest || session.as_ref().is_some_and(is_in_session) {
            calls.push(call);
        }
    }
    if calls.is_empty() && form == Form::Text {
        say!("No call has changed anything here that can be undone.")?;
    }
    let titles = Titles::of(calls.iter(), names.locations);
    for call in calls.into_iter().rev().map(Rc::new) {
        let is_undone = Plan::new(vec![Rc::clone(&call)], OnConflict::Skip)
            .steps
            .is_empty();
        let call = &*call;
        let (git, files): (Vec<_>, Vec<_>) = call
            .changes
            .paths
            .iter()
            .partition(|change| matches!(change.role, Role::Git(_)));
        if form == Form::Json {
            let paths: Vec<_> = files
                .iter()
                .map(|change| change.path.to_string_lossy())
                .collect();
            let header = &call.header;
            let row = json!({
                "id": header.id, "time": header.time, "session": header.session, "call": titles.get(call),
                "paths": paths, "undone": is_undone, "git": !git.is_empty(), "reported": call.ending == Ending::Reported,
            });
            say!("{row}")?;
            continue;
        }
        let parts = [
            files.first().map(|first| match files.len() - 1 {
                0 => names.of_path(&first.path),
                more => format!("{} and {more} more", names.of_path(&first.path)),
            }),
            (!git.is_empty()).then(|| "git's state".to_owned()),
            (call.ending == Ending::Unreported).then(|| "no report of its end".to_owned()),
            is_undone.then(|| "undone".to_owned()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        say!(
            "{}  {}",
            titles.line(call),
            Tone::Faint.paint(format!("({})", parts.join(", ")))
        )?;
    }
    Ok(Status::Fine)
}
