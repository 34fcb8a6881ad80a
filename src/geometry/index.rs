//! Finds what overlaps an area, at any scale of world units.

use glam::{I64Vec2, Vec2};
use rustc_hash::FxHashMap;
use slotmap::{Key, SecondaryMap};

use super::Bounds;

/// A stack of hashed grids whose cell sizes are powers of four. An item lives in one cell, under
/// its smallest corner, of the grid whose cells are four to sixteen times its size.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpatialIndex<K: Key> {
    levels: Vec<Level<K>>,
    homes: SecondaryMap<K, Home>,
    /// Lists of emptied cells, kept so that moving items allocate nothing.
    spare: Vec<Vec<(Bounds, K)>>,
}

#[derive(Clone, Debug)]
struct Level<K> {
    cells_per_unit: f32,
    /// The largest item that the level has held, which is how far one reaches out of its cell.
    overhang: Vec2,
    cells: FxHashMap<I64Vec2, Vec<(Bounds, K)>>,
}

#[derive(Clone, Copy, Debug)]
struct Home {
    level: u32,
    slot: u32,
    cell: I64Vec2,
}

impl<K> Level<K> {
    fn cell_of(&self, point: Vec2) -> I64Vec2 {
        // The limit keeps products of cell counts in range.
        let scaled = (point * self.cells_per_unit).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let truncated = scaled.as_i64vec2();
        truncated - I64Vec2::from(scaled.cmplt(truncated.as_vec2()))
    }

    /// Bounds round all that a cell may hold, unless it is so far out that rounding could miss some.
    #[inline]
    fn reach_of(&self, cell: I64Vec2) -> Option<Bounds> {
        let side = self.cells_per_unit.recip();
        (cell.abs().max_element() < 1 << 16).then(|| Bounds::new(cell.as_vec2() * side, self.overhang + side * 1.02))
    }
}

impl<K: Key> SpatialIndex<K> {
    /// Adds an item, or moves it.
    pub(crate) fn set(&mut self, key: K, bounds: Bounds) {
        if bounds.is_empty() {
            return self.remove(key);
        }
        let extent = bounds.size().max_element();
        if let Some(home) = self.homes.get(key) {
            let level = &mut self.levels[home.level as usize];
            // A spinning item's bounds breathe; the slack spares it a change of level.
            let fits = (1.0 / 32.0..0.4).contains(&(extent * level.cells_per_unit));
            if fits
                && level.cell_of(bounds.min) == home.cell
                && let Some(items) = level.cells.get_mut(&home.cell)
            {
                items[home.slot as usize].0 = bounds;
                level.overhang = level.overhang.max(bounds.size());
                return;
            }
            self.remove(key);
        }
        let index = self.level_for(extent);
        let level = &mut self.levels[index];
        level.overhang = level.overhang.max(bounds.size());
        let cell = level.cell_of(bounds.min);
        let items = level.cells.entry(cell).or_insert_with(|| self.spare.pop().unwrap_or_default());
        self.homes.insert(key, Home { level: index as u32, slot: items.len() as u32, cell });
        items.push((bounds, key));
    }

    pub(crate) fn remove(&mut self, key: K) {
        let Some(home) = self.homes.remove(key) else { return };
        let cells = &mut self.levels[home.level as usize].cells;
        let Some(items) = cells.get_mut(&home.cell) else { return };
        items.swap_remove(home.slot as usize);
        if let Some(&(_, moved)) = items.get(home.slot as usize) {
            self.homes[moved].slot = home.slot;
        } else if items.is_empty() {
            self.spare.extend(cells.remove(&home.cell));
        }
    }

    /// Visits each item that overlaps `area` once, in no fixed order.
    #[inline]
    pub(crate) fn query(&self, area: Bounds, mut visit: impl FnMut(K, Bounds)) {
        self.cells_under(
            area,
            |_| true,
            |items| {
                items.iter().filter(|(bounds, _)| bounds.overlaps(area)).for_each(|&(bounds, key)| visit(key, bounds));
            },
        );
    }

    /// Adds those of the same items whose bounds are `wanted` to `found`. That must hold for any bounds round them too.
    #[inline]
    pub(crate) fn find(&self, area: Bounds, wanted: impl Fn(Bounds) -> bool, found: &mut Vec<K>) {
        self.cells_under(area, &wanted, |items| {
            // Each is written and then kept or not, since a branch here could not be predicted.
            let mut count = found.len();
            found.resize(count + items.len(), K::null());
            for &(bounds, key) in items {
                found[count] = key;
                count += usize::from(bounds.overlaps(area) & wanted(bounds));
            }
            found.truncate(count);
        });
    }

    #[inline]
    fn cells_under(&self, area: Bounds, wanted: impl Fn(Bounds) -> bool, mut search: impl FnMut(&[(Bounds, K)])) {
        if area.is_empty() {
            return;
        }
        for level in &self.levels {
            // The extra thousandth outweighs rounding in the subtraction.
            let (first, last) = (level.cell_of(area.min - level.overhang * 1.001), level.cell_of(area.max));
            let is_wanted = |cell: I64Vec2| level.reach_of(cell).is_none_or(&wanted);
            if (last - first + 1).element_product() > level.cells.len() as i64 {
                level.cells.iter().filter(|(cell, _)| is_wanted(**cell)).for_each(|(_, items)| search(items));
                continue;
            }
            for y in first.y..=last.y {
                let row = (first.x..=last.x).map(|x| I64Vec2::new(x, y)).filter(|&cell| is_wanted(cell));
                row.filter_map(|cell| level.cells.get(&cell)).for_each(|items| search(items));
            }
        }
    }

    fn level_for(&mut self, extent: f32) -> usize {
        let power = ((extent.max(1e-12) * 4.0).log2() / 2.0).ceil();
        let cells_per_unit = (-2.0 * power).exp2();
        self.levels.iter().position(|level| level.cells_per_unit == cells_per_unit).unwrap_or_else(|| {
            self.levels.push(Level { cells_per_unit, overhang: Vec2::ZERO, cells: FxHashMap::default() });
            self.levels.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use slotmap::{DefaultKey, SlotMap};

    use super::*;

    #[test]
    fn queries_agree_with_a_linear_search() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut any_bounds = {
            let mut random = random.fork();
            move || Bounds::around(Vec2::new(random.f32(), random.f32()) * 2000.0 - 1000.0, 500f32.powf(random.f32()))
        };
        let mut items = SlotMap::<DefaultKey, Bounds>::new();
        let mut index = SpatialIndex::default();
        for _ in 0..2000 {
            let old = items.keys().nth(random.usize(..300));
            match old {
                Some(key) if random.u8(..4) == 0 => {
                    items.remove(key);
                    index.remove(key);
                }
                _ => {
                    let key = old.unwrap_or_else(|| items.insert(Bounds::EMPTY));
                    items[key] = any_bounds();
                    index.set(key, items[key]);
                }
            }
            let area = any_bounds();
            let mut found = Vec::new();
            index.query(area, |key, _| found.push(key));
            found.sort();
            let expected: Vec<_> = items.iter().filter(|(_, b)| b.overlaps(area)).map(|(key, _)| key).collect();
            assert_eq!(found, expected);

            let is_near = |bounds: Bounds| bounds.distance_squared(area.min) < 90_000.0;
            found.clear();
            index.find(area, is_near, &mut found);
            found.sort();
            assert_eq!(found, expected.into_iter().filter(|&key| is_near(items[key])).collect::<Vec<_>>());
        }
    }
}
