//! JSON and TOML as one kind of tree, in which each value knows where it lies in the text.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use toml_edit::{Document, Item, TableLike, Value};

use crate::edit::{TrailingCommas, json_tree};
use crate::fields::fix_surrogates;
use crate::install::{Refusal, parse_toml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Toml,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        if path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        {
            Self::Toml
        } else {
            Self::Json
        }
    }
}

pub(crate) struct Node {
    pub span: Range<usize>,
    pub shape: Shape,
    /// In JSON, where the commas between its own items lie.
    pub commas: Vec<usize>,
}

pub(crate) enum Shape {
    Text(String),
    List(Vec<Node>),
    Table(Vec<Member>, Layout),
    Null,
    Other,
}

/// How a table's members are written.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    Json,
    TomlBraces,
    TomlLines,
}

pub(crate) struct Member {
    pub key: String,
    pub key_start: usize,
    pub value: Node,
}

impl Node {
    fn new(span: Range<usize>, shape: Shape) -> Self {
        Self {
            span,
            shape,
            commas: Vec::new(),
        }
    }

    pub fn parse_json(text: &str, trailing: TrailingCommas) -> Result<Self, Refusal> {
        let text = fix_surrogates(text);
        let parsed = json_tree(&text, trailing)?;
        let commas = parsed
            .tokens
            .iter()
            .flatten()
            .filter(|token| token.token == Token::Comma);
        let commas: Vec<usize> = commas.map(|token| token.range.start).collect();
        match &parsed.value {
            Some(root @ ast::Value::Object(_)) => Ok(from_json(root, &commas)),
            Some(_) => Err(Refusal("it is not a JSON object".to_owned())),
            None => Ok(Self::new(0..0, Shape::Null)),
        }
    }

    pub fn parse(text: &str, format: Format) -> Result<Self, Refusal> {
        match format {
            Format::Json => Self::parse_json(text, TrailingCommas::Refused).or_else(|refusal| {
                // VS Code and opencode accept them. The clients that read `mcpServers` do not.
                Self::parse_json(text, TrailingCommas::Allowed)
                    .ok()
                    .filter(|root| root.get("mcpServers").is_none())
                    .ok_or(refusal)
            }),
            Format::Toml => match Document::parse(text) {
                Ok(document) => Ok(from_table(document.as_table(), Layout::TomlLines)),
                Err(_) => Err(parse_toml(text)
                    .err()
                    .unwrap_or_else(|| Refusal("it is not valid TOML".to_owned()))),
            },
        }
    }

    /// Of two members with one name, the last is the one that a client uses.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        let all = if let Shape::Table(members, _) = &self.shape {
            members.as_slice()
        } else {
            &[]
        };
        let is_last = |at: usize, key: &str| all[at + 1..].iter().all(|later| later.key != key);
        all.iter()
            .enumerate()
            .filter(move |(at, member)| is_last(*at, &member.key))
            .map(|(_, member)| member)
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        let Shape::Table(members, _) = &self.shape else {
            return None;
        };
        members.iter().rfind(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.member(key).map(|member| &member.value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape {
            Some(text)
        } else {
            None
        }
    }

    /// Between its brackets.
    pub fn inside(&self) -> Range<usize> {
        self.span.start + 1..self.span.end - 1
    }

    /// Where its elements lie, or its members with their keys.
    pub fn items(&self) -> Vec<Range<usize>> {
        match &self.shape {
            Shape::List(elements) => elements
                .iter()
                .map(|element| element.span.clone())
                .collect(),
            Shape::Table(members, _) => members
                .iter()
                .map(|member| member.key_start..member.value.span.end)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Its elements, or its members' values.
    pub fn into_children(self) -> Vec<Self> {
        match self.shape {
            Shape::List(elements) => elements,
            Shape::Table(members, _) => members.into_iter().map(|member| member.value).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is something else than a table or nothing.
    pub fn is_data(&self) -> bool {
        !matches!(self.shape, Shape::Table(..) | Shape::Null)
    }
}

/// `commas` are all those of the text, in order.
fn from_json(value: &ast::Value<'_>, commas: &[usize]) -> Node {
    let member = |member: &ast::ObjectProp<'_>| Member {
        key: member.name.as_str().to_owned(),
        key_start: member.start(),
        value: from_json(&member.value, commas),
    };
    let shape = match value {
        ast::Value::StringLit(text) => Shape::Text(text.value.to_string()),
        ast::Value::Array(list) => Shape::List(
            list.elements
                .iter()
                .map(|it| from_json(it, commas))
                .collect(),
        ),
        ast::Value::Object(object) => {
            Shape::Table(object.properties.iter().map(member).collect(), Layout::Json)
        }
        ast::Value::NullKeyword(_) => Shape::Null,
        _ => Shape::Other,
    };
    let mut node = Node::new(value.start()..value.end(), shape);
    for item in node.items() {
        let next = commas.get(commas.partition_point(|comma| *comma < item.end));
        node.commas
            .extend(next.filter(|comma| **comma < node.span.end));
    }
    node
}

fn from_table(table: &dyn TableLike, layout: Layout) -> Node {
    let member = |(key, item): (&str, &Item)| Member {
        key: key.to_owned(),
        key_start: table
            .key(key)
            .and_then(toml_edit::Key::span)
            .unwrap_or_default()
            .start,
        value: match item {
            Item::Value(value) => from_toml(value),
            Item::Table(table) => from_table(table, Layout::TomlLines),
            Item::ArrayOfTables(_) | Item::None => Node::new(0..0, Shape::Other),
        },
    };
    Node::new(
        0..0,
        Shape::Table(table.iter().map(member).collect(), layout),
    )
}

fn from_toml(value: &Value) -> Node {
    let shape = match value {
        Value::String(text) => Shape::Text(text.value().clone()),
        Value::Array(list) => Shape::List(list.iter().map(from_toml).collect()),
        Value::InlineTable(table) => return from_table(table, Layout::TomlBraces),
        _ => Shape::Other,
    };
    Node::new(value.span().unwrap_or_default(), shape)
}
