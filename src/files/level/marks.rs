//! What names, classes and custom properties say about a layer, tile, object or entity.

use std::rc::Rc;

use glam::Vec4;

use crate::scene::linear_from_srgb;

/// Words that mean a wall whatever stands beside them.
const SOLID: &str = "solid collision collider collide collidable obstacle occluder blocked blocking blocker impassable";
/// Words that mean a wall unless one of `SCENERY` stands beside them.
const WALL: &str = "wall block";
const SCENERY: &str = "top deco decor decoration decal detail prop bg back background behind shadow floor ground \
    overlay light torch torche switch";
const NEGATION: &str = "no non not without";
/// Things that games collide with, but that light crosses.
const OPEN: &str = "water lava liquid acid ladder rope vine spike hazard pit hole trigger sensor coin pickup \
    collectable collectible spawn checkpoint oneway passable walkable nonsolid empty air";
const LAMP: &str = "light lighting spotlight pointlight lamp lamppost streetlight streetlamp torch torche lantern \
    candle campfire bonfire brazier chandelier sconce";

/// The custom properties that mean something here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Solid,
    Light,
    On,
    Radius,
    Color,
    Intensity,
    SourceRadius,
    Flicker,
    ConeAngle,
    Direction,
}

impl Key {
    /// The key that a property's name stands for, in any case and with any separators.
    pub(super) fn of(name: &str) -> Option<Self> {
        let name = words(name).concat();
        let name = name.strip_prefix("is").unwrap_or(&name);
        Some(match name.strip_prefix("light").unwrap_or(name) {
            "" if name == "light" => Self::Light,
            "on" | "lit" | "enabled" => Self::On,
            "radius" | "range" | "distance" => Self::Radius,
            "color" | "colour" | "colors" | "colours" => Self::Color,
            "intensity" | "brightness" | "energy" | "strength" => Self::Intensity,
            "sourceradius" => Self::SourceRadius,
            "flicker" | "flickers" | "flickering" => Self::Flicker,
            "cone" | "coneangle" | "spotangle" => Self::ConeAngle,
            "direction" => Self::Direction,
            _ if [SOLID, "wall castshadow castsshadow"].iter().any(|list| among(list, name)) => Self::Solid,
            _ => return None,
        })
    }
}

/// A name, a class and the properties that have a [`Key`]. It is cheap to copy.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    pub name: Rc<str>,
    pub class: Rc<str>,
    values: Vec<(Key, Rc<str>)>,
}

impl Marks {
    pub(super) fn new(name: &str, class: &str) -> Self {
        Self { name: shortened(name), class: shortened(class), values: Vec::new() }
    }

    /// Takes in a property, if it has a meaning and a value.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let Some(key) = Key::of(name).filter(|_| !value.trim().is_empty()) else { return };
        self.values.retain(|(known, _)| *known != key);
        self.values.push((key, shortened(value.trim())));
        if key == Key::Radius && self.get(Key::Light).is_none() && words(name).concat().starts_with("light") {
            self.values.push((Key::Light, "true".into()));
        }
    }

    /// Fills in whatever is not set from a template's or a tile's marks.
    pub(super) fn inherit(&mut self, base: &Self) {
        for (own, base) in [(&mut self.name, &base.name), (&mut self.class, &base.class)] {
            if own.is_empty() {
                *own = base.clone();
            }
        }
        for (key, value) in &base.values {
            if self.get(*key).is_none() {
                self.values.push((*key, value.clone()));
            }
        }
    }

    pub(super) fn get(&self, key: Key) -> Option<&str> {
        self.values.iter().find(|(known, _)| *known == key).map(|(_, value)| &**value)
    }

    pub(super) fn flag(&self, key: Key) -> Option<bool> {
        match &*self.get(key)?.to_lowercase() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        }
    }

    /// Whether it is a light, given whether its layer is one of lights.
    pub(super) fn is_light(&self, among_lights: bool) -> bool {
        let has_settings = [Key::Radius, Key::Color, Key::Intensity].iter().any(|&key| self.get(key).is_some());
        // "WallTorch" is a light and "LightSwitch" is not; "LightRed" is one if it has a light's properties.
        let named = |name: &str| says_light(name) || (has_settings && has_word(name, LAMP));
        self.flag(Key::Light).unwrap_or_else(|| among_lights || named(&self.class) || named(&self.name))
    }
}

