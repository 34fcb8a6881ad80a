//! Pages, compared texel by texel.

use glam::{Vec2, uvec2, vec2};

use super::*;
use crate::scene::{Occluder, OccluderId};
use crate::trace::tests::{any_occluder, any_point};

const SIDE: f32 = 700.0;

fn camera() -> Camera {
    Camera::new(uvec2(700, 700), Vec2::splat(SIDE / 2.0))
}

fn any_light(random: &mut fastrand::Rng) -> Light {
    let shape = if random.u8(..12) == 0 {
        Light::sun(random.f32() * 360.0, 40.0)
    } else {
        Light::point(any_point(random, SIDE), 40.0 + random.f32() * 120.0)
    };
    Light {
        mode: if random.u8(..3) == 0 { LightMode::Baked } else { LightMode::Mixed },
        color: Vec3::new(random.f32(), random.f32(), random.f32()),
        source_radius: if random.bool() { 0.0 } else { random.f32() * 10.0 },
        shadow_strength: if random.u8(..8) == 0 { 0.5 } else { 1.0 },
        height: random.bool().then_some(50.0),
        ..shape
    }
}

fn any_scene(random: &mut fastrand::Rng, bounces: u32) -> Scene {
    let mut scene = Scene::default();
    let mode = ShadowMode::ALL[random.usize(..4)];
    scene.edit_settings(|settings| (settings.bake.bounces, settings.shadows.mode) = (bounces, mode)).unwrap();
    (0..12).for_each(|_| _ = scene.add_light(any_light(random)).unwrap());
    (0..25).for_each(|_| _ = scene.add_occluder(any_occluder(random, SIDE)).unwrap());
    scene
}

fn edit(scene: &mut Scene, random: &mut fastrand::Rng) {
    let light = scene.lights().nth(random.usize(..scene.lights().len())).unwrap().0;
    let wall = scene.occluders().nth(random.usize(..scene.occluders().len())).unwrap().0;
    let is_grid = |wall: &Occluder| matches!(wall.shape, crate::Shape::Tiles(_));
    let grid = scene.occluders().find(|(_, wall)| is_grid(wall)).map(|(id, _)| id);
    match random.u8(..10) {
        8 | 9 if let Some(grid) = grid => scene.set_tile(grid, uvec2(random.u32(..4), random.u32(..4)), random.bool()),
        0 => scene.add_light(any_light(random)).map(drop),
        1 => scene.remove_light(light).map(drop),
        2 => scene.edit_light(light, |light| *light = Light { radius: light.radius + 1.0, ..any_light(random) }),
        3 => scene.add_occluder(any_occluder(random, SIDE)).map(drop),
        4 => scene.remove_occluder(wall).map(drop),
        5 => scene.edit_occluder(wall, |wall| wall.emission = Vec3::X - wall.emission),
        6 => scene.edit_occluder(wall, |wall| wall.is_static = !wall.is_static),
        _ => scene.move_occluder(wall, any_point(random, 80.0), 0.0),
    }
    .unwrap();
}

fn baked(scene: &Scene, camera: Camera) -> Bake {
    let mut bake = Bake::default();
    bake.update(scene, &[camera]);
    bake
}

fn pages(bake: &Bake, camera: Camera) -> impl Iterator<Item = (IVec2, Option<&Page>)> {
    let grid = bake.grid(&camera);
    let (first, last) = grid.pages_under(camera.bounds());
    cells(first, last).map(move |at| (at, bake.page(grid.level, at)))
}

fn assert_same(bake: &Bake, fresh: &Bake, case: &str) {
    for ((at, page), (_, expected)) in pages(bake, camera()).zip(pages(fresh, camera())) {
        let (page, expected) = (page.unwrap(), expected.unwrap());
        assert!(page.masks() == expected.masks(), "{case}: the masks of {at}");
        assert!(page.lightmap(0) == expected.lightmap(0), "{case}: the lightmap of {at}");
        assert!(page.mixed_direct(0) == expected.mixed_direct(0), "{case}: the direct light of {at}");
    }
}

