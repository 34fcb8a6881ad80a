//! Where a mixed emitter's light can fall, and whether two such places meet.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::fixture::Shining;
use super::stage::Stage;
use crate::geometry::{Bounds, Sides};
use crate::scene::{Caster, Layers, Source};
use crate::trace::{fan, fit_emitter};

/// The most rows on which two reaches are compared.
const ROWS: f32 = 512.0;

type Spans = SmallVec<[f32; 16]>;

pub(super) struct Reach {
    /// Offsets from `center`; empty for the whole disc.
    pub fan: Arc<[Vec2]>,
    /// The offset of the fitted emitter.
    pub fan_apex: Vec2,
    pub bounds: Bounds,
    center: Vec2,
    /// Infinite for a sun.
    radius: f32,
    /// Those of the solids on whose tops it may share a channel.
    layers: Layers,
}

impl Reach {
    pub(super) fn new(stage: &Stage, shining: Shining) -> Self {
        let (light, texel) = (shining.light, stage.recipe.layout.texel);
        let layers = light.layers;
        let (source, radius) = (shining.emitter.source, shining.emitter.range(light));
        let Source::Point { position, height, .. } = source else {
            return Self {
                fan: Arc::default(),
                fan_apex: Vec2::ZERO,
                bounds: Bounds::EVERYTHING,
                center: Vec2::ZERO,
                radius: f32::INFINITY,
                layers,
            };
        };
        let walls = stage.casters(|Caster { occluder, .. }| {
            light.shadow_strength >= 1.0 && occluder.stops_light_from(height) && layers.contains(occluder.layer)
        });
        let Source::Point { position: apex, source_radius, .. } = fit_emitter(source, &walls) else { unreachable!() };
        let fan_apex = apex - position;
        let mut fan = fan(apex, radius + fan_apex.length(), source_radius, texel, walls);
        fan.iter_mut().for_each(|corner| *corner += fan_apex);
        let outline = if fan.is_empty() { Bounds::EVERYTHING } else { Bounds::of(fan.iter().map(|&at| position + at)) };
        // Two lights that reach a wall from outside light its top alike. These do not.
        let lights_tops_alone = light.shadow_strength < 1.0 || stage.solid_at(position, layers).is_some();
        Self {
            fan: fan.into(),
            fan_apex,
            bounds: outline.intersection(shining.bounds()),
            center: position,
            radius,
            layers: if lights_tops_alone { Layers::NONE } else { layers },
        }
    }

    /// Whether the two share any open floor. The tops of walls are lit from both sides, and do not count.
    pub(super) fn meets(&self, other: &Self, stage: &Stage) -> bool {
        let shared = self.bounds.intersection(other.bounds);
        if self.radius.is_infinite() || other.radius.is_infinite() {
            return true;
        }
        if shared.is_empty() || self.center.distance(other.center) >= self.radius + other.radius {
            return false;
        }
        let (texel, layers) = (stage.recipe.layout.texel, self.layers.intersection(other.layers));
        let rows = (shared.size().y / texel).ceil().clamp(8.0, ROWS) as u32;
        let step = texel.max(shared.size().x / ROWS);
        // Rows far apart come first, since most pairs meet widely. The odd offset misses walls' edges.
        let spread = rows.next_power_of_two();
        (0..spread)
            .map(|row| (row.reverse_bits() >> (32 - spread.ilog2())) ^ (spread / 2))
            .filter(|&row| row < rows)
            .any(|row| {
                let y = shared.min.y + shared.size().y * (row as f32 + 0.47) / rows as f32;
                let (mine, theirs) = (self.spans_at(y), other.spans_at(y));
                let pairs =
                    mine.as_chunks::<2>().0.iter().flat_map(|a| theirs.as_chunks::<2>().0.iter().map(move |b| (a, b)));
                pairs.into_iter().any(|(a, b)| {
                    // Fans that end at the same edge overlap by rounding.
                    let inset = texel / 32.0;
                    let (from, to) = (a[0].max(b[0]) + inset, a[1].min(b[1]) - inset);
                    from < to && !is_walled(stage, layers, Vec2::new(from, y), Vec2::new(to, y), step)
                })
            })
    }

    /// Where the row at `y` enters and leaves.
    fn spans_at(&self, y: f32) -> Spans {
        let y = y - self.center.y;
        let half = (self.radius * self.radius - y * y).max(0.0).sqrt();
        let mut crossings =
            if self.fan.is_empty() { Spans::from_slice(&[-half, half]) } else { crossings(&self.fan, y) };
        crossings.iter_mut().for_each(|x| *x = x.clamp(-half, half) + self.center.x);
        crossings
    }
}

/// The x at which a polygon's sides cross the row at `y`, in order.
pub(super) fn crossings(polygon: &[Vec2], y: f32) -> Spans {
    let mut crossings = Spans::new();
    let mut a = polygon.last().copied().unwrap_or_default();
    for &b in polygon {
        if (a.y <= y) != (b.y <= y) {
            crossings.push(a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
        }
        a = b;
    }
    crossings.sort_unstable_by(f32::total_cmp);
    crossings
}

/// Whether solids on `layers` cover the segment, judged at points `step` apart.
fn is_walled(stage: &Stage, layers: Layers, from: Vec2, to: Vec2, step: f32) -> bool {
    let steps = ((to.x - from.x) / step).ceil().max(1.0);
    let mut wall: Option<&Caster> = None;
    for point in (0..=steps as u32).map(|index| from.lerp(to, index as f32 / steps)) {
        if !wall.is_some_and(|wall| wall.body.contains(point)) {
            wall = stage.solid_at(point, layers);
            match wall {
                None => return false,
                Some(wall) if wall.body.sides == Sides::Convex && wall.body.contains(to) => break,
                Some(_) => {}
            }
        }
    }
    true
}
