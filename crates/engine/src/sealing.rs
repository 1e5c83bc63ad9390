//! Sealing the record under the retention that the policy sets.

use std::num::NonZeroU16;

use interlock_store::{Locations, Sealed, StoreError};
use jiff::Timestamp;

use crate::policies::{Copies, Policies};

/// None if there are no receipts.
pub fn seal(locations: &Locations) -> Result<Option<Sealed>, StoreError> {
    interlock_store::seal(&locations.data, Timestamp::now(), keep_days(locations))
}

/// A policy that does not load may ask for longer, and what is dropped does not come back.
fn keep_days(locations: &Locations) -> Option<NonZeroU16> {
    let policies = Policies::load(locations, &[], Copies::Leave);
    if policies.problems.is_empty() {
        policies.policy.keep_days()
    } else {
        None
    }
}
