//! A table that gives equal values equal ids, and stores each value once.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::{EntityRef, PrimaryMap};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug)]
pub(crate) struct Interner<K: EntityRef, V> {
    pub(crate) values: PrimaryMap<K, V>,
    ids: HashTable<K>,
}

impl<K: EntityRef, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { values: PrimaryMap::new(), ids: HashTable::new() }
    }
}

impl<K: EntityRef, V: Hash + Eq> Interner<K, V> {
    /// An id of its own for `value`, which no later call returns.
    pub(crate) fn push_unshared(&mut self, value: V) -> K {
        self.values.push(value)
    }

    pub(crate) fn find(&self, value: &V) -> Option<K> {
        self.ids.find(FxBuildHasher.hash_one(value), |&id| self.values[id] == *value).copied()
    }

    pub(crate) fn intern(&mut self, value: V) -> K {
        let hash = FxBuildHasher.hash_one(&value);
        if let Some(&id) = self.ids.find(hash, |&id| self.values[id] == value) {
            return id;
        }
        let id = self.values.push(value);
        self.ids.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&self.values[id]));
        id
    }
}
