//! Tests through the public API, one module for each topic.

mod alpha_outline;
mod bake_resolution;
mod baking;
mod bloom;
mod bounce;
mod cameras;
#[cfg(feature = "app")]
mod cli;
mod compatibility;
mod cost;
mod edits;
mod handles;
mod host;
mod hosting;
mod image_files;
mod judge;
mod leaks;
mod light_sums;
mod lights;
mod material_maps;
mod mixing;
mod multiply;
mod octets;
mod outputs;
mod picture;
mod properties;
mod queries;
mod random_scene;
mod reference;
#[cfg(feature = "files")]
mod saving;
#[cfg(feature = "files")]
mod scene_errors;
#[cfg(feature = "files")]
mod scene_file;
mod shapes;
mod soft_shadows;
mod sprite_batches;
mod sprite_light;
mod sprites;
#[cfg(feature = "files")]
mod stored_bakes;
mod support;
mod views;
#[cfg(all(feature = "app", target_os = "linux"))]
mod window;
mod zero_sizes;
