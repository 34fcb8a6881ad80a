//! Grass, ivy, bushes and the tree, all stamped leaf by leaf.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};

use crate::noise::{clouds, cover, noise, ramp};
use crate::sheet::{Sheet, Texel, gradient, rgb};

pub(crate) const AUTUMN: &[u32] = &[0x581824, 0x8c2420, 0xb44a26, 0xcc8a3c];
pub(crate) const EVERGREEN: &[u32] = &[0x1c3a2a, 0x2e5634, 0x4a7038, 0x748e44];

/// A random point in the disc of radius 1.
pub(crate) fn in_disc(rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.f32() * TAU) * rng.f32().sqrt()
}

/// A pointed leaf that reaches from `center - axis` to `center + axis`, with a shadow under it.
pub(crate) fn leaf(sheet: &mut Sheet, center: Vec2, axis: Vec2, color: Vec3, lean: Vec2) {
    let length = axis.length();
    let distance = |p: Vec2| {
        let q = vec2(p.dot(axis), p.perp_dot(axis)) / length;
        vec2(q.x, q.y.abs() + length * 0.65).length() - length * 1.2
    };
    sheet.stamp(center, Vec2::splat(length + 3.0), |p, texel| {
        *texel = texel.shaded(1.0 - 0.3 * ramp(1.5, -1.0, distance(p - vec2(0.5, 1.5))));
        let half = if p.perp_dot(axis) > 0.0 { 1.0 } else { 0.8 };
        texel.lay(Texel { lean, ..Texel::new(color * half, texel.height, 0.03) }, cover(distance(p)));
    });
}

/// A few blades that grow from `root`.
pub(crate) fn tuft(sheet: &mut Sheet, rng: &mut Rng, root: Vec2) {
    let lush = clouds(root, 46.0, 50);
    for _ in 0..4 {
        let (tall, bend) = (4.0 + 9.0 * lush * (0.5 + rng.f32()), (rng.f32() - 0.4) * 1.3);
        let color = gradient(&[0x24482e, 0x3e6232, 0x627a3a, 0x8c8c4c], lush * 1.7 - 0.55 + rng.f32() * 0.35);
        sheet.stamp(root + vec2(rng.f32() * 4.0 - 2.0, -tall / 2.0), vec2(tall, tall / 2.0), |p, texel| {
            let t = (0.5 - p.y / tall).clamp(0.0, 1.0);
            let blade = Texel { lean: vec2(bend * 0.7, 0.0), ..Texel::new(color * (0.4 + 0.8 * t), 1.0 + t, 0.01) };
            texel.lay(blade, cover((p.x - bend * tall * t * t).abs() - 0.9 * (1.0 - t)));
        });
    }
}

pub(crate) fn flower(sheet: &mut Sheet, rng: &mut Rng, center: Vec2) {
    let color = rgb(if noise(center / 70.0, 51) > 0.5 { 0xf0ead8 } else { 0x9a8cf0 });
    let turn = rng.f32() * TAU;
    for petal in 0..5 {
        let axis = Vec2::from_angle(turn + petal as f32 * TAU / 5.0) * 1.5;
        leaf(sheet, center + axis, axis, color, Vec2::ZERO);
    }
    leaf(sheet, center, Vec2::X, rgb(0xf0c040), Vec2::ZERO);
}

/// A strand of ivy that hangs from `top`.
pub(crate) fn ivy(sheet: &mut Sheet, rng: &mut Rng, top: Vec2, length: f32) {
    let mut p = top;
    while p.y < top.y + length {
        p += vec2(rng.f32() * 4.0 - 2.0, 1.6);
        let spread = in_disc(rng) * (3.0 + 9.0 * (1.0 - (p.y - top.y) / length));
        let axis = Vec2::from_angle(0.6 + rng.f32() * 2.0) * (2.6 + rng.f32() * 1.6);
        leaf(sheet, p + spread, axis, gradient(EVERGREEN, rng.f32()), in_disc(rng) * 0.6);
    }
}

/// A crown of leafy clumps that fills the ellipse `radii` about `center`.
pub(crate) fn crown(sheet: &mut Sheet, rng: &mut Rng, center: Vec2, radii: Vec2, palette: &[u32]) {
    let size = 7.0 + radii.x * 0.15;
    let mut clumps: Vec<Vec2> = (0..(radii.x * radii.y / size / size * 4.5) as u32).map(|_| in_disc(rng)).collect();
    clumps.sort_by(|a, b| b.distance(vec2(0.0, -0.2)).total_cmp(&a.distance(vec2(0.0, -0.2))));
    for clump in clumps {
        let tone = rng.f32() * 0.25;
        for _ in 0..(size * size * 0.36) as u32 {
            let spot = in_disc(rng);
            let sunny = 0.42 - spot.dot(vec2(0.14, 0.3)) - clump.dot(vec2(0.16, 0.22)) + tone + rng.f32() * 0.2 - 0.15;
            let axis = Vec2::from_angle(spot.to_angle() + rng.f32() * 2.0 - 1.0) * (2.6 + rng.f32() * 1.8);
            let place = center + clump * (radii - size) + spot * size * vec2(1.0, 0.75);
            let color = gradient(palette, sunny) * (0.5 + sunny.clamp(0.0, 0.6));
            leaf(sheet, place, axis, color, (spot + clump) * 0.45 + in_disc(rng) * 0.3);
        }
    }
}

/// The sun's cookie: white but for the tree's dappled shade, which spares the fountain.
/// It is 1024 units wide, about the origin.
pub(crate) fn dapple() -> Sheet {
    Sheet::painted(512, 512, |pixel| {
        let p = pixel * 2.0 - 512.0;
        let from_shade = Vec2::from_angle(-0.66).rotate(p - vec2(256.0, 356.0)) / vec2(120.0, 74.0);
        let leaves = clouds(p, 13.0, 52) + 0.68 * ramp(1.7, 0.5, from_shade.length()) - 0.52;
        Texel::new(
            Vec3::splat(ramp(0.56, 0.46, leaves).max(ramp(44.0, 24.0, p.distance(vec2(236.0, 452.0))))),
            0.0,
            0.0,
        )
    })
}
