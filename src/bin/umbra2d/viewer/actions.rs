//! All that keys and buttons can ask of the viewer.

use std::path::PathBuf;

use anyhow::Context as _;
use umbra2d::{Content, ShadowMode, files};

use super::stage::Navigator;
use super::state::Request;
use super::{Origin, Stage, Viewer};

/// The factor on the shadow distance for one key press.
const DISTANCE_STEP: f32 = 1.2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    NextMode,
    ShorterDistance,
    LongerDistance,
    ToggleHard,
    ToggleCoarse,
    NextView,
    NextVariant,
    ToggleMouseLight,
    TogglePause,
    ResetCamera,
    ToggleKeys,
    ToggleInspector,
    Screenshot,
    DestroyDevice,
    AddLight,
    AddSun,
    AddOccluder,
    Duplicate,
    Delete,
    Undo,
    Redo,
    Bake,
    Save,
    SaveCopy,
    Reload,
    Open(Origin),
    Quit,
}

impl Action {
    /// Whether holding its key does it again.
    pub(super) fn repeats(&self) -> bool {
        matches!(self, Self::ShorterDistance | Self::LongerDistance | Self::Undo | Self::Redo)
    }
}

impl Viewer {
    /// Does it, unless that would lose unsaved edits: then it asks first.
    pub(super) fn act(&mut self, action: Action) {
        if matches!(action, Action::Reload | Action::Open(_) | Action::Quit) && self.stage.history.has_unsaved_edits() {
            self.pending = Some(action);
        } else {
            self.perform(action);
        }
    }

    /// Does it without asking, and returns whether it worked.
    pub(super) fn perform(&mut self, action: Action) -> bool {
        let shadows = self.stage.scenes.authored.settings().shadows;
        let done = self.try_to(action);
        self.stage.yield_to_shadow_edits(shadows);
        self.notices.check(done).is_some()
    }

    fn try_to(&mut self, action: Action) -> anyhow::Result<()> {
        let stage = &mut self.stage;
        match action {
            Action::NextMode => stage.look.mode = Some(after(&ShadowMode::ALL, stage.mode())),
            Action::ShorterDistance => scale_distance(stage, DISTANCE_STEP.recip()),
            Action::LongerDistance => scale_distance(stage, DISTANCE_STEP),
            Action::ToggleHard => stage.look.is_hard ^= true,
            Action::ToggleCoarse => stage.look.is_coarse ^= true,
            Action::NextView => stage.look.content = after(&Content::ALL, stage.look.content),
            Action::NextVariant => match stage.scenes.shown().settings().variants.len() {
                0 | 1 => self.notices.say("This scene has no other variant"),
                count => stage.fade_to((stage.variant() + 1) % count),
            },
            Action::ToggleMouseLight => stage.look.has_mouse_light ^= true,
            Action::TogglePause => stage.look.is_paused ^= true,
            Action::ResetCamera => stage.navigator = Navigator::default(),
            Action::ToggleKeys => self.shows_keys ^= true,
            Action::ToggleInspector => self.inspector.is_open ^= true,
            Action::Screenshot => self.requests.push(Request::Screenshot),
            Action::DestroyDevice => self.requests.push(Request::DestroyDevice),
            Action::AddLight => self.inspector.add_light(stage, self.pointer)?,
            Action::AddSun => self.inspector.add_sun(stage)?,
            Action::AddOccluder => self.inspector.add_occluder(stage, self.pointer)?,
            Action::Duplicate => self.inspector.duplicate(stage)?,
            Action::Delete => self.inspector.delete(stage)?,
            Action::Undo => stage.history.undo(&mut stage.scenes)?,
            Action::Redo => stage.history.redo(&mut stage.scenes)?,
            Action::Bake => self.inspector.baking.start(stage)?,
            Action::Save => self.save()?,
            Action::SaveCopy => self.save_copy()?,
            Action::Reload => self.reload(),
            Action::Open(origin) => {
                self.stage = Stage::open(origin)?;
                (self.inspector.selected, self.is_outdated, self.broken) = (None, false, None);
                self.show_notes();
            }
            Action::Quit => self.has_quit = true,
        }
        Ok(())
    }

    fn save(&mut self) -> anyhow::Result<()> {
        let Stage { scenes, watch, history, origin, .. } = &mut self.stage;
        anyhow::ensure!(scenes.loaded.document.can_save(), "A built-in scene has no file to save to");
        let path = scenes.loaded.document.save(&scenes.authored)?;
        watch.accept(path);
        history.mark_saved();
        *origin = Origin::File(path.to_owned());
        self.notices.say(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Writes the edited scene beside its file, where its relative paths still hold.
    fn save_copy(&mut self) -> anyhow::Result<()> {
        let scenes = &self.stage.scenes;
        let document = Some(&scenes.loaded.document).filter(|document| document.can_save());
        let document = document.context("A built-in scene has no folder to save to")?;
        let path = free_path(|number| {
            let mut name = document.path().file_stem().unwrap_or_default().to_owned();
            name.push(format!("-copy-{number}.toml"));
            document.path().with_file_name(name)
        });
        files::write_atomically(&path, document.text_for(&scenes.authored)?.as_bytes())?;
        self.notices.say(format!("Saved {}", path.display()));
        Ok(())
    }

    fn reload(&mut self) {
        self.is_outdated = false;
        self.inspector.let_go();
        self.broken = self.stage.reload().err().map(|error| error.to_string());
        match &self.broken {
            Some(error) => crate::terminal::tell(format_args!("error: {error}")),
            None => self.notices.say(format!("Reloaded {}", self.stage.name())),
        }
    }
}

/// The first of the paths numbered from 1 that nothing has.
pub(super) fn free_path(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn after<T: Copy + PartialEq>(all: &[T], current: T) -> T {
    all[all.iter().position(|&value| value == current).map_or(0, |index| (index + 1) % all.len())]
}

/// A ring that has grown past the view's corners becomes unlimited, and comes back inside the view.
fn scale_distance(stage: &mut Stage, factor: f32) {
    let Some(camera) = stage.panes.first().map(|pane| pane.camera) else { return };
    let half = camera.size.as_vec2() / camera.zoom / 2.0;
    stage.look.distance = Some(match stage.distance() {
        Some(distance) if factor < 1.0 => Some(distance * factor),
        Some(distance) => Some((distance * factor).max(half.min_element() / 50.0)).filter(|&it| it < half.length()),
        None => (factor < 1.0).then_some(half.min_element() * 0.9),
    });
}
