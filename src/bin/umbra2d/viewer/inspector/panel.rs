//! The side panel: its buttons and tabs.

use egui::{Button, Panel, ScrollArea, Ui};
use umbra2d::Bounds;

use super::form::Form;
use super::{FROM_LEVEL, Inspector, Stage, Timing, length, light, look, occluder, place, settings, tidy, value_of};
use crate::viewer::actions::Action;
use crate::viewer::overlay::WARNING;
use crate::viewer::stage::{Edit, Item, Scenes};
use crate::viewer::window::IS_DESKTOP;

const WIDTH: f32 = 350.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tab {
    #[default]
    Items,
    Scene,
    View,
    Timing,
}

impl Inspector {
    /// Shows the panel if it is open, makes its edits, and returns what its buttons ask for.
    pub(crate) fn panel(&mut self, ui: &mut Ui, stage: &mut Stage, timing: &Timing) -> Vec<Action> {
        let mut actions = Vec::new();
        if !self.is_open {
            return actions;
        }
        // One drag, or all that is typed into one field, is one step to undo.
        let focus = ui.memory(|memory| memory.focused());
        let is_typing_on = focus.is_some() && std::mem::replace(&mut self.focus, focus) == focus;
        if ui.input(|input| {
            input.pointer.any_pressed() || !(input.pointer.any_down() || input.pointer.any_released() || is_typing_on)
        }) && self.drag.is_none()
        {
            stage.history.close_step();
        }
        let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(10);
        Panel::right("inspector").frame(frame).resizable(false).exact_size(WIDTH).show(ui, |ui| {
            self.toolbar(ui, stage, &mut actions);
            if self.tab == Tab::Items {
                self.list(ui, &stage.scenes, &mut actions);
            }
            if let Some(refusal) = &self.refusal {
                Panel::bottom("refusal").show(ui, |ui| ui.colored_label(WARNING, refusal));
            }
            let page = ScrollArea::vertical().id_salt((self.tab as u8, self.selected)).auto_shrink(false);
            let edit = page.show(ui, |ui| ui.push_id(self.selected, |ui| self.page(ui, stage, timing)).inner).inner;
            if let Some(edit) = edit {
                let shadows = stage.scenes.authored.settings().shadows;
                self.refusal = stage.history.edit(&mut stage.scenes, edit).err().map(|error| error.to_string());
                stage.yield_to_shadow_edits(shadows);
                stage.watch_new_files();
            }
        });
        actions
    }

