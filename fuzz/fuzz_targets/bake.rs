//! However a stored bake is damaged, the light is that of a fresh one.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use umbra2d::glam::{UVec2, Vec2, Vec3};
use umbra2d::{Bake, Camera, LightMeter, Scene, files};

const SCENE: &str = r#"
world.size = [32, 32]
shadows.distance = 0
light = [{ position = [4, 4], radius = 20, mode = "mixed" }, { position = [28, 9], radius = 20, mode = "baked" }]
occluder = [{ rect = [10, 8, 6, 6], static = true }]
"#;

struct Stored {
    scene: Scene,
    scene_file: PathBuf,
    files: Vec<(PathBuf, Vec<u8>)>,
    light: Vec<Vec3>,
}

static STORED: LazyLock<Stored> = LazyLock::new(|| {
    let scene = umbra2d_fuzz::load("scene.toml", SCENE.as_bytes()).unwrap().scene;
    let scene_file = std::env::temp_dir().join(format!("umbra2d-fuzz-{}.toml", std::process::id()));
    let folder = files::write_bake(&scene_file, &scene, |_, _| {}).unwrap().folder;
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    files.sort();
    Stored { light: light(&scene, Bake::default()), scene, scene_file, files }
});

fn light(scene: &Scene, mut bake: Bake) -> Vec<Vec3> {
    bake.update(scene, &[Camera::new(UVec2::splat(16), Vec2::splat(16.0))]);
    let mut meter = LightMeter::new(scene).with_bake(&bake);
    (0..64).map(|index| meter.light_at(UVec2::new(index % 8, index / 8).as_vec2() * 2.0 + 8.5)).collect()
}

// Each splice names a file, an offset, how many bytes to cut there, and what to put in their place.
libfuzzer_sys::fuzz_target!(|splices: Vec<(u8, u16, u8, &[u8])>| {
    let mut damaged = STORED.files.clone();
    for (file, offset, cut, insert) in splices {
        let bytes = &mut damaged[usize::from(file) % STORED.files.len()].1;
        let start = usize::from(offset) % (bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + usize::from(cut)), insert.iter().copied());
    }
    damaged.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    assert_eq!(light(&STORED.scene, files::open_bake(&STORED.scene_file)), STORED.light);
});
