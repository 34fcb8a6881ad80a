//! Builds a scene from a scene file.

mod fault;
mod level;
mod lights;
mod occluders;
mod piece;
mod settings;
mod split;
mod sprites;

use std::collections::BTreeMap;
use std::path::Path;

use super::format::SceneFile;
use super::loaded::Names;
use super::reader::Reader;
use super::save::Home;
use super::source::beside;
use super::{Document, FileError, Loaded, Source};
use crate::scene::{Camera, Image, Light, Occluder, Scene, Sprite, SpriteId, ZeroSize, limits};
use fault::Fault;
use piece::{Piece, Step};
pub(super) use split::header_lines;

/// Reads a scene file, or a Tiled or LDtk level, and everything that it refers to.
///
/// # Errors
/// If a file cannot be read or holds something wrong.
pub fn load(path: &Path) -> Result<Loaded, FileError> {
    load_from(Source::Disk, path)
}

/// As [`load`], from files that may be in memory.
///
/// # Errors
/// If a file cannot be read or holds something wrong.
pub fn load_from(source: Source<'_>, path: &Path) -> Result<Loaded, FileError> {
    let mut builder = Builder {
        path,
        reader: Reader::new(source),
        scene: Scene::default(),
        notes: Vec::new(),
        names: Names::default(),
        document: Document { path: path.to_owned(), ..Document::default() },
        camera: None,
        variant_names: Vec::new(),
        cells: 0,
        traced_pixels: 0,
    };
    let home = if super::level::is_level(path) { Home::Level } else { Home::SceneFile };
    if home == Home::Level { builder.read_level_file() } else { builder.read_scene_file() }?;
    let Builder { reader, scene, notes, names, camera, mut document, .. } = builder;
    document.home = if matches!(source, Source::Disk) { home } else { Home::Memory };
    let mut files = reader.visited;
    let mut seen = rustc_hash::FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    Ok(Loaded { world: scene.bounds(), scene, notes, files, document, names, camera })
}

/// A scene while it is being read.
struct Builder<'a> {
    path: &'a Path,
    reader: Reader<'a>,
    scene: Scene,
    notes: Vec<String>,
    names: Names,
    document: Document,
    camera: Option<Camera>,
    variant_names: Vec<String>,
    /// The cells of all tile grids so far.
    cells: u64,
    /// The pixels of all outlines so far.
    traced_pixels: u64,
}

