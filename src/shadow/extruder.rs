//! Takes one emitter through the steps: casters, blockers, cells, tiles and the light's own mesh.

use glam::Vec2;

use super::bins::PolarOcclusionBuffer;
use super::blockers::BlockerSet;
use super::casters::{CasterFilter, ShadowCasterSet};
use super::cells::{CellContext, CellDivider, CellQuad};
use super::geometry::{EmitterGeometry, ShadowGeometry};
use super::light_mesh::FanOutline;
use super::projection::{LightProjection, ShadowRequest, ShadowTargetSpace};
use super::tile_mask::{RowIntervals, compute_tile_side, push_disc_mask};
use crate::geometry::Bounds;
use crate::gpu::{QuadCell, QuadEmitter, QuadHeader, ShadowVariant};
use crate::scene::Scene;

/// Quads extend this many texels past their cells. Rasterisers may snap a corner by 1/16 of a texel.
const RASTER_MARGIN: f32 = 0.125;
/// They extend further by this fraction of their depth, which outweighs rounding and clipping.
const RELATIVE_MARGIN: f32 = 2e-6;
/// A channel is inverted if less of the light's area is lit.
const MAX_INVERTED_FRACTION: f32 = 0.85;
/// A light whose radius is fewer tiles is drawn as a square, and one under fewer texels in a simplified fan.
const MIN_TILED_RADIUS: f32 = 1.5;
const MIN_DETAILED_RADIUS: f32 = 20.0;
/// A light that only darkens is drawn in all of its fan if it has more quads.
const MAX_TESTED_QUADS: usize = 48;

/// Scratch space for extruding, kept from light to light.
#[derive(Debug, Default)]
pub(crate) struct Extruder {
    casters: ShadowCasterSet,
    bins: PolarOcclusionBuffer,
    blockers: BlockerSet,
    divider: CellDivider,
    fan: FanOutline,
    /// The polygon outside which the light is not drawn, relative to the request's origin. Empty is its disc.
    outline: Vec<Vec2>,
    /// The corners of the emitter's quads, in the target.
    quad_corners: Vec<[Vec2; 4]>,
    /// No quad writes further than this from the request's origin.
    written_radius: f32,
}

/// What all steps for one emitter read.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    scene: &'a Scene,
    space: &'a ShadowTargetSpace,
    request: &'a ShadowRequest<'a>,
}

impl Extruder {
    /// Adds an emitter's shadow quads, its tiles and the mesh that its light is drawn in to `geometry`.
    pub(crate) fn extrude(
        &mut self,
        scene: &Scene,
        space: &ShadowTargetSpace,
        request: &ShadowRequest,
        geometry: &mut ShadowGeometry,
    ) -> EmitterGeometry {
        let inputs = Inputs { scene, space, request };
        let mut emitter = EmitterGeometry { quads: geometry.quads.len()..0, ..EmitterGeometry::default() };
        self.quad_corners.clear();
        self.written_radius = 0.0;
        self.set_outline(space, request);
        let ShadowRequest { opaque, glass, .. } = *request;
        if request.has_separate_tint {
            self.extrude_pass(inputs, CasterFilter { opaque, glass: None }, request.live_area, &mut emitter, geometry);
            self.extrude_pass(inputs, CasterFilter { opaque: None, glass }, request.lit_area, &mut emitter, geometry);
        } else {
            self.extrude_pass(inputs, CasterFilter { opaque, glass }, request.live_area, &mut emitter, geometry);
        }
        emitter.quads.end = geometry.quads.len();
        emitter.is_tiled =
            request.is_tiled && !emitter.has_glass && request.radius > MIN_TILED_RADIUS * compute_tile_side(space.size);
        self.add_tiles(inputs, &mut emitter, geometry);
        let first_index = geometry.light_mesh.index_count();
        if !emitter.is_tiled {
            self.add_light_mesh(inputs, &emitter, geometry);
        }
        EmitterGeometry { light_indices: first_index..geometry.light_mesh.index_count(), ..emitter }
    }

