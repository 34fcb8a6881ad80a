//! Values that many keys share.

use std::fmt;
use std::marker::PhantomData;

use glam::{DVec2, Vec2, Vec3};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use crate::geometry::Bounds;
use crate::scene::{Layers, linear_from_srgb};

/// Exactly `N` numbers. A plain array would drop any surplus without a word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbers<const N: usize>(pub [f64; N]);

/// `[x, y]`.
pub(crate) type Point = Numbers<2>;
/// `[x, y, width, height]`.
pub(crate) type Rect = Numbers<4>;

impl<const N: usize> Default for Numbers<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

impl<const N: usize> Serialize for Numbers<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_slice().serialize(serializer)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Numbers<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers = Vec::<f64>::deserialize(deserializer)?;
        let wrong_count = |_| de::Error::custom(format!("needs {N} numbers, but has {}", numbers.len()));
        numbers.as_slice().try_into().map(Self).map_err(wrong_count)
    }
}

impl From<Point> for Vec2 {
    fn from(point: Point) -> Self {
        DVec2::from(point.0).as_vec2()
    }
}

impl From<Rect> for Bounds {
    /// The far corner is rounded once, so that it equals the near corner of a touching rectangle.
    fn from(Numbers([x, y, width, height]): Rect) -> Self {
        Self { min: Numbers([x, y]).into(), max: Numbers([x + width, y + height]).into() }
    }
}

pub(crate) fn points(list: &[Point]) -> Vec<Vec2> {
    list.iter().map(|&point| point.into()).collect()
}

/// Reads a struct from a table. Serde alone would also fill it from a list, in the fields' order.
pub(crate) fn only_table<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Table<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for Table<T> {
        type Value = T;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a table")
        }

        fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(keys))
        }
    }
    deserializer.deserialize_map(Table(PhantomData))
}

/// A value that may be written as a number, as text or as a list.
enum Loose<List> {
    Number(f64),
    Text(String),
    List(List),
}

impl<'de, List: Deserialize<'de>> Loose<List> {
    fn read<D: Deserializer<'de>>(deserializer: D, expected: &'static str) -> Result<Self, D::Error> {
        struct Any<List>(&'static str, PhantomData<List>);
        impl<'de, List: Deserialize<'de>> Visitor<'de> for Any<List> {
            type Value = Loose<List>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self.0)
            }

            fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
                Ok(Loose::Number(value as f64))
            }

            fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
                Ok(Loose::Number(value))
            }

            fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
                Ok(Loose::Text(value.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                List::deserialize(SeqAccessDeserializer::new(list)).map(Loose::List)
            }
        }
        deserializer.deserialize_any(Any(expected, PhantomData))
    }
}

/// Implements `Deserialize` for a value with several spellings. An arm gives `None` to refuse.
macro_rules! spellings {
    ($name:ident, $list:ty, $expected:literal, { $($pattern:pat => $value:expr,)* }) => {
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = match Loose::<$list>::read(deserializer, $expected)? { $($pattern => $value,)* };
                value.map(Self).ok_or_else(|| de::Error::custom(concat!("must be ", $expected)))
            }
        }
    };
}

/// Linear `[r, g, b]`, one number for grey, or sRGB `"#rrggbb"`.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Color(pub Vec3);

spellings!(Color, Numbers<3>, "a colour: [r, g, b], one number or \"#rrggbb\"", {
    Loose::Number(grey) => Some(Vec3::splat(grey as f32)),
    Loose::List(Numbers(rgb)) => Some(rgb.map(|component| component as f32).into()),
    Loose::Text(text) => from_hex(&text),
});

fn from_hex(text: &str) -> Option<Vec3> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'))?;
    let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(rgb.map(|byte| linear_from_srgb(f32::from(byte) / 255.0)).into())
}

/// `[x, y]`, or one number for both.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Pair(pub Vec2);

spellings!(Pair, Point, "one number or [x, y]", {
    Loose::Number(both) => Some(Vec2::splat(both as f32)),
    Loose::List(pair) => Some(pair.into()),
    Loose::Text(_) => None,
});

/// Rows of characters: a list of strings, or one string with a line for each row.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Rows(pub Vec<String>);

spellings!(Rows, Vec<String>, "rows of text", {
    Loose::Text(text) => Some(text.lines().map(str::to_owned).collect()),
    Loose::List(rows) => Some(rows),
    Loose::Number(_) => None,
});

/// The number of a cell in an atlas, or a list to choose from.
#[derive(Debug, Serialize)]
pub(crate) struct Cells(pub Vec<u32>);

spellings!(Cells, Vec<u32>, "a cell's number or a list of them", {
    Loose::Number(cell) => (f64::from(cell as u32) == cell).then(|| vec![cell as u32]),
    Loose::List(cells) => Some(cells).filter(|cells| !cells.is_empty()),
    Loose::Text(_) => None,
});

/// A layer, 0 to 31.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Layer(pub u8);

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match i64::deserialize(deserializer)? {
            layer @ 0..=31 => Ok(Self(layer as u8)),
            other => Err(de::Error::custom(format!("must be 0 to 31, but is {other}"))),
        }
    }
}

/// The set that a list of layers names. Without a list it is every layer.
pub(crate) fn layers(list: &Option<Vec<Layer>>) -> Layers {
    list.as_ref().map_or(Layers::ALL, |list| Layers::of(list.iter().map(|layer| layer.0)))
}
