//! Stores a person's yes.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use interlock_core::text::shorten;
use interlock_core::{Approved, Entry, Reach};
use interlock_store::{Grant, Locations};
use jiff::Timestamp;

use super::review::{Review, Standing};
use super::{MAX_ACTION_WIDTH, clock, extent, record};
use crate::output::{Tone, say};

/// What a person says yes to.
#[derive(Clone)]
pub enum Terms {
    Action(Reach),
    /// The action, and all work in this folder, for the session.
    Folder(PathBuf),
}

impl Terms {
    pub fn question(&self, locations: &Locations) -> String {
        match self {
            Self::Action(reach) => format!("Approve this action {}?", extent(*reach)),
            Self::Folder(folder) => format!(
                "Approve this action, and let its session work in {} as in its project?",
                locations.short(folder)
            ),
        }
    }
}

pub fn give(review: Review, terms: Terms, locations: &Locations) -> Result<()> {
    let ends_breaker = review.is_held_by_breaker();
    let Review {
        call,
        decided,
        standing,
        ..
    } = review;
    let approvals = locations.data.approvals();
    // Of two terminals that say yes to one call, only the first approves it.
    ensure!(
        standing == Standing::Answered || approvals.dismiss(&call.binding.digest)?,
        "this call is no longer waiting"
    );
    let (reach, folder) = match terms {
        Terms::Action(reach) => (reach, None),
        Terms::Folder(folder) => (Reach::Session, Some(folder)),
    };
    let now = Timestamp::now();
    let expires = now.checked_add(reach.lifetime())?;
    let approved = Approved {
        held: call.held,
        runtime: decided.runtime,
        rules: decided
            .decision
            .objections()
            .map(|it| it.rule.clone())
            .collect(),
        session: decided.session,
        project: decided.project,
        reach,
        expires,
        folder: folder.clone(),
    };
    // Recorded first, so that there is no approval without a receipt.
    let receipt = record(locations, now, Entry::Approval(Box::new(approved.clone())))
        .context("nothing was approved, since it could not be recorded")?;
    if ends_breaker || folder.is_some() {
        let sessions = locations.data.sessions();
        sessions.update(decided.runtime, &call.session_key, |session| {
            if ends_breaker {
                session.tripped = None;
            }
            if let Some(folder) = &folder {
                session.approved_folders.insert(folder.clone(), expires);
            }
        })?;
    }
    if !call.binding.objections.is_empty() || folder.is_some() {
        let summary = match &folder {
            Some(folder) => format!("work in {}", locations.short(folder)),
            None => shorten(&call.text, MAX_ACTION_WIDTH),
        };
        approvals.grant(&Grant {
            receipt,
            approved,
            binding: call.binding,
            summary,
            used_by: Vec::new(),
            session_key: folder.and(Some(call.session_key)),
        })?;
    }
    let next = match standing {
        Standing::Waiting => " Tell the agent to make the same call again.",
        Standing::Answered => "",
    };
    say!(
        "{} until {}.{next}",
        Tone::Good.paint("Approved"),
        clock(expires)
    )?;
    Ok(())
}
