//! Where one frame's buffers lie in the world, and all else that its light depends on.

use glam::{Affine2, DVec2, IVec2, Mat2, UVec2, Vec2, Vec3};

use super::{Content, View, tile};
use crate::bake::{Bake, PAGE_SIDE, PageGrid};
use crate::geometry::Bounds;
use crate::gpu::{FrameUniform, Gpu};
use crate::scene::{Camera, Error, Layers, Scene, Settings};
use crate::shadow::ShadowTargetSpace;

/// Bilinear filtering carries light a texel's diagonal. Staying under 1.5 avoids ties with walls on the grid.
const FILTER_REACH: f32 = 1.45;

/// Two equal frames have the same light.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Frame {
    revisions: (u64, Option<u64>),
    pub content: Content,
    pub camera: Camera,
    /// The size of the picture that the view is a tile of, or else its own.
    pub whole_size: UVec2,
    /// The camera whose pixels are the light buffer's.
    pub light_camera: Camera,
    /// The light buffer is smaller than the view, and is read with filtering.
    pub light_is_filtered: bool,
    pub texels_per_pixel: f32,
    pub shadow_size: UVec2,
    /// Only the composite reads the light, so that may add some of it itself.
    pub may_defer_light: bool,
    pub antialias: bool,
    pub ambient: Vec3,
    pub has_sight: bool,
    /// Whether the light's direction is kept too, for normal maps.
    pub slopes: bool,
    /// The sprite layers that need light.
    pub receivers: Layers,
    pub pages: Option<PageRange>,
}

/// The bake's pages under a view, and the window of pages on the GPU that they wrap round in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PageRange {
    pub grid: PageGrid,
    pub first: IVec2,
    pub last: IVec2,
    pub window: UVec2,
}

impl Frame {
    pub(super) fn new(
        gpu: &Gpu,
        scene: &Scene,
        bake: Option<&Bake>,
        camera: &Camera,
        view: &View,
    ) -> Result<Self, Error> {
        let (settings, content) = (scene.settings(), view.content());
        let largest = gpu.limits.max_texture_dimension_2d;
        let whole = view.whole.unwrap_or(*camera);
        let (light_camera, light_is_filtered) = light_camera(&whole, settings);
        let texels_per_pixel =
            settings.shadows.size.map_or(1.0, |size| size.min(largest) as f32 / light_camera.size.max_element() as f32);
        let light_camera = if whole.size == camera.size {
            light_camera
        } else {
            tile::light_under(camera, &light_camera, texels_per_pixel)
        };
        let longer_side = camera.size.max(light_camera.size).max_element();
        if longer_side > largest {
            return Err(Error::TooLarge { what: "the view's side", size: longer_side.into(), limit: largest.into() });
        }
        let shadow_size = (light_camera.size.as_vec2() * texels_per_pixel - 0.01).ceil().as_uvec2().max(UVec2::ONE);
        let is_picture = content.is_picture();
        let slopes = is_picture
            && (view.normals.is_some()
                || scene.materials().any(|(_, material)| material.normal.is_some() || material.specular.is_some()));
        let pages = bake.map(|bake| PageRange::under(bake.grid(camera), light_camera.bounds(), view.pages.window()));
        Ok(Self {
            revisions: (scene.light_revision, bake.map(Bake::revision)),
            content,
            camera: *camera,
            whole_size: whole.size,
            light_camera,
            light_is_filtered,
            texels_per_pixel,
            shadow_size,
            may_defer_light: !view.keeps_light
                && !slopes
                && light_camera == *camera
                && (!is_picture || (scene.sprites().len() == 0 && settings.picture.bloom.is_none())),
            antialias: is_picture && settings.picture.antialias && settings.picture.light_pixel.is_none(),
            ambient: scene.ambient(),
            has_sight: is_picture && settings.sight.is_some(),
            slopes,
            receivers: if is_picture { scene.sprite_layers() } else { Layers::NONE },
            pages: pages.filter(|pages| pages.window.max_element() <= largest / PAGE_SIDE),
        })
    }

    /// The same, but equal to frames that differ only in what is live.
    pub(super) fn without_motion(&self) -> Self {
        Self {
            revisions: (0, self.revisions.1),
            camera: Camera { focus: None, ..self.camera },
            light_camera: Camera { focus: None, ..self.light_camera },
            ..*self
        }
    }