/// A mixed light's mask at a point of level 0, filtered.
fn mask_at(bake: &Bake, light: LightId, point: Vec2) -> f32 {
    let texels = bake.layout().grid(0).texels_to(point).as_vec2() - 0.5;
    let weighted = |step: IVec2| {
        let (at, index) = grid::locate(texels.floor().as_ivec2() + step);
        let weight = (1.0 - (texels.floor() + step.as_vec2() - texels).abs()).element_product();
        bake.page(0, at).unwrap().mask(bake.channel(light) as u16, index) * weight
    };
    cells(IVec2::ZERO, IVec2::ONE).map(weighted).sum()
}

fn wall(scene: &mut Scene, occluder: Occluder) -> OccluderId {
    scene.add_occluder(Occluder { is_static: true, ..occluder }).unwrap()
}

#[test]
fn any_series_of_edits_bakes_what_a_fresh_scene_does() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = any_scene(&mut random, [0, 0, 1, 2][seed as usize % 4]);
        let mut bake = baked(&scene, camera());
        for step in 0..6 {
            (0..random.usize(1..3)).for_each(|_| edit(&mut scene, &mut random));
            bake.update(&scene, &[camera()]);
            let fresh = baked(&scene, camera());
            assert_same(&bake, &fresh, &format!("seed {seed}, step {step}"));
            for (id, mixed) in pages(&fresh, camera()).flat_map(|(_, page)| page.unwrap().lights.iter()) {
                assert_eq!(bake.mixed(*id), Some(mixed));
            }
        }
    }
}

#[test]
fn streaming_never_shows_a_stale_page_and_ends_where_a_fresh_bake_does() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut scene, mut bake) = (any_scene(&mut random, 0), Bake::default());
        for _ in 0..8 {
            bake.stream(&scene, &[camera()]);
            edit(&mut scene, &mut random);
            if random.bool() {
                bake.follow(&scene);
            }
            bake.finish_job();
            bake.stream(&scene, &[camera()]);
            let fresh = baked(&scene, camera());
            for ((at, page), (_, expected)) in pages(&bake, camera()).zip(pages(&fresh, camera())) {
                let (Some(page), Some(expected)) = (page, expected) else { continue };
                assert!(page.lightmap(0) == expected.lightmap(0), "seed {seed}: page {at} is stale");
                for (id, mixed) in page.lights.iter() {
                    assert_eq!(
                        bake.mixed(*id).map(|now| (now.channel, &now.fan)),
                        Some((mixed.channel, &fresh.mixed(*id).unwrap().fan))
                    );
                }
            }
        }
        while bake.job.is_some() {
            bake.finish_job();
            bake.stream(&scene, &[camera()]);
        }
        assert!(bake.is_ready());
        assert_same(&bake, &baked(&scene, camera()), &format!("seed {seed}"));
    }
}

#[test]
fn the_order_of_adding_and_of_visiting_changes_nothing() {
    for seed in 0..4 {
        let scene = any_scene(&mut fastrand::Rng::with_seed(seed), seed as u32 % 2);
        let mut reversed = Scene::default();
        reversed.edit_settings(|settings| *settings = scene.settings().clone()).unwrap();
        Vec::from_iter(scene.lights()).iter().rev().for_each(|&(_, light)| _ = reversed.add_light(light.clone()));
        Vec::from_iter(scene.occluders()).iter().rev().for_each(|&(_, wall)| _ = reversed.add_occluder(wall.clone()));
        let mut bake = baked(&reversed, Camera::new(uvec2(10, 10), Vec2::splat(SIDE)));
        bake.update(&reversed, &[camera()]);
        assert_same(&bake, &baked(&scene, camera()), &format!("seed {seed}"));
    }
}

