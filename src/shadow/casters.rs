//! Finds the occluders that can shade one emitter, and takes their outlines into the shadow target.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::projection::{LightProjection, ShadowRequest, ShadowTargetSpace};
use super::silhouette::Silhouette;
use crate::geometry::{Body, Bounds, Shape, Sides, clip_to_disc};
use crate::scene::{Among, Caster, OccluderId, Scene, Source};
use crate::trace::fit_emitter;

/// A hard light on a wall moves this many texels off it, so that rounding cannot put it inside.
const HARD_LIGHT_CLEARANCE: f32 = 0.002;
/// Outlines that reach further than this many texels are clipped, which keeps the shader precise.
const MAX_UNCLIPPED_EXTENT: f32 = 2048.0;
/// A convex quadrilateral is projected in one step if its radius is fewer texels, and its centre is this many times
/// its radius and the emitter's away. It then spans under 0.7 of a half turn, and has one depth of umbra.
const MAX_QUADRILATERAL_RADIUS: f32 = 48.0;
const MIN_QUADRILATERAL_DISTANCE: f32 = 1.15;
/// Containment is tested along rays to this offset from the emitter, in texels. It lies on no edge of a grid.
pub(super) const CONTAINMENT_OFFSET: Vec2 = Vec2::new(0.000_21, 0.000_34);

/// What one occluder does to one emitter.
#[derive(Clone, Debug)]
pub(super) struct CasterParams {
    pub shape: CasterShape,
    /// The disc that holds it.
    pub center: Vec2,
    pub radius: f32,
    /// Zero if it is opaque.
    pub transmit: Vec3,
    /// See [`LightProjection::compute_shadow_reach`].
    pub reach: f32,
    pub interior: Interior,
    /// It is opaque, and the light cannot shine over it.
    pub has_umbra: bool,
    /// Its edges approximate a smooth convex curve.
    pub is_round: bool,
    /// Its chains run backwards, so that the edges that face the light cast.
    pub is_reversed: bool,
}

#[derive(Clone, Debug)]
pub(super) enum CasterShape {
    /// A range of [`ShadowCasterSet::chains`].
    Outline(Range<usize>),
    /// The x and the y of the corners of a small convex solid that is clear of the emitter. Most moving occluders are such.
    Quadrilateral([Vec4; 2]),
    /// Its disc.
    Circle,
}

/// What the shader must do for a texel inside an occluder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Interior {
    /// Nothing: its edges give the right result there.
    Implicit,
    /// Test containment, and then ignore its edges, or with `is_shaded` hide all of the emitter.
    Tested { is_shaded: bool, holds_light: bool },
}

/// The occluders round one emitter.
#[derive(Debug, Default)]
pub(super) struct ShadowCasterSet {
    pub casters: Vec<CasterParams>,
    /// Ranges of the edges of `silhouette`.
    pub chains: Vec<Range<usize>>,
    pub silhouette: Silhouette,
    /// No light gets past this depth, because the emitter is inside a solid.
    pub enclosed_depth: f32,
    found: Vec<OccluderId>,
}

/// The occluders that one pass over an emitter counts.
#[derive(Clone, Copy)]
pub(super) struct CasterFilter {
    pub opaque: Option<Among>,
    pub glass: Option<Among>,
}

impl CasterFilter {
    #[inline]
    fn accepts(self, caster: &Caster, request: &ShadowRequest) -> bool {
        let occluder = &caster.occluder;
        let among = if occluder.is_glass() { self.glass } else { self.opaque };
        request.layers.contains(occluder.layer)
            && among.is_some_and(|among| among == Among::All || among.includes(occluder.is_baked()))
    }

    /// Returns the request's emitter, fitted between the occluders that the filter accepts.
    pub(super) fn fit_emitter(self, scene: &Scene, space: &ShadowTargetSpace, request: &ShadowRequest) -> Source {
        let (Source::Point { position, source_radius, height }, Some(among)) = (request.source, self.opaque) else {
            return request.source;
        };
        let walls = |area: Bounds, visit: &mut dyn FnMut(&Caster)| {
            scene.casters.query(area, among, |_, caster| {
                if self.accepts(caster, request) {
                    visit(caster);
                }
            });
        };
        let radius = source_radius.max(HARD_LIGHT_CLEARANCE / space.texels_per_unit);
        let mut fitted = fit_emitter(Source::Point { position, source_radius: radius, height }, &walls);
        if let Source::Point { source_radius: fitted_radius, .. } = &mut fitted {
            *fitted_radius = fitted_radius.min(source_radius);
        }
        fitted
    }
}

