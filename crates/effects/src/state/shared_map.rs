//! A map that is cheap to fork. Its entries lie in buckets that copies share, so a branch pays only
//! for the buckets that it changes, and a join looks only at those.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

const BUCKETS: u64 = 128;

#[derive(Clone, Debug)]
pub struct SharedMap<K, V>(Rc<BTreeMap<u64, Rc<BTreeMap<K, V>>>>);

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<K: Clone + Hash + Ord, V: Clone + PartialEq> SharedMap<K, V> {
    pub fn get<Q: Hash + Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        if self.is_empty() {
            return None;
        }
        self.0.get(&bucket_of(key))?.get(key)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.bucket_mut(key).get_mut(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.bucket_mut(&key).insert(key, value);
    }

    pub fn remove<Q: Hash + Ord + ?Sized>(&mut self, key: &Q)
    where
        K: Borrow<Q>,
    {
        self.bucket_mut(key).remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(|bucket| bucket.is_empty())
    }

    pub fn len(&self) -> usize {
        self.0.values().map(|bucket| bucket.len()).sum()
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.values().flat_map(|bucket| bucket.iter())
    }

    /// The run of keys from `first` on that `belongs` accepts, in order.
    pub fn run_from(&self, first: &K, belongs: impl Fn(&K) -> bool) -> Vec<(&K, &V)> {
        let mut run = Vec::new();
        for bucket in self.0.values() {
            run.extend(bucket.range(first..).take_while(|(key, _)| belongs(key)));
        }
        run.sort_by_key(|(key, _)| *key);
        run
    }

    /// The entries that `other` lacks, or has with another value.
    pub fn differing_from<'a>(&'a self, other: &Self) -> Vec<(&'a K, &'a V)> {
        let mut differing = Vec::new();
        if Rc::ptr_eq(&self.0, &other.0) {
            return differing;
        }
        for (index, ours) in self.0.iter() {
            match other.0.get(index) {
                Some(theirs) if Rc::ptr_eq(ours, theirs) => {}
                Some(theirs) => differing.extend(
                    ours.iter()
                        .filter(|(key, value)| theirs.get(key) != Some(value)),
                ),
                None => differing.extend(ours.iter()),
            }
        }
        differing
    }

    /// The keys that only one of the two has, or that they have with different values.
    pub fn differing_keys(&self, other: &Self) -> Vec<K> {
        let mut keys = self.keys_missing_from(other);
        keys.extend(
            other
                .differing_from(self)
                .into_iter()
                .map(|(key, _)| key.clone()),
        );
        keys
    }

    /// The keys that `other` lacks.
    pub fn keys_missing_from(&self, other: &Self) -> Vec<K> {
        let keys = self.differing_from(other).into_iter().map(|(key, _)| key);
        keys.filter(|key| other.get(key).is_none())
            .cloned()
            .collect()
    }

    fn bucket_mut<Q: Hash + ?Sized>(&mut self, key: &Q) -> &mut BTreeMap<K, V> {
        Rc::make_mut(Rc::make_mut(&mut self.0).entry(bucket_of(key)).or_default())
    }
}

fn bucket_of(key: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = BucketHasher(0);
    key.hash(&mut hasher);
    hasher.finish()
}

/// Unseeded, so that an analysis is the same in every run.
struct BucketHasher(u64);

impl Hasher for BucketHasher {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0 = (self.0 * 31 + u64::from(*byte)) % BUCKETS;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
