//! Where sprites land, in which order, and what they show of their pictures.

use umbra2d::glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec2, vec3, vec4};
use umbra2d::{Bounds, Camera, Filter, Image, Material, MaterialId, Scene, Sprite, srgb_from_linear};

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// A black floor in white ambient light, with no dither.
pub(crate) fn stage() -> Scene {
    with(&Scene::default(), |settings| {
        (settings.ambient, settings.floor, settings.picture.dither) = (Vec3::ONE, Vec3::ZERO, false);
    })
}

pub(crate) fn square(x: f32, y: f32, side: f32) -> Sprite {
    Sprite::new(None, vec2(x, y), Vec2::splat(side))
}

/// Fails unless a pixel is within `levels` of the sRGB encoding of `linear`.
#[track_caller]
pub(crate) fn assert_shows(image: &Image, at: [u32; 2], linear: Vec3, levels: f32, what: &str) {
    assert_value(image, at, linear.min(Vec3::ONE).map(srgb_from_linear), levels, what);
}

fn material(scene: &mut Scene, filter: Filter, albedo: Image) -> Option<MaterialId> {
    Some(scene.add_material(Material { filter, ..Material::new(albedo) }).unwrap())
}

fn quarters() -> Image {
    paint(uvec2(2, 2), |at| [RED, GREEN, BLUE, WHITE][(at.y * 2 + at.x) as usize])
}

#[test]
fn the_picture_follows_anchor_rotation_mirroring_and_the_camera() {
    let y_up = Camera { y_up: true, ..camera() };
    let turned = Camera { rotation: 90.0, ..camera() };
    let cases = [
        (camera(), vec2(20.0, 20.0), 0.0, [RED, GREEN, BLUE, WHITE], uvec2(70, 40)),
        (camera(), vec2(-20.0, 20.0), 0.0, [GREEN, RED, WHITE, BLUE], uvec2(70, 40)),
        (camera(), vec2(20.0, -20.0), 0.0, [BLUE, WHITE, RED, GREEN], uvec2(70, 60)),
        (camera(), vec2(20.0, 20.0), 90.0, [BLUE, RED, WHITE, GREEN], uvec2(80, 50)),
        (y_up, vec2(20.0, 20.0), 0.0, [RED, GREEN, BLUE, WHITE], uvec2(70, 40)),
        (turned, vec2(20.0, 20.0), 90.0, [RED, GREEN, BLUE, WHITE], uvec2(70, 40)),
    ];
    for mut gpu in gpus() {
        for (camera, size, rotation, colors, corner) in cases {
            let mut scene = stage();
            let material = material(&mut scene, Filter::Nearest, quarters());
            let sprite = Sprite { anchor: vec2(0.5, 1.0), rotation, ..Sprite::new(material, camera.center, size) };
            scene.add_sprite(sprite).unwrap();
            let expected = paint(SIZE, |at| match (at.wrapping_sub(corner) / 10).to_array() {
                [x @ 0..2, y @ 0..2] => colors[(y * 2 + x) as usize],
                _ => BLACK,
            });
            assert_same(
                &expected,
                &gpu.picture(&scene, &camera),
                Tolerance::EXACT,
                &format!("{gpu} {size} {rotation}"),
            );
        }
    }
}

#[test]
fn with_y_up_a_sprite_that_stands_below_the_view_reaches_into_it() {
    let mut scene = stage();
    scene.add_sprite(Sprite { anchor: vec2(0.5, 1.0), ..square(80.0, -100.0, 130.0) }).unwrap();
    let image = gpu().picture(&scene, &Camera { y_up: true, ..camera() });
    assert_eq!([image.pixel(uvec2(80, 89)), image.pixel(uvec2(80, 90))], [BLACK, WHITE]);
}

