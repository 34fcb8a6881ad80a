//! The fields of a light, named as in a scene file.

use umbra2d::glam::vec2;
use umbra2d::{Cone, Cookie, Falloff, Flicker, Layers, Light, LightMode, LightShape, Variant, limits};

use super::form::Form;

pub(super) const MODES: [(LightMode, &str); 3] =
    [(LightMode::Realtime, "realtime"), (LightMode::Mixed, "mixed"), (LightMode::Baked, "baked")];
const FALLOFFS: [(Falloff, &str); 5] = [
    (Falloff::Quadratic, "quadratic"),
    (Falloff::Linear, "linear"),
    (Falloff::Smooth, "smooth"),
    (Falloff::InverseSquare, "inverse-square"),
    (Falloff::Constant, "constant"),
];

pub(super) fn edit(form: &mut Form<'_>, light: &mut Light, variants: &[Variant]) {
    // Every field is named, so that a new one cannot be left without a row.
    let Light {
        shape,
        position,
        radius,
        color,
        intensity,
        source_radius,
        mode,
        shadow_strength,
        layers,
        hits,
        fade_out,
        cone,
        cookie,
        height,
        falloff,
        flicker,
        motion,
        variants: shines_in,
        visible,
    } = light;
    let is_sun = matches!(shape, LightShape::Sun { .. });
    form.brightness("intensity", intensity);
    form.color("color", color, limits::BRIGHTNESS);
    if let LightShape::Sun { direction, elevation, source_angle } = shape {
        form.signed("direction", direction, 0.5);
        form.number("elevation", elevation, 0.2, -90.0..=90.0);
        form.number("source_angle", source_angle, 0.05, 0.0..=30.0);
    } else {
        form.point("position", position);
        form.length("radius", radius);
        form.length("source_radius", source_radius);
        form.choice("falloff", falloff, &FALLOFFS);
        form.optional_number("height", height, form.size, "endless shadows");
    }
    form.choice("mode", mode, &MODES);
    form.flag("visible", visible);
    if !variants.is_empty() {
        form.row("variants", |ui| ui.vertical(|ui| choose_variants(ui, shines_in, variants)));
    }
    form.section("Shadows", true, |form| {
        form.share("shadow_strength", shadow_strength);
        form.flag("fade_out", fade_out);
        form.layers("layers", layers);
        form.layers("hits", hits);
    });
    form.section("Shape", true, |form| {
        if !is_sun {
            edit_shape(form, shape);
            form.optional("cone", cone, Cone::new(90.0, 60.0), |form, cone| {
                form.signed("direction", &mut cone.direction, 0.5);
                form.number("angle", &mut cone.angle, 0.5, 1.0..=360.0);
                form.share("softness", &mut cone.softness);
            });
        }
        edit_cookie(form, cookie, is_sun);
        form.optional("flicker", flicker, Flicker::default(), |form, flicker| {
            form.share("amount", &mut flicker.amount);
            form.number("speed", &mut flicker.speed, 0.05, 0.0..=1000.0);
        });
    });
    form.motion(motion);
}

fn choose_variants(ui: &mut egui::Ui, chosen: &mut Layers, variants: &[Variant]) {
    for (index, variant) in (0..).zip(variants) {
        if ui.checkbox(&mut chosen.contains(index), &variant.name).changed() {
            let all = Layers::of(0..variants.len() as u8);
            let toggled = Layers(chosen.0 ^ (1 << index)).intersection(all);
            *chosen = if toggled == all { Layers::ALL } else { toggled };
        }
    }
}

fn edit_shape(form: &mut Form<'_>, shape: &mut LightShape) {
    let size = form.size;
    let kinds = [
        (LightShape::Point, "point"),
        (LightShape::Line(vec![vec2(-size, 0.0), vec2(size, 0.0)]), "line"),
        (LightShape::Polygon(vec![vec2(-size, size), vec2(0.0, -size), vec2(size, size)]), "polygon"),
    ];
    form.kind("shape", shape, &kinds);
    match shape {
        LightShape::Line(points) => form.points("line", points, 2),
        LightShape::Polygon(points) => form.points("polygon", points, 3),
        LightShape::Point | LightShape::Sun { .. } => {}
    }
}

fn edit_cookie(form: &mut Form<'_>, cookie: &mut Option<Cookie>, is_sun: bool) {
    if let Some(image) = form.image("cookie", cookie.as_ref().map(|cookie| &cookie.image)) {
        let (rotation, size) = cookie.as_ref().map_or((0.0, form.size * 8.0), |old| (old.rotation, old.size));
        *cookie = image.map(|image| Cookie { image, rotation, size });
    }
    if let Some(cookie) = cookie {
        form.under("cookie", |form| {
            form.signed("rotation", &mut cookie.rotation, 0.5);
            if is_sun {
                form.length("size", &mut cookie.size);
            }
        });
    }
}
