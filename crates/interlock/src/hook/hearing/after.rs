//! After a call: checks its output, and pairs its outcome with the decision.

use std::collections::BTreeSet;

use interlock_agents::{Gate, Recourse, Revision, ToolOutput, capabilities};
use interlock_core::policy::OutputSecrets;
use interlock_core::secrets::WITHHELD;
use interlock_core::text::escape;
use interlock_core::{
    Action, Entry, Event, ExposedSecret, Exposure, Handling, Label, Mode, Outcome, Receipt, Reported, Step,
    ThreatHandling,
};
use interlock_os::{abort_handler, worker};
use interlock_store::Sessions;
use interlock_threats::mapping::MAX_VALUES;
use serde_json::Value;

use super::Hearing;
use crate::approval;
use crate::dropped_asks::DroppedAsks;
use crate::hook::audit::{self, Audit};
use crate::hook::caller::Recording;
use crate::hook::redact::Screen;
use crate::hook::ruling::Ruling;
use crate::hook::twins::{self, Registrant};
use crate::hook::witness::{self, Evidence};
use crate::hook::{client, outcomes, threat_scan, truncate};
use crate::host::Secrets;
use crate::judge::approved;
use crate::threats::{Assessment, subjects};

impl Hearing {
    pub(super) fn after_call(
        &self,
        gate: Gate,
        event: &Event,
        action: &Action,
        outcome: Outcome,
        output: Option<&ToolOutput>,
    ) -> Ruling {
        let locations = &self.hook.locations;
        let mut ruling = Ruling::silent(gate);
        let mut memory = self.open_session(event);
        let to_be_repeated = self.await_repeat(gate, event, action, output);
        let output = to_be_repeated.as_ref().or(output);
        self.hook.on_abort.prepare(|| self.out_of_memory(gate, output));
        // At every showing, since the host may heed any one of the answers.
        let secrets = output.and_then(|output| self.screen(output, &mut ruling));
        let vetted = output.and_then(|output| self.vet(event, action, outcome, output, &mut ruling));
        let is_routine =
            secrets.is_none() && vetted.as_ref().is_none_or(|(found, handling)| found.record(*handling).is_none());
        if (is_routine && self.context.recording == Recording::FindingsOnly)
            || self.is_repeat(gate, event, action, outcome)
        {
            return ruling;
        }
        if twins::mark(&self.hook, event, action)
            .is_some_and(|mark| !Sessions::new(&locations.data).insert_marker(&mark))
        {
            return ruling;
        }
        let Some(mut reported) = self.caller.report(event, action, outcome, self.time) else { return ruling };
        let mode = || self.policies().policy.settings().mode;
        self.audit(event, action, &mut reported, &mut ruling);
        // What Cursor reports does not tell a call that a person approved from one that they skipped.
        let has_run =
            matches!(outcome, Outcome::Ran | Outcome::Failed) && !capabilities(event.runtime).reports_skipped_as_run;
        if has_run && reported.contradiction.is_none() {
            memory.change(|session| approved(session, event.call_id.as_deref(), action));
            self.stop_waiting(event, action);
        }
        if reported.action.is_some() {
            let known = Secrets::new(locations, self.roots()).last_known();
            reported.action = Some(truncate::action_without(&known, action));
        }
        let secrets = with_relayed(secrets, self.take_relayed(gate, event, output));
        if let Some(exposure) = secrets.as_ref().filter(|found| found.handling == Handling::Exposed) {
            // What the session sends next may hold the credential.
            memory.label(Label::Sensitive, &self.step(format!("saw {} in a tool's output", exposure.titles())));
            if mode() == Mode::Enforce {
                let found = escape(&exposure.which().unwrap_or_else(|| exposure.titles()));
                let id = &self.receipt;
                ruling.warn(format_args!("the model saw {found} in output that cannot be masked (interlock why {id})"));
            }
        }
        reported.secrets = secrets;
        if let Some((assessment, handling)) = vetted {
            if let Some(threat) = assessment.most_serious().filter(|_| handling != ThreatHandling::Withheld) {
                let what = format!("took in output that matches the threat rule {}", threat.rule);
                memory.label(Label::Untrusted, &self.step(what));
            }
            reported.threats = assessment.record(handling);
        }
        let receipt = Receipt::new(self.receipt.clone(), self.time, Entry::Outcome(reported.into()));
        Ruling { receipt: Some(receipt), ..ruling }
    }

    /// The failure's output, if this hook will be shown it again and can replace it then.
    fn await_repeat(
        &self,
        gate: Gate,
        event: &Event,
        action: &Action,
        output: Option<&ToolOutput>,
    ) -> Option<ToolOutput> {
        let mut output = output.filter(|output| output.is_error() && self.gets_repeats(gate))?.clone();
        Sessions::new(&self.hook.locations.data).insert_marker(&repeat_key(event, action));
        output.recourse = Recourse::ReplaceInRepeat;
        Some(output)
    }

    /// Whether this shows a failure again that has been recorded already.
    fn is_repeat(&self, gate: Gate, event: &Event, action: &Action, outcome: Outcome) -> bool {
        outcome == Outcome::Ran
            && self.gets_repeats(gate)
            && Sessions::new(&self.hook.locations.data).remove_marker(&repeat_key(event, action))
    }

