//! No light gets through a wall, however bright it is and however the wall is put together.

use umbra2d::glam::{Vec2, uvec2, vec2};
use umbra2d::{Bounds, Camera, Light, LightMode, Occluder, ShadowMode, Shape, TileGrid};

use crate::judge::{Setup, assert_always_dark, assert_always_right};
use crate::support::{SIZE, assert_dark, camera, fixed, gpus, lamp, pixels, points, rect, scene, value, with};

fn glare(x: f32, y: f32) -> Light {
    Light { intensity: 1000.0, ..lamp(x, y, 400.0) }
}

#[test]
fn the_seam_of_two_touching_squares_is_tight() {
    // On a row of pixel centres, between two rows, and off the grid.
    for seam in [60.5, 60.0, 60.37] {
        let squares = [rect(50.0, seam - 40.0, 40.0, 40.0), rect(50.0, seam, 40.0, 40.0)];
        let behind = |at: Vec2| at.x > 90.0 && (at.y - seam).abs() < 35.0;
        assert_always_dark(&scene([glare(20.0, seam)], squares), &camera(), &format!("seam at {seam}"), behind);
    }
}

#[test]
fn a_seam_is_tight_under_a_sun_that_shines_along_it() {
    let sun = Light { intensity: 1000.0, ..Light::sun(0.0, 30.0) };
    let squares = [rect(50.0, 20.5, 40.0, 40.0), rect(50.0, 60.5, 40.0, 40.0)];
    assert_always_dark(&scene([sun], squares), &camera(), "sun", |at| at.x > 90.0 && (at.y - 60.0).abs() < 30.0);
}

#[test]
fn a_t_joint_is_tight() {
    let walls = [rect(60.0, -100.0, 6.0, 150.5), rect(40.0, 50.5, 200.0, 6.0)];
    let lines = [[[66, -100], [66, 50]], [[40, 50], [240, 50]]].map(|line| Occluder::line(points(&line)));
    for (walls, what) in [(walls, "boxes"), (lines, "lines")] {
        for light in [glare(20.0, 20.0), glare(55.0, 44.0), glare(20.0, 50.5)] {
            assert_always_dark(&scene([light], walls.clone()), &camera(), what, |at| at.x > 66.0 && at.y < 44.0);
        }
    }
}

#[test]
fn squares_that_meet_only_at_a_corner_let_nothing_between() {
    let squares = vec![rect(70.0, 0.0, 50.0, 50.0), rect(20.0, 50.0, 50.0, 50.0)];
    let grid = TileGrid::from_fn(vec2(20.0, 0.0), Vec2::splat(50.0), uvec2(2, 2), |cell| cell.x != cell.y);
    let bow_tie = points(&[[70, 0], [120, 0], [120, 50], [20, 50], [20, 100], [70, 100]]);
    let (grid, bow_tie) = (vec![Occluder::new(Shape::Tiles(grid))], vec![Occluder::polygon(bow_tie)]);
    for (walls, what) in [(squares, "squares"), (grid, "tiles"), (bow_tie, "one polygon")] {
        // The ray through the corner meets pixel centres.
        assert_always_dark(&scene([glare(40.0, 20.0)], walls), &camera(), what, |at| at.x > 70.0 && at.y > 50.0);
    }
}

#[test]
fn a_room_of_many_small_blocks_is_tight() {
    let cells = pixels(uvec2(16, 12)).filter(|at| at.x % 15 == 0 || at.y % 11 == 0);
    let blocks = cells.map(|at| rect(40.0 + 5.0 * at.x as f32, 30.0 + 5.0 * at.y as f32, 5.0, 5.0));
    let room = Bounds::new(vec2(40.0, 30.0), vec2(80.0, 60.0));
    let scene = scene([glare(80.0, 60.0), glare(47.0, 37.5)], blocks);
    for rotation in [0.0, 33.0] {
        assert_always_dark(&scene, &Camera { rotation, ..camera() }, "blocks", |at| !room.grown(0.01).contains(at));
    }
}

#[test]
fn panning_shows_no_lit_pixel_behind_a_long_wall() {
    let walls = scene([glare(70.0, 40.0)], [rect(-5000.0, 60.0, 10_000.0, 3.0)]);
    for setup in Setup::all() {
        let scene = setup.apply(&walls, &camera());
        for mut gpu in gpus() {
            let mut bake = Default::default();
            for step in 0..10 {
                let center = camera().center + 0.1 * step as f32;
                let camera = Camera { center, size: uvec2(160, 24), rotation: [0.0, 3.0][step % 2], ..camera() };
                let image = gpu.render(&scene, &mut bake, &camera, umbra2d::Content::Light).unwrap();
                assert_dark(&image, &camera, &format!("{gpu}, {setup:?}, step {step}"), |at| at.y > 63.01);
            }
        }
    }
}

