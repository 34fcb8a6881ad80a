//! The parts of LDtk's JSON that are used. A field that some version lacks has a default.

use std::num::NonZeroU16;
use std::rc::Rc;

use glam::Vec2;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::files::level::marks::shortened;

fn name<'de, D: Deserializer<'de>>(json: D) -> Result<Rc<str>, D::Error> {
    String::deserialize(json).map(|name| shortened(&name))
}

/// Enough of a JSON file to tell whether it is a project, and of which version.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a Tiled map or an LDtk project")]
pub(super) struct Header {
    pub json_version: Option<Value>,
    pub defs: Option<IgnoredAny>,
    pub layer_instances: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    pub defs: Definitions,
    pub bg_color: Option<String>,
    pub world_layout: Option<Layout>,
    #[serde(default)]
    pub levels: Vec<Level>,
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub identifier: String,
    pub world_layout: Option<Layout>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub(super) enum Layout {
    Free,
    #[serde(alias = "WorldGrid")]
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDef>,
    pub entities: Vec<EntityDef>,
    pub tilesets: Vec<TilesetDef>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
pub(super) enum LayerKind {
    IntGrid,
    Entities,
    #[default]
    Tiles,
    AutoLayer,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDef {
    pub uid: i64,
    pub identifier: String,
    #[serde(rename = "type")]
    pub kind: LayerKind,
    pub int_grid_values: Vec<IntValue>,
    pub int_grid_values_groups: Vec<IntGroup>,
    pub tileset_def_uid: Option<i64>,
    pub auto_tileset_def_uid: Option<i64>,
    pub auto_source_layer_def_uid: Option<i64>,
    pub tile_pivot_x: f32,
    pub tile_pivot_y: f32,
    pub parallax_factor_x: f32,
    pub parallax_factor_y: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct IntValue {
    /// Early versions number the values by their order.
    pub value: Option<u32>,
    pub identifier: Option<String>,
    pub color: Option<String>,
    pub group_uid: i64,
}

#[derive(Deserialize)]
pub(super) struct IntGroup {
    pub uid: i64,
    pub identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDef {
    pub uid: i64,
    pub identifier: String,
    pub tags: Vec<String>,
    pub width: f32,
    pub height: f32,
    pub pivot_x: f32,
    pub pivot_y: f32,
    pub color: Option<String>,
    pub tile_opacity: Option<f32>,
    pub tile_render_mode: Option<String>,
    /// Top, right, bottom and left.
    pub nine_slice_borders: Vec<f32>,
    pub field_defs: Vec<FieldDef>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FieldDef {
    pub identifier: String,
    pub editor_display_mode: String,
    pub max: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TilesetDef {
    pub uid: i64,
    /// `None` for the editor's own icons, which are in no file.
    pub rel_path: Option<String>,
    pub tile_grid_size: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    #[serde(deserialize_with = "name")]
    pub identifier: Rc<str>,
    pub px_wid: u32,
    pub px_hei: u32,
    #[serde(default)]
    pub world_x: f32,
    #[serde(default)]
    pub world_y: f32,
    #[serde(default)]
    pub world_depth: i32,
    #[serde(rename = "__bgColor")]
    pub bg_color: Option<String>,
    pub bg_rel_path: Option<String>,
    #[serde(rename = "bgPos")]
    pub bg_mode: Option<String>,
    #[serde(rename = "__bgPos")]
    pub bg_place: Option<BackgroundPlace>,
    #[serde(default)]
    pub bg_pivot_x: f32,
    #[serde(default)]
    pub bg_pivot_y: f32,
    pub external_rel_path: Option<String>,
    /// From the top down.
    pub layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BackgroundPlace {
    pub top_left_px: Vec2,
    pub scale: Vec2,
    pub crop_rect: [f32; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier", deserialize_with = "name")]
    pub identifier: Rc<str>,
    pub layer_def_uid: i64,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: NonZeroU16,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f32>,
    #[serde(rename = "__pxTotalOffsetX")]
    pub total_offset_x: Option<f32>,
    #[serde(rename = "__pxTotalOffsetY")]
    pub total_offset_y: Option<f32>,
    #[serde(default)]
    pub px_offset_x: f32,
    #[serde(default)]
    pub px_offset_y: f32,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset: Option<i64>,
    pub override_tileset_uid: Option<i64>,
    pub visible: Option<bool>,
    pub int_grid_csv: Option<Vec<u32>>,
    /// What came before `int_grid_csv`.
    pub int_grid: Option<Vec<IntCell>>,
    #[serde(default)]
    pub auto_layer_tiles: Vec<Tile>,
    #[serde(default)]
    pub grid_tiles: Vec<Tile>,
    #[serde(default)]
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IntCell {
    pub coord_id: u32,
    /// One less than the value.
    pub v: i32,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub px: Vec2,
    pub src: Vec2,
    #[serde(default, rename = "f")]
    pub flips: u8,
    #[serde(rename = "a")]
    pub alpha: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    pub def_uid: i64,
    pub px: Vec2,
    pub width: Option<f32>,
    pub height: Option<f32>,
    #[serde(rename = "__pivot")]
    pub pivot: Option<Vec2>,
    #[serde(rename = "__tile")]
    pub tile: Option<TileRect>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TileRect {
    pub tileset_uid: i64,
    pub x: f32,
    pub y: f32,
    pub w: f32,
    pub h: f32,
    /// What came before the four fields.
    pub src_rect: Option<[f32; 4]>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(default, rename = "__value")]
    pub value: Value,
}
