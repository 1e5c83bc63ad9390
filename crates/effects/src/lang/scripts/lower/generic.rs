//! Perl, Ruby, PHP and the like, lowered without a grammar: calls, strings and assignments, in the
//! order written.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::tokens::{Token, delimited, is_word_letter, tokens};
use super::{Lowered, MAX_DEPTH, identifier, number, unescape};
use crate::lang::scripts::tree::Language::*;
use crate::lang::scripts::tree::{Expr, Language, Operator};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "if", "unless", "elsif", "elseif", "else", "then", "do", "end", "while", "until", "for",
    "foreach", "in", "and", "or", "not", "return", "begin", "rescue", "ensure", "when", "case",
    "use", "as", "with", "tell", "to",
];
const DECLARATIONS: &[&str] = &["my", "our", "local", "const", "new"];
const DEFINITIONS: &[&str] = &["sub", "def", "function"];

pub(super) fn lower(code: &str, language: Language) -> Lowered {
    lower_at(code, language, 0)
}

fn lower_at(code: &str, language: Language, depth: usize) -> Lowered {
    let mut parser = Parser {
        tokens: tokens(code, language).into_iter().peekable(),
        language,
        depth,
        is_whole: true,
    };
    let program = Expr::Block(parser.sequence(None));
    let limit = if parser.is_whole {
        None
    } else {
        Some(super::too_deep())
    };
    Lowered { program, limit }
}

struct Parser {
    tokens: Peekable<IntoIter<Token>>,
    language: Language,
    depth: usize,
    is_whole: bool,
}

impl Parser {
    fn eat(&mut self, signs: &[&str]) -> bool {
        self.tokens
            .next_if(|token| matches!(token, Token::Sign(sign) if signs.contains(sign)))
            .is_some()
    }

    fn word(&mut self) -> Option<String> {
        match self.tokens.next_if(|token| matches!(token, Token::Word(_))) {
            Some(Token::Word(word)) => Some(word),
            _ => None,
        }
    }

    /// Whether a value comes next that needs no bracket to start it.
    fn is_at_value(&mut self) -> bool {
        match self.tokens.peek() {
            Some(Token::Word(word)) => !KEYWORDS.contains(&word.as_str()),
            Some(Token::Sign(_) | Token::Other) | None => false,
            Some(_) => true,
        }
    }

    /// Every expression up to a closing bracket. What lies between them is skipped.
    fn sequence(&mut self, close: Option<&str>) -> Vec<Expr> {
        let mut found = Vec::new();
        while self.tokens.peek().is_some() && !self.eat(close.as_slice()) {
            match self.expression() {
                Some(expression) => found.push(expression),
                None => match self.tokens.next() {
                    Some(Token::Word(word))
                        if ["while", "for", "foreach"].contains(&word.as_str()) =>
                    {
                        let rounds = self.rounds(&word, &mut found);
                        found.push(rounds);
                    }
                    _ => {}
                },
            }
        }
        found
    }

    /// A loop whose body is the block that follows or, in `print for @lines`, the statement before.
    fn rounds(&mut self, keyword: &str, before: &mut Vec<Expr>) -> Expr {
        let head = self.expression().unwrap_or(Expr::Nothing);
        let body = match self.tokens.peek() {
            Some(Token::Sign("{")) => self.expression(),
            _ => before
                .pop_if(|statement| self.language == Perl && matches!(statement, Expr::Call(..))),
        };
        let body = body.unwrap_or(Expr::Nothing);
        let (target, items) = match head {
            _ if keyword == "while" => return Expr::Block(vec![head, body]).repeated(),
            // Perl's `for $item (..)`, and PHP's `foreach (.. as $item)`.
            Expr::Call(item, items) if matches!(&*item, Expr::Name(name) if name.starts_with('$')) => {
                (*item, items)
            }
            Expr::List(mut parts) if self.language == Php => {
                (parts.pop().unwrap_or(Expr::Nothing), parts)
            }
            items => (Expr::name("$_"), vec![items]),
        };
        let items = Expr::List(items).member("flat").call(Vec::new());
        Expr::Loop(target.into(), items.into(), body.into())
    }

    /// Takes no token when it gives `None`.
    fn expression(&mut self) -> Option<Expr> {
        let outer = self.depth;
        let expression = if self.deeper() {
            self.operation()
        } else {
            None
        };
        self.depth = outer;
        expression
    }

    fn deeper(&mut self) -> bool {
        self.depth += 1;
        self.is_whole &= self.depth < MAX_DEPTH;
        self.depth < MAX_DEPTH
    }

