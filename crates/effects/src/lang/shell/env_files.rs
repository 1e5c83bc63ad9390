//! Loading a secret env file into the shell.

use interlock_core::secrets::Line;

use crate::context::Context;
use crate::programs::is_modelled;
use crate::value::holes::Origin;
use crate::value::secrets::Secret;
use crate::value::{AbsPath, SymStr, SymString};

impl Context<'_> {
    pub fn load_env_file(&mut self, file: &SymStr) {
        let contents = self.read(file);
        self.load_secrets(&contents);
    }

    /// Takes the variables of the secret files in a text into the shell, each credential as a secret of its own.
    pub fn load_secrets(&mut self, text: &SymStr) {
        if self.state.shell.traces {
            self.print_error(text);
        }
        for secret in self.holes.secrets(text) {
            self.use_secret(&secret);
            let path = secret.source_path();
            let Some(file) = self.secret_file(&Secret { file: Some(path.clone()), ..secret }) else { continue };
            for line in file.lines().filter(|line| !line.text.trim_start().starts_with('#')) {
                self.load_line(&path, line);
            }
        }
    }

    fn load_line(&mut self, file: &AbsPath, Line { text, has_credential }: Line<'_>) {
        let line = text.trim().trim_start_matches("export ");
        let assignment = line.split_once('=').filter(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        let is_command = assignment.is_none() && line.split(' ').next().is_some_and(is_modelled);
        let is_code = is_command || line.contains("$(") || line.contains('`');
        if is_code {
            self.run_secret_line(file, &SymString::from_outside(line));
        }
        match assignment {
            Some((name, _)) if has_credential => {
                let value = self.holes.add(Origin::Secret(Secret::variable(name)));
                self.state.shell.export(name, value);
            }
            Some((name, value)) if !is_code => {
                self.state.shell.export(name, SymString::from_outside(value.trim_matches(['"', '\''])))
            }
            _ => {}
        }
    }
}
