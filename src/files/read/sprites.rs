//! Materials, sprites and tile maps.

use glam::{UVec2, Vec2, Vec3};

use super::piece::{Piece, Step};
use super::{Builder, Fault, has_room, refuse_zero_size};
use crate::files::FileError;
use crate::files::format::{self, Numbers, Pair, Rect, SceneFile, motion};
use crate::files::source::beside;
use crate::geometry::Bounds;
use crate::scene::{Image, Material, MaterialId, Sprite, limits};

impl Builder<'_> {
    pub(super) fn add_materials(&mut self, file: &SceneFile, piece: &Piece<'_>) -> Result<(), FileError> {
        let maps = file.material.iter().flatten().flat_map(|(_, table)| {
            [Some(&table.albedo), table.normal.as_ref(), table.specular.as_ref(), table.emissive.as_ref()]
        });
        self.reader.decode_ahead(maps.flatten().map(|reference| beside(self.path, reference)))?;
        for (name, table) in file.material.iter().flatten() {
            let added = self.material(table).and_then(|material| Ok(self.scene.add_material(material)?));
            let id = added.map_err(|fault| piece.locate(&[Step::Key("material"), Step::Key(name)], fault))?;
            self.names.materials.insert(name.clone(), id);
        }
        Ok(())
    }

    fn material(&mut self, table: &format::Material) -> Result<Material, Fault> {
        let base = Material::new(self.image("albedo", &table.albedo)?);
        let mut map = |field, path: &Option<String>| path.as_ref().map(|path| self.image(field, path)).transpose();
        Ok(Material {
            normal: map("normal", &table.normal)?,
            specular: map("specular", &table.specular)?,
            emissive: map("emissive", &table.emissive)?,
            shininess: table.shininess.unwrap_or(base.shininess),
            filter: table.filter.map_or(base.filter, Into::into),
            albedo: base.albedo,
        })
    }

    pub(super) fn sprite(&self, table: &format::Sprite) -> Result<Sprite, Fault> {
        let (id, material) = table.material.as_ref().map(|name| self.find_material(name)).transpose()?.unzip();
        let shown = material.map(|material| region("region", table.region, &material.albedo)).transpose()?;
        if material.is_none() && table.region.is_some() {
            return Err(Fault::new("region", "needs a `material` to be cut from"));
        }
        let repeat = table.repeat.map_or(Vec2::ONE, |repeat| repeat.0);
        let size = table.size.map(|size| size.0).or(shown.map(|shown| shown.size() * repeat));
        let size = size.ok_or_else(|| Fault::new("size", "is needed by a sprite with no `material`"))?;
        let base = Sprite::new(id, table.position.into(), size);
        let glow = if material.is_some_and(|material| material.emissive.is_some()) { Vec3::ONE } else { base.emission };
        Ok(Sprite {
            region: table.region.map(Into::into),
            anchor: table.anchor.map_or(base.anchor, Into::into),
            rotation: table.rotation.unwrap_or(base.rotation),
            repeat,
            color: table.color.map_or(Vec3::ONE, |color| color.0).extend(table.alpha.unwrap_or(1.0)),
            emission: table.emission.map_or(glow, |color| color.0),
            z: table.z.unwrap_or(base.z),
            upright: table.upright.unwrap_or(base.upright),
            lighting: table.lighting.map_or(base.lighting, Into::into),
            layer: table.layer.map_or(base.layer, |layer| layer.0),
            motion: motion(&table.orbit, &table.path, table.spin),
            visible: table.visible.unwrap_or(base.visible),
            ..base
        })
    }

    pub(super) fn add_tile_map(&mut self, table: &format::TileMap) -> Result<(), Fault> {
        let format::TileMap { cell: Pair(cell), color, alpha, emission, z, upright, lighting, layer, visible, .. } =
            *table;
        let atlas = self.find_material(&table.material)?.1.albedo.size().as_vec2();
        if !(cell.cmpge(Vec2::ONE) & cell.cmple(atlas)).all() {
            return Err(Fault::new("cell", format!("must be from 1 to the atlas's {atlas}, but is {cell}")));
        }
        let cells = (atlas / cell).as_uvec2();
        let count = cells.element_product();
        if let Some(past) = table.legend.values().flat_map(|choices| &choices.0).find(|&&number| number >= count) {
            return Err(Fault::new("legend", format!("names cell {past}, but the atlas has 0 to {}", count - 1)));
        }
        let tile = self.sprite(&format::Sprite {
            material: Some(table.material.clone()),
            size: table.size.or(Some(table.cell)),
            anchor: Some(Numbers(if upright == Some(true) { [0.5, 1.0] } else { [0.0, 0.0] })),
            color,
            alpha,
            emission,
            z,
            upright,
            lighting,
            layer,
            visible,
            ..Default::default()
        })?;
        refuse_zero_size(tile.visible, tile.find_zero_size())?;
        let tiles = table.rows.0.iter().flat_map(|row| row.chars()).filter(|tile| table.legend.contains_key(tile));
        has_room("rows", "sprite", self.scene.sprites().len() + tiles.count(), limits::SPRITES)?;
        let origin = Vec2::from(table.origin.unwrap_or_default());
        for (y, row) in table.rows.0.iter().enumerate() {
            for (x, character) in row.chars().enumerate() {
                let Some(choices) = table.legend.get(&character) else { continue };
                let at = UVec2::new(x as u32, y as u32);
                let number = choices.0[scatter(at) as usize % choices.0.len()];
                let corner = UVec2::new(number % cells.x, number / cells.x).as_vec2() * cell;
                let position = origin + (at.as_vec2() + tile.anchor) * tile.size;
                self.scene.add_sprite(Sprite { region: Some(Bounds::new(corner, cell)), position, ..tile.clone() })?;
            }
        }
        Ok(())
    }

    fn find_material(&self, name: &str) -> Result<(MaterialId, &Material), Fault> {
        let known = &self.names.materials;
        let id = *known.get(name).ok_or_else(|| Fault::unknown("material", name, known.keys().map(String::as_str)))?;
        Ok((id, self.scene.material(id)?))
    }
}

/// The part of `image` that `rect` names, or else all of it.
pub(super) fn region(field: &'static str, rect: Option<Rect>, image: &Image) -> Result<Bounds, Fault> {
    let whole = Bounds::new(Vec2::ZERO, image.size().as_vec2());
    let region = rect.map_or(whole, Into::into);
    if !(whole.contains(region.min) && whole.contains(region.max) && region.size().min_element() > 0.0) {
        let UVec2 { x, y } = image.size();
        return Err(Fault::new(field, format!("must have an area and lie within the picture's {x}x{y} pixels")));
    }
    Ok(region)
}

/// A number that looks random and is the same on every platform.
fn scatter(tile: UVec2) -> u32 {
    let mixed = (tile.x.wrapping_mul(0x9E37_79B1) ^ tile.y.wrapping_mul(0x85EB_CA6B)).wrapping_add(0x1656_67B1);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x2C1B_3C6D) >> 16
}