    fn operation(&mut self) -> Option<Expr> {
        let left = self.primary()?;
        let left = self.suffixes(left);
        let joins: &[&str] = match self.language {
            Perl | Php => &["."],
            Lua => &[".."],
            Julia => &["*"],
            AppleScript => &["&"],
            _ => &["+"],
        };
        let combine: fn(Expr, Expr) -> Expr = if self.eat(joins) {
            |left, right| left.binary(Operator::Add, right)
        } else if self.eat(&["=", "<-"]) {
            Expr::assign
        } else if self.eat(&["=>", ":"]) {
            |key, value| {
                if let Expr::Name(name) = key {
                    Expr::text(&name).pair(value)
                } else {
                    key.pair(value)
                }
            }
        } else {
            return Some(left);
        };
        Some(match self.expression() {
            Some(right) => combine(left, right),
            None => left,
        })
    }

    fn primary(&mut self) -> Option<Expr> {
        for (open, close) in [("(", ")"), ("[", "]"), ("{", "}")] {
            if self.eat(&[open]) {
                let mut inside = self.sequence(Some(close));
                return Some(match open {
                    "{" => Expr::Block(inside),
                    "(" if inside.len() == 1 => inside.remove(0),
                    _ => Expr::List(inside),
                });
            }
        }
        let is_shell_script =
            self.language == AppleScript && self.tokens.peek() == Some(&Token::Word("do".into()));
        if !self.is_at_value() && !is_shell_script {
            return None;
        }
        Some(match self.tokens.next()? {
            Token::Word(word) => self.named(word),
            Token::Text(text) => Expr::text(&text),
            Token::Template(raw) => self.template(&raw),
            Token::Command(raw) => Expr::name("shell_exec").call(vec![self.template(&raw)]),
            Token::Words(words) => {
                Expr::List(words.into_iter().map(|word| Expr::text(&word)).collect())
            }
            Token::Input(handle) => {
                let handle = if handle.is_empty() { "ARGF" } else { &handle };
                Expr::name("$_").assign(Expr::name(handle).member("read").call(Vec::new()))
            }
            Token::Sign(_) | Token::Other => Expr::Nothing,
        })
    }

    fn named(&mut self, word: String) -> Expr {
        match word.as_str() {
            _ if DECLARATIONS.contains(&word.as_str()) => {
                self.expression().unwrap_or(Expr::Nothing)
            }
            _ if DEFINITIONS.contains(&word.as_str()) => {
                self.word().map_or(Expr::Nothing, |_| Expr::Nothing)
            }
            _ if word.starts_with(|letter: char| letter.is_ascii_digit()) => number(&word),
            "true" | "TRUE" | "T" => Expr::Bool(true),
            "false" | "FALSE" => Expr::Bool(false),
            "do" => {
                while self
                    .tokens
                    .next_if(|next| matches!(next, Token::Word(it) if it.starts_with('s')))
                    .is_some()
                {}
                Expr::name("system").call(self.expression().into_iter().collect())
            }
            _ if word.starts_with('$') || word.starts_with(char::is_uppercase) => identifier(&word),
            _ => self.command(identifier(&word)),
        }
    }

    /// A name and its arguments, with or without brackets.
    fn command(&mut self, callee: Expr) -> Expr {
        let mut arguments = Vec::new();
        let name = match &callee {
            Expr::Name(name) | Expr::Member(_, name) => name.clone(),
            _ => return callee,
        };
        if self.eat(&["("]) {
            arguments = self.sequence(Some(")"));
        } else if self.is_at_value() && self.language != AppleScript {
            while let Some(argument) = self.expression() {
                arguments.push(argument);
                // Perl puts no comma after a handle.
                let has_more = self.eat(&[","]) || (self.language == Perl && self.is_at_value());
                if !has_more {
                    break;
                }
            }
        } else if matches!(name.as_str(), "print" | "say" | "unlink" | "fork") {
            arguments.push(Expr::name("$_"));
        } else if self.language != Ruby || matches!(callee, Expr::Name(_)) {
            return callee;
        }
        match (self.language, name.as_str(), arguments.as_slice()) {
            (Perl, "open", [handle, rest @ ..]) => handle
                .clone()
                .assign(Expr::name("perl_open").call(rest.to_vec())),
            (R | Julia, ..) => callee.call(arguments.into_iter().map(as_keyword).collect()),
            _ => callee.call(arguments),
        }
    }

