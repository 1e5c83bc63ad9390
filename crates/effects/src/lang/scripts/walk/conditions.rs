//! Which branches can be ruled out, and what a test tells about the value that passed it.
//!
//! After `if name.endswith(".log")`, a name that could be any file's is narrowed to `*.log`, so
//! deleting it is judged as that.

use std::rc::Rc;

use interlock_core::secrets::SecretFile;

use super::{Binding, Walker};
use crate::files;
use crate::lang::scripts::tree::{Expr, Operator};
use crate::lang::scripts::value::{Closure, Value};
use crate::value::{Glob, SymStr, SymString, holes, sym};

pub fn equal(one: &Value, other: &Value) -> Value {
    match (one, other, one.exact().zip(other.exact())) {
        (Value::Text(_), Value::Text(_), Some((one, other))) => Value::Bool(one == other),
        (Value::Nothing, Value::Nothing, _) => Value::Bool(true),
        (Value::Nothing, Value::Text(_), _) if other.exact().is_some() => Value::Bool(false),
        _ => Value::word(),
    }
}

pub fn within(part: &Value, whole: &Value) -> Value {
    match (part.exact(), whole, whole.exact()) {
        (Some(part), _, Some(whole)) => Value::Bool(whole.contains(part.as_str())),
        (Some(part), Value::List(items), _) if items.iter().all(|item| item.exact().is_some()) => {
            Value::Bool(items.iter().any(|item| item.exact() == Some(part)))
        }
        _ => Value::word(),
    }
}

/// A variable, and globs of which its text matches one. A regular expression gives no globs.
type Filter = (String, Vec<Glob>);

impl Walker<'_, '_> {
    /// Gives the value, and the condition's truth if it is known.
    pub(super) fn conditional(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
    ) -> (Value, Option<bool>) {
        let truth = self.reliable_truth(condition);
        let value = match truth {
            Some(true) => self.eval(then),
            Some(false) => self.eval(otherwise),
            None => self.either(
                |it| it.given(condition, true, then),
                |it| it.given(condition, false, otherwise),
            ),
        };
        (value, truth)
    }

    pub(super) fn and(&mut self, left: &Expr, right: &Expr) -> Value {
        match self.reliable_truth(left) {
            Some(true) => self.eval(right),
            Some(false) => Value::Bool(false),
            None => self.either(
                |walker| walker.given(left, true, right),
                |_| Value::Bool(false),
            ),
        }
    }

    pub(super) fn or(&mut self, left: &Expr, right: &Expr) -> Value {
        let first = self.eval(left);
        match first.truth() {
            Some(false) => self.eval(right),
            None if self.is_absent(&first) => match self.eval(right) {
                Value::Nothing | Value::Bool(_) => first,
                default => default,
            },
            _ => {
                let second = self.maybe(|walker| walker.eval(right));
                let is_first = first.exact().is_some_and(|text| !text.is_empty())
                    || first == Value::Bool(true);
                if is_first {
                    first
                } else {
                    self.merge(first, second)
                }
            }
        }
    }

    fn reliable_truth(&mut self, condition: &Expr) -> Option<bool> {
        let truth = self.eval(condition).truth()?;
        if self.is_invariant(condition) {
            Some(truth)
        } else {
            None
        }
    }

    /// Whether a condition's value can be relied on: a loop, or a change through another name,
    /// could alter it.
    fn is_invariant(&self, condition: &Expr) -> bool {
        condition
            .names()
            .into_iter()
            .all(|name| match self.scopes.find(self.scope, name) {
                None | Some((_, Value::Named(_))) => true,
                Some((_, Value::List(_) | Value::Map(_) | Value::Object(_)))
                    if !self.is_established() =>
                {
                    false
                }
                Some(_) => self
                    .round
                    .as_ref()
                    .is_none_or(|bound| bound.iter().any(|it| it == name)),
            })
    }

