//! The end points of animations: items with no size draw nothing and cause no error.

use umbra2d::glam::{UVec2, Vec2, Vec3, vec2};
use umbra2d::{
    Bake, Bounds, Cone, Content, Layers, Light, LightMeter, LightMode, Occluder, Scene, Shape, Sprite, TileGrid, files,
};

use crate::cli::Folder;
use crate::support::*;

const MODES: [LightMode; 3] = [LightMode::Realtime, LightMode::Mixed, LightMode::Baked];

fn create_background(mode: LightMode) -> Scene {
    let background = scene([Light { mode, ..lamp(30.0, 60.0, 200.0) }], [fixed(rect(110.0, 20.0, 16.0, 16.0))]);
    with(&background, |settings| settings.bake.bounces = 1)
}

/// Applies `set_size` with 1, 0, 1 and nearly 0, through one bake. At 0, `scene` must be lit as `background` is.
#[track_caller]
fn assert_disappears(background: &Scene, mut scene: Scene, case: &str, set_size: impl Fn(&mut Scene, f32)) {
    let (mut gpu, mut bake) = (gpu(), Bake::default());
    let expected = gpu.picture(background, &camera());
    for size in [1.0, 0.0, 1.0, 1e-12] {
        set_size(&mut scene, size);
        let actual = gpu.render(&scene, &mut bake, &camera(), Content::Final).unwrap();
        if size == 1.0 {
            assert_ne!(actual, expected, "{case} has no effect at full size");
            continue;
        }
        assert_same(&expected, &actual, Tolerance::EXACT, case);
        for point in [vec2(80.0, 60.0), vec2(130.0, 60.0)] {
            assert_eq!(LightMeter::new(&scene).light_at(point), background.light_at(point), "{case}");
        }
        assert!(scene.sees(vec2(30.0, 60.0), vec2(130.0, 60.0), Layers::ALL), "{case}");
    }
}

#[test]
fn a_light_with_no_radius_no_cone_or_below_the_horizon_lights_nothing() {
    type Tween = fn(f32) -> Light;
    let tweens: [(&str, Tween); 3] = [
        ("radius", |size| Light { source_radius: 3.0, ..lamp(80.0, 60.0, 50.0 * size) }),
        ("cone", |size| Light { cone: Some(Cone::new(0.0, 60.0 * size)), ..lamp(80.0, 60.0, 70.0) }),
        ("sun", |size| Light::sun(30.0, 40.0 * size - 0.01)),
    ];
    for mode in MODES {
        for (name, tween) in tweens {
            let background = create_background(mode);
            let mut scene = background.clone();
            let id = scene.add_light(Light { mode, ..tween(0.0) }).unwrap();
            assert_disappears(&background, scene, &format!("{name}, {mode:?}"), |scene, size| {
                scene.edit_light(id, |light| *light = Light { mode, ..tween(size) }).unwrap();
            });
        }
    }
}

#[test]
fn an_occluder_with_no_size_casts_nothing() {
    type Tween = fn(f32) -> Occluder;
    let tweens: [(&str, Tween); 6] = [
        ("scale", |size| Occluder { scale: Vec2::splat(size), ..rect(70.0, 50.0, 20.0, 20.0) }),
        ("x scale", |size| Occluder { scale: vec2(size, 1.0), emission: Vec3::ONE, ..rect(70.0, 50.0, 20.0, 20.0) }),
        ("rect", |size| rect(70.0, 50.0, 20.0 * size, 20.0)),
        ("circle", |size| Occluder::circle(vec2(80.0, 60.0), 10.0 * size)),
        ("capsule", |size| {
            Occluder::new(Shape::Capsule { ends: [vec2(80.0, 50.0), vec2(80.0, 70.0)], radius: 5.0 * size })
        }),
        ("tiles", |size| {
            let grid = TileGrid::from_fn(vec2(70.0, 50.0), Vec2::splat(8.0), UVec2::splat(2), |_| true);
            Occluder { scale: Vec2::splat(size), ..Occluder::new(Shape::Tiles(grid)) }
        }),
    ];
    for mode in MODES {
        for (name, tween) in tweens {
            let background = create_background(mode);
            let mut scene = background.clone();
            let id = scene.add_occluder(fixed(tween(0.0))).unwrap();
            assert_disappears(&background, scene, &format!("{name}, {mode:?}"), |scene, size| {
                scene.edit_occluder(id, |occluder| *occluder = fixed(tween(size))).unwrap();
            });
        }
    }
}

#[test]
fn a_sprite_with_no_size_covers_nothing() {
    let tweens: [fn(&mut Sprite, f32); 4] = [
        |sprite, size| sprite.size = Vec2::splat(20.0 * size),
        |sprite, size| sprite.size.x = -20.0 * size,
        |sprite, size| sprite.repeat.y = size,
        |sprite, size| sprite.region = Some(Bounds::new(Vec2::ONE, vec2(size, 1.0))),
    ];
    for (index, tween) in tweens.into_iter().enumerate() {
        let background = create_background(LightMode::Realtime);
        let mut scene = background.clone();
        let sprite = Sprite { emission: Vec3::X, ..Sprite::new(None, vec2(80.52, 60.52), Vec2::splat(20.0)) };
        let id = scene.add_sprite(sprite).unwrap();
        assert_disappears(&background, scene, &format!("tween {index}"), |scene, size| {
            scene.edit_sprite(id, |sprite| tween(sprite, size)).unwrap();
        });
    }
}

#[test]
fn a_scene_that_is_saved_at_the_end_of_an_animation_opens_again() {
    let directory = Folder::with("[[light]]\nname = 'torch'\nposition = [0, 0]\nradius = 50\n");
    let mut loaded = files::load(&directory.path("scene.toml")).unwrap();
    loaded.scene.edit_light(loaded.light_named("torch").unwrap(), |light| light.radius = 0.0).unwrap();
    loaded.scene.add_light(Light::sun(0.0, -5.0)).unwrap();
    loaded.scene.add_occluder(Occluder { scale: Vec2::ZERO, ..rect(0.0, 0.0, 9.0, 9.0) }).unwrap();
    let reopened = files::load(loaded.document.save(&loaded.scene).unwrap()).unwrap();
    assert_eq!(reopened.scene.light(reopened.light_named("torch").unwrap()).unwrap().radius, 0.0);
    assert_eq!((reopened.scene.lights().len(), reopened.scene.occluders().len()), (2, 1));
    assert_eq!(reopened.scene.light_at(Vec2::ZERO), Vec3::ZERO);
}
