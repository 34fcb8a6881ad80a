//! Makes pages from a stage, redoing only the parts whose inputs have changed.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use glam::{IVec2, UVec2, Vec2, Vec3};
use half::f16;

use super::Bake;
use super::bounce::{Bounce, Tops};
use super::canvas::Canvas;
use super::channels::Channels;
use super::fixture::Shining;
use super::grid::{PAGE_SIDE, PAGE_TEXELS, PageKey};
use super::page::{Keyed, Lightmaps, Masks, MixedLight, Page, PageStore};
use super::reach::crossings;
use super::stage::{Edit, Stage};
use crate::geometry::cells;
use crate::scene::{EmitterId, Lamp, LightId, next_revision};
use crate::threads;
use crate::trace::{Digest, Patch, Tracer};

/// Goes into every hash of inputs. It changes whenever the same inputs would give other texels.
const METHOD: u32 = 4;
/// Texels past a light's radius that its mask still covers, for filtering.
const MASK_MARGIN: f32 = 1.5;

/// Tracers that a page keeps from hashing to tracing. A coarse page may hold every light in the world.
const KEPT_TRACERS: usize = 128;

/// What pages hold beyond lightmaps and masks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Extras {
    pub direct: bool,
    pub slopes: bool,
}

/// A page to make.
pub(super) struct Order {
    pub key: PageKey,
    /// What was there before, whose parts may still be right.
    pub old: Option<Page>,
    /// No edit has come near `old`, though channels may have moved.
    pub is_intact: bool,
    /// Set if any light is traced for it.
    pub is_traced: AtomicBool,
}

/// Everything that a thread needs to bring some pages up to date.
pub(super) struct Batch {
    pub edits: Vec<Edit>,
    pub orders: Vec<Order>,
    pub extras: Extras,
    pub store: Option<Arc<dyn PageStore>>,
    /// Counts the pages that light is traced for.
    pub traced: Arc<AtomicUsize>,
}

#[derive(Default)]
pub(super) struct Baker {
    stage: Stage,
    channels: Channels,
    bounce: Bounce,
}

type Lights = [(EmitterId, MixedLight)];

impl Baker {
    pub(super) fn run(&mut self, mut batch: Batch) -> Vec<(PageKey, Page)> {
        batch.edits.drain(..).for_each(|edit| self.apply(edit));
        let (stage, layout) = (&self.stage, self.stage.recipe.layout);
        let orders = threads::map(&Vec::from_iter(&batch.orders), |&order| {
            let near = stage.emitters_in(layout.area(order.key));
            (order, near.iter().filter(|shining| shining.is_mixed()).map(|shining| shining.id).collect::<Vec<_>>())
        });
        self.channels.assign(orders.iter().flat_map(|(_, mixed)| mixed).copied(), stage);
        let in_doubt = batch.orders.iter().filter(|order| !order.is_intact);
        self.bounce.survey(in_doubt.map(|order| order.key), stage);
        let pages = threads::map(&orders, |(order, mixed)| (order.key, self.page(order, mixed, &batch)));
        batch.traced.fetch_add(batch.orders.iter().filter(|order| order.is_traced.load(Relaxed)).count(), Relaxed);
        pages
    }

    fn apply(&mut self, edit: Edit) {
        self.bounce.note_edit();
        match edit {
            Edit::Restart(recipe) => *self = Self { stage: Stage::new(recipe), ..Self::default() },
            Edit::Light(id, lamp) => self.set_light(id, lamp),
            Edit::Occluder(id, caster) => self.stage.set_occluder(id, caster),
            Edit::Walls(area) => self.channels.forget_walls(area, &self.stage),
        }
    }

    fn set_light(&mut self, light: LightId, lamp: Option<Lamp>) {
        let old = self.stage.set_light(light, lamp);
        let new = self.stage.fixture(light);
        if old.as_ref().map(|old| old.shape) != new.map(|new| new.shape) {
            for lamp in old.iter().chain(new).map(|fixture| &fixture.lamp) {
                for (emitter, part) in lamp.emitters.iter().zip(0..) {
                    self.channels.forget(EmitterId { light, part }, emitter.bounds(&lamp.light), &self.stage);
                }
            }
        }
    }

    fn page(&self, order: &Order, mixed: &[EmitterId], batch: &Batch) -> Page {
        let lights: Arc<Lights> = mixed.iter().map(|&id| (id, self.channels.mixed(id))).collect();
        let old = order.old.as_ref();
        if let Some(old) = old.filter(|old| order.is_intact && old.lights == lights) {
            return old.clone();
        }
        let patch = self.stage.recipe.layout.grid(order.key.0).page_patch(order.key.1);
        let masks = self.masks(patch, &lights, order, batch);
        let intact = old.filter(|_| order.is_intact).map(|old| old.baked.clone());
        let baked = intact.unwrap_or_else(|| self.lightmaps(order, batch));
        let mut page = Page {
            identity: 0,
            masks,
            baked,
            direct: Arc::default(),
            subtractive_masks: Arc::default(),
            lights,
            probes: Arc::default(),
        };
        if batch.extras.direct {
            page.direct = self.direct(patch, &page, old, batch.extras);
            page.subtractive_masks =
                reuse(old.map(|old| &old.subtractive_masks), page.direct.key, || self.erode_masks(patch, &page));
        }
        let keys = |page: &Page| [page.masks.key, page.baked.key, page.direct.key];
        page.identity = old.filter(|old| keys(old) == keys(&page)).map_or_else(next_revision, |old| old.identity);
        page
    }

