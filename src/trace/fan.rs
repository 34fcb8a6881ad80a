//! Polygons that hold all that a point, or an emitter round it, can see.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{Casters, Horizon, edges_in};
use crate::geometry::{Bounds, Sides, nearest_on_segment};
use crate::scene::Caster;

/// Sides of the polygon that stands in for a fan's rim.
const RIM_SIDES: u32 = 16;
/// How many joined edges a shadow's full depth is followed along.
const CHAIN_STEPS: usize = 32;

type Segment = [DVec2; 2];

/// A polygon that holds every point within `radius` that an emitter at `center` lights, wall tops
/// included, as offsets in order of angle. It is empty if nothing is in the way.
///
/// `casters` must all be opaque, taller than the emitter and [clear of it](super::fit_emitter). The polygon stays `margin` clear of
/// shadow edges on the floor, so that they can be smoothed.
pub(crate) fn fan(center: Vec2, radius: f32, source_radius: f32, margin: f32, casters: impl Casters) -> Vec<Vec2> {
    let mut horizon = Horizon::default();
    let mut walls = Vec::new();
    casters(Bounds::around(center, radius), &mut |caster| {
        let near = segments(caster, center, radius);
        if caster.body.sides != Sides::Concave || caster.occluder.self_shadow {
            return walls.extend(near.into_iter().filter(|[a, b]| a.perp_dot(*b) > 0.0));
        }
        // Its own solid stays lit, so light ends only where it leaves that for the last time.
        horizon.clear();
        for &[a, b] in &near {
            horizon.add(a, b, 1);
            horizon.add(b, a, 0);
        }
        walls.extend(horizon.furthest().filter(|&(.., leaves)| leaves == 1).map(|(a, b, _)| [a, b]));
    });
    if walls.is_empty() {
        return Vec::new();
    }
    // The order settles ties between edges that coincide.
    walls.sort_by_key(|wall| wall.map(|corner| corner.to_array().map(f64::to_bits)));
    let clearance = |corner: DVec2, side: f64| {
        let beside = center + (corner + corner.perp().normalize() * side * f64::from(margin) / 4.0).as_vec2();
        let mut is_buried = false;
        if source_radius < margin {
            casters(Bounds::around(beside, 0.0), &mut |caster| is_buried |= caster.body.contains(beside));
        }
        f64::from(if is_buried { source_radius } else { source_radius.max(margin) })
    };
    horizon.clear();
    umbras(&walls, clearance).for_each(|[a, b]| horizon.add(a, b, 0));
    outline(&mut horizon, f64::from(radius) / (PI / f64::from(RIM_SIDES)).cos(), RIM_SIDES)
}

/// The outline of what `center` sees up to the first face of each of `casters`, as offsets in
/// order of angle. Its rim is a polygon of `sides` within `radius`.
pub(crate) fn outline_seen_from(center: Vec2, radius: f32, sides: u32, casters: impl Casters) -> Vec<Vec2> {
    let mut horizon = Horizon::default();
    casters(Bounds::around(center, radius), &mut |caster| {
        for [a, b] in segments(caster, center, radius) {
            horizon.add(a, b, 0);
            if caster.body.sides.is_solid() {
                horizon.add(b, a, 0);
            }
        }
    });
    outline(&mut horizon, radius.into(), sides)
}

fn segments(caster: &Caster, center: Vec2, radius: f32) -> Vec<Segment> {
    let mut near = Vec::new();
    edges_in(caster, Bounds::around(center, radius), |a, b| {
        let (a, b) = (a - center, b - center);
        if nearest_on_segment(Vec2::ZERO, a, b).length() <= radius {
            near.push([a.as_dvec2(), b.as_dvec2()]);
        }
    });
    near
}

/// The parts of `walls` behind which the whole emitter is hidden: those whose chain of joined
/// walls runs on, both ways, to a corner that is `clearance` aside from the ray.
fn umbras(walls: &[Segment], clearance: impl Fn(DVec2, f64) -> f64) -> impl Iterator<Item = Segment> {
    let mut numbers = FxHashMap::default();
    // For each corner, the angle to stay back from it when the chain is followed each way.
    let mut setbacks: Vec<[f64; 2]> = Vec::new();
    let mut number = |corner: DVec2| {
        *numbers.entry((corner.as_vec2() + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
            let sine = |side| clearance(corner, side) / corner.length();
            setbacks.push([-1.0, 1.0].map(sine).map(|sine| if sine < 1.0 { sine.asin() } else { FRAC_PI_2 }));
            setbacks.len() - 1
        })
    };
    let links: Vec<_> = walls.iter().map(|&[a, b]| (number(a), number(b), a.perp_dot(b).atan2(a.dot(b)))).collect();
    for _ in 0..CHAIN_STEPS {
        let mut changed = false;
        for &(a, b, span) in &links {
            for (near, far, way) in [(b, a, 0), (a, b, 1)] {
                let setback = (setbacks[far][way] - span).max(0.0);
                changed |= setback < setbacks[near][way];
                setbacks[near][way] = setbacks[near][way].min(setback);
            }
        }
        if !changed {
            break;
        }
    }
    walls.iter().zip(links).filter_map(move |(&[a, b], (first, last, span))| {
        let moved = |corner: DVec2, turn: f64| {
            let ray = DVec2::from_angle(turn).rotate(corner);
            if turn == 0.0 { corner } else { ray * a.perp_dot(b) / ray.perp_dot(b - a) }
        };
        let (start, end) = (setbacks[first][0], setbacks[last][1]);
        (start + end < span).then(|| [moved(a, start), moved(b, -end)])
    })
}

/// Closes the horizon with a rim whose corners are `radius` away, and lists its true corners.
fn outline(horizon: &mut Horizon, radius: f64, sides: u32) -> Vec<Vec2> {
    let rim = |step: u32| DVec2::from_angle(TAU * f64::from(step % sides) / f64::from(sides)) * radius;
    (0..sides).for_each(|step| horizon.add(rim(step), rim(step + 1), 0));
    let mut corners: Vec<DVec2> = Vec::new();
    // Pieces this thin are rounding between walls that touch.
    let pieces = horizon.nearest().filter(|(a, b, _)| a.perp_dot(*b) > 1e-7 * a.dot(*b));
    for corner in pieces.flat_map(|(a, b, _)| [a, b]) {
        match corners[..] {
            [.., last] if last.distance(corner) <= 1e-6 * corner.length() => continue,
            [.., before, last] if is_straight(before, last, corner) => drop(corners.pop()),
            _ => {}
        }
        corners.push(corner);
    }
    if corners.len() > 1 && corners[0].distance(corners[corners.len() - 1]) <= 1e-6 * corners[0].length() {
        corners.pop();
    }
    corners.into_iter().map(|corner| corner.as_vec2()).collect()
}

fn is_straight(a: DVec2, b: DVec2, c: DVec2) -> bool {
    (b - a).perp_dot(c - b).abs() < 1e-7 * (b - a).dot(c - b)
}
