//! The commands that need no window, run as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;
use umbra2d::glam::{Vec3, uvec2};
use umbra2d::{Content, Image};

use crate::support::{Tolerance, assert_same, assert_value, value};

const SCENE: &str = r#"
ambient = 0.1

[world]
size = [160, 120]

[shadows]
distance = 10

[[variant]]
name = "day"

[[variant]]
name = "night"
ambient = 0

[[light]]
position = [40.5, 60.5]
radius = 200
source_radius = 12
mode = "mixed"

[[occluder]]
rect = [70, 50, 10, 20]
static = true

[[occluder]]
rect = [35, 30, 10, 6]
orbit = { radius = 10, period = 2, phase = 0.25 }
"#;

/// A folder that holds `scene.toml`, to run commands in.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(scene: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.toml", scene);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these words as its arguments, and with no display.
    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_umbra2d"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// What it prints to standard output and to standard error, given that it ends with `status`.
    #[track_caller]
    pub(crate) fn run(&self, words: &str, status: i32) -> (String, String) {
        texts(self.command(words).output().unwrap(), status)
    }

    #[track_caller]
    pub(crate) fn render(&self, words: &str) -> Image {
        self.run(&format!("render {words} -o out.png"), 0);
        read_png(&self.path("out.png"))
    }

    #[track_caller]
    fn light(&self, flags: &str) -> Image {
        self.render(&format!("scene.toml --size 160x120 --view light {flags}"))
    }
}

pub(crate) fn read_png(path: &Path) -> Image {
    let png = image::open(path).unwrap().into_rgba8();
    Image::new(png.dimensions().into(), png.into_raw()).unwrap()
}

#[track_caller]
fn texts(output: Output, status: i32) -> (String, String) {
    let [printed, told] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{told}");
    assert!(!told.contains("panicked"), "{told}");
    (printed, told)
}

/// The unshadowed light of [`SCENE`] at a distance from its light.
fn lit(distance: f32) -> Vec3 {
    Vec3::splat(0.1 + (1.0 - distance / 200.0).powi(2))
}

#[test]
fn render_draws_the_demo_at_the_default_size() {
    let picture = Folder::with("").render("");
    assert_eq!(picture.size(), uvec2(1280, 720));
    assert!(picture.pixels().chunks(4).collect::<std::collections::HashSet<_>>().len() > 1000);
}

#[test]
fn each_flag_of_render_has_its_effect() {
    let (folder, ambient) = (Folder::with(SCENE), Vec3::splat(0.1));
    let plain = folder.light("");
    assert_value(&plain, [40, 110], lit(50.0), 1.0, "open floor");
    assert_value(&plain, [100, 60], ambient, 1.0, "the baked shadow");
    assert_value(&plain, [40, 10], lit(50.0), 1.0, "no moving shadow beyond the distance");
    assert_value(&folder.light("--variant night"), [100, 60], Vec3::ZERO, 0.0, "--variant");
    assert_value(&folder.light("--mode realtime --no-shadows"), [100, 60], lit(60.0), 1.0, "--no-shadows");

    let hard = folder.light("--mode realtime --hard");
    assert_value(&hard, [40, 10], ambient, 1.0, "--mode");
    assert_value(&hard, [130, 86], ambient, 1.0, "--hard");
    assert!(value(&plain, 130, 86).x > 0.14, "that point is in the soft edge");
    assert_value(&folder.light("--mode realtime --hard --time -0.5"), [40, 10], lit(50.0), 1.0, "--time");
}

#[test]
fn each_view_shows_something_else() {
    let folder = Folder::with(SCENE);
    let views = Content::ALL.map(|view| folder.render(&format!("scene.toml --size 160x120 --view {}", view.name())));
    for (index, view) in views.iter().enumerate() {
        assert!(!views[..index].contains(view), "{:?} repeats another view", Content::ALL[index]);
    }
    assert_value(&views[2], [40, 110], Vec3::splat(0.1), 1.0, "a mixed light is not in the lightmap");
}

#[test]
fn a_stored_bake_draws_the_same_even_when_damaged() {
    let folder = Folder::with(SCENE);
    let fresh = folder.light("");
    let (printed, told) = folder.run("bake scene.toml", 0);
    assert!(printed.contains("scene.bake") && told.contains("baking: "), "{printed}{told}");
    assert_same(&fresh, &folder.light(""), Tolerance::EXACT, "stored");

    let files = fs::read_dir(folder.path("scene.bake")).unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|it| it == "png"))
        .for_each(|page| fs::write(page, "torn").unwrap());
    let (_, told) = folder.run("render scene.toml --size 160x120 --view light -o out.png", 0);
    assert!(told.contains("note: ") && told.contains("scene.bake"), "the pages were not read: {told}");
    assert_same(&fresh, &read_png(&folder.path("out.png")), Tolerance::EXACT, "damaged");
}

#[test]
fn bench_prints_one_line_of_json() {
    let (printed, _) = Folder::with(SCENE).run("bench scene.toml --frames 5 --size 160x120 --mode realtime", 0);
    assert_eq!(printed.lines().count(), 1);
    let report: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert!(report["adapter"].is_string() && report["frames"] == 5 && report["lights"] == 1, "{report}");
    let times = ["cpu_ms", "median_ms", "p99_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(times[0] > 0.0 && times.is_sorted(), "{report}");
}

#[test]
fn check_needs_no_adapter_and_render_says_what_to_install() {
    let folder = Folder::with(SCENE);
    let without_adapter =
        |words, status| texts(folder.command(words).env("WGPU_BACKEND", "noop").output().unwrap(), status);
    assert!(without_adapter("check scene.toml", 0).0.contains("lights: 1"));
    assert!(without_adapter("render scene.toml -o out.png", 1).1.contains("mesa-vulkan-drivers"));
}

#[test]
fn bad_input_ends_with_status_1_and_its_cause() {
    let folder = Folder::with(SCENE);
    folder.write("bad.toml", "[[light]]\nposition = [0, 0]\nradius = -5\n");
    for command in ["", "check", "bake", "bench", "render -o out.png"] {
        let (printed, told) = folder.run(&format!("{command} bad.toml"), 1);
        assert!(printed.is_empty() && told.contains("bad.toml:3") && told.contains("radius"), "{command}: {told}");
    }
    for (words, cause) in [
        ("check absent.toml", "absent.toml"),
        ("render scene.toml --variant noon -o out.png", "night"),
        ("render scene.toml --time nan -o out.png", "time"),
        ("render scene.toml --size 8x8 -o absent/out.png", "out.png: cannot be written"),
    ] {
        assert!(folder.run(words, 1).1.contains(cause), "{words}");
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn wrong_usage_ends_with_status_2() {
    let folder = Folder::with(SCENE);
    let flags = ["--size 0x10", "--size 10", "--size 99999x1", "--mode fast", "--frames 0", "--colour"];
    let others = ["render", "render -o out.png --view all", "check", "bake", "scene.toml scene.toml"];
    for words in flags.map(|flag| format!("bench {flag}")).into_iter().chain(others.map(String::from)) {
        assert!(folder.run(&words, 2).1.contains("error"), "{words}");
    }
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::with(SCENE);
    texts(folder.command("check scene.toml").stdout(writer).stderr(Stdio::piped()).output().unwrap(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn the_viewer_with_no_display_says_what_to_run() {
    assert!(Folder::with(SCENE).run("scene.toml", 1).1.contains("umbra2d render"));
}
