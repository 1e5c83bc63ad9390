//! How much of the disk one call may be judged by.

use std::cell::Cell;

const LOOKS: usize = 1_000_000;
const BYTES: usize = 256 << 20;

#[derive(Debug)]
pub struct Budget {
    looks: Cell<usize>,
    bytes: Cell<usize>,
    overdrawn: Cell<bool>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(LOOKS, BYTES)
    }
}

impl Budget {
    pub fn of(looks: usize, bytes: usize) -> Self {
        Self {
            looks: Cell::new(looks),
            bytes: Cell::new(bytes),
            overdrawn: Cell::new(false),
        }
    }

    pub fn renew(&self) {
        self.looks.set(LOOKS);
        self.bytes.set(BYTES);
    }

    /// Whether one more path may be looked at.
    pub fn look(&self) -> bool {
        self.spend(&self.looks, 1)
    }

    pub fn looks_left(&self) -> usize {
        self.looks.get()
    }

    /// Charges for paths that were looked at on other threads, and tells whether there was room for
    /// them.
    pub fn looked(&self, paths: usize) -> bool {
        self.spend(&self.looks, paths)
    }

    pub fn read(&self, bytes: usize) -> bool {
        self.spend(&self.bytes, bytes)
    }

    /// Whether some question went unanswered, so that "nothing there" cannot be believed.
    pub fn is_overdrawn(&self) -> bool {
        self.overdrawn.get()
    }

    fn spend(&self, account: &Cell<usize>, amount: usize) -> bool {
        match account.get().checked_sub(amount) {
            Some(left) => account.set(left),
            None => self.overdrawn.set(true),
        }
        !self.is_overdrawn()
    }
}
