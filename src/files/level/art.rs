//! A level's images as materials, and its tiles as sprites.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine2, Mat2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::build::{Build, Cost};
use super::translucency;
use crate::files::FileError;
use crate::files::decode::decode_image;
use crate::geometry::{Bounds, direction};
use crate::scene::{Error, Filter, Image, Material, MaterialId, Sprite};

/// Levels with cells up to this many pixels across are taken for pixel art.
const PIXEL_ART_CELL: f32 = 64.0;

/// An image as a level names it.
#[derive(PartialEq, Eq)]
pub(super) struct ImageSource {
    /// The image's file, or the file that embeds it.
    pub path: PathBuf,
    /// A digest of the bytes, and the bytes.
    pub embedded: Option<(u64, Vec<u8>)>,
    /// The colour that stands for transparency.
    pub key: Option<[u8; 3]>,
}

// Every tile object looks its image up, so this leaves an embedded image's bytes unread.
impl Hash for ImageSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.path, self.key, self.embedded.as_ref().map(|(digest, _)| digest)).hash(state);
    }
}

impl ImageSource {
    pub(super) fn file(path: PathBuf) -> Rc<Self> {
        Rc::new(Self { path, embedded: None, key: None })
    }
}

pub(super) type Materials = FxHashMap<Rc<ImageSource>, Cutout>;

/// A rectangle of a material.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cutout {
    material: MaterialId,
    pub region: Bounds,
}

impl Cutout {
    pub(super) fn size(self) -> Vec2 {
        self.region.size()
    }

    /// What it holds of the rectangle at `corner`, which is measured from its own.
    pub(super) fn part(self, corner: Vec2, size: Vec2) -> Option<Self> {
        let region = Bounds::new(self.region.min + corner, size).intersection(self.region);
        (region.size().min_element() > 0.0).then_some(Self { region, ..self })
    }
}

/// Where a picture stands: it is scaled and then turned about its middle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub center: Vec2,
    /// A negative side mirrors.
    pub size: Vec2,
    pub rotation: f32,
}

impl Pose {
    pub(super) fn over(area: Bounds) -> Self {
        Self { center: area.center(), size: area.size(), rotation: 0.0 }
    }

    /// The transform from the pixels of a picture that measures `pixels`.
    pub(super) fn world_from_picture(self, pixels: Vec2) -> Affine2 {
        let (axis, scale) = (direction(self.rotation), self.size / pixels);
        let linear = Mat2::from_cols(axis * scale.x, axis.perp() * scale.y);
        Affine2::from_mat2_translation(linear, self.center - linear * (pixels / 2.0))
    }
}

impl Build<'_, '_> {
    /// The whole of an image. It is read when it is first asked for.
    pub(super) fn image(&mut self, source: &Rc<ImageSource>) -> Result<Cutout, FileError> {
        if let Some(&cutout) = self.materials.get(source) {
            return Ok(cutout);
        }
        let image = match &source.embedded {
            Some((_, bytes)) => decode_image(&source.path, bytes),
            None => self.reader.image(&source.path),
        };
        let is_aseprite = source.path.extension().is_some_and(|ending| ending == "aseprite" || ending == "ase");
        let advice = if is_aseprite { ". Aseprite files are not read: export this one as PNG" } else { "" };
        let image = image.map_err(|error| self.error(format!("{error}{advice}")))?;
        self.spend(Cost::Pixels, image.size().as_u64vec2().element_product())?;
        let image = with_renderers_alpha(image, source.key).map_err(|cause| self.error(cause))?;
        let region = Bounds::new(Vec2::ZERO, image.size().as_vec2());
        let filter = if self.cell <= PIXEL_ART_CELL { Filter::Nearest } else { Filter::Linear };
        let material = self.scene.add_material(Material { filter, ..Material::new(image) });
        let cutout = Cutout { material: material.map_err(|cause| self.error(cause))?, region };
        self.materials.insert(source.clone(), cutout);
        Ok(cutout)
    }

    /// Adds a picture, or a plain rectangle if there is none.
    pub(super) fn draw(&mut self, cutout: Option<Cutout>, pose: Pose, color: Vec4) -> Result<(), FileError> {
        self.add_sprite(cutout, pose, color, Vec2::ONE)
    }

    /// Fills `area` with copies of a picture, one of which starts at `origin`.
    pub(super) fn draw_repeated(
        &mut self,
        cutout: Cutout,
        area: Bounds,
        origin: Vec2,
        color: Vec4,
    ) -> Result<(), FileError> {
        // A sprite's repeats start at its corner, so the cut copies before the first whole one are sprites too.
        let size = cutout.size();
        let skipped = (area.min - origin).rem_euclid(size);
        let seam = (area.min + (size - skipped) % size).min(area.max);
        let spans = |axis: usize| [(area.min[axis], seam[axis], skipped[axis]), (seam[axis], area.max[axis], 0.0)];
        for (top, bottom, y) in spans(1) {
            for (left, right, x) in spans(0) {
                let piece = Bounds { min: Vec2::new(left, top), max: Vec2::new(right, bottom) };
                if let Some(part) = cutout.part(Vec2::new(x, y), piece.size()) {
                    self.add_sprite(Some(part), Pose::over(piece), color, piece.size() / part.size())?;
                }
            }
        }
        Ok(())
    }

    fn add_sprite(&mut self, cutout: Option<Cutout>, pose: Pose, color: Vec4, repeat: Vec2) -> Result<(), FileError> {
        if color.w == 0.0 || pose.size.abs().min_element() < 1e-3 {
            return Ok(());
        }
        let art = cutout.and_then(|cutout| Some((&self.scene.material(cutout.material).ok()?.albedo, cutout.region)));
        let color = translucency::of_tint(color, art);
        let sprite = Sprite {
            region: cutout.map(|cutout| cutout.region),
            rotation: pose.rotation,
            repeat,
            color,
            z: self.z,
            ..Sprite::new(cutout.map(|cutout| cutout.material), pose.center, pose.size)
        };
        self.covered = self.covered.union(Bounds::of(sprite.corners(0.0)));
        self.scene.add_sprite(sprite).map(drop).map_err(|cause| self.error(format!("a picture's {cause}")))
    }
}

/// Clears the pixels of the colour `key`, and converts translucent ones.
fn with_renderers_alpha(image: Image, key: Option<[u8; 3]>) -> Result<Image, Error> {
    let convert = |pixel @ [rgb @ .., _]: [u8; 4]| {
        if Some(rgb) == key { [0; 4] } else { translucency::for_linear_blending(pixel) }
    };
    let pixels = || image.pixels().as_chunks().0.iter().copied();
    if pixels().all(|pixel| convert(pixel) == pixel) {
        return Ok(image);
    }
    Image::new(image.size(), pixels().flat_map(convert).collect::<Arc<_>>())
}
