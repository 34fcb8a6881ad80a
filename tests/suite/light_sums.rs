//! Many lights add up, bright ones stay finite, and the parts of an area light do not show.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2};
use umbra2d::{Camera, Cone, Cookie, Falloff, Light, LightMode, LightShape, Material, Occluder, ShadowMode, Sprite};

use crate::judge::Setup;
use crate::support::{
    SIZE, assert_value, camera, fixed, gpu, gpus, lamp, paint, pixels, points, rect, scene, value, with,
};

#[test]
fn ten_thousand_dim_lights_of_any_kind_are_within_two_percent_of_their_sum() {
    const COUNT: usize = 10_000;
    let camera = Camera::new(uvec2(16, 8), Vec2::ZERO);
    let point = Light { source_radius: 1.0, ..lamp(-5.5, 0.5, 4000.0) };
    let cookie = Cookie { image: paint(uvec2(1, 1), |_| [255; 4]), rotation: 0.0, size: 1.0 };
    let kinds = [
        ("plain", point.clone(), false),
        ("plain, shadowed", point.clone(), true),
        ("constant", Light { falloff: Falloff::Constant, ..point.clone() }, false),
        ("spot, shadowed", Light { cone: Some(Cone::new(0.0, 90.0)), ..point.clone() }, true),
        ("cookie", Light { cookie: Some(cookie), ..point.clone() }, false),
        ("line", Light { shape: LightShape::Line(points(&[[0, -1], [0, 1]])), ..point.clone() }, false),
        ("sun", Light::sun(0.0, 45.0), false),
        ("baked", Light { mode: LightMode::Baked, ..point }, false),
    ];
    for (kind, light, is_shadowed) in kinds {
        let wall = is_shadowed.then(|| rect(2.0, -20.0, 1.0, 40.0));
        let pile = scene(vec![Light { intensity: 0.9 / COUNT as f32, ..light }; COUNT], wall);
        for mut gpu in gpus() {
            let (image, description) = (gpu.light(&pile, &camera), format!("{kind}, {gpu}"));
            assert_value(&image, [6, 4], Vec3::splat(0.9), 0.02 * 0.9 * 255.0, &description);
            assert_value(
                &image,
                [14, 4],
                Vec3::splat(if is_shadowed { 0.0 } else { 0.9 }),
                0.02 * 0.9 * 255.0,
                &description,
            );
        }
    }
}

#[test]
fn hundreds_of_mixed_lights_add_up_in_every_mode_and_frame() {
    let camera = Camera::new(uvec2(16, 8), Vec2::ZERO);
    let light = Light { mode: LightMode::Mixed, intensity: 0.5 / 300.0, ..lamp(-5.5, 0.5, 4000.0) };
    let mut pile = scene(vec![light; 300], [fixed(rect(-30.0, -20.0, 1.0, 40.0))]);
    let crate_id = pile.add_occluder(rect(2.0, -20.0, 1.0, 40.0)).unwrap();
    for mode in ShadowMode::ALL {
        let mut scene = with(&pile, |settings| (settings.shadows.mode, settings.ambient) = (mode, Vec3::splat(0.4)));
        let (mut gpu, mut bake) = (gpu(), Default::default());
        // The second frame fills the backdrop, and the third starts from it.
        for frame in 0..3 {
            scene.move_occluder(crate_id, vec2(0.0, frame as f32), 0.0).unwrap();
            let image = gpu.render(&scene, &mut bake, &camera, umbra2d::Content::Light).unwrap();
            assert_value(&image, [6, 4], Vec3::splat(0.9), 2.5, &format!("{mode:?}, frame {frame}"));
            assert_value(&image, [14, 4], Vec3::splat(0.4), 2.5, &format!("{mode:?}, frame {frame}, in shadow"));
        }
    }
}

#[test]
fn sums_beyond_half_floats_stay_bright_and_spare_other_lights() {
    for (intensity, count) in [(50_000.0, 6), (1e6, 40), (3000.0, 30)] {
        let make_light = |index| Light {
            intensity,
            falloff: Falloff::Constant,
            ..lamp(20.0 + 40.0 * (index % 2) as f32, 60.0, 30.0)
        };
        let mut scene = scene((0..count).map(make_light).chain([lamp(130.5, 60.5, 20.0)]), []);
        let normal = paint(uvec2(1, 1), |_| [150, 128, 250, 255]);
        let material = scene
            .add_material(Material { normal: Some(normal), ..Material::new(paint(uvec2(1, 1), |_| [255; 4])) })
            .unwrap();
        scene.add_sprite(Sprite::new(Some(material), vec2(40.0, 60.0), Vec2::splat(30.0))).unwrap();
        for light_scale in [1.0, 0.5] {
            let scene = with(&scene, |settings| settings.picture.light_scale = light_scale);
            for mut gpu in gpus() {
                let (image, description) =
                    (gpu.picture(&scene, &camera()), format!("{count} of {intensity}, {gpu}, {light_scale}"));
                for at in pixels(uvec2(28, 28)).map(|at| at + uvec2(26, 46)) {
                    assert_value(&image, at.to_array(), Vec3::ONE, 0.0, &description);
                }
                assert_value(&gpu.light(&scene, &camera()), [140, 60], Vec3::splat(0.25), 1.0, &description);
            }
        }
    }
}

