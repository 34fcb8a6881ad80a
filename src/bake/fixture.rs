//! A light as a bake holds it.

use glam::{Vec2, Vec3};

use crate::geometry::Bounds;
use crate::scene::{Emitter, EmitterId, Lamp, Light, LightMode, Source};
use crate::trace::Digest;

/// A mixed or baked light.
pub(super) struct Fixture {
    pub lamp: Lamp,
    /// A hash of what its shadows depend on.
    pub shape: Digest,
    /// A hash of all that its light depends on.
    pub look: Digest,
    /// Lower is more important. It outlasts changes of colour, so that those move no channel.
    pub rank: (u32, Digest),
}

/// One emitter of a fixture.
#[derive(Clone, Copy)]
pub(super) struct Shining<'a> {
    pub id: EmitterId,
    pub fixture: &'a Fixture,
    pub light: &'a Light,
    pub emitter: &'a Emitter,
}

/// A hash of what a light's shadows and channel depend on.
pub(super) fn shape_of(lamp: &Lamp) -> Digest {
    let light = &lamp.light;
    let flags = [light.layers.0, lamp.mode as u32, u32::from(light.shadow_strength < 1.0), light.radius.to_bits()];
    lamp.emitters.iter().fold(Digest::of(&flags), |digest, emitter| match emitter.source {
        Source::Point { position, source_radius, height } => {
            let digest = digest.with(&[position.x, position.y, source_radius, height.unwrap_or(-1.0), 0.0]);
            emitter.shape.as_ref().map_or(digest, |shape| digest.with(&shape.segments))
        }
        Source::Sun { travel, spread, slope } => digest.with(&[travel.x, travel.y, spread, slope]),
    })
}

impl Shining<'_> {
    pub(super) fn bounds(&self) -> Bounds {
        self.emitter.bounds(self.light)
    }

    pub(super) fn reaches(&self, area: Bounds) -> bool {
        self.position().is_none_or(|position| area.distance_squared(position) < self.emitter.range(self.light).powi(2))
    }

    /// Where it stands, unless it is a sun.
    pub(super) fn position(&self) -> Option<Vec2> {
        match self.emitter.source {
            Source::Point { position, .. } => Some(position),
            Source::Sun { .. } => None,
        }
    }

    /// The unit vector from `point` towards it.
    pub(super) fn towards(&self, point: Vec2) -> Vec2 {
        match self.emitter.source {
            Source::Point { position, .. } => (position - point).normalize_or_zero(),
            Source::Sun { travel, .. } => -travel,
        }
    }

    pub(super) fn is_mixed(&self) -> bool {
        self.fixture.lamp.mode == LightMode::Mixed
    }

    /// A hash of all that its light depends on.
    pub(super) fn look(&self) -> Digest {
        self.fixture.look.with(&[self.id.part])
    }

    /// Its light at `point`, of which `visibility` gets past the occluders.
    #[inline]
    pub(super) fn light_at(&self, point: Vec2, visibility: Vec3) -> Vec3 {
        let light = self.light;
        let passing = (1.0 - light.shadow_strength) + visibility * light.shadow_strength;
        light.color * light.intensity * self.emitter.attenuation(light, point) * passing
    }
}
