//! Fits what threat rules find in a tool's output to what this host can do about it.

use interlock_agents::{Recourse, Revision, ToolOutput};
use interlock_core::secrets::WITHHELD;
use interlock_core::{Mode, ThreatHandling};

use super::ruling::Ruling;
use crate::threats::Assessment;

/// Comes after the masking of secrets, whose revision it must not undo.
pub fn answer(assessment: &Assessment, output: &ToolOutput, mode: Mode, ruling: &mut Ruling) -> ThreatHandling {
    if let Some(warning) = assessment.warning_for_person() {
        ruling.warn(warning);
    }
    if ruling.revision.is_some() && output.recourse == Recourse::Withhold {
        return ThreatHandling::Withheld;
    }
    if !assessment.verdict(mode).is_pass() {
        if output.recourse == Recourse::ReplaceInRepeat {
            return ThreatHandling::Withheld;
        }
        if output.recourse != Recourse::None {
            let masked = ruling.revision.as_ref().map_or(output, |revision| &revision.output);
            let output = masked.emptied(WITHHELD);
            ruling.revision = Some(Revision { output, note: assessment.note_of_withholding() });
            return ThreatHandling::Withheld;
        }
        ruling.warn("threat rules block this output, but the agent gives no way to withhold it. See: interlock log");
    }
    let Some(warning) = assessment.warning_for_model(mode) else { return ThreatHandling::Recorded };
    match &mut ruling.revision {
        Some(revision) => revision.note += &format!("\n{warning}"),
        None => ruling.advice = ruling.gate.advice(output, &warning),
    }
    if ruling.revision.is_some() || ruling.advice.is_some() { ThreatHandling::Warned } else { ThreatHandling::Recorded }
}
