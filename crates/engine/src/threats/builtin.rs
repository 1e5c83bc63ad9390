//! The threat rules that need no installing. The build script compiles them from `threat-rules/`.

use std::sync::OnceLock;

use interlock_threats::{Case, IndexError, Pack};

static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/threats.index"));

pub fn pack() -> Result<Pack, IndexError> {
    static READ: OnceLock<Pack> = OnceLock::new();
    match READ.get() {
        Some(pack) => Ok(pack.clone()),
        None => Pack::read(&mut &*INDEX).map(|pack| READ.get_or_init(|| pack).clone()),
    }
}

pub fn with_cases() -> Result<(Pack, Vec<Case>), IndexError> {
    Pack::read_with_cases(&mut &*INDEX)
}
