//! Reading SQL tokens.
//!
//! Dialects differ too much to parse whole, so statements are recognised by their keywords and
//! names.

use sqlparser::tokenizer::Token;

/// What may stand between a verb and the name that it acts on.
const BEFORE_A_NAME: &[&str] = &[
    "IF",
    "NOT",
    "EXISTS",
    "TABLE",
    "FROM",
    "ONLY",
    "CONCURRENTLY",
];
/// Enough of a statement to recognise it by.
const TOKENS_SHOWN: usize = 16;

/// An unquoted word in upper case, or else nothing.
pub fn keyword(token: &Token) -> String {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.value.to_uppercase(),
        _ => String::new(),
    }
}

pub fn is(token: &Token, keywords: &[&str]) -> bool {
    matches!(token, Token::Word(word)
        if word.quote_style.is_none() && keywords.iter().any(|keyword| word.value.eq_ignore_ascii_case(keyword)))
}

pub fn string(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(text)
        | Token::EscapedStringLiteral(text)
        | Token::NationalStringLiteral(text) => Some(text),
        Token::DollarQuotedString(quoted) => Some(&quoted.value),
        _ => None,
    }
}

/// The list of dotted names at the start, in lower case.
pub fn names(tokens: &[Token]) -> Vec<String> {
    let mut names = Vec::new();
    let mut name = String::new();
    for token in tokens.iter().skip_while(|token| is(token, BEFORE_A_NAME)) {
        match token {
            Token::Word(word) if name.is_empty() || name.ends_with('.') => {
                name += &word.value.to_lowercase()
            }
            Token::Period => name.push('.'),
            Token::Comma => names.push(std::mem::take(&mut name)),
            _ => break,
        }
    }
    if !name.is_empty() || !names.is_empty() {
        names.push(name);
    }
    names
}

pub fn shown(tokens: &[Token]) -> String {
    tokens
        .iter()
        .take(TOKENS_SHOWN)
        .map(Token::to_string)
        .collect::<Vec<_>>()
        .join(" ")
        .replace(" . ", ".")
}
