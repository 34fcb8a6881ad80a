//! Skips passes whose targets already hold their result.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A host may drop an encoder, so unchanged work is skipped only once the GPU has reported it done.
#[derive(Debug, Default)]
pub(crate) struct Redraw {
    /// Counts changes; `drawn` is the last that the GPU is known to have finished.
    serial: u64,
    drawn: Arc<AtomicU64>,
}

impl Redraw {
    /// Whether the passes must be recorded into `encoder`.
    pub(crate) fn is_needed(&mut self, has_changed: bool, encoder: &mut wgpu::CommandEncoder) -> bool {
        if has_changed {
            self.serial += 1;
            return true;
        }
        let (serial, drawn) = (self.serial, Arc::clone(&self.drawn));
        let is_drawn = drawn.load(Ordering::Acquire) == serial;
        if !is_drawn {
            encoder.on_submitted_work_done(move || drawn.store(serial, Ordering::Release));
        }
        !is_drawn
    }
}
