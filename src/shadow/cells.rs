//! Divides a light into cells of angle and depth, each with the blockers that may shade it.
//!
//! The division only sets the cost. A texel gets the same value from any cell that holds it.

use std::ops::Range;

use super::bins::PolarOcclusionBuffer;
use super::blockers::BlockerExtent;
use super::projection::LightProjection;
use crate::geometry::{larger, smaller};
use crate::gpu::ShadowVariant;

/// Costs are in texels of a cell with no blockers. A triangle's includes its CPU time.
const TRIANGLE_COST: f32 = 1000.0;
const SOLID_FILL_COST: f32 = 0.45;
/// The cost of one blocker in each [`ShadowVariant`], unrolled and in a loop.
const BLOCKER_COSTS: [[f32; 2]; 4] = [[0.4, 0.9], [1.0, 2.0], [2.0, 2.0], [5.0, 5.0]];
/// Texels are shaded in groups, which makes a triangle this much wider.
const SIDE_TEXELS: f32 = 4.0;

/// A region between two sides of bins and two depths.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub bins: Range<usize>,
    pub near_depth: f32,
    pub far_depth: f32,
}

/// A cell to draw. With no blockers it is filled: with umbra, or with light if the channel is inverted.
pub(super) struct CellQuad<'a> {
    pub cell: Cell,
    pub extents: &'a [BlockerExtent],
    pub variant: ShadowVariant,
    /// Blockers that end before this depth have been left out.
    pub listed_depth: f32,
    /// It starts at a point light, as a triangle.
    pub is_triangle: bool,
}

/// What the blockers do in one bin.
#[derive(Clone, Copy, Debug)]
struct BinSummary {
    /// How many extents start in it, and how many end before it.
    start_count: u32,
    end_count: u32,
    /// The index of its sector.
    sector: u32,
}

/// Neighbouring bins that are drawn together.
#[derive(Clone, Debug)]
struct Sector {
    bins: Range<usize>,
    /// Its range of [`CellDivider::lists`].
    extents: Range<usize>,
    near_depth: f32,
    /// The greatest of its bins' lit depths, and of their drawn depths.
    lit_depth: f32,
    drawn_depth: f32,
}

/// Scratch space for dividing one emitter.
#[derive(Debug, Default)]
pub(super) struct CellDivider {
    summaries: Vec<BinSummary>,
    /// For each bin, the least depth of its blockers.
    near_depths: Vec<f32>,
    sectors: Vec<Sector>,
    /// The blockers of each sector, and then of the slices that are being visited.
    lists: Vec<BlockerExtent>,
}

/// What the cells of one emitter have in common.
pub(super) struct CellContext<'a> {
    pub light: &'a LightProjection,
    pub bins: &'a PolarOcclusionBuffer,
    /// The channel holds visibility, so lit cells are drawn and the umbra is not.
    pub is_inverted: bool,
}

/// A range of depths of a sector, with its blockers.
#[derive(Clone)]
struct Slice {
    /// Blockers that do not reach into this have been left out.
    cell: Cell,
    extents: Range<usize>,
    variant: ShadowVariant,
    /// The part of the cell in which they may shade.
    shaded: Cell,
    /// The cost of one texel.
    fill_cost: f32,
}

