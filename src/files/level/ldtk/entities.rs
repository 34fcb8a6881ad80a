//! Entities as art, walls and lights.

use glam::{Vec2, Vec4};
use serde_json::Value;

use super::definitions::{Known, KnownEntity};
use super::layers::Placed;
use super::model::{Entity, EntityDef};
use crate::files::FileError;
use crate::files::level::art::{Cutout, Pose};
use crate::files::level::build::{Build, Cost};
use crate::files::level::figure::Figure;
use crate::files::level::lights::Stand;
use crate::files::level::marks::{self, Key, Marks, says_light};
use crate::geometry::Bounds;

pub(super) fn place(build: &mut Build, project: &Known, placed: &Placed, entity: &Entity) -> Result<(), FileError> {
    let known = project.entities.get(&entity.def_uid);
    let known = known.ok_or_else(|| build.error(format!("entity {:?} has no definition", entity.identifier)))?;
    let def = known.def;
    let size = Vec2::new(entity.width.unwrap_or(def.width), entity.height.unwrap_or(def.height));
    let pivot = entity.pivot.unwrap_or(Vec2::new(def.pivot_x, def.pivot_y));
    let position = placed.lattice.origin + entity.px;
    let area = Bounds::new(position - size * pivot, size);
    let marks = marks(known, entity, placed.lattice.cell.x);
    let is_light = marks.is_light(says_light(&placed.layer.identifier));
    let is_wall = !is_light && build.choice.verdict(&marks, placed.known.solid) == Some(true);
    if is_wall {
        build.add_wall(Figure::rect(area))?;
    }
    if placed.opacity == 0.0 {
        return Ok(());
    }
    let cutout = cutout(build, project, entity)?;
    if is_light {
        // The size of a lamp's picture says nothing of its reach.
        let size = if entity.tile.is_some() { Vec2::ZERO } else { size };
        // The editor draws a field's radius round the pivot.
        let position = if entity.tile.is_none() && marks.get(Key::Radius).is_none() { area.center() } else { position };
        build.add_light(&marks, Stand { position, size, rotation: 0.0 })?;
    }
    match cutout {
        Some(cutout) => {
            let opacity = placed.opacity * def.tile_opacity.unwrap_or(1.0).clamp(0.0, 1.0);
            draw(build, def, cutout, (area, pivot), Vec4::ONE.with_w(opacity))
        }
        // Other entities without a tile are the editor's markers, but a shadow needs a cause.
        None if is_wall => {
            let color = def.color.as_deref().map_or(Ok(Vec4::ONE), marks::color).map_err(|cause| build.error(cause))?;
            build.draw(None, Pose::over(area), color.with_w(placed.opacity))
        }
        None => Ok(()),
    }
}

/// The entity's fields, in pixels and factors where their definitions name other units.
fn marks(known: &KnownEntity, entity: &Entity, cell: f32) -> Marks {
    let mut marks = known.marks.clone();
    for field in &entity.field_instances {
        let name = &*field.identifier;
        let def = known.fields.get(name);
        let shown_as = def.map_or("", |def| &def.editor_display_mode);
        let key = Key::of(name);
        // A field that the editor shows as a circle is a radius, whatever its name.
        let name = if key.is_none() && shown_as.starts_with("Radius") && marks.get(Key::Radius).is_none() {
            "radius"
        } else {
            name
        };
        match field.value.as_array().map_or(Some(&field.value), |values| values.first()) {
            Some(Value::String(text)) => marks.set(name, text),
            Some(Value::Bool(flag)) => marks.set(name, &flag.to_string()),
            Some(Value::Number(number)) => {
                let unit = match def.and_then(|def| def.max) {
                    _ if shown_as == "RadiusGrid" => f64::from(cell),
                    Some(full @ (100.0 | 255.0)) if key == Some(Key::Intensity) => full.recip(),
                    _ => 1.0,
                };
                marks.set(name, &(number.as_f64().unwrap_or_default() * unit).to_string());
            }
            _ => {}
        }
    }
    marks
}

fn cutout(build: &mut Build, project: &Known, entity: &Entity) -> Result<Option<Cutout>, FileError> {
    let Some(tile) = &entity.tile else { return Ok(None) };
    let Some((sheet, _)) = project.tileset(build, tile.tileset_uid)? else { return Ok(None) };
    let [x, y, width, height] = tile.src_rect.unwrap_or([tile.x, tile.y, tile.w, tile.h]);
    let part = sheet.part(Vec2::new(x, y), Vec2::new(width, height));
    if part.is_none() {
        build.miss_tile(|| format!("the tile of entity {:?}", entity.identifier));
    }
    Ok(part)
}

fn draw(
    build: &mut Build,
    def: &EntityDef,
    tile: Cutout,
    (area, pivot): (Bounds, Vec2),
    color: Vec4,
) -> Result<(), FileError> {
    let ratio = area.size() / tile.size();
    // The factor on the tile, and whether what overhangs the entity is cut off.
    let (scale, is_cropped) = match def.tile_render_mode.as_deref().unwrap_or_default() {
        "Repeat" => return build.draw_repeated(tile, area, area.min, color),
        "NineSlice" => return draw_nine_slices(build, tile, &def.nine_slice_borders, area, color),
        "FitInside" => (Vec2::splat(ratio.min_element()), false),
        "Cover" => (Vec2::splat(ratio.max_element()), true),
        "FullSizeCropped" | "Crop" => (Vec2::ONE, true),
        "FullSizeUncropped" => (Vec2::ONE, false),
        _ => (ratio, false),
    };
    let shown = if is_cropped { tile.size().min(area.size() / scale) } else { tile.size() };
    let Some(part) = tile.part((tile.size() - shown) * pivot, shown) else { return Ok(()) };
    let size = shown * scale;
    build.draw(Some(part), Pose::over(Bounds::new(area.min + (area.size() - size) * pivot, size)), color)
}

/// Keeps the corners whole, and repeats the sides and the middle between them.
fn draw_nine_slices(
    build: &mut Build,
    tile: Cutout,
    borders: &[f32],
    area: Bounds,
    color: Vec4,
) -> Result<(), FileError> {
    build.spend(Cost::Pieces, 8)?;
    let [top, right, bottom, left] = borders.try_into().unwrap_or([0.0; 4]);
    let cuts =
        |whole: Bounds| [whole.min, whole.min + Vec2::new(left, top), whole.max - Vec2::new(right, bottom), whole.max];
    let (from, to) = (cuts(Bounds::new(Vec2::ZERO, tile.size())), cuts(area));
    for (x, y) in (0..3).flat_map(|y| (0..3).map(move |x| (x, y))) {
        let slice = |cuts: [Vec2; 4]| Bounds { min: cuts[x].with_y(cuts[y].y), max: cuts[x + 1].with_y(cuts[y + 1].y) };
        if let Some(part) = tile.part(slice(from).min, slice(from).size()).filter(|_| !slice(to).is_empty()) {
            build.draw_repeated(part, slice(to), slice(to).min, color)?;
        }
    }
    Ok(())
}