#[cfg(feature = "parallel")]
#[test]
fn the_thread_count_changes_nothing() {
    let scene = any_scene(&mut fastrand::Rng::with_seed(5), 2);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| baked(&scene, camera()))
    };
    assert_same(&on(1), &on(5), "threads");
}

#[test]
fn within_its_fan_a_light_reads_its_own_shadows_on_the_floor() {
    let (mut checked, mut wrong) = (0, 0);
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let scene = any_scene(&mut random, 0);
        let bake = baked(&scene, camera());
        for (id, light) in scene.lights().filter(|(_, light)| light.mode == LightMode::Mixed && !light.is_sun()) {
            let mut alone = scene.clone();
            scene.lights().filter(|(other, _)| *other != id).for_each(|(other, _)| _ = alone.remove_light(other));
            let (own, fan) = (baked(&alone, camera()), &bake.mixed(EmitterId { light: id, part: 0 }).unwrap().fan);
            for _ in 0..500 {
                let offset = Vec2::from_angle(random.f32() * 7.0) * random.f32() * (light.radius - 6.0);
                let point = light.position + offset;
                let is_floor = !scene.casters.iter().any(|(_, caster)| caster.body.contains(point));
                if is_floor
                    && camera().bounds().contains(point)
                    && (fan.is_empty() || crate::geometry::ring_contains(fan, offset))
                {
                    checked += 1;
                    wrong += usize::from((mask_at(&bake, id, point) - mask_at(&own, id, point)).abs() > 0.01);
                }
            }
        }
    }
    // Filtering mixes in a neighbour's value within a texel of a fan's border.
    assert!(checked > 10_000 && wrong * 1000 < checked, "{wrong} of {checked}");
}

#[test]
fn a_hard_shadow_has_a_smooth_edge() {
    let mut scene = Scene::default();
    let light = scene.add_light(Light { mode: LightMode::Mixed, ..Light::point(Vec2::ZERO, 900.0) }).unwrap();
    wall(&mut scene, Occluder::line([vec2(100.0, 13.0), vec2(100.0, -50.0)]));
    let bake = baked(&scene, camera());
    for x in (150..600).map(|x| x as f32) {
        let on_edge = mask_at(&bake, light, vec2(x, x * 0.13));
        assert!((on_edge - 0.5).abs() < 0.04, "{on_edge} at {x}");
    }
}

#[test]
fn filtering_carries_no_light_through_a_wall() {
    for (thickness, degrees) in [(0.0, 0.0), (0.3, 0.0), (0.3, 31.0), (10.0, 45.0), (10.0, 8.0)] {
        let axis = crate::geometry::direction(degrees);
        let place = |x: f32, y: f32| vec2(300.3, 300.0) + axis.rotate(vec2(x, y));
        let mut scene = Scene::default();
        let light =
            scene.add_light(Light { mode: LightMode::Mixed, ..Light::point(place(-50.0, 0.0), 200.0) }).unwrap();
        let corners = [place(0.0, -300.0), place(0.0, 300.0), place(-thickness, 300.0), place(-thickness, -300.0)];
        wall(
            &mut scene,
            if thickness == 0.0 { Occluder::line(corners[..2].to_vec()) } else { Occluder::polygon(corners) },
        );
        let bake = baked(&scene, camera());
        for y in (-1000..1000).map(|y| y as f32 / 10.0) {
            assert_eq!(mask_at(&bake, light, place(0.01, y)), 0.0, "{thickness} thick at {degrees} degrees");
            assert_eq!((mask_at(&bake, light, place(-7.5, y)) * 255.0).round(), 255.0);
        }
    }
}

