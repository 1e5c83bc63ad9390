//! Walks the tree once, following constants and origins. It takes every branch that it cannot rule
//! out.

mod calls;
mod conditions;
mod members;
mod modules;
mod scopes;
mod values;

use std::rc::Rc;

use super::library::Resources;
use super::tree::{Expr, Function, Language, Operator};
use super::value::{Closure, ScopeId, Value};
use crate::context::Context;
use crate::programs::launch;
use crate::state::flow;
use crate::state::flow::{ControlFlow, Status};
use crate::value::holes::Origin;
use crate::value::{AbsPath, SymStr, SymString, sym};
use modules::Provenance;
use scopes::Scopes;

pub use conditions::within;
pub use modules::Source;
pub use values::MAX_VALUE_SIZE;

/// Expressions walked for one program.
const MAX_STEPS: u32 = 300_000;

pub struct Walker<'w, 'a> {
    pub cx: &'w mut Context<'a>,
    /// The script's name, then its arguments.
    pub arguments: Vec<SymString>,
    pub resources: Resources,
    scopes: Scopes,
    scope: ScopeId,
    /// The functions being walked, each with what it has returned so far.
    calls: Vec<(Rc<Function>, Option<Value>)>,
    /// Functions that were handed to a library, which may call them later.
    deferred: Vec<Closure>,
    modules: Vec<(AbsPath, Value)>,
    /// Libraries whose every name was imported.
    opened: Vec<String>,
    /// Inside a loop, the variables that it binds. Any other may differ from round to round.
    round: Option<Vec<String>>,
    /// The hole that an environment variable is when nothing is known to set it.
    unset: SymString,
    /// The holes that are a single line of a secret file.
    secret_lines: SymString,
    steps: u32,
}

impl<'a> flow::Interpreter<'a> for Walker<'_, 'a> {
    fn context(&mut self) -> &mut Context<'a> {
        self.cx
    }
}

impl<'w, 'a> Walker<'w, 'a> {
    pub fn new(cx: &'w mut Context<'a>, source: Source, arguments: Vec<SymString>) -> Self {
        let mut scopes = Scopes::default();
        let scope = scopes.open(None, source.into());
        Self {
            unset: cx.holes.add(Origin::Unknown),
            cx,
            arguments,
            resources: Resources::default(),
            scopes,
            scope,
            calls: Vec::new(),
            deferred: Vec::new(),
            modules: Vec::new(),
            opened: Vec::new(),
            round: None,
            secret_lines: SymString::new(),
            steps: 0,
        }
    }

    pub fn source(&self) -> Rc<Source> {
        self.scopes.source(self.scope)
    }

    pub fn language(&self) -> Language {
        self.source().language
    }

    pub fn is_established(&self) -> bool {
        self.source().provenance == Provenance::Established
    }

