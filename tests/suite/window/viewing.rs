//! Keys, mouse and window changes, checked against what `umbra2d render` draws.

use umbra2d::glam::{Vec2, uvec2, vec2};

use super::SCENE;
use super::desktop::{Desktop, SIZE};
use crate::cli::{Folder, read_png};
use crate::support::{Tolerance, assert_same, crop, distance, pixels};

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_change_the_picture_as_flags_do() {
    let mut desktop = Desktop::with(SCENE);
    let plain = desktop.render("scene.toml");
    let part = |image: &_, y| crop(image, uvec2(0, y), uvec2(SIZE.x, 100));
    desktop.wait("the scene with the keys under it", || {
        let [top, bottom] =
            [0, 400].map(|y| Tolerance::ROUNDING.check(&part(&plain, y), &part(&desktop.screenshot(), y)));
        top.is_ok() && bottom.is_err()
    });
    desktop.keys("k");
    desktop.wait_for_picture("no keys", &plain);
    desktop.keys("p");
    desktop.wait_for_log("Saved umbra2d-1.png", 1);
    assert_same(&plain, &read_png(&desktop.folder.path("umbra2d-1.png")), Tolerance::ROUNDING, "the screenshot");
    for (keys, flags) in [
        ("h", "--hard"),
        ("h m", "--mode shadowmask"),
        ("m m", "--mode subtractive"),
        ("m v", "--view light"),
        ("n", "--view light --variant night"),
    ] {
        desktop.keys(keys);
        desktop.wait_for_picture(flags, &desktop.render(&format!("scene.toml {flags}")));
    }
    let full = desktop.screenshot();
    desktop.keys("f");
    desktop.wait("the same picture with coarser edges", || {
        let seen = desktop.screenshot();
        (1..4000).contains(&pixels(SIZE).filter(|&at| distance(seen.pixel(at), full.pixel(at)) > 8).count())
    });
    desktop.keys("Escape");
    desktop.wait_for_exit();
}

/// The bright pixels on a circle, in the dark right-hand part of [`SCENE`].
fn ring_pixels(desktop: &Desktop, center: Vec2, radius: f32) -> usize {
    let seen = desktop.screenshot();
    let bright = pixels(SIZE).filter(|&at| at.x > 600 && seen.pixel(at)[0] > 110);
    bright.filter(|at| (at.as_vec2().distance(center) - radius).abs() < 2.0).count()
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_shadow_distance_is_a_ring_beyond_which_moving_shadows_end() {
    let desktop = Desktop::with(SCENE);
    desktop.wait_for_red("the crate's shadow", [150, 80], |red| (55..70).contains(&red));
    desktop.keys("bracketleft");
    desktop.wait_for_red("light behind the crate", [150, 80], |red| red > 150);
    assert!(ring_pixels(&desktop, SIZE.as_vec2() / 2.0, 225.0) > 40);
    desktop.keys("--repeat 5 bracketright");
    desktop.wait_for_red("the shadow again", [150, 80], |red| red < 70);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_ring_lies_round_the_cameras_focus() {
    let desktop = Desktop::with(&format!("{SCENE}[camera]\nfocus = [500, 200]\n"));
    desktop.keys("k bracketleft");
    desktop.wait("the ring", || ring_pixels(&desktop, vec2(500.0, 200.0), 225.0) > 150);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn hard_shadows_harden_the_line_of_sight_too() {
    let desktop = Desktop::with(&format!("{SCENE}[sight]\nposition = [200, 400]\nsource_radius = 30\n"));
    for (keys, flags) in [("k h", "--hard"), ("h", "")] {
        desktop.keys(keys);
        desktop.wait_for_picture(keys, &desktop.render(&format!("scene.toml {flags}")));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_mouse_pans_zooms_and_carries_a_light() {
    let desktop = Desktop::with(SCENE);
    let plain = desktop.render("scene.toml");
    desktop.folder.write("panned.toml", &format!("{SCENE}[camera]\ncenter = [300, 220]\n"));
    desktop.xdotool("key k mousemove 400 100 mousedown 1");
    desktop.wait_for_picture("the start", &plain);
    desktop.xdotool("mousemove 500 130 mouseup 1");
    desktop.wait_for_picture("a pan", &desktop.render("panned.toml"));
    desktop.keys("r");
    desktop.wait_for_picture("the camera reset", &plain);

    desktop.xdotool("mousemove 150 250 click --repeat 5 4");
    desktop.wait_for_red("the wall's shadow moved out by a zoom", [320, 250], |red| red > 150);
    desktop.keys("r");
    desktop.xdotool("keydown a");
    desktop.wait_for_red("the lamp moved right by a pan", [20, 250], |red| red < 70);
    desktop.xdotool("keyup a");
    desktop.xdotool("mousemove 20 250 key l");
    desktop.wait_for_red("the mouse light", [20, 250], |red| red > 240);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_dense_display_resizing_and_hiding_keep_the_picture() {
    let folder = Folder::with(&format!("{SCENE}[camera]\ncenter = [300, 220]\n"));
    folder.write("dense.toml", &format!("{SCENE}[camera]\ncenter = [300, 220]\nzoom = 1.5\n"));
    let desktop = Desktop::open(folder, "scene.toml --size 400x300", &[("WINIT_X11_SCALE_FACTOR", "1.5")]);
    desktop.keys("k");
    for size in ["600x450", "1x1", "901x333"] {
        desktop.xdotool(&format!("windowsize WINDOW {}", size.replace('x', " ")));
        desktop.wait_for_picture(size, &desktop.folder.render(&format!("dense.toml --size {size}")));
    }
    desktop.hide_and_show();
    desktop.keys("h");
    desktop.wait_for_picture("shown again", &desktop.folder.render("dense.toml --size 901x333 --hard"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn opengl_draws_to_the_window_and_survives_a_lost_device() {
    let mut desktop = Desktop::open(Folder::with(SCENE), "scene.toml --size 800x500", &[("WGPU_BACKEND", "gl")]);
    desktop.keys("k ctrl+F9");
    desktop.wait_for_log("a new one is open", 1);
    desktop.keys("h");
    desktop.wait_for_picture("OpenGL", &desktop.render("scene.toml --hard"));
    desktop.press_close();
    desktop.wait_for_exit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_demo_plays_and_its_other_scenes_are_a_key_away() {
    let mut desktop = Desktop::open(Folder::with(""), "--size 480x270", &[]);
    desktop.keys("k");
    desktop.wait_for_red("the demo", [240, 135], |red| red > 0);
    let first = desktop.screenshot();
    desktop.xdotool("keydown d");
    desktop.wait("the camera following a walk", || {
        let now = desktop.screenshot();
        pixels(now.size()).filter(|&at| distance(first.pixel(at), now.pixel(at)) > 30).count() > 480 * 270 / 3
    });
    desktop.xdotool("keyup d");
    for (key, title) in [("2", "Shadow modes"), ("3", "A thousand lights"), ("4", "Pixel art")] {
        desktop.keys(key);
        desktop.wait_for_title(title);
    }
    desktop.keys("Escape");
    desktop.wait_for_exit();
    assert!(!desktop.folder.read("log").contains("error"), "{}", desktop.folder.read("log"));
}
