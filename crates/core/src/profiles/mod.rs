//! One profile for each agent: what the whole product must know of it, as data.
//!
//! The analysis reads a profile to protect the agent's settings, the pipeline to recognise its
//! calls, and the commands to find it on the machine. How the agent speaks to a hook is in its
//! folder of `interlock-agents`.

mod claude_code;
mod cline;
mod codex;
mod command_line;
mod copilot;
mod cursor;
mod folders;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod settings;

use strum::VariantArray;

use crate::programs::Syntax;

pub use self::command_line::{
    AgentCommand, CommandLine, Headless, OptionSwitch, UNKNOWN_TEXT, VariableSwitch,
};
pub use self::folders::{FolderList, FolderSetting, GivenFolders};
pub use self::settings::{ManagedFolder, ServerLists, SettingsFiles, XDG_CONFIG_HOME};

words! {
    /// Where a call comes from.
    Runtime {
        ClaudeCode,
        Codex,
        Gemini,
        Cursor,
        Copilot,
        Opencode,
        Pi,
        Qwen,
        Cline,
        /// An agent that speaks interlock's own protocol.
        Generic,
        /// Any client of the MCP gateway.
        Mcp,
    }
}

impl Runtime {
    pub const fn profile(self) -> &'static AgentProfile {
        match self {
            Self::ClaudeCode => &claude_code::PROFILE,
            Self::Codex => &codex::PROFILE,
            Self::Gemini => &gemini::PROFILE,
            Self::Cursor => &cursor::PROFILE,
            Self::Copilot => &copilot::PROFILE,
            Self::Opencode => &opencode::PROFILE,
            Self::Pi => &pi::PROFILE,
            Self::Qwen => &qwen::PROFILE,
            Self::Cline => &cline::PROFILE,
            Self::Generic | Self::Mcp => &PROTOCOL,
        }
    }

    pub fn is_hooked(self) -> bool {
        self.profile().integration == Integration::Hooks
    }

    /// The agents whose hooks interlock sits in. The others have nothing to install, examine, drive
    /// or replay.
    pub fn hooked() -> impl Iterator<Item = Self> + Clone {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(|runtime| runtime.is_hooked())
    }

    /// By its name or an alias.
    pub fn named(word: &str) -> Result<Self, strum::ParseError> {
        match Self::hooked().find(|runtime| runtime.profile().aliases.contains(&word)) {
            Some(runtime) => Ok(runtime),
            None => word.parse(),
        }
    }
}

/// The profiles of [`Runtime::hooked`].
pub fn all() -> impl Iterator<Item = &'static AgentProfile> + Clone {
    Runtime::hooked().map(Runtime::profile)
}

#[derive(Debug)]
pub struct AgentProfile {
    pub integration: Integration,
    /// Other names that interlock's command line takes for it.
    pub aliases: &'static [&'static str],
    pub program: Program,
    pub command_line: CommandLine,
    /// None if it takes no folders besides its project, or names them in its events.
    pub given_folders: Option<GivenFolders>,
    pub settings: SettingsFiles,
    pub server_lists: ServerLists,
    /// Globs, from the home, for the folders in which it keeps plans and notes. They count as temp
    /// folders.
    pub scratch_folders: &'static [&'static str],
    /// The files, from the home, whose credentials are masked wherever they appear.
    pub credential_files: &'static [&'static str],
    /// Lower-case globs for the end of the path of a file that holds its credentials.
    pub credential_patterns: &'static [&'static str],
    /// The variable by which it tells a hook the folder that it was started in.
    pub project_variable: Option<&'static str>,
    pub repeats: Repeats,
    /// The keys of a tool's input, each with a value as JSON, under which the call is reported as
    /// soon as it has started.
    pub background_flags: &'static [(&'static str, &'static str)],
    /// Texts in a report which say that the call goes on, as after a timeout.
    pub background_signs: &'static [&'static str],
    /// The service on which tools that only this agent has act. The analysis models each.
    pub account_service: Option<AccountService>,
    pub policy_table: Option<PolicyTable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccountService {
    ClaudeAi,
}

