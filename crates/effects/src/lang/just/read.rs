//! A justfile's items.
//!
//! Expressions are kept as tokens, and evaluated only when a recipe needs them.

use std::collections::{BTreeMap, BTreeSet};

use crate::context::Context;
use crate::files;
use crate::programs::toolchains::task_files::read_text;
use crate::value::{AbsPath, SymStr, SymString, sym};
use Token::{Backtick, Mark, Name, Text};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(SymString),
    Text(SymString),
    Backtick(SymString),
    Mark(char),
}

pub struct Parameter {
    pub name: SymString,
    pub default: Vec<Token>,
    pub is_variadic: bool,
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Recipe {
    pub name: SymString,
    pub parameters: Vec<Parameter>,
    /// Each with the expressions of its arguments.
    pub dependencies: Vec<(SymString, Vec<Token>)>,
    pub body: Vec<SymString>,
    attributes: Vec<(SymString, Vec<SymString>)>,
}

#[derive(Default)]
pub struct Justfile {
    pub folder: SymString,
    pub recipes: Vec<Recipe>,
    pub variables: Vec<(SymString, Vec<Token>)>,
    pub exported: BTreeSet<SymString>,
    pub settings: BTreeMap<SymString, Vec<SymString>>,
    pub modules: BTreeMap<SymString, SymString>,
    aliases: BTreeMap<SymString, SymString>,
    imported: BTreeSet<AbsPath>,
}

impl Token {
    pub fn split(text: &SymStr) -> Vec<Self> {
        Self::item(text).0
    }

    /// The tokens up to the end of a line that leaves no bracket or quote open, and the text after
    /// it.
    fn item(mut text: &SymStr) -> (Vec<Self>, &SymStr) {
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
        let mut tokens = Vec::new();
        let mut depth = 0_usize;
        while let Some(letter) = text.chars().next() {
            let mut rest = &text[letter.len_utf8()..];
            match letter {
                '\n' if depth == 0 => return (tokens, rest),
                '\\' => rest = rest.trim_start(),
                '#' => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
                '"' | '\'' | '`' => {
                    let inside;
                    (inside, rest) = quoted(text, letter);
                    tokens.push(if letter == '`' {
                        Backtick(inside)
                    } else {
                        Text(inside)
                    });
                }
                _ if letter.is_whitespace() => {}
                _ if is_name(letter) => {
                    let name;
                    (name, rest) =
                        text.split_at(text.find(|letter| !is_name(letter)).unwrap_or(text.len()));
                    tokens.push(Name(name.to_owned()));
                }
                _ => {
                    depth = (depth + usize::from("([{".contains(letter)))
                        .saturating_sub(usize::from(")]}".contains(letter)));
                    tokens.push(Mark(letter));
                }
            }
            text = rest;
        }
        (tokens, sym(""))
    }
}

/// The contents of the string that a text starts with, and the text after it.
fn quoted(text: &SymStr, quote: char) -> (SymString, &SymStr) {
    let triple = quote.to_string().repeat(3);
    let delimiter = if text.starts_with(&triple) {
        triple
    } else {
        quote.to_string()
    };
    let mut inside = SymString::new();
    let mut letters = text[delimiter.len()..].chars();
    loop {
        if let Some(rest) = letters.as_str().strip_prefix(&delimiter) {
            return (inside, SymStr::from_encoded(rest));
        }
        match letters.next() {
            Some('\\') if quote == '"' => {
                inside.push_letters(letters.next().map(|it| if it == 'n' { '\n' } else { it }))
            }
            Some(letter) => inside.push(letter),
            None => return (inside, sym("")),
        }
    }
}

/// Splits off one value: a string, a name, a call or something in brackets.
fn split_value(tokens: &[Token]) -> (&[Token], &[Token]) {
    let skipped = usize::from(matches!(tokens, [Name(_), Mark('('), ..]));
    let mut depth = 0_isize;
    let end = tokens.iter().skip(skipped).position(|token| {
        depth += isize::from(*token == Mark('(')) - isize::from(*token == Mark(')'));
        depth <= 0
    });
    tokens.split_at(end.map_or(tokens.len(), |end| skipped + end + 1))
}

fn texts(tokens: &[Token]) -> Vec<SymString> {
    tokens
        .iter()
        .filter_map(|token| {
            if let Text(text) = token {
                Some(text.clone())
            } else {
                None
            }
        })
        .collect()
}

impl Recipe {
    pub fn attribute(&self, name: &SymStr) -> Option<&[SymString]> {
        self.attributes
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, arguments)| arguments.as_slice())
    }

    fn runs_on_unix(&self) -> bool {
        self.attribute(sym("windows")).is_none()
            || ["linux", "macos", "unix"]
                .iter()
                .any(|it| self.attribute(sym(it)).is_some())
    }

    fn read_header(&mut self, mut tokens: &[Token]) {
        let mut marks = SymString::new();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            match token {
                Mark(':') => break,
                Mark('=') => {
                    let default;
                    (default, tokens) = split_value(rest);
                    if let Some(last) = self.parameters.last_mut() {
                        last.default = default.to_vec();
                    }
                }
                Mark(mark) => marks.push(*mark),
                Name(name) => {
                    let is_variadic = marks.contains(['*', '+']);
                    let is_exported = marks.contains('$');
                    self.parameters.push(Parameter {
                        name: name.clone(),
                        default: Vec::new(),
                        is_variadic,
                        is_exported,
                    });
                    marks = SymString::new();
                }
                _ => {}
            }
        }
        while let Some((token, rest)) = tokens.split_first() {
            tokens = if let Name(name) = token {
                self.dependencies.push((name.clone(), Vec::new()));
                rest
            } else if let ([Mark('('), Name(name), arguments @ .., _], rest) = split_value(tokens) {
                self.dependencies.push((name.clone(), arguments.to_vec()));
                rest
            } else {
                rest
            };
        }
    }

    /// Takes the indented lines, and gives the text after them.
    fn read_body<'a>(&mut self, mut text: &'a SymStr) -> &'a SymStr {
        let mut indent = None;
        while text.starts_with(char::is_whitespace) {
            let line;
            (line, text) = text.split_once('\n').unwrap_or((text, sym("")));
            if !line.trim().is_empty() {
                let indent = indent.get_or_insert(&line[..line.len() - line.trim_start().len()]);
                self.body.push(
                    line.strip_prefix(*indent)
                        .unwrap_or(line)
                        .trim_end_matches('\r')
                        .to_owned(),
                );
            }
        }
        text
    }
}

