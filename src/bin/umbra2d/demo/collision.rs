//! Moves a disc among a scene's occluders.

use umbra2d::glam::Vec2;
use umbra2d::{Bounds, Layers, Scene};

/// Where a disc at `from` ends when it tries to move by `by`. It slides along the outlines of the
/// occluders on `solid`, and those that have moved into it push it away.
pub(super) fn slide(scene: &Scene, solid: Layers, radius: f32, from: Vec2, by: Vec2) -> Vec2 {
    // Short steps never carry its centre across an edge.
    let longest = radius / 4.0;
    let steps = (by.length() / longest).ceil().max(1.0);
    let overlap = |center| push_out(scene, solid, radius, center).1;
    (0..steps as u32).fold(from, |center, _| {
        let next = center.move_towards(push_out(scene, solid, radius, center + by / steps).0, longest * 1.5);
        // In a gap that is too narrow, each side pushes it into the other.
        if overlap(next) <= overlap(center).max(longest) { next } else { center }
    })
}

/// Pushes the disc out of each edge in turn. Returns where it ends, and the longest push.
fn push_out(scene: &Scene, solid: Layers, radius: f32, mut center: Vec2) -> (Vec2, f32) {
    let mut deepest = 0.0_f32;
    scene.outlines_in(Bounds::around(center, radius), |id, chain| {
        if scene.occluder(id).is_ok_and(|occluder| solid.contains(occluder.layer)) {
            for edge in chain.windows(2) {
                let away = center - nearest_on_segment(edge[0], edge[1], center);
                let depth = (radius - away.length()).max(0.0);
                center += away.normalize_or_zero() * depth;
                deepest = deepest.max(depth);
            }
        }
    });
    (center, deepest)
}

/// The point of the segment that is nearest to `point`.
pub(crate) fn nearest_on_segment(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    from.lerp(to, along.clamp(0.0, 1.0))
}
