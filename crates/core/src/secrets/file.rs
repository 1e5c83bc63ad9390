//! Reads a secret file, and tells where its credentials are and what they are called.

use std::collections::BTreeSet;
use std::ops::Range;

use super::assignments::{self, Assignment};
use super::paths::{self, Naming};
use super::randomness::is_random;
use super::setting::{Address, Randomness, credential_parts};
use super::values::{holds_nothing, is_default_password, is_local_host};
use super::{is_credential_name, is_token, positions, private_keys, random_words, tokens};
use crate::text::name_words;

/// One credential in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    /// The setting that holds it.
    pub name: Option<String>,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Whether any part of one stands on it.
    pub has_credential: bool,
}

#[derive(Clone, Debug)]
pub struct SecretFile {
    path: String,
    text: String,
    assignments: Vec<Assignment>,
    /// In the order of their starts, and none within another.
    credentials: Vec<Credential>,
}

impl SecretFile {
    /// Credentials stand in small files. A larger one is not read.
    pub const MAX_BYTES: usize = 256 << 10;

    /// `path` tells the format, and how much randomness counts for.
    pub fn parse(path: &str, mut text: String) -> Self {
        // UTF-16 with no byte-order mark has one beside each ASCII letter.
        text.retain(|letter| letter != '\0');
        let assignments = assignments::parse(paths::name(path), &text);
        let mut file = Self {
            path: path.to_owned(),
            text,
            assignments,
            credentials: Vec::new(),
        };
        file.credentials = merged(file.find_credentials());
        file
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn credentials(&self) -> &[Credential] {
        &self.credentials
    }

    pub fn value(&self, credential: &Credential) -> &str {
        &self.text[credential.range.clone()]
    }

    /// Leaves out the credentials that turn out to be no secret. `public_among` picks their values,
    /// which are returned.
    pub fn remove_public(
        &mut self,
        public_among: impl FnOnce(&[&str]) -> Vec<String>,
    ) -> Vec<String> {
        let values: Vec<&str> = self
            .credentials
            .iter()
            .map(|credential| self.value(credential))
            .collect();
        let public = public_among(&values);
        self.credentials.retain(|credential| {
            !public
                .iter()
                .any(|value| *value == self.text[credential.range.clone()])
        });
        public
    }

    /// Its text, with something else in the place of each credential's value.
    pub fn with_values_replaced(&self, replacement: impl Fn(&str) -> String) -> String {
        let mut text = String::new();
        let mut copied = 0;
        for credential in &self.credentials {
            text += &self.text[copied..credential.range.start];
            text += &replacement(self.value(credential));
            copied = credential.range.end;
        }
        text + &self.text[copied..]
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        assignments::lines(&self.text).map(|line| Line {
            has_credential: self.has_credential_in(&line),
            text: &self.text[line],
        })
    }

    /// Whether this file still has every credential of an earlier version, under the same name.
    pub fn keeps_credentials_of(&self, earlier: &Self) -> bool {
        earlier.credentials.iter().all(|old| {
            self.credentials
                .iter()
                .any(|new| new.name == old.name && self.value(new) == earlier.value(old))
        })
    }

    pub(super) fn assignments(&self) -> &[Assignment] {
        &self.assignments
    }

    pub(super) fn has_credential_in(&self, range: &Range<usize>) -> bool {
        let first = self
            .credentials
            .partition_point(|credential| credential.range.end <= range.start);
        self.credentials
            .get(first)
            .is_some_and(|credential| credential.range.start < range.end)
    }

    /// The hosts that its settings name.
    pub(super) fn hosts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.assignments.iter().filter_map(|assignment| {
            let value = &self.text[assignment.value.clone()];
            let name = assignment.name.to_ascii_lowercase();
            let names_host = ["host", "hostname", "server", "endpoint", "domain"]
                .iter()
                .any(|it| name.ends_with(it));
            let host = match Address::of(value) {
                Some(address) => address.host(),
                None if names_host => value.split(':').next()?,
                None => return None,
            };
            Some((assignment.name.as_str(), host))
        })
    }

    fn randomness(&self) -> Randomness {
        let is_full_of_ids =
            self.path.contains("tfstate") || self.text.contains("certificate-authority-data");
        let is_for_credentials =
            paths::is_env_file(&self.path) || paths::naming(&self.path) <= Naming::Likely;
        if is_for_credentials && !is_full_of_ids {
            Randomness::Counts
        } else {
            Randomness::Ignored
        }
    }

