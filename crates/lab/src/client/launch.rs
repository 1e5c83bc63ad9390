//! The ways in which one client can be started.

/// One of a client's permission modes.
///
/// In those stricter than bypass, the tools are allowed beforehand wherever the client has a way to
/// say so. That leaves as little as the mode permits between a call and its tool, apart from the
/// hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PermissionMode {
    pub name: &'static str,
    pub(crate) arguments: &'static [&'static str],
}

impl PermissionMode {
    pub(crate) const fn new(name: &'static str, arguments: &'static [&'static str]) -> Self {
        Self { name, arguments }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    Headless,
    /// With a person who makes this choice in every dialog.
    Terminal(Choice),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Allow,
    Refuse,
}

#[derive(Clone, Copy)]
pub(crate) struct Launch {
    pub mode: PermissionMode,
    pub interface: Interface,
}

impl Launch {
    pub fn is_headless(self) -> bool {
        self.interface == Interface::Headless
    }
}
