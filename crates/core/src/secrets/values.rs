//! What a value says about itself, whatever its name.

use super::chosen::looks_chosen;
use super::randomness::is_random;
use crate::text::name_words;

/// A real value that is longer could hold any word by chance.
const MAX_PLACEHOLDER_LENGTH: usize = 120;
/// A shorter value turns up in other text by chance.
const MIN_DISTINCTIVE_LENGTH: usize = 8;

/// What servers and their images come with, and what tutorials use.
#[rustfmt::skip]
const DEFAULT_PASSWORDS: &[&str] = &[
    "postgres", "postgresql", "mysql", "mariadb", "mongo", "mongodb", "redis", "rabbitmq",
    "elastic", "neo4j", "minio", "minioadmin", "minio123", "miniosecret", "root", "toor", "admin",
    "guest", "user", "sa", "password", "pass", "secret", "test", "testing", "dev", "local",
    "docker", "sail", "homestead", "keycloak", "airflow", "wordpress", "123456", "password123",
    "secret123", "mysecretpassword", "my-secret-pw", "dummy", "fake",
];
/// A value made of these alone is one that a developer typed to fill the line.
#[rustfmt::skip]
const FILLER_WORDS: &[&str] = &[
    "dev", "development", "test", "testing", "local", "my", "super", "very", "top", "secret",
    "password", "pass", "key", "token", "jwt", "app", "api", "session", "admin", "default", "not",
    "so", "a", "is", "this", "for", "only", "insecure",
];

/// Whether text stands where a credential would, and is none: a sample, a reminder or a mask.
pub(super) fn is_placeholder(text: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        "example", "xxxxxx", "00000000", "your-", "your_", "changeme", "change-me", "change_me",
        "placeholder", "redacted", "***", "...", "[masked]", "[interlock masked",
    ];
    if text.len() > MAX_PLACEHOLDER_LENGTH {
        return false;
    }
    let lower = text.to_ascii_lowercase();
    SIGNS.iter().any(|sign| lower.contains(sign))
}

/// Whether a value is empty, a switch, a placeholder, or a reference to where the credential is
/// kept.
pub(super) fn holds_nothing(value: &str) -> bool {
    const SWITCHES: &[&str] = &[
        "", "true", "false", "null", "none", "nil", "yes", "no", "on", "off", "0", "1",
    ];
    const REFERENCES: &[&str] = &[
        "${",
        "$(",
        "`",
        "{{",
        "env(",
        "enc[",
        "encrypted:",
        "op://",
        "vault:",
        "var.",
    ];
    const REMINDERS: &[&str] = &["your", "xxx", "replace", "todo", "tbd", "insert", "enter "];
    let lower = value.to_ascii_lowercase();
    let starts = |list: &[&str]| list.iter().any(|start| lower.starts_with(start));
    let is_enclosed = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_reminder = |word: &&str| {
        let rest = lower.strip_prefix(word);
        rest.is_some_and(|rest| {
            !rest.starts_with(|letter: char| letter.is_ascii_digit()) && !looks_chosen(value)
        })
    };
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| is_identifier(name) || !name.contains(char::is_lowercase));
    SWITCHES.contains(&lower.as_str())
        || starts(REFERENCES)
        || (is_placeholder(value) && !has_random_part(value))
        || ((REMINDERS.iter().any(is_reminder)
            || is_variable
            || is_enclosed('<', '>')
            || is_enclosed('%', '%'))
            && !is_random(value))
}

/// `sk-your-key-here` is a placeholder. A generated password that happens to hold `***` is not.
fn has_random_part(value: &str) -> bool {
    !value.contains("EXAMPLE")
        && value
            .split(['.', '*'])
            .any(|part| part.len() >= 20 && !is_placeholder(part) && is_random(part))
}

pub(super) fn is_default_password(value: &str) -> bool {
    DEFAULT_PASSWORDS
        .iter()
        .any(|default| default.eq_ignore_ascii_case(value))
}

/// Letters that make words, as in `lastUpdatedAtUtc` or `created_at`.
pub(super) fn is_identifier(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte))
        && !is_random(value)
}

pub(super) fn is_path(value: &str) -> bool {
    const STARTS: &[&str] = &[
        "./", "../", "~/", "$HOME/", "/home/", "/Users/", "/etc/", "/run/", "/var/", "/opt/",
        "/tmp/",
    ];
    const KEY_FILES: &[&str] = &[
        ".pem", ".key", ".json", ".p12", ".p8", ".crt", ".pub", ".txt", ".jks",
    ];
    STARTS.iter().any(|start| value.starts_with(start))
        || KEY_FILES.iter().any(|ending| value.ends_with(ending))
        || (value.starts_with('/') && !is_random(value))
}

/// Whether a credential can be recognised in other text by its value alone.
pub(super) fn is_distinctive(value: &str) -> bool {
    if value.len() < MIN_DISTINCTIVE_LENGTH || is_default_password(value) {
        return false;
    }
    if is_random(value) {
        return true;
    }
    let words = name_words(value);
    let is_filler = |word: &String| {
        let letters = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
        letters.is_empty() || FILLER_WORDS.contains(&letters)
    };
    let is_short_identifier = is_identifier(value) && words.len() < 3;
    !is_short_identifier && !words.iter().all(is_filler)
}

/// Whether a host is this machine, or a container beside it, which goes by a name of one word.
pub(super) fn is_local_host(host: &str) -> bool {
    !host.contains('.')
        || host.starts_with("127.")
        || host.ends_with(".localhost")
        || ["0.0.0.0", "host.docker.internal"].contains(&host)
}

/// Whether a value stands in a text, and not as a part of a longer word.
pub fn holds_word(text: &str, value: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
    let stands_alone = |at: usize| {
        !text[..at].ends_with(is_in_word) && !text[at + value.len()..].starts_with(is_in_word)
    };
    text.contains(value) && text.match_indices(value).any(|(at, _)| stands_alone(at))
}
