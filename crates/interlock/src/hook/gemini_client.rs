//! Finds the Gemini process that started this hook, since only it tells whether a prompt would hang.

use std::fs;
use std::path::Path;

use interlock_runtimes::gemini_is_interactive;

/// The fail-closed fallback puts a shell between the client and the hook.
const SHELLS: [&str; 4] = ["bash", "sh", "dash", "zsh"];
const MOST_SHELLS: usize = 3;

/// False when it cannot be told, as on a system without `/proc`.
pub fn can_prompt() -> bool {
    let Some((process, arguments)) = client() else { return false };
    let is_terminal = |descriptor: u8| {
        let device = fs::read_link(format!("/proc/{process}/fd/{descriptor}")).unwrap_or_default();
        device.to_str().is_some_and(|device| device.starts_with("/dev/pts/") || device.starts_with("/dev/tty"))
    };
    let in_ci = ["CI", "GITHUB_ACTIONS"].iter().any(|name| std::env::var_os(name).is_some_and(|value| value == "true"));
    gemini_is_interactive(&arguments, is_terminal(0), is_terminal(1), in_ci)
}

fn client() -> Option<(u32, Vec<String>)> {
    let mut process = std::os::unix::process::parent_id();
    for _ in 0..=MOST_SHELLS {
        let line = fs::read(format!("/proc/{process}/cmdline")).ok()?;
        let arguments: Vec<String> = String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect();
        if !SHELLS.iter().any(|shell| arguments.first().is_some_and(|program| Path::new(program).ends_with(shell))) {
            return Some((process, arguments));
        }
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        process = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?;
    }
    None
}
