//! Order statistics of lengths, in constant time and independent of the order of edits.

const BIN_COUNT: usize = 48;
/// Bin 0 starts at 2 to this power, which is below `limits::SMALLEST_LENGTH`.
const MIN_EXPONENT: i32 = -20;

/// Counts lengths in bins of one octave. Its statistics are rounded down to a power of two.
#[derive(Clone, Debug)]
pub(crate) struct SizeHistogram([u32; BIN_COUNT]);

impl Default for SizeHistogram {
    fn default() -> Self {
        Self([0; BIN_COUNT])
    }
}

impl SizeHistogram {
    /// Removes `old` and adds `new`.
    #[inline]
    pub(super) fn replace(&mut self, old: Option<f32>, new: Option<f32>) {
        // The exponent field is exact on every platform, which `log2` is not.
        let get_bin = |size: f32| ((size.to_bits() >> 23) as i32 - 127 - MIN_EXPONENT).clamp(0, BIN_COUNT as i32 - 1);
        if let Some(size) = old {
            self.0[get_bin(size) as usize] -= 1;
        }
        if let Some(size) = new {
            self.0[get_bin(size) as usize] += 1;
        }
    }

    /// The upper median.
    pub(super) fn median(&self) -> Option<f32> {
        let (total, mut cumulative) = (self.0.iter().sum::<u32>(), 0);
        let bin = self.0.iter().position(|count| {
            cumulative += count;
            2 * cumulative > total
        });
        bin.map(get_bin_start)
    }

    pub(super) fn max(&self) -> Option<f32> {
        self.0.iter().rposition(|&count| count > 0).map(get_bin_start)
    }
}

fn get_bin_start(bin: usize) -> f32 {
    f32::from_bits(((bin as i32 + MIN_EXPONENT + 127) as u32) << 23)
}
