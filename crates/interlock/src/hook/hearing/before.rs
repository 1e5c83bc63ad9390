//! Before a call: judges it, weighs approvals, and tells the session.

use std::cell::OnceCell;

use interlock_agents::Gate;
use interlock_core::{Action, Decision, Event, Fault, Label, ThreatHandling, Verdict};
use interlock_os::abort_handler;

use super::Hearing;
use crate::approval::ApprovalRequest;
use crate::hook::memory::Memory;
use crate::hook::repeats::Showing;
use crate::hook::ruling::{Ruling, how_to_approve};
use crate::hook::{safe_view, twins, witness};
use crate::host::Machine;
use crate::judge::{Answered, Judgement, judge_listed, remember};
use crate::threats::subjects;

impl Hearing {
    pub(super) fn before_call(&self, gate: Gate, event: &Event, action: &Action) -> Ruling {
        let mut memory = self.open_session(event);
        let policies = self.policies();
        let machine = Machine::new(&self.hook.locations, self.roots());
        self.hook
            .on_abort
            .prepare(|| self.rule(policies, None, &Decision::default().with_fault(Fault::Panic, abort_handler::CAUSE)));
        let settings = policies.policy.settings();
        let call = self.call(event, action);
        let context = &self.context;
        let sessions = memory.sessions();
        let showing = Showing::new(&sessions, gate, event, action, twins::mark(&self.hook, event, action));
        let assessed = OnceCell::new();
        let consent = OnceCell::new();
        let known = OnceCell::new();
        let hear = |memory: &mut Memory<'_>| {
            memory.settle(&settings, &self.receipt, self.time);
            let mut session = memory.session.clone();
            session.calls = session.calls.saturating_sub(showing.passed_before().into());
            let mut judgement = judge_listed(call, &context.listing, &context.folders, &session, policies, &machine);
            // Before anything is made of it: an approval is bound to the reasons as they are stored.
            judgement.hide_known(known.get_or_init(|| machine.secrets().last_known()));
            let subject = || subjects::call(event.tool.as_deref(), self.tool_input(), action);
            let assessment = assessed.get_or_init(|| {
                let mut assessment = self.scanner().call(subject);
                assessment.absorb(context.threats.clone());
                assessment
            });
            judgement.decision = assessment.join(judgement.decision);
            let is_blocked = !assessment.verdict(settings.mode).is_pass();
            // A follow-up hook shows other arguments, so a threat rule's ask cannot be left to it.
            let mut ruling = self.rule(policies, Some(action).filter(|_| !is_blocked), &judgement.decision);
            let is_held = judgement.decision.enforced(settings.mode) == Verdict::Ask;
            let earlier_yes =
                || context.consent.clone().or_else(|| self.caller.take_consent(action, &judgement.decision));
            let given = is_held.then(|| consent.get_or_init(earlier_yes).as_ref());
            if let Some(given) = given.flatten().filter(|given| given.covers(&judgement.decision)) {
                ruling.lift(given.approval.clone());
            } else if let Some(request) = ApprovalRequest::of(call, &judgement.decision, settings.mode) {
                let consumed = request.consume(&self.approvals(), &showing.claimant(&self.receipt));
                ruling.weigh(consumed, || request.into_waiting(&self.receipt, memory.key()));
            }
            let was_stopped = is_blocked && !ruling.reply.verdict.is_pass();
            ruling.threats =
                assessment.record(if was_stopped { ThreatHandling::Blocked } else { ThreatHandling::Recorded });
            if let Some(warning) = assessment.warning_for_person() {
                ruling.warn(warning);
            }
            (ruling, judgement)
        };

        let (mut ruling, mut judgement) = hear(&mut memory);
        if ruling.is_deferred {
            showing.defer();
            return ruling;
        }
        if !showing.claim(ruling.reply.verdict) {
            // The host may pass on this answer alone, and only the twin knows the receipt's id.
            if showing.has_twin() && ruling.waiting.is_some() {
                ruling.reply.message += &format!("\n{}", how_to_approve());
            }
            return ruling;
        }
        let Judgement { analysis, decision } = &judgement;
        let receipt = &self.receipt;
        let call_id = event.call_id.as_deref();
        let answer = ruling.reply.verdict;
        let answered = Answered { receipt, time: self.time, call_id, action, analysis, decision, answer };
        memory.change(|session| {
            let fresh =
                session.labels.get(&Label::Untrusted).filter(|step| self.caller.keeps(step, self.time)).cloned();
            remember(session, &answered, &settings);
            session.labels.extend(fresh.map(|step| (Label::Untrusted, step)));
        });
        if memory.is_doubtful() {
            // If this call cannot be stored, earlier ones may not have been either.
            (ruling, judgement) = hear(&mut memory);
            memory.mark_behind();
        }
        memory.mark_unstored_labels();
        if let Some(warning) = memory.warning() {
            ruling.warn(warning);
        }
        let view = if ruling.reply.verdict == Verdict::Deny {
            safe_view::for_denial(&judgement, &machine)
        } else {
            String::new()
        };
        let known = known.get_or_init(|| machine.secrets().last_known());
        machine.secrets().save_index();
        let mut ruling = self.recorded(ruling, Some(action), judgement, known);
        ruling.reply.message += &view;
        if let Some(receipt) = &ruling.receipt {
            if ruling.reply.verdict == Verdict::Ask {
                witness::note_ask(&self.hook, event, action, &receipt.id, &ruling.reply.message);
            }
            self.caller.leave_consent(event, action, receipt);
        }
        ruling
    }
}
