//! The default bake resolution follows the scene's unit of length.

use umbra2d::glam::{Vec2, vec2};
use umbra2d::{Bake, BakeSettings, Bounds, Camera, Content, Image, Light, LightMode, Occluder, Scene, ShadowMode};

use crate::support::*;

/// The same room for any `pixels_per_unit`, with its camera.
fn create_room(pixels_per_unit: f32, light: Light, has_world: bool) -> (Scene, Camera) {
    let scale = pixels_per_unit.recip();
    let light =
        Light { position: vec2(40.0, 50.0) * scale, radius: 200.0 * scale, source_radius: 4.0 * scale, ..light };
    // Off the texel grid in every unit, so that alignment favours none of them.
    let corners = [vec2(64.3, 24.8), vec2(81.3, 65.8), vec2(32.8, 81.3), vec2(121.8, 40.3)];
    let crates = corners.map(|corner| fixed(Occluder::rect(corner * scale, Vec2::splat(16.0 * scale))));
    let room = with(&scene([light], crates), |settings| {
        settings.world = has_world.then(|| Bounds::new(Vec2::ZERO, SIZE.as_vec2() * scale));
        settings.shadows.mode = ShadowMode::Shadowmask;
    });
    (room, Camera { zoom: pixels_per_unit, ..Camera::new(SIZE, SIZE.as_vec2() / 2.0 * scale) })
}

fn compute_mean_error(expected: &Image, actual: &Image) -> f32 {
    let errors = pixels(SIZE).map(|at| f32::from(distance(expected.pixel(at), actual.pixel(at))));
    errors.sum::<f32>() / SIZE.element_product() as f32
}

#[test]
fn a_world_in_tiles_or_metres_bakes_as_sharply_as_one_in_pixels() {
    let mut gpu = gpu();
    for light in [lamp(0.0, 0.0, 1.0), Light::sun(30.0, 40.0)] {
        for (mode, has_world) in [(LightMode::Baked, true), (LightMode::Mixed, false)] {
            let mut measure_error = |pixels_per_unit| {
                let [live, baked] = [LightMode::Realtime, mode].map(|mode| {
                    let (room, camera) = create_room(pixels_per_unit, Light { mode, ..light.clone() }, has_world);
                    gpu.light(&room, &camera)
                });
                compute_mean_error(&live, &baked)
            };
            let pixel_error = measure_error(1.0);
            for pixels_per_unit in [8.0, 16.0, 50.0, 1000.0] {
                let error = measure_error(pixels_per_unit);
                assert!(
                    error <= pixel_error + 0.1,
                    "{pixels_per_unit}, {mode:?}: {error}, but {pixel_error} in pixels"
                );
            }
        }
    }
}

#[test]
fn a_world_in_pixels_keeps_half_a_texel_per_unit_and_an_explicit_value_is_kept() {
    let baked = |radius| Light { mode: LightMode::Baked, ..lamp(0.0, 0.0, radius) };
    for (radii, size) in [
        (&[24.0][..], vec2(8.0, 8.0)),
        (&[100.0], vec2(1.0, 80.0)),
        (&[300.0], vec2(2.0, 2.0)),
        (&[6.0, 6.0, 150.0], vec2(16.0, 16.0)),
    ] {
        let world = scene(radii.iter().copied().map(baked), [fixed(Occluder::rect(Vec2::ONE, size))]);
        assert_eq!(world.bake_resolution(), 0.5, "radii {radii:?}, occluder {size}");
    }
    let explicit = with(&create_room(16.0, baked(1.0), true).0, |settings| settings.bake.resolution = 0.5);
    assert_eq!(explicit.bake_resolution(), 0.5);
    assert_eq!(with(&explicit, |settings| settings.bake = BakeSettings::default()).bake_resolution(), 16.0);
}

#[test]
fn a_bake_follows_an_edit_that_changes_the_resolution() {
    let (mut room, camera) = create_room(16.0, Light { mode: LightMode::Baked, ..lamp(0.0, 0.0, 1.0) }, false);
    let (mut gpu, mut bake) = (gpu(), Bake::default());
    bake.update(&room, &[camera]);
    room.add_occluder(rect(1.0, 1.0, 0.01, 0.01)).unwrap();
    room.add_light(lamp(0.0, 0.0, 0.01)).unwrap();
    assert_eq!(room.bake_resolution(), 8.0, "only baked content counts");
    let crates: Vec<_> = room.occluders().map(|(id, _)| id).collect();
    for id in crates {
        room.edit_occluder(id, |occluder| occluder.scale = Vec2::splat(0.5)).unwrap();
    }
    assert_eq!(room.bake_resolution(), 16.0);
    let actual = gpu.render(&room, &mut bake, &camera, Content::Light).unwrap();
    assert_same(&gpu.light(&room, &camera), &actual, Tolerance::EXACT, "after the edit");
}
