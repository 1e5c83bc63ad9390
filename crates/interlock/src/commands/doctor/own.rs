//! interlock's own state: its policy, its ledger and its snapshots.

use std::path::Path;

use interlock_agents::health::{Finding, Machine, Severity};
use interlock_core::policy::{Layer, Lifted, Lifting, OutputSecrets, Policy, Source};
use interlock_core::text::shown;
use interlock_core::{Mode, Risk, Verdict};
use interlock_engine::policies::{Copies, Policies, Problem, Remedy};
use interlock_engine::threats::installed;
use interlock_engine::workspace;
use interlock_os::metadata;
use interlock_store::{Ledger, StoreError};
use jiff::Timestamp;
use serde::Serialize;

use super::machine::Disk;
use super::{Here, Shown};
use crate::commands::notify;

pub const CHECKED_RECEIPTS: u64 = 1000;

#[derive(Serialize)]
pub struct PolicyState {
    pub label: Option<String>,
    pub mode: Mode,
    pub rules: usize,
    pub files: Vec<String>,
    pub findings: Vec<Shown>,
}

#[derive(Serialize)]
pub struct LedgerState {
    pub folder: String,
    /// None if its recent end is damaged.
    pub receipts: Option<u64>,
    /// How many of the newest were checked.
    pub checked: u64,
    pub findings: Vec<Shown>,
}

#[derive(Serialize)]
pub struct UndoState {
    pub folder: String,
    pub enabled: bool,
    pub snapshots: usize,
    pub bytes: u64,
    pub max_bytes: u64,
    pub keep_days: u32,
    pub findings: Vec<Shown>,
}

pub fn undo(here: &Here) -> UndoState {
    let policies = Policies::load(
        &here.locations,
        std::slice::from_ref(&here.project),
        Copies::Leave,
    );
    let settings = policies.policy.settings().undo;
    let store = here.locations.data.snapshots();
    let usage = store.usage();
    let mut findings = Vec::new();
    if settings.snapshots
        && let Some(path) = unwritable(store.folder())
    {
        let text = "Snapshots cannot be written here, so a call that destroys unsaved work asks.";
        findings.push(here.show(Finding::new(
            Severity::Doubt,
            &path,
            text,
            "Make it yours and writable.",
        )));
    }
    UndoState {
        folder: here.locations.short(store.folder()),
        enabled: settings.snapshots,
        snapshots: usage.snapshots,
        bytes: usage.bytes,
        max_bytes: interlock_engine::undo::limits(&settings).max_bytes,
        keep_days: settings.keep_days,
        findings,
    }
}

pub fn policy(here: &Here) -> PolicyState {
    let Policies { policy, problems } = Policies::load(
        &here.locations,
        std::slice::from_ref(&here.project),
        Copies::Leave,
    );
    let finding = |problem: &Problem| {
        let Problem {
            error,
            remedy,
            file,
        } = problem;
        // The loader's complaint quotes the file, and a project's can be a link to anything.
        let rest = error.strip_prefix(&shown(file)).unwrap_or_default();
        let line = rest
            .split(':')
            .nth(1)
            .and_then(|line| line.parse::<usize>().ok());
        let text = match remedy {
            Remedy::Misnamed => format!("This is nearly a policy's name, and {remedy}."),
            _ => format!("This does not load, so {remedy}."),
        };
        let finding = Finding::new(
            Severity::Doubt,
            file,
            text,
            "Fix it; `interlock policy show` says what is wrong.",
        );
        here.show(Finding {
            key: line.map(|line| format!("line {line}")),
            ..finding
        })
    };
    let expired = |source: &Source| {
        let count = source
            .content
            .exceptions()
            .filter(|lifts| lifts.has_expired(Timestamp::now()))
            .count();
        let text = if count == 1 {
            "1 exception has expired.".to_owned()
        } else {
            format!("{count} exceptions have expired.")
        };
        let fix = match source.layer {
            Layer::User => "`interlock allow --remove --expired` clears expired exceptions away.",
            _ => "`interlock allow --list` marks expired exceptions.",
        };
        (count > 0 && source.layer.is_trusted())
            .then(|| here.show(Finding::new(Severity::Note, &source.file, text, fix)))
    };
    PolicyState {
        label: policy.label(),
        mode: policy.settings().mode,
        rules: policy.all_rules().len(),
        files: policy
            .sources()
            .iter()
            .map(|source| here.locations.short(&source.file))
            .collect(),
        findings: problems
            .iter()
            .map(finding)
            .chain(policy.sources().iter().filter_map(expired))
            .chain(lifted(here, &policy))
            .chain(without_effect(here, &policy))
            .chain(threat_index(here))
            .collect(),
    }
}

