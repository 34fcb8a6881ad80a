//! The sprites' rows, and the texture that the vertex shader reads them from.

use std::ops::Range;

use glam::UVec2;

use crate::gpu::{Cached, SpriteRow, Texture, table_lines};
use crate::render::Context;
use crate::scene::Error;

const PER_LINE: usize = SpriteRow::PER_LINE;
const TEXELS: usize = size_of::<SpriteRow>() / 16;

/// Uploads only the rows that have changed.
#[derive(Debug, Default)]
pub(super) struct Table {
    rows: Vec<SpriteRow>,
    /// For each line of the texture, the rows in it that differ.
    stale: Vec<Range<usize>>,
    texture: Cached<u32, Texture>,
}

impl Table {
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.stale.clear();
    }

    pub(super) fn row(&self, slot: u32) -> &SpriteRow {
        &self.rows[slot as usize]
    }

    /// Replaces a row, or adds the next.
    pub(super) fn set(&mut self, slot: u32, row: SpriteRow) {
        let slot = slot as usize;
        match self.rows.get_mut(slot) {
            Some(old) if *old == row => return,
            Some(old) => *old = row,
            None => self.rows.push(row),
        }
        self.stale.resize(self.rows.len().div_ceil(PER_LINE), 0..0);
        let stale = &mut self.stale[slot / PER_LINE];
        *stale = if stale.start == stale.end { slot..slot + 1 } else { stale.start.min(slot)..stale.end.max(slot + 1) };
    }

    pub(super) fn upload(&mut self, context: &mut Context) -> Result<&Texture, Error> {
        let lines =
            table_lines(context.gpu, "the number of sprites in view", self.rows.len(), PER_LINE, self.texture.get())?;
        let texture = self.texture.ensure(lines, || {
            for (line, stale) in self.stale.iter_mut().enumerate() {
                *stale = line * PER_LINE..self.rows.len().min((line + 1) * PER_LINE);
            }
            let size = UVec2::new((PER_LINE * TEXELS) as u32, lines);
            Texture::uploaded(&context.gpu.device, "sprites", size, None, wgpu::TextureFormat::Rgba32Float)
        });
        // Lines that differ for the most part go in one piece.
        let is_dense =
            |stale: &Range<usize>| stale.len() > PER_LINE / 2 && stale.start < self.rows.len() / PER_LINE * PER_LINE;
        for run in self.stale.chunk_by(|a, b| is_dense(a) && is_dense(b)).filter(|run| !run[0].is_empty()) {
            let line = run[0].start / PER_LINE;
            let rows = if run.len() == 1 { run[0].clone() } else { line * PER_LINE..(line + run.len()) * PER_LINE };
            let corner = UVec2::new((rows.start % PER_LINE * TEXELS) as u32, line as u32);
            let size = UVec2::new((rows.len() / run.len() * TEXELS) as u32, run.len() as u32);
            context.stats.uploaded_bytes +=
                texture.write(context.queue, corner, 0, size, bytemuck::cast_slice(&self.rows[rows]));
        }
        self.stale.fill(0..0);
        Ok(texture)
    }
}
