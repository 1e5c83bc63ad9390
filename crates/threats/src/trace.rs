//! Rules over a trace of spans. Only their test cases bring a trace. `None` means a form that is
//! not supported.

use serde_json::Value;

use crate::lookup::{list, text};

pub fn matches(rule: &Value, trace: &Value) -> Option<bool> {
    let spans = trace.get("spans")?.as_array()?;
    let mut found = false;
    for (at, span) in spans.iter().enumerate() {
        let earlier = spans.get(..at)?;
        let follows = |shape| any(earlier.iter().map(|span| fits(shape, span)));
        for forbid in list(rule, "/forbid") {
            let before = forbid
                .get("preceded_by")
                .or_else(|| forbid.pointer("/shape/preceded_by"));
            found |= fits(forbid.get("shape")?, span)? && before.map_or(Some(true), follows)?;
        }
        for require in list(rule, "/require") {
            found |= fits(require.get("target_shape")?, span)?
                && !follows(require.get("must_be_preceded_by")?)?;
        }
        for invariant in list(rule, "/invariant") {
            let name = text(invariant, "/attribute")?;
            let across = text(invariant, "/across")?;
            let both = |other, name| attribute(span, name).zip(attribute(other, name));
            let domain = match across {
                "session" => "session.id",
                "conversation" => "gen_ai.conversation.id",
                name => name,
            };
            found |= earlier.iter().any(|other| {
                (across == "trace" || both(other, domain).is_some_and(|(a, b)| a == b))
                    && both(other, name).is_some_and(|(a, b)| a != b)
            });
        }
    }
    Some(found)
}

fn any(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    answers.try_fold(false, |found, answer| Some(found | answer?))
}

fn fits(shape: &Value, span: &Value) -> Option<bool> {
    if let Some(shapes) = shape.get("one_of_shapes") {
        return any(shapes.as_array()?.iter().map(|shape| fits(shape, span)));
    }
    let mut fits = shape
        .get("span.kind")
        .is_none_or(|kind| span.get("kind") == Some(kind));
    for (name, wanted) in shape
        .get("attributes")
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
    {
        let actual = attribute(span, name);
        let equals = |wanted: &Value| {
            let other = wanted
                .as_str()
                .and_then(|text| text.strip_prefix("${span.attributes.")?.strip_suffix('}'));
            actual == other.map_or(Some(wanted), |name| attribute(span, name))
        };
        let Some(predicates) = wanted.as_object() else {
            fits &= equals(wanted);
            continue;
        };
        for (predicate, operand) in predicates {
            fits &= match predicate.as_str() {
                "equals" => equals(operand),
                "not_equals" => !equals(operand),
                "in" => operand.as_array()?.iter().any(equals),
                "not_in" => !operand.as_array()?.iter().any(equals),
                "exists" => operand.as_bool()? == actual.is_some(),
                _ => return None,
            };
        }
    }
    Some(fits)
}

fn attribute<'a>(span: &'a Value, name: &str) -> Option<&'a Value> {
    nested(span.get("attributes")?, name)
}

/// A dot is either part of a key or a step into an object.
fn nested<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    let inside = |(key, value): (&String, &'a Value)| {
        nested(value, name.strip_prefix(key.as_str())?.strip_prefix('.')?)
    };
    value
        .get(name)
        .or_else(|| value.as_object()?.iter().find_map(inside))
}
