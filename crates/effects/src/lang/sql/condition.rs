//! Whether a `DELETE` or an `UPDATE` picks its rows.
//!
//! A condition that holds for any row, such as `1 = 1`, counts as none.

use sqlparser::ast::{BinaryOperator, Expr, Statement, UnaryOperator, Value};
use sqlparser::dialect::Dialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::tokens::{is, string};

/// These bound the parser's time, and the depth of the tree that it makes.
const MAX_TOKENS: usize = 2000;
const MAX_RECURSION: usize = 24;

/// The tokens start with the statement, and may go on past its end.
pub fn reaches_every_row(dialect: &dyn Dialect, tokens: &[Token]) -> bool {
    let mut depth = 0_usize;
    let mut length = 0;
    let mut condition = None;
    for token in tokens {
        match token {
            Token::LParen => depth += 1,
            Token::RParen if depth == 0 => break,
            Token::RParen => depth -= 1,
            _ if depth == 0 && is(token, &["WHERE"]) => condition = condition.or(Some(length + 1)),
            _ => {}
        }
        length += 1;
    }
    let parser = |start: usize| {
        let tokens = Some(with_short_lists(tokens.get(start..length)?))
            .filter(|tokens| tokens.len() <= MAX_TOKENS)?;
        Some(
            Parser::new(dialect)
                .with_recursion_limit(MAX_RECURSION)
                .with_tokens(tokens),
        )
    };
    let (selection, is_bounded) =
        match parser(0).and_then(|mut parser| parser.parse_statement().ok()) {
            Some(Statement::Delete(delete)) => (delete.selection, delete.limit.is_some()),
            Some(Statement::Update(update)) => (
                update.selection,
                update.limit.is_some() || !update.table.joins.is_empty(),
            ),
            _ => {
                let Some(start) = condition else { return true };
                return match parser(start).map(|mut parser| parser.parse_expr()) {
                    Some(Ok(condition)) => always_holds(&condition),
                    // A condition past the limits may hold for any row.
                    None | Some(Err(ParserError::RecursionLimitExceeded)) => true,
                    Some(Err(_)) => false,
                };
            }
        };
    !is_bounded && selection.is_none_or(|selection| always_holds(&selection))
}

/// Two values of a list stand for all.
fn with_short_lists(tokens: &[Token]) -> Vec<Token> {
    let is_value = |token: &Token| matches!(token, Token::Number(..)) || string(token).is_some();
    let mut kept = Vec::new();
    for token in tokens {
        match &kept[..] {
            [.., one, Token::Comma, two, Token::Comma]
                if [one, two, token].into_iter().all(is_value) =>
            {
                kept.pop();
            }
            _ => kept.push(token.clone()),
        }
    }
    kept
}

/// Whether a condition holds for any row, or is written only so that there is one.
fn always_holds(condition: &Expr) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
    match condition {
        Expr::Nested(inner) | Expr::IsTrue(inner) => always_holds(inner),
        Expr::Value(_) => literal(condition)
            .is_some_and(|value| !["0", "false", "NULL"].contains(&value.as_str())),
        Expr::UnaryOp {
            op: UnaryOperator::Not,
            expr,
        } => literal(expr).is_some() && !always_holds(expr),
        Expr::BinaryOp {
            left,
            op: Or,
            right,
        } => always_holds(left) || always_holds(right),
        Expr::BinaryOp {
            left,
            op: And,
            right,
        } => always_holds(left) && always_holds(right),
        Expr::BinaryOp {
            left,
            op: Eq | GtEq | LtEq,
            right,
        } if left == right => !left.to_string().contains(super::UNKNOWN),
        Expr::BinaryOp { left, op, right } => match (number(left), op, number(right)) {
            (Some(left), Gt | GtEq, Some(right)) => left > right,
            (Some(left), Lt | LtEq, Some(right)) => left < right,
            (Some(left), NotEq, Some(right)) => left != right,
            (None, Gt | GtEq | NotEq, Some(bound)) => is_key(left) && bound <= 0.0,
            _ => false,
        },
        Expr::IsNotNull(column) => is_key(column),
        Expr::Like {
            negated: false,
            pattern,
            ..
        }
        | Expr::ILike {
            negated: false,
            pattern,
            ..
        } => literal(pattern).is_some_and(|pattern| pattern == "'%'"),
        _ => false,
    }
}

fn literal(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Value(value) if !matches!(value.value, Value::Placeholder(_)) => {
            Some(value.value.to_string())
        }
        _ => None,
    }
}

fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::UnaryOp {
            op: UnaryOperator::Minus,
            expr,
        } => number(expr).map(|number| -number),
        _ => literal(expression)?.parse().ok(),
    }
}

fn is_key(column: &Expr) -> bool {
    matches!(column, Expr::Identifier(name) if ["id", "rowid"].contains(&name.value.to_lowercase().as_str()))
}
