//! The fields of an occluder, named as in a scene file.

use umbra2d::glam::{UVec2, Vec2};
use umbra2d::{Bounds, Occluder, Shape, TileGrid, limits};

use super::form::Form;

/// The most cells along a side that a tile grid can be given here.
const MOST_CELLS: u32 = 1024;

pub(super) fn edit(form: &mut Form<'_>, occluder: &mut Occluder) {
    // Every field is named, so that a new one cannot be left without a row.
    let Occluder {
        shape,
        offset,
        rotation,
        scale,
        pivot,
        motion,
        is_static,
        layer,
        self_shadow,
        height,
        transmit,
        albedo,
        emission,
        visible,
    } = occluder;
    edit_shape(form, shape);
    form.flag("static", is_static);
    form.flag("visible", visible);
    form.section("Placing", true, |form| {
        form.signed("rotation", rotation, 0.5);
        form.point("offset", offset);
        form.pair("scale", scale, 0.01);
        form.optional("pivot", pivot, shape.bounds().center(), |form, pivot| form.point("position", pivot));
    });
    form.section("Light", true, |form| {
        form.number("layer", layer, 0.1, 0..=31);
        form.flag("self_shadow", self_shadow);
        form.optional_number("height", height, form.size, "unlimited");
        form.color("transmit", transmit, 1.0);
        form.color("albedo", albedo, 1.0);
        form.color("emission", emission, limits::BRIGHTNESS);
    });
    form.motion(motion);
}

pub(super) fn name(shape: &Shape) -> &'static str {
    match shape {
        Shape::Rect(_) => "rect",
        Shape::Polygon { .. } => "polygon",
        Shape::Line { .. } => "line",
        Shape::Circle { .. } => "circle",
        Shape::Capsule { .. } => "capsule",
        Shape::Tiles(_) => "tiles",
    }
}

fn edit_shape(form: &mut Form<'_>, shape: &mut Shape) {
    let area = shape.bounds();
    let area = if area.size().min_element() > 0.0 { area } else { area.grown(form.size / 4.0) };
    let (center, radius) = (area.center(), area.size().min_element() / 2.0);
    let ends = [center.with_x(area.min.x), center.with_x(area.max.x)];
    let kinds = [
        Shape::Rect(area),
        Shape::Polygon { outline: area.corners().into(), holes: Vec::new() },
        Shape::Line { points: ends.into(), one_sided: false },
        Shape::Circle { center, radius },
        Shape::Capsule { ends, radius: radius / 2.0 },
        Shape::Tiles(TileGrid::from_fn(area.min, area.size() / 4.0, UVec2::splat(4), |_| true)),
    ];
    form.kind("shape", shape, &kinds.map(|kind| (name(&kind), kind)).map(|(name, kind)| (kind, name)));
    match shape {
        Shape::Rect(bounds) => form.area(bounds),
        Shape::Polygon { outline, holes } => {
            form.points("polygon", outline, 3);
            edit_holes(form, holes, Bounds::around(center, radius / 2.0));
        }
        Shape::Line { points, one_sided } => {
            form.points("line", points, 2);
            form.flag("one_sided", one_sided);
        }
        Shape::Circle { center, radius } => {
            form.point("center", center);
            form.length("radius", radius);
        }
        Shape::Capsule { ends: [from, to], radius } => {
            form.point("from", from);
            form.point("to", to);
            form.length("radius", radius);
        }
        Shape::Tiles(grid) => edit_tiles(form, grid),
    }
}

fn edit_holes(form: &mut Form<'_>, holes: &mut Vec<Vec<Vec2>>, new: Bounds) {
    form.section("Holes", false, |form| {
        let mut number = 0;
        holes.retain_mut(|hole| {
            number += 1;
            form.points(&format!("hole {number}"), hole, 3);
            !form.ui.small_button(format!("Remove hole {number}")).clicked()
        });
        if form.ui.button("Add a hole").clicked() {
            holes.push(new.corners().into());
        }
    });
}

fn edit_tiles(form: &mut Form<'_>, grid: &mut TileGrid) {
    let (mut cells, mut toggled) = (grid.cells(), None);
    form.point("origin", &mut grid.origin);
    form.point("size", &mut grid.tile_size);
    form.number("columns", &mut cells.x, 0.1, 1..=MOST_CELLS);
    form.number("rows", &mut cells.y, 0.1, 1..=MOST_CELLS);
    const SIDE: f32 = 12.0;
    egui::ScrollArea::both().max_height(200.0).show_viewport(form.ui, |ui, seen| {
        let size = grid.cells().as_vec2() * SIDE;
        let (response, painter) = ui.allocate_painter(egui::vec2(size.x, size.y), egui::Sense::CLICK);
        let cell_at = |offset: egui::Vec2| (Vec2::new(offset.x, offset.y) / SIDE).as_uvec2().min(grid.cells() - 1);
        let (first, last) = (cell_at(seen.min.to_vec2()), cell_at(seen.max.to_vec2()));
        for cell in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            let corner = response.rect.min + egui::vec2(cell.x as f32, cell.y as f32) * SIDE;
            let shade = egui::Color32::from_gray(if grid.is_solid(cell.as_ivec2()) { 190 } else { 45 });
            painter.rect_filled(egui::Rect::from_min_size(corner, egui::Vec2::splat(SIDE - 1.0)), 0, shade);
        }
        toggled =
            response.interact_pointer_pos().filter(|_| response.clicked()).map(|at| cell_at(at - response.rect.min));
    });
    if cells != grid.cells() || toggled.is_some() {
        let is_solid = |cell: UVec2| grid.is_solid(cell.as_ivec2()) != (toggled == Some(cell));
        *grid = TileGrid::from_fn(grid.origin, grid.tile_size, cells, is_solid);
    }
}
