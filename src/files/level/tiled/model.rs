//! A Tiled map, whichever syntax its files have, with templates and groups resolved.

use std::rc::Rc;

use glam::{Affine2, BVec2, IVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use crate::files::level::art::ImageSource;
use crate::files::level::marks::Marks;
use crate::geometry::Bounds;

pub(super) struct Map {
    pub grid: Grid,
    /// `None` if the map is infinite.
    pub area: Option<Bounds>,
    pub background: Option<Vec4>,
    pub tilesets: Tilesets,
    /// From the bottom up.
    pub layers: Vec<Layer>,
}

pub(super) struct Layer {
    pub name: Rc<str>,
    pub style: Style,
    pub content: Content,
}

/// What a layer has from itself and from the groups around it.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub offset: Vec2,
    /// The tint, with the opacity in its alpha.
    pub color: Vec4,
    pub visible: bool,
    /// The verdict on whether it holds walls.
    pub solid: Option<bool>,
    pub holds_lights: bool,
}

pub(super) enum Content {
    /// Cells with global tile IDs, in drawing order.
    Tiles(Vec<(IVec2, u32)>),
    /// In drawing order.
    Objects(Vec<Object>),
    Image {
        source: Rc<ImageSource>,
        repeats: BVec2,
    },
}

#[derive(Clone)]
pub(super) struct Object {
    pub id: u32,
    pub marks: Marks,
    pub position: Vec2,
    pub size: Vec2,
    pub rotation: f32,
    pub opacity: f32,
    pub visible: bool,
    pub form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Rect,
    Ellipse,
    Capsule,
    Polygon(Rc<[Vec2]>),
    Polyline(Rc<[Vec2]>),
    Point,
    Text,
    Tile(TileRef),
}

/// The flags in the top bits of a global tile ID.
pub(super) mod flag {
    pub(in super::super) const FLIP_X: u32 = 1 << 31;
    pub(in super::super) const FLIP_Y: u32 = 1 << 30;
    /// Swaps the axes. On a hexagonal map it turns by 60 degrees instead.
    pub(in super::super) const DIAGONAL: u32 = 1 << 29;
    pub(in super::super) const TURN_120: u32 = 1 << 28;
    pub(in super::super) const ALL: u32 = 0xf << 28;
}

#[derive(Clone)]
pub(super) struct TileRef {
    pub tileset: Rc<Tileset>,
    pub id: u32,
    pub flags: u32,
}

/// Tilesets with their first global IDs, in ascending order.
#[derive(Default)]
pub(super) struct Tilesets(pub Vec<(u32, Rc<Tileset>)>);

impl Tilesets {
    pub(super) fn find(&self, gid: u32) -> Result<TileRef, String> {
        let (id, flags) = (gid & !flag::ALL, gid & flag::ALL);
        let found = self.0[..self.0.partition_point(|(first, _)| *first <= id)].last();
        let (first, tileset) = found.ok_or_else(|| format!("tile {id} is in no tileset"))?;
        Ok(TileRef { tileset: tileset.clone(), id: id - first, flags })
    }
}

#[derive(Default)]
pub(super) struct Tileset {
    pub name: Rc<str>,
    /// `None` in a collection of images.
    pub sheet: Option<Sheet>,
    pub offset: Vec2,
    /// The point of a tile that its objects stand on, from (0, 0) to (1, 1).
    pub alignment: Option<Vec2>,
    /// Tiles are drawn at the size of the map's cells.
    pub fits_grid: bool,
    pub keeps_aspect: bool,
    /// If collision shapes are isometric: their projection, and the height of its cell.
    pub isometric: Option<(Affine2, f32)>,
    /// Those tiles that anything is said about.
    pub tiles: FxHashMap<u32, Tile>,
}

pub(super) struct Sheet {
    pub image: Rc<ImageSource>,
    pub tile: Vec2,
    pub margin: f32,
    pub spacing: f32,
    /// As they were when the tileset was saved. The image may have changed since.
    pub columns: Option<u32>,
}

#[derive(Default)]
pub(super) struct Tile {
    pub marks: Marks,
    pub image: Option<Rc<ImageSource>>,
    /// The corner and size of the part of `image` that it shows. A size of 0 is all of it.
    pub part: [Vec2; 2],
    /// The tile that its animation starts with.
    pub first_frame: Option<u32>,
    pub shapes: Vec<Object>,
}
