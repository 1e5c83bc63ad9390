//! A shell's variables, in parts that copies share, so that a branch pays only for the parts that it changes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::array::Array;

const BUCKETS: usize = 128;

type Bucket = BTreeMap<Rc<str>, Rc<Array>>;

#[derive(Clone, Debug, Default)]
pub struct Variables(Rc<BTreeMap<usize, Rc<Bucket>>>);

fn bucket_of(name: &str) -> usize {
    name.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % BUCKETS)
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Rc<Array>> {
        self.0.get(&bucket_of(name))?.get(name)
    }

    pub fn insert(&mut self, name: &str, values: Rc<Array>) {
        self.bucket(name).insert(name.into(), values);
    }

    pub fn remove(&mut self, name: &str) {
        self.bucket(name).remove(name);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|bucket| bucket.keys()).map(Rc::as_ref)
    }

    pub fn only<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut kept = Self::default();
        for (name, values) in names.into_iter().filter_map(|name| self.0.get(&bucket_of(name))?.get_key_value(&**name))
        {
            kept.bucket(name).insert(name.clone(), values.clone());
        }
        kept
    }

    /// Those that `other` lacks, or has with another value.
    pub fn differing_from(&self, other: &Self) -> Vec<(&str, &Rc<Array>)> {
        let mut differing = Vec::new();
        for (index, bucket) in self.0.iter().filter(|_| !Rc::ptr_eq(&self.0, &other.0)) {
            let theirs = other.0.get(index);
            if theirs.is_none_or(|theirs| !Rc::ptr_eq(bucket, theirs)) {
                let own = bucket.iter().filter(|(name, values)| theirs.and_then(|it| it.get(*name)) != Some(values));
                differing.extend(own.map(|(name, values)| (&**name, values)));
            }
        }
        differing
    }

    fn bucket(&mut self, name: &str) -> &mut Bucket {
        Rc::make_mut(Rc::make_mut(&mut self.0).entry(bucket_of(name)).or_default())
    }
}
