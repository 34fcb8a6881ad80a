use std::io::Write;

use base64::Engine;
use serde_json::json;

use super::*;

fn refusal(files: &[(&str, &str)]) -> String {
    Level::open(files, &Options::default()).map(|level| level.imported).unwrap_err().to_string()
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let message = refusal(&[("map", text)]);
    assert!(message.contains(expected), "{message}");
}

#[test]
fn errors_name_the_file_the_place_and_the_cause() {
    let map = tmx("", "", "\n<objectgroup>\n  <object x=\"NaN\"/></objectgroup>");
    assert_eq!(refusal(&[("a.tmx", &map)]), r#"a.tmx:3:11: `x` must be a finite number, but is "NaN""#);
    let map = "{\"tilewidth\": 8, \"tileheight\": 8, \"layers\": [\n{\"type\": \"tilelayer\", \"data\": [1,\n -4]}]}";
    assert!(refusal(&[("a.tmj", map)]).starts_with("a.tmj:3:3: invalid value: integer `-4`"));
    let map = tmx("", "", "\n<tileset source=\"b.tsx\" firstgid=\"30\"/>");
    assert!(refusal(&[("a.tmx", &map)]).starts_with("a.tmx:2:10: `source` cannot be read: b.tsx: "));
    assert_eq!(refusal(&[("a.tmx", &map), ("b.tsx", "<tileset>\n<til")]), "b.tsx:2:5: ends before its XML does");
}

#[test]
fn wrong_values_are_refused() {
    let good = tmx("", "", &layer(r#"name="Floor""#, &[1]));
    for (from, to, expected) in [
        (r#"tilewidth="8""#, r#"tilewidth="0""#, "`tilewidth` must be a whole number above 0"),
        (r#"height="4""#, r#"height="-4""#, "`height` must be a whole number of 0 or more"),
        ("<map ", r#"<map version="2.0" "#, "format version 2.0"),
        ("<map ", r#"<map orientation="round" "#, "must be one of orthogonal"),
        ("sheet.png", "gone.png", "gone.png: "),
        ("sheet.png", "map", "map: cannot be read as a picture"),
        (">1,", ">", "4x4 cells need 16 tiles, but the data holds 15"),
        (">1,", ">one,", r#""one" is not a tile ID"#),
        (r#"firstgid="1""#, r#"firstgid="2""#, "tile 1 is in no tileset"),
        ("csv", "base64", "not base64"),
        ("name=\"Floor\"", "offsetx=\"1e30\"", "`position` must be at most"),
    ] {
        assert_refused(&good.replace(from, to), expected);
    }
    let light = r#"<objectgroup><object type="light"><properties><property name="radius" value="-5"/></properties></object></objectgroup>"#;
    assert_refused(&tmx("", "", light), "`radius` must be at least 0");
    let own = Level::of(&tmx("", "", &light.replace("-5", "far")));
    assert!(own.lights().len() == 1 && own.imported.notes.iter().any(|note| note.contains(r#"`radius` of "far""#)));
    assert_refused("// a note\n{}", "map:1:1: is not valid JSON");
    assert_refused("<tileset/>", "a Tiled map is needed");
    assert_refused(" \n", "is empty");
    assert_refused(&ldtk::project(json!({"jsonVersion": "2.0.0", "levels": 5})).to_string(), "format version 2.0.0");
    assert_refused(&ldtk::project(json!({"levels": []})).to_string(), "has no levels");
    assert_refused(&ldtk::project(json!({})).to_string().replace("[1,2,3,0]", "[1]"), "do not fit its 4x1 cells");
}

#[test]
fn files_that_refer_to_themselves_are_refused() {
    let map = tmx("", "", r#"<objectgroup><object template="a.tx"/></objectgroup>"#);
    let tileset = r#"<tileset><tile id="0"><objectgroup><object template="a.tx"/></objectgroup></tile></tileset>"#;
    for template in
        [r#"<object template="a.tx"/>"#, r#"<object template="x/../a.tx"/>"#, r#"<tileset source="b.tsx"/><object/>"#]
    {
        let message =
            refusal(&[("map", &map), ("a.tx", &format!("<template>{template}</template>")), ("b.tsx", tileset)]);
        assert!(message.contains("refers to itself"), "{message}");
    }
}

#[test]
fn small_files_cannot_ask_for_much() {
    let nested = |open: &str, close: &str| open.repeat(50_000) + &close.repeat(50_000);
    assert_refused(&tmx("", "", &nested("<group>", "</group>")), "nested more than");
    let groups = nested(r#"{"type":"group","layers":["#, "]}");
    assert_refused(&format!(r#"{{"tilewidth": 8, "tileheight": 8, "layers": [{groups}]}}"#), "nested more than");
    assert_refused(
        &tmx("", "", r#"<layer width="4000000000" height="4000000000"><data/></layer>"#),
        "cells in its layers",
    );
    assert_refused(&format!(r#"<!DOCTYPE map [<!ENTITY a "aaaa">]>{}"#, tmx("", "", "")), "DTD");
    let mut bomb = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![0; 1 << 20]).unwrap();
    let data = base64::engine::general_purpose::STANDARD.encode(bomb.finish().unwrap());
    let layer =
        format!(r#"<layer width="4" height="4"><data encoding="base64" compression="zlib">{data}</data></layer>"#);
    assert_refused(&tmx("", "", &layer), "the data holds more");
}

#[test]
fn any_number_in_any_place_gives_a_level_or_an_error() {
    let tiles = r#"<tile id="0" type="lamp"><objectgroup><object x="1" width="4" height="8" rotation="0"/></objectgroup></tile>"#;
    let rest = r#"<objectgroup name="walls" offsety="0"><object gid="1" x="3" width="5"/><object type="light" x="4" y="4"/>
        <object width="3" height="2" rotation="5"><capsule/></object><object><polygon points="0,0 4,0 1,1 0,4"/></object>
        </objectgroup><imagelayer repeatx="1" offsetx="2"><image source="sheet.png"/></imagelayer>"#;
    let layers = layer(r#"name="walls" x="0" y="0" offsetx="0""#, &[1, 2, 2]) + rest;
    let orientations = ["orthogonal", "isometric", "hexagonal", "oblique"];
    let maps =
        orientations.map(|name| tmx(&format!(r#"orientation="{name}" hexsidelength="4" skewx="1""#), tiles, &layers));
    let extremes =
        ["0", "-1", "1", "0.00001", "1e-40", "65535", "99999999", "2147483647", "-2147483648", "4294967295", "3e38"];
    let (mut random, mut opened) = (fastrand::Rng::with_seed(3), 0);
    for text in maps.into_iter().chain([ldtk::project(json!({})).to_string()]) {
        let parts: Vec<_> = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
        for _ in 0..400 {
            let mut changed = parts.clone();
            for _ in 0..random.usize(1..4) {
                changed[random.usize(..parts.len() / 2) * 2 + 1] = random.choice(extremes).unwrap().as_bytes();
            }
            match Level::open(&[("map", str::from_utf8(&changed.concat()).unwrap())], &Options::default()) {
                Ok(level) => opened += usize::from(level.imported.bounds.size().is_finite()),
                Err(error) => assert!(!error.cause.is_empty()),
            }
        }
    }
    assert!(opened > 200, "{opened}");
}
