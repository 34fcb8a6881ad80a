//! The rule of "Emitters at walls" in `docs/lighting.md`, with each maximum found by search.

use std::f64::consts::TAU;

use umbra2d::glam::{DVec2, dvec2};

/// An edge, and its outward normal if it bounds a solid.
pub(super) type Wall = ([DVec2; 2], DVec2);

/// Returns the centre and the radius of the emitter that casts the shadows of a light among `walls`.
pub(super) fn fit_emitter(position: DVec2, radius: f64, walls: &[Wall]) -> (DVec2, f64) {
    let measure_clearance =
        |point| walls.iter().map(|(edge, _)| distance_to_edge(point, edge)).fold(f64::MAX, f64::min);
    if radius == 0.0 || measure_clearance(position) >= radius {
        return (position, radius);
    }
    let contact_distance = 1e-4 * radius + 2.4e-7 * position.abs().max_element();
    let touching = walls.iter().filter(|(edge, _)| distance_to_edge(position, edge) <= contact_distance);
    let normal: DVec2 = touching.map(|(_, normal)| normal).sum();
    let mut center = position + normal.normalize_or_zero() * 4.0 * contact_distance * f64::from(normal.length() > 0.01);
    let mut remaining_travel = 1.5 * radius;
    for _ in 0..3 {
        let clearance = measure_clearance(center);
        if clearance >= radius || clearance <= contact_distance {
            break;
        }
        // The greatest value on any wall of a function of the offset along `direction` and across it.
        let maximize = |direction: DVec2, function: &dyn Fn(DVec2) -> f64| {
            let near = walls.iter().filter(|(edge, _)| distance_to_edge(center, edge) < 3.0 * radius);
            let maxima = near.map(|([a, b], _)| {
                let [a, b] = [a, b].map(|end| dvec2(direction.dot(end - center), direction.perp_dot(end - center)));
                maximize_on_edge(a, b, function)
            });
            maxima.fold(0.0, f64::max)
        };
        let directions = (0..32).map(|index| DVec2::from_angle(TAU * f64::from(index) / 32.0));
        let weigh_direction =
            |direction| maximize(direction, &|at| at.x / at.length_squared()).max(1.0 / (1.5 * radius));
        let repulsion = directions.map(|it| it * weigh_direction(it)).sum::<DVec2>() * (-12.0 * clearance / 32.0);
        let direction = repulsion.normalize_or_zero();
        let free_length =
            1.0 / maximize(direction, &|at| if at.x > 0.0 { (at.x - 2.0 * at.y.abs()) / (at.x * at.x) } else { 0.0 });
        let length = ((radius - clearance) * repulsion.length().min(1.0)).min((free_length - clearance) / 2.0);
        let length = length.clamp(0.0, remaining_travel);
        center += direction * length;
        remaining_travel -= length;
    }
    (center, radius.min(0.999 * measure_clearance(center)))
}

pub(super) fn distance_to_edge(point: DVec2, &[a, b]: &[DVec2; 2]) -> f64 {
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0)))
}

/// Samples an edge evenly in angle about the origin, and then again round the best sample.
fn maximize_on_edge(a: DVec2, b: DVec2, function: &dyn Fn(DVec2) -> f64) -> f64 {
    let (mut from, mut to, mut best) = (0.0, a.angle_to(b), function(a).max(function(b)));
    let evaluate = |angle: f64| {
        let ray = DVec2::from_angle(angle).rotate(a);
        function(a.lerp(b, (a.perp_dot(ray) / ray.perp_dot(b - a)).clamp(0.0, 1.0)))
    };
    for _ in 0..5 {
        let step = (to - from) / 16.0;
        let samples = (0..=16).map(|index| from + step * f64::from(index)).map(|angle| (evaluate(angle), angle));
        let Some((value, angle)) = samples.filter(|it| it.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        (from, to, best) = (angle - step, angle + step, best.max(value));
    }
    best
}
