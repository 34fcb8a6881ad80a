//! Occluders and their shapes.

use glam::{UVec2, Vec2};

use super::sprites::region;
use super::{Builder, Fault};
use crate::files::format::{self, Numbers, motion, points};
use crate::geometry::{Bounds, Shape, TileGrid};
use crate::scene::{AlphaTrace, Occluder, limits};

impl Builder<'_> {
    pub(super) fn occluder(&mut self, table: &format::Occluder) -> Result<Occluder, Fault> {
        let base = Occluder::new(self.shape(table)?);
        Ok(Occluder {
            offset: table.offset.map_or(base.offset, Into::into),
            rotation: table.rotation.unwrap_or(base.rotation),
            scale: table.scale.map_or(base.scale, |scale| scale.0),
            pivot: table.pivot.map(Into::into),
            motion: motion(&table.orbit, &table.path, table.spin),
            is_static: table.r#static.unwrap_or(base.is_static),
            layer: table.layer.map_or(base.layer, |layer| layer.0),
            self_shadow: table.self_shadow.unwrap_or(base.self_shadow),
            height: table.height,
            transmit: table.transmit.map_or(base.transmit, |color| color.0),
            albedo: table.albedo.map_or(base.albedo, |color| color.0),
            emission: table.emission.map_or(base.emission, |color| color.0),
            visible: table.visible.unwrap_or(base.visible),
            shape: base.shape,
        })
    }

    fn shape(&mut self, table: &format::Occluder) -> Result<Shape, Fault> {
        if table.holes.is_some() && table.polygon.is_none() {
            return Err(Fault::new("holes", "need a `polygon` to be cut from"));
        }
        if table.one_sided == Some(true) && table.line.is_none() {
            return Err(Fault::new("one_sided", "is only for a `line`"));
        }
        let point = |x, y| Vec2::from(Numbers([x, y]));
        let holes = || table.holes.iter().flatten().map(|hole| points(hole)).collect();
        let one_sided = table.one_sided.unwrap_or_default();
        let circle = |Numbers([x, y, radius]): Numbers<3>| Shape::Circle { center: point(x, y), radius: radius as f32 };
        let capsule = |Numbers([x1, y1, x2, y2, radius]): Numbers<5>| Shape::Capsule {
            ends: [point(x1, y1), point(x2, y2)],
            radius: radius as f32,
        };
        let shapes = [
            ("rect", table.rect.map(|rect| Shape::Rect(rect.into()))),
            ("polygon", table.polygon.as_ref().map(|list| Shape::Polygon { outline: points(list), holes: holes() })),
            ("line", table.line.as_ref().map(|list| Shape::Line { points: points(list), one_sided })),
            ("circle", table.circle.map(circle)),
            ("capsule", table.capsule.map(capsule)),
            ("tiles", table.tiles.as_ref().map(|tiles| self.tiles(tiles)).transpose()?),
            ("outline", table.outline.as_ref().map(|outline| self.outline(outline)).transpose()?),
        ];
        let mut given = shapes.into_iter().filter_map(|(key, shape)| Some((key, shape?)));
        match (given.next(), given.next()) {
            (Some((_, shape)), None) => Ok(shape),
            (Some((first, _)), Some((second, _))) => {
                Err(Fault::new(second, format!("cannot be given together with `{first}`")))
            }
            (None, _) => Err(Fault::new(
                "occluder",
                "needs a shape: `rect`, `polygon`, `line`, `circle`, `capsule`, `tiles` or `outline`",
            )),
        }
    }

    fn tiles(&mut self, table: &format::Tiles) -> Result<Shape, Fault> {
        let rows = &table.rows.0;
        let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or_default();
        self.cells += width as u64 * rows.len() as u64;
        if self.cells > limits::TILES {
            return Err(Fault::new("tiles", format!("takes the scene past {} cells", limits::TILES)));
        }
        let listed = table.solid.as_ref().map(|solid| solid.chars().collect::<rustc_hash::FxHashSet<_>>());
        let is_solid = |cell| listed.as_ref().map_or(!matches!(cell, ' ' | '.'), |listed| listed.contains(&cell));
        let mut cells =
            rows.iter().flat_map(|row| row.chars().map(is_solid).chain(std::iter::repeat(false)).take(width));
        let (origin, count) = (table.origin.unwrap_or_default().into(), UVec2::new(width as u32, rows.len() as u32));
        Ok(Shape::Tiles(TileGrid::from_fn(origin, table.size.0, count, |_| cells.next() == Some(true))))
    }

    fn outline(&mut self, table: &format::Outline) -> Result<Shape, Fault> {
        let image = self.image("outline.image", &table.image)?;
        let region = region("outline.region", table.region, &image)?;
        self.traced_pixels += region.size().ceil().as_u64vec2().element_product();
        if self.traced_pixels > limits::TRACED_PIXELS {
            return Err(Fault::new("outline", format!("takes the scene past {} traced pixels", limits::TRACED_PIXELS)));
        }
        let size = table.size.map_or(region.size(), |size| size.0);
        let corner = Vec2::from(table.position) - size * table.anchor.map_or(Vec2::splat(0.5), Into::into);
        let base = AlphaTrace::default();
        let trace = AlphaTrace {
            region: Some(region),
            area: Some(Bounds::new(corner, size)),
            threshold: table.threshold.unwrap_or(base.threshold),
            tolerance: table.tolerance.unwrap_or(base.tolerance),
        };
        Shape::from_alpha(&image, &trace).map_err(Fault::from)
    }
}
