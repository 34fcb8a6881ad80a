//! Light that the light buffer cannot give: that of probes, and that at feet outside the view.

use glam::{UVec2, Vec2, Vec3, Vec4};
use half::f16;

use super::entry::{METERED, Source};
use super::list::List;
use crate::bake::PROBE_SPACING;
use crate::geometry::Bounds;
use crate::gpu::{Cached, SpriteRow, Texture, table_lines};
use crate::query::{LightMeter, MeterMemory};
use crate::render::Context;
use crate::scene::Error;

/// Points along one side of a grid, at most.
const MOST_POINTS: f32 = 12.0;
/// Texels in a line of the grids' texture.
const LINE: usize = 2048;

/// The light at the points of every sprite that is lit by a grid.
#[derive(Debug, Default)]
pub(super) struct Grids {
    texels: Vec<[f16; 4]>,
    texture: Cached<u32, Texture>,
    memory: MeterMemory,
}

impl Grids {
    pub(super) fn texture(&self) -> Option<&Texture> {
        self.texture.get()
    }

    /// Meters the sprites in view: those in `anchored` if `all` is set, or else those that have changed.
    pub(super) fn meter(
        &mut self,
        context: &mut Context,
        list: &mut List,
        anchored: &[u32],
        all: bool,
    ) -> Result<(), Error> {
        let all = all || list.touched.iter().any(|&slot| list.entries[slot as usize].style.source == Source::Grid);
        if all {
            self.texels.clear();
        }
        let (frame, scene, bake) = (context.frame, context.scene, context.bake);
        let (view, buffer) = (frame.camera.bounds(), Bounds::new(Vec2::ZERO, frame.light_camera.size.as_vec2()));
        let (turn, zoom) = (frame.light_camera.screen_from_world(), frame.light_camera.zoom);
        let meter = LightMeter::new(scene).with_camera(&frame.camera).with_memory(std::mem::take(&mut self.memory));
        let mut meter = if let Some(bake) = bake { meter.with_bake(bake) } else { meter };
        for &slot in if all { anchored } else { &list.touched } {
            let entry = &list.entries[slot as usize];
            if !list.may_be_metered(slot) || !entry.bounds.overlaps(view) {
                continue;
            }
            let (row, layer) = (*list.table.row(slot), entry.style.layer);
            // A pixel up the screen if it is upright, as in `sprite.wgsl`.
            let lift = list.stage.down * row.stance[2] / zoom;
            let feet = entry.anchor - lift;
            let metered = match entry.style.source {
                Source::Probe => meter.probe_light_on(feet, layer).extend(METERED),
                Source::Grid => {
                    let spacing = PROBE_SPACING as f32 / scene.bake_resolution();
                    self.add(&row, spacing, |point| meter.probe_light_on(point + list.stage.origin - lift, layer))
                }
                _ if buffer.contains(turn * (feet - frame.light_camera.center) * zoom + buffer.center()) => Vec4::ZERO,
                _ => meter.light_on(feet, layer).extend(METERED),
            };
            list.table.set(slot, SpriteRow { metered: metered.to_array(), ..row });
        }
        self.memory = meter.into_memory();
        if all { self.upload(context) } else { Ok(()) }
    }

    /// Adds a grid over a flat sprite, or along the foot of an upright one. Returns where it lies.
    fn add(&mut self, row: &SpriteRow, spacing: f32, mut light_at: impl FnMut(Vec2) -> Vec3) -> Vec4 {
        let [mut corner, across, mut down, anchor] =
            [&row.corner[..], &row.axes, &row.axes[2..], &row.stance].map(Vec2::from_slice);
        if row.stance[2] > 0.0 {
            (corner, down) = (anchor + (corner - anchor).project_onto(across), Vec2::ZERO);
        }
        let count = ((Vec2::new(across.length(), down.length()) / spacing).ceil() + 1.0).min(Vec2::splat(MOST_POINTS));
        if self.texels.len() % LINE + count.element_product() as usize > LINE {
            self.texels.resize(self.texels.len().next_multiple_of(LINE), [f16::ZERO; 4]);
        }
        let start = self.texels.len();
        for (x, y) in (0..count.y as u32).flat_map(|y| (0..count.x as u32).map(move |x| (x, y))) {
            let share = UVec2::new(x, y).as_vec2() / (count - 1.0).max(Vec2::ONE);
            let light = light_at(corner + across * share.x + down * share.y).min(Vec3::splat(60_000.0));
            self.texels.push(light.extend(1.0).to_array().map(f16::from_f32));
        }
        Vec4::new((start % LINE) as f32, (start / LINE) as f32, count.x, -count.y)
    }

    fn upload(&mut self, context: &mut Context) -> Result<(), Error> {
        let what = "the number of probe grid points in view";
        let size = UVec2::new(LINE as u32, table_lines(context.gpu, what, self.texels.len(), LINE, self.texture())?);
        let lines = self.texels.len().div_ceil(LINE) as u32;
        if lines > 0 {
            self.texels.resize(lines as usize * LINE, [f16::ZERO; 4]);
            let make = || Texture::uploaded(&context.gpu.device, "grids", size, None, wgpu::TextureFormat::Rgba16Float);
            let bytes = bytemuck::cast_slice(&self.texels);
            context.stats.uploaded_bytes +=
                self.texture.ensure(size.y, make).write(context.queue, UVec2::ZERO, 0, size.with_y(lines), bytes);
        }
        Ok(())
    }
}
