//! GitHub Copilot CLI.

use super::{
    AgentCommand, AgentProfile, CommandLine, FolderList, GivenFolders, Headless, Integration,
    ManagedFolder, OptionSwitch, Program, Repeats, ServerLists, SettingsFiles, ToldApartBy,
    VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "copilot",
        editor: None,
        helpers: &[],
        npm_package: Some("@github/copilot"),
        install_paths: &["/@github/copilot"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-p -i --prompt --model --config-dir",
        previews: "-h -v --version",
        headless: Some(Headless {
            options: &["-p", "--prompt"],
            unless: &[],
            modes: &[],
        }),
        commands: &[
            ("plugin disable|uninstall", AgentCommand::RemoveExtension),
            ("mcp add", AgentCommand::AddServer),
            ("mcp remove|rm", AgentCommand::RemoveServer),
        ],
        options: &[("--config-dir", OptionSwitch::Moves(".copilot"))],
        variables: &[("COPILOT_HOME", VariableSwitch::Moves(".copilot"))],
    },
    given_folders: Some(GivenFolders {
        options: &["--add-dir"],
        list: FolderList::Never,
        setting: None,
    }),
    settings: SettingsFiles {
        folder: ".copilot",
        user_folder: ".copilot",
        moved_by: Some(("COPILOT_HOME", "")),
        managed: Some(ManagedFolder {
            linux: "/etc/github-copilot",
            macos: "/etc/github-copilot",
            windows: "C:/ProgramData/GitHub/Copilot",
            needs_root: true,
        }),
        other_managed_folders: &["/Library/Application Support/GitHubCopilot"],
        hook_files: &[
            (
                ".copilot",
                &["hooks", "extensions", "settings.json", "config.json"],
            ),
            (
                ".github",
                &["hooks", "extensions", "copilot/settings*.json"],
            ),
        ],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &["extension.mjs"],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["mcp-config.json"],
        in_home: &[],
        project: &[".mcp.json", ".github/mcp.json"],
    },
    scratch_folders: &[".copilot/session-state"],
    credential_files: &[],
    credential_patterns: &["github-copilot/*.json"],
    project_variable: None,
    repeats: Repeats {
        told_apart_by: ToldApartBy::Timestamp,
        keeps_tool_and_folder: false,
        ..Repeats::USUAL
    },
    background_flags: &[("mode", "\"async\""), ("detach", "true")],
    background_signs: &["is still running after"],
    account_service: None,
    policy_table: None,
};
