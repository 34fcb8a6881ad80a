//! What is drawn over the picture: the keys, notices, pane labels and the shadow distance.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};
use umbra2d::glam::Vec2;

use super::stage::Pane;
use super::window::IS_DESKTOP;
use super::{Origin, Stage, Viewer};
use crate::demo::{Game, SHOWCASES};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 196, 110);
pub(super) const WARNING: Color32 = Color32::from_rgb(255, 130, 115);
const TEXT: Color32 = Color32::from_rgb(232, 228, 220);
const FAINT: Color32 = Color32::from_rgb(165, 162, 158);
const BACKDROP: Color32 = Color32::from_rgba_premultiplied(9, 9, 12, 218);
/// Points between a label and the window's edge.
const MARGIN: f32 = 10.0;

pub(super) fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.interaction.selectable_labels = false;
        style.visuals.panel_fill = Color32::from_rgb(22, 22, 26);
        style.visuals.window_fill = Color32::from_rgb(28, 28, 33);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.visuals.selection.bg_fill = Color32::from_rgb(112, 76, 30);
        style.visuals.selection.stroke.color = TEXT;
    });
}

pub(super) fn draw(painter: &Painter, viewer: &mut Viewer) {
    let (area, stage) = (painter.clip_rect().shrink(MARGIN), &viewer.stage);
    for pane in &stage.panes {
        let painter = painter.with_clip_rect(pane_rect(painter, pane));
        if let Some(distance) = stage.distance().filter(|_| viewer.shows_keys || stage.look.distance.is_some()) {
            let is_chosen = stage.look.distance.is_some() || viewer.inspector.is_open || stage.panes.len() > 1;
            let color = Color32::WHITE.gamma_multiply(if is_chosen { 0.5 } else { 0.12 });
            ring(&painter, pane, pane.camera.focus.unwrap_or(pane.camera.center), distance, color);
        }
        if stage.panes.len() > 1 {
            let corner = pane_rect(&painter, pane).min + vec2(MARGIN, MARGIN);
            label(&painter, corner, Align2::LEFT_TOP, plain(pane.mode.name(), TEXT, f32::INFINITY));
        }
    }
    if let Some(progress) =
        viewer.inspector.baking.progress().or((!stage.bake.is_ready()).then(|| stage.bake.progress()))
    {
        let whole = painter.clip_rect();
        painter.rect_filled(Rect::from_min_size(whole.min, vec2(whole.width() * progress, 2.0)), 0, ACCENT);
    }
    if viewer.shows_keys && area.height() > 150.0 {
        label(painter, area.center_bottom(), Align2::CENTER_BOTTOM, keys(stage, area.width() - 2.0 * MARGIN));
    }
    let mut corner = area.right_top();
    for notice in viewer.notices.current() {
        let color = if notice.is_warning { WARNING } else { TEXT };
        let text = plain(&notice.text, color, (area.width() - 2.0 * MARGIN).min(520.0));
        corner.y = label(painter, corner, Align2::RIGHT_TOP, text).bottom() + 4.0;
    }
}

/// Where a pane shows a world point, in points.
pub(super) fn place(painter: &Painter, pane: &Pane, point: Vec2) -> Pos2 {
    let pixel = pane.camera.pixel_from_world(point) + pane.corner.as_vec2();
    pos2(pixel.x, pixel.y) / painter.pixels_per_point()
}

/// A dashed circle in the world.
pub(super) fn ring(painter: &Painter, pane: &Pane, center: Vec2, radius: f32, color: Color32) {
    let points = radius * pane.camera.zoom / painter.pixels_per_point();
    let dashes = (points / 2.0).clamp(12.0, 720.0) as u32;
    let at = |dash: f32| {
        place(painter, pane, center + radius * Vec2::from_angle(dash / dashes as f32 * std::f32::consts::TAU))
    };
    let dash = |index| Shape::line_segment([at(index as f32), at(index as f32 + 0.55)], Stroke::new(1.0, color));
    painter.extend((0..dashes).map(dash));
}

pub(super) fn pane_rect(painter: &Painter, pane: &Pane) -> Rect {
    let (corner, size) = (pane.corner.as_vec2(), pane.camera.size.as_vec2());
    Rect::from_min_size(pos2(corner.x, corner.y), vec2(size.x, size.y)) / painter.pixels_per_point()
}

fn plain(text: &str, color: Color32, width: f32) -> LayoutJob {
    LayoutJob::simple(text.to_owned(), FontId::proportional(13.0), color, width)
}

fn label(painter: &Painter, at: Pos2, anchor: Align2, text: LayoutJob) -> Rect {
    let (galley, padding) = (painter.layout_job(text), vec2(MARGIN, 5.0));
    let rect = anchor.anchor_size(at, galley.size() + 2.0 * padding);
    painter.rect_filled(rect, 6, BACKDROP);
    painter.galley(rect.min + padding - galley.rect.min.to_vec2(), galley, TEXT);
    rect
}

/// Two rows of keys, each with what it does or has chosen. What is switched on is brighter.
fn keys(stage: &Stage, width: f32) -> LayoutJob {
    let mut job = LayoutJob { halign: egui::Align::Center, ..LayoutJob::default() };
    job.wrap.max_width = width;
    let format =
        |color| TextFormat { line_height: Some(17.0), ..TextFormat::simple(FontId::proportional(12.0), color) };
    let mut add = |separator: &str, key: &str, does: &str, is_on: bool| {
        // Lines break only between entries.
        let unbroken = |text: &str| text.replace(' ', "\u{a0}");
        job.append(if job.text.is_empty() { "" } else { separator }, 0.0, format(FAINT));
        job.append(&unbroken(&format!("{key}  ")), 0.0, format(ACCENT));
        job.append(&unbroken(does), 0.0, format(if is_on { TEXT } else { FAINT }));
    };
    const NEXT: &str = "      ";
    let moves = if stage.has_player { Game::KEYS } else { &[("WASD", "pan")] };
    moves.iter().for_each(|(key, does)| add(NEXT, key, does, false));
    add(NEXT, "Mouse", "pan, zoom", false);
    if let Origin::Showcase(current) = stage.origin {
        for (index, showcase) in SHOWCASES.iter().enumerate() {
            add(NEXT, &(index + 1).to_string(), showcase.title, index == current);
        }
    }
    add(NEXT, "I", "inspector", false);
    add(NEXT, "K", "hide keys", false);
    if IS_DESKTOP {
        add(NEXT, "Esc", "quit", false);
    }
    let look = stage.look;
    add("\n", "L", "mouse light", look.has_mouse_light);
    if stage.panes.len() == 1 {
        add(NEXT, "M", stage.mode().name(), true);
    }
    let decimals = |distance: f32| if distance < 20.0 { 2 } else { 0 };
    let distance = stage.distance().map_or("unlimited".to_owned(), |it| format!("{it:.*}", decimals(it)));
    add(NEXT, "[ ]", &format!("distance {distance}"), stage.distance().is_some());
    add(NEXT, "H", if look.is_hard { "hard" } else { "soft" }, true);
    add(NEXT, "V", &format!("view {}", look.content.name()), true);
    if let Some(variant) = stage.scenes.shown().settings().variants.get(stage.variant()) {
        add(NEXT, "N", &variant.name, true);
    }
    add(NEXT, "Space", if look.is_paused { "paused" } else { "pause" }, look.is_paused);
    add(NEXT, "F", if look.is_coarse { "half size" } else { "faster" }, look.is_coarse);
    add(NEXT, "R", "recentre", false);
    if IS_DESKTOP {
        add(NEXT, "P", "screenshot", false);
    }
    job
}
