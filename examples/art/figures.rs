//! The hero, the statue and the flames.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::model::Stuff::{Glowing, Gold, Iron, Matt, Stone};
use crate::model::{Solid, around, blend, drum, join, ring, rod, slab};
use crate::noise::{clouds, ramp};
use crate::sheet::{Sheet, Texel, gradient};

/// A hooded cloak that faces +x, with its hem swung by `sway`.
fn cloak(p: Vec3, hem: f32, sway: f32) -> f32 {
    let drop = ramp(50.0, 4.0, p.z);
    let q = p + vec3(3.0, sway, 0.0) * drop * drop;
    let folds = (q.xy().to_angle() * 9.0 + sway).sin() * 1.1 * drop;
    let body = drum(q * vec3(1.15, 1.0, 1.0), 7.5 + 6.0 * drop + folds, hem, 45.0) * 0.75;
    let cape = drum(p * vec3(1.15, 1.0, 1.0), 5.0 + (52.0 - p.z) * 0.52 + folds, 36.0, 50.0) * 0.7;
    let hood =
        blend(p.distance(vec3(1.0, 0.0, 57.0)) - 8.5, rod(p, vec3(-4.0, 0.0, 60.0), vec3(-11.0, 0.0, 57.0), 1.6), 5.0);
    body.min(cape).min(hood.max(6.4 - p.distance(vec3(7.0, 0.0, 57.5))))
}

/// Faces +x. `stride` is the share of two steps that is done.
pub(crate) fn hero(p: Vec3, stride: f32) -> Solid {
    let swing = (stride * TAU).sin();
    let boot = |side: f32| {
        rod(p - vec3(swing * side * 7.0, side * 4.0, 2.5), Vec3::X * 3.5, vec3(-swing * side * 3.0, 0.0, 10.0), 2.8)
    };
    let boots = Solid(boot(1.0).min(boot(-1.0)), Matt(0x4a3426));
    let p = p + Vec3::Z * swing.abs() * 1.5;
    let hand = vec3(17.0, -10.0, 38.0);
    let lantern = p - hand - vec3(swing, 0.0, -16.0);
    let bars = rod(around(lantern, 4.0), vec3(4.6, 0.0, 0.0), vec3(4.6, 0.0, 10.0), 0.6);
    let caps = drum(lantern, 5.0, -1.0, 0.8).min(drum(lantern, (15.0 - lantern.z) * 0.8, 10.0, 15.0) * 0.7);
    let trimmed = p.z < 12.0 || (35.0..38.0).contains(&p.z) && p.xy().length() > 10.5;
    join([
        boots,
        Solid(cloak(p, 9.0, swing * 1.5), Matt(if trimmed { 0xe8c888 } else { 0xa81c20 })),
        Solid(rod(p, vec3(3.0, -7.0, 42.0), hand - Vec3::X * 4.0, 3.2), Matt(0x981c20)),
        Solid(p.distance(vec3(2.5, 0.0, 56.5)) - 5.4, Matt(0x140c18)),
        Solid(p.distance(hand) - 2.4, Matt(0x8a6444)),
        Solid(vec3(p.x, p.y.abs(), p.z).distance(vec3(6.6, 2.3, 58.5)) - 1.0, Glowing(0xffe0a0)),
        Solid(p.distance(vec3(7.5, 0.0, 46.0)) - 2.0, Gold),
        Solid(bars.min(caps), Iron),
        Solid(drum(lantern, 4.0, 0.0, 10.0), Glowing(0xffa038)),
    ])
}

/// A hooded figure on a plinth, with a sword and a halo. It faces the camera.
pub(crate) fn statue(p: Vec3) -> Solid {
    const SCALE: f32 = 1.6;
    let q = vec3(p.y, p.x.abs(), p.z - 20.0) / SCALE;
    let arms = rod(q, vec3(2.0, 9.0, 42.0), vec3(12.0, 1.0, 34.0), 3.2);
    let figure = cloak(q, 0.0, 0.0).min(arms).min(q.distance(vec3(2.0, 0.0, 56.5)) - 5.0) * SCALE;
    let plinth = slab(p, vec2(24.0, 19.0), 0.0, 20.0).min(slab(p, vec2(27.0, 22.0), -2.0, 6.0));
    let sword = rod(q, vec3(14.0, 0.0, 2.0), vec3(14.0, 0.0, 38.0), 1.1).min(rod(
        q,
        vec3(14.0, 0.0, 29.0),
        vec3(14.0, 5.0, 29.0),
        1.0,
    ));
    let halo = ring(vec3(q.y, q.z - 62.0, q.x), 12.0, -6.0, 0.9);
    join([Solid(figure.min(plinth), Stone), Solid(sword.min(halo) * SCALE, Gold)])
}

/// A flame in 64 by 96 pixels, at the share `phase` of its loop. Its root is at (32, 72).
pub(crate) fn flame(phase: f32) -> Sheet {
    Sheet::painted(64, 96, |pixel| {
        let p = vec2(pixel.x - 32.0, 72.0 - pixel.y);
        // Two copies of the noise rise, and each fades out before it jumps back.
        let rising = |salt: u32| {
            let copy =
                |age: f32| clouds(vec2(p.x, (p.y - age * 70.0) * 0.45), 9.0, salt) * (1.0 - (2.0 * age - 1.0).abs());
            copy(phase) + copy((phase + 0.5).fract()) - 0.5
        };
        let up = (p.y / 62.0).max(0.0);
        let q = Vec2::new(
            (p.x + rising(85) * 34.0 * up) / (19.0 - 11.0 * up),
            (p.y - 6.0) / if p.y > 6.0 { 56.0 } else { 14.0 },
        );
        let heat = (1.0 - q.length() + rising(86) * (0.5 + 1.9 * up)) * ramp(72.0, 60.0, p.y);
        let color = gradient(&[0x901804, 0xd84408, 0xf88820, 0xffc050, 0xffe8a8], heat * 1.05);
        Texel { alpha: ramp(0.0, 0.25, heat), ..Texel::glowing(color) }
    })
}

/// A soft white dot in 16 by 16 pixels.
pub(crate) fn spark() -> Sheet {
    Sheet::painted(16, 16, |p| Texel { alpha: ramp(7.5, 0.0, (p - 8.0).length()).powi(3), ..Texel::glowing(Vec3::ONE) })
}