impl ShadowCasterSet {
    /// Replaces the set with the occluders that can shade `area`, which is relative to the light's origin.
    pub(super) fn gather(
        &mut self,
        scene: &Scene,
        space: &ShadowTargetSpace,
        request: &ShadowRequest,
        filter: CasterFilter,
        (light, area): (&LightProjection, Bounds),
    ) {
        self.casters.clear();
        self.chains.clear();
        self.silhouette.clear();
        self.enclosed_depth = f32::MAX;
        let among = match (filter.opaque, filter.glass) {
            (Some(opaque), Some(glass)) if opaque != glass => Among::All,
            (opaque, glass) => opaque.or(glass).unwrap_or(Among::All),
        };
        let search = CasterSearch { space, light, area, world_area: light.compute_search_area(area, space) };
        let mut found = std::mem::take(&mut self.found);
        if light.travel.is_some() {
            scene.casters.find(search.world_area, among, |bounds| search.is_upstream(bounds, f32::MAX), &mut found);
        } else {
            let range_squared = ((light.max_depth.max(light.width) + 1.0) / space.texels_per_unit).powi(2);
            let is_in_range = |bounds: Bounds| bounds.distance_squared(light.world_origin) <= range_squared;
            scene.casters.find(search.world_area, among, is_in_range, &mut found);
        }
        for caster in found.iter().map(|&id| &scene.casters[id]).filter(|caster| filter.accepts(caster, request)) {
            self.add_caster(caster, &search);
        }
        self.found = found;
        self.silhouette.project(light);
    }

    /// The corners of strips `width` texels wide along the inner side of each opaque edge that faces away.
    /// Filling them with umbra keeps a filter from carrying light across the edge.
    pub(super) fn find_filter_strips(&self, width: f32, max_depth: f32) -> impl Iterator<Item = [Vec2; 4]> {
        let casters = self.casters.iter().take(if width > 0.0 { usize::MAX } else { 0 });
        casters.filter(|params| params.transmit == Vec3::ZERO).flat_map(move |params| {
            let (silhouette, side) = (&self.silhouette, if params.is_reversed { -1.0 } else { 1.0 });
            let chains = if let CasterShape::Outline(chains) = &params.shape { chains.clone() } else { 0..0 };
            let edges = self.chains[chains].iter().cloned().flatten();
            edges
                .filter(move |&edge| silhouette.facings[edge] * side > 0.0 && silhouette.near_depths[edge] < max_depth)
                .map(move |edge| {
                    let [a, b] = [silhouette.point(edge), silhouette.point(edge + 1)];
                    let along = (b - a).normalize_or_zero() * width;
                    let (a, b, inwards) = (a - along, b + along, along.perp() * side);
                    let outwards = -inwards.clamp_length_max(0.125);
                    [a + outwards, b + outwards, b + inwards, a + inwards]
                })
        })
    }

    #[inline]
    fn add_caster(&mut self, Caster { body, occluder, .. }: &Caster, search: &CasterSearch) {
        let (light, space) = (search.light, search.space);
        let reach = light.compute_shadow_reach(occluder.height, space.texels_per_unit);
        let is_shaded = occluder.self_shadow && body.sides.is_solid();
        if (reach == 0.0 && !is_shaded) || (light.travel.is_some() && !search.is_upstream(body.bounds, reach)) {
            return;
        }
        let (center, radius) = search.enclose_bounds(body.bounds);
        let has_umbra = !occluder.is_glass() && reach >= light.unlimited_reach();
        let mut params = CasterParams {
            shape: CasterShape::Circle,
            center,
            radius,
            transmit: occluder.transmit,
            reach,
            interior: Interior::Implicit,
            has_umbra,
            is_round: matches!(occluder.shape, Shape::Circle { .. } | Shape::Capsule { .. }),
            is_reversed: is_shaded && has_umbra,
        };
        // Filter strips and shaded interiors follow the outline.
        let is_simple = !is_shaded && space.filter_reach == 0.0;
        let is_beyond = |distance: f32| light.travel.is_some() || center.length_squared() > distance * distance;
        let scale = occluder.scale.abs() * space.texels_per_unit;
        if let Some(corners) = body.as_quadrilateral()
            && is_simple
            && radius < MAX_QUADRILATERAL_RADIUS
            && is_beyond(MIN_QUADRILATERAL_DISTANCE * (radius + light.width + light.edge_blur))
        {
            params.shape = CasterShape::Quadrilateral(search.project_corners(corners));
            return self.casters.push(params);
        }
        // Near the emitter, a circle must be the polygon that the emitter was fitted to.
        if let Shape::Circle { radius: own_radius, .. } = occluder.shape
            && is_simple
            && scale.x == scale.y
            && radius < MAX_UNCLIPPED_EXTENT
            && is_beyond(1.002 * own_radius * scale.x + light.width)
        {
            return self.casters.push(CasterParams { radius: own_radius * scale.x, ..params });
        }

        let holds_light = !is_beyond(radius + 1.0)
            && body.contains_offset(light.world_origin, space.texel_from_world.inverse() * CONTAINMENT_OFFSET);
        if holds_light && has_umbra && (is_shaded || body.sides == Sides::Convex) {
            self.enclosed_depth =
                self.enclosed_depth.min(if is_shaded { -1.0 } else { center.length() + radius + 1.0 });
        }
        if !params.is_reversed && (is_shaded || body.sides == Sides::Concave) {
            params.interior = Interior::Tested { is_shaded, holds_light };
        }
        let first_chain = self.chains.len();
        self.add_outline(body, &params, search);
        if self.chains.len() > first_chain || (is_shaded && holds_light) {
            self.casters.push(CasterParams { shape: CasterShape::Outline(first_chain..self.chains.len()), ..params });
        }
    }

