//! The values that analysis computes with: text that is known only in part, and paths.

pub mod holes;
pub mod path;
pub mod secrets;
