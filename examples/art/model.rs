//! Solid models as distance fields, and the camera that turns them into sprites.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::floors::GOLD;
use crate::noise::{box_distance, clouds, noise, ramp, repeat};
use crate::sheet::{Sheet, Texel, gradient, rgb};

/// The camera looks north and 45 degrees down. x points east, y south and z up.
const FORWARD: Vec3 = vec3(0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2);
const DOWN: Vec3 = vec3(0.0, FRAC_1_SQRT_2, -FRAC_1_SQRT_2);

#[derive(Clone, Copy)]
pub(crate) enum Stuff {
    Stone,
    Wood,
    Iron,
    Gold,
    Water,
    Embers,
    Crystal,
    Matt(u32),
    Glowing(u32),
}

/// The distance to a surface, and what it is made of.
#[derive(Clone, Copy)]
pub(crate) struct Solid(pub f32, pub Stuff);

/// The union of `parts`.
pub(crate) fn join(parts: impl IntoIterator<Item = Solid>) -> Solid {
    parts.into_iter().fold(Solid(f32::MAX, Stuff::Stone), |a, b| if b.0 < a.0 { b } else { a })
}

/// The union of two distances, with a fillet `width` wide.
pub(crate) fn blend(a: f32, b: f32, width: f32) -> f32 {
    a.min(b) - (width - (a - b).abs()).max(0.0).powi(2) / (4.0 * width)
}

/// A box with worn edges about the z axis, from `bottom` to `top`.
pub(crate) fn slab(p: Vec3, half: Vec2, bottom: f32, top: f32) -> f32 {
    extrude(box_distance(p.xy(), half), p.z, bottom, top)
}

/// A cylinder with worn edges about the z axis.
pub(crate) fn drum(p: Vec3, radius: f32, bottom: f32, top: f32) -> f32 {
    extrude(p.xy().length() - radius, p.z, bottom, top)
}

pub(crate) fn extrude(outline: f32, z: f32, bottom: f32, top: f32) -> f32 {
    let beyond = vec2(outline, (bottom - z).max(z - top)) + 0.8;
    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - 0.8
}

/// A torus about the z axis.
pub(crate) fn ring(p: Vec3, radius: f32, z: f32, thickness: f32) -> f32 {
    vec2(p.xy().length() - radius, p.z - z).length() - thickness
}

