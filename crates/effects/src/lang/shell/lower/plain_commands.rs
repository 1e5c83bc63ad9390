//! The plain commands of a script that is too large or too deep to parse, each without what stands
//! around it.

use std::collections::{HashSet, VecDeque};

use super::scan::Scan;

const MAX_COMMAND_LENGTH: usize = 1024;
/// Bulk tends to repeat itself, so many more are kept than are given.
const MAX_KEPT: usize = 50_000;
const MAX_GIVEN: usize = 500;
const MAX_OPEN: usize = 100_000;
const OPENING_WORDS: &[&str] = &[
    "{", "!", "if", "then", "elif", "else", "while", "until", "do",
];

/// The last distinct ones, in the order of the script.
pub fn last_commands(script: &str) -> Vec<&str> {
    let mut seen = HashSet::new();
    let mut last: Vec<&str> = commands(script)
        .into_iter()
        .rev()
        .filter(|it| seen.insert(*it))
        .take(MAX_GIVEN)
        .collect();
    last.reverse();
    last
}

fn commands(script: &str) -> VecDeque<&str> {
    let bytes = script.as_bytes();
    let mut scan = Scan::new(script);
    let mut found = VecDeque::new();
    let mut keep = |start: Option<usize>, end: usize| {
        let command = start
            .and_then(|start| script.get(start..end))
            .map(without_opening_words);
        found.extend(command.filter(|command| (1..=MAX_COMMAND_LENGTH).contains(&command.len())));
        if found.len() > MAX_KEPT {
            found.pop_front();
        }
    };
    let mut start = Some(0);
    while let Some(passed) = scan.step() {
        if passed.follows_heredoc {
            start = Some(passed.at);
        }
        let (before, rest) = bytes.split_at(passed.at);
        match (before.last(), rest) {
            _ if scan.depth() > MAX_OPEN => return found,
            // The command around a substitution is dropped: its start alone could mean something
            // else.
            (_, [b'$' | b'<' | b'>', b'(', ..]) if scan.at == passed.at + 2 => {
                start = Some(scan.at)
            }
            _ if passed.is_text => {}
            (Some(b'<' | b'>'), [b'&' | b'|', ..]) | (_, [b'&', b'>', ..]) => {}
            (_, [b';' | b'&' | b'|' | b'\n', ..]) => keep(start.replace(scan.at), passed.at),
            (None | Some(b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'('), [b'(', ..]) => {
                start = Some(scan.at)
            }
            (_, [b'(', ..]) => start = None,
            (_, [b')', ..]) => keep(start.take(), passed.at),
            _ => {}
        }
    }
    if scan.depth() == 0 {
        keep(start, script.len());
    }
    found
}

fn without_opening_words(command: &str) -> &str {
    let mut command = command.trim_ascii();
    while let Some((_, rest)) = command
        .split_once([' ', '\t'])
        .filter(|(word, _)| OPENING_WORDS.contains(word))
    {
        command = rest.trim_ascii_start();
    }
    command
}
