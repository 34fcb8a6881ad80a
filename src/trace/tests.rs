//! Random scenes, against rays that are cast one by one.

use glam::{DVec2, UVec2, Vec2, Vec3, vec2};

use super::*;
use crate::geometry::{Shape, TileGrid, ring_contains};
use crate::scene::{Among, Occluder, Scene, Source};

const RAYS: usize = 400;

pub(crate) fn any_point(random: &mut fastrand::Rng, side: f32) -> Vec2 {
    vec2(random.f32(), random.f32()) * side
}

/// A static occluder of any kind within a square. Many lie on a grid, so that they touch.
pub(crate) fn any_occluder(random: &mut fastrand::Rng, side: f32) -> Occluder {
    let at = (any_point(random, side) / 20.0).round() * 20.0;
    let corners: Vec<_> = (0..random.usize(3..7)).map(|_| at + any_point(random, 70.0)).collect();
    let shape = match random.u8(..8) {
        0 => Shape::Polygon { outline: corners, holes: Vec::new() },
        1 => Shape::Line { points: corners, one_sided: random.bool() },
        2 => Shape::Circle { center: at, radius: 2.0 + random.f32() * 15.0 },
        3 => Shape::Tiles(TileGrid::from_fn(at, Vec2::splat(20.0), UVec2::splat(4), |_| random.bool())),
        _ => Shape::Rect(Bounds::new(at, (any_point(random, 3.0).floor() + 1.0) * 20.0)),
    };
    Occluder {
        is_static: true,
        rotation: if random.u8(..4) == 0 { random.f32() * 90.0 } else { 0.0 },
        self_shadow: random.u8(..6) == 0,
        height: (random.u8(..3) == 0).then(|| random.f32() * 60.0),
        transmit: if random.u8(..6) == 0 { Vec3::new(0.9, 0.5, 0.1) } else { Vec3::ZERO },
        ..Occluder::new(shape)
    }
}

fn any_scene(seed: u64) -> (Scene, Source, fastrand::Rng) {
    let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), Scene::default());
    for _ in 0..random.usize(1..16) {
        scene.add_occluder(any_occluder(&mut random, 300.0)).unwrap();
    }
    let softness = if random.u8(..3) == 0 { 0.0 } else { random.f32() };
    let source = if random.u8(..4) == 0 {
        Source::Sun { travel: Vec2::from_angle(random.f32() * 7.0), spread: softness * 0.3, slope: random.f32() }
    } else {
        let height = random.bool().then(|| random.f32() * 80.0);
        Source::Point { position: any_point(&mut random, 300.0), source_radius: softness * 25.0, height }
    };
    (scene, source, random)
}

fn all_of(scene: &Scene, keep: fn(&Occluder) -> bool) -> impl Casters {
    move |area: Bounds, visit: &mut dyn FnMut(&Caster)| {
        scene.casters.query(area, Among::All, |_, caster| {
            if keep(&caster.occluder) {
                visit(caster);
            }
        });
    }
}

fn cast_rays(scene: &Scene, source: Source, point: Vec2) -> Vec3 {
    let target = point.as_dvec2();
    let mut passing = [Vec3::ONE; RAYS];
    let source = fit_emitter(source, &all_of(scene, |_| true));
    for (_, caster) in scene.casters.iter() {
        let (is_inside, mut edges) = (caster.body.contains(point), Vec::new());
        edges_in(caster, Bounds::EVERYTHING, |a, b| edges.push((a.as_dvec2(), b.as_dvec2())));
        let top = caster.occluder.height.map_or(f64::INFINITY, f64::from);
        let leaves = |from: DVec2, to: DVec2, heights: [f64; 2]| {
            edges.iter().any(|&(a, b)| {
                let turn = (to - from).perp_dot(b - a);
                let (t, u) = ((a - from).perp_dot(b - a) / turn, (a - from).perp_dot(to - from) / turn);
                turn > 0.0
                    && (0.0..=1.0).contains(&t)
                    && (0.0..=1.0).contains(&u)
                    && heights[0] * (1.0 - t) + heights[1] * t < top
            })
        };
        for (ray, passing) in passing.iter_mut().enumerate() {
            let side = (ray as f64 + 0.5) / RAYS as f64 * 2.0 - 1.0;
            let is_blocked = match source {
                // Only a grid's walls shade one another.
                _ if is_inside && (caster.occluder.self_shadow || caster.body.sides != Sides::Tiles) => {
                    caster.occluder.self_shadow
                }
                Source::Point { position, source_radius, height } => {
                    let (center, height) = (position.as_dvec2(), height.map_or(-1.0, f64::from));
                    let sample = center + (target - center).normalize().perp() * side * f64::from(source_radius);
                    leaves(sample, target, [height, 0.0])
                }
                Source::Sun { travel, spread, slope } => {
                    let ray = travel.as_dvec2() + travel.as_dvec2().perp() * side * f64::from(spread);
                    leaves(target - ray * 1e4, target, [1e4 * f64::from(slope), 0.0])
                }
            };
            *passing *= if is_blocked { caster.occluder.transmit } else { Vec3::ONE };
        }
    }
    passing.iter().sum::<Vec3>() / RAYS as f32
}

