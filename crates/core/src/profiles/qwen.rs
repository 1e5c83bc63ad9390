//! Qwen Code.

use super::{
    AgentCommand, AgentProfile, CommandLine, FolderList, FolderSetting, GivenFolders, Headless,
    Integration, ManagedFolder, Program, Repeats, ServerLists, SettingsFiles, VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &["qwen-code"],
    program: Program {
        name: "qwen",
        editor: None,
        helpers: &[],
        npm_package: Some("@qwen-code/qwen-code"),
        install_paths: &["/@qwen-code/qwen-code"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-p -i -m -e -o --prompt --prompt-interactive --model --extensions --scope",
        previews: "-h -v --version",
        headless: Some(Headless {
            options: &["-p", "--prompt"],
            unless: &["--input-format"],
            modes: &[],
        }),
        commands: &[
            ("--safe-mode|--safeMode|--bare", AgentCommand::HooksOff),
            ("mcp add", AgentCommand::AddServer),
            ("mcp remove|rm", AgentCommand::RemoveServer),
        ],
        options: &[],
        variables: &[
            ("QWEN_HOME", VariableSwitch::Moves(".qwen")),
            ("QWEN_CODE_SAFE_MODE", VariableSwitch::On),
            ("QWEN_CODE_SIMPLE", VariableSwitch::On),
            ("QWEN_CODE_SYSTEM_SETTINGS_PATH", VariableSwitch::On),
            ("QWEN_CODE_SYSTEM_DEFAULTS_PATH", VariableSwitch::On),
        ],
    },
    given_folders: Some(GivenFolders {
        options: &[
            "--include-directories",
            "--includeDirectories",
            "--add-dir",
            "--addDir",
        ],
        list: FolderList::WordsAndCommas,
        setting: Some(FolderSetting {
            file: "settings.json",
            remembered_in: None,
            key: "/context/includeDirectories",
        }),
    }),
    settings: SettingsFiles {
        folder: ".qwen",
        user_folder: ".qwen",
        moved_by: Some(("QWEN_HOME", "")),
        managed: Some(ManagedFolder {
            linux: "/etc/qwen-code",
            macos: "/Library/Application Support/QwenCode",
            windows: "C:/ProgramData/qwen-code",
            needs_root: false,
        }),
        other_managed_folders: &[],
        hook_files: &[(
            ".qwen",
            &["settings.json", "extensions", "trustedFolders.json", ".env"],
        )],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &["qwen-extension.json"],
        switches_in_env_file: &["QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"],
    },
    server_lists: ServerLists {
        user: &["settings.json"],
        in_home: &[],
        project: &[".qwen/settings.json", ".mcp.json"],
    },
    scratch_folders: &[
        ".qwen/tmp",
        ".qwen/plans",
        ".qwen/memories",
        ".qwen/projects/*/memory",
    ],
    credential_files: &[".qwen/oauth_creds.json", ".qwen/mcp-oauth-tokens.json"],
    credential_patterns: &[".qwen/oauth_creds.json", ".qwen/mcp-oauth-tokens*.json"],
    project_variable: Some("QWEN_PROJECT_DIR"),
    repeats: Repeats::USUAL,
    background_flags: &[("is_background", "true")],
    background_signs: &["Monitor started."],
    account_service: None,
    policy_table: None,
};
