//! What is asked of the shadow pass, and how one emitter maps the world to depths and angles.

use glam::{Affine2, Mat2, Vec2};

use crate::geometry::Bounds;
use crate::scene::{Among, ConeRamp, Layers, Source, limits};

/// Where the world lies in the shadow target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShadowTargetSpace {
    /// Rotates and scales world offsets into texel offsets.
    pub texel_from_world: Mat2,
    pub texels_per_unit: f32,
    /// The target's size, in texels.
    pub size: Vec2,
    /// Half the width of the ramp along a hard edge, in texels.
    pub edge_blur: f32,
    /// How many texels filtering carries light on its way to the screen, or 0.
    pub filter_reach: f32,
}

impl ShadowTargetSpace {
    /// Whether the mapping reverses the winding of outlines.
    pub(super) fn is_mirrored(&self) -> bool {
        self.texel_from_world.determinant() < 0.0
    }
}

/// The polygon outside which a mixed light's mask channel may be another light's, as world offsets from the light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BakedFan<'a> {
    /// In order of angle about `apex`.
    pub corners: &'a [Vec2],
    pub apex: Vec2,
}

/// The input of an [`Extruder`](super::Extruder) for one emitter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShadowRequest<'a> {
    /// The emitter's row in the light table.
    pub light_index: u32,
    /// In the world, before it is fitted between walls.
    pub source: Source,
    /// The light's position, or the view's centre for a sun, in the world and in the target.
    pub world_origin: Vec2,
    pub origin: Vec2,
    /// How far from `origin` the light is drawn. A sun's is infinite.
    pub radius: f32,
    /// The part of the target that the light may touch, relative to `origin`.
    pub lit_area: Bounds,
    /// The part of `lit_area` in which live shadows have weight.
    pub live_area: Bounds,
    /// A cone whose apex is `origin`, with its axis in the target's directions.
    pub cone: Option<ConeRamp>,
    pub layers: Layers,
    /// Which opaque occluders cast, and which glass.
    pub opaque: Option<Among>,
    pub glass: Option<Among>,
    /// The tint of glass is stored apart from opaque shadows, and over all of `lit_area`.
    pub has_separate_tint: bool,
    pub baked_fan: Option<BakedFan<'a>>,
    /// The light is zero in its umbra, so it need not be drawn there.
    pub is_umbra_dark: bool,
    /// The light buffer holds the light already, so it is drawn only where it has live shadows.
    pub only_darkens: bool,
    /// It is drawn by its tiles together with other lights, and needs no mesh of its own.
    pub is_tiled: bool,
}

/// A fitted emitter in the shadow target. Other positions are relative to `origin`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LightProjection {
    pub world_origin: Vec2,
    pub origin: Vec2,
    /// A sun's unit direction of travel.
    pub travel: Option<Vec2>,
    /// A point's source radius in texels, or a sun's spread in slope.
    pub width: f32,
    /// A point's height in world units, or a sun's slope.
    pub rise: Option<f32>,
    /// The depths between which shadows are drawn.
    pub min_depth: f32,
    pub max_depth: f32,
    pub edge_blur: f32,
}

impl LightProjection {
    /// Projects the fitted `source` for shadows in `area`, and returns that area relative to the new origin.
    pub(super) fn new(
        source: Source,
        area: Bounds,
        request: &ShadowRequest,
        space: &ShadowTargetSpace,
    ) -> (Self, Bounds) {
        let (world_origin, travel, width, rise) = match source {
            Source::Point { position, source_radius, height } => {
                (position, None, source_radius * space.texels_per_unit, height)
            }
            Source::Sun { travel, spread, slope } => {
                (request.world_origin, Some((space.texel_from_world * travel).normalize()), spread, Some(slope))
            }
        };
        let offset = space.texel_from_world * (world_origin - request.world_origin);
        let (origin, area) = (request.origin + offset, Bounds { min: area.min - offset, max: area.max - offset });
        let mut light =
            Self { world_origin, origin, travel, width, rise, edge_blur: space.edge_blur, ..Self::default() };
        let depths = glam::Vec4::from(area.corners().map(|corner| light.compute_depth(corner)));
        light.min_depth =
            if travel.is_some() { depths.min_element() } else { area.distance_squared(Vec2::ZERO).sqrt() };
        light.max_depth = depths.max_element().min(request.radius + offset.length()).max(light.min_depth + 1.0);
        (light, area)
    }

    /// How far along its ray `point` is.
    #[inline]
    pub(super) fn compute_depth(&self, point: Vec2) -> f32 {
        self.travel.map_or_else(|| point.length(), |travel| travel.dot(point))
    }

    /// How far from a texel the rays are below the top of an occluder of `height`: a fraction of the
    /// texel's depth under a point, and a length in texels under a sun.
    #[inline]
    pub(super) fn compute_shadow_reach(&self, height: Option<f32>, texels_per_unit: f32) -> f32 {
        let ratio = height.zip(self.rise).map_or(f32::MAX, |(height, rise)| height / rise);
        // `min` also turns the NaN of 0 / 0 into an unlimited shadow.
        (ratio * if self.travel.is_some() { texels_per_unit } else { 1.0 }).min(self.unlimited_reach())
    }

    /// The [shadow reach](Self::compute_shadow_reach) of an occluder that the light cannot shine over.
    #[inline]
    pub(super) fn unlimited_reach(&self) -> f32 {
        if self.travel.is_some() { 1e30 } else { 1.0 }
    }

    /// The depth at which the shadow of a point at `depth` ends.
    #[inline]
    pub(super) fn compute_shadow_end(&self, depth: f32, reach: f32) -> f32 {
        match self.travel {
            _ if reach >= self.unlimited_reach() => f32::MAX,
            Some(_) => depth + reach,
            None => depth / (1.0 - reach),
        }
    }

    /// The world area that the rays cross on their way to `area`.
    pub(super) fn compute_search_area(&self, area: Bounds, space: &ShadowTargetSpace) -> Bounds {
        let world_from_texel = Affine2::from_mat2_translation(space.texel_from_world.inverse(), self.world_origin);
        let Some(travel) = self.travel else {
            return area.union(Bounds::around(Vec2::ZERO, self.width)).grown(1.0).transformed(world_from_texel);
        };
        let area = area.grown(1.0).transformed(world_from_texel);
        let upstream = [-self.width, self.width].map(|slope| {
            world_from_texel.transform_vector2(travel + travel.perp() * slope).normalize() * -8.0 * limits::COORDINATE
        });
        area.union(Bounds::of(upstream.into_iter().flat_map(|far| [area.min + far, area.max + far])))
    }
}
