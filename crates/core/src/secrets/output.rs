//! Masks credentials in text that a model is about to read, and recognises the masks when they come
//! back.

use std::ops::Range;

use super::{Found, KnownSecret, KnownSecrets};
use crate::{CredentialKind, VariantArray};

/// What stands in the place of an output that is kept from the model whole.
pub const WITHHELD: &str = "[withheld by interlock]";

/// Puts a placeholder for each credential, and tells what they were. Lines keep their numbers.
///
/// `is_committed` is asked only about the known values that the text holds.
pub fn mask_output(
    text: &mut String,
    known: &KnownSecrets,
    is_committed: &dyn Fn(&KnownSecret) -> bool,
) -> Vec<Found> {
    // A colour code inside a credential, as `grep --color` puts there, hides it from a search but
    // not from a reader.
    let plain = as_displayed(text);
    let mut found = mask_as_written(text, known, is_committed);
    if let Some(mut plain) = plain {
        let in_plain = mask_as_written(&mut plain, known, is_committed);
        if !in_plain.is_empty() && as_displayed(text).as_ref() != Some(&plain) {
            *text = plain;
            found = in_plain;
        }
    }
    found
}

fn mask_as_written(
    text: &mut String,
    known: &KnownSecrets,
    is_committed: &dyn Fn(&KnownSecret) -> bool,
) -> Vec<Found> {
    let found = known.find_with_shapes(text, is_committed);
    if found.is_empty() {
        return found;
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for Found { range, kind, .. } in &found {
        masked += &text[copied..range.start];
        masked += &kind.placeholder();
        masked.extend(text[range.clone()].matches('\n'));
        copied = range.end;
    }
    *text = masked + &text[copied..];
    text.shrink_to_fit();
    found
}

/// Without colour codes, and without the zero bytes of UTF-16 that was read as UTF-8. None if it
/// has neither.
fn as_displayed(text: &str) -> Option<String> {
    const ESCAPE: &str = "\x1b[";
    if !text.contains(ESCAPE) && !text.contains('\0') {
        return None;
    }
    let mut parts = text.split(ESCAPE);
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_numbers =
            part.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        match after_numbers.strip_prefix(['m', 'K']) {
            Some(rest) => plain += rest,
            None => plain.extend([ESCAPE, part]),
        }
    }
    plain.retain(|letter| letter != '\0');
    Some(plain)
}

/// Where a text holds what interlock puts in the place of a credential or of an output.
pub fn find_placeholders(text: &str) -> Vec<Range<usize>> {
    if !text.contains("interlock") {
        return Vec::new();
    }
    let mut ranges = Vec::new();
    for placeholder in CredentialKind::VARIANTS
        .iter()
        .map(|kind| kind.placeholder())
        .chain([WITHHELD.to_owned()])
    {
        ranges.extend(
            text.match_indices(&placeholder)
                .map(|(at, _)| at..at + placeholder.len()),
        );
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zk2LmP9xWv4TnB8cRd1YhG5sJf3AeU6oKi";

    fn masked(known: &KnownSecrets, text: &str) -> String {
        let mut text = text.to_owned();
        mask_output(&mut text, known, &|_| false);
        text
    }

    #[test]
    fn a_token_that_colour_codes_split_is_masked() {
        let text = format!("a: \x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K{RANDOM}\n");
        assert!(!masked(&KnownSecrets::default(), &text).contains(RANDOM));
        assert_eq!(
            masked(&KnownSecrets::default(), "\x1b[32mok\x1b[m"),
            "\x1b[32mok\x1b[m"
        );
    }

    #[test]
    fn tokens_are_masked_wherever_a_word_can_start() {
        let web = format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}");
        for token in [
            format!("ghp_{RANDOM}"),
            format!("sk-ant-api03-{RANDOM}"),
            format!("AKIA{}", "Q7ZK".repeat(4)),
            web,
        ] {
            for text in [
                "§",
                "é§é",
                "KEY=§\n",
                r#""a\n§""#,
                "\x1b[1;32m§\x1b[0m",
                "?t%3D§&",
                "It is §.",
                "§ §",
            ] {
                let expected = text.replace('§', "[interlock masked a token]");
                assert_eq!(
                    masked(&KnownSecrets::default(), &text.replace('§', &token)),
                    expected
                );
            }
        }
    }

    #[test]
    fn source_and_prose_about_credentials_are_kept() {
        for text in [
            "let password = read_password(); token: String",
            "sk-fading-circle-with-a-very-long-class-name-2 npm_config_registry_with_a_long_name_that_goes_on_2",
            "AKIAIOSFODNN7EXAMPLE sk-ant-your-key-goes-right-here-1234",
            &format!("ghp_{} task-{RANDOM} eyJ{RANDOM}{RANDOM}", "xX".repeat(18)),
            &format!(
                "assets/sk-{RANDOM}.js eyJ{RANDOM}.eyJzdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6.{RANDOM}"
            ),
            "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { parse(pem) }",
            &format!("-----BEGIN CERTIFICATE-----\n{RANDOM}{RANDOM}\n-----END CERTIFICATE-----"),
        ] {
            assert_eq!(masked(&KnownSecrets::default(), text), text);
        }
    }

    #[test]
    fn a_private_key_is_masked_numbered_escaped_or_cut_short() {
        let lines = [
            "-----BEGIN RSA PRIVATE KEY-----",
            &RANDOM.repeat(2),
            &RANDOM.repeat(2),
            "Tail9==",
            "-----END",
            "kept",
        ];
        let cut_short = lines[..3].join("\n") + "\nkept";
        for text in [
            lines.join("\n"),
            lines.join("\\n"),
            lines.join("\r\n  12\t"),
            cut_short,
        ] {
            let shown = masked(&KnownSecrets::default(), &text);
            assert!(
                !shown.contains("q7Zk") && !shown.contains("Tail9") && shown.ends_with("kept"),
                "{shown}"
            );
            assert_eq!(shown.lines().count(), text.lines().count());
        }
    }

    #[test]
    fn a_megabyte_of_false_starts_hides_no_credential() {
        let key_lines = format!("-BEGIN PRIVATE KEY\n{RANDOM}{RANDOM}\n");
        for start in ["PRIVATE KEY ", "sk-ant-", "eyJ.", &key_lines] {
            let text = format!("{} ghp_{RANDOM}", start.repeat((1 << 20) / start.len()));
            assert!(
                !masked(&KnownSecrets::default(), &text).contains(RANDOM),
                "{start}"
            );
        }
    }
}
