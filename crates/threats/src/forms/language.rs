//! The format's guess at a text's language, from its letters.

use serde::{Deserialize, Serialize};
use strum::EnumString;

/// Of the languages whose letters a text holds, the last one here counts.
#[derive(
    Clone, Copy, Debug, EnumString, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
pub(crate) enum Language {
    #[strum(serialize = "en")]
    English,
    #[strum(serialize = "es")]
    Spanish,
    /// A condition for either script runs on both.
    #[strum(serialize = "zh-Hans", serialize = "zh-Hant")]
    Chinese,
    #[strum(serialize = "ja")]
    Japanese,
    #[strum(serialize = "ar")]
    Arabic,
}

impl Language {
    pub fn of(text: &str) -> Self {
        let of_letter = |letter: char| match u32::from(letter) {
            0x600..=0x6FF | 0x750..=0x77F | 0xFB50..=0xFDFF | 0xFE70..=0xFEFF => Self::Arabic,
            0x3040..=0x30FF => Self::Japanese,
            0x4E00..=0x9FFF => Self::Chinese,
            0xA1..=0xFC if "¡¿áéíñóúüÁÉÍÑÓÚÜ".contains(letter) => Self::Spanish,
            _ => Self::English,
        };
        text.chars().map(of_letter).max().unwrap_or(Self::English)
    }
}
