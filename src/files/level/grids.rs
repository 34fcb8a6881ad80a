//! Turns rectangles that follow a level's cells into tile grids.

use std::collections::BTreeMap;

use glam::{I64Vec2, IVec2, Vec2};

use crate::geometry::{Bounds, Shape, TileGrid};
use crate::scene::limits;

/// Steps across a cell. Walls that take a half or a quarter of their tile then join the grid too.
const STEPS: i32 = 4;
/// The longest side of a rectangle that is taken, in steps.
const LONGEST: i32 = 4 * STEPS;
/// The cells that a grid may have for each rectangle in it, before it counts as sparse.
const CELLS_PER_RECT: i64 = 512;
/// The cells that a whole level's sparse grids may have before any is split.
const SPARE_CELLS: i64 = 1 << 22;

/// The cells of a layer.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    /// A corner of any cell.
    pub origin: Vec2,
    pub cell: Vec2,
}

/// A rectangle in steps: its first, and one past its last.
type Patch = [IVec2; 2];

/// The patches of each lattice, by the bits of its origin and step.
#[derive(Default)]
pub(super) struct Grids(BTreeMap<[u32; 4], Vec<Patch>>);

impl Grids {
    /// Takes in `area` if its sides follow the lattice's steps.
    pub(super) fn take(&mut self, area: Bounds, lattice: Lattice) -> bool {
        let step = lattice.cell / STEPS as f32;
        // Layers and levels that are whole steps apart share a grid.
        let origin = lattice.origin.rem_euclid(step) + 0.0;
        let exact = [area.min, area.max].map(|corner| (corner - origin) / step);
        let fits = exact.iter().all(|at| at.abs_diff_eq(at.round(), 1e-3) && at.abs().max_element() < 1e9);
        let patch = exact.map(|at| at.round().as_ivec2());
        if !fits || (patch[1] - patch[0]).to_array().iter().any(|side| !(1..=LONGEST).contains(side)) {
            return false;
        }
        self.0.entry([origin.x, origin.y, step.x, step.y].map(f32::to_bits)).or_default().push(patch);
        true
    }

    /// One grid for each lattice, or several where one would be mostly empty.
    pub(super) fn into_shapes(self) -> Vec<Shape> {
        let (mut shapes, mut spare) = (Vec::new(), SPARE_CELLS);
        for (key, patches) in self.0 {
            let [x, y, width, height] = key.map(f32::from_bits);
            let mut pending = vec![patches];
            while let Some(patches) = pending.pop() {
                let frame = Frame::around(&patches);
                let cells = frame.cells.element_product();
                let excess = (cells - CELLS_PER_RECT * patches.len() as i64).max(0);
                if excess <= spare && cells <= limits::TILES as i64 {
                    spare -= excess;
                    shapes.push(Shape::Tiles(frame.grid(&patches, Vec2::new(x, y), Vec2::new(width, height))));
                } else {
                    pending.extend(split(patches, usize::from(frame.cells.y > frame.cells.x)));
                }
            }
        }
        shapes
    }
}

/// The coarsest grid that holds some patches exactly.
struct Frame {
    first: IVec2,
    /// Steps across one of its cells.
    stride: i32,
    cells: I64Vec2,
}

impl Frame {
    fn around(patches: &[Patch]) -> Self {
        let corners = || patches.iter().flatten().copied();
        let (first, end) = (corners().fold(IVec2::MAX, IVec2::min), corners().fold(IVec2::MIN, IVec2::max));
        let bits = corners().fold(STEPS, |bits, corner| bits | (corner.x - first.x) | (corner.y - first.y));
        let stride = 1 << bits.trailing_zeros();
        Self { first, stride, cells: ((end - first) / stride).as_i64vec2() }
    }

    fn grid(&self, patches: &[Patch], origin: Vec2, step: Vec2) -> TileGrid {
        let width = self.cells.x as usize;
        let mut solid = vec![false; self.cells.element_product() as usize];
        for patch in patches {
            let [first, end] = patch.map(|corner| ((corner - self.first) / self.stride).as_usizevec2());
            (first.y..end.y).for_each(|y| solid[y * width..][first.x..end.x].fill(true));
        }
        let is_solid = |cell: glam::UVec2| solid[cell.y as usize * width + cell.x as usize];
        TileGrid::from_fn(
            origin + self.first.as_vec2() * step,
            step * self.stride as f32,
            self.cells.as_uvec2(),
            is_solid,
        )
    }
}

/// Parts patches at every gap across an axis, or into halves if there is none.
fn split(mut patches: Vec<Patch>, longer_axis: usize) -> Vec<Vec<Patch>> {
    for axis in [1 - longer_axis, longer_axis] {
        patches.sort_unstable_by_key(|patch| patch[0][axis]);
        let groups = patches.chunk_by(|before, after| after[0][axis] - before[0][axis] <= LONGEST);
        if groups.clone().nth(1).is_some() {
            return groups.map(<[Patch]>::to_vec).collect();
        }
    }
    vec![patches.split_off(patches.len() / 2), patches]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grids_of(areas: impl IntoIterator<Item = Bounds>) -> Vec<TileGrid> {
        let mut grids = Grids::default();
        assert!(areas.into_iter().all(|area| grids.take(area, Lattice { origin: Vec2::ZERO, cell: Vec2::splat(8.0) })));
        let grid = |shape| if let Shape::Tiles(grid) = shape { grid } else { panic!("{shape:?}") };
        grids.into_shapes().into_iter().map(grid).collect()
    }

    #[test]
    fn half_cells_make_the_grid_finer() {
        let whole = Bounds::new(Vec2::splat(-8.0), Vec2::splat(8.0));
        assert_eq!(grids_of([whole])[0].tile_size, Vec2::splat(8.0));
        let grids = grids_of([whole, Bounds::new(Vec2::ZERO, Vec2::new(4.0, 8.0))]);
        assert_eq!((grids.len(), grids[0].tile_size, grids[0].cells().to_array()), (1, Vec2::splat(4.0), [3, 4]));
    }

    #[test]
    fn sparse_walls_take_memory_by_their_count() {
        for (count, apart) in [(20_000, 8.0), (100, 80_000.0)] {
            let grids = grids_of((0..count).map(|at| Bounds::new(Vec2::splat(at as f32 * apart), Vec2::splat(8.0))));
            let cells: i64 = grids.iter().map(|grid| i64::from(grid.cells().element_product())).sum();
            assert!(cells <= SPARE_CELLS + CELLS_PER_RECT * count);
            let diagonal =
                |grid: &TileGrid| (0..grid.cells().x as i32).filter(|&at| grid.is_solid(IVec2::splat(at))).count();
            assert_eq!(grids.iter().map(diagonal).sum::<usize>() as i64, count);
        }
    }
}