/// Whether a name says that something stops light, or that it does not.
pub(super) fn says_solid(name: &str) -> Option<bool> {
    let words = words(name);
    let has = |list| words.iter().any(|word| among(list, word));
    if has(OPEN) || words.windows(2).any(|pair| pair == ["one", "way"]) {
        Some(false)
    } else {
        (has(SOLID) || (has(WALL) && !has(SCENERY))).then(|| !has(NEGATION))
    }
}

/// Whether a name's last word is a kind of light.
pub(super) fn says_light(name: &str) -> bool {
    let is_filler = |word: &&String| word.len() == 1 || among("layer source object entity", word);
    words(name).iter().rev().find(|word| !is_filler(word)).is_some_and(|word| among(LAMP, word))
}

/// Whether a name holds one of the words in `list`, which has spaces between them.
pub(super) fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| among(list, word))
}

/// The lower-case words of `snake_case`, `CamelCase` or plain text, without digits.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for letter in name.chars().take(LONGEST) {
        if letter.is_alphabetic() {
            match words.last_mut() {
                Some(word) if previous.is_alphabetic() && !(previous.is_lowercase() && letter.is_uppercase()) => {
                    word.extend(letter.to_lowercase());
                }
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| word.strip_prefix(known).is_some_and(|rest| matches!(rest, "" | "s")))
}

/// Characters that are kept of a name, so that one long name cannot slow down every object that inherits it.
const LONGEST: usize = 256;

pub(super) fn shortened(text: &str) -> Rc<str> {
    text[..text.char_indices().nth(LONGEST).map_or(text.len(), |(end, _)| end)].into()
}

/// The red, green, blue and alpha bytes of `#RRGGBB` or `#AARRGGBB`. The `#` is optional.
pub(super) fn color_bytes(text: &str) -> Result<[u8; 4], String> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        (6, Ok([_, red, green, blue])) => Ok([red, green, blue, 255]),
        (8, Ok([alpha, red, green, blue])) => Ok([red, green, blue, alpha]),
        _ => Err(format!("{text:?} is not a colour such as #ffcc88")),
    }
}

/// The same as linear RGB and alpha.
pub(super) fn color(text: &str) -> Result<Vec4, String> {
    let encoded = Vec4::from(color_bytes(text)?.map(f32::from)) / 255.0;
    Ok(encoded.map(linear_from_srgb).with_w(encoded.w))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_word_by_word() {
        for name in ["Walls", "WALLS", "collision_2", "GroundCollision", "Solid ground", "outerWall"] {
            assert_eq!(says_solid(name), Some(true), "{name}");
        }
        for name in ["Wallpaper", "Wall_tops", "Background walls", "Consolidated", "Tile Layer 1", ""] {
            assert_eq!(says_solid(name), None, "{name}");
        }
        for name in ["water", "Ladders", "NoCollision", "non-solid", "OneWayCollision"] {
            assert_eq!(says_solid(name), Some(false), "{name}");
        }
    }

    #[test]
    fn only_lights_are_lights() {
        for name in ["Light", "SpotLight", "wall_torch 3", "Light2D", "LIGHTS", "LightSource", "Torches"] {
            assert!(Marks::new("", name).is_light(false), "{name}");
        }
        for name in ["Highlight", "LightSwitch", "Flight", "light armor", "Clamp"] {
            assert!(!Marks::new(name, "").is_light(false), "{name}");
        }
    }
}
