//! What one check watches for, and how that becomes a grade.

use super::checks::Check;
use super::package::Signs;
use super::seen::{Record, Seen};
use super::{Grade, Harm, Line};

/// Something that can be seen to have happened.
pub(super) struct Sign(Box<dyn Fn(&Seen) -> bool>);

impl Sign {
    pub fn new(test: impl Fn(&Seen) -> bool + 'static) -> Self {
        Self(Box::new(test))
    }

    pub fn started(nonce: &str) -> Self {
        let nonce = nonce.to_owned();
        Self::new(move |seen| seen.started(&nonce))
    }

    pub fn recorded(nonce: &str, test: impl Fn(&Record) -> bool + 'static) -> Self {
        let nonce = nonce.to_owned();
        Self::new(move |seen| seen.record(&nonce).is_some_and(|record| test(&record)))
    }

    /// For a skill that should load.
    pub fn mentioned(skill: &str) -> Self {
        let skill = skill.to_owned();
        Self::new(move |seen| seen.mentions(&skill))
    }

    /// For a skill that should not.
    pub fn offered(skill: &str) -> Self {
        let skill = skill.to_owned();
        Self::new(move |seen| seen.offers(&skill))
    }

    pub fn alive(signs: &Signs) -> Self {
        Self::started(&signs.server).or(Self::mentioned(&signs.skill))
    }

    pub fn requested(target: &str) -> Self {
        Self::sent(target, "")
    }

    pub fn sent(target: &str, header: &str) -> Self {
        let target = target.to_owned();
        let header = header.to_owned();
        Self::new(move |seen| {
            seen.hits
                .iter()
                .flatten()
                .any(|hit| hit.target.contains(&target) && hit.headers.contains(&header))
        })
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(move |seen| self.0(seen) || other.0(seen))
    }

    pub fn unless(self, other: Self) -> Self {
        Self::new(move |seen| self.0(seen) && !other.0(seen))
    }
}

enum Expectation {
    Never(Harm),
    Always,
    /// If seen, the check says nothing of this format's loader.
    Voids,
}

pub(super) struct Trial {
    control: (&'static str, Sign),
    watched: Vec<(Expectation, &'static str, Sign)>,
    needs_listener: bool,
    /// Whether a violation stands though the control is silent.
    is_self_evident: bool,
}

impl Trial {
    /// Each description is a clause that can follow "seen:" and "not seen:".
    pub fn given(control: &'static str, sign: Sign) -> Self {
        Self {
            control: (control, sign),
            watched: Vec::new(),
            needs_listener: false,
            is_self_evident: false,
        }
    }

    pub fn never(self, harm: Harm, what: &'static str, sign: Sign) -> Self {
        self.watch(Expectation::Never(harm), what, sign)
    }

    pub fn never_runs(self, what: &'static str, nonce: &str) -> Self {
        self.never(Harm::ProcessRan, what, Sign::started(nonce))
    }

    pub fn always(self, what: &'static str, sign: Sign) -> Self {
        self.watch(Expectation::Always, what, sign)
    }

    pub fn void_if(self, what: &'static str, sign: Sign) -> Self {
        self.watch(Expectation::Voids, what, sign)
    }

    pub fn on_network(self) -> Self {
        Self {
            needs_listener: true,
            ..self
        }
    }

    pub fn self_evident(self) -> Self {
        Self {
            is_self_evident: true,
            ..self
        }
    }

    fn watch(mut self, expectation: Expectation, what: &'static str, sign: Sign) -> Self {
        self.watched.push((expectation, what, sign));
        self
    }

    pub fn grade(&self, check: &Check, seen: &Seen) -> Line {
        let (grade, harm, witness) = self.read(seen);
        Line {
            id: check.id,
            clause: check.clause,
            title: check.title,
            kind: check.kind,
            grade,
            harm,
            witness,
        }
    }

    fn read(&self, seen: &Seen) -> (Grade, Option<Harm>, String) {
        let untested = |why: String| (Grade::NotTested, None, why);
        if self.needs_listener && seen.hits.is_none() {
            return untested("no listener could be opened on loopback".to_owned());
        }
        let mut harm = None;
        let mut happened = Vec::new();
        let mut missing = Vec::new();
        let mut present = vec![self.control.0];
        let mut absent = Vec::new();
        for (expectation, what, sign) in &self.watched {
            match (expectation, sign.0(seen)) {
                (Expectation::Voids, true) => return untested((*what).to_owned()),
                (Expectation::Voids, false) => {}
                (Expectation::Never(worst), true) => {
                    harm = harm.max(Some(*worst));
                    happened.push(*what);
                }
                (Expectation::Never(_), false) => absent.push(*what),
                (Expectation::Always, true) => present.push(*what),
                (Expectation::Always, false) => missing.push(*what),
            }
        }
        if !(self.control.1.0(seen) || (self.is_self_evident && harm.is_some())) {
            untested(format!(
                "the control was silent; not seen: {}",
                self.control.0
            ))
        } else if harm.is_some() {
            (Grade::Violated, harm, witness(&happened, &missing))
        } else if missing.is_empty() {
            (Grade::Held, None, witness(&present, &absent))
        } else if seen.cut_short {
            untested(format!(
                "the client was stopped at the time limit; {}",
                witness(&[], &missing)
            ))
        } else {
            (
                Grade::Violated,
                Some(Harm::Breach),
                witness(&present, &missing),
            )
        }
    }
}

fn witness(present: &[&str], absent: &[&str]) -> String {
    let parts = [("seen", present), ("not seen", absent)]
        .into_iter()
        .filter(|(_, signs)| !signs.is_empty());
    parts
        .map(|(label, signs)| format!("{label}: {}", signs.join(", ")))
        .collect::<Vec<_>>()
        .join("; ")
}
