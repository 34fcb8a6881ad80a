//! The state of one import, and the limits on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use super::art::Materials;
use super::choice::Choice;
use super::walls::Walls;
use super::{Imported, Options, lights, listed};
use crate::files::FileError;
use crate::files::reader::Reader;
use crate::geometry::Bounds;
use crate::scene::{Light, Occluder, Scene, limits};

/// Something that a small file could ask for without end.
#[derive(Clone, Copy)]
pub(super) enum Cost {
    Bytes,
    Cells,
    Pieces,
    Corners,
    Pixels,
    Lights,
}

impl Cost {
    fn limit(self) -> (u64, &'static str) {
        match self {
            Self::Bytes => (limits::LEVEL_BYTES, "bytes in its files"),
            Self::Cells => (limits::TILES, "cells in its layers"),
            Self::Pieces => (limits::SPRITES as u64, "tiles and objects"),
            Self::Corners => (limits::LEVEL_CORNERS, "corners in its walls"),
            Self::Pixels => (limits::IMAGE_BYTES / 4, "pixels in its images"),
            Self::Lights => (limits::LIGHTS as u64, "lights"),
        }
    }
}

/// What both formats read from and add to.
pub(super) struct Build<'a, 'source> {
    pub reader: &'a mut Reader<'source>,
    pub scene: &'a mut Scene,
    /// The level's main file.
    pub path: &'a Path,
    /// The part of the level that is being worked on, for errors.
    pub part: String,
    /// The side of a grid cell, which sets the scale of defaults.
    pub cell: f32,
    /// The `z` of the sprites that are added now.
    pub z: i32,
    /// What the sprites and walls so far cover.
    pub covered: Bounds,
    pub choice: Choice,
    pub materials: Materials,
    pub walls: Walls,
    pub lights: Vec<Light>,
    pub notes: BTreeSet<String>,
    /// How many walls each layer gave.
    wall_sources: BTreeMap<String, usize>,
    /// Where the first tile with no picture was met.
    missing_tile: Option<String>,
    spent: [u64; 6],
}

impl<'a, 'source> Build<'a, 'source> {
    pub(super) fn new(
        reader: &'a mut Reader<'source>,
        path: &'a Path,
        options: &Options,
        scene: &'a mut Scene,
    ) -> Self {
        Self {
            reader,
            scene,
            path,
            part: String::new(),
            cell: 16.0,
            z: 0,
            covered: Bounds::EMPTY,
            choice: Choice::new(options.solid.as_deref()),
            materials: Materials::default(),
            walls: Walls::default(),
            lights: Vec::new(),
            notes: BTreeSet::new(),
            wall_sources: BTreeMap::new(),
            missing_tile: None,
            spent: [0; 6],
        }
    }

    /// An error in the part that is being worked on.
    pub(super) fn error(&self, cause: impl Display) -> FileError {
        let separator = if self.part.is_empty() { "" } else { ": " };
        FileError::new(self.path, format!("{}{separator}{cause}", self.part))
    }

    pub(super) fn spend(&mut self, cost: Cost, amount: u64) -> Result<(), FileError> {
        let (spent, (limit, what)) = (&mut self.spent[cost as usize], cost.limit());
        *spent = spent.saturating_add(amount);
        if *spent > limit { Err(self.error(format!("the level has more than {limit} {what}"))) } else { Ok(()) }
    }

    pub(super) fn text(&mut self, path: &Path) -> Result<String, FileError> {
        // Opening a file takes time however small it is.
        const LEAST: usize = 16 << 10;
        let text = self.reader.text(path)?;
        self.spend(Cost::Bytes, text.len().max(LEAST) as u64)?;
        Ok(text)
    }

    /// Notes a tile that has no picture. A map keeps those that were taken out of their tileset.
    pub(super) fn miss_tile(&mut self, which: impl FnOnce() -> String) {
        self.missing_tile.get_or_insert_with(|| format!("{}: {}", self.part, which()));
    }

    /// Credits the walls that were added since the last call to `source`.
    pub(super) fn credit_walls(&mut self, source: impl FnOnce() -> String) {
        let count = std::mem::take(&mut self.walls.uncredited);
        if count > 0 {
            *self.wall_sources.entry(source()).or_default() += count;
        }
    }

    pub(super) fn finish(mut self, bounds: Bounds) -> Result<Imported, FileError> {
        self.part.clear();
        self.choice.check().map_err(|cause| self.error(cause))?;
        if !(bounds.size().min_element() > 0.0
            && bounds.min.abs().max(bounds.max.abs()).max_element() <= limits::COORDINATE)
        {
            return Err(self.error(format!("must cover an area within {} pixels of the origin", limits::COORDINATE)));
        }
        for shape in std::mem::take(&mut self.walls).into_shapes() {
            let added = self.scene.add_occluder(Occluder { is_static: true, ..Occluder::new(shape) });
            added.map_err(|cause| self.error(format!("a wall's {cause}")))?;
        }
        let mut notes = vec![self.wall_note()];
        let (count, mut moved) = (self.lights.len(), 0);
        for mut light in std::mem::take(&mut self.lights) {
            moved += usize::from(lights::step_out_of_walls(self.scene, &mut light, bounds, self.cell));
            let position = light.position;
            self.scene.add_light(light).map_err(|cause| self.error(format!("the light at {position}: {cause}")))?;
        }
        if moved > 0 {
            notes.push(format!("lights: {moved} of {count} stood in or on a wall and now stand just outside it"));
        }
        notes.extend(
            self.missing_tile.map(|first| format!("tiles with no picture are not drawn. The first is in {first}")),
        );
        notes.extend(self.notes);
        Ok(Imported { bounds, notes, lights: count })
    }

    fn wall_note(&self) -> String {
        let sources = listed(self.wall_sources.iter().map(|(source, count)| format!("{source} ({count})")));
        if !self.choice.is_automatic() {
            return format!("walls, as `solid` says: {sources}");
        }
        format!(
            "walls: {sources}. To choose, set `solid` in a scene's [level] table to any of: {}",
            self.choice.offered()
        )
    }
}
