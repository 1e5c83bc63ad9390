//! A Makefile's lines: assignments, rules, conditions and includes.
//!
//! A condition that cannot be decided makes its lines possible. A variable then has several values,
//! and a recipe's line may be skipped.

use super::expand::{find_outside, split_arguments};
use super::{Make, Rule, Variable, VariableFlavor};
use crate::context::Context;
use crate::lang::make::RecipeLine;
use crate::programs::words;
use crate::value::{Join, SymStr, SymString, sym};

/// Whether a line counts, given the conditions around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applies {
    Never,
    Maybe,
    Sure,
}

impl Applies {
    fn opposite(self) -> Self {
        match self {
            Self::Never => Self::Sure,
            Self::Maybe => Self::Maybe,
            Self::Sure => Self::Never,
        }
    }
}

struct Condition {
    this_arm: Applies,
    any_arm: Applies,
}

/// The lines of a text, where one that ends in a backslash goes on.
pub fn logical_lines(text: &SymStr) -> Vec<SymString> {
    let mut lines: Vec<SymString> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| {
            last.chars()
                .rev()
                .take_while(|letter| *letter == '\\')
                .count()
                % 2
                == 1
        }) {
            Some(last) => *last += sym!["\n", line.strip_prefix('\t').unwrap_or(line)],
            None => lines.push(line.to_owned()),
        }
    }
    lines
}

fn without_comment(line: &SymStr) -> SymString {
    let line = line
        .split("\\\n")
        .map(SymStr::trim)
        .collect::<Vec<_>>()
        .join_with(" ")
        .replace("\\#", "\0");
    line[..find_outside(&line, &['#']).unwrap_or(line.len())]
        .trim()
        .replace('\0', "#")
}

fn first_word(line: &SymStr) -> (&str, &SymStr) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// The name, the operator without its `=`, and the value.
fn split_assignment(line: &SymStr) -> Option<(&SymStr, &SymStr, &SymStr)> {
    let (left, value) = line.split_at(find_outside(line, &['='])?);
    let name = left.trim_end_matches([':', '+', '?', '!']);
    if find_outside(name, &[':', ';']).is_none() {
        Some((name.trim(), &left[name.len()..], value[1..].trim_start()))
    } else {
        None
    }
}

