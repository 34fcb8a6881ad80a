//! Refuses bad values at the door, so that nothing behind it needs to check.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};

use super::limits::{self, BRIGHTNESS, COORDINATE, SMALLEST_LENGTH};
use super::{Camera, Error, Light, LightShape, Material, Motion, Occluder, PaintedLightmap, Settings, Sprite};
use crate::geometry::{Bounds, Shape, cross_more_than};

type Checked = Result<(), Error>;

pub(super) fn within(field: &'static str, value: f32, range: RangeInclusive<f32>) -> Checked {
    let cause = match value {
        _ if range.contains(&value) => return Ok(()),
        _ if !value.is_finite() => "must be a finite number".to_owned(),
        _ if value <= 0.0 && *range.start() > 0.0 => "must be above 0".to_owned(),
        _ if value < *range.start() => format!("must be at least {}", range.start()),
        _ => format!("must be at most {}", range.end()),
    };
    Err(Error::invalid(field, format!("{cause}, but is {value}")))
}

fn require(holds: bool, field: &'static str, cause: &str) -> Checked {
    if holds { Ok(()) } else { Err(Error::invalid(field, cause)) }
}

pub(super) fn number(field: &'static str, value: f32) -> Checked {
    within(field, value, -COORDINATE..=COORDINATE)
}

fn length(field: &'static str, value: f32) -> Checked {
    within(field, value, SMALLEST_LENGTH..=COORDINATE)
}

fn length_or_zero(field: &'static str, value: f32) -> Checked {
    within(field, value, 0.0..=COORDINATE)
}

fn non_zero(field: &'static str, value: f32) -> Checked {
    number(field, value)?;
    require(value.abs() >= SMALLEST_LENGTH, field, "must not be 0")
}

fn share(field: &'static str, value: f32) -> Checked {
    within(field, value, 0.0..=1.0)
}

fn brightness(field: &'static str, value: f32) -> Checked {
    within(field, value, 0.0..=BRIGHTNESS)
}

pub(super) fn point(field: &'static str, value: Vec2) -> Checked {
    number(field, value.x).and(number(field, value.y))
}

fn color(field: &'static str, value: Vec3, check: fn(&'static str, f32) -> Checked) -> Checked {
    value.to_array().into_iter().try_for_each(|component| check(field, component))
}

fn area(field: &'static str, value: Bounds) -> Checked {
    point(field, value.min).and(point(field, value.max))?;
    require(value.size().min_element() > 0.0, field, "needs a width and a height above 0")
}

fn area_or_zero(field: &'static str, value: Bounds) -> Checked {
    point(field, value.min).and(point(field, value.max))?;
    require(value.size().min_element() >= 0.0, field, "must not have a negative width or height")
}

fn points(field: &'static str, values: &[Vec2], fewest: usize) -> Checked {
    if !(fewest..=limits::POINTS).contains(&values.len()) {
        return Err(Error::invalid(
            field,
            format!("needs {fewest} to {} points, but has {}", limits::POINTS, values.len()),
        ));
    }
    values.iter().try_for_each(|&value| point(field, value))
}

fn line(field: &'static str, values: &[Vec2]) -> Checked {
    points(field, values, 2)?;
    require(Bounds::of(values.iter().copied()).size().max_element() >= SMALLEST_LENGTH, field, "has no length")
}

fn polygon(field: &'static str, corners: &[Vec2]) -> Checked {
    points(field, corners, 3)?;
    let from_first = || corners.iter().map(|corner| corner.as_dvec2() - corners[0].as_dvec2());
    let axis = from_first().find(|offset| offset.length_squared() > 0.0).unwrap_or_default();
    require(from_first().any(|offset| axis.perp_dot(offset) != 0.0), field, "has no area: its points lie on one line")
}

fn layer(value: u8) -> Checked {
    within("layer", value.into(), 0.0..=31.0)
}

fn motion(motion: &Motion) -> Checked {
    if let Some(orbit) = motion.orbit {
        length_or_zero("orbit.radius", orbit.radius)?;
        non_zero("orbit.period", orbit.period)?;
        number("orbit.phase", orbit.phase)?;
    }
    if let Some(path) = &motion.path {
        points("path.points", &path.points, 2)?;
        non_zero("path.period", path.period)?;
        number("path.phase", path.phase)?;
    }
    number("spin", motion.spin)
}

pub(super) fn light(light: &Light) -> Checked {
    match &light.shape {
        LightShape::Point => {}
        LightShape::Line(offsets) => line("line", offsets)?,
        LightShape::Polygon(offsets) => polygon("polygon", offsets)?,
        LightShape::Sun { direction, elevation, source_angle } => {
            number("direction", *direction)?;
            within("elevation", *elevation, -90.0..=90.0)?;
            within("source_angle", *source_angle, 0.0..=30.0)?;
        }
    }
    point("position", light.position)?;
    length_or_zero("radius", light.radius)?;
    color("color", light.color, brightness)?;
    brightness("intensity", light.intensity)?;
    length_or_zero("source_radius", light.source_radius)?;
    share("shadow_strength", light.shadow_strength)?;
    light.height.map_or(Ok(()), |height| length_or_zero("height", height))?;
    if let Some(cone) = light.cone {
        number("cone.direction", cone.direction)?;
        within("cone.angle", cone.angle, 0.0..=360.0)?;
        share("cone.softness", cone.softness)?;
    }
    if let Some(cookie) = &light.cookie {
        number("cookie.rotation", cookie.rotation)?;
        length("cookie.size", cookie.size)?;
    }
    if let Some(flicker) = light.flicker {
        share("flicker.amount", flicker.amount)?;
        within("flicker.speed", flicker.speed, 0.0..=1000.0)?;
    }
    motion(&light.motion)
}