impl Justfile {
    pub fn read(cx: &mut Context, file: &SymStr) -> Self {
        let mut justfile = Self {
            folder: file.parent().to_owned(),
            ..Self::default()
        };
        justfile.import(cx, file);
        justfile
    }

    fn import(&mut self, cx: &mut Context, file: &SymStr) {
        if !self.imported.insert(files::single_path(cx, file)) {
            return;
        }
        let Some(whole) = read_text(cx, file) else {
            return;
        };
        let beside = |path: &SymStr| {
            if path.starts_with('/') {
                path.to_owned()
            } else {
                file.parent().join(path)
            }
        };
        let mut text = whole.as_text();
        let mut attributes = Vec::new();
        let mut imports = Vec::new();
        while !text.is_empty() {
            let tokens;
            (tokens, text) = Token::item(text);
            match &tokens[..] {
                [Mark('['), inside @ ..] => {
                    for (at, token) in inside.iter().enumerate() {
                        let Name(name) = token else { continue };
                        let arguments = inside[at + 1..]
                            .split(|token| matches!(token, Name(_)))
                            .next();
                        attributes.push((name.clone(), texts(arguments.unwrap_or(&[]))));
                    }
                }
                [Name(name), Mark(':'), Mark('='), value @ ..] => {
                    self.variables.push((name.clone(), value.to_vec()))
                }
                [Name(keyword), Name(name), Mark(':'), Mark('='), value @ ..] => {
                    match (keyword.as_str(), value) {
                        ("alias", [Name(recipe)]) => {
                            self.aliases.insert(name.clone(), recipe.clone());
                        }
                        ("set", [Name(off)]) if off == "false" => {}
                        ("set", _) => {
                            self.settings.insert(name.clone(), texts(value));
                        }
                        _ => {
                            self.exported.insert(name.clone());
                            self.variables.push((name.clone(), value.to_vec()));
                        }
                    }
                }
                [Name(keyword), rest @ ..] if !tokens.contains(&Mark(':')) => {
                    match (keyword.as_str(), rest) {
                        ("set", [Name(name)]) => {
                            self.settings.insert(name.clone(), Vec::new());
                        }
                        ("import", [.., Text(path)]) => imports.push(beside(path)),
                        ("mod", [.., Name(name), Text(path)]) => {
                            self.modules.insert(name.clone(), beside(path));
                        }
                        ("mod", [.., Name(name)]) => {
                            self.modules.insert(name.clone(), beside(name));
                        }
                        _ => {}
                    }
                }
                [Name(name), header @ ..] | [Mark('@'), Name(name), header @ ..] => {
                    let mut recipe = Recipe {
                        name: name.clone(),
                        attributes: std::mem::take(&mut attributes),
                        ..Recipe::default()
                    };
                    recipe.read_header(header);
                    text = recipe.read_body(text);
                    self.recipes
                        .extend(Some(recipe).filter(Recipe::runs_on_unix));
                }
                _ => {}
            }
        }
        for file in imports.iter() {
            cx.nested(|cx| self.import(cx, file));
        }
    }

    /// A setting that is on, with its text if it has one.
    pub fn setting(&self, name: &SymStr) -> Option<&SymStr> {
        self.settings
            .get(name)
            .map(|values| values.first().map_or(sym(""), SymString::as_text))
    }

    pub fn default_recipe(&self) -> Option<&Recipe> {
        self.recipes
            .iter()
            .find(|recipe| recipe.attribute(sym("default")).is_some())
            .or(self.recipes.first())
    }

    pub fn recipes_named<'a>(&'a self, name: &'a SymStr) -> impl Iterator<Item = &'a Recipe> {
        let name = self.aliases.get(name).map_or(name, SymString::as_text);
        self.recipes
            .iter()
            .filter(move |recipe| recipe.name == name)
    }
}
