//! Light at a point, probes and lines of sight.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2};
use umbra2d::{
    Bounds, Camera, Falloff, Image, Layers, Light, LightMeter, LightMode, Occluder, PaintedLightmap, Scene, ShadowMode,
};

use crate::baking::{baked, lamp, rooms, wall};

#[test]
fn the_meter_follows_the_mixing_table() {
    // From (200, 0), the fixed screen hides 0.8 of the emitter, and the moving one 0.1 more.
    let visibility = |shadows: ShadowMode, mode: LightMode, fade_out: bool| {
        let mut scene = Scene::default();
        scene
            .edit_settings(|settings| {
                (settings.shadows.mode, settings.shadows.distance, settings.shadows.fade) = (shadows, Some(100.0), 0.2)
            })
            .unwrap();
        let light = Light {
            source_radius: 20.0,
            shadow_strength: 0.8,
            falloff: Falloff::Constant,
            fade_out,
            ..lamp(mode, 0.0, 0.0, 300.0)
        };
        scene.add_light(light).unwrap();
        scene
            .add_occluder(Occluder { is_static: true, ..Occluder::line([vec2(100.0, -20.0), vec2(100.0, 6.0)]) })
            .unwrap();
        scene.add_occluder(Occluder::line([vec2(100.0, 0.0), vec2(100.0, 8.0)])).unwrap();
        let camera = Camera::new(uvec2(9, 9), vec2(200.0, 90.0));
        LightMeter::new(&scene).with_camera(&camera).light_at(vec2(200.0, 0.0)).x
    };
    let rows = [
        (ShadowMode::DistanceShadowmask, LightMode::Mixed, false, 0.15),
        (ShadowMode::Shadowmask, LightMode::Mixed, false, 0.2),
        (ShadowMode::Subtractive, LightMode::Mixed, false, 0.16),
        (ShadowMode::Realtime, LightMode::Mixed, false, 0.1),
        (ShadowMode::Shadowmask, LightMode::Realtime, false, 0.1),
        (ShadowMode::Shadowmask, LightMode::Realtime, true, 0.55),
        (ShadowMode::Realtime, LightMode::Baked, false, 0.2),
    ];
    for (shadows, mode, fade_out, seen) in rows {
        let found = visibility(shadows, mode, fade_out);
        assert!((found - (0.2 + 0.8 * seen)).abs() < 1e-4, "{shadows:?}, {mode:?}: {found}");
    }
}

#[test]
fn a_meter_agrees_with_single_queries_and_with_the_lightmap() {
    let (mut scene, _) = rooms(3, LightMode::Baked);
    scene.add_light(Light { intensity: 0.3, ..Light::sun(30.0, 45.0) }).unwrap();
    let (bake, mut random) = (baked(&scene, 600), fastrand::Rng::with_seed(2));
    let (mut traced, mut mapped, mut near) = (LightMeter::new(&scene), LightMeter::new(&scene).with_bake(&bake), 0);
    for point in (0..2000).map(|_| vec2(random.f32(), random.f32()) * 600.0) {
        assert!(traced.light_at(point).abs_diff_eq(scene.light_at(point), 1e-4), "at {point}");
        near += usize::from(mapped.light_at(point).abs_diff_eq(scene.light_at(point), 2.0 / 255.0));
    }
    assert!(near > 1900, "{near}");
    assert_eq!([Vec2::NAN, Vec2::INFINITY].map(|point| mapped.probe_light_on(point, 0)), [Vec3::ZERO; 2]);
    assert!(mapped.light_at(Vec2::splat(-1e30)).is_finite());
}