    fn given(&mut self, condition: &Expr, holds: bool, body: &Expr) -> Value {
        let narrowed = self.narrow(condition, holds);
        let value = self.eval(body);
        for (name, wide, narrow) in narrowed {
            if self.variable(&name) == narrow {
                self.bind(&Expr::Name(name), wide, Binding::Nearest);
            }
        }
        value
    }

    /// What is left of an item that a function such as `name => name.endsWith('.log')` lets
    /// through.
    pub fn passing(&mut self, test: &Closure, item: Value) -> Value {
        let (Some(parameter), Expr::Return(condition)) =
            (test.function.parameters.first(), &test.function.body)
        else {
            self.call(
                &Value::Function(test.clone()),
                &crate::lang::scripts::value::Arguments::of(vec![item.clone()]),
            );
            return item;
        };
        let scope = self.scopes.open_in(test.scope);
        self.within(scope, |walker| {
            walker.bind(parameter, item.clone(), Binding::Here);
            if walker.eval(condition) == Value::Bool(false) {
                return Value::Nothing;
            }
            walker.narrow(condition, true);
            if let Expr::Name(name) = parameter {
                walker.variable(name)
            } else {
                item
            }
        })
    }

    /// Narrows the file names and secret lines that a condition tests. Gives each variable, as it
    /// was and is.
    pub(super) fn narrow(&mut self, condition: &Expr, holds: bool) -> Vec<(String, Value, Value)> {
        let mut narrowed = Vec::new();
        for (subject, globs) in self.filters(condition, holds) {
            let Some((scope, value)) = self.scopes.find(self.scope, &subject) else {
                continue;
            };
            let Some(text) = value.as_text().map(SymStr::to_owned) else {
                continue;
            };
            let is_any_name = |text: &SymStr| text.file_name().chars().eq([holes::STAR]);
            if is_any_name(&text) {
                // A path that was built from the name before the test is narrowed with it.
                let variables = self.scopes.variables(scope).iter();
                let paths = variables.filter(|(_, value)| value.as_text().is_some_and(is_any_name));
                for (variable, wide) in paths
                    .map(|(name, value)| (name.clone(), value.clone()))
                    .collect::<Vec<_>>()
                {
                    let narrow = self.with_name(&wide, &globs);
                    narrowed.push((variable, wide, narrow));
                }
            } else if !globs.is_empty() && self.spares_credentials(&text, &globs) {
                narrowed.push((subject, Value::Text(text), Value::text(holes::OUTPUT)));
            }
        }
        for (name, _, narrow) in &narrowed {
            self.bind(&Expr::name(name), narrow.clone(), Binding::Nearest);
        }
        narrowed
    }

    fn with_name(&mut self, path: &Value, globs: &[Glob]) -> Value {
        let folder = path
            .as_text()
            .unwrap_or(sym(""))
            .trim_end_matches(holes::STAR);
        let mut paths: Vec<SymString> = globs
            .iter()
            .map(|glob| sym![folder, glob.as_text().with_globs()])
            .collect();
        if globs.is_empty() {
            paths.push(sym![folder, holes::WORD]);
        }
        let text = self.cx.holes.one_of(paths);
        if matches!(path, Value::Path(_)) {
            Value::Path(text)
        } else {
            Value::Text(text)
        }
    }

    fn spares_credentials(&self, text: &SymStr, globs: &[Glob]) -> bool {
        let is_line = text
            .chars()
            .all(|letter| self.secret_lines.contains(letter));
        let passes = |part: &str| {
            globs
                .iter()
                .any(|glob| glob.to_lowercase().matches(&part.to_lowercase()))
        };
        let is_spared = |file: Rc<SecretFile>| {
            if is_line && !file.text().contains("PRIVATE KEY") {
                !file
                    .lines()
                    .any(|line| line.has_credential && passes(line.text.trim()))
            } else {
                !passes(file.text()) && !file.text().lines().any(passes)
            }
        };
        let secrets = self.cx.holes.secrets(text);
        !secrets.is_empty()
            && secrets
                .iter()
                .all(|secret| files::secret_file(self.cx, secret).is_some_and(is_spared))
    }

