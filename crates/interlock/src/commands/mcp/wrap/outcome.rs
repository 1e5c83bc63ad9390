//! What became of one server, and how the person is told.

use std::path::Path;

use interlock_agents::servers::Server;
use interlock_core::text::escape;
use interlock_os::edits::Run;
use interlock_store::Locations;

use crate::output::Tone;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Wrapped,
    Repointed,
    AlreadyWrapped,
    Unwrapped,
    WasNotWrapped,
    Remote,
    Malformed,
    Unsplit,
}

impl Outcome {
    pub fn is_change(self) -> bool {
        matches!(self, Self::Wrapped | Self::Repointed | Self::Unwrapped)
    }

    pub fn needs_fixing(self) -> bool {
        matches!(self, Self::Malformed | Self::Unsplit)
    }

    pub fn line(self, server: &Server, run: Run, locations: &Locations) -> String {
        let (tone, state) = match self {
            Self::Wrapped => (Tone::Good, "wrapped"),
            Self::Repointed => (Tone::Good, "pointed at this binary and its folders"),
            Self::AlreadyWrapped => (Tone::Good, "already wrapped"),
            Self::Unwrapped => (Tone::Good, "unwrapped"),
            Self::WasNotWrapped => (Tone::Faint, "was not wrapped"),
            Self::Remote => (
                Tone::Caution,
                "not wrapped: it is an HTTP server, and the gateway carries only stdio",
            ),
            Self::Malformed => (
                Tone::Caution,
                "not wrapped: `command` must be a string, and `args` a list of strings",
            ),
            Self::Unsplit => (
                Tone::Caution,
                "not wrapped: `command` has spaces and names no file; move its arguments to `args`",
            ),
        };
        let tense = if run == Run::Dry && self.is_change() {
            "would be "
        } else {
            ""
        };
        let project = server
            .project
            .as_ref()
            .map(|project| format!(" (in {})", locations.short(Path::new(project))));
        format!(
            "  {}{}: {}",
            escape(&server.name),
            project.unwrap_or_default(),
            tone.paint([tense, state].concat())
        )
    }
}
