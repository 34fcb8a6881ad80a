//! The inspector, and all that keeps edits from being lost.

use super::SCENE;
use super::desktop::Desktop;

/// The first field of a selected light.
const INTENSITY: &str = "597 140";

impl Desktop {
    fn inspected(self) -> Self {
        self.keys("k i");
        self.wait_for_red("the inspector", [454, 490], |red| red == 22);
        self
    }

    /// With the lamp dragged and not saved, and the text that a save would write.
    fn with_an_edit() -> (Self, String) {
        Self::with(SCENE).edited()
    }

    pub(super) fn edited(self) -> (Self, String) {
        let desktop = self.inspected();
        desktop.xdotool("mousemove 150 250 mousedown 1 mousemove 160 270 mousemove 180 300 mouseup 1");
        desktop.wait_for_title("scene.toml*");
        desktop.wait_for_red("the lamp in its new place", [180, 315], |red| red > 245);
        (desktop, SCENE.replace("[150, 250]", "[180, 300]"))
    }

    /// Presses keys and saves, and returns the file.
    pub(super) fn save_after(&self, keys: &str) -> String {
        let saves = self.folder.read("log").matches("Saved").count();
        self.keys(format!("{keys} ctrl+s").trim());
        self.wait_for_log("Saved", saves + 1);
        self.saved("scene.toml")
    }

    /// A file's text, with whole numbers in lists spelt as in [`SCENE`].
    pub(super) fn saved(&self, name: &str) -> String {
        self.folder.read(name).replace(".0,", ",").replace(".0]", "]")
    }

