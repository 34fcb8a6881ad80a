//! Bakes on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use umbra2d::files::{bake_folder, open_bake, write_bake};
use umbra2d::glam::{Vec2, Vec3, vec2};
use umbra2d::{Bake, Bounds, Camera, Light, LightMeter, LightMode, OccluderId, Scene};

use crate::baking::{lamp, rooms, view};

struct Stored {
    scene: Scene,
    pillars: Vec<OccluderId>,
    file: PathBuf,
    folder: PathBuf,
    root: tempfile::TempDir,
}

fn stored() -> Stored {
    let (mut scene, pillars) = rooms(3, LightMode::Mixed);
    scene.add_light(Light { intensity: 900.0, ..lamp(LightMode::Baked, 80.0, 150.0, 100.0) }).unwrap();
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("двор 1.toml");
    let mut steps = Vec::new();
    let report = write_bake(&file, &scene, |done, total| steps.push((done, total))).unwrap();
    assert_eq!((report.pages, steps.last(), &report.folder), (9, Some(&(9, 9)), &root.path().join("двор 1.bake")));
    Stored { scene, pillars, folder: bake_folder(&file), file, root }
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    files.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

impl Stored {
    /// Opens the bake and checks that it lights the scene as a fresh one does.
    fn open(&self) -> Bake {
        let (mut opened, mut fresh) = (open_bake(&self.file), Bake::default());
        let [a, b] = [&mut opened, &mut fresh].map(|bake| -> Vec<[Vec3; 2]> {
            bake.update(&self.scene, &[Camera { center: Vec2::splat(300.0), ..view(580) }]);
            let mut meter = LightMeter::new(&self.scene).with_bake(bake);
            let points = (0..80 * 80).map(|index| 20.0 + vec2((index % 80) as f32, (index / 80) as f32) * 7.0);
            points.map(|point| [meter.light_at(point), meter.probe_light_on(point, 0)]).collect()
        });
        assert!(a == b);
        opened
    }

    fn any(&self, prefix: &str) -> PathBuf {
        self.folder.join(contents(&self.folder).into_keys().find(|name| name.starts_with(prefix)).unwrap())
    }
}

#[test]
fn a_stored_bake_loads_as_it_was_baked_and_has_the_same_bytes_each_time() {
    let (mut first, second) = (stored(), stored());
    assert!(contents(&first.folder) == contents(&second.folder));
    let bake = first.open();
    assert_eq!((bake.pages_baked(), bake.take_notes()), (0, Vec::new()));
    first.scene.edit_settings(|settings| settings.bake.bounces = 2).unwrap();
    assert_eq!(first.open().pages_baked(), 9);
    write_bake(&first.file, &first.scene, |_, _| {}).unwrap();
    assert_eq!(first.open().pages_baked(), 0);
}

#[test]
fn only_stale_pages_are_baked_again_and_only_our_old_files_are_deleted() {
    let mut stored = stored();
    for name in ["notes.txt", "mask-mine.png", ".umbra2d-draft-left"] {
        fs::write(stored.folder.join(name), "text").unwrap();
    }
    stored.scene.move_occluder(stored.pillars[0], vec2(0.0, -30.0), 0.0).unwrap();
    assert_eq!(stored.open().pages_baked(), 1);
    assert_eq!(write_bake(&stored.file, &stored.scene, |_, _| {}).unwrap().baked, 1);
    write_bake(&stored.root.path().join("fresh.toml"), &stored.scene, |_, _| {}).unwrap();
    let mut expected = contents(&stored.root.path().join("fresh.bake"));
    expected.extend(["notes.txt", "mask-mine.png"].map(|name| (name.to_owned(), b"text".to_vec())));
    assert!(contents(&stored.folder) == expected);
}

#[test]
fn damaged_pages_are_named_baked_in_memory_and_mended_by_the_next_bake() {
    let damages: [fn(&Stored, &Path); 4] = [
        |_, page| fs::remove_file(page).unwrap(),
        |_, page| fs::write(page, &fs::read(page).unwrap()[..200]).unwrap(),
        |_, page| fs::write(page, "").unwrap(),
        |stored, page| fs::write(page, contents(&stored.folder).pop_last().unwrap().1).unwrap(),
    ];
    for (damage, prefix) in damages.into_iter().flat_map(|damage| [(damage, "mask-"), (damage, "light-")]) {
        let stored = stored();
        let (page, whole) = (stored.any(prefix), contents(&stored.folder));
        damage(&stored, &page);
        let bake = stored.open();
        assert!(bake.pages_baked() >= 1 && bake.take_notes()[0].starts_with(&page.display().to_string()));
        write_bake(&stored.file, &stored.scene, |_, _| {}).unwrap();
        assert!(contents(&stored.folder) == whole);
    }
}

#[test]
fn a_bad_manifest_is_named_and_not_trusted() {
    let stored = stored();
    let path = stored.folder.join("manifest.json");
    let text = fs::read_to_string(&path).unwrap();
    let outside = stored.root.path().join("outside.png");
    fs::write(&outside, "precious").unwrap();
    let page = stored.any("mask-").file_name().unwrap().to_str().unwrap().to_owned();
    let cases = [
        (text[..text.len() / 2].to_owned(), "manifest.json:1:"),
        (text.replace("\"version\":1", "\"version\":2"), "is version 2"),
        (text.replace(&page, "../outside.png"), "is not the name of a page"),
        (text.replace("\"planes\":[0]", "\"planes\":[2]"), "does not match `checksum`"),
    ];
    for (bad, cause) in cases {
        fs::write(&path, bad).unwrap();
        let bake = stored.open();
        let notes = bake.take_notes();
        assert!(bake.pages_baked() == 9 && notes[0].contains(cause), "{notes:?}");
        write_bake(&stored.file, &stored.scene, |_, _| {}).unwrap();
        assert_eq!(
            (fs::read_to_string(&path).unwrap(), fs::read_to_string(&outside).unwrap()),
            (text.clone(), "precious".into())
        );
    }
    fs::write(&path, format!("\u{feff}{}", text.replace(",\"", ",\r\n\""))).unwrap();
    assert_eq!(stored.open().pages_baked(), 0);
    fs::write(&path, "{\"name\": \"my web app\"}").unwrap();
    assert!(write_bake(&stored.file, &stored.scene, |_, _| {}).unwrap_err().cause.contains("another program"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_folder_is_replaced_not_written_through() {
    let stored = stored();
    let (page, outside) = (stored.any("mask-"), stored.root.path().join("outside.png"));
    fs::write(&outside, "precious").unwrap();
    fs::remove_file(&page).unwrap();
    std::os::unix::fs::symlink(&outside, &page).unwrap();
    write_bake(&stored.file, &stored.scene, |_, _| {}).unwrap();
    assert_eq!((fs::read(&outside).unwrap(), stored.open().pages_baked()), (b"precious".to_vec(), 0));
}

#[test]
fn the_old_bake_is_whole_until_the_new_one_is_and_after_a_failure() {
    let stored = stored();
    let (whole, (larger, _)) = (contents(&stored.folder), rooms(11, LightMode::Baked));
    // A folder in the way of one page makes the write fail part-way.
    write_bake(&stored.root.path().join("trial.toml"), &larger, |_, _| {}).unwrap();
    let name = contents(&stored.root.path().join("trial.bake")).into_keys().next().unwrap();
    fs::create_dir(stored.folder.join(&name)).unwrap();
    let error = write_bake(&stored.file, &larger, |_, _| assert_eq!(stored.open().pages_baked(), 0)).unwrap_err();
    assert!(error.path.ends_with(name) && contents(&stored.folder) == whole);
    let fresh = stored.root.path().join("fresh.toml");
    write_bake(&fresh, &stored.scene, |_, _| {}).unwrap();
    let intact =
        |_, _| assert!(whole.iter().all(|(name, bytes)| fs::read(bake_folder(&fresh).join(name)).unwrap() == *bytes));
    write_bake(&fresh, &larger, intact).unwrap();
}

#[test]
fn a_world_past_the_limit_is_refused_and_an_empty_one_has_no_pages() {
    let (root, (mut scene, _)) = (tempfile::tempdir().unwrap(), rooms(1, LightMode::Mixed));
    let file = root.path().join("scene.toml");
    scene.edit_settings(|settings| settings.world = Some(Bounds::new(Vec2::ZERO, Vec2::splat(1e8)))).unwrap();
    assert!(
        write_bake(&file, &scene, |_, _| {}).unwrap_err().cause.contains("bake.resolution")
            && !bake_folder(&file).exists()
    );
    assert_eq!(write_bake(&file, &Scene::default(), |_, _| {}).unwrap().pages, 0);
}
