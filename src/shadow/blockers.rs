//! Turns the edges that cast into blockers, finds the bins that each may shade, and records their umbra.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::bins::{PolarOcclusionBuffer, round_down};
use super::casters::{CONTAINMENT_OFFSET, CasterParams, CasterShape, Interior, ShadowCasterSet};
use super::projection::LightProjection;
use super::silhouette::{Silhouette, project_discs, project_edges};
use crate::geometry::{larger, smaller};
use crate::gpu::{BlockerKind, ShadowVariant};

/// Depth ranges are this many texels wider, which outweighs rounding and the smoothing of a shadow's end.
const DEPTH_MARGIN: f32 = 0.2;
const END_MARGIN: f32 = 2.0;
/// How many texels a round outline may be flattened by where that cannot change its silhouette.
const FLATTENING_TOLERANCE: f32 = 0.1;
/// A run whose depths differ by fewer texels occludes all of its bins from one depth.
const SHALLOW_RUN_DEPTH: f32 = 24.0;

/// What the shader tests for one interval of the emitter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocker {
    /// One edge, with its start given twice, or two round a convex corner. A circle has its centre and its radius.
    pub corners: [Vec2; 3],
    pub kind: BlockerKind,
    /// The index of its [`CasterParams`].
    pub caster: u32,
}

/// The bins and the depths in which a blocker may shade.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockerExtent {
    pub near_depth: f32,
    pub far_depth: f32,
    /// Before this depth a texel may be inside its occluder, and the shader must test that.
    pub interior_depth: f32,
    pub blocker: u32,
    pub first_bin: u16,
    pub end_bin: u16,
    /// The simplest shader that can draw it beyond `interior_depth`.
    pub variant: ShadowVariant,
}

/// The blockers of one emitter. Those of one occluder are consecutive.
#[derive(Debug, Default)]
pub(super) struct BlockerSet {
    pub blockers: Vec<Blocker>,
    pub extents: Vec<BlockerExtent>,
    /// For each run of edges, the end of its extents and its least depth.
    runs: Vec<(usize, f32)>,
    /// The current run: each point's index in the silhouette, and its angle without wrapping.
    run: Vec<(usize, f32)>,
    /// The intervals of angle that the current concave solid spans.
    spanned_angles: Vec<[f32; 2]>,
}

/// What the blockers of one occluder are built from.
struct CasterContext<'a> {
    light: &'a LightProjection,
    silhouette: &'a Silhouette,
    params: &'a CasterParams,
    index: u32,
    interior_depth: f32,
    variant: ShadowVariant,
}

impl BlockerSet {
    /// Replaces the set with the blockers of `casters` that are not in umbra. Returns how many runs of edges they form.
    pub(super) fn build(
        &mut self,
        casters: &ShadowCasterSet,
        light: &LightProjection,
        bins: &mut PolarOcclusionBuffer,
    ) -> u32 {
        self.blockers.clear();
        self.extents.clear();
        self.runs.clear();
        bins.occlude_bins(0..bins.bin_count(), casters.enclosed_depth);
        for (params, index) in casters.casters.iter().zip(0..) {
            if casters.enclosed_depth < f32::MAX && params.center.length() - params.radius > casters.enclosed_depth {
                continue;
            }
            let variant = match params.transmit {
                _ if params.has_umbra => ShadowVariant::Plain,
                Vec3::ZERO => ShadowVariant::Clipped,
                _ => ShadowVariant::Tinted,
            };
            let mut context = CasterContext {
                light,
                silhouette: &casters.silhouette,
                params,
                index,
                interior_depth: f32::MIN,
                variant,
            };
            match (&params.shape, params.interior) {
                (CasterShape::Quadrilateral(corners), _) => self.add_quadrilateral(&context, *corners, bins),
                (CasterShape::Circle, _) => self.add_disc(&context, BlockerKind::Circle, bins),
                (CasterShape::Outline(chains), Interior::Implicit) => {
                    self.add_casting_runs(&context, &casters.chains[chains.clone()], bins);
                }
                (CasterShape::Outline(chains), Interior::Tested { is_shaded, holds_light }) => {
                    context.interior_depth = light.compute_depth(params.center) + params.radius + DEPTH_MARGIN;
                    self.add_tested_solid(&context, &casters.chains[chains.clone()], [is_shaded, holds_light], bins);
                }
            }
        }
        self.cull_hidden(bins)
    }

