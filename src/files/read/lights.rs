//! Lights and suns.

use super::{Builder, Fault};
use crate::files::format::{self, layers, motion, points};
use crate::scene::{Cone, Cookie, Flicker, Layers, Light, LightShape};

/// `$base` with the keys that lights and suns share.
macro_rules! with_shared_keys {
    ($builder:ident, $table:ident, $base:ident) => {
        Light {
            color: $table.color.map_or($base.color, |color| color.0),
            intensity: $table.intensity.unwrap_or($base.intensity),
            mode: $table.mode.map_or($base.mode, Into::into),
            shadow_strength: $table.shadow_strength.unwrap_or($base.shadow_strength),
            layers: layers(&$table.layers),
            hits: layers(&$table.hits),
            fade_out: $table.fade_out.unwrap_or($base.fade_out),
            cookie: $table.cookie.as_ref().map(|cookie| $builder.cookie(cookie)).transpose()?,
            flicker: $table.flicker.as_ref().map(flicker),
            motion: motion(&$table.orbit, &$table.path, $table.spin),
            variants: $table.variants.as_ref().map_or(Ok(Layers::ALL), |names| $builder.variants(names))?,
            visible: $table.visible.unwrap_or($base.visible),
            ..$base
        }
    };
}

impl Builder<'_> {
    pub(super) fn light(&mut self, table: &format::Light) -> Result<Light, Fault> {
        let shape = match (&table.line, &table.polygon) {
            (Some(_), Some(_)) => return Err(Fault::new("polygon", "cannot be given together with `line`")),
            (Some(line), None) => LightShape::Line(points(line)),
            (None, Some(polygon)) => LightShape::Polygon(points(polygon)),
            (None, None) => LightShape::Point,
        };
        let cone = |table: &format::Cone| {
            let cone = Cone::new(table.direction, table.angle);
            Cone { softness: table.softness.unwrap_or(cone.softness), ..cone }
        };
        let base = Light {
            shape,
            source_radius: table.source_radius.unwrap_or_default(),
            cone: table.cone.as_ref().map(cone),
            height: table.height,
            falloff: table.falloff.map(Into::into).unwrap_or_default(),
            ..Light::point(table.position.into(), table.radius)
        };
        Ok(with_shared_keys!(self, table, base))
    }

    pub(super) fn sun(&mut self, table: &format::Sun) -> Result<Light, Fault> {
        let format::Sun { direction, elevation, source_angle, .. } = *table;
        let shape = LightShape::Sun { direction, elevation, source_angle: source_angle.unwrap_or_default() };
        let base = Light { shape, ..Light::sun(direction, elevation) };
        Ok(with_shared_keys!(self, table, base))
    }

    fn cookie(&mut self, table: &format::Cookie) -> Result<Cookie, Fault> {
        let image = self.image("cookie.image", &table.image)?;
        let size = table.size.unwrap_or(image.size().x as f32);
        Ok(Cookie { image, rotation: table.rotation.unwrap_or_default(), size })
    }

    fn variants(&self, names: &[String]) -> Result<Layers, Fault> {
        let known = || self.variant_names.iter().map(String::as_str);
        let index = |name: &String| {
            let index = known().position(|known| known == name);
            index.map(|index| index as u8).ok_or_else(|| Fault::unknown("variants", name, known()))
        };
        Ok(Layers::of(names.iter().map(index).collect::<Result<Vec<_>, _>>()?))
    }
}

fn flicker(table: &format::Flicker) -> Flicker {
    let usual = Flicker::default();
    Flicker { amount: table.amount.unwrap_or(usual.amount), speed: table.speed.unwrap_or(usual.speed) }
}
