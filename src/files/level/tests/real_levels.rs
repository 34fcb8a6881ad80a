//! Other people's levels, from the folder that `UMBRA2D_LEVELS` names.

use std::path::PathBuf;

use super::*;

fn folder() -> PathBuf {
    std::env::var_os("UMBRA2D_LEVELS").expect("UMBRA2D_LEVELS must name the folder of levels").into()
}

fn open(path: impl AsRef<Path>) -> Level {
    Level::read(Source::Disk, &folder().join(path), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn levels_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_map = |path: &PathBuf| ["tmx", "tmj", "ldtk"].iter().any(|known| path.extension() == Some(known.as_ref()));
    paths
        .flat_map(|path| if path.is_dir() { levels_in(&path) } else { Some(path).into_iter().filter(is_map).collect() })
        .collect()
}

#[test]
#[ignore = "needs UMBRA2D_LEVELS"]
fn every_level_opens_with_art_and_usable_lights() {
    let paths = levels_in(&folder().canonicalize().unwrap());
    assert!(!paths.is_empty());
    for path in paths {
        let level = open(&path);
        assert!(level.scene.sprites().len() > 0 && level.imported.bounds.overlaps(level.scene.bounds()), "{path:?}");
        assert!(level.lights().iter().all(|light| !level.is_wall(light.position.x, light.position.y)), "{path:?}");
    }
}

#[test]
#[ignore = "needs UMBRA2D_LEVELS"]
fn known_walls_and_floors_hold() {
    let level = open("tiled/rs-tiled/templates/example.tmx");
    assert!(level.is_wall(1264.0, 1904.0) && !level.is_wall(1424.0, 2256.0));
    assert!(matches!(level.shapes()[..], [Shape::Tiles(_)]));
    let level = open("ldtk/samples/Typical_TopDown_example.ldtk");
    assert!(level.is_wall(520.0, 120.0) && !level.is_wall(520.0, 168.0));
    let notes = open("ldtk/samples/AutoLayers_5_Advanced.ldtk").imported.notes;
    assert!(notes[0].starts_with(r#"walls: "IntGrid_layer=1""#) && notes[0].matches('(').count() == 1, "{notes:?}");
}

#[test]
#[ignore = "needs UMBRA2D_LEVELS"]
fn known_sizes_and_lights_hold() {
    for (path, expected) in [
        ("tiled/rs-tiled/tiled_base64_zlib_infinite.tmx", area(-512.0, 0.0, 1536.0, 1536.0)),
        ("tiled/rs-tiled/tiled_base64_zstandard.tmx", area(0.0, 0.0, 3200.0, 3200.0)),
        ("tiled/excalibur/orthogonal-infinite/orthogonal-infinite.tmj", area(-576.0, -448.0, 1504.0, 1088.0)),
        ("ldtk/samples/Typical_TopDown_example.ldtk", area(0.0, 0.0, 1024.0, 256.0)),
    ] {
        assert_eq!(open(path).imported.bounds, expected, "{path}");
    }
    let level = open("ldtk/samples/Entities.ldtk");
    let lights: Vec<_> = level.lights().iter().map(|light| (light.radius, light.intensity)).collect();
    assert_eq!(lights, [(76.0, 0.5), (40.0, 1.0), (24.0, 1.0), (40.0, 1.0)]);
}
