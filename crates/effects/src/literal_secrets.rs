//! Credentials that a call spells out, and interlock's mask text where a credential should be.
//!
//! A secret that a call reads is followed as a hole. One that the model has seen and types is plain
//! text, so whatever goes into a file or to a host is searched for known values and for tokens.

use std::ops::Range;

use interlock_core::facts::{Change, Copying, Facts, Payload, Place, Reach};
use interlock_core::secrets::{
    Found, KnownSecret, Provider, find_placeholders, is_credential_name, is_key_setting, is_random,
    is_scheme,
};
use interlock_core::{CredentialKind, EffectKind};

use crate::context::Context;
use crate::files::Located;
use crate::network::{own_service, reach};
use crate::value::secrets::Secret;
use crate::value::{AbsPath, SymStr, SymString, holes, sym};
use crate::{files, network};

/// No shorter text holds a value that could be recognised.
const MIN_TEXT: usize = 8;
/// Of a file that is written, as much is read to see what it holds already.
const MAX_OLD_TEXT: usize = 2 << 20;

/// Where in a request a text travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Authentication,
    Address,
    Body,
    /// Where people will read it.
    Post,
}

/// Checks text that goes into a file.
pub fn check_written(cx: &mut Context, file: &Located, text: &SymStr) {
    let Some(text) = literal(text) else { return };
    let old_text = |cx: &Context| cx.host.text(&file.path, MAX_OLD_TEXT).unwrap_or_default();
    let placeholders = find_placeholders(&text);
    if !placeholders.is_empty() {
        let old = old_text(cx);
        let had_credential = files::secret_in(cx, file).is_some()
            || !cx
                .host
                .known_secrets()
                .find_with_shapes(&old, &|_| false)
                .is_empty();
        // A manual or a test may quote the text.
        let is_quoted_already = !find_placeholders(&old).is_empty();
        if had_credential
            || (!is_quoted_already
                && placeholders
                    .iter()
                    .any(|place| stands_for_value(&text, place)))
        {
            let facts = Facts::NONE
                .place(files::place_of(cx, file))
                .change(Change::Edit)
                .placeholder(true);
            files::file_effect(cx, EffectKind::Write, file, facts, None);
        }
    }
    if files::place_of(cx, file) != Place::Project {
        return;
    }
    let mut typed = typed_credentials(cx, &text);
    if typed.is_empty() || files::is_ignored_now(cx, &file.path) != Some(false) {
        return;
    }
    let old = old_text(cx);
    typed.retain(|found| !old.contains(&found.value));
    commit_typed(cx, file, &typed);
}

/// Checks text that git keeps, such as a commit's message.
pub fn check_committed(cx: &mut Context, repository: &Located, text: &SymStr) {
    if let Some(text) = literal(text) {
        let typed = typed_credentials(cx, &text);
        commit_typed(cx, repository, &typed);
    }
}

fn commit_typed(cx: &mut Context, file: &Located, typed: &[Found]) {
    if typed.is_empty() {
        return;
    }
    // Tests share their made-up tokens.
    let values: Vec<&str> = typed.iter().map(|found| found.value.as_str()).collect();
    let committed = cx.host.committed_values(&file.path, &values);
    if let Some(found) = typed.iter().find(|found| !committed.contains(&found.value)) {
        let facts = Facts::NONE
            .place(Place::Project)
            .ignored(false)
            .copying(Copying::Typed);
        files::file_effect(
            cx,
            EffectKind::Copy,
            file,
            facts,
            Some(secret_of(cx, found).source),
        );
    }
}

/// Checks text that goes to a host.
pub fn check_sent(cx: &mut Context, host: &SymStr, text: &SymStr, channel: Channel) {
    check_for_placeholder(cx, host, text);
    if reach(host) != Reach::Outside {
        return;
    }
    let Some(text) = literal(text) else { return };
    for found in typed_credentials(cx, &text) {
        let is_named = is_named_as_credential(&text[..found.range.start], &found.value);
        let is_authentication = match channel {
            Channel::Authentication => true,
            Channel::Address | Channel::Body => is_named,
            Channel::Post => false,
        };
        let secret = secret_of(cx, &found);
        let payload = match is_own_service(&found, host) {
            // A webhook's secret is its address.
            Some(true) if is_authentication || channel == Channel::Address => Payload::Token,
            None if is_authentication && channel != Channel::Body => Payload::Credential,
            _ => Payload::Secret,
        };
        network::record_send(cx, host, payload, Some(&secret));
    }
}

