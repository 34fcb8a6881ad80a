use glam::{Vec3, vec2};
use serde_json::{Value, json};

use super::*;

fn instance(uid: u32, name: &str, rest: Value) -> Value {
    let layer = json!({"__identifier": name, "layerDefUid": uid, "__cWid": 4, "__cHei": 1, "__gridSize": 8});
    with(layer, rest)
}

fn level(rest: Value) -> Value {
    let layers = [instance(1, "Collisions", json!({"intGridCsv": [1, 2, 3, 0]}))];
    with(
        json!({"identifier": "Room", "pxWid": 32, "pxHei": 8, "worldX": -1, "worldY": -1, "layerInstances": layers}),
        rest,
    )
}

pub(super) fn project(rest: Value) -> Value {
    let values = json!([{"value": 1}, {"value": 2, "identifier": "Water"}, {"value": 3, "identifier": "stone"}]);
    let fields =
        json!([{"identifier": "size", "editorDisplayMode": "RadiusGrid"}, {"identifier": "intensity", "max": 100}]);
    let defs = json!({
        "layers": [
            {"uid": 1, "identifier": "Collisions", "type": "IntGrid", "intGridValues": values},
            {"uid": 2, "identifier": "Wall_tops", "type": "Tiles", "tilesetDefUid": 9},
            {"uid": 3, "identifier": "Things", "type": "Entities"}],
        "entities": [
            {"uid": 5, "identifier": "WallLamp", "width": 8, "height": 8, "fieldDefs": fields},
            {"uid": 6, "identifier": "Crate", "width": 8, "height": 8, "tileRenderMode": "Stretch", "nineSliceBorders": [2, 2, 2, 2]}],
        "tilesets": [{"uid": 9, "relPath": "sheet.png", "tileGridSize": 8}, {"uid": 10, "relPath": null, "tileGridSize": 8}]});
    with(json!({"jsonVersion": "1.5.3", "defs": defs, "levels": [level(json!({}))]}), rest)
}

fn with(mut base: Value, rest: Value) -> Value {
    base.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    base
}

fn with_layers(layers: Value) -> String {
    project(json!({"levels": [level(json!({"layerInstances": layers}))]})).to_string()
}