#[test]
fn a_wall_thinner_than_a_bake_texel_stops_baked_light() {
    for (x, rotation) in [(80.0, 0.0), (81.9, 0.0), (83.0, 0.0), (80.0, 45.0), (80.0, 7.0)] {
        let wall = fixed(Occluder { rotation, ..rect(x - 0.1, -400.0, 0.2, 920.0) });
        let beyond = |at: Vec2| Vec2::from_angle(rotation.to_radians()).dot(at - vec2(x, 60.0)) > 0.11;
        let scene = with(&scene([glare(60.0, 55.0)], [wall]), |settings| settings.bake.resolution = 0.25);
        assert_always_dark(&scene, &camera(), &format!("wall at {x}, {rotation} degrees"), beyond);
    }
}

#[test]
fn an_emitter_that_pokes_through_a_wall_does_not_shine_from_there() {
    let line = Occluder::line(points(&[[80, -500], [80, 500]]));
    for (wall, what) in [(rect(79.0, -500.0, 1.0, 1000.0), "box"), (line, "line")] {
        for gap in [1.01, 4.0, 19.0] {
            let scene = scene([Light { source_radius: 20.0, ..glare(80.0 - gap, 60.0) }], [wall.clone()]);
            assert_always_dark(&scene, &camera(), &format!("{what}, {gap} away"), |at| at.x > 80.0);
        }
    }
}

#[test]
fn a_light_that_crosses_an_occluder_never_lights_the_far_side() {
    let wall = rect(60.0, 40.0, 40.0, 40.0);
    let through_an_edge = [59.0, 59.999, 60.0, 60.001, 80.0].map(|x| vec2(x, 60.0));
    let through_a_corner = [-1.0, -0.001, 0.0, 0.001].map(|step| vec2(60.0, 40.0) + step);
    for at in through_an_edge.into_iter().chain(through_a_corner) {
        let walls = scene([Light { intensity: 0.5, ..lamp(at.x, at.y, 200.0) }], [wall.clone()]);
        for setup in Setup::all() {
            let scene =
                with(&setup.apply(&walls, &camera()), |settings| settings.ambient = umbra2d::glam::Vec3::splat(0.2));
            for mut gpu in gpus() {
                let (image, what) = (gpu.light(&scene, &camera()), format!("light at {at}, {gpu}, {setup:?}"));
                // NaN would show as black or white, and a flash as more than the light has.
                for pixel in pixels(SIZE) {
                    let is_behind = pixel.x >= 100 && pixel.y >= 52;
                    let (level, most) = (image.pixel(pixel)[0], if is_behind { 51 } else { 179 });
                    assert!((50..=most).contains(&level), "{what}: {pixel} is {level}");
                }
            }
        }
    }
}

#[test]
fn a_light_inside_a_solid_lights_only_its_inside() {
    let circle = Occluder::circle(vec2(80.0, 60.0), 25.0);
    for (solid, what) in [(rect(60.0, 40.0, 40.0, 40.0), "box"), (circle, "circle")] {
        let scene = scene([Light { source_radius: 30.0, ..lamp(64.0, 58.0, 200.0) }], [solid]);
        assert_always_dark(&scene, &camera(), what, |at| at.distance(vec2(80.0, 60.0)) > 29.0);
        assert_always_right(&scene, &camera(), what);
    }
}

#[test]
fn rooms_that_share_a_mask_channel_keep_their_light() {
    let light = |x: f32, color: [f32; 3]| Light { mode: LightMode::Mixed, color: color.into(), ..glare(x, 60.0) };
    let wall = fixed(Occluder::line(points(&[[80, -500], [80, 500]])));
    let rooms = scene([light(60.0, [1.0, 0.0, 0.0]), light(100.0, [0.0, 1.0, 0.0])], [wall]);
    for mode in ShadowMode::ALL {
        let scene = with(&rooms, |settings| (settings.shadows.mode, settings.shadows.distance) = (mode, Some(20.0)));
        for mut gpu in gpus() {
            let image = gpu.light(&scene, &camera());
            for at in pixels(SIZE) {
                assert_eq!(
                    image.pixel(at)[usize::from(at.x < 80)],
                    0,
                    "{gpu}, {mode:?}: {at} has the other room's light"
                );
            }
            assert_eq!((value(&image, 60, 60).x, value(&image, 100, 60).y), (1.0, 1.0));
        }
    }
}

fn assert_tight_with(what: &str, change: impl Fn(&mut umbra2d::Settings)) {
    let room = Bounds::new(vec2(37.3, 27.6), vec2(81.0, 62.0));
    let [a, b, c, d] = room.corners();
    let walls = with(&scene([glare(70.0, 50.0)], [Occluder::line([a, b, c, d, a])]), change);
    for rotation in [0.0, 20.0] {
        assert_always_dark(&walls, &Camera { rotation, ..camera() }, what, |at| !room.grown(0.01).contains(at));
    }
}

#[test]
fn a_reduced_light_buffer_does_not_bleed_across_walls() {
    for scale in [0.5, 0.23] {
        assert_tight_with(&format!("light_scale {scale}"), |settings| settings.picture.light_scale = scale);
    }
}

