//! A bad scene file gets an error with its file, place and cause; a doubtful one gets a warning.

use std::path::Path;

use image::ColorType;
use umbra2d::files::{self, Source};

use crate::scene_file::{EVERYTHING, load};

const LIGHT: &str = "[[light]]\nposition = [0, 0]\nradius = 10\n";
const BOX: &str = "[[occluder]]\nrect = [-5, -5, 10, 10]\n";
const STONE: &str = "[material.stone]\nalbedo = 'art/a.png'\n";

/// Checks each case's error, of which the start is given.
#[track_caller]
fn assert_errors(before: &str, cases: &[(&str, &str)]) {
    let error = |text| load(&format!("{before}{text}")).map_or_else(|error| error.to_string(), |_| "none".into());
    let found = cases.iter().map(|(text, expected)| (error(text), expected));
    let wrong: Vec<_> =
        found.filter(|(error, expected)| !error.replacen("scene.toml:", "", 1).starts_with(**expected)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A PNG that holds one pixel, whatever its header says.
fn png_claiming(size: [u32; 2], color: ColorType) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::DynamicImage::new(1, 1, color).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut png = png.into_inner();
    png[16..24].copy_from_slice(size.map(u32::to_be_bytes).as_flattened());
    let mut checksum = flate2::Crc::new();
    checksum.update(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    png
}

#[test]
fn bad_values_are_placed_and_explained() {
    assert_errors(
        LIGHT,
        &[
            ("intensity = nan", "4:13: `intensity` must be a finite number, but is NaN"),
            ("intensity = 1e60", "4:13: `intensity` must be a finite number"),
            ("source_radius = -1", "4:17: `source_radius` must be at least 0, but is -1"),
            ("color = [1, -inf, 1]", "4:9: `color` must be a finite number"),
            ("color = [1, 1, 1, 1]", "4:9: `light.color` needs 3 numbers, but has 4"),
            ("color = 'orange'", "4:9: `light.color` must be a colour"),
            ("color = '#+12345'", "4:9: `light.color` must be a colour"),
            ("intensity = '2'", "4:13: `light.intensity` must be a number, but is \"2\""),
            ("fade_out = 1", "4:12: `light.fade_out` must be true or false, but is 1"),
            ("layers = [0, 32]", "4:10: `light.layers` must be 0 to 31, but is 32"),
            ("mode = 2", "4:8: `light.mode` must be a string"),
            ("cone = { direction = 0, angle = 400 }", "4:33: `cone.angle` must be at most 360"),
            ("cone = { angle = 40 }", "4:8: `light.cone` needs `direction`"),
            ("cone = [0, 40, 0, 1]", "4:8: `light.cone` must be a table"),
            ("orbit = { radius = 1, period = 0 }", "4:32: `orbit.period` must not be 0"),
            ("[[light]]\nradius = 1", "4:1: `light` needs `position`"),
            ("[[light]]\nposition = [1]\nradius = 1", "5:12: `light.position` needs 2 numbers, but has 1"),
            ("[[light]]\nposition = [1, 1]\nradius = 0", "6:10: `radius` must be above 0"),
            ("radius = 5", "4:1: is not valid TOML, at `radius`: duplicate key"),
            ("height = 1,5", "4:11: is not valid TOML"),
            ("[shadows]\nfade = 2", "5:8: `shadows.fade` must be at most 1"),
            ("[camera]\nzoom = 0", "5:8: `camera.zoom` must be above 0"),
            ("[world]\nsize = [0, 5]", "5:8: `world.size` needs a width and a height above 0"),
            ("[bake]\nbounces = -1", "5:11: `bake.bounces` must be a whole number from 0, but is -1"),
            ("[[variant]]\nname = 'a'\n[[variant]]\nname = 'a'", "7:8: `name` \"a\" is used twice"),
            ("name = 'a'\n[[sun]]\ndirection = 0\nelevation = 9\nname = 'a'", "8:8: `name` \"a\" is used twice"),
            ("[sun]\ndirection = 0", "4:1: `sun` must be a list of tables: write `[[sun]]`"),
            ("[[world]]\nsize = [1, 1]", "4:1: `world` must be a table"),
        ],
    );
}

#[test]
fn degenerate_shapes_are_refused() {
    assert_errors(
        "[[occluder]]\n",
        &[
            ("static = true", "1:1: `occluder` needs a shape"),
            ("rect = [0, 0, 0, 5]", "2:8: `rect` needs a width and a height above 0"),
            ("rect = [0, 0, 1, 1]\ncircle = [0, 0, 1]", "3:10: `circle` cannot be given together with `rect`"),
            ("polygon = []", "2:11: `polygon` needs 3 to"),
            ("polygon = [[0, 0], [1, 1], [2, 2]]", "2:11: `polygon` has no area"),
            ("line = [[1, 1], [1, 1]]", "2:8: `line` has no length"),
            ("circle = [0, 0, 1]\nholes = []", "3:9: `holes` need a `polygon`"),
            ("tiles = { size = 1, rows = [] }", "2:9: `tiles` needs 1 to"),
            (
                "outline = { image = 'art/a.png', position = [0, 0], region = [20, 0, 4, 4] }",
                "2:11: `outline` is empty",
            ),
        ],
    );
}

#[test]
fn misspellings_get_the_nearest_word() {
    assert_errors("", &[("ambeint = 1", "1:1: unknown key `ambeint`; did you mean `ambient`?")]);
    assert_errors(
        &format!("{STONE}{LIGHT}"),
        &[
            ("colour = 1", "6:1: unknown key `light.colour`; did you mean `color`?"),
            ("[[lights]]", "6:3: unknown key `lights`; did you mean `light`?"),
            ("ambient = 1", "6:1: unknown key `light.ambient`; it belongs above the file's first table"),
            ("flicker = { zzz = 1 }", "6:13: unknown key `light.flicker.zzz`; expected one of `amount`, `speed`"),
            ("mode = 'Baked'", "6:8: `light.mode` cannot be `Baked`; did you mean `baked`?"),
            (
                "variants = ['dya']\n[[variant]]\nname = 'day'",
                "6:12: `variants` names `dya`, which the file does not define; did you mean `day`?",
            ),
            (
                "[[sprite]]\nposition = [0, 0]\nmaterial = 'stoen'",
                "8:12: `material` names `stoen`, which the file does not define; did you mean `stone`?",
            ),
        ],
    );
}

#[test]
fn a_newer_version_is_named_before_its_keys() {
    assert_errors("", &[("aurora = 1\nversion = 2", "2:11: `version` is 2, so the file needs a newer umbra2d")]);
    assert_errors("", &[("version = 0", "1:11: `version` must be the number 1"), ("version = 1.0", "none")]);
}

#[test]
fn bad_pictures_are_named_with_the_key_that_asks_for_them() {
    let missing = load(&format!("{LIGHT}cookie.image = 'gone.png'")).unwrap_err();
    assert_eq!(missing.path, Path::new("gone.png"));
    assert!(missing.cause.contains("not found (scene.toml:4:16: `cookie.image`"), "{missing}");
    assert_errors(
        STONE,
        &[
            ("normal = 'cut.png'", "cut.png: cannot be read as a picture"),
            ("normal = 'scene.toml'", " cannot be read as a picture"),
            (
                "[[sprite]]\nposition = [0, 0]\nmaterial = 'stone'\nregion = [30, 0, 4, 4]",
                "6:10: `region` must have an area and lie within",
            ),
            (
                "[[tilemap]]\nmaterial = 'stone'\ncell = 16\nrows = []\nlegend.a = 2",
                "7:1: `legend` names cell 2, but the atlas has 0 to 1",
            ),
        ],
    );
}

#[test]
fn what_is_no_text_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert!(files::load(folder.path()).unwrap_err().cause.contains("not a plain file"));
    let huge = folder.path().join("huge.toml");
    std::fs::File::create(&huge).unwrap().set_len(umbra2d::limits::FILE_BYTES + 1).unwrap();
    assert!(files::load(&huge).unwrap_err().cause.contains("larger than 256 MiB"));
    let utf16 = files::load_from(Source::Memory(&[("a.toml", b"\xff\xfea\0")]), Path::new("a.toml"));
    assert!(utf16.unwrap_err().cause.contains("not UTF-8"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let ragged = format!("[[occluder]]\ntiles.size = 1\ntiles.rows = '''{}{}'''", "#".repeat(9000), "\n".repeat(9000));
    let dense = format!("x = [{}]", "0,".repeat(4_000_000));
    let deep = format!("x = {}", "[".repeat(100_000));
    let variants: String = (0..9).map(|index| format!("[[variant]]\nname = '{index}'\n")).collect();
    let star: Vec<_> = (0..5000).map(|corner| [(corner as f32 * 3.0).cos(), (corner as f32 * 3.0).sin()]).collect();
    let tangle = format!("[[occluder]]\npolygon = {star:?}");
    let map =
        format!("{STONE}[[tilemap]]\nmaterial = 'stone'\ncell = 8\nlegend.a = 0\nrows = '{}'", "a".repeat(4_000_001));
    let cases = [
        (ragged, "cells"),
        (dense, "more than 8000000"),
        (deep, "TOML"),
        (variants, "8 times"),
        (tangle, "crosses itself"),
        (map, "4000000 sprites"),
    ];
    for (text, cause) in cases {
        let error = load(&text).unwrap_err();
        assert!(error.cause.contains(cause) && error.place.is_some(), "{error}");
    }
}

#[test]
fn a_picture_past_a_limit_is_refused_before_it_is_decoded() {
    for (width, cause) in [(16_385, "over 16384 pixels"), (16_384, "past 2048 MiB")] {
        let png = png_claiming([width, 16_384], ColorType::Rgba16);
        let (text, small) = (format!("{STONE}normal = 'big.png'"), crate::scene_file::png());
        let files = [("a.toml", text.as_bytes()), ("art/a.png", &small), ("big.png", &png)];
        let error = files::load_from(Source::Memory(&files), Path::new("a.toml")).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_message_shows_what_cannot_be_seen_and_stays_one_short_line() {
    assert!(load("ambient\u{a0}= 1").unwrap_err().cause.contains("U+00A0"));
    let cause = load(&format!("\"\\u001b\\n{}\" = 1", "x".repeat(100_000))).unwrap_err().cause;
    assert!(cause.len() < 1000 && !cause.contains(char::is_control), "{cause}");
}

#[test]
fn the_camera_can_be_drawn_with_however_small_or_far_the_world_is() {
    for text in ["[world]\nsize = [1e-20, 1e-20]", "[[occluder]]\ncircle = [1e8, 0, 99]\noffset = [1e8, 0]"] {
        load(text).unwrap().camera(umbra2d::glam::UVec2::new(1280, 720)).validate().unwrap();
    }
}

#[test]
fn a_file_cut_off_anywhere_loads_or_names_a_place() {
    for (end, _) in EVERYTHING.char_indices().step_by(3) {
        if let Err(error) = load(&EVERYTHING[..end]) {
            assert!(error.place.is_some(), "{error}");
        }
    }
}

#[test]
fn check_counts_what_a_scene_holds() {
    let summary = files::check(&load(EVERYTHING).unwrap()).summary.join("\n");
    let expected = "world: 640 x 360 from [-10, 20]\nshadows: subtractive, distance 400\nlights: 2 (2 realtime)\n\
        suns: 1 (1 baked)\noccluders: 7 (7 moving, 1 of glass)\nsprites: 3\nmaterials: 1\nvariants: \"day\", \"night\"";
    assert_eq!(summary, expected);
}

#[test]
fn check_warns_of_what_looks_wrong_and_of_nothing_else() {
    let warnings = |text: &str| files::check(&load(text).unwrap()).warnings;
    let far_box = "[[occluder]]\nrect = [50, 0, 1, 1]\n";
    let fine_bake = "[bake]\nresolution = 4";
    let doubtful = [
        (format!("{BOX}{LIGHT}"), "inside an opaque occluder lights nothing outside it: the light on line 3"),
        (format!("{BOX}{}", LIGHT.repeat(7)), "the light on line 15, and 2 more"),
        (format!("{LIGHT}mode = 'baked'\nspin = 1"), "drawn as realtime"),
        (format!("{LIGHT}mode = 'baked'\nflicker = {{}}\n{fine_bake}"), "drawn as mixed"),
        (format!("{LIGHT}mode = 'baked'\n[bake]\nresolution = 0.5"), "raise `bake.resolution`"),
        (format!("{LIGHT}{far_box}static = true\nspin = 1"), "not baked: the occluder on line 4"),
        (
            format!("{LIGHT}mode = 'baked'\n[world]\norigin = [20, 0]\nsize = [90, 9]\n{far_box}{fine_bake}"),
            "no part of `[world]`",
        ),
        (format!("{LIGHT}color = [255, 128, 0]"), "0 to 255"),
        (format!("{LIGHT}[camera]\ncenter = [9000, 0]"), "the camera sees no"),
        (BOX.to_owned(), "nothing is lit"),
    ];
    for (text, expected) in doubtful {
        assert!(matches!(&warnings(&text)[..], [only] if only.contains(expected)), "{text}: {:?}", warnings(&text));
    }
    for fine in [
        far_box,
        &format!("{BOX}transmit = 0.5"),
        &format!("layers = [1]\n{BOX}"),
        &format!("height = 9\n{BOX}height = 2"),
    ] {
        assert_eq!(warnings(&format!("{LIGHT}{fine}")), Vec::<String>::new());
    }
}

#[test]
fn too_much_is_refused_before_it_is_built() {
    let png = png_claiming([16_384; 2], ColorType::L8);
    let pictures = "[material.a]\nalbedo = 'a.png'\nnormal = 'b.png'\nspecular = 'c.png'";
    let lights = "[[light]]\n".repeat(umbra2d::limits::LIGHTS + 1);
    for (text, expected) in
        [(pictures, "c.png: takes the scene's pictures past"), (&lights, ":1000001:1: `light` takes")]
    {
        let files = [("a.toml", text.as_bytes()), ("a.png", &png), ("b.png", &png), ("c.png", &png)];
        let error = files::load_from(Source::Memory(&files), Path::new("a.toml")).map(drop).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
