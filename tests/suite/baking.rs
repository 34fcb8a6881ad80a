//! Bakes, through what a game can ask of them.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2};
use umbra2d::{Bake, Bounds, Camera, Layers, Light, LightMeter, LightMode, Occluder, OccluderId, Scene, Variant, bake};

use crate::support::{fixed, rect};

pub(crate) fn lamp(mode: LightMode, x: f32, y: f32, radius: f32) -> Light {
    Light { mode, ..Light::point(vec2(x, y), radius) }
}

pub(crate) fn wall(scene: &mut Scene, x: f32, y: f32, width: f32, height: f32) -> OccluderId {
    scene.add_occluder(fixed(rect(x, y, width, height))).unwrap()
}

/// A bake of the square from the origin to `side`, at full resolution.
pub(crate) fn baked(scene: &Scene, side: u32) -> Bake {
    let mut bake = Bake::default();
    bake.update(scene, &[view(side)]);
    bake
}

pub(crate) fn view(side: u32) -> Camera {
    Camera::new(uvec2(side, side), Vec2::splat(side as f32 / 2.0))
}

pub(crate) fn light_at(scene: &Scene, bake: &Bake, point: Vec2) -> Vec3 {
    LightMeter::new(scene).with_bake(bake).light_at(point)
}

/// Rooms 200 units apart, each with a light and a pillar.
pub(crate) fn rooms(across: u32, mode: LightMode) -> (Scene, Vec<OccluderId>) {
    let (mut scene, mut pillars) = (Scene::default(), Vec::new());
    scene
        .edit_settings(|settings| settings.world = Some(Bounds::new(Vec2::ZERO, Vec2::splat(across as f32 * 200.0))))
        .unwrap();
    for (x, y) in (0..across * across).map(|room| ((room % across) as f32 * 200.0, (room / across) as f32 * 200.0)) {
        wall(&mut scene, x, y, 150.0, 20.0);
        wall(&mut scene, x, y + 20.0, 20.0, 180.0);
        pillars.push(wall(&mut scene, x + 120.0, y + 90.0, 20.0, 20.0));
        scene.add_light(Light { source_radius: 4.0, ..lamp(mode, x + 70.0, y + 100.0, 150.0) }).unwrap();
    }
    (scene, pillars)
}

#[test]
fn a_flat_bake_adds_lights_to_ambient_and_clamps() {
    let light = Light::point(vec2(1.5, 1.5), 4.0);
    let texels = bake(8, 8, &[Light { intensity: 0.5, ..light.clone() }], 0.2);
    assert_eq!(texels.len(), 256);
    assert_eq!(texels[9 * 4..][..8], [179, 179, 179, 255, 123, 123, 123, 255]);
    assert_eq!(texels[252..], [51, 51, 51, 255]);
    assert_eq!(bake(8, 8, &[light.clone(), light], 0.2)[9 * 4], 255);
    assert_eq!(bake(0, 5, &[], 0.2), [0u8; 0]);
    assert_eq!(bake(1, 1, &[Light::point(Vec2::NAN, -1.0)], f32::NAN), [0, 0, 0, 255]);
}

#[test]
fn channels_go_by_importance_and_never_run_out() {
    let mut scene = Scene::default();
    let mut add = |light| scene.add_light(light).unwrap();
    let brightness = [3, 8, 0, 5, 1, 7, 2, 6, 4];
    let ids = brightness.map(|step| {
        add(Light { intensity: 1.0 + step as f32, ..lamp(LightMode::Mixed, 90.0 + step as f32, 99.0, 80.0) })
    });
    let others = [LightMode::Realtime, LightMode::Baked].map(|mode| add(lamp(mode, 100.0, 100.0, 80.0)));
    let apart = add(lamp(LightMode::Mixed, 400.0, 400.0, 80.0));
    let bake = baked(&scene, 500);
    assert_eq!(ids.map(|id| bake.channel(id)), brightness.map(|step| 8 - step));
    assert_eq!((others.map(|id| bake.channel(id)), bake.channel(apart)), ([-1, -1], 0));
}

