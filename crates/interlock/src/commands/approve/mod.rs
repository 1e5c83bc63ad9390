//! `approve`: a person's yes to a held call.

mod list;
mod review;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use interlock_core::policy::Policy;
use interlock_core::text::{escape, shorten};
use interlock_core::{Approved, Entry, Reach, Receipt, ReceiptId, Verdict};
use interlock_engine::approval::BREAKER_RULE;
use interlock_engine::policies::{Copies, Policies};
use interlock_os::random;
use interlock_store::{Approvals, Durability, Grant, Locations, Marker, StoreError, Waiting};
use jiff::Timestamp;

use self::review::Review;
use super::history::{self, id_start};
use crate::output::{Form, Status, Tone, local, say, warn};
use crate::person::Person;

const MAX_ACTION_WIDTH: usize = 70;

#[derive(Args)]
pub struct ApproveArgs {
    /// The id in the held call's message, or its start [default: list what is waiting]
    id: Option<String>,
    /// Approve this action for the rest of its session, up to 12 hours
    #[arg(long, requires = "id", group = "how")]
    session: bool,
    /// Approve this action for every agent in its project, for 7 days
    #[arg(long, requires = "id", group = "how")]
    project: bool,
    /// Take an approval back
    #[arg(long, requires = "id", group = "how")]
    revoke: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "id")]
    json: bool,
}

pub fn approve(args: &ApproveArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    match &args.id {
        None => list::list(&locations, Form::json_if(args.json)),
        Some(id) if args.revoke => revoke(&locations, id),
        Some(id) if args.project => grant(&locations, id, Reach::Project),
        Some(id) if args.session => grant(&locations, id, Reach::Session),
        Some(id) => grant(&locations, id, Reach::Once),
    }
}

fn grant(locations: &Locations, id: &str, reach: Reach) -> Result<Status> {
    let person = Person::present("approve a call")?;
    let approvals = locations.data.approvals();
    let policy = Policies::load(locations, &[], Copies::Leave).policy;
    let waiting = pick(loaded(approvals.waiting()?), id, |call| &call.held)?;
    let (Some(waiting), false) = (waiting, policy.settings().lock.approvals) else {
        let contact = policy.contact().map(|it| format!(". Contact: {it}"));
        bail!(
            "{}{}",
            why_not(locations, id, &policy),
            contact.unwrap_or_default()
        );
    };
    let review = Review::of(&waiting, locations)?;
    if reach == Reach::Session
        && locations.data.markers().contains(Marker::SessionEnded(
            review.decided.runtime,
            &review.decided.session,
        ))
    {
        let id = &waiting.held;
        say!("Not approved: that session is over, and the agent's next run is a new one.")?;
        say!("To let the call pass once in the next run: interlock approve {id}")?;
        say!("To let it pass in this project for 7 days: interlock approve {id} --project")?;
        return Ok(Status::Finding);
    }
    review.show(&waiting, locations)?;
    let decided = review.decided;
    let objections = decided.decision.objections();
    let rules: BTreeSet<String> = objections.map(|found| found.rule.clone()).collect();
    let ends_breaker = rules.contains(BREAKER_RULE);
    say!("")?;
    if ends_breaker {
        say!("Approving also ends the breaker's hold on this session.")?;
    }
    if !person.confirms(&format!("Approve this action {}?", extent(reach)))? {
        say!("Not approved.")?;
        return Ok(Status::Finding);
    }

    // Of two terminals that say yes to one call, only the first approves it.
    ensure!(
        approvals.dismiss(&waiting.binding.digest)?,
        "this call is no longer waiting"
    );
    let now = Timestamp::now();
    let runtime = decided.runtime;
    let expires = now.checked_add(reach.lifetime())?;
    let approved = Approved {
        held: waiting.held,
        runtime,
        session: decided.session,
        project: decided.project,
        rules,
        reach,
        expires,
    };
    // Recorded first, so that there is no approval without a receipt.
    let receipt = record(locations, now, Entry::Approval(Box::new(approved.clone())))
        .context("nothing was approved, since it could not be recorded")?;
    if ends_breaker {
        locations
            .data
            .sessions()
            .update(runtime, &waiting.session_key, |session| {
                session.tripped = None
            })?;
    }
    if !waiting.binding.objections.is_empty() {
        let summary = shorten(&waiting.text, MAX_ACTION_WIDTH);
        approvals.grant(&Grant {
            receipt,
            approved,
            binding: waiting.binding,
            summary,
            used_by: Vec::new(),
        })?;
    }
    say!(
        "{} until {}. Tell the agent to make the same call again.",
        Tone::Good.paint("Approved"),
        clock(expires)
    )?;
    Ok(Status::Fine)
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
