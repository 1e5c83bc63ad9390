//! Gemini CLI.

use super::{
    AgentCommand, AgentProfile, CommandLine, FolderList, FolderSetting, GivenFolders, Integration,
    ManagedFolder, OptionSwitch, Program, Repeats, ServerLists, SettingsFiles, VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "gemini",
        editor: None,
        helpers: &[],
        npm_package: Some("@google/gemini-cli"),
        install_paths: &["/@google/gemini-cli"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-p -i -m -e -o --prompt --prompt-interactive --model --extensions --scope",
        previews: "-h -v --version",
        headless: None,
        commands: &[
            ("--skip-trust", AgentCommand::HooksOff),
            // It fires no hooks while an editor drives it over the Agent Client Protocol.
            (
                "--acp|--experimental-acp|--experimentalAcp",
                AgentCommand::HooksOff,
            ),
            ("hooks|hook disable*", AgentCommand::HooksOff),
            (
                "extensions|extension disable|uninstall",
                AgentCommand::RemoveExtension,
            ),
            ("mcp add", AgentCommand::AddServer),
            ("mcp remove|rm", AgentCommand::RemoveServer),
        ],
        options: &[(
            "-e --extensions",
            OptionSwitch::When(|names| names == "none"),
        )],
        variables: &[
            ("GEMINI_CLI_HOME", VariableSwitch::Moves("")),
            ("GEMINI_RESTRICTED_MODE", VariableSwitch::On),
            ("GEMINI_CLI_TRUST_WORKSPACE", VariableSwitch::Off),
            (
                "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
                VariableSwitch::Moves(".gemini/trustedFolders.json"),
            ),
            ("GEMINI_CLI_SYSTEM_SETTINGS_PATH", VariableSwitch::On),
        ],
    },
    given_folders: Some(GivenFolders {
        options: &["--include-directories", "--includeDirectories"],
        list: FolderList::WordsAndCommas,
        setting: Some(FolderSetting {
            file: "settings.json",
            remembered_in: None,
            key: "/context/includeDirectories",
        }),
    }),
    settings: SettingsFiles {
        folder: ".gemini",
        user_folder: ".gemini",
        moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        managed: Some(ManagedFolder {
            linux: "/etc/gemini-cli",
            macos: "/Library/Application Support/GeminiCli",
            windows: "C:/ProgramData/gemini-cli",
            needs_root: true,
        }),
        other_managed_folders: &[],
        hook_files: &[(
            ".gemini",
            &["settings.json", "extensions", "trustedFolders.json", ".env"],
        )],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &["gemini-extension.json", "hooks/hooks.json"],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["settings.json"],
        in_home: &[],
        project: &[".gemini/settings.json"],
    },
    scratch_folders: &[".gemini/tmp"],
    credential_files: &[".gemini/oauth_creds.json"],
    credential_patterns: &[".gemini/oauth_creds.json"],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    repeats: Repeats::USUAL,
    background_flags: &[("is_background", "true")],
    background_signs: &["Command moved to background"],
    account_service: None,
    policy_table: None,
};
