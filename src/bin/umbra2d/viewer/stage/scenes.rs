//! A scene twice: as its author has it, which is what is saved, and as the viewer shows it.
//!
//! Edits go to both. The mouse light, hard shadows, keys and games touch only the second.

use std::collections::HashMap;

use umbra2d::files::{Document, Loaded};
use umbra2d::{Error, Light, LightId, Occluder, OccluderId, Scene, Settings};

use crate::softness::Softness;

pub(crate) struct Scenes {
    pub authored: Scene,
    /// Its scene is the shown one.
    pub loaded: Loaded,
    pub lights: Vec<Link<LightId>>,
    pub occluders: Vec<Link<OccluderId>>,
    /// While shadows are hard, what the shown lights had before.
    softness: Option<HashMap<LightId, Softness>>,
    is_animated: bool,
}

/// One item's handles in both scenes. They are stale while it is deleted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link<Id> {
    pub authored: Id,
    pub shown: Id,
}

/// The index of a link, which outlives deleting and restoring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Light(usize),
    Occluder(usize),
}

/// A new value. `None` deletes, and the index after the last adds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    Light(usize, Option<Light>),
    Occluder(usize, Option<Occluder>),
    Settings(Settings),
}

impl Edit {
    pub(crate) fn item(&self) -> Option<Item> {
        match *self {
            Self::Light(index, _) => Some(Item::Light(index)),
            Self::Occluder(index, _) => Some(Item::Occluder(index)),
            Self::Settings(_) => None,
        }
    }
}

impl Scenes {
    /// `loaded` holds a clone of `authored`, which a game may have added to.
    pub(super) fn new(authored: Scene, loaded: Loaded) -> Self {
        Self {
            lights: authored.lights().map(|(id, _)| Link { authored: id, shown: id }).collect(),
            occluders: authored.occluders().map(|(id, _)| Link { authored: id, shown: id }).collect(),
            is_animated: is_animated(&loaded.scene),
            softness: None,
            authored,
            loaded,
        }
    }

    pub(crate) fn shown(&self) -> &Scene {
        &self.loaded.scene
    }

    pub(crate) fn shown_mut(&mut self) -> &mut Scene {
        &mut self.loaded.scene
    }

    /// Whether time changes the picture.
    pub(super) fn is_animated(&self) -> bool {
        self.is_animated
    }

    pub(crate) fn light(&self, index: usize) -> Option<&Light> {
        self.authored.light(self.lights.get(index)?.authored).ok()
    }

    pub(crate) fn occluder(&self, index: usize) -> Option<&Occluder> {
        self.authored.occluder(self.occluders.get(index)?.authored).ok()
    }

    /// Whether it exists and a save would hold its edits, which is not so for what a level brought in.
    pub(crate) fn is_editable(&self, item: Item) -> bool {
        let document = &self.loaded.document;
        match item {
            Item::Light(at) => self.light(at).is_some() && document.is_light_editable(self.lights[at].authored),
            Item::Occluder(at) => {
                self.occluder(at).is_some() && document.is_occluder_editable(self.occluders[at].authored)
            }
        }
    }

    /// Makes an edit, and returns the one that undoes it.
    pub(super) fn apply(&mut self, edit: Edit) -> Result<Edit, Error> {
        let undo = match edit {
            Edit::Light(index, light) => {
                let old = put_linked(&mut self.authored, &mut self.loaded, &mut self.lights, index, light)?;
                self.harden(self.lights[index].shown)?;
                Edit::Light(index, old)
            }
            Edit::Occluder(index, occluder) => {
                let old = put_linked(&mut self.authored, &mut self.loaded, &mut self.occluders, index, occluder)?;
                Edit::Occluder(index, old)
            }
            Edit::Settings(new) => {
                let old = self.authored.settings().clone();
                self.authored.edit_settings(|settings| *settings = new.clone())?;
                self.loaded.scene.edit_settings(|settings| *settings = new)?;
                Edit::Settings(old)
            }
        };
        self.is_animated = is_animated(self.shown());
        Ok(undo)
    }

    pub(super) fn set_hard(&mut self, hard: bool) -> Result<(), Error> {
        if !hard {
            for (id, softness) in self.softness.take().into_iter().flatten() {
                if self.shown().light(id).is_ok() {
                    self.shown_mut().edit_light(id, |light| softness.give_to(light))?;
                }
            }
        } else if self.softness.is_none() {
            self.softness = Some(HashMap::new());
            let lights: Vec<_> = self.shown().lights().map(|(id, _)| id).collect();
            lights.into_iter().try_for_each(|id| self.harden(id))?;
        }
        Ok(())
    }

    fn harden(&mut self, id: LightId) -> Result<(), Error> {
        let (Some(softness), Ok(light)) = (&mut self.softness, self.loaded.scene.light(id)) else { return Ok(()) };
        softness.insert(id, Softness::of(light));
        self.loaded.scene.edit_light(id, |light| Softness::HARD.give_to(light))
    }
}

fn is_animated(scene: &Scene) -> bool {
    scene.lights().any(|(_, light)| light.flicker.is_some() || !light.motion.is_still())
        || scene.occluders().any(|(_, occluder)| !occluder.motion.is_still())
        || scene.sprites().any(|(_, sprite)| !sprite.motion.is_still())
}

/// A light or an occluder.
trait Kind: Clone {
    type Id: Copy + Default + PartialEq;
    /// Sets, adds or removes the item at `id`, and returns what was there.
    fn put(scene: &mut Scene, id: &mut Self::Id, new: Option<Self>) -> Result<Option<Self>, Error>;
    fn restored(document: &mut Document, old: Self::Id, new: Self::Id);
}

impl Kind for Light {
    type Id = LightId;

    fn put(scene: &mut Scene, id: &mut LightId, new: Option<Self>) -> Result<Option<Self>, Error> {
        let old = scene.light(*id).ok().cloned();
        match new {
            Some(new) if old.is_some() => scene.edit_light(*id, |light| *light = new)?,
            Some(new) => *id = scene.add_light(new)?,
            None => return Ok(scene.remove_light(*id).ok()),
        }
        Ok(old)
    }

    fn restored(document: &mut Document, old: LightId, new: LightId) {
        document.light_restored(old, new);
    }
}

impl Kind for Occluder {
    type Id = OccluderId;

    fn put(scene: &mut Scene, id: &mut OccluderId, new: Option<Self>) -> Result<Option<Self>, Error> {
        let old = scene.occluder(*id).ok().cloned();
        match new {
            Some(new) if old.is_some() => scene.edit_occluder(*id, |occluder| *occluder = new)?,
            Some(new) => *id = scene.add_occluder(new)?,
            None => return Ok(scene.remove_occluder(*id).ok()),
        }
        Ok(old)
    }

    fn restored(document: &mut Document, old: OccluderId, new: OccluderId) {
        document.occluder_restored(old, new);
    }
}

fn put_linked<T: Kind>(
    authored: &mut Scene,
    loaded: &mut Loaded,
    links: &mut Vec<Link<T::Id>>,
    index: usize,
    new: Option<T>,
) -> Result<Option<T>, Error> {
    links.resize(links.len().max(index + 1), Link::default());
    let link = &mut links[index];
    let before = link.authored;
    let old = T::put(authored, &mut link.authored, new.clone())?;
    if link.authored != before {
        T::restored(&mut loaded.document, before, link.authored);
    }
    T::put(&mut loaded.scene, &mut link.shown, new)?;
    Ok(old)
}
