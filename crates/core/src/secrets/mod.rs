//! What a secret is. Analysis, the masking of output and the log all ask here.
//!
//! There are four kinds of evidence:
//!
//! - A value has the shape of a provider's [token](tokens) or of a private key.
//! - Its name or its position says so: `API_KEY=`, `mysql -p`, the password in an address.
//! - It looks drawn at random, or like a password that a person has [chosen].
//! - It is [known](KnownSecrets), because a secret file on this machine holds it.
//!
//! Inside a secret file and in the log, any of them is enough. In a tool's output, only a shape or
//! a known value is, since a word that is lost from source breaks the agent's edits.
//!
//! All of this runs on every call, so it takes linear time and compiles no pattern.

mod assignments;
pub(crate) mod chosen;
mod file;
mod known;
mod names;
mod output;
pub mod paths;
pub(crate) mod positions;
pub(crate) mod private_keys;
mod providers;
pub(crate) mod random_words;
mod randomness;
mod setting;
pub(crate) mod tokens;
mod values;
mod view;

pub use file::{Credential, Line, SecretFile};
pub use known::{Found, KnownSecret, KnownSecrets};
pub use names::{is_credential_name, is_public_name, is_secret_variable, seeks_credential};
pub use output::{WITHHELD, find_placeholders, mask_output};
pub use positions::is_scheme;
pub use providers::Provider;
pub use randomness::is_random;
pub use setting::{is_credential_setting, is_key_setting};
pub use tokens::is_token;
pub use values::holds_word;
pub use view::safe_view;
