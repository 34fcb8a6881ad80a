//! Render pipelines, made when a frame first needs them.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use wgpu::{BlendFactor, BlendState};

use super::Gpu;

/// `source * from_source + target * from_target`, for colour and alpha alike.
pub(crate) const fn blend(from_source: BlendFactor, from_target: BlendFactor) -> BlendState {
    let component =
        wgpu::BlendComponent { src_factor: from_source, dst_factor: from_target, operation: wgpu::BlendOperation::Add };
    BlendState { color: component, alpha: component }
}

pub(crate) const ADDITIVE: BlendState = blend(BlendFactor::One, BlendFactor::One);
/// For premultiplied alpha.
pub(crate) const OVER: BlendState = blend(BlendFactor::One, BlendFactor::OneMinusSrcAlpha);

/// A shader module with its bind group layouts.
#[derive(Debug)]
pub(crate) struct Shader {
    label: &'static str,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

/// What differs between the pipelines of one [`Shader`].
#[derive(Default)]
pub(crate) struct PipelineRecipe<'a> {
    pub vertex: &'a str,
    pub fragment: &'a str,
    /// Values for the shader's `override` declarations.
    pub constants: &'a [(&'a str, f64)],
    /// Without one, or with one per instance, the vertices form a triangle strip.
    pub buffer: Option<wgpu::VertexBufferLayout<'a>>,
    /// The vertices form a triangle list even so.
    pub is_indexed: bool,
    pub formats: &'a [wgpu::TextureFormat],
    pub blend: Option<BlendState>,
    /// The format of the pass's depth buffer, which is neither tested nor written.
    pub depth: Option<wgpu::TextureFormat>,
    /// 0 counts as 1.
    pub samples: u32,
}

impl Shader {
    /// Compiles `source` after `common.wgsl`. `groups` follow the frame's, which is group 0.
    pub(crate) fn new(gpu: &Gpu, label: &'static str, source: &str, groups: &[&wgpu::BindGroupLayout]) -> Self {
        let source = wgpu::ShaderSource::Wgsl([include_str!("../../shaders/common.wgsl"), source].concat().into());
        let groups: Vec<_> = [&gpu.frame_layout].iter().chain(groups).map(|&group| Some(group)).collect();
        let layout =
            wgpu::PipelineLayoutDescriptor { label: Some(label), bind_group_layouts: &groups, immediate_size: 0 };
        Self {
            label,
            module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source }),
            layout: gpu.device.create_pipeline_layout(&layout),
        }
    }

    pub(crate) fn pipeline(&self, gpu: &Gpu, recipe: PipelineRecipe) -> wgpu::RenderPipeline {
        let options = wgpu::PipelineCompilationOptions { constants: recipe.constants, ..Default::default() };
        let target =
            |&format| Some(wgpu::ColorTargetState { format, blend: recipe.blend, write_mask: wgpu::ColorWrites::ALL });
        let is_list = recipe.is_indexed
            || recipe.buffer.as_ref().is_some_and(|buffer| buffer.step_mode == wgpu::VertexStepMode::Vertex);
        let topology =
            if is_list { wgpu::PrimitiveTopology::TriangleList } else { wgpu::PrimitiveTopology::TriangleStrip };
        let buffers: Vec<_> = recipe.buffer.into_iter().map(Some).collect();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(recipe.vertex),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(recipe.fragment),
                compilation_options: options,
                targets: &recipe.formats.iter().map(target).collect::<Vec<_>>(),
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: recipe.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: format.has_depth_aspect().then_some(false),
                depth_compare: format.has_depth_aspect().then_some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: recipe.samples.max(1), ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A shader's pipelines, by whatever tells them apart.
#[derive(Debug)]
pub(crate) struct Pipelines<K> {
    shader: Shader,
    made: FxHashMap<K, wgpu::RenderPipeline>,
}

impl<K: Eq + Hash> Pipelines<K> {
    pub(crate) fn new(shader: Shader) -> Self {
        Self { shader, made: FxHashMap::default() }
    }

    pub(crate) fn get(&mut self, key: K, make: impl FnOnce(&Shader) -> wgpu::RenderPipeline) -> &wgpu::RenderPipeline {
        self.made.entry(key).or_insert_with(|| make(&self.shader))
    }
}
