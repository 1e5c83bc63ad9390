//! `approve`: a person's yes to a held call.

mod grant;
mod list;
mod queue;
mod review;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use interlock_core::policy::Policy;
use interlock_core::text::{escape, shown};
use interlock_core::{Entry, Reach, Receipt, ReceiptId, Verdict};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::{project, workspace};
use interlock_os::random;
use interlock_store::{Approvals, Durability, Grant, Locations, StoreError, Waiting};
use jiff::Timestamp;

use self::grant::Terms;
use self::review::Review;
use super::history::{self, id_start};
use crate::output::{Form, Status, local, say, warn};
use crate::person::Person;

const MAX_ACTION_WIDTH: usize = 70;

#[derive(Args)]
pub struct ApproveArgs {
    /// The id in the held call's message, or its start [default: go through what is waiting, or list it if this is no terminal]
    id: Option<String>,
    /// Approve this action for the rest of its session, up to 12 hours
    #[arg(long, requires = "id", group = "how")]
    session: bool,
    /// Approve this action for every agent in its project, for 7 days
    #[arg(long, requires = "id", group = "how")]
    project: bool,
    /// Let its session work in the folder that it was held for, or in DIR, for up to 12 hours
    #[arg(long, value_name = "DIR", num_args = 0..=1, conflicts_with_all = ["list", "json"], group = "how")]
    folder: Option<Option<PathBuf>>,
    /// Only list what is waiting and what is approved
    #[arg(long, conflicts_with = "id")]
    list: bool,
    /// Take an approval back
    #[arg(long, requires = "id", group = "how")]
    revoke: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "id")]
    json: bool,
}

/// What was asked for on the command line.
#[derive(Clone, Copy)]
enum Extent<'a> {
    Action(Reach),
    Folder(Option<&'a Path>),
}

pub fn approve(args: &ApproveArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let Some(id) = &args.id else {
        if let Some(value) = &args.folder {
            // In `--folder ID`, the id has been taken for the option's value.
            let id = value.as_ref().context("--folder needs the id of a call")?;
            return approve_one(&locations, &id.to_string_lossy(), Extent::Folder(None));
        }
        list::list(&locations, Form::json_if(args.json))?;
        if !args.list
            && !args.json
            && let Ok(person) = Person::present("approve a call")
        {
            queue::go_through(&person, &locations)?;
        }
        return Ok(Status::Fine);
    };
    let extent = match &args.folder {
        _ if args.revoke => return revoke(&locations, id),
        Some(named) => Extent::Folder(named.as_deref()),
        None if args.project => Extent::Action(Reach::Project),
        None if args.session => Extent::Action(Reach::Session),
        None => Extent::Action(Reach::Once),
    };
    approve_one(&locations, id, extent)
}

/// Oldest first. A call that the agent has repeated is there once, under its latest id.
fn waiting_calls(approvals: &Approvals) -> Result<Vec<Waiting>> {
    let mut waiting = loaded(approvals.waiting()?);
    waiting.sort_by_key(|call| Reverse(call.time));
    let mut seen = HashSet::new();
    waiting.retain(|call| seen.insert(call.binding.digest.clone()));
    waiting.reverse();
    Ok(waiting)
}

fn approve_one(locations: &Locations, id: &str, extent: Extent) -> Result<Status> {
    let person = Person::present("approve a call")?;
    let policy = Policies::load(locations, &[], Copies::Leave).policy;
    let waiting = loaded(locations.data.approvals().waiting()?);
    let waiting = pick(waiting, id, |call| &call.held)?;
    let review = match (waiting, extent) {
        (Some(waiting), _) => Some(Review::of(waiting, locations)?),
        (None, Extent::Folder(_)) => Review::of_answered(id, locations)?,
        (None, Extent::Action(_)) => None,
    };
    let (Some(review), false) = (review, policy.settings().lock.approvals) else {
        let contact = policy.contact().map(|it| format!(". Contact: {it}"));
        bail!(
            "{}{}",
            why_not(locations, id, &policy),
            contact.unwrap_or_default()
        );
    };
    if matches!(extent, Extent::Action(Reach::Session) | Extent::Folder(_))
        && review.is_session_over(locations)
    {
        let id = &review.call.held;
        say!("Not approved: that session is over, and the agent's next run is a new one.")?;
        say!("To let the call pass once in the next run: interlock approve {id}")?;
        say!("To let it pass in this project for 7 days: interlock approve {id} --project")?;
        if matches!(extent, Extent::Folder(_)) {
            say!(
                "To let every session work in a folder, add it to workspace.folders in your policy."
            )?;
        }
        return Ok(Status::Finding);
    }
    let terms = match extent {
        Extent::Action(reach) => Terms::Action(reach),
        Extent::Folder(named) => Terms::Folder(folder(named, &review, &policy, locations)?),
    };
    review.show(locations)?;
    if !person.confirms(&terms.question(locations))? {
        say!("Not approved.")?;
        return Ok(Status::Finding);
    }
    grant::give(review, terms, locations)?;
    Ok(Status::Fine)
}

