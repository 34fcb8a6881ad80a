//! A scene's values as the file's tables, with every key given.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::files::format::{self, Color, Layer, Numbers, Pair, Point, Rect, Rows};
use crate::geometry::{Bounds, Shape, TileGrid};
use crate::scene::{Image, Layers, Light, LightShape, Motion, Occluder, PaintedLightmap, Settings};

/// What is needed to write values that refer to something else.
pub(super) struct Tables<'a> {
    /// The path that each image was read from, by its identity.
    pub images: &'a FxHashMap<u64, String>,
    pub settings: &'a Settings,
}

/// `$table` with the keys that lights and suns share.
macro_rules! with_shared_keys {
    ($tables:ident, $light:ident, $table:ident { $($key:ident $(: $value:expr)?),* $(,)? }) => {
        format::$table {
            $($key $(: $value)?,)*
            name: None,
            color: Some(Color($light.color)),
            intensity: Some($light.intensity),
            mode: Some($light.mode.into()),
            shadow_strength: Some($light.shadow_strength),
            layers: layers($light.layers),
            hits: layers($light.hits),
            fade_out: Some($light.fade_out),
            cookie: $tables.cookie($light)?,
            flicker: $light.flicker.map(|it| format::Flicker { amount: Some(it.amount), speed: Some(it.speed) }),
            orbit: orbit(&$light.motion),
            path: path(&$light.motion),
            spin: Some($light.motion.spin),
            variants: $tables.variants($light.variants),
            visible: Some($light.is_enabled()),
        }
    };
}

impl Tables<'_> {
    pub(super) fn light(&self, light: &Light) -> Result<format::Light, String> {
        let (line, polygon) = match &light.shape {
            LightShape::Line(offsets) => (Some(points(offsets)), None),
            LightShape::Polygon(offsets) => (None, Some(points(offsets))),
            _ => (None, None),
        };
        let cone = light.cone;
        Ok(with_shared_keys!(
            self,
            light,
            Light {
                position: point(light.position),
                radius: light.radius,
                line,
                polygon,
                source_radius: Some(light.source_radius),
                cone: cone.map(|it| format::Cone {
                    direction: it.direction,
                    angle: it.angle,
                    softness: Some(it.softness)
                }),
                height: light.height,
                falloff: Some(light.falloff.into()),
            }
        ))
    }

    pub(super) fn sun(&self, light: &Light) -> Result<format::Sun, String> {
        let LightShape::Sun { direction, elevation, source_angle } = light.shape else {
            return Err("a light is not a sun".to_owned());
        };
        Ok(with_shared_keys!(self, light, Sun { direction, elevation, source_angle: Some(source_angle) }))
    }

    pub(super) fn top_level(&self) -> Result<format::SceneFile, String> {
        let Settings { ambient, floor, world, shadows, bake, picture, variants, lightmap, sight } = self.settings;
        let variants = variants.iter().map(|variant| {
            let (name, ambient) = (variant.name.clone(), variant.ambient.map(Color));
            Ok(format::Variant { name, ambient, lightmap: self.lightmap(&variant.lightmap)? })
        });
        Ok(format::SceneFile {
            ambient: Some(Color(*ambient)),
            floor: Some(Color(*floor)),
            world: world.map(rect).map(|Numbers([x, y, width, height])| format::World {
                origin: Some(Numbers([x, y])),
                size: Numbers([width, height]),
            }),
            shadows: Some(format::Shadows {
                enabled: Some(shadows.enabled),
                mode: Some(shadows.mode.into()),
                distance: shadows.distance,
                fade: Some(shadows.fade),
                layers: layers(shadows.layers),
                size: shadows.size,
            }),
            bake: Some(format::Bake { resolution: bake.explicit_resolution(), bounces: Some(bake.bounces) }),
            picture: Some(format::Picture {
                exposure: Some(picture.exposure),
                tone_map: Some(picture.tone_map.into()),
                bloom: (picture.bloom)
                    .map(|bloom| format::Bloom { threshold: Some(bloom.threshold), intensity: Some(bloom.intensity) }),
                dither: Some(picture.dither),
                antialias: Some(picture.antialias),
                bands: picture.bands,
                light_pixel: picture.light_pixel,
                light_scale: Some(picture.light_scale),
            }),
            sight: sight.map(|sight| format::Sight {
                position: point(sight.position),
                layers: layers(sight.layers),
                source_radius: Some(sight.source_radius),
                hidden: Some(sight.hidden),
            }),
            lightmap: self.lightmap(lightmap)?,
            variant: Some(variants.collect::<Result<_, String>>()?),
            ..Default::default()
        })
    }

    fn lightmap(&self, lightmap: &Option<PaintedLightmap>) -> Result<Option<format::Lightmap>, String> {
        let Some(PaintedLightmap { image, area, intensity }) = lightmap else { return Ok(None) };
        Ok(Some(format::Lightmap { image: self.image(image)?, area: Some(rect(*area)), intensity: Some(*intensity) }))
    }

    fn cookie(&self, light: &Light) -> Result<Option<format::Cookie>, String> {
        let Some(cookie) = &light.cookie else { return Ok(None) };
        let image = self.image(&cookie.image)?;
        Ok(Some(format::Cookie { image, rotation: Some(cookie.rotation), size: Some(cookie.size) }))
    }

    fn image(&self, image: &Image) -> Result<String, String> {
        let path = self.images.get(&image.identity).cloned();
        path.ok_or_else(|| "a cookie or a lightmap shows a picture that the file does not name".to_owned())
    }

    fn variants(&self, chosen: Layers) -> Option<Vec<String>> {
        let named = (0..).zip(&self.settings.variants).filter(|&(index, _)| chosen.contains(index));
        let names: Vec<_> = named.map(|(_, variant)| variant.name.clone()).collect();
        // A scene that names no variant is in variant 0.
        let always = chosen == Layers::ALL || (self.settings.variants.is_empty() && chosen.contains(0));
        (!always).then_some(names)
    }
}

