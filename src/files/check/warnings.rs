//! Finds what is valid but probably not meant.

use std::cell::Cell;

use glam::{UVec2, Vec2, Vec3};
use slotmap::Key;

use crate::files::Loaded;
use crate::files::read::header_lines;
use crate::files::save::{Entries, Listed};
use crate::geometry::Bounds;
use crate::scene::{Among, Caster, Item, Lamp, Layers, Light, LightMode, Scene, Source};

/// Pairs of a light and an occluder over it that are looked at. It keeps a pile of both from taking long.
const MOST_VISITS: u32 = 5_000_000;

pub(super) fn of(loaded: &Loaded) -> Vec<String> {
    let (scene, document) = (&loaded.scene, &loaded.document);
    let mut warnings = scene_warnings(loaded);
    let lamp = |id| scene.lamps.get(id).ok().filter(|lamp| lamp.light.visible);
    let visits = Cell::new(0);
    let is_walled = |id| visits.get() < MOST_VISITS && lamp(id).is_some_and(|it| is_walled_in(scene, it, &visits));
    let walled = name_items(&document.text, &document.lights, is_walled);
    warnings
        .extend(walled.map(|items| format!("a light inside an opaque occluder lights nothing outside it: {items}")));
    if visits.get() >= MOST_VISITS {
        warnings.push("so many occluders lie over the lights that not all lights were held against them".into());
    }
    for (warning, applies) in LIGHT_WARNINGS {
        let items = name_items(&document.text, &document.lights, |id| lamp(id).is_some_and(|it| applies(scene, it)));
        warnings.extend(items.map(|items| format!("{warning}: {items}")));
    }
    let caster = |id| scene.casters.get(id).ok().filter(|caster| caster.occluder.visible);
    for (warning, applies) in OCCLUDER_WARNINGS {
        let items =
            name_items(&document.text, &document.occluders, |id| caster(id).is_some_and(|it| applies(scene, it)));
        warnings.extend(items.map(|items| format!("{warning}: {items}")));
    }
    warnings
}