    /// Adds the one run of a small convex solid, with its four corners in the lanes of a vector.
    #[inline(always)]
    fn add_quadrilateral(&mut self, context: &CasterContext, [x, y]: [Vec4; 2], bins: &mut PolarOcclusionBuffer) {
        let (light, params) = (context.light, context.params);
        let [depths, angles, penumbras] = project_discs(light, x, y, Vec4::ZERO);
        let [near_depths, facings, facing_ranges] = project_edges(light, [x, y], [x.yzwx(), y.yzwx()], depths);
        let is_casting = facings.cmpgt(-facing_ranges);
        // All four on the same side of the direction at which angles wrap.
        let is_wrapped = angles.cmplt(angles.max(angles.yzwx()).max(angles.zwxy().max(angles.wxyz())) - PI);
        let angles = if light.travel.is_some() { angles } else { Vec4::select(is_wrapped, angles + 2.0 * PI, angles) };
        let penumbras = penumbras.min(Vec4::splat(context.max_penumbra(0.0)));
        let near_depth = Vec4::select(is_casting, near_depths, Vec4::MAX).min_element();
        let depth_range = [near_depth, light.compute_shadow_end(depths.max_element(), params.reach)];
        let (from, to) = ((angles - penumbras).to_array(), (angles + penumbras).to_array());
        let (x, y) = (x.to_array(), y.to_array());

        // The casting edges are consecutive. `starts` has a bit for each that follows one that does not cast.
        let casting = is_casting.bitmask();
        let starts = casting & !(casting << 1 | casting >> 3);
        let (first, count) = (
            starts.trailing_zeros() as usize,
            if starts.is_power_of_two() { casting.count_ones() as usize } else { 4 },
        );
        let mut add_edges = |indices: [usize; 3]| {
            let [a, b, c] = [indices[0] & 3, indices[1] & 3, indices[2] & 3];
            let corners = [Vec2::new(x[a], y[a]), Vec2::new(x[b], y[b]), Vec2::new(x[c], y[c])];
            let angles = [smaller(smaller(from[a], from[b]), from[c]), larger(larger(to[a], to[b]), to[c])];
            let blocker = Blocker { corners, kind: BlockerKind::Edges, caster: context.index };
            self.push_blocker(context, blocker, angles, depth_range, context.variant, bins);
        };
        add_edges([first, first + usize::from(count > 1), first + count.min(2)]);
        if count > 2 {
            add_edges([first + 2, first + count - 1, first + count]);
        }
        self.runs.push((self.extents.len(), near_depth));
        if params.has_umbra {
            for covered in
                bins.find_covered_bins((angles + penumbras).min_element(), (angles - penumbras).max_element())
            {
                bins.occlude_bins(covered, depths.max_element());
            }
        }
    }

    /// Calls `finish_run` for each run of connected edges that `is_kept` accepts.
    #[inline]
    fn for_each_run(
        &mut self,
        context: &CasterContext,
        chains: &[Range<usize>],
        bins: &mut PolarOcclusionBuffer,
        is_kept: impl Fn(usize) -> bool,
        mut finish_run: impl FnMut(&mut Self, &mut PolarOcclusionBuffer),
    ) {
        let (silhouette, range) = (context.silhouette, context.light.max_depth.max(context.light.width));
        self.run.clear();
        for chain in chains {
            for edge in silhouette.order_edges(chain.clone()) {
                if !is_kept(edge) || silhouette.near_depths[edge] > range {
                    continue;
                }
                let angles = [silhouette.angles[edge], silhouette.angles[edge + 1]];
                let start_angle = match self.run.pop() {
                    Some((end, angle)) if end == edge || silhouette.point(end) == silhouette.point(edge) => angle,
                    Some(end) => {
                        self.run.push(end);
                        finish_run(self, bins);
                        self.run.clear();
                        angles[0]
                    }
                    None => angles[0],
                };
                // Rounding must not accumulate along a run, so the end's own angle gains whole turns.
                let turns =
                    (start_angle + bins.compute_sweep(angles, silhouette.facings[edge]) - angles[1]) / (2.0 * PI);
                let turns = if context.light.travel.is_some() { 0.0 } else { round_down(turns + 0.5) };
                self.run.extend([(edge, start_angle), (edge + 1, angles[1] + 2.0 * PI * turns)]);
            }
        }
        if !self.run.is_empty() {
            finish_run(self, bins);
        }
    }

