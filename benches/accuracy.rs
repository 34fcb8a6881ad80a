//! Measures scene files against the ray-cast reference: `cargo bench --bench accuracy -- SCENE.toml...`
//!
//! Each is drawn at 1280x720 with every shadow live, soft and then hard. The error of a pixel of
//! open floor is that of its worst channel in the `light` view, in steps of 1/255.

#[path = "../tests/suite/reference/mod.rs"]
mod reference;

use umbra2d::glam::uvec2;
use umbra2d::{Bake, Content, Headless, ShadowMode, files};

/// Pixels between samples, each way.
const STRIDE: usize = 7;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut headless = Headless::new()?;
    println!("shadows  mean  p99  scene");
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let loaded = files::load(path.as_ref())?;
        let (camera, mut scene) = (loaded.camera(uvec2(1280, 720)), loaded.scene);
        scene.edit_settings(|settings| settings.shadows.mode = ShadowMode::Realtime)?;
        for shadows in ["soft", "hard"] {
            if shadows == "hard" {
                for id in scene.lights().map(|(id, _)| id).collect::<Vec<_>>() {
                    scene.edit_light(id, |light| light.source_radius = 0.0)?;
                }
            }
            let image = headless.render(&scene, &mut Bake::default(), &camera, Content::Light)?;
            let errors = reference::Reference::new(&scene, &camera).errors(&image, &camera, STRIDE, 0.0);
            println!("{shadows:7} {:5.2} {:4}  {path}", errors.mean, errors.p99);
        }
    }
    Ok(())
}