#[test]
fn water_is_no_wall_unless_solid_says_so() {
    let text = project(json!({})).to_string();
    let row = |names| Level::open(&[("a", &text)], &solid(names)).map(|level| level.first_row());
    assert_eq!(Level::of(&text).first_row(), [true, false, true, false]);
    assert_eq!(row(&["collisions = 2"]), Ok([false, true, false, false]));
    assert_eq!(row(&["Collisions=Stone"]), Ok([false, false, true, false]));
    assert_eq!(row(&["Collisions"]), Ok([true, true, true, false]));
    assert!(row(&["Collisions=4"]).unwrap_err().cause.contains(r#""Collisions=3", "Things""#));
    assert!(Level::of(&text).imported.notes[0].starts_with(r#"walls: "Collisions=1" (1), "Collisions=3" (1)."#));
    assert_eq!(Level::of(&text.replace("Collisions", "IntGrid")).first_row(), [true, false, true, false]);
}

#[test]
fn a_tile_outside_its_image_is_noted_and_not_drawn() {
    let tiles = json!({"gridTiles": [{"px": [0, 0], "src": [64, 0], "f": 0}, {"px": [8, 0], "src": [8, 16], "f": 0}]});
    let level = Level::of(&with_layers(json!([instance(2, "Wall_tops", tiles)])));
    assert_eq!([level.shown(0, 0), level.shown(8, 0)], [None, Some([8, 16])]);
    assert!(level.imported.notes[1].ends_with(r#"layer "Wall_tops": the tile at [0, 0]"#));
}

#[test]
fn layouts_place_levels() {
    let bounds = |layout: &str| {
        let levels = [level(json!({"worldX": -64, "worldY": 16})), level(json!({"worldX": 0, "worldY": 0}))];
        Level::of(&project(json!({"worldLayout": layout, "levels": levels})).to_string()).imported.bounds
    };
    assert_eq!(bounds("LinearHorizontal"), area(0.0, 0.0, 112.0, 8.0));
    assert_eq!(bounds("LinearVertical"), area(0.0, 0.0, 32.0, 64.0));
    assert_eq!([bounds("Free"), bounds("GridVania")], [area(-64.0, 0.0, 96.0, 24.0); 2]);
}

#[test]
fn one_world_and_one_depth_are_shown() {
    let world = |name: &str, x: i32| {
        let levels = [1, 0].map(|depth| level(json!({"worldDepth": depth, "worldX": x, "worldY": depth * 100})));
        json!({"identifier": name, "worldLayout": "Free", "levels": levels})
    };
    let text = project(json!({"levels": [], "worlds": [world("Town", 0), world("Cave", 500)]})).to_string();
    let open =
        |world: &str, depth| Level::open(&[("a", &text)], &Options { world: Some(world.into()), depth, solid: None });
    let Imported { bounds, notes, .. } = Level::of(&text).imported;
    assert_eq!(bounds, area(0.0, 0.0, 32.0, 8.0));
    assert!(notes[1].contains("`depth`") && notes[2].contains(r#""Town", "Cave""#), "{notes:?}");
    assert_eq!(open("cave", Some(1)).unwrap().imported.bounds.min, vec2(500.0, 100.0));
    assert!(open("Moon", None).unwrap_err().cause.contains("Cave"));
    assert!(open("Town", Some(7)).unwrap_err().cause.ends_with("0, 1"));
}

#[test]
fn levels_may_be_in_files_of_their_own() {
    let stub = level(json!({"layerInstances": null, "externalRelPath": "world\\Room.ldtkl"}));
    let (text, room) = (project(json!({"levels": [stub]})).to_string(), level(json!({})).to_string());
    let files = [("world.ldtk", &*text), ("world/Room.ldtkl", &room)];
    assert_eq!(Level::open(&files, &Options::default()).unwrap().first_row(), [true, false, true, false]);
    assert!(Level::open(&files[1..], &Options::default()).unwrap_err().cause.contains(".ldtk file"));
}

#[test]
fn early_versions_count_values_from_zero() {
    let layer =
        instance(1, "Collisions", json!({"pxOffsetX": 8, "intGrid": [{"coordId": 0, "v": 1}, {"coordId": 1, "v": 0}]}));
    let mut old: Value = serde_json::from_str(&with_layers(json!([layer]))).unwrap();
    old["defs"]["layers"][0]["intGridValues"] = json!([{"identifier": "wall"}, {"identifier": "ladder"}]);
    assert_eq!(Level::of(&old.to_string()).first_row(), [false, false, true, false]);
}

#[test]
fn the_first_layer_is_on_top() {
    let tiles = |offset: i32, tile: Value| {
        instance(2, "Wall_tops", json!({"__pxTotalOffsetX": offset, "__opacity": 0.5, "gridTiles": [tile]}))
    };
    let level = Level::of(&with_layers(json!([
        tiles(4, json!({"px": [0, 0], "src": [8, 16], "f": 1, "a": 0.5})),
        tiles(0, json!({"px": [0, 0], "src": [0, 0], "f": 2}))
    ])));
    assert_eq!([level.shown(3, 0), level.shown(4, 0)], [Some([3, 7]), Some([15, 16])]);
    // A quarter, as it blends for art this dark.
    assert!((0.3..0.45).contains(&level.sprites()[1].color.w) && level.shapes().is_empty());
}

#[test]
fn backgrounds_are_cropped_or_repeated() {
    let shown = |rest: Value| {
        let level = level(with(json!({"bgRelPath": "sheet.png", "layerInstances": []}), rest));
        Level::of(&project(json!({"levels": [level]})).to_string()).shown(6, 2)
    };
    assert_eq!(
        shown(json!({"__bgPos": {"topLeftPx": [2, 0], "scale": [2, 2], "cropRect": [10, 20, 8, 4]}})),
        Some([12, 21])
    );
    assert_eq!(shown(json!({"bgPos": "Repeat", "bgPivotY": 1})), Some([6, 26]));
}

#[test]
fn entities_fill_their_box_as_their_mode_says() {
    let crate_with = |tile: Value| {
        let entity = json!({"__identifier": "Crate", "defUid": 6, "px": [8, 8], "__pivot": [0.5, 1], "width": 16, "__tile": tile});
        with_layers(json!([instance(3, "Things", json!({"entityInstances": [entity]}))]))
    };
    let text = crate_with(json!({"tilesetUid": 9, "x": 8, "y": 0, "w": 8, "h": 8}));
    let shown = |mode| Level::of(&text.replace("Stretch", mode)).shown(9, 1).unwrap();
    let modes = ["Stretch", "FitInside", "Cover", "Repeat", "NineSlice", "FullSizeUncropped"];
    assert_eq!(modes.map(shown), [[12, 1], [13, 1], [12, 4], [9, 1], [13, 1], [13, 1]]);
    assert_eq!(Level::of(&crate_with(json!({"tilesetUid": 9, "srcRect": [8, 0, 8, 8]}))).shown(9, 1), Some([12, 1]));
    assert!(Level::of(&crate_with(json!({"tilesetUid": 10, "w": 8, "h": 8}))).sprites().is_empty());
    assert_eq!(Level::open(&[("a", &text)], &solid(&["Crate"])).unwrap().first_row(), [true, true, false, false]);
}

#[test]
fn a_lamp_in_a_wall_shines_in_its_fields_units() {
    let fields =
        [("size", json!(2.5)), ("intensity", json!(10)), ("colors", json!(["#00ff00"])), ("flickering", json!(true))];
    let fields = fields.map(|(name, value)| json!({"__identifier": name, "__value": value}));
    let lamp = json!({"__identifier": "WallLamp", "defUid": 5, "px": [7, 4], "fieldInstances": fields});
    let walls = instance(1, "Collisions", json!({"intGridCsv": [1, 0, 0, 0]}));
    let level = Level::of(&with_layers(json!([instance(3, "Things", json!({"entityInstances": [lamp]})), walls])));
    let [light] = level.lights()[..] else { panic!("{:?}", level.lights()) };
    assert_eq!((light.position, light.radius, light.intensity, light.color), (vec2(9.0, 4.0), 20.0, 0.1, Vec3::Y));
    assert!(light.flicker.is_some() && level.shapes().len() == 1);
}

#[test]
fn tiles_end_at_the_edge_of_their_level() {
    let tile = json!({"px": [28, 0], "src": [8, 16], "f": 1});
    let level = Level::of(&with_layers(json!([instance(2, "Wall_tops", json!({"gridTiles": [tile]}))])));
    assert_eq!([level.shown(28, 0), level.shown(31, 0), level.shown(32, 0)], [Some([15, 16]), Some([12, 16]), None]);
}
