//! The glow round bright pixels.

use umbra2d::glam::{Vec3, uvec2, vec2};
use umbra2d::{Bloom, Camera, Image, Scene, Sight, Sprite, linear_from_srgb};

use crate::sprites::{assert_shows, square, stage};
use crate::support::*;

fn glowing(scene: &Scene) -> Scene {
    with(scene, |settings| settings.picture.bloom = Some(Bloom { threshold: 1.0, intensity: 0.5 }))
}

/// Sixteen pixels that are 20 above the threshold.
fn spark(mut scene: Scene, x: f32) -> Scene {
    scene.add_sprite(Sprite { emission: Vec3::splat(20.0), ..square(x, 60.0, 4.0) }).unwrap();
    glowing(&scene)
}

#[test]
fn only_what_is_above_the_threshold_glows() {
    for mut gpu in gpus() {
        let dim = scene([lamp(80.0, 60.0, 100.0)], [rect(100.0, 50.0, 9.0, 9.0)]);
        assert_same(&gpu.picture(&dim, &camera()), &gpu.picture(&glowing(&dim), &camera()), Tolerance::EXACT, "");
        let even = with(&Scene::default(), |settings| {
            (settings.ambient, settings.picture.dither) = (Vec3::splat(0.4), false);
            settings.picture.bloom = Some(Bloom { threshold: 0.1, intensity: 0.5 });
        });
        let image = gpu.picture(&even, &Camera::new(uvec2(37, 21), vec2(0.0, 0.0)));
        pixels(image.size()).for_each(|at| assert_shows(&image, at.into(), Vec3::splat(0.55), 1.0, "an even glow"));
    }
}

#[test]
fn a_glow_falls_off_smoothly_and_holds_its_energy_as_it_moves() {
    let linear = |image: &Image, x, y| linear_from_srgb(value(image, x, y).x);
    for mut gpu in gpus() {
        let energies = [80, 81, 82, 83, 85].map(|x| {
            let image = gpu.picture(&spark(stage(), x as f32), &camera());
            let row: Vec<_> = (x + 3..160).map(|x| image.pixel(uvec2(x, 60))[0]).collect();
            assert!(row.windows(2).all(|pair| pair[0] >= pair[1] && pair[0] - pair[1] < 12), "{gpu}: {row:?}");
            pixels(SIZE).map(|at| linear(&image, at.x, at.y)).filter(|&value| value < 1.0).sum::<f32>()
        });
        // The spark's own pixels hide a little of it.
        assert!(energies.iter().all(|energy| (145.0..165.0).contains(energy)), "{gpu}: {energies:?}");
    }
}

#[test]
fn no_glow_comes_out_of_hidden_places_or_goes_into_them() {
    let mut walled = with(&stage(), |settings| settings.sight = Some(Sight::from_point(vec2(10.0, 60.0))));
    walled.add_occluder(rect(78.0, -10.0, 4.0, 140.0)).unwrap();
    for mut gpu in gpus() {
        assert_dark(&gpu.picture(&spark(walled.clone(), 92.0), &camera()), &camera(), "hidden", |_| true);
        assert_dark(&gpu.picture(&spark(walled.clone(), 70.0), &camera()), &camera(), "seen", |point| point.x > 84.0);
    }
}
