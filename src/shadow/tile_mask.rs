//! The tiles of the shadow target that a light touches.

use std::ops::Range;

use glam::Vec2;

use crate::geometry::{Bounds, larger, smaller};

/// The target has at most this many tiles each way, so that a row is one word.
pub(crate) const TILES: usize = 64;

/// The side of a tile in a target of this size. GPUs shade texels in blocks, which it does not cut.
pub(crate) fn compute_tile_side(target_size: Vec2) -> f32 {
    (target_size.max_element() / (4 * TILES) as f32).ceil() * 4.0
}

/// The bits of a row's tiles from `first` to `last`.
#[inline]
pub(crate) fn make_tile_span(first: usize, last: usize) -> u64 {
    (u64::MAX << first) & (u64::MAX >> (TILES - 1 - last))
}

/// Rows of tiles, a bit for each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileMask<'a> {
    pub first_row: usize,
    pub rows: &'a [u64],
}

impl TileMask<'_> {
    pub(crate) fn tile_count(self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }
}

/// Where a [`TileMask`] is among the words of all masks.
#[derive(Clone, Debug, Default)]
pub(crate) struct TileMaskLocation {
    pub(super) first_row: usize,
    pub(super) words: Range<usize>,
}

/// For each row of tiles, the interval of x that some polygons cover, in tiles.
pub(super) struct RowIntervals {
    /// The first is all that is above the target, and the last all that is below.
    intervals: [[f32; 2]; TILES + 2],
    tiles_per_texel: f32,
}

impl RowIntervals {
    pub(super) fn new(target_size: Vec2) -> Self {
        Self { intervals: [[f32::MAX, f32::MIN]; TILES + 2], tiles_per_texel: compute_tile_side(target_size).recip() }
    }

    /// Widens the rows to hold a closed polygon, given in texels.
    pub(super) fn add_polygon(&mut self, corners: impl DoubleEndedIterator<Item = Vec2> + Clone) {
        let corners = corners.map(|corner| corner * self.tiles_per_texel);
        let locate_row = |y: f32| smaller(larger(y + 1.0, 0.0), TILES as f32 + 1.0) as i32 as usize;
        let intervals = &mut self.intervals;
        let mut widen_row =
            |row: usize, x: f32| intervals[row] = [smaller(intervals[row][0], x), larger(intervals[row][1], x)];
        let mut a = corners.clone().next_back().unwrap_or_default();
        for b in corners {
            let (rows, slope) = ([locate_row(a.y), locate_row(b.y)], (b.x - a.x) / (b.y - a.y));
            widen_row(rows[1], b.x);
            for above in rows[0].min(rows[1])..rows[0].max(rows[1]) {
                let crossing = a.x + slope * (above as i32 as f32 - a.y);
                widen_row(above, crossing);
                widen_row(above + 1, crossing);
            }
            a = b;
        }
    }
}

/// Appends to `words` the tiles that a disc overlaps in a target of this size, and that are in `intervals` if given.
pub(super) fn push_disc_mask(
    words: &mut Vec<u64>,
    (center, radius): (Vec2, f32),
    intervals: Option<&RowIntervals>,
    target_size: Vec2,
) -> TileMaskLocation {
    let tiles_per_texel = compute_tile_side(target_size).recip();
    let [center, size] = [center, target_size].map(|point| point * tiles_per_texel);
    // The margin outweighs the rounding of a large radius.
    let radius = smaller(radius * tiles_per_texel * (1.0 + 1e-6), 1e15);
    let area = Bounds::around(center, radius).intersection(Bounds::new(Vec2::ZERO, size - 1e-3));
    let (first_row, start) = (area.min.y as usize, words.len());
    for row in (first_row..=area.max.y as usize).filter(|_| !area.is_empty()) {
        let distance = larger((row as i32 as f32 + 0.5 - center.y).abs() - 0.5, 0.0);
        let half_width = larger(radius * radius - distance * distance, 0.0).sqrt();
        let [from, to] = intervals.map_or([f32::MIN, f32::MAX], |it| it.intervals[row + 1]);
        let from = larger(larger(from, center.x - half_width), area.min.x);
        let to = smaller(smaller(to, center.x + half_width), area.max.x);
        words.push(if from <= to { make_tile_span(from as i32 as usize, to as i32 as usize) } else { 0 });
    }
    TileMaskLocation { first_row: first_row.min(TILES), words: start..words.len() }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_polygon_takes_the_tiles_that_it_touches_in_the_target() {
        let find_rows = |corners: &[[f32; 2]]| {
            let (size, mut words) = (vec2(256.0, 16.0), Vec::new());
            let mut intervals = RowIntervals::new(size);
            intervals.add_polygon(corners.iter().map(|&corner| corner.into()));
            push_disc_mask(&mut words, (Vec2::ZERO, f32::INFINITY), Some(&intervals), size);
            words
        };
        assert_eq!(find_rows(&[[1.0, 5.0], [14.0, 5.0], [1.0, 13.0]]), [0, 0b1111, 0b111, 0b1]);
        assert_eq!(find_rows(&[[-90.0, -90.0], [900.0, -90.0], [900.0, 900.0], [-90.0, 900.0]]), [u64::MAX; 4]);
        assert_eq!(find_rows(&[[-9.0, 1.0], [-1.0, 1.0], [-1.0, 9.0]]), [0; 4]);
        assert_eq!(find_rows(&[[1.0, 17.0], [9.0, 17.0], [9.0, 90.0]]), [0; 4]);
    }
}
