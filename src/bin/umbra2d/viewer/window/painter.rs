//! Draws a stage's panes, to the window or to a screenshot.

use std::path::PathBuf;

use umbra2d::glam::UVec2;
use umbra2d::{Error, Renderer, View, files, wgpu};

use crate::viewer::Stage;

pub(crate) struct Painter {
    renderer: Renderer,
    /// One for each pane.
    views: Vec<View>,
    is_timing: bool,
}

impl Painter {
    pub(super) fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self { renderer: Renderer::new(device, format), views: Vec::new(), is_timing: false }
    }

    pub(super) fn views(&self) -> &[View] {
        &self.views
    }

    pub(super) fn time_passes(&mut self, on: bool) {
        if std::mem::replace(&mut self.is_timing, on) != on {
            for view in &mut self.views {
                view.time_passes(on);
            }
        }
    }

    pub(super) fn prepare(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        stage: &mut Stage,
    ) -> Result<(), Error> {
        self.views.resize_with(stage.panes.len(), || {
            let mut view = View::new(&self.renderer);
            view.keep_light_texture(false);
            view.time_passes(self.is_timing);
            view
        });
        let scene = stage.scenes.shown_mut();
        for (pane, view) in stage.panes.iter().zip(&mut self.views) {
            scene.edit_settings(|settings| settings.shadows.mode = pane.mode)?;
            view.set_content(stage.look.content);
            self.renderer.prepare_baked(queue, encoder, view, scene, &stage.bake, &stage.look.drawn(pane.camera))?;
        }
        Ok(())
    }

    /// Draws the prepared panes, and leaves the pass open for what goes over them.
    pub(super) fn render(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        stage: &Stage,
    ) -> wgpu::RenderPass<'static> {
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        })];
        let descriptor = wgpu::RenderPassDescriptor { label: Some("window"), color_attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        for (pane, view) in stage.panes.iter().zip(&self.views).filter(|(pane, _)| pane.camera.size.min_element() > 0) {
            let (corner, size) = (pane.corner.as_vec2(), pane.camera.size.as_vec2());
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            self.renderer.render(view, &mut pass);
        }
        pass
    }
}

/// Writes the picture, without the interface, under a free name in the working folder.
pub(super) fn save_screenshot(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    stage: &mut Stage,
    size: UVec2,
) -> anyhow::Result<PathBuf> {
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("screenshot"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let mut painter = Painter::new(device, target.format());
    let mut encoder = device.create_command_encoder(&Default::default());
    painter.prepare(queue, &mut encoder, stage)?;
    drop(painter.render(&mut encoder, &target, stage));
    queue.submit([encoder.finish()]);
    let path = crate::viewer::actions::free_path(|number| format!("umbra2d-{number}.png").into());
    files::write_png(&path, &umbra2d::read_texture(device, queue, &target)?)?;
    Ok(path)
}
