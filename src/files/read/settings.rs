//! The tables that hold for the whole scene.

use glam::UVec2;

use super::piece::{Piece, Step};
use super::{Builder, Fault};
use crate::files::FileError;
use crate::files::format::{self, Numbers, SceneFile, layers};
use crate::geometry::Bounds;
use crate::scene::{BakeSettings, Bloom, Camera, PaintedLightmap, Picture, Settings, Shadows, Sight, Variant};

impl Builder<'_> {
    /// Comes after the items, because a painted lightmap may be stretched over what they cover.
    pub(super) fn apply_settings(&mut self, file: &SceneFile, piece: &Piece<'_>) -> Result<(), FileError> {
        self.top_level(file).map_err(|fault| piece.locate(&[], fault))?;
        for (index, table) in file.variant.iter().flatten().enumerate() {
            self.add_variant(table).map_err(|fault| {
                let field = fault.field.strip_prefix("variant.").unwrap_or(fault.field);
                piece.locate(&[Step::Key("variant"), Step::Index(index)], Fault { field, ..fault })
            })?;
        }
        Ok(())
    }

    fn top_level(&mut self, file: &SceneFile) -> Result<(), Fault> {
        if file.bake.as_ref().is_some_and(|table| table.resolution == Some(BakeSettings::AUTO_RESOLUTION)) {
            return Err(Fault::new("bake.resolution", "must be above 0; omit it to derive it from the scene"));
        }
        self.scene.edit_settings(|settings| set_plain(settings, file))?;
        let lightmap = self.lightmap(&file.lightmap)?;
        Ok(self.scene.edit_settings(|settings| settings.lightmap = lightmap)?)
    }

    fn add_variant(&mut self, table: &format::Variant) -> Result<(), Fault> {
        let lightmap = self.lightmap(&table.lightmap)?;
        let variant = Variant { name: table.name.clone(), ambient: table.ambient.map(|color| color.0), lightmap };
        Ok(self.scene.edit_settings(|settings| settings.variants.push(variant))?)
    }

    fn lightmap(&mut self, table: &Option<format::Lightmap>) -> Result<Option<PaintedLightmap>, Fault> {
        let Some(table) = table else { return Ok(None) };
        let area = table.area.map_or_else(|| self.scene.bounds(), Into::into);
        if table.area.is_none() && area.is_empty() {
            return Err(Fault::new("lightmap.area", "is needed in an empty scene with no `[world]`"));
        }
        let image = self.image("lightmap.image", &table.image)?;
        Ok(Some(PaintedLightmap { image, area, intensity: table.intensity.unwrap_or(1.0) }))
    }
}

/// Sets what needs no other file.
fn set_plain(settings: &mut Settings, file: &SceneFile) {
    settings.ambient = file.ambient.map_or(settings.ambient, |color| color.0);
    settings.floor = file.floor.map_or(settings.floor, |color| color.0);
    if let Some(world) = &file.world {
        let (Numbers([x, y]), Numbers([width, height])) = (world.origin.unwrap_or_default(), world.size);
        settings.world = Some(Numbers([x, y, width, height]).into());
    }
    if let Some(table) = &file.shadows {
        let base = settings.shadows;
        settings.shadows = Shadows {
            enabled: table.enabled.unwrap_or(base.enabled),
            mode: table.mode.map_or(base.mode, Into::into),
            distance: table.distance,
            fade: table.fade.unwrap_or(base.fade),
            layers: layers(&table.layers),
            size: table.size,
        };
    }
    if let Some(table) = &file.bake {
        settings.bake.resolution = table.resolution.unwrap_or(settings.bake.resolution);
        settings.bake.bounces = table.bounces.unwrap_or(settings.bake.bounces);
    }
    if let Some(table) = &file.picture {
        let base = settings.picture;
        settings.picture = Picture {
            exposure: table.exposure.unwrap_or(base.exposure),
            tone_map: table.tone_map.map_or(base.tone_map, Into::into),
            bloom: table.bloom.as_ref().map(|bloom| Bloom {
                threshold: bloom.threshold.unwrap_or(Bloom::default().threshold),
                intensity: bloom.intensity.unwrap_or(Bloom::default().intensity),
            }),
            dither: table.dither.unwrap_or(base.dither),
            antialias: table.antialias.unwrap_or(base.antialias),
            bands: table.bands,
            light_pixel: table.light_pixel,
            light_scale: table.light_scale.unwrap_or(base.light_scale),
        };
    }
    settings.sight = file.sight.as_ref().map(|table| Sight {
        position: table.position.into(),
        layers: layers(&table.layers),
        source_radius: table.source_radius.unwrap_or_default(),
        hidden: table.hidden.unwrap_or_default(),
    });
}

/// The camera of a `[camera]` table, with no size yet.
pub(super) fn camera(table: &format::Camera, world: Bounds) -> Result<Camera, Fault> {
    let middle = Camera::framing(UVec2::ZERO, world).center;
    let base = Camera::new(UVec2::ZERO, table.center.map_or(middle, Into::into));
    let camera = Camera {
        zoom: table.zoom.unwrap_or(base.zoom),
        rotation: table.rotation.unwrap_or(base.rotation),
        y_up: table.y_up.unwrap_or(base.y_up),
        focus: table.focus.map(Into::into),
        ..base
    };
    camera.validate()?;
    Ok(camera)
}
