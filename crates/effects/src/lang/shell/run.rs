//! Walks a script. Every branch is taken, since any of them might be.
//!
//! A statement is expanded, redirected and run in that order. Its paths are forked and joined by
//! [`crate::state::flow`].

use interlock_core::facts::{Facts, Gap, Technique};
use interlock_core::{Dialect, EffectKind};

use super::assign::export_assigned;
use super::descriptors::print_error;
use super::expand::{expand_all, expand_pattern, expand_text};
use super::fields::SPLIT;
use super::loops::{run_for, run_while};
use super::lower::MAX_SCRIPT_LENGTH;
use super::past_limit::scan_past_limit;
use super::tree::{AndOr, Assignment, Block, Command, Part, Statement, Word};
use super::{assign, builtins, conditions, descriptors, lower, processes};
use crate::context::{Context, size_of_words};
use crate::files;
use crate::lang::shell::jumps;
use crate::lang::shell::tree::Presence;
use crate::programs::launch;
use crate::state::definitions::FunctionBody;
use crate::state::flow;
use crate::state::shell::CallFrame;
use crate::value::{Glob, Join, SymStr, SymString, holes, sym};

/// Programs that are run for their status, so that what follows their `&&` may well not run.
const TESTS: &[&str] = &[
    "[", "test", "false", "grep", "rg", "cmp", "diff", "command", "which", "type", "ls", "pgrep",
];

/// What a word or an operator costs once it is parsed, in bytes.
const PARSED_PIECE: usize = 128;

pub fn run_agents_command(cx: &mut Context, command: &str) {
    // Enough to show that it passes the limit, so that the rest is never copied.
    run_text(
        cx,
        &SymString::from_outside(&command[..command.ceil_char_boundary(MAX_SCRIPT_LENGTH + 1)]),
    );
    if command.len() > MAX_SCRIPT_LENGTH {
        scan_past_limit(cx, command, SymString::from_outside);
    }
}

/// Runs text as shell code in the present shell.
pub fn run_text(cx: &mut Context, text: &SymStr) {
    let text = files::inline_files(cx, text);
    let alternatives = cx.holes.alternatives(&text);
    flow::one_of(cx, alternatives, |cx, text| run_script_text(cx, &text));
}

fn run_script_text(cx: &mut Context, text: &SymStr) {
    let script = lower::bounded(text);
    if !cx.charge(script.text.len() + script.pieces * PARSED_PIECE) {
        return;
    }
    let (block, problems) = lower::parse(script.text, cx.state.shell.dialect);
    let problems = script
        .limit
        .map(|limit| (Gap::Limit, limit))
        .into_iter()
        .chain(problems);
    let mut is_cut = false;
    // The first problem usually causes the rest.
    for (gap, problem) in problems.take(1) {
        let place = cx
            .recorder
            .wrapper()
            .map_or(SymString::new(), |wrapper| sym!["in ", wrapper, ", "]);
        cx.recorder
            .gap(gap, &(place + SymString::from_outside(&problem)));
        is_cut = gap == Gap::Limit;
        // Whatever could not be parsed may hide where the code came from.
        launch::record_foreign_code(cx, text);
    }
    run_block(cx, &block);
    // A longer text may end in the middle of a command.
    if (is_cut || cx.budget.is_out_of_steps()) && text.len() <= MAX_SCRIPT_LENGTH {
        scan_past_limit(cx, text, |command| SymStr::from_encoded(command).to_owned());
    }
}

pub fn run_traps(cx: &mut Context) {
    for trap in std::mem::take(&mut cx.state.shell.traps) {
        cx.via(sym("trap"), |cx| run_text(cx, &trap));
    }
}

pub(super) fn run_block(cx: &mut Context, block: &Block) {
    let mut stored = None;
    for jobs_and_next in block.split_inclusive(|statement| !statement.in_background) {
        let are_awaited = jobs_and_next.last().is_some_and(waits_for_all_jobs);
        for statement in jobs_and_next {
            stored = conditions::keep_status(cx, statement, stored);
            if are_awaited {
                run_to_its_end(cx, statement);
            } else {
                run_statement(cx, statement);
            }
            cx.flow.tested_status = None;
        }
    }
}

fn waits_for_all_jobs(statement: &Statement) -> bool {
    let Command::Simple { words, .. } = &statement.command else {
        return false;
    };
    let is_wait = |word: &Word| matches!(&word[..], [Part::Bare(name)] if name == "wait");
    !statement.in_background && matches!(&words[..], [word] if is_wait(word))
}

fn run_statement(cx: &mut Context, statement: &Statement) {
    cx.recorder.stakes.has_background |= statement.in_background;
    run_to_its_end(cx, statement);
}

