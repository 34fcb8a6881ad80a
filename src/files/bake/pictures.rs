//! Pages as PNG files, which are named after their pixels.

use std::io::Cursor;

use half::f16;
use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder};

use crate::bake::{Lightmaps, Masks, PAGE_SIDE, PAGE_TEXELS};
use crate::scene::limits::VARIANTS;
use crate::trace::Digest;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Masks,
    Light,
}

/// Squares of RGBA texels, one after another.
pub(super) struct Stack {
    pub kind: Kind,
    pub planes: Vec<u16>,
    bytes: Vec<u8>,
}

impl Kind {
    fn prefix(self) -> &'static str {
        if self == Self::Masks { "mask-" } else { "light-" }
    }

    fn color(self) -> ColorType {
        if self == Self::Masks { ColorType::Rgba8 } else { ColorType::Rgba16 }
    }

    /// Whether a page of this kind could have this name. No such name leads out of its folder.
    pub(super) fn names(self, file: &str) -> bool {
        let digits = file.strip_prefix(self.prefix()).and_then(|rest| rest.strip_suffix(".png"));
        digits.is_some_and(|digits| {
            digits.len() == 16 && digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        })
    }
}

impl Stack {
    pub(super) fn of_masks(masks: &Masks) -> Self {
        let bytes = masks.iter().map(|layer| layer.as_flattened()).collect::<Vec<_>>().concat();
        Self { kind: Kind::Masks, planes: (0..masks.len() as u16).collect(), bytes }
    }

    pub(super) fn of_lightmaps(maps: &Lightmaps) -> Self {
        let mut stack = Self { kind: Kind::Light, planes: Vec::new(), bytes: Vec::new() };
        for plane in 0..2 * VARIANTS {
            if let Some(Some(texels)) = [&maps.colors, &maps.slopes][plane % 2].get(plane / 2) {
                stack.planes.push(plane as u16);
                stack.bytes.extend_from_slice(bytemuck::cast_slice(texels));
            }
        }
        stack
    }

    pub(super) fn into_masks(self) -> Masks {
        self.bytes.as_chunks().0.as_chunks::<PAGE_TEXELS>().0.iter().map(|layer| Box::from(&layer[..])).collect()
    }

    pub(super) fn into_lightmaps(self) -> Lightmaps {
        let mut maps = Lightmaps { colors: vec![None; VARIANTS], slopes: vec![None; VARIANTS] };
        for (plane, bytes) in
            self.planes.iter().map(|&plane| usize::from(plane)).zip(self.bytes.as_chunks::<{ 8 * PAGE_TEXELS }>().0)
        {
            let mut texels = vec![[f16::ZERO; 4]; PAGE_TEXELS];
            bytemuck::cast_slice_mut(&mut texels).copy_from_slice(bytes);
            if let Some(slot) = if plane % 2 == 0 { &mut maps.colors } else { &mut maps.slopes }.get_mut(plane / 2) {
                *slot = Some(texels.into());
            }
        }
        maps
    }

    pub(super) fn empty(kind: Kind) -> Self {
        Self { kind, planes: Vec::new(), bytes: Vec::new() }
    }

    pub(super) fn file_name(&self) -> String {
        format!("{}{:016x}.png", self.kind.prefix(), Digest::of(&self.bytes).0)
    }

    pub(super) fn encode(&self) -> image::ImageResult<Vec<u8>> {
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Sub);
        encoder.write_image(&self.bytes, PAGE_SIDE, PAGE_SIDE * self.planes.len() as u32, self.kind.color().into())?;
        Ok(png)
    }

    /// Decodes the file called `name`, which must hold the pixels that it is named after.
    pub(super) fn decode(kind: Kind, planes: &[u16], name: &str, png: &[u8]) -> Result<Self, String> {
        let limits = image::Limits::default();
        let decoder = PngDecoder::with_limits(Cursor::new(png), limits).map_err(|cause| cause.to_string())?;
        if (decoder.dimensions(), decoder.color_type()) != ((PAGE_SIDE, PAGE_SIDE * planes.len() as u32), kind.color())
        {
            return Err("has the wrong size or colour type".into());
        }
        let mut stack = Self { kind, planes: planes.to_vec(), bytes: vec![0; decoder.total_bytes() as usize] };
        decoder.read_image(&mut stack.bytes).map_err(|cause| cause.to_string())?;
        if stack.file_name() == name { Ok(stack) } else { Err("does not hold the pixels that were baked".into()) }
    }
}
