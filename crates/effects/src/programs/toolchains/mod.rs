use crate::programs::Model;

pub fn model(_: &str) -> Option<Model> {
    None
}
