//! Draws each `tests/scenes/FEATURE/CASE.toml` on every back end and compares it with `CASE.png`.
//! See `docs/testing.md`.

#[path = "suite/judge.rs"]
mod judge;
#[path = "suite/reference/mod.rs"]
mod reference;
#[path = "suite/support.rs"]
mod support;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use umbra2d::glam::uvec2;
use umbra2d::{Content, Image, LightShape, Scene, files};

use judge::{Verdict, faults};
use support::{SIZE, Tolerance, gpu, gpus, keep_failure};

/// Drivers filter and blend with different precision, and break ties on an edge differently.
const LINEAR: Tolerance = Tolerance { levels: 2, outliers: 8 };
/// The sRGB curve is steep near black, where one step of 8-bit shadow coverage is several levels.
const ENCODED: Tolerance = Tolerance { levels: 4, outliers: 8 };

const BLESS: &str = "UMBRA2D_BLESS=1 cargo test --test snapshots";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes");
    let files = entries(&root).into_iter().flat_map(|feature| entries(&feature));
    let trials = files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")).map(|file| {
        let name = file.strip_prefix(&root).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
        Trial::test(name.clone(), move || check(&file, &name))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(file: &Path, name: &str) -> Result<(), Failed> {
    let text = std::fs::read_to_string(file)?;
    let option =
        |key: &str| text.lines().find_map(|line| line.strip_prefix("# ")?.strip_prefix(key)?.strip_prefix(": "));
    let view = option("view").unwrap_or("final");
    let content = Content::ALL.into_iter().find(|content| content.name() == view).ok_or("no such view")?;
    let loaded = files::load(file)?;
    let (camera, mut scene) = (loaded.camera(SIZE), loaded.scene);
    scene.set_time(option("time").map_or(Ok(0.0), str::parse)?)?;
    if let Some((from, to)) = option("halfway").and_then(|names| names.split_once(" to ")) {
        scene.blend_variants(from, to, 0.5)?;
    }

    if is_modelled(&scene) {
        let faults = faults(&scene, &camera, Verdict::bounds_for(&scene, &camera), &format!("{name}-reference"));
        if !faults.is_empty() {
            return Err(format!("the light disagrees with ray casting:\n{}", faults.join("\n")).into());
        }
    }

    let path = file.with_extension("png");
    let tolerance = if matches!(content, Content::Final | Content::Probes) { ENCODED } else { LINEAR };
    if std::env::var_os("UMBRA2D_BLESS").is_some() {
        let image = gpu().draw(&scene, &camera, content);
        if !read(&path).is_ok_and(|old| tolerance.check(&old, &image).is_ok()) {
            files::write_png(&path, &image)?;
        }
    }
    let expected = read(&path).map_err(|error| format!("{}: {error}\nTo make it: {BLESS} {name}", path.display()))?;
    gpus().try_for_each(|mut gpu| {
        let actual = gpu.draw(&scene, &camera, content);
        tolerance.check(&expected, &actual).map_err(|fault| {
            let sheet = keep_failure(&format!("{name}-{gpu}"), &expected, &actual);
            format!("{gpu}: {fault}\nSee {}\nIf the change is meant: {BLESS} {name}", sheet.display()).into()
        })
    })
}

/// Whether the ray-cast reference gives this scene's `light` view to within the usual bounds.
fn is_modelled(scene: &Scene) -> bool {
    let settings = scene.settings();
    let is_plain = |light: &umbra2d::Light| {
        light.cookie.is_none() && light.flicker.is_none() && (light.is_sun() || light.shape == LightShape::Point)
    };
    scene.lights().all(|(_, light)| is_plain(light))
        && settings.lightmap.iter().chain(settings.variants.iter().flat_map(|it| &it.lightmap)).next().is_none()
        && settings.bake.bounces == 0
        && settings.shadows.size.is_none()
        && settings.picture.light_pixel.is_none()
        && settings.picture.light_scale == 1.0
}

fn read(path: &Path) -> Result<Image, Box<dyn std::error::Error>> {
    let image = image::open(path)?.into_rgba8();
    Ok(Image::new(uvec2(image.width(), image.height()), image.into_raw())?)
}