/// The light at `point` from a light that shines evenly from `sources`, with no occluder.
fn sum_point_lights(light: &Light, sources: &[Vec2], point: Vec2) -> f32 {
    let attenuate = |offset: Vec2| {
        let cone = light.cone.map_or(1.0, |cone| {
            let angle = Vec2::from_angle(cone.direction.to_radians()).angle_to(offset).abs().to_degrees();
            let t = ((1.0 - 2.0 * angle / cone.angle) / cone.softness.max(1e-6)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        });
        cone * light.falloff.at(offset.length() / light.radius)
    };
    light.intensity * sources.iter().map(|source| attenuate(point - light.position - source)).sum::<f32>()
        / sources.len() as f32
}

/// Fails unless the renderer, the bake and the queries are within `levels` of many point lights along some rows and columns.
#[track_caller]
fn assert_continuous_source(light: &Light, sources: &[Vec2], levels: f32) {
    let probes = pixels(SIZE).filter(|at| [14, 45, 90, 140].contains(&at.x) || [52, 60].contains(&at.y));
    let expected: Vec<_> =
        probes.map(|at| (at, sum_point_lights(light, sources, at.as_vec2() + 0.5).min(1.0))).collect();
    assert!(expected.iter().any(|(_, value)| *value > 0.4), "{light:?} is too dim to judge");
    let lit = with(&scene([light.clone()], Vec::<Occluder>::new()), |settings| settings.bake.resolution = 1.0);
    for setup in Setup::all().filter(|setup| !setup.soft && setup.light != LightMode::Mixed) {
        let scene = setup.apply(&lit, &camera());
        for mut gpu in gpus() {
            let image = gpu.light(&scene, &camera());
            for &(at, expected) in &expected {
                let description = format!("{gpu}, {:?}, {:?}, {:?}", setup.light, light.falloff, light.cone);
                assert_value(&image, at.to_array(), Vec3::splat(expected), levels, &description);
                let queried = scene.light_at(at.as_vec2() + 0.5).x.min(1.0);
                assert!(
                    (queried - value(&image, at.x, at.y).x).abs() < 1.5 / 255.0,
                    "{description}: the query at {at} is {queried}"
                );
            }
        }
    }
}

#[test]
fn a_line_light_shows_no_separate_emitters() {
    let base = Light { shape: LightShape::Line(points(&[[0, -40], [0, 40]])), ..lamp(10.0, 60.0, 300.0) };
    let sources: Vec<_> = (0..8000).map(|index| vec2(0.0, (index as f32 + 0.5) / 100.0 - 40.0)).collect();
    let make_spot = |direction, angle, softness, intensity| Light {
        cone: Some(Cone { direction, angle, softness }),
        falloff: Falloff::Constant,
        intensity,
        ..base.clone()
    };
    let lights = [
        make_spot(0.0, 2.0, 0.0, 12.0),
        make_spot(10.0, 4.0, 0.5, 8.0),
        make_spot(0.0, 120.0, 0.2, 0.9),
        make_spot(70.0, 250.0, 0.0, 0.9),
        Light { radius: 12.0, intensity: 14.0, ..base.clone() },
        Light { radius: 50.0, falloff: Falloff::Constant, ..base.clone() },
        Light { radius: 40.0, falloff: Falloff::InverseSquare, intensity: 4.0, ..base.clone() },
    ];
    lights.iter().for_each(|light| assert_continuous_source(light, &sources, 3.0));
}

#[test]
fn a_polygon_light_shows_no_separate_emitters() {
    let base = Light { shape: LightShape::Polygon(points(&[[0, -30], [40, 0], [0, 30]])), ..lamp(10.0, 60.0, 300.0) };
    let grid = pixels(uvec2(200, 600)).map(|at| (at.as_vec2() + 0.5) * vec2(0.2, 0.1) - vec2(0.0, 30.0));
    let sources: Vec<_> = grid.filter(|at| at.x / 40.0 + at.y.abs() / 30.0 < 1.0).step_by(3).collect();
    let make_spot = |angle, intensity| Light {
        cone: Some(Cone::new(0.0, angle)),
        falloff: Falloff::Constant,
        intensity,
        ..base.clone()
    };
    let lights = [
        make_spot(4.0, 3.0),
        make_spot(180.0, 0.9),
        Light { radius: 12.0, intensity: 14.0, ..base.clone() },
        Light { radius: 60.0, falloff: Falloff::Constant, ..base.clone() },
    ];
    lights.iter().for_each(|light| assert_continuous_source(light, &sources, 4.0));
}
