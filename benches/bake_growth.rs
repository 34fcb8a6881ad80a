//! Times stored bakes at one size and at ten times that size: `cargo bench --bench bake_growth -- [CASE...]`
//!
//! It fails if a time grows by more than [`MAX_GROWTH`]. Each time is the shortest of three runs on one thread.

use std::error::Error;
use std::f32::consts::TAU;
use std::time::Instant;

use umbra2d::glam::{UVec2, Vec2, Vec3, vec2};
use umbra2d::{Bounds, Light, LightMode, LightShape, Occluder, Scene, Shape, TileGrid, files};

const MAX_GROWTH: f64 = 13.0;
const TILE_SIDE: f32 = 16.0;
const ROOM_SIZE: Vec2 = vec2(400.0, 300.0);

type SceneResult = Result<Scene, umbra2d::Error>;

/// A name, the smaller size in cells, corners or panes, and the scene for a size.
type Case = (&'static str, u32, fn(u32) -> SceneResult);

const CASES: &[Case] = &[
    ("soft-sun", 10_000, |cell_count| create_sunlit_grid(cell_count, 2.0, None)),
    ("large-soft-sun", 100_000, |cell_count| create_sunlit_grid(cell_count, 2.0, None)),
    ("large-hard-sun", 100_000, |cell_count| create_sunlit_grid(cell_count, 0.0, None)),
    ("large-low-walls", 100_000, |cell_count| create_sunlit_grid(cell_count, 2.0, Some(30.0))),
    ("star", 1000, |corner_count| create_star(corner_count, LightMode::Mixed)),
    ("baked-star", 1000, |corner_count| create_star(corner_count, LightMode::Baked)),
    ("glass-pile", 30, create_glass_pile),
];

fn main() -> Result<(), Box<dyn Error>> {
    let selected: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if let Some(unknown) = selected.iter().find(|name| CASES.iter().all(|case| case.0 != *name)) {
        return Err(format!("unknown case {unknown}").into());
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut failed = Vec::new();
    for &(name, size, create_scene) in CASES {
        if selected.is_empty() || selected.iter().any(|it| it == name) {
            let (small, large) = (time_bake(&create_scene(size)?)?, time_bake(&create_scene(size * 10)?)?);
            println!("{name:16} {size:7}: {small:7.3} s   10x: {large:7.3} s   growth: {:4.1}", large / small);
            failed.extend((large > small * MAX_GROWTH).then_some(name));
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("growth above {MAX_GROWTH}: {}", failed.join(", ")).into()) }
}

/// In seconds.
fn time_bake(scene: &Scene) -> Result<f64, Box<dyn Error>> {
    let mut shortest = f64::INFINITY;
    for _ in 0..3 {
        let (directory, start) = (tempfile::tempdir()?, Instant::now());
        files::write_bake(&directory.path().join("scene.toml"), scene, |_, _| {})?;
        shortest = shortest.min(start.elapsed().as_secs_f64());
    }
    Ok(shortest)
}

fn create_world(size: Vec2) -> SceneResult {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| settings.world = Some(Bounds::new(Vec2::ZERO, size)))?;
    Ok(scene)
}

/// A square tile grid in which one cell in twenty is a wall of this `height`.
fn create_sunlit_grid(cell_count: u32, source_angle: f32, height: Option<f32>) -> SceneResult {
    let (cells, mut random) = (UVec2::splat(cell_count.isqrt()), fastrand::Rng::with_seed(1));
    let grid = TileGrid::from_fn(Vec2::ZERO, Vec2::splat(TILE_SIDE), cells, |_| random.f32() < 0.05);
    let mut scene = create_world(grid.bounds().size())?;
    scene.add_occluder(Occluder { is_static: true, height, ..Occluder::new(Shape::Tiles(grid)) })?;
    let shape = LightShape::Sun { direction: 25.0, elevation: 45.0, source_angle };
    scene.add_light(Light { shape, mode: LightMode::Mixed, ..Light::sun(0.0, 0.0) })?;
    Ok(scene)
}

/// A room with a soft light in each of its first `light_count` corners.
fn create_room(light_count: usize, mode: LightMode) -> SceneResult {
    let mut scene = create_world(ROOM_SIZE)?;
    for corner in scene.bounds().grown(-25.0).corners().into_iter().take(light_count) {
        scene.add_light(Light { mode, source_radius: 5.0, ..Light::point(corner, 420.0) })?;
    }
    Ok(scene)
}

fn create_star(corner_count: u32, mode: LightMode) -> SceneResult {
    let mut scene = create_room(1, mode)?;
    let corners = (0..corner_count).map(|index| {
        let radius = if index % 2 == 0 { 55.0 } else { 95.0 };
        ROOM_SIZE / 2.0 + Vec2::from_angle(TAU * index as f32 / corner_count as f32) * radius
    });
    scene.add_occluder(Occluder { is_static: true, ..Occluder::polygon(corners) })?;
    Ok(scene)
}

fn create_glass_pile(pane_count: u32) -> SceneResult {
    let (mut scene, mut random) = (create_room(4, LightMode::Baked)?, fastrand::Rng::with_seed(1));
    for _ in 0..pane_count {
        let center = ROOM_SIZE * (0.2 + 0.6 * vec2(random.f32(), random.f32()));
        scene.add_occluder(Occluder {
            is_static: true,
            transmit: Vec3::splat(0.9),
            ..Occluder::circle(center, 9.0)
        })?;
    }
    Ok(scene)
}
