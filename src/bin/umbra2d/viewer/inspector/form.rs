//! Rows of a label and the fields that edit one value. A value changes only when its field is used.

use std::mem::discriminant;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{CollapsingHeader, ComboBox, DragValue, Label, TextEdit, Ui, vec2};
use umbra2d::files::Loaded;
use umbra2d::glam::{Vec2, Vec3};
use umbra2d::{Bounds, Image, Layers, Motion, Orbit, Path, limits};

use crate::viewer::overlay::WARNING;

const LABEL_WIDTH: f32 = 104.0;
const ANY: RangeInclusive<f32> = -limits::COORDINATE..=limits::COORDINATE;

pub(crate) struct Form<'a> {
    pub ui: &'a mut Ui,
    /// World units per point on the screen, which sets how fast lengths are dragged.
    pub unit: f32,
    /// A length and a place to start new values from.
    pub size: f32,
    pub center: Vec2,
    /// Reads the pictures that are typed in.
    pub loaded: &'a mut Loaded,
}

impl Form<'_> {
    pub(super) fn row<R>(&mut self, label: &str, fields: impl FnOnce(&mut Ui) -> R) -> R {
        let row = |ui: &mut Ui| {
            let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(size, *ui.layout(), |ui| {
                ui.set_min_size(size);
                ui.add(Label::new(label).truncate());
            });
            fields(ui)
        };
        self.ui.push_id(label, |ui| ui.horizontal(row).inner).inner
    }

    pub(super) fn section(&mut self, title: &str, is_open: bool, rows: impl FnOnce(&mut Form<'_>)) {
        let Self { ui, unit, size, center, loaded } = self;
        let nested = |ui: &mut Ui| rows(&mut Form { ui, unit: *unit, size: *size, center: *center, loaded });
        CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(is_open).show_unindented(ui, nested);
    }

    /// Indented rows that belong to the one above.
    pub(super) fn under(&mut self, label: &str, rows: impl FnOnce(&mut Form<'_>)) {
        let Self { ui, unit, size, center, loaded } = self;
        ui.indent(label, |ui| rows(&mut Form { ui, unit: *unit, size: *size, center: *center, loaded }));
    }

    pub(super) fn number<T: Numeric>(&mut self, label: &str, value: &mut T, speed: f32, range: RangeInclusive<T>) {
        self.row(label, |ui| drag(ui, value, speed, range));
    }

    pub(super) fn length(&mut self, label: &str, value: &mut f32) {
        self.number(label, value, self.unit / 2.0, 0.0..=limits::COORDINATE);
    }

    pub(super) fn signed(&mut self, label: &str, value: &mut f32, speed: f32) {
        self.number(label, value, speed, ANY);
    }

    pub(super) fn share(&mut self, label: &str, value: &mut f32) {
        self.number(label, value, 0.005, 0.0..=1.0);
    }

    pub(super) fn brightness(&mut self, label: &str, value: &mut f32) {
        self.number(label, value, 0.01, 0.0..=limits::BRIGHTNESS);
    }

    pub(super) fn flag(&mut self, label: &str, value: &mut bool) {
        self.row(label, |ui| ui.checkbox(value, ""));
    }

    pub(super) fn pair(&mut self, label: &str, value: &mut Vec2, speed: f32) {
        self.row(label, |ui| drag_pair(ui, value, speed));
    }

    pub(super) fn point(&mut self, label: &str, value: &mut Vec2) {
        self.pair(label, value, self.unit);
    }

    pub(super) fn area(&mut self, value: &mut Bounds) {
        let (mut corner, mut size) = (value.min, value.size());
        self.point("corner", &mut corner);
        self.point("size", &mut size);
        if (corner, size) != (value.min, value.size()) {
            *value = Bounds::new(corner, size);
        }
    }

    /// Linear RGB, each up to `most`.
    pub(super) fn color(&mut self, label: &str, value: &mut Vec3, most: f32) {
        self.row(label, |ui| {
            let peak = value.max_element().max(1.0);
            let mut picked = (*value / peak).to_array();
            if ui.color_edit_button_rgb(&mut picked).changed() {
                *value = Vec3::from(picked)
                    .map(|part| (part * peak * 1e4).round() / 1e4)
                    .clamp(Vec3::ZERO, Vec3::splat(most));
            }
            ui.spacing_mut().item_spacing.x = 2.0;
            value.as_mut().iter_mut().for_each(|part| drag(ui, part, 0.004, 0.0..=most));
        });
    }

    pub(super) fn choice<T: Copy + PartialEq>(&mut self, label: &str, value: &mut T, all: &[(T, &str)]) {
        self.row(label, |ui| {
            let current = all.iter().find(|(choice, _)| choice == value).map_or("", |(_, name)| name);
            ComboBox::from_id_salt("choice").width(150.0).selected_text(current).show_ui(ui, |ui| {
                all.iter().for_each(|&(choice, name)| _ = ui.selectable_value(value, choice, name));
            });
        });
    }

    /// Chooses among the cases of an enum. A new case starts as its value in `kinds`.
    pub(super) fn kind<T: Clone>(&mut self, label: &str, value: &mut T, kinds: &[(T, &str)]) {
        let mut case = discriminant(value);
        self.choice(
            label,
            &mut case,
            &kinds.iter().map(|(kind, name)| (discriminant(kind), *name)).collect::<Vec<_>>(),
        );
        if let Some((new, _)) = kinds.iter().find(|(kind, _)| discriminant(kind) == case && case != discriminant(value))
        {
            *value = new.clone();
        }
    }

    /// A checkbox, and under it the rows for the value if there is one.
    pub(super) fn optional<T>(
        &mut self,
        label: &str,
        value: &mut Option<T>,
        new: T,
        rows: impl FnOnce(&mut Form<'_>, &mut T),
    ) {
        self.row(label, |ui| toggle(ui, value, new));
        if let Some(value) = value {
            self.under(label, |form| rows(form, value));
        }
    }

    /// A checkbox with a number beside it, or what it means to have none.
    pub(super) fn optional_number<T: Numeric>(&mut self, label: &str, value: &mut Option<T>, new: T, none: &str) {
        let speed = if T::INTEGRAL { 0.25 } else { self.unit / 2.0 };
        self.row(label, |ui| {
            toggle(ui, value, new);
            match value {
                Some(value) => drag(ui, value, speed, T::from_f64(0.0)..=T::MAX),
                None => _ = ui.weak(none),
            }
        });
    }

    pub(super) fn layers(&mut self, label: &str, value: &mut Layers) {
        let members: Vec<_> = (0..32).filter(|&layer| value.contains(layer)).map(|layer| layer.to_string()).collect();
        let summary = match members.len() {
            0 => "none".to_owned(),
            1..=6 => members.join(", "),
            32 => "all".to_owned(),
            count => format!("{count} layers"),
        };
        let choose = |ui: &mut Ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(value, Layers::ALL, "all");
                ui.selectable_value(value, Layers::NONE, "none");
            });
            egui::Grid::new("layers").min_col_width(22.0).spacing([2.0, 2.0]).show(ui, |ui| {
                for layer in 0..32 {
                    value.0 ^=
                        u32::from(ui.selectable_label(value.contains(layer), layer.to_string()).clicked()) << layer;
                    if layer % 8 == 7 {
                        ui.end_row();
                    }
                }
            });
        };
        let menu = ComboBox::from_id_salt("layers").close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        self.row(label, |ui| menu.width(150.0).selected_text(summary).show_ui(ui, choose));
    }

    /// A list of at least `fewest` points.
    pub(super) fn points(&mut self, label: &str, points: &mut Vec<Vec2>, fewest: usize) {
        self.row(label, |ui| ui.weak(format!("{} points", points.len())));
        let (unit, count, mut inserted, mut removed) = (self.unit, points.len(), None, None);
        self.ui.indent(label, |ui| {
            let list = egui::ScrollArea::vertical().max_height(130.0).auto_shrink([false, true]);
            list.show_rows(ui, ui.spacing().interact_size.y, count, |ui, shown| {
                for index in shown {
                    ui.horizontal(|ui| {
                        drag_pair(ui, &mut points[index], unit);
                        if ui.small_button("+").on_hover_text("Add a point after this").clicked() {
                            inserted = Some(index);
                        }
                        if count > fewest && ui.small_button("×").on_hover_text("Remove this point").clicked() {
                            removed = Some(index);
                        }
                    });
                }
            });
        });
        if let Some(index) = inserted {
            points.insert(index + 1, points[index].midpoint(points[(index + 1) % count]));
        } else if let Some(index) = removed {
            points.remove(index);
        }
    }

    /// The path of a picture, from the scene file. Returns a new choice once it is entered: `None` for no picture.
    pub(super) fn image(&mut self, label: &str, current: Option<&Image>) -> Option<Option<Image>> {
        let known = current.and_then(|image| self.loaded.document.image_path(image)).unwrap_or_default().to_owned();
        let id = self.ui.scope_id().with((label, "path", &known));
        let (mut typed, mut error) = self.ui.data(|data| data.get_temp(id)).unwrap_or((known.clone(), String::new()));
        let field = self.row(label, |ui| ui.add(TextEdit::singleline(&mut typed).hint_text("path of a picture")));
        let mut chosen = None;
        if field.lost_focus() {
            error.clear();
            if typed != known {
                let read = Some(typed.trim()).filter(|path| !path.is_empty()).map(|path| self.loaded.read_image(path));
                chosen = read.transpose().map_err(|cause| error = cause.to_string()).ok();
            }
        }
        if !error.is_empty() {
            self.ui.colored_label(WARNING, &error);
        }
        self.ui.data_mut(|data| match chosen {
            Some(_) => data.remove::<(String, String)>(id),
            None => _ = data.insert_temp(id, (typed, error)),
        });
        chosen
    }

    pub(super) fn motion(&mut self, motion: &mut Motion) {
        self.section("Motion", !motion.is_still(), |form| {
            form.signed("spin", &mut motion.spin, 0.5);
            let orbit = Orbit { radius: form.size, period: 4.0, phase: 0.0 };
            form.optional("orbit", &mut motion.orbit, orbit, |form, orbit| {
                form.length("radius", &mut orbit.radius);
                form.signed("period", &mut orbit.period, 0.02);
                form.signed("phase", &mut orbit.phase, 0.005);
            });
            let path = Path { points: vec![Vec2::ZERO, Vec2::X * 2.0 * form.size], period: 4.0, phase: 0.0 };
            form.optional("path", &mut motion.path, path, |form, path| {
                form.points("points", &mut path.points, 2);
                form.signed("period", &mut path.period, 0.02);
                form.signed("phase", &mut path.phase, 0.005);
            });
        });
    }
}

fn drag<T: Numeric>(ui: &mut Ui, value: &mut T, speed: f32, range: RangeInclusive<T>) {
    let mut shown = *value;
    if ui.add(DragValue::new(&mut shown).speed(speed).range(range).clamp_existing_to_range(false)).changed() {
        *value = shown;
    }
}

fn drag_pair(ui: &mut Ui, value: &mut Vec2, speed: f32) {
    ui.spacing_mut().interact_size.x = 56.0;
    value.as_mut().iter_mut().for_each(|part| drag(ui, part, speed, ANY));
}

fn toggle<T>(ui: &mut Ui, value: &mut Option<T>, new: T) {
    if ui.checkbox(&mut value.is_some(), "").changed() {
        *value = value.is_none().then_some(new);
    }
}
