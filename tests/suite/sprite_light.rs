//! How sprites take light: maps, standing upright, layers, probes and the line of sight.

use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{
    Bake, Camera, Content, Image, Layers, Light, LightMeter, LightMode, Material, Scene, Sight, Sprite, SpriteLighting,
};

use crate::sprites::{assert_shows, square};
use crate::support::*;

/// No ambient light, a black floor and no dither.
fn night(scene: Scene) -> Scene {
    with(&scene, |settings| (settings.floor, settings.picture.dither) = (Vec3::ZERO, false))
}

fn plain(color: [u8; 4]) -> Image {
    paint(UVec2::ONE, |_| color)
}

/// A white material whose normal leans this way, with y up, by 0.28.
fn leaning(towards: Vec2) -> Material {
    let [r, g, b] = (towards * 0.28).extend(0.96).to_array().map(|n| (n * 127.0 + 128.0).round() as u8);
    Material { normal: Some(plain([r, g, b, 255])), ..Material::new(plain([255; 4])) }
}

fn standing(x: f32, y: f32) -> Sprite {
    Sprite { upright: true, anchor: vec2(0.5, 1.0), size: vec2(10.0, 40.0), ..square(x, y, 1.0) }
}

#[test]
fn normals_turn_and_mirror_with_the_sprite_under_any_camera() {
    // At 45 degrees the slope is 1, which levels off to 1 / sqrt(1.25).
    let sun = Light { intensity: 0.5, ..Light::sun(180.0, 45.0) };
    let (flat, lean) = (0.5 * 0.96, 0.5 * 0.28 / 1.25f32.sqrt());
    for mut gpu in gpus() {
        for (rotation, y_up, light_pixel) in [(0.0, false, None), (50.0, false, Some(4.0)), (200.0, true, None)] {
            let up = if y_up { -1.0 } else { 1.0 };
            let cases = [
                (Vec2::X, Vec2::ONE, 0.0, 1.0),
                (Vec2::X, vec2(-1.0, 1.0), 0.0, -1.0),
                (Vec2::X, Vec2::ONE, 60.0, 0.5),
                (Vec2::Y, Vec2::ONE, 90.0, up),
                (Vec2::Y, vec2(1.0, -1.0), 90.0, -up),
            ];
            for (towards, mirror, turn, facing) in cases {
                let mut scene = with(&night(scene([sun.clone()], [])), |s| s.picture.light_pixel = light_pixel);
                let material = Some(scene.add_material(leaning(towards)).unwrap());
                scene
                    .add_sprite(Sprite { rotation: turn, ..Sprite::new(material, camera().center, mirror * 30.0) })
                    .unwrap();
                let image = gpu.picture(&scene, &Camera { rotation, y_up, ..camera() });
                let what = format!("{gpu} camera {rotation}, normal {towards}, mirror {mirror}, turn {turn}");
                assert_shows(&image, [80, 60], Vec3::splat(flat + lean * facing), 1.5, &what);
            }
        }
    }
}

#[test]
fn a_highlight_lies_under_its_lamp_and_ambient_light_makes_none() {
    let mut scene =
        with(&night(scene([Light { intensity: 0.5, ..lamp(40.5, 60.5, 200.0) }], [])), |s| s.ambient = Vec3::ONE);
    let glossy =
        Material { specular: Some(plain([255, 0, 0, 255])), shininess: 60.0, ..Material::new(plain([0, 0, 0, 255])) };
    let material = Some(scene.add_material(glossy).unwrap());
    scene.add_sprite(Sprite::new(material, camera().center, SIZE.as_vec2())).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        assert_shows(&image, [40, 60], Vec3::X * 0.5, 1.0, "under the lamp");
        // The lamp hangs 40 above the floor.
        let half_angle = (0.25 / (1.0f32 + 0.25 * 0.25 / 4.0).sqrt()).atan() / 2.0;
        assert_shows(&image, [50, 60], Vec3::X * 0.5 * 0.95 * 0.95 * half_angle.cos().powi(60), 1.5, "beside it");
        assert_shows(&image, [150, 60], Vec3::ZERO, 1.0, "far from it");
    }
}

#[test]
fn emission_and_unlit_sprites_show_in_the_dark() {
    let mut scene = night(Scene::default());
    let glowing = Material { emissive: Some(plain([0, 255, 255, 255])), ..Material::new(plain([255, 0, 0, 255])) };
    let material = Some(scene.add_material(glowing).unwrap());
    let (emission, color) = (vec3(0.5, 0.25, 0.1), vec3(0.2, 0.4, 0.6));
    scene.add_sprite(Sprite { emission, ..square(20.0, 60.0, 20.0) }).unwrap();
    scene.add_sprite(Sprite { emission, material, ..square(50.0, 60.0, 20.0) }).unwrap();
    scene
        .add_sprite(Sprite { lighting: SpriteLighting::Unlit, color: color.extend(1.0), ..square(80.0, 60.0, 20.0) })
        .unwrap();
    scene.add_sprite(square(110.0, 60.0, 20.0)).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        for (x, expected) in [(20, emission), (50, emission.with_x(0.0)), (80, color), (110, Vec3::ZERO)] {
            assert_shows(&image, [x, 60], expected, 1.0, &gpu.to_string());
        }
    }
}

