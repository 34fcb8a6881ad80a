//! Draws the pictures of docs/gallery.md into `docs/images/`: `cargo run --example gallery`.

#[expect(dead_code, unused_imports, reason = "only the viewer plays the demo")]
#[path = "../src/bin/umbra2d/demo/mod.rs"]
mod demo;

use std::path::Path;

use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbImage, RgbaImage, imageops};
use umbra2d::files::Loaded;
use umbra2d::glam::{UVec2, uvec2, vec2};
use umbra2d::{Bake, Camera, Content, Headless, ShadowMode};

const SIZE: UVec2 = uvec2(1280, 720);
/// Half the pixels between two panes.
const GAP: u32 = 2;

fn main() -> Result<()> {
    let mut headless = Headless::new()?;
    let mut draw = |loaded: &Loaded, camera: Camera| -> Result<RgbImage> {
        let picture = headless.render(&loaded.scene, &mut Bake::default(), &camera, Content::default())?;
        let pixels = RgbaImage::from_raw(camera.size.x, camera.size.y, picture.pixels().to_vec());
        Ok(DynamicImage::from(pixels.context("the picture is too small")?).to_rgb8())
    };

    let mut abbey = open("demo.toml")?;
    save("demo.jpg", &draw(&abbey, abbey.camera(SIZE))?)?;
    abbey.scene.set_variant("night")?;
    save("night.jpg", &draw(&abbey, abbey.camera(SIZE))?)?;
    save("crypt.jpg", &draw(&abbey, Camera::new(SIZE, vec2(1408.0, 368.0)))?)?;

    let mut rotunda = open("modes.toml")?;
    let mut panes = RgbImage::new(SIZE.x, SIZE.y);
    for (index, mode) in (0..).zip(ShadowMode::ALL) {
        rotunda.scene.edit_settings(|settings| settings.shadows.mode = mode)?;
        let corner = (uvec2(index % 2, index / 2) * (SIZE / 2 + GAP)).as_i64vec2();
        imageops::replace(&mut panes, &draw(&rotunda, rotunda.camera(SIZE / 2 - GAP))?, corner.x, corner.y);
    }
    save("modes.jpg", &panes)?;

    for (file, name) in [("fireflies.toml", "fireflies.jpg"), ("pixel.toml", "pixel.png")] {
        let loaded = open(file)?;
        save(name, &draw(&loaded, loaded.camera(SIZE))?)?;
    }
    Ok(())
}

fn open(file: &str) -> Result<Loaded> {
    Ok(demo::load(demo::SHOWCASES.iter().find(|showcase| showcase.file == file).context("no such showcase")?)?)
}

fn save(name: &str, picture: &RgbImage) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images").join(name);
    if name.ends_with(".jpg") {
        let mut bytes = Vec::new();
        picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80))?;
        std::fs::write(&path, bytes)?;
    } else {
        picture.save(&path)?;
    }
    println!("{}", path.display());
    Ok(())
}
