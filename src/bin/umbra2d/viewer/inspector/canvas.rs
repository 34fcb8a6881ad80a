//! Picking, dragging and marking items in the picture.

use std::collections::HashMap;

use egui::{Color32, Painter, Stroke};
use umbra2d::glam::Vec2;
use umbra2d::{Bounds, Error, Light, LightShape, Occluder, OccluderId, Shape, limits};

use super::{Inspector, Stage, tidy, value_of};
use crate::demo::nearest_on_segment;
use crate::viewer::overlay::{ACCENT, pane_rect, place, ring};
use crate::viewer::stage::{Edit, Item};

/// How near a light or an edge the pointer must be, in points.
const REACH: f32 = 9.0;
/// Points that the pointer must move before a click becomes a drag.
const SLACK: f32 = 3.0;
/// A view with more lights or corners than these gets no marks, which would hide the picture.
const MOST_LIGHTS: usize = 1_500;
const MOST_CORNERS: usize = 20_000;

pub(crate) struct Drag {
    /// The item as it was picked up.
    original: Edit,
    grabbed_at: Vec2,
    has_moved: bool,
}

impl Inspector {
    /// Selects what is at `point`. Returns whether that is now held, to be dragged.
    pub(crate) fn grab(&mut self, point: Vec2, stage: &mut Stage) -> bool {
        stage.history.close_step();
        self.select(pick(stage, point));
        let original = self.selected.filter(|&item| stage.scenes.is_editable(item)).and_then(|it| value_of(stage, it));
        self.drag = original.map(|original| Drag { original, grabbed_at: point, has_moved: false });
        self.drag.is_some()
    }

    pub(crate) fn let_go(&mut self) {
        self.drag = None;
    }

    /// Moves the item that is held, if there is one.
    pub(crate) fn drag_to(&mut self, point: Vec2, stage: &mut Stage) -> Result<(), Error> {
        let Some(drag) = self.drag.as_mut().filter(|drag| drag.original.item() == self.selected) else { return Ok(()) };
        let step = point - drag.grabbed_at;
        drag.has_moved |= step.length() * stage.navigator.zoom() > SLACK;
        if drag.has_moved {
            let edit = moved(&drag.original, step, stage);
            stage.history.edit(&mut stage.scenes, edit)?;
        }
        Ok(())
    }

    /// Draws lights as dots and occluders as outlines.
    pub(crate) fn mark(&self, painter: &Painter, stage: &Stage, pointer: Option<Vec2>) {
        if !self.is_open {
            return;
        }
        let hovered = pointer.filter(|_| self.drag.is_none()).and_then(|point| pick(stage, point));
        if self.drag.is_some() || hovered.is_some_and(|item| stage.scenes.is_editable(item)) {
            painter.ctx().set_cursor_icon(egui::CursorIcon::Move);
        }
        let painter = &painter.with_clip_rect(pane_rect(painter, &stage.panes[0]));
        let emphasis = Emphasis { selected: self.selected, hovered };
        mark_occluders(painter, stage, emphasis);
        mark_lights(painter, stage, emphasis);
    }
}

/// The items that stand out.
#[derive(Clone, Copy)]
struct Emphasis {
    selected: Option<Item>,
    hovered: Option<Item>,
}

impl Emphasis {
    /// The stroke of the item that `is` recognises, if it stands out.
    fn stroke(self, is: impl Fn(Item) -> bool) -> Option<Stroke> {
        match (self.selected, self.hovered) {
            (Some(item), _) if is(item) => Some(Stroke::new(2.0, ACCENT)),
            (_, Some(item)) if is(item) => Some(Stroke::new(1.5, Color32::WHITE)),
            _ => None,
        }
    }
}

fn mark_occluders(painter: &Painter, stage: &Stage, emphasis: Emphasis) {
    let (pane, scene) = (&stage.panes[0], stage.scenes.shown());
    let area = pane.camera.bounds();
    let mut corners = 0;
    scene.outlines_in(area, |_, chain| corners += chain.len());
    let plain =
        (corners <= MOST_CORNERS).then_some(Stroke::new(1.0, Color32::from_rgba_unmultiplied(120, 190, 255, 150)));
    scene.outlines_in(area, |id, chain| {
        let is_shown_as = |at: usize| stage.scenes.occluders.get(at).is_some_and(|link| link.shown == id);
        if let Some(stroke) = emphasis.stroke(|item| matches!(item, Item::Occluder(at) if is_shown_as(at))).or(plain) {
            let points: Vec<_> = chain.iter().map(|&point| place(painter, pane, point)).collect();
            // A dark edge keeps it visible in bright light.
            painter
                .line(points.clone(), Stroke::new(stroke.width + 1.5, Color32::from_black_alpha(stroke.color.a() / 2)));
            painter.line(points, stroke);
        }
    });
}

