//! Grids of solid cells, outlined chunk by chunk so that an edit redoes little.

use glam::{Affine2, IVec2, UVec2, Vec2, ivec2};

use super::{Bounds, cells};

/// Cells along a chunk's side.
const CHUNK: i32 = 16;

/// A rectangle of cells, each solid or open.
#[derive(Clone, Debug, PartialEq)]
pub struct TileGrid {
    /// The outer corner of cell (0, 0), in world units.
    pub origin: Vec2,
    /// One cell's width and height, in world units.
    pub tile_size: Vec2,
    cells: UVec2,
    solid: Vec<bool>,
}

impl TileGrid {
    /// A grid of `cells` columns and rows; `is_solid` is asked about each.
    pub fn from_fn(origin: Vec2, tile_size: Vec2, cells: UVec2, is_solid: impl FnMut(UVec2) -> bool) -> Self {
        let all = (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| UVec2::new(x, y)));
        Self { origin, tile_size, cells, solid: all.map(is_solid).collect() }
    }

    /// Columns and rows.
    pub fn cells(&self) -> UVec2 {
        self.cells
    }

    /// Whether `cell` is solid. Cells outside the grid are open.
    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.slot(cell.as_uvec2()).is_some_and(|slot| self.solid[slot])
    }

    /// The area of all cells.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(self.origin, self.cells.as_vec2() * self.tile_size)
    }

    pub(crate) fn set(&mut self, cell: UVec2, solid: bool) {
        if let Some(slot) = self.slot(cell) {
            self.solid[slot] = solid;
        }
    }

    fn slot(&self, cell: UVec2) -> Option<usize> {
        cell.cmplt(self.cells).all().then(|| cell.y as usize * self.cells.x as usize + cell.x as usize)
    }
}

/// The boundary between a grid's solid and open cells, as straight edges that each belong to the
/// chunk of their solid side.
#[derive(Clone, Debug)]
pub(super) struct TileOutline {
    grid: TileGrid,
    world_from_cell: Affine2,
    cell_from_world: Affine2,
    chunks_across: IVec2,
    chunks: Vec<Chunk>,
}

/// Chains of cell corners.
#[derive(Clone, Debug, Default)]
struct Chunk {
    corners: Vec<IVec2>,
    chain_ends: Vec<u16>,
}

impl TileOutline {
    pub(super) fn new(grid: &TileGrid) -> Self {
        let chunks_across = (grid.cells.as_ivec2() + CHUNK - 1) / CHUNK;
        let chunks = cells(IVec2::ZERO, chunks_across - 1).map(|chunk| Chunk::trace(grid, chunk)).collect();
        let identity = Affine2::IDENTITY;
        Self { grid: grid.clone(), world_from_cell: identity, cell_from_world: identity, chunks_across, chunks }
    }

    pub(super) fn place(&mut self, world_from_shape: Affine2) -> Bounds {
        let shape_from_cell = Affine2::from_translation(self.grid.origin) * Affine2::from_scale(self.grid.tile_size);
        self.world_from_cell = world_from_shape * shape_from_cell;
        self.cell_from_world = self.world_from_cell.inverse();
        Bounds::new(Vec2::ZERO, self.grid.cells.as_vec2()).transformed(self.world_from_cell)
    }

    pub(super) fn set(&mut self, cell: UVec2, solid: bool) -> Bounds {
        self.grid.set(cell, solid);
        let cell = cell.as_ivec2();
        let last = self.chunks_across - 1;
        for chunk in cells(((cell - 1) / CHUNK).min(last), ((cell + 1) / CHUNK).min(last)) {
            self.chunks[(chunk.y * self.chunks_across.x + chunk.x) as usize] = Chunk::trace(&self.grid, chunk);
        }
        Bounds::new(cell.as_vec2(), Vec2::ONE).transformed(self.world_from_cell)
    }

    pub(super) fn contains(&self, point: Vec2) -> bool {
        self.grid.is_solid(self.cell_from_world.transform_point2(point).floor().as_ivec2())
    }

    pub(super) fn chains_in(&self, area: Bounds, visit: &mut dyn FnMut(&[Vec2])) {
        let (first, last) = self.chunks_under(area);
        self.visit_chunks(first, last, visit);
    }

    /// As [`chains_in`](Self::chains_in), but skips chains and blocks of chunks for whose bounds `predicate` is false.
    pub(super) fn find_chains(&self, area: Bounds, predicate: &dyn Fn(Bounds) -> bool, visit: &mut dyn FnMut(&[Vec2])) {
        let (first, last) = self.chunks_under(area);
        if first.cmple(last).all() {
            self.bisect_chunks(first, last, predicate, &mut |chain| {
                if predicate(Bounds::of(chain.iter().copied())) {
                    visit(chain);
                }
            });
        }
    }

    /// Splits rows before columns, so that chunks are visited in the same order as by `chains_in`.
    fn bisect_chunks(
        &self,
        first: IVec2,
        last: IVec2,
        predicate: &dyn Fn(Bounds) -> bool,
        visit: &mut dyn FnMut(&[Vec2]),
    ) {
        let block = Bounds { min: (first * CHUNK).as_vec2(), max: ((last + 1) * CHUNK).as_vec2() };
        if !predicate(block.transformed(self.world_from_cell)) {
            return;
        }
        if first == last {
            return self.visit_chunks(first, last, visit);
        }
        let (axis, mut first_end, mut second_start) = (usize::from(first.y < last.y), last, first);
        first_end[axis] = first[axis].midpoint(last[axis]);
        second_start[axis] = first_end[axis] + 1;
        self.bisect_chunks(first, first_end, predicate, visit);
        self.bisect_chunks(second_start, last, predicate, visit);
    }

