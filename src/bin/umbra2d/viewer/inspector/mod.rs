//! Selects, moves and edits lights and occluders, and edits the scene's settings.

mod baking;
mod canvas;
mod form;
mod light;
mod look;
mod occluder;
mod panel;
mod settings;
mod timing;

use anyhow::Context as _;
use umbra2d::glam::Vec2;
use umbra2d::{Light, Occluder};

use super::Stage;
use super::stage::{Edit, Item};
use baking::Baking;
use canvas::Drag;
use panel::Tab;
pub(super) use timing::Timing;

#[derive(Default)]
pub(crate) struct Inspector {
    pub is_open: bool,
    pub selected: Option<Item>,
    pub baking: Baking,
    tab: Tab,
    drag: Option<Drag>,
    /// Why the last edit in the panel was refused.
    refusal: Option<String>,
    /// The field that had the keyboard in the last frame.
    focus: Option<egui::Id>,
}

impl Inspector {
    /// Adds it at `position`, or in the middle of the view.
    pub(super) fn add_light(&mut self, stage: &mut Stage, position: Option<Vec2>) -> anyhow::Result<()> {
        let light = Light::point(place(stage, position), length(stage, 250.0));
        let light = Light { source_radius: length(stage, 6.0), ..light };
        self.add(stage, Edit::Light(stage.scenes.lights.len(), Some(light)))
    }

    pub(super) fn add_sun(&mut self, stage: &mut Stage) -> anyhow::Result<()> {
        let sun = Light { intensity: 0.5, ..Light::sun(45.0, 30.0) };
        self.add(stage, Edit::Light(stage.scenes.lights.len(), Some(sun)))
    }

    pub(super) fn add_occluder(&mut self, stage: &mut Stage, position: Option<Vec2>) -> anyhow::Result<()> {
        let half = Vec2::splat(length(stage, 24.0));
        let occluder = Occluder::rect(place(stage, position) - half, 2.0 * half);
        self.add(stage, Edit::Occluder(stage.scenes.occluders.len(), Some(occluder)))
    }

    pub(super) fn duplicate(&mut self, stage: &mut Stage) -> anyhow::Result<()> {
        let Some(original) = self.selection().and_then(|item| value_of(stage, item)) else { return Ok(()) };
        let copy = match canvas::moved(&original, Vec2::splat(24.0 / stage.navigator.zoom()), stage) {
            Edit::Light(_, light) => Edit::Light(stage.scenes.lights.len(), light),
            Edit::Occluder(_, occluder) => Edit::Occluder(stage.scenes.occluders.len(), occluder),
            Edit::Settings(_) => return Ok(()),
        };
        self.add(stage, copy)
    }

    pub(super) fn delete(&mut self, stage: &mut Stage) -> anyhow::Result<()> {
        let Some(item) = self.selection().filter(|&item| value_of(stage, item).is_some()) else { return Ok(()) };
        let edit = match Some(item).filter(|&item| stage.scenes.is_editable(item)).context(FROM_LEVEL)? {
            Item::Light(index) => Edit::Light(index, None),
            Item::Occluder(index) => Edit::Occluder(index, None),
        };
        self.drag = None;
        make_step(stage, edit)
    }

    /// Keys must not act on a selection that is not shown.
    fn selection(&self) -> Option<Item> {
        self.selected.filter(|_| self.is_open)
    }

    fn select(&mut self, item: Option<Item>) {
        (self.selected, self.refusal) = (item, None);
        if item.is_some() {
            (self.is_open, self.tab) = (true, Tab::Items);
        }
    }

    fn add(&mut self, stage: &mut Stage, edit: Edit) -> anyhow::Result<()> {
        let item = edit.item();
        make_step(stage, edit)?;
        self.select(item);
        Ok(())
    }
}

const FROM_LEVEL: &str = "This comes from the level, and is changed in the level's editor.";

/// The edit that would leave `item` as it is, unless it has been deleted.
fn value_of(stage: &Stage, item: Item) -> Option<Edit> {
    Some(match item {
        Item::Light(index) => Edit::Light(index, Some(stage.scenes.light(index)?.clone())),
        Item::Occluder(index) => Edit::Occluder(index, Some(stage.scenes.occluder(index)?.clone())),
    })
}

/// Makes an edit that is undone by itself.
fn make_step(stage: &mut Stage, edit: Edit) -> anyhow::Result<()> {
    stage.history.close_step();
    stage.history.edit(&mut stage.scenes, edit)?;
    stage.history.close_step();
    Ok(())
}

/// Rounds to a power of ten of about a point on the screen, so that files get short numbers.
fn tidy(stage: &Stage, value: f32) -> f32 {
    let per_unit = 10f64.powf(f64::from(stage.navigator.zoom()).log10().round());
    ((f64::from(value) * per_unit).round() / per_unit) as f32
}

/// The world length that takes about `points` on the screen.
fn length(stage: &Stage, points: f32) -> f32 {
    tidy(stage, points / stage.navigator.zoom())
}

fn place(stage: &Stage, position: Option<Vec2>) -> Vec2 {
    position.or(stage.panes.first().map(|pane| pane.camera.center)).unwrap_or_default().map(|it| tidy(stage, it))
}