    /// Whether the code is in a `while` loop, as opposed to one over items.
    pub fn is_in_open_loop(&self) -> bool {
        self.round.as_ref().is_some_and(Vec::is_empty)
    }

    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        if self.steps == MAX_STEPS {
            self.cx
                .recorder
                .limit(&format!("more than {MAX_STEPS} steps of code"));
        }
        self.steps < MAX_STEPS
    }

    /// Whether there is time left for looking into the project's own functions.
    fn has_steps_to_spare(&self) -> bool {
        self.steps < MAX_STEPS / 10
    }

    fn eval(&mut self, expr: &Expr) -> Value {
        if !self.step() {
            return Value::unknown();
        }
        match expr {
            Expr::Nothing => Value::Nothing,
            Expr::Leave => {
                // A `raise` leaves every loop around it.
                flow::may_jump(self.cx, ControlFlow::BreakOuter);
                Value::Nothing
            }
            Expr::Try(body) => {
                flow::catching_errors(self, |walker| {
                    walker.eval(body);
                });
                Value::Nothing
            }
            Expr::Bool(truth) => Value::Bool(*truth),
            Expr::Number(number) => Value::Number(*number),
            Expr::Text(text) | Expr::Spliced(text) => Value::text(text),
            Expr::Name(name) => self.variable(name),
            Expr::Template(parts) => {
                let parts = self.eval_all(parts);
                self.joined(&parts, sym(""))
            }
            Expr::List(items) => Value::List(self.eval_arguments(items).list),
            Expr::Map(entries) => Value::Map(self.eval_arguments(entries).named),
            Expr::Pair(..) => Value::Map(self.eval_arguments(std::slice::from_ref(expr)).named),
            Expr::Spread(inner) | Expr::Keywords(inner) | Expr::Default(_, inner) => {
                self.eval(inner)
            }
            Expr::Member(owner, name) => {
                let owner = self.eval(owner);
                self.member(&owner, name)
            }
            Expr::Index(owner, key) => {
                let owner = self.eval(owner);
                let key = self.eval(key);
                self.index(&owner, &key)
            }
            Expr::Call(callee, arguments) => self.eval_call(callee, arguments),
            Expr::Binary(operator, left, right) => self.binary(*operator, left, right),
            Expr::Not(inner) => self
                .eval(inner)
                .truth()
                .map_or_else(Value::word, |truth| Value::Bool(!truth)),
            Expr::Measure(parts) => {
                self.eval_all(parts);
                Value::word()
            }
            Expr::Other(parts) => {
                let parts = Value::List(self.eval_all(parts));
                self.derived(&parts)
            }
            Expr::Function(function) => Value::Function(Closure {
                function: function.clone(),
                scope: self.scope,
                this: None,
            }),
            Expr::Class(bases, body) => self.class(bases, body),
            Expr::Import(name) => self.import(SymStr::from_encoded(name)),
            Expr::ImportAll(name) => self.import_all(name),
            Expr::Declare(target, value) | Expr::Assign(target, value) => {
                let value = self.eval(value);
                let binding = if matches!(expr, Expr::Declare(..)) {
                    Binding::Here
                } else {
                    Binding::Nearest
                };
                self.bind(target, value.clone(), binding);
                value
            }
            Expr::Block(statements) => self.block(statements),
            Expr::If(condition, then, otherwise) => self.conditional(condition, then, otherwise).0,
            Expr::Loop(target, items, body) => {
                let items = self.eval(items);
                self.each(&items, &target.names(), |walker, item| {
                    walker.bind(target, item, Binding::Here);
                    walker.eval(body)
                })
            }
            Expr::Return(value) => {
                let value = self.eval(value);
                flow::may_jump(self.cx, ControlFlow::Return(Status::Success));
                self.returned(value)
            }
        }
    }

    fn eval_all(&mut self, parts: &[Expr]) -> Vec<Value> {
        parts.iter().map(|part| self.eval(part)).collect()
    }

    fn block(&mut self, statements: &[Expr]) -> Value {
        let mut last = Value::Nothing;
        for statement in statements {
            match statement {
                Expr::Spliced(text) => self.execute(text),
                Expr::If(condition, then, otherwise) if then.leaves() => {
                    if self.conditional(condition, then, otherwise).1 == Some(true) {
                        break;
                    }
                    self.narrow(condition, false);
                }
                Expr::Call(..) => {
                    last = self.eval(statement);
                    self.discard(&last);
                }
                _ => last = self.eval(statement),
            }
        }
        last
    }

    /// Runs text that is not known as code. What the project's own code builds for itself is its
    /// own business.
    pub fn execute(&mut self, text: &SymStr) {
        if self.is_established() {
            launch::record_foreign_code(self.cx, text);
        } else if !text.is_known_but_for_words() {
            launch::execute(self.cx, text);
        }
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Value {
        match operator {
            Operator::And => return self.and(left, right),
            Operator::Or => return self.or(left, right),
            _ => {}
        }
        let left = self.eval(left);
        let right = self.eval(right);
        match (operator, left, right) {
            (Operator::Equal, left, right) => conditions::equal(&left, &right),
            (Operator::Within, left, right) => conditions::within(&left, &right),
            (Operator::Format, Value::Text(format), values) => {
                self.percent_format(&format, &values)
            }
            (Operator::Divide, left, right)
                if matches!(left, Value::Path(_)) || right.exact().is_some() =>
            {
                Value::Path(self.join_paths(&[left, right]))
            }
            (Operator::Add, left, right) => self.add(left, right),
            (_, left, right) => self.derived(&Value::List(vec![left, right])),
        }
    }

    /// Does `work` for each item, and gives what it gave.
    pub fn each(
        &mut self,
        items: &Value,
        bound: &[&str],
        mut work: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let outer = self.round.clone();
        self.round
            .get_or_insert_default()
            .extend(bound.iter().map(|name| (*name).to_owned()));
        let mut result = Value::Nothing;
        flow::in_loop(self, |walker| result = walker.run_rounds(items, &mut work));
        flow::ignore_status(self.cx);
        self.round = outer;
        self.bounded(result)
    }

    fn run_rounds(
        &mut self,
        items: &Value,
        work: &mut impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let mut round = |walker: &mut Self, item: Value| {
            let mut result = Value::Nothing;
            flow::loop_round(walker, |walker| result = work(walker, item));
            result
        };
        match self.items(items) {
            Value::List(items) => {
                let results = items.into_iter().map(|item| round(self, item));
                Value::List(results.filter(|result| *result != Value::Nothing).collect())
            }
            items => {
                let item = self.any_item(&items);
                self.maybe(|walker| round(walker, item)).many()
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Here,
    Nearest,
}
