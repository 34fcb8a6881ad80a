//! Work and memory follow what is in view. These count; they never time.

use umbra2d::glam::{Vec2, uvec2, vec2};
use umbra2d::wgpu::Backends;
use umbra2d::{
    Bake, Camera, Content, Headless, Light, LightMode, Motion, Occluder, Orbit, Scene, ShadowMode, Shape, Sprite,
    SpriteLighting, Stats, TileGrid,
};

use crate::support::{
    BACKENDS, Tolerance, assert_same, camera, fixed, gpu, gpus, lamp, open, pixels, rect, scene, with,
};

/// The work of a frame that follows a small move of the camera.
fn work(scene: &Scene, camera: &Camera) -> Stats {
    let (mut gpu, mut bake) = (gpu(), Bake::default());
    for step in [0.0, 0.5] {
        gpu.render(scene, &mut bake, &Camera { center: camera.center + step, ..*camera }, Content::Light).unwrap();
    }
    gpu.stats()
}

fn counts(stats: Stats) -> [u64; 5] {
    [stats.lights.into(), stats.wedges.into(), stats.triangles.into(), stats.draws.into(), stats.uploaded_bytes]
}

#[test]
fn baked_lights_cost_a_frame_nothing() {
    let light =
        |index: u32| Light { mode: LightMode::Baked, ..lamp((index % 25 * 6) as f32, (index / 25 * 6) as f32, 30.0) };
    let [one, many] =
        [1, 500].map(|count| work(&scene((0..count).map(light), [fixed(rect(9.0, 9.0, 9.0, 9.0))]), &camera()));
    assert_eq!(counts(one), counts(many));
    assert_eq!((many.lights, many.wedges), (0, 0));
}

#[test]
fn cost_follows_the_edges_near_the_lights_in_view() {
    let lights = || pixels(uvec2(10, 10)).map(|at| lamp(at.x as f32 * 160.0 + 88.0, at.y as f32 * 160.0 + 56.0, 40.0));
    let boxes =
        |side| pixels(uvec2(side, side)).map(|at| rect(at.x as f32 * 32.0, at.y as f32 * 32.0, 16.0, 16.0)).collect();
    let grid = |side: u32| {
        let grid = TileGrid::from_fn(Vec2::ZERO, Vec2::splat(16.0), uvec2(side, side) * 2, |at| (at.x | at.y) % 2 == 0);
        vec![Occluder::new(Shape::Tiles(grid))]
    };
    for (near, all) in [(boxes(5), boxes(100)), (grid(5), grid(100))] {
        let [near, all] = [scene(lights().take(1), near), scene(lights(), all)].map(|scene| work(&scene, &camera()));
        assert_eq!(counts(near), counts(all));
        assert!(all.lights == 1 && (4..=24).contains(&all.wedges), "{all:?}");
    }
}

#[test]
fn a_huge_light_costs_what_the_view_holds() {
    let boxes =
        || pixels(uvec2(100, 100)).map(|at| rect(at.x as f32 * 200.0 - 9900.0, at.y as f32 * 200.0 - 9930.0, 9.0, 9.0));
    for mode in [LightMode::Realtime, LightMode::Mixed, LightMode::Baked] {
        let huge = scene([Light { mode, ..lamp(70.0, 55.0, 100_000.0) }], boxes().map(fixed));
        let stats = work(&huge, &camera());
        assert!(stats.wedges <= 2 && stats.uploaded_bytes < 200_000, "{mode:?}: {stats:?}");
        let mut bake = Bake::default();
        bake.update(&huge, &[camera()]);
        assert!(bake.memory() < 2 << 20, "{mode:?}: {bake:?}");
    }
}

#[test]
fn a_small_crate_or_circle_is_one_wedge() {
    let light = Light { source_radius: 8.0, ..lamp(10.0, 60.0, 150.0) };
    for occluder in [rect(70.0, 57.0, 6.0, 6.0), Occluder::circle(vec2(70.0, 60.0), 3.0)] {
        assert_eq!(work(&scene([light.clone()], [occluder]), &camera()).wedges, 1);
    }
}

#[test]
fn an_unchanged_frame_extrudes_and_uploads_nothing() {
    let lights =
        [LightMode::Realtime, LightMode::Mixed, LightMode::Baked].map(|mode| Light { mode, ..lamp(30.0, 50.0, 200.0) });
    let mut scene = scene(lights, [fixed(rect(70.0, 30.0, 9.0, 20.0)), rect(60.0, 70.0, 9.0, 9.0)]);
    for mut gpu in gpus() {
        let mut bake = Bake::default();
        let first = gpu.render(&scene, &mut bake, &camera(), Content::Final).unwrap();
        assert!(gpu.stats().wedges > 0 && gpu.stats().uploaded_bytes > 0);
        for frame in 1..4 {
            scene.set_time(frame.into()).unwrap();
            let again = gpu.render(&scene, &mut bake, &camera(), Content::Final).unwrap();
            assert_same(&first, &again, Tolerance::EXACT, "again");
            assert_eq!((gpu.stats().wedges, gpu.stats().uploaded_bytes), (0, 0), "{gpu}, frame {frame}");
        }
    }
}

