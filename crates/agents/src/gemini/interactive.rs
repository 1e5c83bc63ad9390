//! Whether a Gemini process can show a prompt. Nothing in an event says so.

use crate::Inspector;

/// False when it cannot be told.
pub(super) fn is_client_interactive(inspector: &dyn Inspector) -> bool {
    let arguments = inspector.client_arguments();
    let in_ci = ["CI", "GITHUB_ACTIONS"]
        .iter()
        .any(|name| inspector.variable(name).as_deref() == Some("true"));
    is_interactive(
        &arguments,
        inspector.is_client_terminal(0),
        inspector.is_client_terminal(1),
        in_ci,
    )
}

/// Judges by the client's own arguments and streams. `ci` is whether `CI` or `GITHUB_ACTIONS` is
/// `true`.
fn is_interactive(
    argv: &[String],
    stdin_is_terminal: bool,
    stdout_is_terminal: bool,
    ci: bool,
) -> bool {
    let mut headless = argv.is_empty() || ci || !stdin_is_terminal || !stdout_is_terminal;
    let mut arguments = argv.iter();
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            return !headless && !arguments.any(|argument| is_option(argument, 'p', "--prompt"));
        }
        if is_option(argument, 'p', "--prompt") {
            headless = true;
            // The prompt itself may look like an option.
            if !argument.contains('=') {
                arguments.next();
            }
        } else if is_option(argument, 'i', "--prompt-interactive") {
            return true;
        }
    }
    !headless
}

/// Matches `--long`, `--long=value`, and the letter in a cluster such as `-yp`.
fn is_option(argument: &str, short: char, long: &str) -> bool {
    let name = argument.split_once('=').map_or(argument, |(name, _)| name);
    let is_cluster = |letters: &str| letters.chars().all(|letter| letter.is_ascii_alphabetic());
    name == long
        || name
            .strip_prefix('-')
            .is_some_and(|letters| is_cluster(letters) && letters.contains(short))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn argv(line: &str) -> Vec<String> {
        line.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn a_prompt_option_means_headless_even_on_a_terminal() {
        for line in [
            "gemini -p hi",
            "gemini --prompt hi",
            "gemini --prompt=hi",
            "gemini -yp hi",
            "gemini -p -i",
            "",
        ] {
            assert!(!is_interactive(&argv(line), true, true, false), "{line}");
        }
        assert!(is_interactive(
            &argv("node --max-old-space-size=4096 gemini -y"),
            true,
            true,
            false
        ));
    }

    #[test]
    fn a_pipe_or_ci_means_headless_unless_an_option_overrides_it() {
        for (stdin, stdout, ci) in [
            (false, true, false),
            (true, false, false),
            (true, true, true),
        ] {
            assert!(!is_interactive(&argv("gemini"), stdin, stdout, ci));
            assert!(!is_interactive(&argv("gemini -- -i"), stdin, stdout, ci));
            assert!(!is_interactive(&argv("gemini --acp"), stdin, stdout, ci));
            for line in ["gemini -i hi", "gemini --prompt-interactive=hi"] {
                assert!(is_interactive(&argv(line), stdin, stdout, ci), "{line}");
            }
        }
    }
}