impl CellDivider {
    /// Calls `emit` with quads that cover every texel whose value is not 0.
    pub(super) fn divide(&mut self, context: &CellContext, extents: &[BlockerExtent], emit: &mut impl FnMut(CellQuad)) {
        let (variant, is_plain) = self.summarize_bins(context.bins.bin_count(), extents);
        self.merge_bins(context, variant);
        for extent in extents {
            let [first, last] =
                [extent.first_bin, extent.end_bin - 1].map(|bin| self.summaries[usize::from(bin)].sector);
            for sector in &mut self.sectors[first as usize..=last as usize] {
                self.lists[sector.extents.end] = *extent;
                sector.extents.end += 1;
            }
        }
        for index in 0..self.sectors.len() {
            let sector = self.sectors[index].clone();
            let lit =
                Cell { bins: sector.bins.clone(), near_depth: context.light.min_depth, far_depth: sector.lit_depth };
            let mut slice = if is_plain {
                let fill_cost = estimate_fill_cost(variant, sector.extents.len());
                let shaded = Cell {
                    near_depth: smaller(larger(sector.near_depth, lit.near_depth), lit.far_depth),
                    ..lit.clone()
                };
                Slice { cell: lit, extents: sector.extents, variant, shaded, fill_cost }
            } else {
                context.make_slice(lit, &self.lists[sector.extents.clone()], sector.extents.start)
            };
            let umbra = Cell { bins: sector.bins, near_depth: sector.lit_depth, far_depth: sector.drawn_depth };
            if umbra.near_depth < umbra.far_depth {
                // The blockers give the umbra too, which may cost less than another quad.
                let is_extended = is_plain
                    && slice.shaded.near_depth < slice.shaded.far_depth
                    && context.estimate_area(&umbra) * slice.fill_cost < context.estimate_cost(&umbra, SOLID_FILL_COST);
                if is_extended {
                    (slice.cell.far_depth, slice.shaded.far_depth) = (umbra.far_depth, umbra.far_depth);
                } else {
                    context.emit_cell(umbra, &[], &slice, emit);
                }
            }
            self.visit_slice(context, slice, emit);
        }
    }

    /// Returns the variant of the average blocker, and whether all are plain.
    fn summarize_bins(&mut self, bin_count: usize, extents: &[BlockerExtent]) -> (ShadowVariant, bool) {
        self.summaries.clear();
        self.summaries.resize(bin_count + 1, BinSummary { start_count: 0, end_count: 0, sector: 0 });
        self.near_depths.clear();
        self.near_depths.resize(bin_count, f32::MAX);
        let mut counts = [0; 4];
        for extent in extents {
            let bins = usize::from(extent.first_bin)..usize::from(extent.end_bin);
            self.summaries[bins.start].start_count += 1;
            self.summaries[bins.end].end_count += 1;
            self.near_depths[bins].iter_mut().for_each(|depth| *depth = smaller(*depth, extent.near_depth));
            let is_tested = extent.interior_depth > f32::MIN;
            counts[(extent.variant as usize).max(2 * usize::from(is_tested))] += 1;
        }
        use ShadowVariant::{Clipped, Plain, Tested, Tinted};
        let typical = [Tinted, Tested, Clipped].into_iter().find(|&it| 4 * counts[it as usize] > extents.len());
        (typical.unwrap_or(Plain), counts[0] == extents.len())
    }

