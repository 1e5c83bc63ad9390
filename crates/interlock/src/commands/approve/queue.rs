//! Goes through the waiting calls with a person, oldest first.

use anyhow::Result;
use interlock_core::policy::Policy;
use interlock_core::{Decided, Reach};
use interlock_engine::pipeline::was_shown;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::workspace;
use interlock_store::Locations;

use super::grant::{self, Terms};
use super::review::Review;
use super::waiting_calls;
use crate::output::{Tone, say, warn};
use crate::person::Person;

#[derive(Clone)]
enum Choice {
    Approve(Terms),
    Leave,
    Dismiss,
    Quit,
}

/// A choice, with the word that makes it. Its first letter does too.
struct Offer {
    word: &'static str,
    meaning: String,
    choice: Choice,
}

pub fn go_through(person: &Person, locations: &Locations) -> Result<()> {
    let policy = Policies::load(locations, &[], Copies::Leave).policy;
    if policy.settings().lock.approvals {
        return Ok(());
    }
    let approvals = locations.data.approvals();
    let calls = waiting_calls(&approvals)?;
    let count = calls.len();
    for (number, call) in (1..).zip(calls) {
        let heading = Tone::Strong.paint(format!("{number} of {count}: {}", call.held));
        let review = match Review::of(call, locations) {
            Ok(review) => review,
            Err(error) => {
                warn(error);
                continue;
            }
        };
        let Decided {
            runtime, session, ..
        } = &review.decided;
        if was_shown(&locations.data, *runtime, session, &review.call.held) {
            say!("{heading} is skipped, since its agent has shown you a dialog for it.")?;
            continue;
        }
        say!("\n{heading}")?;
        review.show(locations)?;
        match choose(person, &offers(&review, &policy, locations))? {
            Choice::Approve(terms) => {
                if let Err(error) = grant::give(review, terms, locations) {
                    warn(format_args!("{error:#}"));
                }
            }
            Choice::Leave => say!("It goes on waiting.")?,
            Choice::Dismiss => {
                approvals.dismiss(&review.call.binding.digest)?;
                say!("Dismissed.")?;
            }
            Choice::Quit => break,
        }
    }
    Ok(())
}

fn offers(review: &Review, policy: &Policy, locations: &Locations) -> Vec<Offer> {
    let mut offers = Vec::new();
    let mut offer = |word, meaning: &str, choice| {
        let meaning = meaning.to_owned();
        offers.push(Offer {
            word,
            meaning,
            choice,
        });
    };
    let action = |reach| Choice::Approve(Terms::Action(reach));
    offer("yes", "once, within 30 minutes", action(Reach::Once));
    if !review.is_session_over(locations) {
        offer(
            "session",
            "for the rest of its session",
            action(Reach::Session),
        );
        if let Some(folder) =
            workspace::folder_to_approve(&review.decided.decision, policy, &locations.home)
        {
            let meaning = format!("and all its session's work in {}", locations.short(&folder));
            offer("folder", &meaning, Choice::Approve(Terms::Folder(folder)));
        }
    }
    offer(
        "project",
        "in its project, for 7 days",
        action(Reach::Project),
    );
    offer("no", "leave it waiting", Choice::Leave);
    offer("dismiss", "take it off the list", Choice::Dismiss);
    offer("quit", "leave the rest waiting", Choice::Quit);
    offers
}

/// Any other answer leaves the call waiting.
fn choose(person: &Person, offers: &[Offer]) -> Result<Choice> {
    for Offer { word, meaning, .. } in offers {
        say!("  {}  {word:<8} {}", &word[..1], Tone::Faint.paint(meaning))?;
    }
    let Some(answer) = person.answer("Approve this action?")? else {
        return Ok(Choice::Quit);
    };
    let chosen = offers
        .iter()
        .find(|it| answer == it.word || answer == it.word[..1]);
    Ok(chosen.map_or(Choice::Leave, |offer| offer.choice.clone()))
}
