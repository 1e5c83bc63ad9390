//! Calls of the code's own functions and classes. Any other call goes to the library.
//!
//! A function is walked anew for each call, with that call's arguments. One that is handed to a
//! library is walked later, as code that may run.

use std::rc::Rc;

use super::{Binding, Walker};
use crate::lang::scripts::tree::{Expr, Language};
use crate::lang::scripts::value::{Arguments, Closure, ScopeId, Value};
use crate::state::flow;

const MAX_CALL_DEPTH: usize = 32;

impl Walker<'_, '_> {
    pub(super) fn eval_arguments(&mut self, given: &[Expr]) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in given {
            if let Expr::Pair(key, value) = argument {
                let key = self.eval(key);
                let value = self.eval(value);
                arguments.named.push((self.text(&key), value));
                continue;
            }
            let value = self.eval(argument);
            match argument {
                Expr::Spread(_) => arguments.list.extend(self.spread(&value)),
                Expr::Keywords(_) => arguments.named.extend(self.entries(&value)),
                _ => arguments.list.push(value),
            }
        }
        arguments
    }

    pub(super) fn eval_call(&mut self, callee: &Expr, arguments: &[Expr]) -> Value {
        let Expr::Member(owner, name) = callee else {
            let callee = self.eval(callee);
            let arguments = self.eval_arguments(arguments);
            return self.call(&callee, &arguments);
        };
        let receiver = self.eval(owner);
        let arguments = self.eval_arguments(arguments);
        if let Some(changed) = self.changed_by(&receiver, name, &arguments) {
            self.bind(owner, changed.clone(), Binding::Nearest);
            return changed;
        }
        self.call_method(&receiver, name, &arguments)
    }

    pub fn call_method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        let own = match receiver {
            Value::Named(_) | Value::Function(_)
                if name == "call" && self.language().is_javascript() =>
            {
                return self.call(receiver, &arguments.after(1));
            }
            Value::Named(_) | Value::Function(_) if name == "bind" => return receiver.clone(),
            Value::Named(_) | Value::Module(_) | Value::Object(_) | Value::Class(_) => {
                Some(self.member(receiver, name))
            }
            Value::Map(_) => receiver.entry(name).cloned(),
            _ => None,
        };
        match own {
            Some(Value::Text(_)) if matches!(receiver, Value::Object(_)) => {
                self.inherited(receiver, name, arguments)
            }
            Some(Value::Function(closure)) if matches!(receiver, Value::Map(_)) => self
                .call_function(
                    &Closure {
                        this: Some(receiver.clone().into()),
                        ..closure
                    },
                    arguments,
                ),
            Some(callee @ (Value::Named(_) | Value::Function(_) | Value::Class(_))) => {
                self.call(&callee, arguments)
            }
            // Ruby calls `Dir.home`, which Python would only name.
            Some(constant) if matches!(receiver, Value::Named(_)) => constant,
            _ => self.library_method(receiver, name, arguments),
        }
    }

    /// A method from a library's base class, such as a thread's `start`, may call any of the
    /// object's own.
    fn inherited(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        let run = self.member(receiver, "run");
        self.defer(&run);
        self.library_method(&Value::unknown(), name, arguments)
    }

    pub fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        match callee {
            Value::Function(closure) => self.call_function(closure, arguments),
            Value::Class(class) => self.instantiate(*class, arguments),
            Value::Named(name) => self.library_call(name, arguments),
            Value::Module(module) => match self.module_member(*module, "default") {
                Value::Function(closure) => self.call_function(&closure, arguments),
                _ => self.library_call("", arguments),
            },
            Value::Connection(connection) => {
                self.connection_method(*connection, "request", arguments)
            }
            _ => self.library_method(callee, "", arguments),
        }
    }

    fn call_function(&mut self, closure: &Closure, arguments: &Arguments) -> Value {
        let scope = self.scopes.open_in(closure.scope);
        self.within(scope, |walker| walker.run_function(closure, arguments))
    }

    /// In the scope that has been opened for the call.
    fn run_function(&mut self, closure: &Closure, arguments: &Arguments) -> Value {
        let function = &closure.function;
        let is_running = self
            .calls
            .iter()
            .any(|(running, _)| Rc::ptr_eq(running, function));
        let is_too_deep = self.calls.len() >= MAX_CALL_DEPTH;
        if is_too_deep && !self.is_established() {
            self.cx.recorder.limit(&format!(
                "functions call each other more than {MAX_CALL_DEPTH} deep"
            ));
        }
        if is_running || is_too_deep || (self.is_established() && !self.has_steps_to_spare()) {
            return self.library_call("", arguments);
        }
        let mut arguments = arguments.clone();
        match closure.this.as_deref() {
            Some(this) if self.language() != Language::Python => self.define("this", this.clone()),
            Some(this) if takes_receiver(&function.parameters) => {
                arguments = arguments.with_first(this.clone())
            }
            _ => {}
        }
        self.bind_parameters(&function.parameters, arguments);
        self.calls.push((function.clone(), None));
        let bound: Vec<String> = function
            .parameters
            .iter()
            .flat_map(Expr::names)
            .map(str::to_owned)
            .collect();
        let outer = self.round.clone();
        if let Some(round) = &mut self.round {
            round.extend(bound.clone());
        }
        flow::in_function(self, |walker| {
            walker.eval(&function.body);
        });
        self.round = outer;
        self.calls
            .pop()
            .and_then(|(_, result)| result)
            .unwrap_or(Value::Nothing)
    }

    fn bind_parameters(&mut self, parameters: &[Expr], Arguments { list, mut named }: Arguments) {
        let mut list = list.into_iter();
        for parameter in parameters {
            let target = if let Expr::Default(target, _) = parameter {
                target
            } else {
                parameter
            };
            let value = match target {
                Expr::Spread(_) => Value::List(list.by_ref().collect()),
                Expr::Keywords(_) => Value::Map(std::mem::take(&mut named)),
                // Python's bare `*` and `/`.
                Expr::Other(_) => continue,
                _ => match named
                    .iter()
                    .position(|(name, _)| matches!(target, Expr::Name(own) if own == name))
                {
                    Some(position) => named.remove(position).1,
                    None if named.iter().any(|(name, _)| !name.is_known()) => {
                        list.next().unwrap_or_else(Value::unknown)
                    }
                    None => list.next().unwrap_or(Value::Nothing),
                },
            };
            self.bind(parameter, value, Binding::Here);
        }
    }

    pub(super) fn returned(&mut self, value: Value) -> Value {
        let value = match self
            .calls
            .last_mut()
            .and_then(|(_, earlier)| earlier.take())
        {
            Some(earlier) => self.merge(earlier, value),
            None => value,
        };
        let value = self.bounded(value);
        if let Some((_, result)) = self.calls.last_mut() {
            *result = Some(value);
        }
        Value::Nothing
    }

    pub(super) fn class(&mut self, bases: &[Expr], body: &Expr) -> Value {
        let outer = self.scope;
        let class = self.scopes.open_in(self.scope);
        for base in self.eval_all(bases) {
            if let Value::Class(base) = base {
                self.copy_variables(base, class);
            }
        }
        self.within(class, |walker| walker.eval(body));
        // A method does not see its class's names as variables.
        for (name, value) in self.scopes.variables(class).clone() {
            if let Value::Function(closure) = value
                && closure.scope == class
            {
                self.scopes.set(
                    class,
                    &name,
                    Value::Function(Closure {
                        scope: outer,
                        ..closure
                    }),
                );
            }
        }
        Value::Class(class)
    }

    pub(super) fn copy_variables(&mut self, from: ScopeId, to: ScopeId) {
        for (name, value) in self.scopes.variables(from).clone() {
            if self.step() {
                self.scopes.set(to, &name, value);
            }
        }
    }

    fn instantiate(&mut self, class: ScopeId, arguments: &Arguments) -> Value {
        let scope = self.scopes.open_in(class);
        self.copy_variables(class, scope);
        let object = Value::Object(scope);
        match self.member(
            &object,
            if self.language() == Language::Python {
                "__init__"
            } else {
                "constructor"
            },
        ) {
            Value::Function(constructor) => {
                self.call_function(&constructor, arguments);
            }
            _ => {
                for (name, value) in &arguments.named {
                    self.scopes.set(scope, name, value.clone());
                }
            }
        }
        object
    }

    /// Notes a function that a library was given. It is walked once the code around it has been.
    pub fn defer(&mut self, value: &Value) {
        match value {
            Value::Function(closure)
                if !self
                    .deferred
                    .iter()
                    .any(|it| Rc::ptr_eq(&it.function, &closure.function)) =>
            {
                self.deferred.push(closure.clone());
            }
            Value::List(items) => {
                for item in items.iter() {
                    self.defer(item);
                }
            }
            Value::Map(entries) => {
                for (_, value) in entries.iter() {
                    self.defer(value);
                }
            }
            _ => {}
        }
    }

    /// Defers what a test runner would find in this file.
    pub fn defer_tests(&mut self) {
        for (name, value) in self.scopes.variables(self.scope).clone() {
            let is_test = |name: &str| {
                ["test", "setUp", "tearDown"]
                    .iter()
                    .any(|start| name.starts_with(start))
            };
            if let Value::Class(class) = value {
                let object = self.instantiate(class, &Arguments::default());
                let mut names: Vec<String> = self
                    .scopes
                    .variables(class)
                    .keys()
                    .filter(|it| is_test(it))
                    .cloned()
                    .collect();
                names.sort_by_key(|name| name.starts_with("tearDown"));
                for name in names {
                    let method = self.member(&object, &name);
                    self.defer(&method);
                }
            } else if is_test(&name) {
                self.defer(&value);
            }
        }
    }

    pub fn run_deferred(&mut self) {
        let mut position = 0;
        while let Some(closure) = self.deferred.get(position).cloned() {
            // The library chooses the arguments, so no default can be relied on; a plain word draws
            // no ask.
            let arguments = Arguments::of(vec![Value::word(); closure.function.parameters.len()]);
            self.maybe(|walker| walker.call_function(&closure, &arguments));
            position += 1;
        }
    }
}

/// False for a static method.
fn takes_receiver(parameters: &[Expr]) -> bool {
    matches!(parameters.first(), Some(Expr::Name(name)) if ["self", "cls", "this", "s", "_"].contains(&name.as_str()))
}
