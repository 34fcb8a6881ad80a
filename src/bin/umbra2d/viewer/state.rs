//! The viewer's state, and what it does with one frame's input.

use egui::{Sense, Ui};
use umbra2d::glam::{UVec2, Vec2};

use super::actions::Action;
use super::inspector::{Inspector, Timing};
use super::keys::Keys;
use super::mouse::{Mouse, world_at};
use super::notices::Notices;
use super::stage::WATCH_INTERVAL;
use super::{Stage, overlay, questions};
use crate::demo::Input;

/// A frame that takes more seconds than this slows time down, so that nothing jumps.
const LONGEST_STEP: f32 = 0.25;

/// Everything that outlives a graphics device.
pub(crate) struct Viewer {
    pub stage: Stage,
    pub inspector: Inspector,
    pub timing: Timing,
    pub notices: Notices,
    pub shows_keys: bool,
    /// The world point under the mouse, while that is over the picture.
    pub pointer: Option<Vec2>,
    /// Waits for an answer about unsaved edits.
    pub pending: Option<Action>,
    /// The files have changed, but reloading would lose edits.
    pub is_outdated: bool,
    /// Why the last reload failed.
    pub broken: Option<String>,
    pub requests: Vec<Request>,
    pub has_quit: bool,
    keys: Keys,
    mouse: Mouse,
    /// Whether a field or a menu had the keyboard, so that the Escape that leaves it does not quit.
    was_typing: bool,
}

/// Work for whoever holds the device.
pub(crate) enum Request {
    Screenshot,
    DestroyDevice,
}

impl Drop for Viewer {
    /// Covers a panic, which unwinds past the event loop's `exiting` callback.
    fn drop(&mut self) {
        self.quit_with_recovery_copy();
    }
}

impl Viewer {
    pub(super) fn new(stage: Stage) -> Self {
        let mut viewer = Self {
            stage,
            inspector: Inspector::default(),
            timing: Timing::default(),
            notices: Notices::default(),
            shows_keys: true,
            pointer: None,
            pending: None,
            is_outdated: false,
            broken: None,
            requests: Vec::new(),
            has_quit: false,
            keys: Keys::default(),
            mouse: Mouse::default(),
            was_typing: false,
        };
        viewer.show_notes();
        viewer
    }

    /// Quits without a prompt. Edits that the user has neither saved nor discarded are written to a copy, once.
    pub(super) fn quit_with_recovery_copy(&mut self) {
        if !std::mem::replace(&mut self.has_quit, true) && self.stage.history.has_unsaved_edits() {
            self.act(Action::SaveCopy);
        }
    }

    pub(super) fn title(&self) -> String {
        format!("{}{} - umbra2d", self.stage.name(), if self.stage.history.has_unsaved_edits() { "*" } else { "" })
    }

    pub(super) fn show_notes(&mut self) {
        self.stage.scenes.loaded.notes.iter().for_each(|note| self.notices.say(note));
    }

    /// Takes the input, plays the scene and builds the interface, for a window of `size` pixels.
    pub(super) fn run(&mut self, ui: &mut Ui, size: UVec2) {
        // egui may go over a frame again to settle its layout.
        let is_first_pass = ui.ctx().current_pass_index() == 0;
        let pixels_per_point = ui.pixels_per_point();
        if is_first_pass {
            self.timing.begin_frame();
        }
        self.stage.lay_out(size, pixels_per_point);

        let was_asking = self.pending.is_some();
        let (mut input, mut actions) = ui.input(|input| self.keys.read(&input.events));
        if self.was_typing || was_asking {
            self.keys.release();
            input = Input::default();
            actions.retain(|action| *action == Action::Save && !was_asking);
        }
        actions.extend(self.inspector.panel(ui, &mut self.stage, &self.timing));
        let canvas = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
        let used = self.mouse.read(ui, &canvas, &mut self.stage, &mut self.inspector);
        self.notices.check(used);
        questions::ask(ui, self, was_asking);
        actions.into_iter().for_each(|action| self.act(action));
        self.follow_files();

        if is_first_pass {
            self.timing.lap("interface");
            // A scene that was just opened has no camera yet.
            self.stage.lay_out(size, pixels_per_point);
            let played = self.stage.play(input, ui.input(|input| input.stable_dt.min(LONGEST_STEP)));
            self.notices.check(played);
            self.timing.lap("scene");
        }
        self.stage.lay_out(size, pixels_per_point);
        self.pointer = canvas.hover_pos().map(|position| world_at(ui, &self.stage, position));
        let dressed = self.stage.dress(self.pointer);
        self.notices.check(dressed);
        self.timing.lap("bake");

        self.inspector.mark(&ui.painter_at(canvas.rect), &self.stage, self.pointer);
        overlay::draw(&ui.painter_at(canvas.rect), self);
        self.was_typing = ui.egui_wants_keyboard_input() || egui::Popup::is_any_open(ui.ctx());
        if self.stage.is_moving() || input.walk != Vec2::ZERO {
            ui.request_repaint();
        } else {
            ui.request_repaint_after(WATCH_INTERVAL);
        }
    }

    fn follow_files(&mut self) {
        self.is_outdated |= self.stage.watch.has_changed();
        if self.is_outdated && !self.stage.history.has_unsaved_edits() {
            self.perform(Action::Reload);
        }
        self.stage.bake.take_notes().iter().for_each(|note| self.notices.say(note));
        self.inspector.baking.finish(&mut self.notices);
    }
}
