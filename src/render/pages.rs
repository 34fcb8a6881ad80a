//! Keeps the bake's pages under a view on the GPU, side by side in textures that wrap round.

use glam::{IVec2, UVec2};
use half::f16;
use wgpu::TextureFormat;

use super::Context;
use super::frame::{Frame, PageRange};
use crate::bake::{Bake, PAGE_SIDE, PAGE_TEXELS, Page};
use crate::geometry::{Bounds, cells};
use crate::gpu::{Cached, Texture};
use crate::scene::ShadowMode;

/// Stands for a page that is not ready: no light, no mask, alpha 0. New textures start so.
const MISSING: u64 = 0;
static ZEROS: [u8; PAGE_TEXELS * 8] = [0; PAGE_TEXELS * 8];
/// A ready page with no light.
static DARK: [[f16; 4]; PAGE_TEXELS] = [[f16::ZERO, f16::ZERO, f16::ZERO, f16::ONE]; PAGE_TEXELS];

/// One kind of texel that pages hold, for a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plane {
    Lightmap(usize),
    MixedDirect(usize),
    Slope(usize),
    Masks,
    SubtractiveMasks,
}

impl Plane {
    fn bytes(self, page: &Page, layer: usize) -> Option<&[u8]> {
        match self {
            Self::Lightmap(variant) => page.lightmap(variant).map(bytemuck::cast_slice),
            Self::MixedDirect(variant) => page.mixed_direct(variant).map(bytemuck::cast_slice),
            Self::Slope(variant) => page.slope(variant).map(bytemuck::cast_slice),
            Self::Masks => page.masks().get(layer).map(|texels| bytemuck::cast_slice(texels)),
            Self::SubtractiveMasks => {
                page.subtractive_masks.content.get(layer).map(|texels| bytemuck::cast_slice(texels))
            }
        }
    }
}

#[derive(Debug)]
struct Window {
    plane: Plane,
    /// The texture, with the identity of the page in each of its places.
    held: Cached<(UVec2, u32), (Texture, Vec<u64>)>,
    /// Some page in view has texels for it.
    has_content: bool,
    in_use: bool,
}

#[derive(Debug, Default)]
pub(super) struct Pages {
    windows: Vec<Window>,
    window: UVec2,
    mask_layers: u32,
    all_ready: bool,
}

impl Pages {
    /// The size of the windows, in pages.
    pub(super) fn window(&self) -> UVec2 {
        self.window
    }

    /// The window of a plane, unless nothing in view has texels for it.
    pub(super) fn texture(&self, plane: Plane) -> Option<&Texture> {
        let window = self.windows.iter().find(|window| window.plane == plane && window.has_content)?;
        window.held.get().map(|(texture, _)| texture)
    }

    /// The masks that lights are drawn with in the current mode.
    pub(super) fn get_mask_texture(&self) -> Option<&Texture> {
        self.texture(Plane::SubtractiveMasks).or_else(|| self.texture(Plane::Masks))
    }

    pub(super) fn has_lightmap(&self) -> bool {
        self.windows
            .iter()
            .any(|window| window.has_content && matches!(window.plane, Plane::Lightmap(_) | Plane::MixedDirect(_)))
    }

    /// A texture whose alpha is 1 where pages are ready. It exists only while some are not.
    pub(super) fn readiness(&self) -> Option<&Texture> {
        let window =
            self.windows.iter().find(|window| matches!(window.plane, Plane::Lightmap(_)) && !self.all_ready)?;
        window.held.get().map(|(texture, _)| texture)
    }

    /// Whether the pages under all that is in view of `area` are ready.
    pub(super) fn cover(&self, bake: Option<&Bake>, frame: &Frame, area: Bounds) -> bool {
        let Some((bake, range)) = bake.zip(frame.pages) else { return false };
        self.all_ready || {
            let (first, last) = range.grid.pages_under(area);
            cells(first.max(range.first), last.min(range.last)).all(|at| bake.page(range.grid.level, at).is_some())
        }
    }