#[test]
fn ambient_painted_light_and_layers_count() {
    let mut scene = Scene::default();
    let image = Image::new(uvec2(2, 1), [255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    let lightmap = PaintedLightmap { image, area: Bounds::new(Vec2::ZERO, Vec2::splat(100.0)), intensity: 0.5 };
    scene
        .edit_settings(|settings| (settings.ambient, settings.lightmap) = (Vec3::splat(0.125), Some(lightmap)))
        .unwrap();
    scene.add_light(Light { hits: Layers::of([3]), ..Light::point(vec2(50.0, 50.0), 10.0) }).unwrap();
    assert_eq!(scene.light_at(vec2(-500.0, 0.0)), Vec3::new(0.625, 0.125, 0.125));
    assert_eq!(scene.light_at(vec2(50.0, 50.0)), Vec3::new(0.375, 0.125, 0.375));
    assert_eq!(LightMeter::new(&scene).light_on(vec2(50.0, 50.0), 3), Vec3::new(1.375, 1.125, 1.375));
}

#[test]
fn probe_light_changes_smoothly_through_a_hard_shadow_and_past_its_caster() {
    for mode in [LightMode::Mixed, LightMode::Baked] {
        let mut scene = Scene::default();
        scene.add_light(Light { falloff: Falloff::Constant, ..lamp(mode, 100.0, 250.0, 900.0) }).unwrap();
        wall(&mut scene, 200.0, 220.0, 30.0, 60.0);
        let bake = baked(&scene, 500);
        let mut meter = LightMeter::new(&scene).with_bake(&bake);
        for x in [236.0, 255.0, 300.0] {
            let walk: Vec<_> = (1000..4000).map(|y| meter.probe_light_on(vec2(x, y as f32 / 10.0), 0).x).collect();
            let jump = walk.windows(2).map(|pair| (pair[0] - pair[1]).abs()).fold(0.0, f32::max);
            assert!(jump < 0.03 && walk[1500] == 0.0 && walk[0] > 0.999, "{mode:?} at {x}: {jump}");
        }
    }
}

#[test]
fn probe_light_never_comes_through_a_wall_or_from_a_shared_channel() {
    let mut scene = Scene::default();
    let lights = [(Vec3::X, 50.0), (Vec3::Y, 150.0)]
        .map(|(color, x)| scene.add_light(Light { color, ..lamp(LightMode::Mixed, x, 100.0, 200.0) }).unwrap());
    scene.add_light(Light { color: Vec3::Z, ..lamp(LightMode::Baked, 50.0, 100.0, 200.0) }).unwrap();
    wall(&mut scene, 100.0, -300.0, 0.5, 800.0);
    let bake = baked(&scene, 200);
    assert_eq!(lights.map(|id| bake.channel(id)), [0, 0]);
    let mut meter = LightMeter::new(&scene).with_bake(&bake);
    for y in (20..180).map(|y| y as f32) {
        let (left, right) = (meter.probe_light_on(vec2(99.9, y), 0), meter.probe_light_on(vec2(100.6, y), 0));
        assert!(left.x > 0.2 && left.y == 0.0 && left.z > 0.2, "{left} at {y}");
        assert!(right.x == 0.0 && right.y > 0.2 && right.z == 0.0, "{right} at {y}");
    }
}

#[test]
fn sight_stops_at_opaque_occluders_on_its_layers() {
    let mut scene = Scene::default();
    scene.add_occluder(Occluder { layer: 1, ..Occluder::rect(vec2(50.0, -10.0), vec2(10.0, 10.0)) }).unwrap();
    scene.add_occluder(Occluder { layer: 1, ..Occluder::rect(vec2(50.0, 0.0), vec2(10.0, 10.0)) }).unwrap();
    scene.add_occluder(Occluder { transmit: Vec3::X, ..Occluder::circle(vec2(0.0, 50.0), 10.0) }).unwrap();
    let sees = |x, y, layers| scene.sees(Vec2::ZERO, vec2(x, y), layers);
    assert!(!sees(100.0, 0.0, Layers::ALL), "through the seam");
    assert!(sees(100.0, 0.0, Layers::of([0])) && sees(100.0, 21.0, Layers::ALL) && sees(0.0, 100.0, Layers::ALL));
    assert!(sees(0.0, 0.0, Layers::ALL) && !sees(f32::NAN, 0.0, Layers::ALL));
}

#[test]
fn the_visibility_polygon_has_the_area_that_is_seen() {
    let area = |corners: Vec<Vec2>| {
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b) / 2.0).sum::<f32>()
    };
    let mut scene = Scene::default();
    assert!((area(scene.visibility_polygon(Vec2::ONE, 10.0, Layers::ALL)) - 314.0).abs() < 1.0);
    let room =
        [vec2(-100.0, -100.0), vec2(100.0, -100.0), vec2(100.0, 100.0), vec2(-100.0, 100.0), vec2(-100.0, -100.0)];
    scene.add_occluder(Occluder::line(room)).unwrap();
    assert_eq!(
        scene
            .visibility_polygon(vec2(3.0, 4.0), 1000.0, Layers::ALL)
            .iter()
            .filter(|at| at.abs().min_element() > 99.9)
            .count(),
        4
    );
    wall(&mut scene, 50.0, -10.0, 10.0, 20.0);
    assert!((area(scene.visibility_polygon(Vec2::ZERO, f32::INFINITY, Layers::ALL)) - (40_000.0 - 1500.0)).abs() < 0.1);
    assert!(scene.visibility_polygon(Vec2::ZERO, f32::NAN, Layers::ALL).is_empty());
}