    #[inline]
    fn add_casting_runs(&mut self, context: &CasterContext, chains: &[Range<usize>], bins: &mut PolarOcclusionBuffer) {
        let is_tested = context.params.interior != Interior::Implicit;
        self.for_each_run(
            context,
            chains,
            bins,
            |edge| context.silhouette.is_casting(edge),
            |this, bins| {
                let near_depth = this.add_run_blockers(context, BlockerKind::Edges, bins);
                if !is_tested {
                    this.runs.push((this.extents.len(), near_depth));
                    if context.params.has_umbra {
                        this.occlude_behind_run(context, near_depth, bins);
                    }
                }
            },
        );
    }

    /// Adds a solid whose containment the shader tests: its whole outline, and then its casting edges.
    fn add_tested_solid(
        &mut self,
        context: &CasterContext,
        chains: &[Range<usize>],
        [is_shaded, holds_light]: [bool; 2],
        bins: &mut PolarOcclusionBuffer,
    ) {
        let first_extent = self.extents.len();
        self.spanned_angles.clear();
        self.for_each_run(
            context,
            chains,
            bins,
            |_| true,
            |this, bins| {
                this.add_run_blockers(context, BlockerKind::Outline, bins);
                if context.params.has_umbra {
                    this.rasterize_run(context.silhouette, bins);
                    // Rays that cross the outline in either direction have to leave the solid.
                    let umbras =
                        [false, true].map(|is_backwards| this.find_run_umbra(context.silhouette, is_backwards));
                    this.spanned_angles.extend(umbras);
                }
            },
        );
        for &[from, to] in &self.spanned_angles {
            for covered in bins.find_covered_bins(from, to) {
                bins.occlude_behind_outline(covered, Some(holds_light.into()));
            }
        }
        bins.clear_outline();
        if is_shaded {
            self.add_disc(context, BlockerKind::Interior, bins);
        }
        self.add_casting_runs(context, chains, bins);
        // The test needs all of the outline, so the solid is culled as a whole.
        let near_depth = self.extents[first_extent..].iter().map(|extent| extent.near_depth).fold(f32::MAX, smaller);
        self.runs.push((self.extents.len(), near_depth));
    }

    /// Adds a circle, or the interior of the solid that the disc encloses.
    fn add_disc(&mut self, context: &CasterContext, kind: BlockerKind, bins: &mut PolarOcclusionBuffer) {
        let (light, &CasterParams { center, radius, reach, has_umbra, .. }) = (context.light, context.params);
        let projected =
            project_discs(light, Vec4::splat(center.x), Vec4::splat(center.y), Vec4::new(radius, 0.0, 0.0, 0.0));
        let [depth, angle, penumbra] = projected.map(|lanes| lanes.x);
        let is_point = light.travel.is_none();
        let half_angle =
            if is_point && depth < radius + light.width { PI } else { smaller(penumbra, context.max_penumbra(radius)) };
        let is_circle = kind == BlockerKind::Circle;
        let far_depth =
            if is_circle { light.compute_shadow_end(depth + radius, reach) } else { context.interior_depth };
        let near_depth = if is_point && half_angle == PI { 0.0 } else { depth - radius };
        let blocker = Blocker { corners: [center, Vec2::new(radius, 0.0), center], kind, caster: context.index };
        let variant = context.variant.max(ShadowVariant::Clipped);
        self.push_blocker(
            context,
            blocker,
            [angle - half_angle, angle + half_angle],
            [near_depth, far_depth],
            variant,
            bins,
        );
        if is_circle {
            self.runs.push((self.extents.len(), near_depth));
            // The diameter across the rays, less the penumbra of its ends.
            let half_umbra = if is_point { radius / depth.hypot(radius) } else { radius } - projected[2].y;
            for covered in
                bins.find_covered_bins(angle - half_umbra, angle + half_umbra).into_iter().filter(|_| has_umbra)
            {
                bins.occlude_bins(covered, depth + radius);
            }
        }
    }