type Warning<T> = (&'static str, fn(&Scene, &T) -> bool);

const LIGHT_WARNINGS: [Warning<Lamp>; 7] = [
    ("a mixed or baked light is under 8 texels of the bake in radius; raise `bake.resolution`", |scene, lamp| {
        let texels = lamp.light.radius * scene.bake_resolution();
        lamp.mode != LightMode::Realtime && !lamp.light.is_sun() && texels < 8.0
    }),
    ("a mixed or baked light that moves is drawn as realtime", |_, lamp| {
        lamp.light.mode != LightMode::Realtime && lamp.mode == LightMode::Realtime
    }),
    ("a baked light with `flicker` or `hits` is drawn as mixed", |_, lamp| {
        lamp.light.mode == LightMode::Baked && lamp.mode == LightMode::Mixed
    }),
    ("a mixed or baked light reaches no part of `[world]`", |scene, lamp| {
        lamp.mode != LightMode::Realtime && scene.settings().world.is_some_and(|world| !world.overlaps(lamp.bounds()))
    }),
    ("`color` looks like 0 to 255; write 0 to 1, or \"#rrggbb\"", |_, lamp| looks_like_bytes(lamp.light.color)),
    ("a light is black, or its `intensity`, `hits` or `variants` leave it off", |_, lamp| !shines(&lamp.light)),
    ("`source_radius` is larger than `radius`", |_, lamp| lamp.light.source_radius > lamp.light.radius),
];

const OCCLUDER_WARNINGS: [Warning<Caster>; 4] = [
    ("a static occluder that moves is not baked", |_, caster| caster.occluder.is_static && !caster.occluder.is_baked()),
    ("an occluder on a layer outside `shadows.layers` casts no shadow", |scene, caster| {
        let layer = caster.occluder.layer;
        let settings = scene.settings();
        !settings.shadows.layers.contains(layer) && !settings.sight.is_some_and(|sight| sight.layers.contains(layer))
    }),
    ("`transmit` is 1, so the occluder stops no light", |_, caster| caster.occluder.transmit == Vec3::ONE),
    ("`emission` shines only from a static occluder that stands still", |_, caster| {
        caster.occluder.emission != Vec3::ZERO && !caster.occluder.is_baked()
    }),
];

fn is_walled_in(scene: &Scene, Lamp { light, emitters, .. }: &Lamp, visits: &Cell<u32>) -> bool {
    let layers = light.layers.intersection(scene.settings().shadows.layers);
    let is_inside = |position: Vec2| {
        let mut inside = false;
        scene.casters.query(Bounds::around(position, 0.0), Among::All, |_, Caster { occluder, body, .. }| {
            visits.set(visits.get() + 1);
            let blocks = occluder.stops_light_from(light.height) && layers.contains(occluder.layer);
            inside = inside || (blocks && occluder.motion.is_still() && body.contains(position));
        });
        inside
    };
    light.shadow_strength > 0.0
        && light.motion.is_still()
        && emitters
            .iter()
            .all(|emitter| matches!(emitter.source, Source::Point { position, .. } if is_inside(position)))
}

fn shines(light: &Light) -> bool {
    light.color * light.intensity != Vec3::ZERO && light.hits != Layers::NONE && light.variants != Layers::NONE
}

fn looks_like_bytes(color: Vec3) -> bool {
    color == color.round() && (32.0..=255.0).contains(&color.max_element())
}

fn scene_warnings(loaded: &Loaded) -> Vec<String> {
    let (scene, settings) = (&loaded.scene, loaded.scene.settings());
    let ambients = || settings.variants.iter().filter_map(|variant| variant.ambient).chain([settings.ambient]);
    let is_lit = ambients().any(|ambient| ambient != Vec3::ZERO)
        || scene.lights().any(|(_, light)| light.visible && shines(light))
        || settings.lightmap.is_some()
        || settings.variants.iter().any(|variant| variant.lightmap.is_some())
        || scene.occluders().any(|(_, occluder)| occluder.emission != Vec3::ZERO)
        || scene.sprites().any(|(_, sprite)| sprite.emission != Vec3::ZERO);
    let sees_nothing = |view: Bounds| {
        let lights = scene.lamps.iter().map(|(_, lamp)| lamp.bounds()).filter(|&area| area != Bounds::EVERYTHING);
        let occluders = scene.casters.iter().map(|(_, caster)| caster.bounds());
        let mut items = lights.chain(occluders).chain(scene.sprites.iter().map(|(_, it)| it.bounds())).peekable();
        items.peek().is_some() && !items.any(|area| area.overlaps(view))
    };
    let bounces_nothing = settings.bake.bounces > 0
        && scene.lamps.iter().all(|(_, lamp)| lamp.mode == LightMode::Realtime)
        && scene.occluders().all(|(_, occluder)| occluder.emission == Vec3::ZERO);
    let warnings = [
        (!is_lit, "nothing is lit: there is no light and no `ambient`"),
        (sees_nothing(loaded.camera(UVec2::new(1280, 720)).bounds()), "the camera sees no light, occluder or sprite"),
        (ambients().any(looks_like_bytes), "`ambient` looks like 0 to 255; write 0 to 1, or \"#rrggbb\""),
        (looks_like_bytes(settings.floor), "`floor` looks like 0 to 255; write 0 to 1, or \"#rrggbb\""),
        (
            scene.sprites().any(|(_, sprite)| looks_like_bytes(sprite.color.truncate())),
            "a sprite's `color` looks like 0 to 255; write 0 to 1, or \"#rrggbb\"",
        ),
        (bounces_nothing, "`bake.bounces` does nothing without a mixed or baked light"),
        (settings.picture.exposure == 0.0, "`picture.exposure` is 0, so the picture is black"),
    ];
    warnings.into_iter().filter(|&(applies, _)| applies).map(|(_, warning)| warning.to_owned()).collect()
}

/// The places of the first few items that `applies` to, if there are any.
fn name_items<Id: Key, T: Listed>(
    text: &str,
    entries: &Entries<Id, T>,
    applies: impl Fn(Id) -> bool,
) -> Option<String> {
    const SHOWN: usize = 5;
    let found: Vec<_> = entries.read.iter().filter(|entry| applies(entry.id)).collect();
    let names = found.iter().take(SHOWN).map(|entry| {
        let (list, Vec2 { x, y }) = (entry.value.list(), entry.value.place().center());
        match entry.index.map(|index| (index, header_lines(text, list).nth(index))) {
            Some((_, Some(line))) => format!("the {list} on line {line}"),
            Some((index, None)) => format!("{list} number {}", index + 1),
            None => format!("the level's {list} at [{x}, {y}]"),
        }
    });
    let more = (found.len() > SHOWN).then(|| format!("and {} more", found.len() - SHOWN));
    (!found.is_empty()).then(|| names.chain(more).collect::<Vec<_>>().join(", "))
}
