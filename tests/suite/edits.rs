//! A frame shows the scene as it is now, whatever was drawn or baked before.

use umbra2d::glam::{Vec2, Vec3, uvec2, vec2};
use umbra2d::{Bake, Camera, Content, Error, Light, LightMode, Scene, ShadowMode};

use crate::host::Host;
use crate::judge::{Setup, Verdict, assert_shows};
use crate::reference::Reference;
use crate::support::{BACKENDS, Tolerance, assert_same, camera, fixed, gpu, gpus, lamp, rect, scene, with};

#[test]
fn what_is_removed_or_hidden_leaves_no_trace() {
    let plain = scene([lamp(30.0, 50.0, 200.0)], [rect(100.0, 20.0, 10.0, 20.0)]);
    for setup in Setup::all() {
        for mut gpu in gpus() {
            let (mut scene, mut bake, what) =
                (setup.apply(&plain, &camera()), Bake::default(), format!("{gpu}, {setup:?}"));
            let mut draw = |scene: &Scene| gpu.render(scene, &mut bake, &camera(), Content::Light).unwrap();
            let before = draw(&scene);
            let mut assert_trace = |scene: &Scene, shows: bool, step: &str| {
                let image = draw(scene);
                if shows {
                    assert!(Tolerance::MOVED.check(&before, &image).is_err(), "{what}: {step} changed nothing");
                } else {
                    assert_same(&before, &image, Tolerance::EXACT, &format!("{what}, {step}"));
                }
            };
            let wall = umbra2d::Occluder { is_static: setup.is_static, ..rect(60.0, 50.0, 10.0, 30.0) };
            let wall = scene.add_occluder(wall).unwrap();
            assert_trace(&scene, true, "adding a wall");
            scene.edit_occluder(wall, |wall| wall.visible = false).unwrap();
            assert_trace(&scene, false, "hiding it");
            scene.edit_occluder(wall, |wall| wall.visible = true).unwrap();
            assert_trace(&scene, true, "showing it");
            scene.remove_occluder(wall).unwrap();
            assert_trace(&scene, false, "removing it");

            let light = scene.add_light(Light { mode: setup.light, ..lamp(120.0, 70.0, 300.0) }).unwrap();
            assert_trace(&scene, true, "adding a light");
            scene.edit_light(light, |light| light.visible = false).unwrap();
            assert_trace(&scene, false, "hiding the light");
            scene.edit_light(light, |light| light.visible = true).unwrap();
            assert_trace(&scene, true, "showing the light");
            scene.remove_light(light).unwrap();
            assert_trace(&scene, false, "removing the light");
        }
    }
}

#[test]
fn the_old_shadow_of_a_moved_static_wall_is_never_drawn() {
    let walled = scene([lamp(30.0, 60.0, 220.0)], [rect(70.0, 20.0, 8.0, 30.0)]);
    let mut host = Host::rgba(BACKENDS[0]);
    for setup in Setup::all().filter(|setup| setup.is_static) {
        let (mut scene, mut bake) = (setup.apply(&walled, &camera()), Bake::default());
        bake.update(&scene, &[camera()]);
        assert_shows(&host.light(&scene, Some(&bake), &camera()), &scene, &camera(), &format!("{setup:?}, before"));
        scene.move_occluder(scene.occluders().map(|(id, _)| id).collect::<Vec<_>>()[0], vec2(0.0, 50.0), 0.0).unwrap();
        assert_shows(&host.light(&scene, Some(&bake), &camera()), &scene, &camera(), &format!("{setup:?}, stale"));
        bake.stream(&scene, &[camera()]);
        assert_shows(&host.light(&scene, Some(&bake), &camera()), &scene, &camera(), &format!("{setup:?}, streaming"));
        bake.update(&scene, &[camera()]);
        assert_shows(&host.light(&scene, Some(&bake), &camera()), &scene, &camera(), &format!("{setup:?}, after"));
    }
}

/// Lights and static walls on both sides of x = 256, where two pages meet.
fn across_pages(mode: ShadowMode) -> Scene {
    let light = |mode, x: f32, y: f32, color| Light { mode, color, source_radius: 3.0, ..lamp(x, y, 130.0) };
    let lights = [light(LightMode::Baked, 225.0, 100.0, Vec3::X), light(LightMode::Mixed, 270.0, 150.0, Vec3::Y)];
    let walls = [fixed(rect(243.0, 105.0, 6.0, 14.0)), fixed(rect(285.0, 130.0, 10.0, 8.0))];
    with(&scene(lights, walls), |settings| (settings.shadows.mode, settings.shadows.distance) = (mode, Some(30.0)))
}

