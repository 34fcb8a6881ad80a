//! Turns Tiled maps and LDtk projects into sprites, static occluders and lights.

mod art;
mod build;
mod choice;
mod figure;
mod grids;
mod ldtk;
mod lights;
mod marks;
#[cfg(test)]
mod tests;
mod tiled;
mod translucency;
mod walls;

use std::path::Path;

use self::build::Build;
use super::FileError;
use super::reader::Reader;
use crate::geometry::Bounds;
use crate::scene::Scene;

/// What to take from a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options {
    /// The layers, classes and `Layer=value`s that are walls. `None` works them out.
    pub solid: Option<Vec<String>>,
    /// The LDtk world. `None` is the first.
    pub world: Option<String>,
    /// The LDtk world depth. `None` is the one nearest to 0.
    pub depth: Option<i32>,
}

/// What an import found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Imported {
    /// The level's area. It is never empty.
    pub bounds: Bounds,
    /// What was decided on the user's behalf.
    pub notes: Vec<String>,
    /// How many lights were added.
    pub lights: usize,
}

/// Whether the file's extension is one that Tiled or LDtk gives to levels.
pub(crate) fn is_level(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["tmx", "tmj", "ldtk", "json", "xml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Adds the level at `path` to `scene`. After an error the scene may hold a part of it.
pub(crate) fn import(
    reader: &mut Reader,
    path: &Path,
    options: &Options,
    scene: &mut Scene,
) -> Result<Imported, FileError> {
    let mut build = Build::new(reader, path, options, scene);
    let text = build.text(path)?;
    // Both editors have saved `.json` files, so the content decides.
    let bounds = if ldtk::is_project(path, &text)? {
        ldtk::import(&mut build, &text, options)?
    } else if options.world.is_some() || options.depth.is_some() {
        return Err(FileError::new(path, "is no LDtk project, so `world` and `depth` do not apply to it"));
    } else {
        tiled::import(&mut build, &text)?
    };
    build.finish(bounds)
}

/// Refuses a format whose first number is past 1. Later 1.x versions only add to what is there.
fn check_version(editor: &str, version: &str) -> Result<(), String> {
    match version.split('.').next().and_then(|major| major.parse::<u64>().ok()) {
        Some(2..) => Err(format!("has {editor} format version {version}, but only versions up to 1.x can be read")),
        _ => Ok(()),
    }
}

/// The items with commas between, cut short if they are many.
fn listed(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 40;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
