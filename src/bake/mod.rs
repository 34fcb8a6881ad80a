//! Lightmaps and shadowmasks, baked on the CPU in pages as cameras need them.
//!
//! The `ledger` turns a scene's changes into damage, which hides pages on the `shelf`, and into edits for
//! the `stage`. The `baker` owns that copy of the scene, so it can make pages on another thread: it gives
//! out `channels`, traces masks and direct light, and adds `bounce` light.

mod baker;
mod bounce;
mod canvas;
mod channels;
mod fixture;
mod flat;
mod grid;
mod ledger;
mod page;
mod probes;
mod reach;
mod sample;
mod shelf;
mod stage;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::JoinHandle;

use glam::{IVec2, Vec3};

use crate::geometry::{Bounds, cells};
use crate::scene::{Camera, EmitterId, Falloff, Layers, Light, LightId, LightMode, Scene, ShadowMode};
use baker::{Baker, Batch, Extras};
pub use flat::bake;
pub(crate) use grid::{Layout, PAGE_SIDE, PAGE_TEXELS, PageGrid, PageKey};
use ledger::{Damage, Ledger};
pub(crate) use page::{MixedLight, Page, PageStore};
pub(crate) use probes::PROBE_SPACING;
use shelf::{Shelf, Trust};
#[cfg(feature = "files")]
pub(crate) use {
    page::{Lightmaps, Masks},
    probes::PROBE_OFFSET,
};

/// Pages of level 0 that [`Bake::stream`] hands to its thread at a time.
const STREAM_BATCH: usize = 32;
/// Half floats up to this have steps of at most half a level of 8-bit light.
const BRIGHTEST_SUBTRACTED: f32 = 4.0;

/// A scene's baked light and static shadows, for the places that cameras look at.
///
/// Call [`update`](Self::update) or [`stream`](Self::stream) before each frame. Both cost next to
/// nothing unless a camera has reached new ground or something static has changed, and then redo
/// only what that can affect.
///
/// ```
/// use umbra2d::glam::{uvec2, vec2};
/// use umbra2d::{Bake, Camera, Light, LightMode, Scene};
///
/// let mut scene = Scene::default();
/// let torch = scene.add_light(Light { mode: LightMode::Mixed, ..Light::point(vec2(0.0, 0.0), 100.0) })?;
/// let mut bake = Bake::default();
/// bake.update(&scene, &[Camera::new(uvec2(320, 180), vec2(0.0, 0.0))]);
/// assert_eq!(bake.channel(torch), 0);
/// # Ok::<(), umbra2d::Error>(())
/// ```
pub struct Bake {
    ledger: Ledger,
    shelf: Shelf,
    /// Away while `job` runs.
    baker: Option<Box<Baker>>,
    job: Option<Job>,
    store: Option<Arc<dyn PageStore>>,
    traced: Arc<AtomicUsize>,
    extras: Extras,
    always_slopes: bool,
    /// Set once a view with a host's normals has drawn this bake.
    has_host_normals: AtomicBool,
    budget: usize,
    /// Those of the last cameras, finest first.
    grids: Vec<PageGrid>,
    /// How many pages the cameras see, and how many of those are ready.
    seen: usize,
    ready: usize,
}

type Pages = Vec<(PageKey, Page)>;

/// A batch that another thread is baking.
struct Job {
    thread: JoinHandle<(Box<Baker>, Pages)>,
    /// What has been edited since it left.
    damage: Damage,
}

impl Default for Bake {
    fn default() -> Self {
        Self {
            ledger: Ledger::default(),
            shelf: Shelf::default(),
            baker: None,
            job: None,
            store: None,
            traced: Arc::default(),
            extras: Extras::default(),
            always_slopes: false,
            has_host_normals: AtomicBool::new(false),
            budget: Self::DEFAULT_BUDGET,
            grids: Vec::new(),
            seen: 0,
            ready: 0,
        }
    }
}

impl std::fmt::Debug for Bake {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Bake({} of {} pages ready, {} bytes)", self.ready, self.seen, self.memory())
    }
}

impl Bake {
    /// The bytes of pages that are kept unless [`set_budget`](Self::set_budget) says otherwise.
    pub const DEFAULT_BUDGET: usize = 128 << 20;

    /// Bakes or loads all that `cameras` see, and returns when it is ready.
    pub fn update(&mut self, scene: &Scene, cameras: &[Camera]) {
        self.finish_job();
        self.follow(scene);
        let missing = self.survey(cameras, false);
        self.bake_now(missing);
        self.ready = self.seen;
        self.shelf.evict(self.budget);
    }

