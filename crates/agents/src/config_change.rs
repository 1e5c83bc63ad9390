//! A settings file that changed during a run, for an agent that loads it unless the hook refuses.

use interlock_core::Runtime;

use crate::adapter::Adapter;

#[derive(Clone, Copy, Debug)]
pub struct ChangedSettings<'a> {
    /// None if the file was deleted.
    pub text: Option<&'a str>,
    pub is_managed: bool,
    /// Whether `install` registered the hook in this file.
    pub held_our_hook: bool,
}

impl ChangedSettings<'_> {
    /// Why loading the file would switch our hook off, if it would.
    pub fn switches_hook_off(&self, runtime: Runtime) -> Option<String> {
        Adapter::of(runtime).switches_hook_off?(self)
    }
}
