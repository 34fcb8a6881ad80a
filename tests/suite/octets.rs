//! Plain lights that overlap are drawn eight at a time.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2};
use umbra2d::wgpu::TextureFormat;
use umbra2d::{Camera, Cone, Content, Light, Occluder, Scene, Sight};

use crate::host::Host;
use crate::judge::{Judge, Verdict, assert_right, on_each_gpu};
use crate::support::{
    BACKENDS, SIZE, Tolerance, assert_dark, assert_same, assert_value, camera, gpu, gpus, in_company, lamp, pixels,
    rect, scene, test_name, with,
};

/// Soft lamps of many colours among small crates.
fn yard(lamps: u32, radius: f32) -> Scene {
    let rng = &mut fastrand::Rng::with_seed(lamps.into());
    let mut place = || vec2(rng.f32(), rng.f32()) * SIZE.as_vec2();
    let crates: Vec<_> = (0..12).map(|_| Occluder::rect(place(), Vec2::splat(6.0))).collect();
    let lamp = |index: u32| Light {
        source_radius: 3.0,
        color: Vec3::from([1, 2, 4].map(|bit| if (index % 7 + 1) & bit == 0 { 0.05 } else { 0.4 })),
        ..Light::point(place(), radius)
    };
    with(&scene((0..lamps).map(lamp), crates), |settings| settings.ambient = Vec3::splat(0.02))
}

/// Twelve walled cells. The lamp in each would light all the view, and stands `offset` from the middle.
fn cells(source_radius: f32, offset: Vec2) -> Scene {
    let walls = (0..5).flat_map(|index| {
        let at = 40.0 * index as f32 - 2.0;
        [rect(at, -2.0, 4.0, 124.0), rect(-2.0, at, 164.0, 4.0)]
    });
    let lamps = pixels(uvec2(4, 3)).map(|cell| Light {
        source_radius,
        color: Vec3::new(0.2 + 0.2 * cell.x as f32, 0.2 + 0.3 * cell.y as f32, 0.5),
        ..Light::point(cell.as_vec2() * 40.0 + 20.0 + offset, 200.0)
    });
    scene(lamps, walls)
}

#[test]
fn lights_that_walls_keep_apart_share_channels() {
    // The second offset puts each lamp on the centre of a texel.
    for (source_radius, offset) in [(3.0, vec2(3.3, -5.1)), (3.0, Vec2::splat(0.5)), (0.0, Vec2::splat(0.5))] {
        let (scene, mut gpu) = (cells(source_radius, offset), gpu());
        let image = gpu.light(&scene, &camera());
        assert_eq!(gpu.stats().lights, 12);
        assert!(gpu.stats().shadow_layers <= 2, "{:?}", gpu.stats());
        assert_value(
            &image,
            [20, 20],
            Vec3::new(0.2, 0.2, 0.5) * (1.0 - (offset - 0.5).length() / 200.0).powi(2),
            2.0,
            "by the lamp",
        );
        drop(gpu);
        assert_right(&scene, &camera(), &format!("{source_radius}, {offset}"));
    }
}

#[test]
fn a_walled_light_takes_no_other_lights_shadow_for_its_own_light() {
    let mut scene = cells(3.0, vec2(3.3, -5.1));
    for cell in [vec2(40.0, 40.0), vec2(120.0, 0.0), vec2(0.0, 80.0)] {
        let spot =
            Light { cone: Some(Cone::new(0.0, 2.0)), source_radius: 2.0, ..Light::point(cell + vec2(8.0, 28.0), 28.0) };
        scene.add_light(spot).unwrap();
        scene.add_occluder(Occluder::rect(cell + vec2(15.0, 26.0), Vec2::splat(4.0))).unwrap();
    }
    assert_right(&scene, &camera(), "beside spots");
}

#[test]
fn any_number_of_lights_is_right_at_any_size() {
    for (lamps, radius, size) in [(3, 150.0, SIZE), (7, 90.0, uvec2(157, 83)), (40, 35.0, uvec2(75, 119))] {
        assert_right(&yard(lamps, radius), &Camera { size, ..camera() }, &format!("{lamps} lamps"));
    }
}

