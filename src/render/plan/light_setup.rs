//! Takes an emitter from the world into the view's buffers.

use glam::Vec2;

use super::mixing::{Mixing, Shading};
use super::{Inputs, octets};
use crate::geometry::{Bounds, direction};
use crate::gpu::LightRow;
use crate::render::Content;
use crate::scene::{ConeRamp, Emitter, Light, Source};
use crate::shadow::{BakedFan, ShadowRequest};

/// Returns an emitter as the shadow target sees it, unless it reaches none of it.
pub(super) fn make_shadow_request<'a>(
    inputs: &Inputs,
    light: &Light,
    emitter: &Emitter,
    shading: Shading<'a>,
    light_index: u32,
) -> Option<ShadowRequest<'a>> {
    let (frame, space, shadows) = (inputs.frame, &inputs.space, &inputs.scene.settings().shadows);
    let camera = &frame.light_camera;
    let (world_origin, radius) = match emitter.source {
        Source::Point { position, .. } => (position, emitter.range(light) * space.texels_per_unit + space.filter_reach),
        Source::Sun { .. } => (camera.center, f32::INFINITY),
    };
    let origin = camera.pixel_from_world(world_origin) * frame.texels_per_pixel;
    let target = Bounds::new(-origin, space.size).grown(1.0);
    if target.distance_squared(Vec2::ZERO) >= radius * radius {
        return None;
    }
    let lit_area = target.intersection(Bounds::around(Vec2::ZERO, radius));

    // Where only a faded-out live shadow would be read, none is drawn.
    let fades = !matches!(shading.mixing, Mixing::None | Mixing::UntilBaked);
    let live_area = shadows.distance.filter(|_| fades).map_or(lit_area, |distance| {
        let focus = space.texel_from_world * (frame.focus() - world_origin);
        let distance = distance * space.texels_per_unit + space.filter_reach;
        if focus.length() < radius + distance {
            lit_area.intersection(Bounds::around(focus, distance))
        } else {
            Bounds::EMPTY
        }
    });
    let lit_area = if shading.mixing == Mixing::LiveTerm { live_area } else { lit_area };
    let casters = shading.casters.filter(|_| shadows.enabled && light.shadow_strength > 0.0);
    let baked_fan = shading.baked.map(|baked| BakedFan { corners: &baked.fan, apex: baked.fan_apex });
    (!lit_area.is_empty()).then(|| ShadowRequest {
        light_index,
        source: emitter.source,
        world_origin,
        origin,
        radius,
        lit_area,
        live_area,
        cone: project_cone(inputs, light, emitter).filter(|_| emitter.shape.is_none()),
        layers: light.layers.intersection(shadows.layers),
        opaque: casters.and_then(|(opaque, _)| opaque),
        glass: casters.map(|(_, glass)| glass).filter(|_| inputs.scene.has_glass()),
        has_separate_tint: shading.mixing.reads_mask(),
        baked_fan: baked_fan.filter(|fan| !fan.corners.is_empty()),
        is_umbra_dark: matches!(shading.mixing, Mixing::None | Mixing::UntilBaked | Mixing::LiveTerm)
            && light.shadow_strength == 1.0
            && frame.content != Content::ShadowTarget,
        only_darkens: shading.mixing.only_darkens(),
        is_tiled: inputs.uses_octets && shading.mixing == Mixing::None && octets::is_plain(light, emitter),
    })
}

fn project_cone(inputs: &Inputs, light: &Light, emitter: &Emitter) -> Option<ConeRamp> {
    let screen_from_world = inputs.frame.light_camera.screen_from_world();
    emitter.cone(light).map(|cone| ConeRamp { axis: screen_from_world * cone.axis, ..cone })
}

/// The ends of an area light's segments, in pixels from the emitter.
pub(super) fn project_segments(inputs: &Inputs, emitter: &Emitter) -> impl Iterator<Item = Vec2> {
    let (camera, axis) = (&inputs.frame.light_camera, direction(emitter.turn));
    let pixel_from_shape = camera.screen_from_world() * glam::Mat2::from_cols(axis, axis.perp()) * camera.zoom;
    emitter.shape.iter().flat_map(|shape| shape.segments.as_flattened()).map(move |&end| pixel_from_shape * end)
}

/// Returns the parts of an emitter's row that do not depend on what casts.
pub(super) fn make_light_row(inputs: &Inputs, light: &Light, emitter: &Emitter, request: &ShadowRequest) -> LightRow {
    let camera = &inputs.frame.light_camera;
    let position = camera.pixel_from_world(request.world_origin);
    let mut row = LightRow::default();
    match emitter.source {
        Source::Point { .. } => {
            row.light_rays =
                [position.x, position.y, 1.0 / (light.radius * camera.zoom), light.shading_height() / light.radius];
        }
        Source::Sun { travel, slope, .. } => {
            row.light_rays = [position.x, position.y, 0.0, slope];
            row.sun[..2].copy_from_slice((camera.screen_from_world() * travel).as_ref());
        }
    }
    row.mixing[2] = f32::from(light.falloff as u8);
    if let Some(cone) = project_cone(inputs, light, emitter) {
        row.cone = [cone.axis.x, cone.axis.y, cone.outer, cone.width];
    }
    if let Some(cookie) = &light.cookie {
        let axis = emitter.cookie_axis(light, cookie);
        let uv_from_world = glam::Mat2::from_cols(axis, axis.perp()).transpose();
        row.cookie = (uv_from_world * camera.screen_from_world().transpose() * (1.0 / camera.zoom)).to_cols_array();
        // A sun's cookie is fixed to the world.
        let shift = if light.is_sun() {
            (uv_from_world.as_dmat2() * request.world_origin.as_dvec2()).fract().as_vec2()
        } else {
            Vec2::ZERO
        };
        row.sun[2..].copy_from_slice((shift + 0.5).as_ref());
    }
    row
}