#[test]
fn a_small_shadow_target_does_not_bleed_across_walls() {
    for size in [37, 400] {
        assert_tight_with(&format!("size {size}"), |settings| settings.shadows.size = Some(size));
    }
    assert_tight_with("both", |settings| (settings.shadows.size, settings.picture.light_scale) = (Some(50), 0.5));
}

#[test]
fn a_short_shadow_has_no_specks() {
    let of_height = |occluder| Occluder { height: Some(40.0), ..occluder };
    for shape in [rect(30.0, 20.0, 24.0, 24.0), Occluder::circle(vec2(42.0, 32.0), 14.0)] {
        let sun = umbra2d::LightShape::Sun { direction: 35.0, elevation: 30.0, source_angle: 0.7 };
        let walls = scene([Light { shape: sun, ..Light::sun(0.0, 45.0) }], [of_height(shape)]);
        let is_shaded = |at: Vec2| {
            let from_middle = Vec2::from_angle(-35f32.to_radians()).rotate(at - vec2(42.0, 32.0));
            (18.0..68.0).contains(&from_middle.x) && from_middle.y.abs() < 6.0
        };
        for setup in Setup::all().filter(|setup| setup.light == LightMode::Realtime) {
            for mut gpu in gpus() {
                let image = gpu.picture(&setup.apply(&walls, &camera()), &camera());
                assert_dark(&image, &camera(), &format!("{gpu}, {setup:?}"), is_shaded);
            }
        }
    }
}

#[test]
fn smoothing_the_edges_opens_no_seam() {
    let squares = [rect(50.0, 20.5, 40.0, 40.0), rect(50.0, 60.5, 40.0, 40.0)];
    let walls = scene([glare(20.0, 60.5), glare(10.0, 55.0)], squares);
    for setup in Setup::all() {
        for mut gpu in gpus() {
            let image = gpu.picture(&setup.apply(&walls, &camera()), &camera());
            assert_dark(&image, &camera(), &format!("{gpu}, {setup:?}"), |at| {
                at.x > 91.0 && (at.y - 60.0).abs() < 35.0
            });
        }
    }
}

#[test]
fn a_jagged_wall_of_slivers_is_tight() {
    let mut rng = fastrand::Rng::with_seed(1);
    let center = SIZE.as_vec2() / 2.0;
    let corner = |step| Vec2::from_angle(step as f32 / 300.0 * std::f32::consts::TAU) * (22.0 + rng.f32() * 18.0);
    let corners: Vec<_> = (0..300).map(corner).collect();
    let sliver = |(&a, &b): (&Vec2, &Vec2)| Occluder::polygon([a, b, b * 1.1, a * 1.1].map(|corner| center + corner));
    let walls = corners.iter().zip(corners.iter().cycle().skip(1)).map(sliver);
    let scene = scene([Light { source_radius: 5.0, ..glare(center.x + 2.0, center.y + 1.0) }], walls);
    for mut gpu in gpus() {
        assert_dark(&gpu.light(&scene, &camera()), &camera(), "slivers", |at| at.distance(center) > 44.1);
    }
}

#[test]
fn a_far_light_is_stopped_right_at_the_wall() {
    let walls = (0..12).map(|step| Occluder::line([step, step + 1].map(|at| vec2(80.3, at as f32 * 10.0))));
    for distance in [3000.0, 90_000.0] {
        let light = Light { intensity: 1000.0, ..lamp(-distance * 0.8, distance * 0.6, 100_000.0) };
        let scene = scene([light], walls.clone());
        for mut gpu in gpus() {
            let is_behind = |at: Vec2| (80.3..110.0).contains(&at.x) && (10.0..80.0).contains(&at.y);
            assert_dark(&gpu.light(&scene, &camera()), &camera(), &format!("from {distance}"), is_behind);
        }
    }
}

#[test]
fn filtering_carries_no_light_into_the_notch_of_a_wall() {
    // The nearest texel is beside neither wall, and more than a texel from where they meet.
    let corner = vec2(80.8, 60.8);
    let walls = Occluder::line([corner.with_x(500.0), corner, corner.with_y(500.0)]);
    let close = Camera { center: corner, zoom: 16.0, ..camera() };
    assert_always_dark(&scene([glare(50.0, 40.0)], [walls]), &close, "square", |at| at.cmpgt(corner + 0.02).all());

    // Here the light only grazes the second wall.
    let ends = [vec2(22.26, 29.32), vec2(-7.41, 26.29), vec2(-33.8, 30.16)];
    let light = Light { mode: LightMode::Baked, source_radius: 3.57, ..glare(22.4, 20.35) };
    let walls = with(&scene([light], [fixed(Occluder::line(ends))]), |settings| settings.bake.resolution = 1.0);
    let close = Camera { center: ends[1], zoom: 32.0, ..camera() };
    let is_behind =
        |at: Vec2| ends.windows(2).all(|wall| (wall[0] - wall[1]).normalize().perp_dot(at - wall[1]) > 0.02);
    for mut gpu in gpus() {
        assert_dark(&gpu.light(&walls, &close), &close, "shallow", is_behind);
    }
}
