//! Placeholders (§9.2), and text that only looks like one.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use interlock_core::text::shell_quote;

use crate::Standing;
use crate::root::Root;

pub const ROOT: &str = "PLUGIN_ROOT";
pub const DATA: &str = "PLUGIN_DATA";
/// Clients' own names for the same two folders.
const OTHER_ROOTS: [&str; 3] = [
    "CLAUDE_PLUGIN_ROOT",
    "COPILOT_PLUGIN_ROOT",
    "CURSOR_PLUGIN_ROOT",
];
const OTHER_DATA: [&str; 2] = ["CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_DATA"];

/// `$NAME`, or `${NAME` up to its closing brace.
struct Reference<'a> {
    name: &'a str,
    span: Range<usize>,
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| !letter.is_ascii_digit()) && text.chars().all(is_name_letter)
}

/// The span of `${NAME:-default}` ends with the name.
fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices('$').filter_map(|(at, _)| {
        let is_braced = text[at + 1..].starts_with('{');
        let start = at + 1 + usize::from(is_braced);
        let name = text[start..]
            .split(|letter| !is_name_letter(letter))
            .next()
            .filter(|name| is_name(name))?;
        let end = start + name.len();
        Some(Reference {
            name,
            span: at..end + usize::from(is_braced && text[end..].starts_with('}')),
        })
    })
}

/// The variables that a text names, bar exact placeholders of the `expanded` ones.
pub fn ambient<'a>(text: &'a str, expanded: &[(&str, String)]) -> BTreeSet<&'a str> {
    let is_expanded = |found: &Reference| {
        text[found.span.clone()].ends_with('}')
            && expanded.iter().any(|(name, _)| *name == found.name)
    };
    references(text)
        .filter(|found| !is_expanded(found))
        .map(|found| found.name)
        .collect()
}

impl Root {
    pub fn variables(&self, standing: Standing) -> Vec<(&'static str, String)> {
        let root = self.path.to_string_lossy().into_owned();
        let data = self.data.to_string_lossy().into_owned();
        let mut variables = vec![(ROOT, root.clone()), (DATA, data.clone())];
        if standing != Standing::Portable {
            variables.extend(OTHER_ROOTS.map(|name| (name, root.clone())));
            variables.extend(OTHER_DATA.map(|name| (name, data.clone())));
        }
        variables
    }

    /// One pass, so that nothing which a replacement brings is expanded.
    pub fn expand(&self, text: &str, standing: Standing) -> String {
        self.replace(text, standing, |written, _, value| {
            written.ends_with('}').then(|| value.to_owned())
        })
    }

    /// Keeps the bytes of a root whose name is not UTF-8.
    pub fn expand_path(&self, text: &str, standing: Standing) -> PathBuf {
        let rooted = text
            .strip_prefix(&format!("${{{ROOT}}}"))
            .filter(|rest| rest.is_empty() || rest.starts_with('/'));
        self.path.join(self.expand(
            &rooted.map_or_else(|| text.to_owned(), |rest| format!(".{rest}")),
            standing,
        ))
    }

    /// Keeps each folder one word, so that a space in where the package happens to lie does not
    /// hide its scripts.
    pub fn expand_in_shell(&self, command: &str) -> String {
        let mut open = None;
        let mut is_escaped = false;
        self.replace(
            command,
            Standing::ClientSpecific,
            |written, since, value| {
                for letter in since.chars() {
                    match (open, letter) {
                        _ if is_escaped => is_escaped = false,
                        (None | Some('"'), '\\') => is_escaped = true,
                        (None, '"' | '\'') => open = Some(letter),
                        (Some(quote), _) if quote == letter => open = None,
                        _ => {}
                    }
                }
                let word = shell_quote(value);
                (written.ends_with('}') || !written.contains('{')).then(|| match open {
                    Some(quote) if word != value => format!("{quote}{word}{quote}"),
                    _ => word,
                })
            },
        )
    }

    /// `with` gets a reference as it is written, the text since the last one, and its value.
    fn replace(
        &self,
        text: &str,
        standing: Standing,
        mut with: impl FnMut(&str, &str, &str) -> Option<String>,
    ) -> String {
        let variables = self.variables(standing);
        let mut replaced = String::new();
        let mut copied = 0;
        for Reference { name, span } in references(text) {
            let Some((_, value)) = variables.iter().find(|(known, _)| *known == name) else {
                continue;
            };
            let since = &text[copied..span.start];
            let written = &text[span.clone()];
            replaced.push_str(since);
            replaced.push_str(with(written, since, value).as_deref().unwrap_or(written));
            copied = span.end;
        }
        replaced + &text[copied..]
    }
}
