//! The GPU's copies of a scene's images.

use std::sync::Weak;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{Gpu, Map, Texture};
use crate::scene::{Error, Image};

/// Tells when an image has been dropped.
type Watch = Weak<[u8]>;

/// Uploads each image once, and frees its texture when the image is dropped.
#[derive(Debug, Default)]
pub(crate) struct Images {
    textures: FxHashMap<(u64, wgpu::TextureFormat), (Watch, Texture)>,
    /// By the identities of the image and of the albedo that it goes with.
    maps: FxHashMap<([u64; 2], Map), ([Watch; 2], Texture)>,
}

impl Images {
    /// `image` as a texture of an RGBA8 `format`.
    pub(crate) fn texture(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        image: &Image,
        format: wgpu::TextureFormat,
    ) -> Result<&Texture, Error> {
        check_size(gpu, image)?;
        let (_, texture) = self.textures.entry((image.identity, format)).or_insert_with(|| {
            let texture = Texture::uploaded(&gpu.device, "image", image.size(), None, format);
            texture.write(queue, UVec2::ZERO, 0, image.size(), image.pixels());
            (image.watch(), texture)
        });
        Ok(texture)
    }

    /// `image` as one of the maps of a material with this `albedo`. It keeps its size, up to the albedo's.
    pub(crate) fn map(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        map: Map,
        image: &Image,
        albedo: &Image,
    ) -> Result<&Texture, Error> {
        check_size(gpu, albedo)?;
        let (_, texture) = self.maps.entry(([image.identity, albedo.identity], map)).or_insert_with(|| {
            let size = image.size().min(albedo.size());
            let mut texels = map.first_level(image, albedo, size);
            let texture = Texture::with_levels(&gpu.device, "material", size, map.format());
            for level in 0..texture.texture.mip_level_count() {
                if level > 0 {
                    texels = map.next_level(&texels, size >> (level - 1));
                }
                texture.write_level(queue, level, texels.as_flattened());
            }
            ([image.watch(), albedo.watch()], texture)
        });
        Ok(texture)
    }

    pub(crate) fn free_dropped(&mut self) {
        self.textures.retain(|_, (pixels, _)| pixels.strong_count() > 0);
        self.maps.retain(|_, (images, _)| images.iter().all(|pixels| pixels.strong_count() > 0));
    }
}

fn check_size(gpu: &Gpu, image: &Image) -> Result<(), Error> {
    let (size, limit) = (image.size().max_element(), gpu.limits.max_texture_dimension_2d);
    if size > limit {
        return Err(Error::TooLarge { what: "an image's side", size: size.into(), limit: limit.into() });
    }
    Ok(())
}
