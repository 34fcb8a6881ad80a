//! Divides a light into bins of angle, or a sun into parallel bands, and records how deep each is lit.

use std::f32::consts::{FRAC_PI_4, PI, TAU};
use std::ops::Range;

use glam::{Vec2, Vec4};

use super::projection::LightProjection;
use super::silhouette::{ANGLE_TOLERANCE, approximate_angle};
use crate::geometry::{Bounds, larger, smaller};

const MAX_BIN_COUNT: usize = 256;
/// The width of a bin at the light's greatest depth, in texels, before its count is rounded up.
const POINT_BIN_WIDTH: f32 = 16.0;
const SUN_BIN_WIDTH: f32 = 8.0;
/// Depths of umbra are this many texels late, which outweighs rounding.
const UMBRA_MARGIN: f32 = 0.5;

/// A depth buffer over the directions of one emitter.
#[derive(Debug, Default)]
pub(super) struct PolarOcclusionBuffer {
    /// For each bin, the depth beyond which the light is not drawn, and that beyond which it is also zero.
    pub drawn_depths: Vec<f32>,
    pub lit_depths: Vec<f32>,
    /// For each side of a bin, a point light's unit direction, or a point on a sun's ray.
    sides: Vec<Vec2>,
    travel: Option<Vec2>,
    first_angle: f32,
    bins_per_angle: f32,
    /// The bins that a whole turn would have.
    period: f32,
    /// For the outline that is being rasterised: each bin's deepest crossing, and its exits less its entries.
    crossings: Vec<(f32, i32)>,
    crossed_bins: Range<usize>,
}

impl PolarOcclusionBuffer {
    /// Starts on the directions in which `light` reaches `area`, with nothing in its way.
    pub(super) fn reset(&mut self, light: &LightProjection, area: Bounds) {
        let corners = area.corners();
        let [x, y] = [0, 1].map(|axis| Vec4::from(corners.map(|corner| corner[axis])));
        let (first_angle, range, width) = if let Some(travel) = light.travel {
            let offsets = y * travel.x - x * travel.y;
            (offsets.min_element(), (offsets.max_element() - offsets.min_element()).max(1.0), 1.0 / SUN_BIN_WIDTH)
        } else if light.min_depth > 1.0 {
            let center_angle = area.center().to_angle();
            let offsets = (approximate_angle(x, y) - center_angle).map(wrap_angle);
            let first = offsets.min_element() - 4.0 * ANGLE_TOLERANCE;
            (
                center_angle + first,
                offsets.max_element() + 4.0 * ANGLE_TOLERANCE - first,
                light.max_depth / POINT_BIN_WIDTH,
            )
        } else {
            (-PI, TAU, light.max_depth / POINT_BIN_WIDTH)
        };
        let count = ((range * width) as usize).clamp(16, MAX_BIN_COUNT).next_power_of_two();
        let layout = (light.travel, first_angle, count as f32 / range);
        if (self.travel, self.first_angle, self.bins_per_angle) != layout || self.sides.len() != count + 1 {
            (self.travel, self.first_angle, self.bins_per_angle) = layout;
            let angles = (0..=count).map(|side| first_angle + range * (side as f32 / count as f32));
            self.sides.clear();
            self.sides.extend(
                angles.map(|angle| light.travel.map_or_else(|| Vec2::from_angle(angle), |it| it.perp() * angle)),
            );
        }
        self.period = if light.travel.is_some() { f32::INFINITY } else { count as f32 * (TAU / range) };
        for depths in [&mut self.drawn_depths, &mut self.lit_depths] {
            depths.clear();
            depths.resize(count, light.max_depth);
        }
        self.crossings.resize(self.crossings.len().max(count), (f32::MIN, 0));
    }

    pub(super) fn bin_count(&self) -> usize {
        self.drawn_depths.len()
    }

    /// A bin's width in radians, or in texels under a sun.
    pub(super) fn bin_width(&self) -> f32 {
        self.bins_per_angle.recip()
    }

    /// The most bins that one quad may span: an eighth of a turn.
    pub(super) fn max_cell_width(&self) -> usize {
        if self.travel.is_some() { usize::MAX } else { (FRAC_PI_4 * 1.001 * self.bins_per_angle) as usize }
    }

