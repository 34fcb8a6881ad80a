//! A host that draws its own sprites and takes only the light, in both of the ways that there are.
//!
//! The boulders are drawn unlit and then multiplied by the light, which is shaded by the host's
//! own normal buffer. The ghosts sample the light texture in their shader, and glow where it is dark.

mod sprites;
#[path = "../window/mod.rs"]
mod window;

use sprites::{Ball, Sprites};
use umbra2d::glam::{Vec2, Vec3, vec2, vec3};
use umbra2d::{Camera, Light, LightId, Occluder, Renderer, Scene, View, wgpu};
use window::{Frame, Game, Result};

const FLOOR: wgpu::Color = wgpu::Color { r: 0.45, g: 0.42, b: 0.38, a: 1.0 };
const BOULDERS: [Ball; 3] = [
    Ball { center: vec2(-150.0, -70.0), radius: 45.0, color: vec3(0.9, 0.3, 0.2) },
    Ball { center: vec2(140.0, -40.0), radius: 35.0, color: vec3(0.3, 0.8, 0.3) },
    Ball { center: vec2(10.0, 130.0), radius: 40.0, color: vec3(0.9, 0.8, 0.5) },
];

struct OwnSprites {
    renderer: Renderer,
    view: View,
    scene: Scene,
    torch: LightId,
    sprites: Sprites,
}

impl Game for OwnSprites {
    fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self> {
        let mut scene = Scene::default();
        scene.edit_settings(|settings| settings.ambient = Vec3::splat(0.02))?;
        let torch = scene.add_light(Light { intensity: 1.5, source_radius: 8.0, ..Light::point(Vec2::ZERO, 600.0) })?;
        for boulder in BOULDERS {
            // An occluder's inside is lit, so its edge must be hidden under the sprite.
            scene.add_occluder(Occluder::circle(boulder.center, boulder.radius - 2.0))?;
        }
        let renderer = Renderer::new(device, format);
        Ok(Self { view: View::new(&renderer), renderer, scene, torch, sprites: Sprites::new(device, format) })
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result {
        let camera = Camera::new(frame.size, Vec2::ZERO);
        self.scene.move_light(self.torch, camera.world_from_pixel(frame.pointer))?;
        let ghosts = (0..12u8).map(|index| {
            let center = Vec2::from_angle(frame.seconds / 4.0 + (f32::from(index) * 30.0).to_radians()) * 250.0;
            Ball { center, radius: 22.0, color: vec3(0.3, 0.9, 1.0) }
        });
        self.sprites.upload(frame.queue, &camera, BOULDERS, ghosts);

        let normals = self.sprites.draw_normals(frame, encoder);
        self.view.set_normals(Some(normals));
        self.renderer.prepare(frame.queue, encoder, &mut self.view, &self.scene, &camera)?;

        let mut pass = window::begin_pass(encoder, &frame.target, FLOOR);
        self.sprites.draw_boulders(&mut pass);
        self.renderer.multiply(&self.view, &mut pass);
        if let Some(light) = self.view.light_texture() {
            self.sprites.draw_ghosts(frame.device, &mut pass, light);
        }
        Ok(())
    }
}

fn main() -> Result {
    window::run::<OwnSprites>()
}
