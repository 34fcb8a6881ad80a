//! The character that the player walks, with a shadow and a lantern.

use std::f32::consts::TAU;

use umbra2d::files::Loaded;
use umbra2d::glam::{Vec2, vec2};
use umbra2d::{Bounds, Error, Layers, LightId, OccluderId, Scene, SpriteId};

use super::collision;

/// In world units per second.
pub(super) const SPEED: f32 = 180.0;
/// How near the hero comes to a wall.
pub(super) const RADIUS: f32 = 16.0;
/// The layers of the hero's own shadow, of the roof and of what floats.
const PASSABLE: [u8; 3] = [2, 3, 8];
/// The atlas holds a row for each facing and a column for each pose, from this corner on.
const FIRST_FRAME: Vec2 = vec2(1024.0, 0.0);
const FACINGS: f32 = 8.0;
const POSES: f32 = 6.0;
/// The distance that two steps cover.
const STRIDE: f32 = 96.0;
/// Where the lantern hangs when the hero faces +x. It is within `RADIUS`, so never inside a wall.
const LANTERN: Vec2 = vec2(13.0, -7.0);

pub(super) struct Hero {
    sprite: SpriteId,
    shadow: OccluderId,
    lantern: LightId,
    walked: f32,
}

impl Hero {
    pub(super) fn find(loaded: &Loaded) -> Option<Self> {
        let (sprite, shadow) = (loaded.sprite_named("hero")?, loaded.occluder_named("hero")?);
        Some(Self { sprite, shadow, lantern: loaded.light_named("lantern")?, walked: 0.0 })
    }

    /// Walks towards `direction`, a unit vector or zero, and returns the new position.
    pub(super) fn walk(&mut self, scene: &mut Scene, direction: Vec2, seconds: f32) -> Result<Vec2, Error> {
        let from = scene.sprite(self.sprite)?.position;
        let solid = Layers(!Layers::of(PASSABLE).0);
        let to = collision::slide(scene, solid, RADIUS, from, direction * SPEED * seconds);
        self.walked = if direction == Vec2::ZERO { 0.0 } else { (self.walked + from.distance(to)) % STRIDE };

        let pose = (self.walked / STRIDE * POSES).floor();
        let facing = direction.try_normalize().map(|way| (way.to_angle() / TAU * FACINGS).round().rem_euclid(FACINGS));
        scene.edit_sprite(self.sprite, |sprite| {
            sprite.position = to;
            sprite.region = sprite.region.map(|region| {
                let row = facing.unwrap_or((region.min.y - FIRST_FRAME.y) / region.size().y);
                Bounds::new(FIRST_FRAME + vec2(pose, row) * region.size(), region.size())
            });
        })?;
        scene.move_occluder(self.shadow, to - scene.occluder(self.shadow)?.shape.bounds().center(), 0.0)?;

        let held = scene.light(self.lantern)?.position - from;
        let wanted = direction.try_normalize().map_or(held, |way| way.rotate(LANTERN));
        scene.move_light(self.lantern, to + held.move_towards(wanted, SPEED * seconds))?;
        Ok(to)
    }
}