    fn find_credentials(&self) -> Vec<Credential> {
        let randomness = self.randomness();
        // A certificate's lines are random too.
        let between = if self.text.contains("-----BEGIN") {
            Randomness::Ignored
        } else {
            randomness
        };
        let remote: BTreeSet<Option<String>> = self
            .hosts()
            .filter(|(_, host)| !is_local_host(host))
            .map(|(name, _)| service(name))
            .collect();
        let mut found = Vec::new();
        let mut read_to = 0;
        for assignment in &self.assignments {
            self.find_outside_assignments(read_to..assignment.start, between, &mut found);
            read_to = assignment.value.end;
            let value = &self.text[assignment.value.clone()];
            let start = assignment.value.start;
            let mut parts = if self.is_harmless(assignment, &remote) {
                Vec::new()
            } else {
                credential_parts(&assignment.name, value, randomness)
            };
            parts.extend(tokens::find(value).map(|token| token.range));
            for part in parts {
                found.push(Credential {
                    name: Some(assignment.name.clone()),
                    range: start + part.start..start + part.end,
                });
            }
        }
        self.find_outside_assignments(read_to..self.text.len(), between, &mut found);
        found.extend(private_keys::find(&self.text).map(|range| Credential { name: None, range }));
        found.extend(self.bare_credential());
        found
    }

    /// In comments, commands, and whatever syntax is not read as assignments.
    fn find_outside_assignments(
        &self,
        range: Range<usize>,
        randomness: Randomness,
        found: &mut Vec<Credential>,
    ) {
        let text = &self.text[range.clone()];
        // Most stretches are a line's end.
        if text.len() < 4 {
            return;
        }
        let mut parts = positions::find(text);
        let is_script = paths::is_shell_startup(&self.path);
        parts.retain(|part| {
            let value = &text[part.clone()];
            let line = text[..part.start].rsplit('\n').next().unwrap_or_default();
            let may_be_prose =
                is_script || line.contains('#') || line.trim_start().starts_with("//");
            !holds_nothing(value) && (!may_be_prose || is_random(value) || is_token(value))
        });
        parts.extend(tokens::find(text).map(|token| token.range));
        if randomness == Randomness::Counts {
            parts.extend(random_words::find(text));
        }
        found.extend(parts.into_iter().map(|part| Credential {
            name: None,
            range: range.start + part.start..range.start + part.end,
        }));
    }

    /// A key or token file has no names inside: its own name is the name.
    fn bare_credential(&self) -> Option<Credential> {
        let file = paths::name(&self.path);
        let is_named_for_it = file.ends_with(".key")
            || file.starts_with("id_")
            || is_credential_name(file.trim_end_matches(".txt"));
        let value = self.text.trim();
        let is_bare =
            !value.is_empty() && !value.contains(['\n', '{', ':']) && !value.starts_with("ssh-");
        let is_assignment = self
            .assignments
            .iter()
            .any(|assignment| !assignment.value.is_empty());
        let start = self.text.len() - self.text.trim_start().len();
        (is_named_for_it && is_bare && !is_assignment).then(|| Credential {
            name: None,
            range: start..start + value.len(),
        })
    }

    /// `remote` has the services whose hosts are not local.
    fn is_harmless(&self, assignment: &Assignment, remote: &BTreeSet<Option<String>>) -> bool {
        let value = &self.text[assignment.value.clone()];
        if is_default_password(value) {
            let own = service(&assignment.name);
            let is_local = if own.is_some() {
                !remote.contains(&own)
            } else {
                remote.is_empty()
            };
            return is_local && !paths::name(&self.path).contains("prod");
        }
        // A page's messages have names such as `forgotPassword`.
        let is_sentence = value.matches(' ').count() >= 2 && !value.split(' ').any(is_random);
        is_sentence
            && !paths::is_env_file(&self.path)
            && paths::naming(&self.path) == Naming::Possible
    }
}

/// What ties settings together, as `DB_HOST` goes with `DB_PASSWORD`.
fn service(name: &str) -> Option<String> {
    let mut words = name_words(name);
    match words.first().map(String::as_str) {
        Some("db" | "database" | "postgres" | "pg" | "pgpassword" | "pghost" | "mysql") => {
            Some("db".to_owned())
        }
        _ if words.len() > 1 => Some(words.swap_remove(0)),
        _ => None,
    }
}

fn merged(mut credentials: Vec<Credential>) -> Vec<Credential> {
    credentials.sort_by_key(|credential| {
        (
            credential.range.start,
            std::cmp::Reverse(credential.range.end),
        )
    });
    let mut kept: Vec<Credential> = Vec::new();
    for credential in credentials {
        match kept.last_mut() {
            Some(last) if credential.range.start < last.range.end => {
                last.range.end = last.range.end.max(credential.range.end);
            }
            _ => kept.push(credential),
        }
    }
    kept
}