fn run_to_its_end(cx: &mut Context, statement: &Statement) {
    flow::ignore_status(cx);
    if !cx.step() {
        return;
    }
    // Text that was parsed again has spans of its own, which mean nothing in the agent's command.
    let is_within_last = cx
        .recorder
        .span
        .as_ref()
        .is_none_or(|last| last.start <= statement.span.start);
    if cx.recorder.wrapper().is_none() && is_within_last {
        cx.recorder.span = Some(statement.span.clone());
    }
    if statement.in_background {
        flow::maybe(cx, |cx| {
            processes::subshell(cx, |cx| {
                cx.state.shell.forks += 1;
                run_redirected(cx, statement);
            })
        });
    } else if statement.is_negated {
        let failed = flow::test(cx, |cx| run_redirected(cx, statement));
        let succeeded = std::mem::replace(&mut cx.state, failed);
        flow::add_failure(cx, Some(succeeded));
    } else {
        run_redirected(cx, statement);
        // A compound command has applied `set -e` to its own parts.
        let has_own_status = matches!(
            statement.command,
            Command::Simple { .. }
                | Command::Subshell(_)
                | Command::Pipeline(_)
                | Command::Test { .. }
        );
        if has_own_status && cx.state.shell.stops_on_error && !cx.flow.enclosing.is_status_tested {
            flow::exit_on_failure(cx);
        }
    }
}

fn run_redirected(cx: &mut Context, statement: &Statement) {
    let streams = cx.state.shell.streams.clone();
    // Words are expanded before the redirects take effect.
    let words = match &statement.command {
        Command::Simple { words, .. } => expand_all(cx, words),
        _ => Vec::new(),
    };
    if cx.state.shell.traces {
        print_error(cx, &words.concatenated());
    }
    let mut before_failed_redirect = None;
    for redirect in &statement.redirects {
        before_failed_redirect = before_failed_redirect.or(descriptors::redirect(cx, redirect));
    }
    match &statement.command {
        Command::Simple { .. } if words == ["exec"] => return,
        Command::Simple { assignments, .. } => run_simple(cx, assignments, &words),
        command => run_compound(cx, command),
    }
    conditions::follow(cx, statement);
    if let Some(before) = before_failed_redirect {
        flow::may_have_failed(cx, &before);
    }
    flow::on_both_paths(cx, |state| state.shell.streams = streams.clone());
}

fn run_compound(cx: &mut Context, command: &Command) {
    match command {
        Command::Simple { .. } => {}
        Command::Declare {
            keyword,
            assignments,
            words,
        } => assign::declare(cx, keyword, assignments, words),
        Command::Pipeline(stages) => run_pipeline(cx, stages),
        Command::Chain { first, rest } => run_chain(cx, first, rest),
        Command::Group(body) => run_block(cx, body),
        Command::Subshell(body) => processes::subshell(cx, |cx| run_block(cx, body)),
        Command::If(arms) => run_if(cx, arms),
        Command::For {
            variable,
            words,
            body,
        } => flow::in_loop(cx, |cx| run_for(cx, variable, words.as_deref(), body)),
        Command::While { condition, body } => {
            flow::in_loop(cx, |cx| run_while(cx, condition, body))
        }
        Command::Case {
            subject,
            arms,
            falls_through: false,
        } => run_case(cx, subject, arms),
        Command::Case {
            subject,
            arms,
            falls_through: true,
        } => run_case_with_fall_through(cx, subject, arms),
        Command::Function { names, body } => {
            for name in names {
                cx.state
                    .shell
                    .functions
                    .define(name, FunctionBody(body.clone()));
            }
        }
        Command::Test {
            words, on_success, ..
        } => run_test(cx, words, *on_success),
    }
}

fn run_pipeline(cx: &mut Context, stages: &[Statement]) {
    let mut input: Option<SymString> = None;
    for (index, stage) in stages.iter().enumerate() {
        let run = |cx: &mut Context| {
            cx.state.shell.forks += 1;
            if let Some(text) = &input {
                descriptors::feed(cx, text);
            }
            run_statement(cx, stage);
        };
        if index + 1 == stages.len() {
            run_last_stage(cx, run);
        } else {
            // It runs beside the later stages, and its status is not the pipeline's.
            let mut output = SymString::new();
            flow::maybe(cx, |cx| output = descriptors::capture(cx, run));
            input = Some(output);
        }
    }
}

