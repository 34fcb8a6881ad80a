//! The viewer keeps its edits when the device, the surface or the window goes.

use std::process::Command;

use super::SCENE;
use super::desktop::Desktop;
use crate::cli::Folder;

fn assert_recovers(desktop: Desktop, fail: impl FnOnce(&Desktop)) {
    let (desktop, moved) = desktop.edited();
    fail(&desktop);
    desktop.wait_for_log("a new one is open", 1);
    desktop.folder.write("moved.toml", &moved);
    desktop.keys("i");
    desktop.wait_for_picture("the edited scene", &desktop.render("moved.toml"));
    assert_eq!(desktop.save_after(""), moved);
    assert_eq!(desktop.save_after("ctrl+z"), SCENE);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_destroyed_device_keeps_the_scene_and_its_edits() {
    assert_recovers(Desktop::with(SCENE), |desktop| desktop.keys("ctrl+F9"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn so_does_a_driver_that_loses_the_surface_or_the_device() {
    let libraries = tempfile::tempdir().unwrap();
    let mut rustc = Command::new("rustc");
    rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/window/faulty_vulkan.rs"));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(libraries.path().join("libvulkan.so.1"));
    assert!(rustc.status().expect("rustc runs").success());
    let loader = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().expect("cc runs").stdout;

    for fault in ["submit", "surface", "swapchain", "device"] {
        let environment = [
            ("LD_LIBRARY_PATH", libraries.path().to_str().unwrap()),
            ("LOADER", str::from_utf8(&loader).unwrap().trim()),
            ("FAULT", fault),
            ("WGPU_BACKEND", "vulkan"),
        ];
        let desktop = Desktop::open(Folder::with(SCENE), "scene.toml --size 800x500", &environment);
        assert_recovers(desktop, |desktop| desktop.folder.write(fault, ""));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_that_is_destroyed_leaves_a_copy_of_the_edits() {
    let (desktop, moved) = Desktop::with(SCENE).edited();
    desktop.xdotool("windowclose WINDOW");
    desktop.wait_for_log("scene-copy-1.toml", 1);
    assert_eq!(desktop.saved("scene-copy-1.toml"), moved);
}
