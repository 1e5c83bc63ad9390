//! Which calls the list shows.

use anyhow::Result;
use interlock_agents::capabilities;
use interlock_core::policy::Scope;
use interlock_core::{Entry, Receipt, Runtime, Threats, VariantArray, Verdict};
use interlock_store::Locations;
use jiff::Timestamp;
use memchr::memmem::Finder;

use super::Query;
use super::period::Period;
use crate::commands::explain;

/// What a banner of the page counts.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Finding {
    Contradiction,
    Secrets,
    Threats,
}

pub struct Filter {
    pub since: Timestamp,
    pub finding: Option<Finding>,
    /// Words and quoted phrases, in lower case.
    terms: Vec<String>,
    verdict: Option<Verdict>,
    /// What a wanted line must hold, in lower case. Looking for these is far cheaper than parsing
    /// it.
    clues: Vec<Finder<'static>>,
}

impl Filter {
    pub fn new(query: &Query) -> Result<Self> {
        let text = query.get::<String>("words")?.unwrap_or_default();
        let text = text.to_ascii_lowercase();
        let verdict: Option<Verdict> = query.get("verdict")?;
        let finding: Option<Finding> = query.get("finding")?;
        let clues = match finding {
            // The finding may be in the call's report, which holds none of its words.
            Some(finding) => vec![format!(r#""{}":"#, finding.key())],
            None => {
                let mut clues = stored_words(&text);
                clues.extend(verdict.map(|verdict| format!(r#""verdict":"{verdict}""#)));
                clues
            }
        };
        Ok(Self {
            since: query.get::<Period>("period")?.unwrap_or_default().start()?,
            finding,
            terms: terms(&text),
            verdict,
            clues: clues
                .iter()
                .map(|it| Finder::new(it).into_owned())
                .collect(),
        })
    }

    pub fn may_admit(&self, lowered_line: &[u8]) -> bool {
        self.clues
            .iter()
            .all(|clue| clue.find(lowered_line).is_some())
    }

    /// By its verdict and its words.
    pub fn admits(&self, call: &Receipt, locations: &Locations) -> bool {
        let verdict = match &call.entry {
            Entry::Decision(decided) => Some(decided.decision.verdict),
            _ => None,
        };
        if self.verdict.is_some() && self.verdict != verdict {
            return false;
        }
        if self.terms.is_empty() {
            return true;
        }
        let text = searched_texts(call, locations)
            .join("\n")
            .to_ascii_lowercase();
        self.terms.iter().all(|term| text.contains(term))
    }
}

impl Finding {
    fn key(self) -> &'static str {
        match self {
            Self::Contradiction => "contradiction",
            Self::Secrets => "secrets",
            Self::Threats => "threats",
        }
    }

    pub fn is_in(self, entry: &Entry) -> bool {
        let is_serious =
            |threats: &Option<Threats>| threats.iter().any(|it| it.serious().next().is_some());
        match (self, entry) {
            (Self::Contradiction, Entry::Outcome(reported)) => reported.contradiction.is_some(),
            (Self::Secrets, Entry::Outcome(reported)) => reported.secrets.is_some(),
            (Self::Threats, Entry::Outcome(reported)) => is_serious(&reported.threats),
            (Self::Threats, Entry::Decision(decided)) => is_serious(&decided.threats),
            _ => false,
        }
    }
}

/// A quote that does not close is a letter like any other.
fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    let mut rest = text;
    while let Some((before, quoted)) = rest.split_once('"')
        && let Some((phrase, after)) = quoted.split_once('"')
    {
        terms.extend(before.split_whitespace().chain([phrase]));
        rest = after;
    }
    terms.extend(rest.split_whitespace());
    terms.into_iter().map(str::to_owned).collect()
}

/// Punctuation may be stored escaped, and an agent's title is not stored at all.
fn stored_words(text: &str) -> Vec<String> {
    let titles = Runtime::VARIANTS.iter().map(|it| capabilities(*it).title);
    let titles = Vec::from_iter(titles).join(" ").to_ascii_lowercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !titles.contains(word))
        .map(str::to_owned)
        .collect()
}

/// What the page shows of a call, with each path in every way that it is written.
fn searched_texts(call: &Receipt, locations: &Locations) -> Vec<String> {
    let mut texts = vec![call.id.to_string()];
    texts.extend(call.entry.session().map(str::to_owned));
    let runtime = match &call.entry {
        Entry::Decision(decided) => {
            texts.push(explain::action_of(decided));
            let project = decided.project.as_deref();
            let targets = decided.analysis.iter().filter_map(|it| it.target.text());
            for path in targets.chain(project.and_then(|it| it.to_str())) {
                texts.push(path.to_owned());
                texts.push(Scope::new(&locations.home, None, call.time).short_path(path));
            }
            for found in &decided.decision.matches {
                texts.extend([found.rule.clone(), found.reason.clone()]);
            }
            let threats = decided.threats.iter().flat_map(Threats::serious);
            texts.extend(threats.map(|found| found.rule.clone()));
            decided.runtime
        }
        Entry::Outcome(reported) => {
            texts.extend(reported.action.as_ref().map(ToString::to_string));
            reported.runtime
        }
        _ => return texts,
    };
    texts.extend([runtime.to_string(), capabilities(runtime).title.to_owned()]);
    texts
}
