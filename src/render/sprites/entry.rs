//! What a view keeps of one sprite.

use glam::{Vec2, Vec4};

use crate::geometry::Bounds;
use crate::gpu::SpriteRow;
use crate::scene::{MaterialId, PlacedSprite, Scene, SpriteLighting};

/// The values of the last number of [`SpriteRow::metered`].
pub(super) const METERED: f32 = 1.0;
const UNLIT: f32 = 2.0;

/// Sprites are drawn in this order: by z, by depth down the screen, and by when they were added.
pub(super) type Key = (i32, u32, u64);

/// All that entries depend on, besides their sprites.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stage {
    /// Positions are kept relative to it, so that they stay precise far from the world's origin.
    pub origin: Vec2,
    /// The world direction that points down the screen.
    pub down: Vec2,
    pub y_up: bool,
    pub has_probes: bool,
}

/// Where a sprite's light is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The light buffer under each pixel.
    Floor,
    /// The light buffer at its anchor.
    Feet,
    Probe,
    Grid,
    Unlit,
}

/// What decides which draw a sprite joins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub material: Option<MaterialId>,
    pub layer: u8,
    pub source: Source,
    /// Texels per world unit, along the denser axis.
    pub density: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub key: Key,
    pub style: Style,
    /// In the world.
    pub anchor: Vec2,
    pub bounds: Bounds,
}

impl Stage {
    pub(super) fn key(&self, placed: &PlacedSprite) -> Key {
        let sprite = &placed.sprite;
        if !sprite.upright {
            return (sprite.z, 0, placed.order);
        }
        // Adding 0 makes both zeros one. The bits then rise with the number, and are never 0.
        let bits = (self.down.dot(sprite.position + placed.offset) + 0.0).to_bits();
        (sprite.z, if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }, placed.order)
    }

    pub(super) fn place(&self, scene: &Scene, placed: &PlacedSprite) -> (Entry, SpriteRow) {
        let &PlacedSprite { ref sprite, axis, offset, .. } = placed;
        let material = sprite.material.and_then(|id| scene.material(id).ok());
        let whole = Bounds::new(Vec2::ZERO, material.map_or(Vec2::ONE, |material| material.albedo.size().as_vec2()));
        let region = sprite.region.unwrap_or(whole);

        let (across, down) =
            (axis * sprite.size.x, axis.perp() * if self.y_up { -sprite.size.y } else { sprite.size.y });
        let anchor = sprite.position - self.origin + offset;
        let corner = anchor - across * sprite.anchor.x - down * sprite.anchor.y;
        let corners = [corner, corner + across, corner + down, corner + across + down];

        let source = match sprite.lighting {
            SpriteLighting::Unlit => Source::Unlit,
            SpriteLighting::Probe if self.has_probes => Source::Probe,
            SpriteLighting::ProbeGrid if self.has_probes => Source::Grid,
            _ if sprite.upright => Source::Feet,
            _ => Source::Floor,
        };
        // Where translucent neighbours overlap, a line shows as much as where they part.
        let corner_alpha = material.map_or(255, |material| material.albedo.pixel(region.min.as_uvec2())[3]);
        let is_solid = sprite.color.w == 1.0 && matches!(corner_alpha, 0 | 255);
        let pair = |a: Vec2, b: Vec2| [a.x, a.y, b.x, b.y];
        let row = SpriteRow {
            corner: pair(corner, sprite.repeat),
            axes: pair(across, down),
            region: pair(region.min, region.size()),
            color: (sprite.color.with_w(1.0) * sprite.color.w).to_array(),
            emission: (sprite.emission * sprite.color.w).extend(material.map_or(1.0, |m| m.shininess)).to_array(),
            stance: [anchor.x, anchor.y, sprite.upright.into(), is_solid.into()],
            metered: if source == Source::Unlit { Vec4::ONE.with_w(UNLIT) } else { Vec4::ZERO }.to_array(),
        };
        let density = material.map_or(0.0, |_| (region.size() * sprite.repeat / sprite.size.abs()).max_element());
        let entry = Entry {
            key: self.key(placed),
            style: Style { material: sprite.material, layer: sprite.layer, source, density },
            anchor: sprite.position + offset,
            bounds: Bounds::of(corners.map(|corner| corner + self.origin)),
        };
        (entry, row)
    }
}
