//! The caster camera, smoothed edges, reduced buffers and the line of sight.

use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use umbra2d::{
    Camera, Content, Falloff, Layers, Light, LightMode, Occluder, Scene, ShadowMode, Sight, linear_from_srgb,
};

use crate::judge::{assert_always_right, assert_right};
use crate::reference::Reference;
use crate::support::{SIZE, Tolerance, assert_dark, assert_same, assert_value, camera, crop, fixed, gpu, gpus, lamp};
use crate::support::{paint, pixels, rect, scene, value, with};

/// A box on layer 0 above one on layer 2.
fn two_layers() -> Scene {
    scene(
        [lamp(20.7, 60.3, 250.0)],
        [rect(60.0, 30.0, 10.0, 20.0), Occluder { layer: 2, ..rect(60.0, 70.0, 10.0, 20.0) }],
    )
}

#[test]
fn the_shadow_target_is_clear_but_for_the_casters_on_its_layers() {
    for (layers, casts) in [(Layers::ALL, [true, true]), (Layers::of([2]), [false, true]), (Layers::NONE, [false; 2])] {
        let scene = with(&two_layers(), |settings| settings.shadows.layers = layers);
        for mut gpu in gpus() {
            let target = gpu.draw(&scene, &camera(), Content::ShadowTarget);
            for (at, is_shadow) in [(uvec2(100, 25), casts[0]), (uvec2(100, 95), casts[1]), (uvec2(100, 60), false)] {
                assert_eq!(target.pixel(at), [if is_shadow { 255 } else { 0 }, 0, 0, 0], "{gpu}, {layers:?} at {at}");
            }
            assert!(pixels(uvec2(59, 120)).all(|at| target.pixel(at) == [0; 4]), "{gpu}, {layers:?}");
        }
        assert_always_right(&scene, &camera(), &format!("{layers:?}"));
    }
}

#[test]
fn the_shadow_target_is_cleared_when_the_last_caster_goes() {
    for mut gpu in gpus() {
        gpu.draw(&two_layers(), &camera(), Content::ShadowTarget);
        let target = gpu.draw(&Scene::default(), &camera(), Content::ShadowTarget);
        assert_same(&paint(SIZE, |_| [0; 4]), &target, Tolerance::EXACT, &gpu.to_string());
    }
}

#[test]
fn the_shadow_target_has_its_size_and_is_freed_when_disabled() {
    let mut gpu = gpu();
    let mut target = |enabled, size| {
        gpu.light(&with(&two_layers(), |it| (it.shadows.enabled, it.shadows.size) = (enabled, size)), &camera());
        let bytes = gpu.stats().shadow_bytes;
        (gpu.view().shadow_target().map(|texture| (texture.width(), texture.height())), bytes > 0)
    };
    assert_eq!(target(true, None), (Some((160, 120)), true));
    assert_eq!(target(true, Some(64)), (Some((64, 48)), true));
    assert_eq!(target(false, Some(64)), (None, false));
    assert_eq!(target(true, Some(512)), (Some((512, 384)), true));
}

#[test]
fn disabling_shadows_keeps_only_the_baked_ones() {
    let lights = [LightMode::Realtime, LightMode::Mixed, LightMode::Baked].into_iter().zip(Vec3::AXES);
    let lights = lights.map(|(mode, color)| Light { mode, color, ..lamp(20.0, 60.0, 250.0) });
    let walls = scene(lights, [fixed(rect(60.0, 30.0, 10.0, 20.0)), rect(60.0, 70.0, 10.0, 20.0)]);
    for mode in ShadowMode::ALL {
        let scene = with(&walls, |settings| (settings.shadows.enabled, settings.shadows.mode) = (false, mode));
        assert_right(&scene, &camera(), &format!("{mode:?}"));
    }
}

