//! Cuts the view into rectangles that each have at most one light in any channel of a batch.
//!
//! A light adds nothing outside its own tiles, so a rectangle may well reach past them, as far as its
//! channel is empty.

use std::ops::Range;

use glam::{UVec4, Vec2, vec2};

use crate::gpu::OctetVertex;
use crate::shadow::{BATCH_LAYERS, ChannelSlot, TILES, TileMask, compute_tile_side, make_tile_span};

/// For each layer of a batch and each channel, one more than a light's row in the table, or 0.
type Octet = [UVec4; BATCH_LAYERS as usize];
/// Stands for any light that is in no octet. An inverted light would take its shadows for light.
const STRANGER: u32 = i32::MAX as u32;
/// Columns and rows of tiles.
type Block = [Range<usize>; 2];

/// The tiles of one batch, while its lights are added.
#[derive(Debug)]
pub(super) struct Rectangles {
    lights: Vec<[Octet; TILES]>,
    /// For each row, layer and channel, the tiles of `lights` that are not 0.
    taken: [[[u64; 4]; BATCH_LAYERS as usize]; TILES],
    /// The tiles that must be covered, and those of them that are not yet.
    lit: [u64; TILES],
    open: [u64; TILES],
}

impl Default for Rectangles {
    fn default() -> Self {
        Self { lights: Vec::new(), taken: [Default::default(); TILES], lit: [0; TILES], open: [0; TILES] }
    }
}

impl Rectangles {
    pub(super) fn add(&mut self, light: u32, slot: ChannelSlot, tiles: TileMask) {
        self.lights.resize(TILES, [Octet::default(); TILES]);
        let (layer, channel) = ((slot.layer % BATCH_LAYERS) as usize, slot.first_channel.into());
        for (row, &bits) in (tiles.first_row..).zip(tiles.rows) {
            self.lit[row] |= bits;
            self.take(row, bits, [layer, channel], light + 1);
        }
    }

    /// Marks those of the batch's `taken` tiles, by layer, row and channel, that no added light has.
    pub(super) fn add_strangers(&mut self, taken: &[[[u64; 4]; TILES]]) {
        for (layer, rows) in taken.iter().enumerate() {
            for (row, channels) in rows.iter().enumerate() {
                for (channel, bits) in channels.iter().enumerate() {
                    self.take(row, bits & !self.taken[row][layer][channel], [layer, channel], STRANGER);
                }
            }
        }
    }

    #[inline]
    fn take(&mut self, row: usize, mut tiles: u64, [layer, channel]: [usize; 2], light: u32) {
        self.taken[row][layer][channel] |= tiles;
        while tiles != 0 {
            self.lights[row][tiles.trailing_zeros() as usize][layer][channel] = light;
            tiles &= tiles - 1;
        }
    }

    /// If most of a target of this size is lit, has the rest covered too. Returns whether it is.
    pub(super) fn fill(&mut self, size: Vec2) -> bool {
        let tiles = (size / compute_tile_side(size)).ceil().as_usizevec2();
        let lit = TileMask { first_row: 0, rows: &self.lit }.tile_count();
        let is_mostly_lit = is_most(lit as usize, tiles.element_product());
        if is_mostly_lit {
            self.lit[..tiles.y].fill(make_tile_span(0, tiles.x - 1));
        }
        is_mostly_lit
    }

    /// Adds triangles that cover each lit tile of a target of this size once, and starts on another batch.
    pub(super) fn cover(&mut self, size: Vec2, vertices: &mut Vec<OctetVertex>) {
        self.open = self.lit;
        for row in 0..TILES {
            while self.open[row] != 0 {
                let ([columns, rows], octet) = self.grow(self.open[row].trailing_zeros() as usize, row);
                let (x, y) = ([columns.start, columns.end], [rows.start, rows.end]);
                let lights = octet.map(|lanes| lanes.map(|light| if light == STRANGER { 0 } else { light }).into());
                vertices.extend([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(i, j)| OctetVertex {
                    position: (vec2(x[i] as f32, y[j] as f32) * compute_tile_side(size)).min(size),
                    lights,
                }));
                self.open[rows].iter_mut().for_each(|open| *open &= !make_tile_span(columns.start, columns.end - 1));
            }
            self.lit[row] = 0;
            if std::mem::take(&mut self.taken[row]) != [[0; 4]; BATCH_LAYERS as usize] {
                self.lights[row].fill(Octet::default());
            }
        }
    }

    /// Widens a tile to the right, the left and the bottom in turn. Squarer blocks have shorter diagonals.
    fn grow(&self, column: usize, row: usize) -> (Block, Octet) {
        let ([mut columns, mut rows], mut octet) = ([column..column + 1, row..row + 1], self.lights[row][column]);
        let [mut right, mut left, mut down] = [true; 3];
        while right || left || down {
            right = right && columns.end < TILES && self.join([columns.end..columns.end + 1, rows.clone()], &mut octet);
            columns.end += usize::from(right);
            left = left && columns.start > 0 && self.join([columns.start - 1..columns.start, rows.clone()], &mut octet);
            columns.start -= usize::from(left);
            down = down && rows.end < TILES && self.join([columns.clone(), rows.end..rows.end + 1], &mut octet);
            rows.end += usize::from(down);
        }
        ([columns, rows], octet)
    }

    /// Takes the lights of a strip into `octet`, unless they clash, or it is covered already or too little of it is lit.
    #[inline]
    fn join(&self, [columns, rows]: Block, octet: &mut Octet) -> bool {
        let (span, size) = (make_tile_span(columns.start, columns.end - 1), columns.len() * rows.len());
        let (mut joined, mut clashes, mut lit) = (*octet, UVec4::ZERO, 0);
        for row in rows {
            if self.lit[row] & !self.open[row] & span != 0 {
                return false;
            }
            lit +=
                if self.lit[row] & span == span { columns.len() } else { (self.lit[row] & span).count_ones() as usize };
            for tile in &self.lights[row][columns.clone()] {
                for (joined, &own) in joined.iter_mut().zip(tile) {
                    // Bits that one of two lights has and the other lacks.
                    clashes |= (own ^ *joined) & is_set(own) & is_set(*joined);
                    *joined |= own;
                }
            }
        }
        let is_worthwhile = clashes == UVec4::ZERO && is_most(lit, size);
        if is_worthwhile {
            *octet = joined;
        }
        is_worthwhile
    }
}

/// Whether so many lit tiles are worth drawing all for.
fn is_most(lit: usize, all: usize) -> bool {
    3 * lit >= 2 * all
}

/// All ones in each lane that is not 0. Rows of the table are below 2^31, so their negatives have the sign bit.
#[inline]
fn is_set(lanes: UVec4) -> UVec4 {
    (-lanes.as_ivec4() >> 31u32).as_uvec4()
}
