//! Levels, named by a scene file or opened in place of one.

use std::path::Path;

use glam::Vec3;

use super::piece::Piece;
use super::{Builder, Fault};
use crate::files::level::{self, Imported, Options};
use crate::files::source::beside;
use crate::files::{FileError, format};

impl Builder<'_> {
    /// Shows a level so that its art can be seen whether or not it has lights.
    pub(super) fn read_level_file(&mut self) -> Result<(), FileError> {
        let Imported { bounds, lights, .. } = self.import(self.path, &Options::default())?;
        // Saving writes all that differs from this text, the settings below included.
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        self.document.text = format!("\n[level]\nfile = {}\n", toml_edit::Value::from(&*name));
        self.document.settings = self.scene.settings().clone();
        let shown = self.scene.edit_settings(|settings| {
            settings.world = Some(bounds);
            settings.floor = Vec3::splat(0.03);
            settings.ambient = Vec3::splat(if lights == 0 { 0.5 } else { 0.3 });
        });
        shown.map_err(|cause| FileError::new(self.path, cause))
    }

    pub(super) fn add_level(&mut self, table: &format::Level, piece: &Piece<'_>) -> Result<(), FileError> {
        let options = Options { solid: table.solid.clone(), world: table.world.clone(), depth: table.depth };
        match self.import(&beside(self.path, &table.file), &options) {
            Err(error) if error.place.is_none() => Err(piece.locate(&[], Fault::file("level.file", error))),
            other => other.map(drop),
        }
    }

    /// Comes before any other item is added.
    fn import(&mut self, path: &Path, options: &Options) -> Result<Imported, FileError> {
        let imported = level::import(&mut self.reader, path, options, &mut self.scene)?;
        self.notes.clone_from(&imported.notes);
        for (id, light) in self.scene.lights() {
            self.document.lights.push_imported(id, light.clone());
        }
        for (id, occluder) in self.scene.occluders() {
            self.document.occluders.push_imported(id, occluder.clone());
        }
        Ok(imported)
    }
}
