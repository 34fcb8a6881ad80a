//! Two players in one scene, in metres with y up. They share a renderer and a bake; each has a view.

mod window;

use umbra2d::glam::{Vec2, Vec3, ivec2, vec2, vec3};
use umbra2d::{Bake, Camera, Light, LightId, LightMode, Occluder, Renderer, Scene, View, wgpu};
use window::{Frame, Game, Result};

const PIXELS_PER_METRE: f32 = 40.0;
/// Pixels between the views.
const GAP: u32 = 8;

struct SplitScreen {
    renderer: Renderer,
    scene: Scene,
    bake: Bake,
    /// Each player's lantern and view.
    players: [(LightId, View); 2],
}

impl Game for SplitScreen {
    fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self> {
        let renderer = Renderer::new(device, format);
        let mut scene = hall()?;
        let mut player = |color| -> Result<_> {
            let lantern = scene.add_light(Light { color, source_radius: 0.15, ..Light::point(Vec2::ZERO, 8.0) })?;
            Ok((lantern, View::new(&renderer)))
        };
        let players = [player(vec3(0.2, 0.6, 1.0))?, player(vec3(0.4, 1.0, 0.3))?];
        Ok(Self { renderer, scene, bake: Bake::default(), players })
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result {
        let half = frame.size.with_x(frame.size.x.saturating_sub(GAP) / 2);
        let places = [vec2(6.0 * (frame.seconds / 2.0).sin(), 1.5), vec2(-1.5, 6.0 * (frame.seconds / 3.0).cos())];
        let cameras = places.map(|place| Camera { zoom: PIXELS_PER_METRE, y_up: true, ..Camera::new(half, place) });
        for ((lantern, _), place) in self.players.iter().zip(places) {
            self.scene.move_light(*lantern, place)?;
        }

        self.bake.stream(&self.scene, &cameras);
        for ((_, view), camera) in self.players.iter_mut().zip(&cameras) {
            self.renderer.prepare_baked(frame.queue, encoder, view, &self.scene, &self.bake, camera)?;
        }

        let mut pass = window::begin_pass(encoder, &frame.target, wgpu::Color::BLACK);
        for ((_, view), left) in self.players.iter().zip([0, frame.size.x - half.x]) {
            pass.set_viewport(left as f32, 0.0, half.x as f32, half.y as f32, 0.0, 1.0);
            self.renderer.render(view, &mut pass);
        }
        Ok(())
    }
}

/// Rows of pillars, and two baked braziers.
fn hall() -> Result<Scene> {
    let mut scene = Scene::default();
    scene.edit_settings(|settings| {
        settings.ambient = Vec3::splat(0.01);
        settings.floor = Vec3::splat(0.4);
        settings.bake.resolution = PIXELS_PER_METRE / 2.0;
    })?;
    for cell in (-3..=3).flat_map(|y| (-3..=3).map(move |x| ivec2(x, y))) {
        scene.add_occluder(Occluder {
            is_static: true,
            self_shadow: true,
            ..Occluder::circle(cell.as_vec2() * 3.0, 0.4)
        })?;
    }
    for place in [vec2(4.5, 4.5), vec2(-4.5, -1.5)] {
        let brazier = Light { color: vec3(1.0, 0.4, 0.1), source_radius: 0.3, ..Light::point(place, 9.0) };
        scene.add_light(Light { mode: LightMode::Baked, ..brazier })?;
    }
    Ok(scene)
}

fn main() -> Result {
    window::run::<SplitScreen>()
}