    /// The ray along the first side of `bin`: its start, and its unit direction.
    #[inline]
    pub(super) fn get_side(&self, bin: usize) -> (Vec2, Vec2) {
        self.travel.map_or((Vec2::ZERO, self.sides[bin]), |travel| (self.sides[bin], travel))
    }

    /// The signed angle from an edge's start to its end. `facing` settles the sign of a half turn.
    #[inline]
    pub(super) fn compute_sweep(&self, [from, to]: [f32; 2], facing: f32) -> f32 {
        if self.travel.is_some() {
            return to - from;
        }
        let sweep = wrap_angle(to - from);
        if sweep.abs() > 3.0 && sweep * facing < 0.0 { sweep - TAU.copysign(sweep) } else { sweep }
    }

    /// The fractional bin of an angle, within one turn.
    #[inline(always)]
    fn locate_angle(&self, angle: f32) -> f32 {
        let position = (angle - self.first_angle) * self.bins_per_angle;
        if self.travel.is_some() {
            return position;
        }
        if (0.0..self.period).contains(&position) {
            position
        } else {
            position - self.period * round_down(position / self.period)
        }
    }

    /// The bins whose first sides lie from `from` up to `to`. The second range is the part that wraps round.
    #[inline(always)]
    fn find_sides_between(&self, from: f32, to: f32) -> [Range<usize>; 2] {
        [
            self.find_next_side(from)..self.find_next_side(to),
            0..if to > self.period { self.find_next_side(to - self.period) } else { 0 },
        ]
    }

    /// The first side that is not before a fractional bin.
    #[inline(always)]
    fn find_next_side(&self, position: f32) -> usize {
        let position = smaller(larger(position, 0.0), self.bin_count() as i32 as f32);
        // Adding 2^23 leaves the nearest integer in the low bits, which is much faster than `ceil` and a cast.
        let rounded = position + 8_388_608.0;
        (rounded.to_bits() & 0xffff) as usize + usize::from(rounded - 8_388_608.0 < position)
    }

    /// The bins that overlap an interval of angles. No quad overlaps both ranges.
    #[inline(always)]
    pub(super) fn find_touched_bins(&self, from: f32, to: f32) -> [Range<usize>; 2] {
        if self.travel.is_none() && to - from > 1.5 * PI {
            return [0..self.bin_count(), 0..0];
        }
        let start = self.locate_angle(from);
        self.find_sides_between(start - 1.0, start + (to - from) * self.bins_per_angle)
    }

    /// The bins that lie wholly in an interval of angles.
    #[inline(always)]
    pub(super) fn find_covered_bins(&self, from: f32, to: f32) -> [Range<usize>; 2] {
        let width = (to - from) * self.bins_per_angle;
        if width < 1.0 {
            return [0..0, 0..0];
        }
        let start = self.locate_angle(from);
        self.find_sides_between(start, start + width - 1.0)
    }

    /// Records that `bins` are in umbra from `depth` on.
    #[inline]
    pub(super) fn occlude_bins(&mut self, bins: Range<usize>, depth: f32) {
        for lit_depth in self.lit_depths.get_mut(bins).unwrap_or_default() {
            *lit_depth = smaller(*lit_depth, depth + UMBRA_MARGIN);
        }
    }