    /// Adds the edges of the current run, two at a time where possible. Returns their least depth.
    #[inline]
    fn add_run_blockers(&mut self, context: &CasterContext, kind: BlockerKind, bins: &PolarOcclusionBuffer) -> f32 {
        let (light, silhouette) = (context.light, context.silhouette);
        let is_outline = kind == BlockerKind::Outline;
        let (mut start, mut run_near_depth) = (0, f32::MAX);
        while start + 1 < self.run.len() {
            let mut middle = self.find_next_corner(context, start);
            let mut end = if middle + 1 < self.run.len() { self.find_next_corner(context, middle) } else { middle };
            let [a, b, c] = [start, middle, end].map(|index| silhouette.point(self.run[index].0));
            if end == middle
                || !(is_outline
                    || ((b - a).perp_dot(c - b) > 0.0
                        && context.can_pair([self.run[start], self.run[middle], self.run[end]])))
            {
                (middle, end) = (start, middle);
            }
            let (mut angles, mut depths) = ([f32::MAX, f32::MIN], [f32::MAX, f32::MIN]);
            for &(point, angle) in &self.run[start..=end] {
                let penumbra = smaller(silhouette.penumbras[point], context.max_penumbra(0.0));
                angles = [smaller(angles[0], angle - penumbra), larger(angles[1], angle + penumbra)];
                depths[1] = larger(depths[1], silhouette.depths[point]);
            }
            for &(edge, _) in &self.run[start..end] {
                depths[0] = smaller(depths[0], silhouette.near_depths[edge]);
            }
            let mut variant = context.variant;
            if light.travel.is_none() && depths[0] < 0.9995 * light.width {
                // Glass and low occluders can overlap the emitter, and then shade in any direction.
                (angles, depths[0], variant) = ([-PI, PI], 0.0, variant.max(ShadowVariant::Clipped));
            }
            let far_depth = light.compute_shadow_end(depths[1], context.params.reach);
            depths[1] = if is_outline { context.interior_depth } else { far_depth };
            let shift = if is_outline { CONTAINMENT_OFFSET } else { Vec2::ZERO };
            let corners = [start, middle, end].map(|index| silhouette.point(self.run[index].0) - shift);
            self.push_blocker(context, Blocker { corners, kind, caster: context.index }, angles, depths, variant, bins);
            (start, run_near_depth) = (end, smaller(run_near_depth, depths[0]));
        }
        run_near_depth
    }

    /// The index in the run of the corner after `start`. Corners of a round outline that barely show are skipped.
    #[inline]
    fn find_next_corner(&self, context: &CasterContext, start: usize) -> usize {
        let (silhouette, mut end) = (context.silhouette, start + 1);
        // The end of a short shadow shows every corner.
        let (params, light) = (context.params, context.light);
        if !params.is_round || params.interior != Interior::Implicit || params.reach < light.unlimited_reach() {
            return end;
        }
        let point = |index: usize| silhouette.point(self.run[index].0);
        let is_flat = |end: usize| {
            let chord = point(end) - point(start);
            let is_near_chord =
                |index| chord.perp_dot(point(index) - point(start)).abs() < FLATTENING_TOLERANCE * chord.length();
            !silhouette.is_grazed(self.run[start].0)
                && !silhouette.is_grazed(self.run[end - 1].0)
                && chord.dot(point(start + 1) - point(start)) > 0.0
                && (start + 1..end).all(is_near_chord)
                && (light.travel.is_some() || point(start).perp_dot(point(end)) > light.width * chord.length())
        };
        while end + 1 < self.run.len() && is_flat(end + 1) {
            end += 1;
        }
        end
    }

    #[inline(always)]
    fn push_blocker(
        &mut self,
        context: &CasterContext,
        blocker: Blocker,
        [from, to]: [f32; 2],
        [near_depth, far_depth]: [f32; 2],
        variant: ShadowVariant,
        bins: &PolarOcclusionBuffer,
    ) {
        let (light, index) = (context.light, self.blockers.len() as u32);
        let margin = DEPTH_MARGIN + 1e-6 * near_depth.abs();
        let is_casting = matches!(blocker.kind, BlockerKind::Edges | BlockerKind::Circle);
        let far_depth = if is_casting { far_depth + END_MARGIN } else { far_depth };
        if far_depth < light.min_depth {
            return;
        }
        self.blockers.push(blocker);
        let [touched, wrapped] = bins.find_touched_bins(from, to);
        let mut push_extent = |touched: Range<usize>| {
            self.extents.extend((!touched.is_empty()).then_some(BlockerExtent {
                near_depth: near_depth - margin,
                far_depth,
                interior_depth: context.interior_depth,
                blocker: index,
                first_bin: touched.start as u16,
                end_bin: touched.end as u16,
                variant,
            }));
        };
        push_extent(touched);
        push_extent(wrapped);
    }