#[test]
fn visibility_agrees_with_cast_rays_however_the_edges_are_narrowed() {
    for seed in 0..250 {
        let (scene, source, mut random) = any_scene(seed);
        let area = Bounds::new(any_point(&mut random, 250.0), Vec2::splat(100.0));
        let tracer = Tracer::new(source, area, 0.0, all_of(&scene, |_| true));
        for _ in 0..20 {
            let point = area.min + any_point(&mut random, 100.0);
            let (expected, mut parts) = (cast_rays(&scene, source, point), Vec::new());
            let is_lit = tracer.narrow(Bounds::around(point, random.f32() * 8.0), &mut parts);
            let narrowed = if is_lit { tracer.visibility_among(&parts, point) } else { Vec3::ZERO };
            for found in [tracer.visibility(point), narrowed] {
                assert!(
                    found.abs_diff_eq(expected, 0.01),
                    "seed {seed}, {source:?} at {point}: {found}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn culling_the_distant_tiles_under_a_sun_changes_no_texel() {
    let mut random = fastrand::Rng::with_seed(1);
    let grid = TileGrid::from_fn(Vec2::splat(-1000.0), Vec2::splat(10.0), UVec2::splat(200), |_| random.f32() < 0.01);
    let patch = Patch { first: Vec2::splat(1.3), texel: 4.0, size: UVec2::splat(16) };
    let mut lit_texel_count = 0;
    for degrees in (0..360).step_by(45) {
        for (spread, height, rotation) in [(0.0, None, 0.0), (0.04, None, 20.0), (0.2, Some(500.0), 0.0)] {
            let source = Source::Sun { travel: crate::geometry::direction(degrees as f32), spread, slope: 1.0 };
            let mut scene = Scene::default();
            let id = scene.add_occluder(Occluder { height, rotation, ..Occluder::new(Shape::Tiles(grid.clone())) });
            let tracer = Tracer::new(source, patch.bounds(), patch.texel, all_of(&scene, |_| true));
            let mut texels = vec![Vec3::ZERO; patch.len()];
            tracer.raster(&patch, Bounds::EVERYTHING, |index, _, visibility| texels[index] = visibility);
            // A tracer for the whole grid culls nothing.
            let whole = scene.casters[id.unwrap()].body.bounds;
            let complete = Tracer::new(source, whole, patch.texel, all_of(&scene, |_| true));
            patch.each(UVec2::ZERO, patch.size, |index, point| {
                let footprint = tracer::Footprint::new(source, patch.texel);
                let (expected, actual) = (complete.sample(0..complete.part_count(), point, footprint), texels[index]);
                assert!(actual.abs_diff_eq(expected, 1e-3), "{source:?} at {point}: {actual}, expected {expected}");
                lit_texel_count += usize::from(expected != Vec3::ZERO);
            });
        }
    }
    assert!((1000..5000).contains(&lit_texel_count), "{lit_texel_count} of 6144 texels are lit");
}

#[test]
fn skipping_blocks_changes_no_texel() {
    for seed in 0..100 {
        let (scene, source, _) = any_scene(seed);
        let patch = Patch { first: Vec2::splat(1.3), texel: 4.0, size: UVec2::new(80, 75) };
        let tracer = Tracer::new(source, patch.bounds(), patch.texel, all_of(&scene, |_| true));
        let mut texels = vec![Vec3::ZERO; patch.len()];
        tracer.raster(&patch, Bounds::EVERYTHING, |index, _, visibility| texels[index] = visibility);
        patch.each(UVec2::ZERO, patch.size, |index, point| {
            let alone =
                tracer.sample(0..tracer.part_count(), point, tracer::Footprint::new(tracer.source, patch.texel));
            assert!(
                texels[index].abs_diff_eq(alone, 1e-3),
                "seed {seed}, {source:?} at {point}: {}, not {alone}",
                texels[index]
            );
        });
    }
}

#[test]
fn a_hole_in_a_dark_solid_stays_dark() {
    let ring = |radius: f32| (0..7).map(|corner| Vec2::from_angle(corner as f32 * 0.9) * radius).collect();
    let (mut scene, shape) = (Scene::default(), Shape::Polygon { outline: ring(40.0), holes: vec![ring(15.0)] });
    scene.add_occluder(Occluder { self_shadow: true, ..Occluder::new(shape) }).unwrap();
    let patch = Patch { first: Vec2::splat(-19.0), texel: 2.0, size: UVec2::splat(20) };
    for travel in (0..60).map(|step| Vec2::from_angle(step as f32 * 0.1)) {
        let lamp = Source::Point { position: travel * 90.0, source_radius: 0.0, height: None };
        for source in [Source::Sun { travel, spread: 0.0, slope: 1.0 }, lamp] {
            let tracer = Tracer::new(source, patch.bounds(), patch.texel, all_of(&scene, |_| true));
            tracer.raster(&patch, Bounds::EVERYTHING, |_, at, seen| assert_eq!(seen, Vec3::ZERO, "{source:?} at {at}"));
        }
    }
}

#[test]
fn a_fan_holds_every_lit_point_and_little_else() {
    let (mut dark, mut dark_in_fan) = (0, 0);
    for seed in 0..400 {
        let (scene, source, mut random) = any_scene(seed);
        let Source::Point { position, source_radius, .. } = source else { continue };
        let source = Source::Point { position, source_radius, height: None };
        let opaque = || all_of(&scene, |occluder| !occluder.is_glass());
        let Source::Point { position, source_radius, .. } = fit_emitter(source, &opaque()) else { continue };
        let fan = fan(position, 200.0, source_radius, 2.0, opaque());
        let tracer = Tracer::new(source, Bounds::around(position, 200.0), 0.0, opaque());
        for _ in 0..1000 {
            let offset = Vec2::from_angle(random.f32() * 7.0) * random.f32() * 200.0;
            let (is_in_fan, seen) =
                (fan.is_empty() || ring_contains(&fan, offset), tracer.visibility(position + offset).x);
            assert!(is_in_fan || seen == 0.0, "seed {seed}, {source:?} lights {offset} by {seen}");
            dark += usize::from(seen == 0.0);
            dark_in_fan += usize::from(seen == 0.0 && is_in_fan);
        }
    }
    assert!(dark_in_fan * 3 < dark, "{dark_in_fan} of {dark} dark points are in fans");
}