    fn set_outline(&mut self, space: &ShadowTargetSpace, request: &ShadowRequest) {
        self.outline.clear();
        if let Some(fan) = request.baked_fan {
            self.outline.extend(fan.corners.iter().map(|&corner| space.texel_from_world * corner));
            if space.is_mirrored() {
                self.outline.reverse();
            }
        } else if let Some(cone) = request.cone.filter(|cone| cone.outer < 3.0) {
            let step = (cone.outer + 0.01) / 4.0;
            let rim = cone.axis * (request.radius + 1.0) / (step / 2.0).cos();
            self.outline.push(-cone.axis * RASTER_MARGIN);
            self.outline.extend((-4..=4).map(|index| Vec2::from_angle(index as f32 * step).rotate(rim)));
        }
    }

    /// Adds the quads of the occluders that `filter` accepts, for `area`.
    fn extrude_pass(
        &mut self,
        Inputs { scene, space, request }: Inputs,
        filter: CasterFilter,
        area: Bounds,
        emitter: &mut EmitterGeometry,
        geometry: &mut ShadowGeometry,
    ) {
        if area.is_empty() || filter.opaque.or(filter.glass).is_none() {
            return;
        }
        let (light, area) = LightProjection::new(filter.fit_emitter(scene, space, request), area, request, space);
        self.casters.gather(scene, space, request, filter, (&light, area));
        if self.casters.casters.is_empty() && self.casters.enclosed_depth == f32::MAX {
            return;
        }
        self.bins.reset(&light, area);
        let offset = light.origin - request.origin;
        // Filtering also reads texels beside those that the light is drawn in.
        if let Some((first, rest)) = self.outline.split_first().filter(|_| space.filter_reach == 0.0) {
            // A cone's first corner is its apex, and its rim bounds it only as seen from there.
            if request.baked_fan.is_some() {
                self.bins.limit_to_chain(self.outline.iter().chain([first]).map(|corner| corner - offset));
            } else if offset == Vec2::ZERO {
                self.bins.limit_to_chain(rest.iter().copied());
            }
        }
        emitter.wedge_count += self.blockers.build(&self.casters, &light, &mut self.bins);
        let has_glass = self.blockers.extents.iter().any(|extent| extent.variant == ShadowVariant::Tinted);
        let is_inverted = request.is_umbra_dark
            && space.filter_reach == 0.0
            && light.travel.is_none()
            && self.bins.compute_lit_fraction() < MAX_INVERTED_FRACTION;

        let (first_quad, in_alpha) = (geometry.quads.len(), request.has_separate_tint && filter.opaque.is_some());
        let target_area = Bounds { min: area.min + light.origin, max: area.max + light.origin };
        let make_header = |corners, sides, [near_depth, far_depth]: [f32; 2]| QuadHeader {
            corners,
            emitter: QuadEmitter { origin: light.origin, width: light.width, is_sun: light.travel.is_some().into() },
            sides,
            cell: QuadCell {
                near_depth,
                far_depth,
                light_index: request.light_index as f32,
                count_and_alpha: in_alpha.into(),
            },
        };
        let context = CellContext { light: &light, bins: &self.bins, is_inverted };
        self.divider.divide(&context, &self.blockers.extents, &mut |quad| {
            let (corners, sides) = enclose_cell(&quad, &light, &self.bins);
            let corners = corners.map(|corner| corner + light.origin);
            if Bounds::of(corners).overlaps(target_area) {
                let header = make_header(corners, sides, [quad.cell.near_depth, quad.cell.far_depth]);
                geometry.push_cell(header, &quad, &self.blockers.blockers, &self.casters.casters);
                self.quad_corners.push(corners);
                self.written_radius = self.written_radius.max(quad.cell.far_depth + offset.length());
            }
        });
        for corners in self.casters.find_filter_strips(space.filter_reach, light.max_depth) {
            let sides = light.travel.map_or([Vec2::ZERO; 2], |travel| [travel, Vec2::new(f32::MIN, f32::MAX)]);
            let corners = corners.map(|corner| corner + light.origin);
            geometry.push_solid(make_header(corners, sides, [f32::MIN, light.max_depth]));
            self.quad_corners.push(corners);
            self.written_radius = self.written_radius.max(light.max_depth + offset.length());
        }
        let has_quads = geometry.quads.len() > first_quad;
        emitter.is_inverted = is_inverted;
        emitter.has_glass |= has_quads && has_glass;
        emitter.has_opaque |= has_quads && filter.opaque.is_some();
    }

