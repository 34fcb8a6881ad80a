//! Each kind of light gives the light that the model says, live, mixed and baked.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{Camera, Cone, Content, Cookie, Falloff, Flicker, Layers, Light, LightMode, LightShape, Occluder};

use crate::judge::{Setup, Verdict, assert_always_right, assert_right, faults};
use crate::support::{SIZE, assert_value, camera, fixed, gpu, gpus, lamp, paint, pixels, points, rect, scene};
use crate::support::{test_name, value, with};

#[test]
fn an_empty_scene_is_its_ambient_light() {
    let wall = || rect(60.0, 40.0, 30.0, 30.0);
    let out_of_reach = || lamp(500.0, 60.0, 100.0);
    for empty in [scene([], []), scene([], [wall()]), scene([out_of_reach()], []), scene([out_of_reach()], [wall()])] {
        for setup in Setup::all().filter(|setup| setup.soft) {
            let scene = with(&setup.apply(&empty, &camera()), |settings| settings.ambient = vec3(0.2, 0.4, 0.6));
            for mut gpu in gpus() {
                let images = Content::ALL.map(|content| (content, gpu.draw(&scene, &camera(), content)));
                for (_, image) in
                    images.iter().filter(|(content, _)| matches!(content, Content::Light | Content::Lightmap))
                {
                    assert!(pixels(SIZE).all(|at| image.pixel(at) == [51, 102, 153, 255]), "{gpu}, {setup:?}");
                }
            }
        }
    }
}

#[test]
fn a_light_with_no_occluders_has_no_shadow() {
    let light = Light { color: vec3(1.0, 0.6, 0.3), intensity: 1.5, ..lamp(70.0, 50.0, 90.0) };
    assert_always_right(&scene([light], []), &camera(), "bare light");
}

#[test]
fn many_dim_lights_add_up() {
    let camera = Camera::new(uvec2(48, 32), Vec2::ZERO);
    for count in [15, 16, 17, 255, 256, 257] {
        let light = Light { intensity: 0.8 / count as f32, falloff: Falloff::Constant, ..lamp(-10.0, 0.0, 40.0) };
        let pile = scene(vec![light; count], [rect(0.0, -8.0, 2.0, 16.0)]);
        for setup in Setup::all().filter(|setup| {
            setup.soft == (count % 2 == 1) && (count < 20 || setup.fades || setup.light != LightMode::Mixed)
        }) {
            for mut gpu in gpus() {
                let (image, what) =
                    (gpu.light(&setup.apply(&pile, &camera), &camera), format!("{count}, {gpu}, {setup:?}"));
                assert_value(&image, [8, 16], Vec3::splat(0.8), if count < 20 { 2.0 } else { 0.02 * 204.0 }, &what);
                assert_value(&image, [36, 16], Vec3::ZERO, 0.0, &what);
            }
        }
    }
}

#[test]
fn every_falloff_has_its_curve() {
    use Falloff::{Constant, InverseSquare, Linear, Quadratic, Smooth};
    let halfway = [(Quadratic, 0.25), (Linear, 0.5), (Smooth, 0.5625), (InverseSquare, 0.0776), (Constant, 1.0)];
    for (falloff, expected) in halfway {
        let scene = scene([Light { falloff, ..lamp(60.5, 60.5, 80.0) }], [rect(30.0, 70.0, 12.0, 12.0)]);
        assert_value(&gpu().light(&scene, &camera()), [100, 60], Vec3::splat(expected), 1.0, &format!("{falloff:?}"));
        assert_always_right(&scene, &camera(), &format!("{falloff:?}"));
    }
}

#[test]
fn spots_light_their_cone() {
    for (direction, angle, softness) in [(20.0, 70.0, 0.4), (-10.0, 40.0, 0.0), (180.0, 300.0, 1.0)] {
        let light = Light { cone: Some(Cone { direction, angle, softness }), ..lamp(50.2, 50.1, 200.0) };
        assert_always_right(&scene([light], [rect(90.0, 38.0, 8.0, 8.0)]), &camera(), &format!("{angle} degrees"));
    }
}

#[test]
fn a_sun_lights_the_floor_evenly_and_casts_parallel_shadows() {
    let sun = Light { color: vec3(1.0, 0.8, 0.5), intensity: 0.8, ..Light::sun(33.0, 25.0) };
    let hook = Occluder::polygon(points(&[[90, 10], [120, 10], [120, 20], [100, 20], [100, 35], [90, 35]]));
    let scene = scene([sun], [rect(30.0, 50.0, 15.0, 15.0), hook]);
    assert_value(&gpu().light(&scene, &camera()), [5, 5], vec3(0.8, 0.64, 0.4), 1.0, "open floor");
    assert_always_right(&scene, &camera(), "sun");
}

