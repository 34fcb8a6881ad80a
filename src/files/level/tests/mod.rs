//! Small levels of our own, read from memory.

mod bad_input;
mod ldtk;
mod real_levels;
mod tiled_art;
mod tiled_walls;

use std::io::Cursor;
use std::path::Path;

use glam::{Mat2, Vec2};

use super::{Imported, Options, import};
use crate::files::reader::Reader;
use crate::files::{FileError, Source};
use crate::geometry::{Bounds, Shape};
use crate::scene::{Light, Scene, Sprite};

/// The tiles of `sheet.png`: 4 by 4, of 8 pixels each.
const SHEET: &str = r#"name="sheet" tilewidth="8" tileheight="8" columns="4"><image source="sheet.png"/>"#;

/// An image of 32 by 32 pixels, in each of which red and green are its own x and y.
fn sheet(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_fn(32, 32, |x, y| [x as u8, y as u8, 255].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A map of 4 by 4 cells of 8 pixels, with `tiles` inside its tileset.
fn tmx(attributes: &str, tiles: &str, layers: &str) -> String {
    let tileset = format!(r#"<tileset firstgid="1" {SHEET}{tiles}</tileset>"#);
    format!(r#"<map width="4" height="4" tilewidth="8" tileheight="8" {attributes}>{tileset}{layers}</map>"#)
}

/// A layer of 4 by 4 cells that starts with `gids`.
fn layer(attributes: &str, gids: &[u32]) -> String {
    let gids: Vec<_> = (0..16).map(|at| gids.get(at).unwrap_or(&0).to_string()).collect();
    format!(r#"<layer width="4" height="4" {attributes}><data encoding="csv">{}</data></layer>"#, gids.join(","))
}

fn solid(names: &[&str]) -> Options {
    Options { solid: Some(names.iter().map(ToString::to_string).collect()), ..Options::default() }
}

#[derive(Debug)]
struct Level {
    scene: Scene,
    imported: Imported,
}

impl Level {
    fn read(source: Source, path: &Path, options: &Options) -> Result<Self, FileError> {
        let mut scene = Scene::default();
        let imported = import(&mut Reader::new(source), path, options, &mut scene)?;
        Ok(Self { scene, imported })
    }

    /// Opens the first of `files`, beside `sheet.png`.
    fn open(files: &[(&str, &str)], options: &Options) -> Result<Self, FileError> {
        let sheet = sheet(image::ImageFormat::Png);
        let texts = files.iter().map(|(name, text)| (*name, text.as_bytes()));
        let all: Vec<_> = texts.chain([("sheet.png", &sheet[..])]).collect();
        Self::read(Source::Memory(&all), Path::new(files[0].0), options)
    }

    fn of(text: &str) -> Self {
        Self::open(&[("level", text)], &Options::default()).unwrap()
    }

    /// From the bottom up.
    fn sprites(&self) -> Vec<&Sprite> {
        let mut sprites: Vec<_> = self.scene.sprites.iter().map(|(_, placed)| placed).collect();
        sprites.sort_by_key(|placed| (placed.sprite.z, placed.order));
        sprites.into_iter().map(|placed| &placed.sprite).collect()
    }

    /// The pixel of the sheet that shows at a pixel of the world.
    fn shown(&self, x: i32, y: i32) -> Option<[u8; 2]> {
        self.sprites().into_iter().rev().find_map(|sprite| {
            let [origin, across, _, down] = sprite.corners(0.0);
            let at = Mat2::from_cols(across - origin, down - origin).inverse()
                * (Vec2::new(x as f32, y as f32) + 0.5 - origin);
            let region = sprite.region.filter(|_| Bounds::new(Vec2::ZERO, Vec2::ONE).contains(at))?;
            let albedo = &self.scene.material(sprite.material?).unwrap().albedo;
            let [red, green, _, alpha] =
                albedo.pixel((region.min + (at * sprite.repeat).fract() * region.size()).as_uvec2());
            (alpha > 0).then_some([red, green])
        })
    }

    fn is_wall(&self, x: f32, y: f32) -> bool {
        self.scene.casters.iter().any(|(_, caster)| caster.body.contains(Vec2::new(x, y)))
    }

    /// Whether the middles of the first row's four cells are in walls.
    fn first_row(&self) -> [bool; 4] {
        [4.0, 12.0, 20.0, 28.0].map(|x| self.is_wall(x, 4.0))
    }

    fn shapes(&self) -> Vec<&Shape> {
        self.scene.occluders().map(|(_, occluder)| &occluder.shape).collect()
    }

    fn lights(&self) -> Vec<&Light> {
        self.scene.lights().map(|(_, light)| light).collect()
    }
}

fn area(x: f32, y: f32, width: f32, height: f32) -> Bounds {
    Bounds::new(Vec2::new(x, y), Vec2::new(width, height))
}

#[test]
fn extensions_count_in_any_case() {
    assert!(["a.tmx", "B.TMJ", "c.d.Ldtk", "e.json"].iter().all(|name| super::is_level(Path::new(name))));
    assert!(!["a.toml", "tmx", ""].iter().any(|name| super::is_level(Path::new(name))));
}