#[test]
fn a_missing_foreign_or_partial_bake_draws_the_right_picture() {
    let view = Camera { center: vec2(256.0, 128.0), ..camera() };
    for &backend in BACKENDS {
        let mut host = Host::rgba(backend);
        for mode in ShadowMode::ALL {
            let scene = across_pages(mode);
            let baked = |scene: &Scene, center: Vec2| {
                let mut bake = Bake::default();
                bake.update(scene, &[Camera::new(uvec2(8, 8), center)]);
                Some(bake)
            };
            let another = crate::support::scene([Light { mode: LightMode::Baked, ..lamp(250.0, 90.0, 99.0) }], []);
            let bakes = [
                ("no bake", None),
                ("an unused bake", Some(Bake::default())),
                ("another scene's bake", baked(&another, view.center)),
                ("the left page", baked(&scene, vec2(128.0, 128.0))),
                ("the right page", baked(&scene, vec2(384.0, 128.0))),
                ("a far page", baked(&scene, vec2(9000.0, 128.0))),
            ];
            for (what, bake) in bakes {
                let image = host.light(&scene, bake.as_ref(), &view);
                assert_shows(&image, &scene, &view, &format!("{what}, {mode:?}, {backend:?}"));
            }
        }
    }
}

#[test]
fn a_streamed_bake_ends_as_a_finished_one() {
    let view = Camera { center: vec2(256.0, 128.0), ..camera() };
    let (scene, mut bake, mut host) = (across_pages(ShadowMode::Shadowmask), Bake::default(), Host::rgba(BACKENDS[0]));
    bake.stream(&scene, &[view]);
    while !bake.is_ready() {
        assert_shows(&host.light(&scene, Some(&bake), &view), &scene, &view, &format!("{bake:?}"));
        bake.stream(&scene, &[view]);
    }
    let mut finished = Bake::default();
    finished.update(&scene, &[view]);
    let [expected, actual] = [finished, bake].map(|bake| host.light(&scene, Some(&bake), &view));
    assert_same(&expected, &actual, Tolerance::EXACT, "ready");
}

#[test]
fn pages_have_no_seams_as_the_camera_roams_and_zooms() {
    let light = |mode, x, color| Light { mode, color, ..lamp(x, 200.0, 1500.0) };
    let lights = [light(LightMode::Baked, 100.0, Vec3::X), light(LightMode::Mixed, 400.0, Vec3::Y)];
    let scene = with(&scene(lights, []), |settings| settings.shadows.mode = ShadowMode::Shadowmask);
    for mut gpu in gpus() {
        let mut bake = Bake::default();
        for (x, y, zoom) in
            [(256, 256, 1.0), (512, 256, 1.0), (768, 0, 1.0), (0, 0, 0.2), (-256, 512, 3.0), (256, 256, 1.0)]
        {
            let camera = Camera { center: vec2(x as f32, y as f32), zoom, ..camera() };
            let image = gpu.render(&scene, &mut bake, &camera, Content::Light).unwrap();
            let errors = Reference::new(&scene, &camera).errors(&image, &camera, 1, 0.0);
            assert!(errors.worst <= 2.0 && errors.mean <= Verdict::LIVE.mean, "{gpu}, {camera:?}: {errors:?}");
        }
    }
}

#[test]
fn stale_handles_are_errors_even_when_their_place_is_taken() {
    let mut scene = Scene::default();
    let (light, wall) =
        (scene.add_light(lamp(0.0, 0.0, 9.0)).unwrap(), scene.add_occluder(rect(0.0, 0.0, 9.0, 9.0)).unwrap());
    scene.remove_light(light).unwrap();
    scene.remove_occluder(wall).unwrap();
    scene.add_light(lamp(30.0, 50.0, 200.0)).unwrap();
    scene.add_occluder(rect(60.0, 50.0, 10.0, 30.0)).unwrap();
    let before = gpu().light(&scene, &camera());
    let of_light = [
        scene.move_light(light, Vec2::ONE),
        scene.edit_light(light, |it| it.radius = 1.0),
        scene.remove_light(light).map(drop),
    ];
    assert!(of_light.iter().all(|result| *result == Err(Error::Stale("light"))), "{of_light:?}");
    let of_wall = [
        scene.move_occluder(wall, Vec2::ONE, 9.0),
        scene.edit_occluder(wall, |it| it.visible = false),
        scene.set_tile(wall, uvec2(0, 0), true),
        scene.remove_occluder(wall).map(drop),
    ];
    assert!(of_wall.iter().all(|result| *result == Err(Error::Stale("occluder"))), "{of_wall:?}");
    assert_same(&before, &gpu().light(&scene, &camera()), Tolerance::EXACT, "after the refusals");
}
