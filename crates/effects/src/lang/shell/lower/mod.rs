//! From the parser's tree to ours. Where the parser is known to drop code, the text is parsed again
//! or made a gap.

mod arithmetic;
mod bounds;
mod plain_commands;
mod scan;
mod word;

use std::ops::Range;
use std::rc::Rc;

use interlock_core::Dialect;
use interlock_core::facts::Gap;
use shuck_parser::parser::Parser;
use shuck_parser::{ShellDialect, ShellProfile};

use super::tree::{
    AndOr, Assignment, Block, Command, Element, Part, Redirect, RedirectKind, Statement, Value,
    Word,
};
use crate::lang::shell::conditions::Condition;
use crate::lang::shell::tree::Presence;
use ::shuck_ast as ast;

pub use self::arithmetic::assigned_in;
pub use self::bounds::{MAX_SCRIPT_LENGTH, bounded};
pub use self::plain_commands::last_commands;

/// The parser's own ceiling.
const PARSER_DEPTH: usize = 100;
const PARSER_FUEL: usize = 2_000_000;
/// Commands at the start of a script that the parser gave up on.
const MAX_SALVAGED: usize = 1000;
/// Texts parsed again inside one another.
const MAX_REPARSES: usize = 8;

pub type Problems = Vec<(Gap, String)>;

/// As much of the script as could be parsed, and what could not.
pub fn parse(source: &str, dialect: Dialect) -> (Block, Problems) {
    let mut lowering = Lowering {
        source,
        dialect,
        reparses: 0,
        problems: Vec::new(),
    };
    (lowering.script(), lowering.problems)
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

/// A command that may not run, as an `if` with a condition that cannot be told.
fn optional(command: Command, span: Range<usize>) -> Command {
    let statement = |command| Statement {
        command,
        redirects: Vec::new(),
        in_background: false,
        is_negated: false,
        span: span.clone(),
        word_spans: Vec::new(),
    };
    let condition = statement(Command::Test {
        words: Vec::new(),
        on_success: None,
        condition: None,
    });
    Command::If(vec![(vec![condition], vec![statement(command)])])
}

struct Lowering<'a> {
    source: &'a str,
    dialect: Dialect,
    reparses: usize,
    problems: Problems,
}

impl<'a> Lowering<'a> {
    fn script(&mut self) -> Block {
        let source = self.source;
        let parse_to = |end: usize, dialect| {
            Parser::with_limits_and_profile(
                &source[..end],
                PARSER_DEPTH,
                PARSER_FUEL,
                ShellProfile::native(dialect),
            )
            .parse()
        };
        let parse = |dialect| parse_to(source.len(), dialect);
        // Events do not say which shell will run a command, so the other one gets a try.
        let (likely, other) = match self.dialect {
            Dialect::Zsh => (ShellDialect::Zsh, ShellDialect::Bash),
            _ => (ShellDialect::Bash, ShellDialect::Zsh),
        };
        let mut parsed = parse(likely);
        if !parsed.is_ok() {
            let mut problem = parsed.strict_error().to_string();
            let is_limit = ["too deep", "exceed", "too long", "fuel"]
                .iter()
                .any(|word| problem.contains(word));
            if problem.contains("stack budget") {
                problem =
                    "brackets and blocks are nested too deep for the parser's 1.5 MiB of stack"
                        .to_owned();
            } else if problem.contains("too deep") {
                problem = format!("brackets and blocks are nested more than {PARSER_DEPTH} deep");
            }
            if is_limit {
                self.problems.push((Gap::Limit, problem));
            } else {
                let second = parse(other);
                if second.is_ok() {
                    parsed = second;
                } else {
                    self.problems.push((Gap::Syntax, problem));
                }
            }
            // At a limit the parser may give up on the commands before it too.
            if is_limit {
                let ends: Vec<usize> = source
                    .match_indices([';', '\n', '&'])
                    .map(|(end, _)| end)
                    .collect();
                let fewer = |count: &usize| count.checked_sub((count / 4).max(1));
                let counts = std::iter::successors(Some(ends.len().min(MAX_SALVAGED)), fewer);
                let mut cuts = counts.filter_map(|count| ends.get(count.checked_sub(1)?).copied());
                if let Some((cut, start)) = cuts
                    .find_map(|cut| Some((cut, parse_to(cut, likely))).filter(|it| it.1.is_ok()))
                {
                    let rest = parsed
                        .file
                        .body
                        .stmts
                        .iter()
                        .filter(|statement| statement.span.end.offset() > cut + 1);
                    return start
                        .file
                        .body
                        .stmts
                        .iter()
                        .chain(rest)
                        .map(|statement| self.statement(statement))
                        .collect();
                }
            }
        }
        self.block(&parsed.file.body)
    }