    /// Finds the tiles in which the emitter's channel is written or read.
    fn add_tiles(
        &self,
        Inputs { space, request, .. }: Inputs,
        emitter: &mut EmitterGeometry,
        geometry: &mut ShadowGeometry,
    ) {
        let read_radius = if emitter.is_inverted { 0.0 } else { request.radius };
        let radius = read_radius.max(self.written_radius + RASTER_MARGIN);
        let is_limited = emitter.is_inverted || (!self.outline.is_empty() && space.filter_reach == 0.0);
        let intervals = (is_limited && radius > MIN_TILED_RADIUS * compute_tile_side(space.size)).then(|| {
            let mut intervals = RowIntervals::new(space.size);
            self.quad_corners.iter().for_each(|corners| intervals.add_polygon(corners.iter().copied()));
            if !emitter.is_inverted {
                intervals.add_polygon(self.outline.iter().map(|corner| corner + request.origin));
            }
            intervals
        });
        emitter.tiles =
            push_disc_mask(&mut geometry.tile_words, (request.origin, radius), intervals.as_ref(), space.size);
    }

    fn add_light_mesh(
        &mut self,
        Inputs { space, request, .. }: Inputs,
        emitter: &EmitterGeometry,
        geometry: &mut ShadowGeometry,
    ) {
        let Some(fan) = request.baked_fan else {
            let area =
                Bounds { min: request.lit_area.min + request.origin, max: request.lit_area.max + request.origin };
            let shadowed = Bounds::of(self.quad_corners.as_flattened().iter().copied()).grown(space.filter_reach);
            let area = if request.only_darkens { area.intersection(shadowed) } else { area }.grown(RASTER_MARGIN);
            let tile_side = compute_tile_side(space.size);
            if emitter.is_inverted || request.radius > MIN_TILED_RADIUS * tile_side {
                let mut mesh = std::mem::take(&mut geometry.light_mesh);
                mesh.push_tiles(geometry.get_tiles(emitter), tile_side, area, request.light_index);
                geometry.light_mesh = mesh;
            } else {
                geometry.light_mesh.push_rectangle(area, request.light_index);
            }
            return;
        };
        let apex = space.texel_from_world * fan.apex;
        let reach = request.lit_area.corners().map(|corner| corner.length()).into_iter().fold(0.0, f32::max);
        self.fan
            .set_corners(self.outline.iter().map(|corner| corner - apex), reach.min(request.radius) + apex.length());
        if request.radius < MIN_DETAILED_RADIUS {
            self.fan.simplify();
        }
        let apex = apex + request.origin;
        let is_outside = |corners: &[Vec2; 4], normal: Vec2| {
            corners.iter().all(|&corner| normal.dot(corner - apex) < -space.filter_reach * normal.length())
        };
        let is_drawn = |[a, b]: [Vec2; 2]| {
            !request.only_darkens
                || self.quad_corners.len() > MAX_TESTED_QUADS
                || self.quad_corners.iter().any(|quad| !is_outside(quad, a.perp()) && !is_outside(quad, -b.perp()))
        };
        self.fan.triangulate(apex, request.light_index, is_drawn, &mut geometry.light_mesh);
    }
}

/// The corners of a quad that holds a cell with a margin, and the cell's [sides](QuadHeader::sides).
#[inline]
fn enclose_cell(
    CellQuad { cell, is_triangle, .. }: &CellQuad,
    light: &LightProjection,
    bins: &PolarOcclusionBuffer,
) -> ([Vec2; 4], [Vec2; 2]) {
    let [(first_start, first), (last_start, last)] = [cell.bins.start, cell.bins.end].map(|side| bins.get_side(side));
    let sides = light
        .travel
        .map_or([first, last], |travel| [travel, Vec2::new(travel.perp_dot(first_start), travel.perp_dot(last_start))]);
    let margin = RASTER_MARGIN + RELATIVE_MARGIN * cell.far_depth.abs();
    let (first_start, last_start) = (first_start - first.perp() * margin, last_start + last.perp() * margin);
    // The far side is a chord, which must lie outside the cell's arc.
    let (near, far) =
        (cell.near_depth - 2.0 * margin, (cell.far_depth + margin) * (2.0 / (1.0 + first.dot(last))).sqrt());
    let mut corners =
        [first_start + first * near, first_start + first * far, last_start + last * far, last_start + last * near];
    if *is_triangle {
        corners[0] = (first + last) * (-margin / first.perp_dot(last));
        corners[3] = corners[0];
    }
    (corners, sides)
}