#[test]
fn a_steady_frame_allocates_for_its_passes_and_not_for_what_moves() {
    let allocations = |count: u32| {
        let (mut rng, mut bake, mut gpu) = (fastrand::Rng::with_seed(4), Bake::default(), gpu());
        let motion = Motion { orbit: Some(Orbit { radius: 3.0, period: 4.0, phase: 0.0 }), ..Motion::default() };
        let lights = [LightMode::Mixed, LightMode::Baked].map(|mode| Light { mode, ..lamp(20.0, 20.0, 200.0) });
        let mut scene = scene(lights, [fixed(rect(40.0, 30.0, 9.0, 9.0))]);
        for _ in 0..count {
            let place = vec2(rng.f32() * 90.0 + 60.0, rng.f32() * 110.0);
            scene.add_occluder(Occluder { motion: motion.clone(), ..rect(place.x, place.y, 2.0, 2.0) }).unwrap();
            let sprite = Sprite::new(None, place, Vec2::splat(4.0));
            scene.add_sprite(Sprite { lighting: SpriteLighting::Probe, motion: motion.clone(), ..sprite }).unwrap();
        }
        let mut frame = |time: u32| {
            let mut commands = None;
            let counted = allocation_counter::measure(|| {
                scene.set_time(time.into()).unwrap();
                commands = Some(gpu.record(&scene, &mut bake, &camera()).unwrap());
            });
            gpu.finish(commands.unwrap()).unwrap();
            counted.count_total
        };
        // The motion repeats, so the last frame needs no more room than an earlier one.
        (0..13).map(&mut frame).last().unwrap()
    };
    // wgpu allocates for each pass and upload, of which the larger scene has a few more.
    let [few, many] = [4, 400].map(allocations);
    assert!(many <= few + 16, "{few} allocations for 4 of each, but {many} for 400");
}

fn random_light(rng: &mut fastrand::Rng) -> Light {
    let mode = rng.choice([LightMode::Realtime, LightMode::Realtime, LightMode::Mixed, LightMode::Baked]).unwrap();
    Light {
        mode,
        source_radius: f32::from(rng.u8(0..3)),
        ..lamp(rng.f32() * 32.0 + 40.0, rng.f32() * 32.0 + 40.0, 20.0)
    }
}

fn random_box(rng: &mut fastrand::Rng) -> Occluder {
    Occluder { is_static: rng.bool(), ..rect(rng.f32() * 32.0 + 40.0, rng.f32() * 32.0 + 40.0, 3.0, 3.0) }
}

fn small_frame(gpu: &mut Headless, scene: &Scene, bake: &mut Bake) {
    let commands = gpu.record(scene, bake, &Camera::new(uvec2(32, 32), vec2(56.0, 56.0))).unwrap();
    gpu.finish(commands).unwrap();
}

/// Fails if `count` steps, after a fifth as many to warm up, leave more memory in use than they found.
fn assert_flat<State>(
    backends: &[Backends],
    count: u32,
    start: fn() -> State,
    step: fn(&mut State, &mut Headless, &mut fastrand::Rng),
) {
    /// Room for buffers that double when a frame needs more than any before it.
    const SLACK: i64 = 64 << 10;
    // Allocations are counted for one thread, so the bake must work on that one too.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for &backend in backends {
        pool.install(|| {
            let (mut gpu, mut state, mut rng) = (open(backend), start(), fastrand::Rng::with_seed(1));
            // OpenGL has no report, but its objects have a CPU side too.
            let on_gpu =
                |gpu: &Headless| gpu.device().0.generate_allocator_report().map(|it| it.total_allocated_bytes as i64);
            (0..(count / 5).max(100)).for_each(|_| step(&mut state, &mut gpu, &mut rng));
            let before = on_gpu(&gpu);
            let cpu = allocation_counter::measure(|| (0..count).for_each(|_| step(&mut state, &mut gpu, &mut rng)));
            let (cpu, gpu) = (cpu.bytes_current, on_gpu(&gpu).zip(before).map(|(after, before)| after - before));
            println!("{backend:?}: {count} steps added {cpu} bytes on the CPU and {gpu:?} on the GPU");
            assert!(cpu <= SLACK && gpu.is_none_or(|gpu| gpu <= SLACK), "{backend:?}: CPU {cpu}, GPU {gpu:?} bytes");
        });
    }
}

fn busy_scene(rng: &mut fastrand::Rng) -> Scene {
    let lights =
        [LightMode::Mixed, LightMode::Baked, LightMode::Realtime].map(|mode| Light { mode, ..random_light(rng) });
    with(&scene(lights, (0..8).map(|_| random_box(rng))), |settings| {
        // The derived resolution would change with the boxes, and the number of pages with it.
        (settings.shadows.mode, settings.bake.resolution) = (ShadowMode::Shadowmask, 0.5);
    })
}

#[test]
fn loading_and_dropping_scenes_keeps_memory_flat() {
    assert_flat(&BACKENDS[..1], 1000, || (), |(), gpu, rng| small_frame(gpu, &busy_scene(rng), &mut Bake::default()));
}

fn assert_flat_under_churn(frames: u32) {
    let start = || (busy_scene(&mut fastrand::Rng::with_seed(2)), Bake::default());
    assert_flat(BACKENDS, frames, start, |(scene, bake), gpu, rng| {
        let (light, old) = scene.lights().nth(rng.usize(..3)).map(|(id, light)| (id, light.mode)).unwrap();
        let wall = scene.occluders().nth(rng.usize(..8)).unwrap().0;
        scene.remove_light(light).unwrap();
        scene.remove_occluder(wall).unwrap();
        scene.add_light(Light { mode: old, ..random_light(rng) }).unwrap();
        scene.add_occluder(random_box(rng)).unwrap();
        small_frame(gpu, scene, bake);
    });
}

#[test]
fn memory_stays_flat_as_things_come_and_go() {
    assert_flat_under_churn(300);
}

#[test]
#[ignore = "long"]
fn memory_stays_flat_over_20_000_frames() {
    assert_flat_under_churn(20_000);
}