#[test]
fn area_lights_shine_from_their_whole_shape() {
    let line = LightShape::Line(points(&[[0, -15], [0, 15]]));
    let panel = LightShape::Polygon(points(&[[-8, -12], [8, -12], [8, 12], [-8, 12]]));
    for shape in [line, panel] {
        let area = scene([Light { shape, ..lamp(30.0, 60.0, 160.0) }], [rect(70.0, 50.0, 8.0, 20.0)]);
        let camera = Camera { size: SIZE / 2, zoom: 0.5, ..camera() };
        for setup in Setup::all().filter(|setup| !setup.soft) {
            // A few wide emitters stand in for the shape, so its penumbra reaches a little further.
            let bounds = Verdict { leak: 3.0, ..Verdict::BAKED };
            let faults = faults(&setup.apply(&area, &camera), &camera, bounds, &test_name());
            assert!(faults.is_empty(), "{setup:?}: {faults:#?}");
        }
    }
}

#[test]
fn a_cookie_multiplies_and_turns_with_the_light() {
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 188, 255], [255, 255, 255, 51]];
    let image = paint(uvec2(16, 16), |at| quarters[(at.x / 8 + at.y / 8 * 2) as usize]);
    let colors = [Vec3::X, Vec3::Y, Vec3::Z * 0.503, Vec3::splat(0.2)];
    let places = [[60, 40], [100, 40], [60, 80], [100, 80]];
    for (rotation, order) in [(0.0, [0, 1, 2, 3]), (90.0, [2, 0, 3, 1])] {
        let cookie = Some(Cookie { image: image.clone(), rotation, size: 80.0 });
        let point = Light { cookie: cookie.clone(), falloff: Falloff::Constant, ..lamp(80.0, 60.0, 55.0) };
        // A sun's cookie repeats, with a middle at the origin and so at (80, 80).
        for (light, shift) in [(point, 0), (Light { cookie, ..Light::sun(0.0, 45.0) }, 20)] {
            for setup in Setup::all().filter(|setup| !setup.soft && setup.is_static) {
                for mut gpu in gpus() {
                    let image = gpu.light(&setup.apply(&scene([light.clone()], []), &camera()), &camera());
                    for ([x, y], quarter) in places.into_iter().zip(order) {
                        assert_value(
                            &image,
                            [x, y + shift],
                            colors[quarter],
                            1.5,
                            &format!("{rotation}, {gpu}, {setup:?}"),
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_light_that_spares_layer_0_leaves_the_floor_dark() {
    let light = |layers, color| Light { hits: Layers::of(layers), color, ..lamp(80.5, 60.5, 90.0) };
    let lights = scene([light([1, 2], Vec3::X), light([0, 2], Vec3::Y)], [rect(100.0, 50.0, 8.0, 20.0)]);
    assert_value(&gpu().light(&lights, &camera()), [80, 60], Vec3::Y, 0.0, "under both");
    assert_always_right(&lights, &camera(), "hits");
}

#[test]
fn a_weak_shadow_keeps_some_light() {
    let light = Light { shadow_strength: 0.6, ..lamp(30.0, 55.0, 220.0) };
    assert_always_right(&scene([light], [rect(60.0, 40.0, 10.0, 30.0)]), &camera(), "strength 0.6");
}

#[test]
fn flicker_stays_within_its_amount() {
    for mode in [LightMode::Realtime, LightMode::Mixed, LightMode::Baked] {
        let flicker = Some(Flicker { amount: 0.4, speed: 8.0 });
        let mut scene = scene([Light { mode, flicker, ..lamp(80.5, 60.5, 90.0) }], []);
        let (mut gpu, mut bake) = (gpu(), Default::default());
        let mut at = |time: f64| {
            scene.set_time(time).unwrap();
            value(&gpu.render(&scene, &mut bake, &camera(), Content::Light).unwrap(), 80, 60).x
        };
        let values: Vec<_> = (0..20).map(|frame| at(f64::from(frame) * 0.1)).collect();
        assert!(values.iter().all(|value| (0.6..=1.0).contains(value)), "{mode:?}: {values:?}");
        assert!(values.iter().any(|value| (value - values[0]).abs() > 0.08), "{mode:?}: {values:?}");
    }
}

#[test]
fn overlapping_mixed_lights_each_keep_their_shadows() {
    for (count, soft) in [(5, false), (9, true)] {
        let light = |index: usize| {
            let at = vec2(80.3, 60.1) + Vec2::from_angle(index as f32 * std::f32::consts::TAU / count as f32) * 48.0;
            let (color, source_radius) = (Vec3::AXES[index % 3] + 0.1, if soft { 3.0 } else { 0.0 });
            Light { mode: LightMode::Mixed, color, intensity: 0.6, source_radius, ..lamp(at.x, at.y, 200.0) }
        };
        let ring = scene((0..count).map(light), [fixed(rect(62.0, 52.0, 14.0, 14.0)), rect(90.0, 60.0, 10.0, 10.0)]);
        for mode in umbra2d::ShadowMode::ALL {
            let scene = with(&ring, |settings| (settings.shadows.mode, settings.shadows.distance) = (mode, Some(60.0)));
            assert_right(&scene, &camera(), &format!("{count} lights, {mode:?}"));
        }
        let mut bake = umbra2d::Bake::default();
        bake.update(&ring, &[camera()]);
        let mut channels: Vec<_> = ring.lights().map(|(id, _)| bake.channel(id)).collect();
        channels.sort_unstable();
        assert!(channels.iter().copied().eq(0..count as i32), "{channels:?}");
    }
}
