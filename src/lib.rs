//! 2D lighting on wgpu: soft shadows, baked and mixed lights, and no cap on either.
//!
//! A [`Scene`] holds lights and occluders as plain data. A [`Renderer`] lights it into a [`View`]
//! with the host's device and encoder:
//!
//! ```
//! use umbra2d::glam::{uvec2, vec2};
//! use umbra2d::{Camera, Light, Occluder, Renderer, Scene, View, wgpu};
//!
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, mut encoder: wgpu::CommandEncoder, mut pass: wgpu::RenderPass)
//! # -> Result<(), umbra2d::Error> {
//! # let player = vec2(0.0, 0.0);
//! let mut renderer = Renderer::new(device, wgpu::TextureFormat::Bgra8UnormSrgb);
//! let mut view = View::new(&renderer);
//! let mut scene = Scene::default();
//! let torch = scene.add_light(Light::point(player, 250.0))?;
//! scene.add_occluder(Occluder::rect(vec2(60.0, -20.0), vec2(40.0, 40.0)))?;
//!
//! // In each frame, before the render pass:
//! scene.move_light(torch, player)?;
//! let camera = Camera::new(uvec2(1280, 720), player);
//! renderer.prepare(queue, &mut encoder, &mut view, &scene, &camera)?;
//! // In the pass, after drawing the game:
//! renderer.multiply(&view, &mut pass);
//! # Ok(())
//! # }
//! ```
//!
//! A [`Bake`] holds baked light, a [`LightMeter`] measures light on the CPU, and [`Headless`] draws
//! with no window. `docs/embedding.md` is the guide.

mod bake;
#[cfg(feature = "files")]
pub mod files;
mod geometry;
mod gpu;
mod query;
mod render;
mod scene;
mod shadow;
mod threads;
mod trace;

pub use bake::{Bake, bake};
pub use geometry::{Bounds, Shape, TileGrid};
pub use gpu::PassTime;
pub use query::LightMeter;
pub use render::{AdapterError, Content, Headless, Renderer, Stats, Target, View, open_device, read_texture};
pub use scene::{
    AlphaTrace, BakeSettings, Bloom, Camera, Cone, Cookie, Error, Falloff, Filter, Flicker, Image, Layers, Light,
    LightId, LightMode, LightShape, Material, MaterialId, Motion, Occluder, OccluderId, Orbit, PaintedLightmap, Path,
    Picture, Scene, Settings, ShadowMode, Shadows, Sight, Sprite, SpriteId, SpriteLighting, ToneMap, Variant, limits,
    linear_from_srgb, srgb_from_linear,
};
pub use shadow::shadow_quad;
pub use {glam, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
