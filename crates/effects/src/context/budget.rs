//! The work that one call may take.

use super::Context;
use crate::value::SymString;

/// Commands interpreted for one call, loop rounds and followed scripts included.
const MAX_STEPS: u32 = 50_000;
/// Steps for each command of a second look past a limit.
const RESERVE_STEPS: u32 = 16;
const MAX_INNER_SCANS: usize = 3;
/// Wrappers, scripts, functions and substitutions inside one another.
const MAX_DEPTH: usize = 64;
/// Bytes of text that one call may expand, print and parse in all.
const MAX_TEXT: usize = 64 << 20;
/// Texts this short are followed for as much again, so that the commands after a huge one are still judged.
const SHORT_TEXT: usize = 1024;
/// What a word costs beside its text, in bytes.
pub const WORD_SIZE: usize = 32;

impl Context<'_> {
    /// Counts one unit of work. False, with a gap recorded, once there has been too much.
    pub fn step(&mut self) -> bool {
        if let Some(left) = self.reserve {
            self.reserve = Some(left.saturating_sub(1));
            return left > 0 && self.charge(0);
        }
        self.steps = self.steps.saturating_add(1);
        if self.steps == MAX_STEPS + 1 {
            self.limit(&format!("more than {MAX_STEPS} commands"));
        }
        self.steps <= MAX_STEPS && self.charge(0)
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Takes one of the call's second looks. The agent's own command always gets one.
    pub fn may_scan_past_limit(&mut self) -> bool {
        self.scans_past_limit += 1;
        self.reserve.is_none() && (self.depth == 0 || self.scans_past_limit <= MAX_INNER_SCANS)
    }

    /// Runs `work` on a few steps of its own, once a limit has been named.
    pub fn with_reserve_steps(&mut self, work: impl FnOnce(&mut Self)) {
        self.reserve = Some(RESERVE_STEPS);
        work(self);
        self.reserve = None;
    }

    /// Counts text that is about to be made. False, with a gap recorded, if it must not be.
    pub fn charge(&mut self, bytes: usize) -> bool {
        let total = self.text.saturating_add(bytes);
        let fits = total <= if bytes <= SHORT_TEXT { 2 * MAX_TEXT } else { MAX_TEXT };
        if fits {
            self.text = total;
        } else {
            self.limit(&format!("it expands to more than {} MiB of text", MAX_TEXT >> 20));
        }
        fits
    }

    /// Runs `work` one level deeper, unless that passes the limit.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            return self.limit(&format!("nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }
}

pub fn size_of_words(words: &[SymString]) -> usize {
    words.iter().map(|word| word.len() + WORD_SIZE).sum()
}
