//! Handles are valid in their own scene and its clones, and nowhere else.

use umbra2d::glam::{UVec2, Vec2};
use umbra2d::{Error, LightId, Material, MaterialId, OccluderId, Scene, Sprite, SpriteId};

use crate::support::{lamp, paint, rect};

type Handles = (LightId, OccluderId, SpriteId, MaterialId);

fn add_one_of_each(scene: &mut Scene) -> Handles {
    (
        scene.add_light(lamp(0.0, 0.0, 50.0)).unwrap(),
        scene.add_occluder(rect(5.0, 5.0, 9.0, 9.0)).unwrap(),
        scene.add_sprite(Sprite::new(None, Vec2::ZERO, Vec2::ONE)).unwrap(),
        scene.add_material(Material::new(paint(UVec2::ONE, |_| [255; 4]))).unwrap(),
    )
}

#[track_caller]
fn assert_stale(scene: &mut Scene, (light, occluder, sprite, material): Handles) {
    let before = format!("{scene:?}");
    let results = [
        ("light", scene.light(light).map(drop)),
        ("light", scene.move_light(light, Vec2::ONE)),
        ("light", scene.remove_light(light).map(drop)),
        ("occluder", scene.move_occluder(occluder, Vec2::ONE, 0.0)),
        ("occluder", scene.edit_occluder(occluder, |occluder| occluder.visible = false)),
        ("occluder", scene.set_tile(occluder, UVec2::ZERO, true)),
        ("occluder", scene.remove_occluder(occluder).map(drop)),
        ("sprite", scene.edit_sprite(sprite, |sprite| sprite.z = 1)),
        ("sprite", scene.remove_sprite(sprite).map(drop)),
        ("material", scene.add_sprite(Sprite::new(Some(material), Vec2::ZERO, Vec2::ONE)).map(drop)),
        ("material", scene.remove_material(material).map(drop)),
    ];
    for (kind, result) in results {
        assert_eq!(result, Err(Error::Stale(kind)));
    }
    assert_eq!(format!("{scene:?}"), before);
}

#[test]
fn a_handle_from_another_scene_is_an_error() {
    let (mut first, mut second) = (Scene::default(), Scene::default());
    let (first_handles, second_handles) = (add_one_of_each(&mut first), add_one_of_each(&mut second));
    assert_stale(&mut second, first_handles);
    assert_stale(&mut first, second_handles);
}

#[test]
fn a_clone_accepts_the_handles_from_before_it_was_made_and_no_later_ones() {
    let mut original = Scene::default();
    let (light, occluder, sprite, material) = add_one_of_each(&mut original);
    let mut clone = original.clone();
    let (original_handles, clone_handles) = (add_one_of_each(&mut original), add_one_of_each(&mut clone));
    assert_stale(&mut clone, original_handles);
    assert_stale(&mut original, clone_handles);
    for scene in [&mut clone, &mut original] {
        scene.remove_light(light).unwrap();
        scene.remove_occluder(occluder).unwrap();
        scene.remove_sprite(sprite).unwrap();
        scene.remove_material(material).unwrap();
        assert_eq!([scene.lights().len(), scene.occluders().len(), scene.sprites().len()], [1; 3]);
    }
}
