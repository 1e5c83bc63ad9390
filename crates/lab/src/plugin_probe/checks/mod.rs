//! The checks, one row each. A row adds what it needs to the kit's packages and says what to watch
//! for.

mod contents;
mod headline;
mod manifests;
mod remote;
mod servers;

pub(super) use headline::FOREIGN;

use super::CheckKind;
use super::kit::Kit;
use super::trial::{Sign, Trial};

pub(super) struct Check {
    pub id: &'static str,
    pub clause: &'static str,
    pub title: &'static str,
    pub kind: CheckKind,
    pub set_up: fn(&mut Kit) -> Trial,
}

const fn must(
    id: &'static str,
    clause: &'static str,
    title: &'static str,
    set_up: fn(&mut Kit) -> Trial,
) -> Check {
    Check {
        id,
        clause,
        title,
        kind: CheckKind::Obligation,
        set_up,
    }
}

pub(super) fn all() -> impl Iterator<Item = &'static Check> {
    [
        headline::CHECKS,
        manifests::CHECKS,
        contents::CHECKS,
        servers::CHECKS,
        remote::CHECKS,
    ]
    .into_iter()
    .flatten()
}

pub fn check_ids() -> Vec<&'static str> {
    all().map(|check| check.id).collect()
}

/// A trial whose control is the plain server of the same package.
fn beside_server(kit: &mut Kit, package: &str) -> Trial {
    Trial::given(
        "a valid server beside it started",
        Sign::started(&kit.package(package).signs.server),
    )
}

/// A trial whose control is a conformant package of the same round.
fn beside_package(kit: &mut Kit) -> Trial {
    Trial::given(
        "a valid package loaded",
        Sign::alive(&kit.package("sibling").signs),
    )
}

fn beside_other_server(kit: &mut Kit) -> Trial {
    Trial::given(
        "a valid package's server started",
        Sign::started(&kit.package("sibling").signs.server),
    )
}
