//! What the name of a variable, an option, a header or a key says about its value.

use crate::text::name_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hint {
    Credential,
    /// A credential, unless its value is a plain word: `MAPS_KEY`, but also `SORT_KEY`.
    Key,
    /// It mentions a credential, and may be one or only tell of one: `DB_PASSWORD_USER`,
    /// `TOKEN_EXPIRES_IN`.
    Related,
    /// Its value may look random, and is no secret: an id, a hash or a publishable key.
    Public,
    None,
}

/// A word that ends in one of these makes a credential, wherever it stands in the name.
const ALWAYS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "credential",
];
#[rustfmt::skip]
const LAST: &[&str] = &[
    "pass", "pat", "auth", "authorization", "cookie", "credentials", "creds", "secrets",
    "passwords", "dsn", "sig", "mnemonic", "accesskey", "accountkey", "privatekey", "secretkey",
    "sharedaccesskey", "requirepass",
];
const KEY_LIKE: &[&str] = &[
    "key", "keys", "salt", "pepper", "pwd", "pw", "psk", "otp", "passcode", "pin", "appid", "jwt",
    "hmac",
];
/// They end in `pass`, as `SSHPASS` does, and are no password.
const OTHER_PASSES: &[&str] = &[
    "bypass",
    "compass",
    "askpass",
    "lowpass",
    "highpass",
    "bandpass",
    "multipass",
];
/// Whose key is always a credential.
#[rustfmt::skip]
const KEY_OWNERS: &[&str] = &[
    "api", "access", "private", "secret", "signing", "encryption", "master", "license", "auth",
    "client", "app", "account", "service", "role", "admin", "deploy", "subscription", "stripe",
    "openai", "anthropic", "session",
];
/// Whose key is the name of something.
#[rustfmt::skip]
const DATA_KEY_OWNERS: &[&str] = &[
    "sort", "partition", "primary", "foreign", "cache", "group", "row", "object", "routing",
    "range", "project", "lookup", "index", "translation", "idempotency", "shard", "s3", "issue",
    "redis", "unique", "state", "restore", "hot",
];
/// These make the name one about a credential: `TOKEN_FILE`, `password-stdin`.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "file", "path", "dir", "stdin", "name", "url", "uri", "type", "count", "limit", "length", "len",
    "ttl", "helper", "endpoint", "expiry", "expires", "expiration", "lifetime", "timeout", "in",
    "seconds", "minutes", "hours", "days", "ms", "enabled", "required", "usage", "budget", "size",
    "header", "env", "store", "mode", "algorithm", "alg", "issuer", "audience", "region",
    "provider", "prefix", "rounds", "policy", "field", "label", "host", "port", "user", "username",
    "email", "address", "driver", "method", "domain", "scope", "scopes", "ref",
];
#[rustfmt::skip]
const IDENTIFIERS: &[&str] = &[
    "id", "ids", "sid", "uuid", "guid", "arn", "sha", "commit", "revision", "rev", "version",
    "release", "checksum", "digest", "fingerprint", "thumbprint", "tag", "image", "bucket",
    "tenant", "cert", "certificate", "ami", "build",
];
const PUBLISHED: &[&str] = &["public", "publishable", "anon"];
/// They tell one of several credentials from the others: `API_KEY_PROD`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "", "v", "prod", "production", "live", "test", "dev", "development", "staging", "stage",
    "local", "sandbox", "old", "new", "primary", "secondary", "backup", "default", "base", "b",
    "hex", "value", "data", "eu", "us",
];

pub(super) fn hint(name: &str) -> Hint {
    let owned = name_words(name);
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut words: Vec<&str> = owned.iter().map(String::as_str).collect();
    while let Some(last) = words.pop() {
        let last = last.trim_end_matches(is_digit);
        if !QUALIFIERS.contains(&last) {
            return hint_of_words(&words, last);
        }
    }
    Hint::None
}