    /// Parses a piece of text on its own.
    fn reparse(&mut self, source: &str) -> Block {
        if self.reparses >= MAX_REPARSES {
            self.problems.push((
                Gap::Limit,
                format!("backticks or arithmetic are nested more than {MAX_REPARSES} deep"),
            ));
            return Vec::new();
        }
        let mut inner = Lowering {
            source,
            dialect: self.dialect,
            reparses: self.reparses + 1,
            problems: Vec::new(),
        };
        let block = inner.script();
        self.problems.append(&mut inner.problems);
        block
    }

    fn text(&self, span: ast::Span) -> &'a str {
        self.source
            .get(span.start.offset()..span.end.offset())
            .unwrap_or("")
    }

    fn block(&mut self, sequence: &ast::StmtSeq) -> Block {
        sequence
            .stmts
            .iter()
            .map(|statement| self.statement(statement))
            .collect()
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Statement {
        let word_spans = match &statement.command {
            ast::Command::Simple(simple) => std::iter::once(&simple.name)
                .chain(&simple.args)
                .map(|word| range(word.span))
                .collect(),
            _ => Vec::new(),
        };
        Statement {
            command: self.command(&statement.command),
            redirects: statement
                .redirects
                .iter()
                .map(|redirect| self.redirect(redirect))
                .collect(),
            in_background: matches!(
                statement.terminator,
                Some(ast::StmtTerminator::Background(_))
            ),
            is_negated: statement.negated,
            span: range(statement.span),
            word_spans,
        }
    }

    fn command(&mut self, command: &ast::Command) -> Command {
        match command {
            ast::Command::Simple(simple) => Command::Simple {
                assignments: self.assignments(&simple.assignments),
                words: std::iter::once(&simple.name)
                    .chain(&simple.args)
                    .map(|word| self.word(word))
                    .collect(),
            },
            ast::Command::Builtin(builtin) => {
                let (first, rest, assignments) = match builtin {
                    ast::BuiltinCommand::Break(it) => (&it.depth, &it.extra_args, &it.assignments),
                    ast::BuiltinCommand::Continue(it) => {
                        (&it.depth, &it.extra_args, &it.assignments)
                    }
                    ast::BuiltinCommand::Return(it) => (&it.code, &it.extra_args, &it.assignments),
                    ast::BuiltinCommand::Exit(it) => (&it.code, &it.extra_args, &it.assignments),
                };
                let name = match builtin {
                    ast::BuiltinCommand::Break(_) | ast::BuiltinCommand::Continue(_) => "break",
                    ast::BuiltinCommand::Return(_) => "return",
                    ast::BuiltinCommand::Exit(_) => "exit",
                };
                let mut words = vec![vec![Part::Literal(name.to_owned())]];
                words.extend(first.iter().chain(rest).map(|word| self.word(word)));
                Command::Simple {
                    assignments: self.assignments(assignments),
                    words,
                }
            }
            ast::Command::Decl(clause) => self.declaration(clause),
            ast::Command::Binary(binary) => self.binary(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => Command::Function {
                names: function
                    .header
                    .entries
                    .iter()
                    .map(|entry| self.text(entry.word.span).to_owned())
                    .collect(),
                body: Rc::new(self.statement(&function.body)),
            },
            ast::Command::AnonymousFunction(function) => {
                let words = Some(self.words(&function.args)).filter(|words| !words.is_empty());
                let body = vec![self.statement(&function.body)];
                if words.is_some() {
                    Command::For {
                        variable: "1".to_owned(),
                        words,
                        body,
                    }
                } else {
                    Command::Group(body)
                }
            }
        }
    }

    fn declaration(&mut self, clause: &ast::DeclClause) -> Command {
        let mut assignments = self.assignments(&clause.assignments);
        let mut words = Vec::new();
        for operand in &clause.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.push(self.word(word))
                }
                ast::DeclOperand::Name(reference) => {
                    words.push(vec![Part::Literal(reference.name.to_string())])
                }
                ast::DeclOperand::Assignment(assignment) => {
                    assignments.push(self.assignment(assignment))
                }
            }
        }
        Command::Declare {
            keyword: clause.variant.to_string(),
            assignments,
            words,
        }
    }

    /// Flattens the parser's left-leaning tree in a loop, since chains can be long.
    fn binary(&mut self, binary: &ast::BinaryCommand) -> Command {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut links = vec![binary];
        let mut first = binary.left.as_ref();
        while let ast::Command::Binary(inner) = &first.command
            && is_pipe(inner.op) == is_pipe(binary.op)
            && first.redirects.is_empty()
        {
            links.push(inner);
            first = &inner.left;
        }
        let first = self.statement(first);
        let operator = |op| {
            if op == ast::BinaryOp::Or {
                AndOr::Or
            } else {
                AndOr::And
            }
        };
        let rest: Vec<_> = links
            .iter()
            .rev()
            .map(|link| (operator(link.op), self.statement(&link.right)))
            .collect();
        if is_pipe(binary.op) {
            Command::Pipeline(
                std::iter::once(first)
                    .chain(rest.into_iter().map(|(_, stage)| stage))
                    .collect(),
            )
        } else {
            Command::Chain {
                first: Box::new(first),
                rest,
            }
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Command {
        use ast::CompoundCommand as Ast;
        match compound {
            Ast::If(it) => {
                let mut arms = vec![(self.block(&it.condition), self.block(&it.then_branch))];
                arms.extend(
                    it.elif_branches
                        .iter()
                        .map(|(condition, body)| (self.block(condition), self.block(body))),
                );
                arms.extend(
                    it.else_branch
                        .iter()
                        .map(|body| (Vec::new(), self.block(body))),
                );
                Command::If(arms)
            }
            Ast::For(it) => Command::For {
                variable: it
                    .targets
                    .first()
                    .map_or("", |target| self.text(target.span))
                    .to_owned(),
                words: it.words.as_ref().map(|words| self.words(words)),
                body: self.block(&it.body),
            },
            Ast::Foreach(it) => self.word_loop(&it.variable, &it.words, &it.body),
            Ast::Select(it) => {
                let menu = self.word_loop(&it.variable, &it.words, &it.body);
                optional(menu, range(it.span))
            }
            Ast::Repeat(it) => Command::For {
                variable: "_".to_owned(),
                words: Some(vec![self.word(&it.count)]),
                body: self.block(&it.body),
            },
            Ast::ArithmeticFor(it) => {
                let header = [it.init_span, it.condition_span, it.step_span]
                    .map(|span| span.map_or("", |span| self.text(span)));
                let variable = header[0].split('=').next().unwrap_or("").trim().to_owned();
                let words = Some(vec![vec![Part::Number(self.arithmetic(&header.join(" ")))]]);
                Command::For {
                    variable,
                    words,
                    body: self.block(&it.body),
                }
            }
            Ast::While(it) => Command::While {
                condition: self.block(&it.condition),
                body: self.block(&it.body),
            },
            Ast::Until(it) => Command::While {
                condition: self.block(&it.condition),
                body: self.block(&it.body),
            },
            Ast::Case(it) => {
                let falls_through = it
                    .cases
                    .iter()
                    .any(|item| item.terminator != ast::CaseTerminator::Break);
                let mut arm = |item: &ast::CaseItem| {
                    let patterns: Vec<Word> = item
                        .patterns
                        .iter()
                        .map(|pattern| self.pattern(pattern))
                        .collect();

                    (patterns, self.block(&item.body))
                };
                let arms = it.cases.iter().map(&mut arm).collect();
                Command::Case {
                    subject: self.word(&it.word),
                    arms,
                    falls_through,
                }
            }
            Ast::Subshell(body) => Command::Subshell(self.block(body)),
            Ast::BraceGroup(body) => Command::Group(self.block(body)),
            Ast::Arithmetic(it) => Command::Test {
                words: vec![self.arithmetic(it.expr_span.map_or("", |span| self.text(span)))],
                on_success: None,
                condition: Condition::of_arithmetic(
                    it.expr_span.map_or("", |span| self.text(span)),
                ),
            },
            Ast::Time(it) => Command::Group(
                it.command
                    .iter()
                    .map(|timed| self.statement(timed))
                    .collect(),
            ),
            Ast::Conditional(it) => self.test(it),
            Ast::Coproc(it) => Command::Group(vec![Statement {
                in_background: true,
                ..self.statement(&it.body)
            }]),
            Ast::Always(it) => Command::Group(
                self.block(&it.body)
                    .into_iter()
                    .chain(self.block(&it.always_body))
                    .collect(),
            ),
        }
    }

    fn test(&mut self, test: &ast::ConditionalCommand) -> Command {
        let words = self.condition(&test.expression);
        let typed = self.text(test.span).split_whitespace().skip(1);
        let operators: Vec<&str> = typed
            .take_while(|word| word.starts_with(['!', '-']))
            .collect();
        let on_success = if words.len() == 1 {
            Presence::on_success_of(&operators)
        } else {
            None
        };
        Command::Test {
            words,
            on_success,
            condition: Condition::of_double_brackets(self.text(test.span)),
        }
    }

    fn word_loop(
        &mut self,
        variable: &ast::Name,
        words: &[ast::Word],
        body: &ast::StmtSeq,
    ) -> Command {
        Command::For {
            variable: variable.to_string(),
            words: Some(self.words(words)),
            body: self.block(body),
        }
    }

    fn condition(&mut self, expression: &ast::ConditionalExpr) -> Vec<Word> {
        let mut pending = vec![expression];
        let mut words = Vec::new();
        while let Some(expression) = pending.pop() {
            match expression {
                ast::ConditionalExpr::Binary(it) => {
                    pending.extend([it.right.as_ref(), it.left.as_ref()])
                }
                ast::ConditionalExpr::Unary(it) => pending.push(&it.expr),
                ast::ConditionalExpr::Parenthesized(it) => pending.push(&it.expr),
                ast::ConditionalExpr::Word(word) | ast::ConditionalExpr::Regex(word) => {
                    words.push(self.word(word))
                }
                ast::ConditionalExpr::Pattern(pattern) => words.push(self.pattern(pattern)),
                ast::ConditionalExpr::VarRef(reference) => words.extend(self.index(reference)),
            }
        }
        words
    }

    fn assignments(&mut self, assignments: &[ast::Assignment]) -> Vec<Assignment> {
        assignments
            .iter()
            .map(|assignment| self.assignment(assignment))
            .collect()
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Assignment {
        let mut element = |element: &ast::ArrayElem| {
            let (key, appends) = match element {
                ast::ArrayElem::Sequential(_) => (None, false),
                ast::ArrayElem::Keyed { key, .. } => (Some(self.subscript(key)), false),
                ast::ArrayElem::KeyedAppend { key, .. } => (Some(self.subscript(key)), true),
            };
            Element {
                key,
                word: self.word(&element.value().word),
                appends,
            }
        };
        let value = match &assignment.value {
            ast::AssignmentValue::Compound(array) => {
                Value::Array(array.elements.iter().map(&mut element).collect())
            }
            ast::AssignmentValue::Scalar(word) => Value::Scalar(self.word(word)),
        };
        let name = assignment.target.name.to_string();
        let index = self.index(&assignment.target);
        Assignment {
            name,
            index,
            value,
            appends: assignment.append,
        }
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Redirect {
        let kind = match redirect.kind {
            ast::RedirectKind::Output | ast::RedirectKind::Clobber => RedirectKind::Write,
            ast::RedirectKind::Append => RedirectKind::Append,
            ast::RedirectKind::Input => RedirectKind::Read,
            ast::RedirectKind::ReadWrite => RedirectKind::ReadWrite,
            ast::RedirectKind::HereDoc | ast::RedirectKind::HereDocStrip => RedirectKind::Heredoc,
            ast::RedirectKind::HereString => RedirectKind::HereString,
            ast::RedirectKind::DupOutput => RedirectKind::CopyOutput,
            ast::RedirectKind::DupInput => RedirectKind::CopyInput,
            ast::RedirectKind::OutputBoth => RedirectKind::WriteBoth,
        };
        let (word, span) = match &redirect.target {
            ast::RedirectTarget::Word(word) => (self.word(word), word.span),
            ast::RedirectTarget::Heredoc(heredoc) => {
                (self.heredoc(&heredoc.body), heredoc.body.span)
            }
        };
        // `{name}>file` takes the first free descriptor, which is 10.
        let descriptor = redirect
            .fd
            .and_then(|fd| u16::try_from(fd).ok())
            .or(redirect.fd_var.as_ref().map(|_| 10));
        Redirect {
            descriptor,
            kind,
            word,
            span: range(span),
        }
    }
}
