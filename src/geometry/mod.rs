//! Shapes, their outlines and a spatial index. Nothing here knows about lights or the GPU.

mod body;
mod bounds;
mod crossings;
mod index;
mod outline;
mod shape;
mod tiles;

pub(crate) use body::{Body, Sides};
pub use bounds::Bounds;
pub(crate) use crossings::cross_more_than;
pub(crate) use index::SpatialIndex;
#[cfg(test)]
pub(crate) use outline::ring_contains;
pub use shape::Shape;
pub use tiles::TileGrid;

use glam::{IVec2, Vec2};

/// The unit vector `degrees` from +x towards +y. Quarter turns are exact, so that turned walls
/// still meet.
pub(crate) fn direction(degrees: f32) -> Vec2 {
    let quarters = (degrees / 90.0).round();
    let rest = Vec2::from_angle((degrees - quarters * 90.0).to_radians());
    match quarters as i64 & 3 {
        0 => rest,
        1 => rest.perp(),
        2 => -rest,
        _ => -rest.perp(),
    }
}

/// The part of the segment from `a` to `b` that lies in a disc round the origin.
#[inline]
pub(crate) fn clip_to_disc(a: Vec2, b: Vec2, radius_squared: f32) -> Option<(Vec2, Vec2)> {
    let outside = [a, b].map(|end| end.length_squared() > radius_squared);
    if outside == [false; 2] {
        return Some((a, b));
    }
    let along = (b.as_dvec2() - a.as_dvec2()).normalize();
    let [from, to] = [a, b].map(|end| end.as_dvec2().dot(along));
    let foot = a.as_dvec2() - along * from;
    let half = (f64::from(radius_squared) - foot.length_squared()).sqrt();
    let cut = |at: f64| (foot + along * at).as_vec2();
    (from < half && to > -half)
        .then(|| (if outside[0] { cut(-half) } else { a }, if outside[1] { cut(half) } else { b }))
}

/// `f32::max` without its care for NaN, which costs in the innermost loops.
#[inline]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The same for `f32::min`.
#[inline]
pub(crate) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The cells from `first` to `last`, in rows.
pub(crate) fn cells(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// Above 0 if one edge leads on to the other round a convex corner, below 0 at a notch, and 0 if they are apart.
#[inline]
pub(crate) fn turn([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> f32 {
    if b == c { (b - a).perp_dot(d - c) } else { 0.0 }
}

/// The point of the segment from `a` to `b` that is nearest to `point`.
pub(crate) fn nearest_on_segment(point: Vec2, a: Vec2, b: Vec2) -> Vec2 {
    let along = b - a;
    let share = (point - a).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    a + along * share.clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quarter_turns_are_exact() {
        assert_eq!(direction(90.0), Vec2::Y);
        assert_eq!(direction(-180.0), -Vec2::X);
        assert_eq!(direction(630.0), -Vec2::Y);
        assert!(direction(120.0).abs_diff_eq(Vec2::from_angle(120f32.to_radians()), 1e-6));
    }
}
