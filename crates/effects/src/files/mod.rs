//! Files: where a path leads, what it is to the person, and what happens to it.
//!
//! An argument is first located, which gives each file that it can name. Reading, writing or
//! deleting one then records an effect with the file's place, and updates the overlay for the
//! commands that follow.

mod delete;
mod disk;
mod display;
pub mod drives;
mod edit;
mod ignored;
mod listing;
mod locate;
pub mod needs;
mod places;
mod read;
mod secret_files;
mod secret_search;
mod settings;
mod spelling;
pub mod stakes;
mod transfer;
mod worth;
mod write;

pub use delete::{Depth, delete, lose_backups, rename};
pub use disk::{FRESH_NAME, can_keep, certainly_exists, node, resolve, set_overlay_entry};
pub use display::{display_path, display_paths};
pub use edit::{Edit, edit_with};
pub use ignored::{is_ignored_now, new_repository};
pub use listing::{FileTest, Listing, RegexTest, walk};
pub use locate::{
    Follow, Located, MatchKind, absolute, is_file_at, is_folder_at, locate, node_at, normalised,
    single_path, with_home,
};
pub use places::{FolderKind, HOME_CACHES, TEMP, is_cache, place, place_of, place_of_tree};
pub use read::{
    Exclusions, file_effect, files_to_read, inline_files, is_folder, read, read_file, read_folder,
    read_tree, show, source_text, start_of_text, use_file, use_secret, use_secrets,
};
pub use secret_files::{
    confirmed_file, confirmed_secrets, escaping_secrets, is_confirmed, secret_file, secret_in,
    secret_text,
};
pub use secret_search::protected_below;
pub use settings::{
    LivePath, Owner, change_settings, change_user_settings_below, is_guarded, live_settings,
    registers_interlock, remove_server,
};
pub use spelling::is_on_missing_drive;
pub use transfer::{Destination, Transfer, transfer, transfer_to};
pub use worth::holds_work;
pub use write::{
    WriteMode, append, build_into, check_written, edit, fill_folder, hand_over, make_folder, open,
    set_permissions, write,
};

/// What has been worked out about the files as they were before the call. It is the same on every
/// path.
#[derive(Default)]
pub struct FileCache {
    secret_files: secret_files::SecretFiles,
    /// Looked for only once the call changes a file.
    settings: std::cell::OnceCell<settings::LiveSettings>,
}
