//! Bringing a target up to date: which rules make it, and running their recipes.
//!
//! Prerequisites come first, and each line of a recipe runs in a shell of its own.

use super::{Make, Rule, RunMode, functions, read};
use crate::context::Context;
use crate::files;
use crate::lang::make::RecipeLine;
use crate::lang::shell;
use crate::programs::toolchains::task_files::run_step;
use crate::state::flow;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// A rule such as `%.o: %.c` does the same for every file, so this many of them stand for all,
/// unless it deletes.
const MAX_STEMS: usize = 4;
const DELETING: &[&str] = &[
    "rm", "RM", "unlink", "shred", "delete", "clean", "truncate", "mv",
];

struct RecipeCommand {
    text: SymString,
    /// Whether it is sure to have run and succeeded once make goes on.
    must_succeed: bool,
}

impl Make {
    pub(super) fn update(&mut self, cx: &mut Context, target: &SymStr) {
        let target = target.trim_start_matches("./");
        if !self.visited.insert(target.to_owned()) {
            return;
        }
        let rules = self.rules_for(cx, target);
        if rules.is_empty() {
            return;
        }
        let own = self
            .target_variables
            .iter()
            .filter(|(pattern, _)| functions::stem(pattern, target).is_some());
        let own: Vec<SymString> = own.map(|(_, assignment)| assignment.clone()).collect();
        let outer = if own.is_empty() {
            None
        } else {
            Some((self.variables.clone(), cx.state.shell.clone()))
        };
        for assignment in own.iter() {
            self.assign(cx, assignment, read::Applies::Sure);
        }
        if outer.is_some() {
            self.export(cx);
        }
        let needed: Vec<SymString> = rules
            .iter()
            .flat_map(|(rule, _)| rule.prerequisites.clone())
            .collect();
        for prerequisite in &needed {
            cx.nested(|cx| self.update(cx, prerequisite));
        }
        for (rule, stem) in rules.iter().filter(|(rule, _)| !rule.recipe.is_empty()) {
            let first = rule
                .prerequisites
                .first()
                .or(needed.first())
                .cloned()
                .unwrap_or_default();
            let all = needed.join_with(" ");
            for (name, value) in [
                ("@", target),
                ("<", &first),
                ("^", &all),
                ("+", &all),
                ("?", &all),
                ("*", stem),
            ] {
                self.set(sym(name), value.to_owned());
            }
            // A file that exists may be up to date.
            let may_be_skipped =
                files::node_at(cx, target).is_some() && !self.is_listed(sym(".PHONY"), target);
            if may_be_skipped || self.has_independent_recipes {
                flow::maybe(cx, |cx| {
                    shell::subshell(cx, |cx| self.run_recipe(cx, &rule.recipe))
                });
            } else {
                self.run_recipe(cx, &rule.recipe);
            }
        }
        if let Some(outer) = outer {
            (self.variables, cx.state.shell) = outer;
        }
    }