    /// Joins bins into sectors for as long as that wastes less fill than another triangle would cost.
    fn merge_bins(&mut self, context: &CellContext, variant: ShadowVariant) {
        let (bins, min_depth) = (context.bins, context.light.min_depth);
        let (bin_width, max_width) = (bins.bin_width(), bins.max_cell_width());
        let is_point = context.light.travel.is_none();
        let idle_cost = if context.is_inverted { SOLID_FILL_COST } else { 0.0 };
        // The cost of one bin's width of a sector, given the areas up to its depths.
        let estimate_bin_cost = |[near, lit, drawn]: [f32; 3], count: u32| {
            let near = smaller(near, lit);
            near * idle_cost
                + (lit - near) * estimate_fill_cost(variant, count as usize)
                + (drawn - lit) * SOLID_FILL_COST
        };
        let measure_area =
            |depth: f32| (depth - min_depth) * bin_width * if is_point { 0.5 * (depth + min_depth) } else { 1.0 };
        let allowed_waste = TRIANGLE_COST + 1.5 * SIDE_TEXELS * (context.light.max_depth - min_depth);
        self.sectors.clear();
        let (mut list_size, mut active_count) = (0, 0);
        // Of the current sector: its blockers, its areas, and what its bins would cost apart.
        let (mut count, mut areas, mut ideal_cost) = (0, [0.0; 3], 0.0);
        for (bin, summary) in self.summaries[..bins.bin_count()].iter_mut().enumerate() {
            active_count = active_count + summary.start_count - summary.end_count;
            let lit_depth = larger(bins.lit_depths[bin], min_depth);
            let drawn_depth = if context.is_inverted { lit_depth } else { larger(bins.drawn_depths[bin], min_depth) };
            let near_depth = larger(self.near_depths[bin], min_depth);
            let own_areas = [smaller(near_depth, context.light.max_depth), lit_depth, drawn_depth].map(measure_area);
            let own_cost = estimate_bin_cost(own_areas, active_count);
            (count, ideal_cost) = (count + summary.start_count, ideal_cost + own_cost);
            areas = [smaller(areas[0], own_areas[0]), larger(areas[1], own_areas[1]), larger(areas[2], own_areas[2])];
            let fits = |sector: &&mut Sector| {
                let width = sector.bins.len() + 1;
                width <= max_width
                    && estimate_bin_cost(areas, count) * width as i32 as f32 - ideal_cost <= allowed_waste
            };
            if let Some(sector) = self.sectors.last_mut().filter(fits) {
                sector.bins.end += 1;
                sector.near_depth = smaller(sector.near_depth, near_depth);
                sector.lit_depth = larger(sector.lit_depth, lit_depth);
                sector.drawn_depth = larger(sector.drawn_depth, drawn_depth);
                list_size += summary.start_count as usize;
            } else {
                self.sectors.push(Sector {
                    bins: bin..bin + 1,
                    extents: list_size..list_size,
                    near_depth,
                    lit_depth,
                    drawn_depth,
                });
                (count, areas, ideal_cost) = (active_count, own_areas, own_cost);
                list_size += count as usize;
            }
            summary.sector = self.sectors.len() as u32 - 1;
        }
        self.lists.resize(list_size, BlockerExtent::default());
    }

    /// Emits a slice whole, or its halves in depth if they cost less.
    fn visit_slice(&mut self, context: &CellContext, slice: Slice, emit: &mut impl FnMut(CellQuad)) {
        let (cell, shaded, list_size) = (&slice.cell, &slice.shaded, self.lists.len());
        let cost = context.estimate_cost(shaded, slice.fill_cost);
        // Endless shadows of a few plain blockers gain too little from a split.
        let may_gain = slice.variant > ShadowVariant::Plain || slice.extents.len() > slice.variant.unrolled_capacity();
        if may_gain && cost > 4.0 * TRIANGLE_COST && shaded.far_depth - shaded.near_depth > 2.0 * SIDE_TEXELS {
            let middle = shaded.near_depth.midpoint(shaded.far_depth);
            let halves =
                [Cell { far_depth: middle, ..cell.clone() }, Cell { near_depth: middle, ..cell.clone() }].map(|half| {
                    let start = self.lists.len();
                    for index in slice.extents.clone() {
                        let extent = self.lists[index];
                        self.lists.extend(
                            (extent.near_depth < half.far_depth && extent.far_depth > half.near_depth)
                                .then_some(extent),
                        );
                    }
                    context.make_slice(half, &self.lists[start..], start)
                });
            let split_cost: f32 = halves.iter().map(|half| context.estimate_cost(&half.shaded, half.fill_cost)).sum();
            // A costly slice is split even if that alone gains nothing, since splitting it again may.
            let is_split = split_cost < cost || cost > 50.0 * TRIANGLE_COST;
            halves.into_iter().filter(|_| is_split).for_each(|half| self.visit_slice(context, half, emit));
            self.lists.truncate(list_size);
            if is_split {
                return;
            }
        }
        let before = Cell { far_depth: shaded.near_depth, ..cell.clone() };
        let before_cost = if context.is_inverted { context.estimate_cost(&before, SOLID_FILL_COST) } else { 0.0 };
        // Starting early saves a triangle, or the quad that fills in the light.
        let early = Cell { near_depth: cell.near_depth, ..shaded.clone() };
        let extents = &self.lists[slice.extents.clone()];
        if !extents.is_empty() && context.estimate_cost(&early, slice.fill_cost) < cost + before_cost {
            return context.emit_cell(early, extents, &slice, emit);
        }
        if context.is_inverted {
            context.emit_cell(before, &[], &slice, emit);
        }
        context.emit_cell(shaded.clone(), extents, &slice, emit);
    }
}