    fn gets_repeats(&self, gate: Gate) -> bool {
        gate.repeats_failures_to_managed_hook() && self.hook.registrant == Registrant::Administrator
    }

    /// Adds to a report whether a person was asked, and whether enforcement failed.
    fn audit(&self, event: &Event, action: &Action, reported: &mut Reported, ruling: &mut Ruling) {
        let locations = &self.hook.locations;
        let runtime = event.runtime;
        let mode = || self.policies().policy.settings().mode;
        let evidence = witness::evidence(&self.hook, event, action, reported);
        reported.contradiction = Audit { locations, event, action }.weigh(reported, evidence, mode);
        if let Some(found) = reported.contradiction {
            reported.action = Some(truncate::action(action));
            ruling.warn(audit::alarm(found, reported, &self.receipt));
        }
        match evidence {
            Evidence::Found(witness) => reported.witness = Some(witness),
            Evidence::Missing => match DroppedAsks::of(locations, runtime).add(client::version(runtime).as_deref()) {
                Ok(()) => ruling.warn(format_args!("held calls are refused until `interlock prove {runtime}` passes")),
                Err(error) => ruling.warn(format_args!("asks could not be switched to refusals: {error}")),
            },
            Evidence::NotRegistered => ruling.warn(format_args!(
                "this registration cannot tell whether you were asked. Run: interlock install {runtime}"
            )),
            Evidence::NotNeeded | Evidence::Unavailable => {}
        }
    }

    /// An output that may hold a credential is withheld, where the host allows that.
    fn out_of_memory(&self, gate: Gate, output: Option<&ToolOutput>) -> Ruling {
        let mut ruling = Ruling::out_of_memory(gate);
        let settings = self.policies().policy.settings();
        let is_screened = settings.mode == Mode::Enforce && settings.output_secrets != OutputSecrets::Off;
        let can_withhold = |output: &&ToolOutput| match output.recourse {
            // A replacement keeps the shape, and making that of a crowd would itself exhaust memory.
            Recourse::Replace => count_values(output.body()) <= MAX_VALUES,
            Recourse::Withhold => true,
            Recourse::ReplaceInRepeat | Recourse::None => false,
        };
        ruling.revision = output.filter(|_| is_screened).filter(can_withhold).map(|output| {
            let note = format!(
                "The call ran, but interlock withheld its output, which could not be checked: {}. Ask for less output.",
                abort_handler::CAUSE
            );
            Revision { output: output.emptied(WITHHELD), note }
        });
        ruling
    }

    fn step(&self, what: String) -> Step {
        Step { receipt: self.receipt.clone(), time: self.time, what }
    }

    /// Fails open: the call has run, and its report is still recorded.
    fn screen(&self, output: &ToolOutput, ruling: &mut Ruling) -> Option<Exposure> {
        let settings = self.policies().policy.settings();
        if settings.output_secrets == OutputSecrets::Off {
            return None;
        }
        let screen = Screen { locations: &self.hook.locations, roots: self.roots(), mode: settings.mode };
        let screened = worker::caught(|| screen.screen(output, |secrets| self.caller.known_secrets(secrets)));
        // Not its cause, which may quote the output.
        let screened = screened.inspect_err(|_| ruling.warn("this output could not be checked for secrets")).ok()??;
        if screened.revision.is_some() {
            ruling.linger(&settings);
        }
        ruling.revision = screened.revision;
        Some(screened.exposure)
    }

    /// None where the model reads nothing that came from outside.
    fn vet(
        &self,
        event: &Event,
        action: &Action,
        outcome: Outcome,
        output: &ToolOutput,
        ruling: &mut Ruling,
    ) -> Option<(Assessment, ThreatHandling)> {
        let is_edit = matches!(action, Action::Change { .. } | Action::Patch { .. });
        if outcome == Outcome::Refused || (is_edit && outcome != Outcome::Failed) {
            return None;
        }
        let tool = event.tool.as_deref().unwrap_or_default();
        let settings = self.policies().policy.settings();
        let text = || subjects::output_text(tool, self.tool_input(), &ruling.gate.readable(output), output.is_error());
        let assessment = self.scanner().output(tool, text);
        let handling = threat_scan::answer(&assessment, output, settings.mode, ruling);
        if handling != ThreatHandling::Recorded {
            ruling.linger(&settings);
        }
        Some((assessment, handling))
    }

    /// A call that has run, as after a yes at the agent's own prompt, waits no longer.
    fn stop_waiting(&self, event: &Event, action: &Action) {
        let approvals = self.approvals();
        if approvals.is_anything_waiting() {
            // What it fails to remove is only clutter.
            drop(approvals.dismiss(&approval::digest(self.call(event, action))));
        }
    }
}

fn repeat_key(event: &Event, action: &Action) -> String {
    format!("failed\n{}", outcomes::key(event, Some(action)).unwrap_or_default())
}

/// What the hook itself found says how the output was handled, since it came past the relay.
fn with_relayed(own: Option<Exposure>, mut relayed: BTreeSet<ExposedSecret>) -> Option<Exposure> {
    if relayed.is_empty() {
        return own;
    }
    let handling = own.as_ref().map_or(Handling::Masked, |own| own.handling);
    relayed.extend(own.into_iter().flat_map(|own| own.found));
    Some(Exposure::of(relayed, handling))
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}
