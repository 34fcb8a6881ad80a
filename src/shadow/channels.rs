//! Gives each light channels of the shadow target that no light near it uses.

use super::tile_mask::{TILES, TileMask};

/// The layers of the shadow target. Lights that need more are drawn in further batches.
pub(crate) const BATCH_LAYERS: u32 = 2;
/// How many of the newest layers are searched for room. It keeps a pile of lights linear.
const SEARCHED_LAYERS: usize = 48;

/// One channel of a layer, or all four for a light that glass tints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChannelSlot {
    pub layer: u32,
    pub first_channel: u8,
}

/// The tiles that are taken, per layer, row and channel.
#[derive(Debug, Default)]
pub(crate) struct ChannelAllocator {
    layers: Vec<[[u64; 4]; TILES]>,
}

impl ChannelAllocator {
    pub(crate) fn clear(&mut self) {
        self.layers.clear();
    }

    pub(crate) fn layer_count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// For each layer of a batch, each row and each channel, the tiles that are taken.
    pub(crate) fn get_batch_tiles(&self, batch: u32) -> &[[[u64; 4]; TILES]] {
        self.layers.chunks(BATCH_LAYERS as usize).nth(batch as usize).unwrap_or_default()
    }

    /// Takes one channel under `tiles`, or with `is_tinted` a whole layer.
    pub(crate) fn allocate_channels(&mut self, tiles: TileMask, is_tinted: bool) -> ChannelSlot {
        let find_free = |layer: usize| {
            let used = self.find_used_channels(tiles, layer);
            (if is_tinted { used == 0 } else { used != 0b1111 }).then_some((layer, used.trailing_ones() as usize))
        };
        let mut layers = self.layers.len().saturating_sub(SEARCHED_LAYERS)..self.layers.len();
        let (layer, channel) = layers.find_map(find_free).unwrap_or((self.layers.len(), 0));
        self.layers.resize(self.layers.len().max(layer + 1), [[0; 4]; TILES]);
        for (used, own) in self.layers[layer][tiles.first_row..].iter_mut().zip(tiles.rows) {
            used[channel..if is_tinted { 4 } else { channel + 1 }].iter_mut().for_each(|used| *used |= own);
        }
        ChannelSlot { layer: layer as u32, first_channel: channel as u8 }
    }

    /// A bit for each channel of `layer` that is in use under `tiles`.
    fn find_used_channels(&self, tiles: TileMask, layer: usize) -> u8 {
        let mut overlap = [0; 4];
        for (used, own) in self.layers[layer][tiles.first_row..].iter().zip(tiles.rows) {
            (0..4).for_each(|channel| overlap[channel] |= used[channel] & own);
        }
        (0..4).map(|channel| u8::from(overlap[channel] != 0) << channel).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lights_share_a_channel_only_when_apart() {
        let mut allocator = ChannelAllocator::default();
        let slots = [(0b0011, false), (0b0110, false), (0b1000, false), (0b0100, true), (0b1_0000, true)].map(
            |(row, is_tinted)| {
                let slot = allocator.allocate_channels(TileMask { first_row: 3, rows: &[row] }, is_tinted);
                (slot.layer, slot.first_channel)
            },
        );
        assert_eq!(slots, [(0, 0), (0, 1), (0, 0), (1, 0), (0, 0)]);
    }
}
