//! Live soft shadows are the true union of what occluders hide, and depend on nothing else in the scene.

use fastrand::Rng;
use umbra2d::glam::{Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{Camera, Falloff, Light, LightMode, LightShape, Occluder, Scene, Shape, TileGrid};

use crate::judge::{Setup, assert_right, on_each_gpu};
use crate::random_scene::star;
use crate::reference::Reference;
use crate::support::{SIZE, Tolerance, assert_same, assert_value, camera, crop, distance, fixed, gpu, gpus, lamp};
use crate::support::{pixels, points, rect, scene, value, with};

/// A light of intensity 1 everywhere, so that a pixel's value is its visibility.
fn make_even_light(x: f32, y: f32, source_radius: f32) -> Light {
    Light { falloff: Falloff::Constant, source_radius, ..lamp(x, y, 500.0) }
}

fn make_soft_sun(direction: f32, elevation: f32, source_angle: f32) -> Light {
    Light { shape: LightShape::Sun { direction, elevation, source_angle }, ..Light::sun(0.0, 45.0) }
}

/// Fails if any pixel of open floor is more than 4 levels from ray casting, under a lamp, a raised lamp or a sun.
#[track_caller]
fn assert_exact(occluders: &[Occluder], description: &str) {
    let raised = Light { height: Some(60.0), ..make_even_light(81.3, 57.2, 5.0) };
    for light in [make_even_light(9.3, 58.2, 9.0), raised, make_soft_sun(2.0, 15.0, 4.0)] {
        let scene = scene([light.clone()], occluders.to_vec());
        let (reference, mut images) = (Reference::new(&scene, &camera()), on_each_gpu(&scene, &camera()));
        images.dedup_by(|a, b| a.1 == b.1);
        for (backend, image) in images {
            let errors = reference.errors(&image, &camera(), 1, 0.5);
            assert!(errors.worst <= 4.0 && errors.p99 <= 1.0, "{description}, {backend}, {light:?}: {errors:?}");
        }
    }
}

/// Occluders at seeded positions that are clear of the lights of [`assert_exact`].
fn scatter_occluders(count: usize, mut make_occluder: impl FnMut(&mut Rng) -> Occluder) -> Vec<Occluder> {
    let mut rng = Rng::with_seed(count as u64);
    let mut make_placed = || {
        let offset = vec2(24.0 + rng.f32() * 130.0, rng.f32() * 120.0);
        Occluder { offset, rotation: rng.f32() * 90.0, ..make_occluder(&mut rng) }
    };
    std::iter::repeat_with(&mut make_placed)
        .filter(|it| it.offset.distance(vec2(81.0, 57.0)) > 12.0)
        .take(count)
        .collect()
}

#[test]
fn a_fence_along_the_rays_is_exact() {
    for height in [None, Some(14.0)] {
        let posts: Vec<_> =
            (0..27).map(|index| Occluder { height, ..rect(24.0 + 5.0 * index as f32, 64.0, 1.5, 1.5) }).collect();
        assert_exact(&posts, &format!("height {height:?}"));
    }
}

#[test]
fn fences_across_the_rays_are_exact() {
    let posts: Vec<_> =
        pixels(uvec2(3, 60)).map(|at| rect(24.0 + 9.0 * at.x as f32, 2.03 * at.y as f32, 0.4, 0.4)).collect();
    assert_exact(&posts, "three fences");
}

#[test]
fn a_grid_of_pillars_is_exact() {
    let pillars: Vec<_> =
        pixels(uvec2(9, 8)).map(|at| rect(26.0 + 15.0 * at.x as f32, 3.0 + 15.0 * at.y as f32, 3.0, 3.0)).collect();
    assert_exact(&pillars, "boxes");
    let grid = TileGrid::from_fn(vec2(26.0, 3.0), Vec2::splat(3.0), uvec2(44, 38), |at| at.x % 5 == 0 && at.y % 5 == 0);
    assert_exact(&[Occluder::new(Shape::Tiles(grid))], "tiles");
}

#[test]
fn a_forest_is_exact() {
    let make_tree = |rng: &mut Rng| Occluder {
        height: rng.bool().then(|| 5.0 + rng.f32() * 20.0),
        ..Occluder::circle(Vec2::ZERO, 0.4 + rng.f32() * 1.2)
    };
    assert_exact(&scatter_occluders(120, make_tree), "circles");
}

#[test]
fn a_crowd_of_every_kind_is_exact() {
    let make_occluder = |rng: &mut Rng| {
        let base = match rng.u32(..4) {
            0 => Occluder::rect(Vec2::ZERO, vec2(2.0, 1.0)),
            1 => Occluder::polygon(star(rng, 0.5, 3.0)),
            2 => Occluder::line(star(rng, 0.5, 2.0)),
            _ => Occluder::new(Shape::Capsule { ends: [Vec2::ZERO, Vec2::X * 2.0], radius: 0.8 }),
        };
        let transmit = if rng.bool() { vec3(0.9, 0.5, 0.2) } else { Vec3::ZERO };
        Occluder { transmit, height: rng.bool().then_some(20.0), self_shadow: rng.u32(..5) == 0, ..base }
    };
    assert_exact(&scatter_occluders(90, make_occluder), "crowd");
}

#[test]
fn panes_that_join_tint_like_one() {
    let make_pane = |ends: [[i32; 2]; 2]| Occluder { transmit: Vec3::splat(0.1), ..Occluder::line(points(&ends)) };
    let light = make_even_light(20.0, 60.5, 12.0);
    let whole = scene([light.clone()], [make_pane([[60, -200], [60, 300]])]);
    let joined = scene([light], [make_pane([[60, -200], [60, 60]]), make_pane([[60, 60], [60, 300]])]);
    for mut gpu in gpus() {
        let image = gpu.light(&joined, &camera());
        assert_value(&image, [110, 60], Vec3::splat(0.1), 1.0, "behind the joint");
        assert_same(&gpu.light(&whole, &camera()), &image, Tolerance::ROUNDING, &gpu.to_string());
    }
}

#[test]
fn a_pane_in_the_penumbra_of_a_wall_tints_only_the_rays_that_pass() {
    // From (140.5, 60.5), the wall hides one half of the emitter and the pane covers that same half.
    let pane = Occluder { transmit: Vec3::splat(0.1), ..rect(90.0, 60.5, 2.0, 200.0) };
    let lit = scene([make_even_light(10.0, 60.5, 12.0)], [fixed(rect(60.0, 60.5, 2.0, 200.0)), pane]);
    // The second light's mask is read elsewhere in the view, but has no weight at that pixel.
    let mut mixed = with(&lit, |settings| settings.shadows.distance = Some(100.0));
    let light = mixed.lights().next().unwrap().0;
    mixed.edit_light(light, |light| light.mode = LightMode::Mixed).unwrap();
    for scene in [lit, mixed] {
        assert_value(&gpu().light(&scene, &camera()), [140, 60], Vec3::splat(0.5), 1.0, "half hidden");
        assert!((scene.light_at(vec2(140.5, 60.5)).x - 0.5).abs() < 0.002);
    }
}

#[test]
fn any_number_of_overlapping_concave_solids_spare_their_own_tops() {
    let corners = points(&[[50, 30], [66, 30], [66, 74], [94, 74], [94, 30], [110, 30], [110, 90], [50, 90]]);
    let make_solid = |index| Occluder {
        offset: Vec2::splat(0.7 * index as f32),
        transmit: Vec3::splat(0.8),
        ..Occluder::polygon(corners.clone())
    };
    let scene = scene([make_even_light(10.0, 55.0, 4.0)], (0..9).map(make_solid));
    assert_value(&gpu().light(&scene, &camera()), [104, 50], Vec3::ONE, 0.0, "on all nine");
    assert_right(&scene, &camera(), "nine solids");
}

#[test]
fn a_light_does_not_depend_on_other_lights_on_idle_occluders_or_on_the_view() {
    let posts = || (0..18).map(|index| rect(30.0 + 5.0 * index as f32, 64.0, 1.5, 1.5));
    let light = || Light { source_radius: 6.0, color: Vec3::X, intensity: 1.5, ..lamp(15.0, 60.0, 220.0) };
    let others = || (0..20).map(|index| Light { color: Vec3::Y, ..lamp(8.0 * index as f32, 100.0, 150.0) });
    let idle = || (0..200).map(|index| rect(-20.0 - (index % 10) as f32 * 4.0, (index / 10) as f32 * 5.0, 2.0, 2.0));
    for mut gpu in gpus() {
        let alone = gpu.light(&scene([light()], posts()), &camera());
        for count in [1, 3, 20] {
            let crowded = scene(others().take(count).chain([light()]), posts().chain(idle().take(10 * count)));
            let image = gpu.light(&crowded, &camera());
            let worst = pixels(SIZE).map(|at| image.pixel(at)[0].abs_diff(alone.pixel(at)[0])).max();
            assert!(worst <= Some(1), "{gpu}: {count} other lights change it by {worst:?}");
        }
        let (corner, size) = (uvec2(100, 50), uvec2(40, 30));
        let part = Camera::new(size, (corner + size / 2).as_vec2());
        let image = gpu.light(&scene([light()], posts()), &part);
        assert_same(&crop(&alone, corner, size), &image, Tolerance::ROUNDING, &format!("{gpu}, part of the view"));
    }
}

#[test]
fn reduced_buffers_take_the_same_union() {
    let posts = (0..10).map(|index| rect(30.0 + 4.0 * index as f32, 62.0, 1.5, 1.5));
    let fence = scene([make_even_light(10.0, 60.0, 12.0)], posts);
    let crop_far_floor = |image: &umbra2d::Image| crop(image, uvec2(120, 2), uvec2(38, 116));
    let expected = crop_far_floor(&Reference::new(&fence, &camera()).image(&camera()));
    for (scale, size) in [(0.5, None), (1.0, Some(80)), (1.0, Some(333))] {
        let scene = with(&fence, |settings| (settings.picture.light_scale, settings.shadows.size) = (scale, size));
        for mut gpu in gpus() {
            let image = crop_far_floor(&gpu.light(&scene, &camera()));
            assert_same(&expected, &image, Tolerance { levels: 4, outliers: 0 }, &format!("{gpu}, {scale}, {size:?}"));
        }
    }
}

#[test]
fn the_image_does_not_jump_as_a_lamp_passes_the_end_of_a_wall() {
    let wall = || Occluder::line(points(&[[80, 60], [80, 700]]));
    let mut gpu = gpu();
    for (start, direction) in [(vec2(76.0, 48.0), Vec2::Y), (vec2(68.0, 56.0), Vec2::X)] {
        let positions = (0..120).map(|step| start + direction * 0.2 * step as f32);
        let images: Vec<_> =
            positions.map(|at| gpu.light(&scene([make_even_light(at.x, at.y, 8.0)], [wall()]), &camera())).collect();
        for (step, [before, after]) in images.array_windows().enumerate() {
            // Beside the wall's end the penumbra is thin, so a small move changes a pixel much.
            let far_pixels = pixels(SIZE).filter(|at| at.as_vec2().distance(vec2(80.0, 60.0)) > 20.0);
            let worst = far_pixels.map(|at| distance(before.pixel(at), after.pixel(at))).max();
            assert!(worst <= Some(12), "from {start}, step {step} changes a pixel by {worst:?}");
        }
    }
}

#[test]
fn a_lamp_in_a_corner_lights_its_room() {
    let grid = TileGrid::from_fn(Vec2::ZERO, Vec2::splat(32.0), uvec2(5, 4), |at| at.x % 4 == 0 || at.y % 3 == 0);
    let boxes = vec![rect(0.0, 0.0, 32.0, 32.0), rect(32.0, 0.0, 200.0, 32.0), rect(0.0, 32.0, 32.0, 200.0)];
    for walls in [vec![Occluder::new(Shape::Tiles(grid))], boxes] {
        for source_radius in [0.5, 10.0] {
            let room = scene([make_even_light(32.0, 32.0, source_radius)], walls.clone());
            for setup in Setup::all() {
                let scene = setup.apply(&room, &camera());
                let description = format!("source_radius {source_radius}, {setup:?}");
                for (x, y) in [(70, 70), (120, 40), (40, 88)] {
                    assert_value(&gpu().light(&scene, &camera()), [x, y], Vec3::ONE, 1.0, &description);
                    assert_eq!(scene.light_at(vec2(x as f32, y as f32)), Vec3::ONE, "{description}");
                }
            }
        }
    }
}

#[test]
fn a_lamp_on_a_wall_keeps_its_soft_shadows() {
    let measure_penumbra = |scene: &Scene| {
        let image = gpu().light(scene, &camera());
        (0..SIZE.y).filter(|&y| (0.02..0.98).contains(&value(&image, 150, y).x)).count()
    };
    let (wall, post) = (rect(0.0, -200.0, 10.0, 500.0), rect(80.0, 60.0, 4.0, 200.0));
    let free = measure_penumbra(&scene([make_even_light(10.0, 60.0, 8.0)], [post.clone()]));
    let hung = scene([make_even_light(10.0, 60.0, 8.0)], [wall, post]);
    assert!(free >= 14 && (free..free + 4).contains(&measure_penumbra(&hung)), "{free}, {}", measure_penumbra(&hung));
    assert_right(&hung, &camera(), "on a wall");
}

#[test]
fn a_mixed_lamp_that_a_crate_displaces_shines_outside_its_baked_fan() {
    let light = Light { mode: LightMode::Mixed, ..make_even_light(40.0, 60.0, 8.0) };
    let lit = scene([light], [fixed(rect(55.0, 55.0, 4.0, 200.0)), rect(30.0, 60.5, 20.0, 9.0)]);
    assert_right(&with(&lit, |settings| settings.shadows.distance = Some(70.0)), &camera(), "displaced");
}