fn run_last_stage(cx: &mut Context, run: impl Fn(&mut Context)) {
    let in_this_shell = |cx: &mut Context| {
        let streams = cx.state.shell.streams.clone();
        let forks = cx.state.shell.forks;
        run(cx);
        flow::on_both_paths(cx, |state| {
            state.shell.streams = streams.clone();
            state.shell.forks = forks;
        });
    };
    if cx.state.shell.dialect == Dialect::Zsh {
        in_this_shell(cx);
    } else if cx.state.shell.may_keep_last_stage {
        let kept = flow::on_fork(cx, in_this_shell);
        let forked = flow::on_fork(cx, |cx| processes::subshell(cx, &run));
        flow::join_outcomes(cx, vec![kept, forked]);
    } else {
        processes::subshell(cx, &run);
    }
}

/// `&&` goes on from success and `||` from failure. The other path skips the command.
fn run_chain(cx: &mut Context, first: &Statement, rest: &[(AndOr, Statement)]) {
    let outer_branches = cx.flow.branches;
    let start = cx.state.fork();
    flow::with_status_tested(cx, |cx| run_statement(cx, first));
    let mut previous = first;
    for (index, (operator, statement)) in rest.iter().enumerate() {
        let is_conditional = match operator {
            AndOr::And => is_test(previous),
            AndOr::Or => !is_jump(statement),
        };
        cx.flow.branches += usize::from(is_conditional);
        let run = |cx: &mut Context| {
            if index + 1 == rest.len() {
                run_statement(cx, statement);
            } else {
                flow::with_status_tested(cx, |cx| run_statement(cx, statement));
            }
        };
        let failed = flow::take_failure(cx);
        match operator {
            AndOr::And => {
                run(cx);
                flow::add_failure(cx, failed);
            }
            AndOr::Or => {
                let succeeded = flow::skipped(cx);
                cx.state = failed.unwrap_or_else(|| flow::partly_done(cx, &start));
                let recovered = flow::on_fork(cx, run);
                flow::join_outcomes(cx, vec![succeeded, recovered]);
            }
        }
        previous = statement;
    }
    cx.flow.branches = outer_branches;
}

fn run_if(cx: &mut Context, arms: &[(Block, Block)]) {
    let mut outcomes = Vec::new();
    for (condition, body) in arms {
        if condition.is_empty() {
            outcomes.push(flow::branch(cx, |cx| run_block(cx, body)));
            return flow::join_outcomes(cx, outcomes);
        }
        let failed = flow::test(cx, |cx| run_block(cx, condition));
        outcomes.push(flow::branch(cx, |cx| run_block(cx, body)));
        cx.state = failed;
    }
    outcomes.push(flow::skipped(cx));
    flow::join_outcomes(cx, outcomes);
}

fn run_case(cx: &mut Context, subject: &Word, arms: &[(Vec<Word>, Block)]) {
    let subject = expand_text(cx, subject);
    // What the subject can be, less what an earlier arm is sure to take.
    let mut left = cx.holes.alternatives(&subject);
    let mut outcomes = Vec::new();
    let mut is_sure = true;
    for (patterns, body) in arms {
        let patterns: Vec<SymString> = patterns
            .iter()
            .map(|pattern| expand_pattern(cx, pattern))
            .collect();
        let is_decidable =
            |text: &SymString| text.is_exact() && patterns.iter().all(|it| it.is_known());
        let is_taken =
            |text: &SymString| patterns.iter().any(|it| Glob::unquoted(it).matches(text));
        let count = left.len();
        left.retain(|text| !(is_decidable(text) && is_taken(text)));
        let takes_all = patterns.iter().all(|it| it.chars().eq([holes::STAR]));
        if left.is_empty() && is_sure {
            return run_block(cx, body);
        }
        if left.len() < count || !left.iter().all(is_decidable) {
            outcomes.push(flow::branch(cx, |cx| run_block(cx, body)));
            is_sure = false;
        }
        if left.is_empty() || takes_all {
            return flow::join_outcomes(cx, outcomes);
        }
    }
    outcomes.push(flow::skipped(cx));
    flow::join_outcomes(cx, outcomes);
}

/// Any arm may follow any earlier one.
fn run_case_with_fall_through(cx: &mut Context, subject: &Word, arms: &[(Vec<Word>, Block)]) {
    expand_text(cx, subject);
    for (patterns, body) in arms {
        for pattern in patterns {
            flow::maybe(cx, |cx| {
                expand_pattern(cx, pattern);
            });
        }
        let outcomes = vec![
            flow::branch(cx, |cx| run_block(cx, body)),
            flow::skipped(cx),
        ];
        flow::join_outcomes(cx, outcomes);
    }
}

fn run_test(cx: &mut Context, words: &[Word], on_success: Option<Presence>) {
    let mut operands = Vec::new();
    for word in words {
        if operands.is_empty() {
            operands.push(expand_text(cx, word));
        } else {
            // An `&&` or `||` inside the test may skip it.
            flow::maybe(cx, |cx| operands.push(expand_text(cx, word)));
        }
    }
    builtins::note_tested(cx, &operands, on_success);
}