/// A table of the policy with settings for one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyTable {
    Cursor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integration {
    Hooks,
    /// The caller hands over events by itself.
    Protocol,
}

/// How an agent shows one call to interlock more than once, which decides what the call can be
/// known by.
#[derive(Clone, Copy, Debug)]
pub struct Repeats {
    pub told_apart_by: ToldApartBy,
    /// Whether every event about a call has the same name for its tool, and the same folder.
    pub keeps_tool_and_folder: bool,
    /// Whether the steps of one call, such as the read and the write of an edit, share an id.
    pub steps_share_id: bool,
    /// Whether a shell or an MCP call comes again at a follow-up hook, which has no id and may
    /// name the server differently.
    pub has_follow_up: bool,
}

/// What tells another registration's showing of one event from a second, alike event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToldApartBy {
    Id,
    Timestamp,
    /// Nothing in the event does, so each registration counts the alike events that it sees.
    Count,
}

impl Repeats {
    /// Each registration is shown each event once, in the same words.
    pub const USUAL: Self = Self {
        told_apart_by: ToldApartBy::Count,
        keeps_tool_and_folder: true,
        steps_share_id: false,
        has_follow_up: false,
    };
}

/// How an agent is found on a machine and among its processes.
#[derive(Debug)]
pub struct Program {
    /// The command-line program.
    pub name: &'static str,
    /// An editor that has the agent built in. Its terminal is the person's, so it is not taken for
    /// the agent.
    pub editor: Option<&'static str>,
    /// Programs through which it starts commands.
    pub helpers: &'static [&'static str],
    pub npm_package: Option<&'static str>,
    /// Parts of the paths of its installed files.
    pub install_paths: &'static [&'static str],
}

impl Program {
    /// The names that show on `PATH` that the agent is installed.
    pub fn names_on_path(&self) -> Vec<&'static str> {
        self.editor.into_iter().chain([self.name]).collect()
    }
}

/// A caller that has no hooks has no program, files or settings that interlock knows of.
static PROTOCOL: AgentProfile = AgentProfile {
    integration: Integration::Protocol,
    aliases: &[],
    program: Program {
        name: "",
        editor: None,
        helpers: &[],
        npm_package: None,
        install_paths: &[],
    },
    command_line: CommandLine {
        syntax: Syntax::Short,
        takes_value: "",
        previews: "",
        headless: None,
        commands: &[],
        options: &[],
        variables: &[],
    },
    given_folders: None,
    settings: SettingsFiles {
        folder: "",
        user_folder: "",
        moved_by: None,
        managed: None,
        other_managed_folders: &[],
        hook_files: &[],
        in_home: &[],
        in_any_folder: &[],
        extension_files: &[],
        switches_in_env_file: &[],
    },
    server_lists: ServerLists {
        user: &[],
        in_home: &[],
        project: &[],
    },
    scratch_folders: &[],
    credential_files: &[],
    credential_patterns: &[],
    project_variable: None,
    repeats: Repeats::USUAL,
    background_flags: &[],
    background_signs: &[],
    account_service: None,
    policy_table: None,
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::paths::{Naming, naming};

    #[test]
    fn a_variable_that_moves_an_agent_s_settings_counts_as_a_way_to_drop_its_hooks() {
        for profile in all() {
            let Some((variable, _)) = profile.settings.moved_by else {
                continue;
            };
            assert!(
                profile
                    .command_line
                    .variables
                    .iter()
                    .any(|(name, _)| *name == variable),
                "{variable}"
            );
        }
    }

    #[test]
    fn an_agent_s_credential_files_are_secrets_by_their_names() {
        for file in all().flat_map(|profile| profile.credential_files) {
            assert_eq!(
                naming(&format!("/home/dev/{file}")),
                Naming::Secret,
                "{file}"
            );
        }
    }
}
