//! Sums light in full precision before it is rounded into a page.

use glam::{UVec2, Vec2, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::fixture::Shining;
use super::luminance;
use super::page::{Lightmaps, Texels};
use crate::scene::Layers;
use crate::trace::{Patch, Tracer};

pub(super) struct Canvas {
    pub patch: Patch,
    /// For each variant. A layer is empty until light falls on it.
    colors: Vec<Vec<Vec3>>,
    /// Slopes times luminance; none at all unless they are wanted.
    slopes: Vec<Vec<Vec2>>,
}

impl Canvas {
    pub(super) fn new(patch: Patch, variants: usize, slopes: bool) -> Self {
        Self { patch, colors: vec![Vec::new(); variants], slopes: vec![Vec::new(); if slopes { variants } else { 0 }] }
    }

    /// Adds an emitter's light, with the shadows that `tracer` finds.
    pub(super) fn trace(&mut self, shining: Shining, tracer: &Tracer) {
        let (patch, area) = (self.patch, shining.bounds());
        if shining.light.shadow_strength >= 1.0 {
            return tracer
                .raster(&patch, area, |index, point, visibility| self.shine(shining, index, point, visibility));
        }
        // Hidden texels get light too.
        let mut seen = vec![Vec3::ZERO; patch.len()];
        tracer.raster(&patch, area, |index, _, visibility| seen[index] = visibility);
        let (from, to) = patch.within(area);
        patch.each(from, to, |index, point| self.shine(shining, index, point, seen[index]));
    }

    /// Adds an emitter's light to one texel.
    #[inline]
    pub(super) fn shine(&mut self, shining: Shining, index: usize, point: Vec2, visibility: Vec3) {
        let light = shining.light_at(point, visibility);
        if light == Vec3::ZERO {
            return;
        }
        for variant in variants_in(shining.light.variants, self.colors.len()) {
            self.add(variant, index, light);
            if let Some(slopes) = self.slopes.get_mut(variant) {
                slopes.resize(self.patch.len(), Vec2::ZERO);
                slopes[index] += shining.emitter.slope(shining.light, point) * luminance(light);
            }
        }
    }

    /// Adds light that comes from no one direction.
    #[inline]
    pub(super) fn add(&mut self, variant: usize, index: usize, light: Vec3) {
        let colors = &mut self.colors[variant];
        if colors.is_empty() {
            *colors = vec![Vec3::ZERO; self.patch.len()];
        }
        colors[index] += light;
    }

    /// One variant's sums; empty if all are black.
    pub(super) fn colors(&self, variant: usize) -> &[Vec3] {
        &self.colors[variant]
    }

    /// Rounds the sums. `source` gives the canvas's texel for each of the result's, in rows.
    pub(super) fn finish(&self, source: impl Iterator<Item = UVec2> + Clone) -> Lightmaps {
        let indices = source.map(|texel| (texel.y * self.patch.size.x + texel.x) as usize);
        let color = |colors: &Vec<Vec3>| {
            let texel = |index: usize| colors[index].min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array();
            if colors.is_empty() { None } else { rounded(indices.clone().map(texel)) }
        };
        let slope = |(slopes, colors): (&Vec<Vec2>, &Vec<Vec3>)| {
            let mean = |index: usize| slopes[index] / luminance(colors[index]).max(f32::MIN_POSITIVE);
            if slopes.is_empty() {
                None
            } else {
                rounded(indices.clone().map(mean).map(|mean| [mean.x, mean.y, 0.0, 0.0]))
            }
        };
        let slopes = self.slopes.iter().zip(&self.colors).map(slope).collect();
        Lightmaps { colors: self.colors.iter().map(color).collect(), slopes }
    }
}

/// Those of a scene's `count` variants that are in `set`.
#[inline]
pub(super) fn variants_in(set: Layers, count: usize) -> impl Iterator<Item = usize> {
    (0..count).filter(move |&variant| set.contains(variant as u8))
}

fn rounded(texels: impl Iterator<Item = [f32; 4]>) -> Texels {
    let exact: Vec<_> = texels.collect();
    let mut halves = vec![[f16::ZERO; 4]; exact.len()];
    halves.as_flattened_mut().convert_from_f32_slice(exact.as_flattened());
    Some(halves.into())
}
