//! Names that must not repeat, and tokens that must not be guessed.

use anyhow::{Result, anyhow};
use interlock_core::ReceiptId;

pub fn receipt_id() -> ReceiptId {
    ReceiptId::from_bits(fastrand::u64(..))
}

/// 128 bits from the system, in hexadecimal.
pub fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