    fn masks(&self, patch: Patch, lights: &Lights, order: &Order, batch: &Batch) -> Arc<Keyed<Masks>> {
        let margin = MASK_MARGIN * patch.texel;
        let near = lights.iter().filter(|(id, _)| self.channels.bounds(*id).grown(margin).overlaps(patch.bounds()));
        let near: Vec<_> = near.map(|(id, mixed)| (self.stage.shining(*id), mixed.channel)).collect();
        let layers = near.iter().map(|(_, channel)| channel / 4 + 1).max().unwrap_or(0);
        let tracers = Tracers::new(&near, |&(shining, _)| {
            self.stage.mask_tracer(shining, shining.bounds().grown(margin).intersection(patch.bounds()), patch.texel)
        });
        let inputs = tracers.each().filter(|(_, tracer)| !tracer.is_dark()).map(|((shining, channel), tracer)| {
            shining.fixture.shape.with(&[*channel, shining.id.part.into()]).then(tracer.digest())
        });
        let key = place(patch).with(&[layers]).then(inputs.collect());
        reuse(order.old.as_ref().map(|old| &old.masks), key, || {
            let stored = batch.store.as_ref().and_then(|store| store.masks(key, layers.into()));
            stored.unwrap_or_else(|| {
                order.is_traced.fetch_or(layers > 0, Relaxed);
                let mut masks: Masks = vec![vec![[0; 4]; PAGE_TEXELS].into(); layers.into()];
                for ((shining, channel), tracer) in tracers.each() {
                    trace_mask(patch, *shining, &tracer, *channel, &mut masks);
                }
                masks
            })
        })
    }

    fn lightmaps(&self, order: &Order, batch: &Batch) -> Arc<Keyed<Lightmaps>> {
        let (page, recipe) = (order.key, self.stage.recipe);
        let (first, last) = recipe.layout.lit_texels(page);
        let patch = recipe.layout.grid(page.0).patch(first, last);
        let mut baked = self.stage.emitters_in(patch.bounds());
        // On a coarse page most lights fall between the texels.
        baked.retain(|shining| {
            let (from, to) = patch.within(shining.bounds());
            !shining.is_mixed() && from.cmplt(to).all()
        });
        let tracers = Tracers::new(&baked, |&shining| {
            self.stage.tracer(shining, shining.bounds().intersection(patch.bounds()), patch.texel, true)
        });
        let inputs = tracers.each().map(|(shining, tracer)| shining.look().then(tracer.digest())).collect();
        let shape = [page.1.x, page.1.y, recipe.variants as i32, batch.extras.slopes.into()];
        let (direct, bounced) = (place(patch).with(&shape).then(inputs), self.bounce.key(page, &self.stage));
        let tops = Tops::new(patch, &self.stage);
        let (key, old) = (direct.then(bounced).then(tops.key), order.old.as_ref().map(|old| &old.baked));
        if let Some(old) = old.filter(|old| old.key == key) {
            return old.clone();
        }
        if let Some(content) = batch.store.as_ref().and_then(|store| store.lightmaps(key)) {
            return Arc::new(Keyed { key, outcome: None, content });
        }
        let outcome = Some(direct.then(tops.key).then(self.bounce.outcome(page, &self.stage)));
        let unchanged = old.filter(|old| old.outcome == outcome).map(|old| old.content.clone());
        let content = unchanged.unwrap_or_else(|| {
            order.is_traced.fetch_or(!baked.is_empty() || bounced != Digest::default() || !tops.is_dark(), Relaxed);
            let mut canvas = Canvas::new(patch, recipe.variants, batch.extras.slopes);
            self.bounce.paint(page, &self.stage, &mut canvas);
            tops.paint(&self.stage, &mut canvas);
            tracers.each().for_each(|(shining, tracer)| canvas.trace(*shining, &tracer));
            let texels = cells(page.1 * PAGE_SIDE as i32, (page.1 + 1) * PAGE_SIDE as i32 - 1);
            canvas.finish(texels.map(|texel| (texel.clamp(first, last) - first).as_uvec2()))
        });
        Arc::new(Keyed { key, outcome, content })
    }

    /// Copies the page's masks, each subtracted light's only where its direct light is baked.
    fn erode_masks(&self, patch: Patch, page: &Page) -> Masks {
        let mut eroded: Masks = vec![vec![[0; 4]; PAGE_TEXELS].into(); page.masks().len()];
        for (id, mixed) in page.lights.iter() {
            let (layer, component) = (usize::from(mixed.channel / 4), usize::from(mixed.channel % 4));
            let Some((target, source)) = eroded.get_mut(layer).zip(page.masks().get(layer)) else { continue };
            let copy_texel = |index: usize, _: Vec2| target[index][component] = source[index][component];
            let shining = self.stage.shining(*id);
            if Bake::is_subtracted(shining.light) {
                each_in_fan(patch, shining, mixed, copy_texel);
            } else {
                let (from, to) = patch.within(shining.bounds().grown(MASK_MARGIN * patch.texel));
                patch.each(from, to, copy_texel);
            }
        }
        eroded
    }

