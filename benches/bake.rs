//! Times bakes and queries: `cargo bench --bench bake -- SCENE.toml...`
//!
//! Scenes of up to 4,096 pages are baked whole, with and without bounces. Larger ones are only
//! opened, as a viewer would open them.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use umbra2d::glam::{UVec2, Vec2};
use umbra2d::{Bake, Bounds, Camera, LightMeter, Scene, files};

const VIEW: UVec2 = UVec2::new(1280, 720);
const WHOLE_TEXELS: f32 = 4096.0 * 128.0 * 128.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let (seconds, loaded) = timed(|| files::load(Path::new(&path)));
        let loaded = loaded?;
        println!("{path}: loaded in {seconds:.3} s");
        let (camera, mut scene) = (loaded.camera(VIEW), loaded.scene);
        first_view(&scene, camera);
        if (scene.bounds().size() * scene.bake_resolution()).element_product() <= WHOLE_TEXELS {
            queries(&scene, camera);
            stored(&scene)?;
            for bounces in [0, 2] {
                scene.edit_settings(|settings| settings.bake.bounces = bounces)?;
                whole(&mut scene)?;
            }
        }
    }
    Ok(())
}

fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

fn megabytes(bytes: usize) -> f64 {
    bytes as f64 / 1e6
}

fn first_view(scene: &Scene, camera: Camera) {
    let mut bake = Bake::default();
    let (seconds, ()) = timed(|| bake.update(scene, &[camera]));
    let (idle, ()) = timed(|| (0..1000).for_each(|_| bake.update(scene, &[camera])));
    println!(
        "  first view: {seconds:.3} s, {:.1} MB of pages; then {:.1} us a frame",
        megabytes(bake.memory()),
        idle * 1e3
    );
    for (name, camera) in [("first view", camera), ("whole world in view", Camera::framing(VIEW, scene.bounds()))] {
        let (mut bake, mut longest) = (Bake::default(), 0.0f64);
        let (seconds, ()) = timed(|| {
            while longest == 0.0 || !bake.is_ready() {
                longest = longest.max(timed(|| bake.stream(scene, &[camera])).0);
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        println!("  {name}, streamed: {seconds:.3} s; longest call {:.1} ms", longest * 1e3);
    }
}

/// Bakes every page at full resolution, and then moves walls one at a time.
fn whole(scene: &mut Scene) -> Result<(), umbra2d::Error> {
    let (world, zoom) = (scene.bounds(), scene.bake_resolution());
    let cameras = [Camera {
        zoom,
        ..Camera::new((world.size() * zoom).as_uvec2().saturating_sub(UVec2::splat(4)), world.center())
    }];
    let mut bake = Bake::default();
    let (all, ()) = timed(|| bake.update(scene, &cameras));
    let (bounces, pages) = (scene.settings().bake.bounces, bake.pages_baked());
    println!("  whole bake, {bounces} bounces: {all:.3} s, {pages} pages, {:.1} MB", megabytes(bake.memory()));
    let walls: Vec<_> = scene
        .occluders()
        .filter(|(_, wall)| wall.is_baked())
        .map(|(id, wall)| (id, wall.offset, wall.rotation))
        .collect();
    let mut times = Vec::new();
    for &(id, offset, rotation) in walls.iter().step_by(walls.len() / 16 + 1) {
        for offset in [offset + Vec2::new(8.0, 0.0), offset] {
            scene.move_occluder(id, offset, rotation)?;
            times.push(timed(|| bake.update(scene, &cameras)).0);
        }
    }
    times.sort_by(f64::total_cmp);
    if let (Some(median), Some(worst)) = (times.get(times.len() / 2), times.last()) {
        let pages = (bake.pages_baked() - pages) / times.len();
        println!(
            "    one moved wall: {:.1} ms ({:.1}%), {pages} pages; worst {:.1} ms",
            median * 1e3,
            median / all * 100.0,
            worst * 1e3
        );
    }
    Ok(())
}

fn stored(scene: &Scene) -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (seconds, report) = timed(|| files::write_bake(&folder.path().join("scene.toml"), scene, |_, _| {}));
    let report = report?;
    println!("  stored bake: {seconds:.3} s, {:.1} MB, {} channels", megabytes(report.bytes as usize), report.channels);
    Ok(())
}

fn queries(scene: &Scene, camera: Camera) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut points = |area: Bounds, count| -> Vec<_> {
        (0..count).map(|_| area.min + area.size() * Vec2::new(random.f32(), random.f32())).collect()
    };
    let (anywhere, feet) = (points(scene.bounds(), 2_000_000), points(camera.bounds(), 10_000));
    let mut bake = Bake::default();
    bake.update(scene, &[camera]);
    let meter = || LightMeter::new(scene).with_bake(&bake).with_camera(&camera);
    let (seconds, ()) = timed(|| {
        let mut meter = meter();
        anywhere.iter().for_each(|&point| _ = black_box(meter.light_at(point)));
    });
    println!("  point queries on one core: {:.2} million a second", anywhere.len() as f64 / seconds / 1e6);
    let (seconds, ()) = timed(|| feet.iter().for_each(|&point| _ = black_box(scene.light_at(point))));
    println!("  one query with no meter: {:.1} us", seconds / feet.len() as f64 * 1e6);
    let (seconds, ()) = timed(|| {
        for mut meter in (0..100).map(|_| meter()) {
            feet.iter().for_each(|&point| _ = black_box(meter.probe_light_on(point, 0)));
        }
    });
    println!("  probe light for 10,000 sprites: {:.2} ms a frame", seconds * 10.0);
}
