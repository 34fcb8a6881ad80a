//! Bounce light, against a path tracer that shares no code with the bake.

use std::f32::consts::{PI, TAU};

use umbra2d::glam::{Vec2, Vec3, vec2};
use umbra2d::{Bake, Camera, Layers, Light, LightMeter, LightMode, Occluder, Scene};

use crate::baking::{baked, lamp, light_at, view, wall};
use crate::support::{fixed, rect, scene};

/// How far bounce light travels at the default resolution.
const RANGE: f32 = 240.0;

struct Block {
    min: Vec2,
    max: Vec2,
    albedo: Vec3,
    emission: Vec3,
}

struct World {
    blocks: Vec<Block>,
    light: Light,
}

impl World {
    /// Two rooms with a door between them, a red wall, a pillar and a glowing crate.
    fn new() -> Self {
        let block = |x: f32, y: f32, width: f32, height: f32| Block {
            min: vec2(x, y),
            max: vec2(x + width, y + height),
            albedo: Vec3::splat(0.7),
            emission: Vec3::ZERO,
        };
        let blocks = vec![
            block(0.0, 0.0, 400.0, 10.0),
            block(0.0, 290.0, 400.0, 10.0),
            Block { albedo: Vec3::new(0.9, 0.05, 0.05), ..block(0.0, 10.0, 10.0, 280.0) },
            block(390.0, 10.0, 10.0, 280.0),
            block(200.0, 10.0, 10.0, 190.0),
            block(90.0, 170.0, 30.0, 30.0),
            Block { emission: Vec3::new(0.2, 1.0, 2.0), ..block(300.0, 80.0, 24.0, 16.0) },
        ];
        Self { blocks, light: Light { intensity: 3.0, ..lamp(LightMode::Mixed, 80.0, 90.0, 300.0) } }
    }

    fn scene(&self, bounces: u32) -> Scene {
        let mut scene = Scene::default();
        scene.edit_settings(|settings| settings.bake.bounces = bounces).unwrap();
        scene.add_light(self.light.clone()).unwrap();
        for &Block { min, max, albedo, emission } in &self.blocks {
            scene
                .add_occluder(Occluder { is_static: true, albedo, emission, ..Occluder::rect(min, max - min) })
                .unwrap();
        }
        scene
    }

