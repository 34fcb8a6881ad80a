//! How live shadows, shadowmasks and lightmaps combine.

use umbra2d::glam::{Vec3, uvec2, vec2, vec3};
use umbra2d::{Bake, Bounds, Camera, Content, Falloff, Layers, Light, LightMode, Occluder, PaintedLightmap, Scene};
use umbra2d::{ShadowMode, Variant};

use crate::judge::{assert_right, assert_shows};
use crate::support::{SIZE, Tolerance, assert_same, assert_value, camera, fixed, gpu, gpus, lamp, paint, pixels};
use crate::support::{rect, scene, value, with};

/// The middle of a pixel and of a bake texel, 100 from the light.
const PROBE: [u32; 2] = [120, 60];

/// A scene in which the probed pixel has s = 0.8 and g = 0.5, and where a static and a moving wall hide
/// these shares of the emitter from it, from opposite ends.
fn worked(light: Light, mode: ShadowMode, hidden: [f32; 2]) -> (Scene, Camera) {
    // Halfway to the light, an emitter of width 80 is 40 wide.
    let wall = |side: f32, share: f32| Occluder::line([20.0 - 40.0 * share, 30.0].map(|y| vec2(70.5, 60.5 + side * y)));
    let walls = [(fixed(wall(-1.0, hidden[0])), hidden[0]), (wall(1.0, hidden[1]), hidden[1])];
    let light = Light { source_radius: 40.0, shadow_strength: 0.8, falloff: Falloff::Constant, ..light };
    let scene = scene([light], walls.into_iter().filter(|&(_, share)| share > 0.0).map(|(wall, _)| wall));
    let scene = with(&scene, |settings| {
        (settings.shadows.mode, settings.shadows.distance, settings.shadows.fade) = (mode, Some(20.0), 0.5);
        settings.bake.resolution = 1.0;
    });
    (scene, Camera { focus: Some(vec2(135.5, 60.5)), ..camera() })
}

fn torch(mode: LightMode) -> Light {
    Light { mode, ..lamp(20.5, 60.5, 300.0) }
}

#[track_caller]
fn assert_worked(light: Light, mode: ShadowMode, hidden: [f32; 2], expected: f32) {
    let (scene, camera) = worked(light, mode, hidden);
    for mut gpu in gpus() {
        assert_value(&gpu.light(&scene, &camera), PROBE, Vec3::splat(expected), 1.5, &gpu.to_string());
    }
}

#[test]
fn distance_shadowmask_fades_from_live_to_baked() {
    // All occluders never let more through than the static ones, so b and r change places: b = 0.6, r = 0.2.
    assert_worked(torch(LightMode::Mixed), ShadowMode::DistanceShadowmask, [0.4, 0.4], 0.52);
}

#[test]
fn shadowmask_takes_the_darker_of_baked_and_faded_live() {
    assert_worked(torch(LightMode::Mixed), ShadowMode::Shadowmask, [0.8, 0.4], 0.36);
    // b = 0.9 is above lerp(1, 0.6, 0.5).
    assert_worked(torch(LightMode::Mixed), ShadowMode::Shadowmask, [0.1, 0.4], 0.84);
}

#[test]
fn a_mixed_light_with_nothing_to_cast_nearby_keeps_its_mask_and_draws_no_shadow() {
    for mode in [ShadowMode::DistanceShadowmask, ShadowMode::Shadowmask] {
        let (scene, camera) = worked(torch(LightMode::Mixed), mode, [0.8, 0.4]);
        for mut gpu in gpus() {
            let image = gpu.light(&scene, &Camera { focus: Some(vec2(900.0, 60.0)), ..camera });
            assert_value(&image, PROBE, Vec3::splat(0.36), 1.5, &format!("{gpu}, {mode:?}"));
            assert_eq!((gpu.stats().wedges, gpu.stats().shadow_layers), (0, 0));
        }
    }
}

#[test]
fn a_light_with_no_channel_is_all_live() {
    assert_worked(torch(LightMode::Realtime), ShadowMode::DistanceShadowmask, [0.2, 0.2], 0.68);
    assert_worked(torch(LightMode::Mixed), ShadowMode::Realtime, [0.2, 0.2], 0.68);
}

#[test]
fn fade_out_weakens_the_shadows_of_a_light_with_no_channel() {
    assert_worked(Light { fade_out: true, ..torch(LightMode::Realtime) }, ShadowMode::Shadowmask, [0.2, 0.2], 0.84);
    assert_worked(Light { fade_out: true, ..torch(LightMode::Mixed) }, ShadowMode::Realtime, [0.2, 0.2], 0.84);
}