fn shape(shape: &Shape) -> Checked {
    match shape {
        Shape::Rect(bounds) => area_or_zero("rect", *bounds),
        Shape::Polygon { outline, holes } => {
            polygon("polygon", outline)?;
            require(holes.iter().map(Vec::len).sum::<usize>() <= limits::POINTS, "holes", "have too many points")?;
            holes.iter().try_for_each(|hole| polygon("holes", hole))?;
            if cross_more_than(limits::CROSSINGS, holes.iter().chain([outline]).map(Vec::as_slice)) {
                return Err(Error::invalid("polygon", format!("crosses itself over {} times", limits::CROSSINGS)));
            }
            Ok(())
        }
        Shape::Line { points, .. } => line("line", points),
        Shape::Circle { center, radius } => point("circle", *center).and(length_or_zero("circle", *radius)),
        Shape::Capsule { ends, radius } => points("capsule", ends, 2).and(length_or_zero("capsule", *radius)),
        Shape::Tiles(grid) => {
            length("tiles.size", grid.tile_size.x).and(length("tiles.size", grid.tile_size.y))?;
            let cells = grid.cells().as_u64vec2().element_product();
            require((1..=limits::TILES).contains(&cells), "tiles", &format!("needs 1 to {} cells", limits::TILES))?;
            area("tiles", grid.bounds())
        }
    }
}

pub(super) fn occluder(occluder: &Occluder) -> Checked {
    shape(&occluder.shape)?;
    point("offset", occluder.offset)?;
    number("rotation", occluder.rotation)?;
    point("scale", occluder.scale)?;
    let scaled = occluder.shape.bounds().size() * occluder.scale.abs();
    require(scaled.max_element() <= 2.0 * COORDINATE, "scale", "makes the shape larger than the world can be")?;
    occluder.pivot.map_or(Ok(()), |pivot| point("pivot", pivot))?;
    layer(occluder.layer)?;
    occluder.height.map_or(Ok(()), |height| length_or_zero("height", height))?;
    color("transmit", occluder.transmit, share)?;
    color("albedo", occluder.albedo, share)?;
    color("emission", occluder.emission, brightness)?;
    motion(&occluder.motion)
}

pub(super) fn material(material: &Material) -> Checked {
    within("shininess", material.shininess, 1.0..=4096.0)
}

pub(super) fn sprite(sprite: &Sprite) -> Checked {
    sprite.region.map_or(Ok(()), |region| area_or_zero("region", region))?;
    point("position", sprite.position)?;
    point("size", sprite.size)?;
    point("anchor", sprite.anchor)?;
    number("rotation", sprite.rotation)?;
    length_or_zero("repeat", sprite.repeat.x).and(length_or_zero("repeat", sprite.repeat.y))?;
    color("color", sprite.color.truncate(), brightness)?;
    share("alpha", sprite.color.w)?;
    color("emission", sprite.emission, brightness)?;
    layer(sprite.layer)?;
    motion(&sprite.motion)
}

fn lightmap(lightmap: &Option<PaintedLightmap>) -> Checked {
    let Some(lightmap) = lightmap else { return Ok(()) };
    area("lightmap.area", lightmap.area).and(brightness("lightmap.intensity", lightmap.intensity))
}

pub(super) fn settings(settings: &Settings) -> Checked {
    let Settings { shadows, bake, picture, variants, .. } = settings;
    color("ambient", settings.ambient, brightness)?;
    color("floor", settings.floor, brightness)?;
    settings.world.map_or(Ok(()), |world| area("world.size", world))?;
    shadows.distance.map_or(Ok(()), |distance| length_or_zero("shadows.distance", distance))?;
    share("shadows.fade", shadows.fade)?;
    shadows.size.map_or(Ok(()), |size| within("shadows.size", size as f32, 1.0..=limits::IMAGE_SIDE as f32))?;
    bake.explicit_resolution().map_or(Ok(()), |resolution| length("bake.resolution", resolution))?;
    within("bake.bounces", bake.bounces as f32, 0.0..=limits::BOUNCES as f32)?;
    brightness("picture.exposure", picture.exposure)?;
    if let Some(bloom) = picture.bloom {
        brightness("picture.bloom.threshold", bloom.threshold)?;
        brightness("picture.bloom.intensity", bloom.intensity)?;
    }
    picture.bands.map_or(Ok(()), |bands| within("picture.bands", bands as f32, 1.0..=256.0))?;
    picture.light_pixel.map_or(Ok(()), |side| length("picture.light_pixel", side))?;
    within("picture.light_scale", picture.light_scale, 0.05..=1.0)?;
    require(
        variants.len() <= limits::VARIANTS,
        "variant",
        &format!("may be given {} times at most", limits::VARIANTS),
    )?;
    for (index, variant) in variants.iter().enumerate() {
        let is_new = variants[..index].iter().all(|earlier| earlier.name != variant.name);
        require(is_new, "variant.name", &format!("{:?} is used twice", variant.name))?;
        variant.ambient.map_or(Ok(()), |ambient| color("variant.ambient", ambient, brightness))?;
        lightmap(&variant.lightmap)?;
    }
    if let Some(sight) = settings.sight {
        point("sight.position", sight.position)?;
        length_or_zero("sight.source_radius", sight.source_radius)?;
        share("sight.hidden", sight.hidden)?;
    }
    lightmap(&settings.lightmap)
}

impl Camera {
    /// Checks that it can be drawn with.
    ///
    /// # Errors
    /// If a number is not finite or the zoom is not above 0.
    pub fn validate(&self) -> Result<(), Error> {
        point("camera.center", self.center)?;
        length("camera.zoom", self.zoom)?;
        number("camera.rotation", self.rotation)?;
        self.focus.map_or(Ok(()), |focus| point("camera.focus", focus))
    }
}
