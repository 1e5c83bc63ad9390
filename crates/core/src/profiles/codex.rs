//! Codex CLI.

use super::{
    AgentCommand, AgentProfile, CommandLine, FolderList, FolderSetting, GivenFolders, Integration,
    ManagedFolder, OptionSwitch, Program, Repeats, ServerLists, SettingsFiles, UNKNOWN_TEXT,
    VariableSwitch,
};
use crate::programs::Syntax;

pub(super) static PROFILE: AgentProfile = AgentProfile {
    integration: Integration::Hooks,
    aliases: &[],
    program: Program {
        name: "codex",
        editor: None,
        helpers: &["codex-linux-sandbox"],
        npm_package: Some("@openai/codex"),
        install_paths: &["/@openai/codex", "/codex-x86_64-", "/codex-aarch64-"],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "-c -m -p -s -a -C -i -o --config --disable --enable --model --profile \
                      --sandbox --cd",
        previews: "-h -V --version",
        headless: None,
        commands: &[
            ("--ignore-user-config", AgentCommand::HooksOff),
            ("features disable *hooks", AgentCommand::HooksOff),
            ("mcp add", AgentCommand::AddServer),
            ("mcp remove|rm", AgentCommand::RemoveServer),
            ("login", AgentCommand::SignIn),
            ("sandbox", AgentCommand::RunCommand),
        ],
        options: &[
            ("--disable", OptionSwitch::When(may_name_hooks)),
            ("-c --config", OptionSwitch::When(overrides_hooks)),
        ],
        variables: &[("CODEX_HOME", VariableSwitch::Moves(".codex"))],
    },
    given_folders: Some(GivenFolders {
        options: &["--add-dir"],
        list: FolderList::Never,
        setting: Some(FolderSetting {
            file: "config.toml",
            remembered_in: None,
            key: "/sandbox_workspace_write/writable_roots",
        }),
    }),
    settings: SettingsFiles {
        folder: ".codex",
        user_folder: ".codex",
        moved_by: Some(("CODEX_HOME", "")),
        managed: Some(ManagedFolder {
            linux: "/etc/codex",
            macos: "/etc/codex",
            windows: "C:/ProgramData/OpenAI/Codex",
            needs_root: false,
        }),
        other_managed_folders: &[],
        hook_files: &[(".codex", &["hooks.json", "config.toml", "*.config.toml"])],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &["config.toml"],
        in_home: &[],
        project: &[".codex/config.toml"],
    },
    scratch_folders: &[".codex/tmp", ".codex/memories"],
    credential_files: &[".codex/auth.json"],
    credential_patterns: &[".codex/auth.json"],
    project_variable: None,
    repeats: Repeats::USUAL,
    background_flags: &[],
    background_signs: &[],
    account_service: None,
    policy_table: None,
};

fn may_name_hooks(feature: &str) -> bool {
    feature.contains("hooks") || feature.contains(UNKNOWN_TEXT)
}

/// `setting` is a dotted key, `=` and a value in TOML.
fn overrides_hooks(setting: &str) -> bool {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    let key = key.replace(['"', '\'', ' '], "");
    match key.split('.').next().unwrap_or("") {
        "features" => setting.contains("hooks") && value.trim() != "true",
        "projects" => value.contains("untrusted"),
        "hooks" | "allow_managed_hooks_only" => true,
        table => table.contains(UNKNOWN_TEXT),
    }
}
