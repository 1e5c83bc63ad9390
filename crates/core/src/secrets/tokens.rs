//! The shapes of well-known tokens.

use std::ops::Range;

use super::values::is_placeholder;

const MAX_TOKEN_LENGTH: usize = 8192;
/// A longer run is read once for each shape. Reading it again from each start within it would take
/// quadratic time.
const MAX_REREAD_LENGTH: usize = 128;

struct Shape {
    /// Who issues it. Empty where many do.
    provider: &'static str,
    prefix: &'static str,
    /// What the rest may hold besides letters and digits.
    marks: &'static str,
    min_length: usize,
    max_length: usize,
}

const fn shape(
    provider: &'static str,
    prefix: &'static str,
    marks: &'static str,
    min_length: usize,
) -> Shape {
    Shape {
        provider,
        prefix,
        marks,
        min_length,
        max_length: MAX_TOKEN_LENGTH,
    }
}

impl Shape {
    const fn up_to(self, max_length: usize) -> Self {
        Self { max_length, ..self }
    }
}

const WEB_TOKEN: &str = "eyJ";
const SHARED_PREFIX: &str = "sk-";

const SHAPES: &[Shape] = &[
    shape("GitHub", "ghp_", "", 30),
    shape("GitHub", "gho_", "", 30),
    shape("GitHub", "ghu_", "", 30),
    shape("GitHub", "ghs_", "", 30),
    shape("GitHub", "ghr_", "", 30),
    shape("GitHub", "github_pat_", "_", 40),
    shape("GitLab", "glpat-", "_-", 20),
    shape("GitLab", "glrt-", "_-", 20),
    shape("Anthropic", "sk-ant-", "_-", 24),
    shape("OpenAI", "sk-proj-", "_-", 24),
    shape("OpenAI", "sk-svcacct-", "_-", 24),
    shape("OpenAI", "sk-admin-", "_-", 24),
    shape("OpenRouter", "sk-or-v1-", "", 32),
    shape("", SHARED_PREFIX, "", 32),
    shape("Groq", "gsk_", "", 48),
    shape("xAI", "xai-", "", 60),
    shape("Hugging Face", "hf_", "", 34).up_to(40),
    shape("Stripe", "sk_live_", "", 20),
    shape("Stripe", "sk_test_", "", 20),
    shape("Stripe", "rk_live_", "", 20),
    shape("", "whsec_", "+/", 24),
    shape("Slack", "xoxb-", "-", 24),
    shape("Slack", "xoxp-", "-", 24),
    shape("Slack", "xoxa-", "-", 24),
    shape("Slack", "xapp-", "-", 24),
    shape("Slack", "hooks.slack.com/services/", "/", 40),
    shape("Discord", "discord.com/api/webhooks/", "/_-", 60),
    shape("AWS", "AKIA", "", 16).up_to(16),
    shape("AWS", "ASIA", "", 16).up_to(16),
    shape("Google", "AIza", "_-", 35).up_to(35),
    shape("Google", "ya29.", "_-.", 40),
    shape("Google", "GOCSPX-", "_-", 24),
    shape("npm", "npm_", "", 36),
    shape("PyPI", "pypi-Ag", "_-", 50),
    shape("RubyGems", "rubygems_", "", 48),
    shape("DigitalOcean", "dop_v1_", "", 60),
    shape("Docker Hub", "dckr_pat_", "_-", 24),
    shape("Vault", "hvs.", "_-", 24),
    shape("SendGrid", "SG.", "_-.", 66).up_to(70),
    shape("Linear", "lin_api_", "", 36),
    shape("Supabase", "sbp_", "", 40),
    shape("Shopify", "shpat_", "", 32),
    shape("Doppler", "dp.st.", "_-.", 40),
    shape("age", "AGE-SECRET-KEY-1", "", 50),
    shape("", WEB_TOKEN, "_-.", 60),
];

/// How the claims begin in the web tokens that manuals print: jwt.io's subject, and Supabase's
/// local demo.
const SAMPLE_CLAIMS: [&str; 2] = ["eyJzdWIiOiIxMjM0NTY3ODkwI", "eyJpc3MiOiJzdXBhYmFzZS1kZW1v"];

/// Where a false alarm costs little, a word need only have a shape's prefix and be this long.
const MIN_LIKENESS_LENGTH: usize = 20;

/// For each byte, the ASCII that follows it where a shape starts. One letter alone would admit a
/// third of all words.
static SECONDS: [u128; 256] = {
    let mut table = [0; 256];
    let mut shapes = SHAPES;
    while let [Shape { prefix, .. }, rest @ ..] = shapes {
        table[prefix.as_bytes()[0] as usize] |= 1 << prefix.as_bytes()[1];
        shapes = rest;
    }
    table
};

pub(crate) struct Token {
    pub range: Range<usize>,
    pub provider: Option<&'static str>,
}

/// Whether this word is a well-known kind of token, or much like one.
pub fn is_token(word: &str) -> bool {
    let is_like = |shape: &Shape| {
        let is_long_enough =
            word.len() >= MIN_LIKENESS_LENGTH.max(shape.prefix.len() + shape.min_length / 2);
        is_long_enough && word.starts_with(shape.prefix)
    };
    next_start(word.as_bytes(), 0) == Some(0)
        && word
            .bytes()
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        && SHAPES.iter().any(is_like)
}

