//! Edits go back into the scene file, and nothing else in it changes.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use umbra2d::files::{self, Loaded};
use umbra2d::glam::{UVec2, Vec2, Vec3, vec2};
use umbra2d::*;

use crate::scene_file::{EVERYTHING, assert_same, load};

const HALL: &str = r##"# The hall.
ambient = 5e-2   # dim

# ---- Lights ----

# By the door.
[[light]]
name = 'torch'
position = [ 200, 300 ] # on the wall
radius = 2_50
color = "#ffc890"

[[occluder]]
name = 'crate'
rect = [0.1, 0.2, 0.7, 32]

[[light]]
name = 'candle'
position = [1, 2]
radius = 30
# The end.
"##;

fn on_disk(text: &str) -> (tempfile::TempDir, PathBuf, Loaded) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, text).unwrap();
    let loaded = files::load(&path).unwrap();
    (folder, path, loaded)
}

fn edited(text: &str, edit: impl FnOnce(&mut Loaded)) -> String {
    let mut loaded = load(text).unwrap();
    edit(&mut loaded);
    loaded.document.text_for(&loaded.scene).unwrap()
}

fn move_torch(loaded: &mut Loaded) {
    loaded.scene.move_light(loaded.light_named("torch").unwrap(), vec2(200.0, 0.1)).unwrap();
}

#[test]
fn only_what_was_edited_changes() {
    assert_eq!(edited(EVERYTHING, |_| {}), EVERYTHING);
    assert_eq!(edited(HALL, move_torch), HALL.replace("300", "0.1"));
    let brighter = edited(HALL, |loaded| {
        loaded.scene.edit_settings(|settings| settings.shadows.mode = ShadowMode::Realtime).unwrap();
        loaded.scene.edit_light(loaded.light_named("torch").unwrap(), |torch| torch.intensity = 1.3).unwrap();
        loaded.scene.add_occluder(Occluder { is_static: true, ..Occluder::circle(Vec2::ONE, 0.3) }).unwrap();
    });
    let expected = HALL
        .replace("890\"\n", "890\"\nintensity = 1.3\n")
        .replace("32]\n", "32]\n\n[[occluder]]\ncircle = [1.0, 1.0, 0.3]\nstatic = true\n")
        .replace("\n[[light]]\nname = 'candle'", "\n[shadows]\nmode = \"realtime\"\n\n[[light]]\nname = 'candle'");
    assert_eq!(brighter, expected);
}

#[test]
fn a_deleted_table_takes_only_its_own_comment() {
    let text = edited(HALL, |loaded| drop(loaded.scene.remove_light(loaded.light_named("torch").unwrap())));
    let (start, end) = (HALL.find("# By the door").unwrap(), HALL.find("[[occluder]]").unwrap());
    assert_eq!(text, [&HALL[..start], &HALL[end..]].concat());
}

#[test]
fn an_undone_delete_leaves_no_trace_even_after_a_save() {
    let (_folder, path, mut loaded) = on_disk(HALL);
    let old = loaded.light_named("torch").unwrap();
    let torch = loaded.scene.remove_light(old).unwrap();
    loaded.document.save(&loaded.scene).unwrap();
    assert!(!fs::read_to_string(&path).unwrap().contains("torch"));
    let new = loaded.scene.add_light(torch).unwrap();
    loaded.document.save(&loaded.scene).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), HALL);
    loaded.document.light_restored(old, new);
    loaded.scene.move_light(new, vec2(200.0, 7.5)).unwrap();
    assert_eq!(loaded.document.text_for(&loaded.scene).unwrap(), HALL.replace("300", "7.5"));
}

#[test]
fn a_light_that_is_left_out_is_not_written() {
    let text = edited(HALL, |loaded| {
        let mouse = loaded.scene.add_light(Light::point(Vec2::ZERO, 9.0)).unwrap();
        loaded.document.leave_out_light(mouse);
    });
    assert_eq!(text, HALL);
}

#[test]
fn a_byte_order_mark_and_crlf_stay() {
    let windows = format!("\u{feff}{}", HALL.replace('\n', "\r\n"));
    let (_folder, path, mut loaded) = on_disk(&windows);
    move_torch(&mut loaded);
    loaded.document.save(&loaded.scene).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), windows.replace("300", "0.1"));
}

