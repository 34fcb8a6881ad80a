//! Which table of the file each light and occluder came from.

use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::Key;

use crate::geometry::Bounds;
use crate::scene::{Light, Occluder};

/// A light or an occluder.
pub(crate) trait Listed: Clone + PartialEq {
    /// The list that its table belongs in.
    fn list(&self) -> &'static str;
    /// Where it stands, to recognise it by under a new handle.
    fn place(&self) -> Bounds;
}

impl Listed for Light {
    fn list(&self) -> &'static str {
        if self.is_sun() { "sun" } else { "light" }
    }

    fn place(&self) -> Bounds {
        Bounds::around(self.position, 0.0)
    }
}

impl Listed for Occluder {
    fn list(&self) -> &'static str {
        "occluder"
    }

    fn place(&self) -> Bounds {
        self.shape.bounds()
    }
}

/// An item as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Entry<Id, T> {
    pub id: Id,
    pub value: T,
    /// Its table's index in its list. An item from a level has none.
    pub index: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entries<Id, T> {
    pub read: Vec<Entry<Id, T>>,
    /// Items that are never written.
    pub foreign: FxHashSet<Id>,
    lengths: FxHashMap<&'static str, usize>,
}

impl<Id, T> Default for Entries<Id, T> {
    fn default() -> Self {
        Self { read: Vec::new(), foreign: FxHashSet::default(), lengths: FxHashMap::default() }
    }
}

impl<Id: Key, T: Listed> Entries<Id, T> {
    /// Records the next table of a list.
    pub(crate) fn push_written(&mut self, id: Id, value: T) {
        let length = self.lengths.entry(value.list()).or_default();
        self.read.push(Entry { id, value, index: Some(*length) });
        *length += 1;
    }

    pub(crate) fn push_imported(&mut self, id: Id, value: T) {
        self.foreign.insert(id);
        self.read.push(Entry { id, value, index: None });
    }

    pub(super) fn rename(&mut self, old: Id, new: Id) {
        self.read.iter_mut().filter(|entry| entry.id == old).for_each(|entry| entry.id = new);
        if self.foreign.remove(&old) {
            self.foreign.insert(new);
        }
    }

    /// What each entry is now, if it is still there, and the items that are new. An item with an
    /// unknown handle that stands where a missing one stood is taken to be that one.
    pub(super) fn pair<'a>(&self, now: impl Iterator<Item = (Id, &'a T)>) -> (Vec<Option<&'a T>>, Vec<&'a T>) {
        let known: FxHashMap<Id, usize> = self.read.iter().enumerate().map(|(at, entry)| (entry.id, at)).collect();
        let (mut current, mut added) = (vec![None; self.read.len()], Vec::new());
        for (id, value) in now {
            match known.get(&id) {
                Some(&at) => current[at] = Some(value),
                None if self.foreign.contains(&id) => {}
                None => added.push(value),
            }
        }
        let key = |value: &T| [value.place().min, value.place().max].map(|corner| corner.to_array().map(f32::to_bits));
        let mut missing = FxHashMap::<_, Vec<usize>>::default();
        for (at, entry) in self.read.iter().enumerate().filter(|&(at, _)| current[at].is_none()) {
            missing.entry(key(&entry.value)).or_default().push(at);
        }
        for must_be_equal in [true, false] {
            added.retain(|&value| {
                let Some(candidates) = missing.get_mut(&key(value)) else { return true };
                let fits = |entry: &Entry<Id, T>| entry.value == *value || (!must_be_equal && entry.index.is_some());
                let Some(found) = candidates.iter().position(|&at| fits(&self.read[at])) else { return true };
                current[candidates.remove(found)] = Some(value);
                false
            });
        }
        (current, added)
    }
}
