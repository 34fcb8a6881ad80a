//! The light at a world point does not depend on how it is looked at.

use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use umbra2d::{Bake, Camera, Content, Light, Occluder, Scene, Sight};

use crate::judge::{Setup, assert_always_right, baked_texel};
use crate::support::{BACKENDS, SIZE, Tolerance, assert_dark, assert_same, assert_value, camera, crop, gpu, gpus};
use crate::support::{lamp, open, pixels, points, rect, scene, value, with};

/// A light and three shapes, with every length times `unit`, and then moved by `shift`.
fn yard(unit: f32, shift: Vec2) -> Scene {
    let at = |point: Vec2| point * unit + shift;
    let hook = points(&[[90, 70], [120, 70], [120, 80], [100, 80], [100, 100], [90, 100]]);
    let occluders = [
        Occluder::rect(at(vec2(84.0, 40.0)), vec2(12.0, 14.0) * unit),
        Occluder::polygon(hook.into_iter().map(at)),
        Occluder::line([vec2(40.0, 30.0), vec2(30.0, 70.0)].map(at)),
    ];
    let scene = scene([Light::point(at(vec2(66.25, 57.75)), 250.0 * unit)], occluders);
    with(&scene, |settings| settings.bake.resolution = 0.5 / unit)
}

#[test]
fn zooming_keeps_the_light() {
    let wide = scene([lamp(-300.0, 100.0, 3000.0)], [rect(60.0, -200.0, 300.0, 400.0)]);
    assert_always_right(&wide, &Camera { zoom: 0.05, ..camera() }, "zoom 0.05");
    assert_always_right(&yard(1.0, Vec2::ZERO), &camera(), "zoom 1");
    assert_always_right(
        &yard(1.0, Vec2::ZERO),
        &Camera { zoom: 20.0, center: vec2(97.0, 53.0), ..camera() },
        "zoom 20",
    );
}

#[test]
fn one_world_point_keeps_its_value_at_every_zoom() {
    let scene = scene([Light { source_radius: 30.0, ..lamp(0.0, 0.0, 900.0) }], [rect(100.0, 0.0, 50.0, 80.0)]);
    for mut gpu in gpus() {
        for zoom in [0.05, 1.0, 20.0] {
            // Lit, half in the penumbra, and in the umbra.
            for (center, expected) in
                [(vec2(0.0, 300.0), 4.0 / 9.0), (vec2(300.0, 0.0), 2.0 / 9.0), (vec2(300.0, 90.0), 0.0)]
            {
                let image = gpu.light(&scene, &Camera { zoom, ..Camera::new(uvec2(41, 31), center) });
                assert_value(&image, [20, 15], Vec3::splat(expected), 1.5, &format!("{center} at zoom {zoom}, {gpu}"));
            }
        }
    }
}

#[test]
fn turning_the_camera_keeps_the_light_into_the_corners() {
    for rotation in [5.0, 45.0, 91.0, 180.0] {
        assert_always_right(&yard(1.0, Vec2::ZERO), &Camera { rotation, ..camera() }, &format!("{rotation} degrees"));
    }
}

#[test]
fn y_may_point_up() {
    let mut scene = yard(1.0, Vec2::ZERO);
    let cone = Some(umbra2d::Cone { direction: 60.0, angle: 80.0, softness: 0.3 });
    scene.add_light(Light { cone, color: Vec3::X, ..lamp(90.0, 10.0, 150.0) }).unwrap();
    scene.add_light(Light { color: Vec3::Z * 0.4, ..Light::sun(100.0, 30.0) }).unwrap();
    assert_always_right(&scene, &Camera { y_up: true, rotation: 12.0, ..camera() }, "y up");
}

#[test]
fn the_picture_is_the_same_far_from_the_origin() {
    // A whole number of the bake's texels, so that they lie alike.
    let shift = vec2(100_000.0, -100_000.0);
    let far_camera = Camera { center: camera().center + shift, ..camera() };
    let with_sun = |mut scene: Scene| {
        scene.add_light(Light { color: Vec3::Z * 0.4, ..Light::sun(100.0, 30.0) }).unwrap();
        scene
    };
    let (near, far) = (with_sun(yard(1.0, Vec2::ZERO)), with_sun(yard(1.0, shift)));
    for setup in Setup::all() {
        for mut gpu in gpus() {
            let expected = gpu.light(&setup.apply(&near, &camera()), &camera());
            let image = gpu.light(&setup.apply(&far, &far_camera), &far_camera);
            assert_same(&expected, &image, Tolerance::MOVED, &format!("{gpu}, {setup:?}"));
        }
    }
}

