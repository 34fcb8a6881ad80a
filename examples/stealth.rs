//! A guard spots a thief who is both in sight and in the light. Queries run on the CPU, with no device.

use umbra2d::glam::{Vec3, vec2, vec3};
use umbra2d::{Error, Layers, Light, LightMeter, Occluder, Scene};

/// How much each channel adds to the brightness that an eye sees.
const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);
const DARK_ENOUGH: f32 = 0.2;

fn main() -> Result<(), Error> {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| settings.ambient = Vec3::splat(0.02))?;
    scene.add_light(Light { source_radius: 10.0, ..Light::point(vec2(200.0, -100.0), 320.0) })?;
    // A crate throws its shadow across the corridor, and a screen hides part of it from the guard.
    scene.add_occluder(Occluder::rect(vec2(185.0, -50.0), vec2(30.0, 20.0)))?;
    scene.add_occluder(Occluder::line([vec2(230.0, 40.0), vec2(280.0, 40.0)]))?;
    let guard = vec2(200.0, 150.0);

    // A meter remembers what it has looked up, so keep one for all the queries of a frame.
    let mut meter = LightMeter::new(&scene);
    for step in 0..=10 {
        let thief = vec2(step as f32 * 40.0, 0.0);
        let brightness = meter.light_at(thief).dot(LUMINANCE);
        let verdict = match scene.sees(guard, thief, Layers::ALL) {
            false => "out of sight",
            true if brightness < DARK_ENOUGH => "hidden in the dark",
            true => "SPOTTED",
        };
        println!("x = {:3}  light {brightness:.2}  {verdict}", thief.x);
    }
    Ok(())
}