    /// The angles in which every ray crosses the current run, towards its outer side or with `is_backwards` its inner.
    #[inline]
    fn find_run_umbra(&self, silhouette: &Silhouette, is_backwards: bool) -> [f32; 2] {
        let (first, last) = (self.run[0], self.run[self.run.len() - 1]);
        if (last.1 - first.1).abs() > 6.0 && silhouette.point(first.0) == silhouette.point(last.0) {
            // It surrounds the light.
            return if (last.1 < first.1) == is_backwards { [-2.0 * PI, 2.0 * PI] } else { [0.0; 2] };
        }
        let (mut least, mut umbra) = (f32::MAX, [0.0; 2]);
        for index in 0..self.run.len() {
            let (point, angle) = self.run[if is_backwards { self.run.len() - 1 - index } else { index }];
            let to = angle - silhouette.penumbras[point];
            umbra = if to - least > umbra[1] - umbra[0] { [least, to] } else { umbra };
            least = smaller(least, angle + silhouette.penumbras[point]);
        }
        umbra
    }

    #[inline]
    fn occlude_behind_run(&self, context: &CasterContext, near_depth: f32, bins: &mut PolarOcclusionBuffer) {
        let [from, to] = self.find_run_umbra(context.silhouette, false);
        let covered = bins.find_covered_bins(from, to);
        if covered.iter().all(Range::is_empty) {
            return;
        }
        let far_depth = self.run.iter().map(|&(point, _)| context.silhouette.depths[point]).fold(f32::MIN, larger);
        if far_depth - near_depth < SHALLOW_RUN_DEPTH {
            covered.into_iter().for_each(|covered| bins.occlude_bins(covered, far_depth));
        } else {
            self.rasterize_run(context.silhouette, bins);
            covered.into_iter().for_each(|covered| bins.occlude_behind_outline(covered, None));
            bins.clear_outline();
        }
    }

    fn rasterize_run(&self, silhouette: &Silhouette, bins: &mut PolarOcclusionBuffer) {
        for &(edge, _) in &self.run[..self.run.len() - 1] {
            let ends = [edge, edge + 1];
            let [angles, depths] = [&silhouette.angles, &silhouette.depths].map(|values| ends.map(|end| values[end]));
            bins.rasterize_edge(ends.map(|end| silhouette.point(end)), angles, depths, silhouette.facings[edge]);
        }
    }

    /// Trims from each extent the outer bins that are in umbra before its run starts. Returns how many runs remain.
    ///
    /// The umbra of a run relies on all of its edges, so they share one depth here.
    fn cull_hidden(&mut self, bins: &PolarOcclusionBuffer) -> u32 {
        let (mut start, mut kept_count, mut run_count) = (0, 0, 0);
        for &(end, near_depth) in &self.runs {
            let count_before = kept_count;
            for index in start..end {
                let mut extent = self.extents[index];
                let depths = &bins.lit_depths[extent.first_bin.into()..extent.end_bin.into()];
                let is_lit = |depth: &f32| *depth > near_depth - DEPTH_MARGIN;
                if is_lit(&depths[0]) & is_lit(&depths[depths.len() - 1]) {
                    self.extents[kept_count] = extent;
                    kept_count += 1;
                } else if let Some((first, last)) = depths.iter().position(is_lit).zip(depths.iter().rposition(is_lit))
                {
                    (extent.first_bin, extent.end_bin) =
                        (extent.first_bin + first as u16, extent.first_bin + last as u16 + 1);
                    self.extents[kept_count] = extent;
                    kept_count += 1;
                }
            }
            (start, run_count) = (end, run_count + u32::from(kept_count > count_before));
        }
        self.extents.truncate(kept_count);
        run_count
    }
}

impl CasterContext<'_> {
    /// The half-width that a sun's shadow of a disc has where it ends.
    #[inline]
    fn max_penumbra(&self, radius: f32) -> f32 {
        if self.light.travel.is_some() { radius + 1.0 + self.light.width * self.params.reach } else { PI }
    }

    /// Whether a cell cannot have one of two edges ahead of the emitter and the other behind it.
    #[inline]
    fn can_pair(&self, [start, middle, end]: [(usize, f32); 3]) -> bool {
        let penumbra = larger(self.silhouette.penumbras[start.0], self.silhouette.penumbras[end.0]);
        let is_grazed = self.silhouette.is_grazed(start.0) || self.silhouette.is_grazed(middle.0);
        // A cell is at most an eighth of a turn wide.
        let max_angle =
            if is_grazed { 0.7 * PI - 2.0 * larger(penumbra, self.silhouette.penumbras[middle.0]) } else { 3.0 };
        self.light.travel.is_some() || (middle.1 - start.1).abs() + (end.1 - middle.1).abs() < max_angle
    }
}
