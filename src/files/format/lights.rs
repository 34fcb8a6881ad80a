//! The tables of lights and suns.

use super::{Color, Layer, Orbit, Path, Point};

choice!(LightMode: Realtime, Mixed, Baked);
choice!(Falloff: Quadratic, Linear, Smooth, InverseSquare, Constant);

/// Declares a table with the keys that lights and suns share after its own.
macro_rules! light_table {
    (struct $name:ident { $($own:tt)* }) => {
        tables! {
            struct $name {
                /// What a program finds it by.
                name: Option<String>,
                $($own)*
                /// Its colour. Default: 1.
                color: Option<Color>,
                /// A factor on the colour. Default: 1.
                intensity: Option<f32>,
                /// How much of it is baked. Default: "realtime".
                mode: Option<LightMode>,
                /// How much of the light a shadow removes, 0 to 1. Default: 1.
                shadow_strength: Option<f32>,
                /// The occluder layers that block it. Default: all.
                layers: Option<Vec<Layer>>,
                /// The sprite layers that it lights. The floor is on layer 0. Default: all.
                hits: Option<Vec<Layer>>,
                /// Fades its live shadows out at the shadow distance. Default: false.
                fade_out: Option<bool>,
                /// A picture that it is multiplied by.
                cookie: Option<Cookie>,
                /// Unsteady brightness.
                flicker: Option<Flicker>,
                /// Circular motion.
                orbit: Option<Orbit>,
                /// Motion along a closed round.
                path: Option<Path>,
                /// Degrees per second. Default: 0.
                spin: Option<f32>,
                /// The names of the variants in which it shines. Default: all.
                variants: Option<Vec<String>>,
                /// A hidden light does nothing. Default: true.
                visible: Option<bool>,
            }
        }
    };
}

light_table! {
    struct Light {
        /// Where it stands.
        position: Point,
        /// How far it reaches.
        radius: f32,
        /// Makes it shine from a chain of segments, given as offsets from its position.
        line: Option<Vec<Point>>,
        /// Makes it shine from a polygon, given as offsets from its position.
        polygon: Option<Vec<Point>>,
        /// Half the emitter's width. Default: 0, which gives hard shadows.
        source_radius: Option<f32>,
        /// Makes it a spot.
        cone: Option<Cone>,
        /// Above the floor. Lower occluders then cast shadows of finite length.
        height: Option<f32>,
        /// How it dims with distance. Default: "quadratic".
        falloff: Option<Falloff>,
    }
}

light_table! {
    struct Sun {
        /// The way that its light travels.
        direction: f32,
        /// Degrees above the ground, 0 to 90.
        elevation: f32,
        /// Half its width in the sky, in degrees. Default: 0, which gives hard shadows.
        source_angle: Option<f32>,
    }
}

tables! {
    struct Cone {
        /// The way that it points.
        direction: f32,
        /// The full opening.
        angle: f32,
        /// The outer share of the opening over which the light fades. Default: 0.2.
        softness: Option<f32>,
    }

    struct Cookie {
        /// The path of an sRGB picture.
        image: String,
        /// Degrees. Default: 0.
        rotation: Option<f32>,
        /// The side of one repeat under a sun. Default: the picture's width.
        size: Option<f32>,
    }

    struct Flicker {
        /// The deepest dip, as a share of the intensity. Default: 0.3.
        amount: Option<f32>,
        /// Dips per second, roughly. Default: 8.
        speed: Option<f32>,
    }
}
