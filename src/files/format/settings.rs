//! The file's top level, and the tables that hold for the whole scene.

use std::collections::BTreeMap;

use super::{Color, Layer, Light, Material, Occluder, Point, Rect, Sprite, Sun, TileMap};

choice!(ShadowMode: DistanceShadowmask, Shadowmask, Realtime, Subtractive);
choice!(ToneMap: None, Reinhard, Filmic);

tables! {
    /// A scene for umbra2d. y points down, and angles are degrees from +x towards +y.
    struct SceneFile {
        /// The format's version. Default: 1.
        version: Option<f64>,
        /// Light that is everywhere. Default: 0.
        ambient: Option<Color>,
        /// The albedo where no sprite is. Default: 1.
        floor: Option<Color>,
        /// The area that is baked. Default: whatever the content covers.
        world: Option<World>,
        /// What is in view. Default: the whole world.
        camera: Option<Camera>,
        /// Live shadows, and how they mix with baked ones.
        shadows: Option<Shadows>,
        /// The quality of bakes.
        bake: Option<Bake>,
        /// How light becomes the picture.
        picture: Option<Picture>,
        /// Hides what one point cannot see.
        sight: Option<Sight>,
        /// Painted light that is added in every variant.
        lightmap: Option<Lightmap>,
        /// A Tiled or LDtk level.
        level: Option<Level>,
        /// Named states such as day and night. The scene starts in the first.
        variant: Option<Vec<Variant>>,
        /// The pictures that sprites are cut from, by name.
        material: Option<BTreeMap<String, Material>>,
        /// Grids of sprites, written as text.
        tilemap: Option<Vec<TileMap>>,
        /// Point, spot and area lights.
        light: Option<Vec<Light>>,
        /// Parallel lights.
        sun: Option<Vec<Sun>>,
        /// Shapes that cast shadows.
        occluder: Option<Vec<Occluder>>,
        /// Lit pictures.
        sprite: Option<Vec<Sprite>>,
    }

    struct World {
        /// The corner with the smallest coordinates. Default: [0, 0].
        origin: Option<Point>,
        /// Width and height.
        size: Point,
    }

    struct Camera {
        /// The point in the middle of the view. Default: the middle of the world.
        center: Option<Point>,
        /// Pixels per unit. Default: 1.
        zoom: Option<f32>,
        /// The way that the screen's +x axis points in the world. Default: 0.
        rotation: Option<f32>,
        /// Whether +y points up the screen. Default: false.
        y_up: Option<bool>,
        /// What the shadow distance is measured from. Default: the centre.
        focus: Option<Point>,
    }

    struct Shadows {
        /// Whether there are live shadows. Default: true.
        enabled: Option<bool>,
        /// How mixed lights are shadowed. Default: "distance-shadowmask".
        mode: Option<ShadowMode>,
        /// How far from the focus mixed lights have live shadows. Default: unlimited.
        distance: Option<f32>,
        /// The outer share of `distance` over which they fade. Default: 0.1.
        fade: Option<f32>,
        /// The occluder layers that cast at all. Default: all.
        layers: Option<Vec<Layer>>,
        /// The shadow target's longer side, in pixels. Default: the view's.
        size: Option<u32>,
    }

    struct Bake {
        /// Texels per unit. Default: derived from the scene, and 0.5 for a world in pixels.
        resolution: Option<f32>,
        /// How often light is reflected. Default: 0.
        bounces: Option<u32>,
    }

    struct Picture {
        /// A factor on the picture, before tone mapping. Default: 1.
        exposure: Option<f32>,
        /// How values above 1 are brought into range. Default: "none".
        tone_map: Option<ToneMap>,
        /// A glow round bright pixels. Default: none.
        bloom: Option<Bloom>,
        /// Hides the steps of 8-bit output with noise. Default: true.
        dither: Option<bool>,
        /// Smooths the edges of hard shadows. Default: true.
        antialias: Option<bool>,
        /// Rounds light to this many steps. Default: smooth.
        bands: Option<u32>,
        /// Computes light in squares of this side, in units. Default: for each pixel.
        light_pixel: Option<f32>,
        /// The light buffer's size as a share of the view's. Default: 1.
        light_scale: Option<f32>,
    }

    struct Bloom {
        /// The value above which pixels glow. Default: 1.
        threshold: Option<f32>,
        /// A factor on the glow. Default: 0.3.
        intensity: Option<f32>,
    }

    struct Sight {
        /// The eye.
        position: Point,
        /// The occluder layers that block the view. Default: all.
        layers: Option<Vec<Layer>>,
        /// Half the eye's width, which softens the edges. Default: 0.
        source_radius: Option<f32>,
        /// The share of their brightness that hidden places keep. Default: 0.
        hidden: Option<f32>,
    }

    struct Lightmap {
        /// The path of an sRGB picture.
        image: String,
        /// The [x, y, width, height] that it is stretched over. Default: the world.
        area: Option<Rect>,
        /// A factor on it. Default: 1.
        intensity: Option<f32>,
    }

    struct Level {
        /// The path of a .tmx, .tmj or .ldtk file.
        file: String,
        /// The layers that are walls. "Name=N" picks one IntGrid value. Default: worked out.
        solid: Option<Vec<String>>,
        /// The name of an LDtk project's world. Default: the first.
        world: Option<String>,
        /// Which of that world's depths to show. Default: the one nearest to 0.
        depth: Option<i32>,
    }

    struct Variant {
        /// What lights and `--variant` call it.
        name: String,
        /// Replaces the scene's ambient light.
        ambient: Option<Color>,
        /// Painted light that is added in this variant.
        lightmap: Option<Lightmap>,
    }
}
