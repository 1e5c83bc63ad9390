//! An agent's own command line, as far as one agent could use it to start another without hooks.

use crate::programs::Syntax;

/// Stands for a part of an option's value that cannot be known beforehand.
pub const UNKNOWN_TEXT: char = char::REPLACEMENT_CHARACTER;

#[derive(Debug)]
pub struct CommandLine {
    pub syntax: Syntax,
    /// The options that take a value, with spaces between them.
    pub takes_value: &'static str,
    /// The options under which it only prints something.
    pub previews: &'static str,
    pub headless: Option<Headless>,
    /// Patterns of words, as in the program tables of `interlock-effects`. The first that matches
    /// counts.
    pub commands: &'static [(&'static str, AgentCommand)],
    /// Options whose value can take the hooks away, each with all of its spellings.
    pub options: &'static [(&'static str, OptionSwitch)],
    pub variables: &'static [(&'static str, VariableSwitch)],
}

/// When it shows no dialog, and gives an ask's message to the model.
#[derive(Debug)]
pub struct Headless {
    pub options: &'static [&'static str],
    /// The options by which an editor drives it, and shows its dialogs.
    pub unless: &'static [&'static str],
    /// For a client whose events tell, the words for those modes.
    pub modes: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
pub enum AgentCommand {
    HooksOff,
    RemoveExtension,
    AddServer,
    RemoveServer,
    PrintToken,
    SignIn,
    /// Runs the rest of the line as a command.
    RunCommand,
}

/// Which values of an option take the hooks away.
#[derive(Clone, Copy, Debug)]
pub enum OptionSwitch {
    /// Those that this function accepts. They may hold [`UNKNOWN_TEXT`].
    When(fn(&str) -> bool),
    /// Any path other than this one in the home.
    Moves(&'static str),
    /// JSON, or a file of it, that sets one of these keys, or under `env` a variable that takes
    /// hooks away.
    Settings(&'static [&'static str]),
}

/// Which values of a variable take the hooks away.
#[derive(Clone, Copy, Debug)]
pub enum VariableSwitch {
    On,
    Off,
    /// Any path other than this one in the home.
    Moves(&'static str),
}
