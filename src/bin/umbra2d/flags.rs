//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use umbra2d::glam::UVec2;
use umbra2d::limits;

/// Parses a flag's value as one of `all`, by name.
pub(crate) fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&value| name(value)))
        .try_map(move |text| all.iter().copied().find(|&value| name(value) == text).ok_or("is not known"))
}

pub(crate) fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("write it like 1280x720, with each side 1 to {}", limits::IMAGE_SIDE))
}