    /// The subtracted lights' direct light, with the shadows that the page's masks hold.
    fn direct(&self, patch: Patch, page: &Page, old: Option<&Page>, extras: Extras) -> Arc<Keyed<Lightmaps>> {
        let lights = page.lights.iter().map(|(id, mixed)| (self.stage.shining(*id), mixed));
        let lights = lights.filter(|(shining, _)| Bake::is_subtracted(shining.light));
        let inputs = lights.clone().map(|(shining, mixed)| shining.look().with(&mixed.fan)).collect();
        let key = page.masks.key.then(page.baked.key).then(inputs);
        reuse(old.map(|old| &old.direct), key, || {
            let mut canvas = Canvas::new(patch, self.stage.recipe.variants, extras.slopes);
            for (shining, mixed) in lights {
                each_in_fan(patch, shining, mixed, |index, point| {
                    canvas.shine(shining, index, point, Vec3::splat(page.mask(mixed.channel, index)));
                });
            }
            let mut direct = canvas.finish(cells(IVec2::ZERO, patch.size.as_ivec2() - 1).map(|texel| texel.as_uvec2()));
            for (variant, slopes) in direct.slopes.iter_mut().enumerate() {
                let baked = page.slope(variant);
                for (index, slope) in slopes.iter_mut().flatten().enumerate() {
                    let [x, y, ..] = baked.map_or([f16::ZERO; 4], |baked| baked[index]);
                    *slope = [x, y, slope[0], slope[1]];
                }
            }
            direct
        })
    }
}

/// A tracer for each of a page's lights. Past the first few, they are made anew on each pass.
struct Tracers<'a, T, F> {
    lights: &'a [T],
    kept: Vec<Tracer>,
    make: F,
}

impl<'a, T, F: Fn(&T) -> Tracer> Tracers<'a, T, F> {
    fn new(lights: &'a [T], make: F) -> Self {
        Self { lights, kept: lights.iter().take(KEPT_TRACERS).map(&make).collect(), make }
    }

    fn each(&self) -> impl Iterator<Item = (&T, Cow<'_, Tracer>)> {
        self.lights.iter().enumerate().map(|(index, light)| {
            (light, self.kept.get(index).map_or_else(|| Cow::Owned((self.make)(light)), Cow::Borrowed))
        })
    }
}

fn place(patch: Patch) -> Digest {
    Digest::of(&[patch.first.x, patch.first.y, patch.texel]).with(&[patch.size.x, patch.size.y, METHOD])
}

fn reuse<T>(old: Option<&Arc<Keyed<T>>>, key: Digest, make: impl FnOnce() -> T) -> Arc<Keyed<T>> {
    old.filter(|old| old.key == key).cloned().unwrap_or_else(|| Arc::new(Keyed { key, outcome: None, content: make() }))
}

fn trace_mask(patch: Patch, shining: Shining, tracer: &Tracer, channel: u16, masks: &mut Masks) {
    let (layer, component) = (&mut masks[usize::from(channel / 4)], usize::from(channel % 4));
    let margin = MASK_MARGIN * patch.texel;
    let (center, limit) = (shining.position(), (shining.emitter.range(shining.light) + margin).powi(2));
    tracer.raster(&patch, shining.bounds().grown(margin), |index, point, visibility| {
        if center.is_none_or(|center| point.distance_squared(center) <= limit) {
            // Lights that share a channel meet on the tops of the walls between them.
            let mask = &mut layer[index][component];
            *mask = (*mask).max((visibility.x * 255.0 + 0.5) as u8);
        }
    });
}

/// Visits the texels whose filter stays clear of the far side of the emitter's fan.
fn each_in_fan(patch: Patch, shining: Shining, mixed: &MixedLight, mut visit: impl FnMut(usize, Vec2)) {
    let (from, to) = patch.within(shining.bounds());
    let Some(center) = shining.position().filter(|_| !mixed.fan.is_empty()) else { return patch.each(from, to, visit) };
    for row in from.y..to.y {
        let y = patch.point(UVec2::new(0, row)).y - center.y;
        // A shared channel is lit right up to the fan's border, where the light's own mask is not.
        let rows = [-0.99, 0.99].map(|step| crossings(&mixed.fan, y + step * patch.texel));
        let holds = |x: f32| rows.iter().all(|row| row.partition_point(|&crossing| crossing < x) % 2 == 1);
        patch.each(from.with_y(row), to.with_y(row + 1), |index, point| {
            if [-0.99, 0.99].into_iter().all(|step| holds(point.x - center.x + step * patch.texel)) {
                visit(index, point);
            }
        });
    }
}
