//! GPU time per pass, read back without waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::BufferUsages;

/// Passes beyond this many in a frame go untimed.
const PASSES: usize = 128;

/// The GPU time of all passes of one kind in a recent frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// Such as "shadow" or "light".
    pub name: &'static str,
    /// In milliseconds.
    pub ms: f32,
}

/// Starts a view's render passes, and times them when asked to.
#[derive(Debug, Default)]
pub(crate) struct Timer {
    queries: Option<Queries>,
    pub times: Vec<PassTime>,
}

#[derive(Debug)]
struct Queries {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    names: Vec<&'static str>,
    /// A frame's results are on their way; no other frame is timed until they arrive.
    waiting: bool,
    arrived: Arc<AtomicBool>,
}

impl Timer {
    /// Returns whether passes are timed now, which takes a device with timestamp queries.
    pub(crate) fn enable(&mut self, device: &wgpu::Device, on: bool) -> bool {
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("timer"),
                size: PASSES as u64 * 16,
                usage,
                mapped_at_creation: false,
            })
        };
        self.times.clear();
        self.queries = (on && device.features().contains(wgpu::Features::TIMESTAMP_QUERY)).then(|| Queries {
            set: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timer"),
                ty: wgpu::QueryType::Timestamp,
                count: PASSES as u32 * 2,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            names: Vec::new(),
            waiting: false,
            arrived: Arc::default(),
        });
        self.queries.is_some()
    }

    /// Takes in an earlier frame's results, if they have arrived.
    pub(crate) fn begin_frame(&mut self, queue: &wgpu::Queue) {
        let Some(queries) = self.queries.as_mut().filter(|queries| queries.arrived.swap(false, Ordering::Acquire))
        else {
            return;
        };
        self.times.clear();
        if let Ok(bytes) = queries.readable.get_mapped_range(..) {
            for (&name, ticks) in queries.names.iter().zip(bytes.as_chunks::<16>().0) {
                let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(ticks);
                let ms = end.saturating_sub(start) as f32 * queue.get_timestamp_period() / 1e6;
                match self.times.iter_mut().find(|time| time.name == name) {
                    Some(time) => time.ms += ms,
                    None => self.times.push(PassTime { name, ms }),
                }
            }
        }
        queries.readable.unmap();
        queries.names.clear();
        queries.waiting = false;
    }

    pub(crate) fn begin_pass<'e>(
        &mut self,
        encoder: &'e mut wgpu::CommandEncoder,
        name: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    ) -> wgpu::RenderPass<'e> {
        let queries = self.queries.as_mut().filter(|queries| !queries.waiting && queries.names.len() < PASSES);
        let timestamp_writes = queries.map(|queries| {
            let first = queries.names.len() as u32 * 2;
            queries.names.push(name);
            wgpu::RenderPassTimestampWrites {
                query_set: &queries.set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments,
            timestamp_writes,
            ..Default::default()
        })
    }

    pub(crate) fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Some(queries) = self.queries.as_mut().filter(|queries| !queries.waiting && !queries.names.is_empty())
        else {
            return;
        };
        encoder.resolve_query_set(&queries.set, 0..queries.names.len() as u32 * 2, &queries.resolved, 0);
        encoder.copy_buffer_to_buffer(&queries.resolved, 0, &queries.readable, 0, None);
        let arrived = Arc::clone(&queries.arrived);
        encoder.map_buffer_on_submit(&queries.readable, wgpu::MapMode::Read, .., move |result| {
            arrived.store(result.is_ok(), Ordering::Release)
        });
        queries.waiting = true;
    }
}
