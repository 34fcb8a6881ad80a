//! What the mouse does in the picture: pan, zoom and drag.

use egui::{Event, PointerButton, Pos2, Response, Ui};
use umbra2d::Error;
use umbra2d::glam::Vec2;

use super::Stage;
use super::inspector::Inspector;

/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f32 = 200.0;

#[derive(Default)]
pub(crate) struct Mouse {
    /// Where the pointer last was, while it pans.
    panning: Option<Pos2>,
}

impl Mouse {
    pub(super) fn read(
        &mut self,
        ui: &Ui,
        canvas: &Response,
        stage: &mut Stage,
        inspector: &mut Inspector,
    ) -> Result<(), Error> {
        // Event by event, because a slow frame may hold a whole drag.
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, .. } if is_on_picture(ui, canvas, pos) => {
                    let picks = inspector.is_open && button == PointerButton::Primary;
                    let holds_item = picks && inspector.grab(world_at(ui, stage, pos), stage);
                    self.panning = (!holds_item).then_some(pos);
                }
                Event::PointerButton { .. } | Event::WindowFocused(false) => {
                    self.panning = None;
                    inspector.let_go();
                }
                Event::PointerMoved(position) => match &mut self.panning {
                    Some(last) => {
                        let step = std::mem::replace(last, position) - position;
                        stage.navigator.pan(Vec2::new(step.x, step.y));
                    }
                    None => inspector.drag_to(world_at(ui, stage, position), stage)?,
                },
                _ => {}
            }
        }
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_TO_DOUBLE).exp2());
        if let Some(position) = canvas.hover_pos().filter(|_| factor != 1.0) {
            stage.navigator.zoom_about(world_at(ui, stage, position), factor);
        }
        Ok(())
    }
}

pub(super) fn world_at(ui: &Ui, stage: &Stage, position: Pos2) -> Vec2 {
    stage.world_from_pixel(Vec2::new(position.x, position.y) * ui.pixels_per_point())
}

fn is_on_picture(ui: &Ui, canvas: &Response, position: Pos2) -> bool {
    canvas.rect.contains(position)
        && ui.layer_id_at(position).is_none_or(|layer| layer == ui.layer_id())
        && ui.memory(|memory| memory.top_modal_layer().is_none())
}
