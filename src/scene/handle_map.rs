//! A slot map whose keys are unique across all maps.

use std::sync::atomic::{AtomicU32, Ordering};

use slotmap::{Key, KeyData, SecondaryMap};

/// Items by generational key. A `SlotMap` counts versions per slot, so two maps give out equal keys. Here every
/// insertion takes its version from one process-wide counter, so a key is valid only in the map that issued it
/// and in clones made afterwards. Versions repeat after 2³¹ insertions.
#[derive(Clone, Debug)]
pub(super) struct HandleMap<K: Key, T> {
    items: SecondaryMap<K, T>,
    /// With the indices of `items`, these are exactly `1..=items.len() + free_indices.len()`.
    free_indices: Vec<u32>,
}

impl<K: Key, T> Default for HandleMap<K, T> {
    fn default() -> Self {
        Self { items: SecondaryMap::new(), free_indices: Vec::new() }
    }
}

impl<K: Key, T> HandleMap<K, T> {
    pub(super) fn insert(&mut self, item: T) -> K {
        // slotmap requires odd versions.
        static NEXT_VERSION: AtomicU32 = AtomicU32::new(1);
        let version = NEXT_VERSION.fetch_add(2, Ordering::Relaxed);
        let index = self.free_indices.pop().unwrap_or(self.items.len() as u32 + 1);
        let key = K::from(KeyData::from_ffi(u64::from(version) << 32 | u64::from(index)));
        self.items.insert(key, item);
        debug_assert!(self.items.contains_key(key), "slotmap's key encoding has changed");
        key
    }

    pub(super) fn remove(&mut self, key: K) -> Option<T> {
        self.items.remove(key).inspect(|_| self.free_indices.push(key.data().as_ffi() as u32))
    }

    pub(super) fn get_mut(&mut self, key: K) -> Option<&mut T> {
        self.items.get_mut(key)
    }
}

impl<K: Key, T> std::ops::Deref for HandleMap<K, T> {
    type Target = SecondaryMap<K, T>;

    fn deref(&self) -> &Self::Target {
        &self.items
    }
}