#[test]
fn reduced_buffers_keep_the_light_on_open_floor() {
    let soft = scene([Light { source_radius: 12.0, ..lamp(20.0, 60.0, 250.0) }], [rect(60.0, 45.0, 10.0, 30.0)]);
    let far_from_the_wall = |image: &umbra2d::Image| crop(image, uvec2(95, 0), uvec2(65, 120));
    let expected = far_from_the_wall(&Reference::new(&soft, &camera()).image(&camera()));
    for (scale, size) in [(0.5, None), (1.0, Some(80)), (1.0, Some(333))] {
        let scene = with(&soft, |settings| (settings.picture.light_scale, settings.shadows.size) = (scale, size));
        for mut gpu in gpus() {
            let image = far_from_the_wall(&gpu.light(&scene, &camera()));
            assert_same(&expected, &image, Tolerance { levels: 4, outliers: 0 }, &format!("{gpu}, {scale}, {size:?}"));
        }
    }
}

#[test]
fn light_pixels_are_squares_on_the_worlds_grid() {
    let scene = with(&two_layers(), |settings| settings.picture.light_pixel = Some(5.0));
    let coarse = Camera { size: SIZE / 5, zoom: 0.2, ..camera() };
    let squares = Reference::new(&scene, &coarse).image(&coarse);
    for mut gpu in gpus() {
        for shift in [uvec2(0, 0), uvec2(3, 1)] {
            let camera = Camera { center: vec2(70.0, 50.0) + shift.as_vec2(), size: uvec2(140, 100), ..camera() };
            let expected = paint(camera.size, |at| squares.pixel((at + shift) / 5));
            assert_same(&expected, &gpu.light(&scene, &camera), Tolerance::ROUNDING, &format!("{gpu}, {shift}"));
        }
    }
}

#[test]
fn hard_edges_are_smoothed_to_the_share_of_each_pixel_that_is_lit() {
    let point = Light { falloff: Falloff::Constant, ..lamp(20.0, 55.0, 300.0) };
    for light in [point, Light::sun(12.0, 30.0)] {
        let scene = with(&scene([light], [rect(50.0, 45.0, 10.0, 20.0)]), |settings| settings.picture.dither = false);
        let fine = Camera { size: SIZE * 8, zoom: 8.0, ..camera() };
        let fine = Reference::new(&scene, &fine).image(&fine);
        let share =
            |at: UVec2| pixels(uvec2(8, 8)).filter(|&part| fine.pixel(at * 8 + part)[0] > 0).count() as f32 / 64.0;
        for mut gpu in gpus() {
            let smooth = gpu.picture(&scene, &camera());
            for at in pixels(SIZE).filter(|at| at.x > 62) {
                let lit = linear_from_srgb(value(&smooth, at.x, at.y).x);
                assert!((lit - share(at)).abs() < 0.1, "{gpu}: {at} has {lit} of the light, not {}", share(at));
            }
            let sharp = gpu.picture(&with(&scene, |settings| settings.picture.antialias = false), &camera());
            assert!(pixels(SIZE).filter(|&at| !matches!(sharp.pixel(at)[0], 0 | 255)).count() < 5, "{gpu}");
        }
    }
}

#[test]
fn the_line_of_sight_hides_what_is_behind_opaque_walls() {
    let pane = Occluder { transmit: Vec3::splat(0.5), ..rect(20.0, 50.0, 4.0, 20.0) };
    let rail = Occluder { layer: 1, ..rect(40.0, 90.0, 30.0, 4.0) };
    let lit = with(&scene([], [rect(80.0, 40.0, 10.0, 40.0), pane, rail]), |settings| {
        (settings.ambient, settings.picture.dither) = (Vec3::ONE, false);
    });
    let eye = Sight { layers: Layers::of([0]), ..Sight::from_point(vec2(50.0, 60.0)) };
    for mut gpu in gpus() {
        for camera in [camera(), Camera { rotation: 40.0, center: Vec2::new(150.0, 60.0), ..camera() }] {
            let image = gpu.picture(&with(&lit, |settings| settings.sight = Some(eye)), &camera);
            assert_dark(&image, &camera, &gpu.to_string(), |at| at.x > 91.0 && (at.y - 60.0).abs() < 25.0);
        }
        let image = gpu.picture(&with(&lit, |it| it.sight = Some(Sight { hidden: 0.216, ..eye })), &camera());
        assert_value(&image, [120, 60], Vec3::splat(128.0 / 255.0), 1.0, "behind the wall");
        for at in [[70, 60], [85, 60], [5, 60], [55, 110], [0, 0], [0, 119]] {
            assert_value(&image, at, Vec3::ONE, 0.0, "in sight");
        }
    }
}
