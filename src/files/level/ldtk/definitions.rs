//! A project's definitions by ID, and which of them are walls and lights.

use std::rc::Rc;

use glam::Vec4;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Definitions, EntityDef, FieldDef, IntValue, LayerDef, LayerKind};
use crate::files::FileError;
use crate::files::level::art::{Cutout, ImageSource};
use crate::files::level::build::Build;
use crate::files::level::marks::{self, Marks, has_word, says_light, says_solid, words};
use crate::files::source::beside;

/// What levels are built of, where no name says "wall".
const GROUND: &str = "dirt stone rock ground brick earth terrain";
/// What is walked on or through, even in a collision layer.
const FLAT: &str = "floor platform grass path road background bg";

/// Layers whose "wall" is the one behind the player.
const BACKDROP: &str = "background backdrop bg deco decor decoration";

pub(super) struct Known<'p> {
    pub layers: FxHashMap<i64, KnownLayer<'p>>,
    pub entities: FxHashMap<i64, KnownEntity<'p>>,
    /// The image, unless it is built into the editor, and the side of a tile.
    tilesets: FxHashMap<i64, (Option<Rc<ImageSource>>, f32)>,
}

pub(super) struct KnownLayer<'p> {
    pub def: &'p LayerDef,
    /// The verdict on its tiles or entities.
    pub solid: Option<bool>,
    /// Whether another layer draws tiles for its values.
    pub is_source: bool,
    pub values: FxHashMap<u32, KnownValue>,
}

pub(super) struct KnownValue {
    pub color: Vec4,
    pub solid: bool,
}

pub(super) struct KnownEntity<'p> {
    pub def: &'p EntityDef,
    pub fields: FxHashMap<&'p str, &'p FieldDef>,
    /// Its identifier as a name, and the tag that says most as a class.
    pub marks: Marks,
}

impl<'p> Known<'p> {
    pub(super) fn new(build: &mut Build, defs: &'p Definitions) -> Result<Self, FileError> {
        let sources: FxHashSet<_> = defs.layers.iter().filter_map(|def| def.auto_source_layer_def_uid).collect();
        let mut layers = FxHashMap::default();
        for def in &defs.layers {
            build.part = format!("layer {:?}", def.identifier);
            build.choice.offer(&def.identifier);
            let solid = build.choice.verdict(&Marks::new(&def.identifier, ""), None);
            let values = values(build, def, solid)?;
            layers.insert(def.uid, KnownLayer { def, solid, is_source: sources.contains(&def.uid), values });
        }
        if build.choice.is_automatic() {
            settle_walls(defs, &mut layers);
        }
        let entities = defs.entities.iter().map(|def| (def.uid, entity(build, def))).collect();
        let image = |reference: &String| ImageSource::file(beside(build.path, reference));
        let tilesets =
            defs.tilesets.iter().map(|def| (def.uid, (def.rel_path.as_ref().map(image), def.tile_grid_size)));
        Ok(Self { layers, entities, tilesets: tilesets.collect() })
    }

    /// A tileset's image and the side of its tiles, unless it is built into the editor.
    pub(super) fn tileset(&self, build: &mut Build, uid: i64) -> Result<Option<(Cutout, f32)>, FileError> {
        let (image, side) =
            self.tilesets.get(&uid).ok_or_else(|| build.error(format!("tileset {uid} is not defined")))?;
        image.as_ref().map(|image| Ok((build.image(image)?, *side))).transpose()
    }
}

fn numbered(def: &LayerDef) -> impl Iterator<Item = (u32, &IntValue)> {
    let values = (1..).zip(&def.int_grid_values).filter(|_| def.kind == LayerKind::IntGrid);
    values.map(|(place, value)| (value.value.unwrap_or(place), value))
}

fn values(build: &mut Build, def: &LayerDef, layer: Option<bool>) -> Result<FxHashMap<u32, KnownValue>, FileError> {
    let groups: FxHashMap<_, _> =
        def.int_grid_values_groups.iter().map(|group| (group.uid, &group.identifier)).collect();
    let layer_name = marks::shortened(&def.identifier);
    let is_backdrop = layer == Some(false) || (layer.is_none() && has_word(&layer_name, BACKDROP));
    let mut values = FxHashMap::default();
    for (number, value) in numbered(def) {
        let name = value.identifier.as_deref().unwrap_or_default();
        let group = groups.get(&value.group_uid).and_then(|name| name.as_deref()).unwrap_or_default();
        let choice = &mut build.choice;
        choice.offer(&format!("{layer_name}={number}"));
        let solid = if choice.is_automatic() {
            let named = says_solid(name).or_else(|| says_solid(group));
            !is_backdrop && named.unwrap_or(layer == Some(true) && !has_word(name, FLAT))
        } else {
            choice.picks(&format!("{layer_name}={number}"))
                | choice.picks(&format!("{layer_name}={name}"))
                | (layer == Some(true))
        };
        let color = value.color.as_deref().map_or(Ok(Vec4::ONE), marks::color).map_err(|cause| build.error(cause))?;
        values.insert(number, KnownValue { color, solid });
    }
    Ok(values)
}

/// IntGrid values are the walls if any can be, and tile layers are then only their art.
fn settle_walls(defs: &Definitions, layers: &mut FxHashMap<i64, KnownLayer>) {
    let has_values = |layers: &FxHashMap<i64, KnownLayer>| {
        layers.values().any(|layer| layer.values.values().any(|value| value.solid))
    };
    if !layers.values().any(|layer| layer.solid == Some(true)) && !has_values(layers) {
        // Nothing is named as a wall. In a new project the first value is meant as one.
        let is_likely = |&(number, value): &(u32, &IntValue)| match &value.identifier {
            Some(name) => has_word(name, GROUND),
            None => number == 1,
        };
        let is_open = |def: &&LayerDef| {
            says_solid(&def.identifier).is_some() || [FLAT, BACKDROP].iter().any(|list| has_word(&def.identifier, list))
        };
        let first = defs.layers.iter().find(|def| !is_open(def) && numbered(def).any(|value| is_likely(&value)));
        if let Some((def, layer)) = first.and_then(|def| Some((def, layers.get_mut(&def.uid)?))) {
            for (number, _) in numbered(def).filter(is_likely) {
                layer.values.entry(number).and_modify(|value| value.solid = true);
            }
        }
    }
    if has_values(layers) {
        layers.values_mut().filter(|layer| layer.def.kind != LayerKind::Entities).for_each(|layer| layer.solid = None);
    }
}

fn entity<'p>(build: &Build, def: &'p EntityDef) -> KnownEntity<'p> {
    // Every name is asked about, so that `solid` may hold that of an entity which is in no level.
    build.choice.picks(&def.identifier);
    let picked = def.tags.iter().filter(|tag| build.choice.picks(tag)).min();
    let tag = picked.or_else(|| def.tags.iter().find(|tag| says_light(tag) || says_solid(tag).is_some()));
    let mut marks = Marks::new(&def.identifier, tag.map_or("", String::as_str));
    // "Wall" is one, but "SecretWall" and "BreakableBlock" come and go as the game says.
    let is_qualified = says_solid(&def.identifier) == Some(true)
        && words(&def.identifier).iter().any(|word| says_solid(word).is_none());
    if is_qualified && tag.is_none() && build.choice.is_automatic() && !says_light(&def.identifier) {
        marks.name = Rc::default();
    }
    KnownEntity { def, fields: def.field_defs.iter().map(|field| (&*field.identifier, field)).collect(), marks }
}