fn mark_lights(painter: &Painter, stage: &Stage, emphasis: Emphasis) {
    let (pane, scene) = (&stage.panes[0], stage.scenes.shown());
    let area = pane.camera.bounds();
    let seen: Vec<_> = lamps(stage).filter(|&(_, light, at)| area.grown(light.radius).contains(at)).collect();
    let plain = (seen.len() <= MOST_LIGHTS).then_some(Stroke::new(1.0, Color32::from_white_alpha(200)));
    for (item, light, position) in seen {
        let Some(stroke) = emphasis.stroke(|other| other == item).or(plain) else { continue };
        let (center, color) = (place(painter, pane, position), light.color / light.color.max_element().max(1e-6));
        painter.circle(center, 6.5, Color32::from_black_alpha(170), stroke);
        if light.visible {
            painter.circle_filled(center, 3.5, egui::Rgba::from_rgb(color.x, color.y, color.z));
        }
        if Some(item) == emphasis.selected {
            ring(painter, pane, position, light.radius, ACCENT.gamma_multiply(0.7));
            if let LightShape::Line(points) | LightShape::Polygon(points) = &light.shape {
                let turn = Vec2::from_angle(light.motion.turn(scene.time()).to_radians());
                let closing = points.first().filter(|_| matches!(light.shape, LightShape::Polygon(_)));
                let placed = points.iter().chain(closing).map(|&it| place(painter, pane, position + turn.rotate(it)));
                painter.line(placed.collect(), stroke);
            }
        }
    }
}

/// The item's value after a `step` in the world.
pub(super) fn moved(original: &Edit, step: Vec2, stage: &Stage) -> Edit {
    // In decimals, so that 0.1 moved by 0.2 is saved as 0.3.
    let decimal = |value: f32| value.to_string().parse::<f64>().unwrap_or_default();
    let shift = |point: &mut Vec2| {
        *point = Vec2::from([0, 1].map(|axis| (decimal(point[axis]) + decimal(tidy(stage, step[axis]))) as f32));
    };
    let mut edit = original.clone();
    match &mut edit {
        Edit::Light(_, Some(light)) if !light.is_sun() => shift(&mut light.position),
        // A file is easier to read if a simple shape moves, rather than gaining an offset.
        Edit::Occluder(_, Some(Occluder { shape, pivot, offset, .. })) => match shape {
            Shape::Rect(Bounds { min, max }) if pivot.is_none() => [min, max].into_iter().for_each(shift),
            Shape::Circle { center, .. } if pivot.is_none() => shift(center),
            Shape::Capsule { ends, .. } if pivot.is_none() => ends.iter_mut().for_each(shift),
            _ => shift(offset),
        },
        _ => {}
    }
    edit
}

/// The lights that have a position, with where they are now.
fn lamps(stage: &Stage) -> impl Iterator<Item = (Item, &Light, Vec2)> {
    let scene = stage.scenes.shown();
    stage.scenes.lights.iter().enumerate().filter_map(move |(index, link)| {
        let light = scene.light(link.shown).ok().filter(|light| !light.is_sun())?;
        Some((Item::Light(index), light, light.position + light.motion.offset(scene.time())))
    })
}

/// The nearest light in reach, or else the smallest occluder that is under or near `point`.
fn pick(stage: &Stage, point: Vec2) -> Option<Item> {
    let (scene, reach) = (stage.scenes.shown(), REACH / stage.navigator.zoom());
    let lights = lamps(stage).map(|(item, _, position)| (item, position.distance(point)));
    if let Some((item, _)) = lights.filter(|&(_, distance)| distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1)) {
        return Some(item);
    }
    // A ray from the point crosses the outline of what holds it an odd number of times.
    let mut found = HashMap::<OccluderId, (bool, bool)>::new();
    let ray = Bounds { min: point - reach, max: Vec2::new(limits::COORDINATE, point.y + reach) };
    scene.outlines_in(ray, |id, chain| {
        let (is_near, is_inside) = found.entry(id).or_default();
        for pair in chain.windows(2) {
            let (from, to) = (pair[0] - point, pair[1] - point);
            *is_near |= nearest_on_segment(from, to, Vec2::ZERO).length() <= reach / 2.0;
            *is_inside ^= (from.y > 0.0) != (to.y > 0.0) && (from.perp_dot(to) > 0.0) == (to.y > 0.0);
        }
    });
    let hits = found.into_iter().filter_map(|(id, (is_near, is_inside))| {
        let shape = &scene.occluder(id).ok()?.shape;
        let is_hit = is_near || (is_inside && !matches!(shape, Shape::Line { .. }));
        is_hit.then(|| (shape.bounds().size().length(), id))
    });
    let (_, id) = hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    stage.scenes.occluders.iter().position(|link| link.shown == id).map(Item::Occluder)
}
