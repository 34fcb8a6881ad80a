//! Puts a map's tiles and objects into the world, as art, walls and lights.

use std::collections::hash_map::Entry;

use glam::{Affine2, IVec2, Mat2, Vec2, Vec4, vec2};
use rustc_hash::FxHashMap;

use super::grid::{Grid, Orientation};
use super::model::{Form, Map, Object, Style, TileRef, flag};
use crate::files::FileError;
use crate::files::level::art::{Cutout, Pose};
use crate::files::level::build::{Build, Cost};
use crate::files::level::figure::Figure;
use crate::files::level::grids::Lattice;
use crate::files::level::lights::Stand;
use crate::files::level::marks::Marks;
use crate::geometry::{Bounds, direction};

/// What all of a layer's cells with one global ID have in common.
#[derive(Default)]
struct Stamp {
    /// The tile's picture, posed about the cell's foot.
    art: Option<(Cutout, Pose)>,
    /// Measured from the cell's foot.
    walls: Vec<Figure>,
    fills_cell: bool,
    light: Option<(Marks, Pose)>,
}

pub(super) fn tiles(build: &mut Build, map: &Map, style: Style, cells: &[(IVec2, u32)]) -> Result<(), FileError> {
    let lattice = Lattice { origin: style.offset, cell: map.grid.tile };
    let mut stamps = FxHashMap::default();
    for &(cell, gid) in cells.iter().filter(|(_, gid)| gid & !flag::ALL != 0) {
        let stamp = match stamps.entry(gid) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let with_cell = format!("{}, cell {cell}", build.part);
                let layer = std::mem::replace(&mut build.part, with_cell);
                let stamp = stamp(build, map, style, gid)?;
                build.part = layer;
                new.insert(stamp)
            }
        };
        let foot = map.grid.foot(cell) + style.offset;
        if let Some((cutout, pose)) = stamp.art {
            build.draw(Some(cutout), Pose { center: pose.center + foot, ..pose }, style.color)?;
        }
        if let Some((marks, pose)) = &stamp.light {
            build
                .add_light(marks, Stand { position: pose.center + foot, size: Vec2::ZERO, rotation: pose.rotation })?;
        }
        let shapes = stamp.walls.iter().map(|wall| wall.transformed(Affine2::from_translation(map.grid.foot(cell))));
        for wall in shapes.chain(stamp.fills_cell.then(|| map.grid.outline(cell))) {
            // The offset comes last, so that corners which neighbours share are rounded alike.
            build.add_tile_wall(wall.transformed(Affine2::from_translation(style.offset)), lattice)?;
        }
    }
    Ok(())
}

fn stamp(build: &mut Build, map: &Map, style: Style, gid: u32) -> Result<Stamp, FileError> {
    let tile = map.tilesets.find(gid).map_err(|cause| build.error(cause))?;
    let marks = marks_of(&tile);
    let solid = build.choice.verdict(&marks, style.solid);
    let shapes = wall_shapes(build, &tile, solid, style.visible)?;
    let mut stamp = Stamp { fills_cell: shapes.is_none() && solid == Some(true), ..Stamp::default() };
    let shapes = shapes.unwrap_or_default();
    // A hidden layer of walls needs no image.
    if style.visible || !shapes.is_empty() {
        let cutout = tile.cutout(build)?;
        let pixels = tile.pixels(cutout, &map.grid);
        let size = if tile.tileset.fits_grid { map.grid.tile } else { pixels };
        let pose = pose(&map.grid, &tile, pixels, Bounds::new(vec2(0.0, -size.y), size));
        stamp.walls = tile_walls(&tile, &shapes, pixels, pose);
        stamp.art = cutout.filter(|_| style.visible).map(|cutout| (cutout, pose));
        stamp.light = (style.visible && marks.is_light(false)).then_some((marks, pose));
    }
    Ok(stamp)
}

pub(super) fn object(build: &mut Build, grid: &Grid, style: Style, object: &Object) -> Result<(), FileError> {
    let mut marks = object.marks.clone();
    if let Form::Tile(tile) = &object.form {
        marks.inherit(&marks_of(tile));
    }
    let visible = style.visible && object.visible;
    let solid = build.choice.verdict(&marks, style.solid);
    let can_be_light = !matches!(object.form, Form::Text) && build.choice.verdict(&marks, None) != Some(true);
    let is_light = marks.is_light(style.holds_lights && can_be_light);
    let world_from_object = Affine2::from_translation(style.offset) * grid.world_from_object;
    let position = world_from_object.transform_point2(object.position);
    let mut stand = Stand { position, size: Vec2::ZERO, rotation: object.rotation };
    if let Form::Tile(tile) = &object.form {
        let shapes = if is_light { Some(Vec::new()) } else { wall_shapes(build, tile, solid, visible)? };
        let is_block = shapes.is_none() && solid == Some(true);
        let shapes = shapes.unwrap_or_default();
        if !visible && !is_block && shapes.is_empty() {
            return Ok(());
        }
        let cutout = tile.cutout(build)?;
        let pixels = tile.pixels(cutout, grid);
        let pose = object_pose(grid, object, tile, pixels, position);
        stand.position = pose.center;
        if visible && cutout.is_some() {
            build.draw(cutout, pose, style.color * Vec4::ONE.with_w(object.opacity))?;
        }
        let block = Figure::rect(Bounds::new(Vec2::ZERO, Vec2::ONE)).transformed(pose.world_from_picture(Vec2::ONE));
        for wall in tile_walls(tile, &shapes, pixels, pose).into_iter().chain(is_block.then_some(block)) {
            build.add_wall(wall)?;
        }
    } else if (is_light || solid == Some(true))
        && let Some(figure) = figure(object, world_from_object)
    {
        if !is_light {
            return build.add_wall(figure);
        }
        build.spend(Cost::Corners, figure.corners() as u64)?;
        if !figure.bounds().is_empty() {
            stand.position = figure.bounds().center();
            stand.size = if object.size == Vec2::ZERO { figure.bounds().size() } else { object.size };
        }
    }
    if is_light && visible { build.add_light(&marks, stand) } else { Ok(()) }
}