    /// The distance to the first block along a ray, its normal there, and the block.
    fn hit(&self, from: Vec2, ray: Vec2) -> Option<(f32, Vec2, &Block)> {
        let hits = self.blocks.iter().filter_map(|block| {
            let (a, b) = ((block.min - from) / ray, (block.max - from) / ray);
            let (enter, leave) = (a.min(b), a.max(b).min_element());
            let normal = if enter.x > enter.y { vec2(-ray.x.signum(), 0.0) } else { vec2(0.0, -ray.y.signum()) };
            (0.0..=leave).contains(&enter.max_element()).then_some((enter.max_element(), normal, block))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The light that arrives along one ray.
    fn follow(&self, from: Vec2, ray: Vec2, bounces: u32, random: &mut fastrand::Rng) -> Vec3 {
        let Some((distance, normal, block)) = self.hit(from, ray).filter(|hit| hit.0 < RANGE) else {
            return Vec3::ZERO;
        };
        let (point, mut leaving) = (from + ray * distance + normal * 0.01, block.emission);
        if bounces > 0 {
            let (towards, away) = (self.light.position - point).normalize_and_length();
            let is_lit = self.hit(point, towards).is_none_or(|hit| hit.0 > away);
            let direct =
                f32::from(is_lit) * towards.dot(normal).max(0.0) * (1.0 - away / self.light.radius).max(0.0).powi(2);
            let onwards = Vec2::from_angle((random.f32() * 2.0 - 1.0).asin()).rotate(normal);
            leaving +=
                block.albedo * (direct * self.light.intensity + self.follow(point, onwards, bounces - 1, random));
        }
        leaving * (1.0 - (distance / RANGE).powi(2)).powi(2)
    }

    fn indirect(&self, point: Vec2, bounces: u32, random: &mut fastrand::Rng) -> Vec3 {
        const PATHS: usize = 3000;
        let path =
            |index| self.follow(point, Vec2::from_angle((index as f32 + 0.5) / PATHS as f32 * TAU), bounces, random);
        (0..PATHS).map(path).sum::<Vec3>() / PATHS as f32
    }
}

#[test]
fn bounce_light_agrees_with_path_tracing() {
    let (world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    for bounces in [0, 1, 3] {
        let scene = world.scene(bounces);
        let (bake, mut errors, mut brightest) = (baked(&scene, 400), Vec::new(), 0.0f32);
        while errors.len() < 150 {
            let point = vec2(random.f32() * 400.0, random.f32() * 300.0);
            if world.blocks.iter().all(|block| point.clamp(block.min, block.max).distance(point) > 2.0) {
                let expected = world.indirect(point, bounces, &mut random);
                errors.push(
                    (light_at(&scene, &bake, point) - scene.light_at(point) - expected).abs().max_element() * 255.0,
                );
                brightest = brightest.max(expected.max_element());
            }
        }
        let (mean, worst) =
            (errors.iter().sum::<f32>() / errors.len() as f32, errors.iter().copied().fold(0.0, f32::max));
        println!("{bounces} bounces: mean error {mean:.2}/255, worst {worst:.2}/255, brightest {brightest:.2}");
        assert!(mean < 1.0 && worst < 5.0 && brightest > 0.2);
    }
}

#[test]
fn a_red_wall_tints_the_floor_and_light_turns_corners() {
    let scene = World::new().scene(1);
    let bake = baked(&scene, 400);
    let indirect = |point| light_at(&scene, &bake, point) - scene.light_at(point);
    assert!(indirect(vec2(20.0, 90.0)).x > 2.0 * indirect(vec2(20.0, 90.0)).y);
    assert!(scene.light_at(vec2(110.0, 215.0)) == Vec3::ZERO && indirect(vec2(110.0, 215.0)).x > 0.02);
}

#[test]
fn bounce_light_is_smooth_across_pages() {
    let scene = World::new().scene(2);
    let bake = baked(&scene, 400);
    let (mut with, mut without) = (LightMeter::new(&scene).with_bake(&bake), LightMeter::new(&scene));
    let row: Vec<_> = (12..188)
        .map(|x| vec2(x as f32 * 2.0 + 1.0, 255.0))
        .map(|at| with.light_at(at).x - without.light_at(at).x)
        .collect();
    let roughest = row.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f32::max);
    assert!(roughest < 0.5 / 255.0 && row[0] > 0.02, "{roughest}");
}

#[test]
fn a_sealed_room_stays_exactly_dark() {
    for (thickness, shift) in [(0.0, 0.0), (0.3, 0.0), (1.0, 0.0), (12.0, 0.0), (0.5, 100_000.0), (12.0, 100_000.0)] {
        let (mut scene, low) = (Scene::default(), 201.0 + shift);
        scene.edit_settings(|settings| settings.bake.bounces = 3).unwrap();
        let high = low + 99.0;
        if thickness == 0.0 {
            let ring = [vec2(low, low), vec2(high, low), vec2(high, high), vec2(low, high), vec2(low, low)];
            scene.add_occluder(fixed(Occluder::line(ring))).unwrap();
        } else {
            // The long walls are lit right up to where the short ones meet them.
            [low - thickness, high].into_iter().for_each(|y| _ = wall(&mut scene, low - 80.0, y, 260.0, thickness));
            [low - thickness, high]
                .into_iter()
                .for_each(|x| _ = wall(&mut scene, x, low - thickness / 2.0, thickness, 99.0 + thickness));
        }
        wall(&mut scene, low - 120.0, low - 100.0, 10.0, 300.0);
        for (x, y) in [(-30.0, 40.0), (130.0, 60.0), (-20.0, -40.0), (50.0, 140.0)] {
            scene
                .add_light(Light {
                    intensity: 1000.0,
                    source_radius: 5.0,
                    ..lamp(LightMode::Mixed, low + x, low + y, 300.0)
                })
                .unwrap();
        }
        let mut bake = Bake::default();
        bake.update(&scene, &[Camera { center: Vec2::splat(low), ..view(300) }]);
        let mut meter = LightMeter::new(&scene).with_bake(&bake);
        for point in
            (0..100 * 100).map(|index| low + 0.1 + vec2((index % 100) as f32, (index / 100) as f32) * 98.8 / 99.0)
        {
            assert_eq!(
                (meter.light_at(point), meter.probe_light_on(point, 0)),
                (Vec3::ZERO, Vec3::ZERO),
                "{thickness} thick, at {point}"
            );
        }
        let outside = vec2(low - 50.0, low + 50.0);
        assert!(meter.light_at(outside).x > scene.light_at(outside).x + 1.0);
    }
}

#[test]
fn a_wall_that_crosses_another_at_a_slant_carries_no_bounce_light_through() {
    for degrees in [3.0f32, 10.0, 25.0] {
        let (middle, slant) = (vec2(100.3, 100.0), Vec2::from_angle(degrees.to_radians()) * 30.0);
        let walls = [[vec2(-500.0, 100.0), vec2(700.0, 100.0)], [middle - slant, middle + slant]];
        let light = |x| Light { intensity: 1000.0, ..lamp(LightMode::Mixed, x, 40.0, 300.0) };
        let mut scene = scene([light(20.0), light(180.0)], walls.map(Occluder::line).map(fixed));
        scene.edit_settings(|settings| settings.bake.bounces = 2).unwrap();
        let bake = baked(&scene, 200);
        for point in (0..200 * 20).map(|index| vec2((index % 200) as f32, 100.1 + (index / 200) as f32)) {
            assert_eq!(light_at(&scene, &bake, point), Vec3::ZERO, "{degrees} degrees, at {point}");
        }
    }
}

#[test]
fn bounce_light_stays_out_of_the_notch_between_two_thin_slanted_walls() {
    let arms = [vec2(-400.0, 300.0), vec2(400.0, 300.0)];
    for tip in (0..25).map(|step| vec2((step % 5) as f32, (step / 5) as f32) * 0.4 + 100.0) {
        let up = vec2(0.0, -0.3);
        let walls = arms.map(|arm| fixed(Occluder::polygon([tip, tip + arm, tip + arm + up, tip + up])));
        let scene = scene([], walls.into_iter().chain([glowing(rect(60.0, 60.0, 80.0, 10.0))]));
        let bake = baked(&scene, 200);
        assert!(light_at(&scene, &bake, tip - 6.0).x > 0.1);
        for point in
            arms.into_iter().flat_map(|arm| (0..20).map(move |step| tip + arm * step as f32 / 2000.0 - up / 4.0))
        {
            assert_eq!(light_at(&scene, &bake, point), Vec3::ZERO, "at {point}, under {tip}");
        }
    }
}

#[test]
fn occluders_that_a_light_ignores_do_not_touch_its_bounce() {
    let mut world = World::new();
    world.light.layers = Layers::of([0]);
    let glowing = world.scene(2);
    world.blocks.pop();
    let other = Light { intensity: 2.0, ..lamp(LightMode::Mixed, 300.0, 200.0, 200.0) };
    let add = |scene: &mut Scene, min: Vec2, size: Vec2| {
        scene.add_occluder(Occluder { is_static: true, layer: 3, ..Occluder::rect(min, size) }).unwrap();
    };
    let indirect = |scene: &Scene| {
        let bake = baked(scene, 400);
        let points = (0..400).map(|index| vec2((index % 20) as f32 * 19.0 + 15.0, (index / 20) as f32 * 14.0 + 15.0));
        points.map(|point| light_at(scene, &bake, point) - scene.light_at(point)).collect::<Vec<_>>()
    };
    let assert_sum = |whole: &Scene, parts: [&Scene; 2]| {
        let [first, second] = parts.map(indirect);
        for ((whole, first), second) in indirect(whole).into_iter().zip(&first).zip(second) {
            assert!(whole.abs_diff_eq(first + second, 2.0 / 255.0), "{whole}, not {first} + {second}");
        }
        assert!(first.iter().any(|light| light.x > 0.1));
    };
    // A roof, and a screen across the room.
    for (min, size) in [(Vec2::splat(-900.0), Vec2::splat(2000.0)), (vec2(40.0, 0.0), vec2(6.0, 300.0))] {
        let (mut both, mut rest) = (world.scene(2), glowing.clone());
        add(&mut both, min, size);
        assert_sum(&both, [&world.scene(2), &Scene::default()]);
        // A light that they do block, and a glowing crate, are each counted once.
        add(&mut rest, min, size);
        let ignoring = rest.lights().next().unwrap().0;
        rest.add_light(other.clone()).unwrap();
        let (whole, mut alone) = (rest.clone(), glowing.clone());
        rest.remove_light(ignoring).unwrap();
        for (id, _) in glowing.occluders() {
            alone.edit_occluder(id, |occluder| occluder.emission = Vec3::ZERO).unwrap();
        }
        assert_sum(&whole, [&alone, &rest]);
    }
}

#[test]
fn lights_under_a_roof_that_they_ignore_get_their_own_channels() {
    let mut scene = Scene::default();
    let roof = Occluder::rect(Vec2::splat(-900.0), Vec2::splat(2000.0));
    scene.add_occluder(Occluder { is_static: true, layer: 3, ..roof }).unwrap();
    let light = |x| Light { layers: Layers::of([0]), ..lamp(LightMode::Mixed, x, 100.0, 100.0) };
    let [left, right] = [60.0, 140.0].map(|x| scene.add_light(light(x)).unwrap());
    let bake = baked(&scene, 200);
    assert_ne!(bake.channel(left), bake.channel(right));
}

#[test]
fn a_solid_that_covers_whole_pages_is_noticed() {
    let mut scene = World::new().scene(1);
    let mut bake = baked(&scene, 400);
    wall(&mut scene, -2000.0, -2000.0, 5000.0, 5000.0);
    bake.update(&scene, &[view(400)]);
    let point = vec2(20.0, 90.0);
    assert_eq!(light_at(&scene, &bake, point), light_at(&scene, &baked(&scene, 400), point));
}

#[test]
fn glass_tints_bounce_light_and_can_glow() {
    let mut scene = Scene::default();
    let slab = |x: f32| fixed(rect(x, -400.0, 10.0, 1000.0));
    scene.add_occluder(Occluder { emission: Vec3::new(1.0, 1.0, 0.0), ..slab(0.0) }).unwrap();
    scene.add_occluder(Occluder { transmit: Vec3::new(1.0, 0.25, 1.0), emission: Vec3::Z, ..slab(50.0) }).unwrap();
    let light = light_at(&scene, &baked(&scene, 200), vec2(80.0, 100.0));
    assert!(light.x > 0.1 && (light.y / light.x - 0.25).abs() < 0.01 && light.z > light.x, "{light}");
}

fn ring(center: Vec2, radius: f32) -> impl Iterator<Item = Vec2> {
    (0..=180).map(move |step| center + Vec2::from_angle((step % 180) as f32 / 180.0 * TAU) * radius)
}

fn glowing(occluder: Occluder) -> Occluder {
    Occluder { emission: Vec3::ONE, ..fixed(occluder) }
}

#[test]
fn indirect_light_is_even_all_round_a_curved_wall() {
    let center = vec2(99.0, 100.0);
    for radius in [6.0, 10.0, 25.0] {
        let room = glowing(Occluder::line(ring(center, 40.0)));
        let scene = scene([], [room, fixed(Occluder::circle(center, radius))]);
        let bake = baked(&scene, 200);
        // On the outline half the view glows. The floor that it takes its light from sees a little more.
        for point in ring(center, radius).chain(ring(center, radius - 0.7)) {
            let light = light_at(&scene, &bake, point).x;
            assert!((0.48..0.75).contains(&light), "radius {radius}: {light} at {point}");
        }
    }
}

#[test]
fn a_seam_between_two_walls_leaves_no_dark_speck() {
    let room = glowing(Occluder::line(ring(vec2(100.0, 100.0), 60.0)));
    let whole = scene([], [room.clone(), fixed(rect(70.0, 88.6, 60.0, 21.0))]);
    let expected = baked(&whole, 200);
    for seam in [100.0, 100.6, 101.0] {
        let halves = [rect(70.0, 88.6, seam - 70.0, 21.0), rect(seam, 88.6, 130.0 - seam, 21.0)].map(fixed);
        let cut = scene([], halves.into_iter().chain([room.clone()]));
        let bake = baked(&cut, 200);
        for point in (190..210).flat_map(|x| [88.6, 109.6].map(|y| vec2(x as f32 / 2.0, y))) {
            let (found, expected) = (light_at(&cut, &bake, point).x, light_at(&whole, &expected, point).x);
            assert!(expected > 0.4 && (found - expected).abs() < 1.0 / 255.0, "seam at {seam}: {found} at {point}");
        }
    }
}

#[test]
fn the_top_of_a_glowing_solid_is_as_bright_as_its_sides() {
    let (center, disc) = (vec2(100.0, 100.0), glowing(Occluder::circle(vec2(100.0, 100.0), 30.0)));
    let cases = [
        (vec![disc.clone()], 1.0, "a disc"),
        (vec![Occluder { transmit: Vec3::ONE, ..disc.clone() }], 1.0, "glass"),
        (vec![glowing(rect(60.0, 60.0, 40.3, 80.0)), glowing(rect(100.3, 60.0, 40.0, 80.0))], 1.0, "a seam"),
        (vec![glowing(rect(-2000.0, -2000.0, 4000.0, 4000.0))], 1.0, "a lake"),
        (vec![disc.clone(), fixed(rect(75.0, 75.0, 50.0, 50.0))], 0.0, "under a lid"),
        (vec![Occluder { self_shadow: true, ..disc.clone() }], 0.0, "dark inside"),
    ];
    // One bake serves all the scenes, so none may be shown a page of the one before.
    let mut bake = Bake::default();
    for (zoom, texel) in [(1.0, 2.0f32), (0.25, 4.0)] {
        for (occluders, expected, what) in cases.clone() {
            let scene = scene([], occluders);
            bake.update(&scene, &[Camera { zoom, ..view(200) }]);
            for point in ring(center, 12.0).chain([center]) {
                assert_eq!(light_at(&scene, &bake, point), Vec3::splat(expected), "{what} at {point}, zoom {zoom}");
            }
        }
        let scene = scene([], [disc.clone()]);
        bake.update(&scene, &[Camera { zoom, ..view(200) }]);
        // Filtering reaches a texel and a half onto the floor, where the disc fills this much of the view.
        let least = (30.0 / (30.0 + 1.5 * texel)).asin() / PI;
        for point in (24..=30).flat_map(|radius| ring(center, radius as f32)) {
            let light = light_at(&scene, &bake, point).x;
            assert!((least..=1.001).contains(&light), "the rim is {light} at {point}, zoom {zoom}");
        }
    }
}

#[test]
fn a_glowing_top_stays_behind_the_thin_wall_that_it_touches() {
    for x in [100.0, 100.6, 101.0, 101.7] {
        let screen = fixed(Occluder::line([vec2(x, -500.0), vec2(x, 700.0)]));
        let scene = scene([], [glowing(rect(x - 40.01, 60.0, 40.0, 80.0)), screen]);
        let bake = baked(&scene, 200);
        assert_eq!(light_at(&scene, &bake, vec2(x - 6.0, 100.0)), Vec3::ONE);
        for y in (100..300).map(|y| y as f32 / 2.0) {
            assert_eq!(light_at(&scene, &bake, vec2(x + 0.05, y)), Vec3::ZERO, "at {x}, {y}");
        }
    }
}