#[test]
fn lights_share_a_channel_until_the_wall_between_them_opens() {
    for (thickness, source_radius) in [(1.0, 0.0), (20.0, 0.0), (20.0, 5.0)] {
        let mut scene = Scene::default();
        wall(&mut scene, 0.0, 0.0, 400.0, 20.0);
        wall(&mut scene, 0.0, 180.0, 400.0, 20.0);
        let divider = wall(&mut scene, 190.0, 20.0, thickness, 160.0);
        let ids = [(120.0, 2.0), (280.0, 1.0)].map(|(x, intensity)| {
            scene.add_light(Light { intensity, source_radius, ..lamp(LightMode::Mixed, x, 100.0, 300.0) }).unwrap()
        });
        let mut bake = baked(&scene, 400);
        assert_eq!(ids.map(|id| bake.channel(id)), [0, 0], "{thickness} thick, {source_radius} soft");
        scene.move_occluder(divider, vec2(0.0, 10.0), 0.0).unwrap();
        bake.update(&scene, &[view(400)]);
        assert_eq!(ids.map(|id| bake.channel(id)), [0, 1]);
    }
}

#[test]
fn a_wall_thinner_than_a_texel_passes_nothing() {
    let mut scene = Scene::default();
    scene
        .add_light(Light { intensity: 1000.0, source_radius: 8.0, ..lamp(LightMode::Baked, 97.0, 100.0, 300.0) })
        .unwrap();
    wall(&mut scene, 100.2, -400.0, 0.3, 1000.0);
    let bake = baked(&scene, 200);
    for y in (0..200).map(|y| y as f32) {
        assert_eq!(light_at(&scene, &bake, vec2(100.6, y)), Vec3::ZERO);
        assert!(light_at(&scene, &bake, vec2(90.0, y)).x > 100.0);
    }
}

#[test]
fn a_moved_wall_never_shows_its_old_shadow_and_rebakes_only_its_surroundings() {
    let (mut scene, pillars) = rooms(10, LightMode::Baked);
    let mut bake = baked(&scene, 2000);
    let (behind, all) = (vec2(1160.0, 1100.0), bake.pages_baked());
    assert_eq!(light_at(&scene, &bake, behind), Vec3::ZERO);
    scene.move_occluder(pillars[55], vec2(0.0, 50.0), 0.0).unwrap();
    assert!((light_at(&scene, &bake, behind).x - 0.16).abs() < 1e-3);
    bake.update(&scene, &[view(2000)]);
    assert!((light_at(&scene, &bake, behind).x - 0.16).abs() < 1e-3);
    assert!(all >= 64 && (1..=4).contains(&(bake.pages_baked() - all)), "{} after {all}", bake.pages_baked());
}

#[test]
fn lightmaps_repeat_the_edge_of_the_world() {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| settings.world = Some(Bounds::new(Vec2::ZERO, Vec2::splat(100.0)))).unwrap();
    scene.add_light(lamp(LightMode::Baked, 49.0, 51.0, 100.0)).unwrap();
    let bake = baked(&scene, 600);
    assert_eq!([99.0, 120.0, 590.0].map(|x| light_at(&scene, &bake, vec2(x, 51.0)).x), [0.25; 3]);
}

#[test]
fn variants_cross_fade_with_no_new_bake() {
    let mut scene = Scene::default();
    let variant = |name: &str| Variant { name: name.into(), ambient: None, lightmap: None };
    scene.edit_settings(|settings| settings.variants = vec![variant("day"), variant("night")]).unwrap();
    for (color, variants) in [(Vec3::X, Layers::of([0])), (Vec3::Y, Layers::of([1])), (Vec3::Z, Layers::ALL)] {
        scene.add_light(Light { color, variants, ..lamp(LightMode::Baked, 51.0, 51.0, 100.0) }).unwrap();
    }
    let mut bake = baked(&scene, 100);
    let before = bake.pages_baked();
    scene.blend_variants("day", "night", 0.25).unwrap();
    bake.update(&scene, &[view(100)]);
    assert_eq!((light_at(&scene, &bake, vec2(51.0, 51.0)), bake.pages_baked()), (Vec3::new(0.75, 0.25, 1.0), before));
}