#[test]
fn subtractive_light_follows_the_mode_and_the_colour_without_tracing() {
    let mut scene = Scene::default();
    let light = scene.add_light(Light { mode: LightMode::Mixed, ..Light::point(vec2(101.0, 101.0), 100.0) }).unwrap();
    wall(&mut scene, Occluder::rect(vec2(120.0, 0.0), vec2(10.0, 200.0)));
    let mut bake = baked(&scene, camera());
    let traced = bake.pages_baked();
    scene.edit_settings(|settings| settings.shadows.mode = ShadowMode::Subtractive).unwrap();
    assert!(!bake.is_current(&scene));
    scene.edit_light(light, |light| light.intensity = 2.0).unwrap();
    bake.set_slopes(true);
    bake.update(&scene, &[camera()]);
    let page = bake.page(0, IVec2::ZERO).unwrap();
    let at = |texels: &[[half::f16; 4]], x: usize| texels[50 * PAGE_SIDE as usize + x].map(f32::from);
    assert_eq!(at(page.mixed_direct(0).unwrap(), 25), [0.5, 0.5, 0.5, 1.0]);
    assert_eq!(at(page.mixed_direct(0).unwrap(), 70), [0.0, 0.0, 0.0, 1.0]);
    let slope = at(page.slope(0).unwrap(), 25);
    assert!((slope[2] - 50.0 / (400.0f32 + 625.0).sqrt()).abs() < 2e-3 && slope[..2] == [0.0; 2]);
    assert_eq!((bake.pages_baked(), page.lightmap(0)), (traced, None));
}

#[test]
fn a_change_of_colour_touches_no_page() {
    let mut scene = any_scene(&mut fastrand::Rng::with_seed(1), 0);
    scene.edit_settings(|settings| settings.shadows.mode = ShadowMode::Shadowmask).unwrap();
    let mut bake = baked(&scene, camera());
    let identities = |bake: &Bake| Vec::from_iter(pages(bake, camera()).map(|(_, page)| page.unwrap().identity));
    let before = identities(&bake);
    for id in Vec::from_iter(scene.lights().filter(|(_, light)| light.mode == LightMode::Mixed).map(|(id, _)| id)) {
        scene.edit_light(id, |light| light.color = 1.0 - light.color).unwrap();
        bake.stream(&scene, &[camera()]);
        assert!(bake.is_ready() && bake.is_current(&scene));
        bake.update(&scene, &[camera()]);
    }
    assert_eq!(identities(&bake), before);
}

#[test]
fn bounce_light_stays_on_show_while_it_follows_a_change_of_colour() {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| settings.bake.bounces = 1).unwrap();
    let light = scene.add_light(Light { mode: LightMode::Mixed, ..Light::point(vec2(100.0, 100.0), 100.0) }).unwrap();
    wall(&mut scene, Occluder::rect(vec2(120.0, 0.0), vec2(10.0, 200.0)));
    let mut bake = baked(&scene, camera());
    for color in [Vec3::X, Vec3::Y] {
        scene.edit_light(light, |light| light.color = color).unwrap();
        bake.stream(&scene, &[camera()]);
        assert!(bake.is_ready());
    }
    bake.update(&scene, &[camera()]);
    assert_same(&bake, &baked(&scene, camera()), "green");
}

#[test]
fn unused_probe_channels_are_white() {
    let mut scene = Scene::default();
    scene
        .add_light(Light { mode: LightMode::Mixed, shadow_strength: 0.9, ..Light::point(vec2(50.0, 100.0), 150.0) })
        .unwrap();
    wall(&mut scene, Occluder::rect(vec2(100.0, -200.0), vec2(20.0, 600.0)));
    let mut row = Vec::new();
    baked(&scene, camera()).probes_in(&scene, Bounds::new(vec2(80.0, 100.0), vec2(140.0, 10.0)), |at, _, channels| {
        row.push((at.x, channels))
    });
    let (white, shaded) = ([1.0; 4], [0.0, 1.0, 1.0, 1.0]);
    let expected = [
        (89.0, white),
        (121.0, shaded),
        (137.0, shaded),
        (153.0, shaded),
        (169.0, shaded),
        (185.0, shaded),
        (201.0, white),
        (217.0, white),
    ];
    assert_eq!(row, expected);
}
