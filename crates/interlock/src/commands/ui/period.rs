//! How far back the page looks.

use anyhow::Result;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Period {
    Day,
    Week,
    Month,
    #[default]
    All,
}

impl Period {
    /// As `--since 24h`, `7d` and `30d` have it.
    pub fn start(self) -> Result<Timestamp> {
        let span = match self {
            Self::Day => 24.hours(),
            Self::Week => 7.days(),
            Self::Month => 30.days(),
            Self::All => return Ok(Timestamp::UNIX_EPOCH),
        };
        Ok(ZonedDateTime::now().checked_sub(span)?.timestamp())
    }
}