    fn chunks_under(&self, area: Bounds) -> (IVec2, IVec2) {
        let (first, last) = self.cells_under(area);
        (first / CHUNK, last.div_euclid(IVec2::splat(CHUNK)))
    }

    fn visit_chunks(&self, first: IVec2, last: IVec2, visit: &mut dyn FnMut(&[Vec2])) {
        let mirrored = self.world_from_cell.matrix2.determinant() < 0.0;
        let mut placed = [Vec2::ZERO; Chunk::LONGEST_CHAIN];
        for chunk in cells(first, last) {
            let chunk = &self.chunks[(chunk.y * self.chunks_across.x + chunk.x) as usize];
            let mut start = 0;
            for &end in &chunk.chain_ends {
                let corners = &chunk.corners[start..end as usize];
                let chain = &mut placed[..corners.len()];
                chain.iter_mut().zip(corners).for_each(|(point, &corner)| *point = self.corner(corner));
                if mirrored {
                    chain.reverse();
                }
                visit(chain);
                start = end as usize;
            }
        }
    }

    pub(super) fn triangles_in(&self, area: Bounds, visit: &mut dyn FnMut([Vec2; 3])) {
        let (first, last) = self.cells_under(area);
        for cell in cells(first, last).filter(|&cell| self.grid.is_solid(cell)) {
            let [a, b, c, d] = CORNERS.map(|offset| self.corner(cell + offset));
            visit([a, b, c]);
            visit([a, c, d]);
        }
    }

    fn corner(&self, corner: IVec2) -> Vec2 {
        self.world_from_cell.transform_point2(corner.as_vec2())
    }

    /// The first and last cell whose edges may touch `area`.
    fn cells_under(&self, area: Bounds) -> (IVec2, IVec2) {
        let whole = Bounds::new(Vec2::ZERO, self.grid.cells.as_vec2()).transformed(self.world_from_cell);
        let area = area.intersection(whole);
        if area.is_empty() {
            return (IVec2::ZERO, IVec2::NEG_ONE);
        }
        let cells = area.transformed(self.cell_from_world).grown(0.5);
        (cells.min.as_ivec2().max(IVec2::ZERO), cells.max.as_ivec2().min(self.grid.cells.as_ivec2() - 1))
    }
}

/// A cell's corners in our winding. Side `i` starts at corner `i` and runs along `STEPS[i]`.
const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1)];
const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

impl Chunk {
    const LONGEST_CHAIN: usize = 33;

    fn trace(grid: &TileGrid, chunk: IVec2) -> Self {
        let first = chunk * CHUNK;
        let last = first + CHUNK - 1;
        // The sides of each cell that border on open floor and are in no chain yet.
        let mut open = [[false; 4]; (CHUNK * CHUNK) as usize];
        let slot = |cell: IVec2| {
            let inside = cell.cmpge(first).all() && cell.cmple(last).all();
            inside.then(|| ((cell.y - first.y) * CHUNK + cell.x - first.x) as usize)
        };
        for (cell, sides) in cells(first, last).zip(&mut open) {
            if grid.is_solid(cell) {
                *sides = STEPS.map(|step| !grid.is_solid(cell - step.perp()));
            }
        }
        let mut take = |cell, side: usize| slot(cell).is_some_and(|slot| std::mem::take(&mut open[slot][side]));
        let mut traced = Self::default();
        for (mut cell, mut side) in cells(first, last).flat_map(|cell| (0..4).map(move |side| (cell, side))) {
            if !take(cell, side) {
                continue;
            }
            let start = traced.corners.len();
            traced.corners.push(cell + CORNERS[side]);
            loop {
                while take(cell + STEPS[side], side) {
                    cell += STEPS[side];
                }
                traced.corners.push(cell + CORNERS[side] + STEPS[side]);
                let diagonal = cell + STEPS[side] - STEPS[side].perp();
                if traced.corners.len() - start == Self::LONGEST_CHAIN {
                    break;
                } else if take(diagonal, (side + 3) % 4) {
                    (cell, side) = (diagonal, (side + 3) % 4);
                } else if take(cell, (side + 1) % 4) {
                    side = (side + 1) % 4;
                } else {
                    break;
                }
            }
            traced.chain_ends.push(traced.corners.len() as u16);
        }
        traced
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enclosed_area(outline: &TileOutline) -> f32 {
        let mut area = 0.0;
        outline.chains_in(Bounds::EVERYTHING, &mut |chain| {
            area += chain.windows(2).map(|edge| edge[0].perp_dot(edge[1]) / 2.0).sum::<f32>();
        });
        area
    }

    #[test]
    fn the_outline_encloses_the_solid_cells_after_any_edit() {
        let mut random = fastrand::Rng::with_seed(1);
        let grid = TileGrid::from_fn(Vec2::ZERO, Vec2::ONE, UVec2::new(40, 33), |_| random.bool());
        let mut outline = TileOutline::new(&grid);
        outline.place(Affine2::IDENTITY);
        for _ in 0..200 {
            outline.set(UVec2::new(random.u32(..40), random.u32(..33)), random.bool());
            assert_eq!(enclosed_area(&outline), outline.grid.solid.iter().filter(|&&solid| solid).count() as f32);
        }
    }

    #[test]
    fn a_block_of_cells_has_four_edges() {
        let grid = TileGrid::from_fn(Vec2::ZERO, Vec2::ONE, UVec2::new(5, 3), |_| true);
        assert_eq!(Chunk::trace(&grid, IVec2::ZERO).corners.len(), 5);
    }
}
