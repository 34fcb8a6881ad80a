//! Scenes and stored bakes that version 0.1.0 wrote. Their files are never regenerated.

use std::path::Path;

use umbra2d::{Content, files};

use crate::cli::read_png;
use crate::support::{SIZE, Tolerance, assert_same, gpus};

#[test]
fn scenes_of_version_0_1_0_use_their_stored_bakes_and_render_the_same() {
    for name in ["pixels", "metres"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/files/v0.1.0/{name}.toml"));
        let loaded = files::load(&path).unwrap();
        assert_eq!(loaded.document.text_for(&loaded.scene).unwrap(), std::fs::read_to_string(&path).unwrap());
        let expected = read_png(&path.with_extension("png"));
        for mut gpu in gpus() {
            let mut bake = files::open_bake(&path);
            let actual = gpu.render(&loaded.scene, &mut bake, &loaded.camera(SIZE), Content::Final).unwrap();
            assert_eq!((bake.pages_baked(), bake.take_notes()), (0, Vec::new()), "{name}: stored pages were not used");
            assert_same(&expected, &actual, Tolerance { levels: 4, outliers: 0 }, &format!("{name} on {gpu}"));
        }
    }
}
