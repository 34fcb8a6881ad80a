//! The tables of materials, sprites and tile maps.

use std::collections::BTreeMap;

use super::{Cells, Color, Layer, Orbit, Pair, Path, Point, Rect, Rows};

choice!(Filter: Linear, Nearest);
choice!(SpriteLighting: Lit, Unlit, Probe, ProbeGrid);

tables! {
    struct Material {
        /// The path of its sRGB colour and alpha.
        albedo: String,
        /// The path of its normal map: red points right, green up.
        normal: Option<String>,
        /// The path of its highlights' colours.
        specular: Option<String>,
        /// The path of the light that it gives off.
        emissive: Option<String>,
        /// How tight highlights are, 1 to 4096. Default: 24.
        shininess: Option<f32>,
        /// How it is magnified. Default: "linear".
        filter: Option<Filter>,
    }
}

/// Declares a table with the keys that sprites and tile maps share after its own.
macro_rules! sprite_table {
    (struct $name:ident { $($own:tt)* }) => {
        tables! {
            struct $name {
                $($own)*
                /// Multiplies the albedo. Default: 1.
                color: Option<Color>,
                /// Multiplies its alpha. Default: 1.
                alpha: Option<f32>,
                /// Multiplies the emissive map, or else the albedo. Default: 1 with such a map, 0 without.
                emission: Option<Color>,
                /// Higher is drawn later. Default: 0.
                z: Option<i32>,
                /// It is sorted by y and takes the light at its anchor, or at a tile's lower middle. Default: false.
                upright: Option<bool>,
                /// Where its light comes from. Default: "lit".
                lighting: Option<SpriteLighting>,
                /// Its layer, for a light's `hits`. Default: 0.
                layer: Option<Layer>,
                /// What is hidden is not drawn. Default: true.
                visible: Option<bool>,
            }
        }
    };
}

sprite_table! {
    struct Sprite {
        /// What a program finds it by.
        name: Option<String>,
        /// The name of a material. Default: a plain rectangle.
        material: Option<String>,
        /// The [x, y, width, height] to show, in the albedo's pixels. Default: all of it.
        region: Option<Rect>,
        /// Where the anchor stands.
        position: Point,
        /// Width and height. A negative side mirrors. Default: the region's, times `repeat`.
        size: Option<Pair>,
        /// [0, 0] is its top left, [1, 1] its bottom right. Default: [0.5, 0.5].
        anchor: Option<Point>,
        /// Degrees about the anchor. Default: 0.
        rotation: Option<f32>,
        /// How often the region repeats across and down. Default: 1.
        repeat: Option<Pair>,
        /// Circular motion.
        orbit: Option<Orbit>,
        /// Motion along a closed round.
        path: Option<Path>,
        /// Degrees per second. Default: 0.
        spin: Option<f32>,
    }
}

sprite_table! {
    struct TileMap {
        /// The name of the material that is the atlas.
        material: String,
        /// The width and height of the atlas's cells, in pixels.
        cell: Pair,
        /// Each character's cell, counted in rows from 0. From a list, each tile picks one.
        legend: BTreeMap<char, Cells>,
        /// One character for each tile. Those not in the legend stay empty.
        rows: Rows,
        /// The outer corner of the first tile. Default: [0, 0].
        origin: Option<Point>,
        /// One tile's width and height in the world. Default: `cell`.
        size: Option<Pair>,
    }
}