    fn add_outline(&mut self, body: &Body, params: &CasterParams, search: &CasterSearch) {
        let light = search.light;
        let may_be_clipped = params.radius > MAX_UNCLIPPED_EXTENT && light.travel.is_none();
        let clip_radius = 1.1 * light.max_depth.max(light.width) + 2.0;
        let is_backwards = params.is_reversed != search.space.is_mirrored();
        let mut push_chain = |points: &[Vec2], is_in_world: bool| {
            let points = points.iter().map(move |&point| if is_in_world { search.to_texel(point) } else { point });
            if !is_backwards || body.sides == Sides::Both {
                self.chains.push(self.silhouette.push_chain(points.clone()));
            }
            if is_backwards || body.sides == Sides::Both {
                self.chains.push(self.silhouette.push_chain(points.rev()));
            }
        };
        body.chains_in(search.world_area, |chain| {
            let is_far = |&point: &Vec2| search.to_texel(point).length() > clip_radius.max(MAX_UNCLIPPED_EXTENT);
            if !(may_be_clipped && chain.iter().any(is_far)) {
                return push_chain(chain, true);
            }
            for edge in chain.array_windows::<2>() {
                let [a, b] = edge.map(|end| search.to_texel(end));
                if let Some(clipped) = clip_to_disc(a, b, clip_radius * clip_radius) {
                    push_chain(&<[Vec2; 2]>::from(clipped), false);
                }
            }
        });
    }
}

/// Where one emitter's occluders are looked for.
struct CasterSearch<'a> {
    space: &'a ShadowTargetSpace,
    light: &'a LightProjection,
    /// What is shaded, in texels, and what the rays cross on their way there, in the world.
    area: Bounds,
    world_area: Bounds,
}

impl CasterSearch<'_> {
    #[inline]
    fn to_texel(&self, point: Vec2) -> Vec2 {
        self.space.texel_from_world * (point - self.light.world_origin)
    }

    /// The same for four corners, as x and y in the winding of the world.
    #[inline]
    fn project_corners(&self, [a, b, c, d]: [Vec2; 4]) -> [Vec4; 2] {
        let (origin, matrix) = (self.light.world_origin, self.space.texel_from_world);
        let (x, y) = (Vec4::new(a.x, b.x, c.x, d.x) - origin.x, Vec4::new(a.y, b.y, c.y, d.y) - origin.y);
        let (x, y) = if self.space.is_mirrored() { (x.wzyx(), y.wzyx()) } else { (x, y) };
        [x * matrix.x_axis.x + y * matrix.y_axis.x, x * matrix.x_axis.y + y * matrix.y_axis.y]
    }

    /// The centre and the radius, in texels, of the disc round a part of the world.
    #[inline]
    fn enclose_bounds(&self, bounds: Bounds) -> (Vec2, f32) {
        (self.to_texel(bounds.center()), bounds.size().length() * 0.5 * self.space.texels_per_unit)
    }

    /// Whether something within `bounds` can cast a sun's shadow of length `reach` onto the area.
    #[inline]
    fn is_upstream(&self, bounds: Bounds, reach: f32) -> bool {
        let (travel, (center, radius)) = (self.light.travel.unwrap_or_default(), self.enclose_bounds(bounds));
        let (offset, radius) = (self.area.center() - center, radius + self.area.size().length() / 2.0 + 1.0);
        let ahead = travel.dot(offset);
        ahead - radius < reach && travel.perp_dot(offset).abs() < radius + (ahead + radius) * self.light.width
    }
}