    /// Adds the depths at which the bins' central rays cross an edge to the current outline.
    pub(super) fn rasterize_edge(
        &mut self,
        mut points: [Vec2; 2],
        mut angles: [f32; 2],
        mut depths: [f32; 2],
        facing: f32,
    ) {
        let sweep = self.compute_sweep(angles, facing);
        if sweep < 0.0 {
            points.reverse();
            angles.reverse();
            depths.reverse();
        }
        // Each end has one position for both of its edges, so a side crosses exactly one of them.
        let [from, to] = angles.map(|angle| self.locate_angle(angle));
        let intervals = if to < from { [(from, self.period), (0.0, to)] } else { [(from, to), (0.0, 0.0)] };
        // An edge along the ray at which angles wrap may seem to go all the way round.
        let is_radial = intervals.iter().map(|(start, end)| end - start).sum::<f32>() > 0.75 * self.period;
        for (position, depth) in [from, to].into_iter().zip(depths).filter(|&(position, _)| position > -0.01) {
            self.deepen_crossing(position as usize, depth);
        }
        let (count, along, far_depth) = (self.bin_count(), points[1] - points[0], larger(depths[0], depths[1]));
        for (start, end) in intervals.into_iter().filter(|_| !is_radial) {
            for side in (self.find_next_side(start)..=count)
                .skip_while(|&side| (side as f32) < start)
                .take_while(|&side| (side as f32) < end)
            {
                let (origin, direction) = self.get_side(side);
                let depth = smaller((points[0] - origin).perp_dot(along) / direction.perp_dot(along), far_depth);
                let is_wrapped = side == 0 && self.period <= count as f32;
                self.deepen_crossing(if is_wrapped { count - 1 } else { side.wrapping_sub(1) }, depth);
                if self.deepen_crossing(side, depth) {
                    self.crossings[side].1 += if sweep < 0.0 { -1 } else { 1 };
                }
            }
        }
    }

    /// Returns whether `bin` exists.
    #[inline]
    fn deepen_crossing(&mut self, bin: usize, depth: f32) -> bool {
        let exists = bin < self.bin_count();
        if exists {
            self.crossings[bin].0 = larger(self.crossings[bin].0, depth);
            self.crossed_bins = self.crossed_bins.start.min(bin)..self.crossed_bins.end.max(bin + 1);
        }
        exists
    }

    /// Records that `bins` are in umbra behind the current outline. With a `winding` at the light,
    /// the outline is a solid's, and bins that end inside it are left lit.
    pub(super) fn occlude_behind_outline(&mut self, bins: Range<usize>, winding: Option<i32>) {
        for bin in bins {
            let (depth, exit_count) = self.crossings[bin];
            if depth > f32::MIN && winding.is_none_or(|winding| winding == exit_count) {
                self.lit_depths[bin] = smaller(self.lit_depths[bin], depth + UMBRA_MARGIN);
            }
        }
    }

    pub(super) fn clear_outline(&mut self) {
        let bins = std::mem::replace(&mut self.crossed_bins, Range { start: usize::MAX, end: 0 });
        self.crossings.get_mut(bins).unwrap_or_default().fill((f32::MIN, 0));
    }

    /// Records that a point light is drawn only between its origin and a chain of points.
    pub(super) fn limit_to_chain(&mut self, points: impl Iterator<Item = Vec2>) {
        // The rasteriser may give the light a texel just outside the chain, which this near the origin is in any bin.
        self.lit_depths.fill(4.0);
        let project =
            |point: Vec2| (point, approximate_angle(Vec4::splat(point.x), Vec4::splat(point.y)).x, point.length());
        points.map(project).reduce(|(a, from, a_depth), (b, to, b_depth)| {
            let (sweep, margin) = (self.compute_sweep([from, to], a.perp_dot(b)), self.bin_width());
            for bins in self.find_touched_bins(from + smaller(sweep, 0.0) - margin, from + larger(sweep, 0.0) + margin)
            {
                let depths = self.lit_depths.get_mut(bins).unwrap_or_default();
                depths.iter_mut().for_each(|depth| *depth = larger(*depth, larger(a_depth, b_depth) + 1.0));
            }
            (b, to, b_depth)
        });
        for (lit_depth, drawn_depth) in self.lit_depths.iter_mut().zip(&mut self.drawn_depths) {
            *drawn_depth = smaller(*drawn_depth, *lit_depth);
            *lit_depth = *drawn_depth;
        }
    }

    /// The fraction of a point light's drawn area that may be lit.
    pub(super) fn compute_lit_fraction(&self) -> f32 {
        let sum_areas = |depths: &[f32]| depths.iter().map(|depth| larger(*depth, 0.0).powi(2)).sum::<f32>();
        sum_areas(&self.lit_depths) / sum_areas(&self.drawn_depths)
    }
}

/// `floor` for values above -1024, which is a library call on x86-64.
#[inline]
pub(super) fn round_down(value: f32) -> f32 {
    ((value + 1024.0) as i32 - 1024) as f32
}

/// Takes an angle within three half turns of 0 into -π..π.
#[inline]
fn wrap_angle(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
}
