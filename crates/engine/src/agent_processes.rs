//! Tells an agent's command-line program from any other process. An editor is not one: its terminal
//! is the person's.

use interlock_core::Runtime;
use interlock_core::profiles::Program;
use interlock_os::processes::{Process, stem};

pub fn run_by(process: &Process) -> Option<Runtime> {
    process.programs().find_map(|path| {
        Runtime::hooked().find(|runtime| is_part_of(&runtime.profile().program, path))
    })
}

fn is_part_of(program: &Program, path: &str) -> bool {
    let name = stem(path);
    name == program.name
        || program.helpers.contains(&name)
        || program.install_paths.iter().any(|part| path.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(executable: &str, line: &str) -> Option<Runtime> {
        let arguments = line.split(' ').map(str::to_owned).collect();
        run_by(&Process {
            names: vec![executable.to_owned()],
            arguments,
            ..Process::default()
        })
    }

    #[test]
    fn an_agent_is_known_however_it_was_installed() {
        for (executable, line, runtime) in [
            (
                "/home/dev/.local/share/claude/versions/2.1.358",
                "cc --resume",
                Runtime::ClaudeCode,
            ),
            (
                "/usr/bin/node",
                "node /lib/node_modules/@anthropic-ai/claude-code/cli.js",
                Runtime::ClaudeCode,
            ),
            ("/opt/codex-aarch64-apple-darwin", "cx", Runtime::Codex),
            (
                "/usr/bin/node",
                "node --max-old-space-size=8192 /usr/local/bin/gemini",
                Runtime::Gemini,
            ),
            (
                "/home/dev/.local/share/cursor-agent/versions/2026.1/node",
                "agent",
                Runtime::Cursor,
            ),
            ("/usr/local/bin/copilot", "copilot", Runtime::Copilot),
            (
                "/nix/store/x/bin/.opencode-wrapped",
                "oc",
                Runtime::Opencode,
            ),
        ] {
            assert_eq!(agent(executable, line), Some(runtime), "{line}");
        }
    }

    #[test]
    fn editors_and_terminals_are_not_agents() {
        for (executable, line) in [
            ("/usr/share/cursor/cursor", "cursor --type=utility"),
            ("/Applications/Cursor.app/Contents/MacOS/Cursor", "Cursor"),
            ("/usr/share/code/code", "code /home/dev/codex"),
            (
                "/home/claude/.vscode-server/node",
                "node /home/claude/.vscode-server/out/bootstrap-fork --type=ptyHost",
            ),
            ("/usr/bin/tmux", "tmux new -s claude"),
        ] {
            assert_eq!(agent(executable, line), None, "{line}");
        }
    }
}
