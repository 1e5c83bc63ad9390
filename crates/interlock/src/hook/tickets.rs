//! Tells the MCP gateway that a client's hook has put a call to the person, so that they are not asked twice.
//!
//! No hook hears a refusal. But the client then does not make the call, and the agent can reach a gateway by another
//! way only by running something, which voids its session's tickets.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::text::sha256_hex;
use interlock_core::{Action, Decision, EffectKind, Entry, Event, Reach, Receipt, Runtime, UsedApproval, Verdict};
use interlock_os::read;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::witness;
use crate::judge::MARKED_RULE;
use crate::stored;

const VERSION: u32 = 1;
const LIFETIME: Duration = Duration::from_secs(5 * 60);
const MAX_FILE_BYTES: u64 = 1 << 20;

/// What a person who lets a call go on has said yes to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consent {
    pub approval: UsedApproval,
    pub rules: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    version: u32,
    #[serde(flatten)]
    consent: Consent,
    /// For a call that the hook asked about. The consent counts only once that client has reported its dialog.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    asked_in: Option<AskedIn>,
}

#[derive(Serialize, Deserialize)]
struct AskedIn {
    runtime: Runtime,
    session: String,
}

impl Consent {
    /// None unless the call was put to a person, or passed by an approval.
    pub fn of(receipt: &Receipt) -> Option<Self> {
        let Entry::Decision(decided) = &receipt.entry else { return None };
        let asked = || UsedApproval { receipt: receipt.id.clone(), held: receipt.id.clone(), reach: Reach::Once };
        let approval = decided.approval.clone().or_else(|| (decided.answer.verdict == Verdict::Ask).then(asked))?;
        Some(Self { approval, rules: objecting(&decided.decision).cloned().collect() })
    }

    /// A server's own mark adds nothing to a call that the person has seen whole.
    pub fn covers(&self, decision: &Decision) -> bool {
        objecting(decision).all(|rule| rule == MARKED_RULE || self.rules.contains(rule))
    }
}

pub struct Tickets {
    data: PathBuf,
    folder: PathBuf,
}

impl Tickets {
    pub fn new(data: &Path) -> Self {
        Self { data: data.to_owned(), folder: data.join("tickets") }
    }

    /// Follows a hook's decision. A ticket that cannot be stored costs only a second question.
    pub fn note(&self, event: &Event, action: &Action, receipt: &Receipt) {
        let Entry::Decision(decided) = &receipt.entry else { return };
        let runs = decided.analysis.effects.iter().any(|it| matches!(it.kind, EffectKind::Run | EffectKind::Execute));
        if runs || matches!(action, Action::Shell { .. }) {
            for path in self.named(|name| name.contains(&session_mark(event))) {
                drop(fs::remove_file(path));
            }
        }
        self.withdraw(event, action);
        let (Some(file), Some(consent)) = (self.file(event, action), Consent::of(receipt)) else { return };
        let needs_dialog = decided.approval.is_none() && event.runtime.is_hooked();
        let asked_in = needs_dialog.then(|| AskedIn { runtime: event.runtime, session: event.session.clone() });
        let Ok(json) = serde_json::to_vec(&Ticket { version: VERSION, consent, asked_in }) else { return };
        drop(stored::write(&file, &json));
    }

    /// The call is over, or is being decided afresh.
    pub fn withdraw(&self, event: &Event, action: &Action) {
        drop(self.file(event, action).map(fs::remove_file));
    }

    /// Uses up a ticket that covers every objection. Of two gateways, only one removes it.
    pub fn take(&self, action: &Action, decision: &Decision) -> Option<Consent> {
        let marks = call_marks(action)?;
        self.named(|name| marks.iter().any(|mark| name.starts_with(mark))).find_map(|path| {
            let ticket: Ticket = serde_json::from_slice(&read::read_whole(&path, MAX_FILE_BYTES).ok()??).ok()?;
            let is_good = ticket.version == VERSION && ticket.consent.covers(decision) && self.is_witnessed(&ticket);
            (is_good && fs::remove_file(&path).is_ok()).then_some(ticket.consent)
        })
    }

    fn is_witnessed(&self, ticket: &Ticket) -> bool {
        let ask = &ticket.consent.approval.held;
        ticket.asked_in.as_ref().is_none_or(|asked| witness::was_shown(&self.data, asked.runtime, &asked.session, ask))
    }

    /// None for a call that cannot reach a gateway.
    fn file(&self, event: &Event, action: &Action) -> Option<PathBuf> {
        let [call, _] = call_marks(action)?;
        Some(self.folder.join(format!("{call}-{}.json", session_mark(event))))
    }

    /// Removes the expired ones on its way.
    fn named(&self, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(move |entry| {
            if !entry.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age < LIFETIME) {
                drop(fs::remove_file(entry.path()));
                return None;
            }
            fits(entry.file_name().to_str()?).then(|| entry.path())
        })
    }
}

fn objecting(decision: &Decision) -> impl Iterator<Item = &String> {
    decision.objections().map(|found| &found.rule)
}

fn session_mark(event: &Event) -> String {
    sha256_hex(format!("{}\n{}", event.runtime, event.session).as_bytes())
}

/// With the server's name, and without it, as a hook that is not told the server has it.
///
/// Clients respell names, and join the two in ways that cannot be undone.
fn call_marks(action: &Action) -> Option<[String; 2]> {
    let Action::Mcp { server, tool, arguments } = action else { return None };
    let mut arguments = match arguments {
        Value::Null => json!({}),
        _ if tool == "resources/read" => arguments["uri"].clone(),
        _ => arguments.clone(),
    };
    arguments.sort_all_objects();
    let mark = |name: String| {
        let words: Vec<&str> = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        sha256_hex(format!("{} {arguments}", words.join("_").to_lowercase()).as_bytes())
    };
    Some([mark(format!("{} {tool}", server.as_deref().unwrap_or_default())), mark(tool.clone())])
}
