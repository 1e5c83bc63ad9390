//! Examples of what is typed, and of what comes back.

use std::path::Path;

use serde_json::Value;

use super::{Checked, require};
use crate::support::{BINARY, Home, feed};

/// These need no agent, no person and no past, so their output is compared. Other commands are only
/// parsed.
const RUN: [&str; 7] = [
    "check",
    "guard",
    "mode",
    "policy show",
    "policy test",
    "rules list",
    "rules test",
];

pub fn script(text: &str) -> Checked {
    text.replace("\\\n", " ")
        .lines()
        .try_for_each(|line| invocations(line).map(drop))
}

/// The arguments of each `interlock` in a line of shell, once they are known to parse.
fn invocations(line: &str) -> Result<Vec<String>, String> {
    let line = &line.replace("$POLICY_SHA256", &"0".repeat(64));
    let words = shlex::split(line).ok_or_else(|| format!("the quotes of {line} do not close"))?;
    let mut found = Vec::new();
    for command in words.split(|word| ["&&", "||", "|", ";"].contains(&word.as_str())) {
        let command = command
            .iter()
            .skip_while(|word| *word == "sudo" || word.contains('='));
        let command: Vec<String> = command
            .take_while(|word| !word.trim_start_matches('2').starts_with(['<', '>']))
            .cloned()
            .collect();
        if command
            .first()
            .is_some_and(|program| Path::new(program).ends_with("interlock"))
        {
            interlock::check_usage(&command).map_err(|error| format!("{line}\n{error}"))?;
            found.push(command[1..].join(" "));
        }
    }
    Ok(found)
}

pub fn transcript(text: &str) -> Checked {
    let home = shop();
    for step in format!("\n{text}").split("\n$ ").skip(1) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let commands = invocations(line)?;
        if !commands.is_empty()
            && commands
                .iter()
                .all(|words| RUN.iter().any(|name| words.starts_with(name)))
        {
            let mut shell = home.command("/bin/sh");
            shell
                .env("PATH", Path::new(BINARY).parent().unwrap())
                .args(["-c", &format!("exec 2>&1; {line}")]);
            let said = feed(&mut shell, b"");
            require(fits(&lines(shown), &lines(&said.stdout)), &said)?;
        }
    }
    Ok(())
}

/// The project that the manual speaks of, with uncommitted changes in `src/lib.rs`.
fn shop() -> Home {
    let home = Home::new();
    home.write("src/lib.rs", "");
    for arguments in [
        "add .",
        "-c user.name=dev -c user.email=dev@example.com commit -qm Start",
    ] {
        let mut git = home.command("git");
        assert_eq!(
            feed(
                git.env("PATH", std::env::var_os("PATH").unwrap())
                    .args(arguments.split(' ')),
                b""
            )
            .status,
            0
        );
    }
    home.write("src/lib.rs", "mod cart;\n");
    home
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

/// A line of `...` stands for any lines.
fn fits(shown: &[&str], real: &[&str]) -> bool {
    match shown.split_first() {
        None => real.is_empty(),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=real.len()).any(|skipped| fits(rest, &real[skipped..]))
        }
        Some((line, rest)) => real.first() == Some(line) && fits(rest, &real[1..]),
    }
}

/// Events after `>`, and their replies after `<`.
pub fn generic_session(text: &str) -> Checked {
    let marked = |mark: &str| {
        text.lines()
            .filter_map(|line| line.strip_prefix(mark))
            .collect::<Vec<_>>()
    };
    let said = feed(
        Home::new().command(BINARY).args(["hook", "generic"]),
        marked("> ").join("\n").as_bytes(),
    );
    let shown = marked("< ");
    let real = lines(&said.stdout);
    require(
        shown.len() == real.len()
            && shown
                .iter()
                .zip(real)
                .all(|(shown, real)| same_reply(shown, real)),
        &said,
    )
}

/// Ids are random, and `…` ends a message that is shortened.
fn same_reply(shown: &str, real: &str) -> bool {
    let [Ok(Value::Object(shown)), Ok(Value::Object(real))] =
        [shown, real].map(serde_json::from_str)
    else {
        return false;
    };
    let same = |(key, value): (&String, &Value)| match value
        .as_str()
        .and_then(|text| text.strip_suffix('…'))
    {
        _ if key == "receipt" || key == "approval" => real.contains_key(key),
        Some(start) => real
            .get(key)
            .and_then(Value::as_str)
            .is_some_and(|text| text.starts_with(start)),
        None => real.get(key) == Some(value),
    };
    shown.len() == real.len() && shown.iter().all(same)
}
