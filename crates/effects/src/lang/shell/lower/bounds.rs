//! Finds where a script becomes more than the parser can read quickly and in little memory.
//!
//! A mistake can cost an ask or some time, never an effect: what is cut off is a gap.

use super::scan::Scan;

pub const MAX_SCRIPT_LENGTH: usize = 8 << 20;
/// The parser takes about a kilobyte for each.
const MAX_PIECES: usize = 100_000;
/// The parser reads a text again for every substitution around it.
const MAX_NESTED: usize = 64;
const MAX_COPIED: usize = 128 << 20;

pub struct Bounded<'a> {
    pub text: &'a str,
    /// Words, operators, quotes and expansions.
    pub pieces: usize,
    /// The limit at which the text was cut.
    pub limit: Option<String>,
}

pub fn bounded(script: &str) -> Bounded<'_> {
    let text = &script[..script.floor_char_boundary(MAX_SCRIPT_LENGTH)];
    let mut scan = Scan::new(text);
    let mut limit = first_limit(&mut scan);
    if limit.is_none() && text.len() < script.len() {
        limit = Some(format!(
            "a script of more than {} MiB",
            MAX_SCRIPT_LENGTH >> 20
        ));
    }
    // Cutting outside all quotes and brackets leaves whole commands.
    let text = if limit.is_some() {
        &text[..text.floor_char_boundary(scan.outside())]
    } else {
        text
    };
    Bounded {
        text,
        pieces: scan.pieces,
        limit,
    }
}

fn first_limit(scan: &mut Scan) -> Option<String> {
    while scan.step().is_some() {
        if scan.nested > MAX_NESTED {
            return Some(format!(
                "substitutions are nested more than {MAX_NESTED} deep"
            ));
        } else if scan.pieces > MAX_PIECES {
            return Some(format!(
                "a script of more than {MAX_PIECES} words and operators"
            ));
        } else if scan.copied > MAX_COPIED {
            return Some("a word or heredoc has too many substitutions for its length".to_owned());
        }
    }
    None
}
