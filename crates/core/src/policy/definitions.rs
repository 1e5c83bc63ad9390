//! What a policy tells the analysis: the user's own programs, and which targets are what.

use serde::Deserialize;

use super::{Policy, Source};
use crate::programs::{Program, WordList};

/// The `[environments]` table: globs for hosts, contexts, databases, buckets and the like.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EnvironmentsTable {
    production: WordList,
    local: WordList,
}

#[derive(Clone, Debug, Default)]
pub struct Definitions<'a> {
    pub programs: Vec<(&'a Source, &'a Program)>,
    pub production: Vec<(&'a Source, &'a str)>,
    /// From the layers that may loosen.
    pub local: Vec<&'a str>,
}

impl Definitions<'_> {
    /// None if no layer that can only tighten defines anything.
    pub fn without_untrusted(&self) -> Option<Self> {
        let of_programs = self.programs.iter().map(|(source, _)| source);
        let mut sources = of_programs.chain(self.production.iter().map(|(source, _)| source));
        if sources.all(|source| source.may_loosen()) {
            return None;
        }
        let mut trusted = self.clone();
        trusted.programs.retain(|(source, _)| source.may_loosen());
        trusted.production.retain(|(source, _)| source.may_loosen());
        Some(trusted)
    }

    pub fn production_globs(&self) -> Vec<&str> {
        self.production.iter().map(|(_, glob)| *glob).collect()
    }
}

impl Policy {
    pub fn definitions(&self) -> Definitions<'_> {
        let mut all = Definitions::default();
        for source in self.sources() {
            let file = &source.content;
            all.programs
                .extend(file.programs().map(|program| (source, program)));
            all.production.extend(
                file.environments
                    .production
                    .iter()
                    .map(|glob| (source, glob)),
            );
            if source.may_loosen() {
                all.local.extend(file.environments.local.iter());
            }
        }
        all
    }
}
