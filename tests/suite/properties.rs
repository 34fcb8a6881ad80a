//! What holds for random scenes. `UMBRA2D_SCENES` sets how many each test tries, from each seed in `UMBRA2D_SEED`.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use fastrand::Rng;
use umbra2d::glam::{UVec2, Vec2, Vec3, vec2};
use umbra2d::{Bake, Bounds, Content, Falloff, Image, Light, LightMode, LightShape, Occluder, Shape};

use crate::judge::{Judge, Verdict, faults, on_each_gpu};
use crate::random_scene::{Sketch, between, light, occluder, point, star};
use crate::reference::{Reference, world_point};
use crate::support::{BACKENDS, Tolerance, distance, gpus, keep_failure, open, paint, pixels, scene, test_name};

/// Checks a sketch from each seed, and from those that once `found` a fault. `check` also gets more
/// randomness, and a name for its pictures.
fn for_all(usual_count: u64, found: &[u64], check: impl Fn(&Sketch, &mut Rng, &str) -> Result<(), String>) {
    for_all_of(Sketch::random, usual_count, found, check);
}

/// The same, for the sketches that `make` makes.
fn for_all_of(
    make: fn(&mut Rng) -> Sketch,
    usual_count: u64,
    found: &[u64],
    check: impl Fn(&Sketch, &mut Rng, &str) -> Result<(), String>,
) {
    let count = std::env::var("UMBRA2D_SCENES").map_or(usual_count, |text| text.parse().unwrap());
    let asked = std::env::var("UMBRA2D_SEED").ok();
    let firsts = asked.as_deref().unwrap_or("0").split_whitespace().map(|first| first.parse().unwrap());
    let mut failed = Vec::new();
    for seed in firsts.flat_map(|first| first..first + count).chain(found.iter().copied().filter(|_| asked.is_none())) {
        let (mut rng, name) = (Rng::with_seed(seed), format!("{}-{seed}", test_name()));
        let sketch = make(&mut rng);
        let run = |sketch: &Sketch| check(sketch, &mut rng.clone(), &name);
        if run(&sketch).is_err() {
            let small = sketch.shrunk(|sketch| run(sketch).is_err());
            println!("UMBRA2D_SEED={seed}: {}\n{small:?}", run(&small).unwrap_err());
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "{} seeds fail: {failed:?}", failed.len());
}

fn compare(expected: &Image, actual: &Image, tolerance: Tolerance, name: &str) -> Result<(), String> {
    tolerance
        .check(expected, actual)
        .map_err(|fault| format!("{fault}; see {:?}", keep_failure(name, expected, actual)))
}

fn matches_the_reference(sketch: &Sketch, _: &mut Rng, name: &str) -> Result<(), String> {
    let scene = sketch.scene();
    let faults = faults(&scene, &sketch.camera, Verdict::bounds_for(&scene, &sketch.camera), name);
    faults.into_iter().next().map_or(Ok(()), Err)
}

#[test]
fn random_scenes_match_the_reference() {
    let found = [
        87, 202, 443, 489, 752, 875, 884, 889, 926, 2168, 2234, 2299, 2347, 2373, 2451, 2832, 2838, 3038, 3757, 5248,
        6502, 6867, 7372, 8394, 8792,
    ];
    for_all(60, &found, matches_the_reference);
}

#[test]
fn random_crowds_match_the_reference() {
    let crowd = |rng: &mut Rng| {
        let (mut crowd, size) = (Sketch::random(rng), between(rng, 0.2, 0.7));
        // Half of the crowds are opaque and of full height, so that all their blockers are plain.
        let is_plain = rng.bool();
        let shrink = |it: Occluder| Occluder { scale: it.scale * size, ..it };
        let simplify = |it: Occluder| if is_plain { Occluder { height: None, transmit: Vec3::ZERO, ..it } } else { it };
        crowd.occluders = (0..rng.u32(4..40)).map(|_| simplify(shrink(occluder(rng)))).collect();
        crowd.lights.iter_mut().for_each(|light| light.mode = LightMode::Realtime);
        crowd
    };
    for_all_of(crowd, 20, &[449, 738, 827], matches_the_reference);
}

#[test]
fn a_small_move_changes_the_image_no_more_than_it_changes_the_reference() {
    for_all(40, &[], |sketch, rng, name| {
        let mut before = sketch.clone();
        before.lights.iter_mut().for_each(|light| light.mode = LightMode::Realtime);
        let (mut after, step) = (before.clone(), Vec2::from_angle(between(rng, 0.0, 7.0)) * between(rng, 0.01, 0.3));
        // The choice is drawn as a fraction, so that it survives shrinking.
        let (lights, occluders) = (after.lights.len(), after.occluders.len());
        match (rng.f32() * (lights + occluders + 1) as f32) as usize {
            index if index < lights => after.lights[index].position += step,
            index if index < lights + occluders => after.occluders[index - lights].offset += step,
            _ => after.camera.center += step,
        }
        let scenes = [before.scene(), after.scene()];
        let judges = [Judge::new(&scenes[0], &before.camera), Judge::new(&scenes[1], &after.camera)];
        gpus().try_for_each(|mut gpu| {
            let images = [gpu.light(&scenes[0], &before.camera), gpu.light(&scenes[1], &after.camera)];
            let is_jump = |&at: &UVec2| {
                let change = distance(images[0].pixel(at), images[1].pixel(at));
                let limit = distance(judges[0].expected.pixel(at), judges[1].expected.pixel(at)).saturating_add(4);
                change > limit && f64::from(change) > Judge::measure_change(&judges, at) + 4.0
            };
            pixels(before.camera.size).find(is_jump).map_or(Ok(()), |at| {
                Err(format!("{gpu}: {at} jumps; see {:?}", keep_failure(name, &images[0], &images[1])))
            })
        })
    });
}

#[test]
fn a_closed_room_lets_no_light_out() {
    for_all(60, &[691, 1509, 2730, 8809, 10_828, 12_765, 24_395, 24_501, 34_438], |sketch, rng, name| {
        let corners = star(rng, 22.0, 40.0);
        let ends = corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
        let thickness = between(rng, 1.01, 1.2);
        let mut outside: Vec<_> = corners.iter().map(|&corner| corner * thickness).collect();
        let walls: Vec<_> = match rng.u32(..4) {
            0 => vec![Occluder::new(Shape::Polygon { outline: outside.clone(), holes: vec![corners.clone()] })],
            1 => ends.map(|(a, b)| Occluder::polygon([a, b, b * thickness, a * thickness])).collect(),
            2 => ends.map(|(a, b)| Occluder::line([a, b])).collect(),
            _ => vec![Occluder::line(corners.iter().chain(&corners[..1]).copied())],
        };
        if matches!(walls[0].shape, Shape::Line { .. }) {
            outside.clone_from(&corners);
        }
        // Moving walls hold only the lights whose shadows are live everywhere.
        let is_static = rng.bool();
        let mut room = sketch.clone();
        room.occluders.extend(walls.into_iter().map(|wall| Occluder { is_static, ..wall }));
        room.settings.ambient = Vec3::ZERO;
        room.settings.shadows.distance = room.settings.shadows.distance.filter(|_| is_static);
        room.lights.retain(|light| !light.is_sun() && (is_static || light.mode != LightMode::Baked));
        for light in &mut room.lights {
            let position = corners[0].lerp(corners[1], light.color.x * 0.9) * (light.color.y * 1.1).min(0.999);
            *light = Light { position, intensity: 1000.0, shadow_strength: 1.0, fade_out: false, ..light.clone() };
        }
        let (floor, camera) = (scene([], [Occluder::polygon(outside)]), room.camera);
        let floor = Reference::new(&floor, &camera);
        on_each_gpu(&room.scene(), &camera).into_iter().try_for_each(|(_, image)| {
            let is_outside = |x, y| floor.is_open_floor(world_point(&camera, x, y), 0.02);
            let expected =
                paint(camera.size, |at| if is_outside(at.x, at.y) { [0, 0, 0, 255] } else { image.pixel(at) });
            compare(&expected, &image, Tolerance::EXACT, name).map_err(|fault| format!("{fault}\n{room:?}"))
        })
    });
}

#[test]
fn moving_turning_or_scaling_scene_and_camera_together_changes_nothing() {
    for_all(40, &[], |sketch, rng, name| {
        // A bake's texels lie along the world's axes, so with a bake only quarter turns change nothing.
        let is_live = sketch.lights.iter().all(|light| light.mode == LightMode::Realtime);
        let degrees = if is_live { between(rng, 0.0, 360.0) } else { 90.0 * f32::from(rng.u8(..4)) };
        let scale = 2f32.powf(between(rng, -6.0, 10.0));
        let shift = point(rng, 300.0) * scale;
        let (mut sketch, mut moved) = (sketch.clone(), sketch.transformed(scale, degrees, shift));
        sketch.settings.world = Some(Bounds::around(Vec2::ZERO, 128.0));
        moved.settings.world = Some(Bounds::around(shift, 128.0 * scale));
        gpus().try_for_each(|mut gpu| {
            let expected = gpu.light(&sketch.scene(), &sketch.camera);
            compare(&expected, &gpu.light(&moved.scene(), &moved.camera), Tolerance::MOVED, name)
        })
    });
}

#[test]
fn the_order_of_lights_and_occluders_changes_nothing() {
    for_all(30, &[], |sketch, rng, name| {
        let mut shuffled = sketch.clone();
        rng.shuffle(&mut shuffled.lights);
        rng.shuffle(&mut shuffled.occluders);
        gpus().try_for_each(|mut gpu| {
            let expected = gpu.light(&sketch.scene(), &sketch.camera);
            compare(&expected, &gpu.light(&shuffled.scene(), &sketch.camera), Tolerance::ROUNDING, name)
        })
    });
}

#[test]
fn any_series_of_edits_draws_as_a_fresh_scene() {
    for_all(20, &[], |sketch, rng, name| {
        let seed = rng.u64(..);
        gpus().try_for_each(|mut gpu| {
            let (mut scene, mut camera, mut bake) = (sketch.scene(), sketch.camera, Bake::default());
            let rng = &mut Rng::with_seed(seed);
            for _ in 0..10 {
                if rng.bool() {
                    gpu.render(&scene, &mut bake, &camera, Content::Light).unwrap();
                } else if rng.bool() {
                    bake.stream(&scene, &[camera]);
                }
                let lights: Vec<_> = scene.lights().map(|(id, _)| id).collect();
                let walls: Vec<_> = scene.occluders().map(|(id, _)| id).collect();
                match (rng.u32(..11), rng.choice(lights), rng.choice(walls)) {
                    (0, Some(id), _) => scene.remove_light(id).map(drop),
                    (1, Some(id), _) => scene.move_light(id, point(rng, 50.0) + 0.02),
                    (2, Some(id), _) => scene.edit_light(id, |it| *it = light(rng, true)),
                    (3, Some(id), _) => scene.edit_light(id, |it| it.color = Vec3::splat(rng.f32())),
                    (4, _, Some(id)) => scene.remove_occluder(id).map(drop),
                    (5, _, Some(id)) => scene.move_occluder(id, point(rng, 40.0), between(rng, 0.0, 90.0)),
                    (6, _, Some(id)) => scene.edit_occluder(id, |it| it.is_static = !it.is_static),
                    (7, ..) => scene.edit_settings(|it| it.shadows = Sketch::random(rng).settings.shadows),
                    (8, ..) => scene.add_light(light(rng, false)).map(drop),
                    _ => scene.add_occluder(occluder(rng)).map(drop),
                }
                .unwrap();
                camera.center = vec2(rng.f32(), rng.f32()) * 20.0;
            }
            let image = gpu.render(&scene, &mut bake, &camera, Content::Light).unwrap();
            let fresh = Sketch {
                lights: scene.lights().map(|(_, light)| light.clone()).collect(),
                occluders: scene.occluders().map(|(_, occluder)| occluder.clone()).collect(),
                settings: scene.settings().clone(),
                camera,
            };
            compare(&gpu.light(&fresh.scene(), &camera), &image, Tolerance::ROUNDING, name)
        })
    });
}

/// The sketch with a world to bake, and sometimes bounce light.
fn for_baking(sketch: &Sketch, rng: &mut Rng) -> Sketch {
    let mut sketch = sketch.clone();
    (sketch.settings.world, sketch.settings.bake.bounces) = (Some(Bounds::around(Vec2::ZERO, 70.0)), rng.u32(..2));
    sketch
        .lights
        .iter_mut()
        .take(1)
        .for_each(|light| light.mode = rng.choice([LightMode::Mixed, LightMode::Baked]).unwrap());
    sketch
}

#[cfg(feature = "files")]
#[test]
fn a_stored_bake_draws_as_a_fresh_one() {
    for_all(8, &[], |sketch, rng, name| {
        let (sketch, folder) = (for_baking(sketch, rng), tempfile::tempdir().unwrap());
        let file = folder.path().join("scene.toml");
        umbra2d::files::write_bake(&file, &sketch.scene(), |_, _| {}).unwrap();
        gpus().try_for_each(|mut gpu| {
            let mut stored = umbra2d::files::open_bake(&file);
            let image = gpu.render(&sketch.scene(), &mut stored, &sketch.camera, Content::Light).unwrap();
            compare(&gpu.light(&sketch.scene(), &sketch.camera), &image, Tolerance::ROUNDING, name)
        })
    });
}

#[test]
fn the_number_of_threads_changes_nothing() {
    // Each count has a pool for the bake, and a renderer with that many threads for the frame.
    let renderers = [1, 5].map(|count| {
        let mut headless = open(BACKENDS[0]);
        headless.renderer().set_thread_count(NonZeroUsize::new(count));
        (rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap(), Mutex::new(headless))
    });
    for_all(8, &[], |sketch, rng, name| {
        let mut sketch = for_baking(sketch, rng);
        let line = LightShape::Line(vec![vec2(-20.0, 0.0), vec2(20.0, 5.0)]);
        sketch.lights.extend((0..9).map(|_| Light { intensity: 0.2, ..light(rng, true) }));
        sketch.lights.push(Light {
            shape: line,
            falloff: Falloff::Constant,
            intensity: 0.1,
            ..Light::point(Vec2::ZERO, 25.0)
        });
        let [one, many] = renderers.each_ref().map(|(pool, headless)| {
            let (scene, mut bake) = (sketch.scene(), Bake::default());
            pool.install(|| headless.lock().unwrap().render(&scene, &mut bake, &sketch.camera, Content::Light).unwrap())
        });
        compare(&one, &many, Tolerance::EXACT, name)
    });
}
