//! The calls in a short piece of JavaScript, Lua or GraphQL, told apart from its strings and
//! comments.

pub struct FunctionCall {
    pub name: String,
    /// What follows the opening parenthesis, without white space and with every string emptied.
    pub arguments: String,
}

/// Enough of a call's arguments to see how they begin.
const ARGUMENTS_KEPT: usize = 40;

/// `comment` starts a comment that runs to the end of the line.
pub fn calls_in(code: &str, comment: &str) -> Vec<FunctionCall> {
    let code = without_text(code, comment);
    let call_at = |(at, _)| {
        let (before, after) = code.split_at_checked(at)?;
        let name = before
            .trim_end()
            .rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .next()?;
        let arguments = after
            .chars()
            .skip(1)
            .filter(|letter| !letter.is_whitespace())
            .take(ARGUMENTS_KEPT)
            .collect();
        Some(FunctionCall {
            name: name.to_owned(),
            arguments,
        })
    };
    code.match_indices('(').filter_map(call_at).collect()
}

fn without_text(code: &str, comment: &str) -> String {
    let mut kept = String::new();
    let mut letters = code.chars();
    loop {
        if letters.as_str().starts_with(comment) {
            letters.find(|letter| *letter == '\n');
            continue;
        }
        if let Some(inside) = letters.as_str().strip_prefix("/*") {
            letters = inside
                .split_once("*/")
                .map_or(inside, |(_, after)| after)
                .chars();
            continue;
        }
        match letters.next() {
            None => return kept,
            Some(quote @ ('"' | '\'' | '`')) => {
                let text = letters.as_str();
                while let Some(letter) = letters.next().filter(|letter| *letter != quote) {
                    if letter == '\\' {
                        letters.next();
                    }
                }
                // `object["name"]` is `object.name`.
                match letters.as_str().strip_prefix("](") {
                    Some(after) if kept.ends_with('[') => {
                        kept.extend([text.split(quote).next().unwrap_or(""), "("]);
                        letters = after.chars();
                    }
                    _ => kept += "''",
                }
            }
            Some(letter) => kept.push(letter),
        }
    }
}
