//! Cline's command-line program.

use super::{
    AgentCommand, AgentProfile, CommandLine, Integration, OptionSwitch, Program, Repeats,
    ServerLists, SettingsFiles, VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "cline",
        editor: None,
        helpers: &[],
        npm_package: Some("cline"),
        install_paths: &["/@cline/cli-", "/node_modules/cline/"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-c -P -k -m -s -t --cwd --provider --key --model --system --timeout --config \
             --data-dir",
        previews: "-h -V --version",
        headless: None,
        commands: &[
            (
                "plugin uninstall|remove|disable",
                AgentCommand::RemoveExtension,
            ),
            ("mcp add|install", AgentCommand::AddServer),
            ("mcp remove|uninstall", AgentCommand::RemoveServer),
        ],
        options: &[("--config", OptionSwitch::Moves(".cline"))],
        variables: &[
            ("CLINE_DIR", VariableSwitch::Moves(".cline")),
            (
                "CLINE_GLOBAL_SETTINGS_PATH",
                VariableSwitch::Moves(".cline/data/settings/global-settings.json"),
            ),
            // It goes on without a plugin that has not loaded in time.
            ("CLINE_PLUGIN_IMPORT_TIMEOUT_MS", VariableSwitch::On),
        ],
    },
    given_folders: None,
    settings: SettingsFiles {
        folder: ".cline",
        user_folder: ".cline",
        moved_by: Some(("CLINE_DIR", "")),
        managed: None,
        other_managed_folders: &[],
        hook_files: &[(
            ".cline",
            &["plugins", "hooks", "data/settings/global-settings.json"],
        )],
        in_home: &["Documents/Cline/Plugins", "Documents/Cline/Hooks"],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["data/settings/cline_mcp_settings.json"],
        in_home: &[],
        project: &[],
    },
    scratch_folders: &[],
    credential_files: &[
        ".cline/data/settings/providers.json",
        ".cline/data/secrets.json",
    ],
    credential_patterns: &[
        ".cline/data/settings/providers.json",
        ".cline/data/secrets.json",
    ],
    project_variable: None,
    repeats: Repeats::USUAL,
    background_flags: &[],
    background_signs: &[],
    account_service: None,
    policy_table: None,
};
