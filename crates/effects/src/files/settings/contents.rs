//! Recognises interlock in the text of a settings file, whether that is JSON, TOML or JavaScript.

use crate::value::path::file_name;

pub fn has_hook(text: &str) -> bool {
    text.contains("interlock") && (text.contains(" hook ") || text.contains("\"hook\""))
}

/// Whether some server is started as `interlock mcp --name NAME -- COMMAND`.
pub fn has_wrapped_server(text: &str) -> bool {
    if !text.contains("--name") {
        return false;
    }
    let is_separator = |letter: char| letter.is_whitespace() || "\"',[]".contains(letter);
    let words: Vec<&str> = text
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    // `command` and `args` come in either order, so the program need not stand before its
    // arguments.
    let names_interlock = words.iter().any(|word| file_name(word) == "interlock");
    words.split(|word| *word == "--").any(|before_command| {
        let Some(start) = before_command
            .windows(2)
            .rposition(|pair| pair[0] == "mcp" && pair[1].starts_with("--"))
        else {
            return false;
        };
        let has = |option: &str| {
            before_command[start..]
                .iter()
                .any(|word| word.split('=').next() == Some(option))
        };
        // A binary of another name is known by the option that `wrap` gives it.
        has("--name") && (names_interlock || has("--home"))
    })
}
