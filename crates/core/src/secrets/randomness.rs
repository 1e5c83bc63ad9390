//! Tells text that was drawn at random from text that a person made up.
//!
//! Entropy cannot: `lastUpdatedAtUtc` has as many different letters as a key. So each pair of
//! neighbours is scored by how unusual it is in English and in identifiers.

/// For each letter from `a` to `z`, the letters that usually follow it in a word.
#[rustfmt::skip]
const USUAL_FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aceilorsuy", "acehiklorstuy", "abdegilorsuy", "abcdefgilmnpqrstvwxy",
    "aefilorstuy", "aehilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adeilostuy",
    "abeimlopsu", "acdefgiklnopstuvy", "abcdfgijklmnoprstuvwx", "aehiloprstuy", "lu",
    "acdefgiklmnorstuvy", "acehiklopqstuwy", "acehiloprstuwy", "abcdefgilmnprst", "aeio",
    "aehinors", "acept", "lnpst", "aeio",
];

/// For each letter, a bit for each of its usual followers.
const FOLLOWER_BITS: [u32; 26] = {
    let mut table = [0; 26];
    let mut letter = 0;
    while letter < table.len() {
        let mut followers = USUAL_FOLLOWERS[letter].as_bytes();
        while let [follower, rest @ ..] = followers {
            table[letter] |= 1 << (*follower - b'a');
            followers = rest;
        }
        letter += 1;
    }
    table
};

pub(super) const MIN_RANDOM_LENGTH: usize = 12;
/// Below this length, chance makes too many words look random, so more is asked of them.
const MIN_LONG_LENGTH: usize = 16;

/// Whether a value looks drawn at random, unlike a word, an identifier, a date or `dev-secret-123`.
pub fn is_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    if bytes.len() < MIN_RANDOM_LENGTH {
        return false;
    }
    let mut score = 0;
    let mut pairs = 0;
    for pair in bytes.windows(2) {
        if pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_alphanumeric() {
            score += surprise(pair[0], pair[1]);
            pairs += 1;
        }
    }
    let needed = if bytes.len() < MIN_LONG_LENGTH { 8 } else { 6 };
    let letters = bytes
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .count();
    // Dates and versions have a few letters among their digits.
    let is_mostly_digits = letters * 5 < bytes.len() && !is_hexadecimal(value);
    score >= needed && score * 4 >= pairs && !is_mostly_digits
}

pub(super) fn is_hexadecimal(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn surprise(first: u8, second: u8) -> i32 {
    if first.is_ascii_digit() && second.is_ascii_digit() {
        0
    } else if first.is_ascii_digit() || second.is_ascii_digit() {
        2
    } else if first == second || first + 1 == second {
        // As in `xxxx` and `abcdef`.
        -1
    } else if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
        1
    } else {
        let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
        if followers >> (second.to_ascii_lowercase() - b'a') & 1 == 1 {
            -1
        } else {
            2
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_make_up_is_not_random() {
        for value in [
            "lastUpdatedAtUtc",
            "getUserByIdOrThrow",
            "XMLHttpRequestUpload",
            "useOAuth2ClientV2",
            "dev-secret-key-123",
            "x86_64-unknown-linux-gnu",
            "20261231T043914Z",
            "claude-3-5-sonnet-20241022",
            "abcdefghijklmnopqrstuvwxyz0123456789",
            "AWS_DEFAULT_REGION",
            "123456789012345678",
        ] {
            assert!(!is_random(value), "{value}");
        }
    }

    #[test]
    fn nearly_all_generated_keys_are_random() {
        let mut generator = fastrand::Rng::with_seed(1);
        let base62: String = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
        for (alphabet, length) in [
            (&*base62, 20),
            (&base62, 40),
            (&base62[26..], 24),
            ("0123456789abcdef", 32),
        ] {
            let key = || -> String {
                (0..length)
                    .map(|_| {
                        generator
                            .choice(alphabet.chars().collect::<Vec<_>>())
                            .unwrap()
                    })
                    .collect()
            };
            let recognised = std::iter::repeat_with(key)
                .take(1000)
                .filter(|key| is_random(key))
                .count();
            assert!(
                recognised >= 980,
                "{recognised} of 1000 with {length} of {alphabet}"
            );
        }
    }
}
