//! Claude Code.

use super::{
    AccountService, AgentCommand, AgentProfile, CommandLine, FolderList, FolderSetting,
    GivenFolders, Headless, Integration, ManagedFolder, OptionSwitch, Program, Repeats,
    ServerLists, SettingsFiles, VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &["claude"],
    program: Program {
        name: "claude",
        editor: None,
        helpers: &[],
        npm_package: Some("@anthropic-ai/claude-code"),
        install_paths: &["/@anthropic-ai/claude-", "/claude/versions/"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "--settings --setting-sources --model --output-format --system-prompt \
                      --append-system-prompt -s --scope",
        previews: "-h -v --version",
        headless: Some(Headless {
            options: &["-p", "--print"],
            unless: &["--input-format", "--permission-prompt-tool"],
            modes: &[],
        }),
        commands: &[
            ("--bare|--safe-mode", AgentCommand::HooksOff),
            (
                "config set|add|remove|rm *hook*|env*|*plugin*",
                AgentCommand::HooksOff,
            ),
            (
                "plugin|plugins disable|uninstall|remove|rm",
                AgentCommand::RemoveExtension,
            ),
            (
                "mcp add|add-json|add-from-claude-desktop",
                AgentCommand::AddServer,
            ),
            ("mcp remove|rm", AgentCommand::RemoveServer),
            ("setup-token", AgentCommand::PrintToken),
        ],
        options: &[
            ("--setting-sources", OptionSwitch::When(skips_user_settings)),
            ("--settings", OptionSwitch::Settings(HOOK_SWITCHES)),
        ],
        variables: &[
            ("CLAUDE_CODE_SIMPLE", VariableSwitch::On),
            ("CLAUDE_CODE_SAFE_MODE", VariableSwitch::On),
            ("CLAUDE_CONFIG_DIR", VariableSwitch::Moves(".claude")),
        ],
    },
    given_folders: Some(GivenFolders {
        options: &["--add-dir"],
        list: FolderList::Words,
        setting: Some(FolderSetting {
            file: "settings.json",
            remembered_in: Some(".claude/settings.local.json"),
            key: "/permissions/additionalDirectories",
        }),
    }),
    settings: SettingsFiles {
        folder: ".claude",
        user_folder: ".claude",
        moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
        managed: Some(ManagedFolder {
            linux: "/etc/claude-code",
            macos: "/Library/Application Support/ClaudeCode",
            windows: "C:/Program Files/ClaudeCode",
            needs_root: false,
        }),
        other_managed_folders: &[],
        hook_files: &[(".claude", &["settings.json", "settings.local.json"])],
        in_home: &[".claude.json"],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &[".claude.json"],
        in_home: &[".claude.json"],
        project: &[".mcp.json"],
    },
    scratch_folders: &[
        ".claude/plans",
        ".claude/todos",
        ".claude/tasks",
        ".claude/projects/*/memory",
        ".claude/agent-memory",
        ".claude/scratchpad",
        ".claude/tmp",
    ],
    credential_files: &[".claude/.credentials.json"],
    credential_patterns: &[".claude/.credentials.json"],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    repeats: Repeats::USUAL,
    background_flags: &[("run_in_background", "true")],
    background_signs: &["backgroundTaskId"],
    account_service: Some(AccountService::ClaudeAi),
    policy_table: None,
};

const HOOK_SWITCHES: &[&str] = &[
    "disableAllHooks",
    "allowManagedHooksOnly",
    "strictPluginOnlyCustomization",
];

fn skips_user_settings(sources: &str) -> bool {
    !sources.split(',').any(|source| source.trim() == "user")
}
