//! Which calls a person may approve, and which approval lets a call pass.

use interlock_core::mask::{MASK, hide_known, mask, mask_json_within};
use interlock_core::secrets::paths::{Naming, naming};
use interlock_core::secrets::{KnownSecrets, SecretFile};
use interlock_core::text::sha256_hex;
use interlock_core::{
    Action, Decision, FileChange, Match, Mode, Reach, ReceiptId, Runtime, UsedApproval, Verdict,
};
use interlock_store::{Approvals, Binding, Grant, StoreError, Waiting};
use serde_json::json;

use crate::evaluate::{CHANGED_RULE, Call};

pub const BREAKER_RULE: &str = "session.breaker";
/// In bytes. An agent that repeats a huge write must not fill the disk.
const MAX_TEXT_LENGTH: usize = 64 << 10;

/// A call that is held, and that a person may approve.
pub struct ApprovalRequest<'a> {
    call: Call<'a>,
    binding: Binding,
    is_held_by_breaker: bool,
}

/// Who wants an approval. One that is good for a single call keeps marks, by which other showings
/// of that call find it.
pub struct ApprovalUse<'a> {
    pub runtime: Runtime,
    pub session: &'a str,
    /// The marks that this showing leaves if it uses one up.
    pub leaves: Vec<String>,
    /// The mark that an earlier showing of this call would have left.
    pub looks_for: String,
}

impl<'a> ApprovalRequest<'a> {
    /// None for a deny or a managed rule, and when a policy does not load, since that may be the
    /// managed one.
    pub fn of(call: Call<'a>, decision: &Decision, mode: Mode) -> Option<Self> {
        if decision.enforced(mode) != Verdict::Ask
            || !decision.floor().is_pass()
            || decision.fault.is_some()
        {
            return None;
        }
        // Approving ends the breaker's hold there and then, so no approval lasts to lift a later
        // one.
        let (breaker, others): (Vec<_>, Vec<_>) = decision
            .objections()
            .partition(|it| it.rule == BREAKER_RULE);
        let objections = others
            .into_iter()
            .map(|found| bound_text(call.action, found))
            .collect();
        Some(Self {
            call,
            binding: Binding {
                digest: digest(&call),
                objections,
            },
            is_held_by_breaker: !breaker.is_empty(),
        })
    }

    pub fn action(&self) -> &Action {
        self.call.action
    }

    pub fn binding_digest(&self) -> &str {
        &self.binding.digest
    }

    /// Finds an approval for the call, and uses it up if it is a single one.
    pub fn consume(
        &self,
        approvals: &Approvals,
        usage: &ApprovalUse<'_>,
    ) -> Result<Option<UsedApproval>, StoreError> {
        if self.is_held_by_breaker {
            return Ok(None);
        }
        let chosen = approvals.consume(self.call.time, |grants| self.choose(grants, usage))?;
        Ok(chosen.map(|grant| UsedApproval {
            receipt: grant.receipt,
            held: grant.approved.held,
            reach: grant.approved.reach,
        }))
    }

    fn choose(&self, mut grants: Vec<Grant>, usage: &ApprovalUse<'_>) -> Option<Grant> {
        grants.retain(|grant| self.binding.objections.is_subset(&grant.binding.objections));
        if let Some(used) = grants
            .iter()
            .find(|grant| grant.used_by.contains(&usage.looks_for))
        {
            return Some(used.clone());
        }
        grants.retain(|grant| grant.binding.digest == self.binding.digest && reaches(grant, usage));
        // The widest, which spares a single one.
        let mut grant = grants
            .into_iter()
            .max_by_key(|grant| grant.approved.reach)?;
        if grant.approved.reach == Reach::Once {
            grant.used_by = usage.leaves.clone();
        }
        Some(grant)
    }

