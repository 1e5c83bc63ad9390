//! Things that can each be taken once, for a short time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const LIFETIME: Duration = Duration::from_secs(10 * 60);
const MAX_KEPT: usize = 256;

pub struct TtlMap<T>(VecDeque<(String, Instant, T)>);

impl<T> Default for TtlMap<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> TtlMap<T> {
    pub fn put(&mut self, key: String, thing: T) {
        self.0.retain(|(_, since, _)| since.elapsed() < LIFETIME);
        if self.0.len() >= MAX_KEPT {
            self.0.pop_front();
        }
        self.0.push_back((key, Instant::now(), thing));
    }

    pub fn take(&mut self, key: &str) -> Option<T> {
        let (_, since, thing) = self
            .0
            .remove(self.0.iter().position(|(own, ..)| own == key)?)?;
        (since.elapsed() < LIFETIME).then_some(thing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_lain_too_long_cannot_be_taken() {
        let mut map = TtlMap::default();
        map.put("old".to_owned(), 1);
        map.put("new".to_owned(), 2);
        map.0[0].1 -= LIFETIME;
        assert_eq!(
            [map.take("old"), map.take("new"), map.take("new")],
            [None, Some(2), None]
        );
    }
}