pub(crate) fn rod(p: Vec3, from: Vec3, to: Vec3, radius: f32) -> f32 {
    let t = ((p - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    p.distance(from.lerp(to, t)) - radius
}

/// `p` as a model sees it that is turned by `angle` about the z axis.
pub(crate) fn turned(p: Vec3, angle: f32) -> Vec3 {
    Vec2::from_angle(-angle).rotate(p.xy()).extend(p.z)
}

/// `p` folded so that what lies along +x appears `count` times round the z axis.
pub(crate) fn around(p: Vec3, count: f32) -> Vec3 {
    (Vec2::from_angle(repeat(p.xy().to_angle(), TAU / count)) * p.xy().length()).extend(p.z)
}

impl Stuff {
    fn at(self, p: Vec3) -> Texel {
        let flat = vec2(p.x + p.y * 0.4, p.z - p.y * 0.9);
        let mottle = clouds(flat, 9.0, 70);
        match self {
            Self::Stone => {
                let color = gradient(&[0x787c88, 0xb4b4b4, 0xdcdad4], mottle * 0.7 + noise(flat, 71) * 0.3);
                let moss = ramp(0.62, 0.76, clouds(flat, 14.0, 72) + 0.18 * ramp(26.0, 0.0, p.z));
                Texel::new(color.lerp(rgb(0x566636), moss * 0.75), 0.0, 0.08)
            }
            Self::Wood => {
                Texel::new(gradient(&[0x5e4028, 0xb88852], clouds(flat * vec2(1.0, 0.12), 2.5, 73)), 0.0, 0.05)
            }
            Self::Iron => Texel::new(gradient(&[0x34363e, 0x55565e, 0x6a4a38], mottle), 0.0, 0.35),
            Self::Gold => Texel::metal(rgb(GOLD) * (0.6 + 0.6 * mottle), 0.0),
            Self::Water => {
                let ripple = ramp(0.52, 0.72, clouds(vec2(p.xy().length() * 2.5, p.xy().to_angle() * 12.0), 8.0, 74));
                let color = gradient(&[0x0c3c60, 0x1c74a0, 0x90d0f0], ripple * 0.6 + mottle * 0.3);
                Texel { glow: color * 0.04, ..Texel::new(color, 0.0, 0.2) }
            }
            Self::Embers => Texel::glowing(gradient(&[0x100404, 0x901c08, 0xff8c28], noise(flat / 2.0, 75))),
            Self::Crystal => {
                let color = gradient(&[0x0c3c78, 0x1690c0, 0x70f0f0], p.z / 70.0 + mottle * 0.5 - 0.15);
                Texel { glow: color * 0.6, ..Texel::new(color * 0.6, 0.0, 0.8) }
            }
            Self::Matt(color) => Texel::new(rgb(color) * (0.75 + 0.5 * mottle), 0.0, 0.03),
            Self::Glowing(color) => Texel::glowing(rgb(color)),
        }
    }
}

/// A picture of `model` at 1.25 pixels per unit, with its origin three quarters of the way down the middle.
pub(crate) fn photograph(width: i32, height: i32, model: impl Fn(Vec3) -> Solid) -> Sheet {
    photograph_from(width, height, vec2(0.5, 0.75), 1.25, model)
}

/// A picture of `model`, at `zoom` pixels per unit, with its origin at the share `anchor` of it.
pub(crate) fn photograph_from(
    width: i32,
    height: i32,
    anchor: Vec2,
    zoom: f32,
    model: impl Fn(Vec3) -> Solid,
) -> Sheet {
    let origin = vec2(width as f32, height as f32) * anchor;
    let picture = Sheet::painted(width, height, |pixel| {
        let taps = [vec2(-0.375, -0.125), vec2(0.125, -0.375), vec2(0.375, 0.125), vec2(-0.125, 0.375)];
        let (mut mean, mut hits) = (Texel::default(), 0.0);
        for texel in taps.into_iter().filter_map(|tap| trace((pixel + tap - origin) / zoom, origin.y, &model)) {
            hits += 1.0;
            mean.lay(texel, 1.0 / hits);
        }
        Texel { alpha: hits / 4.0, ..mean }
    });
    picture.outlined()
}

fn trace(screen: Vec2, headroom: f32, model: &impl Fn(Vec3) -> Solid) -> Option<Texel> {
    let mut p = Vec3::X * screen.x + DOWN * screen.y - FORWARD * (headroom * 2.0 + screen.y);
    while p.z > 0.0 {
        let Solid(distance, stuff) = model(p);
        if distance < 0.05 {
            return Some(shade(p, stuff, model));
        }
        // The fields are not exact, so full steps would pass through thin parts.
        p += FORWARD * distance * 0.7;
    }
    None
}

fn shade(p: Vec3, stuff: Stuff, model: &impl Fn(Vec3) -> Solid) -> Texel {
    let normal =
        Vec3::from(Vec3::AXES.map(|axis| model(p + axis * 0.3).0 - model(p - axis * 0.3).0)).normalize_or(Vec3::Z);
    let room = |reach: f32| (model(p + normal * reach).0.min((p + normal * reach).z + 2.0) / reach).clamp(0.0, 1.0);
    let open = (room(1.5) + room(4.0) + room(9.0)) / 3.0;
    let form = 0.72 + 0.38 * normal.dot(vec3(-0.55, 0.15, 0.8));
    // Upright faces lean towards the camera, as in a painted normal map, so that backlight spares them.
    let lean = vec2(normal.x, normal.y * 0.6) / (normal.z.max(0.0) + 0.7);
    // A dark rim parts it from the floor.
    let rim = 0.3 + 0.7 * ramp(0.1, 0.55, -normal.dot(FORWARD));
    let texel = stuff.at(p).shaded((0.15 + 1.05 * open * open) * form * rim);
    Texel { lean, glow: texel.glow * if matches!(stuff, Stuff::Crystal) { form * form } else { 1.0 }, ..texel }
}
