//! Thin helpers over wgpu. Nothing here knows what a pass draws.

mod binding;
mod buffer;
mod images;
mod layout;
mod maps;
mod pipeline;
mod redraw;
mod table;
mod texture;
mod timer;

pub(crate) use binding::{Binding, Cached};
pub(crate) use buffer::{GrowingBuffer, Uniform};
pub(crate) use images::Images;
pub(crate) use layout::*;
pub(crate) use maps::Map;
pub(crate) use pipeline::{ADDITIVE, OVER, PipelineRecipe, Pipelines, Shader, blend};
pub(crate) use redraw::Redraw;
pub(crate) use table::{GrowingTable, table_lines};
pub(crate) use texture::{Texture, attachment};
pub use timer::PassTime;
pub(crate) use timer::Timer;

use glam::UVec2;
use wgpu::{AddressMode, FilterMode, TextureFormat};

/// A device with what every pass needs from it.
#[derive(Debug)]
pub(crate) struct Gpu {
    /// Tells renderers apart. wgpu's own handles may be equal across instances.
    pub identity: u64,
    pub device: wgpu::Device,
    pub limits: wgpu::Limits,
    /// Bilinear.
    pub clamping_sampler: wgpu::Sampler,
    pub repeating_sampler: wgpu::Sampler,
    pub nearest_sampler: wgpu::Sampler,
    /// Transparent black, for bindings that a draw does not read.
    pub blank: Texture,
    pub blank_array: Texture,
    /// Group 0 of every shader; see `common.wgsl`.
    pub frame_layout: wgpu::BindGroupLayout,
}

impl Gpu {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let sampler = |mode: AddressMode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: FilterMode::Linear,
                min_filter: FilterMode::Linear,
                ..Default::default()
            })
        };
        Self {
            identity: crate::scene::next_revision(),
            device: device.clone(),
            limits: device.limits(),
            clamping_sampler: sampler(AddressMode::ClampToEdge),
            repeating_sampler: sampler(AddressMode::Repeat),
            nearest_sampler: device.create_sampler(&Default::default()),
            blank: Texture::uploaded(device, "blank", UVec2::ONE, None, TextureFormat::Rgba8Unorm),
            blank_array: Texture::uploaded(device, "blank", UVec2::ONE, Some(1), TextureFormat::Rgba8Unorm),
            frame_layout: Binding::layout(device, "frame", &[Binding::Uniform, Binding::Table, Binding::Table]),
        }
    }
}