    fn filters(&self, condition: &Expr, holds: bool) -> Vec<Filter> {
        match condition {
            Expr::Not(inner) => self.filters(inner, !holds),
            Expr::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let left = self.filters(left, holds);
                let right = self.filters(right, holds);
                if (*operator == Operator::And) == holds {
                    return [left, right].concat();
                }
                let widened = |(subject, globs): Filter| {
                    let (_, more) = right.iter().find(|(other, _)| *other == subject)?;
                    Some((subject, [globs, more.clone()].concat()))
                };
                left.into_iter().filter_map(widened).collect()
            }
            _ if holds => self.filter(condition).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn filter(&self, condition: &Expr) -> Option<Filter> {
        let around = |tested: &Expr, literals: &Expr, before: &SymStr, after: &SymStr| {
            let (subject, start) = subject(tested)?;
            let before = if before.is_empty() {
                sym(start)
            } else {
                before
            };
            Some((
                subject,
                self.literals(literals)?
                    .iter()
                    .map(|text| Glob::typed(&sym![before, text, after]))
                    .collect(),
            ))
        };
        match condition {
            Expr::Binary(Operator::Equal, tested, literals) => {
                around(tested, literals, sym(""), sym(""))
            }
            Expr::Binary(Operator::Within, left, right) => match **left {
                Expr::Text(_) => around(right, left, sym("*"), sym("*")),
                _ => around(left, right, sym(""), sym("")),
            },
            Expr::Call(callee, arguments) => {
                let Expr::Member(owner, method) = &**callee else {
                    return None;
                };
                match (method.trim_end_matches('?'), arguments.as_slice()) {
                    ("endswith" | "endsWith", [literals]) => {
                        around(owner, literals, sym("*"), sym(""))
                    }
                    ("startswith" | "startsWith", [literals]) => {
                        around(owner, literals, sym(""), sym("*"))
                    }
                    ("includes", [literal @ Expr::Text(_)]) => {
                        around(owner, literal, sym("*"), sym("*"))
                    }
                    ("includes" | "has", [tested]) => around(tested, owner, sym(""), sym("")),
                    ("fnmatch", [tested, glob]) => around(tested, glob, sym(""), sym("")),
                    ("match", [Expr::Call(..)]) => Some((subject(owner)?.0, Vec::new())),
                    ("test" | "match" | "search" | "fullmatch", [.., tested]) => {
                        Some((subject(tested)?.0, Vec::new()))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn literals(&self, expr: &Expr) -> Option<Vec<SymString>> {
        match expr {
            Expr::Text(text) => Some(vec![text.clone()]),
            Expr::List(items) => items
                .iter()
                .map(|item| self.literals(item)?.pop())
                .collect(),
            Expr::Name(name) => match self.scopes.find(self.scope, name)?.1 {
                Value::List(items) => items
                    .iter()
                    .map(|item| item.exact().map(SymStr::to_owned))
                    .collect(),
                value => Some(vec![value.exact()?.to_owned()]),
            },
            _ => None,
        }
    }
}

/// The variable that an expression is a form of, and the glob for what that form leaves off its
/// start.
fn subject(tested: &Expr) -> Option<(String, &'static str)> {
    const FORMS: &[&str] = &[
        "name",
        "lower",
        "toLowerCase",
        "strip",
        "trim",
        "str",
        "basename",
    ];
    let (form, inner) = match tested {
        Expr::Name(name) => return Some((name.clone(), "")),
        Expr::Member(owner, form) => (form, &**owner),
        Expr::Call(callee, arguments) => match (&**callee, arguments.first()) {
            (Expr::Member(_, form) | Expr::Name(form), Some(inner)) => (form, inner),
            _ => return subject(callee),
        },
        _ => return None,
    };
    let (name, start) = subject(inner)?;
    match form.as_str() {
        "suffix" | "extname" => Some((name, "*")),
        form => FORMS.contains(&form).then_some((name, start)),
    }
}