impl Builder<'_> {
    fn read_scene_file(&mut self) -> Result<(), FileError> {
        let text = self.reader.text(self.path)?;
        let (path, whole) = (self.path, text.as_str());
        count_items(path, whole)?;
        let runs = split::item_runs(whole);
        let rest = Piece { path, whole, start: 0, text: &split::without(whole, &runs) };
        let file = rest.parse()?;
        if file.variant.as_ref().is_some_and(|variants| variants.len() > limits::VARIANTS) {
            return Err(
                rest.locate(&[], Fault::new("variant", format!("may be given {} times at most", limits::VARIANTS)))
            );
        }
        self.variant_names = file.variant.iter().flatten().map(|variant| variant.name.clone()).collect();
        if let Some(table) = &file.level {
            self.add_level(table, &rest)?;
        }
        self.add_materials(&file, &rest)?;
        self.add_items(&file, &rest)?;
        for run in runs {
            let piece = Piece { path, whole, start: run.start, text: &whole[run] };
            self.add_items(&piece.parse()?, &piece)?;
        }
        self.apply_settings(&file, &rest)?;
        let camera = file.camera.map(|table| settings::camera(&table, self.scene.bounds()));
        self.camera = camera.transpose().map_err(|fault| rest.locate(&[], fault))?;
        (self.document.text, self.document.settings) = (text, self.scene.settings().clone());
        Ok(())
    }

    fn add_items(&mut self, file: &SceneFile, piece: &Piece<'_>) -> Result<(), FileError> {
        each(piece, "tilemap", &file.tilemap, |table| self.add_tile_map(table))?;
        each(piece, "light", &file.light, |table| {
            let light = self.light(table)?;
            self.add_light(light, &table.name)
        })?;
        each(piece, "sun", &file.sun, |table| {
            let sun = self.sun(table)?;
            self.add_light(sun, &table.name)
        })?;
        each(piece, "occluder", &file.occluder, |table| {
            let occluder = self.occluder(table)?;
            self.add_occluder(occluder, &table.name)
        })?;
        each(piece, "sprite", &file.sprite, |table| {
            let id = self.add_sprite(self.sprite(table)?)?;
            register(&mut self.names.sprites, &table.name, id)
        })
    }

    fn add_light(&mut self, light: Light, name: &Option<String>) -> Result<(), Fault> {
        has_room("light", "light", self.scene.lights().len() + 1, limits::LIGHTS)?;
        let id = self.scene.add_light(light.clone())?;
        refuse_zero_size(light.visible, light.find_zero_size())?;
        self.document.lights.push_written(id, light);
        register(&mut self.names.lights, name, id)
    }

    fn add_occluder(&mut self, occluder: Occluder, name: &Option<String>) -> Result<(), Fault> {
        has_room("occluder", "occluder", self.scene.occluders().len() + 1, limits::OCCLUDERS)?;
        let id = self.scene.add_occluder(occluder.clone())?;
        refuse_zero_size(occluder.visible, occluder.find_zero_size())?;
        self.document.occluders.push_written(id, occluder);
        register(&mut self.names.occluders, name, id)
    }

    fn add_sprite(&mut self, sprite: Sprite) -> Result<SpriteId, Fault> {
        has_room("sprite", "sprite", self.scene.sprites().len() + 1, limits::SPRITES)?;
        refuse_zero_size(sprite.visible, sprite.find_zero_size())?;
        Ok(self.scene.add_sprite(sprite)?)
    }

    fn image(&mut self, field: &'static str, reference: &str) -> Result<Image, Fault> {
        let image = self.reader.image(&beside(self.path, reference)).map_err(|error| Fault::file(field, error))?;
        self.document.images.entry(image.identity).or_insert_with(|| reference.to_owned());
        Ok(image)
    }
}

/// Refuses a file with too many items by their headers, before any of them is built.
fn count_items(path: &Path, text: &str) -> Result<(), FileError> {
    for (list, limit) in [("light", limits::LIGHTS), ("occluder", limits::OCCLUDERS), ("sprite", limits::SPRITES)] {
        let could_hold = text.len() > limit * "[[]]".len() + limit * list.len();
        if could_hold && let Some(line) = header_lines(text, list).nth(limit) {
            let error = FileError::new(path, format!("`{list}` {}", past(limit, list)));
            return Err(FileError { place: Some((line, 1)), ..error });
        }
    }
    Ok(())
}

/// Reads each table of the list `key`.
fn each<T>(
    piece: &Piece<'_>,
    key: &str,
    tables: &Option<Vec<T>>,
    mut read: impl FnMut(&T) -> Result<(), Fault>,
) -> Result<(), FileError> {
    tables.iter().flatten().enumerate().try_for_each(|(index, table)| {
        read(table).map_err(|fault| piece.locate(&[Step::Key(key), Step::Index(index)], fault))
    })
}

fn register<Id>(names: &mut BTreeMap<String, Id>, name: &Option<String>, id: Id) -> Result<(), Fault> {
    match name {
        Some(name) if names.insert(name.clone(), id).is_some() => {
            Err(Fault::new("name", format!("{name:?} is used twice")))
        }
        _ => Ok(()),
    }
}

/// In a file, a visible item with no size is a mistake. Saving writes such an item as hidden.
fn refuse_zero_size(is_visible: bool, zero_size: Option<ZeroSize>) -> Result<(), Fault> {
    zero_size.filter(|_| is_visible).map_or(Ok(()), |zero_size| Err(crate::Error::from(zero_size).into()))
}

fn has_room(field: &'static str, item: &str, count: usize, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::new(field, past(limit, item))) }
}

fn past(limit: usize, item: &str) -> String {
    format!("takes the scene past {limit} {item}s")
}
