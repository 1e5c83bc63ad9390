//! Keeps credentials in a tool's output from the model, as far as the host allows. It has no say in any verdict.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::secrets::{KnownSecrets, mask_output};
use interlock_core::{Exposure, Handling, Mode};
use interlock_runtimes::{Recourse, Revision, ToolOutput};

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
        let texts = Some(output.texts_mut()).filter(|texts| !texts.is_empty())?;
        let secrets = Secrets::new(self.locations, self.roots);
        let known = known(&secrets);
        let mut found = Vec::new();
        for text in texts {
            found.extend(mask_output(text, &known, &|secret| secrets.is_committed(secret)));
        }
        if found.is_empty() {
            return None;
        }
        let handling = match (self.mode, output.recourse) {
            (Mode::Enforce, Recourse::Replace | Recourse::ReplaceInRepeat) => Handling::Masked,
            (Mode::Enforce, Recourse::Withhold) => Handling::Withheld,
            (Mode::Observe, _) | (_, Recourse::None) => Handling::Exposed,
        };
        let exposure = Exposure::of(exposures::identify(&found, self.locations, self.roots), handling);
        let note = exposures::note_for_model(&exposure).filter(|_| output.recourse != Recourse::ReplaceInRepeat);
        Some(Screened { exposure, revision: note.map(|note| Revision { output, note }) })
    }
}
