//! Reads the destinations in `export.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use interlock_core::text::{escape, without_bom};
use interlock_os::read;
use interlock_store::Locations;
use serde::Deserialize;

use super::destination::{Destination, MAX_FILE_BYTES, Named};

const MAX_WORD_LENGTH: usize = 24;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    destination: Vec<Named>,
}

/// The administrator's destinations, then the user's. A mistake in one file does not hold up those
/// of the other.
pub fn configured(
    locations: &Locations,
    mistakes: &mut Vec<anyhow::Error>,
) -> Result<Vec<Destination>> {
    let files = locations.export_settings();
    let mut all: Vec<Destination> = Vec::new();
    for file in &files {
        match read_settings(file).with_context(|| locations.short(file)) {
            Ok(destinations) => {
                for destination in destinations {
                    if all.iter().all(|earlier| earlier.key() != destination.key()) {
                        all.push(destination);
                    }
                }
            }
            Err(mistake) => mistakes.push(mistake),
        }
    }
    if all.is_empty()
        && let Some(mistake) = mistakes.pop()
    {
        return Err(mistake);
    }
    let [managed, user] = files.map(|file| locations.short(&file));
    ensure!(
        !all.is_empty(),
        "no destination is configured; add a [[destination]] to {user} or {managed}"
    );
    Ok(all)
}

pub fn read_settings(file: &Path) -> Result<Vec<Destination>> {
    let Some(bytes) = read::read_whole(file, MAX_FILE_BYTES)? else {
        return Ok(Vec::new());
    };
    let text = str::from_utf8(&bytes).ok().filter(|it| !it.contains('\0'));
    let text = without_bom(text.context("this is not UTF-8; save the file as UTF-8")?);
    let settings: Settings =
        toml::from_str(text).map_err(|error| anyhow!(explain(text, &error)))?;
    // Never from the working folder, which may be a project.
    let beside = |path: Option<PathBuf>| path.map(|path| file.with_file_name("").join(path));
    let mut destinations = Vec::new();
    for (number, named) in (1..).zip(settings.destination) {
        let named = Named {
            headers_file: beside(named.headers_file),
            ca_file: beside(named.ca_file),
            ..named
        };
        destinations
            .push(Destination::new(named).with_context(|| format!("destination {number}"))?);
    }
    Ok(destinations)
}

/// The line, its key and the cause. The parser's own report quotes the line, which may hold a secret
/// address.
fn explain(text: &str, error: &toml::de::Error) -> String {
    let start = error.span().map_or(0, |span| span.start);
    let number = text.get(..start).unwrap_or_default().split('\n').count();
    let line = text.split('\n').nth(number - 1).unwrap_or_default();
    let mut cause = without_values(error.message().trim());
    if cause == "invalid type: map, expected a sequence" {
        cause = "a destination starts with [[destination]], in double brackets".to_owned();
    }
    if line.contains(['‘', '’', '“', '”']) {
        cause += "; this line has a curly quote";
    }
    let key = line.split_once('=').map(|(key, _)| key.trim());
    escape(
        &match key.filter(|key| is_word(key) && !cause.contains(&format!("field `{key}`"))) {
            Some(key) => format!("line {number}: `{key}`: {cause}"),
            None => format!("line {number}: {cause}"),
        },
    )
}

/// Hides whatever the message quotes, unless that is a plain word or a sign.
fn without_values(message: &str) -> String {
    let mut text = message.to_owned();
    for quote in ['"', '`'] {
        let mut parts: Vec<&str> = text.split(quote).collect();
        let is_balanced = parts.len() % 2 == 1;
        for quoted in parts.iter_mut().skip(1).step_by(2) {
            if is_balanced && quoted.len() > 2 && !is_word(quoted) {
                *quoted = "…";
            }
        }
        text = parts.join(&quote.to_string());
    }
    text
}

fn is_word(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || "_-".contains(letter);
    text.len() <= MAX_WORD_LENGTH && text.chars().all(is_letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_administrators_destination_stands_beside_the_users_and_wins_over_the_same_one() {
        let root = tempfile::tempdir().unwrap();
        let locations = Locations {
            managed: root.path().join("etc"),
            ..Locations::under(root.path().join("home"))
        };
        let collector = "[[destination]]\nkind = 'otlp'\nurl = 'https://logs.example'\n";
        let managed = format!("{collector}headers_file = 'headers'");
        let user =
            format!("{collector}[[destination]]\nkind = 'slack'\nurl = 'https://chat.example/a'");
        for (folder, text) in [(&locations.managed, managed), (&locations.config, user)] {
            std::fs::create_dir_all(folder).unwrap();
            std::fs::write(folder.join("export.toml"), text).unwrap();
        }
        std::fs::write(locations.managed.join("headers"), "X-Team: platform").unwrap();
        let found = configured(&locations, &mut Vec::new()).unwrap();
        let found: Vec<_> = found
            .iter()
            .map(|it| (it.url.to_string(), it.headers.len()))
            .collect();
        assert_eq!(
            found,
            [
                ("https://logs.example/v1/logs".to_owned(), 1),
                ("https://chat.example/a".to_owned(), 0)
            ]
        );
    }
}
