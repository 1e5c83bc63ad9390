//! Works out what a tool call would do. It asks about the machine only through [`Host`], and never
//! sees a rule.
//!
//! A command is interpreted, not matched: variables, folders, pipes and the files that it makes are
//! followed, and whatever cannot be known stays in the text as a hole that remembers where it came
//! from.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod context;
mod dialects;
mod files;
mod host;
mod lang;
mod literal_secrets;
mod network;
mod programs;
mod redaction;
mod sample;
mod state;
mod targets;
mod tools;
mod typed_host;
mod value;

use std::collections::BTreeSet;

use interlock_core::confine::Needs;
use interlock_core::policy::Definitions;
use interlock_core::{Action, Analysis};

pub use files::{FolderKind, HOME_CACHES, TEMP as TEMP_FOLDERS};
pub use host::{
    Changed, Committed, FileKind, Host, Layout, LetterCase, LinkedStore, Node, OnConflict,
    Repository, SecretSearch, UndoCalls, UndoRequest, UndoWrite, UntrackedPath,
};
pub use lang::powershell::{ParameterKind, cmdlet_names, cmdlet_parameter};
pub use lang::shell::outline;
pub use network::file_uri_path;
pub use programs::guard::{Access, SUBCOMMANDS};
pub use programs::{BuiltInProgram, built_in_program, built_in_programs};
pub use redaction::{command_without_credentials, redacted, redacted_command};
pub use sample::SampleHost;

/// Where and when a call is made.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// Absolute, if it is known.
    pub cwd: Option<&'a str>,
    /// Files that earlier calls of the session filled with a secret.
    pub secret_copies: &'a BTreeSet<String>,
    pub definitions: &'a Definitions<'a>,
}

pub fn analyse(action: &Action, setting: Setting<'_>, host: &dyn Host) -> Analysis {
    dialects::analyse(action, |action| analyse_with_specs(action, setting, host))
}

fn analyse_with_specs(action: &Action, setting: Setting<'_>, host: &dyn Host) -> Analysis {
    let Some(trusted) = setting.definitions.without_untrusted() else {
        return analyse_once(action, setting, host);
    };
    // An untrusted project may only add effects, so all that is found without it is kept.
    let without = Setting {
        definitions: &trusted,
        ..setting
    };
    let mut analysis = analyse_once(action, without, host);
    // Nor may it widen confinement.
    analysis.absorb(Analysis {
        needs: Needs::default(),
        ..analyse_once(action, setting, host)
    });
    analysis
}

fn analyse_once(action: &Action, setting: Setting<'_>, host: &dyn Host) -> Analysis {
    let mut cx = context::Context::new(host, setting);
    tools::perform(&mut cx, action);
    let mut analysis = cx.finish();
    if let Action::Shell { command, .. } = action {
        // The parser's offsets can be off inside backquotes, even to the middle of a letter.
        for effect in analysis.effects.iter_mut().chain(&mut analysis.gaps) {
            effect
                .span
                .take_if(|span| command.get(span.clone()).is_none());
        }
    }
    analysis
}