fn marks_of(tile: &TileRef) -> Marks {
    tile.tileset.tiles.get(&tile.id).map(|tile| tile.marks.clone()).unwrap_or_default()
}

/// Those of a tile's collision shapes that are walls, or `None` if it has no shapes at all.
fn wall_shapes<'t>(
    build: &mut Build,
    tile: &'t TileRef,
    solid: Option<bool>,
    visible: bool,
) -> Result<Option<Vec<&'t Object>>, FileError> {
    let all = tile.tileset.tiles.get(&tile.id).map_or(&[][..], |tile| &tile.shapes);
    let corners = |shape: &Object| match &shape.form {
        Form::Polygon(points) | Form::Polyline(points) => points.len().max(1) as u64,
        _ => 1,
    };
    build.spend(Cost::Corners, all.iter().map(corners).sum())?;
    let mut shapes = all.iter().filter(|shape| !matches!(shape.form, Form::Point | Form::Text)).peekable();
    let by_default = visible && build.choice.is_automatic();
    let is_wall = |shape: &&Object| build.choice.verdict(&shape.marks, solid).unwrap_or(by_default);
    Ok(shapes.peek().is_some().then(|| shapes.filter(is_wall).collect()))
}

/// Collision shapes as they lie when their tile, of `pixels` in size, has `pose`.
fn tile_walls(tile: &TileRef, shapes: &[&Object], pixels: Vec2, pose: Pose) -> Vec<Figure> {
    let picture_from_shape = tile.tileset.isometric.map_or(Affine2::IDENTITY, |(projection, height)| {
        Affine2::from_translation(vec2(0.0, pixels.y - height)) * projection
    });
    let figures = shapes.iter().filter_map(|shape| figure(shape, picture_from_shape));
    let frame = Bounds::new(Vec2::ZERO, pixels);
    figures.map(|figure| figure.snapped_to(frame).transformed(pose.world_from_picture(pixels))).collect()
}

/// An object's shape. Tiled projects it first, and then turns it about its position.
fn figure(object: &Object, projection: Affine2) -> Option<Figure> {
    let own = match &object.form {
        Form::Rect => Figure::rect(Bounds::new(Vec2::ZERO, object.size)),
        Form::Ellipse => Figure::ellipse(object.size),
        Form::Capsule => Figure::capsule(object.size),
        Form::Polygon(points) => Figure::Polygon(points.to_vec()),
        Form::Polyline(points) => Figure::Line(points.to_vec()),
        Form::Point | Form::Text | Form::Tile(_) => return None,
    };
    let axis = direction(object.rotation);
    let linear = Mat2::from_cols(axis, axis.perp()) * projection.matrix2;
    Some(own.transformed(Affine2::from_mat2_translation(linear, projection.transform_point2(object.position))))
}

/// How the tile of an object at `position` stands.
fn object_pose(grid: &Grid, object: &Object, tile: &TileRef, pixels: Vec2, position: Vec2) -> Pose {
    let size = Vec2::select(object.size.cmpeq(Vec2::ZERO), pixels, object.size);
    let usual = vec2(if grid.orientation == Orientation::Isometric { 0.5 } else { 0.0 }, 1.0);
    let own = pose(grid, tile, pixels, Bounds::new(-size * tile.tileset.alignment.unwrap_or(usual), size));
    let center = position + direction(object.rotation).rotate(own.center);
    Pose { center, rotation: own.rotation + object.rotation, ..own }
}

/// How a tile of `pixels` in size stands when it is drawn into `frame`.
fn pose(grid: &Grid, tile: &TileRef, pixels: Vec2, frame: Bounds) -> Pose {
    let has = |flag: u32| tile.flags & flag != 0;
    let mut scale = frame.size() / pixels;
    if tile.tileset.keeps_aspect {
        scale = Vec2::splat(scale.min_element());
    }
    let mut center = frame.center() + tile.tileset.offset * scale;
    let (mut mirrored, mut rotation) = ([has(flag::FLIP_X), has(flag::FLIP_Y)], 0.0);
    if grid.orientation == Orientation::Hexagonal {
        rotation = 60.0 * f32::from(has(flag::DIAGONAL)) + 120.0 * f32::from(has(flag::TURN_120));
    } else if has(flag::DIAGONAL) {
        (mirrored, rotation) = ([mirrored[1], !mirrored[0]], 90.0);
        // With its sides swapped it still stands on the frame's bottom left corner.
        center += (frame.size().y - frame.size().x) / 2.0;
    }
    Pose { center, size: pixels * Vec2::select(mirrored.into(), -scale, scale), rotation }
}
