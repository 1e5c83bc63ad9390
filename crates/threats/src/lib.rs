//! An engine for Agent Threat Rules.
//!
//! [`Builder`] turns rule files into a [`Pack`], which is stored as one index file. A pack scans a
//! [`Subject`]. Matching is left to `regress`; the speed comes from compiling and running almost
//! none of the patterns.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod branch;
mod build;
mod cases;
mod catalogue;
mod class;
mod files;
mod forms;
mod index;
mod json;
mod lookup;
pub mod mapping;
mod markdown;
mod needs;
mod overruns;
mod pattern;
mod prefilter;
mod rule;
mod scan;
mod span;
mod subject;
mod syntax;
mod text;
mod trace;
mod tree;

pub use build::{Builder, Built, Refused};
pub use cases::{Case, Expected, Outcome};
pub use files::fingerprint;
pub use index::{IndexError, Pack};
pub use rule::{Field, Lane, Maturity, NotEvaluated, Rule, Severity};
pub use scan::{Coverage, Finding, Options, Prefilter, Scan};
pub use subject::{Subject, ToolCall};
