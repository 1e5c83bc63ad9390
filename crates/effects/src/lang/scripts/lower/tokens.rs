//! Tokens of the languages that have no grammar here. Their job is to tell code from strings,
//! patterns and comments.

use super::unescape;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::tree::Language::*;
use crate::value::holes;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    /// A string in which nothing is substituted.
    Text(String),
    /// A string as it was typed, with its variables still in it.
    Template(String),
    /// Backticks and their kin, as typed.
    Command(String),
    Words(Vec<String>),
    /// Perl's `<HANDLE>`.
    Input(String),
    Sign(&'static str),
    Other,
}

#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "->", "::", "=>", "==", "!=", "=~", "<=", ">=", "<-", "..", "(", ")", "[", "]", "{", "}", ",",
    ";", "\n", "=", ".", "+", ":", "&", "*",
];

pub fn tokens(code: &str, language: Language) -> Vec<Token> {
    let mut lexer = Lexer {
        rest: code,
        language,
        tokens: Vec::new(),
        heredocs: Vec::new(),
    };
    while let Some(letter) = lexer.rest.chars().next() {
        let token = lexer.token(letter);
        lexer.tokens.extend(token);
    }
    lexer.tokens
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || holes::is_hole(letter)
}

/// Splits text that starts with a delimiter into what it encloses and what follows.
pub fn delimited(text: &str) -> (&str, &str) {
    let mut letters = text.chars();
    let Some(open) = letters.next() else {
        return ("", "");
    };
    let close = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')]
        .iter()
        .find(|pair| pair.0 == open);
    until(letters.as_str(), open, close.map_or(open, |pair| pair.1))
}