    pub(super) fn sync(&mut self, context: &mut Context) {
        let Some((bake, range)) = context.bake.zip(context.frame.pages) else {
            // A bake is often away for one frame only, after an edit.
            self.windows.iter_mut().for_each(|window| window.has_content = false);
            self.all_ready = false;
            return;
        };
        let pages = || cells(range.first, range.last).map(|at| bake.page(range.grid.level, at));
        self.window = range.window;
        self.all_ready = pages().all(|page| page.is_some());
        self.mask_layers = pages().flatten().map(|page| page.masks().len() as u32).fold(self.mask_layers, u32::max);
        // One is left over for the padding that an array may get.
        self.mask_layers = self.mask_layers.min(context.gpu.limits.max_texture_array_layers - 1);

        let mode = context.scene.settings().shadows.mode;
        self.windows.iter_mut().for_each(|window| window.in_use = false);
        for (variant, _) in context.scene.variant_weights() {
            self.sync_plane(context, bake, range, Plane::Lightmap(variant));
            if mode == ShadowMode::Subtractive {
                self.sync_plane(context, bake, range, Plane::MixedDirect(variant));
            }
            if context.frame.slopes {
                self.sync_plane(context, bake, range, Plane::Slope(variant));
            }
        }
        let shows_masks = context.frame.content == super::Content::Shadowmask;
        if mode == ShadowMode::Subtractive && !shows_masks {
            self.sync_plane(context, bake, range, Plane::SubtractiveMasks);
        } else if mode != ShadowMode::Realtime || shows_masks {
            self.sync_plane(context, bake, range, Plane::Masks);
        }
        self.windows.retain(|window| window.in_use);
    }

    /// Mask layers past the device's limit cannot be held; their lights are drawn live.
    pub(super) fn holds_channel(&self, channel: u16) -> bool {
        u32::from(channel / 4) < self.mask_layers
    }

    fn sync_plane(&mut self, context: &mut Context, bake: &Bake, range: PageRange, plane: Plane) {
        let index = self.windows.iter().position(|window| window.plane == plane).unwrap_or_else(|| {
            self.windows.push(Window { plane, held: Cached::default(), has_content: false, in_use: true });
            self.windows.len() - 1
        });
        let window = &mut self.windows[index];
        let page_at = |at: IVec2| bake.page(range.grid.level, at);
        window.in_use = true;
        window.has_content =
            cells(range.first, range.last).filter_map(page_at).any(|page| plane.bytes(page, 0).is_some());
        let tells_readiness = matches!(plane, Plane::Lightmap(_)) && !self.all_ready;
        if !window.has_content && !tells_readiness {
            return;
        }

        let (layers, format, blank) = match plane {
            Plane::Masks | Plane::SubtractiveMasks => {
                (Some(self.mask_layers), TextureFormat::Rgba8Unorm, &ZEROS[..PAGE_TEXELS * 4])
            }
            Plane::Lightmap(_) => (None, TextureFormat::Rgba16Float, bytemuck::cast_slice(&DARK[..])),
            _ => (None, TextureFormat::Rgba16Float, &ZEROS[..]),
        };
        let (texture, identities) = window.held.ensure((range.window, layers.unwrap_or(1)), || {
            let texture =
                Texture::uploaded(&context.gpu.device, "baked pages", range.window * PAGE_SIDE, layers, format);
            (texture, vec![MISSING; range.window.element_product() as usize])
        });
        for at in cells(range.first, range.last) {
            let (page, place) = (page_at(at), at.rem_euclid(range.window.as_ivec2()).as_uvec2());
            let identity = page.map_or(MISSING, |page| page.identity);
            if std::mem::replace(&mut identities[(place.y * range.window.x + place.x) as usize], identity) == identity {
                continue;
            }
            for layer in 0..layers.unwrap_or(1) {
                let bytes =
                    page.map_or(&ZEROS[..blank.len()], |page| plane.bytes(page, layer as usize).unwrap_or(blank));
                context.stats.uploaded_bytes +=
                    texture.write(context.queue, place * PAGE_SIDE, layer, UVec2::splat(PAGE_SIDE), bytes);
            }
        }
    }
}