#[test]
fn order_is_by_z_then_flat_then_down_the_screen_then_by_adding() {
    let of = |z, upright, y| Sprite { z, upright, ..square(80.0, y, 40.0) };
    let y_up = Camera { y_up: true, ..camera() };
    // Whether the sprite that is added first ends up on top.
    let cases = [
        (of(0, false, 65.0), of(0, false, 55.0), camera(), false),
        (of(1, false, 55.0), of(0, true, 65.0), camera(), true),
        (of(-1, true, 65.0), of(0, false, 55.0), camera(), false),
        (of(0, true, 55.0), of(0, false, 65.0), camera(), true),
        (of(0, true, 65.0), of(0, true, 55.0), camera(), true),
        (of(0, true, 60.0), of(0, true, 60.0), camera(), false),
        (of(0, true, 55.0), of(0, true, 65.0), y_up, true),
        (of(0, true, 55.0), of(0, true, 65.0), Camera { rotation: 180.0, ..camera() }, true),
    ];
    for (index, (first, second, camera, first_wins)) in cases.into_iter().enumerate() {
        let mut scene = stage();
        scene.add_sprite(Sprite { color: vec4(1.0, 0.0, 0.0, 1.0), ..first }).unwrap();
        scene.add_sprite(second).unwrap();
        assert_eq!(
            gpu().picture(&scene, &camera).pixel(SIZE / 2),
            if first_wins { RED } else { WHITE },
            "case {index}"
        );
    }
}

#[test]
fn alpha_blends_in_linear_light_and_leaves_no_fringe() {
    let mut scene = with(&stage(), |settings| settings.floor = Vec3::Y);
    scene.add_sprite(Sprite { color: vec4(1.0, 0.0, 0.0, 0.5), ..square(20.0, 20.0, 20.0) }).unwrap();
    scene.add_sprite(Sprite { color: vec4(0.0, 0.0, 1.0, 0.25), ..square(30.0, 20.0, 20.0) }).unwrap();
    // The floor's own green, cut out of transparent red, magnified and minified.
    let dots = paint(uvec2(8, 8), |at| if (at.x + at.y) % 3 == 0 { GREEN } else { [255, 0, 0, 0] });
    let dots = material(&mut scene, Filter::Linear, dots);
    scene.add_sprite(Sprite::new(dots, vec2(100.0, 80.0), Vec2::splat(61.0))).unwrap();
    scene.add_sprite(Sprite::new(dots, vec2(30.0, 80.0), Vec2::splat(3.0))).unwrap();
    for mut gpu in gpus() {
        let image = gpu.picture(&scene, &camera());
        assert_shows(&image, [15, 20], vec3(0.5, 0.5, 0.0), 1.0, "one layer");
        assert_shows(&image, [25, 20], vec3(0.375, 0.375, 0.25), 1.0, "two layers");
        let size = uvec2(160, 80);
        assert_same(&paint(size, |_| GREEN), &crop(&image, uvec2(0, 40), size), Tolerance::ROUNDING, "fringe");
    }
}

#[test]
fn tiles_show_no_crack_and_nothing_of_their_atlas_neighbours() {
    for filter in [Filter::Linear, Filter::Nearest] {
        // A region that no mip level is aligned with, on tiles whose corners no float holds exactly.
        let inside = |at: UVec2| at.cmpge(uvec2(19, 5)).all() && at.cmplt(uvec2(35, 21)).all();
        let mut scene = stage();
        let atlas = material(&mut scene, filter, paint(uvec2(50, 37), |at| if inside(at) { GREEN } else { RED }));
        let region = Some(Bounds::new(vec2(19.0, 5.0), Vec2::splat(16.0)));
        for at in pixels(uvec2(120, 120)) {
            let tile = Sprite::new(atlas, (at.as_vec2() + 7.0) * 0.3, Vec2::splat(0.3));
            scene.add_sprite(Sprite { region, rotation: 90.0 * (at.x % 4) as f32, ..tile }).unwrap();
        }
        for mut gpu in gpus() {
            for (zoom, rotation) in [(6.1, 0.0), (10.0, 0.0), (23.0, 31.0), (53.333, 0.0), (170.0, 45.0), (2000.0, 3.0)]
            {
                let image = gpu.picture(&scene, &Camera { center: vec2(19.9, 20.0), zoom, rotation, ..camera() });
                assert_same(&paint(SIZE, |_| GREEN), &image, Tolerance::EXACT, &format!("{gpu} {filter:?} {zoom}"));
            }
        }
    }
}

