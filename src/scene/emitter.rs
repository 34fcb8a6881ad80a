//! Lights resolved to the points and suns that the renderer, the bake and queries all work with.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use super::area_light::{EmitterShape, MAX_PART_COUNT, divide_area_light, integrate_segment};
use super::{Cookie, Light, LightId, LightShape};
use crate::geometry::{Bounds, direction};

/// Occluders within this many source radii of an emitter decide how it is fitted between walls.
const FIT_RANGE: f32 = 3.0;

/// Names one emitter of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct EmitterId {
    pub light: LightId,
    pub part: u8,
}

impl EmitterId {
    /// No light has more emitters than this.
    pub(crate) const MOST_PARTS: u8 = MAX_PART_COUNT as u8;
}

/// Where an emitter's rays come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// A segment of length `2 * source_radius` through `position`, facing the lit point.
    Point { position: Vec2, source_radius: f32, height: Option<f32> },
    /// Rays along `travel + u * spread * travel.perp()` for `u` evenly in -1..1, which sink by
    /// `slope` for each unit along `travel`.
    Sun { travel: Vec2, spread: f32, slope: f32 },
}

impl Source {
    /// The area whose occluders can move or shrink the emitter. A sun's is empty.
    pub(crate) fn fit_bounds(self) -> Bounds {
        match self {
            Self::Point { position, source_radius, .. } => Bounds::around(position, FIT_RANGE * source_radius),
            Self::Sun { .. } => Bounds::EMPTY,
        }
    }
}

/// One point or sun of a light, posed for the scene's time.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Emitter {
    pub source: Source,
    /// Its share of the light's intensity.
    pub share: f32,
    /// The degrees that the light has spun by.
    pub turn: f32,
    /// What its attenuation is averaged over, unless it is a point or a sun.
    pub shape: Option<Arc<EmitterShape>>,
    /// From the light's position, before the light has spun.
    offset: Vec2,
}

/// A cone as the shaders use it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConeRamp {
    pub axis: Vec2,
    /// Radians from the axis at which the light ends.
    pub outer: f32,
    /// Radians over which it fades.
    pub width: f32,
}

impl Emitter {
    /// Returns the emitters of `light`, which must be [posed](Self::pose) before use.
    pub(super) fn create_all(light: &Light) -> SmallVec<[Self; 1]> {
        let make_point =
            |source_radius: f32| Source::Point { position: light.position, source_radius, height: light.height };
        let make_whole = |source| smallvec![Self { source, share: 1.0, turn: 0.0, shape: None, offset: Vec2::ZERO }];
        match light.shape {
            LightShape::Point => make_whole(make_point(light.source_radius)),
            LightShape::Sun { elevation, source_angle, .. } => {
                let tangent = |degrees: f32| direction(degrees).y / direction(degrees).x.max(1e-9);
                make_whole(Source::Sun { travel: Vec2::X, spread: tangent(source_angle), slope: tangent(elevation) })
            }
            LightShape::Line(_) | LightShape::Polygon(_) => divide_area_light(light)
                .into_iter()
                .map(|part| Self {
                    // Parts are as wide as their spacing, so that their penumbras join.
                    source: make_point(light.source_radius.max(part.half_spacing)),
                    share: part.share,
                    turn: 0.0,
                    shape: part.shape.map(Arc::new),
                    offset: part.center,
                })
                .collect(),
        }
    }

    /// Moves the `emitters` of `light` to where they are at `time`.
    pub(super) fn pose(light: &Light, time: f64, emitters: &mut [Self]) {
        let (center, turn) = (light.position + light.motion.offset(time), light.motion.turn(time));
        for emitter in emitters {
            emitter.turn = turn;
            match (&mut emitter.source, &light.shape) {
                (Source::Sun { travel, .. }, LightShape::Sun { direction: degrees, .. }) => {
                    *travel = direction(degrees + turn);
                }
                (Source::Point { position, .. }, _) => *position = center + direction(turn).rotate(emitter.offset),
                (Source::Sun { .. }, _) => {}
            }
        }
    }

    /// How far from its position it shines, unless it is a sun.
    pub(crate) fn range(&self, light: &Light) -> f32 {
        light.radius + self.shape.as_ref().map_or(0.0, |shape| shape.extent)
    }

    /// The area that it can light.
    pub(crate) fn bounds(&self, light: &Light) -> Bounds {
        match self.source {
            Source::Point { position, .. } => Bounds::around(position, self.range(light)),
            Source::Sun { .. } => Bounds::EVERYTHING,
        }
    }

    /// Its cone, unless it shines all round.
    pub(crate) fn cone(&self, light: &Light) -> Option<ConeRamp> {
        let cone = light.cone.filter(|cone| !light.is_sun() && (cone.angle < 360.0 || cone.softness > 0.0))?;
        let outer = cone.angle.to_radians() / 2.0;
        Some(ConeRamp { axis: direction(cone.direction + self.turn), outer, width: (outer * cone.softness).max(1e-5) })
    }

    /// Its cookie's +x axis in the world, divided by the cookie's side.
    pub(crate) fn cookie_axis(&self, light: &Light, cookie: &Cookie) -> Vec2 {
        direction(cookie.rotation + self.turn) / if light.is_sun() { cookie.size } else { 2.0 * light.radius }
    }

    /// How a surface at `point` gains light as it tilts: one with normal `n` takes
    /// `n.z + n.xy · slope` times what the flat floor does.
    pub(crate) fn slope(&self, light: &Light, point: Vec2) -> Vec2 {
        let (towards, rise) = match self.source {
            Source::Point { position, .. } => (position - point, light.shading_height()),
            Source::Sun { travel, slope, .. } => (-travel, slope),
        };
        // Grazing light would have no limit; this levels off at 2.
        towards / (rise * rise + towards.length_squared() / 4.0).sqrt().max(f32::MIN_POSITIVE)
    }

    /// The factor on the light's colour and intensity at `point` when nothing is in the way.
    #[inline]
    pub(crate) fn attenuation(&self, light: &Light, point: Vec2) -> Vec3 {
        let Source::Point { position, .. } = self.source else {
            return self.attenuate_offset(light, point, self.share);
        };
        let attenuate = |offset: Vec2| {
            self.attenuate_offset(light, offset, self.share * light.falloff.at(offset.length() / light.radius))
        };
        let Some(shape) = &self.shape else { return attenuate(point - position) };
        let (axis, cone) = (direction(self.turn), self.cone(light));
        let integrate = |segment: &[Vec2; 2]| {
            let offsets = segment.map(|end| point - position - axis.rotate(end));
            integrate_segment(offsets, light.radius, cone, attenuate) * segment[0].distance(segment[1])
        };
        shape.segments.iter().map(integrate).sum::<Vec3>() / shape.length
    }

    /// Multiplies `factor` by the cone and the cookie at `offset` from a point of the emitter.
    #[inline]
    fn attenuate_offset(&self, light: &Light, offset: Vec2, mut factor: f32) -> Vec3 {
        if factor == 0.0 {
            return Vec3::ZERO;
        }
        if let Some(cone) = self.cone(light) {
            let angle = cone.axis.perp_dot(offset).abs().atan2(cone.axis.dot(offset));
            let t = ((cone.outer - angle) / cone.width).clamp(0.0, 1.0);
            factor *= t * t * (3.0 - 2.0 * t);
        }
        let Some(cookie) = &light.cookie else { return Vec3::splat(factor) };
        let axis = self.cookie_axis(light, cookie);
        factor * cookie.image.sample(Vec2::new(axis.dot(offset), axis.perp_dot(offset)) + 0.5, light.is_sun())
    }
}
