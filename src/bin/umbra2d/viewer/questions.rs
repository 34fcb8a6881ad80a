//! What the viewer asks before edits could be lost.

use egui::{Align2, Area, Frame, Id, Key, Modal, RichText, Ui};

use super::Viewer;
use super::actions::Action;
use super::overlay::WARNING;

/// `takes_keys` is false in the frame whose key press raised the question.
pub(super) fn ask(ui: &Ui, viewer: &mut Viewer, takes_keys: bool) {
    if let Some(action) = viewer.pending.take() {
        about_unsaved_edits(ui, viewer, action, takes_keys);
    } else if viewer.is_outdated || viewer.broken.is_some() {
        Area::new(Id::unique("files")).anchor(Align2::LEFT_TOP, [12.0, 12.0]).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| about_changed_files(ui, viewer));
        });
    }
}

fn about_changed_files(ui: &mut Ui, viewer: &mut Viewer) {
    ui.set_max_width(480.0);
    if viewer.is_outdated {
        ui.label(format!(
            "{} or one of its files has changed on disk, and you have unsaved edits.",
            viewer.stage.name()
        ));
        if ui.button("Reload…").clicked() {
            viewer.act(Action::Reload);
        }
    } else if let Some(error) = &viewer.broken {
        ui.label(RichText::new(error).color(WARNING));
        ui.weak("The last good scene stays until this is put right.");
    }
}

fn about_unsaved_edits(ui: &Ui, viewer: &mut Viewer, action: Action, takes_keys: bool) {
    let document = &viewer.stage.scenes.loaded.document;
    // Only a change that the watch has seen is worth reading the file for. `save` itself looks in any case.
    let is_taken = (viewer.is_outdated || viewer.broken.is_some()) && document.changed_on_disk();
    let save = document.can_save().then_some(if is_taken {
        ("Save a copy (S)", Action::SaveCopy)
    } else {
        ("Save (S)", Action::Save)
    });
    let is_chosen = |ui: &mut Ui, label: &str, key| {
        ui.button(label).clicked() || (takes_keys && ui.input(|input| is_fresh_press(&input.events, key)))
    };
    Modal::new(Id::unique("unsaved")).frame(Frame::popup(ui.style()).inner_margin(16)).show(ui.ctx(), |ui| {
        ui.set_width(340.0);
        ui.heading("Unsaved edits");
        ui.label(match (&save, is_taken) {
            (None, _) => "This scene is built in, so its edits cannot be saved.".to_owned(),
            (_, true) => format!("{} has changed on disk, so your edits go to a new file.", viewer.stage.name()),
            (_, false) => format!("Save your edits to {} first?", viewer.stage.name()),
        });
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            let is_saved = save.is_some_and(|(label, save)| is_chosen(ui, label, Key::S) && viewer.perform(save));
            if is_chosen(ui, "Discard (D)", Key::D) || is_saved {
                viewer.perform(action);
            } else if !is_chosen(ui, "Cancel (Esc)", Key::Escape) {
                viewer.pending = Some(action);
            }
        });
    });
}

/// S and D also pan, so a key that is still held from that must not answer.
fn is_fresh_press(events: &[egui::Event], wanted: Key) -> bool {
    events
        .iter()
        .any(|event| matches!(event, egui::Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted))
}