#[test]
fn subtractive_darkens_the_lightmap_by_moving_shadows() {
    // 0.2 + 0.8 * 0.6 * lerp(1, 0.6, 0.5)
    assert_worked(torch(LightMode::Mixed), ShadowMode::Subtractive, [0.4, 0.4], 0.584);
    let (scene, camera) = worked(torch(LightMode::Mixed), ShadowMode::Subtractive, [0.4, 0.0]);
    let mut gpu = gpu();
    assert_value(&gpu.light(&scene, &camera), PROBE, Vec3::splat(0.68), 1.5, "nothing moves");

    // A light with a smooth falloff then lies wholly in the lightmap.
    let smooth = with(&crate::support::scene([torch(LightMode::Mixed)], []), |settings| {
        settings.shadows.mode = ShadowMode::Subtractive
    });
    assert_value(&gpu.light(&smooth, &camera), PROBE, Vec3::splat(4.0 / 9.0), 1.5, "smooth");
    assert_eq!(gpu.stats().lights, 0);
}

#[test]
fn moving_occluders_cast_nothing_from_a_baked_light() {
    assert_worked(torch(LightMode::Baked), ShadowMode::DistanceShadowmask, [0.4, 0.4], 0.68);
}

/// A mixed and a baked light, a static wall and a moving one.
fn hall() -> Scene {
    let mixed =
        Light { mode: LightMode::Mixed, source_radius: 4.0, color: vec3(1.0, 0.5, 0.0), ..lamp(30.0, 50.0, 220.0) };
    let baked = Light { mode: LightMode::Baked, color: vec3(0.0, 0.4, 1.0), ..lamp(130.0, 20.0, 180.0) };
    let scene = scene([mixed, baked], [fixed(rect(70.0, 30.0, 12.0, 24.0)), rect(60.0, 72.0, 10.0, 10.0)]);
    with(&scene, |settings| (settings.shadows.distance, settings.shadows.fade) = (Some(60.0), 0.4))
}

#[test]
fn shadowmask_extrudes_no_static_occluder() {
    let (scene, camera) = worked(torch(LightMode::Mixed), ShadowMode::Shadowmask, [0.8, 0.0]);
    let mut gpu = gpu();
    gpu.light(&scene, &camera);
    assert_eq!((gpu.stats().lights, gpu.stats().wedges), (1, 0));
}

#[test]
fn static_shadows_pass_to_the_mask_with_no_seam() {
    let light = Light { source_radius: 8.0, ..torch(LightMode::Mixed) };
    let live = scene([light], [fixed(rect(40.0, 55.0, 6.0, 12.0))]);
    let mut gpu = gpu();
    let behind = |image| crate::support::crop(&image, uvec2(60, 0), uvec2(100, 120));
    let expected = behind(gpu.light(&live, &camera()));
    let fading = behind(gpu.light(&with(&live, |settings| settings.shadows.distance = Some(40.0)), &camera()));
    assert_same(&expected, &fading, Tolerance { levels: 8, outliers: 0 }, "fading");
}

#[test]
fn modes_and_a_mixed_lights_colour_change_with_no_new_bake() {
    let (mut scene, mut bake) = (hall(), Bake::default());
    bake.update(&scene, &[camera()]);
    let mixed = scene.lights().next().unwrap().0;
    for mode in [ShadowMode::Shadowmask, ShadowMode::Realtime, ShadowMode::Subtractive, ShadowMode::DistanceShadowmask]
    {
        scene.edit_settings(|settings| settings.shadows.mode = mode).unwrap();
        // The subtractive lightmap holds the colour too, and is made when it is first needed.
        if mode != ShadowMode::Subtractive {
            scene.edit_light(mixed, |light| (light.intensity, light.color.z) = (light.intensity * 0.9, 0.3)).unwrap();
            bake.stream(&scene, &[camera()]);
            assert!(bake.is_ready(), "{mode:?}");
        }
        let image = gpu().render(&scene, &mut bake, &camera(), Content::Light).unwrap();
        assert_shows(&image, &scene, &camera(), &format!("{mode:?}"));
    }
}

#[test]
fn the_lightmap_view_holds_ambient_and_baked_light_alone() {
    let scene = with(&hall(), |settings| settings.ambient = Vec3::splat(0.1));
    let mut baked_alone = scene.clone();
    baked_alone.remove_light(scene.lights().next().unwrap().0).unwrap();
    for mut gpu in gpus() {
        let lightmap = gpu.draw(&scene, &camera(), Content::Lightmap);
        assert_same(&gpu.light(&baked_alone, &camera()), &lightmap, Tolerance::EXACT, &gpu.to_string());
    }
}

