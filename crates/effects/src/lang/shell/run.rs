//! Walks a script. Every branch is taken, since any of them might be.

use interlock_core::facts::{Facts, Gap, Technique};
use interlock_core::{Dialect, EffectKind};

use super::fields::SPLIT;
use super::lower::MAX_SCRIPT_LENGTH;
use super::tree::{AndOr, Assignment, Block, Command, Part, Statement, Word};
use super::{builtins, lower};
use crate::context::{Context, size_of_words};
use crate::lang::shell::jumps;
use crate::state::definitions::FunctionBody;
use crate::state::flow;
use crate::state::shell::CallFrame;
use crate::value::{Glob, Join, SymStr, SymString, holes, sym};

/// Programs that are run for their status, so that what follows their `&&` may well not run.
const TESTS: &[&str] = &["[", "test", "false", "grep", "rg", "cmp", "diff", "command", "which", "type", "ls", "pgrep"];

/// What a word or an operator costs once it is parsed, in bytes.
const PARSED_PIECE: usize = 128;

impl Context<'_> {
    pub fn run_agents_command(&mut self, command: &str) {
        // Enough to show that it passes the limit, so that the rest is never copied.
        self.run_text(&SymString::from_outside(&command[..command.ceil_char_boundary(MAX_SCRIPT_LENGTH + 1)]));
        if command.len() > MAX_SCRIPT_LENGTH {
            self.scan_past_limit(command, SymString::from_outside);
        }
    }

    /// Runs text as shell code in the present shell.
    pub fn run_text(&mut self, text: &SymStr) {
        let text = self.inline_files(text);
        let alternatives = self.holes.alternatives(&text);
        flow::one_of(self, alternatives, |cx, text| cx.run_script_text(&text));
    }

    fn run_script_text(&mut self, text: &SymStr) {
        let script = lower::bounded(&text);
        if !self.charge(script.text.len() + script.pieces * PARSED_PIECE) {
            return;
        }
        let (block, problems) = lower::parse(script.text, self.state.shell.dialect);
        let problems = script.limit.map(|limit| (Gap::Limit, limit)).into_iter().chain(problems);
        let mut is_cut = false;
        // The first problem usually causes the rest.
        for (gap, problem) in problems.take(1) {
            let place = self.wrapper().map_or(SymString::new(), |wrapper| sym!["in ", wrapper, ", "]);
            self.gap(gap, &(place + SymString::from_outside(&problem)));
            is_cut = gap == Gap::Limit;
            // Whatever could not be parsed may hide where the code came from.
            self.record_foreign_code(&text);
        }
        self.run_block(&block);
        // A longer text may end in the middle of a command.
        if (is_cut || self.is_out_of_steps()) && text.len() <= MAX_SCRIPT_LENGTH {
            self.scan_past_limit(text, |command| SymStr::from_encoded(command).to_owned());
        }
    }

    pub fn run_traps(&mut self) {
        for trap in std::mem::take(&mut self.state.shell.traps) {
            self.via(sym("trap"), |cx| cx.run_text(&trap));
        }
    }

    pub(super) fn run_block(&mut self, block: &Block) {
        for statement in block {
            self.run_statement(statement);
        }
    }

    fn run_statement(&mut self, statement: &Statement) {
        flow::ignore_status(self);
        if !self.step() {
            return;
        }
        // Text that was parsed again has spans of its own, which mean nothing in the agent's command.
        let is_within_last = self.span.as_ref().is_none_or(|last| last.start <= statement.span.start);
        if self.wrapper().is_none() && is_within_last {
            self.span = Some(statement.span.clone());
        }
        if statement.in_background {
            flow::maybe(self, |cx| {
                cx.subshell(|cx| {
                    cx.state.shell.forks += 1;
                    cx.run_redirected(statement);
                })
            });
        } else if statement.is_negated {
            let failed = flow::test(self, |cx| cx.run_redirected(statement));
            let succeeded = std::mem::replace(&mut self.state, failed);
            flow::add_failure(self, Some(succeeded));
        } else {
            self.run_redirected(statement);
            // A compound command has applied `set -e` to its own parts.
            let has_own_status = matches!(
                statement.command,
                Command::Simple { .. } | Command::Subshell(_) | Command::Pipeline(_) | Command::Test(_)
            );
            if has_own_status && self.state.shell.stops_on_error && !self.flow.enclosing.is_status_tested {
                flow::exit_on_failure(self);
            }
        }
    }

    fn run_redirected(&mut self, statement: &Statement) {
        let streams = self.state.shell.streams.clone();
        // Words are expanded before the redirects take effect.
        let words = match &statement.command {
            Command::Simple { words, .. } => self.expand_all(words),
            _ => Vec::new(),
        };
        if self.state.shell.traces {
            self.print_error(&words.concatenated());
        }
        let mut before_failed_redirect = None;
        for redirect in &statement.redirects {
            before_failed_redirect = before_failed_redirect.or(self.redirect(redirect));
        }
        match &statement.command {
            Command::Simple { .. } if words == ["exec"] => return,
            Command::Simple { assignments, .. } => self.run_simple(assignments, &words),
            command => self.run_compound(command),
        }
        if let Some(before) = before_failed_redirect {
            flow::may_have_failed(self, &before);
        }
        flow::on_both_paths(self, |state| state.shell.streams = streams.clone());
    }

    fn run_compound(&mut self, command: &Command) {
        match command {
            Command::Simple { .. } => {}
            Command::Declare { keyword, assignments, words } => self.declare(keyword, assignments, words),
            Command::Pipeline(stages) => self.run_pipeline(stages),
            Command::Chain { first, rest } => self.run_chain(first, rest),
            Command::Group(body) => self.run_block(body),
            Command::Subshell(body) => self.subshell(|cx| cx.run_block(body)),
            Command::If(arms) => self.run_if(arms),
            Command::For { variable, words, body } => {
                flow::in_loop(self, |cx| cx.run_for(variable, words.as_deref(), body))
            }
            Command::While { condition, body } => flow::in_loop(self, |cx| cx.run_while(condition, body)),
            Command::Case { subject, arms } => self.run_case(subject, arms),
            Command::Function { names, body } => {
                for name in names {
                    self.state.shell.functions.define(name, FunctionBody(body.clone()));
                }
            }
            Command::Test(words) => {
                let operands: Vec<SymString> = words.iter().map(|word| self.expand_text(word)).collect();
                builtins::note_tested(self, &operands);
                flow::add_failure(self, Some(self.state.fork()));
            }
        }
    }

    fn run_pipeline(&mut self, stages: &[Statement]) {
        let mut input: Option<SymString> = None;
        for (index, stage) in stages.iter().enumerate() {
            let run = |cx: &mut Context| {
                cx.state.shell.forks += 1;
                for text in input.iter() {
                    cx.feed(text);
                }
                cx.run_statement(stage);
            };
            if index + 1 == stages.len()
                && (self.state.shell.keeps_last_stage || self.state.shell.dialect == Dialect::Zsh)
            {
                let streams = self.state.shell.streams.clone();
                let forks = self.state.shell.forks;
                run(self);
                flow::on_both_paths(self, |state| {
                    state.shell.streams = streams.clone();
                    state.shell.forks = forks;
                });
            } else if index + 1 == stages.len() {
                self.subshell(run);
            } else {
                // It runs beside the later stages, and its status is not the pipeline's.
                let mut output = SymString::new();
                flow::maybe(self, |cx| output = cx.capture(run));
                input = Some(output);
            }
        }
    }

    /// `&&` goes on from success and `||` from failure. The other path skips the command.
    fn run_chain(&mut self, first: &Statement, rest: &[(AndOr, Statement)]) {
        let outer_branches = self.flow.branches;
        let start = self.state.fork();
        flow::with_status_tested(self, |cx| cx.run_statement(first));
        let mut previous = first;
        for (index, (operator, statement)) in rest.iter().enumerate() {
            let is_conditional = match operator {
                AndOr::And => is_test(previous),
                AndOr::Or => !is_jump(statement),
            };
            self.flow.branches += usize::from(is_conditional);
            let run = |cx: &mut Context| {
                if index + 1 == rest.len() {
                    cx.run_statement(statement);
                } else {
                    flow::with_status_tested(cx, |cx| cx.run_statement(statement));
                }
            };
            let failed = flow::take_failure(self);
            match operator {
                AndOr::And => {
                    run(self);
                    flow::add_failure(self, failed);
                }
                AndOr::Or => {
                    let succeeded = flow::skipped(self);
                    self.state = failed.unwrap_or_else(|| flow::partly_done(self, &start));
                    let recovered = flow::on_fork(self, run);
                    flow::join_outcomes(self, vec![succeeded, recovered]);
                }
            }
            previous = statement;
        }
        self.flow.branches = outer_branches;
    }

    fn run_if(&mut self, arms: &[(Block, Block)]) {
        let mut outcomes = Vec::new();
        for (condition, body) in arms {
            if condition.is_empty() {
                outcomes.push(flow::branch(self, |cx| cx.run_block(body)));
                return flow::join_outcomes(self, outcomes);
            }
            let failed = flow::test(self, |cx| cx.run_block(condition));
            outcomes.push(flow::branch(self, |cx| cx.run_block(body)));
            self.state = failed;
        }
        outcomes.push(flow::skipped(self));
        flow::join_outcomes(self, outcomes);
    }

    fn run_case(&mut self, subject: &Word, arms: &[(Vec<Word>, Block)]) {
        let subject = self.expand_text(subject);
        // What the subject can be, less what an earlier arm is sure to take.
        let mut left = self.holes.alternatives(&subject);
        let mut outcomes = Vec::new();
        let mut is_sure = true;
        for (patterns, body) in arms {
            let patterns: Vec<SymString> = patterns.iter().map(|pattern| self.expand_pattern(pattern)).collect();
            let is_decidable = |text: &SymString| text.is_exact() && patterns.iter().all(|it| it.is_known());
            let is_taken = |text: &SymString| patterns.iter().any(|it| Glob::unquoted(it).matches(text));
            let count = left.len();
            left.retain(|text| !(is_decidable(text) && is_taken(text)));
            let takes_all = patterns.iter().all(|it| it.chars().eq([holes::STAR]));
            if left.is_empty() && is_sure {
                return self.run_block(body);
            }
            if left.len() < count || !left.iter().all(is_decidable) {
                outcomes.push(flow::branch(self, |cx| cx.run_block(body)));
                is_sure = false;
            }
            if left.is_empty() || takes_all {
                return flow::join_outcomes(self, outcomes);
            }
        }
        outcomes.push(flow::skipped(self));
        flow::join_outcomes(self, outcomes);
    }

    fn run_simple(&mut self, assignments: &[Assignment], words: &[SymString]) {
        if words.is_empty() {
            self.flow.has_fallible_substitution = false;
            for assignment in assignments {
                self.assign(assignment);
            }
            // Its status is that of its last substitution.
            if self.flow.has_fallible_substitution {
                flow::add_failure(self, Some(self.state.fork()));
            }
            return;
        }
        let exported = self.state.shell.exported.clone();
        let hidden: Vec<_> = assignments
            .iter()
            .map(|it| (&it.name, self.state.shell.variables.get(it.name.as_str()).cloned()))
            .collect();
        for assignment in assignments {
            self.assign(assignment);
            self.export_assigned(&assignment.name);
        }
        let choices = self.holes.alternatives(&words.join_with(&SymString::from_letter(SPLIT)));
        flow::one_of(self, choices, |cx, choice| {
            let words = choice.split(SPLIT).map(SymStr::to_owned).skip_while(|text| text.is_empty());
            cx.run_words(&words.collect::<Vec<_>>());
        });
        if !assignments.is_empty() {
            flow::on_both_paths(self, |state| {
                for (name, value) in &hidden {
                    state.shell.restore(name, value.clone());
                }
                state.shell.exported = exported.clone();
            });
        }
    }

    fn run_words(&mut self, words: &[SymString]) {
        let Some((name, arguments)) = words.split_first() else { return };
        let functions = self.state.shell.functions.meanings(name);
        flow::one_of(self, functions, |cx, function| match function {
            Some(FunctionBody(body)) => cx.call_function(name, &body, arguments),
            None => cx.run_alias_or_program(name, words),
        });
    }

    fn run_alias_or_program(&mut self, name: &SymStr, words: &[SymString]) {
        let arguments = &words[1..];
        let mut aliases = self.state.shell.aliases.meanings(name);
        if aliases != [None] && self.is_inside(name) {
            aliases = vec![None];
        }
        flow::one_of(self, aliases, |cx, alias| match alias {
            Some(alias) => {
                let line: Vec<SymString> =
                    std::iter::once(alias).chain(arguments.iter().map(|word| word.shell_quoted())).collect();
                cx.via(name, |cx| cx.run_text(&line.join_with(" ")));
            }
            None => {
                cx.run_program(words);
                jumps::follow(cx, name, arguments);
            }
        });
    }

    fn call_function(&mut self, name: &SymStr, body: &Statement, arguments: &[SymString]) {
        let size_of_arguments = size_of_words(arguments);
        let running: Vec<CallFrame> =
            self.state.shell.calls.iter().filter(|it| it.name == name.as_str()).cloned().collect();
        if running
            .first()
            .is_some_and(|first| self.state.shell.forks > first.forks && self.flow.branches == first.branches)
        {
            self.effect(EffectKind::Attack, name, Facts::NONE.technique(Technique::ForkBomb));
        }
        // One level of recursion shows what it does with new arguments. More follow while it works through them.
        if matches!(&running[..], [_, .., last] if size_of_arguments >= last.size_of_arguments || arguments.is_empty())
        {
            return;
        }
        let outer_arguments = self.state.shell.arguments.clone();
        let outer_shifts = self.state.shell.possible_shifts;
        let hidden = std::mem::take(&mut self.state.shell.hidden);
        self.state.shell.set_arguments(arguments);
        let forks = self.state.shell.forks;
        let branches = self.flow.branches;
        self.state.shell.calls.push(CallFrame { name: name.as_str().to_owned(), forks, branches, size_of_arguments });
        flow::in_function(self, |cx| cx.via(name, |cx| cx.run_statement(body)));
        flow::on_both_paths(self, |state| {
            let shell = &mut state.shell;
            shell.calls.pop();
            shell.arguments = outer_arguments.clone();
            shell.possible_shifts = outer_shifts;
            for (name, value) in std::mem::replace(&mut shell.hidden, hidden.clone()).into_iter().rev() {
                shell.restore(&name, value);
            }
        });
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
