//! Adds, replaces and removes values in the text of a JSON object.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::json_syntax::{refusal, value_of};
use super::tree::{Node, Shape};
use super::{Source, Syntax, TrailingCommas};
use crate::install::Refusal;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The text of a JSON object.
pub(crate) struct JsonText {
    source: Source,
    syntax: Syntax,
    value: Value,
}

impl JsonText {
    /// Blank text counts as an empty object.
    pub fn parse(whole: &str, syntax: Syntax) -> Result<Self, Refusal> {
        Refusal::unless_narrow(whole)?;
        let mut source = Source::new(whole);
        if !source.bom.is_empty()
            && matches!(syntax, Syntax::JsonWithoutBom | Syntax::JsonWithComments)
        {
            return Err(Refusal(
                "it starts with a byte-order mark, which this agent cannot read".to_owned(),
            ));
        }
        if source.text.trim().is_empty() {
            source.text = "{}\n".to_owned();
        }
        Ok(Self {
            value: value_of(&source.text, syntax)?,
            source,
            syntax,
        })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_value(self) -> Value {
        self.value
    }

    pub fn into_text(self) -> String {
        self.source.into_whole()
    }

    pub fn add_member(
        &mut self,
        object: &[Step<'_>],
        key: &str,
        value: &impl Serialize,
    ) -> Result<(), Refusal> {
        self.append(object, Some(key), value)
    }

    pub fn push(&mut self, list: &[Step<'_>], value: &impl Serialize) -> Result<(), Refusal> {
        self.append(list, None, value)
    }

    pub fn replace(&mut self, path: &[Step<'_>], value: &impl Serialize) -> Result<(), Refusal> {
        let (container, position) = self.locate(path)?;
        let old = container.into_children().swap_remove(position).span;
        let indent = self.source.text[old.clone()]
            .contains('\n')
            .then(|| self.indent_at(old.start));
        let new = self.render(value, indent)?;
        self.splice([(old, new)])
    }

    pub fn remove(&mut self, path: &[Step<'_>]) -> Result<(), Refusal> {
        let (container, position) = self.locate(path)?;
        let inside = container.inside();
        let Range { start, end } = container.items().swap_remove(position);
        let commas = container.commas;
        let text = &self.source.text;
        let cuts = if let Some(&comma) = commas.get(position) {
            let next = text.len() - text[comma + 1..].trim_start().len();
            [start..end, comma..next]
        } else {
            let comma = commas.last().copied();
            let before = text[..start].trim_end().len();
            // The line break after a comment has to stay, or the comment would swallow what
            // follows.
            let follows_comment = before > comma.map_or(inside.start, |comma| comma + 1);
            let ends_line = text[end..]
                .trim_start_matches([' ', '\t'])
                .starts_with(['\r', '\n']);
            let start = if follows_comment && !ends_line {
                start
            } else {
                before
            };
            let is_all =
                comma.is_none() && !follows_comment && text[end..inside.end].trim().is_empty();
            [
                comma.map_or(start..start, |comma| comma..comma + 1),
                start..if is_all { inside.end } else { end },
            ]
        };
        self.splice(cuts.map(|cut| (cut, String::new())))
    }

    fn append(
        &mut self,
        path: &[Step<'_>],
        key: Option<&str>,
        value: &impl Serialize,
    ) -> Result<(), Refusal> {
        let container = self.container(path)?;
        let inside = container.inside();
        let item = |indent: Option<&str>| -> Result<String, Refusal> {
            let colon = if indent.is_some() { ": " } else { ":" };
            Ok(key
                .map(|key| format!("{}{colon}", Value::from(key)))
                .unwrap_or_default()
                + &self.render(value, indent)?)
        };
        let newline = self.source.newline();
        let after_comments = inside.start + self.source.text[inside.clone()].trim_end().len();
        let Some(last) = container.items().pop() else {
            if !path.is_empty() && !self.source.text.trim().contains('\n') {
                return self.splice([(inside.end..inside.end, item(None)?)]);
            }
            let outer = self.indent_at(inside.start);
            let indent = [outer, self.indent_unit()].concat();
            let lines = format!("{newline}{indent}{}{newline}{outer}", item(Some(&indent))?);
            return self.splice([(after_comments..inside.end, lines)]);
        };
        let end = last.end;
        if !self.source.text[inside.start..last.start].contains('\n') {
            return self.splice([(end..end, format!(",{}", item(None)?))]);
        }
        let indent = self.indent_at(last.start);
        let line = format!("{newline}{indent}{}", item(Some(indent))?);
        self.splice([
            (end..end, ",".to_owned()),
            (after_comments..after_comments, line),
        ])
    }

    /// Applies replacements, and keeps the result only if it still parses.
    fn splice<const N: usize>(
        &mut self,
        replacements: [(Range<usize>, String); N],
    ) -> Result<(), Refusal> {
        let edited = self.source.spliced(replacements.into());
        self.value = value_of(&edited.text, self.syntax)?;
        self.source = edited;
        Ok(())
    }

    /// On one line, or on several that continue from a line with this indent.
    fn render(&self, value: &impl Serialize, indent: Option<&str>) -> Result<String, Refusal> {
        let Some(indent) = indent else {
            return serde_json::to_string(value).map_err(refusal);
        };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value
            .serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
            .map_err(refusal)?;
        Ok(
            String::from_utf8_lossy(&bytes)
                .replace('\n', &[self.source.newline(), indent].concat()),
        )
    }

    fn indent_unit(&self) -> &str {
        let first_member = self
            .source
            .text
            .lines()
            .find(|line| line.trim_start().starts_with('"'));
        first_member.map_or("  ", indent_of)
    }

    fn indent_at(&self, position: usize) -> &str {
        indent_of(self.source.line_up_to(position))
    }

    /// The container of the value at a path, and the value's position in it.
    fn locate(&self, path: &[Step<'_>]) -> Result<(Node, usize), Refusal> {
        let (last, parent) = path.split_last().ok_or_else(lost)?;
        let container = self.container(parent)?;
        let position = position_of(&container, *last).ok_or_else(lost)?;
        Ok((container, position))
    }

    fn container(&self, path: &[Step<'_>]) -> Result<Node, Refusal> {
        let mut node = Node::parse_json(self.source.text(), TrailingCommas::Refused)?;
        for step in path {
            let position = position_of(&node, *step).ok_or_else(lost)?;
            node = node.into_children().swap_remove(position);
        }
        if matches!(node.shape, Shape::List(_) | Shape::Table(..)) {
            Ok(node)
        } else {
            Err(lost())
        }
    }
}

/// Of two members with one name, the last is the one that an agent uses.
fn position_of(container: &Node, step: Step<'_>) -> Option<usize> {
    match (&container.shape, step) {
        (Shape::Table(members, _), Step::Key(key)) => {
            members.iter().rposition(|member| member.key == key)
        }
        (Shape::List(elements), Step::Index(index)) if index < elements.len() => Some(index),
        _ => None,
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn lost() -> Refusal {
    Refusal("its hooks are not where its agent expects them".to_owned())
}
