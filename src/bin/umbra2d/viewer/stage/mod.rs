//! An open scene as it plays: its time, its cameras, its bake and what the keys have changed.

mod history;
mod navigator;
mod scenes;
mod watch;

use std::path::{Path, PathBuf};

use umbra2d::files::{self, FileError};
use umbra2d::glam::{UVec2, Vec2, Vec3};
use umbra2d::{Bake, Camera, Content, Error, Light, LightId, ShadowMode, Shadows, Sight};

use crate::demo::{self, Game, Input, SHOWCASES};
use history::History;
pub(super) use navigator::Navigator;
pub(super) use scenes::{Edit, Item, Scenes};
pub(super) use watch::WATCH_INTERVAL;
use watch::Watch;

/// In points per second.
const PAN_SPEED: f32 = 700.0;
/// In points, so that it looks the same at any zoom.
const MOUSE_LIGHT_RADIUS: f32 = 300.0;
const FADE_SECONDS: f32 = 2.0;
/// Pixels between panes.
const GAP: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    File(PathBuf),
    /// An index of [`SHOWCASES`].
    Showcase(usize),
}

/// How the scene is shown. None of this is ever saved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub content: Content,
    /// Replaces the scene's shadow mode.
    pub mode: Option<ShadowMode>,
    /// Replaces the scene's shadow distance.
    pub distance: Option<Option<f32>>,
    pub is_hard: bool,
    /// Draws a quarter of the pixels, for a slow adapter.
    pub is_coarse: bool,
    pub is_paused: bool,
    pub has_mouse_light: bool,
}

impl Look {
    /// The camera that a pane is drawn with. Its picture is stretched over the pane.
    pub(super) fn drawn(self, camera: Camera) -> Camera {
        if self.is_coarse { Camera { size: (camera.size + 1) / 2, zoom: camera.zoom / 2.0, ..camera } } else { camera }
    }
}

/// A part of the window that shows the scene.
#[derive(Clone, Copy)]
pub(crate) struct Pane {
    pub corner: UVec2,
    pub camera: Camera,
    pub mode: ShadowMode,
}

/// A cross-fade between two variants.
struct Fade {
    from: usize,
    to: usize,
    progress: f32,
}

pub(crate) struct Stage {
    pub origin: Origin,
    pub scenes: Scenes,
    pub history: History,
    pub watch: Watch,
    pub bake: Bake,
    pub look: Look,
    pub navigator: Navigator,
    /// Never empty once it has been laid out.
    pub panes: Vec<Pane>,
    /// Whether the keys walk someone about.
    pub has_player: bool,
    game: Option<Game>,
    fade: Option<Fade>,
    mouse_light: Option<LightId>,
}

impl Stage {
    pub(super) fn open(origin: Origin) -> Result<Self, FileError> {
        let mut watch = Watch::default();
        let (scenes, game, bake) = match &origin {
            Origin::File(path) => (read(path, &mut watch)?, None, files::open_bake(path)),
            Origin::Showcase(index) => {
                let mut loaded = demo::load(&SHOWCASES[*index])?;
                let authored = loaded.scene.clone();
                let game = Game::start(&SHOWCASES[*index], &mut loaded);
                (Scenes::new(authored, loaded), game, Bake::default())
            }
        };
        let has_mouse_light = origin == Origin::Showcase(0) || scenes.shown().lights().len() == 0;
        Ok(Self {
            origin,
            scenes,
            history: History::default(),
            watch,
            bake,
            look: Look { has_mouse_light, ..Look::default() },
            navigator: Navigator::default(),
            panes: Vec::new(),
            has_player: false,
            game,
            fade: None,
            mouse_light: None,
        })
    }

    /// Reads the files again, and goes on at the same place, time and variant. A failure changes nothing.
    pub(super) fn reload(&mut self) -> anyhow::Result<()> {
        let Origin::File(path) = &self.origin else { return Ok(()) };
        let mut scenes = read(path, &mut self.watch)?;
        scenes.shown_mut().set_time(self.scenes.shown().time())?;
        let variant = self.scenes.shown().settings().variants.get(self.variant()).map(|variant| &variant.name);
        if let Some(name) = variant.filter(|&name| scenes.shown().settings().variants.iter().any(|it| it.name == *name))
        {
            scenes.shown_mut().set_variant(name)?;
        }
        let before = self.scenes.authored.settings().shadows;
        (self.scenes, self.history, self.fade, self.mouse_light) = (scenes, History::default(), None, None);
        self.yield_to_shadow_edits(before);
        Ok(())
    }

    /// Drops what keys have chosen for a shadow setting that has since been edited.
    pub(super) fn yield_to_shadow_edits(&mut self, before: Shadows) {
        let now = self.scenes.authored.settings().shadows;
        self.look.mode = self.look.mode.filter(|_| now.mode == before.mode);
        self.look.distance = self.look.distance.filter(|_| now.distance == before.distance);
    }

    /// Watches the pictures that edits have brought in.
    pub(super) fn watch_new_files(&mut self) {
        self.scenes.loaded.files.iter().for_each(|file| self.watch.add(file));
    }

    pub(super) fn name(&self) -> String {
        match &self.origin {
            Origin::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Origin::Showcase(index) => SHOWCASES[*index].title.to_owned(),
        }
    }

    pub(super) fn mode(&self) -> ShadowMode {
        self.look.mode.unwrap_or(self.scenes.authored.settings().shadows.mode)
    }

    pub(super) fn distance(&self) -> Option<f32> {
        self.look.distance.unwrap_or(self.scenes.authored.settings().shadows.distance)
    }