pub(super) fn occluder(occluder: &Occluder) -> format::Occluder {
    let mut table = format::Occluder {
        offset: Some(point(occluder.offset)),
        rotation: Some(occluder.rotation),
        scale: Some(Pair(occluder.scale)),
        pivot: occluder.pivot.map(point),
        orbit: orbit(&occluder.motion),
        path: path(&occluder.motion),
        spin: Some(occluder.motion.spin),
        r#static: Some(occluder.is_static),
        layer: Some(Layer(occluder.layer)),
        self_shadow: Some(occluder.self_shadow),
        height: occluder.height,
        transmit: Some(Color(occluder.transmit)),
        albedo: Some(Color(occluder.albedo)),
        emission: Some(Color(occluder.emission)),
        visible: Some(occluder.is_enabled()),
        ..Default::default()
    };
    match &occluder.shape {
        Shape::Rect(bounds) => table.rect = Some(rect(*bounds)),
        Shape::Polygon { outline, holes } => {
            table.polygon = Some(points(outline));
            table.holes = (!holes.is_empty()).then(|| holes.iter().map(|hole| points(hole)).collect());
        }
        Shape::Line { points: corners, one_sided } => {
            (table.line, table.one_sided) = (Some(points(corners)), one_sided.then_some(true));
        }
        Shape::Circle { center, radius } => table.circle = Some(Numbers([center.x, center.y, *radius].map(decimal))),
        Shape::Capsule { ends: [a, b], radius } => {
            table.capsule = Some(Numbers([a.x, a.y, b.x, b.y, *radius].map(decimal)));
        }
        Shape::Tiles(grid) => table.tiles = Some(tiles(grid)),
    }
    table
}

fn tiles(grid: &TileGrid) -> format::Tiles {
    let cells = grid.cells().as_ivec2();
    let row = |y| (0..cells.x).map(|x| if grid.is_solid(IVec2::new(x, y)) { '#' } else { '.' }).collect();
    let rows = Rows((0..cells.y).map(row).collect());
    format::Tiles { origin: Some(point(grid.origin)), size: Pair(grid.tile_size), rows, solid: None }
}

fn orbit(motion: &Motion) -> Option<format::Orbit> {
    motion.orbit.map(|orbit| format::Orbit { radius: orbit.radius, period: orbit.period, phase: Some(orbit.phase) })
}

fn path(motion: &Motion) -> Option<format::Path> {
    let path = motion.path.as_ref()?;
    Some(format::Path { points: points(&path.points), period: path.period, phase: Some(path.phase) })
}

fn layers(set: Layers) -> Option<Vec<Layer>> {
    (set != Layers::ALL).then(|| (0..32).filter(|&layer| set.contains(layer)).map(Layer).collect())
}

/// The shortest decimal that is read back as `value`.
fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

fn point(point: Vec2) -> Point {
    Numbers(point.to_array().map(decimal))
}

fn points(list: &[Vec2]) -> Vec<Point> {
    list.iter().copied().map(point).collect()
}

/// With the shortest width and height that lead to the same far corner.
fn rect(bounds: Bounds) -> Rect {
    let side = |axis: usize| {
        let (near, far) = (decimal(bounds.min[axis]), bounds.max[axis]);
        let exact = f64::from(far) - near;
        let mut rounded = (0..17).filter_map(|digits| format!("{exact:.digits$}").parse::<f64>().ok());
        rounded.find(|side| (near + side) as f32 == far).unwrap_or(exact)
    };
    Numbers([decimal(bounds.min.x), decimal(bounds.min.y), side(0), side(1)])
}
