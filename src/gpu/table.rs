use bytemuck::Pod;
use glam::UVec2;

use super::{Cached, Gpu, Texture};
use crate::scene::Error;

/// The texels in a line; `table_texel` in `common.wgsl` counts on it.
const LINE: usize = 1024;
/// Shaders pass a texel's index on as a float, which counts exactly up to here.
const MOST_LINES: u32 = 1 << 14;

/// A texture of `vec4f` that is refilled often and replaced only to grow.
#[derive(Debug, Default)]
pub(crate) struct GrowingTable(Cached<u32, Texture>);

impl GrowingTable {
    /// Replaces the contents with `rows`, which errors call `what`. Returns the bytes that were uploaded.
    pub(crate) fn write<T: Pod>(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        what: &'static str,
        rows: &[T],
    ) -> Result<u64, Error> {
        let lines = table_lines(gpu, what, rows.len(), LINE * size_of::<[f32; 4]>() / size_of::<T>(), self.0.get())?;
        let texels: &[[f32; 4]] = bytemuck::cast_slice(rows);
        let table = self.0.ensure(lines, || {
            Texture::uploaded(&gpu.device, what, UVec2::new(LINE as u32, lines), None, wgpu::TextureFormat::Rgba32Float)
        });
        let (whole, rest) = texels.split_at(texels.len() / LINE * LINE);
        for (part, line) in [(whole, 0), (rest, whole.len() / LINE)].into_iter().filter(|(part, _)| !part.is_empty()) {
            let size = UVec2::new(part.len().min(LINE) as u32, part.len().div_ceil(LINE) as u32);
            table.write(queue, UVec2::new(0, line as u32), 0, size, bytemuck::cast_slice(part));
        }
        Ok(size_of_val(rows) as u64)
    }

    /// `None` until it has been written.
    pub(crate) fn texture(&self) -> Option<&Texture> {
        self.0.get()
    }
}

/// The lines that a table needs for `count` entries, which errors call `what`. It doubles, and is
/// never smaller than the texture that is `held`.
pub(crate) fn table_lines(
    gpu: &Gpu,
    what: &'static str,
    count: usize,
    per_line: usize,
    held: Option<&Texture>,
) -> Result<u32, Error> {
    let most_lines = gpu.limits.max_texture_dimension_2d.min(MOST_LINES);
    let (size, limit) = (count as u64, u64::from(most_lines) * per_line as u64);
    if size > limit {
        return Err(Error::TooLarge { what, size, limit });
    }
    Ok((count.div_ceil(per_line) as u32).next_power_of_two().clamp(held.map_or(4, |held| held.size().y), most_lines))
}
