//! The session that a call belongs to: its summary, and any stretch of its steps.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use interlock_agents::capabilities;
use interlock_core::policy::Policy;
use interlock_core::{Entry, Receipt, ReceiptId, Runtime};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::{advice, workspace};
use interlock_os::worker::locked;
use interlock_store::{Bookmark, Locations, Marker, Record};
use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::Serialize;

use super::call::{CallView, ReportView, tame};
use super::{BadQuery, Query, search};
use crate::commands::history::WithOutcome;
use crate::commands::report::session::activity::{Activity, Touches};
use crate::commands::report::session::with_outcomes;
use crate::old_receipts::Remasker;
use crate::tally::Counts;

/// On each side of the call that is opened.
const STEPS_AROUND: usize = 25;
const MAX_STEPS: usize = 500;
const MAX_NAMES: usize = 50;

/// The session that was last asked for, since the page asks for it again and again.
#[derive(Default)]
pub struct Sessions(Mutex<Option<Session>>);

pub struct Session {
    runtime: Runtime,
    pub id: String,
    /// How far the ledger has been read.
    end: Bookmark,
    records: Vec<Record>,
    pub steps: Vec<WithOutcome>,
}

#[derive(Serialize)]
pub struct Timeline {
    agent: &'static str,
    session: String,
    project: Option<String>,
    summary: Summary,
    /// Steps are numbered from 1.
    count: usize,
    chosen: usize,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Summary {
    first: Option<Timestamp>,
    last: Option<Timestamp>,
    #[serde(flatten)]
    counts: Counts,
    /// Each with a title, and only if it has anything.
    lists: Vec<(&'static str, Vec<String>)>,
}

#[derive(Serialize)]
struct Step {
    number: usize,
    #[serde(flatten)]
    call: CallView,
    /// What a person can run, each with what it is for.
    commands: Vec<(String, String)>,
}

impl Sessions {
    /// Gives `read` the session of the query's `call`, and the index of that step.
    pub fn with<T>(
        &self,
        locations: &Locations,
        query: &Query,
        read: impl FnOnce(&Session, usize) -> Result<T>,
    ) -> Result<T> {
        let call: ReceiptId = query.receipt("call")?;
        let mut kept = locked(&self.0);
        let has_call = |session: &Session| session.records.iter().any(|it| it.receipt.id == call);
        let mut session = match kept.take().filter(has_call) {
            Some(session) => session,
            None => Session::of(&call, locations)?,
        };
        session.catch_up(locations)?;
        let session = kept.insert(session);
        read(session, session.index_of(&call).ok_or(BadQuery::NoCall)?)
    }
}

impl Session {
    fn of(call: &ReceiptId, locations: &Locations) -> Result<Self> {
        let ledger = locations.data.ledger();
        let (record, _) = search::by_id(&ledger, call, ledger.end()?)?.ok_or(BadQuery::NoCall)?;
        let (runtime, id) = session_of(&record.receipt).ok_or(BadQuery::NoCall)?;
        Ok(Self {
            runtime,
            id: id.to_owned(),
            end: Bookmark::START,
            records: Vec::new(),
            steps: Vec::new(),
        })
    }

    fn catch_up(&mut self, locations: &Locations) -> Result<()> {
        let ledger = locations.data.ledger();
        let end = ledger.end()?;
        let key = format!(r#""session":{}"#, serde_json::to_string(&self.id)?);
        let key = Finder::new(&key);
        let mut remasker = Remasker::new(locations);
        let known = self.records.len();
        ledger.search(self.end..end, |stored| {
            if key.find(stored.bytes()).is_some()
                && let Some(record) = stored.record()
                && session_of(&record.receipt) == Some((self.runtime, &self.id))
            {
                self.records.push(remasker.mask(record));
            }
            ControlFlow::Continue(())
        })?;
        self.end = end;
        if self.records.len() > known {
            self.steps = with_outcomes(self.records.clone());
            self.steps
                .retain(|it| CallView::of(&it.record.receipt, locations).is_some());
        }
        Ok(())
    }

    /// A report stands for its decision.
    fn index_of(&self, id: &ReceiptId) -> Option<usize> {
        let named = self.records.iter().find(|it| it.receipt.id == *id)?;
        let id = match &named.receipt.entry {
            Entry::Outcome(reported) => reported.pairs_with.as_ref().map_or(id, |it| &it.receipt),
            _ => id,
        };
        self.steps.iter().position(|it| it.record.receipt.id == *id)
    }

    pub fn activity(&self) -> Activity {
        let mut activity = Activity::new(self.id.clone(), None);
        for step in &self.steps {
            activity.add(step);
        }
        activity
    }

    /// The steps `first` to `last` of the query, or else those around the chosen one.
    pub fn timeline(
        &self,
        chosen: usize,
        locations: &Locations,
        query: &Query,
    ) -> Result<Timeline> {
        let chosen = chosen + 1;
        let first = query
            .get("first")?
            .unwrap_or(chosen.saturating_sub(STEPS_AROUND));
        let last = query.get("last")?.unwrap_or(chosen + STEPS_AROUND);
        let mut commands = Commands::new(locations);
        let mut steps = Vec::new();
        let numbered = (1..).zip(&self.steps);
        for (number, step) in numbered
            .filter(|(number, _)| (first..=last).contains(number))
            .take(MAX_STEPS)
        {
            let Some(mut call) = CallView::of(&step.record.receipt, locations) else {
                continue;
            };
            call.report = call.report.or(ReportView::of_call(step));
            let commands = commands.for_call(&step.record.receipt);
            steps.push(Step {
                number,
                call,
                commands,
            });
        }
        let activity = self.activity();
        Ok(Timeline {
            agent: capabilities(self.runtime).title,
            session: tame(&self.id),
            project: activity
                .projects
                .first()
                .map(|it| tame(&locations.short(it))),
            summary: Summary::of(&activity, locations),
            count: self.steps.len(),
            chosen,
            steps,
        })
    }
}

fn session_of(receipt: &Receipt) -> Option<(Runtime, &str)> {
    match &receipt.entry {
        Entry::Decision(decided) => Some((decided.runtime, &decided.session)),
        Entry::Outcome(reported) => Some((reported.runtime, &reported.session)),
        _ => None,
    }
}

impl Summary {
    fn of(activity: &Activity, locations: &Locations) -> Self {
        let names = |touches: &Touches| {
            let listed = touches.keys().take(MAX_NAMES);
            let mut names: Vec<String> = listed
                .map(|it| tame(&locations.short(it.as_ref())))
                .collect();
            if touches.len() > MAX_NAMES {
                names.push(format!("and {} more", touches.len() - MAX_NAMES));
            }
            names
        };
        let mut lists = vec![
            ("Model", activity.models.iter().map(|it| tame(it)).collect()),
            ("Secrets exposed", names(&activity.secrets_exposed)),
            ("Secrets masked", names(&activity.secrets_masked)),
            ("Secrets used", names(&activity.secrets_used)),
            ("Hosts", names(&activity.hosts)),
            ("Other changes", names(&activity.other_changes)),
        ];
        lists.retain(|(_, names)| !names.is_empty());
        Self {
            first: activity.first,
            last: activity.last,
            counts: activity.counts,
            lists,
        }
    }
}

/// Finds the `approve` and `allow` commands that would work today.
struct Commands<'a> {
    locations: &'a Locations,
    waiting: Option<HashSet<ReceiptId>>,
    policies: HashMap<Option<PathBuf>, Policy>,
}

impl<'a> Commands<'a> {
    fn new(locations: &'a Locations) -> Self {
        Self {
            locations,
            waiting: None,
            policies: HashMap::new(),
        }
    }

    fn for_call(&mut self, Receipt { id, entry, .. }: &Receipt) -> Vec<(String, String)> {
        let mut commands = Vec::new();
        let Entry::Decision(decided) = entry else {
            return commands;
        };
        if decided.decision.verdict.is_pass() {
            return commands;
        }
        let locations = self.locations;
        let policy = self
            .policies
            .entry(decided.project.clone())
            .or_insert_with_key(|project| {
                Policies::load(locations, project.as_slice(), Copies::Leave).policy
            });
        let waiting = self.waiting.get_or_insert_with(|| {
            let calls = locations.data.approvals().waiting().unwrap_or_default();
            calls.into_iter().flatten().map(|call| call.held).collect()
        });
        let mut add = |purpose: &str, arguments: String| {
            commands.push((purpose.to_owned(), tame(&format!("interlock {arguments}"))));
        };
        if waiting.contains(id) {
            add("To let it pass once", format!("approve {id}"));
            let ended = Marker::SessionEnded(decided.runtime, &decided.session);
            if !locations.data.markers().contains(ended)
                && let Some(folder) =
                    workspace::folder_to_approve(&decided.decision, policy, &locations.home)
            {
                let purpose = format!("To let this session work in {}", locations.short(&folder));
                add(&purpose, format!("approve {id} --folder"));
            }
        }
        if let Some(arguments) = advice::allow_arguments(
            id,
            decided.action.as_ref(),
            &decided.analysis,
            &decided.decision,
            policy,
        ) {
            add("To make an exception", arguments);
        }
        commands
    }
}
