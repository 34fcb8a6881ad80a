//! Stored bakes: a folder of PNG pages and a manifest, beside the scene file.

mod lock;
mod manifest;
mod pictures;
mod read;
mod write;

use std::path::{Path, PathBuf};

use super::output::is_same_file;
use pictures::Kind;
pub use read::open_bake;
pub use write::{BakeEvent, BakeReport, write_bake, write_bake_with_events};

const MANIFEST: &str = "manifest.json";

/// The folder that holds the bake of a scene or level file: `FILE_STEM.bake`, beside it.
pub fn bake_folder(scene_file: &Path) -> PathBuf {
    scene_file.with_extension("bake")
}

/// Whether `path` resolves to the manifest or to a page of the stored bake of `scene_file`.
pub(super) fn is_stored_bake_file(scene_file: &Path, path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| name == MANIFEST || is_page_name(name))
        && path.parent().is_some_and(|directory| is_same_file(directory, &bake_folder(scene_file)))
}

fn is_page_name(name: &str) -> bool {
    Kind::Masks.names(name) || Kind::Light.names(name)
}
