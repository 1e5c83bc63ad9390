//! The languages in which a call can hold commands. Each is interpreted over symbolic values, and
//! never run.

pub mod just;
pub mod make;
pub mod scripts;
pub mod shell;
pub mod sql;
