//! Lets views and bakes learn what changed in a scene since they last saw it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{LightId, OccluderId, SpriteId};
use crate::geometry::Bounds;

/// A number that no other state of any scene has, so equal numbers mean equal content.
pub(crate) fn next() -> u64 {
    static COUNTER: AtomicU64 = AtomicU64::new(1);
    COUNTER.fetch_add(1, Ordering::Relaxed)
}

/// One edit to what a bake depends on. Areas cover the thing both before and after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StaticChange {
    Light(LightId, Bounds),
    Occluder(OccluderId, Bounds),
    Settings,
}

/// One edit to what the sprite pass draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SpriteChange {
    Sprite(SpriteId),
    /// Every animated sprite.
    Time,
    Materials,
}

pub(crate) type StaticLog = Log<StaticChange, 1024>;
pub(crate) type SpriteLog = Log<SpriteChange, 16_384>;

/// The latest `KEPT` edits of one kind.
#[derive(Clone, Debug)]
pub(crate) struct Log<T, const KEPT: usize> {
    revision: u64,
    /// Each change with the revision that it was made to.
    changes: VecDeque<(u64, T)>,
}

impl<T, const KEPT: usize> Default for Log<T, KEPT> {
    fn default() -> Self {
        Self { revision: 0, changes: VecDeque::new() }
    }
}

impl<T: Copy, const KEPT: usize> Log<T, KEPT> {
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn record(&mut self, change: T) {
        if self.changes.len() == KEPT {
            self.changes.pop_front();
        }
        self.changes.push_back((self.revision, change));
        self.revision = next();
    }

    /// The changes since `revision`; `None` if that is too long ago or was another scene's.
    pub(crate) fn since(&self, revision: u64) -> Option<impl Iterator<Item = T>> {
        let first = if revision == self.revision {
            self.changes.len()
        } else {
            self.changes.iter().rposition(|&(before, _)| before == revision)?
        };
        Some(self.changes.range(first..).map(|&(_, change)| change))
    }
}