/// The one that the person named, or else the one that the call was held for.
fn folder(
    named: Option<&Path>,
    review: &Review,
    policy: &Policy,
    locations: &Locations,
) -> Result<PathBuf> {
    ensure!(
        policy.takes_more_folders(),
        "the managed policy holds changes outside the project, so no folder can be approved"
    );
    let home = &locations.home;
    match named {
        Some(named) => workspace::usable(named, &project::current_folder()?, home)
            .map_err(|why| anyhow!("{} {why}", shown(named))),
        None => workspace::folder_to_approve(&review.decided.decision, policy, home)
            .context("this call was not held for one folder; name one with --folder=DIR"),
    }
}

/// Why the call with this id cannot be approved.
fn why_not(locations: &Locations, id: &str, policy: &Policy) -> String {
    if policy.settings().lock.approvals {
        return "the policy allows no approvals".to_owned();
    }
    if let Ok(found) = history::find(&locations.data.ledger(), Some(id))
        && let Entry::Decision(decided) = &found.record.receipt.entry
    {
        let mut objections = decided.decision.objections();
        if let Some(found) =
            objections.find(|it| it.verdict == Verdict::Deny || !it.floor.is_pass())
        {
            let rule = escape(&found.rule);
            return match found.verdict {
                Verdict::Deny => format!("{rule} denied that call, and a deny cannot be approved"),
                _ => {
                    format!("the managed policy holds that call by {rule}, which no approval lifts")
                }
            };
        }
        if decided.decision.verdict == Verdict::Ask {
            return format!(
                "no call is waiting under the id {0} any more: it has been answered, or has expired. \
                 To stop such asks: interlock allow {0} --reason TEXT",
                found.record.receipt.id
            );
        }
    }
    format!(
        "no call is waiting under the id {}; `interlock approve` lists those that are",
        escape(id)
    )
}

/// It only tightens, so it needs no person.
fn revoke(locations: &Locations, id: &str) -> Result<Status> {
    let approvals = locations.data.approvals();
    let now = Timestamp::now();
    // `approve` lists an approval under the held call's id, and `why` under its own.
    let by_call = pick(in_force(&approvals, now)?, id, |grant| &grant.approved.held)?;
    let grant = by_call
        .or(pick(in_force(&approvals, now)?, id, |grant| {
            &grant.receipt
        })?)
        .with_context(|| {
            format!(
                "no approval in force has the id {}; `interlock approve` lists them",
                escape(id)
            )
        })?;
    if let (Some(folder), Some(key)) = (&grant.approved.folder, &grant.session_key) {
        let sessions = locations.data.sessions();
        sessions.update(grant.approved.runtime, key, |session| {
            session.approved_folders.remove(folder);
        })?;
    }
    approvals.revoke(&grant)?;
    say!("Revoked: {}", escape(&grant.summary))?;
    record(
        locations,
        now,
        Entry::Revocation {
            approval: grant.receipt,
        },
    )
    .context("this was not recorded")?;
    Ok(Status::Fine)
}

pub(super) fn waiting(locations: &Locations, held: &ReceiptId) -> Option<Waiting> {
    locations
        .data
        .approvals()
        .waiting()
        .ok()?
        .into_iter()
        .flatten()
        .find(|call| call.held == *held)
}

fn record(locations: &Locations, time: Timestamp, entry: Entry) -> Result<ReceiptId> {
    let receipt = Receipt::new(random::receipt_id(), time, entry);
    locations
        .data
        .ledger()
        .append(&receipt, Durability::Synced)?;
    Ok(receipt.id)
}

fn pick<T>(items: Vec<T>, id: &str, id_of: impl Fn(&T) -> &ReceiptId) -> Result<Option<T>> {
    let id = id_start(id)?;
    let mut fitting = items
        .into_iter()
        .filter(|item| id_of(item).as_str().starts_with(&id));
    match (fitting.next(), fitting.next()) {
        (Some(_), Some(_)) => bail!("several ids start with {}; give more of it", escape(&id)),
        (only, _) => Ok(only),
    }
}

fn in_force(approvals: &Approvals, now: Timestamp) -> Result<Vec<Grant>> {
    Ok(loaded(approvals.grants(now)?)
        .into_iter()
        .filter(|grant| grant.used_by.is_empty())
        .collect())
}

fn loaded<T>(items: Vec<Result<T, StoreError>>) -> Vec<T> {
    items
        .into_iter()
        .filter_map(|item| item.inspect_err(|error| warn(error)).ok())
        .collect()
}

pub(super) fn extent(reach: Reach) -> &'static str {
    match reach {
        Reach::Once => "once",
        Reach::Session => "for its session",
        Reach::Project => "for its project",
    }
}

fn clock(time: Timestamp) -> String {
    local(time, "%b %d %H:%M")
}