/// The cost of one texel that has `count` blockers.
#[inline]
fn estimate_fill_cost(variant: ShadowVariant, count: usize) -> f32 {
    let is_looped = count > variant.unrolled_capacity();
    1.0 + BLOCKER_COSTS[variant as usize][usize::from(is_looped)] * count as i32 as f32
}

impl CellContext<'_> {
    /// Returns the slice of `cell`, whose blockers are at `start` in the lists.
    fn make_slice(&self, cell: Cell, extents: &[BlockerExtent], start: usize) -> Slice {
        let (mut near_depth, mut far_depth) = (f32::MAX, f32::MIN);
        let (mut first_bin, mut end_bin, mut variant) = (u16::MAX, 0, ShadowVariant::Plain);
        for extent in extents {
            (near_depth, far_depth) = (smaller(near_depth, extent.near_depth), larger(far_depth, extent.far_depth));
            (first_bin, end_bin) = (first_bin.min(extent.first_bin), end_bin.max(extent.end_bin));
            let is_tested = extent.interior_depth > cell.near_depth;
            variant =
                variant.max(extent.variant).max(if is_tested { ShadowVariant::Tested } else { ShadowVariant::Plain });
        }
        let near_depth = smaller(larger(near_depth, cell.near_depth), cell.far_depth);
        let shaded = if self.is_inverted || extents.is_empty() {
            Cell { near_depth, ..cell.clone() }
        } else {
            let bins = cell.bins.start.max(first_bin.into())..cell.bins.end.min(end_bin.into());
            Cell { bins, near_depth, far_depth: smaller(far_depth, cell.far_depth) }
        };
        Slice {
            cell,
            extents: start..start + extents.len(),
            variant,
            shaded,
            fill_cost: estimate_fill_cost(variant, extents.len()),
        }
    }

    #[inline]
    fn emit_cell(&self, cell: Cell, extents: &[BlockerExtent], slice: &Slice, emit: &mut impl FnMut(CellQuad)) {
        if cell.near_depth < cell.far_depth {
            let (variant, listed_depth) = (slice.variant, slice.cell.near_depth);
            emit(CellQuad { is_triangle: self.is_triangle(&cell), cell, extents, variant, listed_depth });
        }
    }

    #[inline]
    fn is_triangle(&self, cell: &Cell) -> bool {
        self.light.travel.is_none() && cell.near_depth <= 1.0
    }

    /// In texels, with those that its sides cut.
    #[inline]
    fn estimate_area(&self, cell: &Cell) -> f32 {
        let scale = if self.light.travel.is_some() { 1.0 } else { 0.5 * (cell.near_depth + cell.far_depth) };
        (cell.far_depth - cell.near_depth)
            * (cell.bins.len() as i32 as f32 * self.bins.bin_width() * scale + SIDE_TEXELS)
    }

    #[inline]
    fn estimate_cost(&self, cell: &Cell, fill_cost: f32) -> f32 {
        let length = cell.far_depth - cell.near_depth;
        let second_triangle =
            if self.is_triangle(cell) { 0.0 } else { TRIANGLE_COST + fill_cost * length * SIDE_TEXELS };
        if length > 0.0 { fill_cost * self.estimate_area(cell) + TRIANGLE_COST + second_triangle } else { 0.0 }
    }
}