#[test]
fn a_long_walk_stays_within_the_budget() {
    let ((scene, _), mut bake) = (rooms(16, LightMode::Baked), Bake::default());
    bake.set_budget(2 << 20);
    for step in 0..30 {
        let camera = Camera::new(uvec2(300, 300), vec2(70.0, 100.0) + 100.0 * step as f32);
        bake.stream(&scene, &[camera]);
        while !bake.is_ready() {
            std::thread::yield_now();
            bake.stream(&scene, &[camera]);
        }
        assert!(bake.memory() <= 4 << 20 && bake.progress() == 1.0, "{bake:?}");
        bake.update(&scene, &[camera]);
        assert!(bake.memory() <= 2 << 20, "{bake:?}");
    }
    assert!(bake.pages_baked() > 40);
}

#[test]
fn zooming_out_bakes_few_pages_with_the_same_light() {
    let mut scene = Scene::default();
    scene.add_light(lamp(LightMode::Baked, 0.0, 0.0, 100_000.0)).unwrap();
    for zoom in [1e-6, 0.002, 0.05, 1.0, 20.0] {
        let mut bake = Bake::default();
        bake.update(&scene, &[Camera { zoom, ..Camera::new(uvec2(320, 180), vec2(50_000.0, 0.0)) }]);
        assert!(bake.pages_baked() <= 20, "{bake:?} at zoom {zoom}");
        assert!(zoom < 1e-3 || (light_at(&scene, &bake, vec2(50_000.0, 0.0)).x - 0.25).abs() < 1e-3);
    }
}

#[test]
fn cameras_that_show_nothing_bake_nothing() {
    let ((scene, _), mut bake) = (rooms(1, LightMode::Mixed), Bake::default());
    bake.update(&scene, &[view(0), Camera { zoom: f32::NAN, ..view(9) }, Camera { zoom: 0.0, ..view(9) }]);
    assert_eq!((bake.is_ready(), bake.memory()), (true, 0));
}

#[test]
fn extreme_numbers_give_finite_light() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut size = || [1e-6, 1e-2, 1.0, 50.0, 1e4, 1e8][random.usize(..6)];
        let (center, mut scene) = (vec2(size(), -size()) / 2.0, Scene::default());
        let (resolution, world) =
            (size(), (seed % 2 == 0).then(|| Bounds::new(Vec2::splat(-size()), Vec2::splat(size()))));
        // Some of these are refused, which is as good.
        _ = scene.edit_settings(|settings| {
            (settings.bake.resolution, settings.bake.bounces, settings.world) = (resolution, seed as u32 % 3 / 2, world)
        });
        for mode in [LightMode::Mixed, LightMode::Mixed, LightMode::Baked] {
            let height = (size() > 1.0).then(&mut size);
            _ = scene.add_light(Light {
                source_radius: size() - 1e-6,
                height,
                intensity: 1e6,
                ..lamp(mode, center.x, center.y, size())
            });
            _ = scene.add_light(Light { mode, ..Light::sun(size(), [0.0, 90.0, 30.0][seed as usize % 3]) });
            _ = scene.add_occluder(Occluder {
                is_static: true,
                height,
                ..Occluder::rect(center, vec2(size(), size()))
            });
            _ = scene.add_occluder(Occluder { is_static: true, ..Occluder::line([center - size(), center + size()]) });
        }
        let (camera, mut bake) = (Camera { zoom: size(), ..Camera::new(uvec2(8, 8), center) }, Bake::default());
        bake.update(&scene, &[camera]);
        let mut meter = LightMeter::new(&scene).with_bake(&bake);
        for point in [center, camera.world_from_pixel(Vec2::ONE)] {
            assert!(meter.light_at(point).is_finite() && meter.probe_light_on(point, 0).is_finite(), "seed {seed}");
            assert!(
                scene.visibility_polygon(point, size(), Layers::ALL).iter().all(|corner| corner.is_finite()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_page_with_hundreds_of_lights_holds_them_all() {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| settings.bake.resolution = 0.5).unwrap();
    let texels: Vec<_> = (0..400).map(|index| vec2((index % 20) as f32, (index / 20) as f32) * 12.0 + 9.0).collect();
    for at in &texels {
        scene.add_light(lamp(LightMode::Baked, at.x + 1.0, at.y, 5.0)).unwrap();
    }
    let bake = baked(&scene, 250);
    let mut meter = LightMeter::new(&scene).with_bake(&bake);
    assert!(texels.iter().all(|&at| (meter.light_at(at).x - 0.64).abs() < 0.01));
}
