//! JSON and TOML as one kind of tree, in which each value knows where it lies in the text.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use toml_edit::{Document, Item, TableLike, Value};

use crate::fields::fix_surrogates;
use crate::install::{Refusal, TrailingCommas, json_tree, parse_toml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Toml,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) { Self::Toml } else { Self::Json }
    }
}

pub(super) struct Node {
    pub span: Range<usize>,
    pub shape: Shape,
}

pub(super) enum Shape {
    Text(String),
    List(Vec<Node>),
    Table(Vec<Member>, Layout),
    Null,
    Other,
}

/// How a table's members are written.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Json,
    TomlBraces,
    TomlLines,
}

pub(super) struct Member {
    pub key: String,
    pub key_start: usize,
    pub value: Node,
}

impl Node {
    pub fn parse(text: &str, format: Format) -> Result<Self, Refusal> {
        match format {
            Format::Json => json(text, TrailingCommas::Refused).or_else(|refusal| {
                // VS Code and opencode accept them. The clients that read `mcpServers` do not.
                json(text, TrailingCommas::Allowed).ok().filter(|root| root.get("mcpServers").is_none()).ok_or(refusal)
            }),
            Format::Toml => match Document::parse(text) {
                Ok(document) => Ok(from_table(document.as_table(), Layout::TomlLines)),
                Err(_) => Err(parse_toml(text).err().unwrap_or_else(|| Refusal("it is not valid TOML".to_owned()))),
            },
        }
    }

    /// Of two members with one name, the last is the one that a client uses.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        let all = if let Shape::Table(members, _) = &self.shape { members.as_slice() } else { &[] };
        let is_last = |at: usize, key: &str| all[at + 1..].iter().all(|later| later.key != key);
        all.iter().enumerate().filter(move |(at, member)| is_last(*at, &member.key)).map(|(_, member)| member)
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        let Shape::Table(members, _) = &self.shape else { return None };
        members.iter().rfind(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.member(key).map(|member| &member.value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape { Some(text) } else { None }
    }

    /// Whether it is something else than a table or nothing.
    pub fn is_data(&self) -> bool {
        !matches!(self.shape, Shape::Table(..) | Shape::Null)
    }
}

fn json(text: &str, commas: TrailingCommas) -> Result<Node, Refusal> {
    match &json_tree(&fix_surrogates(text), commas)?.value {
        Some(root @ ast::Value::Object(_)) => Ok(from_json(root)),
        Some(_) => Err(Refusal("it is not a JSON object".to_owned())),
        None => Ok(Node { span: 0..0, shape: Shape::Null }),
    }
}

fn from_json(value: &ast::Value<'_>) -> Node {
    let member = |member: &ast::ObjectProp<'_>| Member {
        key: member.name.as_str().to_owned(),
        key_start: member.start(),
        value: from_json(&member.value),
    };
    let shape = match value {
        ast::Value::StringLit(text) => Shape::Text(text.value.to_string()),
        ast::Value::Array(list) => Shape::List(list.elements.iter().map(from_json).collect()),
        ast::Value::Object(object) => Shape::Table(object.properties.iter().map(member).collect(), Layout::Json),
        ast::Value::NullKeyword(_) => Shape::Null,
        _ => Shape::Other,
    };
    Node { span: value.start()..value.end(), shape }
}

fn from_table(table: &dyn TableLike, layout: Layout) -> Node {
    let member = |(key, item): (&str, &Item)| Member {
        key: key.to_owned(),
        key_start: table.key(key).and_then(toml_edit::Key::span).unwrap_or_default().start,
        value: match item {
            Item::Value(value) => from_toml(value),
            Item::Table(table) => from_table(table, Layout::TomlLines),
            Item::ArrayOfTables(_) | Item::None => Node { span: 0..0, shape: Shape::Other },
        },
    };
    Node { span: 0..0, shape: Shape::Table(table.iter().map(member).collect(), layout) }
}

fn from_toml(value: &Value) -> Node {
    let shape = match value {
        Value::String(text) => Shape::Text(text.value().clone()),
        Value::Array(list) => Shape::List(list.iter().map(from_toml).collect()),
        Value::InlineTable(table) => return from_table(table, Layout::TomlBraces),
        _ => Shape::Other,
    };
    Node { span: value.span().unwrap_or_default(), shape }
}
