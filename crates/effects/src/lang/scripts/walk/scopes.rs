//! Variables, and what becomes of them in branches.
//!
//! A branch logs the old value of each variable that it sets. Undoing the log gives both outcomes
//! without a copy of every scope.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Binding, Source, Walker};
use crate::lang::scripts::library;
use crate::lang::scripts::tree::Expr;
use crate::lang::scripts::value::{ScopeId, Value};
use crate::state::flow;
use crate::state::flow::Outcome;
use crate::value::SymStr;

type Slot = (usize, String);

struct Scope {
    parent: Option<ScopeId>,
    source: Rc<Source>,
    variables: BTreeMap<String, Value>,
}

/// The variables of every function call, class, object and module. None is ever removed, so an id
/// stays valid.
#[derive(Default)]
pub(super) struct Scopes {
    all: Vec<Scope>,
    /// For each open branch, what the variables that it has changed held before.
    undo_logs: Vec<BTreeMap<Slot, Option<Value>>>,
}

impl Scopes {
    pub fn open(&mut self, parent: Option<ScopeId>, source: Rc<Source>) -> ScopeId {
        self.all.push(Scope {
            parent,
            source,
            variables: BTreeMap::new(),
        });
        ScopeId(self.all.len() - 1)
    }

    pub fn open_in(&mut self, parent: ScopeId) -> ScopeId {
        self.open(Some(parent), self.source(parent))
    }

    pub fn source(&self, scope: ScopeId) -> Rc<Source> {
        self.all[scope.0].source.clone()
    }

    pub fn variables(&self, scope: ScopeId) -> &BTreeMap<String, Value> {
        &self.all[scope.0].variables
    }

    pub fn find(&self, from: ScopeId, name: &str) -> Option<(ScopeId, &Value)> {
        std::iter::successors(Some(from), |scope| self.all[scope.0].parent)
            .find_map(|scope| Some((scope, self.variables(scope).get(name)?)))
    }

    pub fn set(&mut self, scope: ScopeId, name: &str, value: Value) {
        let old = self.all[scope.0].variables.insert(name.to_owned(), value);
        if let Some(undo_log) = self.undo_logs.last_mut() {
            undo_log.entry((scope.0, name.to_owned())).or_insert(old);
        }
    }

    /// Undoes a branch's changes to the first `count` scopes, and gives the values that it had left
    /// there.
    fn undo(&mut self, count: usize) -> BTreeMap<Slot, Value> {
        let changes = self
            .undo_logs
            .pop()
            .unwrap_or_default()
            .into_iter()
            .filter(|((scope, _), _)| *scope < count);
        let restore = |((scope, name), old): (Slot, Option<Value>)| {
            let variables = &mut self.all[scope].variables;
            let new = match old {
                Some(old) => variables.insert(name.clone(), old),
                None => variables.remove(&name),
            };
            Some(((scope, name), new?))
        };
        changes.filter_map(restore).collect()
    }
}

impl Walker<'_, '_> {
    pub(super) fn variable(&mut self, name: &str) -> Value {
        if let Some((_, value)) = self.scopes.find(self.scope, name) {
            return value.clone();
        }
        let mut candidates = self
            .opened
            .iter()
            .map(|library| format!("{library}.{name}"));
        let imported = candidates.find(|full| library::is_known(full) && !library::is_known(name));
        self.named(imported.as_deref().unwrap_or(name))
    }

    pub fn define(&mut self, name: &str, value: Value) {
        self.scopes.set(self.scope, name, value);
    }

