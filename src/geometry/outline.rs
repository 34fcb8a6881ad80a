//! Turns a shape as the user gave it into clean rings, once.

use std::f32::consts::{PI, TAU};

use earcut::Earcut;
use glam::{DVec2, Vec2};
use i_overlay::core::{fill_rule::FillRule, overlay_rule::OverlayRule};
use i_overlay::float::single::SingleFloatOverlay;
use smallvec::{SmallVec, smallvec};

use super::Shape;

/// Sides of a full circle. The outline then strays at most 0.08% of the radius from it.
const CIRCLE_SIDES: usize = 64;

/// Chains of points in the shape's own space.
///
/// A closed chain repeats its first point. Its solid lies where `perp_dot(edge, p - start)` is
/// positive: it runs clockwise on a screen whose y points down.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    /// A rectangle's ring fits inline.
    pub points: SmallVec<[Vec2; 5]>,
    /// Where each chain ends in `points`.
    pub chain_ends: SmallVec<[u32; 2]>,
    /// Indices into `points` that cover the solid. Empty if `convex`.
    pub triangles: Vec<u32>,
    pub convex: bool,
}

impl Outline {
    /// The outline of any shape but a tile grid, which keeps its own.
    pub(super) fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Rect(bounds) => Self::convex(bounds.corners()),
            Shape::Circle { center, radius } => {
                // Midway between the inscribed polygon and the circumscribed one.
                let radius = radius * (TAU / CIRCLE_SIDES as f32 / (TAU / CIRCLE_SIDES as f32).sin()).sqrt();
                Self::convex(arc(*center, Vec2::X * radius).take(CIRCLE_SIDES))
            }
            Shape::Capsule { ends: [a, b], radius } => {
                let side = (*b - *a).normalize_or(Vec2::X).perp() * *radius;
                let cap = |center, start| arc(center, start).take(CIRCLE_SIDES / 2 + 1);
                Self::convex(cap(*b, -side).chain(cap(*a, side)))
            }
            Shape::Line { points, .. } => {
                let mut points = SmallVec::from_slice(points);
                points.dedup();
                Self { chain_ends: smallvec![points.len() as u32], points, ..Self::default() }
            }
            Shape::Polygon { outline, holes } => Self::polygon(outline, holes),
            Shape::Tiles(_) => Self::default(),
        }
    }

    fn convex(corners: impl IntoIterator<Item = Vec2>) -> Self {
        let mut outline = Self { convex: true, ..Self::default() };
        outline.push_ring(corners);
        outline
    }

    fn polygon(outer: &[Vec2], holes: &[Vec<Vec2>]) -> Self {
        if holes.is_empty()
            && let Some(corners) = as_convex(outer)
        {
            return Self::convex(corners);
        }
        // Holes all wind one way, so that two that overlap do not cancel.
        let cutters: Vec<_> = holes.iter().map(|hole| wound(hole, true)).collect();
        let solid = wound(outer, true);
        let mut outline = Self::default();
        let mut earcut = Earcut::<f64>::new();
        for island in solid.overlay(&cutters, OverlayRule::Difference, FillRule::NonZero) {
            let first = outline.points.len();
            let mut hole_starts = Vec::new();
            for (index, ring) in island.iter().enumerate() {
                if index > 0 {
                    hole_starts.push((outline.points.len() - first) as u32);
                }
                let ring: Vec<Vec2> = ring.iter().map(|p| DVec2::from(*p).as_vec2()).collect();
                outline.push_ring(wound(&ring, index == 0).into_iter().map(|p| DVec2::from(p).as_vec2()));
            }
            let mut triangles: Vec<u32> = Vec::new();
            let corners = outline.points[first..].iter().map(|p| p.as_dvec2().to_array());
            earcut.earcut(corners, &hole_starts, &mut triangles);
            outline.triangles.extend(triangles.iter().map(|index| index + first as u32));
        }
        outline.snap_to(outer.iter().chain(holes.iter().flatten()).copied());
        outline
    }

    fn push_ring(&mut self, corners: impl IntoIterator<Item = Vec2>) {
        let mut ring: Vec<Vec2> = corners.into_iter().collect();
        ring.extend(ring.first().copied());
        ring.dedup();
        self.points.extend(ring);
        self.chain_ends.push(self.points.len() as u32);
    }

    /// The boolean operation works on an integer grid, which moves coordinates near zero by a
    /// hair. Putting the given ones back keeps this shape touching its neighbours exactly.
    fn snap_to(&mut self, given: impl Iterator<Item = Vec2> + Clone) {
        let tolerance = super::Bounds::of(given.clone()).size().max_element() * 1e-8;
        for axis in 0..2 {
            let mut exact: Vec<f32> = given.clone().map(|point| point[axis]).collect();
            exact.sort_by(f32::total_cmp);
            for point in &mut self.points {
                let next = exact.partition_point(|&value| value < point[axis] - tolerance);
                if let Some(&value) = exact.get(next).filter(|&&value| value <= point[axis] + tolerance) {
                    point[axis] = value;
                }
            }
        }
    }
}

fn arc(center: Vec2, start: Vec2) -> impl Iterator<Item = Vec2> {
    (0..).map(move |step| center + super::direction(step as f32 * 360.0 / CIRCLE_SIDES as f32).rotate(start))
}

fn wound(ring: &[Vec2], positive: bool) -> Vec<[f64; 2]> {
    let from_first = |point: Vec2| point.as_dvec2() - ring[0].as_dvec2();
    let area: f64 = ring.windows(2).map(|edge| from_first(edge[0]).perp_dot(from_first(edge[1]))).sum();
    let mut points: Vec<_> = ring.iter().map(|point| point.as_dvec2().to_array()).collect();
    if (area > 0.0) != positive {
        points.reverse();
    }
    points
}

/// The true corners of `ring` in our winding, if it is convex and goes round once.
fn as_convex(ring: &[Vec2]) -> Option<Vec<Vec2>> {
    let mut ring: Vec<DVec2> = wound(ring, true).into_iter().map(DVec2::from).collect();
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    let mut corners = Vec::new();
    let mut turned = 0.0;
    for (index, &corner) in ring.iter().enumerate() {
        let arriving = corner - ring[(index + ring.len() - 1) % ring.len()];
        let leaving = ring[(index + 1) % ring.len()] - corner;
        let (sine, cosine) = (arriving.perp_dot(leaving), arriving.dot(leaving));
        if sine < 0.0 || (sine == 0.0 && cosine < 0.0) {
            return None;
        }
        if sine > 0.0 {
            turned += sine.atan2(cosine);
            corners.push(corner.as_vec2());
        }
    }
    (corners.len() >= 3 && turned < f64::from(3.0 * PI)).then_some(corners)
}

/// How often a chain winds round `point`; the sum over a shape's chains is non-zero inside it.
pub(super) fn winding(edges: impl Iterator<Item = (Vec2, Vec2)>, point: Vec2) -> i32 {
    edges
        .map(|(a, b)| {
            let (a, b) = (a - point, b - point);
            let side = a.perp_dot(b);
            i32::from(a.y <= 0.0 && b.y > 0.0 && side > 0.0) - i32::from(b.y <= 0.0 && a.y > 0.0 && side < 0.0)
        })
        .sum()
}

/// Whether the polygon with these corners winds round `point`.
#[cfg(test)]
pub(crate) fn ring_contains(corners: &[Vec2], point: Vec2) -> bool {
    winding(corners.iter().copied().zip(corners.iter().copied().cycle().skip(1)), point) != 0
}