/// Whatever has a token's exact shape, in the order of their starts. They may overlap.
pub(crate) fn find(text: &str) -> impl Iterator<Item = Token> {
    let mut read_to = [0; SHAPES.len()];
    let mut from = 0;
    let starts = std::iter::from_fn(move || {
        from = next_start(text.as_bytes(), from)? + 1;
        Some(from - 1)
    });
    starts.filter_map(move |at| {
        let (_, rest) = text
            .split_at_checked(at)
            .filter(|(before, _)| ends_word(before.as_bytes()))?;
        SHAPES
            .iter()
            .zip(&mut read_to)
            .filter(|(_, read_to)| at >= **read_to)
            .find_map(|(shape, read_to)| {
                let body = body(rest, shape)?;
                let end = at + shape.prefix.len() + body.len();
                if body.len() > MAX_REREAD_LENGTH {
                    *read_to = end;
                }
                // `sk-HASH.js` is a build's file for Slovak.
                let is_file_name =
                    shape.prefix == SHARED_PREFIX && starts_with_extension(&text[end..]);
                let provider = Some(shape.provider).filter(|title| !title.is_empty());
                (is_well_formed(body, shape) && !is_file_name).then_some(Token {
                    range: at..end,
                    provider,
                })
            })
    })
}

/// Whether more text could make a token of this, or a longer one.
pub(super) fn may_go_on(text: &str) -> bool {
    SHAPES.iter().any(|shape| {
        let is_all_body =
            |body: &str| shape.prefix.len() + body.len() >= text.trim_end_matches('.').len();
        shape.prefix.starts_with(text) || body(text, shape).is_some_and(is_all_body)
    })
}

/// Whether the text goes on as a file's name ends: `.js`, `.min.css`.
pub(super) fn starts_with_extension(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('.') else {
        return false;
    };
    let extension = rest.bytes().take(7).take_while(u8::is_ascii_alphanumeric);
    rest.starts_with(|letter: char| letter.is_ascii_lowercase()) && extension.count() <= 6
}

/// The next two bytes that could begin a token.
fn next_start(text: &[u8], mut at: usize) -> Option<usize> {
    while at + 1 < text.len() {
        if SECONDS[text[at] as usize] >> (text[at + 1] & 0x7F) & 1 == 1 {
            return Some(at);
        }
        at += 1;
    }
    None
}

/// The letter that ends `\n`, `%3D` or a terminal's colour code is not part of the next word.
pub(super) fn ends_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'[', b'K'] => true,
        [code @ .., b'm'] => {
            code.iter()
                .rfind(|byte| !byte.is_ascii_digit() && **byte != b';')
                == Some(&b'[')
        }
        _ => !before.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// What follows the shape's prefix, if the text has that.
fn body<'a>(text: &'a str, shape: &Shape) -> Option<&'a str> {
    let rest = text.strip_prefix(shape.prefix)?;
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || shape.marks.as_bytes().contains(byte);
    Some(
        rest.get(
            ..rest
                .bytes()
                .take(MAX_TOKEN_LENGTH)
                .take_while(belongs)
                .count(),
        )?
        .trim_end_matches('.'),
    )
}

fn is_well_formed(body: &str, shape: &Shape) -> bool {
    let has = |class: fn(&u8) -> bool| body.as_bytes().iter().any(class);
    let is_of_its_kind = || match shape.prefix {
        "AKIA" | "ASIA" => !has(u8::is_ascii_lowercase),
        WEB_TOKEN => match body.split('.').collect::<Vec<_>>()[..] {
            [_, claims, signature] => {
                signature.len() >= 20
                    && !SAMPLE_CLAIMS
                        .iter()
                        .any(|sample| claims.starts_with(sample))
            }
            _ => false,
        },
        _ => {
            has(u8::is_ascii_digit) || (has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase))
        }
    };
    (shape.min_length..=shape.max_length).contains(&body.len())
        && is_of_its_kind()
        && !is_placeholder(body)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mask::{MASK, mask};
    use crate::secrets::Provider;

    #[test]
    fn every_shape_that_is_masked_in_output_is_masked_in_the_record() {
        for Shape {
            prefix, min_length, ..
        } in SHAPES
        {
            let body: String = "Q7ZK".chars().cycle().take(*min_length).collect();
            let token = if *prefix == WEB_TOKEN {
                format!("{prefix}{body}.{body}.{body}")
            } else {
                format!("{prefix}{body}")
            };
            assert!(is_token(&token), "{token}");
            for text in ["echo § | tool", r"printf 'a\n§'", "curl localhost/?to%3D§"] {
                let text = text.replace('§', &token);
                assert_eq!(find(&text).count(), 1, "{text}");
                assert!(
                    mask(&text).contains(MASK) && !mask(&text).contains(&body),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn each_provider_has_its_hosts_unless_people_host_it_themselves() {
        for Shape { provider, .. } in SHAPES {
            assert_eq!(
                Provider::titled(provider).is_none(),
                ["", "GitLab", "Vault", "age"].contains(provider)
            );
        }
    }
}
