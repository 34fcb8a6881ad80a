//! Commands never destroy their inputs, or each other's outputs.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use umbra2d::files;
use umbra2d::glam::uvec2;

use crate::cli::Folder;
use crate::support::paint;

const SCENE: &str = r#"
[world]
size = [200, 200]

[[light]]
position = [100, 100]
radius = 90
mode = "baked"
"#;

const LEVEL: &str = r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
<imagelayer name="art"><image source="art.png" width="8" height="8"/></imagelayer>
</map>"#;

fn list_pages(directory: &Folder) -> Vec<String> {
    let entries = fs::read_dir(directory.path("scene.bake")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".png")).collect()
}

#[track_caller]
fn assert_refused(directory: &Folder, input: &str, output: &str, cause: &str) {
    let before = fs::read(directory.path(output)).ok();
    let (_, stderr) = directory.run(&format!("render {input} --size 8x8 -o {output}"), 1);
    assert!(stderr.contains(cause), "{input} -o {output}: {stderr}");
    assert_eq!(fs::read(directory.path(output)).ok(), before);
}

#[test]
fn render_refuses_to_overwrite_an_input() {
    let directory = Folder::with(&format!("{SCENE}cookie.image = 'art.png'"));
    files::write_png(&directory.path("art.png"), &paint(uvec2(8, 8), |_| [255; 4])).unwrap();
    directory.write("level.tmx", LEVEL);
    directory.write("no-extension", SCENE);
    directory.run("bake scene.toml", 0);
    let page = format!("scene.bake/{}", list_pages(&directory)[0]);
    for (input, output) in [
        ("scene.toml", "scene.toml"),
        ("scene.toml", "scene.bake/../art.png"),
        ("scene.toml", &page),
        ("level.tmx", "level.tmx"),
        ("level.tmx", "art.png"),
        ("no-extension", "./no-extension"),
    ] {
        assert_refused(&directory, input, output, "it is an input of");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("art.png", directory.path("link.png")).unwrap();
        assert_refused(&directory, "scene.toml", "link.png", "it is an input of");
    }
}

#[test]
fn render_refuses_an_extension_other_than_png() {
    let directory = Folder::with(SCENE);
    assert_refused(&directory, "", "scene.toml", "the extension is `.toml`");
    assert_refused(&directory, "scene.toml", "out.jpg", "the extension is `.jpg`");
    #[cfg(unix)]
    {
        directory.write("other.toml", SCENE);
        std::os::unix::fs::symlink("other.toml", directory.path("link.png")).unwrap();
        assert_refused(&directory, "scene.toml", "link.png", "the extension is `.toml`");
    }
    for _ in 0..2 {
        directory.run("render scene.toml --size 8x8 -o OUT.PNG", 0);
        assert!(fs::read(directory.path("OUT.PNG")).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn bake_refuses_to_delete_a_page_that_the_scene_reads() {
    let directory = Folder::with(SCENE);
    directory.run("bake scene.toml", 0);
    let pages = list_pages(&directory);
    directory.write("scene.toml", &format!("{SCENE}cookie.image = 'scene.bake/{}'", pages[0]));
    assert!(directory.run("bake scene.toml", 1).1.contains("a new bake would delete it"));
    assert_eq!(list_pages(&directory), pages);
}

#[test]
fn a_second_bake_waits_for_the_first_and_leaves_one_whole_bake() {
    let directory = Folder::with(SCENE);
    let path = directory.path("scene.toml");
    let mut second = None;
    // The second run starts when the first has written its pages but not its manifest.
    files::write_bake(&path, &files::load(&path).unwrap().scene, |done, total| {
        if done == total {
            directory.write("scene.toml", &SCENE.replace("90", "70"));
            let mut command = directory.command("bake scene.toml");
            let child = second.insert(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
            let first_line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
            assert_eq!(first_line, "Waiting for another bake of scene.bake to finish");
        }
    })
    .unwrap();
    assert!(second.unwrap().wait().unwrap().success());
    assert!(directory.run("bake scene.toml", 0).0.contains("1 pages (0 new)"));
    assert_eq!(list_pages(&directory).len(), 1);
}

#[test]
fn the_drafts_of_a_killed_bake_are_deleted_before_the_next_one_writes() {
    let directory = Folder::with(SCENE);
    let (path, draft) = (directory.path("scene.toml"), directory.path("scene.bake/.umbra2d-draft-a1b2c3"));
    directory.run("bake scene.toml", 0);
    fs::write(&draft, "partial page").unwrap();
    let mut draft_exists = Vec::new();
    files::write_bake(&path, &files::load(&path).unwrap().scene, |_, _| draft_exists.push(draft.exists())).unwrap();
    assert_eq!(draft_exists, [false, false]);
}
