//! The credentials that this machine is known to hold, and the search for them in other text.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::chosen::looks_chosen;
use super::file::SecretFile;
use super::randomness::is_random;
use super::values::is_distinctive;
use super::{is_credential_setting, private_keys, tokens};
use crate::CredentialKind;

/// Of the text before a short credential, as much as is looked for with it.
const MAX_CONTEXT: usize = 16;
const MIN_CONTEXT: usize = 4;
const MAX_SECRETS: usize = 4096;
/// A file with more is test data, which must not take all the room.
const MAX_SECRETS_OF_FILE: usize = 512;

#[derive(Debug, PartialEq, Eq)]
pub struct KnownSecret {
    pub value: String,
    /// The setting or the variable that holds it.
    pub name: Option<String>,
    /// None for a variable.
    pub file: Option<String>,
    /// The hosts that its file names, which may be its service's.
    pub hosts: Arc<[String]>,
    /// What must stand before a value that could turn up by chance: `DB_PASSWORD=` for `shop`.
    context: String,
}

/// A credential in some text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub range: Range<usize>,
    pub value: String,
    pub kind: CredentialKind,
    /// Who issues tokens of its shape.
    pub provider: Option<&'static str>,
    pub known: Option<Arc<KnownSecret>>,
}

#[derive(Clone, Debug, Default)]
pub struct KnownSecrets(Vec<Arc<KnownSecret>>);

impl KnownSecrets {
    pub fn add_file(&mut self, file: &SecretFile) {
        if file.credentials().is_empty() {
            return;
        }
        let hosts: Arc<[String]> = file
            .hosts()
            .map(|(_, host)| host.to_ascii_lowercase())
            .collect();
        let open_values: BTreeSet<&str> = (file.assignments().iter())
            .filter(|assignment| !file.has_credential_in(&assignment.value))
            .map(|assignment| &file.text()[assignment.value.clone()])
            .collect();
        for credential in file.credentials().iter().take(MAX_SECRETS_OF_FILE) {
            let value = file.value(credential);
            let mut context = "";
            // A password that is also the name of the database cannot be told from it.
            if !is_distinctive(value) || open_values.contains(value) {
                let before = &file.text()[..credential.range.start];
                let near =
                    &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_CONTEXT))..];
                context = near.rsplit(['\n', '\r']).next().unwrap_or(near);
                if context.len() < MIN_CONTEXT {
                    continue;
                }
            }
            let secret = |value: &str, context: &str| KnownSecret {
                value: value.to_owned(),
                name: credential.name.clone(),
                file: Some(file.path().to_owned()),
                hosts: Arc::clone(&hosts),
                context: context.to_owned(),
            };
            self.push(secret(value, context));
            if let Some(part) = secret_part(value).filter(|part| !open_values.contains(part)) {
                self.push(secret(part, ""));
            }
        }
    }

    /// Takes a variable only if both its name and its value say that it is a credential.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let is_one_word = !value.contains([' ', ':']);
        if is_one_word && is_random(value) && is_credential_setting(name, value) {
            let name = Some(name.to_owned());
            self.0.push(Arc::new(KnownSecret {
                value: value.to_owned(),
                name,
                file: None,
                hosts: Arc::default(),
                context: String::new(),
            }));
        }
    }

    /// For the values of files, which can be many.
    fn push(&mut self, secret: KnownSecret) {
        if self.0.len() < MAX_SECRETS {
            self.0.push(Arc::new(secret));
        }
    }

    /// Each place where a known value stands, in no order.
    pub(crate) fn find<'a>(
        &'a self,
        text: &'a str,
    ) -> impl Iterator<Item = (Range<usize>, &'a Arc<KnownSecret>)> {
        self.0.iter().flat_map(move |secret| {
            let places = text
                .match_indices(&secret.value)
                .map(|(at, value)| at..at + value.len());
            places
                .filter(|place| secret.stands_at(place, text))
                .map(move |place| (place, secret))
        })
    }

    /// Where the text ends in what may be the first part of a known value or of a token.
    pub fn unfinished_start(&self, text: &str) -> Option<usize> {
        let mut starts = text
            .char_indices()
            .map(|(at, _)| at)
            .filter(|at| tokens::ends_word(&text.as_bytes()[..*at]));
        starts.find(|at| {
            let rest = &text[*at..];
            let goes_on = |secret: &Arc<KnownSecret>| {
                secret.value.len() > rest.len() && secret.value.starts_with(rest)
            };
            tokens::may_go_on(rest) || self.0.iter().any(goes_on)
        })
    }

    /// The known values, tokens and private keys in a text, in order and none within another.
    pub fn find_with_shapes(
        &self,
        text: &str,
        is_committed: &dyn Fn(&KnownSecret) -> bool,
    ) -> Vec<Found> {
        let found = |range: Range<usize>, kind| Found {
            value: text[range.clone()].to_owned(),
            range,
            kind,
            provider: None,
            known: None,
        };
        let mut all = Vec::new();
        for token in tokens::find(text) {
            all.push(Found {
                provider: token.provider,
                ..found(token.range, CredentialKind::Token)
            });
        }
        for body in private_keys::find(text) {
            all.push(found(body, CredentialKind::PrivateKey));
        }
        for (range, secret) in self.find(text) {
            if !is_committed(secret) {
                all.push(Found {
                    known: Some(Arc::clone(secret)),
                    ..found(range, CredentialKind::SecretFileValue)
                });
            }
        }
        all.sort_by_key(|found| found.range.start);
        let mut merged: Vec<Found> = Vec::new();
        for next in all {
            match merged.last_mut() {
                Some(last) if next.range.start < last.range.end => {
                    last.range.end = last.range.end.max(next.range.end);
                    last.provider = last.provider.or(next.provider);
                    last.known = last.known.take().or(next.known);
                }
                _ => merged.push(next),
            }
        }
        merged
    }
}

/// What a program may print of a longer value: base64 without its padding, the password of
/// `user:password`, or the last part of a webhook's address.
fn secret_part(value: &str) -> Option<&str> {
    let part = match value.split_once(':') {
        _ if value.contains(char::is_whitespace) => return None,
        _ if value.ends_with('=') => value.trim_end_matches('='),
        _ if value.contains(".com/") => value.rsplit('/').next()?,
        Some((_, password)) => password,
        None => return None,
    };
    (is_random(part) || looks_chosen(part)).then_some(part)
}

impl KnownSecret {
    fn stands_at(&self, place: &Range<usize>, text: &str) -> bool {
        self.context.is_empty()
            || (text[..place.start].ends_with(&self.context)
                && !text[place.end..].starts_with(char::is_alphanumeric))
    }
}