    /// The rules that make a target, each with its stem and with that stem put into its
    /// prerequisites.
    fn rules_for(&mut self, cx: &Context, target: &SymStr) -> Vec<(Rule, SymString)> {
        let applied = |rule: &Rule, stem: &SymStr| {
            let prerequisites = rule
                .prerequisites
                .iter()
                .map(|it| it.replacen('%', stem, 1))
                .collect();
            (
                Rule {
                    prerequisites,
                    recipe: rule.recipe.clone(),
                    ..Rule::default()
                },
                stem.to_owned(),
            )
        };
        let explicit = self
            .rules
            .iter()
            .filter(|rule| rule.targets.iter().any(|it| it == target));
        let mut rules: Vec<_> = explicit
            .map(|rule| {
                applied(
                    rule,
                    rule.static_pattern
                        .as_ref()
                        .and_then(|it| functions::stem(it, target))
                        .unwrap_or(sym("")),
                )
            })
            .collect();
        if rules.iter().any(|(rule, _)| !rule.recipe.is_empty()) {
            return rules;
        }
        let exists = files::node_at(cx, target).is_some();
        let is_phony = self.is_listed(sym(".PHONY"), target);
        for rule in self
            .rules
            .iter_mut()
            .filter(|rule| !rule.recipe.is_empty() && !is_phony)
        {
            let is_catch_all = |pattern: &SymStr| pattern == "%" || pattern == ".DEFAULT";
            let mut patterns = rule.targets.iter().filter(|it| {
                if is_catch_all(it) {
                    !exists
                } else {
                    it.contains('%')
                }
            });
            let Some((pattern, stem)) = patterns.find_map(|pattern| {
                Some((
                    pattern,
                    if is_catch_all(pattern) {
                        target
                    } else {
                        functions::stem(pattern, target)?
                    },
                ))
            }) else {
                continue;
            };
            let is_file_rule =
                pattern.contains("%.") || rule.prerequisites.iter().any(|it| it.contains('%'));
            rule.stems += 1;
            let deletes = |line: &RecipeLine| {
                line.text
                    .split(|letter: char| !letter.is_alphabetic())
                    .any(|word| DELETING.contains(&word.as_str()))
            };
            if !is_file_rule || rule.recipe.iter().any(deletes) || rule.stems <= MAX_STEMS {
                rules.push(applied(rule, stem));
            }
        }
        rules
    }

    fn is_listed(&self, special: &SymStr, target: &SymStr) -> bool {
        let mut rules = self
            .rules
            .iter()
            .filter(|rule| rule.targets.iter().any(|it| it == special));
        rules.any(|rule| {
            rule.prerequisites.iter().any(|it| it == target)
                || (special != ".PHONY" && rule.prerequisites.is_empty())
        })
    }

    fn run_recipe(&mut self, cx: &mut Context, recipe: &[RecipeLine]) {
        let mut commands = Vec::new();
        let ignores_errors = self.ignores_errors || self.is_listed(sym(".IGNORE"), sym(""));
        for RecipeLine {
            text: line,
            applies,
        } in recipe
        {
            let starts_make = line.contains("$(MAKE)") || line.contains("${MAKE}");
            let expanded = self.expand(cx, line);
            let is_quiet = line.trim_start().starts_with('@')
                || self.mode == RunMode::Silent
                || self.is_listed(sym(".SILENT"), sym(""));
            for command in read::logical_lines(&expanded) {
                let bare = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let marks = &command[..command.len() - bare.len()];
                if self.mode == RunMode::Print || !(is_quiet || marks.contains('@')) {
                    let echoed = bare.replace(|letter| self.assumed_secrets.contains(letter), "");
                    if !cx.holes.secrets(&echoed).is_empty() {
                        shell::print(cx, &echoed);
                    }
                }
                if self.mode != RunMode::Print || starts_make || marks.contains('+') {
                    // Makefiles look for their tools, as in `CC := $(shell find-compiler)`.
                    let located = bare
                        .strip_prefix(holes::OUTPUT)
                        .filter(|rest| rest.starts_with(' '));
                    let text =
                        located.map_or_else(|| bare.to_owned(), |rest| sym![holes::WORD, rest]);
                    let must_succeed =
                        *applies == read::Applies::Sure && !ignores_errors && !marks.contains('-');
                    commands.push(RecipeCommand { text, must_succeed });
                }
            }
        }
        if self.is_listed(sym(".ONESHELL"), sym("")) {
            let must_succeed = commands.iter().all(|command| command.must_succeed);
            let lines: Vec<SymString> = commands.into_iter().map(|command| command.text).collect();
            commands = vec![RecipeCommand {
                text: lines.join_with("\n"),
                must_succeed,
            }];
        }
        for RecipeCommand { text, must_succeed } in commands {
            run_step(cx, must_succeed, |cx| shell::run_text(cx, &text));
        }
    }
}