/// The settings that cannot do here what they say.
fn without_effect(here: &Here, policy: &Policy) -> Vec<Shown> {
    let home = &here.locations.home;
    let settings = policy.settings();
    let mut findings = Vec::new();
    let mut note = |key: &str, problem: String, fix: &str| {
        let finding = Finding::new(Severity::Note, &here.locations.user_policy(), problem, fix);
        findings.push(here.show(finding.at(key)));
    };
    for folder in &settings.workspace_folders {
        if let Err(why) = workspace::usable(folder.as_ref(), home, home) {
            let problem = format!("{folder} {why}, so it is ignored.");
            note(
                "workspace.folders",
                problem,
                "Correct the path, or take it out.",
            );
        }
    }
    for channel in settings.notify {
        if let Some(obstacle) = notify::obstacle(channel, &here.locations) {
            note(
                "notify",
                format!("Nobody is notified by {channel}: {obstacle}."),
                "Add what is missing.",
            );
        }
    }
    findings
}

/// For each file, the rules that deny or are of high risk which it lifts. That may be meant, so it is
/// only a note.
fn lifted(here: &Here, policy: &Policy) -> Vec<Shown> {
    let mut all = policy.lifted(Timestamp::now());
    all.retain(|it| it.rule.verdict == Verdict::Deny || it.rule.risk >= Risk::High);
    let mut findings = Vec::new();
    for source in policy.sources() {
        let mut rules = Vec::new();
        for Lifted { rule, by, .. } in all.iter().filter(|it| it.source.file == source.file) {
            rules.push(match by {
                Lifting::Verdict => format!("{} (everywhere)", rule.id),
                Lifting::Exception => format!("{} (by an exception)", rule.id),
            });
        }
        if source.layer == Layer::User && policy.settings().output_secrets != OutputSecrets::Mask {
            rules.push("the masking of secrets in output".to_owned());
        }
        if !rules.is_empty() {
            let text = format!("Important rules are lifted: {}.", rules.join(", "));
            let fix = "`interlock policy show` has the details. `lock.rules = true` in the managed \
                 policy keeps users from lifting any.";
            findings.push(here.show(Finding::new(Severity::Note, &source.file, text, fix)));
        }
    }
    findings
}

fn threat_index(here: &Here) -> Option<Shown> {
    let index = here.locations.data.threat_index();
    let text = format!(
        "The installed threat rules do not run, since this index cannot be used: {}.",
        installed::pack(&index).err()?
    );
    Some(here.show(Finding::new(
        Severity::Doubt,
        &index,
        text,
        "Run `interlock rules install` again.",
    )))
}

pub fn ledger(here: &Here) -> LedgerState {
    let data = here.locations.data.path();
    let ledger = here.locations.data.ledger();
    let checked = ledger.check_newest(CHECKED_RECEIPTS);
    let mut findings: Vec<Finding> = checked
        .as_ref()
        .err()
        .map(|error| damage(&ledger, error))
        .into_iter()
        .collect();
    if let Some(path) = unwritable(ledger.dir()) {
        findings.push(Finding::new(
            Severity::Doubt,
            &path,
            "Receipts cannot be written here.",
            "Make it yours and writable.",
        ));
    }
    if data
        .metadata()
        .is_ok_and(|folder| metadata::mode(&folder) & 0o077 != 0)
    {
        findings.push(Finding::new(
            Severity::Note,
            data,
            "Other users can look into this folder.",
            "Give it mode 700.",
        ));
    }
    let findings = findings
        .into_iter()
        .map(|finding| here.show(finding))
        .collect();
    LedgerState {
        folder: here.locations.short(ledger.dir()),
        checked: checked
            .as_ref()
            .map_or(0, |count| CHECKED_RECEIPTS.min(*count)),
        receipts: checked.ok(),
        findings,
    }
}

fn damage(ledger: &Ledger, error: &StoreError) -> Finding {
    match error {
        StoreError::Damaged { place, damage } => {
            let fix = "Keep a copy as evidence, and find out what wrote to it.";
            Finding::new(
                Severity::Doubt,
                &place.file,
                format!("The record is damaged: {damage}."),
                fix,
            )
            .at(format!("line {}", place.line))
        }
        other => Finding::new(
            Severity::Doubt,
            ledger.dir(),
            format!("{other}."),
            "Fix that.",
        ),
    }
}

/// The folder (or what stands where it would be made), its lock or its newest segment, if that
/// cannot be written.
fn unwritable(folder: &Path) -> Option<std::path::PathBuf> {
    let nearest = folder.ancestors().find(|path| path.exists())?;
    if !nearest.is_dir() {
        return Some(nearest.to_owned());
    }
    let newest = Disk
        .list(folder)
        .into_iter()
        .rfind(|file| file.extension().is_some_and(|end| end == "jsonl"));
    let mut needed = [nearest.to_owned(), folder.join("lock")]
        .into_iter()
        .chain(newest);
    needed.find(|path| path.exists() && !metadata::is_writable(path))
}
