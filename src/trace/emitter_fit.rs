//! Moves a soft emitter out of the walls that it overlaps, and shrinks it to the clearance that remains.
//!
//! The result is a continuous function of the light and the walls, and does not depend on how a wall is
//! divided into edges or occluders. See "Emitters at walls" in `docs/lighting.md`.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::Casters;
use crate::geometry::{Bounds, larger, smaller};
use crate::scene::Source;

/// A lamp in a corner needs one step for each wall, and one to centre it between them.
const STEP_COUNT: usize = 3;
/// The limit on the summed length of the steps, in source radii. A right-angled corner needs the root of 2.
const MAX_TRAVEL: f32 = 1.5;
/// Edges beyond this many source radii do not affect a step's direction.
const REPULSION_RANGE: f32 = 1.5;
/// Scales the repulsion so that it has unit length unless edges on opposite sides cancel.
const REPULSION_GAIN: f32 = 6.0;
const DIRECTION_COUNT: usize = 32;
/// The cotangent of the half-angle of the lens that must be empty ahead of a step.
const LENS_SHARPNESS: f32 = 2.0;
/// The fraction of the clearance that a shrunk emitter takes, so that rounding cannot put it through a wall.
const CLEARANCE_FRACTION: f32 = 0.999;

/// Evenly spaced unit vectors, as x and y in groups of four.
static DIRECTIONS: LazyLock<[[Vec4; 2]; DIRECTION_COUNT / 4]> = LazyLock::new(|| {
    std::array::from_fn(|group| {
        let angles = (Vec4::new(0.0, 1.0, 2.0, 3.0) + 4.0 * group as f32) * (TAU / DIRECTION_COUNT as f32);
        [angles.map(f32::cos), angles.map(f32::sin)]
    })
});

/// Returns the emitter that casts the shadows of `source` among `casters`. It overlaps no edge of an
/// opaque caster that is at least as tall as the light. An emitter that is already clear is unchanged.
pub(crate) fn fit_emitter(source: Source, casters: &impl Casters) -> Source {
    let Source::Point { position, source_radius: radius, height } = source else { return source };
    if radius == 0.0 {
        return source;
    }
    // Most emitters are clear, and that takes a smaller search to tell.
    let mut is_near_wall = false;
    casters(Bounds::around(position, radius), &mut |caster| is_near_wall |= caster.occluder.stops_light_from(height));
    if !is_near_wall {
        return source;
    }
    let area = source.fit_bounds();
    let contact_distance = 1e-4 * radius + 2.0 * f32::EPSILON * position.abs().max_element();
    let mut edges = SmallVec::<[Edge; 32]>::new();
    let (mut clearance, mut contact_normal) = (f32::INFINITY, Vec2::ZERO);
    casters(area, &mut |caster| {
        if !caster.occluder.stops_light_from(height) {
            return;
        }
        caster.body.chains_in(area, |chain| {
            for &[a, b] in chain.array_windows().filter(|[a, b]| a != b && Bounds::of([*a, *b]).overlaps(area)) {
                let edge = Edge::new(a - position, b - position);
                if edge.distance <= contact_distance && caster.body.sides.is_solid() {
                    contact_normal -= edge.tangent.perp();
                }
                clearance = clearance.min(edge.distance);
                edges.extend((edge.distance < area.size().x / 2.0).then_some(edge));
            }
        });
    });
    if clearance >= radius {
        return source;
    }

    let mut fitted = position;
    // Moves the emitter, and returns its clearance at the position that results after rounding.
    let mut move_by = |edges: &mut [Edge], step: Vec2| {
        let step = (fitted + step) - fitted;
        fitted += step;
        edges.iter_mut().map(|edge| edge.move_origin(step)).fold(f32::INFINITY, smaller)
    };
    // A light on a solid's outline is outside the solid.
    if contact_normal.length_squared() > 1e-4 {
        clearance = move_by(&mut edges, contact_normal.normalize() * 4.0 * contact_distance);
    }
    let mut remaining_travel = MAX_TRAVEL * radius;
    for _ in 0..STEP_COUNT {
        // A light on a line has no side to move to.
        if clearance >= CLEARANCE_FRACTION * radius || clearance <= contact_distance {
            break;
        }
        let (direction, strength) = compute_repulsion(&edges, REPULSION_RANGE * radius).normalize_and_length();
        let length = ((radius - clearance) * (REPULSION_GAIN * clearance * strength).min(1.0)).min(remaining_travel);
        // It stops midway between the wall behind and any wall ahead.
        let ahead = edges.iter().filter(|edge| edge.distance < 2.0 * length + clearance);
        let free_length = ahead.map(|edge| inverse_lens_length(edge, direction)).fold(0.0, larger).recip();
        let length = length.min((free_length - clearance) / 2.0).max(0.0);
        clearance = move_by(&mut edges, direction * length);
        remaining_travel -= length;
    }
    Source::Point { position: fitted, source_radius: radius.min(CLEARANCE_FRACTION * clearance), height }
}

