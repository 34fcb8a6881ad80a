use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use glam::{Vec4, vec2};
use image::ImageFormat;
use serde_json::json;

use super::*;

const X: u32 = 1 << 31;
const Y: u32 = 1 << 30;
const DIAGONAL: u32 = 1 << 29;

#[test]
fn every_encoding_gives_the_same_sprites_in_both_syntaxes() {
    let gids: Vec<u32> = (0..16).map(|at| at | (at % 2) << 31).collect();
    let plain: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let (mut zlib, mut gzip) =
        (ZlibEncoder::new(Vec::new(), Compression::fast()), GzEncoder::new(Vec::new(), Compression::fast()));
    zlib.write_all(&plain).and(gzip.write_all(&plain)).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&plain[..], ruzstd::encoding::CompressionLevel::Fastest);
    let xml = |data: String| tmx("", "", &format!(r#"<layer width="4" height="4">{data}</layer>"#));
    let json = |data, encoding: &str, compression: &str| {
        let layer = json!({"type": "tilelayer", "width": 4, "height": 4, "data": data, "encoding": encoding, "compression": compression});
        let tileset = json!({"firstgid": 1, "image": "sheet.png", "tilewidth": 8, "tileheight": 8});
        json!({"width": 4, "height": 4, "tilewidth": 8, "tileheight": 8, "tilesets": [tileset], "layers": [layer]})
            .to_string()
    };
    let tiles: String = gids.iter().map(|gid| format!(r#"<tile gid="{gid}"/>"#)).collect();
    let mut maps = vec![xml(format!("<data>{tiles}</data>")), json(json!(gids), "csv", "")];
    for (name, bytes) in
        [("", plain), ("zlib", zlib.finish().unwrap()), ("gzip", gzip.finish().unwrap()), ("zstd", zstd)]
    {
        let text = STANDARD.encode(bytes);
        maps.push(xml(format!("<data encoding=\"base64\" compression=\"{name}\">\r\n  {text}\r\n</data>")));
        maps.push(format!("\u{feff}{}", json(json!(text), "base64", name)));
    }
    let expected = Level::of(&tmx("", "", &layer("", &gids)));
    assert_eq!((expected.sprites().len(), expected.shown(17, 10)), (15, Some([9, 10])));
    // Handles differ between scenes, so materials are compared by value.
    let resolve_sprites = |level: &Level| -> Vec<_> {
        let get_material = |sprite: &Sprite| level.scene.material(sprite.material.unwrap()).unwrap().clone();
        level.sprites().into_iter().map(|it| (get_material(it), Sprite { material: None, ..it.clone() })).collect()
    };
    for map in maps {
        assert_eq!(resolve_sprites(&Level::of(&map)), resolve_sprites(&expected), "{map}");
    }
}

#[test]
fn flips_swap_the_axes_first() {
    let flags = [0, X, Y, X | Y, DIAGONAL, DIAGONAL | X, DIAGONAL | Y, DIAGONAL | X | Y];
    let expected = [[2, 1], [5, 1], [2, 6], [5, 6], [1, 2], [1, 5], [6, 2], [6, 5]];
    assert_eq!(flags.map(|flags| Level::of(&tmx("", "", &layer("", &[1 | flags]))).shown(2, 1).unwrap()), expected);
}

#[test]
fn hexagonal_flags_turn_tiles() {
    let map =
        tmx(r#"orientation="hexagonal" hexsidelength="4""#, "", &layer("", &[1 | DIAGONAL, 1 | 1 << 28, 1 | 3 << 28]));
    assert_eq!(
        Level::of(&map).sprites().iter().map(|sprite| sprite.rotation).collect::<Vec<_>>(),
        [60.0, 120.0, 180.0]
    );
}

#[test]
fn each_orientation_places_cells_and_walls_alike() {
    for (attributes, center, whole) in [
        ("", vec2(12.0, 12.0), area(0.0, 0.0, 32.0, 32.0)),
        (r#"orientation="isometric""#, vec2(16.0, 12.0), area(0.0, 0.0, 32.0, 32.0)),
        (r#"orientation="staggered""#, vec2(16.0, 8.0), area(0.0, 0.0, 36.0, 20.0)),
        (r#"orientation="staggered" staggeraxis="x" staggerindex="even""#, vec2(8.0, 12.0), area(0.0, 0.0, 20.0, 36.0)),
        (r#"orientation="hexagonal" hexsidelength="4""#, vec2(16.0, 10.0), area(0.0, 0.0, 36.0, 26.0)),
        (r#"orientation="hexagonal" hexsidelength="4" staggeraxis="x""#, vec2(10.0, 16.0), area(0.0, 0.0, 26.0, 36.0)),
        (r#"orientation="oblique" skewx="2""#, vec2(16.0, 12.0), area(0.0, 0.0, 40.0, 32.0)),
    ] {
        let level = Level::of(&tmx(attributes, "", &layer(r#"name="Walls""#, &[0, 0, 0, 0, 0, 1])));
        assert_eq!((level.sprites()[0].position, level.imported.bounds), (center, whole), "{attributes}");
        assert!(level.is_wall(center.x, center.y) && !level.is_wall(center.x + 4.5, center.y), "{attributes}");
    }
}

#[test]
fn tiles_are_drawn_in_the_maps_order() {
    let first_two = |attributes| {
        let level = Level::of(&tmx(attributes, "", &layer("", &[1, 2, 0, 0, 3, 4])));
        [0, 1].map(|at| level.sprites()[at].region.unwrap().min.x / 8.0 + 1.0)
    };
    assert_eq!(first_two(r#"renderorder="left-down""#), [2.0, 1.0]);
    assert_eq!(first_two(r#"renderorder="right-up""#), [3.0, 4.0]);
    assert_eq!(first_two(r#"orientation="isometric""#), [1.0, 3.0]);
    assert_eq!(first_two(r#"orientation="staggered" staggeraxis="x" staggerindex="even""#), [2.0, 1.0]);
}

#[test]
fn groups_pass_on_offset_opacity_tint_and_visibility() {
    let inner = layer(r#"offsetx="1" opacity="0.5""#, &[1]);
    let layers = format!(
        r##"<group offsetx="10" opacity="0.5" tintcolor="#ffff00"><group offsety="-3">{inner}</group></group>
        <group visible="0">{inner}</group>"##
    );
    let level = Level::of(&tmx(r##"backgroundcolor="#0000ff""##, "", &layers));
    let [background, tile] = level.sprites()[..] else { panic!("{:?}", level.sprites()) };
    let flat = Level::of(&tmx("", "", &layer(r##"opacity="0.25" tintcolor="#ffff00""##, &[1])));
    assert_eq!((tile.position, tile.color), (vec2(15.0, 1.0), flat.sprites()[0].color));
    assert_eq!(tile.color.with_w(0.0), Vec4::new(1.0, 1.0, 0.0, 0.0));
    assert_eq!((background.color, background.size), (Vec4::new(0.0, 0.0, 1.0, 1.0), vec2(32.0, 35.0)));
}

#[test]
fn margins_spacing_offsets_colour_keys_and_animation_apply() {
    let tileset = r#"<tileset firstgid="20" tilewidth="8" tileheight="12" margin="1" spacing="2"><tileoffset x="1" y="2"/>
        <image source="sheet.png" trans="0c0fff"/><tile id="0"><animation><frame tileid="4"/></animation></tile></tileset>"#;
    let level = Level::of(&tmx("", "", &format!("{tileset}{}", layer("", &[20]))));
    assert_eq!([level.shown(1, -2), level.shown(2, -2), level.shown(8, 9)], [Some([11, 15]), None, Some([18, 26])]);
}

#[test]
fn a_colour_key_and_translucency_both_apply() {
    let mut png = Cursor::new(Vec::new());
    let pixels = [[255, 0, 255, 128], [0, 0, 0, 128], [9, 9, 9, 255]];
    image::RgbaImage::from_fn(3, 1, |x, _| pixels[x as usize].into()).write_to(&mut png, ImageFormat::Png).unwrap();
    let data = STANDARD.encode(png.into_inner());
    let image =
        format!(r#"<imagelayer><image trans="ff00ff"><data encoding="base64">{data}</data></image></imagelayer>"#);
    let level = Level::of(&tmx("", "", &image));
    let (_, material) = level.scene.materials().next().unwrap();
    // Half black leaves half of an encoded value, which is 0.5 ^ 2.2 of the light.
    assert_eq!(material.albedo.pixels(), [[0; 4], [0, 0, 0, 200], [9, 9, 9, 255]].as_flattened());
}

#[test]
fn a_tile_with_no_picture_is_noted_and_keeps_its_walls_and_lights() {
    let tiles =
        r#"<tile id="17"><objectgroup><object width="4" height="8"/></objectgroup></tile><tile id="18" type="lamp"/>"#;
    let objects = r#"<objectgroup name="Walls"><object gid="17" x="0" y="32" width="8" height="8"/></objectgroup>"#;
    let layers = layer(r#"name="Walls""#, &[17, 2]) + &layer("", &[0, 0, 18, 0, 0, 0, 0, 0, 19]) + objects;
    let level = Level::of(&tmx("", tiles, &layers));
    assert_eq!((level.sprites().len(), level.shown(8, 0)), (1, Some([8, 0])));
    let places = [(4.0, 4.0), (18.0, 4.0), (22.0, 4.0), (4.0, 28.0)];
    assert_eq!(places.map(|(x, y)| level.is_wall(x, y)), [true, true, false, true]);
    assert_eq!(level.lights()[0].position, vec2(4.0, 20.0));
    let note = r#"tiles with no picture are not drawn. The first is in layer "Walls", cell [0, 0]: tile 16 of tileset "sheet""#;
    assert_eq!(level.imported.notes[1..], [note]);
}

#[test]
fn a_sheet_that_changed_is_numbered_by_its_image() {
    let map = tmx("", "", &layer("", &[3])).replace(r#"columns="4""#, r#"columns="2""#);
    let level = Level::of(&map);
    assert_eq!(level.shown(0, 0), Some([16, 0]));
    assert!(level.imported.notes[1].contains("saved with 2 columns, but its image has 4"));
}

#[test]
fn collections_cut_and_fit_their_images() {
    let embedded = STANDARD.encode(sheet(ImageFormat::Bmp));
    let tileset = format!(
        r#"<tileset firstgid="20" tilerendersize="grid" fillmode="preserve-aspect-fit">
        <tile id="7" x="4" y="8" width="16" height="8"><image format="bmp"><data encoding="base64">{embedded}</data></image></tile></tileset>"#
    );
    let level = Level::of(&tmx("", "", &format!("{tileset}{}", layer("", &[27]))));
    let sprite = level.sprites()[0];
    assert_eq!(
        (sprite.region, sprite.position, sprite.size),
        (Some(area(4.0, 8.0, 16.0, 8.0)), vec2(4.0, 4.0), vec2(8.0, 4.0))
    );
}

#[test]
fn common_image_formats_open() {
    let map = tmx("", "", &layer("", &[16]));
    for format in [ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::Bmp, ImageFormat::WebP] {
        let files = [("map", map.as_bytes()), ("sheet.png", &sheet(format))];
        let [x, y] =
            Level::read(Source::Memory(&files), Path::new("map"), &Options::default()).unwrap().shown(4, 4).unwrap();
        assert!(x.abs_diff(28).max(y.abs_diff(28)) < 8, "{format:?}");
    }
}

#[test]
fn image_layers_repeat_over_the_map() {
    let level = Level::of(&tmx(
        "",
        "",
        r#"<imagelayer offsetx="10" offsety="3" repeatx="1"><image source="sheet.png"/></imagelayer>"#,
    ));
    let shown = [(0, 3), (10, 4), (31, 3), (32, 3), (5, 2)].map(|(x, y)| level.shown(x, y));
    assert_eq!(shown, [Some([22, 0]), Some([0, 1]), Some([21, 0]), None, None]);
}

#[test]
fn tile_objects_turn_about_their_alignment() {
    let objects = format!(
        r#"<objectgroup><object gid="{}" x="20" y="10" width="16" height="8" rotation="90"/></objectgroup>"#,
        1 | Y
    );
    let map = tmx("", "", &objects);
    assert_eq!(Level::of(&map).shown(21, 14), Some([2, 1]));
    assert_eq!(
        Level::of(&map.replace("columns", r#"objectalignment="center" columns"#)).sprites()[0].position,
        vec2(20.0, 10.0)
    );
}

#[test]
fn objects_are_drawn_from_the_top_unless_ordered_by_index() {
    let first_y = |order: &str| {
        let objects = format!(r#"<objectgroup {order}><object gid="1" y="20"/><object gid="1" y="10"/></objectgroup>"#);
        Level::of(&tmx("", "", &objects)).sprites()[0].position.y
    };
    assert_eq!([first_y(""), first_y(r#"draworder="index""#)], [6.0, 16.0]);
}

#[test]
fn templates_and_tilesets_mix_syntaxes_and_folders() {
    let map = r#"<map width="4" height="4" tilewidth="8" tileheight="8"><objectgroup>
        <object template="köök parts\lamp.tj" x="8" y="16" height="8">
        <properties><property name="radius" value="70"/></properties></object></objectgroup></map>"#;
    let template = r#"{"type": "template", "tileset": {"firstgid": 5, "source": "set.tsj"}, "object": {"gid": 6,
        "width": 16, "height": 16, "properties": [{"name": "radius", "value": 9}, {"name": "intensity", "value": 2}]}}"#;
    let tileset = r##"{"type": "tileset", "image": "..\/sheet.png", "tilewidth": 8, "tileheight": 8,
        "tiles": [{"id": 1, "type": "Lamp", "properties": [{"name": "color", "type": "color", "value": "#ff00ff00"}]}]}"##;
    let files = [("map.tmx", map), ("köök parts/lamp.tj", template), ("köök parts/set.tsj", tileset)];
    let level = Level::open(&files, &Options::default()).unwrap();
    assert_eq!(level.shown(23, 8), Some([15, 0]));
    assert_eq!(
        level.lights(),
        [&Light { intensity: 2.0, color: glam::Vec3::Y, ..Light::point(vec2(16.0, 12.0), 70.0) }]
    );
}

#[test]
fn json_from_before_tiled_1_2_opens() {
    let level = Level::of(
        r#"{"version": 1, "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [
        {"type": "tilelayer", "width": 2, "height": 1, "data": [1, 2], "properties": {"depth": "3"}}],
        "tilesets": [{"firstgid": 1, "image": "sheet.png", "tilewidth": 8, "tileheight": 8,
        "tiles": {"0": {"terrain": [0, 0, 0, 0]}}, "tileproperties": {"1": {"collides": "true"}}}]}"#,
    );
    assert_eq!(level.first_row(), [false, true, false, false]);
}
