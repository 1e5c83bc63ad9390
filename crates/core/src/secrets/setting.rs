//! Which part of one setting's value is a credential.

use std::ops::Range;

use super::chosen::looks_chosen;
use super::names::{Hint, hint};
use super::randomness::is_random;
use super::values::{holds_nothing, is_default_password, is_identifier, is_local_host, is_path};
use super::{positions, random_words, tokens};

/// Providers give these to things that are no secret.
const PUBLIC_PREFIXES: &[&str] = &[
    "pk_live_", "pk_test_", "price_", "prod_", "acct_", "arn:", "ami-", "vpc-", "subnet-", "sg-",
    "ssh-", "sha256:",
];

/// Whether a value counts as a credential for its randomness alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Randomness {
    Counts,
    /// The file is full of ids, or is not meant for credentials.
    Ignored,
}

/// Whether a variable with this name and value holds a credential. Variables are full of random
/// ids.
pub fn is_credential_setting(name: &str, value: &str) -> bool {
    tokens::find(value).next().is_some()
        || !credential_parts(name, value, Randomness::Ignored).is_empty()
}

/// Whether the name says that this value is a credential, as `MAPS_KEY` does of anything but a word
/// or a path.
pub fn is_key_setting(name: &str, value: &str) -> bool {
    match hint(name) {
        Hint::Credential => true,
        Hint::Key => !is_identifier(value) && !is_path(value),
        Hint::Related => looks_chosen(value),
        Hint::Public | Hint::None => false,
    }
}

/// Where in `value` the credentials lie, apart from those that have a token's shape.
pub(super) fn credential_parts(
    name: &str,
    value: &str,
    randomness: Randomness,
) -> Vec<Range<usize>> {
    let hint = hint(name);
    if let Some(address) = Address::of(value) {
        return address.credential_parts(hint, randomness);
    }
    if is_connection_string(value) {
        let mut parts = positions::find(value);
        let is_local = value.contains("localhost") || value.contains("127.0.0.1");
        let is_harmless =
            |text: &str| holds_nothing(text) || (is_local && is_default_password(text));
        parts.retain(|part| !is_harmless(&value[part.clone()]));
        return parts;
    }
    let start = positions::after_scheme(value);
    let bare = &value[start..];
    if holds_nothing(bare) || is_path(bare) {
        return Vec::new();
    }
    let whole = || std::iter::once(start..value.len()).collect();
    let is_public = hint == Hint::Public
        || PUBLIC_PREFIXES
            .iter()
            .any(|prefix| bare.starts_with(prefix));
    match hint {
        Hint::Credential => whole(),
        _ if is_public => Vec::new(),
        Hint::Key if !is_identifier(bare) && !is_small_number(name, bare) => whole(),
        Hint::Related if looks_chosen(bare) => whole(),
        _ if start > 0 && !is_identifier(bare) && !bare.contains(' ') => whole(),
        _ if randomness == Randomness::Ignored => Vec::new(),
        _ if is_random(bare) && !bare.contains([' ', ',', '{']) && !is_host_name(bare) => whole(),
        _ => {
            let mut parts = positions::find(value);
            parts.extend(random_words::find_in_setting(value));
            parts.retain(|part| !holds_nothing(&value[part.clone()]));
            parts
        }
    }
}

/// A PIN is a number too, but `LED_PIN=13` names a wire.
fn is_small_number(name: &str, value: &str) -> bool {
    let is_pin = name.to_ascii_lowercase().ends_with("pin") && value.len() >= 4;
    value.parse::<u32>().is_ok() && !is_pin
}

/// As in `Server=db;Password=x` or `host=db password=x`.
fn is_connection_string(value: &str) -> bool {
    const KEYS: &[&str] = &[
        "server",
        "host",
        "data source",
        "endpoint",
        "accountendpoint",
        "defaultendpointsprotocol",
        "accountname",
        "hostname",
        "driver",
        "dbname",
        "database",
        "user",
        "user id",
        "uid",
        "provider",
    ];
    let is_setting = |part: &str| {
        part.split_once('=').is_some_and(|(key, _)| {
            KEYS.iter()
                .any(|known| key.trim().eq_ignore_ascii_case(known))
        })
    };
    value.matches('=').count() > 1 && value.split(';').any(is_setting)
}

fn is_host_name(value: &str) -> bool {
    let host = value.rsplit_once(':').map_or(value, |(host, _)| host);
    let ending = host.rsplit_once('.').map_or("", |(_, ending)| ending);
    (2..=8).contains(&ending.len())
        && ending.bytes().all(|byte| byte.is_ascii_lowercase())
        && !host.contains(|letter: char| letter.is_ascii_uppercase())
}

/// A value that is a URL.
pub(super) struct Address<'a> {
    value: &'a str,
    /// Where the user, the password and the host lie.
    authority: Range<usize>,
}

impl<'a> Address<'a> {
    pub fn of(value: &'a str) -> Option<Self> {
        let (scheme, rest) = value.split_once("://")?;
        if !scheme
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+:.-".contains(&byte))
        {
            return None;
        }
        let start = scheme.len() + "://".len();
        let host_start = positions::url_user(rest).map_or(0, |user| user.end + 1);
        let end = rest[host_start..]
            .find(['/', '?', ';', '#'])
            .map_or(rest.len(), |length| host_start + length);
        Some(Self {
            value,
            authority: start..start + end,
        })
    }

    pub fn host(&self) -> &'a str {
        let authority = &self.value[self.authority.clone()];
        let host_and_port = authority.rsplit('@').next().unwrap_or(authority);
        host_and_port.split(':').next().unwrap_or(host_and_port)
    }

    fn credential_parts(&self, hint: Hint, randomness: Randomness) -> Vec<Range<usize>> {
        let authority = &self.value[self.authority.clone()];
        let user = authority
            .rsplit_once('@')
            .map_or("", |(user, _)| user.split(':').next().unwrap_or(user));
        let mut parts = positions::find(self.value);
        let is_default =
            |text: &str| is_local_host(self.host()) && (is_default_password(text) || text == user);
        parts.retain(|part| {
            !holds_nothing(&self.value[part.clone()]) && !is_default(&self.value[part.clone()])
        });
        if hint == Hint::Public {
            // A key in the user's place is then a published one, as in a browser's address for
            // error reports.
            parts.retain(|part| part.start != self.authority.start);
            return parts;
        }
        // Whoever has a webhook's address can use it.
        if randomness == Randomness::Counts || matches!(hint, Hint::Credential | Hint::Key) {
            let path_start = self.authority.end;
            let in_path = random_words::find_in_segments(&self.value[path_start..]);
            parts.extend(
                in_path
                    .into_iter()
                    .map(|part| path_start + part.start..path_start + part.end),
            );
        }
        parts
    }
}
