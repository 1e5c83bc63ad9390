//! pi.

use super::{
    AgentCommand, AgentProfile, CommandLine, Headless, Integration, OptionSwitch, Program, Repeats,
    ServerLists, SettingsFiles, VariableSwitch,
};
use crate::programs::Syntax;

const USER_FOLDER: &str = ".pi/agent";
const MOVED_BY: &str = "PI_CODING_AGENT_DIR";

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "pi",
        editor: None,
        helpers: &[],
        npm_package: Some("@earendil-works/pi-coding-agent"),
        install_paths: &["/pi-coding-agent/"],
    },
    command_line: CommandLine {
        // `-ne` is one option.
        syntax: Syntax::Go,
        takes_value: "-e -t -extension -tools -model -provider -mode -agent-dir",
        previews: "-h -v -version",
        headless: Some(Headless {
            options: &[],
            unless: &[],
            modes: &["print", "json"],
        }),
        commands: &[
            ("-ne|-no-extensions", AgentCommand::HooksOff),
            ("mcp add", AgentCommand::AddServer),
            ("mcp remove", AgentCommand::RemoveServer),
            (
                "auth print-api-key|print-bearer-token",
                AgentCommand::PrintToken,
            ),
            ("auth check -credentials", AgentCommand::PrintToken),
            ("auth login", AgentCommand::SignIn),
        ],
        options: &[("-agent-dir", OptionSwitch::Moves(USER_FOLDER))],
        variables: &[(MOVED_BY, VariableSwitch::Moves(USER_FOLDER))],
    },
    given_folders: None,
    settings: SettingsFiles {
        folder: ".pi",
        user_folder: USER_FOLDER,
        moved_by: Some((MOVED_BY, "")),
        managed: None,
        other_managed_folders: &[],
        hook_files: &[
            (".pi", &["extensions", "settings.json"]),
            (USER_FOLDER, &["extensions", "settings.json", "trust.json"]),
        ],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["mcp.json"],
        in_home: &[],
        project: &[".pi/mcp.json"],
    },
    scratch_folders: &[],
    credential_files: &[".pi/agent/auth.json", ".pi/agent/mcp-auth.json"],
    credential_patterns: &[".pi/agent/*auth.json"],
    project_variable: None,
    repeats: Repeats::USUAL,
    background_flags: &[],
    background_signs: &[],
    account_service: None,
    policy_table: None,
};
