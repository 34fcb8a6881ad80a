//! Tiled maps: `.tmx` and `.tmj`, with tilesets and templates in either syntax.

mod cells;
mod grid;
mod model;
mod node;
mod place;
mod read;
mod tileset;

use glam::Vec2;

use self::model::{Content, Layer};
use super::art::Pose;
use super::build::Build;
use crate::files::FileError;
use crate::geometry::Bounds;

/// Adds the map in `text`, and returns its area.
pub(super) fn import(build: &mut Build, text: &str) -> Result<Bounds, FileError> {
    let map = read::map(build, text)?;
    build.cell = map.grid.tile.max_element();
    let bottom = -(map.layers.len() as i32);
    let enter =
        |build: &mut Build, z: i32, layer: &Layer| (build.z, build.part) = (z, format!("layer {:?}", layer.name));
    let mut under_tiles = Bounds::EMPTY;
    for (z, layer) in (bottom..).zip(&map.layers) {
        enter(build, z, layer);
        match &layer.content {
            Content::Tiles(cells) => {
                let before = std::mem::replace(&mut build.covered, under_tiles);
                place::tiles(build, &map, layer.style, cells)?;
                (under_tiles, build.covered) = (build.covered, build.covered.union(before));
            }
            Content::Objects(objects) => {
                for object in objects {
                    build.part = format!("layer {:?}, object {}", layer.name, object.id);
                    place::object(build, &map.grid, layer.style, object)?;
                }
            }
            Content::Image { source, .. } if layer.style.visible => {
                let size = build.image(source)?.size();
                build.covered = build.covered.union(Bounds::new(layer.style.offset, size));
            }
            Content::Image { .. } => {}
        }
        build.credit_walls(|| match layer.style.solid {
            Some(true) => format!("layer {:?}", layer.name),
            _ => format!("collision shapes and marked items in {:?}", layer.name),
        });
    }
    let area = map.area.map_or(build.covered, |area| area.union(under_tiles));
    let area = if area.size().min_element() > 0.0 { area } else { area.union(Bounds::new(Vec2::ZERO, map.grid.tile)) };
    // Images come last because those that repeat fill the area, which is known only now.
    for (z, layer) in (bottom..).zip(&map.layers).filter(|(_, layer)| layer.style.visible) {
        let Content::Image { source, repeats } = &layer.content else { continue };
        enter(build, z, layer);
        let cutout = build.image(source)?;
        let once = Bounds::new(layer.style.offset, cutout.size());
        let [min, max] =
            [(area.min, once.min), (area.max, once.max)].map(|(all, one)| Vec2::select(*repeats, all, one));
        build.draw_repeated(cutout, Bounds { min, max }, once.min, layer.style.color)?;
    }
    (build.z, build.part) = (bottom - 1, "the background".to_owned());
    map.background.map_or(Ok(()), |color| build.draw(None, Pose::over(area), color))?;
    Ok(area)
}
