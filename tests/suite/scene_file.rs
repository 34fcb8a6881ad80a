//! Every key of a scene file reaches the scene.

use std::path::Path;

use umbra2d::files::{self, FileError, Loaded, Source};
use umbra2d::glam::{IVec2, UVec2, Vec2, Vec3, vec2, vec3};
use umbra2d::*;

/// A scene that gives every key a value other than its default.
pub(crate) const EVERYTHING: &str = include_str!("../files/everything.toml");

/// A 32x16 PNG whose left half is opaque.
pub(crate) fn png() -> Vec<u8> {
    let picture = image::RgbaImage::from_fn(32, 16, |x, _| image::Rgba([200, 100, 50, if x < 16 { 255 } else { 0 }]));
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Loads `text` as `scene.toml`, beside `art/a.png` and a truncated `cut.png`.
pub(crate) fn load(text: &str) -> Result<Loaded, FileError> {
    let png = png();
    let files = [("scene.toml", text.as_bytes()), ("art/a.png", &png), ("cut.png", &png[..png.len() / 2])];
    files::load_from(Source::Memory(&files), Path::new("scene.toml"))
}

/// Asserts that two scenes have the same settings, lights and occluders, in any order.
#[track_caller]
pub(crate) fn assert_same(a: &Scene, b: &Scene) {
    let items = |scene: &Scene| {
        let lights = scene.lights().map(|(_, light)| format!("{light:?}"));
        let mut all: Vec<_> = lights.chain(scene.occluders().map(|(_, occluder)| format!("{occluder:?}"))).collect();
        all.sort();
        all
    };
    assert_eq!(a.settings(), b.settings());
    let (a, b) = (items(a), items(b));
    a.iter().zip(&b).for_each(|(a, b)| assert_eq!(a, b));
    assert_eq!(a.len(), b.len());
}

fn motion() -> Motion {
    let path = umbra2d::Path { points: vec![Vec2::ZERO, vec2(8.0, 0.0)], period: -2.0, phase: 0.5 };
    Motion { orbit: Some(Orbit { radius: 30.0, period: 4.0, phase: 0.25 }), path: Some(path), spin: 15.0 }
}

#[test]
fn left_out_keys_take_their_defaults() {
    let text = "[[light]]\nposition = [1, 2]\nradius = 3\n[[sun]]\ndirection = 45\nelevation = 30\n[[occluder]]\nrect = [1, 2, 3, 4]";
    let mut expected = Scene::default();
    expected.add_light(Light::point(vec2(1.0, 2.0), 3.0)).unwrap();
    expected.add_light(Light::sun(45.0, 30.0)).unwrap();
    expected.add_occluder(Occluder::rect(vec2(1.0, 2.0), vec2(3.0, 4.0))).unwrap();
    assert_same(&load(text).unwrap().scene, &expected);
    assert_same(&load("").unwrap().scene, &Scene::default());
}

#[test]
fn every_setting_is_read() {
    let loaded = load(EVERYTHING).unwrap();
    let settings = loaded.scene.settings();
    let world = Bounds::new(vec2(-10.0, 20.0), vec2(640.0, 360.0));
    let image = settings.lightmap.as_ref().unwrap().image.clone();
    let night =
        PaintedLightmap { image: image.clone(), area: Bounds::new(Vec2::ONE, Vec2::splat(8.0)), intensity: 1.0 };
    let expected = Settings {
        ambient: Vec3::splat(0.05),
        floor: vec3(1.0, linear_from_srgb(128.0 / 255.0), 0.0),
        world: Some(world),
        shadows: Shadows {
            enabled: false,
            mode: ShadowMode::Subtractive,
            distance: Some(400.0),
            fade: 0.2,
            layers: Layers(0b101),
            size: Some(512),
        },
        bake: BakeSettings { resolution: 0.25, bounces: 2 },
        picture: Picture {
            exposure: 1.5,
            tone_map: ToneMap::Filmic,
            bloom: Some(Bloom { threshold: 0.8, intensity: 0.5 }),
            dither: false,
            antialias: false,
            bands: Some(6),
            light_pixel: Some(4.0),
            light_scale: 0.5,
        },
        variants: vec![
            Variant { name: "day".into(), ambient: None, lightmap: None },
            Variant { name: "night".into(), ambient: Some(vec3(0.0, 0.0, 0.1)), lightmap: Some(night) },
        ],
        lightmap: Some(PaintedLightmap { image, area: world, intensity: 2.0 }),
        sight: Some(Sight { position: vec2(5.0, 6.0), layers: Layers(2), source_radius: 3.0, hidden: 0.1 }),
    };
    assert_eq!(*settings, expected);
    let (size, focus) = (UVec2::new(80, 60), Some(vec2(7.0, 8.0)));
    let camera = Camera { size, center: vec2(100.0, 50.0), zoom: 2.0, rotation: 5.0, y_up: true, focus };
    assert_eq!(loaded.camera(size), camera);
    assert_eq!(loaded.files, [Path::new("scene.toml"), Path::new("art/a.png")]);
}

#[test]
fn every_key_of_a_light_is_read() {
    let loaded = load(EVERYTHING).unwrap();
    let light = |name| loaded.scene.light(loaded.light_named(name).unwrap()).unwrap();
    let image = loaded.scene.settings().lightmap.clone().unwrap().image;
    let expected = Light {
        shape: LightShape::Line(vec![vec2(-5.0, 0.0), vec2(5.0, 0.0)]),
        position: vec2(200.0, 300.0),
        radius: 250.0,
        color: vec3(1.0, 0.5, 0.25),
        intensity: 2.0,
        source_radius: 4.0,
        mode: LightMode::Mixed,
        shadow_strength: 0.8,
        layers: Layers(1),
        hits: Layers(1 | 1 << 31),
        fade_out: true,
        cone: Some(Cone { direction: 90.0, angle: 60.0, softness: 0.4 }),
        cookie: Some(Cookie { image, rotation: 10.0, size: 64.0 }),
        height: Some(50.0),
        falloff: Falloff::InverseSquare,
        flicker: Some(Flicker { amount: 0.2, speed: 5.0 }),
        motion: motion(),
        variants: Layers(2),
        visible: false,
    };
    assert_eq!(*light("lantern"), expected);
    assert_eq!(light("panel").shape, LightShape::Polygon(vec![Vec2::ZERO, vec2(9.0, 0.0), vec2(0.0, 9.0)]));
    let shape = LightShape::Sun { direction: 45.0, elevation: 30.0, source_angle: 2.0 };
    assert_eq!(*light("sun"), Light { shape, mode: LightMode::Baked, variants: Layers(1), ..Light::sun(0.0, 0.0) });
}

#[test]
fn every_key_of_an_occluder_is_read() {
    let loaded = load(EVERYTHING).unwrap();
    let occluder = |name| loaded.scene.occluder(loaded.occluder_named(name).unwrap()).unwrap();
    let expected = Occluder {
        shape: Shape::Rect(Bounds::new(vec2(400.0, 280.0), vec2(64.0, 32.0))),
        offset: vec2(1.0, 2.0),
        rotation: 20.0,
        scale: vec2(-1.0, 2.0),
        pivot: Some(vec2(400.0, 280.0)),
        motion: motion(),
        is_static: true,
        layer: 2,
        self_shadow: true,
        height: Some(40.0),
        transmit: vec3(1.0, 0.0, 0.0),
        albedo: Vec3::splat(0.25),
        emission: Vec3::splat(3.0),
        visible: false,
    };
    assert_eq!(*occluder("door"), expected);
    let triangle = |corner: f32, side: f32| [Vec2::ZERO, Vec2::X, Vec2::Y].map(|unit| corner + unit * side).to_vec();
    assert_eq!(
        occluder("frame").shape,
        Shape::Polygon { outline: triangle(0.0, 30.0), holes: vec![triangle(2.0, 3.0)] }
    );
    assert_eq!(occluder("ledge").shape, Shape::Line { points: vec![Vec2::ZERO, vec2(9.0, 9.0)], one_sided: true });
    assert_eq!(occluder("pillar").shape, Shape::Circle { center: vec2(1.0, 2.0), radius: 3.0 });
    assert_eq!(occluder("log").shape, Shape::Capsule { ends: [vec2(1.0, 2.0), vec2(3.0, 4.0)], radius: 5.0 });
    assert_eq!(occluder("statue").shape.bounds(), Bounds::new(vec2(100.0, 100.0), vec2(16.0, 32.0)));
    let Shape::Tiles(grid) = &occluder("walls").shape else { panic!("not tiles") };
    assert_eq!(grid.bounds(), Bounds::new(Vec2::splat(8.0), vec2(48.0, 32.0)));
    let solid = [0, 1].map(|y| [0, 1, 2].map(|x| grid.is_solid(IVec2::new(x, y))));
    assert_eq!(solid, [[true, false, true], [true, false, false]]);
}

#[test]
fn every_key_of_a_sprite_is_read() {
    let loaded = load(EVERYTHING).unwrap();
    let material = loaded.material_named("stone");
    let stone = loaded.scene.material(material.unwrap()).unwrap();
    assert!(stone.normal.is_some() && stone.specular.is_some() && stone.emissive.is_some());
    assert_eq!((stone.shininess, stone.filter), (60.0, Filter::Nearest));
    let expected = Sprite {
        material,
        region: Some(Bounds::new(vec2(16.0, 0.0), vec2(8.0, 16.0))),
        position: vec2(10.0, 20.0),
        size: vec2(16.0, 16.0),
        anchor: vec2(0.5, 1.0),
        rotation: 3.0,
        repeat: vec2(2.0, 1.0),
        color: Vec3::splat(0.5).extend(0.75),
        emission: Vec3::splat(2.0),
        z: -3,
        upright: true,
        lighting: SpriteLighting::ProbeGrid,
        layer: 4,
        motion: motion(),
        visible: false,
    };
    assert_eq!(*loaded.scene.sprite(loaded.sprite_named("hero").unwrap()).unwrap(), expected);
    let tiles = loaded.scene.sprites().filter(|(_, sprite)| sprite.z == 1);
    let tiles: Vec<_> = tiles.map(|(_, tile)| (tile.corners(0.0)[0], tile.size.x, tile.region.unwrap().min)).collect();
    assert_eq!(tiles, [(vec2(4.0, 4.0), 10.0, vec2(8.0, 0.0)), (vec2(14.0, 14.0), 10.0, vec2(16.0, 8.0))]);
}

#[test]
fn the_camera_frames_the_world_unless_it_has_a_table() {
    let camera = |text: &str| load(text).unwrap().camera(UVec2::new(100, 100));
    let view = |camera: Camera| (camera.center, camera.zoom);
    assert_eq!(view(camera("[world]\nsize = [400, 200]")), (vec2(200.0, 100.0), 0.25));
    assert_eq!(view(camera("[world]\nsize = [400, 200]\n[camera]\nrotation = 1")), (vec2(200.0, 100.0), 1.0));
    assert_eq!(view(camera("[[occluder]]\nrect = [-5, -4, 20, 20]")), (vec2(5.0, 6.0), 5.0));
}

#[test]
fn rects_that_touch_in_decimals_touch_exactly() {
    let tenths = |tenths: u32| format!("{}.{}", tenths / 10, tenths % 10);
    let text: String = (0..500).map(|i| format!("[[occluder]]\nrect = [{}, 0, 0.7, 1]\n", tenths(i * 7))).collect();
    let row: Vec<_> = load(&text).unwrap().scene.occluders().map(|(_, occluder)| occluder.shape.bounds()).collect();
    assert!(row.len() == 500 && row.windows(2).all(|pair| pair[0].max.x == pair[1].min.x));
}

#[test]
fn a_long_file_reads_as_a_short_one_does() {
    let item = "[[light]]\nposition = [1, 2]\nradius = 3\n[light.cone]\ndirection = 1\nangle = 2\n\
        [[occluder]]\npolygon = [\n[0, 0],\n[1, 0],\n[0, 1]]\n\
        [[occluder]]\ntiles.size = 1\ntiles.rows = '''\n[[light]]\n'''\n";
    let many = item.repeat(1000);
    let stray = "[light.flicker]\namount = 0.5\n";
    for (tail, flickering) in [("", 0), (stray, 1)] {
        let scene = load(&format!("ambient = 1\n{many}[world]\nsize = [9, 9]\n{many}{tail}")).unwrap().scene;
        assert_eq!(scene.lights().filter(|(_, light)| light.cone.is_some()).count(), 2000);
        assert_eq!(scene.lights().filter(|(_, light)| light.flicker.is_some()).count(), flickering);
        assert_eq!((scene.occluders().len(), scene.bounds().size().x), (4000, 9.0));
    }
    let line = many.lines().count() + 2;
    assert_eq!(load(&format!("{many}[[occluder]]\ncircle = [0, 0, -1]")).unwrap_err().place, Some((line, 10)));
    assert_eq!(load(&format!("{many}[bake]\nbounce = 1")).unwrap_err().place, Some((line, 1)));
    assert!(load(&format!("[bake]\n{many}[bake]\n")).unwrap_err().cause.contains("duplicate"));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = load(EVERYTHING).unwrap().scene;
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("мои уровни 地图");
    std::fs::create_dir_all(inner.join("art")).unwrap();
    std::fs::write(inner.join("art/a.png"), png()).unwrap();
    let windows = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n").replace("art/", "art\\\\"));
    std::fs::write(inner.join("MY SCENE.TOML"), windows).unwrap();
    assert_same(&files::load(&inner.join("MY SCENE.TOML")).unwrap().scene, &clean);
}

#[test]
fn the_manuals_examples_load() {
    let manual = include_str!("../../docs/scene.md");
    let examples: Vec<_> = manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        load(&example.replace("atlas.png", "art/a.png").replace("cell = 16", "cell = 8")).unwrap();
    }
}
