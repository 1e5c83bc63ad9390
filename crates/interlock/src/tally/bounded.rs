//! Maps that forget rather than grow.

use std::collections::HashMap;
use std::hash::Hash;

const MAX_RECENT: usize = 50_000;
const MAX_DISTINCT: usize = 20_000;

/// Keeps an entry until at least `MAX_RECENT` later ones are waiting too.
pub struct Recent<K, V> {
    newer: HashMap<K, V>,
    older: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self {
            newer: HashMap::new(),
            older: HashMap::new(),
        }
    }
}

impl<K: Hash + Eq, V> Recent<K, V> {
    pub fn insert(&mut self, key: K, value: V) {
        if self.newer.len() >= MAX_RECENT {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key, value);
    }

    pub fn contains(&self, key: &K) -> bool {
        self.newer.contains_key(key) || self.older.contains_key(key)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.newer.remove(key).or_else(|| self.older.remove(key))
    }
}

/// Counts exactly up to `MAX_DISTINCT` keys, and then forgets the rarest.
pub struct Frequent<K>(HashMap<K, u64>);

impl<K> Default for Frequent<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq> Frequent<K> {
    pub fn add(&mut self, key: K) {
        self.add_or_blur(key, |rare| rare);
    }

    /// Before any key is forgotten, the rare ones are counted under the less exact keys that `blur`
    /// gives.
    pub fn add_or_blur(&mut self, key: K, blur: fn(K) -> K) {
        *self.0.entry(key).or_default() += 1;
        if self.0.len() <= MAX_DISTINCT {
            return;
        }
        let median = self.median();
        let rare: Vec<_> = self.0.extract_if(|_, count| *count <= median).collect();
        for (key, count) in rare {
            *self.0.entry(blur(key)).or_default() += count;
        }
        if self.0.len() > MAX_DISTINCT / 2 {
            let median = self.median();
            self.0.retain(|_, count| *count > median);
        }
    }

    fn median(&self) -> u64 {
        let mut counts: Vec<u64> = self.0.values().copied().collect();
        counts.sort_unstable();
        counts.get(counts.len() / 2).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, u64)> {
        self.0.iter().map(|(key, count)| (key, *count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frequent_key_keeps_its_count_among_endless_rare_ones() {
        let mut counted = Frequent::default();
        for index in 0..MAX_DISTINCT * 3 {
            counted.add(if index % 100 == 0 { 0 } else { index });
        }
        assert!(counted.iter().count() <= MAX_DISTINCT);
        assert_eq!(
            counted.iter().max_by_key(|(_, count)| *count),
            Some((&0, MAX_DISTINCT as u64 * 3 / 100))
        );
    }

    #[test]
    fn rare_keys_that_blur_into_one_are_all_counted() {
        let mut counted = Frequent::default();
        for index in 0..MAX_DISTINCT * 3 {
            counted.add_or_blur(Some(index), |_| None);
        }
        assert!(counted.iter().count() <= MAX_DISTINCT);
        assert_eq!(
            counted.iter().map(|(_, count)| count).sum::<u64>(),
            MAX_DISTINCT as u64 * 3
        );
    }

    #[test]
    fn only_the_oldest_entries_are_forgotten() {
        let mut recent = Recent::default();
        for index in 0..=MAX_RECENT * 2 {
            recent.insert(index, ());
        }
        assert_eq!(
            [0, MAX_RECENT, MAX_RECENT * 2].map(|key| recent.remove(&key)),
            [None, Some(()), Some(())]
        );
    }
}
