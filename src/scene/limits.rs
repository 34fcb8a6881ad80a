//! The largest inputs that are accepted. Anything past them is refused with an [`Error`](crate::Error).

/// The largest size of a coordinate or length, in world units.
pub const COORDINATE: f32 = 1e8;
/// The smallest radius, zoom or other length that must not be zero.
pub const SMALLEST_LENGTH: f32 = 1e-6;
/// The largest intensity or colour component.
pub const BRIGHTNESS: f32 = 1e6;
/// Points in one polygon, line or path.
pub const POINTS: usize = 100_000;
/// Places where the edges of one polygon and its holes cross.
pub const CROSSINGS: usize = 250_000;
/// Cells in one tile grid.
pub const TILES: u64 = 1 << 26;
/// Pixels along one side of an image.
pub const IMAGE_SIDE: u32 = 16_384;
/// Variants in one scene.
pub const VARIANTS: usize = 8;
/// Bounces in a bake.
pub const BOUNCES: u32 = 8;
/// Pages in a stored bake: 131,072 units square at a resolution of 0.5.
pub const BAKE_PAGES: u64 = 1 << 18;
/// Bytes in one file.
pub const FILE_BYTES: u64 = 256 << 20;
/// Lights in one file.
pub const LIGHTS: usize = 1_000_000;
/// Occluders in one file.
pub const OCCLUDERS: usize = 2_000_000;
/// Sprites in one file, tiles included.
pub const SPRITES: usize = 4_000_000;
/// Bytes in all the maps, tilesets and templates of one level.
pub const LEVEL_BYTES: u64 = 1 << 30;
/// Elements and texts in one XML file.
pub const XML_NODES: u32 = 1 << 24;
/// Corners of all the wall cells and shapes of one level, before they are joined.
pub const LEVEL_CORNERS: u64 = 1 << 24;
/// Groups within groups in a level, and files that each refer to the next.
pub const LEVEL_NESTING: usize = 32;
/// Pixels that the outlines of one file are traced from.
pub const TRACED_PIXELS: u64 = 1 << 28;
/// Bytes of decoded pixels in all the images of one file.
pub const IMAGE_BYTES: u64 = 2 << 30;
/// Numbers, keys and signs in one light, occluder or sprite of a scene file, and in the rest of it.
pub const TOML_TOKENS: usize = 8_000_000;
