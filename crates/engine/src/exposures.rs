//! Says which secrets an output held, to the record and to the model, without their values.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use interlock_core::mask::mask;
use interlock_core::secrets::Found;
use interlock_core::text::shorten;
use interlock_core::{ExposedSecret, Exposure, Fingerprint, Handling};
use interlock_store::Locations;

/// An output can be a whole list of tokens.
pub const MAX_LISTED: usize = 20;
const MAX_NAME_LENGTH: usize = 100;

pub fn identify(
    found: &[Found],
    locations: &Locations,
    roots: &[PathBuf],
) -> BTreeSet<ExposedSecret> {
    let key = locations.data.keys().fingerprint_key().ok();
    let mut secrets: BTreeSet<ExposedSecret> = BTreeSet::new();
    for found in found {
        // Past the limit, only a new kind is news.
        if secrets.len() >= MAX_LISTED && secrets.iter().any(|secret| secret.kind == found.kind) {
            continue;
        }
        let known = found.known.as_deref();
        secrets.insert(ExposedSecret {
            kind: found.kind,
            name: known
                .and_then(|known| known.name.as_deref())
                .map(|name| shorten(&mask(name), MAX_NAME_LENGTH)),
            file: known
                .and_then(|known| known.file.as_deref())
                .map(|file| short_path(Path::new(file), locations, roots)),
            provider: found.provider.map(str::to_owned),
            fingerprint: key
                .as_ref()
                .and_then(|key| Fingerprint::of(&found.value, key.as_bytes())),
        });
    }
    secrets
}

/// From the project, or else from the home.
fn short_path(file: &Path, locations: &Locations, roots: &[PathBuf]) -> String {
    let project = roots
        .iter()
        .find(|root| !locations.home.starts_with(root) && file.starts_with(root));
    match project.and_then(|root| file.strip_prefix(root).ok()) {
        Some(rest) => rest.to_string_lossy().into_owned(),
        None => locations.short(file),
    }
}

/// None if the model has seen the credentials.
pub fn note_for_model(exposure: &Exposure) -> Option<String> {
    let found = exposure.titles();
    match exposure.handling {
        Handling::Masked => Some(format!(
            "interlock masked {found} in this output. The real text is unchanged at its source: \
             do not write the placeholder into a file, and do not try to see the value another \
             way."
        )),
        Handling::Withheld => Some(format!(
            "The call ran, but interlock withheld its output, which held {found}. Do not try to \
             see the value another way. If you need the rest, ask for output that leaves it out."
        )),
        Handling::Exposed => None,
    }
}