/// Case 29.
#[test]
fn only_the_sprite_that_stands_in_a_shadow_darkens() {
    let mut scene = night(scene([lamp(80.0, 115.0, 600.0)], [rect(40.0, 70.0, 80.0, 4.0)]));
    scene.add_sprite(standing(70.0, 80.0)).unwrap();
    scene.add_sprite(standing(100.0, 60.0)).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        assert_shows(&image, [70, 45], scene.light_at(vec2(70.0, 80.0)), 1.5, "the head of the one in front");
        assert_shows(&image, [100, 30], Vec3::ZERO, 0.0, "the one behind");
    }
}

#[test]
fn an_upright_sprite_keeps_its_light_in_its_own_occluder_and_with_its_feet_out_of_view() {
    // It stands on the rim that faces away from the lamp. The second stands in a shadow that ends below the view's edge.
    let walls = [rect(36.0, 82.0, 8.0, 8.0), rect(60.0, 100.0, 4.0, 4.0)];
    let mut scene = night(scene([lamp(40.0, 20.0, 400.0)], walls));
    scene.add_sprite(standing(40.0, 90.0)).unwrap();
    scene.add_sprite(standing(66.0, 116.0)).unwrap();
    for mut gpu in gpus() {
        for height in [120, 84] {
            let image = gpu.picture(&scene, &Camera::new(uvec2(160, height), vec2(80.0, height as f32 / 2.0)));
            assert_shows(&image, [40, 60], scene.light_at(vec2(40.0, 89.0)), 1.5, &format!("{gpu} {height}"));
            assert_shows(&image, [66, 80], Vec3::ZERO, 0.0, &format!("{gpu} {height}"));
        }
    }
}

#[test]
fn what_stands_is_lit_from_the_side_and_from_above_but_never_from_below() {
    let mut gpu = gpu();
    let mut brightness = |travel: f32, towards: Vec2| {
        let mut scene = night(scene([Light { intensity: 0.5, ..Light::sun(travel, 45.0) }], []));
        let material = Some(scene.add_material(leaning(towards)).unwrap());
        scene.add_sprite(Sprite { material, ..standing(80.0, 80.0) }).unwrap();
        gpu.picture(&scene, &camera()).pixel(SIZE / 2)[0]
    };
    assert!(brightness(180.0, Vec2::X) > brightness(180.0, -Vec2::X) + 30);
    assert!(brightness(270.0, Vec2::Y) > brightness(270.0, -Vec2::Y) + 10);
    assert!(brightness(90.0, Vec2::Y) > brightness(270.0, Vec2::Y) + 5);
}

#[test]
fn a_light_reaches_only_the_layers_that_it_hits() {
    let red = Light { color: Vec3::X, hits: Layers::of([3]), ..Light::sun(0.0, 45.0) };
    let mut scene = night(scene([red, Light { color: Vec3::Y, ..Light::sun(0.0, 45.0) }], []));
    for (x, layer, upright) in [(20.0, 0, false), (50.0, 3, false), (80.0, 4, true), (110.0, 3, true)] {
        scene.add_sprite(Sprite { layer, upright, ..square(x, 60.0, 20.0) }).unwrap();
    }
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        for (x, red) in [(20, 0.0), (50, 1.0), (80, 0.0), (110, 1.0)] {
            assert_value(&image, [x, 60], vec3(red, 1.0, 0.0), 0.0, &gpu.to_string());
        }
    }
}

#[test]
fn the_line_of_sight_hides_unlit_and_glowing_sprites_too() {
    let sight = Some(Sight { hidden: 0.25, ..Sight::from_point(vec2(10.0, 60.0)) });
    let mut scene = with(&night(scene([], [rect(78.0, 0.0, 4.0, 120.0)])), |settings| settings.sight = sight);
    scene
        .add_sprite(Sprite { lighting: SpriteLighting::Unlit, size: vec2(160.0, 10.0), ..square(80.0, 40.0, 1.0) })
        .unwrap();
    scene.add_sprite(Sprite { emission: Vec3::ONE, size: vec2(160.0, 10.0), ..square(80.0, 80.0, 1.0) }).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        for (at, share) in [([40, 40], 1.0), ([40, 80], 1.0), ([120, 40], 0.25), ([120, 80], 0.25)] {
            assert_shows(&image, at, Vec3::splat(share), 1.0, &gpu.to_string());
        }
    }
}

fn baked_room() -> Scene {
    let baked = Light { mode: LightMode::Baked, color: vec3(1.0, 0.5, 0.0), ..lamp(20.0, 30.0, 200.0) };
    let mixed = Light { mode: LightMode::Mixed, color: Vec3::Z, ..lamp(20.0, 90.0, 200.0) };
    night(scene([baked, mixed], [fixed(rect(110.0, -200.0, 4.0, 500.0))]))
}

