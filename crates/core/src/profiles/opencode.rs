//! opencode.

use super::{
    AgentCommand, AgentProfile, CommandLine, Integration, ManagedFolder, Program, Repeats,
    ServerLists, SettingsFiles, VariableSwitch, XDG_CONFIG_HOME,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "opencode",
        editor: None,
        helpers: &[],
        npm_package: Some("opencode-ai"),
        install_paths: &["/opencode-ai/"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-m --model --prompt",
        previews: "-h -v --version",
        headless: None,
        commands: &[
            ("--pure", AgentCommand::HooksOff),
            ("mcp add", AgentCommand::AddServer),
        ],
        options: &[],
        variables: &[
            ("OPENCODE_PURE", VariableSwitch::On),
            ("OPENCODE_DISABLE_PROJECT_CONFIG", VariableSwitch::On),
            (XDG_CONFIG_HOME, VariableSwitch::Moves(".config")),
        ],
    },
    given_folders: None,
    settings: SettingsFiles {
        folder: ".opencode",
        user_folder: ".config/opencode",
        moved_by: Some((XDG_CONFIG_HOME, "opencode")),
        managed: Some(ManagedFolder {
            linux: "/etc/opencode",
            macos: "/Library/Application Support/opencode",
            windows: "C:/ProgramData/opencode",
            needs_root: false,
        }),
        other_managed_folders: &[],
        hook_files: &[
            (
                ".opencode",
                &[
                    "plugin",
                    "plugins",
                    "tool",
                    "tools",
                    "opencode.json*",
                    "tui.json*",
                ],
            ),
            (
                ".config/opencode",
                &[
                    "plugin",
                    "plugins",
                    "tool",
                    "tools",
                    "opencode.json*",
                    "tui.json*",
                    "config.json",
                ],
            ),
        ],
        in_home: &[],
        in_any_folder: &["opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["config.json", "opencode.json", "opencode.jsonc"],
        in_home: &[],
        project: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
        ],
    },
    scratch_folders: &[],
    credential_files: &[".local/share/opencode/auth.json"],
    credential_patterns: &["opencode/auth.json"],
    project_variable: None,
    repeats: Repeats::USUAL,
    background_flags: &[],
    background_signs: &[],
    account_service: None,
    policy_table: None,
};