#[test]
fn a_change_on_disk_is_never_overwritten() {
    let (_folder, path, mut loaded) = on_disk(HALL);
    move_torch(&mut loaded);
    let theirs = HALL.replace("dim", "DIM");
    fs::write(&path, &theirs).unwrap();
    assert!(loaded.document.save(&loaded.scene).unwrap_err().cause.contains("changed on disk"));
    assert_eq!(fs::read_to_string(path).unwrap(), theirs);
    let mut embedded = load(HALL).unwrap();
    assert!(embedded.document.save(&embedded.scene).unwrap_err().cause.contains("not read from disk"));
}

#[cfg(unix)]
#[test]
fn an_atomic_write_follows_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, path, _) = on_disk(HALL);
    let (link, mode) = (folder.path().join("link"), |path| fs::metadata(path).unwrap().permissions().mode() & 0o777);
    let (usual, new) = (mode(&path), folder.path().join("new"));
    files::write_atomically(&new, b"x").unwrap();
    assert_eq!(mode(&new), usual);
    symlink("scene.toml", &link).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    files::write_atomically(&link, b"new").unwrap();
    assert!(link.is_symlink() && fs::read(&path).unwrap() == b"new" && mode(&path) == 0o640);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(files::write_atomically(&path, b"newer").is_err() && fs::read(&path).unwrap() == b"new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn a_png_reads_back_as_it_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let picture = Image::new(UVec2::new(3, 2), (0..24).collect::<Vec<u8>>()).unwrap();
    files::write_png(&folder.path().join("a.png"), &picture).unwrap();
    assert_eq!(image::open(folder.path().join("a.png")).unwrap().as_bytes(), picture.pixels());
    assert!(
        files::write_png(&folder.path().join("no/a.png"), &picture).unwrap_err().cause.contains("cannot be written")
    );
}

/// Copies one field, picked at random, from `$from` to `$to`.
macro_rules! copy_a_field {
    ($random:ident, $from:ident, $to:ident: $($($field:ident).+),*) => {{
        let copies: &[fn(&_, &mut _)] = &[$(|from: &Kind, to: &mut Kind| to.$($field).+.clone_from(&from.$($field).+)),*];
        copies[$random.usize(..copies.len())]($from, $to)
    }};
}

fn somewhere(random: &mut Rng) -> Vec2 {
    (vec2(random.f32(), random.f32()) - 0.5) * 10f32.powi(random.i32(0..6))
}

fn edit_light(random: &mut Rng, from: &Light, to: &mut Light) {
    type Kind = Light;
    copy_a_field!(random, from, to: color, intensity, mode, shadow_strength, layers, hits, fade_out, cookie, flicker,
        motion.orbit, motion.path, motion.spin, variants, visible);
    if !to.is_sun() && !from.is_sun() {
        copy_a_field!(random, from, to: shape, radius, source_radius, cone, height, falloff);
        to.position += somewhere(random);
    } else if random.u8(..4) == 0 {
        *to = from.clone();
    }
}

fn edit_occluder(random: &mut Rng, from: &Occluder, to: &mut Occluder) {
    type Kind = Occluder;
    copy_a_field!(random, from, to: shape, shape, shape, offset, rotation, scale, pivot, motion, is_static, layer,
        self_shadow, height, transmit, albedo, emission, visible);
    match &mut to.shape {
        Shape::Rect(bounds) => *bounds = Bounds::new(somewhere(random), somewhere(random).abs() + 1.0),
        Shape::Polygon { outline, .. } if random.bool() => outline[0] += somewhere(random),
        Shape::Tiles(grid) if random.bool() => {
            *grid = TileGrid::from_fn(grid.origin, grid.tile_size, UVec2::splat(2), |_| random.bool());
        }
        _ => {}
    }
}

fn edit_settings(random: &mut Rng, from: &Settings, to: &mut Settings) {
    type Kind = Settings;
    copy_a_field!(random, from, to: ambient, floor, world, shadows, shadows.layers, shadows.distance, bake, picture,
        picture.bloom, lightmap, sight);
    match random.u8(..6) {
        0 => to.world = Some(Bounds::new(somewhere(random), somewhere(random).abs() + 1.0)),
        1 => to.variants[0].name = format!("\"quoted\"\n[[light]] # {}", random.u8(..)),
        2 => to.variants[1].ambient = Some(Vec3::splat(random.f32())),
        _ => {}
    }
}

