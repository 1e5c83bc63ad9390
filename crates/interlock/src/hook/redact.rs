//! Keeps credentials in a tool's output from the model, as far as the host allows. It has no say in any verdict.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_agents::{Recourse, Revision, ToolOutput};
use interlock_core::secrets::{Found, KnownSecrets, mask_output};
use interlock_core::{Exposure, Handling, Mode};

use crate::exposures;
use crate::host::Secrets;
use crate::locations::Locations;

pub struct Screen<'a> {
    pub locations: &'a Locations,
    pub roots: &'a [PathBuf],
    pub mode: Mode,
}

pub struct Screened {
    pub exposure: Exposure,
    pub revision: Option<Revision>,
}

impl Screen<'_> {
    /// None if the output holds no credential.
    pub fn screen(&self, output: &ToolOutput, known: impl FnOnce(&Secrets) -> Arc<KnownSecrets>) -> Option<Screened> {
        let mut output = output.clone();
        let mut unmaskable = std::mem::take(&mut output.unmaskable);
        let texts = Some(output.texts_mut()).filter(|texts| !texts.is_empty())?;
        let secrets = Secrets::new(self.locations, self.roots);
        let known = known(&secrets);
        let mask = |text: &mut String| mask_output(text, &known, &|secret| secrets.is_committed(secret));
        let found: Vec<Found> = texts.into_iter().flat_map(mask).collect();
        let exposed: Vec<Found> = unmaskable.iter_mut().flat_map(mask).collect();
        let identify =
            |found: &[Found], handling| Exposure::of(exposures::identify(found, self.locations, self.roots), handling);
        let exposed = (!exposed.is_empty()).then(|| identify(&exposed, Handling::Exposed));
        if found.is_empty() {
            return exposed.map(|exposure| Screened { exposure, revision: None });
        }
        let handling = match (self.mode, output.recourse) {
            (Mode::Enforce, Recourse::Replace | Recourse::ReplaceInRepeat) => Handling::Masked,
            (Mode::Enforce, Recourse::Withhold) => Handling::Withheld,
            (Mode::Observe, _) | (_, Recourse::None) => Handling::Exposed,
        };
        let exposure = identify(&found, handling);
        let note =
            if output.recourse == Recourse::ReplaceInRepeat { None } else { exposures::note_for_model(&exposure) };
        // A receipt has room for one handling, and what the model saw matters most.
        Some(Screened { exposure: exposed.unwrap_or(exposure), revision: note.map(|note| Revision { output, note }) })
    }
}
