//! Reads tilesets, and cuts tiles out of their images.

use std::hash::BuildHasher;
use std::rc::Rc;

use glam::{UVec2, Vec2, vec2};
use rustc_hash::FxBuildHasher;

use super::model::{Sheet, Tile, TileRef, Tileset, Tilesets};
use super::node::{Node, Syntax};
use super::read::{Loader, marks, properties};
use super::{cells, grid};
use crate::files::FileError;
use crate::files::level::art::{Cutout, ImageSource};
use crate::files::level::build::{Build, Cost};
use crate::files::level::marks::{color_bytes, shortened};
use crate::files::source::beside;

const ALIGNMENTS: [(&str, Option<Vec2>); 10] = [
    ("unspecified", None),
    ("topleft", Some(vec2(0.0, 0.0))),
    ("top", Some(vec2(0.5, 0.0))),
    ("topright", Some(vec2(1.0, 0.0))),
    ("left", Some(vec2(0.0, 0.5))),
    ("center", Some(vec2(0.5, 0.5))),
    ("right", Some(vec2(1.0, 0.5))),
    ("bottomleft", Some(vec2(0.0, 1.0))),
    ("bottom", Some(vec2(0.5, 1.0))),
    ("bottomright", Some(vec2(1.0, 1.0))),
];

impl Loader<'_, '_, '_> {
    pub(super) fn tilesets_of(&mut self, map: &Node) -> Result<Tilesets, FileError> {
        let all = map.children(&["tileset"], "tilesets")?.map(|node| self.tileset(&node?));
        let mut all = all.collect::<Result<Vec<_>, _>>()?;
        all.sort_by_key(|(first, _)| *first);
        Ok(Tilesets(all))
    }

    /// An embedded or external tileset, with its first global ID.
    pub(super) fn tileset(&mut self, node: &Node) -> Result<(u32, Rc<Tileset>), FileError> {
        self.build.spend(Cost::Pieces, 1)?;
        let first = node.count("firstgid")?.unwrap_or(1);
        let Some(source) = node.filled("source") else { return Ok((first, self.tileset_body(node)?)) };
        // The tiles of automapping rules are built into the editor.
        if source.starts_with(":/") || source.starts_with("qrc:") {
            return Ok((first, Rc::new(Tileset { name: shortened(&source), ..Tileset::default() })));
        }
        let path = beside(node.path, &source);
        if let Some(tileset) = self.tilesets.get(&path) {
            return Ok((first, tileset.clone()));
        }
        let tileset = self.follow((node, "source"), (&path, "tileset"), Self::tileset_body)?;
        self.tilesets.insert(path, tileset.clone());
        Ok((first, tileset))
    }

    fn tileset_body(&mut self, node: &Node) -> Result<Rc<Tileset>, FileError> {
        let mut tileset = Tileset {
            name: shortened(&node.text("name").unwrap_or_default()),
            sheet: image(node)?.map(|image| sheet(node, image)).transpose()?,
            offset: node.child("tileoffset")?.map_or(Ok(Vec2::ZERO), |offset| offset.pair(["x", "y"], Vec2::ZERO))?,
            alignment: node.one_of("objectalignment", &ALIGNMENTS)?.flatten(),
            fits_grid: node.one_of("tilerendersize", &[("tile", false), ("grid", true)])? == Some(true),
            keeps_aspect: node.one_of("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])? == Some(true),
            ..Tileset::default()
        };
        if let Some(grid) = node.child("grid")?.filter(|grid| grid.text("orientation").as_deref() == Some("isometric"))
        {
            let cell = UVec2::new(grid.positive("width")?, grid.positive("height")?).as_vec2();
            tileset.isometric = Some((grid::isometric(cell, 1), cell.y));
        }
        let numbered = |keyed: &Node, id: &str| id.parse::<u32>().map_err(|_| keyed.error_in(id, "is not a tile ID"));
        if let Some(keyed) = node.keyed("tiles")? {
            for id in keyed.fields() {
                let tile = keyed.child(id)?.map(|tile| self.tile(&tile)).transpose()?;
                tileset.tiles.insert(numbered(&keyed, id)?, tile.unwrap_or_default());
            }
        } else {
            for tile in node.children(&["tile"], "tiles")? {
                let tile = tile?;
                tileset.tiles.insert(tile.count("id")?.unwrap_or(0), self.tile(&tile)?);
            }
        }
        if let Some(keyed) = node.keyed("tileproperties")? {
            for id in keyed.fields() {
                properties(&keyed, id, true, &mut tileset.tiles.entry(numbered(&keyed, id)?).or_default().marks)?;
            }
        }
        Ok(Rc::new(tileset))
    }

    fn tile(&mut self, node: &Node) -> Result<Tile, FileError> {
        self.build.spend(Cost::Pieces, 1)?;
        let animation = if let Syntax::Xml(_) = node.syntax { node.child("animation")? } else { None };
        let first_frame = animation.as_ref().unwrap_or(node).children(&["frame"], "animation")?.next().transpose()?;
        let shapes = node.child("objectgroup")?.map(|group| self.objects(&group, &Tilesets::default()));
        Ok(Tile {
            marks: marks(node, &["type", "class"])?,
            image: image(node)?,
            part: [node.pair(["x", "y"], Vec2::ZERO)?, node.pair(["width", "height"], Vec2::ZERO)?],
            first_frame: first_frame.map(|frame| frame.count("tileid")).transpose()?.flatten(),
            shapes: shapes.transpose()?.unwrap_or_default(),
        })
    }
}

