//! Gives out mask channels: each emitter takes the first that no more important one that it meets has.
//!
//! That rule looks only at an emitter's surroundings, so channels are worked out as pages need
//! them, and come out the same whichever pages come first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fixture::Shining;
use super::page::MixedLight;
use super::reach::Reach;
use super::stage::Stage;
use crate::geometry::Bounds;
use crate::scene::EmitterId;
use crate::threads;

#[derive(Default)]
pub(super) struct Channels {
    reaches: FxHashMap<EmitterId, Reach>,
    /// The more important emitters that each one meets.
    rivals: FxHashMap<EmitterId, Vec<EmitterId>>,
    given: FxHashMap<EmitterId, u16>,
}

impl Channels {
    /// Forgets an emitter that covered `bounds`, or is about to.
    pub(super) fn forget(&mut self, id: EmitterId, bounds: Bounds, stage: &Stage) {
        if self.reaches.is_empty() {
            return;
        }
        self.reaches.remove(&id);
        self.rivals.remove(&id);
        for neighbour in stage.emitters_in(bounds) {
            self.rivals.remove(&neighbour.id);
        }
        self.given.clear();
    }

    /// Forgets what depends on the occluders in `area`.
    pub(super) fn forget_walls(&mut self, area: Bounds, stage: &Stage) {
        if !self.reaches.is_empty() {
            for shining in
                stage.emitters_in(area).iter().filter(|shining| shining.is_mixed() && !shining.light.is_sun())
            {
                self.forget(shining.id, shining.bounds(), stage);
            }
        }
    }

    /// Gives a channel to each of `wanted`, and to all that those depend on.
    pub(super) fn assign(&mut self, wanted: impl Iterator<Item = EmitterId>, stage: &Stage) {
        let mut open = FxHashSet::default();
        let mut front: Vec<_> = wanted.filter(|id| !self.given.contains_key(id) && open.insert(*id)).collect();
        while !front.is_empty() {
            self.find_rivals(&front, stage);
            let rivals = front.iter().flat_map(|id| &self.rivals[id]).copied();
            front = rivals.filter(|id| !self.given.contains_key(id) && open.insert(*id)).collect();
        }
        let mut open: Vec<_> = open.into_iter().collect();
        open.sort_by_cached_key(|&id| order(stage.shining(id)));
        for id in open {
            let mut taken = vec![false; self.rivals[&id].len() + 1];
            for rival in &self.rivals[&id] {
                if let Some(taken) = taken.get_mut(usize::from(self.given[rival])) {
                    *taken = true;
                }
            }
            self.given.insert(id, taken.iter().take_while(|&&taken| taken).count() as u16);
        }
    }

    /// The channel and fan of an emitter that has been assigned one.
    pub(super) fn mixed(&self, id: EmitterId) -> MixedLight {
        let Reach { fan, fan_apex, .. } = &self.reaches[&id];
        MixedLight { channel: self.given[&id], fan: fan.clone(), fan_apex: *fan_apex }
    }

    /// The area that an assigned emitter can light.
    pub(super) fn bounds(&self, id: EmitterId) -> Bounds {
        self.reaches[&id].bounds
    }

    fn find_rivals(&mut self, emitters: &[EmitterId], stage: &Stage) {
        let unknown: Vec<_> = emitters.iter().copied().filter(|id| !self.rivals.contains_key(id)).collect();
        self.find_reaches(unknown.iter().copied(), stage);
        let candidates = threads::map(&unknown, |&id| {
            let (own, near) = (order(stage.shining(id)), stage.emitters_in(self.reaches[&id].bounds));
            let before = near.into_iter().filter(|&other| other.is_mixed() && order(other) < own);
            (id, before.map(|other| other.id).collect::<Vec<_>>())
        });
        self.find_reaches(candidates.iter().flat_map(|(_, others)| others).copied(), stage);
        let rivals = threads::map(&candidates, |(id, others)| {
            let meets = |other: &EmitterId| self.reaches[id].meets(&self.reaches[other], stage);
            (*id, others.iter().copied().filter(meets).collect())
        });
        self.rivals.extend(rivals);
    }

    fn find_reaches(&mut self, emitters: impl Iterator<Item = EmitterId>, stage: &Stage) {
        let unknown: FxHashSet<_> = emitters.filter(|id| !self.reaches.contains_key(id)).collect();
        let unknown: Vec<_> = unknown.into_iter().collect();
        self.reaches.extend(threads::map(&unknown, |&id| (id, Reach::new(stage, stage.shining(id)))));
    }
}

fn order(shining: Shining) -> impl Ord + use<> {
    (shining.fixture.rank, shining.id)
}
