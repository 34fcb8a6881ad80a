//! The fields of a scene's settings, named as in a scene file.

use umbra2d::{
    BakeSettings, Bloom, Bounds, PaintedLightmap, Picture, Settings, ShadowMode, Shadows, Sight, ToneMap, Variant,
    limits,
};

use super::form::Form;

const TONE_MAPS: [(ToneMap, &str); 3] =
    [(ToneMap::None, "none"), (ToneMap::Reinhard, "reinhard"), (ToneMap::Filmic, "filmic")];

/// `view` is the part of the world that is in view, which new areas start as. An explicit bake
/// resolution starts as `current_resolution`.
pub(super) fn edit(form: &mut Form<'_>, settings: &mut Settings, view: Bounds, current_resolution: f32) {
    // Every field is named, so that a new one cannot be left without a row.
    let Settings { ambient, floor, world, shadows, bake, picture, variants, lightmap, sight } = settings;
    form.color("ambient", ambient, limits::BRIGHTNESS);
    form.color("floor", floor, limits::BRIGHTNESS);
    form.optional("world", world, view, |form, world| form.area(world));
    let area = world.unwrap_or(view);
    edit_lightmap(form, lightmap, area);
    form.optional("sight", sight, Sight::from_point(form.center), |form, sight| {
        let Sight { position, layers, source_radius, hidden } = sight;
        form.point("position", position);
        form.length("source_radius", source_radius);
        form.share("hidden", hidden);
        form.layers("layers", layers);
    });
    form.section("Shadows", true, |form| {
        let Shadows { enabled, mode, distance, fade, layers, size } = shadows;
        form.flag("enabled", enabled);
        form.choice("mode", mode, &ShadowMode::ALL.map(|mode| (mode, mode.name())));
        form.optional_number("distance", distance, form.size * 8.0, "unlimited");
        form.share("fade", fade);
        form.layers("layers", layers);
        form.optional_number("size", size, 512, "as the view");
    });
    form.section("Bake", true, |form| {
        let mut explicit = bake.explicit_resolution();
        let BakeSettings { resolution, bounces } = bake;
        form.optional("own resolution", &mut explicit, current_resolution, |form, value| {
            form.number("resolution", value, *value / 200.0, limits::SMALLEST_LENGTH..=limits::COORDINATE);
        });
        *resolution = explicit.unwrap_or(BakeSettings::AUTO_RESOLUTION);
        form.number("bounces", bounces, 0.05, 0..=limits::BOUNCES);
    });
    form.section("Picture", true, |form| edit_picture(form, picture));
    form.section("Variants", !variants.is_empty(), |form| edit_variants(form, variants, area));
}

fn edit_picture(form: &mut Form<'_>, picture: &mut Picture) {
    let Picture { exposure, tone_map, bloom, dither, antialias, bands, light_pixel, light_scale } = picture;
    form.brightness("exposure", exposure);
    form.choice("tone_map", tone_map, &TONE_MAPS);
    form.optional("bloom", bloom, Bloom::default(), |form, Bloom { threshold, intensity }| {
        form.brightness("threshold", threshold);
        form.brightness("intensity", intensity);
    });
    form.flag("dither", dither);
    form.flag("antialias", antialias);
    form.optional_number("bands", bands, 8, "smooth");
    form.optional_number("light_pixel", light_pixel, form.size / 10.0, "none");
    form.number("light_scale", light_scale, 0.005, 0.05..=1.0);
}

fn edit_variants(form: &mut Form<'_>, variants: &mut Vec<Variant>, area: Bounds) {
    for (index, Variant { name, ambient, lightmap }) in variants.iter_mut().enumerate() {
        let label = format!("variant {}", index + 1);
        form.row(&label, |ui| ui.text_edit_singleline(name));
        form.under(&label, |form| {
            form.optional("own ambient", ambient, umbra2d::glam::Vec3::splat(0.1), |form, ambient| {
                form.color("ambient", ambient, limits::BRIGHTNESS);
            });
            edit_lightmap(form, lightmap, area);
        });
    }
    form.ui.horizontal(|ui| {
        if variants.len() < limits::VARIANTS && ui.button("Add a variant").clicked() {
            let mut names = (1..).map(|number| format!("variant {number}"));
            let name = names.find(|name| variants.iter().all(|variant| variant.name != *name)).unwrap_or_default();
            variants.push(Variant { name, ambient: None, lightmap: None });
        }
        // Lights know their variants by index, so only the last can go without changing others.
        if !variants.is_empty() && ui.button("Remove the last").clicked() {
            variants.pop();
        }
    });
}

fn edit_lightmap(form: &mut Form<'_>, lightmap: &mut Option<PaintedLightmap>, area: Bounds) {
    if let Some(image) = form.image("lightmap", lightmap.as_ref().map(|lightmap| &lightmap.image)) {
        let (area, intensity) = lightmap.as_ref().map_or((area, 1.0), |old| (old.area, old.intensity));
        *lightmap = image.map(|image| PaintedLightmap { image, area, intensity });
    }
    if let Some(lightmap) = lightmap {
        form.under("lightmap", |form| {
            form.area(&mut lightmap.area);
            form.brightness("intensity", &mut lightmap.intensity);
        });
    }
}