fn sheet(node: &Node, image: Rc<ImageSource>) -> Result<Sheet, FileError> {
    let tile = UVec2::new(node.positive("tilewidth")?, node.positive("tileheight")?).as_vec2();
    let (margin, spacing) = (node.count("margin")?.unwrap_or(0) as f32, node.count("spacing")?.unwrap_or(0) as f32);
    Ok(Sheet { image, tile, margin, spacing, columns: node.count("columns")?.filter(|&columns| columns > 0) })
}

/// The image of a tileset, a tile or an image layer.
pub(super) fn image(owner: &Node) -> Result<Option<Rc<ImageSource>>, FileError> {
    let (node, source, key) = match owner.syntax {
        Syntax::Xml(_) => (owner.child("image")?, "source", "trans"),
        Syntax::Json(_) => (Some(owner.clone()), "image", "transparentcolor"),
    };
    let Some(node) = node else { return Ok(None) };
    let key = node.parsed(key, "a colour such as ff00ff", |text| color_bytes(text).ok())?.map(|[rgb @ .., _]| rgb);
    let encoded = match (node.filled(source), &node.syntax) {
        (Some(source), _) => match source.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) {
            Some((_, encoded)) => encoded.to_owned(),
            None => return Ok(Some(Rc::new(ImageSource { path: beside(node.path, &source), embedded: None, key }))),
        },
        (None, Syntax::Xml(element)) => match element.children().find(|child| child.has_tag_name("data")) {
            Some(data) => cells::inner_text(data),
            None => return Ok(None),
        },
        (None, Syntax::Json(_)) => return Ok(None),
    };
    let bytes = cells::base64(&encoded).map_err(|cause| node.error(cause))?;
    let embedded = Some((FxBuildHasher.hash_one(&bytes), bytes));
    Ok(Some(Rc::new(ImageSource { path: node.path.to_owned(), embedded, key })))
}

impl TileRef {
    /// The picture that the tile shows at first, if its tileset has one.
    pub(super) fn cutout(&self, build: &mut Build) -> Result<Option<Cutout>, FileError> {
        let Tileset { name, sheet, tiles, .. } = &*self.tileset;
        let id = tiles.get(&self.id).and_then(|tile| tile.first_frame).unwrap_or(self.id);
        let cutout = match (tiles.get(&id), sheet) {
            (Some(Tile { image: Some(image), part: [corner, size], .. }), _) => {
                let whole = build.image(image)?;
                whole.part(*corner, if size.min_element() > 0.0 { *size } else { whole.size() })
            }
            (_, Some(sheet)) => {
                let whole = build.image(&sheet.image)?;
                let pitch = sheet.tile + sheet.spacing;
                let columns = (((whole.size().x - sheet.margin + sheet.spacing) / pitch.x) as u32).max(1);
                if let Some(saved) = sheet.columns.filter(|&saved| saved != columns) {
                    let change =
                        format!("tileset {name:?} was saved with {saved} columns, but its image has {columns}");
                    build.notes.insert(format!("{change}. Tiles are numbered by the image, as Tiled draws them"));
                }
                let corner = UVec2::new(id % columns, id / columns).as_vec2() * pitch + sheet.margin;
                whole.part(corner, sheet.tile).filter(|part| part.size() == sheet.tile)
            }
            _ => None,
        };
        if cutout.is_none() {
            build.miss_tile(|| format!("tile {id} of tileset {name:?}"));
        }
        Ok(cutout)
    }

    /// The size of the tile's `picture`, or the likeliest one if it has none.
    pub(super) fn pixels(&self, picture: Option<Cutout>, grid: &grid::Grid) -> Vec2 {
        picture.map(Cutout::size).or(self.tileset.sheet.as_ref().map(|sheet| sheet.tile)).unwrap_or(grid.tile)
    }
}
