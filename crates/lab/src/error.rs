//! Why a client could not be run.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum LabError {
    #[error("this needs a working bubblewrap")]
    NoSandbox,
    #[error("could not {doing}: {cause}")]
    Io { doing: String, cause: io::Error },
    #[error("{what} failed:\n{output}")]
    Failed { what: String, output: String },
}

/// Gives an I/O error the step that it stopped.
pub(crate) trait Doing<T> {
    fn doing(self, step: impl std::fmt::Display) -> Result<T, LabError>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, step: impl std::fmt::Display) -> Result<T, LabError> {
        self.map_err(|cause| LabError::Io {
            doing: step.to_string(),
            cause,
        })
    }
}
