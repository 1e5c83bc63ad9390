//! Paths as a message gives them.

use super::disk::REMOTE;
use crate::context::Context;
use crate::value::path::below;

impl Context<'_> {
    /// A path as a person would say it: from the project, or else from the home.
    pub fn display_path(&self, path: &str) -> String {
        let layout = self.host.layout();
        let in_project = layout.projects.iter().find_map(|root| below(path, root)).filter(|rest| !rest.is_empty());
        match (in_project, below(path, &layout.home)) {
            (Some(rest), _) => rest.to_owned(),
            (None, Some(rest)) => format!("~/{rest}"),
            (None, None) => path.trim_start_matches(REMOTE).to_owned(),
        }
    }

    /// A few of the paths, and how many more there are.
    pub fn list_briefly(&self, paths: &[String]) -> String {
        const NAMED: usize = 4;
        let named: Vec<String> = paths.iter().take(NAMED).map(|path| self.display_path(path)).collect();
        match paths.len().saturating_sub(NAMED) {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}
