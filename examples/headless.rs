//! Draws a scene with no window: `cargo run --example headless -- OUT.png`

use std::path::PathBuf;

use umbra2d::glam::{Vec2, Vec3, uvec2, vec3};
use umbra2d::{Bake, Camera, Content, Headless, Light, Occluder, Scene, files};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name the PNG file to write")?);

    let mut scene = Scene::default();
    scene.add_occluder(Occluder::circle(Vec2::ZERO, 40.0))?;
    for (degrees, color) in [(30.0f32, Vec3::X), (150.0, Vec3::Y), (270.0, vec3(0.0, 0.1, 1.0))] {
        let position = Vec2::from_angle(degrees.to_radians()) * 140.0;
        scene.add_light(Light { color, source_radius: 10.0, ..Light::point(position, 500.0) })?;
    }

    let camera = Camera::new(uvec2(800, 600), Vec2::ZERO);
    let image = Headless::new()?.render(&scene, &mut Bake::default(), &camera, Content::Final)?;
    files::write_png(&path, &image)?;
    Ok(())
}
