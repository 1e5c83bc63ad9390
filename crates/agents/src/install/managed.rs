//! Where runtimes read an administrator's settings.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
}

impl System {
    pub const THIS: Self = if cfg!(target_os = "macos") { Self::MacOs } else { Self::Linux };
}

#[derive(Debug)]
pub struct ManagedFolder {
    pub(crate) linux: &'static str,
    pub(crate) macos: &'static str,
    /// Whether the runtime skips a file there that does not belong to root.
    pub needs_root: bool,
}

impl ManagedFolder {
    pub const fn on(&self, system: System) -> &'static str {
        match system {
            System::Linux => self.linux,
            System::MacOs => self.macos,
        }
    }

    pub(crate) const fn here(&self) -> &'static str {
        self.on(System::THIS)
    }
}

/// Where a machine's absolute path lies in a tree that stands for that machine.
pub fn beneath(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}
