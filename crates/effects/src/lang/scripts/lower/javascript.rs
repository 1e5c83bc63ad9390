//! JavaScript's and TypeScript's syntax trees, lowered.
//!
//! Types are dropped, and `await` is taken to give its value at once.

use tree_sitter::Node;

use super::{Grammar, SourceText, children, identifier, number, unescape};
use crate::lang::scripts::tree::{Expr, Operator};

pub(super) fn lower(source: &SourceText, root: Node) -> Expr {
    JavaScript { source }.block(root)
}

struct JavaScript<'a> {
    source: &'a SourceText<'a>,
}

impl Grammar for JavaScript<'_> {
    fn lower(&self, node: Node) -> Expr {
        self.source.nested(|| {
            self.statement(node)
                .unwrap_or_else(|| self.expression(node))
        })
    }
}

impl JavaScript<'_> {
    /// Functions can be called above their declarations.
    fn block(&self, node: Node) -> Expr {
        let mut statements = children(node);
        statements.sort_by_key(|statement| {
            let declared = statement
                .child_by_field_name("declaration")
                .unwrap_or(*statement);
            !declared.kind().ends_with("function_declaration")
                && statement.kind() != "import_statement"
        });
        Expr::Block(
            statements
                .into_iter()
                .map(|statement| self.lower(statement))
                .collect(),
        )
    }

    fn statement(&self, node: Node) -> Option<Expr> {
        let field = |name| self.field(node, name);
        Some(match node.kind() {
            "statement_block" | "ERROR" | "class_body" => self.block(node),
            "lexical_declaration"
            | "variable_declaration"
            | "sequence_expression"
            | "finally_clause"
            | "else_clause"
            | "labeled_statement" => Expr::Block(self.all(node)),
            "try_statement" => self.try_statement(node),
            "expression_statement" => self.nth(node, 0),
            "import_statement" => self.import(node),
            "export_statement" if node.child_by_field_name("value").is_some() => {
                Expr::name("default").declare(field("value"))
            }
            "export_statement" => field("declaration"),
            "variable_declarator" => field("name").declare(field("value")),
            "assignment_expression" => field("left").assign(field("right")),
            "augmented_assignment_expression" => field("left").assign(self.binary(node)),
            "update_expression" => field("argument").assign(Expr::Measure(Vec::new())),
            "if_statement" | "ternary_expression" => {
                field("condition").choose(field("consequence"), field("alternative"))
            }
            "switch_statement" => self.switch(node),
            "catch_clause" => Expr::Block(vec![
                field("parameter").declare(Expr::Other(Vec::new())),
                field("body"),
            ])
            .maybe(),
            "for_in_statement" => {
                let is_over_keys = self.source.field_text(node, "operator") == "in";
                let items = if is_over_keys {
                    field("right").member("keys").call(Vec::new())
                } else {
                    field("right")
                };
                Expr::Loop(field("left").into(), items.into(), field("body").into())
            }
            "for_statement" => {
                let round =
                    Expr::Block(vec![field("condition"), field("increment"), field("body")]);
                Expr::Block(vec![field("initializer"), round.repeated()])
            }
            "while_statement" | "do_statement" => Expr::Block(self.all(node)).repeated(),
            "function_declaration" | "generator_function_declaration" | "method_definition" => {
                field("name").declare(self.function(node))
            }
            "class_declaration" | "abstract_class_declaration" => {
                field("name").declare(self.class(node))
            }
            "field_definition" => field("property").declare(field("value")),
            "public_field_definition" => field("name").declare(field("value")),
            "return_statement" => Expr::Return(self.nth(node, 0).into()),
            "yield_expression" => Expr::Return(Expr::List(self.all(node)).into()).maybe(),
            "throw_statement" => self.nth(node, 0).thrown(),
            "break_statement" | "continue_statement" => Expr::Leave,
            "interface_declaration"
            | "type_alias_declaration"
            | "ambient_declaration"
            | "type_annotation" => Expr::Nothing,
            _ => return None,
        })
    }

    fn expression(&self, node: Node) -> Expr {
        let field = |name| self.field(node, name);
        let text = self.source.text(node);
        match node.kind() {
            "identifier"
            | "property_identifier"
            | "private_property_identifier"
            | "type_identifier"
            | "this"
            | "import"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern" => identifier(text),
            "meta_property" => Expr::name(text),
            "null" | "undefined" => Expr::Nothing,
            "true" | "false" => Expr::Bool(node.kind() == "true"),
            "number" => number(text),
            "string" => Expr::text(&self.string(node)),
            "string_fragment" | "escape_sequence" => {
                if text == "\\$" {
                    Expr::text("$")
                } else {
                    Expr::text(&unescape(text))
                }
            }
            "regex" => {
                Expr::name("RegExp").call(vec![Expr::text(self.source.field_text(node, "pattern"))])
            }
            "template_string" => Expr::Template(self.all(node)),
            "array" | "array_pattern" => Expr::List(self.items(node)),
            "object" | "object_pattern" => Expr::Map(
                children(node)
                    .into_iter()
                    .map(|it| self.entry(it))
                    .collect(),
            ),
            "spread_element" | "rest_pattern" => Expr::Spread(self.nth(node, 0).into()),
            "assignment_pattern" | "object_assignment_pattern" => {
                Expr::Default(field("left").into(), field("right").into())
            }
            "required_parameter" | "optional_parameter" => match field("value") {
                Expr::Nothing => field("pattern"),
                value => Expr::Default(field("pattern").into(), value.into()),
            },
            "parenthesized_expression"
            | "await_expression"
            | "template_substitution"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "computed_property_name" => self.nth(node, 0),
            "member_expression" => field("object").member(self.source.field_text(node, "property")),
            "subscript_expression" => Expr::Index(field("object").into(), field("index").into()),
            "call_expression" => field("function").call(self.arguments(node)),
            "new_expression" => field("constructor").call(self.arguments(node)),
            "binary_expression" => self.binary(node),
            "unary_expression" => {
                match (self.source.field_text(node, "operator"), field("argument")) {
                    ("!", argument) => Expr::Not(argument.into()),
                    ("-", Expr::Number(number)) => Expr::Number(number.saturating_neg()),
                    (_, argument) => Expr::Measure(vec![argument]),
                }
            }
            "arrow_function" | "function_expression" | "generator_function" => self.function(node),
            "class" => self.class(node),
            _ => Expr::Other(self.all(node)),
        }
    }

    fn string(&self, node: Node) -> String {
        let text = self.source.text(node);
        unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or(""))
    }

    /// The items of an array, in which `[, second]` skips one.
    fn items(&self, node: Node) -> Vec<Expr> {
        let mut items = Vec::new();
        let mut is_due = true;
        for child in node
            .children(&mut node.walk())
            .filter(|child| child.kind() != "comment")
        {
            if child.is_named() {
                items.push(self.lower(child));
            } else if child.kind() == "," && is_due {
                items.push(Expr::Nothing);
            }
            is_due = !child.is_named();
        }
        items
    }

    /// A tagged template counts as one argument.
    fn arguments(&self, call: Node) -> Vec<Expr> {
        match call.child_by_field_name("arguments") {
            Some(template) if template.kind() == "template_string" => vec![self.lower(template)],
            Some(arguments) => self.all(arguments),
            None => Vec::new(),
        }
    }

    fn entry(&self, node: Node) -> Expr {
        let key = |field| match node.child_by_field_name(field) {
            Some(key) if key.kind().contains("identifier") => Expr::text(self.source.text(key)),
            _ => self.field(node, field),
        };
        match node.kind() {
            "pair" | "pair_pattern" => key("key").pair(self.field(node, "value")),
            "method_definition" => key("name").pair(self.function(node)),
            "object_assignment_pattern" => key("left").pair(self.lower(node)),
            "spread_element" | "rest_pattern" => Expr::Keywords(self.nth(node, 0).into()),
            _ => Expr::text(self.source.text(node)).pair(self.lower(node)),
        }
    }

    fn function(&self, node: Node) -> Expr {
        let parameters = match node.child_by_field_name("parameters") {
            Some(parameters) => self.all(parameters),
            None => vec![self.field(node, "parameter")],
        };
        let is_block = node
            .child_by_field_name("body")
            .is_some_and(|body| body.kind() == "statement_block");
        let body = self.field(node, "body");
        Expr::function(
            parameters,
            if is_block {
                body
            } else {
                Expr::Return(body.into())
            },
        )
    }

    fn class(&self, node: Node) -> Expr {
        let heritage = children(node)
            .into_iter()
            .filter(|child| child.kind() == "class_heritage")
            .flat_map(children);
        let base = |base: Node| self.lower(base.child_by_field_name("value").unwrap_or(base));
        Expr::Class(
            heritage.map(base).collect(),
            self.field(node, "body").into(),
        )
    }

    fn import(&self, node: Node) -> Expr {
        let clauses = children(node);
        let source = clauses
            .iter()
            .chain([&node])
            .find_map(|holder| holder.child_by_field_name("source"));
        let module = Expr::Import(source.map(|source| self.string(source)).unwrap_or_default());
        let mut statements = vec![module.clone()];
        for part in clauses
            .into_iter()
            .filter(|clause| clause.kind().ends_with("clause"))
            .flat_map(children)
        {
            match part.kind() {
                "identifier" => {
                    statements.push(self.lower(part).declare(module.clone().member("default")))
                }
                "namespace_import" => statements.push(self.nth(part, 0).declare(module.clone())),
                "named_imports" => statements.extend(children(part).into_iter().map(|one| {
                    let name = self.source.field_text(one, "name");
                    let alias = one
                        .child_by_field_name("alias")
                        .map_or(name, |alias| self.source.text(alias));
                    Expr::name(alias).declare(module.clone().member(name))
                })),
                _ => {}
            }
        }
        Expr::Block(statements)
    }

    /// A case runs if it, or one that falls through to it, matches.
    fn switch(&self, node: Node) -> Expr {
        let subject = Expr::name("switch");
        let mut statements = vec![subject.clone().declare(self.field(node, "value"))];
        let mut falls_through = false;
        for case in node
            .child_by_field_name("body")
            .map(children)
            .unwrap_or_default()
        {
            let body = case
                .children_by_field_name("body", &mut case.walk())
                .map(|it| self.lower(it))
                .collect();
            let body = Expr::Block(body);
            let is_certain = !falls_through && case.kind() == "switch_case";
            falls_through = !body.leaves();
            // `Other` keeps a `break` from ending the block around the switch.
            let body = Expr::Other(vec![body]);
            statements.push(if is_certain {
                subject
                    .clone()
                    .binary(Operator::Equal, self.field(case, "value"))
                    .choose(body, Expr::Nothing)
            } else {
                body.maybe()
            });
        }
        Expr::Block(statements)
    }

    fn binary(&self, node: Node) -> Expr {
        let left = self.field(node, "left");
        let right = self.field(node, "right");
        match self.source.field_text(node, "operator") {
            "+" | "+=" => left.binary(Operator::Add, right),
            "&&" | "&&=" => left.binary(Operator::And, right),
            "||" | "??" | "||=" | "??=" => left.binary(Operator::Or, right),
            "==" | "===" => left.binary(Operator::Equal, right),
            "!=" | "!==" => Expr::Not(left.binary(Operator::Equal, right).into()),
            _ => Expr::Measure(vec![left, right]),
        }
    }
}