    pub(super) fn bind(&mut self, target: &Expr, value: Value, binding: Binding) {
        match target {
            Expr::Name(name) => {
                let owner = match self.scopes.find(self.scope, name) {
                    Some((owner, _)) if binding == Binding::Nearest => owner,
                    None if binding == Binding::Nearest => ScopeId(0),
                    _ => self.scope,
                };
                let value = self.bounded(value);
                self.scopes.set(owner, name, value);
            }
            Expr::Default(target, default) => {
                let value = if self.is_absent(&value) {
                    self.eval(default)
                } else {
                    value
                };
                self.bind(target, value, binding);
            }
            Expr::List(targets) => {
                let items = self.items(&value);
                for (position, target) in targets.iter().enumerate() {
                    let item = match (target, &items) {
                        (Expr::Spread(_), Value::List(items)) => {
                            Value::List(items.iter().skip(position).cloned().collect())
                        }
                        (Expr::Spread(_), _) => items.clone(),
                        _ => self.index(&items, &Value::Number(position as i64)),
                    };
                    self.bind(target, item, binding);
                }
            }
            Expr::Map(targets) => {
                for target in targets.iter() {
                    self.bind(target, value.clone(), binding);
                }
            }
            Expr::Pair(key, target) => {
                let key = self.eval(key);
                let entry = self.index(&value, &key);
                self.bind(target, entry, binding);
            }
            Expr::Spread(target) | Expr::Keywords(target) => self.bind(target, value, binding),
            Expr::Member(owner, name) => self.store(owner, SymStr::from_encoded(name), value),
            Expr::Index(owner, key) => {
                let key = self.eval(key);
                let key = self.text(&key);
                self.store(owner, &key, value);
            }
            _ => {}
        }
    }

    fn store(&mut self, owner: &Expr, key: &SymStr, value: Value) {
        let changed = match self.eval(owner) {
            Value::Object(scope) | Value::Class(scope) | Value::Module(scope) => {
                let value = self.bounded(value);
                return self.scopes.set(scope, key, value);
            }
            Value::Environment => return self.export(key, &value),
            Value::Connection(connection) => {
                return self.add_headers(connection, Value::Map(vec![(key.into(), value)]));
            }
            Value::Named(name)
                if name == "module" || name == "exports" || name == "module.exports" =>
            {
                return self.export_from_module(key, value);
            }
            Value::Map(mut entries) => {
                entries.retain(|(old, _)| old != key || !key.is_known());
                entries.push((key.to_owned(), value));
                Value::Map(entries)
            }
            Value::List(mut items) => {
                match key
                    .parse()
                    .ok()
                    .and_then(|position: usize| items.get_mut(position))
                {
                    Some(item) => *item = value,
                    None => items.push(value),
                }
                Value::List(items)
            }
            _ => return,
        };
        self.bind(owner, changed, Binding::Nearest);
    }

    fn branch(
        &mut self,
        work: impl FnOnce(&mut Self) -> Value,
    ) -> (Value, BTreeMap<Slot, Value>, Outcome) {
        let count = self.scopes.all.len();
        self.scopes.undo_logs.push(BTreeMap::new());
        let mut value = Value::Nothing;
        let outcome = flow::branch(self, |walker| value = work(walker));
        (value, self.scopes.undo(count), outcome)
    }

    /// Walks two pieces of code of which one runs. Afterwards a variable may have the value from
    /// either.
    pub(super) fn either(
        &mut self,
        one: impl FnOnce(&mut Self) -> Value,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (value, changes, outcome) = self.branch(one);
        let (other_value, mut other_changes, other_outcome) = self.branch(other);
        flow::join_outcomes(self.cx, vec![outcome, other_outcome]);
        let mut outcomes: Vec<_> = changes
            .into_iter()
            .map(|(slot, new)| (other_changes.remove(&slot), slot, new))
            .collect();
        outcomes.extend(
            other_changes
                .into_iter()
                .map(|(slot, new)| (None, slot, new)),
        );
        for (other, (scope, name), new) in outcomes {
            let merged =
                match other.or_else(|| self.scopes.variables(ScopeId(scope)).get(&name).cloned()) {
                    Some(other) => self.merge(other, new),
                    None => new,
                };
            self.scopes.set(ScopeId(scope), &name, merged);
        }
        self.merge(value, other_value)
    }

    pub fn maybe(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.either(work, |_| Value::Nothing)
    }

    pub(super) fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }
}
