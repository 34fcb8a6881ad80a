//! `manifest.json`, as docs/baking.md describes it.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::bake::{Layout, PAGE_SIDE, PROBE_OFFSET, PROBE_SPACING};
use crate::scene::Scene;
use crate::trace::Digest;

pub(super) const FORMAT: &str = "umbra2d-bake";
pub(super) const VERSION: u32 = 1;

/// What every version starts with.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u32,
}

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    format: &'static str,
    version: u32,
    inputs: Hash,
    checksum: Hash,
    origin: Vec2,
    texel: f32,
    page_side: u32,
    first_page: IVec2,
    last_page: IVec2,
    wrap: &'static str,
    encoding: &'static str,
    scale: f32,
    bounces: u32,
    variants: Vec<&'a str>,
    probes: Probes,
    lights: Vec<LightEntry>,
    pages: &'a [PageEntry],
}

impl<'a> Manifest<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        (first_page, last_page): (IVec2, IVec2),
        pages: &'a [PageEntry],
        lights: Vec<LightEntry>,
    ) -> Self {
        let (settings, grid) = (scene.settings(), Layout::of(scene).grid(0));
        Self {
            format: FORMAT,
            version: VERSION,
            inputs: Hash(pages.iter().map(|page| page.masks.inputs.0.then(page.light.inputs.0)).collect()),
            checksum: Hash(digest(pages)),
            origin: grid.origin,
            texel: grid.texel,
            page_side: PAGE_SIDE,
            first_page,
            last_page,
            wrap: "clamp-to-edge",
            encoding: "binary16",
            scale: 1.0,
            bounces: settings.bake.bounces,
            variants: settings.variants.iter().map(|variant| variant.name.as_str()).collect(),
            probes: Probes { first_texel: PROBE_OFFSET, spacing: PROBE_SPACING },
            lights,
            pages,
        }
    }
}

/// The part that is read back. The rest follows from the scene.
#[derive(Deserialize)]
pub(super) struct Pages {
    pub checksum: Hash,
    pub pages: Vec<PageEntry>,
}

#[derive(Serialize)]
struct Probes {
    first_texel: i32,
    spacing: i32,
}

#[derive(Serialize)]
pub(super) struct LightEntry {
    pub light: usize,
    pub part: u8,
    pub position: Option<Vec2>,
    pub channel: u16,
    pub fan: Vec<Vec2>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PageEntry {
    pub at: IVec2,
    pub masks: Picture,
    pub light: Picture,
}

/// Squares of a page's size, one below another in one file.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Picture {
    pub inputs: Hash,
    /// `None` if there are no squares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// For masks, the layers' numbers. For light, `2 * variant` is a lightmap and the next its slopes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub planes: Vec<u16>,
}

/// Sixteen hexadecimal digits.
#[derive(Clone, Copy)]
pub(super) struct Hash(pub Digest);

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0.0))
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = u64::from_str_radix(&String::deserialize(deserializer)?, 16);
        number.map(|number| Self(Digest(number))).map_err(|_| de::Error::custom("a hash needs 16 hexadecimal digits"))
    }
}

/// A hash of all the pages' entries, which shows whether the manifest is as it was written.
pub(super) fn digest(pages: &[PageEntry]) -> Digest {
    let of = |picture: &Picture| {
        picture.inputs.0.with(picture.file.as_deref().unwrap_or_default().as_bytes()).with(&picture.planes)
    };
    pages.iter().map(|page| Digest::of(&[page.at]).then(of(&page.masks)).then(of(&page.light))).collect()
}
