//! Any text is refused or loads, and what loads can be checked, edited, saved and loaded again.

#![no_main]

use umbra2d::glam::{UVec2, Vec2};
use umbra2d::{Light, Occluder, files};
use umbra2d_fuzz::load;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(mut loaded) = load("scene.toml", input) else { return };
    loaded.camera(UVec2::new(1280, 720)).validate().expect("a camera that can be drawn with");
    files::check(&loaded);
    if input.contains(&0) {
        return;
    }
    let scene = &mut loaded.scene;
    scene.set_time(1.5).unwrap();
    let lights: Vec<_> = scene.lights().map(|(id, _)| id).collect();
    let occluders: Vec<_> = scene.occluders().map(|(id, _)| id).collect();
    lights.iter().for_each(|&id| scene.edit_light(id, |light| (light.intensity, light.flicker) = (0.3, None)).unwrap());
    occluders.iter().step_by(2).for_each(|&id| drop(scene.remove_occluder(id)));
    scene.add_light(Light::point(Vec2::ONE, 7.0)).unwrap();
    scene.add_occluder(Occluder::circle(Vec2::ONE, 7.0)).unwrap();
    scene.edit_settings(|settings| (settings.shadows.fade, settings.picture.bloom) = (0.7, None)).unwrap();
    let saved = loaded.document.text_for(scene).expect("a scene that can be saved");
    let again = load("scene.toml", saved.as_bytes()).expect("a saved file that loads").scene;
    assert_eq!(again.settings(), scene.settings());
    assert_eq!((again.lights().len(), again.occluders().len()), (scene.lights().len(), scene.occluders().len()));
});