fn until(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 0_usize;
    let mut is_escaped = false;
    for (at, letter) in text.char_indices() {
        match letter {
            _ if is_escaped => {}
            _ if letter == close && depth == 0 => {
                return (&text[..at], &text[at + close.len_utf8()..]);
            }
            _ if letter == close => depth -= 1,
            _ if letter == open => depth += 1,
            _ => {}
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    (text, "")
}

struct Lexer<'a> {
    rest: &'a str,
    language: Language,
    tokens: Vec<Token>,
    /// The end markers of heredocs that start on the next line, and their tokens' positions.
    heredocs: Vec<(&'a str, usize)>,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, end: &str) -> &'a str {
        self.take(self.rest.find(end).unwrap_or(self.rest.len()))
    }

    fn quoted(&mut self) -> &'a str {
        let (inside, rest) = delimited(self.rest);
        self.rest = rest;
        inside
    }

    fn starts(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.rest.starts_with(start))
    }

    /// Whether a value has just ended, so that `/`, `%` and `<` are operators.
    fn follows_value(&self) -> bool {
        const BEFORE_VALUES: &[&str] = &[
            "if", "unless", "and", "or", "not", "split", "grep", "print", "puts", "when",
        ];
        match self.tokens.last() {
            Some(Token::Word(word)) => !BEFORE_VALUES.contains(&word.as_str()),
            Some(Token::Sign(sign)) => [")", "]", "}"].contains(sign),
            None | Some(Token::Other) => false,
            Some(_) => true,
        }
    }

    fn token(&mut self, letter: char) -> Option<Token> {
        let language = self.language;
        let is_perlish = matches!(language, Perl | Ruby);
        let comments: &[&str] = match language {
            Lua => &["--", "#!"],
            AppleScript => &["--", "#"],
            Php => &["//", "#"],
            _ => &["#"],
        };
        if self.starts(comments) {
            self.take_until("\n");
            return None;
        }
        if language == Php && self.starts(&["/*", "?>"]) {
            self.take_until(if letter == '/' { "*/" } else { "<?" });
            return Some(Token::Sign(";"));
        }
        Some(match letter {
            '\n' => return self.line_end(),
            '"' => Token::Template(self.quoted().to_owned()),
            '\'' if language != AppleScript => {
                Token::Text(self.quoted().replace("\\'", "'").replace("\\\\", "\\"))
            }
            '`' if matches!(language, Perl | Ruby | Php | Julia) => {
                Token::Command(self.quoted().to_owned())
            }
            '/' if is_perlish && !self.follows_value() => Token::Text(self.quoted().to_owned()),
            '<' => self.angle().unwrap_or_else(|| self.sign(letter)),
            '%' if language == Ruby && self.starts(&["%x", "%w", "%W", "%q", "%Q", "%r", "%("]) => {
                let kind = self.take(if self.starts(&["%("]) { 1 } else { 2 });
                self.quote_like(kind)
            }
            '$' if language == Perl && self.starts(&["$#", "$'", "$\"", "$`", "$/"]) => {
                Token::Word(self.take(2).into())
            }
            '$' | '@' | '%' if self.rest.chars().nth(1).is_some_and(is_word_letter) => {
                self.take(1);
                Token::Word(format!("${}", self.word()))
            }
            _ if is_word_letter(letter) => self.named(),
            _ if letter.is_whitespace() => {
                self.take(letter.len_utf8());
                return None;
            }
            _ => self.sign(letter),
        })
    }

    fn sign(&mut self, letter: char) -> Token {
        let sign = SIGNS.iter().find(|sign| self.rest.starts_with(**sign));
        self.take(sign.map_or(letter.len_utf8(), |sign| sign.len()));
        sign.map_or(Token::Other, |sign| Token::Sign(sign))
    }

    fn word(&mut self) -> &'a str {
        self.take(
            self.rest
                .find(|letter| !is_word_letter(letter))
                .unwrap_or(self.rest.len()),
        )
    }

    fn named(&mut self) -> Token {
        let word = self.word();
        let is_quote = self.language == Perl
            && ["q", "qq", "qw", "qx", "qr", "m", "s", "tr", "y"].contains(&word)
            && self.rest.starts_with(|letter: char| {
                letter.is_ascii_punctuation() && !"=,;)}".contains(letter)
            })
            && self.tokens.last() != Some(&Token::Sign("->"));
        if is_quote {
            self.quote_like(word)
        } else {
            Token::Word(word.to_owned())
        }
    }

    fn quote_like(&mut self, kind: &str) -> Token {
        let open = self.rest.chars().next().unwrap_or(' ');
        let inside = self.quoted();
        match kind {
            "qx" | "%x" => Token::Command(inside.to_owned()),
            "qq" | "%Q" | "%" => Token::Template(inside.to_owned()),
            "qw" | "%w" | "%W" => Token::Words(inside.split_whitespace().map(unescape).collect()),
            "s" | "tr" | "y" => {
                let is_bracketed = "([{<".contains(open);
                let (replacement, rest) = if is_bracketed {
                    delimited(self.rest.trim_start())
                } else {
                    until(self.rest, open, open)
                };
                self.rest = rest;
                // With the `e` flag the replacement is code, which is lowered as a template's code
                // is.
                if self.word().contains('e') {
                    Token::Template(format!("@{{[{replacement}]}}"))
                } else {
                    Token::Other
                }
            }
            _ => Token::Text(inside.to_owned()),
        }
    }

    fn angle(&mut self) -> Option<Token> {
        let after = self.rest.trim_start_matches('<');
        if self.starts(&["<<"]) && matches!(self.language, Perl | Ruby | Php) {
            let name = after.trim_start_matches(['~', '-', '"', '\'']);
            let (marker, rest) = name.split_at(
                name.find(|letter| !is_word_letter(letter))
                    .unwrap_or(name.len()),
            );
            marker.chars().next().filter(char::is_ascii_uppercase)?;
            self.rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
            self.heredocs.push((marker, self.tokens.len()));
            return Some(Token::Other);
        }
        let name = after.strip_prefix('$').unwrap_or(after);
        let is_input =
            self.language == Perl && name.trim_start_matches(is_word_letter).starts_with('>');
        if is_input {
            Some(Token::Input(self.quoted().to_owned()))
        } else {
            None
        }
    }

    fn line_end(&mut self) -> Option<Token> {
        for (marker, position) in std::mem::take(&mut self.heredocs) {
            let lines = self.rest.split_inclusive('\n');
            let body = lines
                .take_while(|line| line.trim().trim_end_matches([';', ')']) != marker)
                .map(str::len)
                .sum();
            let body = Token::Template(self.take(body).to_owned());
            self.take_until("\n");
            if let Some(token) = self.tokens.get_mut(position) {
                *token = body;
            }
        }
        self.take(usize::from(self.starts(&["\n"])));
        if self.starts(&["__END__", "__DATA__"]) {
            self.rest = "";
        } else if self.starts(&["=head", "=pod", "=begin", "=over", "=item", "=encoding"]) {
            self.take_until(if self.language == Perl {
                "\n=cut"
            } else {
                "\n=end"
            });
        }
        (!matches!(self.language, Perl | Php)).then_some(Token::Sign("\n"))
    }
}
