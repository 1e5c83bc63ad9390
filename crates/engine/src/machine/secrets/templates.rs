//! The sample that an env file was copied from, which may not be committed yet.

use std::path::Path;

use interlock_core::secrets::{SecretFile, holds_word, is_random};
use interlock_os::read;

const NAMES: [&str; 4] = [".env.example", ".env.sample", ".env.template", ".env.dist"];

/// Those of the values that a sample beside the file has too. A random one may be a key that is yet
/// to be taken out.
pub fn values_in<'a>(file: &Path, values: &[&'a str]) -> Vec<&'a str> {
    let samples = NAMES
        .iter()
        .map(|name| file.with_file_name(name))
        .filter(|sample| sample != file);
    let texts: Vec<String> = samples
        .filter_map(|sample| read::read_text(&sample, SecretFile::MAX_BYTES))
        .collect();
    values
        .iter()
        .copied()
        .filter(|value| !is_random(value) && texts.iter().any(|text| holds_word(text, value)))
        .collect()
}