#[test]
fn four_soft_lights_share_a_layer() {
    let lights = [30.0, 60.0, 100.0, 130.0].map(|x| Light { source_radius: 4.0, ..lamp(x, 20.0, 200.0) });
    let mut gpu = gpu();
    gpu.light(&scene(lights, [rect(70.0, 60.0, 9.0, 9.0), rect(85.0, 70.0, 9.0, 9.0)]), &camera());
    assert_eq!((gpu.stats().lights, gpu.stats().shadow_layers), (4, 1));
}

#[test]
fn the_penumbras_of_two_rows_of_posts_are_not_added_up() {
    let posts = pixels(uvec2(2, 16)).map(|at| rect(60.0 + 14.0 * at.x as f32, 7.3 * at.y as f32, 2.0, 3.0));
    let scene = scene([Light { source_radius: 6.0, intensity: 3.0, ..lamp(15.0, 58.0, 250.0) }], posts);
    let judge = Judge::new(&scene, &camera());
    for mut gpu in gpus() {
        let verdict = judge.verdict(&gpu.light(&scene, &camera()));
        assert!(verdict.is_within(Verdict::LIVE), "{gpu}: {verdict:?}");
    }
}

#[test]
fn cells_leave_no_crack_under_a_distant_light() {
    for (distance, source_radius) in [(900.0, 0.0), (2300.0, 3.0)] {
        let light = Light { source_radius, intensity: 1000.0, ..lamp(-distance, 60.5 - distance / 3.0, 4000.0) };
        let wall = pixels(uvec2(1, 60)).map(|at| rect(20.0, 5.0 * at.y as f32 - 100.0, 5.0, 5.0));
        let scene = scene([light], wall);
        for (backend, image) in on_each_gpu(&scene, &camera()) {
            assert_dark(&image, &camera(), &format!("{backend}, {distance} away"), |at| at.x > 25.0);
        }
    }
}

#[test]
fn a_view_that_gives_up_its_light_texture_shows_the_same() {
    let sighted = with(&yard(3, 150.0), |settings| settings.sight = Some(Sight::from_point(vec2(80.0, 60.0))));
    let unshadowed = with(&yard(3, 150.0), |settings| settings.shadows.enabled = false);
    let scenes = [yard(3, 150.0), yard(7, 90.0), yard(40, 35.0), sighted, unshadowed];
    for (&backend, format) in BACKENDS.iter().zip([TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm]) {
        let host = Host::rgba(backend);
        let mut host = Host::on(&host.device, &host.queue, format.into());
        for (index, scene) in scenes.iter().enumerate() {
            let [kept, given_up] = [true, false].map(|keep| {
                host.view.keep_light_texture(keep);
                let rendered = host.frame(scene, None, &camera());
                assert_eq!(host.view.light_texture().is_some(), keep);
                let encoder = host.prepare(scene, None, &camera()).unwrap();
                [rendered, host.present(encoder, SIZE, |pass| host.renderer.multiply(&host.view, pass))]
            });
            for (kept, given_up) in kept.iter().zip(&given_up) {
                assert_same(kept, given_up, Tolerance::ROUNDING, &format!("{} {index}", test_name()));
            }
        }
    }
}

#[test]
fn company_changes_no_edge_of_the_picture() {
    for source_radius in [0.0, 0.5, 5.0] {
        let scene = scene([Light { source_radius, ..lamp(30.0, 55.0, 200.0) }], [rect(70.0, 45.0, 10.0, 20.0)]);
        let scene = with(&scene, |settings| settings.ambient = Vec3::splat(0.1));
        for mut gpu in gpus() {
            let [alone, among] =
                [&scene, &in_company(&scene, &camera())].map(|scene| gpu.draw(scene, &camera(), Content::Final));
            assert_same(&alone, &among, Tolerance::MOVED, &format!("{gpu}, {source_radius}"));
        }
    }
}