    /// A question dims all that is behind it.
    fn wait_for_question(&self, is_asked: bool) {
        self.wait_for_red(
            "the question coming or going",
            [454, 490],
            |red| if is_asked { red < 20 } else { red == 22 },
        );
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_drag_is_saved_and_undone_and_what_only_the_viewer_shows_is_not() {
    let (desktop, moved) = Desktop::with_an_edit();
    desktop.xdotool("key l h m bracketleft mousemove 400 260");
    desktop.wait_for_red("the mouse light", [400, 265], |red| red > 240);
    assert_eq!(desktop.save_after(""), moved);
    desktop.wait_for_title("scene.toml");
    assert_eq!(desktop.save_after("ctrl+z"), SCENE);
    assert_eq!(desktop.save_after("ctrl+shift+z"), moved);

    desktop.xdotool("mousemove 150 145 mousedown 1 mousemove 50 95 mouseup 1");
    desktop.wait_for_title("scene.toml*");
    assert_eq!(desktop.save_after(""), moved.replace("[130, 130,", "[30, 80,"));
    assert!(!desktop.folder.read("log").contains("Reloaded"), "its own save is no change on disk");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn items_are_edited_deleted_and_added() {
    let (desktop, moved) = Desktop::with_an_edit();
    let before = desktop.screenshot();
    desktop.xdotool(&format!("mousemove {INTENSITY} click 1"));
    desktop.wait("the field's selected text", || {
        let (now, row) = (desktop.screenshot(), (570..630).map(|x| umbra2d::glam::uvec2(x, 140)));
        row.filter(|&at| now.pixel(at) == [112, 76, 30, 255] && before.pixel(at) != now.pixel(at)).count() > 2
    });
    desktop.xdotool("type 0.25");
    desktop.wait_for_red("a dimmer lamp", [180, 315], |red| (135..155).contains(&red));
    assert_eq!(desktop.save_after(""), moved.replace("\"mixed\"\n", "\"mixed\"\nintensity = 0.25\n"));

    let desktop = Desktop::with_an_edit().0;
    assert!(!desktop.save_after("Delete").contains("[[light]]"));
    assert_eq!(desktop.save_after("ctrl+z"), moved);
    desktop.xdotool("key l mousemove 400 260");
    desktop.wait_for_red("the pointer's arrival", [400, 265], |red| red > 240);
    let added = desktop.save_after("shift+l shift+o");
    assert!(added.contains("position = [400, 260]") && added.contains("rect = [376, 236, 48, 48]"), "{added}");
    assert_eq!(added.matches("[[light]]").count(), 2);
    desktop.keys("i l");
    desktop.wait_for_picture("what was saved", &desktop.render("scene.toml"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn quitting_with_edits_asks_first() {
    let (mut desktop, moved) = Desktop::with_an_edit();
    desktop.keys("Escape");
    desktop.wait_for_question(true);
    desktop.keys("Escape");
    desktop.wait_for_question(false);
    desktop.press_close();
    desktop.wait_for_question(true);
    assert_eq!(desktop.saved("scene.toml"), SCENE);
    desktop.keys("s");
    desktop.wait_for_exit();
    assert_eq!(desktop.saved("scene.toml"), moved);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_termination_signal_saves_the_edits_to_one_copy() {
    for signal in ["INT", "TERM", "HUP"] {
        let (mut desktop, moved) = Desktop::with_an_edit();
        desktop.send_signal(signal);
        desktop.wait_for_exit();
        assert_eq!((desktop.saved("scene.toml"), desktop.saved("scene-copy-1.toml")), (SCENE.to_owned(), moved));
        assert!(!desktop.folder.path("scene-copy-2.toml").exists(), "{signal}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_dropped_file_opens_once_the_edits_are_given_up() {
    let (desktop, _) = Desktop::with_an_edit();
    desktop.folder.write("other.toml", &SCENE.replace("0.05", "[0, 0, 0.3]"));
    desktop.drop_file(&desktop.folder.path("other.toml"));
    desktop.wait_for_question(true);
    desktop.keys("d");
    desktop.wait_for_title("other.toml");
    assert_eq!(desktop.saved("scene.toml"), SCENE);
    desktop.folder.write("broken.toml", "[[light");
    desktop.drop_file(&desktop.folder.path("broken.toml"));
    desktop.wait_for_log("broken.toml:1", 1);
    desktop.keys("i");
    desktop.wait_for_picture("the dropped scene", &desktop.render("other.toml"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn changed_files_are_reloaded_and_a_broken_one_keeps_the_scene() {
    let desktop = Desktop::with(SCENE);
    desktop.keys("k");
    desktop.folder.write("scene.toml", &SCENE.replace("radius = 500", "radus = 500"));
    desktop.wait_for_log("radus", 1);
    desktop.wait_for_red("the error over the picture", [18, 24], |red| red == 28);
    desktop.wait_for_red("the last good scene", [150, 250], |red| red > 245);

    // The picture is named before it exists.
    desktop
        .folder
        .write("scene.toml", &SCENE.replace("radius = 500", "radius = 500\ncookie = { image = \"gel.png\" }"));
    desktop.wait_for_log("gel.png", 1);
    for color in [[255, 80, 0], [0, 80, 255]] {
        image::save_buffer(desktop.folder.path("gel.png"), &color, 1, 1, image::ColorType::Rgb8).unwrap();
        desktop.wait_for_picture("the new cookie", &desktop.render("scene.toml"));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn edits_here_and_on_disk_both_survive() {
    let (desktop, moved) = Desktop::with_an_edit();
    let theirs = SCENE.replace("0.05", "0.2");
    desktop.folder.write("scene.toml", &theirs);
    desktop.wait_for_red("word of the change", [18, 24], |red| red == 28);
    desktop.keys("ctrl+s");
    desktop.wait_for_log("has changed on disk", 1);
    desktop.wait_for_title("scene.toml*");
    desktop.keys("ctrl+r");
    desktop.wait_for_question(true);
    desktop.keys("s");
    desktop.wait_for_log("Reloaded", 1);
    assert_eq!((desktop.saved("scene.toml"), desktop.saved("scene-copy-1.toml")), (theirs, moved));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_viewer_stores_the_same_bake_as_the_command() {
    let desktop = Desktop::with(SCENE);
    desktop.keys("h ctrl+b");
    desktop.wait_for_log("Baked", 1);
    let manifest = desktop.folder.read("scene.bake/manifest.json");
    std::fs::remove_dir_all(desktop.folder.path("scene.bake")).unwrap();
    assert!(desktop.folder.command("bake scene.toml").output().unwrap().status.success());
    assert_eq!(desktop.folder.read("scene.bake/manifest.json"), manifest);
}