impl Make {
    pub(super) fn read(&mut self, cx: &mut Context, text: &SymStr) {
        let mut conditions: Vec<Condition> = Vec::new();
        let mut open_rule: Option<usize> = None;
        let mut lines = logical_lines(text).into_iter();
        while let Some(raw) = lines.next() {
            let applies = conditions
                .iter()
                .map(|it| it.this_arm)
                .min()
                .unwrap_or(Applies::Sure);
            let prefix = self
                .variables
                .get(sym(".RECIPEPREFIX"))
                .and_then(|it| it.values.concatenated().chars().next());
            if let Some((command, rule)) = raw.strip_prefix(prefix.unwrap_or('\t')).zip(open_rule) {
                if applies != Applies::Never
                    && let Some(rule) = self.rules.get_mut(rule)
                {
                    rule.recipe.push(RecipeLine {
                        text: command.to_owned(),
                        applies,
                    });
                }
                continue;
            }
            let line = without_comment(&raw);
            match first_word(&line) {
                ("", rest) if rest.is_empty() => {}
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                    let holds = if applies == Applies::Never {
                        applies
                    } else {
                        self.test(cx, &line)
                    };
                    conditions.push(Condition {
                        this_arm: holds,
                        any_arm: holds,
                    });
                }
                ("else", test) => {
                    if let Some(condition) = conditions.last_mut() {
                        let holds = if test.is_empty() {
                            Applies::Sure
                        } else {
                            self.test(cx, test)
                        };
                        condition.this_arm = holds.min(condition.any_arm.opposite());
                        condition.any_arm = condition.any_arm.max(holds);
                    }
                }
                ("endif", _) => {
                    conditions.pop();
                }
                _ if line.split_whitespace().take(2).any(|word| word == "define")
                    && !line.contains(": ") =>
                {
                    let body: Vec<SymString> = lines
                        .by_ref()
                        .take_while(|line| first_word(line.trim()).0 != "endef")
                        .collect();
                    let head = line.replacen("define", "", 1);
                    let head = if head.ends_with('=') {
                        head
                    } else {
                        head + "="
                    };
                    self.assign(cx, &sym![head.trim(), body.join_with("\n")], applies);
                }
                _ if applies == Applies::Never => {}
                _ => open_rule = self.read_line(cx, &line, &raw, applies),
            }
        }
    }

    /// Gives the rule that the line opens, if it opens one.
    fn read_line(
        &mut self,
        cx: &mut Context,
        line: &SymStr,
        raw: &SymStr,
        applies: Applies,
    ) -> Option<usize> {
        match first_word(line) {
            _ if split_assignment(line).is_some() => self.assign(cx, line, applies),
            ("include" | "-include" | "sinclude", files) => {
                let files = self.expand(cx, files);
                for file in files.split_whitespace() {
                    let matches = super::functions::wildcard(cx, file);
                    let files = if matches.is_empty() && !file.contains('*') {
                        vec![file.to_owned()]
                    } else {
                        matches
                    };
                    for file in files.iter() {
                        self.include(cx, file);
                    }
                }
            }
            ("export", names) if names.is_empty() => self.exports_all = true,
            ("export", names) => {
                let names = self.expand(cx, names);
                self.exported.extend(words(&names));
            }
            ("unexport" | "vpath" | "undefine", _) => {}
            _ => return self.read_rule(cx, line, raw, applies),
        }
        None
    }

    fn read_rule(
        &mut self,
        cx: &mut Context,
        line: &SymStr,
        raw: &SymStr,
        applies: Applies,
    ) -> Option<usize> {
        let Some(colon) = find_outside(line, &[':']) else {
            // Such a line is there for what expanding it does.
            self.expand(cx, line);
            return None;
        };
        let targets = self.expand(cx, line[..colon].trim_end_matches('&'));
        let targets: Vec<SymString> = cx
            .holes
            .alternatives(&targets)
            .iter()
            .flat_map(|it| words(it))
            .collect();
        let targets: Vec<SymString> = targets
            .iter()
            .map(|it| it.trim_start_matches("./").to_owned())
            .collect();
        let rest = line[colon..].trim_start_matches(':');
        if split_assignment(rest).is_some() {
            self.target_variables.extend(
                targets
                    .into_iter()
                    .map(|target| (target, rest.trim().to_owned())),
            );
            return None;
        }
        let semicolon = find_outside(rest, &[';']);
        let needed = self.expand(cx, &rest[..semicolon.unwrap_or(rest.len())]);
        let (static_pattern, needed) = match needed.split_once(':') {
            Some((pattern, needed)) => (Some(pattern.trim().to_owned()), needed),
            None => (None, needed.as_text()),
        };
        let prerequisites = cx
            .holes
            .alternatives(needed)
            .iter()
            .flat_map(|it| words(&it.replace('|', " ")))
            .collect();
        // A `#` in a recipe belongs to the shell.
        let recipe = semicolon
            .and(find_outside(raw, &[';']))
            .map(|at| RecipeLine {
                text: raw[at + 1..].to_owned(),
                applies,
            })
            .into_iter()
            .collect();
        self.exports_all |= targets
            .iter()
            .any(|target| target == ".EXPORT_ALL_VARIABLES");
        self.rules.push(Rule {
            targets,
            prerequisites,
            static_pattern,
            recipe,
            stems: 0,
        });
        Some(self.rules.len() - 1)
    }

    pub(super) fn assign(&mut self, cx: &mut Context, line: &SymStr, applies: Applies) {
        let Some((left, operator, value)) = split_assignment(line) else {
            return;
        };
        if applies == Applies::Never {
            return;
        }
        let mut modifiers = words(&self.expand(cx, left));
        let Some(name) = modifiers.pop() else { return };
        if modifiers.iter().any(|word| word == "export") {
            self.exported.insert(name.clone());
        }
        let is_overridden =
            self.overridden.contains(&name) && !modifiers.iter().any(|word| word == "override");
        if is_overridden || (operator == "?" && self.is_defined(cx, &name)) {
            return;
        }
        let old = self.variables.get(&name).cloned();
        let flavor = match (operator.as_str(), &old) {
            ("+", Some(old)) => old.flavor,
            ("" | "?" | "+", _) => VariableFlavor::Recursive,
            _ => VariableFlavor::Simple,
        };
        let mut value = if flavor == VariableFlavor::Simple {
            self.expand(cx, value)
        } else {
            value.to_owned()
        };
        if operator == "!" {
            value = self.shell(cx, &value);
        }
        let values = match old {
            // What may be appended is taken to be appended: it only adds words.
            Some(old) if operator == "+" => {
                old.values.iter().map(|old| sym![old, " ", value]).collect()
            }
            Some(old) if applies == Applies::Maybe => {
                let kept = if old.flavor == flavor {
                    old.values
                } else {
                    vec![self.value(cx, &name)]
                };
                kept.into_iter().chain([value]).collect()
            }
            _ => vec![value],
        };
        self.variables.insert(name, Variable { values, flavor });
    }

    fn test(&mut self, cx: &mut Context, line: &SymStr) -> Applies {
        let (keyword, rest) = first_word(line);
        let sides: Vec<SymString> = if keyword.ends_with("def") {
            let name = self.expand(cx, rest);
            let is_set = self.is_defined(cx, name.trim()) || self.is_partial;
            vec![
                if is_set {
                    self.value(cx, name.trim())
                } else {
                    SymString::new()
                },
                SymString::new(),
            ]
        } else {
            let sides = match rest
                .strip_prefix('(')
                .and_then(|rest| rest.strip_suffix(')'))
            {
                Some(inside) => split_arguments(inside, 2),
                None => rest.split(['"', '\'']).skip(1).step_by(2).collect(),
            };
            sides
                .into_iter()
                .map(|side| self.expand(cx, side).trim().to_owned())
                .collect()
        };
        let are_equal = match &sides[..] {
            [left, right] if left == right && left.is_known() => Applies::Sure,
            [left, right] if left.is_known() && right.is_known() => Applies::Never,
            _ => Applies::Maybe,
        };
        if matches!(keyword, "ifeq" | "ifndef") {
            are_equal
        } else {
            are_equal.opposite()
        }
    }
}
