//! Python's syntax tree, lowered.
//!
//! Syntax without an effect of its own becomes an unknown value made from its parts, so the calls
//! inside it are still seen.

use std::cell::RefCell;

use tree_sitter::Node;

use super::{Grammar, SourceText, children, identifier, number, unescape};
use crate::lang::scripts::tree::{Expr, Operator};

pub(super) fn lower(source: &SourceText, root: Node) -> Expr {
    let python = Python {
        source,
        globals: RefCell::default(),
    };
    Expr::Block(python.all(root))
}

struct Python<'a> {
    source: &'a SourceText<'a>,
    /// Names that a `global` or `nonlocal` has mentioned.
    globals: RefCell<Vec<Expr>>,
}

impl Grammar for Python<'_> {
    fn lower(&self, node: Node) -> Expr {
        self.source.nested(|| {
            self.statement(node)
                .unwrap_or_else(|| self.expression(node))
        })
    }
}

impl Python<'_> {
    fn list(&self, node: Node, field: &str) -> Vec<Expr> {
        node.child_by_field_name(field)
            .map_or_else(Vec::new, |child| self.all(child))
    }

    fn statement(&self, node: Node) -> Option<Expr> {
        let field = |name| self.field(node, name);
        Some(match node.kind() {
            "with_statement" if self.suppresses_errors(node) => {
                Expr::Try(Expr::Block(self.all(node)).into())
            }
            "block" | "ERROR" | "with_statement" | "with_clause" | "finally_clause"
            | "match_statement" => Expr::Block(self.all(node)),
            "try_statement" => self.try_statement(node),
            "expression_statement" if children(node).len() == 1 => self.nth(node, 0),
            "import_statement" | "import_from_statement" => self.import(node),
            "assignment" if node.child_by_field_name("right").is_none() => Expr::Nothing,
            "assignment" => self.bind(field("left"), field("right")),
            "named_expression" => self.bind(field("name"), field("value")),
            "augmented_assignment" => field("left").assign(self.binary(node)),
            "global_statement" | "nonlocal_statement" => {
                let names = self.all(node);
                self.globals.borrow_mut().extend(names);
                Expr::Nothing
            }
            "as_pattern" => field("alias").declare(self.nth(node, 0)),
            "if_statement" => self.conditional(node),
            "else_clause" | "except_clause" | "case_clause" => Expr::Block(self.all(node)).maybe(),
            "for_statement" => {
                let rounds = Expr::Loop(
                    field("left").into(),
                    field("right").into(),
                    field("body").into(),
                );
                Expr::Block(vec![rounds, field("alternative")])
            }
            "while_statement" => Expr::Block(self.all(node)).repeated(),
            "function_definition" => {
                field("name").declare(Expr::function(self.list(node, "parameters"), field("body")))
            }
            "class_definition" => field("name").declare(Expr::Class(
                self.list(node, "superclasses"),
                field("body").into(),
            )),
            "decorated_definition" => self.decorated(node),
            "return_statement" => Expr::Return(self.nth(node, 0).into()),
            "yield" => Expr::Return(Expr::List(self.all(node)).into()).maybe(),
            "raise_statement" => self.nth(node, 0).thrown(),
            "break_statement" | "continue_statement" => Expr::Leave,
            "print_statement" => Expr::name("print").call(self.all(node)),
            "exec_statement" => Expr::name("exec").call(self.all(node)),
            _ => return None,
        })
    }

    fn expression(&self, node: Node) -> Expr {
        let field = |name| self.field(node, name);
        match node.kind() {
            "identifier" => identifier(self.source.text(node)),
            "none" | "type" => Expr::Nothing,
            "true" | "false" => Expr::Bool(node.kind() == "true"),
            "integer" | "float" => number(self.source.text(node)),
            "unary_operator" if self.source.text(node).len() < 8 => number(self.source.text(node)),
            "string" => self.string(node),
            "concatenated_string" => Expr::Template(self.all(node)),
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
            | "list_pattern" => Expr::List(self.all(node)),
            "dictionary" => Expr::Map(self.all(node)),
            "pair" => field("key").pair(field("value")),
            "keyword_argument" => {
                Expr::text(self.source.field_text(node, "name")).pair(field("value"))
            }
            "list_splat" | "list_splat_pattern" => Expr::Spread(self.nth(node, 0).into()),
            "dictionary_splat" | "dictionary_splat_pattern" => {
                Expr::Keywords(self.nth(node, 0).into())
            }
            "default_parameter" | "typed_default_parameter" => {
                Expr::Default(field("name").into(), field("value").into())
            }
            "as_pattern_target" if children(node).is_empty() => identifier(self.source.text(node)),
            "parenthesized_expression"
            | "await"
            | "typed_parameter"
            | "with_item"
            | "as_pattern_target" => self.nth(node, 0),
            "attribute" => field("object").member(self.source.field_text(node, "attribute")),
            "subscript" => self.subscript(node),
            "call" => match node.child_by_field_name("arguments") {
                Some(only) if only.kind() == "generator_expression" => {
                    field("function").call(vec![self.lower(only)])
                }
                _ => field("function").call(self.list(node, "arguments")),
            },
            "binary_operator" | "boolean_operator" => self.binary(node),
            "comparison_operator" => self.comparison(node),
            "not_operator" => Expr::Not(field("argument").into()),
            "conditional_expression" => self
                .nth(node, 1)
                .choose(self.nth(node, 0), self.nth(node, 2)),
            "lambda" => Expr::function(
                self.list(node, "parameters"),
                Expr::Return(field("body").into()),
            ),
            "list_comprehension" | "set_comprehension" | "generator_expression" => {
                self.comprehension(node)
            }
            "dictionary_comprehension" => Expr::name("dict").call(vec![self.comprehension(node)]),
            _ => Expr::Other(self.all(node)),
        }
    }

    /// As `with contextlib.suppress(..)` does.
    fn suppresses_errors(&self, with: Node) -> bool {
        children(with)
            .first()
            .is_some_and(|clause| self.source.text(*clause).contains("suppress("))
    }

    fn bind(&self, target: Expr, value: Expr) -> Expr {
        if self.globals.borrow().contains(&target) {
            target.assign(value)
        } else {
            target.declare(value)
        }
    }

    fn import(&self, node: Node) -> Expr {
        let from = node
            .child_by_field_name("module_name")
            .map(|module| self.source.text(module));
        let import = |name| self.import_one(name, from);
        Expr::Block(
            children(node)
                .into_iter()
                .skip(usize::from(from.is_some()))
                .map(import)
                .collect(),
        )
    }

    fn import_one(&self, name: Node, from: Option<&str>) -> Expr {
        let (path, alias) = match name.kind() {
            "aliased_import" => (
                self.source.field_text(name, "name"),
                Some(self.source.field_text(name, "alias")),
            ),
            _ => (self.source.text(name), None),
        };
        match (from, alias) {
            (Some(from), _) if name.kind() == "wildcard_import" => Expr::ImportAll(from.to_owned()),
            (Some(from), _) => Expr::name(alias.unwrap_or(path))
                .declare(Expr::Import(from.to_owned()).member(path)),
            (None, Some(alias)) => Expr::name(alias).declare(Expr::Import(path.to_owned())),
            (None, None) => {
                let top = path.split('.').next().unwrap_or(path);
                let bound = Expr::name(top).declare(Expr::Import(top.to_owned()));
                Expr::Block(vec![Expr::Import(path.to_owned()), bound])
            }
        }
    }

    fn conditional(&self, node: Node) -> Expr {
        let clauses: Vec<Node> = node
            .children_by_field_name("alternative", &mut node.walk())
            .collect();
        self.clause(node, &clauses)
    }

    fn clause(&self, clause: Node, later: &[Node]) -> Expr {
        if clause.kind() == "else_clause" {
            return self.field(clause, "body");
        }
        let otherwise = later.split_first().map_or(Expr::Nothing, |(next, rest)| {
            self.source.nested(|| self.clause(*next, rest))
        });
        self.field(clause, "condition")
            .choose(self.field(clause, "consequence"), otherwise)
    }

    /// A decorator is given the function, and so may call it; the name still means the function.
    fn decorated(&self, node: Node) -> Expr {
        let Some(definition) = node.child_by_field_name("definition") else {
            return Expr::Nothing;
        };
        let decorators = children(node)
            .into_iter()
            .filter(|child| child.kind() == "decorator");
        let applied = decorators.map(|decorator| match self.nth(decorator, 0) {
            Expr::Call(callee, arguments) => Expr::Call(
                callee,
                arguments
                    .into_iter()
                    .chain([self.field(definition, "name")])
                    .collect(),
            ),
            decorator => decorator.call(vec![self.field(definition, "name")]),
        });
        Expr::Block(
            [self.lower(definition)]
                .into_iter()
                .chain(applied)
                .collect(),
        )
    }

    fn string(&self, node: Node) -> Expr {
        let parts = children(node);
        let is_raw = parts
            .first()
            .is_some_and(|start| self.source.text(*start).contains(['r', 'R']));
        let is_format = parts
            .first()
            .is_some_and(|start| self.source.text(*start).contains(['f', 'F']));
        let lower = |part: &Node| match part.kind() {
            "string_content" => {
                let raw = self.source.text(*part);
                let text = if is_raw {
                    raw.to_owned()
                } else {
                    unescape(raw)
                };
                Some(Expr::text(&if is_format {
                    text.replace("{{", "{").replace("}}", "}")
                } else {
                    text
                }))
            }
            "interpolation" => Some(self.field(*part, "expression")),
            _ => None,
        };
        let mut parts: Vec<Expr> = parts.iter().filter_map(lower).collect();
        if matches!(parts[..], [Expr::Text(_)]) {
            parts.remove(0)
        } else {
            Expr::Template(parts)
        }
    }

    fn subscript(&self, node: Node) -> Expr {
        let value = self.field(node, "value");
        let Some(slice) = node
            .child_by_field_name("subscript")
            .filter(|index| index.kind() == "slice")
        else {
            return Expr::Index(value.into(), self.field(node, "subscript").into());
        };
        let bound = |text: &str| {
            if text.trim().is_empty() {
                Expr::Nothing
            } else {
                number(text.trim())
            }
        };
        let bounds = self.source.text(slice).split(':').map(bound).collect();
        Expr::Block(vec![
            Expr::Measure(self.all(slice)),
            value.member("slice").call(bounds),
        ])
    }

    fn binary(&self, node: Node) -> Expr {
        let left = self.field(node, "left");
        let right = self.field(node, "right");
        match self
            .source
            .field_text(node, "operator")
            .trim_end_matches('=')
        {
            "+" | "|" => left.binary(Operator::Add, right),
            "/" => left.binary(Operator::Divide, right),
            "%" => left.binary(Operator::Format, right),
            "and" => left.binary(Operator::And, right),
            "or" => left.binary(Operator::Or, right),
            _ => Expr::Other(vec![left, right]),
        }
    }

    fn comparison(&self, node: Node) -> Expr {
        let [left, right] = match <[Expr; 2]>::try_from(self.all(node)) {
            Ok(sides) => sides,
            Err(parts) => return Expr::Measure(parts),
        };
        match node
            .child_by_field_name("operators")
            .map_or("", |operator| operator.kind())
        {
            "==" | "is" => left.binary(Operator::Equal, right),
            "!=" | "is not" => Expr::Not(left.binary(Operator::Equal, right).into()),
            "in" => left.binary(Operator::Within, right),
            "not in" => Expr::Not(left.binary(Operator::Within, right).into()),
            _ => Expr::Measure(vec![left, right]),
        }
    }

    fn comprehension(&self, node: Node) -> Expr {
        self.rounds(node, children(node).get(1..).unwrap_or(&[]))
    }

    fn rounds(&self, node: Node, clauses: &[Node]) -> Expr {
        let Some((clause, rest)) = clauses.split_first() else {
            return match self.field(node, "body") {
                Expr::Pair(key, value) => Expr::List(vec![*key, *value]),
                body => body,
            };
        };
        let inner = self.source.nested(|| self.rounds(node, rest));
        if clause.kind() == "if_clause" {
            return self.nth(*clause, 0).choose(inner, Expr::Nothing);
        }
        let rounds = Expr::Loop(
            self.field(*clause, "left").into(),
            self.field(*clause, "right").into(),
            inner.into(),
        );
        let has_inner_loop = rest.iter().any(|clause| clause.kind() == "for_in_clause");
        if has_inner_loop {
            rounds.member("flat").call(Vec::new())
        } else {
            rounds
        }
    }
}
