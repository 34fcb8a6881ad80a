//! Noise and patterns that depend on nothing but a position.

use glam::{IVec2, Vec2, ivec2, vec2};

/// A number from 0 to 1 for a cell. Each `salt` gives another.
pub(crate) fn random(cell: IVec2, salt: u32) -> f32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77);
    bits = (bits ^ (bits >> 15) ^ salt.wrapping_mul(0xc2b2_ae3d)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39);
    ((bits ^ (bits >> 16)) >> 8) as f32 / (1 << 24) as f32
}

/// A smooth step from 0 at `from` to 1 at `to`. `from` may be the larger.
pub(crate) fn ramp(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// How much of a pixel lies inside a shape whose edge is `distance` away, negative inside.
pub(crate) fn cover(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

/// `x` folded into the span of one `period` about 0.
pub(crate) fn repeat(x: f32, period: f32) -> f32 {
    x - period * (x / period).round()
}

/// The distance to a box about the origin, negative inside.
pub(crate) fn box_distance(p: Vec2, half: Vec2) -> f32 {
    let beyond = p.abs() - half;
    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0)
}

/// Smooth noise from 0 to 1, with features about one unit wide.
pub(crate) fn noise(p: Vec2, salt: u32) -> f32 {
    let (cell, t) = (p.floor().as_ivec2(), p - p.floor());
    let t = t * t * (3.0 - 2.0 * t);
    let row = |y| random(cell + ivec2(0, y), salt) * (1.0 - t.x) + random(cell + ivec2(1, y), salt) * t.x;
    row(0) * (1.0 - t.y) + row(1) * t.y
}

/// Four octaves of noise, from 0 to 1, whose largest features are `size` wide.
pub(crate) fn clouds(p: Vec2, size: f32, salt: u32) -> f32 {
    let (mut p, mut sum) = (p / size, 0.0);
    for weight in [0.48, 0.27, 0.16, 0.09] {
        p = vec2(1.6, 1.3).rotate(p);
        sum += weight * noise(p * 0.5, salt);
    }
    sum
}

/// `p` pushed about by up to `amount`, so that straight edges look cut by hand.
pub(crate) fn wobble(p: Vec2, size: f32, amount: f32) -> Vec2 {
    p + (vec2(clouds(p, size, 91), clouds(p, size, 92)) - 0.5) * 2.0 * amount
}

/// One piece of a pattern, as seen from a point in it.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub id: IVec2,
    /// From its middle to the point.
    pub offset: Vec2,
    /// How far inside its edge the point is.
    pub depth: f32,
}

impl Piece {
    pub(crate) fn random(&self, salt: u32) -> f32 {
        random(self.id, salt)
    }
}

/// Courses of blocks of uneven length, `size` on average.
pub(crate) fn blocks(p: Vec2, size: Vec2) -> Piece {
    let row = (p.y / size.y).floor() as i32;
    let joint = |column: i32| (column as f32 + random(ivec2(column, row), 1) * 0.5 + row as f32 % 2.0 * 0.5) * size.x;
    let mut column = (p.x / size.x).floor() as i32 + 1;
    while joint(column) > p.x {
        column -= 1;
    }
    let (left, right, id) = (joint(column), joint(column + 1), ivec2(column, row));
    let offset = p - vec2((left + right) / 2.0, (row as f32 + 0.5) * size.y);
    let rounding = size.y * (0.06 + 0.14 * random(id + offset.signum().as_ivec2() * 977, 2));
    Piece { id, offset, depth: rounding - box_distance(offset, vec2(right - left, size.y) / 2.0 - rounding) }
}

/// Rounded Voronoi cells about `size` wide.
pub(crate) fn cells(p: Vec2, size: f32) -> Piece {
    let home = (p / size).floor().as_ivec2();
    let sites: [(IVec2, Vec2); 9] = std::array::from_fn(|index| {
        let id = home + ivec2(index as i32 % 3 - 1, index as i32 / 3 - 1);
        (id, p - (id.as_vec2() + 0.15 + 0.7 * vec2(random(id, 3), random(id, 4))) * size)
    });
    let nearer = |a: (IVec2, Vec2), b: (IVec2, Vec2)| if a.1.length_squared() < b.1.length_squared() { a } else { b };
    let (id, offset) = sites.into_iter().fold(sites[0], nearer);
    let softness = size * 0.045;
    let to_edge = |other: Vec2| (other + offset).dot((other - offset).normalize()) / 2.0;
    let sum: f32 = sites.iter().filter(|site| site.0 != id).map(|site| (-to_edge(site.1) / softness).exp()).sum();
    Piece { id, offset, depth: -softness * sum.ln() }
}