    /// What `approve` needs besides the receipt `held`.
    pub fn into_waiting(
        self,
        held: &ReceiptId,
        session_key: &str,
        secrets: &KnownSecrets,
    ) -> Waiting {
        let whole = in_full(self.call.action);
        let mut action = self.call.action.clone();
        let mut text = if let Action::Mcp { arguments, .. }
        | Action::Unrecognised { arguments, .. } = &mut action
        {
            *arguments = mask_json_within(arguments, usize::MAX);
            action.to_string()
        } else if let Action::Shell { command, dialect } = &action {
            interlock_effects::command_without_credentials(command, *dialect)
        } else {
            hide_credentials_of_files(&mut action);
            mask(&in_full(&action))
        };
        hide_known(&mut text, secrets);
        let is_masked = text != whole;
        let length = text.len();
        text.truncate(text.floor_char_boundary(MAX_TEXT_LENGTH));
        Waiting {
            held: held.clone(),
            time: self.call.time,
            binding: self.binding,
            folder: self
                .call
                .cwd
                .map(|folder| folder.to_string_lossy().as_ref().into()),
            session_key: session_key.to_owned(),
            bytes_left_out: length - text.len(),
            text,
            is_masked,
        }
    }
}

fn reaches(grant: &Grant, usage: &ApprovalUse<'_>) -> bool {
    let approved = &grant.approved;
    match approved.reach {
        Reach::Once => grant.used_by.is_empty(),
        Reach::Session => approved.runtime == usage.runtime && approved.session == usage.session,
        Reach::Project => true,
    }
}

/// As much of an objection as must stay the same for an approval to hold.
fn bound_text(action: &Action, found: &Match) -> String {
    match action {
        // The reason names the description, so that a yes to one is no yes to the next.
        _ if found.rule == CHANGED_RULE => format!("{} {}", found.rule, found.reason),
        // Its arguments are all that it has for a target, and a follow-up names its server
        // differently.
        Action::Mcp { .. } => found.rule.clone(),
        // These cite the session's latest steps, which change from one try to the next.
        _ if found.rule.starts_with("session.") => format!("{} {}", found.rule, found.target),
        // The reason names what would be lost.
        _ => format!("{} {} {}", found.rule, found.target, found.reason),
    }
}

/// What an approval is for, in any session. Of the unmasked action, since two calls can differ only
/// in what is masked. For that reason it is in no receipt.
pub fn digest(call: &Call<'_>) -> String {
    let [folder, project] =
        [call.cwd, call.project].map(|path| path.map(|path| path.as_os_str().as_encoded_bytes()));
    sha256_hex(json!([call.action, folder, project]).to_string().as_bytes())
}

/// A secret file's format can tell a password that nothing else would.
fn hide_credentials_of_files(action: &mut Action) {
    let Action::Change { changes } = action else {
        return;
    };
    for FileChange { path, content, .. } in changes
        .iter_mut()
        .filter(|change| naming(&change.path) != Naming::Ordinary)
    {
        if let Some(text) = content {
            *text = SecretFile::parse(path, std::mem::take(text))
                .with_values_replaced(|_| MASK.to_owned());
        }
    }
}

fn in_full(action: &Action) -> String {
    let change = |change: &FileChange| match &change.content {
        Some(content) => format!("{} {}\n{content}", change.operation, change.path),
        None => format!("{} {}", change.operation, change.path),
    };
    match action {
        Action::Change { changes } => changes.iter().map(change).collect::<Vec<_>>().join("\n"),
        _ => action.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use interlock_core::policy::Layer;
    use interlock_core::{Fault, Risk, Target};
    use jiff::Timestamp;

    use super::*;

    fn held(verdict: Verdict, floor: Verdict) -> Match {
        let rule = "some.rule".to_owned();
        let reason = String::new();
        let target = Target::Unknown;
        Match {
            rule,
            layer: Layer::User,
            verdict,
            risk: Risk::Low,
            target,
            reason,
            instead: None,
            floor,
        }
    }

    #[test]
    fn only_an_ask_with_no_managed_rule_and_no_fault_can_be_approved() {
        let call = Call::new(&Action::Bookkeeping, None, None, Timestamp::UNIX_EPOCH);
        let can_be =
            |decision: Decision| ApprovalRequest::of(call, &decision, Mode::Enforce).is_some();
        let ask = held(Verdict::Ask, Verdict::Pass);
        assert!(can_be(Decision::of(vec![ask.clone()])));
        assert!(!can_be(Decision::of(vec![
            ask.clone(),
            held(Verdict::Deny, Verdict::Pass)
        ])));
        assert!(!can_be(Decision::of(vec![
            ask.clone(),
            held(Verdict::Ask, Verdict::Ask)
        ])));
        assert!(!can_be(
            Decision::of(vec![ask]).with_fault(Fault::BrokenPolicy, "line 1")
        ));
    }
}
