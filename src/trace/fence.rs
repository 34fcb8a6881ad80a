//! Interpolation between the corners of a cell that never passes through a wall.

use glam::Vec2;

use crate::geometry::{Bounds, nearest_on_segment};

/// The share of a cell's side over which a corner fades as the end of a wall comes between.
const FADE: f32 = 0.25;

/// How far outside a cell of this side walls can matter to [`corner_weights`].
pub(crate) fn fence_margin(side: f32) -> f32 {
    side * FADE
}

/// The weights at `point` of a cell's corners, in rows: bilinear, but 0 for corners that are
/// behind one of `walls` or within `berth` of it. They may add up to less than 1.
#[inline]
pub(crate) fn corner_weights(cell: Bounds, point: Vec2, walls: &[[Vec2; 2]], berth: f32) -> [f32; 4] {
    // Only a wall takes a corner out altogether.
    let t = ((point - cell.min) / cell.size()).max(Vec2::splat(1e-4)).min(Vec2::splat(1.0 - 1e-4));
    let mut weights = [(1.0 - t.x) * (1.0 - t.y), t.x * (1.0 - t.y), (1.0 - t.x) * t.y, t.x * t.y];
    let corners = [cell.min, cell.min.with_x(cell.max.x), cell.min.with_y(cell.max.y), cell.max];
    for (weight, corner) in weights.iter_mut().zip(corners).filter(|_| !walls.is_empty()) {
        let clearance = walls.iter().map(|&[a, b]| clearance(corner - point, a - point, b - point, berth));
        *weight *= (clearance.fold(f32::INFINITY, f32::min).sqrt() / fence_margin(cell.size().x)).min(1.0);
    }
    weights
}

/// The squared distance by which the path from the origin to `end` misses the ends of a wall.
#[inline]
fn clearance(end: Vec2, a: Vec2, b: Vec2, berth: f32) -> f32 {
    let crosses = a.perp_dot(b) * (a - end).perp_dot(b - end) <= 0.0 && end.perp_dot(a) * end.perp_dot(b) < 0.0;
    if crosses || nearest_on_segment(end, a, b).distance_squared(end) < berth * berth {
        return 0.0;
    }
    let miss = |tip: Vec2| nearest_on_segment(tip, Vec2::ZERO, end).distance_squared(tip);
    miss(a).min(miss(b))
}
