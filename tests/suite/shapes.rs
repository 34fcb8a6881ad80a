//! Each kind of occluder casts the shadow that the model gives it.

use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{Bake, Content, Falloff, Layers, Light, Occluder, Shape, TileGrid, linear_from_srgb};

use crate::judge::{Setup, assert_always_right, assert_right, assert_shows};
use crate::support::{Tolerance, assert_same, assert_value, camera, gpu, gpus, lamp, pixels, points, rect, scene};

const U: [[i32; 2]; 8] = [[50, 30], [66, 30], [66, 74], [94, 74], [94, 30], [110, 30], [110, 90], [50, 90]];

/// As bright everywhere, so that a pixel's value is the light's visibility.
fn even(x: f32, y: f32) -> Light {
    Light { falloff: Falloff::Constant, ..lamp(x, y, 400.0) }
}

#[track_caller]
fn assert_casts_right(occluders: impl IntoIterator<Item = Occluder>, what: &str) {
    assert_always_right(&scene([lamp(24.3, 47.1, 260.0)], occluders), &camera(), what);
}

/// Checks the value of some pixels in every setup.
#[track_caller]
fn assert_always(lights: &[Light], occluders: &[Occluder], expected: &[([u32; 2], Vec3)]) {
    for setup in Setup::all() {
        let scene = setup.apply(&scene(lights.to_vec(), occluders.to_vec()), &camera());
        for mut gpu in gpus() {
            let image = gpu.light(&scene, &camera());
            for &(at, value) in expected {
                assert_value(&image, at, value, 1.5, &format!("{gpu}, {setup:?}"));
            }
        }
    }
}

fn tiles(rows: &[&str]) -> Occluder {
    let cells = uvec2(rows[0].len() as u32, rows.len() as u32);
    let is_solid = |cell: UVec2| rows[cell.y as usize].as_bytes()[cell.x as usize] == b'#';
    Occluder::new(Shape::Tiles(TileGrid::from_fn(vec2(48.0, 24.0), Vec2::splat(16.0), cells, is_solid)))
}

#[test]
fn a_box_casts_right() {
    assert_casts_right([Occluder { rotation: 25.0, ..rect(60.0, 45.0, 24.0, 30.0) }], "box");
}

#[test]
fn circles_and_capsules_cast_right() {
    let capsule = Occluder::new(Shape::Capsule { ends: [vec2(50.0, 80.0), vec2(75.0, 95.0)], radius: 6.0 });
    assert_casts_right([Occluder::circle(vec2(70.0, 35.0), 12.0), capsule], "round shapes");
}

#[test]
fn a_small_circle_has_the_true_tangents() {
    // From (140.5, 70.5), the circle hides the emitter up to the tangent on its lower side.
    let (light, center, radius, point) = (vec2(20.5, 60.5), vec2(80.5, 60.5), 4.0, vec2(140.5, 70.5));
    let (back, to_center) = (light - point, center - point);
    let slope = (back.angle_to(to_center).abs() - (radius / to_center.length()).asin()).tan();
    let expected = 0.5 + slope * back.length() / 20.0;
    assert!((0.55..0.7).contains(&expected));
    let scene = scene([Light { source_radius: 10.0, ..even(light.x, light.y) }], [Occluder::circle(center, radius)]);
    // The far tangent leaves a little of the emitter's other end free as well.
    let far = (back.angle_to(to_center).abs() + (radius / to_center.length()).asin()).tan() * back.length();
    let expected = expected + (10.0 - far).max(0.0) / 20.0;
    for mut gpu in gpus() {
        assert_value(&gpu.light(&scene, &camera()), [140, 70], Vec3::splat(expected), 1.0, &gpu.to_string());
    }
}

