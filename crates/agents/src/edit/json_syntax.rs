//! Parses JSON as strictly as each agent does.

use interlock_core::text::escape;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::fields::fix_surrogates;
use crate::install::Refusal;

/// What an agent's parser accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonWithoutBom,
    /// Without a byte-order mark, too.
    JsonWithComments,
    /// Whatever any of them does, for reading only.
    Lenient,
}

pub(super) fn value_of(text: &str, syntax: Syntax) -> Result<Value, Refusal> {
    let text = fix_surrogates(text);
    if matches!(syntax, Syntax::Json | Syntax::JsonWithoutBom) {
        serde_json::from_str::<IgnoredAny>(&text).map_err(refusal)?;
    }
    let commas = if syntax == Syntax::Lenient {
        TrailingCommas::Allowed
    } else {
        TrailingCommas::Refused
    };
    let value = json_tree(&text, commas)?
        .value
        .map(Value::from)
        .filter(Value::is_object);
    value.ok_or_else(|| Refusal("it is not a JSON object".to_owned()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TrailingCommas {
    Allowed,
    Refused,
}

pub(crate) fn json_tree(text: &str, commas: TrailingCommas) -> Result<ParseResult<'_>, Refusal> {
    let only_comments = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: commas == TrailingCommas::Allowed,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let collect = CollectOptions {
        tokens: true,
        ..CollectOptions::default()
    };
    jsonc_parser::parse_to_ast(text, &collect, &only_comments).map_err(refusal)
}

pub(super) fn refusal(error: impl std::fmt::Display) -> Refusal {
    Refusal(format!(
        "it is not valid JSON ({})",
        escape(&error.to_string())
    ))
}