#[test]
fn translucent_tiles_do_not_overlap_where_their_edges_meet_pixel_centres() {
    let mut scene = stage();
    for at in pixels(uvec2(18, 14)) {
        let at = at.as_vec2() * 10.0 + 0.5;
        scene.add_sprite(Sprite { color: Vec4::ONE.with_w(0.5), ..square(at.x, at.y, 10.0) }).unwrap();
    }
    for mut gpu in gpus() {
        assert_same(&paint(SIZE, |_| [188, 188, 188, 255]), &gpu.picture(&scene, &camera()), Tolerance::ROUNDING, "");
    }
}

#[test]
fn a_region_repeats_within_its_atlas_near_and_far_from_the_origin() {
    let atlas =
        paint(uvec2(6, 6), |at| if at.cmpge(uvec2(2, 3)).all() { quarters().pixel(at - uvec2(2, 3)) } else { BLACK });
    let expected = paint(SIZE, |at| quarters().pixel(at / 16 % 2));
    for mut gpu in gpus() {
        for shift in [0.0, 100_000.0] {
            let mut scene = stage();
            let material = material(&mut scene, Filter::Nearest, atlas.clone());
            let camera = Camera::new(SIZE, camera().center + shift);
            let region = Some(Bounds::new(vec2(2.0, 3.0), Vec2::splat(2.0)));
            let sprite = Sprite::new(material, camera.center, SIZE.as_vec2());
            scene.add_sprite(Sprite { region, repeat: vec2(5.0, 3.75), ..sprite }).unwrap();
            assert_same(&expected, &gpu.picture(&scene, &camera), Tolerance::EXACT, &format!("{gpu} {shift}"));
        }
    }
}

#[test]
fn one_texel_per_pixel_gives_back_the_picture() {
    let art = paint(SIZE, |at| [(at.x * 37) as u8, (at.y * 91) as u8, (at.x * at.y) as u8, 255]);
    for mut gpu in gpus() {
        for filter in [Filter::Nearest, Filter::Linear] {
            let mut scene = stage();
            let material = material(&mut scene, filter, art.clone());
            scene.add_sprite(Sprite::new(material, camera().center, SIZE.as_vec2())).unwrap();
            assert_same(&art, &gpu.picture(&scene, &camera()), Tolerance::ROUNDING, &format!("{gpu} {filter:?}"));
        }
    }
}

#[test]
fn a_fine_pattern_zoomed_out_is_its_linear_mean_wherever_the_camera_stands() {
    let checks = paint(uvec2(64, 64), |at| if (at.x + at.y) % 2 == 0 { WHITE } else { BLACK });
    let mut scene = stage();
    let material = material(&mut scene, Filter::Nearest, checks);
    scene
        .add_sprite(Sprite { repeat: Vec2::splat(64.0), ..Sprite::new(material, Vec2::ZERO, Vec2::splat(4096.0)) })
        .unwrap();
    for mut gpu in gpus() {
        for (zoom, x) in [(0.5, 0.0), (0.5, 0.7), (0.23, 3.1), (0.05, 11.0)] {
            let image = gpu.picture(&scene, &Camera { zoom, center: vec2(x, 0.0), ..camera() });
            assert_same(&paint(SIZE, |_| [188, 188, 188, 255]), &image, Tolerance::ROUNDING, &format!("{gpu} {zoom}"));
        }
    }
}
