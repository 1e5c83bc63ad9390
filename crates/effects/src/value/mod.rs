//! The values that analysis computes with.
//!
//! | Type | Holds | Made by |
//! |---|---|---|
//! | `str`, `String` | Raw text, from an agent or a file, and names | |
//! | [`SymStr`], [`SymString`] | Text that is known only in part | [`SymString::from_outside`], [`sym()`] |
//! | [`Glob`] | A pattern that a program matches | [`Glob::typed`], [`Glob::unquoted`] |
//! | [`AbsPath`] | A path that no longer depends on the working folder | `files::absolute`, [`AbsPath::from_host`] |

mod glob;
pub mod holes;
mod needle;
pub mod path;
pub mod secrets;
mod text;

pub use glob::Glob;
pub use path::AbsPath;
pub(crate) use text::{Join, Piece, SymStr, SymString, sym};
