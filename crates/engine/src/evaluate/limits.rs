//! The breaker and the call budget.

use interlock_core::facts::{Facts, Limit};
use interlock_core::policy::Settings;
use interlock_core::{Effect, EffectKind, Session, Target};
use jiff::Timestamp;

use super::is_recent;

/// An effect for each limit that the session has passed, so that rules say what follows.
pub fn passed(
    session: &Session,
    settings: &Settings,
    now: Timestamp,
) -> impl Iterator<Item = Effect> {
    let tripped = session
        .tripped
        .filter(|since| is_recent(*since, settings.breaker_hold_minutes, now));
    let denials = settings.breaker_denials;
    let minutes = settings.breaker_window_minutes;
    let breaker = tripped.map(|_| {
        (
            Limit::Breaker,
            format!("{denials} times in {minutes} minutes"),
        )
    });
    let spent = settings
        .call_budget
        .filter(|budget| session.calls >= u64::from(*budget));
    let budget = spent.map(|budget| (Limit::Budget, format!("{budget} calls")));
    let effect = |(limit, words)| {
        Effect::new(
            EffectKind::Session,
            Target::Exact(words),
            Facts::NONE.limit(limit),
        )
    };
    breaker.into_iter().chain(budget).map(effect)
}

pub fn count_denial(session: &mut Session, settings: &Settings, now: Timestamp) {
    session
        .denials
        .retain(|time| is_recent(*time, settings.breaker_window_minutes, now));
    session.denials.push(now);
    if session.denials.len() >= settings.breaker_denials as usize {
        session.denials.clear();
        session.tripped = Some(now);
    }
}
