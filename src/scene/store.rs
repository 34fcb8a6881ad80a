//! A collection of scene items with the indices that frames need.

use std::collections::BTreeSet;

use slotmap::Key;

use super::Error;
use super::handle_map::HandleMap;
use super::size_histogram::SizeHistogram;
use crate::geometry::{Bounds, SpatialIndex};

/// Something that a [`Store`] can hold.
pub(crate) trait Item {
    /// What errors call it.
    const NAME: &'static str;
    /// Where it has an effect: empty if hidden, and possibly everywhere.
    fn bounds(&self) -> Bounds;
    fn is_animated(&self) -> bool;
    fn pose(&mut self, time: f64);
    /// Which of the store's two indices it goes into, so that queries can skip one.
    fn is_fixed(&self) -> bool;
    /// Up to 32 properties, of which the store knows whether any item has them.
    fn tags(&self) -> u32;
    /// Its characteristic length in world units, if it is baked and has a finite size.
    fn baked_size(&self) -> Option<f32> {
        None
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Store<K: Key, T> {
    items: HandleMap<K, T>,
    fixed: SpatialIndex<K>,
    loose: SpatialIndex<K>,
    unbounded: Vec<K>,
    /// In the order of their memory, which they are posed in.
    animated: BTreeSet<K>,
    /// How many items have each tag.
    tagged: [u32; 32],
    /// The distribution of [`Item::baked_size`].
    pub(super) baked_sizes: SizeHistogram,
}

impl<K: Key, T> Default for Store<K, T> {
    fn default() -> Self {
        Self {
            items: HandleMap::default(),
            fixed: SpatialIndex::default(),
            loose: SpatialIndex::default(),
            unbounded: Vec::new(),
            animated: BTreeSet::new(),
            tagged: [0; 32],
            baked_sizes: SizeHistogram::default(),
        }
    }
}

/// Which items a query visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Among {
    All,
    /// Those that bakes hold: static occluders, and lights whose effective mode is baked.
    Fixed,
    /// The others.
    Loose,
}

impl Among {
    pub(crate) fn includes(self, is_fixed: bool) -> bool {
        self == Self::All || (self == Self::Fixed) == is_fixed
    }
}

impl<K: Key, T: Item> Store<K, T> {
    pub(super) fn insert(&mut self, item: T) -> K {
        self.count(item.tags(), 1);
        self.baked_sizes.replace(None, item.baked_size());
        let key = self.items.insert(item);
        self.file(key, true);
        key
    }

    pub(super) fn remove(&mut self, key: K) -> Result<T, Error> {
        let item = self.items.remove(key).ok_or(Error::Stale(T::NAME))?;
        self.count(item.tags(), -1);
        self.baked_sizes.replace(item.baked_size(), None);
        self.unfile(key);
        Ok(item)
    }

    pub(crate) fn get(&self, key: K) -> Result<&T, Error> {
        self.items.get(key).ok_or(Error::Stale(T::NAME))
    }

    /// Changes an item and files it again.
    pub(super) fn edit<R>(&mut self, key: K, change: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        let item = self.items.get_mut(key).ok_or(Error::Stale(T::NAME))?;
        let filing = |item: &T| (item.is_fixed(), item.is_animated(), item.bounds() == Bounds::EVERYTHING);
        let (before, old_tags, old_size) = (filing(item), item.tags(), item.baked_size());
        let result = change(item);
        self.baked_sizes.replace(old_size, item.baked_size());
        let (is_refiled, new_tags) = (filing(item) != before, item.tags());
        if is_refiled {
            self.unfile(key);
        }
        self.count(old_tags, -1);
        self.count(new_tags, 1);
        self.file(key, is_refiled);
        Ok(result)
    }

    /// Poses the animated items. Returns whether there are any.
    pub(super) fn set_time(&mut self, time: f64) -> bool {
        for &key in &self.animated {
            let Some(item) = self.items.get_mut(key) else { continue };
            item.pose(time);
            if item.bounds() != Bounds::EVERYTHING {
                self.loose.set(key, item.bounds());
            }
        }
        !self.animated.is_empty()
    }

    /// The items that move with time.
    pub(crate) fn animated(&self) -> impl Iterator<Item = K> {
        self.animated.iter().copied()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (K, &T)> {
        self.items.iter()
    }

    /// Visits the visible items that overlap `area`, in no fixed order.
    #[inline]
    pub(crate) fn query<'a>(&'a self, area: Bounds, among: Among, mut visit: impl FnMut(K, &'a T)) {
        self.indices(among).for_each(|index| index.query(area, |key, _| visit(key, &self.items[key])));
        self.unbounded(among).for_each(|key| visit(key, &self.items[key]));
    }

    /// Replaces `found` with those of them whose bounds are `wanted`, which spares reading the others from memory.
    #[inline]
    pub(crate) fn find(&self, area: Bounds, among: Among, wanted: impl Fn(Bounds) -> bool, found: &mut Vec<K>) {
        found.clear();
        self.indices(among).for_each(|index| index.find(area, &wanted, found));
        found.extend(self.unbounded(among));
    }

    fn indices(&self, among: Among) -> impl Iterator<Item = &SpatialIndex<K>> {
        let both = [(&self.fixed, true), (&self.loose, false)];
        both.into_iter().filter(move |&(_, is_fixed)| among.includes(is_fixed)).map(|(index, _)| index)
    }

    fn unbounded(&self, among: Among) -> impl Iterator<Item = K> {
        self.unbounded.iter().copied().filter(move |&key| among.includes(self.items[key].is_fixed()))
    }

    /// The tags that at least one item has.
    pub(super) fn tags(&self) -> u32 {
        (0..32).filter(|&tag| self.tagged[tag] > 0).map(|tag| 1 << tag).sum()
    }

    /// Whether any item has the first tag.
    pub(super) fn any_tagged(&self) -> bool {
        self.tagged[0] > 0
    }

    fn count(&mut self, mut tags: u32, change: i32) {
        while tags != 0 {
            let count = &mut self.tagged[tags.trailing_zeros() as usize];
            *count = count.wrapping_add_signed(change);
            tags &= tags - 1;
        }
    }

    fn file(&mut self, key: K, is_new: bool) {
        let item = &self.items[key];
        if item.is_animated() {
            self.animated.insert(key);
        }
        if item.bounds() != Bounds::EVERYTHING {
            if item.is_fixed() { &mut self.fixed } else { &mut self.loose }.set(key, item.bounds());
        } else if is_new {
            self.unbounded.push(key);
        }
    }

    fn unfile(&mut self, key: K) {
        self.fixed.remove(key);
        self.loose.remove(key);
        self.animated.remove(&key);
        self.unbounded.retain(|&other| other != key);
    }
}

impl<K: Key, T> std::ops::Index<K> for Store<K, T> {
    type Output = T;

    fn index(&self, key: K) -> &T {
        &self.items[key]
    }
}