    fn suffixes(&mut self, mut value: Expr) -> Expr {
        let members: &[&str] = match self.language {
            Perl | Php => &["->", "::"],
            Lua => &[".", ":"],
            _ => &[".", "::"],
        };
        loop {
            let is_indexable = matches!(value, Expr::Name(_) | Expr::Index(..) | Expr::Call(..));
            let is_hash = self.language == Perl
                && matches!(&value, Expr::Name(name) if name.starts_with('$'));
            value = if !self.deeper() {
                return value;
            } else if self.eat(members) {
                match self.word() {
                    Some(name) if name.starts_with(char::is_uppercase) => value.member(&name),
                    Some(name) => self.command(value.member(&name)),
                    None => value,
                }
            } else if is_indexable && self.eat(&["["]) {
                Expr::Index(value.into(), Expr::Block(self.sequence(Some("]"))).into())
            } else if is_hash && self.eat(&["{"]) {
                let key = match self.sequence(Some("}")).as_slice() {
                    [Expr::Name(key)] if !key.starts_with('$') => Expr::text(key),
                    parts => Expr::Block(parts.to_vec()),
                };
                Expr::Index(value.into(), key.into())
            } else if matches!(value, Expr::Name(_) | Expr::Member(..)) && self.eat(&["("]) {
                value.call(self.sequence(Some(")")))
            } else if let Some(block) = self.ruby_block() {
                match value {
                    Expr::Call(callee, arguments) => {
                        callee.call(arguments.into_iter().chain([block]).collect())
                    }
                    value => value.call(vec![block]),
                }
            } else {
                return value;
            };
        }
    }

    /// `{ |item| .. }`, or the first line of `do |item|`, whose body follows as ordinary
    /// statements.
    fn ruby_block(&mut self) -> Option<Expr> {
        let is_block =
            |token: &Token| matches!(token, Token::Sign("{")) || *token == Token::Word("do".into());
        let is_braced = self
            .tokens
            .next_if(|token| self.language == Ruby && is_block(token))?
            == Token::Sign("{");
        let parameter = self
            .tokens
            .next_if_eq(&Token::Other)
            .and_then(|_| self.word());
        let parameter = parameter.map_or(Expr::Nothing, Expr::Name);
        Some(if is_braced {
            Expr::function(
                vec![parameter],
                Expr::Return(Expr::Block(self.sequence(Some("}"))).into()),
            )
        } else {
            Expr::function(vec![Expr::name("do")], parameter.assign(Expr::name("do")))
        })
    }

    fn template(&mut self, raw: &str) -> Expr {
        let mut parts = Vec::new();
        let mut literal = String::new();
        let mut rest = raw;
        let mut letters = rest.chars();
        while let Some(letter) = letters.next() {
            let after = letters.as_str();
            let has_variables = matches!(self.language, Perl | Php | Julia) && letter == '$';
            let starts_code = match letter {
                '#' => self.language == Ruby && after.starts_with('{'),
                '@' => self.language == Perl && after.starts_with('{'),
                _ => {
                    has_variables
                        && after.starts_with(if self.language == Julia { '(' } else { '{' })
                }
            };
            let code = if starts_code {
                let (code, after) = delimited(after);
                rest = after;
                let is_variable = has_variables && self.language != Julia;
                if is_variable {
                    format!("${code}")
                } else {
                    code.to_owned()
                }
            } else if has_variables && after.starts_with(is_word_letter) {
                let end = after.trim_start_matches(is_word_letter);
                rest = if end.starts_with(['{', '[']) {
                    delimited(end).1
                } else {
                    end
                };
                let sigil = if self.language == Julia { "" } else { "$" };
                format!("{sigil}{}", after.strip_suffix(rest).unwrap_or(after))
            } else {
                let escaped = if letter == '\\' { letters.next() } else { None };
                if !matches!(escaped, Some('$' | '@' | '#')) {
                    literal.push(letter);
                }
                literal.extend(escaped);
                continue;
            };
            letters = rest.chars();
            parts.push(Expr::text(&unescape(&std::mem::take(&mut literal))));
            let inner = lower_at(&code, self.language, self.depth);
            self.is_whole &= inner.limit.is_none();
            parts.push(inner.program);
        }
        parts.push(Expr::text(&unescape(&literal)));
        Expr::Template(parts)
    }
}

fn as_keyword(argument: Expr) -> Expr {
    match argument {
        Expr::Assign(target, value) => match *target {
            Expr::Name(name) => Expr::text(&name).pair(*value),
            target => target.assign(*value),
        },
        argument => argument,
    }
}
