//! Normal, specular and emissive maps that are smaller than their albedo.

use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use umbra2d::{Bake, Bounds, Content, Filter, Image, Material, Scene, Sprite};

use crate::support::*;

/// A lit sprite that shows `region` of `albedo`, with `map` as all three other maps.
fn create_scene(albedo: &Image, map: &Image, filter: Filter, region: Bounds, side: f32) -> Scene {
    let mut scene = with(&scene([lamp(30.0, 20.0, 200.0)], []), |settings| settings.picture.dither = false);
    let [normal, specular, emissive] = [(); 3].map(|()| Some(map.clone()));
    let material = Material { normal, specular, emissive, filter, ..Material::new(albedo.clone()) };
    let sprite = Sprite::new(Some(scene.add_material(material).unwrap()), vec2(80.0, 60.0), Vec2::splat(side));
    scene.add_sprite(Sprite { region: Some(region), emission: Vec3::splat(0.3), ..sprite }).unwrap();
    scene
}

#[test]
fn a_small_map_renders_like_its_enlargement_without_bleeding_or_fringes() {
    // An atlas of two cells. The first is translucent, with a transparent border where the map holds garbage.
    let is_inside = |at: UVec2| (8..24).contains(&at.x) || at.x >= 32;
    let albedo = paint(uvec2(64, 32), |at| [90, 90, 90, if at.x >= 32 { 255 } else { u8::from(is_inside(at)) * 150 }]);
    let large = paint(albedo.size(), |at| match at.x {
        _ if !is_inside(at) => [0, 255, 0, 255],
        ..32 => [170, 128, 240, 255],
        _ => [128, 80, 230, 128],
    });
    let small = paint(uvec2(8, 2), |at| large.pixel(at * uvec2(8, 16)));
    for mut gpu in gpus() {
        for filter in [Filter::Linear, Filter::Nearest] {
            for (left, side) in [(0.0, 96.0), (32.0, 96.0), (0.0, 8.0), (32.0, 2.0)] {
                let region = Bounds::new(vec2(left, 0.0), Vec2::splat(32.0));
                let [expected, actual] = [&large, &small]
                    .map(|map| gpu.picture(&create_scene(&albedo, map, filter, region, side), &camera()));
                let case = format!("{gpu}, {filter:?}, cell at {left}, side {side}");
                assert_same(&expected, &actual, Tolerance { levels: 2, outliers: 0 }, &case);
            }
        }
    }
}

#[test]
#[cfg(not(target_vendor = "apple"))]
fn small_maps_add_only_their_own_size_to_device_memory() {
    let (albedo, map) = (paint(uvec2(1024, 1024), |_| [255; 4]), paint(uvec2(64, 48), |_| [128, 128, 255, 255]));
    let region = Bounds::new(Vec2::ZERO, Vec2::splat(1024.0));
    let mut headless = open(BACKENDS[0]);
    let mut measure_bytes = |scene: &Scene| {
        // The second frame frees the staging buffers of the first.
        for _ in 0..2 {
            headless.render(scene, &mut Bake::default(), &camera(), Content::Final).unwrap();
        }
        headless.device().0.generate_allocator_report().unwrap().total_allocated_bytes
    };
    let before = measure_bytes(&create_scene(&map, &map, Filter::Linear, region, 64.0));
    let after = measure_bytes(&create_scene(&albedo, &map, Filter::Linear, region, 64.0));
    // The albedo with its mip levels takes 4/3 of its pixels.
    let albedo_bytes = albedo.pixels().len() as u64;
    assert!((albedo_bytes..albedo_bytes * 3 / 2).contains(&(after - before)), "{before} bytes, then {after}");
}
