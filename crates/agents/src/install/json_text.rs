//! Edits JSON by splicing its text. A syntax tree that is printed again would reflow a file kept on one line.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::json_syntax::{refusal, value_of};
use super::{Refusal, Syntax, TrailingCommas, json_tree};
use crate::fields::fix_surrogates;
use crate::text::{newline, spliced, split_bom};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The text of a JSON object.
pub(crate) struct JsonText {
    bom: String,
    text: String,
    syntax: Syntax,
    value: Value,
}

/// Where an object or a list, and everything directly in it, lies in the text.
struct Container {
    /// Between the brackets.
    inside: Range<usize>,
    children: Vec<Child>,
    commas: Vec<usize>,
}

struct Child {
    key: Option<String>,
    start: usize,
    value: Range<usize>,
}

impl JsonText {
    /// Blank text counts as an empty object.
    pub fn parse(whole: &str, syntax: Syntax) -> Result<Self, Refusal> {
        Refusal::unless_narrow(whole)?;
        let (bom, text) = split_bom(whole);
        if !bom.is_empty() && matches!(syntax, Syntax::JsonWithoutBom | Syntax::JsonWithComments) {
            return Err(Refusal("it starts with a byte-order mark, which this agent cannot read".to_owned()));
        }
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        Ok(Self { bom: bom.to_owned(), value: value_of(text, syntax)?, text: text.to_owned(), syntax })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_value(self) -> Value {
        self.value
    }

    pub fn into_text(self) -> String {
        self.bom + &self.text
    }

    pub fn add_member(&mut self, object: &[Step<'_>], key: &str, value: &impl Serialize) -> Result<(), Refusal> {
        self.append(object, Some(key), value)
    }

    pub fn push(&mut self, list: &[Step<'_>], value: &impl Serialize) -> Result<(), Refusal> {
        self.append(list, None, value)
    }

    pub fn replace(&mut self, path: &[Step<'_>], value: &impl Serialize) -> Result<(), Refusal> {
        let (container, position) = self.locate(path)?;
        let old = container.children[position].value.clone();
        let indent = self.text[old.clone()].contains('\n').then(|| self.indent_at(old.start));
        let new = self.render(value, indent)?;
        self.splice([(old, new)])
    }

    pub fn remove(&mut self, path: &[Step<'_>]) -> Result<(), Refusal> {
        let (Container { inside, children, commas }, position) = self.locate(path)?;
        let start = children[position].start;
        let end = children[position].value.end;
        let text = &self.text;
        let cuts = if let Some(&comma) = commas.get(position) {
            let next = text.len() - text[comma + 1..].trim_start().len();
            [start..end, comma..next]
        } else {
            let comma = commas.last().copied();
            let before = text[..start].trim_end().len();
            // The line break after a comment has to stay, or the comment would swallow what follows.
            let follows_comment = before > comma.map_or(inside.start, |comma| comma + 1);
            let ends_line = text[end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
            let start = if follows_comment && !ends_line { start } else { before };
            let is_all = comma.is_none() && !follows_comment && text[end..inside.end].trim().is_empty();
            [comma.map_or(start..start, |comma| comma..comma + 1), start..if is_all { inside.end } else { end }]
        };
        self.splice(cuts.map(|cut| (cut, String::new())))
    }

    fn append(&mut self, path: &[Step<'_>], key: Option<&str>, value: &impl Serialize) -> Result<(), Refusal> {
        let Container { inside, children, .. } = self.container(path)?;
        let item = |indent: Option<&str>| -> Result<String, Refusal> {
            let colon = if indent.is_some() { ": " } else { ":" };
            Ok(key.map(|key| format!("{}{colon}", Value::from(key))).unwrap_or_default()
                + &self.render(value, indent)?)
        };
        let newline = newline(&self.text);
        let after_comments = inside.start + self.text[inside.clone()].trim_end().len();
        let Some(last) = children.last() else {
            if !path.is_empty() && !self.text.trim().contains('\n') {
                return self.splice([(inside.end..inside.end, item(None)?)]);
            }
            let outer = self.indent_at(inside.start);
            let indent = [outer, self.indent_unit()].concat();
            let lines = format!("{newline}{indent}{}{newline}{outer}", item(Some(&indent))?);
            return self.splice([(after_comments..inside.end, lines)]);
        };
        let end = last.value.end;
        if !self.text[inside.start..last.start].contains('\n') {
            return self.splice([(end..end, format!(",{}", item(None)?))]);
        }
        let indent = self.indent_at(last.start);
        let line = format!("{newline}{indent}{}", item(Some(indent))?);
        self.splice([(end..end, ",".to_owned()), (after_comments..after_comments, line)])
    }

    /// Applies replacements, and keeps the result only if it still parses.
    fn splice<const N: usize>(&mut self, replacements: [(Range<usize>, String); N]) -> Result<(), Refusal> {
        let text = spliced(&self.text, replacements.into());
        self.value = value_of(&text, self.syntax)?;
        self.text = text;
        Ok(())
    }

    /// On one line, or on several that continue from a line with this indent.
    fn render(&self, value: &impl Serialize, indent: Option<&str>) -> Result<String, Refusal> {
        let Some(indent) = indent else { return serde_json::to_string(value).map_err(refusal) };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter)).map_err(refusal)?;
        Ok(String::from_utf8_lossy(&bytes).replace('\n', &[newline(&self.text), indent].concat()))
    }

    fn indent_unit(&self) -> &str {
        let first_member = self.text.lines().find(|line| line.trim_start().starts_with('"'));
        first_member.map_or("  ", indent_of)
    }

    fn indent_at(&self, position: usize) -> &str {
        indent_of(&self.text[self.text[..position].rfind('\n').map_or(0, |newline| newline + 1)..])
    }

    /// The container of the value at a path, and the value's position in it.
    fn locate(&self, path: &[Step<'_>]) -> Result<(Container, usize), Refusal> {
        let (last, parent) = path.split_last().ok_or_else(lost)?;
        let container = self.container(parent)?;
        let position = match *last {
            Step::Key(key) => container.children.iter().rposition(|child| child.key.as_deref() == Some(key)),
            Step::Index(index) => (index < container.children.len()).then_some(index),
        };
        Ok((container, position.ok_or_else(lost)?))
    }

    fn container(&self, path: &[Step<'_>]) -> Result<Container, Refusal> {
        let text = fix_surrogates(&self.text);
        let tree = json_tree(&text, TrailingCommas::Refused)?;
        let node = tree.value.as_ref().and_then(|root| path.iter().try_fold(root, descend)).ok_or_else(lost)?;
        let child = |key, start, value: &ast::Value<'_>| Child { key, start, value: value.start()..value.end() };
        let children: Vec<Child> = match node {
            ast::Value::Object(object) => {
                let members = object.properties.iter();
                members
                    .map(|member| child(Some(member.name.as_str().to_owned()), member.start(), &member.value))
                    .collect()
            }
            ast::Value::Array(list) => list.elements.iter().map(|value| child(None, value.start(), value)).collect(),
            _ => return Err(lost()),
        };
        let all_commas = tree.tokens.iter().flatten().filter(|token| token.token == Token::Comma);
        let all_commas: Vec<usize> = all_commas.map(|token| token.range.start).collect();
        let comma_after =
            |child: &Child| all_commas.get(all_commas.partition_point(|at| *at < child.value.end)).copied();
        let commas = children.iter().filter_map(comma_after).filter(|comma| *comma < node.end()).collect();
        Ok(Container { inside: node.start() + 1..node.end() - 1, children, commas })
    }
}

/// Of two members with one name, the last is the one that a host uses.
fn descend<'a, 't>(node: &'a ast::Value<'t>, step: &Step<'_>) -> Option<&'a ast::Value<'t>> {
    match *step {
        Step::Key(key) => Some(&node.as_object()?.properties.iter().rfind(|member| member.name.as_str() == key)?.value),
        Step::Index(index) => node.as_array()?.elements.get(index),
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn lost() -> Refusal {
    Refusal("its hooks are not where its agent expects them".to_owned())
}