/// The points `tangent * t + tangent.perp() * offset` for `t` from `start` to `end`, relative to the emitter.
#[derive(Clone, Copy)]
struct Edge {
    tangent: Vec2,
    offset: f32,
    start: f32,
    end: f32,
    /// Of its nearest point.
    distance: f32,
}

impl Edge {
    fn new(a: Vec2, b: Vec2) -> Self {
        let tangent = (b - a).normalize_or(Vec2::X);
        let nearer = if a.length_squared() < b.length_squared() { a } else { b };
        let mut edge = Self {
            tangent,
            offset: tangent.perp_dot(nearer),
            start: tangent.dot(a),
            end: tangent.dot(b),
            distance: 0.0,
        };
        edge.move_origin(Vec2::ZERO);
        edge
    }

    /// Returns the new distance.
    fn move_origin(&mut self, step: Vec2) -> f32 {
        let along = self.tangent.dot(step);
        (self.offset, self.start, self.end) =
            (self.offset - self.tangent.perp_dot(step), self.start - along, self.end - along);
        self.distance = Vec2::new(self.offset, larger(self.start, smaller(self.end, 0.0))).length();
        self.distance
    }
}

/// Points away from the edges within `range` of the origin, with a length of about `1 / (2 * distance)` for a lone one.
///
/// Each direction is weighted by the inverse diameter of the largest empty disc that touches the origin and
/// extends in that direction. Edges that others hide have no effect on those discs.
fn compute_repulsion(edges: &[Edge], range: f32) -> Vec2 {
    let mut weights = [Vec4::splat(range.recip()); DIRECTION_COUNT / 4];
    for &Edge { tangent, offset, start, end, .. } in edges.iter().filter(|edge| edge.distance < range) {
        let (normal, distance) = (tangent.perp() * offset.signum(), offset.abs());
        let [start, end] = [start, end].map(Vec4::splat);
        for (weight, &[x, y]) in weights.iter_mut().zip(DIRECTIONS.iter()) {
            let (cosine, sine) = (x * normal.x + y * normal.y, x * tangent.x + y * tangent.y);
            // Where the disc touches the edge.
            let along = (distance * sine / (1.0 + cosine).max(Vec4::splat(1e-6))).max(start).min(end);
            *weight = weight.max((distance * cosine + along * sine) / (distance * distance + along * along));
        }
    }
    let sum = weights.iter().zip(DIRECTIONS.iter()).map(|(weight, [x, y])| Vec2::new(weight.dot(*x), weight.dot(*y)));
    sum.sum::<Vec2>() * (-2.0 / DIRECTION_COUNT as f32)
}