    pub(super) fn space(&self) -> ShadowTargetSpace {
        let texels_per_unit = self.light_camera.zoom * self.texels_per_pixel;
        ShadowTargetSpace {
            texel_from_world: self.light_camera.screen_from_world() * texels_per_unit,
            texels_per_unit,
            size: self.shadow_size.as_vec2(),
            edge_blur: if self.antialias { 0.5 } else { 0.001 },
            filter_reach: match (self.light_is_filtered, self.texels_per_pixel) {
                (false, 1.0) => 0.0,
                (true, 1.0) | (false, _) => FILTER_REACH,
                (true, texels_per_pixel) => FILTER_REACH * (1.0 + texels_per_pixel),
            },
        }
    }

    /// What the shadow distance is measured from.
    pub(super) fn focus(&self) -> Vec2 {
        self.camera.focus.unwrap_or(self.camera.center)
    }

    /// Takes light buffer pixels to the coordinates of a texture that is stretched over `area`.
    pub(super) fn uv_from_pixel(&self, corner: DVec2, size: DVec2, repeats: bool) -> Affine2 {
        let camera = &self.light_camera;
        let matrix = Mat2::from_diagonal((1.0 / (size * f64::from(camera.zoom))).as_vec2())
            * camera.screen_from_world().transpose();
        let center = (camera.center.as_dvec2() - corner) / size;
        let center = if repeats { center - center.floor() } else { center };
        Affine2::from_mat2_translation(matrix, center.as_vec2() - matrix * (camera.size.as_vec2() / 2.0))
    }

    pub(super) fn page_uv_from_pixel(&self) -> Affine2 {
        self.pages.map_or(Affine2::ZERO, |PageRange { grid, window, .. }| {
            self.uv_from_pixel(grid.origin.as_dvec2(), (window * PAGE_SIDE).as_dvec2() * f64::from(grid.texel), true)
        })
    }

    /// Takes the viewport, from (0, 0) to (1, 1), to light buffer pixels.
    pub(super) fn pixel_from_view_uv(&self) -> Affine2 {
        let (view, light) = (&self.camera, &self.light_camera);
        let turn = if light.rotation == view.rotation {
            Mat2::IDENTITY
        } else {
            light.screen_from_world() * view.screen_from_world().transpose()
        };
        let matrix = turn * Mat2::from_diagonal(view.size.as_vec2() * (light.zoom / view.zoom));
        Affine2::from_mat2_translation(matrix, light.pixel_from_world(view.center) - matrix * Vec2::splat(0.5))
    }

    pub(super) fn uniform(
        &self,
        settings: &Settings,
        [partial_sum_scale, partial_sum_limit]: [f32; 2],
    ) -> FrameUniform {
        let fade = settings.shadows.fade.max(1e-6);
        let live_ramp = match settings.shadows.distance {
            None => Vec2::X,
            Some(0.0) => Vec2::ZERO,
            Some(distance) => Vec2::new(1.0, 1.0 / (distance * self.light_camera.zoom)) / fade,
        };
        FrameUniform {
            page_uv_from_pixel: self.page_uv_from_pixel().into(),
            pixel_from_view_uv: self.pixel_from_view_uv().into(),
            pixel_size: self.light_camera.size.as_vec2(),
            texel_size: self.shadow_size.as_vec2(),
            focus: self.light_camera.pixel_from_world(self.focus()),
            live_ramp,
            texels_per_pixel: self.texels_per_pixel,
            edge_blur: self.space().edge_blur,
            partial_sum_scale,
            partial_sum_limit,
        }
    }
}

impl PageRange {
    /// The `old` window is kept if it will do, so that zooming replaces no texture.
    fn under(grid: PageGrid, area: Bounds, old: UVec2) -> Self {
        let (first, last) = grid.pages_under(area);
        let across = ((area.size() / grid.texel + 2.0) / PAGE_SIDE as f32).as_uvec2().saturating_add(UVec2::splat(2));
        Self { grid, first, last, window: across.max((last - first + 1).as_uvec2()).max(old) }
    }
}

fn light_camera(camera: &Camera, settings: &Settings) -> (Camera, bool) {
    let picture = &settings.picture;
    if let Some(side) = picture.light_pixel.filter(|side| side * camera.zoom > 1.0) {
        // A size that does not depend on where the camera stands, so that panning replaces no texture.
        let area = camera.bounds();
        let size = (Camera { center: Vec2::ZERO, ..*camera }.bounds().size() / side).as_uvec2() + 2;
        let center = ((area.min / side).floor() + size.as_vec2() / 2.0) * side;
        return (Camera { size, center, zoom: 1.0 / side, rotation: 0.0, ..*camera }, false);
    }
    let size = (camera.size.as_vec2() * picture.light_scale).ceil().as_uvec2();
    (Camera { size, zoom: camera.zoom * picture.light_scale, ..*camera }, picture.light_scale < 1.0)
}