#[test]
fn probe_sprites_show_what_the_probes_hold() {
    let mut scene = baked_room();
    scene.add_sprite(Sprite { lighting: SpriteLighting::Probe, ..square(105.0, 20.0, 30.0) }).unwrap();
    scene.add_sprite(Sprite { lighting: SpriteLighting::Probe, ..square(119.0, 90.0, 30.0) }).unwrap();
    scene.add_sprite(Sprite { lighting: SpriteLighting::ProbeGrid, ..square(60.5, 70.5, 64.0) }).unwrap();
    for mut gpu in gpus() {
        let mut bake = Bake::default();
        let image = gpu.render(&scene, &mut bake, &camera(), Content::Final).unwrap();
        let mut meter = LightMeter::new(&scene).with_bake(&bake);
        let lit = meter.probe_light_on(vec2(105.0, 20.0), 0);
        assert!(lit.min_element() > 0.1, "{lit}");
        assert_shows(&image, [118, 20], lit, 1.0, "the part that hangs over the wall");
        assert_shows(&image, [106, 90], Vec3::ZERO, 0.0, "one that stands behind the wall");
        for [x, y] in [[44, 54], [76, 54], [60, 86], [52, 62]] {
            let expected = meter.probe_light_on(vec2(x as f32, y as f32) + 0.5, 0);
            assert_shows(&image, [x, y], expected, 2.0, &format!("{gpu} grid"));
        }
    }
}

#[test]
fn without_a_bake_probe_sprites_take_the_light_on_the_floor() {
    let draw = |lighting| {
        let mut scene = night(scene([lamp(20.0, 30.0, 200.0)], []));
        scene.add_sprite(Sprite { lighting, ..square(80.0, 60.0, 90.0) }).unwrap();
        gpu().picture(&scene, &camera())
    };
    for lighting in [SpriteLighting::Probe, SpriteLighting::ProbeGrid] {
        assert_same(&draw(SpriteLighting::Lit), &draw(lighting), Tolerance::EXACT, "");
    }
}

#[test]
fn ten_thousand_probe_sprites_are_one_draw() {
    let (mut gpu, mut scene) = (gpu(), baked_room());
    gpu.picture(&scene, &camera());
    let without = gpu.stats().draws;
    let material = Some(scene.add_material(Material::new(plain([255; 4]))).unwrap());
    for at in pixels(uvec2(100, 100)) {
        let lighting = if at.x == 7 { SpriteLighting::ProbeGrid } else { SpriteLighting::Probe };
        scene
            .add_sprite(Sprite { lighting, upright: at.y % 2 == 0, ..Sprite::new(material, at.as_vec2(), Vec2::ONE) })
            .unwrap();
    }
    gpu.picture(&scene, &camera());
    assert_eq!(gpu.stats().draws, without + 1);
}

#[test]
fn the_probe_view_marks_each_probe_with_its_light_and_channels() {
    let scene = with(&baked_room(), |s| s.world = Some(umbra2d::Bounds::new(Vec2::ZERO, SIZE.as_vec2())));
    for mut gpu in gpus() {
        let image = gpu.draw(&scene, &camera(), Content::Probes);
        // Probes stand 16 apart, from (9, 9).
        assert_shows(&image, [41, 41], scene.light_at(vec2(41.0, 41.0)).with_z(0.0), 2.0, "baked light");
        for (at, color) in [([37, 37], Vec3::X), ([44, 37], Vec3::Y), ([44, 44], Vec3::ONE), ([49, 49], Vec3::ZERO)] {
            assert_value(&image, at, color, 0.0, &gpu.to_string());
        }
    }
}

#[test]
fn octets_light_normal_maps_and_layers_as_fans_do() {
    let lights = [(40.0, 30.0, Layers::ALL), (110.0, 90.0, Layers::ALL), (80.0, 20.0, Layers::of([1]))];
    let lights = lights.map(|(x, y, hits)| Light { hits, ..lamp(x, y, 55.0) });
    let mut scene = scene(lights, [rect(60.0, 30.0, 4.0, 9.0)]);
    for (layer, towards) in [(0, vec2(0.7, 0.2)), (1, vec2(-0.3, -0.6))] {
        let material = Some(scene.add_material(leaning(towards)).unwrap());
        scene.add_sprite(Sprite { material, layer, ..square(55.0 + 45.0 * f32::from(layer), 60.0, 44.0) }).unwrap();
    }
    let scene = with(&scene, |settings| settings.picture.antialias = false);
    for mut gpu in gpus() {
        let (alone, among) = (gpu.picture(&scene, &camera()), gpu.picture(&in_company(&scene, &camera()), &camera()));
        assert_same(&alone, &among, Tolerance::MOVED, &gpu.to_string());
    }
}