fn run_simple(cx: &mut Context, assignments: &[Assignment], words: &[SymString]) {
    if words.is_empty() {
        cx.flow.has_fallible_substitution = false;
        for assignment in assignments {
            assign::assign(cx, assignment);
        }
        // Its status is that of its last substitution.
        if cx.flow.has_fallible_substitution {
            flow::add_failure(cx, Some(cx.state.fork()));
        }
        return;
    }
    let exported = cx.state.shell.exported.clone();
    let hidden: Vec<_> = assignments
        .iter()
        .map(|it| {
            (
                &it.name,
                cx.state.shell.variables.get(it.name.as_str()).cloned(),
            )
        })
        .collect();
    for assignment in assignments {
        assign::assign(cx, assignment);
        export_assigned(cx, &assignment.name);
    }
    let choices = cx
        .holes
        .alternatives(&words.join_with(SymString::from_letter(SPLIT)));
    flow::one_of(cx, choices, |cx, choice| {
        let words = choice
            .split(SPLIT)
            .filter(|word| *word != holes::UNSET)
            .map(SymStr::to_owned)
            .skip_while(|text| text.is_empty());
        run_words(cx, &words.collect::<Vec<_>>());
    });
    if !assignments.is_empty() {
        flow::on_both_paths(cx, |state| {
            for (name, value) in &hidden {
                state.shell.restore(name, value.clone());
            }
            state.shell.exported = exported.clone();
        });
    }
}

fn run_words(cx: &mut Context, words: &[SymString]) {
    let Some((name, arguments)) = words.split_first() else {
        return;
    };
    let functions = cx.state.shell.functions.meanings(name);
    flow::one_of(cx, functions, |cx, function| match function {
        Some(FunctionBody(body)) => call_function(cx, name, &body, arguments),
        None => run_alias_or_program(cx, name, words),
    });
}

fn run_alias_or_program(cx: &mut Context, name: &SymStr, words: &[SymString]) {
    let arguments = &words[1..];
    let mut aliases = cx.state.shell.aliases.meanings(name);
    if aliases != [None] && cx.recorder.is_inside(name) {
        aliases = vec![None];
    }
    flow::one_of(cx, aliases, |cx, alias| match alias {
        Some(alias) => {
            let line: Vec<SymString> = std::iter::once(alias)
                .chain(arguments.iter().map(|word| word.shell_quoted()))
                .collect();
            cx.via(name, |cx| run_text(cx, &line.join_with(" ")));
        }
        None => {
            launch::run_program(cx, words);
            jumps::follow(cx, name, arguments);
        }
    });
}

fn call_function(cx: &mut Context, name: &SymStr, body: &Statement, arguments: &[SymString]) {
    let size_of_arguments = size_of_words(arguments);
    let running: Vec<CallFrame> = cx
        .state
        .shell
        .calls
        .iter()
        .filter(|it| it.name == name.as_str())
        .cloned()
        .collect();
    if running.first().is_some_and(|first| {
        cx.state.shell.forks > first.forks && cx.flow.branches == first.branches
    }) {
        cx.recorder.effect(
            EffectKind::Attack,
            name,
            Facts::NONE.technique(Technique::ForkBomb),
        );
    }
    // One level of recursion shows what it does with new arguments. More follow while it works
    // through them.
    if matches!(&running[..], [_, .., last] if size_of_arguments >= last.size_of_arguments || arguments.is_empty())
    {
        return;
    }
    let outer_arguments = cx.state.shell.arguments.clone();
    let outer_shifts = cx.state.shell.possible_shifts;
    let hidden = std::mem::take(&mut cx.state.shell.hidden);
    cx.state.shell.set_arguments(arguments);
    let forks = cx.state.shell.forks;
    let branches = cx.flow.branches;
    cx.state.shell.calls.push(CallFrame {
        name: name.as_str().to_owned(),
        forks,
        branches,
        size_of_arguments,
    });
    flow::in_function(cx, |cx| cx.via(name, |cx| run_statement(cx, body)));
    flow::on_both_paths(cx, |state| {
        let shell = &mut state.shell;
        shell.calls.pop();
        shell.arguments = outer_arguments.clone();
        shell.possible_shifts = outer_shifts;
        for (name, value) in std::mem::replace(&mut shell.hidden, hidden.clone())
            .into_iter()
            .rev()
        {
            shell.restore(&name, value);
        }
    });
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
        || matches!(statement.command, Command::Test { .. })
        || program_of(statement).is_some_and(|program| TESTS.contains(&program))
}

fn is_jump(statement: &Statement) -> bool {
    matches!(program_of(statement), Some("exit" | "return" | "break"))
}