/// One over the length of the largest lens that starts at the origin, extends along `direction` and misses the edge.
///
/// A lens of length 1 holds the points with `LENS_SHARPNESS * |y| <= x * (1 - x)`.
fn inverse_lens_length(edge: &Edge, direction: Vec2) -> f32 {
    let tangent = Vec2::new(direction.dot(edge.tangent), direction.perp_dot(edge.tangent));
    let [a, b] =
        [edge.start, edge.end].map(|t| tangent.rotate(Vec2::new(t, edge.offset)) * Vec2::new(1.0, LENS_SHARPNESS));
    if a.x.max(b.x) <= 0.0 {
        return 0.0;
    }
    let along = b - a;
    // The maximum is at an end, on the axis, or where the edge is tangent to one side of the lens.
    let tangent_at = |side: f32| (2.0 * side * along.perp_dot(a) / (along.x - side * along.y) - a.x) / along.x;
    let fractions = [0.0, 1.0, -a.y / along.y, tangent_at(1.0), tangent_at(-1.0)];
    let points = fractions.into_iter().filter(|t| (0.0..=1.0).contains(t)).map(|t| a + along * t);
    points
        .filter(|point| point.x > 0.0)
        .map(|point| (point.x - point.y.abs()) / (point.x * point.x))
        .fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;
    use crate::scene::{Among, Caster, Occluder, Scene};

    const RADIUS: f32 = 8.0;

    /// Returns the fitted position and radius.
    fn fit_among(occluders: &[Occluder], position: Vec2) -> (Vec2, f32) {
        let mut scene = Scene::default();
        for occluder in occluders {
            scene.add_occluder(occluder.clone()).unwrap();
        }
        let casters =
            |area: Bounds, visit: &mut dyn FnMut(&Caster)| scene.casters.query(area, Among::All, |_, it| visit(it));
        match fit_emitter(Source::Point { position, source_radius: RADIUS, height: None }, &casters) {
            Source::Point { position, source_radius, .. } => (position, source_radius),
            Source::Sun { .. } => unreachable!(),
        }
    }

    fn make_rect(x: f32, y: f32, width: f32, height: f32) -> Occluder {
        Occluder::rect(vec2(x, y), vec2(width, height))
    }

    #[test]
    fn a_clear_emitter_is_unchanged() {
        assert_eq!(fit_among(&[make_rect(RADIUS, -50.0, 9.0, 100.0)], Vec2::ZERO), (Vec2::ZERO, RADIUS));
    }

    #[test]
    fn an_emitter_on_a_wall_keeps_its_radius_however_the_wall_is_divided() {
        let blocks: Vec<_> = (-20..20).map(|index| make_rect(0.0, 3.0 * index as f32, 3.0, 3.0)).collect();
        for wall in [&[make_rect(0.0, -60.0, 3.0, 120.0)][..], &blocks] {
            for position in [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(-0.01, 0.02), vec2(-1.0, 0.7), vec2(-7.0, 2.0)] {
                let (center, radius) = fit_among(wall, position);
                assert!(center.abs_diff_eq(position.with_x(-RADIUS), 0.02), "{position} moved to {center}");
                assert!(radius > 0.99 * RADIUS, "{position} has the radius {radius}");
            }
        }
    }

    #[test]
    fn an_emitter_leaves_a_corner_and_centres_itself_in_a_corridor() {
        let corner = [make_rect(-9.0, -9.0, 9.0, 99.0), make_rect(-9.0, -9.0, 99.0, 9.0)];
        for position in [Vec2::ZERO, vec2(0.0, 2.0), vec2(3.0, 1.0)] {
            let (center, radius) = fit_among(&corner, position);
            assert!(radius > 0.7 * RADIUS && center.min_element() >= radius, "{position}: {center}, {radius}");
        }
        let corridor = [make_rect(-9.0, -99.0, 9.0, 198.0), make_rect(6.0, -99.0, 0.1, 198.0)];
        for x in [0.0, 1.0, 3.0, 5.9] {
            let (center, radius) = fit_among(&corridor, vec2(x, 0.0));
            assert!((center.x - 3.0).abs() < 0.01 && (radius - 3.0).abs() < 0.02, "{x}: {center}, {radius}");
        }
    }

    #[test]
    fn an_emitter_moves_continuously_round_the_end_of_a_wall() {
        let wall = [Occluder::line([Vec2::ZERO, vec2(0.0, 500.0)])];
        for distance in [1.0, 4.0, 7.9] {
            for (start, direction) in [(vec2(-20.0, -distance), Vec2::X), (vec2(-distance, -20.0), Vec2::Y)] {
                let path: Vec<_> =
                    (0..800).map(|step| fit_among(&wall, start + direction * 0.05 * step as f32)).collect();
                for [(from, _), (to, radius)] in path.array_windows() {
                    assert!(from.distance(*to) < 0.05 * 2.0 * RADIUS / distance, "{distance}: {from} to {to}");
                    assert!(*radius > 0.95 * RADIUS, "{distance}: the radius at {to} is {radius}");
                }
            }
        }
    }
}
