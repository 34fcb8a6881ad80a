use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::UVec2;

use super::bake::is_stored_bake_file;
use super::output::is_same_file;
use super::reader::Reader;
use super::source::beside;
use super::{Document, FileError, Source};
use crate::geometry::Bounds;
use crate::scene::{Camera, Image, LightId, MaterialId, OccluderId, Scene, SpriteId};

/// A scene as it was read, with what else its file says.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The scene, at time 0 and in its first variant.
    pub scene: Scene,
    /// What a level's import decided, such as which layers it took as walls.
    pub notes: Vec<String>,
    /// Every file that was read, starting with the one that was opened.
    pub files: Vec<PathBuf>,
    /// Saves edits back into the file.
    pub document: Document,
    pub(super) names: Names,
    pub(super) camera: Option<Camera>,
    /// The scene's bounds when it was read.
    pub(super) world: Bounds,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub lights: BTreeMap<String, LightId>,
    pub occluders: BTreeMap<String, OccluderId>,
    pub sprites: BTreeMap<String, SpriteId>,
    pub materials: BTreeMap<String, MaterialId>,
}

impl Loaded {
    /// The file's camera for a viewport of `size` pixels. A file with none shows the whole world.
    pub fn camera(&self, size: UVec2) -> Camera {
        self.camera.map_or_else(|| Camera::framing(size, self.world), |camera| Camera { size, ..camera })
    }

    /// Reads a picture from disk, by its path from the scene file, so that a cookie or a lightmap
    /// that shows it can be saved.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read_image(&mut self, path: &str) -> Result<Image, FileError> {
        let file = beside(self.document.path(), path);
        let image = Reader::new(Source::Disk).image(&file)?;
        self.document.images.insert(image.identity, path.to_owned());
        if !self.files.contains(&file) {
            self.files.push(file);
        }
        Ok(image)
    }

    /// Checks that writing to `output` would destroy none of the scene's inputs.
    ///
    /// # Errors
    /// If `output` resolves to one of [`files`](Self::files), or to a file of the scene's stored bake.
    pub fn check_output_path(&self, output: &Path) -> Result<(), FileError> {
        let scene_file = self.document.path();
        if self.files.iter().any(|input| is_same_file(output, input)) || is_stored_bake_file(scene_file, output) {
            return Err(FileError::new(output, format!("is not written: it is an input of {}", scene_file.display())));
        }
        Ok(())
    }

    /// Checks that [`write_bake`](super::write_bake) would replace or delete none of the scene's inputs.
    ///
    /// # Errors
    /// If one of [`files`](Self::files) is a page of the scene's own stored bake.
    pub fn check_bake_output(&self) -> Result<(), FileError> {
        let scene_file = self.document.path();
        let Some(input) = self.files.iter().find(|input| is_stored_bake_file(scene_file, input)) else { return Ok(()) };
        let cause = format!("is an input of {}, and a new bake would delete it; move it first", scene_file.display());
        Err(FileError::new(input, cause))
    }

    /// The light or sun with this `name`.
    pub fn light_named(&self, name: &str) -> Option<LightId> {
        self.names.lights.get(name).copied()
    }

    /// The occluder with this `name`.
    pub fn occluder_named(&self, name: &str) -> Option<OccluderId> {
        self.names.occluders.get(name).copied()
    }

    /// The sprite with this `name`.
    pub fn sprite_named(&self, name: &str) -> Option<SpriteId> {
        self.names.sprites.get(name).copied()
    }

    /// The material of the table `[material.NAME]`.
    pub fn material_named(&self, name: &str) -> Option<MaterialId> {
        self.names.materials.get(name).copied()
    }
}
