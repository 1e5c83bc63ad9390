//! Walks a script. Every branch is taken, since any of them might be.

use std::rc::Rc;

use interlock_core::facts::{Facts, Gap, Technique};
use interlock_core::text::{shell_quote, word_matches};
use interlock_core::{Dialect, EffectKind};

use super::fields::SPLIT;
use super::loops::ControlFlow;
use super::lower::MAX_SCRIPT_LENGTH;
use super::tree::{AndOr, Assignment, Block, Command, Part, Statement, Word};
use super::{builtins, lower};
use crate::context::{Context, size_of_words};
use crate::state::shell::CallFrame;
use crate::value::holes;

/// Programs that are run for their status, so that what follows their `&&` may well not run.
const TESTS: &[&str] = &["[", "test", "false", "grep", "rg", "cmp", "diff", "command", "which", "type", "ls", "pgrep"];

/// What a word or an operator costs once it is parsed, in bytes.
const PARSED_PIECE: usize = 128;

impl Context<'_> {
    pub fn run_agents_command(&mut self, command: &str) {
        // Enough to show that it passes the limit, so that the rest is never copied.
        self.run_text(&holes::from_outside(&command[..command.ceil_char_boundary(MAX_SCRIPT_LENGTH + 1)]));
        if command.len() > MAX_SCRIPT_LENGTH {
            self.scan_past_limit(command, holes::from_outside);
        }
    }

    /// Runs text as shell code in the present shell.
    pub fn run_text(&mut self, text: &str) {
        let text = self.inline_files(text);
        for text in self.holes.alternatives(&text) {
            let script = lower::bounded(&text);
            if !self.charge(script.text.len() + script.pieces * PARSED_PIECE) {
                return;
            }
            let (block, problems) = lower::parse(script.text, self.shell.dialect);
            let problems = script.limit.map(|limit| (Gap::Limit, limit)).into_iter().chain(problems);
            let mut is_cut = false;
            // The first problem usually causes the rest.
            for (gap, problem) in problems.take(1) {
                let place = self.wrapper().map_or(String::new(), |wrapper| format!("in {wrapper}, "));
                self.gap(gap, &(place + &problem));
                is_cut = gap == Gap::Limit;
                // Whatever could not be parsed may hide where the code came from.
                self.record_foreign_code(&text);
            }
            self.run_block(&block);
            // A longer text may end in the middle of a command.
            if (is_cut || self.is_out_of_steps()) && text.len() <= MAX_SCRIPT_LENGTH {
                self.scan_past_limit(&text, str::to_owned);
            }
        }
    }

    pub fn run_traps(&mut self) {
        for trap in std::mem::take(&mut self.shell.traps) {
            self.via("trap", |cx| cx.run_text(&trap));
        }
    }

    pub(super) fn run_block(&mut self, block: &Block) {
        for statement in block {
            self.run_statement(statement);
            // `cd missing; rm -rf *` deletes where it started.
            if let Some(old) = self.shell.cwd_on_failure.take().filter(|_| !self.shell.stops_on_error) {
                self.shell.cwd = self.holes.one_of(vec![old, self.shell.cwd.clone()]);
            }
        }
    }

    fn run_statement(&mut self, statement: &Statement) {
        if !self.step() {
            return;
        }
        // Text that was parsed again has spans of its own, which mean nothing in the agent's command.
        let is_within_last = self.span.as_ref().is_none_or(|last| last.start <= statement.span.start);
        if self.wrapper().is_none() && is_within_last {
            self.span = Some(statement.span.clone());
        }
        if statement.in_background {
            self.subshell(|cx| {
                cx.shell.forks += 1;
                cx.run_redirected(statement);
            });
        } else {
            self.run_redirected(statement);
        }
    }

    fn run_redirected(&mut self, statement: &Statement) {
        let streams = self.shell.streams.clone();
        // Words are expanded before the redirects take effect.
        let words = match &statement.command {
            Command::Simple { words, .. } => self.expand_all(words),
            _ => Vec::new(),
        };
        if self.shell.traces {
            self.print_error(&words.concat());
        }
        for redirect in &statement.redirects {
            self.redirect(redirect);
        }
        match &statement.command {
            Command::Simple { .. } if words == ["exec"] => return,
            Command::Simple { assignments, .. } => self.run_simple(assignments, &words),
            command => self.run_compound(command),
        }
        self.shell.streams = streams;
    }

    fn run_compound(&mut self, command: &Command) {
        match command {
            Command::Simple { .. } => {}
            Command::Declare { keyword, assignments, words } => self.declare(keyword, assignments, words),
            Command::Pipeline(stages) => self.run_pipeline(stages),
            Command::Chain { first, rest } => self.run_chain(first, rest),
            Command::Group(body) => self.run_block(body),
            Command::Subshell(body) => self.subshell(|cx| cx.run_block(body)),
            Command::If(arms) => {
                let mut outcomes = Vec::new();
                for (condition, body) in arms {
                    self.run_block(condition);
                    outcomes.push(self.branch(|cx| cx.run_block(body)));
                }
                if let Some(otherwise) =
                    outcomes.pop_if(|_| arms.last().is_some_and(|(condition, _)| condition.is_empty()))
                {
                    self.shell = otherwise;
                }
                for outcome in outcomes {
                    self.merge(outcome);
                }
            }
            Command::For { variable, words, body } => {
                self.catching_jumps(ControlFlow::Break, |cx| cx.run_for(variable, words.as_deref(), body))
            }
            Command::While { condition, body } => {
                self.catching_jumps(ControlFlow::Break, |cx| cx.run_while(condition, body))
            }
            Command::Case { subject, arms } => self.run_case(subject, arms),
            Command::Function { names, body } => {
                Rc::make_mut(&mut self.shell.functions).extend(names.iter().map(|name| (name.clone(), body.clone())));
            }
            Command::Test(words) => {
                let operands: Vec<String> = words.iter().map(|word| self.expand_text(word)).collect();
                builtins::note_tested(self, &operands);
            }
        }
    }

    fn run_pipeline(&mut self, stages: &[Statement]) {
        let mut input: Option<String> = None;
        for (index, stage) in stages.iter().enumerate() {
            let run = |cx: &mut Self| {
                cx.shell.forks += 1;
                for text in input.iter() {
                    cx.feed(text);
                }
                cx.run_statement(stage);
            };
            if index + 1 == stages.len() && (self.shell.keeps_last_stage || self.shell.dialect == Dialect::Zsh) {
                let streams = self.shell.streams.clone();
                let forks = self.shell.forks;
                run(self);
                self.shell.streams = streams;
                self.shell.forks = forks;
            } else if index + 1 == stages.len() {
                self.subshell(run);
            } else {
                input = Some(self.capture(run));
            }
        }
    }

    /// Ordinary commands are taken to succeed; what follows a test or an `||` may or may not run.
    fn run_chain(&mut self, first: &Statement, rest: &[(AndOr, Statement)]) {
        self.run_statement(first);
        let mut previous = first;
        let mut skipped = Vec::new();
        for (operator, statement) in rest {
            if *operator == AndOr::Or && is_jump(statement) {
                self.shell.cwd_on_failure = None;
            } else if *operator == AndOr::Or || is_test(previous) {
                let mut before = self.shell.clone();
                before.cwd = before.cwd_on_failure.take().unwrap_or(before.cwd);
                skipped.push(before);
                self.branches += 1;
            }
            self.run_statement(statement);
            previous = statement;
        }
        self.branches -= skipped.len();
        for before in skipped {
            self.merge(before);
        }
    }

    fn run_case(&mut self, subject: &Word, arms: &[(Vec<Word>, Block)]) {
        let subject = self.expand_text(subject);
        // What the subject can be, less what an earlier arm is sure to take.
        let mut left = self.holes.alternatives(&subject);
        let mut outcomes = Vec::new();
        let mut is_sure = true;
        for (patterns, body) in arms {
            let patterns: Vec<String> = patterns.iter().map(|pattern| self.expand_pattern(pattern)).collect();
            let is_decidable = |text: &String| holes::is_exact(text) && patterns.iter().all(|it| holes::is_known(it));
            let is_taken = |text: &String| patterns.iter().any(|it| word_matches(&holes::as_glob(it), text));
            let count = left.len();
            left.retain(|text| !(is_decidable(text) && is_taken(text)));
            if left.is_empty() && is_sure {
                return self.run_block(body);
            }
            if left.len() < count || !left.iter().all(is_decidable) {
                outcomes.push(self.branch(|cx| cx.run_block(body)));
                is_sure = false;
            }
            if left.is_empty() {
                break;
            }
        }
        for outcome in outcomes {
            self.merge(outcome);
        }
    }

    fn run_simple(&mut self, assignments: &[Assignment], words: &[String]) {
        if words.is_empty() {
            return assignments.iter().for_each(|assignment| self.assign(assignment));
        }
        let exported = self.shell.exported.clone();
        let hidden: Vec<_> =
            assignments.iter().map(|it| (&it.name, self.shell.variables.get(&it.name).cloned())).collect();
        for assignment in assignments {
            self.assign(assignment);
            self.export_assigned(&assignment.name);
        }
        for choice in self.holes.alternatives(&words.join(&SPLIT.to_string())) {
            let words = choice.split(SPLIT).map(str::to_owned).skip_while(String::is_empty);
            self.run_words(&words.collect::<Vec<_>>());
        }
        if !assignments.is_empty() {
            for (name, value) in hidden {
                self.shell.restore(name, value);
            }
            self.shell.exported = exported;
        }
    }

    fn run_words(&mut self, words: &[String]) {
        let Some((name, arguments)) = words.split_first() else { return };
        if let Some(body) = self.shell.functions.get(name).cloned() {
            self.call_function(name, &body, arguments);
        } else if let Some(alias) = self.shell.aliases.get(name).cloned().filter(|_| !self.is_inside(name)) {
            let line: Vec<String> =
                std::iter::once(alias).chain(arguments.iter().map(|word| shell_quote(word))).collect();
            self.via(name, |cx| cx.run_text(&line.join(" ")));
        } else {
            self.run_program(words);
        }
    }

    fn call_function(&mut self, name: &str, body: &Statement, arguments: &[String]) {
        let size_of_arguments = size_of_words(arguments);
        let running: Vec<CallFrame> = self.shell.calls.iter().filter(|it| it.name == name).cloned().collect();
        if running.first().is_some_and(|first| self.shell.forks > first.forks && self.branches == first.branches) {
            self.effect(EffectKind::Attack, name, Facts::NONE.technique(Technique::ForkBomb));
        }
        // One level of recursion shows what it does with new arguments. More follow while it works through them.
        if matches!(&running[..], [_, .., last] if size_of_arguments >= last.size_of_arguments || arguments.is_empty())
        {
            return;
        }
        let outer = (self.shell.arguments.clone(), self.shell.possible_shifts);
        let hidden = std::mem::take(&mut self.shell.hidden);
        self.shell.set_arguments(arguments);
        let forks = self.shell.forks;
        let branches = self.branches;
        self.shell.calls.push(CallFrame { name: name.to_owned(), forks, branches, size_of_arguments });
        self.catching_jumps(ControlFlow::Return, |cx| cx.via(name, |cx| cx.run_statement(body)));
        self.shell.calls.pop();
        (self.shell.arguments, self.shell.possible_shifts) = outer;
        for (name, value) in std::mem::replace(&mut self.shell.hidden, hidden).into_iter().rev() {
            self.shell.restore(&name, value);
        }
    }
}

fn program_of(statement: &Statement) -> Option<&str> {
    match &statement.command {
        Command::Simple { words, .. } => match words.first()?.first()? {
            Part::Bare(name) | Part::Literal(name) => Some(name),
            _ => None,
        },
        Command::Pipeline(block) | Command::Group(block) => program_of(block.last()?),
        _ => None,
    }
}

fn is_test(statement: &Statement) -> bool {
    statement.is_negated
        || matches!(statement.command, Command::Test(_))
        || program_of(statement).is_some_and(|program| TESTS.contains(&program))
}

fn is_jump(statement: &Statement) -> bool {
    matches!(program_of(statement), Some("exit" | "return" | "break"))
}