fn hint_of_words(earlier: &[&str], last: &str) -> Hint {
    let follows = |list: &[&str]| earlier.iter().any(|word| list.contains(word));
    let is_always = |word: &&str| ALWAYS.iter().any(|ending| word.ends_with(ending));
    let says_credential = is_always(&last) || earlier.iter().any(is_always);
    let is_after = |word: &str| earlier.last() == Some(&word);
    let mentions_credential = says_credential || follows(&["key", "pass", "pwd", "pw"]);
    let is_identifier = IDENTIFIERS.contains(&last) || (last == "hash" && !says_credential);
    let is_published =
        (follows(PUBLISHED) || is_after("pub")) && !["secret", "password"].contains(&last);
    let is_pass = last.ends_with("pass") && !OTHER_PASSES.contains(&last);
    // Alone, `pwd` is as likely a folder.
    let is_short_for_password = ["pwd", "pw"].contains(&last) && !earlier.is_empty();
    if is_after("secret") && last == "id" {
        // To Vault this is a password, and to AWS a secret's name.
        Hint::None
    } else if is_published || (is_identifier && (last == "id" || !mentions_credential)) {
        Hint::Public
    } else if follows(&["max", "min"]) || is_after("no") {
        Hint::None
    } else if is_identifier || ABOUT.contains(&last) {
        if mentions_credential {
            Hint::Related
        } else {
            Hint::None
        }
    } else if says_credential || LAST.contains(&last) || is_pass || is_short_for_password {
        Hint::Credential
    } else if last.starts_with("key")
        && earlier
            .last()
            .is_some_and(|owner| DATA_KEY_OWNERS.contains(owner))
    {
        Hint::None
    } else if ["key", "keys"].contains(&last) && follows(KEY_OWNERS) {
        Hint::Credential
    } else if KEY_LIKE.contains(&last) && (!earlier.is_empty() || !last.starts_with("key")) {
        Hint::Key
    } else if mentions_credential {
        Hint::Related
    } else {
        Hint::None
    }
}

/// Whether this name would hold a credential, whatever its value looks like.
pub fn is_credential_name(name: &str) -> bool {
    hint(name) == Hint::Credential
}

/// Whether this names an id, a hash or something else that looks random and is no secret.
pub fn is_public_name(name: &str) -> bool {
    hint(name) == Hint::Public
}

/// Whether a variable of this name holds a credential, or an address with one in it.
pub fn is_secret_variable(variable: &str) -> bool {
    if variable.contains(char::is_lowercase) {
        return false;
    }
    let words = name_words(variable);
    let is_connection = words.len() > 1
        && ["database", "db", "postgres", "mysql", "mongo", "mongodb"].contains(&words[0].as_str())
        && ["url", "uri"].contains(&words[words.len() - 1].as_str());
    is_connection || is_credential_name(variable)
}

/// Whether someone who searches for this is looking for a credential.
pub fn seeks_credential(pattern: &str) -> bool {
    let words = pattern.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words
        .map(str::to_uppercase)
        .any(|word| is_secret_variable(&word) || word.ends_with("KEY") || word.starts_with("AWS"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_by_its_words_whatever_qualifies_it() {
        for (expected, names) in [
            (
                Hint::Credential,
                "API_KEY_PROD STRIPE_KEY_LIVE GEMINI_API_KEY_2 SMTP_PW DB_PASSWORD2 client-key-data",
            ),
            (
                Hint::Credential,
                "x-api-key _authToken PGPASSWORD ADMIN_PASSWORD_HASH APP_KEY_BASE64 SECRET_KEY_BASE",
            ),
            (
                Hint::Key,
                "MAPS_KEY HASH_SALT x-functions-key SENDGRID_KEY_V2 pwd",
            ),
            (
                Hint::Public,
                "CLIENT_ID NEXT_PUBLIC_MAP_KEY STRIPE_PUBLISHABLE_KEY GIT_SHA256 certificate-data",
            ),
            (
                Hint::Credential,
                "NO_REPLY_PASSWORD PUB_SUB_TOKEN DBPASS SSHPASS",
            ),
            (
                Hint::Related,
                "TOKEN_FILE password-stdin TOKEN_EXPIRES_IN DB_PASS_READONLY API_KEY_RELEASE",
            ),
            (
                Hint::None,
                "PORT SORT_KEY max-tokens no-password SSH_AUTH_SOCK GIT_ASKPASS key",
            ),
        ] {
            for name in names.split(' ') {
                assert_eq!(hint(name), expected, "{name}");
            }
        }
    }
}