    /// Like [`update`](Self::update), but returns at once: another thread bakes or loads what
    /// `cameras` see and a ring of pages round it, and later calls take the results in. Until
    /// then those lights are drawn live. On WebAssembly each call makes one page instead.
    pub fn stream(&mut self, scene: &Scene, cameras: &[Camera]) {
        if self.job.as_ref().is_some_and(|job| job.thread.is_finished()) {
            self.finish_job();
        }
        self.follow(scene);
        let mut missing = self.survey(cameras, true);
        self.shelf.evict(self.budget);
        let Some(&(level, _)) = missing.first().filter(|_| self.job.is_none()) else { return };
        if cfg!(target_family = "wasm") {
            missing.truncate(1);
            return self.bake_now(missing);
        }
        missing.truncate((STREAM_BATCH >> level.min(3)).max(4));
        let (mut baker, batch) = (self.baker.take().unwrap_or_default(), self.batch(missing));
        let thread = std::thread::spawn(move || {
            let pages = baker.run(batch);
            (baker, pages)
        });
        self.job = Some(Job { thread, damage: Damage::default() });
    }

    /// Whether all that the cameras saw at the last call was ready.
    pub fn is_ready(&self) -> bool {
        self.ready == self.seen
    }

    /// The share of what the cameras saw at the last call that was ready, 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.is_ready() { 1.0 } else { self.ready as f32 / self.seen as f32 }
    }

    /// The bytes of pages in memory.
    pub fn memory(&self) -> usize {
        self.shelf.bytes
    }

    /// How many times light has been traced for a page. Pages that were loaded or kept do not count.
    pub fn pages_baked(&self) -> usize {
        self.traced.load(Ordering::Relaxed)
    }

    /// The stored files that have been found damaged since the last call, each with the cause.
    /// Their pages were baked in memory.
    pub fn take_notes(&self) -> Vec<String> {
        self.store.as_ref().map(|store| store.take_notes()).unwrap_or_default()
    }

    /// Sets the bytes of pages to keep. Those longest out of view go first; those in view always stay.
    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    /// Bakes the direction of light even if no material has a normal map, for a host's own shaders.
    pub fn set_slopes(&mut self, always: bool) {
        self.always_slopes = always;
    }

    /// Makes the next update bake slopes, for a view that has a host's normals.
    pub(crate) fn request_slopes(&self) {
        self.has_host_normals.store(true, Ordering::Relaxed);
    }

    /// A mixed light's shadowmask channel: 0 to 3 are red, green, blue and alpha, and higher ones
    /// lie in further layers. An area light has one for each of its parts; this is the lowest.
    ///
    /// It is -1 for any other light, and for one that no camera has come near yet.
    pub fn channel(&self, light: LightId) -> i32 {
        let parts = (0..EmitterId::MOST_PARTS).filter_map(|part| self.mixed(EmitterId { light, part }));
        parts.map(|mixed| mixed.channel.into()).min().unwrap_or(-1)
    }

    /// Whether it has seen the scene's latest static edits. If not, nothing in it may be drawn.
    pub(crate) fn is_current(&self, scene: &Scene) -> bool {
        let lacks_direct = scene.settings().shadows.mode == ShadowMode::Subtractive && !self.extras.direct;
        self.ledger.revision == scene.static_log.revision() && !lacks_direct
    }

    /// Changes whenever any page or mixed light does. No other bake with content has the same.
    pub(crate) fn revision(&self) -> u64 {
        self.shelf.revision
    }

    /// Whether the scene has nothing to bake. There are then no pages.
    pub(crate) fn is_empty(&self) -> bool {
        self.ledger.is_empty()
    }

    /// The pages that `camera` is drawn from.
    pub(crate) fn grid(&self, camera: &Camera) -> PageGrid {
        self.layout().grid_for(camera)
    }

    pub(crate) fn layout(&self) -> Layout {
        self.ledger.recipe.layout
    }

    /// A page, if it is ready.
    pub(crate) fn page(&self, level: u8, at: IVec2) -> Option<&Page> {
        self.shelf.page((level, at))
    }

    /// A mixed emitter's channel and fan. Every one whose radius reaches a ready page has them.
    pub(crate) fn mixed(&self, id: EmitterId) -> Option<&MixedLight> {
        self.shelf.mixed(id)
    }

    /// Whether [`Page::mixed_direct`] holds this light. Taking a light out of a lightmap again leaves
    /// nothing behind only if it is smooth, and not so bright that half floats lose its last levels.
    pub(crate) fn is_subtracted(light: &Light) -> bool {
        let is_smooth = light.cone.is_none()
            && light.cookie.is_none()
            && !matches!(light.falloff, Falloff::Constant | Falloff::Linear);
        let is_steady = light.flicker.is_none() && light.hits == Layers::ALL;
        let is_dim = (light.color * light.intensity).max_element() <= BRIGHTEST_SUBTRACTED;
        light.effective_mode() == LightMode::Mixed && is_smooth && is_steady && is_dim
    }

    #[cfg(feature = "files")]
    pub(crate) fn with_store(store: Arc<dyn PageStore>) -> Self {
        Self { store: Some(store), ..Self::default() }
    }

    /// Makes pages of level 0 to be stored, without keeping them.
    #[cfg(feature = "files")]
    pub(crate) fn make_pages(&mut self, scene: &Scene, pages: impl Iterator<Item = IVec2>) -> Pages {
        self.follow(scene);
        let mut batch = self.batch(pages.map(|at| (0, at)).collect());
        batch.extras.direct = false;
        self.baker.get_or_insert_default().run(batch)
    }

    /// Hides what the scene's latest edits may have made wrong.
    fn follow(&mut self, scene: &Scene) {
        let extras = Extras {
            direct: scene.settings().shadows.mode == ShadowMode::Subtractive,
            slopes: self.always_slopes
                || *self.has_host_normals.get_mut()
                || scene.materials().any(|(_, material)| material.normal.is_some()),
        };
        let mut damage = Damage::default();
        if self.ledger.revision != scene.static_log.revision() {
            damage = self.ledger.read(scene, extras);
        }
        // Direct light that is no longer drawn may go stale: wanting it again redoes every page.
        let old = std::mem::replace(&mut self.extras, extras);
        if extras.slopes != old.slopes || (extras.direct && !old.direct) {
            damage.areas.push(Bounds::EVERYTHING);
        }
        if damage.is_none() {
            return;
        }
        if self.ledger.is_empty() {
            (self.shelf, self.baker) = Default::default();
        }
        self.shelf.suffer(&damage, self.ledger.recipe.layout);
        if let Some(job) = &mut self.job {
            job.damage.is_total |= damage.is_total;
            job.damage.areas.append(&mut damage.areas);
            job.damage.tinted.append(&mut damage.tinted);
        }
    }

    /// Lists the pages to make, the most urgent first, and counts those that the cameras see.
    fn survey(&mut self, cameras: &[Camera], look_ahead: bool) -> Vec<PageKey> {
        self.shelf.begin_visit();
        (self.seen, self.ready) = (0, 0);
        self.grids.clear();
        // Filling the budget with pages out of view would only evict others.
        let ring = i32::from(look_ahead && self.shelf.bytes < self.budget - self.budget / 8);
        let mut missing = Vec::new();
        let is_drawn = |camera: &&Camera| camera.size.min_element() > 0 && camera.validate().is_ok();
        for camera in cameras.iter().filter(is_drawn).filter(|_| !self.ledger.is_empty()) {
            let grid = self.ledger.recipe.layout.grid_for(camera);
            if let Err(place) = self.grids.binary_search_by_key(&grid.level, |known| known.level) {
                self.grids.insert(place, grid);
            }
            let (first, last) = grid.pages_under(camera.bounds());
            for at in cells(first - ring, last + ring) {
                let (trust, is_seen) = (self.shelf.want((grid.level, at)), at == at.clamp(first, last));
                self.seen += usize::from(is_seen);
                self.ready += usize::from(is_seen && trust > Trust::Hidden);
                if trust < Trust::Current {
                    let distance = (at * 2 - first - last).abs().max_element();
                    missing.push(((trust, !is_seen, distance), (grid.level, at)));
                }
            }
        }
        missing.sort_by_key(|&(urgency, _)| urgency);
        let mut listed = rustc_hash::FxHashSet::default();
        missing.into_iter().map(|(_, key)| key).filter(|&key| listed.insert(key)).collect()
    }

    fn batch(&mut self, pages: Vec<PageKey>) -> Batch {
        let orders = pages.into_iter().map(|key| self.shelf.order(key)).collect();
        Batch {
            edits: std::mem::take(&mut self.ledger.edits),
            orders,
            extras: self.extras,
            store: self.store.clone(),
            traced: self.traced.clone(),
        }
    }

    fn bake_now(&mut self, pages: Vec<PageKey>) {
        if !pages.is_empty() {
            let batch = self.batch(pages);
            let pages = self.baker.get_or_insert_default().run(batch);
            self.shelf.receive(pages, &Damage::default(), self.layout());
        }
    }

    fn finish_job(&mut self) {
        if let Some(job) = self.job.take() {
            let (baker, pages) = job.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.baker = Some(baker);
            self.shelf.receive(pages, &job.damage, self.layout());
        }
    }
}

fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