#[test]
fn any_series_of_edits_reads_back_the_same() {
    let inline = "light = [{ position = [1, 2], radius = 3, cookie.image = 'art/a.png' },\n  { position = [1, 2], radius = 4 }]\n\
        occluder = [{ circle = [1, 2, 3] }]\nshadows.fade = 0.5\nvariant = [{ name = 'a' }, { name = 'b' }]";
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let Loaded { mut scene, document, .. } = load(if seed % 3 == 0 { inline } else { EVERYTHING }).unwrap();
        let mut lights: Vec<_> = scene.lights().map(|(_, light)| light.clone()).collect();
        lights.extend([Light::point(Vec2::ONE, 5.0), Light::sun(0.0, 0.0)]);
        let mut occluders: Vec<_> = scene.occluders().map(|(_, occluder)| occluder.clone()).collect();
        occluders.push(Occluder::rect(Vec2::ZERO, Vec2::ONE));
        let settings = [scene.settings().clone(), Settings::default()];
        for _ in 0..random.usize(1..30) {
            let (light, occluder) = (random.choice(&lights).unwrap(), random.choice(&occluders).unwrap());
            let light_id = random.choice(scene.lights().map(|(id, _)| id));
            let occluder_id = random.choice(scene.occluders().map(|(id, _)| id));
            match (random.u8(..12), light_id, occluder_id) {
                (0, Some(id), _) => scene.remove_light(id).map(drop),
                (1, _, Some(id)) => scene.remove_occluder(id).map(drop),
                (2..=4, Some(id), _) => scene.edit_light(id, |to| edit_light(random, light, to)),
                (5..=7, _, Some(id)) => scene.edit_occluder(id, |to| edit_occluder(random, occluder, to)),
                (8, ..) => scene.add_light(light.clone()).map(drop),
                (9, ..) => scene.add_occluder(occluder.clone()).map(drop),
                _ => scene.edit_settings(|to| edit_settings(random, &settings[seed as usize % 2], to)),
            }
            .unwrap();
        }
        let text = document.text_for(&scene).unwrap();
        println!("seed {seed}");
        assert_same(&load(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).scene, &scene);
    }
}

const MAP: &str = r#"<map version="1.10" orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16">
<objectgroup name="Walls"><object x="0" y="0" width="16" height="16"/></objectgroup>
<objectgroup name="Crates"><object x="40" y="0" width="8" height="8"/></objectgroup></map>"#;

#[test]
fn a_level_is_saved_as_a_new_scene_file_that_holds_none_of_its_items() {
    let (folder, taken, _) = on_disk(HALL);
    let level = folder.path().join("scene.TMX");
    fs::write(&level, MAP).unwrap();
    let mut loaded = files::load(&level).unwrap();
    assert_eq!(loaded.scene.bounds(), Bounds::new(Vec2::ZERO, vec2(64.0, 32.0)));
    assert!(loaded.scene.ambient().x >= 0.5 && !loaded.notes.is_empty());
    let (wall, _) = loaded.scene.occluders().next().unwrap();
    let light = loaded.scene.add_light(Light::point(Vec2::ONE, 9.0)).unwrap();
    assert!(!loaded.document.is_occluder_editable(wall) && loaded.document.is_light_editable(light));
    let removed = loaded.scene.remove_occluder(wall).unwrap();
    loaded.scene.add_occluder(removed).unwrap();
    for _ in 0..2 {
        let path = loaded.document.save(&loaded.scene).unwrap();
        assert_eq!(path, folder.path().join("scene-2.toml"));
        assert!(!fs::read_to_string(path).unwrap().contains("occluder"));
        assert_same(&files::load(path).unwrap().scene, &loaded.scene);
    }
    assert_eq!([taken, level].map(|path| fs::read_to_string(path).unwrap()), [HALL, MAP]);
}

#[test]
fn a_level_table_chooses_walls_and_keeps_the_files_own_items_editable() {
    let (folder, path, _) = on_disk("");
    fs::write(folder.path().join("map.tmx"), MAP).unwrap();
    let text = format!("{HALL}[level]\nfile = 'map.tmx'\nsolid = ['Crates']\n");
    fs::write(&path, &text).unwrap();
    let mut loaded = files::load(&path).unwrap();
    let imported = loaded.scene.occluders().filter(|&(id, _)| !loaded.document.is_occluder_editable(id));
    assert_eq!(imported.map(|(_, wall)| wall.shape.bounds().min.x).collect::<Vec<_>>(), [40.0]);
    loaded.scene.edit_occluder(loaded.occluder_named("crate").unwrap(), |it| it.layer = 1).unwrap();
    assert_eq!(loaded.document.text_for(&loaded.scene).unwrap(), text.replace("32]\n", "32]\nlayer = 1\n"));
}