    fn toolbar(&mut self, ui: &mut Ui, stage: &Stage, actions: &mut Vec<Action>) {
        let has_file = stage.scenes.loaded.document.can_save();
        let buttons = [
            ("Save", "Ctrl+S", has_file, Action::Save),
            ("Undo", "Ctrl+Z", stage.history.can_undo(), Action::Undo),
            ("Redo", "Ctrl+Shift+Z", stage.history.can_redo(), Action::Redo),
            (
                "Bake",
                "Ctrl+B: stores the bake beside the file",
                has_file && self.baking.progress().is_none(),
                Action::Bake,
            ),
            ("Screenshot", "P", IS_DESKTOP, Action::Screenshot),
        ];
        button_row(ui, buttons, actions);
        if let Some(progress) = self.baking.progress() {
            ui.add(egui::ProgressBar::new(progress).corner_radius(2).text(format!("Baking: {:.0}%", progress * 100.0)));
        }
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for (tab, name) in
                [(Tab::Items, "Items"), (Tab::Scene, "Scene"), (Tab::View, "View"), (Tab::Timing, "Timing")]
            {
                if ui.selectable_value(&mut self.tab, tab, name).changed() {
                    self.refusal = None;
                }
            }
        });
        ui.separator();
    }

    fn list(&mut self, ui: &mut Ui, scenes: &Scenes, actions: &mut Vec<Action>) {
        let lights = (0..scenes.lights.len()).filter(|&index| scenes.light(index).is_some()).map(Item::Light);
        let occluders = (0..scenes.occluders.len()).filter(|&at| scenes.occluder(at).is_some()).map(Item::Occluder);
        let items: Vec<_> = lights.chain(occluders).collect();
        let selected = self.selected.filter(|item| items.contains(item));
        let buttons = [
            ("+ Light", "Shift+L adds one under the mouse", true, Action::AddLight),
            ("+ Sun", "Lights the whole world", true, Action::AddSun),
            ("+ Occluder", "Shift+O adds one under the mouse", true, Action::AddOccluder),
            ("Copy", "Ctrl+D", selected.is_some(), Action::Duplicate),
            ("Delete", "Delete", selected.is_some_and(|item| scenes.is_editable(item)), Action::Delete),
        ];
        button_row(ui, buttons, actions);
        let title = selected.map_or(format!("Choose one of {}", items.len()), |item| describe(scenes, item));
        let height = ui.spacing().interact_size.y;
        let menu = egui::ComboBox::from_id_salt("items").width(ui.available_width()).height(f32::INFINITY);
        menu.selected_text(title).show_ui(ui, |ui| {
            ScrollArea::vertical().max_height(360.0).show_rows(ui, height, items.len(), |ui, rows| {
                for &item in &items[rows] {
                    if ui.selectable_label(selected == Some(item), describe(scenes, item)).clicked() {
                        self.select(Some(item));
                    }
                }
            });
        });
        ui.separator();
    }

    /// Shows the open tab, and returns the edit that was made in it.
    fn page(&self, ui: &mut Ui, stage: &mut Stage, timing: &Timing) -> Option<Edit> {
        let (unit, size, center) = (stage.navigator.zoom().recip(), length(stage, 40.0), place(stage, None));
        let view = stage.panes[0].camera.bounds();
        let view = Bounds::of([view.min, view.max].map(|corner| corner.map(|value| tidy(stage, value))));
        let (settings, bake_resolution) =
            (stage.scenes.authored.settings().clone(), stage.scenes.authored.bake_resolution());
        let before = match self.tab {
            Tab::Items => self.selected.and_then(|item| value_of(stage, item)),
            Tab::Scene => Some(Edit::Settings(settings.clone())),
            Tab::View | Tab::Timing => None,
        };
        if before.as_ref().and_then(Edit::item).is_some_and(|item| !stage.scenes.is_editable(item)) {
            ui.weak(FROM_LEVEL);
            ui.disable();
        }
        let (mut edit, mut variant) = (before.clone(), stage.variant());
        let form = &mut Form { ui, unit, size, center, loaded: &mut stage.scenes.loaded };
        match (&mut edit, self.tab) {
            (Some(Edit::Light(_, Some(light))), _) => light::edit(form, light, &settings.variants),
            (Some(Edit::Occluder(_, Some(occluder))), _) => occluder::edit(form, occluder),
            (Some(Edit::Settings(settings)), _) => settings::edit(form, settings, view, bake_resolution),
            (_, Tab::Timing) => timing.show(form, stage.bake.memory()),
            (_, Tab::View) => look::edit(form, &mut stage.look, &mut variant, &settings),
            _ => _ = form.ui.weak("Click a light or an occluder in the picture to edit it, and drag it to move it."),
        }
        if variant != stage.variant() {
            stage.fade_to(variant);
        }
        edit.filter(|edit| Some(edit) != before.as_ref())
    }
}

/// Each has a label, a hint, whether it can be used, and what it asks for.
fn button_row<const N: usize>(ui: &mut Ui, buttons: [(&str, &str, bool, Action); N], actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        for (label, hint, is_enabled, action) in buttons {
            if ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(hint).clicked() {
                actions.push(action);
            }
        }
    });
}

fn describe(scenes: &Scenes, item: Item) -> String {
    let at = |point: umbra2d::glam::Vec2| format!("at {:.0}, {:.0}", point.x, point.y);
    let text = match item {
        Item::Light(index) => scenes.light(index).map(|light| {
            let mode = light::MODES.iter().find(|(mode, _)| *mode == light.mode).map_or("", |(_, name)| name);
            let what = if light.is_sun() { "sun".to_owned() } else { format!("light {}", at(light.position)) };
            format!("Light {}: {mode} {what}", index + 1)
        }),
        Item::Occluder(index) => scenes.occluder(index).map(|it| {
            let center = it.shape.bounds().center() + it.offset;
            format!("Occluder {}: {} {}", index + 1, occluder::name(&it.shape), at(center))
        }),
    };
    text.unwrap_or_default()
}