/// Checks a value that is handed to a service, which may be given real credentials.
pub fn check_for_placeholder(cx: &mut Context, recipient: &SymStr, text: &SymStr) {
    let Some(text) = literal(text) else { return };
    if find_placeholders(&text)
        .iter()
        .any(|place| stands_for_value(&text, place))
    {
        network::record_send(cx, recipient, Payload::Placeholder, None);
    }
}

/// The known values, the live-looking tokens and the private keys in a text.
fn typed_credentials(cx: &Context, text: &SymStr) -> Vec<Found> {
    let is_committed = |known: &KnownSecret| {
        known.file.as_ref().is_some_and(|file| {
            !cx.host
                .committed_values(&AbsPath::from_host(file), &[&known.value])
                .is_empty()
        })
    };
    let mut found = cx
        .host
        .known_secrets()
        .find_with_shapes(text, &is_committed);
    found.retain(|found| {
        found.known.is_some() || found.kind != CredentialKind::Token || is_random(&found.value)
    });
    found
}

fn secret_of(cx: &Context, found: &Found) -> Secret {
    let known = found
        .known
        .as_deref()
        .map(|known| (known.name.as_ref(), known.file.as_ref()));
    Secret::token(&match (known, found.provider) {
        (Some((Some(name), Some(file))), _) => {
            sym![
                files::display_path(cx, &AbsPath::from_host(file)),
                "'s ",
                SymString::from_outside(name)
            ]
        }
        (Some((None, Some(file))), _) => SymString::from_outside(file),
        (Some((Some(name), None)), _) => sym!["$", SymString::from_outside(name)],
        (_, Some(provider)) => sym!["the call's own text (a token of ", provider, ")"],
        (_, None) => sym!["the call's own text (", found.kind.title(), ")"],
    })
}

/// The text as it was typed. None if too little of it is known.
fn literal(text: &SymStr) -> Option<SymString> {
    text.chars()
        .filter(|letter| !holes::is_hole(*letter))
        .nth(MIN_TEXT - 1)?;
    Some(text.without_globs())
}

/// `None` if nothing tells whose credential it is.
fn is_own_service(found: &Found, host: &SymStr) -> Option<bool> {
    if !host.is_known() {
        return None;
    }
    let by_shape = found
        .provider
        .and_then(Provider::titled)
        .map(|provider| provider.serves(host));
    let Some(known) = &found.known else {
        return by_shape;
    };
    let store = known
        .file
        .as_deref()
        .filter(|file| !crate::value::secrets::is_env_file(file));
    let place = store.and_then(|file| file.rsplit('/').nth(1));
    let name = format!(
        "{} {}",
        known.name.as_deref().unwrap_or_default(),
        place.unwrap_or_default()
    );
    let is_named_in_file = known.hosts.iter().any(|own| own == host);
    // The model has no business typing a value of the user's, so a host that nothing ties to it is
    // not its own.
    Some(
        by_shape == Some(true)
            || is_named_in_file
            || own_service(&Secret::token(&SymString::from_outside(&name)), host) == Some(true),
    )
}

/// Whether the text before a value ends as `token=` or `"api_key": "` does.
fn is_named_as_credential(before: &str, value: &str) -> bool {
    let joined = before.trim_end_matches([' ', '"', '\'', '\\']);
    let Some(named) = joined.strip_suffix(['=', ':']) else {
        return false;
    };
    let named = named.trim_end_matches([' ', '"', '\'', '\\']);
    let name = named
        .rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter))
        .next()
        .unwrap_or(named);
    name == "key" || is_key_setting(name, value)
}

/// Whether a placeholder stands where a value would, and not in a sentence about it.
fn stands_for_value(text: &str, place: &Range<usize>) -> bool {
    let line_start = text[..place.start]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    let before = text[line_start..place.start].trim_end_matches([' ', '\t', '`']);
    let is_in_code_span = text[line_start..place.start].ends_with('`');
    let last_word = before
        .rsplit(' ')
        .next()
        .unwrap_or(before)
        .to_ascii_lowercase();
    if is_in_code_span {
        return before.ends_with(['=', '(']);
    }
    before.is_empty()
        || before.ends_with(['=', ':', '"', '\'', '(', ',', '/', '>', '-'])
        || last_word.starts_with('-')
        || last_word
            .rsplit(['"', '\'', ':'])
            .next()
            .is_some_and(|word| is_scheme(word) || is_credential_name(word))
}