#[test]
fn the_shadowmask_view_has_the_brightest_light_in_red() {
    let light = |y: f32, intensity: f32| Light { mode: LightMode::Mixed, intensity, ..lamp(20.0, y, 300.0) };
    let scene = scene([light(100.0, 1.0), light(20.0, 2.0)], [fixed(rect(70.0, 45.0, 10.0, 30.0))]);
    for mut gpu in gpus() {
        let mask = gpu.draw(&scene, &camera(), Content::Shadowmask);
        let red_and_green = [(40, 60), (130, 100), (130, 20)].map(|(x, y)| value(&mask, x, y).truncate());
        assert_eq!(red_and_green, [vec2(1.0, 1.0), vec2(0.0, 1.0), vec2(1.0, 0.0)], "{gpu}");
    }
}

#[test]
fn a_lightmap_is_clamped_at_the_worlds_edge() {
    let lit = scene([Light { mode: LightMode::Baked, ..lamp(70.0, 60.0, 100.0) }], []);
    let scene = with(&lit, |settings| settings.world = Some(Bounds::new(vec2(40.0, 20.0), vec2(60.0, 80.0))));
    for mut gpu in gpus() {
        let image = gpu.light(&scene, &camera());
        assert_value(&image, [150, 60], Vec3::splat(0.71 * 0.71), 1.5, "right of the world");
        assert_value(&image, [5, 60], Vec3::splat(0.71 * 0.71), 1.5, "left of the world");
    }
}

fn painted(left: [u8; 4], right: [u8; 4]) -> Option<PaintedLightmap> {
    let image = paint(uvec2(8, 8), |at| if at.y >= 4 { [0, 0, 0, 255] } else { [left, right][at.x as usize / 4] });
    Some(PaintedLightmap { image, area: Bounds::new(vec2(40.0, 20.0), vec2(80.0, 80.0)), intensity: 0.5 })
}

#[test]
fn a_painted_lightmap_is_added_and_clamped() {
    let scene = with(&Scene::default(), |settings| {
        (settings.ambient, settings.lightmap) = (Vec3::splat(0.1), painted([255, 0, 0, 255], [0, 188, 0, 255]));
    });
    for mut gpu in gpus() {
        let image = gpu.light(&scene, &camera());
        let (red, green) = (vec3(0.6, 0.1, 0.1), vec3(0.1, 0.351, 0.1));
        for (at, expected) in [([55, 35], red), ([0, 0], red), ([159, 35], green), ([80, 119], Vec3::splat(0.1))] {
            assert_value(&image, at, expected, 1.0, &gpu.to_string());
        }
    }
}

fn day_and_night(lightmap: Option<PaintedLightmap>) -> Scene {
    let variant = |name: &str, ambient, lightmap| Variant { name: name.into(), ambient, lightmap };
    let mut scene = with(&hall(), |settings| {
        settings.ambient = Vec3::splat(0.02);
        settings.variants = vec![variant("day", Some(Vec3::splat(0.2)), lightmap), variant("night", None, None)];
    });
    for (index, mode) in [LightMode::Baked, LightMode::Mixed, LightMode::Realtime].into_iter().enumerate() {
        let (variants, color) = (Layers::of([index as u8 % 2]), Vec3::AXES[index] * 0.5);
        scene.add_light(Light { mode, variants, color, ..lamp(40.0 + 40.0 * index as f32, 105.0, 150.0) }).unwrap();
    }
    scene
}

#[test]
fn variants_cross_fade_from_one_bake() {
    for mode in ShadowMode::ALL {
        let (mut scene, mut bake) =
            (with(&day_and_night(None), |settings| settings.shadows.mode = mode), Bake::default());
        bake.update(&scene, &[camera()]);
        for t in [0.0, 0.3, 1.0] {
            scene.blend_variants("day", "night", t).unwrap();
            bake.stream(&scene, &[camera()]);
            assert!(bake.is_ready());
            let image = gpu().render(&scene, &mut bake, &camera(), Content::Light).unwrap();
            assert_shows(&image, &scene, &camera(), &format!("{mode:?} at {t}"));
        }
        assert_right(&scene, &camera(), "night");
    }
}

#[test]
fn a_cross_fade_is_the_mean_of_its_ends() {
    let mut scene = day_and_night(painted([90, 0, 0, 255], [0, 0, 120, 255]));
    for mut gpu in gpus() {
        let [day, dusk, night] = [0.0, 0.5, 1.0].map(|t| {
            scene.blend_variants("day", "night", t).unwrap();
            gpu.light(&scene, &camera())
        });
        for at in pixels(SIZE).filter(|&at| !day.pixel(at)[..3].contains(&255) && !night.pixel(at)[..3].contains(&255))
        {
            assert_value(&dusk, at.into(), (value(&day, at.x, at.y) + value(&night, at.x, at.y)) / 2.0, 1.6, "dusk");
        }
    }
}
