use crate::programs::Model;

pub fn model(_: &str) -> Option<Model> {
    None
}
#[derive(Default)]
pub struct GitMemory {
    pub worktrees: Vec<String>,
}
impl GitMemory {
    pub fn has_saved(&self, _: &str) -> bool {
        false
    }
    pub fn has_saved_untracked(&self, _: &str) -> bool {
        false
    }
}
