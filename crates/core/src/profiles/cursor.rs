//! Cursor.

use super::{
    AgentCommand, AgentProfile, CommandLine, Integration, ManagedFolder, PolicyTable, Program,
    Repeats, ServerLists, SettingsFiles, ToldApartBy, VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "cursor-agent",
        editor: Some("cursor"),
        helpers: &[],
        npm_package: None,
        install_paths: &["/cursor-agent/versions/"],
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
        variables: &[("CURSOR_CONFIG_DIR", VariableSwitch::Moves(".cursor"))],
    },
    given_folders: None,
    settings: SettingsFiles {
        folder: ".cursor",
        user_folder: ".cursor",
        moved_by: None,
        managed: Some(ManagedFolder {
            linux: "/etc/cursor",
            macos: "/Library/Application Support/Cursor",
            windows: "C:/ProgramData/Cursor",
            needs_root: false,
        }),
        other_managed_folders: &[],
        hook_files: &[(
            ".cursor",
            &[
                "hooks.json",
                "permissions.json",
                "mcp.json",
                "cli.json",
                "cli-config.json",
            ],
        )],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["mcp.json"],
        in_home: &[],
        project: &[".cursor/mcp.json"],
    },
    scratch_folders: &[".cursor/projects", ".cursor/plans"],
    credential_files: &[],
    credential_patterns: &[],
    project_variable: None,
    repeats: Repeats {
        told_apart_by: ToldApartBy::Id,
        keeps_tool_and_folder: false,
        steps_share_id: true,
        has_follow_up: true,
    },
    background_flags: &[("is_background", "true")],
    background_signs: &[],
    account_service: None,
    policy_table: Some(PolicyTable::Cursor),
};
