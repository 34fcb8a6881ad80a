//! The least that a host needs: a torch on the pointer, and two things that cast shadows.

mod window;

use umbra2d::glam::{Vec2, vec2, vec3};
use umbra2d::{Camera, Light, LightId, Occluder, Renderer, Scene, View, wgpu};
use window::{Frame, Game, Result};

struct Minimal {
    renderer: Renderer,
    view: View,
    scene: Scene,
    torch: LightId,
}

impl Game for Minimal {
    fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self> {
        let renderer = Renderer::new(device, format);
        let view = View::new(&renderer);
        let mut scene = Scene::default();
        let torch = Light { color: vec3(1.0, 0.6, 0.3), source_radius: 8.0, ..Light::point(Vec2::ZERO, 500.0) };
        let torch = scene.add_light(torch)?;
        scene.add_occluder(Occluder::rect(vec2(80.0, -100.0), vec2(60.0, 60.0)))?;
        scene.add_occluder(Occluder::circle(vec2(-120.0, 60.0), 30.0))?;
        Ok(Self { renderer, view, scene, torch })
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result {
        let camera = Camera::new(frame.size, Vec2::ZERO);
        self.scene.move_light(self.torch, camera.world_from_pixel(frame.pointer))?;
        self.renderer.prepare(frame.queue, encoder, &mut self.view, &self.scene, &camera)?;

        let mut pass = window::begin_pass(encoder, &frame.target, wgpu::Color::BLACK);
        self.renderer.render(&self.view, &mut pass);
        Ok(())
    }
}

fn main() -> Result {
    window::run::<Minimal>()
}
