//! Exposure, tone maps, bands, dither, and pictures that are drawn in tiles.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{Bloom, Camera, Image, Light, Material, Scene, Settings, Sprite, ToneMap, srgb_from_linear};

use crate::sprites::{assert_shows, square};
use crate::support::*;

fn flat(ambient: Vec3, tone_map: ToneMap, dither: bool) -> Scene {
    with(&Scene::default(), |s| (s.ambient, s.picture.tone_map, s.picture.dither) = (ambient, tone_map, dither))
}

#[test]
fn exposure_comes_before_the_tone_map() {
    let color = vec3(1.5, 0.5, 0.1);
    for mut gpu in gpus() {
        for (tone_map, expected) in [(ToneMap::None, color * 2.0), (ToneMap::Reinhard, color / 2.0)] {
            let scene = with(&flat(color, tone_map, false), |settings| settings.picture.exposure = 2.0);
            assert_shows(&gpu.picture(&scene, &camera()), [9, 9], expected, 0.7, &format!("{gpu} {tone_map:?}"));
        }
    }
}

#[test]
fn filmic_rises_steadily_keeps_torch_light_warm_and_ends_in_white() {
    for mut gpu in gpus() {
        let torch = |power: f32| flat(vec3(1.0, 0.4, 0.1) * power, ToneMap::Filmic, false);
        let colors =
            [0.0, 0.02, 0.2, 1.0, 4.0, 20.0, 5000.0].map(|power| value(&gpu.picture(&torch(power), &camera()), 9, 9));
        assert!(colors.windows(2).all(|pair| pair[1].cmpgt(pair[0]).all()), "{colors:?}");
        assert!(colors[2..5].iter().all(|color| color.x > color.y + 0.08 && color.y > color.z + 0.12), "{colors:?}");
        assert!(colors[0] == Vec3::ZERO && colors[6].min_element() > 0.99, "{colors:?}");
    }
}

#[test]
fn bands_round_the_brightness_and_keep_the_hue() {
    let color = vec3(1.0, 0.5, 0.2);
    let mut scene = with(&scene([Light { color, ..lamp(0.0, 60.0, 160.0) }], []), |settings| {
        (settings.ambient, settings.picture.bands, settings.picture.dither) = (Vec3::splat(0.02), Some(4), false);
    });
    scene.add_sprite(Sprite { size: vec2(160.0, 60.0), ..square(80.0, 90.0, 1.0) }).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        for (x, steps) in [(2, 4.0), (8, 4.0), (20, 3.0), (45, 2.0), (70, 1.0), (95, 1.0), (130, 0.0)] {
            assert_shows(&image, [x, 59], color * steps / 4.0 + 0.02, 1.0, "the floor");
            assert_shows(&image, [x, 60], color * steps / 4.0 + 0.02, 1.0, "a sprite");
        }
    }
}

/// Case 25. A ring is a stretch where the local mean leaves the true curve.
#[test]
fn a_dim_light_has_no_rings_and_keeps_its_mean() {
    let scene = scene([Light { intensity: 0.004, ..lamp(-100.0, 60.0, 500.0) }], []);
    let errors = |image: &Image| -> Vec<f32> {
        let error = |x, y| value(image, x, y).x - srgb_from_linear(scene.light_at(vec2(x as f32, y as f32) + 0.5).x);
        let block = |at: umbra2d::glam::UVec2| {
            pixels(uvec2(4, 20)).map(|d| error(at.x * 4 + d.x, at.y * 20 + d.y)).sum::<f32>()
        };
        pixels(SIZE / uvec2(4, 20)).map(|at| block(at) * 255.0 / 80.0).collect()
    };
    let worst = |errors: &[f32]| errors.iter().fold(0.0, |worst, error| error.abs().max(worst));
    for mut gpu in gpus() {
        let dithered = errors(&gpu.picture(&scene, &camera()));
        let plain = errors(&gpu.picture(&with(&scene, |settings| settings.picture.dither = false), &camera()));
        assert!(worst(&plain) > 0.35 && worst(&dithered) < 0.1, "{gpu}: {} and {}", worst(&plain), worst(&dithered));
        assert!((dithered.iter().sum::<f32>() / dithered.len() as f32).abs() < 0.02);
    }
}

#[test]
fn dither_keeps_every_mean_and_leaves_black_and_white_exact() {
    for mut gpu in gpus() {
        for linear in [0.0, 0.001, 0.004, 0.01, 0.03, 0.1, 0.2, 0.45, 0.8, 1.0] {
            let image = gpu.picture(&flat(Vec3::splat(linear), ToneMap::None, true), &camera());
            let mean =
                pixels(SIZE).map(|at| f32::from(image.pixel(at)[1])).sum::<f32>() / SIZE.element_product() as f32;
            let levels = if linear == 0.0 || linear == 1.0 { 1e-4 } else { 0.2 };
            assert!((mean - srgb_from_linear(linear) * 255.0).abs() < levels, "{gpu}: {linear} gives {mean}");
        }
    }
}

#[test]
fn tiles_join_without_seams() {
    let torch = Light { intensity: 3.0, source_radius: 3.0, ..lamp(150.0, 110.0, 260.0) };
    let mut base = scene([torch], [rect(100.0, 60.0, 20.0, 15.0), rect(190.0, 130.0, 15.0, 25.0)]);
    let normal = Some(paint(uvec2(8, 8), |at| [60 + 20 * at.x as u8, 128, 230, 255]));
    let material =
        Some(base.add_material(Material { normal, ..Material::new(paint(uvec2(8, 8), |_| [200; 4])) }).unwrap());
    for x in [20.0, 60.0, 96.0, 230.0] {
        let figure = Sprite::new(material, vec2(x, 120.0), vec2(20.0, 50.0));
        base.add_sprite(Sprite { upright: true, anchor: vec2(0.5, 1.0), ..figure }).unwrap();
    }
    let cases: [fn(&mut Settings); 5] = [
        |_| {},
        |settings| settings.picture.bloom = Some(Bloom { threshold: 0.5, intensity: 1.0 }),
        |settings| settings.picture.light_scale = 0.37,
        |settings| settings.picture.light_pixel = Some(5.0),
        |settings| settings.shadows.size = Some(120),
    ];
    let camera = Camera::new(uvec2(301, 203), Vec2::new(150.5, 101.5));
    for &backend in BACKENDS {
        let mut gpu = open(backend);
        for (index, change) in cases.into_iter().enumerate() {
            let scene = with(&with(&base, change), |settings| settings.picture.dither = false);
            let [whole, tiled] = [1024, 96].map(|side| {
                gpu.set_largest_tile(side);
                gpu.render(&scene, &mut Default::default(), &camera, Default::default()).unwrap()
            });
            assert_same(&whole, &tiled, Tolerance::MOVED, &format!("{backend:?} case {index}"));
        }
    }
}
