//! The tables of occluders and their shapes.

use super::{Color, Layer, Numbers, Orbit, Pair, Path, Point, Rect, Rows};

tables! {
    /// Needs one of `rect`, `polygon`, `line`, `circle`, `capsule`, `tiles` and `outline`.
    struct Occluder {
        /// What a program finds it by.
        name: Option<String>,
        /// [x, y, width, height].
        rect: Option<Rect>,
        /// The corners of a closed shape, in either winding.
        polygon: Option<Vec<Point>>,
        /// Polygons that are cut out of `polygon`.
        holes: Option<Vec<Vec<Point>>>,
        /// An open chain of segments.
        line: Option<Vec<Point>>,
        /// Makes `line` block only light from its right-hand side. Default: false.
        one_sided: Option<bool>,
        /// [x, y, radius].
        circle: Option<Numbers<3>>,
        /// [x1, y1, x2, y2, radius].
        capsule: Option<Numbers<5>>,
        /// A grid of solid cells, written as text.
        tiles: Option<Tiles>,
        /// The opaque part of a picture.
        outline: Option<Outline>,
        /// Added to the shape after it is scaled and turned. Default: [0, 0].
        offset: Option<Point>,
        /// Degrees about the pivot. Default: 0.
        rotation: Option<f32>,
        /// Factors about the pivot. A negative one mirrors. Default: 1.
        scale: Option<Pair>,
        /// What it turns and scales about. Default: the centre of the shape's bounding box.
        pivot: Option<Point>,
        /// Circular motion.
        orbit: Option<Orbit>,
        /// Motion along a closed round.
        path: Option<Path>,
        /// Degrees per second. Default: 0.
        spin: Option<f32>,
        /// Bakes its shadows. Default: false.
        r#static: Option<bool>,
        /// Its layer. Default: 0.
        layer: Option<Layer>,
        /// Darkens its own inside. Default: false.
        self_shadow: Option<bool>,
        /// How tall it is. Default: unlimited.
        height: Option<f32>,
        /// The share of light that it lets through. Default: 0.
        transmit: Option<Color>,
        /// The share of light that it reflects in a bake. Default: 0.5.
        albedo: Option<Color>,
        /// Light that its edges give off in a bake. Default: 0.
        emission: Option<Color>,
        /// A hidden occluder does nothing. Default: true.
        visible: Option<bool>,
    }

    struct Tiles {
        /// The outer corner of the first cell. Default: [0, 0].
        origin: Option<Point>,
        /// One cell's width and height.
        size: Pair,
        /// One character for each cell.
        rows: Rows,
        /// The characters that are solid. Default: all but the space and the full stop.
        solid: Option<String>,
    }

    /// It is placed as a sprite with the same keys would be.
    struct Outline {
        /// The path of a picture.
        image: String,
        /// The [x, y, width, height] to trace, in pixels. Default: all of it.
        region: Option<Rect>,
        /// Where the anchor stands.
        position: Point,
        /// The region's width and height in the world. Default: its size in pixels.
        size: Option<Pair>,
        /// [0, 0] is the region's top left, [1, 1] its bottom right. Default: [0.5, 0.5].
        anchor: Option<Point>,
        /// The alpha from which a pixel is solid, 0 to 1. Default: 0.5.
        threshold: Option<f32>,
        /// How far the outline may stray from the pixels' edges, in pixels. Default: 1.
        tolerance: Option<f32>,
    }
}