    /// The variant that is shown most, or faded to.
    pub(super) fn variant(&self) -> usize {
        let strongest = self.scenes.shown().variant_weights().max_by(|a, b| a.1.total_cmp(&b.1));
        self.fade.as_ref().map_or(strongest.map_or(0, |(index, _)| index), |fade| fade.to)
    }

    pub(super) fn fade_to(&mut self, to: usize) {
        let turned_back = self.fade.as_ref().filter(|fade| fade.from == to).map(|fade| 1.0 - fade.progress);
        self.fade = Some(Fade { from: self.variant(), to, progress: turned_back.unwrap_or(0.0) });
    }

    /// Whether the next frame would differ with no input.
    pub(super) fn is_moving(&self) -> bool {
        let plays = !self.look.is_paused && (self.game.is_some() || self.scenes.is_animated());
        plays || self.fade.is_some() || !self.bake.is_ready()
    }

    /// Plays `seconds`. `input` walks in the screen's directions.
    pub(super) fn play(&mut self, input: Input, seconds: f32) -> Result<(), Error> {
        let scene = self.scenes.shown_mut();
        let mut followed = None;
        if !self.look.is_paused {
            scene.set_time(scene.time() + f64::from(seconds))?;
            if let Some(game) = &mut self.game {
                let walk = self.navigator.world_step(input.walk).normalize_or_zero();
                followed = game.step(scene, Input { walk, ..input }, seconds)?;
                self.has_player = followed.is_some();
            }
        }
        match followed {
            Some(point) => self.navigator.follow(point, scene.bounds(), input.walk != Vec2::ZERO, seconds),
            None if input.walk != Vec2::ZERO => self.navigator.pan(input.walk * PAN_SPEED * seconds),
            None => {}
        }
        if let Some(Fade { from, to, progress }) = self.fade.take() {
            let progress = (progress + seconds / FADE_SECONDS).min(1.0);
            let name = |index: usize| Some(scene.settings().variants.get(index)?.name.clone());
            if let Some((from_name, to_name)) = name(from).zip(name(to)) {
                scene.blend_variants(&from_name, &to_name, progress * progress * (3.0 - 2.0 * progress))?;
                self.fade = (progress < 1.0).then_some(Fade { from, to, progress });
            }
        }
        Ok(())
    }

    /// Divides a window of `size` pixels into panes.
    pub(super) fn lay_out(&mut self, size: UVec2, pixels_per_point: f32) {
        let only = [self.mode()];
        let modes = self.game.as_ref().map(Game::panes).filter(|modes| !modes.is_empty()).unwrap_or(&only);
        let count = modes.len() as u32;
        let columns = if count > 3 { count.div_ceil(2) } else { count };
        let step = (size + GAP) / UVec2::new(columns, count.div_ceil(columns));
        let size = step.saturating_sub(UVec2::splat(GAP));
        self.navigator.fit(self.scenes.loaded.camera((size.as_vec2() / pixels_per_point).round().as_uvec2()));
        let camera = self.navigator.camera(size, pixels_per_point);
        let corner = |index| UVec2::new(index % columns, index / columns) * step;
        self.panes = (0..).zip(modes).map(|(index, &mode)| Pane { corner: corner(index), camera, mode }).collect();
    }

    /// The world point under a pixel of the window.
    pub(super) fn world_from_pixel(&self, pixel: Vec2) -> Vec2 {
        let pane = self.panes.iter().rfind(|pane| pane.corner.as_vec2().cmple(pixel).all()).unwrap_or(&self.panes[0]);
        pane.camera.world_from_pixel(pixel - pane.corner.as_vec2())
    }

    /// Puts the look into the shown scene, and asks for the bake that the panes need.
    pub(super) fn dress(&mut self, pointer: Option<Vec2>) -> Result<(), Error> {
        self.scenes.set_hard(self.look.is_hard)?;
        self.place_mouse_light(pointer.filter(|_| self.look.has_mouse_light))?;
        // A bake made for this mode serves the others too, but not the other way round.
        let subtractive = self.panes.iter().find(|pane| pane.mode == ShadowMode::Subtractive);
        let (Pane { mode, camera, .. }, distance) = (*subtractive.unwrap_or(&self.panes[0]), self.distance());
        let harden = |sight| if self.look.is_hard { Sight { source_radius: 0.0, ..sight } } else { sight };
        let sight = self.scenes.authored.settings().sight.map(harden);
        let scene = self.scenes.shown_mut();
        scene.edit_settings(|settings| {
            (settings.shadows.mode, settings.shadows.distance, settings.sight) = (mode, distance, sight);
        })?;
        self.bake.stream(scene, &[self.look.drawn(camera)]);
        Ok(())
    }

    fn place_mouse_light(&mut self, position: Option<Vec2>) -> Result<(), Error> {
        let radius = MOUSE_LIGHT_RADIUS / self.navigator.zoom();
        let light = position.map(|position| Light {
            color: Vec3::new(1.0, 0.85, 0.65),
            source_radius: if self.look.is_hard { 0.0 } else { radius / 50.0 },
            ..Light::point(position, radius)
        });
        let scene = self.scenes.shown_mut();
        match (self.mouse_light, light) {
            (Some(id), Some(new)) => scene.edit_light(id, |light| *light = new)?,
            (None, Some(new)) => self.mouse_light = Some(scene.add_light(new)?),
            (Some(id), None) => {
                self.mouse_light = None;
                scene.remove_light(id)?;
            }
            (None, None) => {}
        }
        Ok(())
    }
}

/// Reads a scene, and watches its files and any that it failed on.
fn read(path: &Path, watch: &mut Watch) -> Result<Scenes, FileError> {
    watch.add(path);
    let loaded = files::load(path).inspect_err(|error| watch.add(&error.path))?;
    loaded.files.iter().for_each(|file| watch.add(file));
    Ok(Scenes::new(loaded.scene.clone(), loaded))
}
