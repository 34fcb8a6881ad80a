//! The pages that are in memory, and how far each can be trusted.

use rustc_hash::FxHashMap;

use super::baker::Order;
use super::grid::{Layout, PageKey};
use super::ledger::Damage;
use super::page::{MixedLight, Page};
use crate::scene::{EmitterId, LightId, next_revision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    /// It is missing, or is kept only because its parts may prove right.
    Hidden,
    /// Its bounce light has a mixed light's last colour. Hiding it would make that light flash.
    Tinted,
    /// It draws rightly, but a fresh bake might give its lights other channels.
    Shown,
    Current,
}

struct Slot {
    page: Page,
    trust: Trust,
    /// The last visit at which it was wanted.
    used: u64,
}

#[derive(Default)]
pub(super) struct Shelf {
    slots: FxHashMap<PageKey, Slot>,
    /// Agrees with every page that is not hidden.
    lights: FxHashMap<EmitterId, MixedLight>,
    pub bytes: usize,
    pub revision: u64,
    visit: u64,
}

impl Shelf {
    pub(super) fn page(&self, key: PageKey) -> Option<&Page> {
        self.slots.get(&key).filter(|slot| slot.trust > Trust::Hidden).map(|slot| &slot.page)
    }

    /// The ready pages of one level, in no fixed order.
    pub(super) fn pages(&self, level: u8) -> impl Iterator<Item = (glam::IVec2, &Page)> {
        self.slots.keys().filter(move |key| key.0 == level).filter_map(|&key| Some((key.1, self.page(key)?)))
    }

    pub(super) fn mixed(&self, id: EmitterId) -> Option<&MixedLight> {
        self.lights.get(&id)
    }

    /// Starts a new round of [`want`](Self::want) calls.
    pub(super) fn begin_visit(&mut self) {
        self.visit += 1;
    }

    /// Keeps a page from eviction during this visit, and says how far it can be trusted.
    pub(super) fn want(&mut self, key: PageKey) -> Trust {
        self.slots.get_mut(&key).map_or(Trust::Hidden, |slot| {
            slot.used = self.visit;
            slot.trust
        })
    }

    pub(super) fn order(&self, key: PageKey) -> Order {
        let is_intact = self.slots.get(&key).is_some_and(|slot| slot.trust >= Trust::Shown);
        let old = self.slots.get(&key).map(|slot| slot.page.clone());
        Order { key, old, is_intact, is_traced: false.into() }
    }

    /// Hides what edits may have made wrong.
    pub(super) fn suffer(&mut self, damage: &Damage, layout: Layout) {
        for (&key, slot) in &mut self.slots {
            slot.trust = slot.trust.min(trust_after(damage, layout, key));
        }
        if damage.is_total {
            self.lights.clear();
        }
        damage.lights.iter().for_each(|&light| self.forget(light));
        self.revision = next_revision();
    }

    /// Takes in pages that were ordered before `damage` was done.
    pub(super) fn receive(&mut self, pages: Vec<(PageKey, Page)>, damage: &Damage, layout: Layout) {
        let mut has_moved = false;
        for (key, page) in pages {
            let trust = trust_after(damage, layout, key);
            for (id, mixed) in page.lights.iter().filter(|_| trust > Trust::Hidden) {
                has_moved |= self.lights.insert(*id, mixed.clone()).is_some_and(|old| old.channel != mixed.channel);
            }
            self.bytes += page.bytes();
            self.bytes -=
                self.slots.insert(key, Slot { page, trust, used: self.visit }).map_or(0, |old| old.page.bytes());
        }
        if has_moved {
            let agrees =
                |(id, own): &(_, MixedLight)| self.lights.get(id).is_some_and(|now| now.channel == own.channel);
            for slot in self.slots.values_mut().filter(|slot| !slot.page.lights.iter().all(agrees)) {
                slot.trust = Trust::Hidden;
            }
        }
        self.revision = next_revision();
    }

    /// Drops the pages that were wanted longest ago until the rest fit, sparing this visit's.
    pub(super) fn evict(&mut self, budget: usize) {
        if self.bytes <= budget {
            return;
        }
        let unwanted = self.slots.iter().filter(|(_, slot)| slot.used < self.visit);
        let mut unwanted: Vec<_> = unwanted.map(|(&key, slot)| (slot.used, key)).collect();
        unwanted.sort_unstable_by_key(|&(used, _)| std::cmp::Reverse(used));
        while self.bytes > budget
            && let Some((_, key)) = unwanted.pop()
        {
            self.bytes -= self.slots.remove(&key).map_or(0, |slot| slot.page.bytes());
            self.revision = next_revision();
        }
    }

    fn forget(&mut self, light: LightId) {
        // An area light's parts need not all be known.
        for part in 0..EmitterId::MOST_PARTS {
            self.lights.remove(&EmitterId { light, part });
        }
    }
}

fn trust_after(damage: &Damage, layout: Layout, key: PageKey) -> Trust {
    match damage {
        _ if damage.is_none() => Trust::Current,
        _ if damage.touches(layout.area(key)) => Trust::Hidden,
        _ if damage.tinted.iter().any(|area| area.overlaps(layout.area(key))) => Trust::Tinted,
        _ => Trust::Shown,
    }
}
