use crate::context::Context;
use crate::programs::Model;

pub fn model(_: &str) -> Option<Model> {
    None
}

impl Context<'_> {
    pub fn run_query(&mut self, _: &str) {}
}
