//! One policy file, parsed and checked.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::confine::ConfineTable;
use super::definitions::EnvironmentsTable;
use super::error::unknown;
use super::threats::{MAX_SCAN_MS, ThreatsTable};
use super::undo::UndoTable;
use super::workspace::WorkspaceTable;
use super::{AnyOf, Channel, Exception, Locks, OutputSecrets, PolicyError, Rule};
use crate::facts::When;
use crate::programs::Program;
use crate::text::without_bom;
use crate::{Mode, Risk, Verdict};

pub const POLICY_VERSION: u32 = 1;
/// The pause must end well before the agent's timeout.
const MAX_PAUSE_MS: u32 = 2000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    version: Option<u32>,
    pub(super) label: Option<String>,
    pub(super) contact: Option<String>,
    pub(super) lock: Locks,
    pub(super) mode: Option<Mode>,
    pub(super) max_risk: Option<Risk>,
    pub(super) unattended: Option<bool>,
    pub(super) notify: Option<AnyOf<Channel>>,
    pub(super) workspace: WorkspaceTable,
    pub(super) cursor: CursorTable,
    pub(super) session: SessionTable,
    pub(super) record: RecordTable,
    pub(super) output: OutputTable,
    pub(super) threats: ThreatsTable,
    pub(super) undo: UndoTable,
    pub(super) confine: ConfineTable,
    pub(super) environments: EnvironmentsTable,
    #[serde(rename = "program")]
    programs: Vec<Spanned<Program>>,
    /// A new verdict for a rule, by its id.
    pub(super) verdicts: BTreeMap<Spanned<String>, Verdict>,
    #[serde(rename = "rule")]
    pub(super) rules: Vec<Spanned<Rule>>,
    #[serde(rename = "exception")]
    pub(super) exceptions: Vec<Spanned<Exception>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CursorTable {
    pub native_ask: Option<bool>,
    pub pause_ms: Option<Spanned<u32>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SessionTable {
    pub label_minutes: Option<u32>,
    pub breaker_denials: Option<NonZeroU32>,
    pub breaker_window_minutes: Option<u32>,
    pub breaker_hold_minutes: Option<u32>,
    pub call_budget: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RecordTable {
    pub keep_days: Option<NonZeroU16>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OutputTable {
    pub secrets: Option<OutputSecrets>,
}

impl PolicyFile {
    pub fn parse(file: &Path, text: &str) -> Result<Self, PolicyError> {
        let text = without_bom(text);
        let parsed = toml::from_str::<Self>(text);
        // A later version may have keys that this one lacks: say so, rather than complain of those.
        let version = match &parsed {
            Ok(policy) => policy.version.map(i64::from),
            Err(_) => text
                .parse::<toml::Table>()
                .ok()
                .and_then(|table| table.get("version")?.as_integer()),
        };
        if let Some(version) = version.filter(|version| *version != i64::from(POLICY_VERSION)) {
            let problem = format!(
                "this is policy version {version}; this interlock reads version {POLICY_VERSION}"
            );
            return Err(PolicyError::at(
                file,
                text,
                text.find("version").unwrap_or(0),
                problem,
            ));
        }
        let policy = parsed.map_err(|error| {
            let error = PolicyError::from_toml(file, text, &error);
            PolicyError {
                problem: unquoted_id(text, error.line).unwrap_or(error.problem),
                ..error
            }
        })?;
        policy
            .check(text)
            .map_err(|(offset, problem)| PolicyError::at(file, text, offset, problem))?;
        Ok(policy)
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode
    }

    pub fn locks(&self) -> Locks {
        self.lock
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().map(Spanned::get_ref)
    }

    /// Whether it adds, changes or lifts any.
    pub(super) fn has_rules(&self) -> bool {
        !(self.rules.is_empty() && self.verdicts.is_empty() && self.exceptions.is_empty())
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.programs.iter().map(Spanned::get_ref)
    }

    pub fn exceptions(&self) -> impl Iterator<Item = &Exception> {
        self.exceptions.iter().map(Spanned::get_ref)
    }

    /// The mistakes that types cannot catch, as an offset and a problem.
    fn check(&self, text: &str) -> Result<(), (usize, String)> {
        if let Some(pause) = self
            .cursor
            .pause_ms
            .as_ref()
            .filter(|pause| *pause.get_ref() > MAX_PAUSE_MS)
        {
            return Err((
                pause.span().start,
                format!("`pause_ms` can be at most {MAX_PAUSE_MS}"),
            ));
        }
        if let Some(limit) = self
            .threats
            .timeout_ms
            .as_ref()
            .filter(|limit| *limit.get_ref() > MAX_SCAN_MS)
        {
            return Err((
                limit.span().start,
                format!("`timeout_ms` can be at most {MAX_SCAN_MS}"),
            ));
        }
        for spanned in &self.programs {
            check_program(spanned, text)?;
        }
        for (index, spanned) in self.rules.iter().enumerate() {
            let rule = spanned.get_ref();
            let start = spanned.span().start;
            let key_offset = |key: &str| start + text[start..].find(key).unwrap_or(0);
            if rule.id.is_empty()
                || !rule
                    .id
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "._-".contains(letter))
            {
                return Err((
                    key_offset("id"),
                    "a rule's id is letters, digits, `.`, `_` and `-`".to_owned(),
                ));
            }
            if self
                .rules()
                .take(index)
                .any(|earlier| earlier.id == rule.id)
            {
                return Err((
                    key_offset("id"),
                    format!("the id `{}` is used twice", rule.id),
                ));
            }
            if let Some((glob, problem)) = rule.when.levels().find_map(hopeless_glob) {
                return Err((
                    key_offset(glob),
                    format!("`{glob}` can never match: {problem}"),
                ));
            }
            if rule
                .when
                .levels()
                .skip(1)
                .any(|not| *not == When::default())
            {
                let problem = "an empty `not` can never match".to_owned();
                return Err((key_offset("when"), problem));
            }
            let keys = rule.when.keys();
            if let Some((key, ..)) = rule
                .when
                .levels()
                .flat_map(When::keys)
                .find(|(_, used, kinds)| *used && !kinds.contains(&rule.effect))
            {
                let valid: Vec<&str> = keys
                    .iter()
                    .filter(|key| key.2.contains(&rule.effect))
                    .map(|key| key.0)
                    .collect();
                let problem = format!(
                    "`{}` effects have no `{key}`; they have: {}",
                    rule.effect,
                    valid.join(", ")
                );
                return Err((key_offset("when"), problem));
            }
        }
        Ok(())
    }

    /// The ids that `[verdicts]` and exceptions refer to, each with its offset.
    pub(super) fn references(&self) -> impl Iterator<Item = (&str, usize)> {
        let verdicts = self
            .verdicts
            .keys()
            .map(|id| (id.get_ref().as_str(), id.span().start));
        verdicts.chain(
            self.exceptions
                .iter()
                .map(|spanned| (spanned.get_ref().rule.as_str(), spanned.span().start)),
        )
    }
}

fn check_program(spanned: &Spanned<Program>, text: &str) -> Result<(), (usize, String)> {
    let program = spanned.get_ref();
    let start = spanned.span().start;
    let offset_of = |part: &str| start + text[start..].find(part).unwrap_or(0);
    if let Some(path) = program.code().next() {
        let problem = "only a built-in program can name code; describe it with `verbs`";
        return Err((offset_of(&path.0), problem.to_owned()));
    }
    program
        .check()
        .map_err(|mistake| (offset_of(&mistake.text), mistake.problem))
}

/// A glob in a form that no effect's target has, which would leave its rule silently off.
fn hopeless_glob(when: &When) -> Option<(&str, &'static str)> {
    fn find(globs: Option<&AnyOf<String>>, is_wrong: fn(&str) -> bool) -> Option<&str> {
        globs?
            .0
            .iter()
            .map(String::as_str)
            .find(|glob| is_wrong(glob))
    }
    let host = find(when.host.as_ref(), |glob| {
        glob.contains('/') || glob.matches(':').count() == 1
    });
    let program = find(when.program.as_ref(), |glob| glob.contains(['/', ' ']));
    let path = find(when.path.as_ref(), |glob| glob.starts_with('$'));
    (host.zip(Some("a host has no scheme, port or path")))
        .or(program.zip(Some(
            "a program is named without its folder, and its arguments go in `args`",
        )))
        .or(path.zip(Some("variables are not expanded; `~/` is the home")))
}

/// TOML reads a bare `git.force-push` as a table within a table, and its own complaint about that
/// is no help.
fn unquoted_id(text: &str, line: usize) -> Option<String> {
    let table: toml::Table = text.parse().ok()?;
    let mut nested = table
        .get("verdicts")?
        .as_table()?
        .iter()
        .filter_map(|(head, rest)| Some((head, rest.as_table()?)));
    let line = text.lines().nth(line - 1)?;
    let id = nested.find_map(|(head, rest)| {
        rest.keys()
            .map(|tail| format!("{head}.{tail}"))
            .find(|id| line.contains(id))
    })?;
    Some(format!("a rule's id goes in quotes: \"{id}\""))
}

pub(super) fn unknown_rule(
    file: &Path,
    text: &str,
    offset: usize,
    id: &str,
    known: &[&str],
) -> PolicyError {
    let text = without_bom(text);
    PolicyError::at(
        file,
        text,
        offset + text[offset..].find(id).unwrap_or(0),
        unknown("rule", id, known),
    )
}
