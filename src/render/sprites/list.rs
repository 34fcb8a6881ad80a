//! The sprites in and round a view, kept in drawing order as the scene changes.

use std::ops::Range;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::entry::{Entry, Key, Source, Stage};
use super::table::Table;
use crate::geometry::Bounds;
use crate::scene::{Among, Camera, Item, Scene, SpriteChange, SpriteId};

/// The list reaches this share of the view's longer side past it, so that panning seldom gathers anew.
const MARGIN: f32 = 0.125;
/// The key of a slot that no sprite holds.
const VACANT: Key = (0, 0, 0);

/// A sprite keeps its slot, which is its row of the table, while it is listed. Only `order` is sorted.
#[derive(Debug, Default)]
pub(super) struct List {
    pub stage: Stage,
    /// By slot.
    pub entries: Vec<Entry>,
    pub table: Table,
    pub order: Vec<(Key, u32)>,
    /// The slots that the last update wrote to, unless it gathered all anew.
    pub touched: Vec<u32>,
    /// The area that is listed and the scene's revision, once it has been gathered.
    held: Option<(Bounds, u64)>,
    slots: FxHashMap<SpriteId, u32>,
    vacant: Vec<u32>,
    /// While updating: the new places in the order, and the lowest and highest key that came or went.
    arrivals: Vec<(Key, u32)>,
    disturbed: Option<(Key, Key)>,
    merged: Vec<(Key, u32)>,
    found: Vec<(Key, SpriteId)>,
}

/// What an update changed.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    pub gathered: bool,
    /// Materials may have come or gone, or the scene is another.
    pub materials: bool,
    /// Some sprite's style.
    pub styles: bool,
    /// The part of the order that differs, if any does.
    pub order: Option<Range<usize>>,
}

impl List {
    pub(super) fn update(&mut self, scene: &Scene, camera: &Camera, has_probes: bool) -> Changes {
        self.touched.clear();
        let view = camera.bounds();
        let wanted = view.grown(view.size().max_element() * MARGIN);
        let down = camera.screen_from_world().row(1);
        let stage = Stage { down, y_up: camera.y_up, has_probes, ..self.stage };
        let is_upright = |entry: &Entry| entry.key.1 != 0;
        if down != self.stage.down && !self.entries.iter().any(is_upright) {
            self.stage.down = down;
        }

        let edits = || self.held.and_then(|(_, revision)| scene.sprite_log.since(revision));
        let materials = edits().is_none_or(|mut edits| edits.any(|edit| edit == SpriteChange::Materials));
        let serves = |area: Bounds| area.union(view) == area && area.size().cmple(wanted.size() * 1.5).all();
        let (Some(edits), Some((area, _))) =
            (edits(), self.held.filter(|&(area, _)| serves(area) && stage == self.stage))
        else {
            self.gather(scene, wanted, stage);
            return Changes { gathered: true, materials, styles: true, order: Some(0..self.order.len()) };
        };

        let (mut styles, mut is_later) = (false, false);
        for edit in edits {
            match edit {
                SpriteChange::Sprite(id) => styles |= self.refresh(scene, area, id),
                SpriteChange::Time => is_later = true,
                SpriteChange::Materials => {}
            }
        }
        if is_later {
            scene.sprites.animated().for_each(|id| styles |= self.refresh(scene, area, id));
        }
        self.held = Some((area, scene.sprite_log.revision()));
        Changes { gathered: false, materials, styles, order: self.merge() }
    }

    /// Whether a sprite holds this slot and takes its light from the CPU now or at times.
    pub(super) fn may_be_metered(&self, slot: u32) -> bool {
        let entry = &self.entries[slot as usize];
        entry.key != VACANT && matches!(entry.style.source, Source::Feet | Source::Probe | Source::Grid)
    }

    fn gather(&mut self, scene: &Scene, area: Bounds, stage: Stage) {
        // A round origin keeps round positions exact.
        let step = area.size().max_element().max(f32::MIN_POSITIVE).log2().floor().exp2();
        let origin = (area.center() / step).round() * step;
        self.stage = Stage { origin: if origin.is_finite() { origin } else { Vec2::ZERO }, ..stage };
        self.held = Some((area, scene.sprite_log.revision()));
        self.found.clear();
        scene.sprites.query(self.search_area(scene, area), Among::All, |id, placed| {
            self.found.push((stage.key(placed), id));
        });
        self.found.sort_unstable_by_key(|&(key, _)| key);

        self.entries.clear();
        self.table.clear();
        self.order.clear();
        self.slots.clear();
        self.vacant.clear();
        for (slot, &(key, id)) in (0..).zip(&self.found) {
            let (entry, row) = self.stage.place(scene, &scene.sprites[id]);
            self.entries.push(entry);
            self.table.set(slot, row);
            self.order.push((key, slot));
            self.slots.insert(id, slot);
        }
    }

    /// The scene's index knows sprites as they lie with y down.
    fn search_area(&self, scene: &Scene, area: Bounds) -> Bounds {
        if self.stage.y_up { area.grown(scene.sprite_flip) } else { area }
    }

    /// Brings one sprite up to date. Returns whether its style changed.
    fn refresh(&mut self, scene: &Scene, area: Bounds, id: SpriteId) -> bool {
        let area = self.search_area(scene, area);
        let placed = scene.sprites.get(id).ok();
        let Some(placed) = placed.filter(|placed| placed.bounds().overlaps(area)) else {
            if let Some(slot) = self.slots.remove(&id) {
                let key = std::mem::replace(&mut self.entries[slot as usize].key, VACANT);
                self.disturb(key);
                self.vacant.push(slot);
            }
            return false;
        };
        let (entry, row) = self.stage.place(scene, placed);
        let slot = *self.slots.entry(id).or_insert_with(|| {
            self.vacant.pop().unwrap_or_else(|| {
                self.entries.push(Entry { key: VACANT, ..entry });
                self.entries.len() as u32 - 1
            })
        });
        let old = std::mem::replace(&mut self.entries[slot as usize], entry);
        if old.key != entry.key {
            self.disturb(entry.key);
            self.disturb(if old.key == VACANT { entry.key } else { old.key });
            self.arrivals.push((entry.key, slot));
        }
        self.table.set(slot, row);
        self.touched.push(slot);
        old.style != entry.style
    }

    fn disturb(&mut self, key: Key) {
        self.disturbed = Some(self.disturbed.map_or((key, key), |(low, high)| (low.min(key), high.max(key))));
    }

    /// Sorts the arrivals into the order, and drops what has left. Returns the part that differs.
    fn merge(&mut self) -> Option<Range<usize>> {
        let (low, high) = self.disturbed.take()?;
        let span =
            self.order.partition_point(|&(key, _)| key < low)..self.order.partition_point(|&(key, _)| key <= high);
        self.arrivals.sort_unstable();
        let mut arrivals = self.arrivals.drain(..).peekable();
        for &(key, slot) in
            self.order[span.clone()].iter().filter(|&&(key, slot)| self.entries[slot as usize].key == key)
        {
            self.merged.extend(std::iter::from_fn(|| arrivals.next_if(|&(arrival, _)| arrival < key)));
            self.merged.push((key, slot));
        }
        self.merged.extend(arrivals);
        let is_as_long = self.merged.len() == span.len();
        let is_same =
            self.merged.iter().map(|&(_, slot)| slot).eq(self.order[span.clone()].iter().map(|&(_, slot)| slot));
        self.order.splice(span.clone(), self.merged.drain(..));
        (!is_same).then_some(span.start..if is_as_long { span.end } else { self.order.len() })
    }
}