#[test]
fn a_circles_hard_shadow_ramps_over_one_pixel_and_spares_its_front() {
    let light = vec2(60.0, 65.0);
    // The second is too large to be one wedge.
    for (center, radius) in [(vec2(90.3, 70.0), 9.0), (vec2(120.0, 65.0), 30.0)] {
        let scene = scene([even(light.x, light.y)], [Occluder::circle(center, radius)]);
        let half_angle = (radius / center.distance(light)).asin();
        for mut gpu in gpus() {
            let image = gpu.render(&scene, &mut Bake::default(), &camera(), Content::Final).unwrap();
            for at in pixels(image.size()) {
                let ray = at.as_vec2() + 0.5 - light;
                let past_tangents = ray.length() - center.distance(light) * half_angle.cos();
                let outside = (ray.angle_to(center - light).abs() - half_angle) * ray.length();
                let is_behind = past_tangents > 2.0 && (light + ray).distance(center) > radius + 1.0;
                if is_behind || past_tangents < -1.0 {
                    let expected = if is_behind { (outside + 0.5).clamp(0.0, 1.0) } else { 1.0 };
                    let actual = linear_from_srgb(f32::from(image.pixel(at)[0]) / 255.0);
                    assert!((actual - expected).abs() < 0.06, "{gpu}: {at} is {actual}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn a_crate_casts_right_from_every_side_of_a_wide_emitter() {
    // Near enough for its sides to graze the emitter, and last so near that half of that is inside it.
    for (distance, rotation) in [(40.0, 0.0), (40.0, 8.0), (22.0, 0.0), (22.0, 45.0), (22.0, 100.0), (5.4, 0.0)] {
        let block = Occluder { rotation, ..rect(75.0, 52.0, 10.0, 16.0) };
        let scene = scene([Light { source_radius: 6.0, ..lamp(80.0 - distance, 61.3, 200.0) }], [block]);
        assert_right(&scene, &camera(), &format!("{distance} away, turned by {rotation}"));
    }
}

#[test]
fn a_bent_line_casts_right() {
    assert_casts_right([Occluder::line(points(&[[70, 20], [55, 45], [80, 60], [60, 90]]))], "line");
}

#[test]
fn a_one_sided_line_stops_only_the_light_from_its_right() {
    let line = Occluder::new(Shape::Line { points: points(&[[80, 20], [80, 100]]), one_sided: true });
    let lights = [Light { color: Vec3::X, ..even(40.0, 60.0) }, Light { color: Vec3::Y, ..even(120.0, 60.0) }];
    assert_always(&lights, std::slice::from_ref(&line), &[([20, 60], vec3(1.0, 1.0, 0.0)), ([140, 60], Vec3::Y)]);
    assert_casts_right([Occluder { rotation: 20.0, ..line }], "one-sided line");
}

#[test]
fn a_u_is_right_with_the_light_outside_in_the_notch_and_in_the_solid() {
    for light in [lamp(20.0, 15.0, 240.0), lamp(81.0, 55.0, 200.0), lamp(58.0, 50.0, 200.0)] {
        let what = format!("light at {}", light.position);
        assert_always_right(&scene([light], [Occluder::polygon(points(&U))]), &camera(), &what);
    }
}

#[test]
fn a_concave_solid_is_lit_inside_unless_it_shadows_itself() {
    for (self_shadow, inside) in [(false, Vec3::ONE), (true, Vec3::ZERO)] {
        let solid = Occluder { self_shadow, ..Occluder::polygon(points(&U)) };
        let expected = [([58, 50], inside), ([102, 50], inside), ([80, 82], inside), ([80, 55], Vec3::ZERO)];
        assert_always(&[even(10.0, 55.0)], std::slice::from_ref(&solid), &expected);
        assert_casts_right([solid], &format!("self_shadow {self_shadow}"));
    }
}

#[test]
fn overlapping_concave_solids_shade_each_other_but_not_themselves() {
    let solid = Occluder::polygon(points(&U));
    assert_casts_right([solid.clone(), Occluder { offset: vec2(8.0, 21.0), rotation: 90.0, ..solid }], "two U shapes");
}

#[test]
fn winding_and_needless_points_change_nothing() {
    for clean in [points(&U), points(&[[60, 40], [100, 44], [90, 80], [64, 70]])] {
        let reversed: Vec<_> = clean.iter().rev().copied().collect();
        let next = clean.iter().cycle().skip(1);
        let padded = clean.iter().zip(next).flat_map(|(&a, &b)| [a, a, a.midpoint(b), b]).collect();
        let [clean, reversed, padded] =
            [clean, reversed, padded].map(|corners| scene([lamp(24.3, 17.1, 260.0)], [Occluder::polygon(corners)]));
        for setup in Setup::all() {
            let mut gpu = gpu();
            let mut draw = |scene| gpu.light(&setup.apply(scene, &camera()), &camera());
            let expected = draw(&clean);
            assert_same(&expected, &draw(&reversed), Tolerance::ROUNDING, &format!("reversed, {setup:?}"));
            assert_same(&expected, &draw(&padded), Tolerance::ROUNDING, &format!("padded, {setup:?}"));
        }
    }
}

#[test]
fn polygons_that_cross_themselves_cast_right() {
    let star = (0..5).map(|point| vec2(90.0, 55.0) + Vec2::from_angle(point as f32 * 144f32.to_radians()) * 32.0);
    assert_casts_right([Occluder::polygon(star)], "star");
    assert_casts_right([Occluder::polygon(points(&[[60, 30], [100, 90], [60, 90], [100, 30]]))], "bow tie");
}

#[test]
fn a_hole_is_dark_from_outside_and_holds_a_light() {
    let outline = points(&[[50, 25], [120, 25], [120, 95], [50, 95]]);
    let ring = Occluder::new(Shape::Polygon { outline, holes: vec![points(&[[65, 40], [105, 40], [85, 82]])] });
    assert_always(&[even(10.0, 55.0)], std::slice::from_ref(&ring), &[([85, 55], Vec3::ZERO), ([112, 70], Vec3::ONE)]);
    assert_always_right(&scene([lamp(85.0, 55.0, 150.0)], [ring]), &camera(), "light in the hole");
}

#[test]
fn scaled_and_mirrored_shapes_cast_right() {
    let hook = Occluder::polygon(points(&[[70, 40], [100, 40], [100, 50], [80, 50], [80, 75], [70, 75]]));
    let line = Occluder::new(Shape::Line { points: points(&[[70, 40], [75, 80]]), one_sided: true });
    let mirrored = |shape| Occluder { scale: vec2(-0.8, 1.3), rotation: 15.0, ..shape };
    assert_casts_right([mirrored(hook)], "hook");
    assert_casts_right([mirrored(line)], "one-sided line");
    assert_casts_right([mirrored(tiles(&["##.", "#..", "#.#"]))], "tiles");
    let oval =
        Occluder { scale: vec2(0.5, -2.0), pivot: Some(vec2(60.0, 55.0)), ..Occluder::circle(vec2(80.0, 50.0), 9.0) };
    assert_casts_right([oval], "oval");
}

#[test]
fn wall_tiles_in_a_row_are_lit_in_front_and_dark_behind() {
    let boxes: Vec<_> = (0..3).map(|index| rect(48.0 + 16.0 * index as f32, 24.0, 16.0, 64.0)).collect();
    for walls in [boxes, vec![tiles(&["###"; 4])]] {
        let expected = [([40, 56], Vec3::ONE), ([54, 56], Vec3::ONE), ([96, 56], Vec3::ZERO), ([150, 56], Vec3::ZERO)];
        assert_always(&[even(10.0, 56.0)], &walls, &expected);
    }
}

#[test]
fn a_tile_grid_casts_right() {
    assert_casts_right([tiles(&["##..#", "#...#", "..#..", ".#..#", ".####"])], "tiles");
}

#[test]
fn editing_tiles_equals_building_the_grid_anew() {
    let lit = |walls| scene([lamp(24.3, 47.1, 260.0)], [walls]);
    for setup in Setup::all() {
        let mut edited = setup.apply(&lit(tiles(&["#..#", "##..", "#..#"])), &camera());
        let (grid, mut bake, mut gpu) = (edited.occluders().next().unwrap().0, Bake::default(), gpu());
        gpu.render(&edited, &mut bake, &camera(), Content::Light).unwrap();
        for (cell, solid) in [(uvec2(0, 1), false), (uvec2(1, 1), false), (uvec2(3, 1), true)] {
            edited.set_tile(grid, cell, solid).unwrap();
        }
        let image = gpu.render(&edited, &mut bake, &camera(), Content::Light).unwrap();
        let fresh = gpu.light(&setup.apply(&lit(tiles(&["#..#", "...#", "#..#"])), &camera()), &camera());
        assert_same(&fresh, &image, Tolerance::ROUNDING, &format!("{setup:?}"));
        assert_shows(&image, &edited, &camera(), &format!("{setup:?}"));
    }
}

#[test]
fn a_box_far_smaller_than_the_emitter_casts_right() {
    for gap in [3.0, 15.0, 30.0] {
        let light = Light { source_radius: 20.0, ..lamp(60.0, 60.0, 200.0) };
        assert_always_right(&scene([light], [rect(60.0 + gap, 61.2, 1.0, 1.0)]), &camera(), &format!("{gap} away"));
    }
}

#[test]
fn a_wide_emitter_beside_a_corner_casts_right() {
    for at in [vec2(56.0, 38.0), vec2(57.0, 50.0), vec2(45.0, 40.0)] {
        let light = Light { source_radius: 12.0, ..lamp(at.x, at.y, 200.0) };
        assert_always_right(&scene([light], [rect(60.0, 40.0, 30.0, 30.0)]), &camera(), &format!("light at {at}"));
    }
}

#[test]
fn what_panes_let_through_multiplies() {
    let red = vec3(0.9, 0.2, 0.1);
    let panes =
        [(40.0, red), (90.0, Vec3::splat(0.5))].map(|(x, transmit)| Occluder { transmit, ..rect(x, 10.0, 6.0, 100.0) });
    let expected = [([30, 60], Vec3::ONE), ([70, 60], red), ([110, 60], red * 0.5)];
    assert_always(&[even(10.0, 60.0)], &panes, &expected);
    assert_always(&[Light::sun(0.0, 40.0)], &panes, &expected);
}

#[test]
fn glass_tints_once_however_often_light_crosses_it() {
    let transmit = vec3(0.5, 0.8, 0.2);
    let bent = Occluder::line(points(&[[50, 20], [50, 100], [100, 100], [100, 20]]));
    for shape in [Occluder::polygon(points(&U)), bent, tiles(&["#.#"; 4])] {
        let glass = Occluder { transmit, ..shape };
        assert_always(&[even(10.0, 50.0)], &[glass], &[([72, 50], transmit), ([140, 50], transmit)]);
    }
}

#[test]
fn glass_and_walls_cast_right_together() {
    let pane = Occluder { transmit: vec3(0.2, 0.6, 0.9), ..rect(55.0, 25.0, 5.0, 60.0) };
    assert_casts_right([pane, rect(90.0, 45.0, 10.0, 15.0)], "pane and box");
}

#[test]
fn only_the_layers_of_a_light_block_it() {
    let walls =
        [Occluder { layer: 3, ..rect(60.0, 10.0, 8.0, 40.0) }, Occluder { layer: 31, ..rect(60.0, 70.0, 8.0, 40.0) }];
    let light = |layer, color| Light { layers: Layers::of([layer]), color, ..even(10.0, 60.0) };
    assert_always(&[light(3, Vec3::X), light(31, Vec3::Y)], &walls, &[([100, 15], Vec3::Y), ([100, 105], Vec3::X)]);
}

#[test]
fn a_suns_shadow_is_as_long_as_height_and_elevation_say() {
    // 20 over the tangent of 30 degrees is 34.6.
    let wall = [Occluder { height: Some(20.0), ..rect(40.0, 30.0, 10.0, 60.0) }];
    assert_always(
        &[Light::sun(0.0, 30.0)],
        &wall,
        &[([55, 60], Vec3::ZERO), ([80, 60], Vec3::ZERO), ([90, 60], Vec3::ONE)],
    );
    let tower = Occluder { height: Some(30.0), ..Occluder::circle(vec2(110.0, 30.0), 10.0) };
    assert_always_right(&scene([Light::sun(35.0, 40.0)], [wall[0].clone(), tower]), &camera(), "sun");
}

#[test]
fn a_raised_light_sees_over_lower_occluders() {
    let of_height = |height, occluder| Occluder { height: Some(height), ..occluder };
    let walls = [
        of_height(15.0, rect(85.0, 50.0, 10.0, 20.0)),
        of_height(60.0, rect(30.0, 75.0, 12.0, 8.0)),
        of_height(10.0, Occluder::line(points(&[[40, 35], [75, 28]]))),
        of_height(8.0, rect(52.0, 52.0, 16.0, 16.0)),
    ];
    assert_always_right(
        &scene([Light { height: Some(40.0), ..lamp(60.3, 60.2, 200.0) }], walls),
        &camera(),
        "raised light",
    );
}

#[test]
fn spinning_and_orbiting_things_cast_from_where_they_are() {
    let orbit = Some(umbra2d::Orbit { radius: 15.0, period: 4.0, phase: 0.25 });
    let motion = umbra2d::Motion { orbit, spin: 50.0, path: None };
    let mut scene = scene([lamp(24.3, 47.1, 260.0)], [Occluder { motion, ..rect(70.0, 45.0, 8.0, 30.0) }]);
    scene.set_time(1.3).unwrap();
    assert_right(&scene, &camera(), "at 1.3 s");
}

#[test]
fn ragged_solids_cast_as_a_whole() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut ring = |center: Vec2, radius: f32, roughness: f32| -> Vec<_> {
        let corner =
            |step| Vec2::from_angle(step as f32 / 300.0 * std::f32::consts::TAU) * (radius + rng.f32() * roughness);
        (0..300).map(corner).map(|corner| center + corner).collect()
    };
    let island = Occluder::polygon(ring(vec2(90.0, 60.0), 24.0, 3.0));
    let holes = vec![ring(vec2(50.0, 55.0), 45.0, 3.0)];
    let cave = Occluder::new(Shape::Polygon { outline: ring(vec2(55.0, 55.0), 60.0, 3.0), holes });
    for (solid, what) in [(island, "island"), (cave, "cave")] {
        for source_radius in [0.0, 2.0] {
            let light = Light { source_radius, ..lamp(24.3, 47.1, 260.0) };
            assert_right(&scene([light], [solid.clone()]), &camera(), what);
        }
    }
}
