//! Finds the plugin that starts the hook, and tells whether it is as `install` wrote it.

use std::path::{Path, PathBuf};

use super::{Finding, Inspection, Origin, Registration};
use crate::capabilities;
use crate::install::PluginSource;

impl Inspection<'_> {
    /// For a folder from which the agent loads every `.js` and `.ts` file.
    pub fn look_in_plugin_folder(&mut self, origin: Origin, folder: &Path, source: &PluginSource) {
        for file in self.around.machine.list(folder) {
            // Whatever has become of its text, a file of this name is taken for ours.
            if !file.ends_with(PluginSource::FILE) && !self.is_our_plugin(&file) {
                continue;
            }
            self.look_at_plugin(origin, file.clone(), source);
            if !file.extension().is_some_and(|it| it == "js" || it == "ts") {
                let title = capabilities(self.runtime).title;
                let problem = format!("{title} loads only `.js` and `.ts` files from this folder.");
                self.stop(
                    |found| found.file == file,
                    Finding::off(&file, problem, "Rename it to interlock.js."),
                );
            }
        }
    }

    /// For a file that the agent's settings name.
    pub fn look_at_listed_plugin(&mut self, origin: Origin, file: PathBuf, source: &PluginSource) {
        if self.is_our_plugin(&file) {
            self.look_at_plugin(origin, file, source);
        }
    }

    fn is_our_plugin(&self, file: &Path) -> bool {
        self.text(file)
            .is_some_and(|text| PluginSource::is_ours(&text))
    }

    fn look_at_plugin(&mut self, origin: Origin, file: PathBuf, source: &PluginSource) {
        if self.registered_files().contains(&file) {
            return;
        }
        let text = self.text(&file).unwrap_or_default();
        let mut found = Registration {
            origin,
            file,
            command: source.command_if_intact(&text),
            findings: Vec::new(),
        };
        if found.command.is_none() {
            let title = capabilities(self.runtime).title;
            let problem = format!(
                "This is not the plugin that this interlock writes, so {title} may run calls \
                 without it."
            );
            let mut fix = found.reinstall(self.runtime);
            if !PluginSource::is_ours(&text) {
                fix.insert_str(0, "Move it away. ");
            }
            found.findings.push(Finding::off(&found.file, problem, fix));
        }
        self.add(found);
    }
}