#[test]
fn huge_and_tiny_units_give_the_same_light() {
    for unit in [1e-3, 1e4] {
        let camera = Camera { center: camera().center * unit, zoom: 1.0 / unit, ..camera() };
        assert_always_right(&yard(unit, Vec2::ZERO), &camera, &format!("a pixel is {unit} units"));
    }
}

#[test]
fn a_light_and_its_occluder_count_when_both_are_out_of_view() {
    let outside = scene([lamp(-70.0, 40.0, 400.0)], [rect(-30.0, 38.0, 10.0, 12.0)]);
    for setup in Setup::all() {
        let scene = setup.apply(&outside, &camera());
        for mut gpu in gpus() {
            let wide = gpu.light(&scene, &Camera { size: SIZE * 2, ..camera() });
            let image = gpu.light(&scene, &camera());
            assert_same(&crop(&wide, SIZE / 2, SIZE), &image, Tolerance::MOVED, &format!("{gpu}, {setup:?}"));
            assert_eq!(value(&image, 10, 48), Vec3::ZERO);
        }
    }
}

#[test]
fn a_very_large_light_is_right() {
    for x in [70.0, -40_000.0] {
        let scene = scene([lamp(x, 55.0, 100_000.0)], [rect(90.0, 40.0, 10.0, 30.0)]);
        assert_always_right(&scene, &camera(), &format!("light at x = {x}"));
    }
}

#[test]
fn the_shadow_of_a_far_occluder_under_a_sun_never_pops() {
    let tower = scene([Light::sun(0.0, 1.0)], [Occluder { height: Some(40.0), ..rect(-1600.0, -200.0, 20.0, 260.0) }]);
    assert_always_right(&tower, &camera(), "ten screens away");
    for setup in Setup::all().filter(|setup| !setup.soft) {
        let (scene, mut bake) = (setup.apply(&tower, &camera()), Bake::default());
        let mut gpu = gpu();
        for step in 0..12 {
            let size = uvec2(40 + 37 * (step % 4), 30 + 23 * (step % 3));
            let camera = Camera::new(size, vec2(47.0 * step as f32, 60.0 + (step % 5) as f32));
            let (image, what) =
                (gpu.render(&scene, &mut bake, &camera, Content::Light).unwrap(), format!("{setup:?}, {step}"));
            assert_dark(&image, &camera, &what, |at| at.y < 60.0 - 2.1 * baked_texel(&scene, &camera));
            assert_value(&image, [0, size.y - 1], Vec3::ONE, 0.0, &what);
        }
    }
}

#[test]
fn a_picture_drawn_in_tiles_equals_one_drawn_whole() {
    let camera = Camera { rotation: 10.0, ..camera() };
    let yard = with(&yard(1.0, Vec2::ZERO), |settings| settings.sight = Some(Sight::from_point(vec2(70.0, 50.0))));
    let mut tiled = open(BACKENDS[0]);
    tiled.set_largest_tile(67);
    for setup in Setup::all() {
        let scene = setup.apply(&yard, &camera);
        for content in [Content::Light, Content::Final] {
            let image = tiled.render(&scene, &mut Bake::default(), &camera, content).unwrap();
            assert_same(
                &gpu().draw(&scene, &camera, content),
                &image,
                Tolerance::MOVED,
                &format!("{content:?}, {setup:?}"),
            );
        }
    }
}

#[test]
fn a_picture_may_be_wider_than_the_largest_texture() {
    let scene = scene([Light::sun(90.0, 45.0)], [rect(16_000.0, -9.0, 100.0, 4.0)]);
    let size = uvec2(umbra2d::limits::IMAGE_SIDE, 4);
    for mut gpu in gpus() {
        let image = gpu.light(&scene, &Camera::new(size, size.as_vec2() / 2.0));
        let is_right = |at: UVec2| image.pixel(at)[0] == if (16_000..16_100).contains(&at.x) { 0 } else { 255 };
        assert!(pixels(size).all(is_right), "{gpu}");
    }
}
