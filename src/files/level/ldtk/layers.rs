//! Puts one layer of a level into the world.

use std::collections::BTreeMap;

use glam::{BVec2, UVec2, Vec2, Vec4};

use super::definitions::{Known, KnownLayer};
use super::entities;
use super::model::{Layer, LayerKind};
use crate::files::FileError;
use crate::files::level::art::Pose;
use crate::files::level::build::{Build, Cost};
use crate::files::level::figure::Figure;
use crate::files::level::grids::Lattice;
use crate::geometry::Bounds;

/// A layer of one level, with what its definition says.
pub(super) struct Placed<'a> {
    pub layer: &'a Layer,
    pub known: &'a KnownLayer<'a>,
    pub lattice: Lattice,
    /// The level's area, which cells and tiles are cut to.
    pub level: Bounds,
    /// 0 if it is hidden.
    pub opacity: f32,
}

pub(super) fn place(build: &mut Build, project: &Known, layer: &Layer, level: Bounds) -> Result<(), FileError> {
    let known = project.layers.get(&layer.layer_def_uid).ok_or_else(|| build.error("has no definition"))?;
    let offset =
        Vec2::new(layer.total_offset_x.unwrap_or(layer.px_offset_x), layer.total_offset_y.unwrap_or(layer.px_offset_y));
    let lattice = Lattice { origin: level.min + offset, cell: Vec2::splat(layer.grid_size.get().into()) };
    let opacity = if layer.visible == Some(false) { 0.0 } else { layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0) };
    if [known.def.parallax_factor_x, known.def.parallax_factor_y] != [0.0; 2] && opacity > 0.0 {
        build.notes.insert(format!("layer {:?} is drawn without its parallax", layer.identifier));
    }
    let placed = Placed { layer, known, lattice, level, opacity };
    let pieces = layer.auto_layer_tiles.len() + layer.grid_tiles.len() + layer.entity_instances.len();
    build.spend(Cost::Pieces, pieces as u64)?;
    let has_art = tiles(build, project, &placed)?;
    build.credit_walls(|| format!("layer {:?}", layer.identifier));
    if known.def.kind == LayerKind::IntGrid {
        // The editor shows no colours where rules could paint, even if none does.
        let paints_nothing = layer.tileset.is_some() && layer.auto_layer_tiles.is_empty();
        int_grid(build, &placed, !has_art && !known.is_source && !paints_nothing)?;
    }
    for entity in &layer.entity_instances {
        entities::place(build, project, &placed, entity)?;
        build.credit_walls(|| format!("entity {:?}", entity.identifier));
    }
    Ok(())
}

/// The part of `area` that is in `level`, which may have no size.
fn within(level: Bounds, area: Bounds) -> Bounds {
    let [min, max] = [area.min, area.max].map(|corner| corner.max(level.min).min(level.max));
    Bounds { min, max }
}

fn wall(build: &mut Build, placed: &Placed, cell: Bounds) -> Result<(), FileError> {
    let cell = within(placed.level, cell);
    if cell.size().min_element() > 0.0 { build.add_tile_wall(Figure::rect(cell), placed.lattice) } else { Ok(()) }
}

/// Returns whether any tile was drawn.
fn tiles(build: &mut Build, project: &Known, placed: &Placed) -> Result<bool, FileError> {
    let Placed { layer, known, lattice, level, opacity } = *placed;
    let tiles = || layer.auto_layer_tiles.iter().chain(&layer.grid_tiles);
    if known.solid == Some(true) && known.def.kind != LayerKind::IntGrid {
        for tile in tiles() {
            wall(build, placed, Bounds::new(lattice.origin + tile.px, lattice.cell))?;
        }
    }
    let uid =
        layer.override_tileset_uid.or(layer.tileset).or(known.def.tileset_def_uid).or(known.def.auto_tileset_def_uid);
    let Some(uid) = uid.filter(|_| opacity > 0.0 && tiles().next().is_some()) else { return Ok(false) };
    let Some((sheet, side)) = project.tileset(build, uid)? else { return Ok(false) };
    let size = Vec2::splat(side);
    let pivot = Vec2::new(known.def.tile_pivot_x, known.def.tile_pivot_y);
    for tile in tiles() {
        let Some(cutout) = sheet.part(tile.src, size) else {
            build.miss_tile(|| format!("the tile at {}", tile.px));
            continue;
        };
        // The last tiles of a sheet may be cut short.
        let mirrored = BVec2::new(tile.flips & 1 != 0, tile.flips & 2 != 0);
        let sign = Vec2::select(mirrored, Vec2::NEG_ONE, Vec2::ONE);
        let shift = (lattice.cell - size) * Vec2::select(mirrored, 1.0 - pivot, pivot);
        let corner = lattice.origin + tile.px + shift + Vec2::select(mirrored, size - cutout.size(), Vec2::ZERO);
        let whole = Bounds::new(corner, cutout.size());
        let shown = within(level, whole);
        let skipped = Vec2::select(mirrored, whole.max - shown.max, shown.min - whole.min);
        if let Some(part) = cutout.part(skipped, shown.size()) {
            let color = Vec4::ONE.with_w(opacity * tile.alpha.unwrap_or(1.0).clamp(0.0, 1.0));
            build.draw(Some(part), Pose { size: shown.size() * sign, ..Pose::over(shown) }, color)?;
        }
    }
    Ok(true)
}

/// Adds the walls of an IntGrid layer, and its values' colours if it `needs_art`.
fn int_grid(build: &mut Build, placed: &Placed, needs_art: bool) -> Result<(), FileError> {
    let Placed { layer, known, lattice, level, opacity } = *placed;
    let count = UVec2::new(layer.columns, layer.rows).as_u64vec2().element_product();
    build.spend(Cost::Cells, count)?;
    let cells: Vec<(u32, u32)> = match (&layer.int_grid_csv, &layer.int_grid) {
        (Some(values), _) if values.len() as u64 == count => {
            (0..).zip(values.iter().copied()).filter(|&(_, value)| value != 0).collect()
        }
        (_, Some(cells)) if cells.iter().all(|cell| u64::from(cell.coord_id) < count) => {
            cells.iter().filter_map(|cell| Some((cell.coord_id, u32::try_from(cell.v).ok()? + 1))).collect()
        }
        _ => return Err(build.error(format!("its values do not fit its {}x{} cells", layer.columns, layer.rows))),
    };
    let area = |at: u32, length: usize| {
        let corner = lattice.origin + UVec2::new(at % layer.columns, at / layer.columns).as_vec2() * lattice.cell;
        Bounds::new(corner, lattice.cell * Vec2::new(length as f32, 1.0))
    };
    let mut walls = BTreeMap::<u32, usize>::new();
    let continues = |a: &(u32, u32), b: &(u32, u32)| *b == (a.0 + 1, a.1) && !b.0.is_multiple_of(layer.columns);
    for run in cells.chunk_by(continues) {
        let (first, number) = run[0];
        let Some(value) = known.values.get(&number) else { continue };
        if needs_art {
            build.spend(Cost::Pieces, 1)?;
            build.draw(None, Pose::over(within(level, area(first, run.len()))), value.color.with_w(opacity))?;
        }
        if value.solid {
            run.iter().try_for_each(|&(at, _)| wall(build, placed, area(at, 1)))?;
            *walls.entry(number).or_default() += std::mem::take(&mut build.walls.uncredited);
        }
    }
    for (number, count) in walls {
        build.walls.uncredited = count;
        build.credit_walls(|| format!("{:?}", format!("{}={number}", layer.identifier)));
    }
    Ok(())
}
