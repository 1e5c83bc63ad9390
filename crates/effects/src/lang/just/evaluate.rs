//! just's expressions.
//!
//! They are evaluated straight from their tokens. A condition that cannot be decided gives both
//! values.

use super::read::Token;
use super::read::Token::{Backtick, Mark, Name, Text};
use super::{JustRun, Scope};
use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::toolchains::task_files::output_of;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// Variables that double one another must not fill the memory.
const MAX_VALUE_LENGTH: usize = 1024 * 1024;

/// Takes a mark from the front, if it is there.
fn take(tokens: &mut &[Token], mark: char) -> bool {
    tokens
        .strip_prefix(&[Mark(mark)])
        .map(|rest| *tokens = rest)
        .is_some()
}

impl JustRun<'_> {
    pub(super) fn variable(&mut self, cx: &mut Context, name: &SymStr) -> SymString {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        // The placeholder ends a circular definition, and stands for just's own constants.
        self.variables
            .insert(name.to_owned(), holes::WORD.to_owned());
        let definition = self
            .justfile
            .variables
            .iter()
            .rfind(|(known, _)| known == name);
        let value = definition.map_or(holes::WORD.to_owned(), |(_, tokens)| {
            self.evaluate(cx, tokens, &Scope::new())
        });
        self.variables.insert(name.to_owned(), value.clone());
        value
    }

    pub(super) fn evaluate(
        &mut self,
        cx: &mut Context,
        tokens: &[Token],
        scope: &Scope,
    ) -> SymString {
        self.evaluate_each(cx, tokens, scope).concatenated()
    }

    /// Expressions that follow one another, as a dependency's arguments do.
    pub(super) fn evaluate_each(
        &mut self,
        cx: &mut Context,
        mut tokens: &[Token],
        scope: &Scope,
    ) -> Vec<SymString> {
        let mut values = Vec::new();
        while !tokens.is_empty() {
            values.push(self.expression(cx, &mut tokens, scope));
        }
        values
    }

    fn expression(&mut self, cx: &mut Context, tokens: &mut &[Token], scope: &Scope) -> SymString {
        let mut value = if tokens.first() == Some(&Mark('/')) {
            SymString::new()
        } else {
            self.value(cx, tokens, scope)
        };
        loop {
            if take(tokens, '/') {
                value.push('/');
            } else if take(tokens, '|') && take(tokens, '|') {
                let other = self.value(cx, tokens, scope);
                value = if value.is_empty() { other } else { value };
                continue;
            } else if !take(tokens, '+') {
                return value;
            }
            value += &self.value(cx, tokens, scope);
            if value.len() > MAX_VALUE_LENGTH {
                cx.recorder.limit("a justfile expands to too much text");
                value = SymString::new();
            }
        }
    }

    /// Always takes at least one token, if there is one.
    fn value(&mut self, cx: &mut Context, tokens: &mut &[Token], scope: &Scope) -> SymString {
        let Some((first, rest)) = tokens.split_first() else {
            return SymString::new();
        };
        *tokens = rest;
        let mut value = SymString::new();
        cx.nested(|cx| value = self.primary(cx, first, tokens, scope));
        value
    }

    fn primary(
        &mut self,
        cx: &mut Context,
        first: &Token,
        tokens: &mut &[Token],
        scope: &Scope,
    ) -> SymString {
        match first {
            Text(text) => text.clone(),
            Backtick(line) => output_of(cx, line),
            Mark('(' | '{') => {
                let inside = self.expression(cx, tokens, scope);
                let _ = take(tokens, ')') || take(tokens, '}');
                inside
            }
            Name(word) if word == "if" => self.conditional(cx, tokens, scope),
            Name(word) if word == "x" && matches!(tokens, [Text(_), ..]) => {
                self.value(cx, tokens, scope)
            }
            Name(function) if take(tokens, '(') => {
                let mut arguments = Vec::new();
                while !tokens.is_empty() && !take(tokens, ')') {
                    arguments.push(self.expression(cx, tokens, scope));
                    take(tokens, ',');
                }
                self.call(cx, function, &arguments)
            }
            Name(name) => scope
                .get(name)
                .cloned()
                .unwrap_or_else(|| self.variable(cx, name)),
            Mark(_) => SymString::new(),
        }
    }

    fn conditional(&mut self, cx: &mut Context, tokens: &mut &[Token], scope: &Scope) -> SymString {
        let left = self.expression(cx, tokens, scope);
        let operator: String = ['!', '=', '=', '~']
            .into_iter()
            .filter(|mark| take(tokens, *mark))
            .collect();
        let right = self.expression(cx, tokens, scope);
        let then = self.value(cx, tokens, scope);
        *tokens = tokens.strip_prefix(&[Name(sym!["else"])]).unwrap_or(tokens);
        let otherwise = self.value(cx, tokens, scope);
        if operator.contains('~') || !left.is_known() || !right.is_known() {
            cx.holes.one_of(vec![then, otherwise])
        } else if (left == right) == (operator == "==") {
            then
        } else {
            otherwise
        }
    }

    fn call(&self, cx: &mut Context, function: &SymStr, arguments: &[SymString]) -> SymString {
        match (
            function.strip_suffix("ectory").unwrap_or(function).as_str(),
            arguments,
        ) {
            ("env" | "env_var" | "env_var_or_default", [variable, default @ ..]) => {
                shell::variable(cx, variable)
                    .or(default.first().cloned())
                    .unwrap_or(holes::UNKNOWN.to_owned())
            }
            ("justfile_dir" | "source_dir", _) => self.justfile.folder.clone(),
            ("invocation_dir" | "invocation_directory_native", _) => self.invoked_in.to_text(),
            ("justfile" | "source_file", _) => self.justfile.folder.join("justfile"),
            ("home_dir", _) => shell::home(cx),
            ("config_dir", _) => shell::home(cx).join(".config"),
            ("data_dir", _) => shell::home(cx).join(".local/share"),
            ("cache_dir", _) => shell::home(cx).join(".cache"),
            ("just_executable", _) => sym!["just"],
            ("shell", [line, ..]) => output_of(cx, line),
            ("read", [path]) => files::read(cx, path),
            ("quote", [text]) => text.shell_quoted(),
            ("join", parts) => parts.join_with("/"),
            ("parent_dir", [path]) => path.parent().to_owned(),
            ("file_name", [path]) => path.file_name().to_owned(),
            ("absolute_path" | "canonicalize", [path]) => files::single_path(cx, path).to_text(),
            ("lowercase", [text]) => text.to_lowercase(),
            ("uppercase", [text]) => text.to_uppercase(),
            ("replace", [text, from, to])
                if text.len().saturating_mul(to.len()) < MAX_VALUE_LENGTH =>
            {
                text.replace(from, to)
            }
            ("trim" | "clean" | "require" | "which", [text]) => text.trim().to_owned(),
            _ if cx.holes.origins(&arguments.concatenated()).is_empty() => holes::WORD.to_owned(),
            _ => cx.holes.derived(&arguments.concatenated()),
        }
    }
}
