//! Writes an edited scene back into its file.

mod entries;
mod patch;
mod rewrite;
mod tables;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::output::write_new;
use super::{FileError, Source, write_atomically};
use crate::scene::{Image, Light, LightId, Occluder, OccluderId, Scene, Settings};
pub(super) use entries::{Entries, Listed};

/// Ties a loaded scene to the text that it came from, so that edits can be saved.
///
/// Lights, occluders and settings are saved. Sprites, materials, the camera and all that a level
/// brought in are left as the files have them.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(super) path: PathBuf,
    pub(super) home: Home,
    /// As it was read. For a level, a scene file that holds only the level.
    pub(super) text: String,
    /// What `text` gives.
    pub(super) settings: Settings,
    pub(super) lights: Entries<LightId, Light>,
    pub(super) occluders: Entries<OccluderId, Occluder>,
    /// The path that each image was read from, by its identity.
    pub(super) images: FxHashMap<u64, String>,
    /// What was saved last, if anything.
    pub(super) saved: Option<String>,
}

/// What a document's path names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Home {
    #[default]
    Memory,
    SceneFile,
    Level,
}

impl Document {
    /// The file that was opened or, once a level has been saved, its new scene file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether [`save`](Self::save) has a place to write to: the scene was read from disk.
    pub fn can_save(&self) -> bool {
        self.home != Home::Memory
    }

    /// Whether changes to this light are saved. A level's lights are edited in the level's editor.
    pub fn is_light_editable(&self, id: LightId) -> bool {
        !self.lights.foreign.contains(&id)
    }

    /// Whether changes to this occluder are saved. A level's walls are edited in the level's editor.
    pub fn is_occluder_editable(&self, id: OccluderId) -> bool {
        !self.occluders.foreign.contains(&id)
    }

    /// Keeps a light that the program added for itself, such as one on the mouse, out of the file.
    pub fn leave_out_light(&mut self, id: LightId) {
        self.lights.foreign.insert(id);
    }

    /// Says that a removed light is back under a new handle, so that it keeps its table, name and
    /// comments. One that still stands where the file has it is recognised without this.
    pub fn light_restored(&mut self, old: LightId, new: LightId) {
        self.lights.rename(old, new);
    }

    /// As [`light_restored`](Self::light_restored), for an occluder.
    pub fn occluder_restored(&mut self, old: OccluderId, new: OccluderId) {
        self.occluders.rename(old, new);
    }

    /// The path, as the scene file has it, that a cookie's or a lightmap's picture was read from.
    pub fn image_path(&self, image: &Image) -> Option<&str> {
        self.images.get(&image.identity).map(String::as_str)
    }

    /// The text that [`save`](Self::save) would write for `scene`, which is the loaded one after edits.
    ///
    /// # Errors
    /// If a cookie or a painted lightmap shows a picture that the file does not name.
    pub fn text_for(&self, scene: &Scene) -> Result<String, FileError> {
        rewrite::rewrite(self, scene).map_err(|cause| self.refusal(&cause))
    }

    /// Whether the scene file holds other text than was read or last saved. A file that is gone
    /// has nothing left to lose, and does not count.
    pub fn changed_on_disk(&self) -> bool {
        let expected = self.saved.as_ref().unwrap_or(&self.text);
        self.home == Home::SceneFile
            && self.path.exists()
            && !Source::Disk.text(&self.path).is_ok_and(|text| text == *expected)
    }

    /// Writes `scene` into the file, [atomically](write_atomically), and returns the file's path.
    /// Comments, order, line endings and the spelling of unchanged values stay. A level gets a new
    /// scene file beside it, under a name that is free.
    ///
    /// # Errors
    /// If the file [changed on disk](Self::changed_on_disk) or cannot be written.
    pub fn save(&mut self, scene: &Scene) -> Result<&Path, FileError> {
        let text = self.text_for(scene)?;
        match self.home {
            Home::Memory => return Err(self.refusal("it was not read from disk")),
            Home::Level => (self.path, self.home) = (write_new(&self.path, "toml", text.as_bytes())?, Home::SceneFile),
            Home::SceneFile if self.changed_on_disk() => {
                return Err(self.refusal("it has changed on disk since it was read, and that change would be lost"));
            }
            Home::SceneFile => {
                const MARK: &str = "\u{feff}";
                let is_marked = std::fs::read(&self.path).is_ok_and(|old| old.starts_with(MARK.as_bytes()));
                write_atomically(&self.path, [if is_marked { MARK } else { "" }, &text].concat().as_bytes())?;
            }
        }
        self.saved = Some(text);
        Ok(&self.path)
    }

    fn refusal(&self, cause: &str) -> FileError {
        FileError::new(&self.path, format!("is not saved: {cause}"))
    }
}
