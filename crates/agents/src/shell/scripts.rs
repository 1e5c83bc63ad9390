//! The files that bash and zsh read before a command, which start the same shell again, confined.
//!
//! Each first removes the variable that led to it. A mark that says "confined already" would not
//! do, since an agent may save its environment and play it back to later commands.

use std::collections::BTreeMap;
use std::path::PathBuf;

use interlock_core::text::{shell_quote, slashed};
use serde_json::json;

use super::Inherited;

const BASH_VARIABLE: &str = "BASH_ENV";
const ZSH_VARIABLE: &str = "ZDOTDIR";
/// Holds the user's own `BASH_ENV` meanwhile.
const OWN_VARIABLE: &str = "INTERLOCK_BASH_ENV";
const HEADING: &str = "# Written by interlock, which overwrites any change.";

/// One agent's folder of scripts.
#[derive(Clone, Debug)]
pub struct Scripts {
    pub folder: PathBuf,
}

impl Scripts {
    pub fn bash(&self) -> PathBuf {
        self.folder.join("bash-env")
    }

    pub fn zsh(&self) -> PathBuf {
        self.folder.join(".zshenv")
    }

    pub fn plugin(&self) -> PathBuf {
        self.folder.join("confine.js")
    }

    /// What has both shells read them.
    pub(crate) fn variables(&self) -> [(&'static str, String); 2] {
        [
            (BASH_VARIABLE, slashed(&self.bash()).into_owned()),
            (ZSH_VARIABLE, slashed(&self.folder).into_owned()),
        ]
    }

    /// A plugin's text, with those as an object in the place of `__VARIABLES__`.
    pub(crate) fn fill_in(&self, template: &str) -> String {
        let variables = BTreeMap::from(self.variables());
        template.replace("__VARIABLES__", &json!(variables).to_string())
    }

    pub(crate) fn bash_variables(&self, inherited: Inherited<'_>) -> Vec<(&'static str, String)> {
        let [bash, _] = self.variables();
        let own = inherited(BASH_VARIABLE).filter(|own| *own != bash.1);
        let mut variables = vec![bash];
        variables.extend(own.map(|own| (OWN_VARIABLE, own)));
        // A bash of the first level whose input is a socket reads .bashrc in the place of ours.
        if inherited("SHLVL").is_none_or(|level| level.parse().unwrap_or(0) < 1) {
            variables.push(("SHLVL", "1".to_owned()));
        }
        variables
    }

    /// Whether bash reads ours, in a process with these variables.
    pub fn is_named_in(&self, inherited: Inherited<'_>) -> bool {
        inherited(BASH_VARIABLE).is_some_and(|file| file == slashed(&self.bash()))
    }

    /// `wrapper` is the program and its arguments, to which the shell's are added.
    pub fn bash_text(&self, marker: &str, wrapper: &[String]) -> String {
        let wrapper = quoted(wrapper);
        let folder = shell_quote(&slashed(&self.folder));
        format!(
            r#"{HEADING}
if [[ -n ${{{marker}-}} && -n ${{BASH_EXECUTION_STRING-}} ]]; then
  unset BASH_ENV
  [[ -z ${{{OWN_VARIABLE}-}} ]] || export BASH_ENV=${OWN_VARIABLE}
  [[ ${{ZDOTDIR-}} != {folder} ]] || unset ZDOTDIR
  set -- -c "$BASH_EXECUTION_STRING" "$0" "$@"
  ! shopt -q login_shell || set -- -l "$@"
  exec {wrapper} "$BASH" --norc "$@"
  exit 126
fi
[[ -z ${{{OWN_VARIABLE}-}} ]] || . "${OWN_VARIABLE}"
"#
        )
    }

    pub fn zsh_text(&self, marker: &str, wrapper: &[String]) -> String {
        let wrapper = quoted(wrapper);
        format!(
            r#"{HEADING}
unset ZDOTDIR BASH_ENV
[[ -z ${{{OWN_VARIABLE}-}} ]] || export BASH_ENV=${OWN_VARIABLE}
if [[ -n ${{{marker}-}} && -n ${{ZSH_EXECUTION_STRING-}} ]]; then
  set -- -c "$ZSH_EXECUTION_STRING" "$ZSH_ARGZERO" "$@"
  [[ ! -o login ]] || set -- -l "$@"
  exec {wrapper} "${{${{:-/proc/$$/exe}}:A}}" "$@"
  exit 126
fi
[[ ! -r ~/.zshenv ]] || . ~/.zshenv
"#
        )
    }
}

fn quoted(words: &[String]) -> String {
    let words: Vec<String> = words.iter().map(|word| shell_quote(word)).collect();
    words.join(" ")
}
